"""Reads phrases such as "f is L-smooth and μ-strongly convex". In a text, ⟨k⟩ stands for formula k."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

_P = r"⟨(\d+)⟩"
_WITH = rf"with (?:(?:a|the) )?(?:(?:strong convexity|smoothness|lipschitz) )?(?:parameter|constant|modulus) {_P}"
_LIPSCHITZ = r"lipschitz(?:[- ]continuous)?"
_GRADIENT_IS = r"(?:its|whose) gradient(?: ⟨\d+⟩)? is"
# The first that matches counts. An empty name says nothing that we use.
_CLASSES = (
    (rf"{_P}[- ]?(?:lipschitz[- ]|strongly[- ])?smooth|{_P}[- ]gradient[- ]lipschitz|smooth {_WITH}", "smooth"),
    (rf"{_P}[- ]?{_LIPSCHITZ} gradients?|{_LIPSCHITZ} gradients?(?: ⟨\d+⟩)? {_WITH}", "smooth"),
    (rf"{_GRADIENT_IS} (?:{_P}[- ]?{_LIPSCHITZ}|{_LIPSCHITZ} {_WITH})", "smooth"),
    (rf"{_P}[- ]?strongly[- ]convex|strongly[- ]convex(?: function)? {_WITH}", "strongly convex"),
    (rf"{_P}[- ]?strongly[- ]monotone|strongly[- ]monotone {_WITH}", "strongly monotone"),
    (rf"{_P}[- ]?{_LIPSCHITZ}|{_LIPSCHITZ}(?: function)? {_WITH}", "Lipschitz"),
    (rf"{_P}[- ]?co-?coercive", "cocoercive"),
    (r"(?:(?:strictly|strongly)[- ])?convex", "convex"),
    (r"(?:(?:strictly|strongly)[- ])?monotone", "monotone"),
    (rf"(?:twice[- ])?(?:continuously[- ])?differentiable|smooth|{_LIPSCHITZ} gradients?", "differentiable"),
    (r"(?:possibly |potentially )?non-?convex|not (?:necessarily )?(?:strongly )?convex", "nonconvex"),
    (r"(?:sub)?sets?|domain|body|polytope", "set"),
    (r"operators?|mappings?|maps?|vector field", "operator"),
    (
        rf"functions?|objective|loss|closed|proper|lower[- ]semi-?continuous|l\.?s\.?c\.?|non-?empty|compact|continuous"
        rf"|bounded(?: (?:from )?below)?|(?:possibly )?non-?(?:smooth|differentiable)|{_LIPSCHITZ}|real-valued|coercive"
        r"|non-?negative|finite",
        "",
    ),
)
_ITEMS = [(re.compile(rf"(?:{pattern})(?![\w-])", re.IGNORECASE), name) for pattern, name in _CLASSES]
_BETWEEN = re.compile(r"(?:[ ,]|(?:an?|and|both|also|only|merely|has|have|with|having|that|which|is|are)\b)*")
_SUBJECTS = re.compile(r"⟨\d+⟩(?:(?:, |,? and )⟨\d+⟩(?!-))*")
_COPULA = re.compile(r",? (?:(?:which|that) )?(?:(?:is|are) assumed to be|is|are|be|being|to be|has|have|denotes?)\b")
_STARTS = re.compile(r"\b(?:an?|any|every|each|the|for|over|onto|two)\s", re.IGNORECASE)
_PART_OF = re.compile(r"\b(?:of|to|in|on|by|between|from|than|plus|neither|nor|or)(?: the| an?)?(?: \w+)? $")
_GRADIENT_OF = re.compile(r"\bgradients? of (?:the )?(?:\w+ )?$")
_ON = re.compile(rf" (?:on|over|in) (?:all of |the |an? )?(?:[a-z]+,? ){{0,3}}{_P}")
_EUCLIDEAN = re.compile(r",? (?:with respect to|w\.r\.t\.?|in) the (?:standard )?euclidean norm", re.IGNORECASE)
_ENDS = re.compile(
    r"\s*(?:$|[.;:(\[⟨]|,(?! (?:or|if|iff|when\w*|provided|unless|as long|at least|locally|near|except)\b)"
    r"|(?:then|and|so|we|with(?! (?:respect|high|prob))|where|such"
    r"|for (?:some|all|each|every|any|a constant)|i\.e|satisf\w+|having|whose|that|which|by|it"
    r"|is|are|has|have|attain\w*|admit\w*|the)\b)"
)
_OTHER_NORM = re.compile(r"with respect to|w\.r\.t|relative to|\bnorm\b")
_CUE = re.compile(r"convex|smooth|lipschitz|monotone|coercive|differentiable", re.IGNORECASE)


class Classed(NamedTuple):
    subject: int
    name: str  # of the class, or "nonconvex", "set" or "operator"
    parameter: int | None
    on: int | None  # the formula for the set that it is limited to
    general: bool  # as in "for a convex f", which ends with its sentence
    span: tuple[int, int]


def classes(text: str, subjects: Container[int]) -> list[Classed]:
    """What a sentence says of those of its formulas that may be functions or sets."""
    if not _CUE.search(text):
        return []
    found: list[Classed] = []
    for listed in _SUBJECTS.finditer(text):
        marks = [int(mark) for mark in re.findall(_P, listed[0])]
        if any(each.span[0] <= listed.start() < each.span[1] and each.parameter == marks[0] for each in found):
            marks = marks[1:]
        if not text.startswith("-", listed.end()):
            found += (
                each
                for each in (*_before(text, listed, marks), *_after(text, listed, marks))
                if each.subject in subjects
            )
    # A constant for another norm is not the Euclidean one.
    other = _OTHER_NORM.search(_EUCLIDEAN.sub("", text))
    return [each for each in found if each.parameter is None or not other]


def _items(text: str, at: int) -> tuple[list[tuple[str, int | None]], int]:
    """The classes that follow each other from a position, and where the last one ends."""
    found: list[tuple[str, int | None]] = []
    while True:
        gap = _BETWEEN.match(text, at)
        start = gap.end() if gap else at
        item = next(((match, name) for pattern, name in _ITEMS if (match := pattern.match(text, start))), None)
        if not item:
            return found, at
        parameter = next((int(mark) for mark in item[0].groups() if mark), None)
        found.append((item[1], parameter))
        at = item[0].end()


def _limit(text: str, at: int) -> tuple[int | None, int] | None:
    """The set that a phrase is limited to, and its end. It is None if the phrase goes on in a way we cannot follow."""
    on = _ON.match(text, at)
    at = on.end() if on else at
    at = norm.end() if (norm := _EUCLIDEAN.match(text, at)) else at
    return (int(on[1]) if on else None, at) if _ENDS.match(text, at) else None


def _after(text: str, listed: re.Match[str], marks: list[int]) -> Iterator[Classed]:
    before, copula = text[: listed.start()], _COPULA.match(text, listed.end())
    of_gradient = bool(_GRADIENT_OF.search(before))
    if _PART_OF.search(before) and not (len(marks) == 1 if of_gradient else ", and" in listed[0]):
        return
    at = copula.end() if copula else listed.end()
    if not copula and not re.match(r" (?!and |the )", text[at:]):
        return
    plural = copula and re.search(r"\b(are|be|have)$", copula[0]) and not _PART_OF.search(before)
    while True:
        items, end = _items(text, at)
        # In "f is smooth and a convex g", the last words are about g.
        if not items or re.match(r" ⟨", text[end:]) or not (limit := _limit(text, end)):
            return
        for mark in marks if plural else marks[-1:]:
            for name, parameter in items:
                if not of_gradient or name == "Lipschitz":
                    span = (listed.end(), limit[1])
                    yield Classed(mark, "smooth" if of_gradient else name, parameter, limit[0], False, span)
        at = limit[1]


def _before(text: str, listed: re.Match[str], marks: list[int]) -> Iterator[Classed]:
    for start in _STARTS.finditer(text, max(0, listed.start() - 120), listed.start()):
        items, end = _items(text, start.end())
        if items and end + 1 == listed.start():
            on = _ON.match(text, listed.end())
            general = bool(re.search(r"\b(for|any|every)( an?| all)? $", text[: start.end()], re.IGNORECASE))
            defining = re.match(r",? (if|iff|is called|is said)\b", text[listed.end() :])
            for mark in () if defining else marks if text[end - 1] == "s" else marks[:1]:
                for name, parameter in items:
                    yield Classed(mark, name, parameter, int(on[1]) if on else None, general, (start.end(), end))
            return
