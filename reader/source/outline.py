"""The blocks that are open at each point of the paper, and the statement that each proof belongs to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lemmata.reader.source.document import Block, BlockKind, Location, Note, Sentence, Token
from lemmata.reader.source.sentences import Part, Piece, Run, split
from lemmata.reader.source.stream import line_of

MAX_NESTING = 50
RUN_IN = 9  # the level of a heading such as `\textbf{Proof.}`
_PROOF_TITLE = re.compile(r"\b(proofs?|proving|derivation)\b", re.IGNORECASE)
_STATEMENT = re.compile(r"\b(theorem|lemma|proposition|corollary|claim|thm|prop)\b", re.IGNORECASE)
_NUMBERED = re.compile(_STATEMENT.pattern + r"\.? ?[A-Z]?\.?\d", re.IGNORECASE)
_OF_STATEMENT = re.compile(r"^(?!.*\b(see|in|appendix|section)\b)|\bproof of\b", re.IGNORECASE)


@dataclass
class _Open:
    closer: str  # the token that ends it; empty if only a later heading or item does
    opener: Token
    block: Block | None  # a list has none, but it bounds its items
    level: int | None = None  # of a heading
    interrupted: Run | None = None  # the text around a footnote or a float, which goes on after it
    paragraph: int = 0  # of that text


class Outline:
    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.notes: list[Note] = []
        self.run = Run()
        self.paragraph = self._paragraphs = 0
        self.restatable: dict[str, Block] = {}
        self.statement: Block | None = None  # the one that a proof here would belong to
        self._adjacent = False  # no text has followed that statement
        self._open: list[_Open] = []
        self._finished = [self.sentences]
        self._labelled: dict[str, Block] = {}
        self._titled: list[tuple[Block, Sequence[str]]] = []

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(entry.block for entry in self._open if entry.block)

    def add(self, part: Part, location: Location) -> None:
        pieces = self.run.pieces
        if part != " " or (pieces and pieces[-1].part != " "):
            pieces.append(Piece(part, location, self.paragraph))

    def new_paragraph(self) -> None:
        self.paragraph = self._paragraphs = self._paragraphs + 1

    def flush(self) -> None:
        sentences = list(split(self.run, self.blocks))
        self.run = Run()
        if sentences:
            self._finished[-1] += sentences
            self._adjacent = False
            for block in self.blocks:
                self._extend(block, sentences[-1].location)

    def begin(
        self,
        token: Token,
        closer: str,
        kind: BlockKind | None,
        name: str = "",
        title: str = "",
        references: Sequence[str] = (),
        *,
        level: int | None = None,
        floats: bool = False,
    ) -> Block | None:
        if len(self._open) >= MAX_NESTING:
            return None
        interrupted = None
        if floats:
            interrupted, self.run = self.run, Run()
            self._finished.append([])
        else:
            self.flush()
            if kind in ("statement", "proof", "assumption", "definition"):
                self.end_run_in()
        block = Block(kind, name, line_of(token), title) if kind else None
        if block and (kind == "proof" or (kind == "section" and self._announces_proof(title))):
            self._attribute(block, references)
        self._open.append(_Open(closer, token, block, level, interrupted, self.paragraph))
        return block

    def _announces_proof(self, title: str) -> bool:
        """As "Proof of Lemma 2" does, or "Lemma 2" within a section of proofs."""
        within = any(_PROOF_TITLE.search(block.title) for block in self.blocks)
        return bool(_PROOF_TITLE.search(title) or (within and _STATEMENT.match(title)))

    def _attribute(self, proof: Block, references: Sequence[str]) -> None:
        """A title that names a statement wins. If that statement cannot be found, the proof has none."""
        if references:
            self._titled.append((proof, references))
        names_one = _OF_STATEMENT.search(proof.title) if references else _NUMBERED.search(proof.title)
        if proof.kind == "proof" and (not names_one or (self._adjacent and not references)):
            around = [block for block in self.blocks if block.kind == "statement"]
            proof.proves = around[-1] if around else self.statement

    def heading(
        self, token: Token, level: int, kind: BlockKind, name: str, title: str, references: Sequence[str]
    ) -> None:
        """A heading within an environment stays within it."""
        self.flush()
        floor = max((index + 1 for index, entry in enumerate(self._open) if entry.closer), default=0)
        for index, entry in enumerate(self._open[floor:], floor):
            if not floor if entry.level is None else entry.level >= level:
                self._close_from(index)
                break
        if kind == "section" and level < 5:
            self.statement = None
        self.begin(token, "", kind, name, title, references, level=level)

    def item(self, token: Token, title: str) -> None:
        for index in range(len(self._open) - 1, -1, -1):
            entry = self._open[index]
            if entry.block and entry.block.kind == "item":
                self._close_from(index)
            if entry.closer or (entry.block and entry.block.kind == "item"):
                break
        self.begin(token, "", "item", "item", title)

    def end(self, token: Token, closer: str) -> bool:
        for index in range(len(self._open) - 1, -1, -1):
            if self._open[index].closer == closer:
                self._close_from(index + 1)
                self._close(token)
                return True
        return False

    def end_run_in(self, kind: BlockKind | None = None) -> None:
        """End a proof or a statement that has a heading and no environment."""
        block = self._open[-1].block if self._open and self._open[-1].level is not None else None
        if block and block.kind != "section" and kind in (None, block.kind):
            self._close(None)

    def label(self, name: str, of_formula: bool = False) -> None:
        blocks = self.blocks
        if blocks and not of_formula:
            owners = [block for block in blocks if block.name != "caption"] or blocks
            owners[-1].labels += (name,)
        if statements := [block for block in blocks if block.kind == "statement"]:
            self._labelled[name] = statements[-1]

    def restate(self, command: str) -> None:
        self.flush()
        self.statement, self._adjacent = self.restatable.get(command), True

    def finish(self) -> None:
        self._close_from(0)
        self.flush()
        for proof, references in self._titled:
            named = [self._labelled[label] for label in references if label in self._labelled]
            proof.proves = named[0] if named else proof.proves
        for sentence in self.sentences:  # a bare proof under "Proof of ..." is of that statement
            headed = None
            for block in sentence.blocks:
                if block.kind == "section":
                    headed = block.proves or headed
                elif block.kind == "proof" and block.proves is None and not block.title:
                    block.proves = headed

    def _close_from(self, index: int) -> None:
        while len(self._open) > index:
            opener = self._open[-1].opener
            if self._open[-1].closer:
                self.notes.append(Note(line_of(opener), f"{opener.text} is never closed."))
            self._close(None)

    def _close(self, token: Token | None) -> None:
        self.flush()
        entry = self._open.pop()
        if entry.interrupted is not None:
            self.run = entry.interrupted
            self.paragraph, place = entry.paragraph, len(self.run.pieces)
            if place and self.run.pieces[-1].part == " ":
                place -= 1
            self.run.asides.setdefault(place, []).extend(self._finished.pop())
        if token:
            for block in [*self.blocks, *([entry.block] if entry.block else [])]:
                self._extend(block, line_of(token))
        if entry.block and entry.block.kind == "statement":
            self.statement, self._adjacent = entry.block, True
        elif entry.block and entry.block.kind == "proof":
            self.statement = entry.block.proves

    @staticmethod
    def _extend(block: Block, to: Location) -> None:
        if to.file == block.location.file and to.last > block.location.last:
            block.location = block.location._replace(last=to.last)
