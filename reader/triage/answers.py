"""What the triage is asked, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from lemmata.language.statement import Statement
from lemmata.reader.formula.tree import Tree, Unread
from lemmata.reader.triage.edits import Change
from lemmata.reader.triage.trials import Known

LACKS_CONTEXT = "the text may state more than was found"


class Question(NamedTuple):
    """Everything that the answer depends on. It has no line numbers, so an edit elsewhere leaves it the same."""

    claim: Tree
    facts: tuple[Tree, ...]
    known: Known
    hints: tuple[tuple[str, frozenset[str]], ...]  # by letter, words such as "unit" that the text uses of it
    complete: bool
    close: frozenset[Tree]  # the equations that a repair may rest on
    firm: bool  # its shapes were declared just before, and nothing may make two of their lengths equal


class Repair(NamedTuple):
    change: Change
    facts: tuple[Tree, ...]
    statement: Statement
    variant: str = ""


@dataclass(frozen=True)
class Answer:
    state: Literal["holds", "fails", "unread"]
    statement: Statement | None = None
    facts: tuple[Tree, ...] = ()
    doubt: str = LACKS_CONTEXT  # why a failure would be no error
    rescues: tuple[tuple[str, Statement], ...] = ()
    repairs: tuple[Repair, ...] = ()
    clash: bool = False  # its declared shapes do not fit
    unread: Unread | None = None
