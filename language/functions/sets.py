"""Particular convex sets, and projections onto sets."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.conditions import to_have_value
from lemmata.language.core.construct import TRUE, make
from lemmata.language.core.expr import DEFINED, Expr, Like, Prop, expr, name_as, value, whole
from lemmata.language.core.node import Op
from lemmata.language.core.operator import Shape
from lemmata.language.functions.application import abstraction, called, inner, point
from lemmata.language.functions.classes import scalar
from lemmata.language.functions.terms import MEMBERSHIP, ConvexSet, defined_on, one_set
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import mask, maximum, minimum, relu
from lemmata.language.vocabulary.folds import Max, cases
from lemmata.language.vocabulary.matrices import norm


def _particular(key: str, shape: Shape, nearest: Callable[[Expr], Expr], *operands: Expr) -> ConvexSet:
    return ConvexSet.of(name_as(key, abstraction(shape, nearest), *(each.node for each in operands), total=True))


def _only_if(operand: Expr, not_empty: Callable[[Expr], Prop]) -> Expr:
    """The operand, without a value where it would make the set empty."""
    plain = operand.node.args[0] if operand.node.op is Op.NEEDS else operand.node
    for core in (plain, operand.node):
        checked = make(Op.NEEDS, core, not_empty(Expr(core)).node, data="the set is empty")
        if checked is operand.node:
            break
    return Expr(checked)


def space(*shape: Like) -> ConvexSet:
    """All arrays of this shape."""
    lengths = tuple(whole(value(n)) for n in shape)
    return _particular("space", lengths, lambda x: x, *map(Expr, lengths))


def ball(n: Like, radius: Like = 1) -> ConvexSet:
    """The vectors of length n whose Euclidean norm is at most the radius."""
    length, r = whole(value(n)), _only_if(Expr(scalar(radius)), lambda r: 0 <= r)
    return _particular(
        "ball", (length,), lambda x: cases((norm(x) <= r, x), otherwise=r * x / norm(x)), Expr(length), r
    )


def box(lo: Like, hi: Like) -> ConvexSet:
    """The points between lo and hi at every entry. A scalar stands for itself at every entry."""
    low = expr(lo)
    high = _only_if(expr(hi), lambda high: low <= high)
    return _particular("box", (high - low).node.shape, lambda x: minimum(maximum(x, low), high), low, high)


def simplex(n: Like) -> ConvexSet:
    """The vectors of length n whose entries are at least 0 and add up to 1."""
    length = _only_if(Expr(whole(value(n))), lambda n: 1 <= n)

    def nearest(x: Expr) -> Expr:
        def level(i: Expr) -> Expr:
            """What each entry from x[i] up must lose for them to add up to 1."""
            kept = 1 - mask(x[i] - x)
            return (kept @ x - 1) / total(kept)

        return relu(x - Max(0, x.shape[0] - 1, level))

    return _particular("simplex", length.node.args[:1], nearest, length)


def half_space(normal: Like, offset: Like) -> ConvexSet:
    """The points x with ⟨normal, x⟩ ≤ offset."""
    a, b = _only_if(expr(normal), lambda a: 0 < inner(a, a)), Expr(scalar(offset))
    return _particular("half_space", a.node.shape, lambda x: x - relu(inner(a, x) - b) / inner(a, a) * a, a, b)


DEFINED.update(space=space, ball=ball, box=box, simplex=simplex, half_space=half_space)
MEMBERSHIP.update(
    space=lambda x, *_: x == x if x.node.doubtful or to_have_value(x.node) else Prop(TRUE),
    ball=lambda x, n, r: norm(x) <= r,
    box=lambda x, low, high: (low <= x) & (x <= high),
    simplex=lambda x, n: (0 <= x) & (total(x) == 1),
    half_space=lambda x, a, b: inner(a, x) <= b,
)


@defined_on(value, one_set)
def _project(x: Expr, C: ConvexSet) -> Expr:
    return Expr(called(C.node, x.node))


def project(x: Like, C: ConvexSet) -> Expr:
    """The point of the set that is nearest to x."""
    return _project(point(x, one_set(C).shape), ConvexSet.of(one_set(C, value(x).shape)))
