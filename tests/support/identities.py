"""Textbook identities, each as hypotheses and a conclusion, that the algebraic methods must prove at all sizes."""

import lemmata as lm
from lemmata import Sum, det, diag, eye, inv, kron, norm, outer, trace, vec

n, m, p, q, r = lm.sizes("n m p q r")
A, B, C, D, P, Q = (lm.Matrix(name, n, n) for name in "ABCDPQ")
U, W, V, M = lm.Matrix("U", n, m), lm.Matrix("W", n, m), lm.Matrix("V", m, n), lm.Matrix("M", m, m)
F, G, H = lm.Matrix("F", p, q), lm.Matrix("G", q, r), lm.Matrix("H", m, p)
x, y, z = (lm.Vector(name, n) for name in "xyz")
u, w = lm.Vector("u", m), lm.Vector("w", n + 1)
a, b = lm.Real("a"), lm.Real("b")
I, O = eye(n), lm.zeros(n, m)
invertible, symmetric = lm.invertible, lm.symmetric

schur = M - V @ inv(A) @ U
hat = U @ inv(U.T @ U) @ U.T
mirror = I - 2 * outer(x, x) / (x @ x)
mean = lm.total(x) / n
momentum = lm.recurrence(0, n, lambda before, t: a * before + (1 - a) * x[t - 1])
centring = I - lm.ones(n, n) / n


def each_index(f):
    return Sum(0, n - 1, f)


def upper(matrix):
    return lm.forall(0, n - 1, lambda i: lm.forall(0, i - 1, lambda j: matrix[i, j] == 0))


OF_MATRICES = {
    "transpose": ([], (A @ U @ M).T == M.T @ U.T @ A.T),
    "square": ([], (A + B) @ (A - B) == A @ A - A @ B + B @ A - B @ B),
    "jacobi": (
        [],
        sum(X @ (Y @ Z - Z @ Y) - (Y @ Z - Z @ Y) @ X for X, Y, Z in [(A, B, C), (B, C, A), (C, A, B)]) == 0,
    ),
    "cyclic trace": ([], trace(U @ V @ A) == trace(V @ A @ U)),
    "quadratic form": ([], x @ A @ y == trace(A @ outer(y, x))),
    "frobenius": ([], norm(U + W) ** 2 == norm(U) ** 2 + 2 * trace(U.T @ W) + norm(W) ** 2),
    "parallelogram": ([], norm(x + y) ** 2 + norm(x - y) ** 2 == 2 * norm(x) ** 2 + 2 * norm(y) ** 2),
    "inverse of a product": ([invertible(A), invertible(B)], inv(A @ B) == inv(B) @ inv(A)),
    "inverse of a transpose": ([invertible(A)], inv(A.T) == inv(A).T),
    "inverse of a multiple": ([invertible(A), a != 0], inv(a * A) == inv(A) / a),
    "inverse twice": ([invertible(A)], inv(inv(A)) == A),
    "resolvent": ([invertible(A), invertible(B)], inv(A) - inv(B) == inv(A) @ (B - A) @ inv(B)),
    "woodbury": (
        [invertible(A), invertible(M), invertible(inv(M) + V @ inv(A) @ U)],
        inv(A + U @ M @ V) == inv(A) - inv(A) @ U @ inv(inv(M) + V @ inv(A) @ U) @ V @ inv(A),
    ),
    "sherman-morrison": (
        [invertible(A), 1 + y @ inv(A) @ x != 0],
        inv(A + outer(x, y)) == inv(A) - inv(A) @ outer(x, y) @ inv(A) / (1 + y @ inv(A) @ x),
    ),
    "push through": ([invertible(I + U @ V)], inv(I + U @ V) @ U == U @ inv(eye(m) + V @ U)),
    "searle": (
        [invertible(A), invertible(B), invertible(A + B)],
        inv(inv(A) + inv(B)) == A @ inv(A + B) @ B,
    ),
    "other inverse": ([A @ B == I], B @ A == I),
    "inverse by its product": ([A @ B == I], inv(A) == B),
    "factors of an invertible product": ([invertible(A @ B)], inv(A @ B) == inv(B) @ inv(A)),
    "orthogonal": ([lm.orthogonal(Q)], norm(Q @ x) == norm(x)),
    "orthogonal product": ([lm.orthogonal(P), lm.orthogonal(Q)], lm.orthogonal(P @ Q)),
    "orthogonal determinant": ([lm.orthogonal(Q)], det(Q) ** 2 == 1),
    "similar traces": ([invertible(P)], trace(inv(P) @ A @ P) == trace(A)),
    "similar determinants": ([invertible(P)], det(inv(P) @ A @ P) == det(A)),
    "product of determinants": ([], det(A @ B.T) == det(A) * det(B)),
    "symmetric traces": ([symmetric(A), symmetric(B), symmetric(C)], trace(A @ B @ C) == trace(C @ B @ A)),
    "symmetric against skew": ([symmetric(A), B.T == -B], trace(A @ B) == 0),
    "skew form": ([A.T == -A], x @ A @ x == 0),
    "symmetric inverse": ([lm.pd(A)], symmetric(inv(A))),
    "commuting": ([A @ B == B @ A], lm.matrix_power(A @ B, 3) == lm.matrix_power(A, 3) @ lm.matrix_power(B, 3)),
    "eigenvectors": ([symmetric(A), A @ x == a * x, A @ y == b * y, a != b], x @ y == 0),
    "hat matrix": ([invertible(U.T @ U)], [hat @ hat == hat, symmetric(hat), trace(hat) == m]),
    "householder": ([x @ x != 0], lm.orthogonal(mirror)),
    "cayley": ([A.T == -A, invertible(I + A)], lm.orthogonal((I - A) @ inv(I + A))),
    "centring": ([], centring @ centring == centring),
    "completing the square": (
        [lm.pd(A)],
        x @ A @ x - 2 * (y @ x) == (x - inv(A) @ y) @ A @ (x - inv(A) @ y) - y @ inv(A) @ y,
    ),
    "blocks": ([], lm.block([[A, U], [V, M]]) @ lm.concat(x, u) == lm.concat(A @ x + U @ u, V @ x + M @ u)),
    "block trace": ([], trace(lm.block([[A, U], [V, M]])) == trace(A) + trace(M)),
    "block inverse": (
        [invertible(A), invertible(schur)],
        inv(lm.block([[A, U], [V, M]]))
        == lm.block(
            [
                [inv(A) + inv(A) @ U @ inv(schur) @ V @ inv(A), -inv(A) @ U @ inv(schur)],
                [-inv(schur) @ V @ inv(A), inv(schur)],
            ]
        ),
    ),
    "pseudo-inverse": ([invertible(U.T @ U)], lm.pinv(U) == inv(U.T @ U) @ U.T),
    "defined variable": ([C == A @ B, symmetric(A), symmetric(B)], C.T == B @ A),
    "masks": ([], lm.relu(V @ lm.relu(A @ x)) == diag(lm.mask(V @ diag(lm.mask(A @ x)) @ A @ x)) @ V @ lm.relu(A @ x)),
    "inside a function": ([V @ U == eye(m)], lm.relu(V @ U @ u) == lm.relu(u)),
    "gradient of a form": ([], lm.grad(x @ A @ x, x) == (A + A.T) @ x),
    "least squares": ([], lm.grad(norm(V @ x - u) ** 2, x) == 2 * V.T @ (V @ x - u)),
    "gradient of a trace": ([], lm.grad(trace(A @ P @ B), P) == A.T @ B.T),
    "gradient of an inverse": ([invertible(P)], lm.grad(trace(A @ inv(P)), P) == -(inv(P) @ A @ inv(P)).T),
    "gradient of log det": ([invertible(A)], lm.grad(lm.log(abs(det(A))), A) == inv(A).T),
    "jacobian": ([], lm.jacobian(V @ A @ x, x) == V @ A),
}

OF_SUMS = {
    "lagrange": (
        [],
        (x @ x) * (y @ y) - (x @ y) ** 2
        == each_index(lambda i: Sum(i + 1, n - 1, lambda j: (x[i] * y[j] - x[j] * y[i]) ** 2)),
    ),
    "vec of a product": ([], vec(V @ U @ V) == kron(V.T, V) @ vec(U)),
    "vec of three shapes": ([], vec(U @ H @ F) == kron(F.T, U) @ vec(H)),
    "mixed product": ([], kron(U, F) @ kron(H, G) == kron(U @ H, F @ G)),
    "kron transposed": ([], kron(U, F).T == kron(U.T, F.T)),
    "kron trace": ([], trace(kron(A, M)) == trace(A) * trace(M)),
    "kron associates": ([], kron(kron(U, F), G) == kron(U, kron(F, G))),
    "kron of identities": ([], kron(I, eye(m)) == eye(n * m)),
    "kron inverse": ([invertible(A), invertible(M)], inv(kron(A, M)) == kron(inv(A), inv(M))),
    "kron orthogonal": ([lm.orthogonal(Q), lm.orthogonal(M)], lm.orthogonal(kron(Q, M))),
    "joined vecs": ([], lm.concat(vec(F), vec(U)) @ lm.concat(vec(F), vec(W)) == norm(F) ** 2 + trace(U.T @ W)),
    "vec and trace": ([], vec(U) @ vec(W) == trace(U.T @ W)),
    "hadamard form": ([], x @ (U * W) @ u == trace(diag(x) @ U @ diag(u) @ W.T)),
    "hadamard of outer products": ([], outer(x, y) * outer(z, x) == outer(x * z, y * x)),
    "diagonals commute": ([], diag(x) @ y == diag(y) @ x),
    "convolution associates": ([], lm.conv(lm.conv(x, y), z) == lm.conv(x, lm.conv(y, z))),
    "circulants commute": ([], lm.circulant(x) @ lm.circulant(y) == lm.circulant(y) @ lm.circulant(x)),
    "circulant transposed": ([], lm.circulant(x).T == lm.circulant(lm.flip(x))),
    "mass of a convolution": ([], lm.total(lm.conv(x, y)) == lm.total(x) * lm.total(y)),
    "short filter": ([m <= n], lm.conv(x, lm.flip(lm.pad(u, n))) == lm.hankel(x, m) @ u),
    "flip twice": ([], lm.flip(lm.flip(x)) == x),
    "reversal": ([], each_index(lambda i: x[n - 1 - i] * y[i]) == each_index(lambda i: x[i] * y[n - 1 - i])),
    "telescope": ([], each_index(lambda i: w[i + 1] - w[i]) == w[n] - w[0]),
    "summation by parts": (
        [],
        each_index(lambda i: (w[i + 1] - w[i]) * w[i])
        == w[n] ** 2 - w[0] ** 2 - each_index(lambda i: (w[i + 1] - w[i]) * w[i + 1]),
    ),
    "triangle": (
        [],
        each_index(lambda i: Sum(0, i, lambda j: A[i, j])) == each_index(lambda j: Sum(j, n - 1, lambda i: A[i, j])),
    ),
    "partial sums": ([], each_index(lambda i: Sum(0, i, lambda j: x[j])) == each_index(lambda j: (n - j) * x[j])),
    "cubes": ([], Sum(1, n, lambda i: i**3) == Sum(1, n, lambda i: i) ** 2),
    "variance": ([], norm(x - mean) ** 2 / n == (x @ x) / n - mean**2),
    "pairwise distances": (
        [],
        each_index(lambda i: each_index(lambda j: (x[i] - x[j]) ** 2)) == 2 * n * norm(x - mean) ** 2,
    ),
    "weights": ([lm.total(x) != 0], lm.total(x / lm.total(x)) == 1),
    "stochastic": (
        [lm.forall(0, n - 1, lambda i: lm.total(A[i]) == 1), lm.forall(0, n - 1, lambda i: lm.total(B[i]) == 1)],
        lm.forall(0, n - 1, lambda i: lm.total((A @ B)[i]) == 1),
    ),
    "symmetric hadamard": ([symmetric(A), symmetric(B)], symmetric(A * B)),
    "overlaps": (
        [],
        Sum(
            1,
            m,
            lambda s: Sum(1, m, lambda t: lm.entries(n, n, lambda i, j: lm.cases((i + s == j + t, 1), otherwise=0))),
        )
        == lm.entries(n, n, lambda i, j: lm.maximum(m - abs(i - j), 0)),
    ),
    "triangular": (
        [upper(A), upper(B)],
        upper(A @ B),
    ),
}

BY_INDUCTION = {
    "geometric series": ([], (1 - a) * each_index(lambda i: a**i) == 1 - a**n),
    "matrix series": ([], (I - A) @ Sum(0, m - 1, lambda i: lm.matrix_power(A, i)) == I - lm.matrix_power(A, m)),
    "similar powers": ([invertible(P)], lm.matrix_power(inv(P) @ A @ P, m) == inv(P) @ lm.matrix_power(A, m) @ P),
    "recurrence": ([], lm.recurrence(0, n, lambda s, t: s + x[t - 1])[n] == Sum(1, n, lambda t: x[t - 1])),
    "momentum": (
        [],
        lm.forall(0, n, lambda t: momentum[t] == (1 - a) * Sum(1, t, lambda s: a ** (t - s) * x[s - 1])),
    ),
    "gradient descent": (
        [A @ y == z],
        lm.recurrence(x, m, lambda v, _: v - a * (A @ v - z))[m] - y == lm.matrix_power(I - a * A, m) @ (x - y),
    ),
    "power of an eigenvector": ([A @ x == a * x], lm.matrix_power(A, m) @ x == a**m * x),
}
