"""What the text states about its symbols, and where."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lemmata.reader.claims import Cue
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula.tree import Symbol, Tree, is_zero, number
from lemmata.reader.source.document import Block

# Added to the kinds of a declaration. A set or an element of a finite field is foreign.
COMPLEX, FOREIGN, WHOLE = 16, 32, 64
PERHAPS = 128  # it is complex only by a word such as "unitary", which some use of real matrices
WORDS = {
    "psd": "positive semidefinite", "pd": "positive definite", "projection": "an orthogonal projection",
    "skew": "skew-symmetric", "fraction": "between 0 and 1", "unit": "of unit length",
    "orthonormal": "orthonormal in its columns", "hermitian": "Hermitian", "integer": "an integer",
}  # fmt: skip


class Place(NamedTuple):
    sentence: int
    paragraph: int
    blocks: tuple[Block, ...]
    chain: int  # counted through the paper, so that it orders what one sentence holds

    def within(self, *kinds: str) -> tuple[Block, ...]:
        return _of_kinds(self.blocks, kinds)


@functools.lru_cache(maxsize=1024)
def _of_kinds(blocks: tuple[Block, ...], kinds: tuple[str, ...]) -> tuple[Block, ...]:
    return tuple(block for block in blocks if block.kind in kinds)


@dataclass(eq=False)
class Fact:
    """Its tree is a `relation`, a property (`is`), a `shape` with a symbol's kinds and lengths, or `anew`."""

    tree: Tree
    cue: Cue
    place: Place
    role: Role
    labels: tuple[str, ...] = ()
    directed: bool = False  # by `% lemmata: given`
    tentative: bool = False  # it may excuse a failure, and supports no proof
    guessed: bool = False  # it is a rule taken at another index
    local: bool = False  # it holds only in its sentence
    until: float = math.inf  # the last chain that it holds for
    follows: bool = False  # it was found to follow from what came before
    withdrawn: bool = False  # the reader suspects it, so nothing may rest on it


def relation(sign: str, left: Tree, right: Tree) -> Tree:
    return Tree("relation", [left, right], sign)


def having(name: str, subject: Tree) -> Tree:
    return Tree("is", [subject], name)


def as_property(tree: Tree) -> Tree:
    """A relation such as `A = A^T` or `\\eta > 0` as the property that it states, which is easier to sample."""
    if tree.op != "relation":
        return tree
    flipped = {"<": ">", r"\le": r"\ge", r"\prec": r"\succ", r"\preceq": r"\succeq"}
    (left, right), sign = tree.args, tree.data
    if sign in flipped:
        left, right, sign = right, left, flipped[sign]
    if sign == "=":
        for one, other in ((left, right), (right, left)):
            if one.op == "symbol" and other == Tree("T", [one]):
                return having("symmetric", one)
            if one.op == "norm" and one.data in ("", "2") and one.args[0].op == "symbol" and other == number(1):
                return tree if one.args[0].data.capital else having("unit", one.args[0])
    elif left.op == "symbol" and is_zero(right) and left.data.bold and left.data.capital:
        return having("pd" if sign in (">", r"\succ") else "psd", left)
    elif left.op == "symbol" and is_zero(right):
        return having({">": "positive", r"\ge": "nonnegative", r"\succ": "pd", r"\succeq": "psd"}[sign], left)
    return tree


def defines(tree: Tree) -> tuple[Symbol, Tree] | None:
    """The symbol that an equation gives outright, and its value."""
    if tree.op == "relation" and tree.data == "=":
        for name, value in (tree.args, tree.args[::-1]):
            if name.op == "symbol" and name.data not in value.symbols:
                return name.data, value
    return None


def is_circular(name: Symbol, value: Tree, values: Mapping[Symbol, Tree]) -> bool:
    """Whether a definition would lead back to its own symbol through some others."""
    pending, seen = list(value.symbols), set()
    for each in pending:
        if each not in seen and each in values:
            pending += values[each].symbols
        seen.add(each)
    return name in seen


def is_equation(tree: Tree) -> bool:
    return tree.op == "relation" and tree.data == "="
