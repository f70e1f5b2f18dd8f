"""Reads an unknown function at a point: its value, its gradient, its proximal point, or a projection onto a set."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from lemmata.reader.formula.clean import argument, word_of
from lemmata.reader.formula.cursor import Cursor, Range
from lemmata.reader.formula.tree import FUNCTION, SET, Symbol, Tree, Unread, head, letter_of, number
from lemmata.reader.source.document import Token

if TYPE_CHECKING:
    from lemmata.reader.formula.parser import Parser

_PROJECTION = re.compile(r"(\\math[a-z]+\{|\\boldsymbol\{)?(P|\\Pi|\\pi)\}?|\\operatorname\{[Pp]roj(ect)?\}")
_OPENING = ("(", "[", r"\{")
_ONE = number(Fraction(1))


def name_at(tokens: Sequence[Token], at: int = 0) -> tuple[Symbol, int] | None:
    """The letter at a position with its subscript, and the position after them."""
    if at >= len(tokens) or not letter_of(tokens[at].text):
        return None
    if at + 2 >= len(tokens) or tokens[at + 1].text != "_":
        return Symbol(tokens[at].text), at + 1
    below, end = argument(tokens, at + 2)
    return Symbol(tokens[at].text, Cursor(below).words((0, len(below)))), end


def only_name(tokens: Sequence[Token]) -> Symbol | None:
    found = name_at(tokens)
    return found[0] if found and found[1] == len(tokens) else None


def is_projection(text: str) -> bool:
    return bool(_PROJECTION.fullmatch(text))


def is_prox(text: str) -> bool:
    return word_of(text).lower() == "prox"


def read(parser: Parser) -> Tree | None:
    """None if no such term starts here. What is not read as one stays a term of unknown meaning."""
    if not parser.notation.heads:
        return None
    text = parser.peek()
    if text == r"\nabla":
        return parser.attempt(lambda: _gradient(parser))
    if parser.peek(1) == "_" and is_prox(text):
        return parser.attempt(lambda: _prox(parser))
    if parser.peek(1) == "_" and is_projection(text) and (found := parser.attempt(lambda: _projection(parser))):
        return found
    named = name_at(parser.tokens[: parser.end], parser.at)
    return parser.attempt(lambda: _call(parser)) if named and parser.notation.heads_of(named[0]) else None


def _heads(parser: Parser) -> tuple[Symbol, ...]:
    """Move past a function's name, and give the functions whose sum it is."""
    name, end = name_at(parser.tokens[: parser.end], parser.at) or (Symbol(""), 0)
    found = parser.notation.heads_of(name)
    if not found or found[0].after == SET or parser.bound.intersection(name.below):
        raise parser.unknown()
    parser.at = end
    return found


def _point(parser: Parser, opening: Sequence[str] = ("(",)) -> Tree:
    if parser.peek() not in opening:
        raise parser.unknown()
    point = parser.within(parser.bracketed())
    if _looks_like_a_matrix(point):
        raise parser.unknown()
    return point


def _looks_like_a_matrix(tree: Tree) -> bool:
    if tree.op in ("add", "neg"):
        return any(map(_looks_like_a_matrix, tree.args))
    return tree.op == "symbol" and tree.data.capital


def _call(parser: Parser) -> Tree:
    start, heads = parser.at, _heads(parser)
    point = _point(parser)
    calls = [parser.made("call", [head(each), point], start) for each in heads]
    return parser.made("add", calls, start, "defined") if calls[1:] else calls[0]


def _gradient(parser: Parser) -> Tree:
    start = parser.at
    parser.at += 1
    variable = parser.words(parser.argument()) if parser.take("_") else None
    function, *others = _heads(parser)
    point = _point(parser)
    # In `\nabla_x f(Ax)` the chain rule is meant.
    plain = variable is None or (point.op == "symbol" and variable == (point.data.stem,))
    if others or function.after != FUNCTION or not plain:
        raise parser.unknown()
    return parser.made("gradient", [head(function), point], start)


def _projection(parser: Parser) -> Tree:
    start = parser.at
    parser.at += 2
    name = only_name(parser.tokens[slice(*parser.argument())])
    onto = parser.notation.heads_of(name) if name else ()
    if not onto or onto[0].after != SET or parser.bound.intersection(onto[0].below):
        raise parser.unknown()
    return parser.made("project", [head(onto[0]), _point(parser, _OPENING)], start)


def _prox(parser: Parser) -> Tree:
    start = parser.at
    parser.at += 2
    function, step = _scaled_function(parser, parser.argument())
    return parser.made("prox", [head(function), _point(parser, _OPENING), step], start)


def _scaled_function(parser: Parser, below: Range) -> tuple[Symbol, Tree]:
    r"""The g and the step of `\eta g`, `\eta, g` or `g/L`."""
    first, end = below
    end -= 3 * (parser.texts[end - 3 : end] == ("(", r"\cdot", ")"))
    (first, end), *divisors = parser.listed((first, end), "/")
    for at in range(first, end):
        name = only_name(parser.tokens[at:end])
        found = parser.notation.heads_of(name) if name and parser.texts[at - 1 : at] != ("^",) else ()
        if len(found) == 1 and found[0].after == FUNCTION and len(divisors) < 2:
            step = parser.within((first, at - (parser.texts[at - 1] == ","))) if at > first else _ONE
            return found[0], Tree("div", [step, parser.within(divisors[0])]) if divisors else step
    raise Unread("")
