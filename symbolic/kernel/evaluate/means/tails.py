"""Bounds on what an integrand contributes far from the origin.

Far out, one draw is the largest: it is r or -r in its own units, with r at least a radius, and no other exceeds r.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import arb

from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.means.integrands import RELU, Atom, atoms_in, certainly, draws_of, least, terms_of
from lemmata.symbolic.kernel.evaluate.numbers import Number, Undecided, ball

Order = tuple[arb, ...]  # k, b and q, for r**k exp(b r + q r**2)
TOO_FAST = "a mean is not shown to converge"
UNIT, EITHER = arb(0).union(1), arb(0, 1)
_BOUNDED = (arb(0),) * 3


def _order(k: Number = 0, b: Number = 0, q: Number = 0) -> Order:
    return ball(k), ball(b), ball(q)


def _falling(order: Sequence[arb], radius: int) -> tuple[arb, arb] | None:
    """A bound on the order at the radius, and a rate at which it falls from there on."""
    k, b, q = (x.upper() for x in order)
    rate = -(k.max(0) / radius + b + 2 * q * radius)
    return ((k * arb(radius).log() + b * radius + q * radius**2).exp(), rate) if q <= 0 and rate >= 0 else None


@dataclass(frozen=True)
class Growth:
    """At each r beyond the radius it is c r**k exp(b r + q r**2), for some numbers in these balls."""

    radius: int
    c: arb
    order: Order = _BOUNDED

    def __mul__(self, other: Growth) -> Growth:
        return Growth(self.radius, self.c * other.c, tuple(map(arb.__add__, self.order, other.order)))

    def over(self, order: Order) -> arb | None:
        """Its quotient by an order, if that is bounded."""
        gap = [*map(arb.__sub__, self.order, order)]
        if self.c.is_zero() or all(x.is_zero() for x in gap):
            return self.c
        return self.c * UNIT * found[0] if (found := _falling(gap, self.radius)) else None

    def __add__(self, other: Growth) -> Growth:
        if other.c.is_zero():
            return self
        for large, small in ((other, self), (self, other)):
            if (c := small.over(large.order)) is not None:
                return Growth(self.radius, large.c + c, large.order)
        c = self.c + other.c if self.c * other.c > 0 else (abs(self.c) + abs(other.c)) * EITHER
        return Growth(self.radius, c, tuple(map(arb.union, self.order, other.order)))


def _function(atom: Atom, x: Growth) -> Growth:
    op, radius, c = atom.op, x.radius, x.c
    if op == RELU:
        return Growth(radius, c if c > 0 else arb(0) if c < 0 else UNIT * c.abs_upper(), x.order)
    if op is Op.STEP:
        return Growth(radius, arb(1) if c > 0 else arb(0) if c <= 0 else UNIT)
    if op is Op.EXP:
        if (bounded := x.over(_BOUNDED)) is not None:
            return Growth(radius, bounded.exp())
        for degree, part in ((1, "b"), (2, "q")):
            if (slope := x.over(_order(degree))) is not None:
                return Growth(radius, arb(1), _order(**{part: slope}))
        if c < 0:
            return Growth(radius, UNIT)
    if op in (Op.LOG, Op.POW):
        if not (c > 0 and all(part >= 0 for part in x.order)) and certainly(floor := least(*atom.args), 1):
            if op is Op.POW and certainly(atom.constant, -1):
                return Growth(radius, UNIT * ball(floor) ** ball(atom.constant))
            x = Growth(radius, c.abs_upper().union(ball(floor)), tuple(part.union(0) for part in x.order))
        (k, b, q), c = x.order, x.c
        if op is Op.LOG and c > 0:  # log r is between 0 and r
            return Growth(radius, c.log()) + Growth(radius, k * UNIT + b, _order(1)) + Growth(radius, q, _order(2))
        if op is Op.POW and (c > 0 or (c < 0 and numbers.same(atom.constant, -1)) or certainly(atom.constant, 1)):
            p = ball(atom.constant)
            return Growth(radius, UNIT * c.abs_upper() ** p if c.contains(0) else c**p, (k * p, b * p, q * p))
    if op in (Op.SIN, Op.COS, Op.NORMAL_CDF):
        return Growth(radius, EITHER)
    raise Undecided(TOO_FAST)


def _faces(integrand: Number, radius: int) -> Iterator[Growth]:
    """For each draw and each sign that it can have when it is the largest: the integrand times that draw's density."""
    known: dict[Atom, Growth] = {}

    def of(x: Number) -> Growth:
        terms = (math.prod(map(known.__getitem__, m), start=Growth(radius, ball(c))) for m, c in terms_of(x))
        return functools.reduce(Growth.__add__, terms)

    for largest in sorted(each for each in draws_of(integrand) if each.op != "uniform"):
        for side in (1, -1) if largest.op == "normal" else (1,):
            for atom in atoms_in(integrand):
                integrand.budget.spend(10)
                if atom.args:
                    known[atom] = _function(atom, of(*atom.args))
                else:
                    share = arb(side) if atom is largest else EITHER if atom.op == "normal" else UNIT
                    known[atom] = Growth(radius, share * ball(atom.constant).sqrt(), _order(int(atom.op != "uniform")))
            normal = Growth(radius, (2 * arb.pi()).rsqrt(), _order(q=-0.5))
            yield of(integrand) * (normal if largest.op == "normal" else Growth(radius, arb(1), _order(b=-1)))


def beyond(integrand: Number, radius: int) -> arb:
    """A bound on the mean of its absolute value over where some unbounded draw is past the radius."""
    total = arb(0)
    for face in _faces(integrand, radius):
        if not face.c.is_zero():
            if not (found := _falling(face.order, radius)):
                raise Undecided(TOO_FAST)
            total += abs(face.c) * found[0] / found[1]
    return total.upper()


def diverges(integrand: Number, radius: int = 1024) -> bool:
    """Whether it has one draw, and times its density is certainly no smaller than c/r on one side."""
    faces = ((face.c, *face.order) for face in _faces(integrand, radius))
    try:
        return len(draws_of(integrand)) == 1 and any(
            abs(c) > 0 and (q > 0 or (q >= 0 and (b > 0 or (b >= 0 and k >= -1)))) for c, k, b, q in faces
        )
    except Undecided:
        return False
