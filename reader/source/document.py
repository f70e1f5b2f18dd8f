"""A paper after its macros are expanded: sentences of words and formulas, each with its place in the source."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple


class SourceError(ValueError):
    """There is no paper to read. The message names the place and the cause."""


class Token(NamedTuple):
    r"""One character, or one command such as `\alpha`. `\begin{bmatrix}` and `\end{bmatrix}` are one token each.

    `start` and `end` delimit, in the file's text, what the author typed for it: the token itself, also inside a macro's
    argument, or else the whole call of the macro that it came from, arguments included. `line` is that of `start`.
    """

    text: str
    file: str
    line: int
    start: int
    end: int


class Location(NamedTuple):
    file: str  # with forward slashes, from the folder that the paper's paths start in
    first: int  # lines count from 1, and both ends are included
    last: int


class Note(NamedTuple):
    """Something in the source that could not be followed, and what that cost."""

    location: Location
    text: str


@dataclass(frozen=True, eq=False)
class Formula:
    """Inline or displayed mathematics, without its delimiters, labels and tags. A run of white space is one " "."""

    tokens: tuple[Token, ...]
    location: Location
    environment: str = ""  # empty if it is inline; "equation" for `\[` and `$$`; else as written, without a star
    labels: tuple[tuple[int, str], ...] = ()  # each `\label`, after the number of tokens that precede it
    damage: str = ""  # why the tokens may not be what the author meant, such as an unclosed brace; it is then unread


class Reference(NamedTuple):
    r"""One label of a `\ref`, `\eqref`, `\cref` or the like."""

    label: str


DirectiveKind = Literal["given", "skip", "complete"]


@dataclass(frozen=True, eq=False)
class Directive:
    """A comment `% lemmata: ...`. It stands before the formula that it is inside or on the line of, else in place."""

    kind: DirectiveKind
    location: Location
    parts: tuple[str | Formula | Reference, ...] = ()  # what follows `given`, read as a sentence
    inside: bool = False  # it was written within a display, so `skip` is about the row on its line or the next


BlockKind = Literal["section", "statement", "assumption", "definition", "proof", "algorithm", "item", "aside"]


@dataclass(eq=False)
class Block:
    """A part of the paper that bounds how far its context reaches.

    A "statement" is a theorem, a lemma, an exercise or the like, and a "proof" may be a solution. An "aside" is an
    example, a remark, a footnote, a caption or a table.
    """

    kind: BlockKind
    name: str  # the environment or sectioning command, such as "lemma" or "subsection"
    location: Location
    title: str = ""
    labels: tuple[str, ...] = ()
    proves: Block | None = None  # for a proof, or a section headed "Proof of ...": its statement


@dataclass(frozen=True, eq=False)
class Sentence:
    """A display belongs to the sentence that leads to it, and so does a clause such as "where ..." after it."""

    parts: tuple[str | Formula | Reference | Directive, ...]  # text is plain, with single spaces and no markup
    blocks: tuple[Block, ...]  # around it, outermost first
    paragraph: int  # counted through the whole paper
    location: Location


@dataclass(frozen=True)
class Document:
    root: str  # as in `Location.file`
    title: str
    sentences: tuple[Sentence, ...]
    texts: Mapping[str, str]  # of each file that was read, with "\n" for line ends
    notes: tuple[Note, ...] = ()
    folder: Path | None = None  # where `Location.file` starts, unless it is an archive or a snippet
