"""A macro as data: how it takes its arguments, and what replaces it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lemmata.reader.source.document import Token
from lemmata.reader.source.stream import DAMAGE, DIRECTIVE, FAULT, Stream, placed, spell
from lemmata.reader.source.vocabulary import commands

NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"
_DRAWING = commands(
    """mathpalette ooalign setbox sbox savebox futurelet catcode halign ialign vrule hrule vbox vtop afterassignment
    aftergroup mathaccent newbox tikz rotatebox reflectbox loop"""
)
_LONGEST_LIST = 1000

Body = tuple[str | int, ...]  # tokens, and the numbers of arguments from 0


class Parameter(NamedTuple):
    kind: Literal["mandatory", "until", "literal", "optional", "flag", "script"]
    marks: tuple[str, ...] = ()  # the delimiter, the brackets, or the token that is looked for
    default: tuple[str, ...] = (NO_VALUE,)
    nested: bool = False


MANDATORY = Parameter("mandatory")


@dataclass(frozen=True)
class Macro:
    parameters: tuple[Parameter, ...]
    body: Body
    builtin: bool = field(default=False, compare=False)  # it stands for a package's, so an author's replaces it
    internals: tuple[str, ...] = field(init=False, compare=False)  # commands that it cannot be expanded without

    def __post_init__(self) -> None:
        names = {part for part in self.body if isinstance(part, str)}
        internals = (name for name in names if name in _DRAWING or (len(name) > 2 and "@" in name and name[0] == "\\"))
        object.__setattr__(self, "internals", tuple(internals))


def compile_body(tokens: Sequence[Token], count: int) -> Body:
    body: list[str | int] = []
    hashed = False
    for text in (token.text for token in tokens):
        if hashed:
            hashed = False
            if text in "123456789"[:count]:
                body.append(int(text) - 1)
            else:
                body += ["#"] if text == "#" else ["#", text]
        elif text == "#":
            hashed = True
        elif text[0] != DIRECTIVE:
            body.append(DAMAGE + "a macro in it has an unbalanced brace" if text[0] == FAULT else text)
    return tuple(body)


def count_arguments(parameters: Sequence[Parameter]) -> int:
    return sum(len(each.marks) if each.kind == "script" else each.kind != "literal" for each in parameters)


def tex_parameters(tokens: Sequence[Token]) -> tuple[Parameter, ...]:
    r"""The parameter text of a `\def`, such as `[#1]#2.`."""
    pieces: list[list[str]] = [[]]
    texts = iter(token.text for token in tokens)
    for text in texts:
        if text != "#":
            pieces[-1].append(text)
        elif next(texts, None) is None:
            pieces[-1].append("{")
        else:
            pieces.append([])
    prefix = [Parameter("literal", (text,)) for text in pieces[0] if text not in "{ "]
    return (*prefix, *(Parameter("until", tuple(piece)) if piece else MANDATORY for piece in pieces[1:]))


def xparse_parameters(tokens: Sequence[Token], end: str = "") -> tuple[Parameter, ...] | None:
    """An argument specification such as `s O{2} m`, or None if it is not understood. `end` closes a body."""
    stream = Stream(tokens)

    def texts() -> tuple[str, ...]:
        return tuple(token.text for token in stream.argument() or ())

    parameters = []
    while token := stream.pop():
        letter = token.text
        if letter in " +!":
            continue
        if letter == "m":
            parameters.append(MANDATORY)
        elif letter in "st":
            parameters.append(Parameter("flag", ("*",) if letter == "s" else texts()))
        elif letter in "oOgGdDrR":
            marks = {"o": ("[", "]"), "g": ("{", "}")}.get(letter.lower()) or texts() + texts()
            default = texts() if letter.isupper() else (NO_VALUE,)
            if len(marks) != 2 or "#" in default:
                return None
            parameters.append(Parameter("optional", marks, default, nested=True))
        elif letter in "eu":
            parameters.append(Parameter("script" if letter == "e" else "until", texts()))
        elif letter == "b" and end:
            parameters.append(Parameter("until", (end,)))
        else:
            return None
    return tuple(parameters) if all(each.marks or each is MANDATORY for each in parameters) else None


def read_arguments(parameters: Sequence[Parameter], stream: Stream, call: Token) -> list[list[Token]] | None:
    """None if one is missing. What was taken by then is lost."""
    arguments = []
    for kind, marks, default, nested in parameters:
        found: list[Token] | None
        if kind == "literal":
            if not stream.accept(marks[0]):
                return None
            continue
        if kind == "script":
            scripts: dict[str, list[Token]] = {}
            while (mark := stream.peek()) in marks and mark not in scripts and stream.accept(mark):
                scripts[mark] = stream.argument() or []
            arguments += [scripts.get(mark, placed(default, call)) for mark in marks]
            continue
        if kind == "flag":
            found = placed([TRUE if stream.accept(marks[0]) else FALSE], call)
        elif kind == "optional":
            found = stream.optional(marks[0], marks[1], nested)
            found = placed(default, call) if found is None else found
        else:
            found = stream.argument() if kind == "mandatory" else stream.until(marks)
        if found is None:
            return None
        arguments.append(found)
    return arguments


def substitute(body: Body, arguments: Sequence[list[Token]], call: Token, last: Token | None) -> list[Token]:
    """The replacement text. The macro's own tokens take the place of the whole call, which ends at `last`."""
    _, file, line, start, end = call
    if last is not None and last.file == file:
        line, start, end = min(line, last.line), min(start, last.start), max(end, last.end)
    tokens = []
    for part in body:
        if isinstance(part, str):
            tokens.append(Token(part, file, line, start, end))
            continue
        argument = arguments[part]
        if argument and argument[0].start == call.start and argument[0].end == call.end:  # a default, perhaps
            argument = [Token(t.text, file, line, start, end) if t[1:] == call[1:] else t for t in argument]
        tokens += argument
    return tokens


def list_items(tokens: list[Token]) -> list[list[Token]]:
    """A list with commas, where "A,...,Z" stands for a range."""
    stream = Stream([*tokens, *placed(",", tokens[-1])] if tokens else [])
    items: list[list[Token]] = []
    while stream.peek():
        stream.skip_spaces()
        if (item := stream.until([","])) is None:
            break
        item = item[:-1] if item and item[-1].text == " " else item
        if len(items) > 1 and spell(items[-1]) == "..." and item:
            first, last = spell(items[-2]), spell(item)
            items.pop()
            if re.fullmatch(r"[0-9]{1,4} [0-9]{1,4}", f"{first} {last}"):
                items += [placed(str(value), item[0]) for value in range(int(first) + 1, int(last))]
            elif len(first) == len(last) == 1:
                items += [placed(chr(code), item[0]) for code in range(ord(first) + 1, min(ord(last), 128))]
        items.append(item)
        if len(items) > _LONGEST_LIST:
            break
    return items
