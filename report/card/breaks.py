"""Where a long formula may break. Browsers break no MathML, so it is cut into pieces that flow as words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

BETWEEN = set("=≠<>≤≥∧∨⇒⇔≔+−⊗⊙")
# Widths are estimates, in ems.
_UNBROKEN = 14
_SHORTEST = 3  # between two breaks, and between a bracket and a break inside it
_IN_BRACKETS = 9  # between two breaks there
_SCRIPTED = ("msub", "msup", "msubsup")


def _width(element: Element) -> float:
    widths = [*map(_width, element)]
    if not widths:
        return 1.2 if element.text in BETWEEN else 0.55 * len(element.text or "")
    if element.tag in _SCRIPTED:
        return widths[0] + 0.7 * max(widths[1:], default=0)
    return max(widths) if element.tag in ("mfrac", "mtable", "munder", "mover", "munderover") else sum(widths)


def _opened(elements: Iterable[Element]) -> Iterator[Element]:
    """The contents of wide groups in place of them. Their brackets get a fixed size, too small for a table."""
    for element in elements:
        group = element[0] if element.tag in _SCRIPTED else element
        if group.tag != "mrow" or _width(group) <= _UNBROKEN or group.find(".//mtable") is not None:
            yield element
            continue
        for bracket in (child for child in group if child.get("fence") == "true"):
            bracket.attrib |= {"minsize": "1.9em", "maxsize": "1.9em", "symmetric": "true"}
        *inside, last = _opened(group)
        if group is not element:
            element[0], last = last, element
        yield from (*inside, last)


def allow_breaks(row: Element, *, nested: bool = False) -> bool:
    """Whether it was long enough to be cut. What cannot be cut, such as a cell or a numerator, wraps inside."""
    if _width(row) <= _UNBROKEN * (1 + nested):
        return False
    pieces, width, before = [Element("mrow")], 0.0, ""
    opened: list[float] = []  # the width of the piece at each bracket that is still open
    for element in _opened(row):
        text = element.text or ""
        sign = element.tag == "mo" and text in BETWEEN and element.get("form") != "prefix"
        factor = width > _UNBROKEN and element.tag != "mo" and before not in ("(", "[")
        room = width > _IN_BRACKETS and width - opened[-1] > _SHORTEST if opened else width > _SHORTEST
        if (room and (sign or before == ",")) or (factor and (room or width > 2 * _UNBROKEN)):
            element.attrib |= {"form": "infix"} if sign else {}
            pieces.append(Element("mrow"))
            opened, width = [0.0] * len(opened), 0
        pieces[-1].append(element)
        bracket = (element[0].text or "") if element.tag in _SCRIPTED else text
        opened = (
            [*opened, width] if bracket in ("(", "[", "{") else opened[:-1] if bracket in (")", "]", "}") else opened
        )
        width, before = width + _width(element), text
        _wrap_inside(element)
    lines = Element("mrow", {"class": "lines"})
    lines.extend(pieces)
    row[:] = [lines]
    return True


def _wrap_inside(element: Element) -> None:
    for child in element:
        holds_a_row = child.tag == "mtd" or (child.tag == "mrow" and element.tag in ("mfrac", "msqrt"))
        if not (holds_a_row and allow_breaks(child, nested=True)):
            _wrap_inside(child)
