r"""Reads the name of a law, such as `\mathcal{N}(\mu, \Sigma)`, with its parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from lemmata.reader.formula.cursor import Range
from lemmata.reader.formula.tree import Symbol, Tree, join, number

if TYPE_CHECKING:
    from lemmata.reader.formula.parser import Parser

ZERO, ONE = number(Fraction(0)), number(Fraction(1))
CONTINUOUS = ("gaussian", "uniform", "exponential")
_FAMILIES = {
    "gaussian": (r"(MV)?N(_\w)?|[Nn]orm(al)?|Gauss(ian)?", 2),
    "bernoulli": (r"[Bb]er(n(oulli)?)?|Be", 1),
    "uniform": (r"U|[Uu]ni(f(orm)?)?", 2),
    "exponential": (r"Exp(o(nential)?)?|exponential", 1),
    "rademacher": (r"Rad(emacher)?", 0),
}
_UNIFORM = r"(?:U|[Uu]ni(?:f(?:orm)?)?)?"
_SIGNS = re.compile(rf"{_UNIFORM}\(?\\\{{(-1,\+?1|\+?1,-1|\\pm1)\\\}}\)?")
_INDICES = re.compile(rf"{_UNIFORM}\(?(?:\[([a-zA-Z])\]|\\\{{1,(?:2,)?\\dots,([a-zA-Z])\\\}})\)?")


@dataclass(frozen=True)
class Law:
    """The data of a `law`, whose operands are its parameters. A Gaussian's are its mean and its variance."""

    family: str  # one of the language's, "index" for 1 to n, "any", or "unread" if it has a name that we do not know
    written: str = ""  # of one that is unread
    entries: bool = False  # it is the law of each entry of an array, and they are independent
    # These are known once it is the law of a `draw`, whose other operand is its number in a family.
    group: int = 0  # draws of different groups are independent
    copies: str = ""  # "sample" if those of its family are independent, and "joint" if they may not be
    varying: bool = False  # its parameters depend on its number

    @property
    def named(self) -> bool:
        return self.family not in ("any", "unread")


def law(family: str, *parameters: Tree) -> Tree:
    return Tree("law", parameters, Law(family))


def of(subject: Tree, its_law: Tree) -> Tree:
    """The fact that a variable has a law."""
    return Tree("follows", [subject, its_law])


def moments(named: Tree) -> dict[str, Tree]:
    """The mean and the variance of a named law."""

    def minus(first: Tree, second: Tree) -> Tree:
        return Tree("add", [first, Tree("neg", [second])])

    two, first, last = number(Fraction(2)), *(named.args[:1] + named.args[-1:] or (ZERO, ONE))
    mean, variance = {
        "bernoulli": (first, Tree("mul", [first, minus(ONE, first)])),
        "exponential": (Tree("div", [ONE, first]), Tree("div", [ONE, Tree("power", [first, two])])),
        "uniform": (
            Tree("div", [Tree("add", [first, last]), two]),
            Tree("div", [Tree("power", [minus(last, first), two]), number(Fraction(12))]),
        ),
    }.get(named.data.family, (first, last))
    return {"mean": mean, "variance": variance}


def entry_of(array: Symbol) -> Symbol:
    """Any one of its entries."""
    return array._replace(below=(*array.below, "i", "j"))


def spelling(texts: Sequence[str]) -> str:
    """Some tokens without their fonts and braces."""
    return re.sub(r"\\(math[a-z]+|operatorname|text|boldsymbol)(?=\{)|(?<!\\)[{}]| ", "", "".join(texts))


def read(parser: Parser, within: Range) -> Tree:
    found = parser.attempt(lambda: _named(parser, within))
    return found or Tree("law", (), Law("unread", join(parser.words(within))))


def _named(parser: Parser, within: Range) -> Tree:
    start, end = within
    texts = parser.texts[start:end]
    if _SIGNS.fullmatch(text := spelling(texts)):
        return law("rademacher")
    if match := _INDICES.fullmatch(text):
        at = end - 1 - texts[::-1].index(match[1] or match[2])
        return law("index", parser.within((at, at + 1)))
    opening = next((at for at in range(start, end) if parser.texts[at] in ("(", "[")), end)
    name = spelling(parser.texts[start:opening])
    inner = (opening + 1, end - 1)
    if parser.texts[opening : opening + 2] == ("(", "[") and parser.texts[end - 2 : end] == ("]", ")"):
        inner = (opening + 2, end - 2)
    for family, (pattern, count) in _FAMILIES.items():
        if re.fullmatch(pattern, name) and (opening == end or parser.texts[end - 1] in (")", "]")):
            for mark in (";", r"\mid", "|"):  # a density names its point first
                inner = parts[1] if len(parts := parser.listed(inner, mark)) == 2 else inner
            parameters = [parser.within(part) for part in parser.listed(inner)] if opening < end else []
            if len(parameters) == count:
                return law(family, *parameters)
    raise parser.unknown()
