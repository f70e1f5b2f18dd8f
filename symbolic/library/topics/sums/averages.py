"""Signs of sums, and the inequalities between means."""

from __future__ import annotations

import math

from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import exp, log, sqrt
from lemmata.language.vocabulary.folds import Max, Sum, cases
from lemmata.language.vocabulary.logic import forall, iff
from lemmata.language.vocabulary.matrices import norm
from lemmata.language.vocabulary.variables import Real, Size, Vector
from lemmata.symbolic.kernel.lemma import A, Lemma, by_name, c, m, n, u, v, z
from lemmata.symbolic.library.steps import Command, attained, case, fix, have, only, rewrite, rule, use

i, j, k = Size("i", min=0), Size("j", min=0), Size("k", min=0)
a, b = Real("a"), Real("b")
TERMWISE = rule("pointwise", which=0)


def signs() -> list[Lemma]:
    x, t = Vector("v", k), Real("t")
    empty = case(k == 0, rule("support", which=0, points=dump([])))
    pair = Sum(0, n - 1, lambda t: cases((t == i, v[t]), otherwise=0) + cases((t == j, v[t]), otherwise=0))
    return [
        by_name("sums/nonnegative", 0 <= total(x), given=[0 <= x], steps=[empty, TERMWISE]),
        by_name("sums/zero", total(x) == 0, given=[x == 0], steps=[empty, TERMWISE]),
        by_name("sums/positive", 0 < total(v), given=[0 < v], steps=[TERMWISE]),
        by_name(
            "sums/positive-entry", 0 < total(v), given=[0 <= v, k <= n - 1, 0 < v[k]], steps=[use("monotone-sums")]
        ),
        by_name("sums/bounded", total(v) <= n * c, given=[v <= c]),
        by_name("sums/absolute", abs(total(v)) <= total(abs(v))),
        by_name(
            "sums/two-entries",
            v[i] + v[j] <= total(v),
            given=[0 <= v, i <= n - 1, j <= n - 1, i != j],
            steps=[pair == v[i] + v[j], have(pair <= total(v), TERMWISE)],
        ),
        by_name(
            "sums/entry-below",
            v < total(v),
            given=[0 < v, 2 <= n],
            steps=[fix(i), case(i == 0, use("sums/two-entries", i=i, j=1)), use("sums/two-entries", i=i, j=0)],
        ),
        *(
            by_name(f"monotone/{name}", norm(u, order) <= c * norm(v, order), given=[0 <= c, abs(u) <= c * abs(v)])
            for name, order in [("one-norm", 1), ("norm", None), ("sup-norm", math.inf)]
        ),
        by_name("bounds/weak", 0 <= t, given=[0 <= t + c * (a - b), 0 <= c, a <= b]),
        by_name("bounds/strict", 0 < t, given=[0 < t + c * (a - b), 0 <= c, a <= b]),
        by_name("power/equal-exponents", a**b == a**c, given=[0 <= a, 0 < b, b == c]),
        by_name(
            "power/root",
            (a**b) ** c == a,
            given=[0 <= a, 0 < b, b * c == 1],
            steps=[
                case(a <= 0, a**b == 0, have((a**b) ** c == 0, by=[a**b == 0, 0 < c], of_any=[a**b])),
                rewrite(c == 1 / b),
                only(0 < a, 0 < b),
            ],
        ),
        by_name("log/tangent-at-one", log(a) <= a - 1, given=[0 < a]),
        by_name("monotone/exp", [iff(exp(a) <= exp(b), a <= b), iff(exp(a) < exp(b), a < b)]),
        by_name("monotone/log", [iff(log(a) <= log(b), a <= b), iff(log(a) < log(b), a < b)], given=[0 < a, 0 < b]),
    ]


def means() -> list[Lemma]:
    mass, logs = total(u), total(u * log(v))
    tangent = logs <= mass * (log(c) - 1) + total(z) / c
    rows = Sum(0, m - 1, lambda s: A[s])
    lengths = Sum(0, m - 1, lambda s: norm(A[s]))
    return [
        by_name(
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
        by_name(
            "jensen/tangent",
            a * total(u) <= total(u * v),
            given=[0 <= u, a + b * (z - c) <= v, total(u * z) == c * total(u)],
            steps=[have(total(u * (a + b * (z - c))) <= total(u * v), TERMWISE)],
        ),
        by_name(
            "log-sum/tangent",
            tangent,
            given=[0 <= u, 0 < v, u * v <= z, 0 < c],
            steps=[have(total(u * log(v)) <= total(u * (log(c) - 1) + z / c), TERMWISE)],
        ),
        by_name(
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
        by_name(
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


def hoelder() -> list[Lemma]:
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
        by_name(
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
        by_name(
            "hoelder",
            total(z) <= bound,
            given=[0 <= u, 0 <= v, 0 < a, 0 < b, a + b == 1, z <= u**a * v**b],
            steps=[0 <= U, 0 <= V, vanishing(u, a), vanishing(v, b), use("hoelder/positive-sums")],
        ),
    ]
