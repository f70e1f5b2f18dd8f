"""One relation of the paper: its two sides, and the place and the role that the text gives it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from lemmata.reader.context.facts import Fact, Place
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula.names import Habits, habits
from lemmata.reader.formula.notation import Notation, closing
from lemmata.reader.formula.parser import parse
from lemmata.reader.formula.tree import Symbol, Tree, Unread
from lemmata.reader.source.document import Formula, Location, Token

_BIG_O = ("O", r"\mathcal{O}", r"\mathrm{O}", r"\mathscr{O}")


@dataclass(frozen=True, eq=False)
class Side:
    tokens: tuple[Token, ...]
    tree: Tree | None
    unread: Unread | None = None
    order: Tree | None = None  # the g of a side that is O(g)


@lru_cache(maxsize=20_000)
def _parsed(texts: tuple[str, ...], notation: Notation, habits: Habits) -> Tree | Unread:
    """Most short sides recur, and so do all but a few when a paper is saved again."""
    try:
        return parse([Token(text, "", 0, 0, 0) for text in texts], notation, habits)
    except Unread as unread:
        return unread.with_traceback(None)


class Sides:
    """Reads the sides of one formula after another."""

    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self.habits = habits(())

    def begin(self, formula: Sequence[Token]) -> None:
        self.habits = habits(formula)

    def read(self, tokens: tuple[Token, ...]) -> Side:
        found = _parsed(tuple(token.text for token in tokens), self.notation, self.habits)
        if isinstance(found, Tree):
            return Side(tokens, found)
        whole = len(tokens) > 3 and tokens[0].text in _BIG_O and closing(tokens, 1) == len(tokens) - 1
        return Side(tokens, None, found, self.tree(tokens[2:-1]) if whole else None)

    def tree(self, tokens: tuple[Token, ...]) -> Tree | None:
        return self.read(tokens).tree


@dataclass(eq=False)
class Step:
    left: Side
    sign: Token
    right: Side
    place: Place
    role: Role
    formula: Formula
    position: int  # in its chain, from 0
    length: int  # of its chain
    loose: bool  # words beside it may weaken it
    varied: bool = False  # its sentence may change what was set before
    plain: bool = True  # every word of its sentence was read
    narrowed: str = ""  # a clause that was not read, in its sentence or the one before, such as "at equilibrium"
    skipped: bool = False
    earlier: Side | None = None  # the last side of the row above, if this row repeats that one's left side
    facts: list[Fact] = field(default_factory=list)  # those that it gives later lines
    constants: dict[Symbol, bool] = field(default_factory=dict)  # those said to exist, and whether each is absolute
    approaches: list[Step] = field(default_factory=list)  # those of its sentence such as `n \to \infty`

    @property
    def trees(self) -> tuple[Tree, Tree] | None:
        return (self.left.tree, self.right.tree) if self.left.tree and self.right.tree else None

    @property
    def is_condition(self) -> bool:
        """In `where x = a = b` the first link defines x, and the second is a claim."""
        defining = self.role is Role.DEFINED and (not self.position or self.sign.text != "=")
        return defining or self.role in (Role.ASSUMED, Role.CASE)

    @property
    def right_lines(self) -> tuple[int, int]:
        return location_of([self.sign, *self.right.tokens])[1:]


def location_of(tokens: Sequence[Token]) -> Location:
    """The lines of some tokens, in the file of the last."""
    lines = [token.line for token in tokens if token.file == tokens[-1].file]
    return Location(tokens[-1].file, min(lines), max(lines))
