"""Lemmas about sums and products of the entries of vectors. The tactic for folds uses them by name."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.flat import dump
from lemmata.language.vocabulary.arrays import eye, ones, total
from lemmata.language.vocabulary.entrywise import exp, log, sign, sqrt
from lemmata.language.vocabulary.folds import Max, Product, Sum, cases, entries
from lemmata.language.vocabulary.logic import forall, iff, implies, invertible
from lemmata.language.vocabulary.matrices import matrix_power, norm
from lemmata.language.vocabulary.variables import Matrix, Real, Size, Vector
from lemmata.symbolic.kernel.algebra.unfold import new_integer
from lemmata.symbolic.kernel.lemma import A, Lemma, S, c, m, n, u, v, z
from lemmata.symbolic.library.steps import Command, at, attained, case, fix, have, only, rewrite, rule, use

i, j, k = Size("i", min=0), Size("j", min=0), Size("k", min=0)
a, b = Real("a"), Real("b")
TERMWISE = rule("pointwise", which=0)
_named = functools.partial(Lemma, triggers=())


def lemmas() -> list[Lemma]:
    return [*_signs(), *_means(), *_hoelder(), _pinsker(), *_products(), *_matrices()]


def product(x: Expr) -> Expr:
    return Product(0, x.shape[0] - 1, lambda t: x[t])


def _signs() -> list[Lemma]:
    x, t = Vector("v", k), Real("t")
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
        *(
            _named(f"monotone/{name}", norm(u, order) <= c * norm(v, order), given=[0 <= c, abs(u) <= c * abs(v)])
            for name, order in [("one-norm", 1), ("norm", None), ("sup-norm", math.inf)]
        ),
        _named("bounds/weak", 0 <= t, given=[0 <= t + c * (a - b), 0 <= c, a <= b]),
        _named("bounds/strict", 0 < t, given=[0 < t + c * (a - b), 0 <= c, a <= b]),
        _named("power/equal-exponents", a**b == a**c, given=[0 <= a, 0 < b, b == c]),
        _named(
            "power/root",
            (a**b) ** c == a,
            given=[0 <= a, 0 < b, b * c == 1],
            steps=[
                case(a <= 0, a**b == 0, have((a**b) ** c == 0, by=[a**b == 0, 0 < c], of_any=[a**b])),
                rewrite(c == 1 / b),
                only(0 < a, 0 < b),
            ],
        ),
        _named("log/tangent-at-one", log(a) <= a - 1, given=[0 < a]),
        _named("monotone/exp", [iff(exp(a) <= exp(b), a <= b), iff(exp(a) < exp(b), a < b)]),
        _named("monotone/log", [iff(log(a) <= log(b), a <= b), iff(log(a) < log(b), a < b)], given=[0 < a, 0 < b]),
    ]


def _means() -> list[Lemma]:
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
                    by=[
                        0 < mass,
                        0 < total(z),
                        logs <= mass * (log(total(z) / mass) - 1) + total(z) / (total(z) / mass),
                    ],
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
                have(
                    Sum(0, m - 1, lambda s: A[s] @ rows) <= Sum(0, m - 1, lambda s: norm(A[s]) * norm(rows)), TERMWISE
                ),
                have(norm(rows) ** 2 <= lengths * norm(rows)),
                have(norm(rows) <= lengths, by=[norm(rows) ** 2 <= lengths * norm(rows)]),
            ],
        ),
    ]


def _hoelder() -> list[Lemma]:
    U, V = total(u), total(v)
    bound, exponents = U**a * V**b, [0 <= a, 0 <= b, a + b == 1]
    shares = bound * (a * u / U + b * v / V)
    scaled = (u[i] / U) ** a * (v[i] / V) ** b
    young = [
        have(
            scaled <= a * (u[i] / U) + b * (v[i] / V),
            case(a <= 0, rewrite(a == 0, b == 1)),
            case(b <= 0, rewrite(a == 1, b == 0)),
            rewrite(b == 1 - a),
            only(0 <= u[i] / U, 0 <= v[i] / V, 0 < a, a < 1),
            by=[0 <= u[i] / U, 0 <= v[i] / V, *exponents],
            of_any=[u[i] / U, v[i] / V],
        ),
        have(u[i] ** a == U**a * (u[i] / U) ** a, by=[0 <= u[i], 0 < U, 0 <= a], of_any=[u[i], U]),
        have(v[i] ** b == V**b * (v[i] / V) ** b, by=[0 <= v[i], 0 < V, 0 <= b], of_any=[v[i], V]),
        have(
            u[i] ** a * v[i] ** b <= bound * (a * (u[i] / U) + b * (v[i] / V)),
            by=[
                scaled <= a * (u[i] / U) + b * (v[i] / V),
                u[i] ** a == U**a * (u[i] / U) ** a,
                v[i] ** b == V**b * (v[i] / V) ** b,
                0 < U**a,
                0 < V**b,
            ],
            of_any=[u[i] ** a, v[i] ** b, U**a, V**b, (u[i] / U) ** a, (v[i] / V) ** b, u[i] / U, v[i] / V],
        ),
        only(u[i] ** a * v[i] ** b <= bound * (a * (u[i] / U) + b * (v[i] / V)), z[i] <= u[i] ** a * v[i] ** b),
    ]

    def vanishing(w: Expr, e: Expr) -> Command:
        zero = have(w[i] ** e == 0, by=[w[i] == 0, 0 < e], of_any=[w[i]])
        below = have(
            z <= 0,
            fix(i),
            use("monotone-sums", v=w),
            have(w[i] == 0, by=[0 <= w, w <= total(w), total(w) <= 0]),
            zero,
            only(z[i] <= u[i] ** a * v[i] ** b, w[i] ** e == 0),
        )
        return case(
            total(w) <= 0, below, have(total(z) <= 0, TERMWISE, by=[z <= 0]), only(total(z) <= 0, 0 <= U, 0 <= V)
        )

    return [
        _named(
            "hoelder/positive-sums",
            total(z) <= bound,
            given=[0 <= u, 0 <= v, 0 < U, 0 < V, *exponents, z <= u**a * v**b],
            steps=[
                have(z <= shares, fix(i), *young),
                have(total(z) <= total(shares), only(z <= shares), TERMWISE),
                have(total(shares) == bound, by=[a + b == 1, 0 < U, 0 < V], of_any=[bound]),
                only(total(z) <= total(shares), total(shares) == bound),
            ],
        ),
        _named(
            "hoelder",
            total(z) <= bound,
            given=[0 <= u, 0 <= v, 0 < a, 0 < b, a + b == 1, z <= u**a * v**b],
            steps=[0 <= U, 0 <= V, vanishing(u, a), vanishing(v, b), use("hoelder/positive-sums")],
        ),
    ]


def _pinsker() -> Lemma:
    spread, gap = (2 * u + 4 * z) / 3, z - u - u * log(v)
    ratio = [0 < u[i], 0 < v[i], 0 < z[i]]
    divergence = z[i] - u[i] + u[i] * (log(u[i]) - log(z[i]))
    return _named(
        "pinsker",
        total(u * log(v)) <= -(total(abs(u - z)) ** 2) / 2,
        given=[0 <= u, 0 < v, 0 < z, u * v <= z, total(u) == 1, total(z) == 1],
        steps=[
            have(
                (u - z) ** 2 <= spread * gap,
                fix(i),
                case(u[i] <= 0, only(u[i] == 0, 0 < z[i])),
                have(3 * (u[i] - z[i]) ** 2 <= (2 * u[i] + 4 * z[i]) * divergence, by=ratio[::2], of_any=[u[i], z[i]]),
                have(log(v[i]) <= log(z[i]) - log(u[i]), by=[*ratio, u[i] * v[i] <= z[i]], of_any=[u[i], v[i], z[i]]),
                have(
                    (u[i] - z[i]) ** 2 <= (2 * u[i] + 4 * z[i]) / 3 * (z[i] - u[i] - u[i] * log(v[i])),
                    by=[
                        *ratio[::2],
                        3 * (u[i] - z[i]) ** 2 <= (2 * u[i] + 4 * z[i]) * divergence,
                        log(v[i]) <= log(z[i]) - log(u[i]),
                    ],
                    of_any=[u[i], z[i], log(u[i]), log(v[i]), log(z[i])],
                ),
            ),
            have(0 <= gap, by=[(u - z) ** 2 <= spread * gap, 0 <= u, 0 < z]),
            use("sums/cauchy-schwarz", u=spread, v=gap, z=abs(u - z)),
            only(total(abs(u - z)) ** 2 <= total(spread) * total(gap), total(u) == 1, total(z) == 1),
        ],
    )


def _by_induction(that: Callable[..., Prop], *factors: Expr, summed: Expr | None = None) -> list[Command]:
    """Show what a function says of the products of some vectors, and of the sum of another, for their first entries."""

    def folds(last: Expr | int) -> list[Expr]:
        products = [Product(0, last, lambda t, x=x: x[t]) for x in factors]  # type: ignore[misc]
        return products + ([] if summed is None else [Sum(0, last, lambda t: summed[t])])

    every = forall(0, n - 1, lambda last: that(*folds(last)))
    return [have(every), at(every, n - 1)]


def _products() -> list[Lemma]:
    U, V = product(u), product(v)

    def first(last: Expr) -> Expr:
        return Product(0, last, lambda t: v[t])

    return [
        _named(
            "products/factors", product(u * v) == U * V, steps=_by_induction(lambda x, y, w: w == x * y, u, v, u * v)
        ),
        _named(
            "products/absolute", product(abs(v)) == abs(V), steps=_by_induction(lambda x, y: x == abs(y), abs(v), v)
        ),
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
        _named(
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


def _matrices() -> list[Lemma]:
    kernel, I = Matrix("Z′1", n, n), eye(n)  # as the rule `injective` names it
    column, largest = entries(n, lambda t: kernel[t, j]), abs(kernel[k, j])
    terms = abs(S[k]) * largest + S[k] * column * sign(S[k, k] * kernel[k, j])
    moved = abs(I - S)[i] + I[i] * (abs(S[i, i]) - abs(1 - S[i, i]))
    powers, before = functools.partial(matrix_power, S), Product(1, Expr(new_integer("t′1")), lambda _: S)
    return [
        _named(
            "invertible/dominant",
            invertible(S),
            given=[dominant := forall(0, n - 1, lambda t: total(abs(S[t])) < 2 * abs(S[t, t]))],
            steps=[
                rule("injective"),
                fix(i, j),
                attained(k, Max(0, n - 1, lambda t: abs(kernel[t, j]))),
                at(dominant, k),
                have(
                    0 <= terms,
                    fix(t := Size("t")),
                    have(abs(kernel[t, j]) <= largest),
                    only(abs(kernel[t, j]) <= largest),
                ),
                use("monotone-sums", v=terms),
                have(S[k] @ column == 0),
                have(total(terms) == total(abs(S[k])) * largest, by=[S[k] @ column == 0]),
                have(terms[k] == 2 * abs(S[k, k]) * largest, by=[]),
                have(terms[k] <= total(terms), by=[terms <= total(terms)]),
                have(
                    largest == 0,
                    by=[
                        terms[k] <= total(terms),
                        total(terms) == total(abs(S[k])) * largest,
                        terms[k] == 2 * abs(S[k, k]) * largest,
                        total(abs(S[k])) < 2 * abs(S[k, k]),
                    ],
                    of_any=[terms[k], total(terms), total(abs(S[k]))],
                ),
            ],
        ),
        _named(
            "invertible/near-identity",
            invertible(S),
            given=[norm(I - S, math.inf) < 1],
            steps=[
                have(
                    dominant,
                    fix(i),
                    have(total(abs(S[i])) == total(moved), TERMWISE),
                    have(total(moved) == total(abs(I - S)[i]) + abs(S[i, i]) - abs(1 - S[i, i]), by=[]),
                    have(total(abs(I - S)[i]) < 1),
                ),
                use("invertible/dominant"),
            ],
        ),
        _named("stochastic/powers", powers(k) @ ones(n) == ones(n), given=[S @ ones(n) == ones(n)]),
        _named(
            "stochastic/powers-of-nonnegative",
            0 <= powers(k),
            given=[0 <= S],
            steps=[
                have(0 <= Product(1, 0, lambda _: S), rule("unroll")),
                have(
                    every := forall(0, k, lambda t: 0 <= Product(1, t, lambda _: S)),
                    rule("induction"),
                    rule("unroll", size="t′1"),
                    have(0 <= before @ S, by=[0 <= before, 0 <= S], of_any=[before]),
                ),
                at(every, k),
            ],
        ),
    ]
