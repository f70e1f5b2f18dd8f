"""True estimates that are put together from parts: norms of formulas, scaled vectors, named inequalities, binomials."""

import lemmata as lm
from lemmata import Sum, binomial, det, exp, inv, lambda_min, norm, opnorm, pd, psd, rank, softmax, sqrt, total

m, n, r, k = lm.sizes("m n r k")
A, B = lm.Matrix("A", n, n), lm.Matrix("B", n, n)
X, Y, U, V = lm.Matrix("X", m, n), lm.Matrix("Y", m, n), lm.Matrix("U", m, r), lm.Matrix("V", n, r)
W = lm.Matrix("W", r, m)
x, y, z, p, q = (lm.Vector(name, n) for name in "xyzpq")
b, c, s, gamma = lm.Vector("b", m), lm.Real("c"), lm.Real("s"), lm.Real("gamma")
I, unit, nonzero = lm.eye(n), lambda v: v / norm(v), [norm(x) > 0, norm(y) > 0]
weights = [p > 0, total(p) == 1, q > 0, total(q) == 1]
clipped = x * lm.minimum(1, c / norm(x))


def pascal(weight):
    return Sum(0, n, lambda i: weight(i) * binomial(n, i) * s**i * (1 - s) ** (n - i))


STATED = {
    "normalising": [norm(unit(x) - unit(y)) <= 2 * norm(x - y) / norm(x), *nonzero],
    "cosine and distance": [norm(unit(x) - unit(y)) ** 2 == 2 - 2 * (x @ y) / (norm(x) * norm(y)), *nonzero],
    "clipping": [norm(clipped) <= c, c > 0, norm(x) > 0],
    "error of clipping": [norm(x - clipped) <= norm(x) ** 2 / c, c > 0, norm(x) > 0],
    "nuclear norm of factors": [norm(U @ V.T, "nuc") <= (norm(U) ** 2 + norm(V) ** 2) / 2],
    "perturbed product": [norm(X @ x - Y @ y) <= opnorm(X) * norm(x - y) + opnorm(X - Y) * norm(y)],
    "two layers": [norm(W @ lm.relu(X @ x) - W @ lm.relu(X @ y)) <= opnorm(W) * opnorm(X) * norm(x - y)],
    "perturbed Gram matrix": [opnorm(X.T @ X - Y.T @ Y) <= (opnorm(X) + opnorm(Y)) * opnorm(X - Y)],
    "least squares": [norm(X @ inv(X.T @ X) @ X.T @ b - b) <= norm(X @ x - b), lm.invertible(X.T @ X)],
    "Weyl for singular values": [abs(lm.singular_values(X) - lm.singular_values(Y)) <= opnorm(X - Y)],
    "Neumann remainder": [opnorm(inv(I - A) - I) <= opnorm(A) / (1 - opnorm(A)), opnorm(A) < 1],
    "monotone root": [psd(lm.sqrtm(A) - lm.sqrtm(B)), pd(B), psd(A - B)],
    "Hadamard product": [lambda_min(A * B) >= lambda_min(A) * lm.Min(0, n - 1, lambda i: B[i, i]), psd(A), psd(B)],
    "twin blocks": [det(lm.block([[A, B], [B, A]])) == det(A + B) * det(A - B)],
    "centred data": [rank((lm.eye(m) - lm.ones(m, m) / m) @ X) <= m - 1],
    "leverages by rows": [Sum(0, m - 1, lambda i: X[i] @ inv(X.T @ X) @ X[i]) == n, lm.invertible(X.T @ X)],
    "softmax is smooth": [opnorm(lm.diag(softmax(x)) - lm.outer(softmax(x), softmax(x))) <= 0.5],
    "softmax is Lipschitz": [norm(softmax(x) - softmax(y), 1) <= 2 * norm(x - y, float("inf"))],
    "Pinsker": [norm(p - q, 1) <= sqrt(2 * lm.kl(p, q)), *weights],
    "occupancy": [p @ inv(I - gamma * A) >= 0, p >= 0, A >= 0, A @ lm.ones(n) == 1, gamma >= 0, gamma < 1],
    "binomial mean": [pascal(lambda i: i) == n * s, s > 0, s < 1],
    "binomial variance": [pascal(lambda i: (i - n * s) ** 2) == n * s * (1 - s), s > 0, s < 1],
    "a binomial and its row": [binomial(n, k) <= 2**n, k <= n],
    "Sauer": [Sum(0, k, lambda i: binomial(n, i)) <= (exp(1) * n / k) ** k, k <= n],
}
FACTS = {name: lm.Theorem(name, then=then, given=given) for name, (then, *given) in STATED.items()}
