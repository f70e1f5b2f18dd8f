"""Lemmas about sums and products of the entries of vectors. The tactic for folds uses them by name."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import eye, ones, total
from lemmata.language.vocabulary.entrywise import exp, log, sqrt
from lemmata.language.vocabulary.folds import Max, Product, Sum, cases, entries
from lemmata.language.vocabulary.logic import forall, iff, implies, invertible
from lemmata.language.vocabulary.matrices import matrix_power, norm
from lemmata.language.vocabulary.variables import Matrix, Real, Size, Vector
from lemmata.symbolic.kernel.lemma import A, Lemma, S, c, m, n, u, v, z
from lemmata.symbolic.library.steps import Command, at, attained, case, fix, have, only, rewrite, rule, use
from lemmata.language.core.flat import dump

i, j, k = Size("i", min=0), Size("j", min=0), Size("k", min=0)
a, b = Real("a"), Real("b")
TERMWISE = rule("pointwise", which=0)
_named = functools.partial(Lemma, triggers=())


def lemmas() -> list[Lemma]:
    return [*_signs(), *_means(), *_products()]


def product(x: Expr) -> Expr:
    return Product(0, x.shape[0] - 1, lambda t: x[t])


def _signs() -> list[Lemma]:
    x = Vector("v", k)
    empty = case(k == 0, rule("support", which=0, points=dump([])))
    pair = Sum(0, n - 1, lambda t: cases((t == i, v[t]), otherwise=0) + cases((t == j, v[t]), otherwise=0))
    return [
        _named("sums/nonnegative", 0 <= total(x), given=[0 <= x], steps=[empty, TERMWISE]),
        _named("sums/zero", total(x) == 0, given=[x == 0], steps=[empty, TERMWISE]),
        _named("sums/positive", 0 < total(v), given=[0 < v], steps=[TERMWISE]),
        _named("sums/positive-entry", 0 < total(v), given=[0 <= v, k <= n - 1, 0 < v[k]], steps=[use("monotone-sums")]),
        _named("sums/bounded", total(v) <= n * c, given=[v <= c]),
        _named("sums/absolute", abs(total(v)) <= total(abs(v))),
        _named(
            "sums/two-entries",
            v[i] + v[j] <= total(v),
            given=[0 <= v, i <= n - 1, j <= n - 1, i != j],
            steps=[pair == v[i] + v[j], have(pair <= total(v), TERMWISE)],
        ),
        _named(
            "sums/entry-below",
            v < total(v),
            given=[0 < v, 2 <= n],
            steps=[fix(i), case(i == 0, use("sums/two-entries", i=i, j=1)), use("sums/two-entries", i=i, j=0)],
        ),
        _named("log/tangent-at-one", log(a) <= a - 1, given=[0 < a]),
        _named("monotone/exp", [iff(exp(a) <= exp(b), a <= b), iff(exp(a) < exp(b), a < b)]),
        _named("monotone/log", [iff(log(a) <= log(b), a <= b), iff(log(a) < log(b), a < b)], given=[0 < a, 0 < b]),
    ]


def _means() -> list[Lemma]:
    lagrange = Sum(0, n - 1, lambda s: Sum(0, n - 1, lambda t: u[s] * v[t] + u[t] * v[s] - 2 * z[s] * z[t]))
    mass, logs = total(u), total(u * log(v))
    tangent = logs <= mass * (log(c) - 1) + total(z) / c
    rows = Sum(0, m - 1, lambda s: A[s])
    lengths = Sum(0, m - 1, lambda s: norm(A[s]))
    return [
        _named(
            "sums/cauchy-schwarz",
            [total(z) ** 2 <= total(u) * total(v), 0 <= total(u), 0 <= total(v)],
            given=[0 <= u, 0 <= v, z * z <= u * v],
            steps=[
                have(total(z) <= total(sqrt(u) * sqrt(v)), TERMWISE),
                have(-total(z) <= total(sqrt(u) * sqrt(v)), TERMWISE),
                have(total(sqrt(u) * sqrt(u)) == total(u), TERMWISE, by=[0 <= u]),
                have(total(sqrt(v) * sqrt(v)) == total(v), TERMWISE, by=[0 <= v]),
                use("cauchy-schwarz", u=sqrt(u), v=sqrt(v)),
                use("sums/nonnegative", v=u),
                use("sums/nonnegative", v=v),
            ],
        ),
        _named(
            "jensen/tangent",
            a * total(u) <= total(u * v),
            given=[0 <= u, a + b * (z - c) <= v, total(u * z) == c * total(u)],
            steps=[have(total(u * (a + b * (z - c))) <= total(u * v), TERMWISE)],
        ),
        _named(
            "log-sum/tangent",
            tangent,
            given=[0 <= u, 0 < v, u * v <= z, 0 < c],
            steps=[have(total(u * log(v)) <= total(u * (log(c) - 1) + z / c), TERMWISE)],
        ),
        _named(
            "log-sum",
            [0 < total(z), logs <= mass * log(total(z) / mass), mass * exp(logs / mass) <= total(z)],
            given=[0 <= u, 0 < v, u * v <= z, 0 < mass],
            steps=[
                attained(i, Max(0, n - 1, lambda t: u[t])),
                use("sums/bounded", v=u, c=u[i]),
                use("sums/positive-entry", v=z, k=i),
                use("log-sum/tangent", c=total(z) / mass),
                have(
                    (logs <= mass * log(total(z) / mass)) & (mass * exp(logs / mass) <= total(z)),
                    by=[0 < mass, 0 < total(z), logs <= mass * (log(total(z) / mass) - 1) + total(z) / (total(z) / mass)],
                    of_any=[logs, mass, total(z)],
                ),
            ],
        ),
        _named(
            "triangle/sums",
            norm(rows) <= lengths,
            steps=[
                have(
                    forall(0, m - 1, lambda s: A[s] @ rows <= norm(A[s]) * norm(rows)),
                    fix(i),
                    use("cauchy-schwarz", u=A[i], v=rows),
                ),
                have(Sum(0, m - 1, lambda s: A[s] @ rows) <= Sum(0, m - 1, lambda s: norm(A[s]) * norm(rows)), TERMWISE),
                have(norm(rows) ** 2 <= lengths * norm(rows)),
                have(norm(rows) <= lengths, by=[norm(rows) ** 2 <= lengths * norm(rows)]),
            ],
        ),
    ]


def _peeled(fold: Expr) -> Command:
    return rule("peel", term=fold)


def _by_induction(that: Callable[..., Prop], *factors: Expr, summed: Expr | None = None) -> list[Command]:
    """Show what a function says of the products of some vectors, and of the sum of another, for their first entries."""

    def folds(last: Expr | int) -> list[Expr]:
        products = [Product(0, last, lambda t, x=x: x[t]) for x in factors]  # type: ignore[misc]
        return products + ([] if summed is None else [Sum(0, last, lambda t: summed[t])])

    every = forall(0, n - 1, lambda last: that(*folds(last)))
    return [have(every), at(every, n - 1)]


def _products() -> list[Lemma]:
    U, V = product(u), product(v)
    return [
        _named("products/factors", product(u * v) == U * V, steps=_by_induction(lambda x, y, w: w == x * y, u, v, u * v)),
        _named("products/absolute", product(abs(v)) == abs(V), steps=_by_induction(lambda x, y: x == abs(y), abs(v), v)),
        _named("products/nonzero", V != 0, given=[0 < abs(v)], steps=_by_induction(lambda x: x != 0, v)),
        _named(
            "products/monotone",
            [0 <= U, U <= V],
            given=[0 <= u, u <= v],
            steps=_by_induction(lambda x, y: (0 <= x) & (x <= y), u, v),
        ),
        _named(
            "products/zero",
            V == 0,
            given=[k <= n - 1, v[k] == 0],
            steps=[
                have(every := forall(0, n - 1, lambda last: implies(k <= last, Product(0, last, lambda t: v[t]) == 0))),
                at(every, n - 1),
            ],
        ),
        _named(
            "products/superadditive",
            U + V <= product(u + v),
            given=[0 <= u, 0 <= v],
            steps=_by_induction(lambda x, y, w: (0 <= x) & (0 <= y) & (x + y <= w), u, v, u + v),
        ),
        _named(
            "weierstrass/above",
            1 + total(v) <= product(1 + v),
            given=[0 <= v],
            steps=_by_induction(lambda x, s: (0 <= s) & (1 + s <= x), 1 + v, summed=v),
        ),
        _named(
            "weierstrass/below",
            1 + total(v) <= product(1 + v),
            given=[-1 <= v, v <= 0],
            steps=_by_induction(lambda x, s: (s <= 0) & (1 + s <= x), 1 + v, summed=v),
        ),
    ]
