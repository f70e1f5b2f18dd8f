"""Textbook claims of probability, each of which may get a slip. They are written once, for lemmata and for its judge.

`k` is either one's kit. `k.E(lambda X, Y: ...)` averages over the variables that the function names, and `k.c(2)` is
the constant 2 or a number near it. A claim returns its hypotheses, and its two sides with their relation.
"""

from fractions import Fraction


def variance_of_a_sum(k):
    a, b = k.real("a"), k.real("b")
    both = k.Var(lambda X, Y: a * X + b * (X if k.slip() else Y))
    return [], both, "==", a ** k.power(2) * k.Var(lambda X: X) + k.c(1) * b**2 * k.Var(lambda Y: Y)


def variance_of_a_product(k):
    u, v = k.Var(lambda X: X), k.Var(lambda Y: Y)
    parts = k.c(1) * u * v + u * k.E(lambda Y: Y) ** k.power(2) + k.c(1) * v * k.E(lambda X: X) ** 2
    return [], k.Var(lambda X, Y: X * Y), "==", parts


def total_variance(k):
    j, c = k.choice([1, 2]), k.choice([0, 1, 2])
    within = k.E(lambda X: k.Var(lambda Y: X * Y**j + c * X))
    between = k.Var(lambda X: k.E(lambda Y: X * Y**j + c * X))
    return [], k.Var(lambda X, Y: X * Y**j + c * X), k.choice(["==", ">="]), k.c(1) * within + k.c(1) * between


def sample_mean(k):
    m = k.size("m")
    spread = k.Var(lambda Xs: k.sum(m, lambda i: Xs[0] if k.slip() else Xs[i]) / m)
    return [], spread, k.choice(["==", "<="]), k.c(1) * k.Var(lambda X: X) / (m + k.c(0)) ** k.power(1)


def sample_variance(k):
    m = k.size("m", least=2)
    squares = k.E(lambda Xs: k.sum(m, lambda i: (Xs[i] - k.sum(m, lambda j: Xs[j]) / m) ** 2))
    return [], squares, "==", (m - k.c(1)) * k.c(1) * k.Var(lambda X: X)


def higher_moment(k):
    m, j = k.size("m"), k.choice([3, 4])
    pairs = k.c(3) * m * (m - k.c(1)) * k.E(lambda X: X**2) ** k.power(2) if j == 4 else k.c(0)
    total = k.E(lambda Xs: k.sum(m, lambda i: Xs[i]) ** j)
    return k.maybe(k.E(lambda X: X) == 0), total, "==", k.c(1) * m * k.E(lambda X: X**j) + pairs


def markov(k):
    t, j = k.real("t"), k.choice([1, 1, 3])
    given = [t > 0, *k.maybe(k.P(lambda X: X >= 0) == 1)]
    return given, k.P(lambda X: X >= k.c(1) * t), "<=", lambda: k.c(1) * k.E(lambda X: X**j) / t ** k.power(j)


def chebyshev(k):
    t, mean, spread = k.real("t"), k.E(lambda X: X), k.Var(lambda X: X)
    tail = k.P(lambda X: abs(X - k.c(1) * mean) >= t)
    return [t > 0], tail, k.choice(["<=", "<=", "<"]), lambda: k.c(1) * spread / t ** k.power(2)


def cantelli(k):
    t, mean, spread = k.real("t"), k.E(lambda X: X), k.Var(lambda X: X)
    tail = k.P(lambda X: (abs(X - mean) if k.slip() else X - mean) >= t)
    return [t > 0], tail, "<=", lambda: k.c(1) * spread / (spread + k.c(1) * t**2)


def weak_law(k):
    m, t, mean = k.size("m"), k.real("t"), k.E(lambda X: X)
    tail = k.P(lambda Xs: abs(k.sum(m, lambda i: Xs[i]) / m - mean) >= t)
    return [t > 0], tail, "<=", lambda: k.c(1) * k.Var(lambda X: X) / (m ** k.power(1) * t ** k.power(2))


def hoeffding(k):
    m, t, mean, top = k.size("m"), k.real("t"), k.E(lambda X: X), k.choice([1, 2])
    given = [*k.maybe(t > 0), k.P(lambda X: X >= 0) == 1, *k.maybe(k.P(lambda X: X <= top) == 1)]
    tail = k.P(lambda Xs: k.sum(m, lambda i: Xs[0] if k.slip() else Xs[i]) / m - mean >= t)
    return given, tail, "<=", k.c(1) * k.exp(-k.c(2) * m ** k.power(1) * t**2 / top ** k.power(2))


def hoeffdings_lemma(k):
    t, mean, top = k.real("t"), k.E(lambda X: X), k.choice([1, 2])
    given = [k.P(lambda X: X >= 0) == 1, *k.maybe(k.P(lambda X: X <= top) == 1)]
    return given, k.E(lambda X: k.exp(t * (X - k.c(1) * mean))), "<=", k.exp(t**2 * top ** k.power(2) / k.c(8))


def bounded_variance(k):
    a, b = k.real("a"), k.real("b")
    given = [k.P(lambda X: X >= a) == 1, *k.maybe(k.P(lambda X: X <= b) == 1)]
    return given, k.Var(lambda X: X), "<=", (b - k.c(1) * a) ** 2 / k.c(4)


def two_events(k):
    a, b = k.real("a"), k.real("b")
    first, second = k.P(lambda X: X > a), k.P(lambda X, Y: X * Y <= b)
    if k.choice([True, False]):
        return [], k.P(lambda X, Y: (X > a) | (X * Y <= b)), k.choice(["<=", "<=", "=="]), k.c(1) * first + second
    return [], k.P(lambda X, Y: (X > a) & (X * Y <= b)), ">=", first + k.c(1) * second - k.c(1)


def independent_events(k):
    a, b = k.real("a"), k.real("b")
    both = k.P(lambda X, Y: (X >= a) & ((X if k.slip() else Y) < b))
    second = k.P(lambda Y: Y <= b if k.slip() else Y < b)
    return [], both, "==", k.c(1) * k.P(lambda X: X >= a) * second ** k.power(1)


def largest_sample(k):
    m, t = k.size("m"), k.real("t")
    tail, one = k.P(lambda Xs: k.max(m, lambda i: Xs[i]) >= t), k.P(lambda X: X > t if k.slip() else X >= t)
    if k.choice([True, False]):
        return [], tail, "<=", k.c(1) * (m - k.c(0)) * one
    return [], tail, "==", 1 - k.c(1) * (1 - one) ** m


def jensen(k):
    f = k.choice([k.exp, abs, k.relu, lambda x: x**4, lambda x: x**3, lambda x: -abs(x)])
    return [], k.c(1) * f(k.E(lambda X: X)), "<=", k.E(lambda X: f(X)) + k.c(0)


def binomial(k):
    m, p = k.size("m"), k.real("p")
    spread = lambda: k.Var(lambda Bs: k.sum(m, lambda i: Bs[i]))  # noqa: E731
    return [p >= 0, p <= 1], spread, "==", m ** k.power(1) * p ** k.power(1) * (k.c(1) - p)


def random_signs(k):
    m = k.size("m")
    w, j = k.vector("w", m), k.choice([2, 4])
    moment, squares = k.E(lambda Rs: k.sum(m, lambda i: w[i] * Rs[i]) ** j), k.sum(m, lambda i: w[i] ** 2)
    if j == 2:
        return [], moment, "==", k.c(1) * squares ** k.power(1)
    exact = k.choice([True, False])
    return [], moment, "==" if exact else "<=", k.c(3) * squares**2 - exact * k.c(2) * k.sum(m, lambda i: w[i] ** 4)


def minibatch(k):
    m, n = k.size("m"), k.size("n")
    g = k.vector("g", n)
    full = k.sum(n, lambda j: g[j]) / n
    error = k.E(lambda Is: (k.sum(m, lambda i: g[Is[0] if k.slip() else Is[i]]) / m - full) ** 2)
    return (
        [],
        error,
        k.choice(["==", "<="]),
        k.c(1) * k.sum(n, lambda j: (g[j] - k.c(1) * full) ** 2) / (n * m ** k.power(1)),
    )


def noisy_step(k):
    x, eta, sigma = k.real("x"), k.real("eta"), k.real("sigma")
    given = [*k.maybe(k.E(lambda X: X) == 0), k.E(lambda X: X**2) <= sigma**2]
    after = k.E(lambda X: (x - eta * (x + X)) ** 2)
    return given, after, "<=", (1 - k.c(1) * eta) ** 2 * x**2 + k.c(1) * eta ** k.power(2) * sigma**2


def gaussian_moment(k):
    mu, s, j = k.real("mu"), k.real("s"), k.choice([2, 3, 4])
    c, d = k.c({2: 1, 3: 3, 4: 6}[j]), k.c(3 * (j == 4))
    return [], k.E(lambda G: (mu + s * G) ** j), "==", mu**j + c * mu ** (j - 2) * s ** k.power(2) + d * s**4


def chi_square(k):
    m, j = k.size("m"), k.choice([1, 2])
    spread = k.Var(lambda Gs: k.sum(m, lambda i: Gs[i] ** j))
    return [], spread, k.choice(["==", "<="]), k.c(j) * m ** k.power(1) + k.c(0)


def random_walk(k):
    m, a = k.size("m"), k.real("a")
    spread = k.Var(lambda Xs: k.iterate(m, lambda x, i: a * x + Xs[0 if k.slip() else i]))
    return [], spread * (1 - a ** k.power(2)), "==", k.c(1) * k.Var(lambda X: X) * (1 - (a**2) ** m)


def weighted_index(k):
    n = k.size("n")
    g, p, j = k.vector("g", n), k.weights("q", n), k.choice([1, 2])
    given = [k.sum(n, lambda i: p[i]) == 1, k.least(p, n) >= 0 if k.slip() else k.least(p, n) > 0]
    estimate = lambda: k.E(lambda K: (g[K] / p[K]) ** j)  # noqa: E731
    return given, estimate, "==", lambda: k.c(1) * k.sum(n, lambda i: g[i] ** j / p[i] ** (k.power(j) - 1))


CLAIMS = [
    variance_of_a_sum, variance_of_a_product, total_variance, sample_mean, sample_variance, higher_moment, markov,
    chebyshev, cantelli, weak_law, hoeffding, hoeffdings_lemma, bounded_variance, two_events, independent_events,
    largest_sample, jensen, binomial, random_signs, minibatch, noisy_step, gaussian_moment, chi_square, random_walk,
    weighted_index,
]  # fmt: skip
FACTORS = [Fraction(1, 2), Fraction(4, 5), Fraction(9, 10), Fraction(11, 10), Fraction(5, 4), 2]
