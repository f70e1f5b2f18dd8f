"""Reads phrases such as "let X and Y be independent with mean zero"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_MARK = r"⟨\d+⟩"
_MARKS = rf"{_MARK}(?:(?:, |,? and ){_MARK})*"
_VALUE = rf"(?:equal to )?(?:{_MARK}|zero|one|\d+(?!\.\d|/))"
# The first that matches counts.
_ATTRIBUTES = {
    "iid": r"i\.? ?i\.? ?d\b\.?|independent(?:ly)?,?(?: and)? identically distributed|(?:an? )?random sample",
    "apart": rf"independent(?:ly)? (?:of|from) (?:the )?{_MARK}(?:(?:, |,? and ){_MARK}(?! (?:is|be|has|an?)\b))*",
    "independent": r"(?:mutually )?independent(?:ly)?(?: of each other)?(?! of| from)",
    "uncorrelated": r"uncorrelated(?! with)",
    "centred": r"zero[- ]mean|mean-zero|cent(?:e?red)",
    "unit": r"unit[- ]variance",
    "mean": rf"(?:mean(?: vector)?|expectation|expected value) {_VALUE}",
    "variance": rf"(?:variance|covariance(?: matrix)?) {_VALUE}",
    "deviation": rf"standard deviation {_VALUE}",
    "standard": r"standard (?:multivariate )?(?:normal|gaussian)s?",
    "gaussian": r"(?:multivariate |univariate )?(?:normal(?:ly)?|gaussian)",
    "bernoulli": rf"bernoulli(?: ?\(?{_MARK}\)?(?= (?:random|r\.|var|dist)|[.,]))?",
    "exponential": r"exponential(?:ly)?",
    "rademacher": r"rademacher",
    "uniform": r"uniform(?:ly)?(?: distributed| at random| random variables?| distribution)? "
    rf"(?:on|in|over|from) {_MARK}",
    "parameter": rf"(?:parameter|success probability|rate(?: parameter)?) {_MARK}",
    "weights": r"probability vectors?|(?:probability )?distributions? (?:on|over) a finite set"
    r"|(?:finite|categorical) (?:probability )?distributions?",
    "entries": r"entries|coordinates|components|elements",
    "scalar": r"(?:scalar )?random variables?|r\.?vs?\b\.?s?",
    "array": r"random (?:vectors?|matri(?:x|ces))",
    "random": r"random",
    "nonnegative": r"non-?negative",
    "fixed": r"constants?|deterministic|non-?random|fixed|(?:real )?numbers?|scalars?|reals",
    "filler": r"an?|the|any|some|two|three|both|each|all|real(?:-valued)?|with|having|has|have|is|are|be|and|,|common"
    r"|(?:a )?sequence of|samples?|draws?|drawn|sampled|chosen|picked|index|observations|variables?|vectors?"
    r"|matri(?:x|ces)|noise|distributed(?: as)?|distributions?|according to|from|arbitrary|(?:square[- ])?integrable"
    r"|finite (?:means?|variances?|expectations?|(?:\w+ )?moments?)(?! ⟨)|finite|\(|\)",
    "formula": _MARK,
}
_ATTRIBUTE = re.compile(
    " ?(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _ATTRIBUTES.items()) + r")(?:(?<![a-z])|(?![a-z]))-?",
    re.IGNORECASE,
)
_SUBJECTS = re.compile(_MARKS)
_COPULA = re.compile(r"(?:'s)?,? (?:which |to )?(is|are|be|being|has|have|denotes?|follows?)\b")
_APPOSED = re.compile(r",? \(?(with|having|independent|i\.?i\.?d|an? |drawn|sampled|chosen|uniform|zero)")
_NEW_PHRASE = re.compile(r",? and (an?|the|any|some) |,?( and)?( an?)? (constants?|scalars?) ⟨")
_ENDS = re.compile(
    r"\W*$|\W*(then|let|suppose|assume|define|we|set|show|prove|such that|where|for|so|by|and let)\b"
    r"|[ ,:.]*(and )?⟨"
)
_OF = re.compile(r"\b(of|to|in|on|by|between|from|than|times|plus|minus|neither|nor|given)( the)? $")
_ENTRIES = re.compile(r"\b(entries|coordinates|components|elements) of $")
_UNLESS = re.compile(r"\W*(given|condition|if\b|iff\b|when\b|only\b|or\b|under\b)|[^.]*\b(respectively)")
_QUALIFIED = re.compile(r"\b(not|non|necessarily|pairwise|conditionally|linearly|approximately|sub|log|almost)[ -]$")
_INTRODUCING = re.compile(r"\b([Ll]et|[Ss]uppose|[Aa]ssume|[Ii]f|[Cc]onsider|[Ff]or|[Tt]ake|where|and)( that)? $")


class Phrase(NamedTuple):
    marks: tuple[int, ...]  # its subjects
    attributes: Mapping[str, str]  # the words of each, by its name
    whole: bool  # all that it says of them was read
    introduces: bool  # it says what they are
    span: tuple[int, int]


def marks_in(words: str) -> list[int]:
    return [int(mark) for mark in re.findall(r"⟨(\d+)⟩", words)]


def is_qualified(text: str, mark: int) -> bool:
    """Whether words that we do not read follow a formula, as in "let X ~ Bernoulli(p) take the values ±1"."""
    end = text.index(f"⟨{mark}⟩") + len(f"⟨{mark}⟩")
    return not (_ENDS.match(text, end) or _COPULA.match(text, end) or _APPOSED.match(text, end) or text[end] in ",.")


def _scanned(text: str, start: int, laws: frozenset[int]) -> tuple[dict[str, str], int]:
    """The attributes from a position on, and where they end. Of formulas, only `laws` are attributes."""
    found: dict[str, str] = {}
    while not _NEW_PHRASE.match(text, start) and (match := _ATTRIBUTE.match(text, start)) and match.end() > start:
        name = match.lastgroup or ""
        counts = name == "formula" and re.match(r" (independent|i\.?i\.?d)", text[match.end() :])
        if name == "formula" and marks_in(match[0])[0] not in laws and not counts:
            break
        found.setdefault("filler" if counts and marks_in(match[0])[0] not in laws else name, match[name])
        start = match.end()
    found.pop("filler", None)
    return found, start


def _before(text: str, floor: int, end: int) -> tuple[dict[str, str], int]:
    """The attributes that lead up to a formula, as in "a standard normal variable Z"."""
    for word in re.finditer(r"(?<![\w.-])\w", text[floor:end]):
        start = floor + word.start()
        found, stop = _scanned(text[: end - 1], start, frozenset())
        if stop == end - 1 and not re.search(r"\b(and|is|are|be|with|from)\b|,", text[start:end]):
            return ({} if _QUALIFIED.search(text[:start]) else found), start
    return {}, end


def phrases(text: str, subjects: frozenset[int], laws: frozenset[int]) -> Iterator[Phrase]:
    """In `text`, ⟨k⟩ is formula k. Those in `subjects` name variables, and those in `laws` a law."""
    floor = 0
    while match := _SUBJECTS.search(text, floor):
        marks, end = marks_in(match[0]), match.end()
        before, start = _before(text, max(floor, match.start() - 100), match.start())
        copula = _COPULA.match(text, end)
        singular = copula is not None and copula[1] in ("is", "has", "denotes", "follows")
        if singular and marks[1:] and before:  # the last starts a clause of its own
            end, marks, copula = text.rindex("⟩", 0, end - 1) + 1, marks[:-1], None
        elif singular or not subjects.issuperset(marks):
            while marks[1:] and (singular or not subjects.issuperset(marks)):
                marks, before = marks[1:], {}
        floor, entries = end, _ENTRIES.search(text[:start])
        if not subjects.issuperset(marks) or (_OF.search(text[:start]) and not entries and not before):
            continue
        after, stop = dict[str, str](), end
        if copula or _APPOSED.match(text, end):
            after, stop = _scanned(text, copula.end() if copula else end, laws)
        if after:
            floor = stop
        leads = _INTRODUCING.search(text[:start])
        start = entries.start() if entries else start
        found = before | after | ({"entries": entries[1]} if entries else {})
        whole = stop == end or bool(_ENDS.match(text, stop) or _NEW_PHRASE.match(text, stop))
        whole = whole and (bool(after) or not copula) and not re.search(r"\b(from|as|to|with)$", text[:stop])
        if after and (unless := _UNLESS.match(text, stop)):
            kept = ("iid", "independent", "scalar") if unless[2] else ()
            found, whole = {name: words for name, words in found.items() if name in kept}, False
        if found or copula:
            qualifies = found and set(found) <= {"independent", "apart", "uncorrelated", "nonnegative", "iid"}
            introduces = (
                bool(leads)
                and not text.startswith("the ", start)
                and (not qualifies or (copula is not None and copula[1] == "be"))
            )
            yield Phrase(tuple(marks), found, whole, introduces, (start, max(stop, end)))
