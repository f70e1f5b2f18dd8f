"""Rational functions of unknowns, and sign conditions on them.

An unknown is an entry of a variable, or stands for something that is no polynomial, such as a ReLU's mask. What is
known of the latter is kept as axioms, each of which can be met whatever values the variables take.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, NoValue, Number

MOST_PRODUCTS = 4_000_000  # of terms, in all multiplications together


class OutOfRoomError(Exception):
    """FLINT fixes the number of unknowns in advance, and more are needed."""


@dataclass(frozen=True, eq=False)
class Test:
    """0 == p, 0 <= p or 0 < p."""

    op: Op
    polynomial: fmpq_mpoly


class Ring:
    """The unknowns of one expansion. A later one ranks higher, so that it leads in the equation that defines it."""

    def __init__(self, room: int, products: int = MOST_PRODUCTS) -> None:
        self.context = fmpq_mpoly_ctx.get(("x", room), "lex")
        self.room, self.budget = room, Budget(products, "the polynomials are too large to expand")
        self.one = self.context.constant(1)
        self.unknowns: dict[Hashable, Ratio] = {}
        self.sources: dict[int, frozenset[int]] = {}  # by position: the variables' entries that it depends on
        self.integers: set[int] = set()
        self.axioms: dict[int, list[Any]] = {}  # by position
        self.indicators: dict[int, Any] = {}  # by position: the formula that is true where it is 1, and not 0
        self.rewrites: dict[int, list[fmpq_mpoly]] = {}  # by position: axioms p == 0 that lead with that unknown

    def unknown(self, key: Hashable, of: Iterable[fmpq_mpoly] | None = None) -> tuple[Ratio, bool]:
        """The unknown for a key, and whether it is new. `of` is what it is a function of, unless it is free."""
        if key in self.unknowns:
            return self.unknowns[key], False
        position = self.room - 1 - len(self.unknowns)
        if position < 0:
            raise OutOfRoomError
        self.unknowns[key] = Ratio(self, self.context.gen(position), self.one)
        inputs = [position] if of is None else [s for p in of for k in used(p) for s in self.sources[k]]
        self.sources[position] = frozenset(inputs)
        return self.unknowns[key], True

    def multiply(self, p: fmpq_mpoly, q: fmpq_mpoly) -> fmpq_mpoly:
        self.budget.spend(len(p) * len(q))
        return p * q

    def ratio(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Number:
        """top/bottom in lowest terms, and a plain rational if it is constant."""
        if not bottom.is_one():
            common = top.gcd(bottom)
            common *= (bottom / common).leading_coefficient()
            top, bottom = top / common, bottom / common
        if bottom.is_one() and is_constant(top):
            return fmpq(0) if top.is_zero() else top.leading_coefficient()
        return Ratio(self, top, bottom)

    def parts(self, x: Number) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        return (x.top, x.bottom) if isinstance(x, Ratio) else (self.context.constant(x), self.one)

    def simplified(self, p: fmpq_mpoly) -> fmpq_mpoly:
        """The same function, rewritten by the axioms: a mask's square is the mask."""
        done: set[int] = set()
        while pending := self.rewrites and [k for k in used(p) if k in self.rewrites and k not in done]:
            done.add(pending[0])
            for relation in self.rewrites[pending[0]]:
                self.budget.spend(len(p) // 4)  # through many layers of masks, this is most of the work
                p = p % relation
        return p


def is_constant(p: fmpq_mpoly) -> bool:
    """FLINT's own test reads every exponent."""
    return p.is_zero() or (len(p) == 1 and p == p.leading_coefficient())


def used(p: fmpq_mpoly) -> list[int]:
    """The positions of the unknowns in a polynomial, latest first."""
    return [] if p.is_zero() else list(itertools.compress(itertools.count(), p.degrees()))


class Ratio:
    """A quotient of polynomials. Where the expression that it came from has a value, `bottom` is not 0."""

    __slots__ = ("bottom", "ring", "top")

    def __init__(self, ring: Ring, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        self.ring, self.top, self.bottom = ring, top, bottom

    @property
    def position(self) -> int:
        """Which unknown this is, if it is one."""
        return used(self.top)[0]

    def __add__(self, other: Number) -> Number:
        if isinstance(other, RATIONAL):
            return Ratio(self.ring, self.top + self.bottom * other, self.bottom) if other else self
        if self.bottom is other.bottom or self.bottom == other.bottom:
            return self.ring.ratio(self.top + other.top, self.bottom)
        times = self.ring.multiply
        return self.ring.ratio(
            times(self.top, other.bottom) + times(other.top, self.bottom), times(self.bottom, other.bottom)
        )

    def __mul__(self, other: Number) -> Number:
        if isinstance(other, RATIONAL):
            return self if other == 1 else Ratio(self.ring, self.top * other, self.bottom) if other else 0
        top = self.ring.multiply(self.top, other.top)
        if self.bottom is other.bottom is self.ring.one:
            return Ratio(self.ring, top, self.bottom)
        return self.ring.ratio(top, self.ring.multiply(self.bottom, other.bottom))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Ratio:
        return Ratio(self.ring, -self.top, self.bottom)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __repr__(self) -> str:
        return f"({self.top})/({self.bottom})"


def divide(x: Number, y: Number) -> Number:
    if isinstance(y, Ratio):
        return x * y.ring.ratio(y.bottom, y.top)
    if y == 0:
        raise NoValue("division by zero")
    return x * (1 / fmpq(y))
