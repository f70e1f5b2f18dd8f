"""A rule such as `x_{k+1} = x_k - g_k` at another index, such as `x_t = x_{t-1} - g_{t-1}`."""

from __future__ import annotations

import re
from fractions import Fraction

from lemmata.reader.context.facts import defines
from lemmata.reader.formula.tree import Symbol, Tree, number, symbol

# Other letters, such as n and T, mostly name one fixed index.
_INDEX = re.compile(r"(?<=[{(,] )([ijkst])(?: ([+-]) (\d))?(?= [}),])")
_LETTER = re.compile(r"(?<!\S)[ijkst](?!\S)")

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
    given = defines(rule)
    own = pattern(given[0]) if given else None
    if not given or not own or not any(own[1][0] in each.tokens for each in given[1].symbols):
        return None
    return moved(rule, given[0], name)


def moved(fact: Tree, subject: Symbol, name: Symbol) -> Tree | None:
    """A fact about one of a family, at the index of another."""
    own, wanted = pattern(subject), pattern(name)
    if not own or not wanted or fact.indices:
        return None
    (old, start), (new, end) = own[1], wanted[1]
    if new != old and any(new in each.tokens for each in fact.symbols):
        return None

    def shifted(words: tuple[str, ...], inside: bool) -> tuple[str, ...]:
        def index(match: re.Match[str]) -> str:
            shift = (int(match[2] + match[3]) if match[2] else 0) + end - start
            return match[0] if match[1] != old else f"\0 {'+-'[shift < 0]} {abs(shift)}" if shift else "\0"

        text = _INDEX.sub(index, f"{{ {' '.join(words)} }}" if inside else " ".join(words))
        if old in _LETTER.findall(text):
            raise ValueError(text)  # as in `x_{2k}`
        return tuple(text.replace("\0", new).split()[slice(1, -1) if inside else slice(None)])

    def change(tree: Tree) -> Tree:
        if tree.op not in ("symbol", "head"):
            return tree
        if tree.data == Symbol(old):
            return (
                Tree("add", [symbol(Symbol(new)), number(Fraction(end - start))])
                if end != start
                else symbol(Symbol(new))
            )
        stem, below, above, after = tree.data
        return Tree(tree.op, data=Symbol(stem, shifted(below, True), shifted(above, True), shifted(after, False)))

    try:
        return fact.rewritten(change)
    except ValueError:
        return None
