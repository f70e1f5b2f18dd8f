"""Reads declarations such as `A \\in \\mathbb{R}^{n \\times n}`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from lemmata.reader.context.facts import COMPLEX, FOREIGN, WHOLE, having, relation
from lemmata.reader.formula.chains import Side, split
from lemmata.reader.formula.clean import argument
from lemmata.reader.formula.tree import Tree, join, number
from lemmata.reader.meaning.kinds import ANY, COLUMN, MATRIX, ROW, SCALAR

Read = Callable[[Side], Tree | None]

_FIELD = re.compile(r"(?:\\(?:math[a-z]+)\{([RCNZS])\}|(R)|\\(Re))")
_FINITE_FIELD = re.compile(r"\\mathbb\{[FZ]\}_\{?[2pq]|\\mathbb\{Z\}/|.*GF|\\mathbb\{H\}$")
_GROUP = re.compile(r"(\\\w+\{)?(S ?[OUEL]|G ?L)\}? ?\(")
_WHOLE = re.compile(r"\\math[a-z]+\{R\}(\^[^_+]*|_\{?\+*\}?)?|\\math[a-z]+\{S\}.*|[(\[].*,.*[)\]]")


def is_read_whole(space: Side) -> bool:
    """Of an integer, for one, we keep only that it is a number."""
    return bool(_WHOLE.fullmatch(join(token.text for token in space)))


def shape(subject: Tree, kinds: int, lengths: Sequence[Tree] = ()) -> Tree:
    return Tree("shape", [subject], (kinds, tuple(lengths)))


def lengths_in(side: Side, read: Read) -> tuple[Tree, ...]:
    found = [read(part) for part in split(side, {r"\times"})[0]]
    return tuple(length for length in found if length) if all(found) else ()


def said(subject: Tree | None, space: Side, read: Read) -> list[Tree]:
    """What `subject \\in space` says. It is empty if the space is not one that we know."""
    if not space or not subject or subject.op != "symbol":
        return []
    if _FINITE_FIELD.match(join(token.text for token in space)):
        return [shape(subject, ANY + FOREIGN)]
    if _GROUP.match(join(token.text for token in space)) and not subject.data.capital:
        return [shape(subject, MATRIX)]  # or else it would be read as a number, and commute
    if space[0].text in "([" and space[-1].text in ")]" and len(ends := split(space[1:-1], {","})[0]) == 2:
        return _interval(subject, space, ends, read)
    field = _FIELD.fullmatch(space[0].text)
    scripts: dict[str, Side] = {}
    at = 1
    while at < len(space) and space[at].text in "^_":
        inner, end = argument(space, at + 1)
        scripts[space[at].text], at = tuple(inner), end
    if not field or at < len(space):
        return []
    signs = {mark: join(token.text for token in script) for mark, script in scripts.items()}
    sign = next((text for text in signs.values() if text in ("+", "++", ">0", r"\ge0")), "")
    if signs.get("_", sign) != sign:
        return []
    lengths = lengths_in(scripts["^"], read) if signs.get("^", sign) != sign else ()
    if len(lengths) > 2 or (not lengths and signs.get("^", sign) != sign):
        return []
    if field[1] == "S":
        if not subject.data.capital or len(lengths) != 1:
            return []
        return [shape(subject, MATRIX, lengths * 2), having({"": "symmetric", "+": "psd"}.get(sign, "pd"), subject)]
    wide = [length for length in lengths if length != number(1)]
    kinds = {0: SCALAR, 2: MATRIX}.get(len(wide)) or (
        COLUMN | ROW if len(lengths) == 1 else COLUMN if wide[0] is lengths[0] else ROW
    )
    found = [shape(subject, kinds + COMPLEX * (field[1] == "C") + WHOLE * (field[1] in ("N", "Z")), wide)]
    if kinds == SCALAR and (sign or field[1] == "N"):
        found.append(having("positive" if sign in ("++", ">0") else "nonnegative", subject))
    return found


def _interval(subject: Tree, space: Side, ends: list[Side], read: Read) -> list[Tree]:
    low, high = map(read, ends)
    if not low or not (high or r"\infty" in [token.text for token in ends[1]]):
        return []
    if (space[0].text, space[-1].text, low, high) == ("(", ")", number(0), number(1)):
        return [having("fraction", subject)]
    found = [relation("<" if space[0].text == "(" else r"\le", low, subject)]
    return [*found, relation("<" if space[-1].text == ")" else r"\le", subject, high)] if high else found
