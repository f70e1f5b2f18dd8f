"""An update rule as a recurrence from its first iterate, for a claim about all steps, such as a rate."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple

from lemmata.reader.context.facts import defines
from lemmata.reader.context.instances import pattern
from lemmata.reader.formula.tree import Symbol, Tree, number, symbol

_INDEX = r"(?:(\d)|([a-zA-Z])(?: ([+-] \d))?)"
_MOST_ROUNDS = 5


def position(name: Symbol, family: str) -> tuple[str, int] | None:
    """The letter and the shift of a symbol's index in a family such as `x _ { # }`. A number has no letter."""
    match = re.fullmatch(re.escape(family).replace(r"\#", _INDEX), " ".join(name.tokens))
    return (match[2] or "", int(match[1] or (match[3] or "0").replace(" ", ""))) if match else None


def first_iterate(names: Iterable[Symbol], family: str) -> Symbol | None:
    """`x_0` or `x_1`, if some symbols have that and also an iterate at a letter."""
    places = {name: found for name in names if (found := position(name, family))}
    starts = sorted((shift, name) for name, (letter, shift) in places.items() if not letter and shift < 2)
    return starts[0][1] if starts and any(letter for letter, _ in places.values()) else None


def _shifted(base: Tree | None, shift: int) -> Tree:
    amount = number(Fraction(abs(shift)))
    if base is None or not shift:
        return base or amount
    return Tree("add", [base, amount if shift > 0 else Tree("neg", [amount])])


class Recurrence(NamedTuple):
    family: str
    start: Symbol
    first: int  # the index of `start`
    step: Tree

    def at(self, name: Symbol) -> Tree | None:
        """The value of an iterate other than the first."""
        letter, shift = position(name, self.family) or ("", -1)
        if name == self.start or shift - self.first < (-1 if letter else 0):
            return None
        count = _shifted(symbol(Symbol(letter)) if letter else None, shift - self.first)
        return Tree("iterate", [symbol(self.start), count, self.step])


def recurrence(rule: Tree, start: Symbol, rule_for: Callable[[Symbol], Tree | None]) -> Recurrence | None:
    """None unless each iterate follows from the one before alone, once the rules for the other symbols are put in."""
    given = defines(rule)
    own = pattern(given[0]) if given else None
    begins = position(start, own[0]) if own else None
    if not given or not own or not begins:
        return None
    family, (letter, shift) = own
    step = given[1]

    def put_in(part: Tree) -> Tree:
        index = pattern(part.data) if part.op == "symbol" else None
        if index and index[0] == family:
            return Tree("previous", [symbol(start)]) if index[1] == (letter, shift - 1) else part
        other = rule_for(part.data) if index else None
        return found[1] if other and (found := defines(other)) else part

    for _ in range(_MOST_ROUNDS):
        step = step.rewritten(put_in)
    if step.indices or any(letter in name.tokens[1:] for name in step.symbols):
        return None
    counter = _shifted(Tree("index", data="step"), begins[1] - shift)
    step = step.rewritten(lambda part: counter if part == symbol(Symbol(letter)) else part)
    return Recurrence(family, start, begins[1], step)
