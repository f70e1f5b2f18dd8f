"""Splits a formula into chains of relations, by its rows, columns, commas and words."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lemmata.reader.formula.clean import GAP
from lemmata.reader.source.document import Token
from lemmata.reader.source.vocabulary import commands

ORDERS = frozenset(["<", ">", r"\le", r"\ge"])
LOEWNER = commands("preceq succeq prec succ")
CHECKED = ORDERS | LOEWNER | {"="}
DEFINING = frozenset([":=", "=:", r"\equiv", r"\gets"])
DESCRIBING = commands("in notin sim subset subseteq supset supseteq subsetneq perp mapsto ni ne")
_LOOSE = commands("approx simeq cong propto asymp lesssim gtrsim ll gg to approxeq lessapprox gtrapprox nleq ngeq")
RELATIONS = CHECKED | DEFINING | DESCRIBING | _LOOSE
_OPERATORS = frozenset("+-*/") | commands("cdot times otimes odot circ pm mp oslash")
_OPENING = frozenset("([{") | commands("{ langle lvert lVert lfloor lceil")
_CLOSING = frozenset(")]}") | commands("} rangle rvert rVert rfloor rceil")
_CONNECTIVES = commands("implies iff forall exists Leftarrow Longleftarrow because land wedge") | {",", ";", ":", "."}
_LAYOUT = frozenset(["&", GAP, "\\\\"])
_JOINING = re.compile(
    r"\\text\{\W*(and|or|if|so|for|where|with|then|since|when|hence|thus|as|by|iff|but|s\.t|subj|such)\b"
    r"|\\text\{\W*(a\.s|almost surely|i\.i\.d|independent)"
)

Side = tuple[Token, ...]


@dataclass
class Chain:
    """Sides with a sign between each two. The first side is empty if the chain goes on from an earlier display."""

    sides: list[Side]
    signs: list[Token]
    before: str = ""  # the words and connectives since the chain before
    after: str = ""  # those up to the next
    subjects: list[Side] = field(default_factory=list)  # the A and B of `A, B, C \in S`
    unclear: set[int] = field(default_factory=set)  # sides that may go on past where they were cut


def step(text: str) -> int:
    """What a token adds to the depth of brackets."""
    if text in _OPENING or text.startswith("\\begin{"):
        return 1
    return -1 if text in _CLOSING or text.startswith("\\end{") else 0


def split(tokens: Sequence[Token], at_any: frozenset[str] | set[str]) -> tuple[list[Side], list[Token]]:
    """The parts between some tokens outside brackets, and those tokens."""
    parts, marks, depth, start = [], [], 0, 0
    for at, token in enumerate(tokens):
        depth = max(0, depth + step(token.text))
        if depth == 0 and token.text in at_any and not (at and tokens[at - 1].text in ("^", "_")):
            parts.append(tuple(tokens[start:at]))
            marks.append(token)
            start = at + 1
    return [*parts, tuple(tokens[start:])], marks


def chains(tokens: Sequence[Token], environment: str = "") -> list[Chain]:
    if RELATIONS.isdisjoint(token.text for token in tokens):
        return []
    found: list[Chain] = []
    words = ""
    waiting: list[Side] = []
    for piece, cut in _pieces(_unwrapped(tokens), environment):
        words += cut
        if found:
            found[-1].after = words
        sides, signs = split(piece, RELATIONS)
        if not piece:
            continue
        if not signs:
            if found and _may_go_on(words, piece):
                found[-1].unclear.add(len(found[-1].signs))
            waiting = [*waiting, piece] if cut == ", " else [piece]
            words += "".join(token.text for token in piece) + " "
            if found:
                found[-1].after = words
        elif not sides[0] and found:
            if waiting and not words.rstrip().endswith("}"):  # a side alone on its row
                found.append(
                    Chain([waiting[-1], *sides[1:]], signs, words, unclear={0} if found[-1].unclear else set())
                )
            else:
                found[-1].sides += sides[1:]
                found[-1].signs += signs
                found[-1].before += words
                found[-1].after = ""
            words, waiting = "", []
        else:
            if not sides[0] and waiting:
                sides[0] = waiting.pop()
            found.append(Chain(sides, signs, words, subjects=waiting if cut == ", " else []))
            words, waiting = "", []
    return _without_remarks(found)


def _without_remarks(found: list[Chain]) -> list[Chain]:
    for chain in found:
        if any(sum(step(token.text) for token in side) < 0 for side in chain.sides):  # a bracket spans a relation
            chain.unclear.update(range(len(chain.sides)))
        if chain.after.startswith(", ") and r"\dots" in chain.after[:20]:  # as in `i = 1, \dots, n`
            chain.signs[-1] = chain.signs[-1]._replace(text=r"\in")
        if any(not side for side in chain.sides[1:]):  # as where < and > are brackets
            for each in found if any(sign.text in "<>" for sign in chain.signs) else ():
                each.unclear.update(range(len(each.sides)))
    return found


def _may_go_on(words: str, piece: Side) -> bool:
    """Whether a piece with no relation may be the rest of the side before it."""
    if words == ", ":
        return piece[0].text.isdigit()  # as in 1,000
    if words == ": ":
        return True
    remark = piece[0].text == "(" and any(
        t.text in RELATIONS or t.text.startswith(("\\text", "\\eqref")) for t in piece
    )
    return not words.strip() and not remark


def _unwrapped(tokens: Sequence[Token]) -> list[Token]:
    """Without the braces and arrays that hold whole relations, and without layout inside brackets."""
    out: list[Token] = []
    opened: list[int] = []
    holding: set[int] = set()
    for token in tokens:
        change = step(token.text)
        if token.text in _LAYOUT and opened and not out[opened[-1]].text.startswith("\\begin"):
            continue
        if token.text == "}" and out and opened and out[-1].text == "{" and (len(out) < 2 or out[-2].text not in "^_"):
            out.pop()
            opened.pop()
            continue
        if token.text in CHECKED and opened:
            holding.add(opened[-1])
        if change < 0 and opened:
            start = opened.pop()
            before = out[start - 1].text if start else ""
            system = out[start].text in (r"\begin{array}", r"\begin{cases}") and before not in RELATIONS
            group = out[start].text == "{" and not opened and (not before or before in _LAYOUT or before in RELATIONS)
            if start in holding and (system or group):
                holding.discard(start)
                del out[start]
                if system and before == r"\{" and opened:
                    del out[opened.pop()]
                continue
            holding.discard(start)
        if change > 0:
            opened.append(len(out))
        out.append(token)
    return out


def _pieces(tokens: list[Token], environment: str) -> Iterator[tuple[Side, str]]:
    """Runs of tokens that belong together, each with the connective or the words that precede it."""
    piece: list[Token] = []
    cut, depth, at = "", 0, 0
    while at < len(tokens):
        token, last = tokens[at], piece[-1].text if piece else ""
        text = token.text
        end = at + 1
        if depth or last in ("^", "_"):
            ends = False
        elif text in _LAYOUT:
            while end < len(tokens) and tokens[end].text in _LAYOUT:
                end += 1
            if not piece or end == len(tokens) or _joins(tokens, at, end, last, environment):
                repeated = end < len(tokens) and tokens[end].text == last and last in ("+", "=")  # across a line break
                at = end + repeated
                continue
            ends = True
        elif text.startswith("\\text{"):
            apart = not piece or bool(_JOINING.match(text))
            ends = apart and last not in _OPERATORS and last not in RELATIONS
        else:
            decimal = text == "." and end < len(tokens) and tokens[end].text.isdigit()
            ends = text in _CONNECTIVES and not decimal
        if ends:
            yield tuple(piece), cut
            piece, cut = [], "" if text in _LAYOUT else text + " "
        else:
            piece.append(token)
            depth = max(0, depth + step(text))
        at = end
    yield tuple(piece), cut


def _joins(tokens: list[Token], start: int, end: int, last: str, environment: str) -> bool:
    """Whether the tokens on both sides of a run of layout belong to one chain."""
    following = tokens[end].text
    run = [token.text for token in tokens[start:end]]
    if last in _OPERATORS or last in RELATIONS or following in RELATIONS or following in _OPERATORS - {"-"}:
        return True
    if following != "-":
        return environment == "multline" and "\\\\" in run and not following.startswith("\\text")
    stop = next((at for at in range(end, len(tokens)) if tokens[at].text == "\\\\"), len(tokens))
    row = split(tokens[end:stop], {",", GAP})[0][0]
    sides, signs = split(row, RELATIONS)
    if not signs or environment == "multline":
        return True
    if "\\\\" not in run or any(token.text == "&" for token in sides[0]):
        return False
    aligned = any(a.text == "&" and b.text in RELATIONS for a, b in itertools.pairwise(tokens))
    return "&" in run[run.index("\\\\") :] and (aligned or GAP in run)
