"""What differs between a line before a change and the line after it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from lemmata.report.card.parts import DIFF, Line, Part


def counterparts(lines: Sequence[Line]) -> list[Part | None]:
    """For each line of a change, what stands on the other side of it."""
    found: list[Part | None] = [None] * len(lines)
    runs = [(sign, [*run]) for sign, run in itertools.groupby(range(len(lines)), lambda k: lines[k][0])]
    for (first, removed), (second, added) in itertools.pairwise(runs):
        if (first, second) == DIFF:
            for before, after in zip(removed[-len(added) :], added, strict=False):
                found[before], found[after] = lines[after][1], lines[before][1]
    return found


def differing(own: Sequence[str], other: Sequence[str]) -> set[int]:
    """The positions of the symbols that the other lacks. None, if the two have too little in common to compare."""
    # The matcher is not symmetric, and both sides must get the same alignment.
    swapped = [*other] < [*own]
    matcher = SequenceMatcher(None, *((other, own) if swapped else (own, other)), autojunk=len(own) > 1_000)
    if matcher.ratio() < 0.4:
        return set()
    same = {k for block in matcher.get_matching_blocks() for k in range(block[swapped], block[swapped] + block.size)}
    return set(range(len(own))) - same


def marked(text: str, other: str) -> Iterator[tuple[str, bool]]:
    """The text in runs, each with whether it has changed."""
    own, others = (re.findall(r"\\?[^\W_]+|(?s:.)", each) for each in (text, other))
    changed = differing(own, others)
    for differs, run in itertools.groupby(range(len(own)), changed.__contains__):
        yield "".join(own[k] for k in run), differs
