"""The normal form of scalars: rational functions of real scalars, whose denominators are known not to be 0."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TypeVar

from flint import fmpq_mpoly

from lemmata.language.core.errors import LimitError
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import OutOfRoomError, Ratio, Ring, divide, used
from lemmata.symbolic.kernel.goals import Rejected

ROOM, MOST_PRODUCTS = 96, 300_000  # unknowns, and products of terms

K = TypeVar("K", bound=Hashable)


def is_zero(c: Number) -> bool:
    return not isinstance(c, Ratio) and bool(c == 0)


def add_to(total: dict[K, Number], terms: Iterable[tuple[K, Number]]) -> dict[K, Number]:
    """Add terms to a linear combination, in place."""
    for key, c in terms:
        total[key] = total[key] + c if key in total else c
        if is_zero(total[key]):
            del total[key]
    return total


def coprime_part(p: fmpq_mpoly, others: Iterable[fmpq_mpoly]) -> fmpq_mpoly:
    """The polynomial without the factors that it shares with any of the others."""
    for other in others:
        while not p.is_zero() and not (common := p.gcd(other)).is_constant():
            p = p / common
    return p


class Coefficients(Ring):
    def __init__(self) -> None:
        super().__init__(ROOM, MOST_PRODUCTS)
        self.nonzeros: list[fmpq_mpoly] = []
        self.positives: set[int] = set()  # of unknowns, by position

    def symbol(self, key: Hashable) -> Ratio:
        try:
            return self.unknown(key)[0]
        except OutOfRoomError:
            raise LimitError("there are too many scalars") from None

    def note_nonzero(self, c: Number) -> None:
        if isinstance(c, Ratio) and not self.is_nonzero(c):
            self.nonzeros.append(c.top)

    def doubtful(self, p: fmpq_mpoly) -> fmpq_mpoly:
        """The polynomial, which must not be the zero polynomial, without factors that are known not to be 0."""
        p = coprime_part(p, [*self.nonzeros, *(self.context.gen(k) for k in used(p) if k in self.positives)])
        one_sign = len({c > 0 for c in p.coeffs()}) == 1
        return self.one if one_sign and self.positives.issuperset(used(p)) else p

    def is_nonzero(self, c: Number) -> bool:
        return bool(self.doubtful(c.top).is_constant()) if isinstance(c, Ratio) else not is_zero(c)

    def inverse(self, c: Number) -> Number:
        if not self.is_nonzero(c):
            raise Rejected("a divisor may be 0")
        return divide(1, c)
