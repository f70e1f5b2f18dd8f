"""Claims of the corpus's kinds that are not in it, by what makes each hard. A name that starts with `not_` is false."""

from fractions import Fraction

import lemmata as lm

n, m, k = lm.sizes("n m k")
A, B, C, P = (lm.Matrix(name, n, n) for name in "ABCP")
M, Q, T = lm.Matrix("M", n, m), lm.Matrix("Q", n, m), lm.Array("T", k, n, n)
x, y, p, q = (lm.Vector(name, n) for name in "xypq")
a, b, c = (lm.Real(name) for name in "abc")
I, one = lm.eye(n), lm.ones(n)
z = lm.RandomVector("z", n, lm.any_law())
E = lm.expectation
simplex = [p > 0, q > 0, lm.total(p) == 1, lm.total(q) == 1]
ascending = lm.forall(0, n - 2, lambda i: x[i] <= x[i + 1]) & lm.forall(0, n - 2, lambda i: y[i] <= y[i + 1])
triangular = lm.forall(0, n - 1, lambda i: lm.forall(0, i - 1, lambda j: A[i, j] == 0))


def KL(u, v):
    return lm.total(u * lm.log(u / v))


CLAIMS = {
    # Sizes.
    "not_rank_commutes": ([], lm.rank(A @ B) == lm.rank(B @ A)),
    "not_rank_at_most_20": ([], lm.rank(A) <= 20),
    "not_rank_at_most_100": ([], lm.rank(A) <= 100),
    "not_harmonic_below_4": ([], lm.Sum(1, n, lambda i: 1 / i) < 4),
    "not_one_size_only": ([], lm.total(x) == lm.cases((n == 47, 0), otherwise=lm.total(x))),
    "not_a_residue": ([n >= 100, n % 7 == 3], lm.norm(x, 1) <= 10 * lm.norm(x)),
    "not_hilbert_constant_2": ([], x @ lm.entries(n, n, lambda i, j: 1 / (i + j + 1)) @ x <= 2 * (x @ x)),
    "hilbert": ([], x @ lm.entries(n, n, lambda i, j: 1 / (i + j + 1)) @ x <= lm.pi * (x @ x)),
    "not_hardy_constant_2": ([x >= 0], lm.Sum(1, n, lambda t: (lm.total(x[:t]) / t) ** 2) <= 2 * (x @ x)),
    # Differences that floats cannot see, and rounding that is no difference.
    "not_by_1e-13": ([], lm.trace(A @ B) == lm.trace(B @ A) * (1 + Fraction(1, 10**13))),
    "not_by_1e-40": ([], lm.exp(a + b) == lm.exp(a) * lm.exp(b) + Fraction(1, 10**40)),
    "not_tight_by_1e-20": ([], (x @ y) ** 2 <= (1 - Fraction(1, 10**20)) * (x @ x) * (y @ y)),
    "det_expm": ([], lm.det(lm.expm(A)) > lm.exp(lm.trace(A)) / 2),
    "inverse_twice": ([lm.invertible(A)], lm.inv(lm.inv(A)) == A),
    "penrose": ([], M @ lm.pinv(M) @ M == M),
    "sylvester_rank": ([], lm.rank(A @ B) >= lm.rank(A) + lm.rank(B) - n),
    "log_sum_exp": ([], lm.log(lm.total(lm.exp(x))) <= lm.Max(0, n - 1, lambda i: x[i]) + lm.log(n)),
    "softmax_positive": ([], lm.softmax(x) > 0),
    "softmax_shift": ([], lm.softmax(x + a) == lm.softmax(x)),
    # Degenerate points, scales and constants.
    "not_pinv_of_product": ([], lm.pinv(A @ B) == lm.pinv(B) @ lm.pinv(A)),
    "not_strict_am_gm": ([x > 0, n >= 3], lm.Product(0, n - 1, lambda i: x[i]) < (lm.total(x) / n) ** n),
    "not_one_value": ([], 7 * a + 3 * b != 1234.5),
    "not_a_narrow_dip": ([], (a - 17.31) ** 2 + (b - 2 * a) ** 2 > Fraction(1, 10**6)),
    "not_far_out": ([a > 0], a**20 >= lm.exp(a / 1000) - 2),
    "not_an_eigenvalue": ([lm.symmetric(A), n >= 3], lm.invertible(A - 37 * I) | (lm.trace(A) < 100)),
    "not_a_relu_window": ([], lm.relu(lm.minimum(a - 3.17, 3.18 - a, b - a, a + 0.01 - b)) == 0),
    # Structure.
    "not_exp_monotone": ([lm.psd(B), lm.psd(A - B)], lm.psd(lm.expm(A) - lm.expm(B))),
    "inverse_antitone": ([lm.pd(A), lm.pd(B), lm.psd(A - B)], lm.psd(lm.inv(B) - lm.inv(A))),
    "root_monotone": ([lm.psd(B), lm.psd(A - B)], lm.trace(lm.sqrtm(A)) >= lm.trace(lm.sqrtm(B))),
    "not_trace_of_three": ([lm.pd(A), lm.pd(B), lm.pd(C)], lm.trace(A @ B @ C) >= 0),
    "schur_complement": ([lm.pd(A), lm.psd(lm.block([[A, B], [B.T, C]]))], lm.psd(C - B.T @ lm.inv(A) @ B)),
    "stiefel": ([Q.T @ Q == lm.eye(m)], lm.norm(Q.T @ x) <= lm.norm(x)),
    "not_stiefel_both_ways": ([Q.T @ Q == lm.eye(m)], Q @ Q.T == I),
    "not_rotation_fixes_a_vector": ([lm.orthogonal(A), lm.det(A) == 1, n >= 3], lm.det(A - I) == 0),
    "density_matrix": ([lm.psd(A), lm.trace(A) == 1], lm.trace(A @ A) >= 1 / n),
    "rayleigh": ([lm.symmetric(A), lm.norm(x) == 1], x @ A @ x <= lm.lambda_max(A)),
    "not_kl_symmetric_within_10": (simplex, KL(p, q) <= 10 * KL(q, p)),
    "stochastic": ([P >= 0, P @ one == one], lm.norm(P @ x, float("inf")) <= lm.norm(x, float("inf"))),
    "not_stochastic_contracts": ([P > 0, P @ one == one], lm.opnorm(P) <= 1.9),
    "doubly_stochastic": ([P >= 0, P @ one == one, P.T @ one == one], lm.opnorm(P) <= 1),
    "chebyshev": ([ascending], n * (x @ y) >= lm.total(x) * lm.total(y)),
    "triangular_det": ([triangular], lm.det(A) == lm.Product(0, n - 1, lambda i: A[i, i])),
    "slices": ([lm.forall(0, k - 1, lambda i: lm.psd(T[i]))], lm.psd(lm.Sum(0, k - 1, lambda i: T[i]))),
    "rank_one": ([lm.rank(M) == 1], lm.opnorm(M) == lm.norm(M)),
    "not_in_the_ball": ([lm.norm(x) <= 1, lm.norm(y) <= 1, n >= 4], x @ y + x[0] <= 1.999),
    "gradient_step": (
        [a > 0, lm.psd(A - a * I), lm.psd(b * I - A), c > 0, c <= 1 / b],
        lm.norm(x - c * A @ x) <= (1 - c * a) * lm.norm(x),
    ),
    # Equations.
    "not_nilpotent_is_zero": ([A @ A == 0], A == 0),
    "not_square_zero_rank_one": ([A @ A == 0], lm.rank(A) <= 1),
    "involution": ([A @ A == I], lm.det(A) ** 2 == 1),
    "not_normal_is_symmetric": ([A @ A.T == A.T @ A, lm.trace(A) != 0], lm.symmetric(A)),
    "commuting_psd": ([lm.psd(A), lm.psd(B), A @ B == B @ A], lm.psd(A @ B)),
    "not_trace_reorders": ([lm.trace(A @ B @ C @ P) == 0], lm.trace(A @ C @ B @ P) == 0),
    "not_left_inverse_unique": ([Q.T @ M == lm.eye(m)], Q.T == lm.pinv(M)),
    "not_root_two": ([a * a == 2], a > 0),
    "not_on_a_cubic": ([b * b == a**3 - 2, a > 2], b > 0),
    "not_stationary_is_least": ([lm.symmetric(A), A @ x == y, y != 0], x @ A @ x >= 0),
    "not_an_implication": ([n >= 3, lm.invertible(A)], lm.implies(A @ x == 5 * y + 1, x @ y <= 1000)),
    "defined_by_softmax": ([p == lm.softmax(x)], lm.total(p) == 1),
    # Laws.
    "variance": ([], lm.psd(E(lm.outer(z, z)) - lm.outer(E(z), E(z)))),
    "not_centred_is_unskewed": ([E(z) == 0], E((x @ z) ** 3) == 0),
    "not_kurtosis_at_most_30": ([], E((x @ z) ** 4) <= 30 * E((x @ z) ** 2) ** 2),
    # Only the kernel can evaluate these.
    "not_lipschitz_is_the_product": ([], lm.lipschitz(A @ lm.relu(B @ x), x) == lm.opnorm(A) * lm.opnorm(B)),
    "not_copositive_is_psd": ([lm.symmetric(A), lm.forall(x, lm.implies(x >= 0, x @ A @ x >= 0))], lm.psd(A)),
}

THEOREMS = {
    name: lm.Theorem(name, given=given, then=then, expect="refuted" if name.startswith("not_") else "holds")
    for name, (given, then) in CLAIMS.items()
}
