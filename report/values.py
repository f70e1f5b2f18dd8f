"""Exact numbers and arrays, as they are stored in a result, made ready to read."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from lemmata.language.printing.latex import matrix
from lemmata.language.printing.symbols import literal
from lemmata.symbolic.kernel.evaluate.complexes import is_complex, split

MOST_ENTRIES = 256
MOST_DIGITS = 120


class Formula(NamedTuple):
    latex: str
    text: str


class Tabular(Formula):
    """Its text is several lines, in columns."""


def shape_of(value: Any) -> tuple[int, ...]:
    return (len(value), *(shape_of(value[0]) if value else ())) if isinstance(value, list | tuple) else ()


def entry(value: Any, at: tuple[int, ...]) -> Any:
    """One entry. A number stands for an array full of it."""
    for k in at:
        value = value[k] if isinstance(value, list | tuple) else value
    return value


def formula(value: Any) -> Formula:
    """A number, or nested lists of them. A large array is left to the JSON report."""
    shape = shape_of(value)
    if not shape:
        return _number(value)
    if math.prod(shape) > MOST_ENTRIES:
        size = " × ".join(map(str, shape))
        return Formula(
            rf"\text{{({size.replace('×', 'by')} entries: see the JSON report)}}", f"({size} entries: see --json)"
        )
    items = [formula(item) for item in value]
    text = f"[{', '.join(item.text for item in items)}]"
    if len(shape) == 2 and all(shape) and shape != (1, 1):
        return Formula(matrix([[_cell(number) for number in row] for row in value]), text)
    if set(shape) == {1}:
        return Formula(f"[{items[0].latex.strip('[]')}]", text)
    opening, closing = (r"\left(", r"\right)") if len(shape) > 2 else "()"
    return Formula(opening + r",\ ".join(item.latex for item in items) + closing, text)


def _number(value: Any) -> Formula:
    if is_complex(value) and len(str(value)) <= 4 * MOST_DIGITS:
        return _complex(value)
    if isinstance(value, Mapping):
        return _root(value)
    text = str(value)
    if len(text) > MOST_DIGITS:
        return Formula(r"\text{(a long fraction)}", f"({len(text)} digits: see --json)")
    if match := re.fullmatch(r"(≈?)(-?[\d./]+)(?:e\+?(-?\d+))?", text):
        power = rf" \cdot 10^{{{match[3]}}}" if match[3] else ""
        return Formula((r"{\approx}" if match[1] else "") + match[2] + power, text)
    return Formula(literal(text), text)


def _complex(value: Any) -> Formula:
    """Without a part that is 0."""
    rough = isinstance(value, str) and value.startswith("≈")
    real, imag = split(value.removeprefix("≈") if rough else value)
    parts = [_number(real)] if real != "0" or imag == "0" else []
    if isinstance(imag, Mapping):
        root, plus = _root(imag), " + " * len(parts)
        parts.append(Formula(rf"{plus}{root.latex} \, \mathrm{{i}}", f"{plus}1j*({root.text})"))
    elif imag != "0":
        sign = "-" if imag.startswith("-") else "+" * len(parts)
        sign = f" {sign} " if parts else sign
        top, bar, bottom = imag.removeprefix("-").partition("/")
        factor = _number(top).latex * (top != "1") + r" \, " * ("e" in top)
        parts.append(Formula(rf"{sign}{factor}\mathrm{{i}}{bar}{bottom}", f"{sign}{top}j{bar}{bottom}"))
    latex, text = ("".join(column) for column in zip(*parts, strict=True))
    return Formula(r"{\approx}" * rough + latex, "≈" * rough + text)


def _cell(value: Any) -> str:
    """In a matrix there is room for a built-up fraction."""
    return re.sub(r"(?<![^- ])(\d*(?:\d|\\mathrm\{i\}))/(\d+)(?= [-+]|$)", r"\\frac{\1}{\2}", _number(value).latex)


def _root(value: Mapping[str, Any]) -> Formula:
    """An algebraic number, by its polynomial (coefficients ascending) and an interval that holds no other root."""
    terms = [(int(c), k) for k, c in enumerate(value["poly"]) if int(c)]
    written = "".join(
        f" {'-' if c < 0 else '+'} {abs(c) if abs(c) != 1 or not k else ''}{'t' * bool(k)}{f'^{{{k}}}' * (k > 1)}"
        for c, k in reversed(terms)
    ).removeprefix(" + ")
    low, high = (_number(end) for end in value["interval"])
    return Formula(
        rf"\mathrm{{root}}_{{[{low.latex}, {high.latex}]}}({written})",
        f"the root of {re.sub('[{}]', '', written)} in [{low.text}, {high.text}]",
    )


def difference(left: Any, right: Any) -> Fraction:
    """Roughly. Between complex numbers it is a distance, and so has no sign."""
    (a, b), (c, d) = (
        [approximate(part) or Fraction() for part in split(str(side).removeprefix("≈"))] for side in (left, right)
    )
    return abs(a - c) + abs(b - d) if b or d else a - c


def approximate(number: Any) -> Fraction | None:
    try:  # a ball can hold a power of ten that no memory would
        return Fraction(re.sub(r"e([-+]?)\d{5,}", r"e\g<1>9999", str(number).removeprefix("≈")))
    except ValueError:
        return None
