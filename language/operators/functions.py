"""Functions of one real number, which act on each entry of an array."""

from __future__ import annotations

import math
from collections.abc import Callable

from lemmata.language.chain_rule import Step, by_argument
from lemmata.language.conditions import nonzero
from lemmata.language.core.construct import make, nonnegative
from lemmata.language.core.expr import Expr, Like, Prop, value
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.core.operator import CONTINUOUS, Continuity, Operator, Role, declare
from lemmata.language.operators.shapes import like_first
from lemmata.language.printing.latex import entrywise

EVERYWHERE = None


def function(
    name: str,
    *,
    domain: tuple[Callable[[Expr], Prop], str] | None,
    continuity: Continuity,
    derivative: Callable[[Step], Expr],
    latex: str,
    bounds: tuple[float, float] = (-math.inf, math.inf),
) -> Callable[[Like], Expr]:
    """Declare a primitive, and return the function that a spec calls.

    `domain` is `EVERYWHERE`, or a pair: the condition on the argument under which there is a value, and only then,
    and the words for an argument that breaks it. The argument may be an array, and a comparison holds at every entry.
    `derivative` gives `s.g` times the slope, where `s.a` is the argument and `s.result` the function's value.
    """

    def asks(node: Node) -> list[tuple[Node, str]]:
        return [(domain[0](Expr(node.args[0])).node, domain[1])] if domain else []

    def apply(x: Like) -> Expr:
        return Expr(make(Op(name), value(x)))

    declare(name, Operator(
        takes=(Role.NUMBER,), entrywise=True, shape=like_first, sort=Kind.REAL, domain=asks, bounds=bounds,
        continuity=continuity, derivative=by_argument(derivative), text=name, latex=entrywise(latex),
    ))  # fmt: skip
    apply.__name__ = apply.__qualname__ = name
    apply.__doc__ = f"The function {name}, at each entry."
    return apply


exp: Callable[[Like], Expr] = function(
    "exp",
    domain=EVERYWHERE,
    continuity=CONTINUOUS,
    derivative=lambda s: s.g * s.result,
    latex=r"\exp",
    bounds=(0, math.inf),
)
log: Callable[[Like], Expr] = function(
    "log",
    domain=(lambda x: nonzero(x) if nonnegative(x.node) else x > 0, "the logarithm of a number that is not positive"),
    continuity=CONTINUOUS,
    derivative=lambda s: s.g / s.a,
    latex=r"\log",
)
normal_cdf: Callable[[Like], Expr] = function(
    "normal_cdf",
    domain=EVERYWHERE,
    continuity=CONTINUOUS,
    derivative=lambda s: s.g * exp(-(s.a**2) / 2) / (2 * Expr(make(Op.PI))) ** 0.5,
    latex=r"\Phi",
    bounds=(0, 1),
)
sin: Callable[[Like], Expr] = function(
    "sin", domain=EVERYWHERE, continuity=CONTINUOUS, derivative=lambda s: s.g * cos(s.a), latex=r"\sin", bounds=(-1, 1)
)
cos: Callable[[Like], Expr] = function(
    "cos", domain=EVERYWHERE, continuity=CONTINUOUS, derivative=lambda s: -s.g * sin(s.a), latex=r"\cos", bounds=(-1, 1)
)
