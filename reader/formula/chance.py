"""Reads means, variances, probabilities, indicators and divergences.

Each stays one term of unknown meaning, and carries in `meant` what it is if the text says enough of its variables.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from lemmata.reader.formula import laws
from lemmata.reader.formula.chains import ORDERS, split
from lemmata.reader.formula.cursor import Range
from lemmata.reader.formula.tree import MEANS, Symbol, Tree, join

if TYPE_CHECKING:
    from lemmata.reader.formula.parser import Parser

_UPRIGHT = r"\\math(?:bb|rm|sf|bf)"
_HEADS = {
    "mean": rf"E|{_UPRIGHT}\{{E\}}",
    "probability": rf"P|\\Pr|{_UPRIGHT}\{{P\}}|\\operatorname\{{Pr(ob)?\}}",
    "variance": r"\\mathbb\{V\}|\\operatorname\{[Vv]ar\}",
    "covariance": r"\\operatorname\{[Cc]ov\}",
    "indicator": rf"I|\\mathbf\{{1\}}|{_UPRIGHT}\{{I\}}",
}
_HEAD = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _HEADS.items()))
_DIVERGENCE = re.compile(r"D|KL|D_KL|D_K,L|KLD")
_OPENING = ("(", "[", r"\{")
_BARS = {"|", r"\mid"}
_JOINING = {
    "either": {r"\cup", r"\vee", r"\lor", r"\text{ or }", r"\text{or}"},
    "both": {",", r"\cap", r"\wedge", r"\land", r"\text{ and }", r"\text{and}"},
}
_DRAWN_INDICES = frozenset("ij")  # a mean may be over one, so that `f_i` is no one function
_SIGNS = ORDERS | {"=", r"\ne"}


@dataclass(frozen=True)
class Over:
    """How a mean is written. Its operands are followed by what stands after a conditioning bar."""

    subscript: str = ""
    variables: tuple[Tree, ...] = ()  # those that the subscript lists: each a symbol, or a `law` of one
    unsure: bool = False  # its letter may be an ordinary function's, as in `E(x)`
    loose: bool = False  # a power after it may be meant inside it


def _head(text: str) -> str:
    return (match.lastgroup or "") if (match := _HEAD.fullmatch(text)) else ""


def read(parser: Parser) -> Tree | None:
    text = parser.peek()
    if text in parser.notation.normal_cdfs and parser.peek(1) == "(":
        start, parser.at = parser.at, parser.at + 1
        point = parser.within(parser.bracketed())
        # Its value at a number is from a table, and rounded.
        return parser.made("function", [point], start, "normal_cdf") if point.symbols else parser.opaque(start)
    if kind := "indicator" if text == "1" and parser.peek(1) in ("_", r"\{") else _head(text):
        outer, parser.bound = parser.bound, parser.bound | _DRAWN_INDICES
        found = parser.attempt(lambda: _indicator(parser) if kind == "indicator" else _mean(parser, kind))
        parser.bound = outer
        return found
    return parser.attempt(lambda: _divergence(parser)) if laws.spelling([text]) in ("D", "K", "KL", "KLD") else None


def _meaning(tree: Tree, meant: Tree) -> Tree:
    tree.meant, meant.span = meant, tree.span
    return tree


def _indicator(parser: Parser) -> Tree:
    start = parser.at
    parser.at += 1
    inner = parser.argument() if parser.take("_") else parser.bracketed()
    meant = Tree("indicator", [_event(parser, inner)])
    return _meaning(parser.opaque(start), meant)


def _mean(parser: Parser, kind: str) -> Tree:
    start, letter = parser.at, len(parser.peek()) == 1 or parser.peek().startswith(r"\mathbf")
    parser.at += 1
    below = parser.argument() if parser.take("_") else None
    head, opening = (start, parser.at), parser.peek()
    if letter and opening not in _OPENING:
        raise parser.unknown()
    inner: Range | None
    if opening == "{" and parser.peek(1) in _OPENING:
        inner = _unbracketed(parser, parser.argument())
    else:
        inner = parser.bracketed() if opening in _OPENING else None
    unsure = letter and opening == "(" and kind == "mean"
    name, notation = parser.texts[start], parser.notation
    factor = name in parser.habits.bare or (unsure and name in notation.bare - notation.called)
    if letter and kind == "mean" and factor:  # a matrix
        raise parser.unknown()
    loose = False
    if not inner:
        parts, given = [_bare_operand(parser)], list[Tree]()
    else:
        parts, given = _operands(parser, inner, kind)
        loose = kind == "mean" and parser.peek() == "^" and (opening == "(" or parts[0].op != "symbol")
        if kind == "mean" and opening == "(" and parser.peek() in ("^", "(") and parts[0].op == "add" and not given:
            parser.at, loose = head[1], False  # `E (x - y)^2` is the mean of the square
            parts = [_bare_operand(parser)]
    if kind == "covariance" and len(parts) == 1:
        kind = "variance"
    if len(parts) != 1 + (kind == "covariance"):
        raise parser.unknown()
    plain = len(parts) == 1 and not given and kind != "probability"
    tree = parser.opaque(start, parts[0] if plain else None, head)
    over = Over(join(parser.words(below)), _variables(parser, below), unsure, loose)
    return _meaning(tree, Tree("mean" if kind == "probability" else kind, [*parts, *given], over))


def _bare_operand(parser: Parser) -> Tree:
    """The factors up to the next mean."""
    start, factors = parser.at, [parser.factor()]
    while parser.more() and parser.peek() not in (r"\cdot", r"\times") and _head(parser.peek()) in ("", "indicator"):
        factors.append(parser.factor())
    if parser.peek() in (r"\odot", r"\otimes", r"\circ"):
        raise parser.unknown()
    return factors[0] if len(factors) == 1 else parser.made("mul", factors, start)


def _operands(parser: Parser, inner: Range, kind: str) -> tuple[list[Tree], list[Tree]]:
    """What stands before a conditioning bar, and after it. A bar that may be one of an absolute value is tried so."""

    def operands(within: Range) -> Tree:
        if kind == "probability":
            return Tree("row", [Tree("indicator", [_event(parser, within)])])
        return Tree("row", [parser.within(part) for part in parser.listed(within)])

    def given(within: Range) -> Tree:
        event = parser.attempt(lambda: _event(parser, within))
        return Tree("row", [event] if event else [parser.within(part) for part in parser.listed(within)])

    if whole := parser.attempt(partial(operands, inner)):
        return list(whole.args), []
    for cut in _marks(parser, inner, _BARS):
        before = parser.attempt(partial(operands, (inner[0], cut)))
        if before and (after := parser.attempt(partial(given, (cut + 1, inner[1])))):
            return list(before.args), list(after.args)
    raise parser.unknown()


def _marks(parser: Parser, inner: Range, marks: set[str] | frozenset[str]) -> list[int]:
    """Where some tokens stand outside brackets."""
    found, at = [], inner[0] - 1
    for part in split(parser.tokens[slice(*inner)], marks)[0][:-1]:
        found.append(at := at + len(part) + 1)
    return found


def _between(inner: Range, marks: list[int]) -> list[Range]:
    return list(zip([inner[0], *(at + 1 for at in marks)], [*marks, inner[1]], strict=True))


def _unbracketed(parser: Parser, inner: Range) -> Range:
    saved = parser.at, parser.end
    parser.at, parser.end = inner
    try:
        found = parser.bracketed()
        if parser.at < inner[1]:
            raise parser.unknown()
        return found
    finally:
        parser.at, parser.end = saved


def _event(parser: Parser, inner: Range) -> Tree:
    for op, words in _JOINING.items():
        if marks := _marks(parser, inner, words):
            return Tree(op, [_event(parser, part) for part in _between(inner, marks)])
    if not (marks := _marks(parser, inner, _SIGNS)):
        return _event(parser, _unbracketed(parser, inner))
    sides = [parser.within(part) for part in _between(inner, marks)]
    found = [Tree("compare", sides[k : k + 2], parser.texts[at]) for k, at in enumerate(marks)]
    return Tree("both", found) if found[1:] else found[0]


def _variables(parser: Parser, below: Range | None) -> tuple[Tree, ...]:
    """It is empty if the subscript is no list of variables."""

    def variable(part: Range) -> Tree:
        name, *rest = _between(part, _marks(parser, part, {r"\sim", r"\in"}))
        if (subject := parser.within(name)).op != "symbol" or rest[1:]:
            raise parser.unknown()
        return laws.of(subject, laws.read(parser, rest[0])) if rest else subject

    found = below and parser.attempt(lambda: Tree("row", [variable(part) for part in parser.listed(below)]))
    return found.args if found else ()


def _divergence(parser: Parser) -> Tree:
    start = parser.at
    while parser.peek() and parser.peek() not in _OPENING and parser.at - start < 8:
        parser.at += 1
    name = laws.spelling(parser.texts[start : parser.at])
    if not _DIVERGENCE.fullmatch(name):
        raise parser.unknown()
    first, last = inner = parser.bracketed()
    marks = _marks(parser, inner, {r"\|", "|", r"\mid", *[","] * (name != "D")})
    if not marks or marks[-1] - marks[0] > 1 or (name == "D" and parser.texts[marks[0]] != r"\|" and not marks[1:]):
        raise parser.unknown()
    parts = [(first, marks[0]), (marks[-1] + 1, last)]
    found = [law if (law := laws.read(parser, part)).data.named else parser.within(part) for part in parts]
    return _meaning(parser.opaque(start), Tree("kl", found, name))


def lifted(tree: Tree) -> Tree:
    """The tree with each mean, probability and divergence as what it is meant to be."""
    if tree.meant:
        found = lifted(tree.meant)
        return found.placed(found.args, tree.span)
    return tree.placed([lifted(arg) for arg in tree.args]) if has_chance(tree) else tree


def has_chance(tree: Tree) -> bool:
    return any(name.opaque for name in tree.symbols) and any(part.meant for part in tree.walk())


def means_in(tree: Tree) -> list[Tree]:
    return [part for part in tree.walk() if part.op in MEANS]


def given_in(mean: Tree) -> tuple[Tree, ...]:
    return mean.args[1 + (mean.op == "covariance") :]


def listed_in(mean: Tree) -> dict[Symbol, Tree | None]:
    """The variables in its subscript, each with the law that it has there."""
    return dict((each.args[0].data, each.args[1]) if each.args else (each.data, None) for each in mean.data.variables)


def averaged(tree: Tree) -> frozenset[Symbol]:
    """The symbols under its means."""
    return frozenset().union(*(mean.free for mean in means_in(tree)))


def outside(tree: Tree) -> frozenset[Symbol]:
    """The symbols that stand outside all of its means."""
    if tree.op in MEANS:
        return frozenset()
    return frozenset().union(*map(outside, tree.args)) if tree.args else tree.symbols


def inside_power(tree: Tree) -> Tree:
    """`E[x - y]^2` as the mean of the square."""
    if tree.op != "power" or (mean := tree.args[0]).op != "mean" or not mean.data.loose:
        return tree
    return Tree("mean", [Tree("power", [mean.args[0], tree.args[1]]), *mean.args[1:]], Over())
