"""Sums, products and recurrences of any length. Each is tried where it is the claim, which spares the search."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.flat import dump
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import exp, log, sqrt
from lemmata.language.vocabulary.folds import Product, Sum, binomial, entries, factorial
from lemmata.language.vocabulary.logic import forall
from lemmata.language.vocabulary.variables import Real, Size
from lemmata.symbolic.kernel.algebra.unfold import new_integer
from lemmata.symbolic.kernel.lemma import Lemma, by_name, c, m, n, on, w
from lemmata.symbolic.library.steps import ARITHMETIC, Command, at, fix, have, induct, only, rule, use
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


def _stated(name: str, then: Prop, given: Sequence[Prop], *steps: Prop | Command) -> Lemma:
    return Lemma(name, then, given=given, triggers=[on(then, claim=True)], steps=steps)


def _binomials() -> list[Lemma]:
    """Each sum telescopes, once the ratio of neighbouring coefficients is known."""
    a, j, k, s, C = Real("a"), Size("j", min=0), Size("k", min=0), Size("s", min=0), binomial

    def term(n: Expr, i: Expr) -> Expr:
        return C(n, i) * a**i * b ** (n - i)

    def summed(n: Expr, last: Expr) -> Expr:
        return Sum(0, last, lambda i: term(n, i))

    def moment(last: Expr, power: int) -> Expr:
        return Sum(0, last, lambda i: (i if power == 1 else i**power) * term(k, i))

    def shares(last: Expr) -> Expr:
        return Sum(0, last, lambda i: C(n, i) * (m / n) ** i)

    def peeled(*sums: Expr) -> list[Command]:
        return [rule("peel", term=dump([each.node])) for each in sums]

    def up_to(last: Expr, that: Callable[[Expr], Prop], *steps: Prop | Command) -> list[Command]:
        return [have(every := forall(0, last, that), induct(s), *steps), at(every, last)]

    ratio, absorbed = (j + 1) * C(k, j + 1) == (k - j) * C(k, j), (j + 1) * C(k + 1, j + 1) == (k + 1) * C(k, j)
    pascal, coefficients = (
        term(k + 1, j + 1) == a * term(k, j) + b * term(k, j + 1),
        [C(k, j), C(k, j + 1), C(k + 1, j + 1)],
    )
    neighbours = (j + 1) * b * term(k, j + 1) == (k - j) * a * term(k, j)
    powers = [a ** (j + 1) == a * a**j, b ** (k - j) == b * b ** (k - (j + 1)), b ** (k + 1 - (j + 1)) == b ** (k - j)]
    unknowns = [*coefficients, a ** (j + 1), a**j, b ** (k - j), b ** (k - (j + 1)), b ** (k + 1 - (j + 1))]
    whole, x, after = summed(k, k), m / n, Expr(new_integer("t′1")) + 1  # as the rule `induction` names it
    head = Sum(0, m, lambda i: C(n, i))
    row = Sum(0, n, lambda i: C(n, i) * x**i * 1 ** (n - i))
    return [
        by_name("binomial/neighbours", [ratio, absorbed]),
        by_name("binomial/positive", 0 < C(k, j), given=[j <= k]),
        by_name(
            "binomial/last",
            C(k, k) == 1,
            steps=up_to(k, lambda t: C(t, t) == 1, use("binomial/neighbours", k=s, j=s), ARITHMETIC),
        ),
        by_name(
            "binomial/pascal",
            C(k + 1, j + 1) == C(k, j) + C(k, j + 1),
            steps=[use("binomial/neighbours"), ARITHMETIC],
        ),
        by_name(
            "binomial/terms",
            [neighbours, pascal],
            given=[j < k],
            steps=[
                *powers,
                use("binomial/neighbours"),
                *(have(each, by=[*powers, ratio, absorbed], of_any=unknowns) for each in (neighbours, pascal)),
            ],
        ),
        by_name(
            "binomial/next-row",
            summed(k + 1, k + 1) == (a + b) * whole,
            steps=[
                *up_to(
                    k,
                    lambda t: summed(k + 1, t) == (a + b) * summed(k, t) - a * term(k, t),
                    use("binomial/terms", j=s),
                    *peeled(summed(k + 1, after), summed(k, after)),
                ),
                use("binomial/last"),
                use("binomial/last", k=k + 1),
                have(
                    term(k + 1, k + 1) == a * term(k, k),
                    by=[C(k, k) == 1, C(k + 1, k + 1) == 1],
                    of_any=[C(k, k), C(k + 1, k + 1)],
                ),
                *peeled(summed(k + 1, k + 1)),
            ],
        ),
        by_name(
            "binomial/moments",
            [
                whole == (a + b) ** k,
                (a + b) * moment(k, 1) == k * a * whole,
                (a + b) * moment(k, 2) == (k * a + b) * moment(k, 1),
            ],
            steps=[
                *up_to(
                    k,
                    lambda t: summed(t, t) == (a + b) ** t,
                    use("binomial/next-row", k=s),
                    (a + b) ** (s + 1) == (a + b) * (a + b) ** s,
                    ARITHMETIC,
                ),
                *up_to(
                    k,
                    lambda t: (a + b) * moment(t, 1) == k * a * summed(k, t) - (k - t) * a * term(k, t),
                    use("binomial/terms", j=s),
                    *peeled(moment(after, 1), summed(k, after)),
                ),
                *up_to(
                    k,
                    lambda t: (a + b) * moment(t, 2) == (k * a + b) * moment(t, 1) - t * (k - t) * a * term(k, t),
                    use("binomial/terms", j=s),
                    *peeled(moment(after, 1), moment(after, 2)),
                ),
            ],
        ),
        _stated(
            "binomial/below",
            (n / m) ** m <= C(n, m),
            [m <= n],
            have(
                every := forall(0, m, lambda t: (n / m) ** t <= C(n - m + t, t)),
                induct(s),
                use("binomial/neighbours", k=n - m + s, j=s),
            ),
            at(every, m),
        ),
        _stated(
            "binomial/below-row",
            C(k, j) <= 2**k,
            [j <= k],
            have(forall(0, k, lambda i: 0 <= C(k, i)), fix(s), use("binomial/positive", j=s)),
            use("binomial/moments", a=1, b=1),
            have(Sum(0, k, lambda i: C(k, i)) == 2**k),
            use("monotone-sums", v=(line := entries(k + 1, lambda i: C(k, i)))),
            have(line[j] <= total(line), by=[line <= total(line)], of_any=[line]),
            have(line[j] == C(k, j), by=[]),
            have(total(line) == Sum(0, k, lambda i: C(k, i)), by=[]),
            only(
                line[j] <= total(line),
                line[j] == C(k, j),
                total(line) == Sum(0, k, lambda i: C(k, i)),
                Sum(0, k, lambda i: C(k, i)) == 2**k,
            ),
        ),
        as_claim("binomial/above", C(n, m) <= (exp(1) * n / m) ** m, m <= n),
        Lemma(
            "binomial/sauer",
            sauer := head <= (exp(1) * n / m) ** m,
            given=[m <= n],
            triggers=[on(sauer, claim=True)],
            steps=[
                have(
                    each := forall(0, m, lambda i: x**m * C(n, i) <= C(n, i) * x**i),
                    fix(s),
                    use("binomial/positive", k=n, j=s),
                    have(falls := x**m <= x**s, by=[]),
                    have(x**m * C(n, s) <= C(n, s) * x**s, by=[falls, 0 < C(n, s)], of_any=[x**m, x**s, C(n, s)]),
                ),
                have(x**m * head <= shares(m), rule("pointwise", which=0), by=[each]),
                have(
                    every := forall(m, n, lambda t: shares(m) <= shares(t)),
                    induct(s),
                    use("binomial/positive", k=n, j=s + 1),
                    *peeled(shares(after)),
                ),
                at(every, n),
                use("binomial/moments", k=n, a=x, b=1),
                have(shares(n) == row, rule("pointwise", which=0), by=[]),
                have((x + 1) ** n <= exp(m), by=[]),
                have(small := x**m * head <= exp(m), ARITHMETIC),
                have(sauer, by=[small], of_any=[head]),
            ],
        ),
    ]


def lemmas() -> list[Lemma]:
    return [*_known_terms(), *_sequences(), *_binomials()]
