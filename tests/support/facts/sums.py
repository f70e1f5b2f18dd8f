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
T = lm.Size("T")
zk, g = lm.Vector("z", lm.Size("K", min=2)), lm.Vector("g", T + 1)
inf, lse = math.inf, lm.logsumexp


def top(e):
    return Max(0, e.shape[0] - 1, lambda i: e[i])


def low(e):
    return Min(0, e.shape[0] - 1, lambda i: e[i])


def prod(e):
    return Product(0, e.shape[0] - 1, lambda i: e[i])


def from_zero(f):
    return Sum(0, n - 1, f)


def from_one(f):
    return Sum(1, n, lambda i: f(i - 1))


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
T3, R = lm.Array("P", n, m, n), lm.Matrix("R", n, m)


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

_FURTHER = {
    "pinsker": (inner(p) + inner(q), norm(p - q, 1) ** 2 <= 2 * lm.kl(p, q)),
    "lse/convex": ([c >= 0, c <= 1], lse(c * x + (1 - c) * y) <= c * lse(x) + (1 - c) * lse(y)),
    "lse/midpoint": ([], lse((x + y) / 2) <= (lse(x) + lse(y)) / 2),
    "hoelder/three": ([], x @ y <= norm(x, 3) * norm(y, 1.5)),
    "norms/four": ([], norm(x, 4) <= norm(x)),
    "norms/four and sup": ([], norm(x, inf) <= norm(x, 4)),
    "kl/convex": (
        [p > 0, q > 0, v > 0, w > 0, c > 0, c < 1],
        lm.kl(c * p + (1 - c) * v, c * q + (1 - c) * w) <= c * lm.kl(p, q) + (1 - c) * lm.kl(v, w),
    ),
    "kl/softmax": ([], lm.kl(softmax(x), softmax(y)) == softmax(x) @ (x - y) - lse(x) + lse(y)),
    "kl/softmax sign": ([], lm.kl(softmax(x), softmax(y)) >= 0),
    "kl/symmetrised": ([p > 0, q > 0], lm.kl(p, q) + lm.kl(q, p) == (p - q) @ (log(p) - log(q))),
    "kl/jeffreys": ([p > 0, q > 0], (p - q) @ (log(p) - log(q)) >= 0),
    "kl/three points": ([p > 0, q > 0, r > 0], lm.kl(p, q) - lm.kl(p, r) - lm.kl(r, q) == (p - r) @ (log(r) - log(q))),
    "kl/k3": (inner(p) + inner(q), from_zero(lambda i: p[i] * (q[i] / p[i] - 1 - log(q[i] / p[i]))) == lm.kl(p, q)),
    "kl/ratio": (inner(p) + inner(q) + [p <= L * q], lm.kl(p, q) <= log(L)),
    "js/log two": (inner(p) + inner(q), lm.kl(p, (p + q) / 2) / 2 + lm.kl(q, (p + q) / 2) / 2 <= log(2)),
    "js/sign": (inner(p) + inner(q), lm.kl(p, (p + q) / 2) + lm.kl(q, (p + q) / 2) >= 0),
    "gibbs variational": (weights(p), p @ x + lm.entropy(p) <= lse(x)),
    "soft value": ([*inner(p), tau > 0], p @ x + tau * lm.entropy(p) <= tau * lse(x / tau)),
    "rlhf optimum": (inner(p) + inner(q) + [tau > 0], p @ r - tau * lm.kl(p, q) <= tau * log(total(q * exp(r / tau)))),
    "perplexity": (inner(p), exp(lm.entropy(p)) <= n),
    "gini": (weights(p), 1 - total(p**2) <= 1 - 1 / n),
    "gini/entropy": (inner(p), 1 - p @ p <= lm.entropy(p)),
    "ess": ([w > 0], (total(w) ** 2 / total(w**2) <= n) & (total(w) ** 2 / total(w**2) >= 1)),
    "importance": ([q > 0], from_zero(lambda i: q[i] * (p[i] / q[i]) * x[i]) == p @ x),
    "importance/second": (weights(p) + inner(q), from_zero(lambda i: p[i] ** 2 / q[i]) >= 1),
    "optimal sampling": (inner(q), from_one(lambda i: x[i] ** 2 / q[i]) >= from_one(lambda i: abs(x[i])) ** 2),
    "chain rule": (
        [A > 0, A @ ones(n) == 1, *inner(u)],
        -Sum(0, m - 1, lambda i: from_zero(lambda t: u[i] * A[i, t] * log(u[i] * A[i, t])))
        == lm.entropy(u) + Sum(0, m - 1, lambda i: u[i] * lm.entropy(A[i])),
    ),
    "conditioning": (
        [A > 0, A @ ones(n) == 1, *inner(u)],
        Sum(0, m - 1, lambda i: u[i] * lm.entropy(A[i])) <= lm.entropy(u @ A),
    ),
    "label smoothing": (
        [*weights(p), eps >= 0, eps <= 1],
        (total((1 - eps) * p + eps / n) == 1) & ((1 - eps) * p + eps / n >= eps / n),
    ),
    "log softmax": ([], log(s) == x - lse(x)),
    "softmax/lower": ([abs(x) <= L], s >= exp(-2 * L) / n),
    "softmax/ratio": ([k < n, j < n], s[k] / s[j] == exp(x[k] - x[j])),
    "softmax/mean above mean": ([], s @ x >= mean(x)),
    "softmax/near max": ([], s @ x >= top(x) - log(n)),
    "softmax/score": ([], s @ (x - s @ x) == 0),
    "softmax/hessian": ([], s @ v**2 - (s @ v) ** 2 <= norm(v, inf) ** 2),
    "cross-entropy/margin": ([k < n], lse(x) - x[k] >= top(x) - x[k]),
    "hedge step": ([*weights(p), x >= 0, a > 0], log(p @ exp(-a * x)) <= -a * (p @ x) + a**2 * (p @ x**2) / 2),
    "mellowmax": ([a > 0], log(mean(exp(a * x))) / a <= top(x)),
    "mellowmax/mean": ([a > 0], log(mean(exp(a * x))) / a >= mean(x)),
    "softplus/jensen": ([], lm.softplus(mean(x)) <= mean(lm.softplus(x))),
    "sqrt/jensen": ([*weights(p), x >= 0], p @ sqrt(x) <= sqrt(p @ x)),
    "inverse/jensen": ([*weights(p), x > 0], 1 / (p @ x) <= p @ (1 / x)),
    "gm-hm": ([x > 0], n / total(1 / x) <= exp(mean(log(x)))),
    "weighted am-gm": ([*weights(p), x > 0], prod(x**p) <= p @ x),
    "am-gm/root zeros": ([x >= 0], Product(1, n, lambda i: x[i - 1]) ** (1 / n) <= from_one(lambda i: x[i]) / n),
    "unit product": ([x > 0, prod(x) == 1], total(x) >= n),
    "mae below rmse": ([], mean(abs(x - y)) <= sqrt(mean((x - y) ** 2))),
    "bias-variance": ([], mean((x - c) ** 2) == variance(x) + (mean(x) - c) ** 2),
    "pairwise": ([], from_zero(lambda i: from_zero(lambda t: (x[i] - x[t]) ** 2)) == 2 * n**2 * variance(x)),
    "correlation": ([], mean((x - mean(x)) * (y - mean(y))) ** 2 <= variance(x) * variance(y)),
    "mad": ([], mean(abs(x - mean(x))) <= sqrt(variance(x))),
    "markov": (
        [*weights(p), x >= 0, a > 0],
        from_zero(lambda i: lm.cases((x[i] >= a, p[i]), otherwise=0)) <= p @ x / a,
    ),
    "ensemble": (weights(u), norm(u @ A - y) ** 2 <= Sum(0, m - 1, lambda i: u[i] * norm(A[i] - y) ** 2)),
    "mean of vectors": ([lm.forall(0, m - 1, lambda i: norm(A[i]) <= L)], norm(mean(A, axis=0)) <= L),
    "centroid": (
        [],
        Sum(0, m - 1, lambda i: norm(A[i] - mean(A, axis=0)) ** 2) <= Sum(0, m - 1, lambda i: norm(A[i] - y) ** 2),
    ),
    "rms norm": ([norm(x) > 0], norm(x / sqrt(mean(x**2))) == sqrt(n)),
    "clip": ([L > 0], norm(lm.minimum(lm.maximum(x, -L), L), inf) <= L),
    "sign step": ([], x @ lm.sign(x) == norm(x, 1)),
    "fgsm": ([norm(v, inf) <= eps], x @ v <= eps * norm(x, 1)),
    "relu/one": ([], norm(lm.relu(x) - lm.relu(y), 1) <= norm(x - y, 1)),
    "tanh/sup": ([], norm(lm.tanh(x) - lm.tanh(y), inf) <= norm(x - y, inf)),
    "sigmoid/two": ([], norm(lm.sigmoid(x) - lm.sigmoid(y)) <= norm(x - y) / 4),
    "min is lipschitz": ([], abs(low(x) - low(y)) <= norm(x - y, inf)),
    "max is convex": ([c >= 0, c <= 1], top(c * x + (1 - c) * y) <= c * top(x) + (1 - c) * top(y)),
    "max of means": ([], top(mean(A, axis=0)) <= mean(lm.entries(m, lambda i: top(A[i])))),
    "greedy loss": ([k < n, norm(x - y, inf) <= eps, y[k] == top(y)], x[k] >= top(x) - 2 * eps),
    "bilinear game": (weights(u) + weights(p), u @ A @ p <= top(A @ p)),
    "bilinear bound": ([abs(A) <= L], abs(u @ A @ x) <= L * norm(u, 1) * norm(x, 1)),
    "frobenius/max": ([abs(A) <= L], norm(A) <= sqrt(m * n) * L),
    "simulation": (stochastic(P) + stochastic(Q), norm((P - Q) @ v, inf) <= norm(P - Q, inf) * norm(v, inf)),
    "span": (weights(p) + weights(q), (p - q) @ x <= norm(p - q, 1) * (top(x) - low(x)) / 2),
    "bellman/shift": (stochastic(P), r + gamma * P @ (v + c) == r + gamma * P @ v + gamma * c),
    "bellman/residual": (
        stochastic(P) + discount + [w == r + gamma * P @ w],
        norm(v - w, inf) <= norm(r + gamma * P @ v - v, inf) / (1 - gamma),
    ),
    "bellman/nonnegative": (stochastic(P) + discount + [r >= 0], lm.inv(lm.eye(n) - gamma * P) @ r >= 0),
    "bellman/resolvent": (stochastic(P) + discount, lm.inv(lm.eye(n) - gamma * P) >= 0),
    "bellman/horizon": (stochastic(P) + discount, lm.inv(lm.eye(n) - gamma * P) @ ones(n) == ones(n) / (1 - gamma)),
    "bellman/occupancy": (
        stochastic(P) + discount + weights(p),
        total((1 - gamma) * p @ lm.inv(lm.eye(n) - gamma * P)) == 1,
    ),
    "bellman/optimal bound": (kernels + discount + [abs(R) <= L, v == greedy(v)], norm(v, inf) <= L / (1 - gamma)),
    "advantage": (weights(p), p @ (x - p @ x) == 0),
    "powers/sup": (stochastic(P), norm(lm.matrix_power(P, k) @ v, inf) <= norm(v, inf)),
    "laplacian": ([P >= 0, lm.symmetric(P)], x @ (lm.diag(P @ ones(n)) - P) @ x >= 0),
    "product of probabilities": ([p >= 0, p <= 1], prod(p) <= low(p)),
    "softmax/largest entropy": ([], lm.entropy(softmax(x)) <= log(n)),
    "softmax/two entries": ([], softmax(zk)[0] + softmax(zk)[1] <= 1),
    "cross-entropy/positive": ([], -log(softmax(zk)[0]) > 0),
    "lse strictly above max": ([], lse(zk) > top(zk)),
    "lse/joined": ([], lse(lm.concat(x, u)) == log(exp(lse(x)) + exp(lse(u)))),
    "lse/subadditive": ([], lse(x + y) <= lse(x) + lse(y)),
    "softmax/psd": ([], lm.psd(lm.diag(s) - lm.outer(s, s))),
    "gibbs/subnormalised": ([p > 0, q > 0, total(p) == 1, total(q) <= 1], lm.kl(p, q) >= 0),
    "largest weight": (weights(p), Max(0, n - 1, lambda i: p[i]) >= 1 / n),
    "variance/bernoulli": ([*weights(p), x >= 0, x <= 1], p @ x**2 - (p @ x) ** 2 <= (p @ x) * (1 - p @ x)),
    "mediant": ([y > 0], total(x) / total(y) <= top(x / y)),
    "best iterate": ([], Min(1, T, lambda t: g[t] ** 2) <= Sum(1, T, lambda t: g[t] ** 2) / T),
    "sum of roots/from one": (
        [lm.forall(1, T, lambda t: g[t] >= 0)],
        Sum(1, T, lambda t: sqrt(g[t])) <= sqrt(T * Sum(1, T, lambda t: g[t])),
    ),
    "min-max scaling": (
        [top(x) > low(x)],
        ((x - low(x)) / (top(x) - low(x)) >= 0) & ((x - low(x)) / (top(x) - low(x)) <= 1),
    ),
    "max of exponentials": ([], top(exp(x)) == exp(top(x))),
    "induced/columns": ([], norm(A @ x) <= Max(0, n - 1, lambda i: norm(A[:, i])) * norm(x, 1)),
    "attention/sup": ([], norm(softmax(P, axis=1) @ v, inf) <= norm(v, inf)),
    "stochastic/span": (stochastic(P), top(P @ v) - low(P @ v) <= top(v) - low(v)),
    "stochastic/stationary": (stochastic(P) + inner(p) + [p @ P == p], p @ (P @ v) ** 2 <= p @ v**2),
    "near the identity": ([norm(P, inf) < 1], lm.invertible(lm.eye(n) - P)),
    "zero sum": ([lm.forall(0, n - 1, lambda i: x[i] >= 0), total(x) == 0], x == 0),
    "pigeonhole": ([total(x) > n * c], lm.exists(0, n - 1, lambda i: x[i] > c)),
    "some entry above the mean": (weights(p), lm.exists(0, n - 1, lambda i: x[i] >= p @ x)),
    "kl/centroid": (
        [*inner(q), A > 0, A @ ones(n) == 1, *inner(u)],
        Sum(0, m - 1, lambda i: u[i] * lm.kl(A[i], u @ A)) <= Sum(0, m - 1, lambda i: u[i] * lm.kl(A[i], q)),
    ),
    "softmax/monotone": ([], (softmax(x) - softmax(y)) @ (x - y) >= 0),
    "powers keep their signs": ([P >= 0], lm.matrix_power(P, k) >= 0),
    "softmax/ratio in the sup norm": ([norm(x - y, inf) <= c], softmax(x) <= exp(2 * c) * softmax(y)),
    "jaccard": ([p > 0, q > 0], total(lm.minimum(p, q)) / total(lm.maximum(p, q)) <= 1),
    "ten classes": ([], lse(ten := lm.Vector("x", 10)) <= top(ten) + log(10)),
    "kl/zero": (inner(p) + inner(q) + [lm.kl(p, q) == 0], p == q),
    "kl/positive": (inner(p) + inner(q) + [p != q], lm.kl(p, q) > 0),
    "variance/zero": ([variance(x) == 0], x - mean(x) == 0),
}

_ALL = _OF_EIGENVALUES | _SOFTMAX | _INFORMATION | _MEANS | _NORMS | _MARKOV | _FURTHER
FACTS: dict[str, lm.Theorem] = {
    name: lm.Theorem("fact", given=given, then=then) for name, (given, then) in _ALL.items()
}
