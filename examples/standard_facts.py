"""Facts that papers use without proof. Each is proved for all sizes, with no steps."""

import math

import lemmata as lm
from lemmata import Sum, det, eye, inv, log, logdet, norm, sqrt, total, trace

m, n, T = lm.sizes("m n T")
a, b, eta, gamma = map(lm.Real, ["a", "b", "eta", "gamma"])
x, y, p = (lm.Vector(name, n) for name in "xyp")
A, B, P = (lm.Matrix(name, n, n) for name in "ABP")
X, D = lm.Matrix("X", n, m), lm.Matrix("D", m, m)

# Exponentials and logarithms.
stable = lm.Theorem("stable-softplus", then=lm.softplus(a) == lm.relu(a) + log(1 + lm.exp(-abs(a))))
cross_entropy = lm.Theorem("log-softmax", then=log(lm.softmax(x)) == x - lm.logsumexp(x))

# A few reals.
prod = lm.Theorem("logarithm-above-parabola", given=a >= -1 / 2, then=log(1 + a) >= a - a**2)
sigmoid = lm.Theorem("sigmoid-lipschitz", then=abs(lm.sigmoid(a) - lm.sigmoid(b)) <= abs(a - b) / 4)

# Sums and maxima of entries.
entropy = lm.Theorem("largest-entropy", given=[p > 0, total(p) == 1], then=-(p @ log(p)) <= log(n))
bellman = lm.Theorem(
    "bellman-contraction",
    given=[P >= 0, P @ lm.ones(n) == 1, gamma >= 0],
    then=norm(gamma * P @ x - gamma * P @ y, math.inf) <= gamma * norm(x - y, math.inf),
)

# Series and recurrences.
g, e = lm.Vector("g", T), lm.Vector("e", T + 1)
adagrad = lm.Theorem(
    "adagrad-sum",
    given=g > 0,
    then=Sum(0, T - 1, lambda t: g[t] / sqrt(Sum(0, t, lambda s: g[s]))) <= 2 * sqrt(total(g)),
)
noise_floor = lm.Theorem(
    "contraction-with-noise",
    given=[gamma >= 0, gamma < 1, b >= 0, lm.forall(0, T - 1, lambda t: e[t + 1] <= gamma * e[t] + b)],
    then=e[T] <= gamma**T * e[0] + b / (1 - gamma),
)

# Spectra.
step_size = lm.Theorem(
    "step-size", given=[lm.pd(A), eta > 0], then=lm.iff(lm.opnorm(eye(n) - eta * A) < 1, eta < 2 / lm.lambda_max(A))
)
gaussian_kl = lm.Theorem(
    "gaussian-kl", given=[lm.pd(A), lm.pd(B)], then=trace(inv(B) @ A) - n + logdet(B) - logdet(A) >= 0
)

# Determinants, and matrix calculus.
kronecker = lm.Theorem("kronecker-determinant", then=det(lm.kron(A, D)) == det(A) ** m * det(D) ** n)
schur = lm.Theorem("schur-complement", given=lm.pd(lm.block([[A, X], [X.T, D]])), then=lm.pd(D - X.T @ inv(A) @ X))
coding_rate = lm.Theorem(
    "coding-rate-gradient", then=lm.grad(logdet(eye(n) + X @ X.T), X) == 2 * inv(eye(n) + X @ X.T) @ X
)
