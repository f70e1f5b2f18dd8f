"""A rule such as `x_{k+1} = x_k - g_k` at another index, such as `x_t = x_{t-1} - g_{t-1}`."""

from __future__ import annotations

import re
from fractions import Fraction

from lemmata.reader.context.facts import defines
from lemmata.reader.formula.tree import Symbol, Tree, number, symbol

# Other letters, such as n and T, mostly name one fixed index.
_INDEX = re.compile(r"(?<=[{(,] )([ijkt])(?: ([+-]) (\d))?(?= [}),])")
_LETTER = re.compile(r"(?<!\S)[ijkt](?!\S)")

Index = tuple[str, int]


def pattern(name: Symbol) -> tuple[str, Index] | None:
    """A symbol that has one running index: its text without that, and the index."""
    text = " ".join(name.tokens)
    found = list(_INDEX.finditer(text))
    if name.opaque or len(found) != 1:
        return None
    letter, sign, amount = found[0].groups()
    return _INDEX.sub("#", text), (letter, int(sign + amount) if sign else 0)


def instance(rule: Tree, name: Symbol) -> Tree | None:
    """The definition of a symbol that a rule for its family gives, if the rule's index moves every part alike."""
    given, wanted = defines(rule), pattern(name)
    own = pattern(given[0]) if given else None
    if not given or not own or not wanted or rule.indices:
        return None
    (old, start), (new, end) = own[1], wanted[1]
    words = [word for each in given[1].symbols for word in each.tokens]
    if old not in words or (new != old and new in words):
        return None

    def moved(words: tuple[str, ...], inside: bool) -> tuple[str, ...]:
        def index(match: re.Match[str]) -> str:
            shift = (int(match[2] + match[3]) if match[2] else 0) + end - start
            return match[0] if match[1] != old else f"\0 {'+-'[shift < 0]} {abs(shift)}" if shift else "\0"

        text = _INDEX.sub(index, f"{{ {' '.join(words)} }}" if inside else " ".join(words))
        if old in _LETTER.findall(text):
            raise ValueError(text)  # as in `x_{2k}`
        return tuple(text.replace("\0", new).split()[slice(1, -1) if inside else slice(None)])

    def change(tree: Tree) -> Tree:
        if tree.op != "symbol":
            return tree
        if tree.data == Symbol(old):
            return (
                Tree("add", [symbol(Symbol(new)), number(Fraction(end - start))])
                if end != start
                else symbol(Symbol(new))
            )
        stem, below, above, after = tree.data
        return symbol(Symbol(stem, moved(below, True), moved(above, True), moved(after, False)))

    try:
        return rule.rewritten(change)
    except ValueError:
        return None
