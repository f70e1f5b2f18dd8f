"""Sums, products and recurrences of any length. Each is tried where it is the claim, which spares the search."""

from __future__ import annotations

from lemmata.language.core.expr import Expr
from lemmata.language.vocabulary.entrywise import exp, log, sqrt
from lemmata.language.vocabulary.folds import Product, Sum, factorial
from lemmata.language.vocabulary.logic import forall
from lemmata.language.vocabulary.variables import Real
from lemmata.symbolic.kernel.lemma import Lemma, c, m, n, w
from lemmata.symbolic.library.topics.scalars import as_claim

b, r = Real("b"), Real("r")


def _known_terms() -> list[Lemma]:
    harmonic, roots, discount = Sum(1, n, lambda t: 1 / t), Sum(1, n, lambda t: 1 / sqrt(t)), (r >= 0, r < 1)
    geometric, powers = Sum(0, n - 1, lambda t: r**t), Sum(1, n, lambda t: 1 / t**r)
    return [
        as_claim("harmonic/above", harmonic <= 1 + log(n)),
        as_claim("harmonic/below", log(n + 1) <= harmonic),
        as_claim("harmonic/roots", roots <= 2 * sqrt(n)),
        as_claim("harmonic/squares", Sum(1, n, lambda t: 1 / t**2) <= 2),
        as_claim("harmonic/small-powers", powers <= n ** (1 - r) / (1 - r), r > 0, r < 1),
        as_claim("harmonic/large-powers", powers <= r / (r - 1), r > 1),
        as_claim("geometric/sum", geometric == (1 - r**n) / (1 - r), r != 1),
        as_claim("geometric/bound", geometric <= 1 / (1 - r), *discount),
        as_claim("geometric/weighted", Sum(1, n, lambda t: t * r**t) <= r / (1 - r) ** 2, *discount),
        as_claim("factorial/below", (n / exp(1)) ** n <= factorial(n)),
        as_claim("factorial/above", factorial(n) <= n**n),
    ]


def _sequences() -> list[Lemma]:
    def so_far(t: Expr) -> Expr:
        return Sum(0, t, lambda s: w[s])

    linear = forall(0, n - 1, lambda t: w[t + 1] <= r * w[t] + b)
    quadratic = forall(0, n - 1, lambda t: w[t + 1] <= w[t] - c * w[t] ** 2)
    summed = forall(0, n, lambda t: w[t] <= b + c * so_far(t - 1))
    within, all_of = n < m, so_far(m - 1)
    return [
        as_claim("adagrad/roots", Sum(0, m - 1, lambda t: w[t] / sqrt(so_far(t))) <= 2 * sqrt(all_of), w > 0),
        as_claim("adagrad/logs", Sum(0, m - 1, lambda t: w[t] / (c + so_far(t))) <= log(1 + all_of / c), w >= 0, c > 0),
        as_claim("product/exp", Product(0, m - 1, lambda t: 1 + w[t]) <= exp(all_of), w >= -1),
        as_claim("recurrence/linear", w[n] <= r**n * w[0] + b / (1 - r), within, r >= 0, r < 1, b >= 0, linear),
        Lemma("recurrence/quadratic", w[n] <= 1 / (c * n), given=[within, c > 0, w >= 0, quadratic], triggers=()),
        Lemma("recurrence/gronwall", w[n] <= b * exp(c * n), given=[within, b >= 0, c >= 0, summed], triggers=()),
    ]


def lemmas() -> list[Lemma]:
    return [*_known_terms(), *_sequences()]
