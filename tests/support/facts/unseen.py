"""Facts by a model that had read only the manual. They measure the provers, so no tactic is fitted to them."""

import math

import lemmata as lm
from lemmata import Sum, det, exp, eye, grad, inv, log, norm, ones, pd, psd, sqrt, total, trace

n, m, k, T = lm.sizes("n m k T")
a, b, c, t, eta, lam, eps, gamma, beta = map(lm.Real, ["a", "b", "c", "t", "eta", "lam", "eps", "gamma", "beta"])
x, y, p, q, r = (lm.Vector(s, n) for s in "xypqr")
w, v = lm.Vector("w", m), lm.Vector("v", m)
A, B, P = (lm.Matrix(s, n, n) for s in "ABP")
C, D = lm.Matrix("C", m, m), lm.Matrix("D", m, m)
X, Y = lm.Matrix("X", n, m), lm.Matrix("Y", n, m)
W, Z = lm.Matrix("W", m, k), lm.Matrix("Z", n, k)
g, e = lm.Vector("g", T), lm.Vector("e", T + 1)

FACTS = {}


def fact(name, then, given=()):
    assert name not in FACTS
    FACTS[name] = lm.Theorem(name, given=list(given), then=then)


def simplex(u):
    return [u >= 0, total(u) == 1]


def interior(u):
    return [u > 0, total(u) == 1]


stochastic = [P >= 0, P @ ones(n) == 1]

# exp, log, softmax, log-sum-exp, entropy and likelihoods
fact(
    "softmax-temperature-ratio",
    lm.forall(
        0,
        n - 1,
        lambda i: lm.forall(0, n - 1, lambda j: t * log(lm.softmax(x / t)[i] / lm.softmax(x / t)[j]) == x[i] - x[j]),
    ),
    [t > 0],
)
fact("smooth-max-gap", lm.logsumexp(beta * x) / beta - lm.Max(0, n - 1, lambda i: x[i]) <= log(n) / beta, [beta > 0])
fact("log-mean-exp-above-mean", log(lm.mean(exp(x))) >= lm.mean(x))
fact("softmax-entropy", lm.entropy(lm.softmax(x)) == lm.logsumexp(x) - lm.softmax(x) @ x)
fact(
    "kl-of-softmaxes",
    lm.kl(lm.softmax(x), lm.softmax(y)) == lm.softmax(x) @ (x - y) - lm.logsumexp(x) + lm.logsumexp(y),
)
fact("elbo", log(p @ r) >= q @ log(r) - lm.kl(q, p), interior(p) + interior(q) + [r > 0])
fact("cross-entropy-above-entropy", -(p @ log(q)) >= lm.entropy(p), simplex(p) + interior(q))
fact("collision-entropy-below-shannon", -log(total(p**2)) <= lm.entropy(p), simplex(p))
fact("js-at-most-log-2", (lm.kl(p, (p + q) / 2) + lm.kl(q, (p + q) / 2)) / 2 <= log(2), interior(p) + interior(q))
fact(
    "bce-with-logits",
    -t * log(lm.sigmoid(a)) - (1 - t) * log(1 - lm.sigmoid(a)) == lm.relu(a) - a * t + log(1 + exp(-abs(a))),
    [t >= 0, t <= 1],
)
fact(
    "gan-optimal-discriminator",
    a * log(t) + b * log(1 - t) <= a * log(a / (a + b)) + b * log(b / (a + b)),
    [a > 0, b > 0, t > 0, t < 1],
)
fact("vae-kl-nonnegative", total(x**2 + r**2 - 1 - log(r**2)) / 2 >= 0, [r > 0])

# inequalities in one or two real variables
fact("exp-minus-quadratic", exp(-a) <= 1 - a + a**2 / 2, [a >= 0])
fact("log-one-plus-half", lm.minimum(1, a) <= 2 * log(1 + a), [a >= 0])
fact("chernoff-exponent", (1 + a) * log(1 + a) - a >= a**2 / (2 + a), [a >= 0])
fact("softplus-near-relu", [lm.softplus(a) >= lm.relu(a), lm.softplus(a) <= lm.relu(a) + log(2)])
fact("tanh-lipschitz", abs(lm.tanh(a) - lm.tanh(b)) <= abs(a - b))
fact("self-bounding-root", a <= b**2 + 2 * c, [a >= 0, b >= 0, c >= 0, a <= b * sqrt(a) + c])
fact("root-is-holder", abs(sqrt(a) - sqrt(b)) <= sqrt(abs(a - b)), [a >= 0, b >= 0])
fact("hedge-power-bound", beta**a <= 1 - (1 - beta) * a, [beta > 0, beta < 1, a >= 0, a <= 1])
fact("adaboost-normaliser", 2 * sqrt(eps * (1 - eps)) <= exp(-2 * (0.5 - eps) ** 2), [eps >= 0, eps <= 1])

# finite sums and recurrences
fact("inverse-root-sum-below", Sum(1, T, lambda i: 1 / sqrt(i)) >= 2 * (sqrt(T + 1) - 1))
fact(
    "weighted-geometric-sum", Sum(1, T, lambda i: i * gamma ** (i - 1)) <= 1 / (1 - gamma) ** 2, [gamma >= 0, gamma < 1]
)
fact(
    "adagrad-log-sum",
    Sum(0, T - 1, lambda i: g[i] ** 2 / (eps + Sum(0, i, lambda j: g[j] ** 2))) <= log(1 + norm(g) ** 2 / eps),
    [eps > 0],
)
fact(
    "ema-bounded",
    abs(lm.recurrence(0, T, lambda s, i: beta * s + (1 - beta) * g[i - 1])[T]) <= (1 - beta**T) * c,
    [beta >= 0, beta < 1, abs(g) <= c],
)
fact(
    "contraction-with-noise",
    e[T] <= (1 - eta) ** T * e[0] + c / eta,
    [eta > 0, eta <= 1, c >= 0, e >= 0, lm.forall(0, T - 1, lambda i: e[i + 1] <= (1 - eta) * e[i] + c)],
)
fact(
    "discounted-td-telescope",
    Sum(0, T - 1, lambda i: gamma**i * (g[i] + gamma * e[i + 1] - e[i]))
    == Sum(0, T - 1, lambda i: gamma**i * g[i]) + gamma**T * e[T] - e[0],
    [gamma > 0, gamma < 1],
)
fact(
    "pairwise-variance",
    Sum(0, n - 1, lambda i: Sum(0, n - 1, lambda j: (x[i] - x[j]) ** 2)) == 2 * n * total((x - lm.mean(x)) ** 2),
)
fact("diffusion-alpha-bar", lm.Product(0, T - 1, lambda i: 1 - g[i]) <= exp(-total(g)), [g >= 0, g <= 1])

# spectra and norms of matrices
fact("ridge-resolvent-norm", lm.opnorm(inv(X.T @ X + lam * eye(m))) <= 1 / lam, [lam > 0])
fact("gradient-step-nonexpansive", lm.opnorm(eye(n) - eta * A) <= 1, [psd(A), eta > 0, eta * lm.lambda_max(A) <= 2])
fact(
    "least-eigenvalue-perturbation",
    lm.lambda_min(A) >= lm.lambda_min(B) - lm.opnorm(A - B),
    [lm.symmetric(A), lm.symmetric(B)],
)
fact("stable-rank-below-rank", norm(X) ** 2 <= lm.rank(X) * lm.opnorm(X) ** 2)
fact("nuclear-norm-of-factors", norm(X @ W, "nuc") <= (norm(X) ** 2 + norm(W) ** 2) / 2)
fact(
    "trace-between-eigenvalues",
    [lm.lambda_min(A) * trace(B) <= trace(A @ B), trace(A @ B) <= lm.lambda_max(A) * trace(B)],
    [lm.symmetric(A), psd(B)],
)
fact("effective-dimension", trace(A @ inv(A + lam * eye(n))) <= lm.minimum(n, trace(A) / lam), [psd(A), lam > 0])
fact("residual-block-sigma-min", lm.sigma_min(eye(n) + A) >= 1 - lm.opnorm(A))
fact("masked-layer-norm", lm.opnorm(lm.diag(lm.mask(x)) @ X) <= lm.opnorm(X))

# determinants, blocks and Kronecker products
fact("logdet-rank-one-update", lm.logdet(A + lm.outer(x, x)) == lm.logdet(A) + log(1 + x @ inv(A) @ x), [pd(A)])
fact("information-gain-duality", lm.logdet(eye(n) + X @ X.T / lam) == lm.logdet(eye(m) + X.T @ X / lam), [lam > 0])
fact(
    "gaussian-kl-nonnegative", trace(inv(B) @ A) + x @ inv(B) @ x - n + lm.logdet(B) - lm.logdet(A) >= 0, [pd(A), pd(B)]
)
fact("coupling-layer-determinant", det(lm.block([[eye(m), lm.zeros(m, n)], [X, lm.diag(exp(x))]])) == exp(total(x)))
fact("conditional-covariance-pd", pd(A - X @ inv(C) @ X.T), [pd(lm.block([[A, X], [X.T, C]]))])
fact("kfac-step", inv(lm.kron(C, A)) @ lm.vec(X) == lm.vec(inv(A) @ X @ inv(C)), [pd(A), pd(C)])
fact("kronecker-logdet", lm.logdet(lm.kron(A, C)) == m * lm.logdet(A) + n * lm.logdet(C), [pd(A), pd(C)])
fact("dilation-norm", lm.opnorm(lm.block([[lm.zeros(n, n), X], [X.T, lm.zeros(m, m)]])) == lm.opnorm(X))

# gradients
fact(
    "softmax-regression-gradient",
    grad(-(p @ log(lm.softmax(X @ w))), X) == lm.outer(lm.softmax(X @ w) - p, w),
    simplex(p),
)
fact(
    "logistic-hessian",
    lm.jacobian(grad(total(lm.softplus(X @ w)) - y @ X @ w, w), w)
    == X.T @ lm.diag(lm.sigmoid(X @ w) * (1 - lm.sigmoid(X @ w))) @ X,
)
fact(
    "normalisation-jacobian",
    lm.jacobian(x / norm(x), x) == (eye(n) - lm.outer(x, x) / norm(x) ** 2) / norm(x),
    [x != 0],
)
fact(
    "gaussian-likelihood-covariance-gradient",
    grad(lm.logdet(A) + x @ inv(A) @ x, A) == inv(A) - inv(A) @ lm.outer(x, x) @ inv(A),
    [pd(A)],
)
loss = norm(X @ W - Z) ** 2 / 2
fact("factorisation-balancedness", X.T @ grad(loss, X) == grad(loss, W) @ W.T)
fact("tanh-backpropagation", grad(y @ lm.tanh(X @ w + x), X) == lm.outer(y * (1 - lm.tanh(X @ w + x) ** 2), w))
fact(
    "entropy-logit-gradient",
    grad(lm.entropy(lm.softmax(x)), x) == -lm.softmax(x) * (log(lm.softmax(x)) + lm.entropy(lm.softmax(x))),
)

# stochastic matrices
fact(
    "bellman-contraction",
    norm((r + gamma * P @ x) - (r + gamma * P @ y), math.inf) <= gamma * norm(x - y, math.inf),
    [*stochastic, gamma >= 0, gamma < 1],
)
fact(
    "occupancy-sums-to-one",
    total((1 - gamma) * p @ inv(eye(n) - gamma * P)) == 1,
    stochastic + simplex(p) + [gamma >= 0, gamma < 1],
)
fact("total-variation-contracts", norm(p @ P - q @ P, 1) <= norm(p - q, 1), stochastic + simplex(p) + simplex(q))
fact("chain-powers-stochastic", [lm.matrix_power(P, T) >= 0, lm.matrix_power(P, T) @ ones(n) == 1], stochastic)
fact("detailed-balance-stationary", p @ P == p, stochastic + simplex(p) + [lm.diag(p) @ P == P.T @ lm.diag(p)])
fact("gossip-consensus-error", norm(P @ x - lm.mean(x)) <= norm(x - lm.mean(x)), [*stochastic, ones(n) @ P == 1])
fact("attention-output-bounded", abs(lm.softmax(X, axis=1) @ v) <= norm(v, math.inf))
