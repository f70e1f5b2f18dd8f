"""Limits, set well above real use. Past one, a claim is `inconclusive`, and says which."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from lemmata.language.core.errors import LimitError

MOST_ENTRIES = 20_000_000  # in one array
MOST_TERMS = 5_000_000  # in one sum, product or quantifier
MOST_BITS = 1_000_000  # in one exact number
MOST_SIZE_BITS = 1_000  # in the bound of a size, so that a float and any reader of JSON can hold it
MOST_NODES = 500_000  # in one claim
MOST_NODES_REPAIRED, MOST_WITNESS_REPAIRED = 3_000, 100_000  # operations and characters, where repairs are sought
MOST_NESTED_KINKS = 4_000  # ReLUs and other maxima inside one another
MOST_CASES = 50_000  # of one claim that `each` makes
MOST_HINTS = 100_000  # values that are read for one of a claim's `sizes`
MOST_POINT_ENTRIES, MOST_EXACT_ENTRIES = 4_200_000, 1_100_000  # in all the variables, as floats and exactly
MOST_FRAMES = 4_000  # on Python's stack: some hundreds of cases, connectives and binders inside one another


def check_entries(shape: Sequence[int]) -> None:
    if max((math.prod(shape), *shape)) > MOST_ENTRIES:
        size = " × ".join(str(n) if n < 10**15 else f"about 2^{n.bit_length()}" for n in shape)
        raise LimitError(f"an array of {size} entries is past the limit of {MOST_ENTRIES:,} entries")


def check_terms(count: int) -> None:
    if count > MOST_TERMS:
        size = f"{count:,}" if count < 10**15 else f"about 2^{count.bit_length()}"
        raise LimitError(f"a range of {size} terms is past the limit of {MOST_TERMS:,} terms")


def check_bits(bits: int) -> None:
    if bits > MOST_BITS:
        raise LimitError(f"an exact number is past the limit of {MOST_BITS:,} bits")


def bits_in(number: int | Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


class Budget:
    """A count of work that may still be done. It never reads the clock, so a result is the same on any machine."""

    __slots__ = ("exhausted", "left", "total")

    def __init__(self, total: int, exhausted: str) -> None:
        """`exhausted` is the message of the `LimitError` that ends the work."""
        self.total, self.left, self.exhausted = total, total, exhausted

    def afford(self, work: int) -> None:
        """End now if at least this much work lies ahead, and is more than is left."""
        if work > self.left:
            raise LimitError(self.exhausted)

    def spend(self, work: int = 1) -> None:
        self.left -= work
        if self.left < 0:
            raise LimitError(self.exhausted)
