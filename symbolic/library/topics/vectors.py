"""Lemmas that compare the entries, the inner products and the norms of vectors."""

from __future__ import annotations

import math

from lemmata.language.core.expr import Expr
from lemmata.language.vocabulary.arrays import ones, total
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.language.vocabulary.folds import Sum, cases, entries
from lemmata.language.vocabulary.logic import iff, implies
from lemmata.language.vocabulary.matrices import norm
from lemmata.language.vocabulary.variables import Size
from lemmata.symbolic.kernel.lemma import A, C, Lemma, m, n, on, p, u, v, z
from lemmata.symbolic.library.steps import attained, fix, have, rule, use

i, j = Size("i", min=0), Size("j", min=0)


def lemmas() -> list[Lemma]:
    return [
        _cauchy_schwarz("cauchy-schwarz", u @ v, u, v),
        _cauchy_schwarz("cauchy-schwarz/matrices", total(A * C), A, C),
        *_norms(),
        *_gram_matrices(),
    ]


def _cauchy_schwarz(name: str, inner: Expr, x: Expr, y: Expr) -> Lemma:
    a, b = norm(x) ** 2, norm(y) ** 2
    squared = inner**2 <= a * b
    lagrange = total(entries(*x.shape, lambda *at: total((x[at] * y - y[at] * x) ** 2)))
    steps = [0 <= lagrange, have(squared, by=[0 <= lagrange]), have(abs(inner) <= norm(x) * norm(y), by=[squared])]
    then = [abs(inner) <= norm(x) * norm(y), squared]
    return Lemma(name, then, triggers=[on(norm(x), norm(y), product=inner)], chains=False, pair=(x, y), steps=steps)


def _gram_matrices() -> list[Lemma]:
    """The minors of a Gram matrix are not negative. For three vectors, take the parts of two across the third."""
    (a, b, c), (p, q, r) = (norm(x) ** 2 for x in (u, v, z)), (v @ z, u @ z, u @ v)
    x, y = a * v - r * u, a * z - q * u
    volume = a * p**2 + b * q**2 + c * r**2 <= a * b * c + 2 * p * q * r
    across = [x @ y == a * (a * p - q * r), norm(x) ** 2 == a * (a * b - r**2), norm(y) ** 2 == a * (a * c - q**2)]
    bounds = [(s @ t) ** 2 <= norm(s) ** 2 * norm(t) ** 2 for s, t in [(x, y), (u, v), (u, z)]]
    return [
        Lemma("gram/two", [-(norm(u) * norm(v)) <= r, r <= norm(u) * norm(v)], triggers=()),
        Lemma(
            "gram/three",
            volume,
            triggers=(),
            steps=[
                *(have(each, by=[]) for each in across),
                use("cauchy-schwarz", u=x, v=y),
                use("cauchy-schwarz"),
                use("cauchy-schwarz", v=z),
                have(
                    volume, by=[*across, *bounds, 0 <= a], of_any=[x @ y, norm(x) ** 2, norm(y) ** 2, a, b, c, p, q, r]
                ),
            ],
        ),
    ]


def _norms() -> list[Lemma]:
    one, two, top = norm(v, 1), norm(v), norm(v, math.inf)
    rooted = [top <= two, two <= one, one <= sqrt(n) * two, two <= sqrt(n) * top]
    alone = Sum(0, n - 1, lambda k: cases((k == i, v[k]), otherwise=0))
    rows = entries(m, lambda k: total(A[k] * A[k]))
    return [
        Lemma(
            "jensen/squares",
            total(v) ** 2 <= n * two**2,
            triggers=[on(two, product=total(v))],
            steps=[use("cauchy-schwarz", u=ones(n))],
        ),
        Lemma(
            "monotone-sums",
            v <= total(v),
            given=[0 <= v],
            triggers=[on(total(v), u[p])],
            chains=False,
            steps=[fix(i), alone == v[i], have(alone <= total(v), rule("pointwise", which=0))],
        ),
        Lemma(
            "norms/entries",
            [abs(v) <= two, v * v <= two**2, iff(two**2 == 0, v == 0)],
            triggers=[on(two, v[p]), on(two, v == 0)],
            steps=[
                use("monotone-sums", v=v * v),
                have(abs(v) <= two, fix(i), v[i] * v[i] <= two**2),
                have(implies(two**2 == 0, v == 0), fix(i), v[i] * v[i] <= two**2),
                have(implies(v == 0, two**2 == 0), fix(), rule("pointwise", which=0)),
            ],
        ),
        Lemma(
            "norms",
            [*rooted, top <= one, one <= n * top, v @ v <= one * top, one**2 <= n * (v @ v)],
            triggers=[on(one), on(top), on(total(abs(v)))],
            chains=False,
            steps=[
                have(top <= two, use("norms/entries"), attained(i, top)),
                have(top <= one, use("monotone-sums", v=abs(v)), attained(i, top), by=[]),
                have(one <= n * top, by=[]),
                have(v @ v <= one * top, attained(i, top), rule("pointwise", which=0), by=[]),
                have(total(abs(v) * abs(v)) == v @ v, rule("pointwise", which=0), by=[]),
                have(one**2 <= n * (v @ v), use("jensen/squares", v=abs(v))),
                have(two <= one, by=[v @ v <= one * top, top <= one]),
                have(one <= sqrt(n) * two, by=[one**2 <= n * (v @ v)]),
                have(two <= sqrt(n) * top, by=[v @ v <= one * top, one <= n * top]),
            ],
        ),
        Lemma(
            "norms/zero-matrix",
            iff(norm(A) ** 2 == 0, A == 0),
            triggers=[on(norm(A), A == 0)],
            steps=[
                have(
                    implies(norm(A) ** 2 == 0, A == 0),
                    fix(i, j),
                    use("monotone-sums", v=rows),
                    use("monotone-sums", v=A[i] * A[i]),
                    rows[i] <= total(rows),
                    A[i, j] * A[i, j] <= total(A[i] * A[i]),
                ),
            ],
        ),
    ]
