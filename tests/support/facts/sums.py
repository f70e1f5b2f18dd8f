"""True facts about sums, products and maxima over the entries of vectors and matrices, in many spellings."""

import math

import lemmata as lm
from lemmata import Max, Min, Product, Sum, exp, log, mean, norm, ones, softmax, sqrt, total

n, m = lm.sizes("n m")
k, j = lm.Size("k", min=0), lm.Size("j", min=0)
x, y, z, p, q, r, d, v, w = (lm.Vector(name, n) for name in "xyzpqrdvw")
u = lm.Vector("u", m)
P, Q = lm.Matrix("P", n, n), lm.Matrix("Q", n, n)
A, B, V = lm.Matrix("A", m, n), lm.Matrix("B", m, n), lm.Matrix("V", n, m)
a, c, L, mu, tau, gamma, eps = map(lm.Real, ["a", "c", "L", "mu", "tau", "gamma", "eps"])
inf, lse = math.inf, lm.logsumexp


def top(e):
    return Max(0, e.shape[0] - 1, lambda i: e[i])


def low(e):
    return Min(0, e.shape[0] - 1, lambda i: e[i])


def prod(e):
    return Product(0, e.shape[0] - 1, lambda i: e[i])


def weights(e):
    return [e >= 0, total(e) == 1]


def inner(e):
    return [e > 0, total(e) == 1]


def stochastic(M):
    return [M >= 0, M @ ones(M.shape[1]) == 1]


def variance(e):
    return mean((e - mean(e)) ** 2)


discount = [gamma >= 0, gamma < 1]
s = softmax(x)
T3, R = lm.Array("T", n, m, n), lm.Matrix("R", n, m)


def greedy(values):
    return lm.entries(n, lambda i: Max(0, m - 1, lambda b: R[i, b] + gamma * (T3[i, b] @ values)))


kernels = [T3 >= 0, lm.forall(0, n - 1, lambda i: lm.forall(0, m - 1, lambda b: total(T3[i, b]) == 1))]

_OF_EIGENVALUES = {
    "step size/enough": ([d > 0, a > 0, a < 2 / top(d)], top(abs(1 - a * d)) < 1),
    "step size/needed": ([d > 0, a > 0, top(abs(1 - a * d)) < 1], a < 2 / top(d)),
    "step size/best": ([d > 0, a == 2 / (low(d) + top(d))], top(abs(1 - a * d)) == 1 - 2 / (1 + top(d) / low(d))),
    "step size/bounds": ([mu > 0, mu <= low(d), top(d) <= L], top(abs(1 - d / L)) <= 1 - mu / L),
    "max of inverses": ([d > 0], top(1 / d) == 1 / low(d)),
    "max of squares": ([d >= 0], top(d * d) == top(d) ** 2),
    "max of a shift": ([], top(d + c) == top(d) + c),
    "squares below the squared sum": ([d >= 0], total(d * d) <= total(d) ** 2),
    "log det below trace": ([d > 0], log(prod(d)) <= total(d) - n),
    "log det of a shift": ([d >= 0], log(prod(1 + d)) <= total(d)),
    "am-gm": ([d > 0], prod(d) ** (1 / n) <= total(d) / n),
    "am-gm/power": ([d > 0], prod(d) <= (total(d) / n) ** n),
    "am-gm/zeros": ([d >= 0], prod(d) <= (total(d) / n) ** n),
    "weierstrass": ([d >= 0], prod(1 + d) >= 1 + total(d)),
    "product of a shift": ([d >= 0], prod(1 + d) >= 1 + prod(d)),
    "product scaled": ([], prod(c * d) == c**n * prod(d)),
    "product of exponentials": ([], prod(exp(d)) == exp(total(d))),
    "product above the least": ([d >= 0], low(d) ** n <= prod(d)),
    "product below the largest": ([d > 0], prod(d) <= top(d) ** n),
    "product positive": ([d > 0], prod(d) > 0),
    "product not zero": ([abs(d) > 0], prod(d) != 0),
    "product of inverses": ([abs(d) > 0], prod(1 / d) == 1 / prod(d)),
    "product of squares": ([], prod(d * d) == prod(d) ** 2),
    "trace and inverse": ([d > 0], total(d) * total(1 / d) >= n**2),
    "form and inverse": ([d > 0], total(y * y) ** 2 <= total(d * y * y) * total(y * y / d)),
    "form of a square": ([d >= 0], total(d * d * y * y) <= top(d) * total(d * y * y)),
    "contraction": (
        [d > 0, a > 0, a <= 1 / top(d)],
        total((1 - a * d) ** 2 * y**2) <= (1 - a * low(d)) ** 2 * total(y * y),
    ),
    "effective dimension": ([d >= 0, c > 0], total(d / (d + c)) <= n),
    "root of a sum": ([d >= 0], sqrt(total(d)) <= total(sqrt(d))),
    "sum of roots": ([d >= 0], total(sqrt(d)) <= sqrt(n * total(d))),
    "log det is concave": (
        [p > 0, q > 0, c >= 0, c <= 1],
        c * log(prod(p)) + (1 - c) * log(prod(q)) <= log(prod(c * p + (1 - c) * q)),
    ),
    "inverse entries": ([d > 0], 1 / d <= 1 / low(d)),
    "positive form": ([d > 0, total(y * y) > 0], total(d * y * y) > 0),
    "rayleigh quotient": ([total(y * y) > 0], total(d * y * y) / total(y * y) <= top(d)),
}

_SOFTMAX = {
    "lse above max": ([], top(x) <= lse(x)),
    "lse below max": ([], lse(x) <= top(x) + log(n)),
    "lse/temperature above": ([tau > 0], tau * log(total(exp(x / tau))) >= top(x)),
    "lse/temperature below": ([tau > 0], tau * lse(x / tau) <= top(x) + tau * log(n)),
    "lse/from one": ([], log(Sum(1, n, lambda i: exp(x[i - 1]))) <= Max(1, n, lambda i: x[i - 1]) + log(n)),
    "lse/shift": ([], lse(x + c) == lse(x) + c),
    "lse/stable": ([], lse(x) == top(x) + log(total(exp(x - top(x))))),
    "lse above mean": ([], lse(x) >= mean(x) + log(n)),
    "lse/lipschitz": ([], abs(lse(x) - lse(y)) <= norm(x - y, inf)),
    "lse/monotone": ([x <= y], lse(x) <= lse(y)),
    "lse/tangent": ([], lse(y) >= lse(x) + s @ (y - x)),
    "lse/gradient": ([], lm.grad(lse(x), x) == s),
    "softmax/positive": ([], s > 0),
    "softmax/at most one": ([], s <= 1),
    "softmax/below one": ([n >= 2], s < 1),
    "softmax/sums to one": ([], ones(n) @ s == 1),
    "softmax/shift": ([], softmax(x + c) == s),
    "softmax/order": ([k < n, j < n, x[k] <= x[j]], s[k] <= s[j]),
    "softmax/jacobian": ([], lm.jacobian(s, x) == lm.diag(s) - lm.outer(s, s)),
    "softmax/form": ([], v @ (lm.diag(s) - lm.outer(s, s)) @ v >= 0),
    "softmax/largest": ([], top(s) >= 1 / n),
    "softmax/mean below max": ([], s @ x <= top(x)),
    "softmax/norm": ([], norm(s) <= 1),
    "softmax/entropy": ([], lm.entropy(s) == lse(x) - s @ x),
    "cross-entropy/sign": ([k < n], -log(s[k]) >= 0),
    "cross-entropy/soft sign": (weights(p), -p @ log(s) >= 0),
    "cross-entropy/gradient": ([total(p) == 1], lm.grad(-p @ log(s), x) == s - p),
    "attention/range": ([], s @ V <= Max(0, n - 1, lambda i: Max(0, m - 1, lambda b: V[i, b]))),
    "attention/norm": ([lm.forall(0, n - 1, lambda i: norm(V[i]) <= L)], norm(s @ V) <= L),
    "attention/rows": ([], softmax(A, axis=1) @ ones(n) == 1),
}

_INFORMATION = {
    "gibbs": (inner(p) + inner(q), total(p * log(p / q)) >= 0),
    "gibbs/zeros": (weights(p) + inner(q), lm.kl(p, q) >= 0),
    "gibbs/cross-entropy": (weights(p) + inner(q), -p @ log(q) >= lm.entropy(p)),
    "entropy/sign": (weights(p), lm.entropy(p) >= 0),
    "entropy/largest": (weights(p), lm.entropy(p) <= log(n)),
    "entropy/from one": (
        [p > 0, Sum(1, n, lambda i: p[i - 1]) == 1],
        -Sum(1, n, lambda i: p[i - 1] * log(p[i - 1])) <= log(n),
    ),
    "entropy/min-entropy": (inner(p), lm.entropy(p) >= -log(top(p))),
    "entropy/collision": (inner(p), lm.entropy(p) >= -log(p @ p)),
    "entropy/concave": (
        [p > 0, q > 0, c >= 0, c <= 1],
        lm.entropy(c * p + (1 - c) * q) >= c * lm.entropy(p) + (1 - c) * lm.entropy(q),
    ),
    "kl/decomposed": (weights(p) + inner(q), lm.kl(p, q) == -p @ log(q) - lm.entropy(p)),
    "kl/uniform": (weights(p), lm.kl(p, ones(n) / n) == log(n) - lm.entropy(p)),
    "kl/chi-square": (inner(p) + inner(q), lm.kl(p, q) <= total((p - q) ** 2 / q)),
    "kl/hellinger": (inner(p) + inner(q), lm.kl(p, q) >= total((sqrt(p) - sqrt(q)) ** 2)),
    "kl/data processing": ([p > 0, q > 0, V > 0, V @ ones(m) == 1], lm.kl(p @ V, q @ V) <= lm.kl(p, q)),
    "log-sum": ([p > 0, q > 0], total(p * log(p / q)) >= total(p) * log(total(p) / total(q))),
    "elbo": ([p > 0, *inner(q)], q @ (log(p) - log(q)) <= log(total(p))),
    "donsker-varadhan": (weights(q) + inner(p), q @ x - lm.kl(q, p) <= log(p @ exp(x))),
    "jensen/exp": (weights(p), exp(p @ x) <= p @ exp(x)),
    "jensen/log": ([*weights(p), x > 0], p @ log(x) <= log(p @ x)),
    "jensen/square": (weights(p), (p @ x) ** 2 <= p @ x**2),
    "jensen/cube": ([x >= 0], mean(x) ** 3 <= mean(x**3)),
    "jensen/relu": (weights(p), lm.relu(p @ x) <= p @ lm.relu(x)),
    "total variation/overlap": (weights(p) + weights(q), norm(p - q, 1) / 2 == 1 - total(lm.minimum(p, q))),
    "total variation/excess": (weights(p) + weights(q), total(abs(p - q)) / 2 == total(lm.relu(p - q))),
    "total variation/at most one": (weights(p) + weights(q), norm(p - q, 1) <= 2),
    "total variation/chi-square": (weights(p) + inner(q), norm(p - q, 1) ** 2 <= total((p - q) ** 2 / q)),
    "total variation/means": (weights(p) + weights(q), abs(p @ x - q @ x) <= norm(x, inf) * norm(p - q, 1)),
    "bhattacharyya": (weights(p) + weights(q), total(sqrt(p * q)) <= 1),
    "mutual information": ([A > 0, total(A) == 1], total(A * log(A / lm.outer(A @ ones(n), ones(m) @ A))) >= 0),
    "entropy/independent": (
        inner(p) + inner(u),
        -total(lm.outer(p, u) * log(lm.outer(p, u))) == lm.entropy(p) + lm.entropy(u),
    ),
    "likelihood/gaussian": (
        [tau > 0],
        log(prod(exp(-((x - mu) ** 2) / (2 * tau**2)) / sqrt(2 * lm.pi * tau**2)))
        == -n * log(2 * lm.pi * tau**2) / 2 - total((x - mu) ** 2) / (2 * tau**2),
    ),
    "likelihood/bernoulli": (
        [c > 0, c < 1],
        log(prod(c**y * (1 - c) ** (1 - y))) == total(y) * log(c) + (n - total(y)) * log(1 - c),
    ),
}

_MEANS = {
    "mean above min": ([], low(x) <= mean(x)),
    "mean below max": ([], mean(x) <= top(x)),
    "weighted mean below max": (weights(p), p @ x <= top(x)),
    "variance/formula": ([], variance(x) == mean(x**2) - mean(x) ** 2),
    "variance/popoviciu": ([a <= x, x <= c], variance(x) <= (c - a) ** 2 / 4),
    "mean minimises": ([], total((x - mean(x)) ** 2) <= total((x - c) ** 2)),
    "titu": ([y > 0], total(x) ** 2 / total(y) <= total(x**2 / y)),
    "harmonic mean": ([x > 0], n / total(1 / x) <= mean(x)),
    "quadratic mean": ([], mean(x) <= sqrt(mean(x**2))),
    "chebyshev": (
        [lm.forall(0, n - 1, lambda i: lm.forall(0, n - 1, lambda t: (x[i] - x[t]) * (y[i] - y[t]) >= 0))],
        mean(x * y) >= mean(x) * mean(y),
    ),
    "layer norm/mean": ([eps > 0], mean((x - mean(x)) / sqrt(variance(x) + eps)) == 0),
    "layer norm/variance": ([variance(x) > 0], variance((x - mean(x)) / sqrt(variance(x))) == 1),
    "layer norm/norm": ([eps > 0], norm((x - mean(x)) / sqrt(variance(x) + eps)) <= sqrt(n)),
    "union bound": ([p >= 0, p <= 1], 1 - prod(1 - p) <= total(p)),
    "product below exp": ([p >= 0, p <= 1], prod(1 - p) <= exp(-total(p))),
}

_NORMS = {
    "hoelder": ([], abs(Sum(0, n - 1, lambda i: x[i] * y[i])) <= top(abs(x)) * total(abs(y))),
    "triangle/one": ([], norm(x + y, 1) <= norm(x, 1) + norm(y, 1)),
    "triangle/sup": ([], norm(x + y, inf) <= norm(x, inf) + norm(y, inf)),
    "triangle/many": ([], norm(Sum(0, m - 1, lambda i: A[i])) <= Sum(0, m - 1, lambda i: norm(A[i]))),
    "triangle/many squared": (
        [],
        norm(Sum(0, m - 1, lambda i: A[i])) ** 2 <= m * Sum(0, m - 1, lambda i: norm(A[i]) ** 2),
    ),
    "triangle/many one": ([], norm(Sum(1, m, lambda i: A[i - 1]), 1) <= Sum(1, m, lambda i: norm(A[i - 1], 1))),
    "max is lipschitz": ([], abs(top(x) - top(y)) <= top(abs(x - y))),
    "max is subadditive": ([], top(x + y) <= top(x) + top(y)),
    "max-min": ([], Max(0, m - 1, lambda i: low(A[i])) <= Min(0, n - 1, lambda t: top(A[:, t]))),
    "max of sums": ([], Max(0, m - 1, lambda i: total(A[i])) <= Sum(0, n - 1, lambda t: top(A[:, t]))),
    "induced/sup": ([], norm(A @ x, inf) <= norm(A, inf) * norm(x, inf)),
    "induced/one": ([], norm(A @ x, 1) <= norm(A, 1) * norm(x, 1)),
    "induced/product": ([], norm(A @ P, inf) <= norm(A, inf) * norm(P, inf)),
    "hadamard product": ([], norm(x * y) <= norm(x, inf) * norm(y)),
    "three-norm": ([], total(abs(x) ** 3) <= norm(x) ** 3),
}

_MARKOV = {
    "stochastic/product": (stochastic(P) + stochastic(Q), (P @ Q >= 0) & (P @ Q @ ones(n) == 1)),
    "stochastic/distribution": (stochastic(P) + weights(p), (p @ P >= 0) & (total(P.T @ p) == 1)),
    "stochastic/entries": (stochastic(P), P <= 1),
    "stochastic/sup": (stochastic(P), norm(P @ v, inf) <= norm(v, inf)),
    "stochastic/one": (stochastic(P), norm(p @ P - q @ P, 1) <= norm(p - q, 1)),
    "stochastic/norm": (stochastic(P), norm(P, inf) == 1),
    "stochastic/monotone": ([P >= 0, v <= w], P @ v <= P @ w),
    "stochastic/doubly": ([*stochastic(P), ones(n) @ P == 1], norm(P @ v) <= norm(v)),
    "stochastic/eigenvalue": ([*stochastic(P), P @ v == c * v, norm(v, inf) > 0], abs(c) <= 1),
    "stochastic/powers": (stochastic(P), lm.matrix_power(P, k) @ ones(n) == 1),
    "bellman/contracts": (
        stochastic(P) + discount,
        norm((r + gamma * P @ v) - (r + gamma * P @ w), inf) <= gamma * norm(v - w, inf),
    ),
    "bellman/greedy": (kernels + discount, norm(greedy(v) - greedy(w), inf) <= gamma * norm(v - w, inf)),
    "bellman/greedy monotone": ([*kernels, *discount, v <= w], greedy(v) <= greedy(w)),
    "bellman/invertible": (stochastic(P) + discount, lm.invertible(lm.eye(n) - gamma * P)),
    "bellman/fixed point": (
        [*stochastic(P), *discount, v == r + gamma * P @ v],
        norm(v, inf) <= norm(r, inf) / (1 - gamma),
    ),
    "bellman/values": ([*stochastic(P), *discount, v == r + gamma * P @ v, r <= L], v <= L / (1 - gamma)),
    "bellman/solved": (
        [*stochastic(P), *discount, abs(r) <= L],
        norm(lm.inv(lm.eye(n) - gamma * P) @ r, inf) <= L / (1 - gamma),
    ),
    "diagonal dominance": ([lm.forall(0, n - 1, lambda i: total(abs(P[i])) < 2 * abs(P[i, i]))], lm.det(P) != 0),
}

_ALL = _OF_EIGENVALUES | _SOFTMAX | _INFORMATION | _MEANS | _NORMS | _MARKOV
FACTS: dict[str, lm.Theorem] = {
    name: lm.Theorem("fact", given=given, then=then) for name, (given, then) in _ALL.items()
}
