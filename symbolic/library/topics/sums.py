"""Lemmas about sums and products of the entries of vectors. The tactic for folds uses them by name."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from lemmata.language.chance.information import kl
from lemmata.language.core.expr import Expr, Prop, expr
from lemmata.language.core.flat import dump
from lemmata.language.vocabulary.arrays import eye, ones, total
from lemmata.language.vocabulary.entrywise import exp, log, mask, minimum, sign, sqrt
from lemmata.language.vocabulary.folds import Max, Product, Sum, cases, entries
from lemmata.language.vocabulary.logic import forall, iff, implies, invertible
from lemmata.language.vocabulary.matrices import inv, logsumexp, matrix_power, norm, softmax
from lemmata.language.vocabulary.variables import Matrix, Real, Size, Vector
from lemmata.symbolic.kernel.algebra.unfold import new_integer
from lemmata.symbolic.kernel.lemma import A, D, Lemma, S, c, m, n, on, u, v, z
from lemmata.symbolic.library.steps import Command, at, attained, case, fix, have, only, rewrite, rule, use

i, j, k = Size("i", min=0), Size("j", min=0), Size("k", min=0)
a, b = Real("a"), Real("b")
TERMWISE = rule("pointwise", which=0)
_named = functools.partial(Lemma, triggers=())


def lemmas() -> list[Lemma]:
    return [
        *_signs(),
        *_means(),
        *_hoelder(),
        _pinsker(),
        *_products(),
        *_matrices(),
        *_divergences(),
        *_softmax(),
        *_resolvents(),
    ]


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
            "products/lipschitz",
            abs(U - V) <= total(abs(u - v)),
            given=[abs(u) <= 1, abs(v) <= 1],
            steps=_by_induction(lambda x, y, s: (abs(y) <= 1) & (abs(x - y) <= s), u, v, summed=abs(u - v)),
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


def _softmax() -> list[Lemma]:
    P, Q, apart = softmax(u), softmax(v), norm(u - v, math.inf)
    moved, inner, one, top = norm(P - Q, 1), (P - Q) @ (u - v), norm(v, 1), norm(v, math.inf)
    there, back = total(P * log(Q / P)), total(Q * log(P / Q))
    pinsker = [there <= -(moved**2) / 2, back <= -(moved**2) / 2]
    halves = [2 * norm(P - Q) ** 2 <= moved**2, moved**2 <= inner, inner <= norm(P - Q) * norm(u - v)]
    return [
        _named(
            "sums/balanced",
            2 * norm(v) ** 2 <= one**2,
            given=[total(v) == 0],
            steps=[
                have(
                    2 * abs(v) <= one,
                    fix(i),
                    use("monotone-sums", v=abs(v) + v),
                    use("monotone-sums", v=abs(v) - v),
                    have(abs(v[i]) + v[i] <= total(abs(v) + v), by=[abs(v) + v <= total(abs(v) + v)]),
                    have(abs(v[i]) - v[i] <= total(abs(v) - v), by=[abs(v) - v <= total(abs(v) - v)]),
                ),
                have(2 * top <= one, attained(i, top), by=[2 * abs(v) <= one]),
                use("norms"),
                only(2 * top <= one, v @ v <= one * top),
            ],
        ),
        _named(
            "softmax/cocoercive",
            moved**2 <= inner,
            steps=[
                *(have(each, by=[]) for each in [there + back == -inner, total(P) == 1, total(Q) == 1, 0 < P, 0 < Q]),
                *(have(each, by=[total(P) == 1, total(Q) == 1, 0 < P, 0 < Q], of_any=[P, Q]) for each in pinsker),
                have(moved**2 <= inner, by=[*pinsker, there + back == -inner], of_any=[there, back, inner, moved**2]),
            ],
        ),
        _named(
            "softmax/lipschitz",
            [moved <= apart, norm(P - Q) <= norm(u - v) / 2, norm(P - Q, math.inf) <= apart],
            steps=[
                have(inner <= moved * apart, by=[], of_any=[P - Q, u - v]),
                have(halves[2], by=[], of_any=[P - Q, u - v]),
                have(norm(P - Q, math.inf) <= moved, by=[], of_any=[P - Q]),
                have(total(P - Q) == 0, by=[]),
                use("sums/balanced", v=P - Q),
                use("softmax/cocoercive"),
                have(moved <= apart, by=[halves[1], inner <= moved * apart, 0 <= apart], of_any=[P, Q]),
                have(norm(P - Q) <= norm(u - v) / 2, by=halves, of_any=[P - Q, u - v]),
                have(
                    norm(P - Q, math.inf) <= apart, by=[moved <= apart, norm(P - Q, math.inf) <= moved], of_any=[P, Q]
                ),
            ],
        ),
        _named("softmax/logarithm", [norm(log(P) - log(Q), math.inf) <= 2 * apart, kl(P, Q) <= 2 * apart]),
        _named(
            "softmax/entry",
            [abs(log(P[k]) - log(Q[k])) <= 2 * apart, abs(P[k] - Q[k]) <= apart],
            given=[k <= n - 1],
            steps=[
                use("softmax/logarithm"),
                use("softmax/lipschitz"),
                *(
                    have(
                        abs(f(P[k]) - f(Q[k])) <= bound, by=[norm(f(P) - f(Q), math.inf) <= bound], of_any=[P, Q, apart]
                    )
                    for f, bound in [(log, 2 * apart), (expr, apart)]
                ),
            ],
        ),
        _named(
            "softmax/smooth",
            [smooth := logsumexp(v) <= logsumexp(u) + P @ (v - u) + apart**2 / 2, kl(P, Q) <= apart**2 / 2],
            steps=[
                *(have(each, by=[]) for each in [0 <= P, total(P) == 1, -apart <= v - u, v - u <= apart]),
                use("hoeffding/weights", u=P, v=v - u, a=-apart, b=apart),
                have(gain := (tilted := log(P @ exp(v - u))) == logsumexp(v) - logsumexp(u), by=[]),
                have(bregman := kl(P, Q) == logsumexp(v) - logsumexp(u) - P @ (v - u), by=[]),
                have(
                    smooth & (kl(P, Q) <= apart**2 / 2),
                    by=[gain, bregman, tilted <= P @ (v - u) + (apart - -apart) ** 2 / 8],
                    of_any=[tilted, kl(P, Q), logsumexp(u), logsumexp(v), P @ (v - u), apart],
                ),
            ],
        ),
        _named(
            "softmax/margin",
            1 / (1 + (n - 1) * exp(c)) <= P[k],
            given=[k <= n - 1, forall(0, n - 1, lambda t: implies(t != k, u[t] - u[k] <= c))],
            steps=[
                have(each := total(exp(u - u[k])) <= (peaked := total(exp(c) + (1 - exp(c)) * eye(n)[k])), TERMWISE),
                have(peaked == 1 + (n - 1) * exp(c), by=[]),
                only(each, peaked == 1 + (n - 1) * exp(c), 0 < total(exp(u - u[k]))),
            ],
        ),
        _named(
            "softmax/ratio",
            [ratio := P <= exp(2 * apart) * Q, P / Q <= exp(2 * apart)],
            steps=[
                have(
                    ratio,
                    fix(i),
                    have(shifted := v - v[i] <= 2 * apart + u - u[i]),
                    have(total(exp(v - v[i])) <= total(exp(2 * apart) * exp(u - u[i])), TERMWISE, by=[shifted]),
                    by=[abs(u - v) <= apart],
                    of_any=[apart],
                ),
                have(P / Q <= exp(2 * apart), by=[ratio, 0 < Q], of_any=[P, Q, exp(2 * apart)]),
            ],
        ),
    ]


def _reaches(p: Expr, q: Expr) -> Prop:
    """What kl(p, q) needs to have a value."""
    return forall(0, p.shape[0] - 1, lambda t: implies(p[t] != 0, 0 < q[t]))


def _divergences() -> list[Lemma]:
    laws, apart, overlap = [0 <= u, 0 <= v, total(u) == 1, total(v) == 1], norm(u - v, 1), total(sqrt(u * v))
    below, above, shared = total((sqrt(u) - sqrt(v)) ** 2), total((sqrt(u) + sqrt(v)) ** 2), total(minimum(u, v))
    sums = [below == 2 - 2 * overlap, above == 2 + 2 * overlap]
    le_cam, near = apart**2 <= 4 * (1 - overlap**2), exp(-kl(u, v))
    rooted = apart <= 2 * sqrt(1 - near)
    tilted, exponent = u @ exp(c * v), c * (u @ v) + c**2 * (b - a) ** 2 / 8
    chord = (b - v) / (b - a) * exp(a) + (v - a) / (b - a) * exp(b)
    mean, mass = u @ v, u @ exp(v)
    mixed = (b - mean) / (b - a) * exp(a) + (mean - a) / (b - a) * exp(b)
    share = (mean - a) / (b - a)
    curve = log(1 - share + share * exp(b - a)) <= share * (b - a) + (b - a) ** 2 / 8
    P, Q, filled = u @ D, v @ D, u + 1 - mask(u)
    logs, weighted = total(u * log(sqrt(v / filled))), total(u * z * log(v / filled))
    reached = [fix(j), use("log-sum/weighted", z=D[:, j])]
    merged = cases((u @ z == 0, 0), otherwise=(u @ z) * (log(u @ z) - log(v @ z)))
    parts = entries(n, lambda t: cases((u[t] == 0, 0), otherwise=u[t] * (log(u[t]) - log(v[t]))))
    columns = entries(m, lambda t: cases((P[t] == 0, 0), otherwise=P[t] * (log(P[t]) - log(Q[t]))))
    return [
        _named(
            "hellinger/overlap",
            le_cam,
            given=laws,
            steps=[
                *(have(each, by=laws) for each in sums),
                use("sums/cauchy-schwarz", u=(sqrt(u) - sqrt(v)) ** 2, v=(sqrt(u) + sqrt(v)) ** 2, z=abs(u - v)),
                have(le_cam, by=[*sums, apart**2 <= below * above], of_any=[below, above, overlap, apart**2]),
            ],
        ),
        _named(
            "hellinger",
            [apart <= 2 * sqrt(below), apart <= 2 * sqrt(1 - overlap**2), below <= apart],
            given=laws,
            defined=[use("hellinger/overlap"), only(le_cam)],
            steps=[
                have(sums[0], by=laws),
                have(below <= apart, TERMWISE, by=laws[:2]),
                use("hellinger/overlap"),
                have(apart <= 2 * sqrt(below), by=[sums[0], le_cam], of_any=[below, overlap, apart]),
                have(apart <= 2 * sqrt(1 - overlap**2), by=[le_cam], of_any=[overlap, apart]),
            ],
        ),
        _named(
            "bretagnolle-huber",
            [rooted, near / 2 <= shared],
            given=[0 <= u, 0 < v, *laws[2:]],
            steps=[
                have(logs == -kl(u, v) / 2, TERMWISE, by=[0 <= u, 0 < v]),
                use("log-sum", v=sqrt(v / filled), z=sqrt(u * v)),
                have(
                    near <= overlap**2,
                    by=[logs == -kl(u, v) / 2, total(u) == 1, total(u) * exp(logs / total(u)) <= overlap],
                    of_any=[logs, kl(u, v), total(u), overlap],
                ),
                have(shared == 1 - apart / 2, by=laws),
                use("hellinger/overlap"),
                have(rooted, by=[near <= overlap**2, le_cam], of_any=[near, overlap, apart]),
                have(
                    near / 2 <= shared,
                    by=[near <= overlap**2, le_cam, shared == 1 - apart / 2],
                    of_any=[near, overlap, apart, shared],
                ),
            ],
        ),
        _named("pinsker/divergence", apart**2 / 2 <= kl(u, v), given=[0 <= u, 0 < v, *laws[2:]]),
        _named(
            "pinsker/symmetric",
            apart**2 <= (u - v) @ (log(u) - log(v)),
            given=[0 < u, 0 < v, *laws[2:]],
            steps=[
                use("pinsker/divergence"),
                use("pinsker/divergence", u=v, v=u),
                have(both := kl(u, v) + kl(v, u) == (u - v) @ (log(u) - log(v)), TERMWISE, by=[0 < u, 0 < v]),
                have(same := norm(v - u, 1) == apart, TERMWISE, by=[]),
                only(both, same, apart**2 / 2 <= kl(u, v), norm(v - u, 1) ** 2 / 2 <= kl(v, u)),
            ],
        ),
        _named(
            "log-sum/weighted",
            [implies(u @ z != 0, 0 < v @ z), merged <= parts @ z],
            given=[0 <= u, 0 < v, 0 <= z],
            defined=[case(u @ z == 0), have(0 < u @ z), use("log-sum", u=u * z, v=v / filled, z=v * z), 0 < v @ z],
            steps=[
                case(u @ z == 0, have(u * z == 0), have(parts @ z == 0, TERMWISE, by=[u * z == 0])),
                have(0 < u @ z),
                have(weighted == -(parts @ z), TERMWISE, by=[0 <= u, 0 < v]),
                use("log-sum", u=u * z, v=v / filled, z=v * z),
                have(0 < v @ z),
                have(summed := weighted <= (u @ z) * log((v @ z) / (u @ z))),
                have(
                    merged <= parts @ z,
                    by=[0 < u @ z, 0 < v @ z, summed, weighted == -(parts @ z)],
                    of_any=[u @ z, v @ z, weighted, parts @ z],
                ),
            ],
        ),
        *(
            Lemma(f"log-sum/{name}", that, given=[0 <= u, 0 < v, 0 <= M], triggers=[on(that, claim=True)], steps=steps)
            for name, M, that, steps in [
                ("columns", D, _reaches(P, Q), reached),
                ("rows", A, _reaches(A @ u, A @ v), [fix(j), use("log-sum/weighted", z=A[j])]),
            ]
        ),
        _named(
            "data-processing",
            kl(P, Q) <= kl(u, v),
            given=[0 <= u, 0 < v, 0 <= D, D @ ones(m) == 1],
            steps=[
                use("log-sum/columns"),
                have(columns <= parts @ D, *reached),
                have(total(columns) <= total(parts @ D), TERMWISE, by=[columns <= parts @ D]),
                have(total(parts @ D) == total(parts), by=[D @ ones(m) == 1], of_any=[parts]),
                only(total(columns) <= total(parts @ D), total(parts @ D) == total(parts)),
            ],
        ),
        _named(
            "hoeffding/between",
            log(mass) <= mean + (b - a) ** 2 / 8,
            given=[0 <= u, total(u) == 1, a <= v, v <= b, a < b],
            steps=[
                have(exp(v) <= chord, by=[a <= v, v <= b, a < b]),
                have(mass <= u @ chord, TERMWISE, by=[0 <= u, exp(v) <= chord], of_any=[chord]),
                have(u @ chord == mixed, by=[total(u) == 1, a < b]),
                have((a <= mean) & (mean <= b), by=[0 <= u, total(u) == 1, a <= v, v <= b]),
                have((0 <= share) & (share <= 1), by=[a <= mean, mean <= b, a < b], of_any=[mean]),
                have(mass <= mixed, by=[mass <= u @ chord, u @ chord == mixed], of_any=[mass, u @ chord, mixed]),
                use("exp/bernoulli-variable", t=share, x=b - a),
                have(log(mass) <= log(mixed), by=[0 < mass, mass <= mixed], of_any=[mass, mixed]),
                have(log(mixed) <= mean + (b - a) ** 2 / 8, by=[curve, a <= mean, mean <= b, a < b], of_any=[mean]),
                only(log(mass) <= log(mixed), log(mixed) <= mean + (b - a) ** 2 / 8),
            ],
        ),
        _named(
            "hoeffding/weights",
            log(mass) <= mean + (b - a) ** 2 / 8,
            given=[0 <= u, total(u) == 1, a <= v, v <= b],
            steps=[
                case(a < b, use("hoeffding/between")),
                have(exp(v) <= exp(a), by=[v <= b, b <= a]),
                have(mass <= exp(a), by=[0 <= u, total(u) == 1, exp(v) <= exp(a)], of_any=[exp(v), exp(a)]),
                have(a <= mean, by=[0 <= u, total(u) == 1, a <= v]),
                have(log(mass) <= mean, by=[mass <= exp(a), a <= mean, 0 < mass], of_any=[mass, mean]),
                only(log(mass) <= mean),
            ],
        ),
        _named(
            "hoeffding/scaled",
            [logged := log(tilted) <= exponent, tilted <= exp(exponent)],
            given=[0 <= u, total(u) == 1, a <= v, v <= b],
            steps=[
                have(
                    logged,
                    case(0 <= c, use("hoeffding/weights", v=c * v, a=c * a, b=c * b)),
                    use("hoeffding/weights", v=c * v, a=c * b, b=c * a),
                ),
                have(tilted <= exp(exponent), by=[logged], of_any=[tilted, exponent]),
            ],
        ),
        _named(
            "normalising/one-norm",
            (scaled := norm(u / total(u) - v / total(v), 1)) <= 2 * apart / total(u),
            given=[0 <= v, 0 < total(u), 0 < total(v)],
            steps=[
                have(gap := abs(total(u) - total(v)) <= apart, by=[]),
                have(
                    split := scaled <= total(abs(u - v) / total(u) + v * (apart / (total(u) * total(v)))),
                    TERMWISE,
                    by=[0 <= v, 0 < total(u), 0 < total(v), gap],
                    of_any=[total(u), total(v), apart],
                ),
                only(split, 0 < total(u), 0 < total(v)),
            ],
        ),
    ]


def _resolvents() -> list[Lemma]:
    R, turned, discount = inv(eye(n) - c * S), inv(eye(n) - c * S.T), [0 <= S, 0 <= c, c < 1]
    return [
        _named("resolvent/rows", [0 <= R, R @ ones(n) == ones(n) / (1 - c)], given=[*discount, S @ ones(n) == 1]),
        _named(
            "resolvent/columns",
            [0 <= R, ones(n) @ R == ones(n) / (1 - c)],
            given=[*discount, ones(n) @ S == 1],
            steps=[
                use("resolvent/rows", S=S.T),
                have(R == turned.T),
                rewrite(R == turned.T),
                have(
                    (0 <= turned.T) & (ones(n) @ turned.T == ones(n) / (1 - c)),
                    by=[0 <= turned, turned @ ones(n) == ones(n) / (1 - c)],
                    of_any=[turned],
                ),
            ],
        ),
        _named("stochastic/stationary", v @ matrix_power(S, k) == v, given=[v @ S == v]),
    ]
