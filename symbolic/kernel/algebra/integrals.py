"""The mean of yᵏ exp(t y) over an interval, where y is standard normal, uniform or exponential."""

from __future__ import annotations

import functools
import math

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import BINDS, Node, Op, walk
from lemmata.language.operators.functions import normal_cdf
from lemmata.language.vocabulary.entrywise import exp, maximum, minimum, sqrt
from lemmata.language.vocabulary.variables import pi
from lemmata.symbolic.kernel.algebra.powers import UNIT, Monomial, Poly, added, less, number, scaled, split, written
from lemmata.symbolic.kernel.algebra.scalars import Scalars
from lemmata.symbolic.kernel.algebra.signs import POSITIVE

FAMILIES = ("normal", "uniform", "exponential")
HIGHEST_POWER = 24


def moment(scalars: Scalars, family: str, y: Node, m: Monomial, ends: tuple[Expr, ...] = ()) -> Poly | None:
    """The mean of a product, counted where y is below all the `ends`. None unless it has this form piece by piece."""
    scalars.budget.spend(100)
    product = written({m: 1})
    for kink in walk([product], lambda node: () if node.op in BINDS else node.args):
        if (kink.op is Op.STEP or kink.key == "abs") and not kink.shape and y.data.level in kink.loose:
            return _by_pieces(scalars, family, y, product, kink, ends)
    k, t = 0, number(0)
    for atom, e in m:
        if atom is y and e in range(HIGHEST_POWER):
            k = int(e)
        elif atom.op is Op.EXP and (line := _affine(scalars.normal(atom.args[0]), y)) and not line[1]:
            t = added(t, scaled(line[0], e))
        else:
            return None
    end = functools.reduce(minimum, ends) if ends else None
    if family == "normal":
        return scalars.normal(_normal(k, Expr(written(t)), end).node)
    rate = t if family == "uniform" else less(t, UNIT)
    if family == "uniform":
        end = expr(1) if end is None else minimum(end, 1)
    sign = scalars.sign(rate, want=True) if rate else POSITIVE
    if abs(sign) < POSITIVE or (end is None and sign > 0):
        return None
    return scalars.normal(_from_zero(k, Expr(written(rate)) if rate else None, end).node)


def _by_pieces(scalars: Scalars, family: str, y: Node, term: Node, kink: Node, ends: tuple[Expr, ...]) -> Poly | None:
    """On each side of the point where its argument is 0, a step is constant and an absolute value is affine."""
    inner = kink.args[-1]
    if not (line := _affine(scalars.normal(inner), y)) or abs(sign := scalars.sign(line[0], want=True)) < POSITIVE:
        return None
    sides = (ZERO, ONE) if kink.op is Op.STEP else (make(Op.NEG, inner), inner)
    doubts = scalars.doubts
    below, above = (scalars.normal(substitute(term, {kink: side})) for side in sides[:: 1 if sign > 0 else -1])
    if scalars.doubts > doubts:  # a piece may have probability 0, and the term no value there
        return None
    root, parts = -Expr(written(line[1])) / Expr(written(line[0])), []
    for piece, limits in ((above, ends), (less(below, above), (*ends, root))):
        for m, c in piece.items():
            if (found := moment(scalars, family, y, split(m, y)[1], limits)) is None:
                return None
            parts.append(scalars.times({split(m, y)[0]: c}, found))
    return added(*parts)


def _affine(p: Poly, y: Node) -> tuple[Poly, Poly] | None:
    """Its slope and its value at 0."""
    parts = [(*split(m, y), c) for m, c in p.items()]
    if any(moving not in ((), ((y, 1),)) for _, moving, _ in parts):
        return None
    return {m: c for m, moving, c in parts if moving}, {m: c for m, moving, c in parts if not moving}


def _normal(k: int, t: Expr, end: Expr | None) -> Expr:
    """By parts, since y times the density is minus its derivative."""
    lower, found = expr(0), exp(t**2 / 2) * (1 if end is None else normal_cdf(end - t))
    for j in range(k):
        edge = 0 if end is None else end**j * exp(t * end - end**2 / 2) / sqrt(2 * pi)
        lower, found = found, t * found + j * lower - edge
    return found


def _from_zero(k: int, rate: Expr | None, end: Expr | None) -> Expr:
    """The integral of yᵏ exp(rate y) from 0 to the end, if that is positive. A rate of 0 is None."""
    if end is None:
        return math.factorial(k) / (-expr(rate)) ** (k + 1)
    end = maximum(end, 0)
    if rate is None:
        return end ** (k + 1) / (k + 1)
    found = (exp(rate * end) - 1) / rate
    for j in range(1, k + 1):
        found = (end**j * exp(rate * end) - j * found) / rate
    return found
