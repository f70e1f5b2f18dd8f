"""Quotients of polynomials with rational coefficients, in lowest terms."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import check_bits

MOST_GENERATORS, MOST_TERMS, HIGHEST_DEGREE = 40, 400, 64
RING = fmpq_mpoly_ctx.get(("g", MOST_GENERATORS), "lex")


def fraction(c: Any) -> Fraction:
    return Fraction(int(c.p), int(c.q))


@lru_cache(maxsize=4096)
def _factored(r: Ratio) -> tuple[Fraction, list[tuple[Ratio, int]]]:
    (c, above), (d, below) = r.top.factor(), r.bottom.factor()
    return fraction(c / d), [(Ratio(p), sign * int(e)) for sign, each in ((1, above), (-1, below)) for p, e in each]


class Ratio:
    """The denominator's first coefficient is 1, so equal ratios have equal parts."""

    def __init__(self, top: fmpq_mpoly | int | Fraction, bottom: fmpq_mpoly | None = None) -> None:
        top = top if isinstance(top, fmpq_mpoly) else RING.constant(fmpq(top.numerator, top.denominator))
        bottom = RING.constant(1) if bottom is None else bottom
        if bottom.is_zero():
            raise ZeroDivisionError("a divisor is always 0")
        if any(len(p) > MOST_TERMS or p.total_degree() > HIGHEST_DEGREE for p in (top, bottom)):
            raise LimitError("a rational function is too large")
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    def __add__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.bottom, self.bottom * other.top)

    def __pow__(self, e: int) -> Ratio:
        if (c := self.number) is not None:
            check_bits(abs(e) * ((c.numerator * c.denominator).bit_length() - 1))
            return Ratio(c**e)
        power = Ratio(1)
        for _ in range(abs(e)):
            power = power * self if e > 0 else power / self
        return power

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ratio) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    @cached_property
    def text(self) -> str:
        return f"({self.top})/({self.bottom})"

    @cached_property
    def number(self) -> Fraction | None:
        constant = self.top.is_constant() and self.bottom.is_constant()
        return fraction(self.top.leading_coefficient()) if constant else None

    @cached_property
    def factors(self) -> tuple[Fraction, list[tuple[Ratio, int]]]:
        """A number, and powers of irreducible polynomials, whose product it is."""
        return _factored(self)

    @cached_property
    def terms(self) -> list[tuple[Fraction, dict[int, int]]]:
        """Each coefficient of the numerator, with the exponents of the generators that it multiplies."""
        return [(fraction(c), {k: int(e) for k, e in enumerate(powers) if e}) for powers, c in self.top.terms()]

    def pieces(self) -> Iterator[tuple[Fraction, Ratio]]:
        """Multiples of monomials, and of monomials over the denominator, whose sum it is."""
        whole, rest = divmod(self.top, self.bottom)
        for part, bottom in ((whole, None), (rest, self.bottom)):
            yield from ((fraction(c), Ratio(RING.term(1, powers), bottom)) for powers, c in part.terms())
