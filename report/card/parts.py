"""Lines and sections, which every format can show."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lemmata.audit.results import Json
from lemmata.language.core.node import Node
from lemmata.language.printing.latex import latex
from lemmata.language.printing.symbols import symbol
from lemmata.language.theorem import Verdict
from lemmata.report.values import Formula, formula
from lemmata.symbolic.kernel.evaluate import complexes

DIFF = ("− ", "+ ")  # what a line starts with, before and after a change


class Code(NamedTuple):
    text: str


class Reference(str):
    """Words that lead to a claim, or to a step of its proof, in a format that has links."""

    id: str
    step: int | None

    def __new__(cls, words: str, id: str, step: int | None = None) -> Reference:
        reference = super().__new__(cls, words)
        reference.id, reference.step = id, step
        return reference


class Target(Reference):
    """The words that such a link leads to."""


Part = str | Verdict | Code | Formula  # a plain string is always text, never markup
Line = Sequence[Part]


class Section(NamedTuple):
    title: str
    lines: Sequence[Line]


def sections(titled: dict[str, Iterable[Line]]) -> list[Section]:
    """Without what is empty."""
    listed = (Section(title, [line for line in lines if any(line)]) for title, lines in titled.items())
    return [section for section in listed if section.lines]


def typeset(node: Node) -> Formula:
    return Formula(latex(node), repr(node))


def joined(parts: Iterable[Part], separator: str = ", ") -> list[Part]:
    return [each for part in parts for each in (separator, part)][1:]


def equation(name: str | Formula, value: object) -> Formula:
    left, right = Formula(symbol(name), name) if isinstance(name, str) else name, formula(value)
    if right.text.startswith("≈"):
        return Formula(
            left.latex + r" \approx " + right.latex.removeprefix(r"{\approx}"), f"{left.text} ≈ {right.text[1:]}"
        )
    return Formula(f"{left.latex} = {right.latex}", f"{left.text} = {right.text}")


def equations(values: Json) -> list[Part]:
    return joined(equation(name, value) for name, value in complexes.joined(values).items())


def with_code(words: str) -> list[Part]:
    """An engine's words, in which backticks quote an expression."""
    return [Code(part) if k % 2 else part for k, part in enumerate(re.split("`([^`]+)`", words))]


def with_latex(words: str) -> list[Part]:
    """The reader's words, in which dollars quote the author's LaTeX."""
    return [Code(part) if k % 2 else part for k, part in enumerate(re.split(r"\$([^$]+)\$", words))]


def as_text(part: Part) -> str:
    return part.text if isinstance(part, Code | Formula) else str(part)
