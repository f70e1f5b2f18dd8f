"""What the reader hands to an audit."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from lemmata.language.statement import Statement
from lemmata.language.theorem import Theorem
from lemmata.reader.source.document import Location, Note


class Cue(NamedTuple):
    """One piece of the context that a link was read in."""

    text: str  # such as "$A$ is symmetric", with the author's own LaTeX between dollars
    location: Location


class Rescue(NamedTuple):
    """A usual hypothesis that the text was not found to state, and under which the link seems to hold."""

    text: str  # such as "A is symmetric"
    statement: Statement  # the link with that hypothesis


class Edit(NamedTuple):
    """A change to the author's own LaTeX, after which the link seems to hold."""

    text: str  # in words, such as r"replace `+` by `-`"
    location: Location
    before: str  # those lines of the source, whole
    after: str
    statement: Statement  # the link after the change
    # It gives a form such as 2/2, and a better one is offered. It stays listed, as reports name edits by position.
    clumsy: bool = False


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Link(Theorem):
    """Two neighbouring sides of a chain of relations. Unless `partial` is empty, its failure is no error."""

    location: Location  # covers both sides
    line: int  # the one to point at: that of the first edit, or else of the relation's sign
    written: str  # the author's LaTeX for it
    context: tuple[Cue, ...] = ()
    rescues: tuple[Rescue, ...] = ()
    edits: tuple[Edit, ...] = ()


class Relation(NamedTuple):
    """One relation of the paper, and what became of it."""

    kind: Literal["link", "definition", "unread", "skipped"]  # a "definition" may be any condition that the text sets
    location: Location
    written: str  # the author's LaTeX
    latex: str  # the same with macros expanded and layout removed, to typeset
    link: Link | None = None
    reason: str = ""  # why it is unread; one of a few phrases, to group by
    detail: str = ""  # the token or term that the reason is about


@dataclass(frozen=True)
class Paper:
    root: str
    title: str
    relations: tuple[Relation, ...]  # in the order of the text
    notes: tuple[Note, ...] = ()
    files: tuple[str, ...] = ()  # all that were read
    folder: Path | None = None  # where `Location.file` starts, unless it is an archive or a snippet

    @property
    def links(self) -> list[Link]:
        return [relation.link for relation in self.relations if relation.link]
