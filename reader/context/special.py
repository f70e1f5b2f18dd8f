"""Conditions that confine a symbol to special values, such as `y \\in \\{0, 1\\}`, and that we see but cannot use.

Many equations hold at those values alone, so a failure there is no error.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from lemmata.reader.context.completeness import covers
from lemmata.reader.context.facts import Place
from lemmata.reader.context.inventory import Inventory
from lemmata.reader.context.phrases import Mention
from lemmata.reader.context.scope import Context
from lemmata.reader.formula.tree import Symbol, Tree, join
from lemmata.reader.source.document import Token

# A set that has only a name, the integers or a range of them, and the usual spaces.
_ORDINARY_SET = re.compile(
    r"(?!\\Delta)(\\math[a-z]+\{.\}|\\?[A-Za-z]+)(_.*)?|\[[^,]*\]|.*dots.*|\\math[a-z]+\{[RCNZQ]\}.*|[(\[].*,.*[)\]]"
)
# A kind of matrix that bears a name, as Householder's does, has identities of its own.
_NAMED = r"(?<=\w )(?!hermitian|gaussian)(?-i:[A-Z])[^\W\d_]+ (?:matri|transformation|rotation)"
_WORDS = (
    r"\b(?:binary|boolean|one-hot|indicator|sign (?:vector|matri)|mask|permutation|selection matri|stochastic matri"
    r"|(?:row|column|doubly)[ -]stochastic|probability (?:vector|distribution)|triangular|tridiagonal|toeplitz|hankel"
    r"|circulant|nilpotent|involut|reflect(?:ion|or)|symplectic|hadamard matri|normal matri|isometr|traceless"
    r"|rank[ -](?:one|1)|cent(?:e?red|ering)|purely imaginary|roots? of unity|(?:standard|canonical) basis"
    rf"|all[ -]ones|own inverse|self-inverse|{_NAMED})\w*"
)
_FORMULAS = r"⟨\d+⟩(?:(?:, |,? and )⟨\d+⟩)*"
_SAID = re.compile(
    rf"{_FORMULAS},? (?:which )?(?:is|are|be|being|denotes?|has|have) (?:[\w⟦⟧-]+,? ){{0,3}}?(?:{_WORDS}|even\b|odd\b)"
    rf"|{_FORMULAS} (?:\w+ ){{1,2}}(?:on|in|to) the (?:\w+ )?(?:sphere|simplex)"
    rf"|{_WORDS} (?:(?:matri(?:x|ces)|vectors?|labels?|variables?|numbers?) )?{_FORMULAS}",
    re.IGNORECASE,
)


def confines(sign: str, right: Sequence[Token]) -> bool:
    """Whether a condition that was not read leaves its left side few values."""
    if sign == r"\in":
        return not _ORDINARY_SET.fullmatch(join(token.text for token in right))
    return sign == "=" and any(token.text in (r"\pm", r"\mp") for token in right)


def stems(trees: Iterable[Tree | None]) -> frozenset[str]:
    return frozenset(tree.data.stem for tree in trees if tree and tree.op == "symbol") - {""}


def in_words(text: str, mentions: Sequence[Mention]) -> frozenset[str]:
    """The stems of the symbols that a sentence confines. In `text`, ⟨k⟩ is formula k."""
    marks = (int(mark) for match in _SAID.finditer(text) for mark in re.findall(r"⟨(\d+)⟩", match[0]))
    return stems(subject for mark in marks for subject in mentions[mark].subjects)


def doubt(found: Inventory, place: Place, symbols: frozenset[Symbol], context: Context) -> str:
    """Such a condition reaches beyond its section too, until its symbol is declared anew."""
    for gap in found.confining:
        for name in sorted(name for name in symbols if name.stem in gap.letters):
            declared = context.shapes[name].place.sentence if name in context.shapes else -1
            lasting = gap.place.sentence <= place.sentence and not gap.place.within("statement", "proof", "aside")
            if (lasting or covers(gap.place, place)) and declared <= gap.place.sentence + 1:
                return f"line {gap.line} says more of {name} than was read"
    return ""
