"""Matrices whose rows have small sums, as those of Markov chains do."""

from __future__ import annotations

import functools
import math

from lemmata.language.core.expr import Expr
from lemmata.language.vocabulary.arrays import eye, ones, total
from lemmata.language.vocabulary.entrywise import sign
from lemmata.language.vocabulary.folds import Max, Product, entries
from lemmata.language.vocabulary.logic import forall, invertible
from lemmata.language.vocabulary.matrices import inv, matrix_power, norm
from lemmata.language.vocabulary.variables import Matrix, Size
from lemmata.symbolic.kernel.algebra.unfold import new_integer
from lemmata.symbolic.kernel.lemma import Lemma, S, by_name, c, n, v
from lemmata.symbolic.library.steps import at, attained, fix, have, only, rewrite, rule, use
from lemmata.symbolic.library.topics.sums.averages import TERMWISE, i, j, k


def matrices() -> list[Lemma]:
    kernel, I = Matrix("Z′1", n, n), eye(n)  # as the rule `injective` names it
    column, largest = entries(n, lambda t: kernel[t, j]), abs(kernel[k, j])
    terms = abs(S[k]) * largest + S[k] * column * sign(S[k, k] * kernel[k, j])
    moved = abs(I - S)[i] + I[i] * (abs(S[i, i]) - abs(1 - S[i, i]))
    powers, before = functools.partial(matrix_power, S), Product(1, Expr(new_integer("t′1")), lambda _: S)
    return [
        by_name(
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
        by_name(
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
        by_name("stochastic/powers", powers(k) @ ones(n) == ones(n), given=[S @ ones(n) == ones(n)]),
        by_name(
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


def resolvents() -> list[Lemma]:
    R, turned, discount = inv(eye(n) - c * S), inv(eye(n) - c * S.T), [0 <= S, 0 <= c, c < 1]
    return [
        by_name("resolvent/rows", [0 <= R, R @ ones(n) == ones(n) / (1 - c)], given=[*discount, S @ ones(n) == 1]),
        by_name(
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
        by_name("stochastic/stationary", v @ matrix_power(S, k) == v, given=[v @ S == v]),
    ]
