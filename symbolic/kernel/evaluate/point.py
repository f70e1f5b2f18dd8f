"""An exact point: sizes, values, a finite law for each unknown one, and a formula or a table for each function."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import ctx, fmpq, fmpq_poly

from lemmata.language.core.errors import SpecError
from lemmata.language.core.flat import dump
from lemmata.language.core.literals import exact
from lemmata.language.core.node import Node
from lemmata.language.validation import validated
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.complexes import joined, parted
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise
from lemmata.symbolic.kernel.evaluate.linalg import Array, array
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, Algebraic, Number
from lemmata.symbolic.kernel.evaluate.tables import Table

Named = Mapping[str, Any]
_ALWAYS_WRITTEN = ("sizes", "values")


@dataclass(frozen=True)
class FiniteLaw:
    """`points[t]` has probability `weights[t]`. A symmetric law lists x and −x both."""

    points: Array
    weights: Array


class Point:
    """For each kind of unknown in `FORMATS`, values by name. A number is rational or algebraic."""

    def __init__(
        self, sizes: Mapping[str, int], values: Named | None = None, laws: Named | None = None, **others: Named
    ) -> None:
        given = {"sizes": sizes, "values": values or {}, "laws": {} if laws is None else laws, **others}
        self.kinds: dict[str, Named] = {kind: given.get(kind, {}) for kind in FORMATS}
        self.sizes: Mapping[str, int] = sizes
        self.values: Mapping[str, Value] = self.kinds["values"]
        self.laws: Mapping[str, FiniteLaw] = self.kinds["laws"]
        self.functions: Mapping[str, Node | Table | list[Node] | list[Table]] = self.kinds["functions"]
        self.instances: Mapping[str, Value] = self.kinds["instances"]

    def having(self, **kinds: Named) -> Point:
        """The same point, with all the unknowns of these kinds replaced."""
        return Point(**self.kinds | kinds)

    def to_json(self) -> dict[str, Any]:
        written = {
            kind: {name: FORMATS[kind].write(value) for name, value in named.items()}
            for kind, named in self.kinds.items()
            if named or kind in _ALWAYS_WRITTEN
        }
        return written | {"values": joined(written["values"])}

    @staticmethod
    def from_json(written: Mapping[str, Any]) -> Point:
        if not all(type(n) is int for n in written["sizes"].values()):
            raise SpecError(f"sizes must be integers, and these are {written['sizes']}")
        written = {**written, "values": parted(written["values"])}
        kinds = (kind for kind in FORMATS if kind in written or kind in _ALWAYS_WRITTEN)
        return Point(**{kind: {name: FORMATS[kind].read(x) for name, x in written[kind].items()} for kind in kinds})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Point) and self.to_json() == other.to_json()

    def __repr__(self) -> str:
        return f"Point({self.to_json()})"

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


@functools.lru_cache(maxsize=256)  # the entries of a large array repeat
def _read_text(written: str) -> Number:
    try:  # FLINT reads integers of any length, where Python stops at 4,300 digits
        return fmpq(written) if re.fullmatch(r"-?\d+(/\d+)?", written) else numbers.rational(Fraction(written))
    except (ValueError, ZeroDivisionError):
        raise SpecError(f'{written!r} is not a number such as "3", "-1/2" or "0.25"') from None


def _read_number(written: Any) -> Number:
    if isinstance(written, str):
        return _read_text(written)
    if isinstance(written, Algebraic | fmpq):
        return written
    if isinstance(written, Mapping):
        polynomial, ends = fmpq_poly(list(read(written["poly"]))), list(read(written["interval"]))
        roots = [root for root, _ in numbers.real_roots(polynomial) if _between(root, ends)]
        if len(roots) != 1:
            raise SpecError(f"the interval must hold one root of the polynomial, and holds {len(roots)}")
        return roots[0]
    return fmpq(written) if isinstance(written, RATIONAL) else numbers.rational(exact(written))


def _write_function(f: Node | Table | list[Any]) -> Any:
    """A formula, a table, or a list of either for a family. `formula` and `theorem` are only for the reader."""
    if isinstance(f, list):
        return [*map(_write_function, f)]
    if isinstance(f, Node):
        return {"formula": repr(f), "expression": dump([f])}
    return {**{name: write(part) for name, part in vars(f).items() if part is not None}, "theorem": f.theorem}


def _read_function(written: Any) -> Any:
    if isinstance(written, list):
        return [*map(_read_function, written)]
    if "expression" not in written:
        return Table(**{part.name: read(written[part.name]) for part in fields(Table) if part.name in written})
    try:
        [formula] = validated(written["expression"])
    except SpecError as error:
        raise SpecError(f"the formula of a function {error}") from None
    return formula


class Format(NamedTuple):
    """How one kind of unknown is named in a message, and stored in a report."""

    noun: str
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


# It has the keys of `statement.UNKNOWNS`, and `instances`: values at which to try each `forall` over the reals.
FORMATS = {
    "sizes": Format("size", int, int),
    "values": Format("variable", write, read),
    "laws": Format(
        "random variable",
        lambda law: {"points": write(law.points), "weights": write(law.weights)},
        lambda law: FiniteLaw(read(law["points"]), read(law["weights"])),
    ),
    "functions": Format("function", _write_function, _read_function),
    "instances": Format("bound variable", write, read),
}
