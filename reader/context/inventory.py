"""All that one pass through a document collects."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmata.reader.context.facts import Fact, Place, as_property
from lemmata.reader.context.steps import Step
from lemmata.reader.formula.notation import Fields
from lemmata.reader.formula.tree import Tree
from lemmata.reader.source.document import Block, Note


class Gap(NamedTuple):
    """A condition that was seen, and not read in full."""

    place: Place
    line: int
    letters: frozenset[str]  # those that it is about; empty if it may be about any
    by_chance: bool = False  # it was read in full for a relation whose means are read


class Convention(NamedTuple):
    """What the text says of an operation: "2" or "F" for its norm, or "" for something that we cannot follow."""

    place: Place
    op: str
    value: str


@dataclass
class Inventory:
    steps: list[Step] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    chance: list[Fact] = field(default_factory=list)  # those about random variables
    notes: list[Note] = field(default_factory=list)
    complete: list[Place] = field(default_factory=list)  # where the author declares the context whole
    gaps: list[Gap] = field(default_factory=list)
    confining: list[Gap] = field(default_factory=list)  # conditions that leave few values; their letters have fonts
    remarks: dict[Hashable, list[Gap]] = field(default_factory=dict)  # by their kind in `remarks.py`
    conventions: list[Convention] = field(default_factory=list)
    references: list[tuple[Place, str]] = field(default_factory=list)
    inherited: list[tuple[Place, str]] = field(default_factory=list)  # as in "under the assumptions of Theorem 1"
    numbered: dict[Block, set[int]] = field(default_factory=dict)  # the assumptions that a statement cites by a number
    with_formulas: set[str] = field(default_factory=set)  # the stems of functions that some formula defines
    explaining: set[int] = field(default_factory=set)  # sentences that start with "Here"
    # By letter: the sentences that use a word such as "unit" of it. Under "", all that use one.
    hints: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    counters: dict[int, set[str]] = field(default_factory=dict)  # by sentence: which of i and j it speaks of
    trees: list[Tree] = field(default_factory=list)  # of every side that was read
    fields: Fields = field(default_factory=Fields)

    def add(self, fact: Fact) -> Fact:
        fact.tree = as_property(fact.tree)
        self.facts.append(fact)
        self.trees.append(fact.tree)
        return fact
