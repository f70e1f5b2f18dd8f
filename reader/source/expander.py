"""The expansion loop: meanings, groups, and a bound on the work that any macro may cause."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmata.reader.source.document import DirectiveKind, Note, Token
from lemmata.reader.source.files import Files
from lemmata.reader.source.macros import Macro, Parameter, read_arguments, substitute
from lemmata.reader.source.stream import DAMAGE, Stream, line_of, retext, spell

MAX_STEPS = 5_000  # expansions that one call in the source may lead to
MAX_DEPTH = 60  # of files within files, and of expansions that wait for one another
_STEP_COST = 10  # work is counted in tokens
_CALL_WORK, _CALL_WORK_PER_CHARACTER = 100_000, 4
_TOTAL_WORK, _TOTAL_WORK_PER_CHARACTER = 2_000_000, 30

Handler = Callable[["Expander", Token], None]


class Primitive(NamedTuple):
    name: str  # its own, whatever `\let` has called it since
    run: Handler
    expands: bool = False  # it acts within `\edef` and after `\expandafter`


Meaning = Macro | Primitive


@dataclass
class Group:
    opener: str
    math: bool
    shadowed: dict[str, Meaning | None] = field(default_factory=dict)


@dataclass
class _Call:
    """A macro that the author typed, the work that it has caused, and the state to return to if it never ends."""

    token: Token
    stream: Stream
    height: int
    written: int
    groups: int
    conditions: int
    steps: int = 0
    work: int = 0


class _TooDeep(Exception):
    pass


class Expander:
    """TeX's state, as far as it decides which tokens are typeset.

    `resolve` gives the meaning of a token that is not in the table, such as an environment or a mark.
    """

    def __init__(self, files: Files, table: dict[str, Meaning], resolve: Callable[[str], Primitive | None]) -> None:
        self.files, self.table, self.resolve = files, table, resolve
        self.stream = Stream([])
        self.out: list[Token] = []
        self.groups = [Group("", math=False)]
        self.conditions: list[bool] = []  # for each open `\if`, whether it was decided
        self.notes: dict[Note, None] = {}
        self.texts: dict[str, str] = {}
        self.characters = 0
        self.reading: list[str] = []  # the open files
        self.search_path: list[str] = []  # the folders that `\import` has added
        self.packages: set[str] = set()
        self.options: list[str] = []  # of the package that is being read
        self.in_style = self.in_prelude = self.at_is_letter = self.is_global = self.finished = False
        self.documents = 0  # a subfile begins a second one
        self.preamble_start: int | None = None
        self.at_begin_document: list[Token] = []
        self.named: set[str] = set()  # by `\csname`, which makes an undefined command `\relax`
        self.counts: dict[str, int] = {}  # the counters and registers whose values are known
        self.hidden: set[str] = set()  # environments that the author declared verbatim or excluded
        self.theorems: dict[str, str] = {}  # the heading of each environment that the author declared
        self.theorem_parameters: dict[str, tuple[Parameter, ...]] = {}
        self.title: list[Token] = []
        self.directives: list[tuple[DirectiveKind, list[Token]]] = []
        self._calls: dict[tuple[str, int], _Call] = {}
        self._work = self._depth = 0
        self._exhausted = False

    @property
    def math(self) -> bool:
        return self.groups[-1].math

    @property
    def in_doubt(self) -> bool:
        """Within a conditional that could not be decided."""
        return not all(self.conditions[-MAX_DEPTH:])

    def note(self, token: Token, text: str) -> None:
        if not (self.in_style or self.in_prelude):
            self.notes[Note(line_of(token), text)] = None

    def damage(self, token: Token, reason: str) -> None:
        self.out.append(retext(token, DAMAGE + reason))

    def define(self, name: str, meaning: Meaning | None, *, everywhere: bool = False) -> None:
        if everywhere or self.is_global:
            for group in self.groups[-MAX_DEPTH:]:
                group.shadowed.pop(name, None)
        else:
            self.groups[-1].shadowed.setdefault(name, self.table.get(name))
        self.is_global = False
        self._set(name, meaning)

    def _set(self, name: str, meaning: Meaning | None) -> None:
        if meaning is None:
            self.table.pop(name, None)
        else:
            self.table[name] = meaning

    def open_group(self, opener: str, math: bool | None = None) -> None:
        self.groups.append(Group(opener, self.math if math is None else math))

    def close_group(self, opener: str) -> None:
        """Close the innermost such group, with any that were left open inside it."""
        for index in range(len(self.groups) - 1, max(0, len(self.groups) - MAX_DEPTH), -1):
            if self.groups[index].opener == opener:
                self.unwind(index)
                return

    def unwind(self, depth: int) -> None:
        while len(self.groups) > depth:
            for name, meaning in self.groups.pop().shadowed.items():
                self._set(name, meaning)

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise _TooDeep
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    @contextmanager
    def _reading(self, tokens: Sequence[Token]) -> Iterator[list[Token]]:
        with self._deeper():
            outer, self.stream = self.stream, Stream(tokens)
            try:
                yield self.stream.stack
            finally:
                self.stream = outer

    def run(self, tokens: Sequence[Token]) -> None:
        """Read tokens to their end, and add what they typeset to `out`."""
        lookup, write = self.table.get, self.out.append
        with self._reading(tokens) as stack:
            while stack:
                token = stack.pop()
                text = token[0]
                meaning = lookup(text)
                if meaning is None and (len(text) == 1 or (meaning := self.resolve(text)) is None):
                    write(token)
                    continue
                height = len(stack)
                try:
                    if isinstance(meaning, Primitive):
                        meaning.run(self, token if text == meaning.name else retext(token, meaning.name))
                    elif not self._call(meaning, token):
                        write(token)
                except _TooDeep:
                    if self._depth > len(self.reading) + 1:
                        raise
                    del stack[height:]
                    self._give_up(self._call_of(token))
                if self.finished:
                    return

    def typeset(self, tokens: Sequence[Token]) -> list[Token]:
        """What tokens typeset as text on their own, kept apart from `out`."""
        outer, self.out = self.out, []
        depth = len(self.groups)
        self.open_group("apart", math=False)
        try:
            self.run(tokens)
            return self.out
        finally:
            self.out = outer
            self.unwind(depth)

    def expand(self, token: Token) -> bool:
        """Replace a token that was just taken by its expansion, if it has one."""
        meaning = self.table.get(token.text) or self.resolve(token.text)
        if isinstance(meaning, Macro):
            return self._call(meaning, token)
        if meaning is None or not meaning.expands:
            return False
        with self._deeper():
            meaning.run(self, retext(token, meaning.name))
        return True

    def next_unexpandable(self) -> Token | None:
        while (token := self.stream.pop()) and self.expand(token):
            pass
        return token

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        r"""As in `\edef`. A macro with an optional argument is robust in LaTeX, and stays."""
        result: list[Token] = []
        written = len(self.out)
        with self._reading(tokens):
            while token := self.stream.pop():
                meaning = self.table.get(token.text)
                if token.text in ("\\noexpand", "\\protect"):
                    result += self.stream.take(max(0, len(self.stream.stack) - 1))
                elif token.text == "\\unexpanded":
                    result += self.stream.argument() or ()
                elif _is_robust(meaning) or not self.expand(token):
                    result.append(token)
        result += self.out[written:]  # any damage
        del self.out[written:]
        return result

    def word(self) -> str:
        """The next argument, expanded, as a string."""
        return spell(self.expanded(self.stream.argument() or ()))

    def _call(self, macro: Macro, token: Token) -> bool:
        if macro.internals and not all(name in self.table for name in macro.internals):
            return False  # its name says more than its boxes and registers would
        stream = self.stream
        stream.last = None
        arguments = read_arguments(macro.parameters, stream, token)
        if arguments is None:
            self.note(token, f"{token.text} lacks an argument, so a formula with it is not read.")
            self.damage(token, f"{token.text} lacks an argument")
            return True
        size = sum(1 if isinstance(part, str) else len(arguments[part]) for part in macro.body)
        if self.charge(token, size + sum(map(len, arguments)) // _STEP_COST):
            stream.push(substitute(macro.body, arguments, token, stream.last))
        return True

    def _call_of(self, token: Token) -> _Call:
        height = len(self.stream.stack)
        call = self._calls.get((token.file, token.start))
        if call is None or call.stream is not self.stream:
            call = _Call(token, self.stream, height, len(self.out), len(self.groups), len(self.conditions))
            self._calls[token.file, token.start] = call
        call.height = min(call.height, height)
        return call

    def charge(self, token: Token, size: int) -> bool:
        """Count an expansion against the call that it comes from. Past the limit, undo that call and say no."""
        call = self._call_of(token)
        call.steps += 1
        call.work += size
        if self._work > _TOTAL_WORK + _TOTAL_WORK_PER_CHARACTER * self.characters:
            if not self._exhausted:
                self.notes[Note(line_of(token), "The macros take too long, so no more are expanded from here.")] = None
            self._exhausted = True
            self.damage(token, "the paper's macros take too long to expand")
            return False
        if call.steps <= MAX_STEPS and call.work <= _CALL_WORK + _CALL_WORK_PER_CHARACTER * self.characters:
            self._work += size + _STEP_COST
            return True
        self._give_up(call)
        return False

    def _give_up(self, call: _Call) -> None:
        token = call.token
        del self.stream.stack[call.height :], self.out[call.written :], self.conditions[call.conditions :]
        self.unwind(call.groups)
        del self._calls[token.file, token.start]
        reason = f"the expansion of {token.text} never ends"
        self.note(token, f"The expansion of {token.text} never ends, so no formula with it is read.")
        self.damage(token, reason)
        if isinstance(self.table.get(token.text), Macro):
            self.table[token.text] = Macro((), (DAMAGE + reason,))


def _is_robust(meaning: Meaning | None) -> bool:
    kinds = [each.kind for each in meaning.parameters] if isinstance(meaning, Macro) else []
    return "optional" in kinds or "flag" in kinds or "script" in kinds
