"""An exact point: sizes, the variables' values, and a finite law for each random vector."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from flint import ctx, fmpq, fmpq_poly

from lemmata.language.core.errors import SpecError
from lemmata.language.core.literals import exact
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise
from lemmata.symbolic.kernel.evaluate.linalg import Array, array
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, Algebraic, Number


@dataclass(frozen=True)
class FiniteLaw:
    """`points[t]` has probability `weights[t]`. A symmetric law lists x and −x both."""

    points: Array
    weights: Array


@dataclass(frozen=True)
class Point:
    """A value is a rational or algebraic number, or an object array of them."""

    sizes: Mapping[str, int]
    values: Mapping[str, Value] = field(default_factory=dict)
    laws: Mapping[str, FiniteLaw] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        written: dict[str, Any] = {
            "sizes": {name: int(n) for name, n in self.sizes.items()},
            "values": {name: write(value) for name, value in self.values.items()},
        }
        if self.laws:
            written["laws"] = {
                name: {"points": write(law.points), "weights": write(law.weights)} for name, law in self.laws.items()
            }
        return written

    @staticmethod
    def from_json(written: Mapping[str, Any]) -> Point:
        if not all(type(n) is int for n in written["sizes"].values()):
            raise SpecError(f"sizes must be integers, and these are {written['sizes']}")
        laws = {
            name: FiniteLaw(read(law["points"]), read(law["weights"])) for name, law in written.get("laws", {}).items()
        }
        return Point(dict(written["sizes"]), {name: read(value) for name, value in written["values"].items()}, laws)

    def __reduce__(self) -> tuple[Any, ...]:
        return Point.from_json, (self.to_json(),)


def write(value: Value) -> Any:
    """Exact numbers as nested lists of strings. An irrational one is `{"poly": ..., "interval": ...}`."""
    written = entrywise(_write_number, value)
    return written.tolist() if isinstance(written, np.ndarray) else written


def _write_number(x: Number) -> Any:
    if not isinstance(x, Algebraic):
        return str(fmpq(x))
    others = [root for root, _ in numbers.real_roots(x.polynomial) if not numbers.same(root, x)]
    scale = 1
    while True:
        with ctx.workprec(64 + 4 * scale.bit_length() + x.polynomial.numer().height_bits()):
            low = fmpq(numbers.floor(x * scale), scale)
        ends = [low, low + fmpq(1, scale)]
        if not any(_between(root, ends) for root in others):
            return {"poly": [str(c) for c in x.polynomial.numer().coeffs()], "interval": [str(end) for end in ends]}
        scale *= 10


def _between(x: Number, ends: list[Number]) -> bool:
    return numbers.order(ends[0], x) <= 0 <= numbers.order(ends[1], x)


def read(written: Any) -> Value:
    """The inverse of `write`. It also takes Python's and NumPy's numbers, as a spec would."""
    if hasattr(written, "tolist"):
        written = written.tolist()
    if not isinstance(written, list | tuple):
        return _read_number(written)
    items = [read(item) for item in written]
    shapes = {getattr(item, "shape", ()) for item in items}
    if len(shapes) > 1:
        raise SpecError("the rows of an array must all have one length")
    return np.stack(items) if shapes - {()} else array(items, [len(items)])


def _read_number(written: Any) -> Number:
    if isinstance(written, Algebraic | fmpq):
        return written
    if isinstance(written, Mapping):
        polynomial, ends = fmpq_poly(list(read(written["poly"]))), list(read(written["interval"]))
        roots = [root for root, _ in numbers.real_roots(polynomial) if _between(root, ends)]
        if len(roots) != 1:
            raise SpecError(f"the interval must hold one root of the polynomial, and holds {len(roots)}")
        return roots[0]
    if isinstance(written, str):
        try:  # FLINT reads integers of any length, where Python stops at 4,300 digits
            return fmpq(written) if re.fullmatch(r"-?\d+(/\d+)?", written) else numbers.rational(Fraction(written))
        except (ValueError, ZeroDivisionError):
            raise SpecError(f'{written!r} is not a number such as "3", "-1/2" or "0.25"') from None
    return fmpq(written) if isinstance(written, RATIONAL) else numbers.rational(exact(written))
