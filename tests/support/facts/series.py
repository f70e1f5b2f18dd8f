"""True facts about sums, products and recurrences, of the kind that papers use without proof."""

from fractions import Fraction

import lemmata as lm
from lemmata import Product, Sum, exp, factorial, forall, log, recurrence, sqrt

T, n, k = lm.sizes("T n k")
b, c, x, eta, rho, gamma = map(lm.Real, ["b", "c", "x", "eta", "rho", "gamma"])
beta, eps, low, D = map(lm.Real, ["beta", "eps", "low", "D"])
a, d, g, w = (lm.Vector(name, T + 1) for name in "adgw")
X, V = lm.Matrix("X", T + 1, n), lm.Matrix("V", T + 1, n)
HALF = Fraction(1, 2)
FACTS: dict[str, lm.Theorem] = {}


def fact(name, then, *given):
    FACTS[name] = lm.Theorem(name, given=list(given), then=then)


def each_step(f):
    return forall(0, T - 1, f)


harmonic, discount = Sum(1, T, lambda t: 1 / t), [0 <= gamma, gamma < 1]
fact("harmonic-above", harmonic <= 1 + log(T))
fact("harmonic-below", harmonic >= log(T + 1))
fact("harmonic-from-zero", Sum(0, T - 1, lambda t: 1 / (t + 1)) <= log(exp(1) * T))
fact("harmonic-twice", harmonic <= 2 * log(T), T >= 3)
fact("harmonic-window", Sum(k + 1, T, lambda t: 1 / t) <= log(T / k), k <= T)
fact("roots-above", Sum(1, T, lambda t: 1 / sqrt(t)) <= 2 * sqrt(T))
fact("roots-below", Sum(1, T, lambda t: t**-0.5) >= 2 * (sqrt(T + 1) - 1))
fact("roots-scaled", Sum(1, T, lambda t: eta / sqrt(t)) / T <= 2 * eta / sqrt(T), eta > 0)
fact("roots-rising", Sum(1, T, lambda t: sqrt(t)) >= Fraction(2, 3) * T**1.5)
fact("squares", Sum(1, T, lambda t: 1 / t**2) <= 2)
fact("squares-sharper", Sum(1, T, lambda t: 1 / t**2) < 1.7)
fact("squares-tail", Sum(k + 1, T, lambda t: 1 / t**2) <= 1 / k, k < T)
fact("three-halves", Sum(1, T, lambda t: t**-1.5) <= 3)
fact("power-small", Sum(1, T, lambda t: t**-x) <= T ** (1 - x) / (1 - x), 0 < x, x < 1)
fact("power-large", Sum(1, T, lambda t: 1 / t**x) <= x / (x - 1), x > 1)
fact("logs", Sum(1, T, lambda t: log(t)) >= T * log(T) - T)
fact("pairs", Sum(1, T, lambda t: 1 / (t * (t + 1))) == T / (T + 1))
fact("pairs-bounded", Sum(1, T, lambda t: 1 / (t * (t + 1))) < 1)
fact("cubes", Sum(1, T, lambda t: t**3) == Sum(1, T, lambda t: t) ** 2)
fact("geometric", Sum(0, T - 1, lambda t: gamma**t) == (1 - gamma**T) / (1 - gamma), gamma != 1)
fact("geometric-bounded", Sum(0, T, lambda t: gamma**t) <= 1 / (1 - gamma), *discount)
fact("geometric-backwards", Sum(1, T, lambda t: gamma ** (T - t)) <= 1 / (1 - gamma), *discount)
fact("geometric-tail", Sum(k, T, lambda t: gamma**t) <= gamma**k / (1 - gamma), *discount, k <= T)
fact("geometric-squares", Sum(0, T, lambda t: gamma ** (2 * t)) <= 1 / (1 - gamma**2), *discount)
fact("geometric-halves", Sum(1, T, lambda t: 2**-t) < 1)
fact("geometric-doubling", Sum(0, T, lambda t: 2**t) == 2 ** (T + 1) - 1)
fact("geometric-exp", Sum(1, T, lambda t: exp(-c * t)) <= 1 / c, c > 0)
fact("geometric-weighted", Sum(1, T, lambda t: t * gamma**t) <= gamma / (1 - gamma) ** 2, *discount)
fact("return", Sum(0, T, lambda t: gamma**t * a[t]) <= c / (1 - gamma), *discount, a <= c, c >= 0)
fact("return-abs", abs(Sum(0, T, lambda t: gamma**t * a[t])) <= c / (1 - gamma), *discount, abs(a) <= c)
fact("inverse-factorials", Sum(1, T, lambda t: 1 / factorial(t)) <= 2)
fact("telescoping", Sum(0, T - 1, lambda t: a[t] - a[t + 1]) <= a[0], a >= 0)
fact("telescoping-logs", Sum(0, T - 1, lambda t: log(a[t + 1] / a[t])) == log(a[T] / a[0]), a > 0)
fact(
    "by-parts",
    Sum(0, T - 1, lambda t: w[t] * (a[t + 1] - a[t]))
    == w[T] * a[T] - w[0] * a[0] - Sum(0, T - 1, lambda t: a[t + 1] * (w[t + 1] - w[t])),
)
fact(
    "telescoping-weighted",
    Sum(0, T - 1, lambda t: (d[t] - d[t + 1]) / w[t]) <= D / w[T - 1],
    *(d >= 0, d <= D, w > 0, each_step(lambda t: w[t + 1] <= w[t])),
)
so_far = lambda t: Sum(0, t, lambda s: a[s])  # noqa: E731
fact("adagrad", Sum(0, T, lambda t: a[t] / sqrt(so_far(t))) <= 2 * sqrt(so_far(T)), a > 0)
fact("adagrad-log", Sum(0, T, lambda t: a[t] / (c + so_far(t))) <= log(1 + so_far(T) / c), a >= 0, c > 0)
fact(
    "adagrad-squares",
    Sum(1, T, lambda t: g[t] ** 2 / sqrt(eps + Sum(1, t, lambda s: g[s] ** 2)))
    <= 2 * sqrt(eps + Sum(1, T, lambda t: g[t] ** 2)),
    eps > 0,
)
linear = each_step(lambda t: a[t + 1] <= rho * a[t] + b)
fact("contraction", a[T] <= rho**T * a[0], rho >= 0, each_step(lambda t: a[t + 1] <= rho * a[t]))
fact("contraction-noisy", a[T] <= rho**T * a[0] + b / (1 - rho), 0 <= rho, rho < 1, b >= 0, linear)
shrinking = [0 < c, c < 1, a >= 0, each_step(lambda t: a[t + 1] <= (1 - c) * a[t])]
fact("contraction-exp", a[T] <= exp(-c * T) * a[0], *shrinking)
fact("contraction-complexity", a[T] <= eps, *shrinking, eps > 0, a[0] > 0, T >= log(a[0] / eps) / c)
fact(
    "contraction-norms",
    lm.norm(X[T]) <= rho**T * lm.norm(X[0]),
    *(rho >= 0, each_step(lambda t: lm.norm(X[t + 1]) <= rho * lm.norm(X[t]))),
)
fact("sublinear", a[T] <= 1 / (c * T), c > 0, a >= 0, each_step(lambda t: a[t + 1] <= a[t] - c * a[t] ** 2))
fact(
    "chung",
    a[T] <= 4 * c / (T + 2),
    c >= 0,
    each_step(lambda t: a[t + 1] <= (1 - 2 / (t + 2)) * a[t] + 4 * c / (t + 2) ** 2),
)
descent = [eta > 0, a >= low, each_step(lambda t: a[t + 1] <= a[t] - eta / 2 * g[t] ** 2 + b)]
fact("descent-mean", Sum(0, T - 1, lambda t: g[t] ** 2) / T <= 2 * (a[0] - low) / (eta * T) + 2 * b / eta, *descent)
fact("descent-least", lm.Min(0, T - 1, lambda t: g[t] ** 2) <= 2 * (a[0] - low) / (eta * T) + 2 * b / eta, *descent)
fact(
    "regret",
    Sum(0, T - 1, lambda t: a[t]) <= d[0] / (2 * eta) + eta / 2 * Sum(0, T - 1, lambda t: g[t] ** 2),
    *(eta > 0, d >= 0, each_step(lambda t: a[t] <= (d[t] - d[t + 1]) / (2 * eta) + eta / 2 * g[t] ** 2)),
)
fact("last-iterate", a[T] <= Sum(1, T, lambda t: a[t]) / T, each_step(lambda t: a[t + 1] <= a[t]))
gronwall = [c >= 0, b >= 0, forall(0, T, lambda t: a[t] <= b + c * Sum(0, t - 1, lambda s: a[s]))]
fact("gronwall", a[T] <= b * (1 + c) ** T, *gronwall)
fact("gronwall-exp", a[T] <= b * exp(c * T), *gronwall)
fact(
    "gronwall-steps",
    a[T] <= a[0] * exp(Sum(0, T - 1, lambda t: w[t])),
    *(a >= 0, w >= 0, each_step(lambda t: a[t + 1] <= (1 + w[t]) * a[t])),
)
fact(
    "unrolled",
    a[T]
    == a[0] * Product(0, T - 1, lambda t: w[t]) + Sum(0, T - 1, lambda t: g[t] * Product(t + 1, T - 1, lambda s: w[s])),
    each_step(lambda t: a[t + 1] == w[t] * a[t] + g[t]),
)
fact(
    "displacement",
    X[T] == X[0] - eta * Sum(0, T - 1, lambda t: V[t]),
    each_step(lambda t: X[t + 1] == X[t] - eta * V[t]),
)
average = recurrence(0, T, lambda m, t: beta * m + (1 - beta) * g[t])
fact("moving-average", average[T] == (1 - beta) * Sum(1, T, lambda t: beta ** (T - t) * g[t]))
fact("moving-average-bounded", abs(average[T]) <= c, 0 <= beta, beta <= 1, abs(g) <= c)
fact(
    "bias-correction",
    recurrence(0, T, lambda m, t: beta * m + (1 - beta) * c)[T] / (1 - beta**T) == c,
    0 < beta,
    beta < 1,
)
fact("average-weights", (1 - beta) * Sum(1, T, lambda t: beta ** (T - t)) == 1 - beta**T)
fact("running-mean", recurrence(0, T, lambda m, t: m + (g[t] - m) / t)[T] == Sum(1, T, lambda t: g[t]) / T)
fact("nesterov", recurrence(1, T, lambda s, t: (1 + sqrt(1 + 4 * s**2)) / 2)[T] >= (T + 2) / 2)
fact("heron", recurrence(c, T, lambda s, t: (s + c / s) / 2)[T] >= sqrt(c), c > 0)
fact("product-telescoping", Product(2, T, lambda t: 1 - 1 / t) == 1 / T)
fact("product-squares", Product(2, T, lambda t: 1 - 1 / t**2) == (T + 1) / (2 * T))
fact("product-exp", Product(0, T, lambda t: 1 + a[t]) <= exp(Sum(0, T, lambda t: a[t])), a >= -1)
fact("product-union", Product(0, T, lambda t: 1 - a[t]) >= 1 - Sum(0, T, lambda t: a[t]), a >= 0, a <= 1)
fact("product-decay", Product(1, T, lambda t: 1 - c / t) <= (T + 1) ** -c, 0 < c, c < 1)
signal = lambda t: Product(1, t, lambda s: 1 - w[s])  # noqa: E731
fact("diffusion-falls", signal(T) < signal(T - 1), w > 0, w < 1)
fact("diffusion-variance", recurrence(0, T, lambda v, t: (1 - w[t]) * v + w[t])[T] == 1 - signal(T))
fact("doubling", 2**T >= T + 1)
fact("doubling-squares", 2**T >= T**2, T >= 4)
fact("bernoulli", (1 + x) ** T >= 1 + T * x, x >= -1)
fact("factorial-doubling", factorial(T) >= 2 ** (T - 1))
fact("factorial-above", factorial(T) <= T**T)
fact("factorial-below", factorial(T) >= (T / exp(1)) ** T)
fact("factorial-log", log(factorial(T)) <= T * log(T))
fact("binomial-power", lm.binomial(n, k) <= n**k, k <= n)
fact("binomial-entropy", lm.binomial(n, k) <= (exp(1) * n / k) ** k, k <= n)
fact("no-closed-form", Sum(1, T, lambda t: 1 / (t**2 + 1)) <= 2)
fact("stick-breaking", Sum(0, T, lambda t: w[t] * Product(0, t - 1, lambda s: 1 - w[s])) <= 1, w >= 0, w <= 1)
fact("adagrad-total", sqrt(lm.total(a)) <= Sum(0, T, lambda t: a[t] / sqrt(so_far(t))), a > 0)
fact("log-of-successor", Sum(1, T, lambda t: log(1 + 1 / t)) == log(T + 1))
fact(
    "drift",
    lm.norm(X[T] - X[0]) <= eta * c * T,
    *(eta > 0, each_step(lambda t: X[t + 1] == X[t] - eta * V[t]), each_step(lambda t: lm.norm(V[t]) <= c)),
)
fact("geometric-up-to-one", (1 - gamma) * Sum(0, T - 1, lambda t: gamma**t) <= 1, 0 <= gamma, gamma <= 1)
fact("some-step", lm.exists(0, T - 1, lambda t: g[t] <= a[0] / T), a >= 0, each_step(lambda t: g[t] <= a[t] - a[t + 1]))
