"""True inequalities from textbooks, as name: (hypotheses, claim). None of them is in the library word for word."""

import math

import lemmata as lm
from lemmata import norm, opnorm, relu, total, trace

n, m, p = lm.sizes("n m p")
a, t = lm.Real("a"), lm.Real("t")
x, y, z, b = lm.Vector("x", n), lm.Vector("y", n), lm.Vector("z", n), lm.Vector("b", m)
A, C, B, W = lm.Matrix("A", m, n), lm.Matrix("C", m, n), lm.Matrix("B", n, p), lm.Matrix("W", p, m)
S, T = lm.Matrix("S", n, n), lm.Matrix("T", n, n)
u, s, E = lm.RandomVector("u", n), lm.RandomVector("s", n, lm.any_symmetric()), lm.expectation


def over(f):
    return lm.Sum(0, n - 1, f)


TEXTBOOK = {
    "young": ([a > 0], x @ y <= a / 2 * norm(x) ** 2 + norm(y) ** 2 / (2 * a)),
    "parallelogram": ([], norm(x + y) ** 2 <= 2 * norm(x) ** 2 + 2 * norm(y) ** 2),
    "metric": ([], norm(x - z) <= norm(x - y) + norm(y - z)),
    "three terms": ([], norm(x + y + z) <= norm(x) + norm(y) + norm(z)),
    "convex square": ([0 <= t, t <= 1], norm(t * x + (1 - t) * y) ** 2 <= t * norm(x) ** 2 + (1 - t) * norm(y) ** 2),
    "convex norm": ([0 <= t, t <= 1], norm(t * x + (1 - t) * y) <= t * norm(x) + (1 - t) * norm(y)),
    "cauchy-schwarz as sums": (
        [],
        over(lambda i: x[i] * y[i]) ** 2 <= over(lambda i: x[i] ** 2) * over(lambda i: y[i] ** 2),
    ),
    "cauchy-schwarz as products": ([], (x @ y) ** 2 <= (x @ x) * (y @ y)),
    "unit vectors": ([norm(x) == 1, norm(y) <= 1], x @ y <= 1),
    "quadratic mean": ([], (total(x) / n) ** 2 <= total(x**2) / n),
    "bounded mean": ([x <= a], total(x) / n <= a),
    "weighted mean": ([x >= 0, total(x) == 1, y <= a], x @ y <= a),
    "positive sum": ([], total(lm.exp(x)) != 0),
    "absolute sum": ([], abs(total(x)) <= total(abs(x))),
    "one norm": ([], norm(x + y, 1) <= norm(x, 1) + norm(y, 1)),
    "largest entry": ([], norm(x, math.inf) <= norm(x, 1)),
    "bilinear form": ([], b @ A @ x <= opnorm(A) * norm(b) * norm(x)),
    "affine map": ([], norm(A @ x + b) <= opnorm(A) * norm(x) + norm(b)),
    "two matrices": ([], norm(W @ A @ x) <= opnorm(W) * opnorm(A) * norm(x)),
    "three matrices": ([], opnorm(W @ A @ B) <= opnorm(W) * opnorm(A) * opnorm(B)),
    "contraction": ([opnorm(S) <= 1], norm(S @ x - S @ y) <= norm(x - y)),
    "leaky layer": ([0 <= a, a <= 1], norm(lm.leaky_relu(x, a) - lm.leaky_relu(y, a)) <= norm(x - y)),
    "two layers": ([], norm(W @ relu(A @ x) - W @ relu(A @ y)) <= opnorm(W) * opnorm(A) * norm(x - y)),
    "relu shrinks": ([], norm(relu(x)) <= norm(x)),
    "trace product": ([], trace(A.T @ C) <= norm(A) * norm(C)),
    "psd traces": ([lm.psd(S), lm.psd(T)], (0 <= trace(S @ T)) & (trace(S @ T) <= trace(S) * trace(T))),
    "gram": ([], lm.psd(A.T @ A)),
    "ridge": ([a > 0], lm.pd(A.T @ A + a * lm.eye(n))),
    "ridge inverse": ([a > 0], lm.invertible(A.T @ A + a * lm.eye(n))),
    "psd sum": ([lm.psd(S), lm.psd(T)], lm.psd(S + T)),
    "congruence": ([lm.psd(S)], lm.psd(A @ S @ A.T)),
    "strong convexity": ([lm.symmetric(S), lm.lambda_min(S) >= a], (x - y) @ S @ (x - y) >= a * norm(x - y) ** 2),
    "largest eigenvalue": (
        [lm.symmetric(S), lm.symmetric(T)],
        lm.lambda_max(S + T) <= lm.lambda_max(S) + lm.lambda_max(T),
    ),
    "rank of three": ([], lm.rank(W @ A @ B) <= lm.rank(A)),
    "bottleneck": ([], lm.rank(A @ B) <= n),
    "variance": ([], E(x @ u) ** 2 <= E((x @ u) ** 2)),
    "vector variance": ([], norm(E(u)) ** 2 <= E(norm(u) ** 2)),
    "correlation": ([], E((x @ u) * (y @ u)) ** 2 <= E((x @ u) ** 2) * E((y @ u) ** 2)),
    "second moment": ([], lm.psd(E(lm.outer(u, u)))),
    "half the energy": ([], E(relu(x @ s) ** 2) == E((x @ s) ** 2) / 2),
    "mean distance": ([], E(norm(u + x)) <= E(norm(u)) + norm(x)),
    "gibbs": ([x > 0, y > 0, total(x) == 1, total(y) == 1], total(x * lm.log(x / y)) >= 0),
    "softmax is a weight": ([], (lm.softmax(x) > 0) & (lm.softmax(x) <= 1)),
    "mean below maximum": ([], total(x) / n <= lm.Max(0, n - 1, lambda i: x[i])),
    "maximum norm": ([], norm(x + y, math.inf) <= norm(x, math.inf) + norm(y, math.inf)),
    "geometric mean": ([x > 0], total(lm.log(x)) / n <= lm.log(total(x) / n)),
    "jensen for a law": ([], relu(E(x @ u)) <= E(relu(x @ u))),
    "symmetric traces": ([lm.symmetric(S), lm.symmetric(T)], trace(S @ T) ** 2 <= trace(S @ S) * trace(T @ T)),
    "softmax sums to 1": ([], total(lm.exp(x) / total(lm.exp(x))) == 1),
}
