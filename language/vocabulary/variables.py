"""Sizes, variables and constants."""

from __future__ import annotations

import operator
import re

from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError, checked_name
from lemmata.language.core.expr import Expr, Like, expr, value, whole
from lemmata.language.core.node import Op, SizeInfo

pi = Expr(make(Op.PI))


def _names(text: str) -> list[str]:
    """The words between spaces and commas. Those inside braces, as in `d_{i, j}`, separate nothing."""
    return re.findall(r"(?:\{[^{}]*\}|[^\s,])+", text)


def Size(name: str, min: int = 1, max: int | None = None) -> Expr:
    """An integer from `min` to `max`, over which the claim ranges."""
    least, most = operator.index(min), None if max is None else operator.index(max)
    if least < 0 or (most is not None and most < least):
        raise SpecError(f"the size {name} needs 0 <= min <= max, and has min={min}, max={max}")
    if len(_names(checked_name(name))) > 1:
        raise SpecError(f"Size makes one size, and {name!r} names several; write lm.sizes({name!r})")
    return Expr(make(Op.SIZE, data=SizeInfo(name, least, most)))


def sizes(names: str, min: int = 1, max: int | None = None) -> tuple[Expr, ...]:
    """One size for each of the names, which spaces or commas separate."""
    return tuple(Size(name, min, max) for name in _names(names))


def Array(name: str, *shape: Like) -> Expr:
    """A real array of any shape. `A[i]` is a slice of it."""
    return Expr(make(Op.VAR, *[whole(value(n)) for n in shape], data=checked_name(name)))


def Real(name: str) -> Expr:
    """A real number."""
    return Array(name)


def Vector(name: str, n: Like) -> Expr:
    """A real vector of length `n`."""
    return Array(name, n)


def Matrix(name: str, n: Like, m: Like) -> Expr:
    """A real matrix of `n` rows and `m` columns."""
    return Array(name, n, m)


def constant(numbers: Like) -> Expr:
    """A number, a nested list or an array as an expression, for where Python would otherwise do the arithmetic."""
    return expr(numbers)
