"""True facts about determinants, blocks and Schur complements."""

import lemmata as lm
from lemmata import block, det, eye, inv, invertible, kron, log, logdet, outer, pd, psd, zeros

m, n, k = lm.sizes("m n k")
A, S, D = lm.Matrix("A", n, n), lm.Matrix("S", n, n), lm.Matrix("D", m, m)
B, C, X = lm.Matrix("B", n, m), lm.Matrix("C", m, n), lm.Matrix("X", m, n)
u, v, c = lm.Vector("u", n), lm.Vector("v", n), lm.Real("c")
I, M, K = eye(n), block([[A, B], [C, D]]), block([[A, B], [B.T, D]])
lower = lm.forall(0, n - 1, lambda i: lm.forall(i + 1, n - 1, lambda j: A[i, j] == 0))
diagonal = lm.Product(0, n - 1, lambda i: A[i, i])

LISTED = {
    "kronecker": ([], det(kron(A, D)) == det(A) ** m * det(D) ** n),
    "logdet of a kronecker product": ([pd(A), pd(D)], logdet(kron(A, D)) == m * logdet(A) + n * logdet(D)),
    "kronecker with the identity": ([], det(kron(eye(m), A)) == det(A) ** m),
    "scaled": ([], det(c * A) == c**n * det(A)),
    "negated": ([], det(-A) == (-1) ** n * det(A)),
    "isotropic": ([c > 0], logdet(c**2 * I) == 2 * n * log(c)),
    "gaussian entropy": ([pd(A)], logdet(2 * lm.pi * A) == n * log(2 * lm.pi) + logdet(A)),
    "logdet of a product": ([pd(A), pd(S)], logdet(A @ S) == logdet(A) + logdet(S)),
    "logdet of the inverse": ([pd(A)], logdet(inv(A)) == -logdet(A)),
    "change of variables": ([pd(S), invertible(A)], logdet(A @ S @ A.T) == logdet(S) + 2 * log(abs(det(A)))),
    "power": ([], det(lm.matrix_power(A, k)) == det(A) ** k),
    "similar": ([invertible(S)], det(S @ A @ inv(S)) == det(A)),
    "orthogonal": ([lm.orthogonal(A)], abs(det(A)) == 1),
    "diagonal": ([u > 0], logdet(lm.diag(u)) == lm.total(log(u))),
    "triangular": ([lower], det(A) == diagonal),
    "cholesky": ([lower, lm.diag(A) > 0], logdet(A @ A.T) == 2 * lm.Sum(0, n - 1, lambda i: log(A[i, i]))),
    "block diagonal": ([], det(block([[A, zeros(n, m)], [zeros(m, n), D]])) == det(A) * det(D)),
    "coupling layer": ([], det(block([[eye(m), zeros(m, n)], [B, lm.diag(lm.exp(u))]])) == lm.exp(lm.total(u))),
    "schur": ([invertible(A)], det(M) == det(A) * det(D - C @ inv(A) @ B)),
    "schur, other corner": ([invertible(D)], det(M) == det(A - B @ (inv(D) @ C)) * det(D)),
    "chain rule of entropy": ([pd(K)], logdet(K) == logdet(A) + logdet(D - B.T @ inv(A) @ B)),
    "fischer": ([pd(K)], det(K) <= det(A) * det(D)),
    "conditional covariance": ([pd(K)], pd(D - B.T @ inv(A) @ B)),
    "marginal covariance": ([psd(K)], psd(A) & psd(D)),
    "schur's criterion": ([pd(A), lm.symmetric(D)], lm.iff(psd(K), psd(D - B.T @ inv(A) @ B))),
    "schur's strict criterion": ([pd(D), pd(A - B @ inv(D) @ B.T)], pd(K)),
    "sylvester": ([], det(I + B @ C) == det(eye(m) + C @ B)),
    "information gain": ([c > 0], logdet(I + X.T @ X / c) == logdet(eye(m) + X @ X.T / c)),
    "kernel and features": ([c > 0], c**m * det(X.T @ X + c * I) == c**n * det(X @ X.T + c * eye(m))),
    "planar flow": ([], det(I + outer(u, v)) == 1 + u @ v),
    "determinant lemma": ([invertible(A)], det(A + outer(u, v)) == (1 + v @ inv(A) @ u) * det(A)),
    "elliptical potential": ([pd(A)], logdet(A + outer(u, u)) - logdet(A) == log(1 + u @ inv(A) @ u)),
    "low rank update": ([invertible(A)], det(A + B @ C) == det(A) * det(eye(m) + C @ inv(A) @ B)),
    "woodbury's determinant": (
        [invertible(A), invertible(D)],
        det(A + B @ D @ C) == det(inv(D) + C @ inv(A) @ B) * det(D) * det(A),
    ),
    "reflection": ([u @ u == 1], det(I - 2 * outer(u, u)) == -1),
    "posterior covariance": ([psd(K), c > 0], psd(D - B.T @ inv(A + c**2 * I) @ B)),
    "posterior covariance, by the other corner": ([psd(K), c > 0], psd(A - B @ inv(D + c * eye(m)) @ B.T)),
    "kronecker-factored step": ([pd(A), pd(D)], inv(kron(D, A)) @ lm.vec(B) == lm.vec(inv(A) @ B @ inv(D))),
    "damped kronecker-factored step": (
        [psd(A), psd(D), c > 0],
        inv(kron(D + c * eye(m), A + c * I)) @ lm.vec(B) == lm.vec(inv(A + c * I) @ B @ inv(D + c * eye(m))),
    ),
    "trace of a complement": ([psd(K), pd(A)], lm.trace(D - B.T @ inv(A) @ B) <= lm.trace(D)),
    "saddle-point matrix": ([pd(A), lm.rank(X) == m], invertible(block([[A, X.T], [X, zeros(m, m)]]))),
    "information gain of a filter": (
        [pd(A), pd(D)],
        logdet(A) - logdet(A - A @ X.T @ inv(X @ A @ X.T + D) @ X @ A) == logdet(X @ A @ X.T + D) - logdet(D),
    ),
    "hadamard": ([psd(A)], det(A) <= diagonal),
    "gram determinant": ([], det(X.T @ X) >= 0),
    "monotone": ([psd(A), psd(S - A)], det(A) <= det(S)),
    "superadditive": ([psd(A), psd(S)], det(A + S) >= det(A) + det(S)),
    "gradient of logdet": ([det(A) > 0], lm.grad(logdet(A), A) == inv(A).T),
}
FACTS = {name: lm.Theorem(name, given=given, then=then) for name, (given, then) in LISTED.items()}
