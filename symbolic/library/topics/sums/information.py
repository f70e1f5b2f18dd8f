"""Divergences between probability vectors, and the softmax."""

from __future__ import annotations

import math

from lemmata.language.chance.information import kl
from lemmata.language.core.expr import Expr, Prop, expr
from lemmata.language.vocabulary.arrays import eye, ones, total
from lemmata.language.vocabulary.entrywise import exp, log, mask, minimum, sqrt
from lemmata.language.vocabulary.folds import cases, entries
from lemmata.language.vocabulary.logic import forall, implies
from lemmata.language.vocabulary.matrices import logsumexp, norm, softmax
from lemmata.symbolic.kernel.lemma import A, D, Lemma, by_name, c, m, n, on, u, v, z
from lemmata.symbolic.library.steps import attained, case, fix, have, only, use
from lemmata.symbolic.library.topics.sums.averages import TERMWISE, a, b, i, j, k


def pinsker() -> Lemma:
    spread, gap = (2 * u + 4 * z) / 3, z - u - u * log(v)
    ratio = [0 < u[i], 0 < v[i], 0 < z[i]]
    divergence = z[i] - u[i] + u[i] * (log(u[i]) - log(z[i]))
    return by_name(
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


def _reaches(p: Expr, q: Expr) -> Prop:
    """What kl(p, q) needs to have a value."""
    return forall(0, p.shape[0] - 1, lambda t: implies(p[t] != 0, 0 < q[t]))


def divergences() -> list[Lemma]:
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
        by_name(
            "hellinger/overlap",
            le_cam,
            given=laws,
            steps=[
                *(have(each, by=laws) for each in sums),
                use("sums/cauchy-schwarz", u=(sqrt(u) - sqrt(v)) ** 2, v=(sqrt(u) + sqrt(v)) ** 2, z=abs(u - v)),
                have(le_cam, by=[*sums, apart**2 <= below * above], of_any=[below, above, overlap, apart**2]),
            ],
        ),
        by_name(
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
        by_name(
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
        by_name("pinsker/divergence", apart**2 / 2 <= kl(u, v), given=[0 <= u, 0 < v, *laws[2:]]),
        by_name(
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
        by_name(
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
        by_name(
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
        by_name(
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
        by_name(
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
        by_name(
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
        by_name(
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


def of_softmax() -> list[Lemma]:
    P, Q, apart = softmax(u), softmax(v), norm(u - v, math.inf)
    moved, inner, one, top = norm(P - Q, 1), (P - Q) @ (u - v), norm(v, 1), norm(v, math.inf)
    there, back = total(P * log(Q / P)), total(Q * log(P / Q))
    pinsker = [there <= -(moved**2) / 2, back <= -(moved**2) / 2]
    halves = [2 * norm(P - Q) ** 2 <= moved**2, moved**2 <= inner, inner <= norm(P - Q) * norm(u - v)]
    return [
        by_name(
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
        by_name(
            "softmax/cocoercive",
            moved**2 <= inner,
            steps=[
                *(have(each, by=[]) for each in [there + back == -inner, total(P) == 1, total(Q) == 1, 0 < P, 0 < Q]),
                *(have(each, by=[total(P) == 1, total(Q) == 1, 0 < P, 0 < Q], of_any=[P, Q]) for each in pinsker),
                have(moved**2 <= inner, by=[*pinsker, there + back == -inner], of_any=[there, back, inner, moved**2]),
            ],
        ),
        by_name(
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
        by_name("softmax/logarithm", [norm(log(P) - log(Q), math.inf) <= 2 * apart, kl(P, Q) <= 2 * apart]),
        by_name(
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
        by_name(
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
        by_name(
            "softmax/margin",
            1 / (1 + (n - 1) * exp(c)) <= P[k],
            given=[k <= n - 1, forall(0, n - 1, lambda t: implies(t != k, u[t] - u[k] <= c))],
            steps=[
                have(each := total(exp(u - u[k])) <= (peaked := total(exp(c) + (1 - exp(c)) * eye(n)[k])), TERMWISE),
                have(peaked == 1 + (n - 1) * exp(c), by=[]),
                only(each, peaked == 1 + (n - 1) * exp(c), 0 < total(exp(u - u[k]))),
            ],
        ),
        by_name(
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
