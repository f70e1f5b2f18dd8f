r"""Symbols with an index, such as `X_i` and `x^{(1)}`, and sums of them such as `X_1 + \dots + X_n`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction

from lemmata.reader.formula.tree import Symbol, Tree, number, symbol

Index = tuple[str, ...]
EVERY: Index = ("#",)
_INDEX = re.compile(r"\d{1,2}|[a-zA-Z]([+-]\d)?|#")
_RUNNING = frozenset("ijklmnst")


def index_of(name: Symbol) -> Index:
    """It is empty if the symbol has none."""
    found = name.above[1:-1] if name.above[:1] == ("(",) and not name.below else name.below
    return found if name.stem and _INDEX.fullmatch("".join(found)) else ()


def at(name: Symbol, index: Index) -> Symbol:
    return name._replace(below=index) if name.below else name._replace(above=("(", *index, ")"))


def whole(name: Symbol) -> Symbol:
    """The family that it is one of, or else itself."""
    return at(name, EVERY) if index_of(name) else name


def is_running(name: Symbol) -> bool:
    """Whether what is said of it is said of all its family."""
    return "".join(index_of(name)) in (*_RUNNING, *EVERY)


def as_tree(index: Index) -> Tree:
    if index[0].isdigit():
        return number(Fraction("".join(index)))
    letter = symbol(Symbol(index[0]))
    if not index[1:]:
        return letter
    shift = number(Fraction(index[2]))
    return Tree("add", [letter, shift if index[1] == "+" else Tree("neg", [shift])])


def moved(tree: Tree, old: Index, new: Index) -> Tree | None:
    """The tree at another index. None if the old one also stands where it cannot be replaced."""
    if old == new or old[0] in {name.stem for name in tree.indices}:
        return tree

    def change(part: Tree) -> Tree:
        if part.op != "symbol":
            return part
        if part.data == Symbol(old[0]):
            return as_tree(new)
        return symbol(at(part.data, new)) if index_of(part.data) == old else part

    stuck = any(old[0] in name.tokens and index_of(name) != old and not name.plain for name in tree.symbols)
    return None if stuck else tree.rewritten(change)


def summed(firsts: Sequence[Tree], last: Tree) -> Tree | None:
    """The sum whose first terms and last term these are."""
    ends = {index for name in last.symbols if (index := index_of(name))}
    used = {token for name in last.symbols for token in name.tokens}
    letter = next((each for each in "ijkl" if each not in used), "")
    if len(ends) != 1 or len(end := ends.pop()) != 1 or not end[0].isalpha() or not letter:
        return None
    if Symbol(end[0]) in last.symbols or any(moved(last, end, (str(k),)) != each for k, each in enumerate(firsts, 1)):
        return None
    body = moved(last, end, (letter,))
    return Tree("sum", [number(Fraction(1)), as_tree(end), body], letter) if body else None
