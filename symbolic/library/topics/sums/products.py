"""Products of the entries of vectors."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.folds import Product, Sum
from lemmata.language.vocabulary.logic import forall, implies
from lemmata.symbolic.kernel.lemma import Lemma, by_name, n, u, v
from lemmata.symbolic.library.steps import Command, at, have
from lemmata.symbolic.library.topics.frames import product
from lemmata.symbolic.library.topics.sums.averages import k


def _by_induction(that: Callable[..., Prop], *factors: Expr, summed: Expr | None = None) -> list[Command]:
    """Show what a function says of the products of some vectors, and of the sum of another, for their first entries."""

    def folds(last: Expr | int) -> list[Expr]:
        products = [Product(0, last, lambda t, x=x: x[t]) for x in factors]  # type: ignore[misc]
        return products + ([] if summed is None else [Sum(0, last, lambda t: summed[t])])

    every = forall(0, n - 1, lambda last: that(*folds(last)))
    return [have(every), at(every, n - 1)]


def bounds() -> list[Lemma]:
    U, V = product(u), product(v)

    def first(last: Expr) -> Expr:
        return Product(0, last, lambda t: v[t])

    return [
        by_name(
            "products/factors", product(u * v) == U * V, steps=_by_induction(lambda x, y, w: w == x * y, u, v, u * v)
        ),
        by_name(
            "products/absolute", product(abs(v)) == abs(V), steps=_by_induction(lambda x, y: x == abs(y), abs(v), v)
        ),
        by_name("products/nonzero", V != 0, given=[0 < abs(v)], steps=_by_induction(lambda x: x != 0, v)),
        by_name(
            "products/monotone",
            [0 <= U, U <= V],
            given=[0 <= u, u <= v],
            steps=_by_induction(lambda x, y: (0 <= x) & (x <= y), u, v),
        ),
        by_name(
            "products/zero",
            V == 0,
            given=[k <= n - 1, v[k] == 0],
            steps=[
                have(every := forall(0, n - 1, lambda last: implies(k <= last, Product(0, last, lambda t: v[t]) == 0))),
                at(every, n - 1),
            ],
        ),
        by_name(
            "products/from-one",
            Product(1, n, lambda t: v[t - 1]) == V,
            steps=[
                have(
                    every := forall(
                        0, n, lambda last: Product(1, last, lambda t: v[t - 1]) == Product(0, last - 1, lambda t: v[t])
                    )
                ),
                at(every, n),
            ],
        ),
        by_name(
            "products/below-factor",
            V <= v[k],
            given=[0 <= v, v <= 1, k <= n - 1],
            steps=[
                have(
                    small := forall(
                        0,
                        n - 1,
                        lambda last: (0 <= first(last)) & (first(last) <= 1) & implies(k <= last, first(last) <= v[k]),
                    )
                ),
                at(small, n - 1),
            ],
        ),
        by_name(
            "products/superadditive",
            U + V <= product(u + v),
            given=[0 <= u, 0 <= v],
            steps=_by_induction(lambda x, y, w: (0 <= x) & (0 <= y) & (x + y <= w), u, v, u + v),
        ),
        by_name(
            "products/lipschitz",
            abs(U - V) <= total(abs(u - v)),
            given=[abs(u) <= 1, abs(v) <= 1],
            steps=_by_induction(lambda x, y, s: (abs(y) <= 1) & (abs(x - y) <= s), u, v, summed=abs(u - v)),
        ),
        by_name(
            "weierstrass/above",
            1 + total(v) <= product(1 + v),
            given=[0 <= v],
            steps=_by_induction(lambda x, s: (0 <= s) & (1 + s <= x), 1 + v, summed=v),
        ),
        by_name(
            "weierstrass/below",
            1 + total(v) <= product(1 + v),
            given=[-1 <= v, v <= 0],
            steps=_by_induction(lambda x, s: (s <= 0) & (1 + s <= x), 1 + v, summed=v),
        ),
    ]
