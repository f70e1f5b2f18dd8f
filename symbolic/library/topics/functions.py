"""Lemmas about convex functions."""

from __future__ import annotations

from lemmata.language.core.expr import Expr
from lemmata.language.functions.application import inner
from lemmata.language.functions.classes import convex, length, lipschitz_continuous, smooth, smooth_above, square
from lemmata.language.functions.minimisers import prox
from lemmata.language.functions.sets import project
from lemmata.language.functions.terms import ConvexSet, Function, function
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import exp, log
from lemmata.language.vocabulary.logic import forall
from lemmata.language.vocabulary.matrices import norm, sigma_max
from lemmata.language.vocabulary.variables import Array, Real, Vector
from lemmata.symbolic.kernel.convexity import SCALAR
from lemmata.symbolic.kernel.lemma import A, C, Lemma, c, n, u, v


def log_sum_exp(size: Expr) -> Function:
    x = Vector("x", size)
    return function(x, log(total(exp(x))))


def lemmas() -> list[Lemma]:
    return [*_of_formulas(), *_of_operators("", n), *_of_operators(SCALAR)]


def _of_operators(form: str, *shape: Expr) -> list[Lemma]:
    f, over, L, t = Function("f", *shape), ConvexSet("C", *shape), Real("L"), Real("t")
    x, y = Array("x", *shape), Array("y", *shape)
    apart = length(x - y)
    return [
        Lemma("smooth/gradient" + form, length(f.grad(x) - f.grad(y)) <= L * apart, given=[smooth(f, L)]),
        Lemma(
            "smooth/cocoercive" + form,
            t * square(f.grad(x) - f.grad(y)) <= inner(f.grad(x) - f.grad(y), x - y),
            given=[convex(f), smooth(f, 1 / t), 0 < t],
        ),
        Lemma("projection/nonexpansive" + form, length(project(x, over) - project(y, over)) <= apart),
        Lemma("prox/nonexpansive" + form, length(prox(f, x, t) - prox(f, y, t)) <= apart, given=[convex(f), 0 < t]),
    ]


def _of_formulas() -> list[Lemma]:
    f, mass = log_sum_exp(n), total(exp(u))
    norms = [("norm", norm, u, v), ("frobenius", norm, A, C), ("spectral", sigma_max, A, C)]
    return [
        *(
            Lemma(
                f"convex/{name}",
                size(c * a + (1 - c) * b) <= c * size(a) + (1 - c) * size(b),
                given=[0 <= c, c <= 1],
                steps=[
                    size(c * a) == c * size(a),
                    size((1 - c) * b) == (1 - c) * size(b),
                    size(c * a + (1 - c) * b) <= size(c * a) + size((1 - c) * b),
                ],
            )
            for name, size, a, b in norms
        ),
        Lemma("norms/difference", abs(norm(u) - norm(v)) <= norm(u - v), late=True),
        Lemma(
            "log-sum-exp",
            [convex(f), smooth_above(f, 1)],
            steps=[
                forall(u, 0 < mass),
                forall(u, forall(v, 0 <= total(exp(u) * (v - exp(u) @ v / mass) ** 2))),
                forall(u, forall(v, total(exp(u) * v * v) <= mass * norm(v) ** 2)),
            ],
        ),
        Lemma(
            "log-sum-exp/lipschitz",
            lipschitz_continuous(f, 1),
            steps=[forall(u, 0 < mass), forall(u, total(exp(u) * exp(u)) <= mass * total(exp(u)))],
        ),
    ]
