"""Cuts a run of words and formulas into sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmata.reader.source.document import Block, Directive, Formula, Location, Reference, Sentence, Token
from lemmata.reader.source.vocabulary import commands, names

Part = str | Formula | Reference | Directive

_ABBREVIATIONS = names(
    """i.e e.g cf eq eqs eqn eqns equ fig figs sec secs sect thm thms lem prop cor def defn app appx alg ch chap ref
    refs vs viz w.r.t wrt s.t w.l.o.g wlog w.p pp vol dr prof mr ms approx tab assump asm ineq"""
)
_MAYBE_LAST = names("i.i.d iid a.s a.e p.s.d p.d r.v r.h.s l.h.s etc al w.h.p resp")
_FIRST_WORDS = names(
    """The Then We This These Let Thus Hence In It For If By So Now Since Suppose Assume Note Therefore Moreover
    However Define Consider Our"""
)
_STOP = re.compile(r"[.?!][)\]\"'”’]*$")
_FILLER = commands(r"\ , ; ! : quad qquad qed square blacksquare Box hfill") | {" ", "}", "&", "~", "\\ "}


class Piece(NamedTuple):
    part: Part  # a string is one word, or a space
    location: Location
    paragraph: int


@dataclass
class Run:
    """What stands within the same blocks. Sentences of its footnotes wait, by the number of pieces before them."""

    pieces: list[Piece] = field(default_factory=list)
    asides: dict[int, list[Sentence]] = field(default_factory=dict)


def split(run: Run, blocks: tuple[Block, ...]) -> Iterator[Sentence]:
    pieces = run.pieces
    solid = [index for index, piece in enumerate(pieces) if piece.part != " " and not isinstance(piece.part, Directive)]
    cuts = [0]
    for number in range(1, len(solid)):
        before, after = solid[number - 1], solid[number]
        if _ends_between(pieces, before, after):
            cuts.append(before + 1)
    if solid and any(isinstance(piece.part, Directive) for piece in pieces[solid[-1] + 1 :]):
        cuts.append(solid[-1] + 1)
    waiting = sorted(run.asides, reverse=True)
    for start, end in zip(cuts, [*cuts[1:], len(pieces)], strict=True):
        if parts := joined([piece.part for piece in pieces[start:end]]):
            kept = [piece for piece in pieces[start:end] if piece.part != " "]
            file = kept[-1].location.file
            lines = [line for piece in kept if piece.location.file == file for line in piece.location[1:]]
            first = next((piece for piece in kept if not isinstance(piece.part, Directive)), kept[0])
            yield Sentence(parts, blocks, first.paragraph, Location(file, min(lines), max(lines)))
        while waiting and waiting[-1] <= end:
            yield from run.asides[waiting.pop()]


def joined(parts: Sequence[Part]) -> tuple[Part, ...]:
    """Neighbouring words as one string, with single spaces, and none at either end."""
    result: list[Part] = []
    words: list[str] = []
    started = False
    for part in parts:
        if isinstance(part, str):
            if part != " " or (started and words[-1:] != [" "]):
                words.append(part)
                started = True
            continue
        if words:
            result.append("".join(words))
        result.append(part)
        words, started = [], started or not isinstance(part, Directive)
    if last := "".join(words).rstrip():
        result.append(last)
    return tuple(result)


def _ends_between(pieces: Sequence[Piece], before: int, after: int) -> bool:
    left, right = pieces[before].part, pieces[after].part
    new_paragraph = pieces[before].paragraph != pieces[after].paragraph
    if isinstance(left, str):
        stopped = left[-1] in ".?!)]\"'”’" and _STOP.search(left) is not None
        if isinstance(right, Formula) and right.environment:
            return stopped and new_paragraph
        if new_paragraph or not stopped or after == before + 1:
            return new_paragraph
        word = left.lstrip("([\"'“").rstrip(".")
        if word.lower() in _MAYBE_LAST:
            return isinstance(right, str) and right.rstrip(",") in _FIRST_WORDS
        if word.lower() in _ABBREVIATIONS:
            return False
        if isinstance(right, str) and right[0].islower():
            return False
        is_initial = len(word) == 1 and word.isupper() and isinstance(right, str) and right.endswith(".")
        return not is_initial
    if not isinstance(left, Formula):
        return new_paragraph
    sign = _final_sign(left.tokens)
    stopped = sign == "."
    if isinstance(right, str):
        if right[0] in ",.;:)" or (right[0].islower() and (left.environment or not new_paragraph)):
            return False
        if left.environment and (right.rstrip(",:") == "Where" or (sign == "," and not new_paragraph)):
            return False
        # Authors often leave out the full stop after a display.
        return new_paragraph or stopped or (bool(left.environment) and right[0].isupper())
    if isinstance(right, Formula) and right.environment:
        return stopped and bool(left.environment) and new_paragraph
    return new_paragraph or stopped


def _final_sign(tokens: Sequence[Token]) -> str:
    for index in range(len(tokens) - 1, -1, -1):
        text = tokens[index].text
        if text == "." and index and tokens[index - 1].text in (".", "\\right"):
            if tokens[index - 1].text == ".":
                return ""
        elif text not in _FILLER and text != "\\right" and not text.startswith("\\end{"):
            return text
    return ""
