"""Rationals of any length as text. Python refuses past 4,300 digits, and that setting is not a library's to change."""

from __future__ import annotations

from fractions import Fraction

_SHORT = 2_000  # bits, which are fewer digits than the least limit that Python allows


def digits(number: int | Fraction) -> str:
    """What `str` would give."""
    if number.denominator > 1:
        return f"{digits(number.numerator)}/{digits(number.denominator)}"
    if number.numerator.bit_length() <= _SHORT:
        return str(number)
    from flint import fmpz

    return str(fmpz(number.numerator))


def parsed(text: str) -> int | Fraction:
    """The inverse of `digits`."""
    if len(text) <= _SHORT // 4:
        value = Fraction(text)
    else:
        from flint import fmpz

        value = Fraction(*(int(fmpz(part)) for part in text.split("/")))
    return int(value) if value.denominator == 1 else value


def long_repr(data: object) -> str:
    """What `repr` would give, of a number or of tuples of them."""
    if isinstance(data, Fraction):
        return f"Fraction({digits(data.numerator)}, {digits(data.denominator)})"
    if not isinstance(data, tuple):
        return digits(data) if isinstance(data, int) else repr(data)
    if fields := getattr(data, "_fields", ()):
        return f"{type(data).__name__}({', '.join(f'{k}={long_repr(x)}' for k, x in zip(fields, data, strict=True))})"
    return f"({', '.join(map(long_repr, data))}{',' * (len(data) == 1)})"
