"""Thirty true statements, each with one slip, as pairs of the printed and the meant claim. They are model-written."""

import math

import lemmata as lm

SLIPS = []


def slip(name, kind, printed, meant=None, given=(), meant_given=None):
    """Add a pair. What is not given for the meant claim is as printed."""
    meant = printed if meant is None else meant
    meant_given = given if meant_given is None else meant_given
    SLIPS.append(
        (
            lm.Theorem(name, given=list(given), then=printed, note=kind),
            lm.Theorem(f"{name}/meant", given=list(meant_given), then=meant),
        )
    )


n, m, d, T = lm.sizes("n m d T")
a, b, c, t = (lm.Real(name) for name in "abct")
alpha, beta, gamma, eta, lam, eps = (lm.Real(name) for name in ("alpha", "beta", "gamma", "eta", "lam", "eps"))
mu, sigma, delta, L = (lm.Real(name) for name in ("mu", "sigma", "delta", "L"))
x, y, u, v, p, q = (lm.Vector(name, n) for name in "xyuvpq")
A, B, P = (lm.Matrix(name, n, n) for name in "ABP")
X, w = lm.Matrix("X", n, d), lm.Vector("w", d)
f = lm.Function("f", n)

# Linear algebra

slip(
    "householder-reflection",
    "a norm is not squared",
    lm.orthogonal(lm.eye(n) - 2 * lm.outer(v, v) / lm.norm(v)),
    lm.orthogonal(lm.eye(n) - 2 * lm.outer(v, v) / lm.norm(v) ** 2),
    given=[v != 0],
)

slip(
    "resolvent-identity",
    "a difference is the wrong way round",
    lm.inv(A) - lm.inv(B) == lm.inv(A) @ (A - B) @ lm.inv(B),
    lm.inv(A) - lm.inv(B) == lm.inv(A) @ (B - A) @ lm.inv(B),
    given=[lm.invertible(A), lm.invertible(B)],
)

M = lm.Matrix("M", m, m)
slip(
    "kronecker-determinant",
    "two exponents are swapped",
    lm.det(lm.kron(A, M)) == lm.det(A) ** n * lm.det(M) ** m,
    lm.det(lm.kron(A, M)) == lm.det(A) ** m * lm.det(M) ** n,
)

slip(
    "completing-the-square",
    "an inverse is missing in two places",
    x @ A @ x - 2 * (u @ x) == (x - A @ u) @ A @ (x - A @ u) - u @ lm.inv(A) @ u,
    x @ A @ x - 2 * (u @ x) == (x - lm.inv(A) @ u) @ A @ (x - lm.inv(A) @ u) - u @ lm.inv(A) @ u,
    given=[lm.pd(A)],
)

slip(
    "laplacian-quadratic-form",
    "the half for counting each edge twice is left out",
    x @ (lm.diag(A @ lm.ones(n)) - A) @ x
    == lm.Sum(0, n - 1, lambda i: lm.Sum(0, n - 1, lambda j: A[i, j] * (x[i] - x[j]) ** 2)),
    x @ (lm.diag(A @ lm.ones(n)) - A) @ x
    == lm.Sum(0, n - 1, lambda i: lm.Sum(0, n - 1, lambda j: A[i, j] * (x[i] - x[j]) ** 2)) / 2,
    given=[lm.symmetric(A)],
)

slip(
    "markov-step-keeps-mass",
    "columns for rows in a hypothesis",
    lm.total(p @ P) == 1,
    given=[p >= 0, lm.total(p) == 1, P >= 0, P.T @ lm.ones(n) == 1],
    meant_given=[p >= 0, lm.total(p) == 1, P >= 0, P @ lm.ones(n) == 1],
)

slip(
    "kernel-ridge-primal-dual",
    "the identity has the wrong size",
    lm.inv(X.T @ X + lam * lm.eye(d)) @ X.T @ y == X.T @ lm.inv(X @ X.T + lam * lm.eye(d)) @ y,
    lm.inv(X.T @ X + lam * lm.eye(d)) @ X.T @ y == X.T @ lm.inv(X @ X.T + lam * lm.eye(n)) @ y,
    given=[lam > 0],
)

# Derivatives in machine learning

slip(
    "tanh-layer-backprop",
    "the derivative is taken at the input, not the pre-activation",
    lm.grad(u @ lm.tanh(A @ x), x) == A.T @ (u * (1 - lm.tanh(x) ** 2)),
    lm.grad(u @ lm.tanh(A @ x), x) == A.T @ (u * (1 - lm.tanh(A @ x) ** 2)),
)

slip(
    "temperature-cross-entropy",
    "the chain rule's factor is left out",
    lm.grad(-(p @ lm.log(lm.softmax(x / t))), x) == lm.softmax(x / t) - p,
    lm.grad(-(p @ lm.log(lm.softmax(x / t))), x) == (lm.softmax(x / t) - p) / t,
    given=[t > 0, p >= 0, lm.total(p) == 1],
)

slip(
    "poisson-regression-score",
    "the link function is left out",
    lm.grad(y @ (X @ w) - lm.total(lm.exp(X @ w)), w) == X.T @ (y - X @ w),
    lm.grad(y @ (X @ w) - lm.total(lm.exp(X @ w)), w) == X.T @ (y - lm.exp(X @ w)),
)

slip(
    "normalisation-jacobian",
    "a wrong power",
    lm.jacobian(x / lm.norm(x), x) == lm.eye(n) / lm.norm(x) - lm.outer(x, x) / lm.norm(x) ** 2,
    lm.jacobian(x / lm.norm(x), x) == lm.eye(n) / lm.norm(x) - lm.outer(x, x) / lm.norm(x) ** 3,
    given=[x != 0],
)

# Sums and recurrences

g = lm.Vector("g", T)
average = lm.recurrence(0, T, lambda s, k: beta * s + (1 - beta) * g[k - 1])
slip(
    "moving-average-unrolled",
    "the weights run the wrong way in time",
    average[T] == (1 - beta) * lm.Sum(1, T, lambda k: beta**k * g[k - 1]),
    average[T] == (1 - beta) * lm.Sum(1, T, lambda k: beta ** (T - k) * g[k - 1]),
    given=[beta > 0, beta < 1],
)

slip(
    "discounted-tail",
    "a sum starts one late",
    lm.Sum(T + 1, lm.inf, lambda k: gamma**k * c) == gamma**T * c / (1 - gamma),
    lm.Sum(T, lm.inf, lambda k: gamma**k * c) == gamma**T * c / (1 - gamma),
    given=[gamma > 0, gamma < 1],
)

slip(
    "running-mean-update",
    "the old count for the new one",
    (lm.total(x) + a) / (n + 1) == lm.mean(x) + (a - lm.mean(x)) / n,
    (lm.total(x) + a) / (n + 1) == lm.mean(x) + (a - lm.mean(x)) / (n + 1),
)

# Statistics

U = lm.RandomReal("U", lm.uniform(a, b))
slip(
    "uniform-second-moment",
    "a cross term is dropped",
    lm.expectation(U**2) == (a**2 + b**2) / 3,
    lm.expectation(U**2) == (a**2 + a * b + b**2) / 3,
    given=[a < b],
)

G = lm.RandomReal("G", lm.gaussian(sigma**2, mean=mu))
slip(
    "lognormal-mean",
    "a bracket closes too late",
    lm.expectation(lm.exp(G)) == lm.exp((mu + sigma**2) / 2),
    lm.expectation(lm.exp(G)) == lm.exp(mu + sigma**2 / 2),
    given=[sigma > 0],
)

noise = lm.RandomVector("noise", n, lm.gaussian(1))
slip(
    "diffusion-forward-variance",
    "a variance is used as a standard deviation",
    lm.covariance(lm.sqrt(alpha) * x + (1 - alpha) * noise) == (1 - alpha) * lm.eye(n),
    lm.covariance(lm.sqrt(alpha) * x + lm.sqrt(1 - alpha) * noise) == (1 - alpha) * lm.eye(n),
    given=[alpha > 0, alpha < 1],
)

index = lm.RandomIndex("i", n, q)
slip(
    "importance-weights",
    "a ratio is upside down",
    lm.expectation(q[index] / p[index] * x[index]) == p @ x,
    lm.expectation(p[index] / q[index] * x[index]) == p @ x,
    given=[p > 0, q > 0, lm.total(p) == 1, lm.total(q) == 1],
)

slip(
    "bernoulli-fisher-information",
    "a reciprocal is missing",
    alpha * lm.grad(lm.log(alpha), alpha) ** 2 + (1 - alpha) * lm.grad(lm.log(1 - alpha), alpha) ** 2
    == alpha * (1 - alpha),
    alpha * lm.grad(lm.log(alpha), alpha) ** 2 + (1 - alpha) * lm.grad(lm.log(1 - alpha), alpha) ** 2
    == 1 / (alpha * (1 - alpha)),
    given=[alpha > 0, alpha < 1],
)

Z = lm.RandomReal("Z")
slip(
    "variance-of-affine-map",
    "a spurious term is kept",
    lm.variance(a * Z + b) == a**2 * lm.variance(Z) + b**2,
    lm.variance(a * Z + b) == a**2 * lm.variance(Z),
)

# Inequalities

slip(
    "peter-paul",
    "the weight multiplies where it should divide",
    x @ y <= eps * lm.norm(x) ** 2 / 2 + eps * lm.norm(y) ** 2 / 2,
    x @ y <= eps * lm.norm(x) ** 2 / 2 + lm.norm(y) ** 2 / (2 * eps),
    given=[eps > 0],
)

slip(
    "logsumexp-upper-bound",
    "the log of the dimension is not scaled by the temperature",
    t * lm.logsumexp(x / t) <= lm.Max(0, n - 1, lambda i: x[i]) + lm.log(n),
    t * lm.logsumexp(x / t) <= lm.Max(0, n - 1, lambda i: x[i]) + t * lm.log(n),
    given=[t > 0],
)

slip(
    "perturbed-solution",
    "the largest eigenvalue for the smallest",
    lm.norm(lm.inv(A + lam * lm.eye(n)) @ x) <= lm.norm(x) / (lm.lambda_max(A) + lam),
    lm.norm(lm.inv(A + lam * lm.eye(n)) @ x) <= lm.norm(x) / (lm.lambda_min(A) + lam),
    given=[lm.psd(A), lam > 0],
)

slip(
    "sufficient-decrease",
    "the bound on the step is upside down in a hypothesis",
    f(x - eta * f.grad(x)) <= f(x) - eta / 2 * lm.norm(f.grad(x)) ** 2,
    given=[L > 0, lm.smooth(f, L), eta > 0, eta <= L],
    meant_given=[L > 0, lm.smooth(f, L), eta > 0, eta <= 1 / L],
)

slip(
    "strong-convexity-lower-bound",
    "the gradient is taken at the other point",
    f(y) >= f(x) + f.grad(y) @ (y - x) + mu / 2 * lm.norm(y - x) ** 2,
    f(y) >= f(x) + f.grad(x) @ (y - x) + mu / 2 * lm.norm(y - x) ** 2,
    given=[mu > 0, lm.strongly_convex(f, mu), lm.differentiable(f)],
)

C = lm.ConvexSet("C", n)
slip(
    "projection-moves-closer",
    "a hypothesis is missing",
    lm.norm(lm.project(x, C) - y) <= lm.norm(x - y),
    meant_given=[C.contains(y)],
)

slip(
    "chebyshev-for-the-mean",
    "the threshold is not squared",
    lm.probability(abs(lm.mean(lm.samples(Z, m)) - lm.expectation(Z)) >= eps) <= lm.variance(Z) / (m * eps),
    lm.probability(abs(lm.mean(lm.samples(Z, m)) - lm.expectation(Z)) >= eps) <= lm.variance(Z) / (m * eps**2),
    given=[eps > 0],
)

slip(
    "union-bound-sample-size",
    "a logarithm's argument is upside down in a hypothesis",
    n * lm.exp(-2 * m * eps**2) <= delta,
    given=[eps > 0, delta > 0, delta < 1, m >= lm.log(delta / n) / (2 * eps**2)],
    meant_given=[eps > 0, delta > 0, delta < 1, m >= lm.log(n / delta) / (2 * eps**2)],
)

slip(
    "evidence-lower-bound",
    "the inequality points the wrong way",
    lm.log(lm.total(u)) <= q @ lm.log(u) + lm.entropy(q),
    lm.log(lm.total(u)) >= q @ lm.log(u) + lm.entropy(q),
    given=[u > 0, q > 0, lm.total(q) == 1],
)

slip(
    "bellman-contraction",
    "the Euclidean norm for the maximum norm, on both sides",
    lm.norm(gamma * P @ (u - v)) <= gamma * lm.norm(u - v),
    lm.norm(gamma * P @ (u - v), math.inf) <= gamma * lm.norm(u - v, math.inf),
    given=[gamma > 0, gamma < 1, P >= 0, P @ lm.ones(n) == 1],
)
