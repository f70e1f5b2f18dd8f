"""Reads `A \\in \\mathbb{R}^{n \\times n}` and phrases such as "let A be symmetric and positive definite"."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lemmata.reader.context.facts import COMPLEX, WORDS, having, relation
from lemmata.reader.formula.chains import Side, split
from lemmata.reader.formula.clean import argument
from lemmata.reader.formula.tree import Tree, join, number
from lemmata.reader.meaning.kinds import ANY, COLUMN, MATRIX, ROW, SCALAR
from lemmata.reader.meaning.kinds import WORDS as KIND_WORDS

Read = Callable[[Side], Tree | None]

_FIELD = re.compile(r"(?:\\(?:math[a-z]+)\{([RCNZS])\}|(R)|\\(Re))")
_PROPERTIES = {
    r"positive[ -]?semi[ -]?definite|non-?negative[ -]definite|semi[ -]?positive[ -]definite|p\.?s\.?d\.?|spsd": "psd",
    r"positive[ -]?definite|s?\.?p\.?d\.?": "pd",
    r"(skew|anti)[ -]?symmetric": "skew",
    r"symmetric|self-adjoint": "symmetric",
    r"(orthogonal )?project(ion|or)": "projection",
    r"orthogonal|rotation": "orthogonal",
    r"orthonormal( columns)?": "orthonormal",
    r"diagonal": "diagonal",
    r"invertible|non-?singular": "invertible",
    r"idempotent": "idempotent",
    r"square": "square",
    r"covariance": "psd",
    r"unit([ -](norm|length))?": "unit",
    r"(strictly )?positive": "positive",
    r"non-?negative": "nonnegative",
}
_NOUNS = {
    r"row[ -]vectors?": ROW, r"column[ -]vectors?": COLUMN, r"(eigen)?vectors?": COLUMN | ROW, r"matri(x|ces)": MATRIX,
    r"scalars?|(real )?numbers?|reals|integers?": SCALAR, r"constants?|parameters?|step[ -]?sizes?": ANY,
    r"complex|hermitian|unitary": COMPLEX,
}  # fmt: skip
_FILLERS = (
    r"an?|the|any|some|all|every|each|two|three|both|also|real(-valued)?|arbitrary|fixed|given|and|non-?zero|random"
)
_MARK = r"⟨(\d+)⟩"
_WORD = rf"(?:(?:{'|'.join([*_PROPERTIES, *_NOUNS, _FILLERS])})(?![\w-])|⟦\d+⟧|,)"
_PHRASE = rf"(?P<phrase>{_WORD}(?: ?{_WORD})*)"
_SUBJECTS = r"(?P<subjects>⟨\d+⟩(?:(?:, |,? and )⟨\d+⟩)*)"
_AFTER = re.compile(
    rf"{_SUBJECTS},? (?:which )?(?:is|are|be|being|denotes?|to be|has(?= orth)) {_PHRASE}", re.IGNORECASE
)
_BEFORE = re.compile(rf"(?<![\w-]){_PHRASE} {_SUBJECTS}", re.IGNORECASE)
_BY = re.compile(rf"\b(?P<phrase>symmetry|orthogonality|positive (semi-?)?definiteness) of {_SUBJECTS}", re.IGNORECASE)
_COLUMNS = re.compile(rf"columns of {_SUBJECTS} are (?P<phrase>orthonormal)")
_PERPENDICULAR = re.compile(rf"{_MARK} (?:is|be) (?:orthogonal|perpendicular) to {_MARK}")
_PART_OF = re.compile(r"\b(of|to|in|on|by|between|from|than|times|plus|minus|neither|nor)( the| an?)?( \w+)? $")
_QUALIFIED = re.compile(
    r"\b(not|non|no|nor|almost|nearly|approximately|block|negative|lower|upper|or|oblique|semi)[ -]$"
)
_GOES_ON = re.compile(r" (or|to|part|onto|entries|elements|blocks?|root|ball|only|with respect|in the|on|except)\b")


class Mention(NamedTuple):
    """An inline formula as a part of its sentence."""

    subjects: tuple[Tree, ...] = ()  # what an adjective would be about
    lengths: tuple[Tree, ...] = ()  # if it is one such as `n \times m`


def shape(subject: Tree, kinds: int, lengths: Sequence[Tree] = ()) -> Tree:
    return Tree("shape", [subject], (kinds, tuple(lengths)))


def lengths_in(side: Side, read: Read) -> tuple[Tree, ...]:
    found = [read(part) for part in split(side, {r"\times"})[0]]
    return tuple(length for length in found if length) if all(found) else ()


def membership(subject: Tree, space: Side, read: Read) -> list[Tree]:
    """What `subject \\in space` says. It is empty if the space is not one that we know."""
    if not space or subject.op != "symbol":
        return []
    if space[0].text in "([" and space[-1].text in ")]" and len(ends := split(space[1:-1], {","})[0]) == 2:
        return _interval(subject, space, ends, read)
    field = _FIELD.fullmatch(space[0].text)
    scripts: dict[str, Side] = {}
    at = 1
    while at < len(space) and space[at].text in "^_":
        inner, end = argument(space, at + 1)
        scripts[space[at].text], at = tuple(inner), end
    if not field or at < len(space):
        return []
    signs = {mark: join(token.text for token in script) for mark, script in scripts.items()}
    sign = next((text for text in signs.values() if text in ("+", "++", ">0", r"\ge0")), "")
    if signs.get("_", sign) != sign:
        return []
    lengths = lengths_in(scripts["^"], read) if signs.get("^", sign) != sign else ()
    if len(lengths) > 2 or (not lengths and signs.get("^", sign) != sign):
        return []
    if field[1] == "S":
        if not subject.data.capital or len(lengths) != 1:
            return []
        return [shape(subject, MATRIX, lengths * 2), having({"": "symmetric", "+": "psd"}.get(sign, "pd"), subject)]
    wide = [length for length in lengths if length != number(1)]
    kinds = {0: SCALAR, 2: MATRIX}.get(len(wide)) or (
        COLUMN | ROW if len(lengths) == 1 else COLUMN if wide[0] is lengths[0] else ROW
    )
    found = [shape(subject, kinds + COMPLEX * (field[1] == "C"), wide)]
    if kinds == SCALAR and (sign or field[1] == "N"):
        found.append(having("positive" if sign in ("++", ">0") else "nonnegative", subject))
    return found


def _interval(subject: Tree, space: Side, ends: list[Side], read: Read) -> list[Tree]:
    low, high = map(read, ends)
    if not low or not (high or r"\infty" in [token.text for token in ends[1]]):
        return []
    if (space[0].text, space[-1].text, low, high) == ("(", ")", number(0), number(1)):
        return [having("fraction", subject)]
    found = [relation("<" if space[0].text == "(" else r"\le", low, subject)]
    return [*found, relation("<" if space[-1].text == ")" else r"\le", subject, high)] if high else found


def described(text: str, mentions: Sequence[Mention]) -> Iterator[tuple[int, Tree, str]]:
    """What a sentence's adjectives and nouns say: the formula that it is about, the fact, and the words for it.

    In `text`, ⟨k⟩ stands for the k-th formula, and ⟦k⟧ for one that gives lengths.
    """
    for pattern in (_AFTER, _BEFORE, _BY, _COLUMNS):
        for match in pattern.finditer(text):
            before, phrase = text[: match.start()], match["phrase"].lower()
            if pattern is _AFTER and (_PART_OF.search(before) or _GOES_ON.match(text, match.end())):
                continue
            if pattern is _BEFORE and not _is_attribute(before, phrase):
                continue
            if pattern is _BY:
                phrase = re.sub("ness$|ity$", "", phrase.replace("symmetry", "symmetric"))
            marks = [int(mark) for mark in re.findall(_MARK, match["subjects"])]
            plural = re.search(r"\b(are|be|matrices|vectors|scalars|numbers|constants|symmetry)\b", match[0])
            if pattern is _BEFORE and re.match(r" (is|has)\b", text[match.end() :]):  # the last starts a new clause
                marks = marks[:-1] or marks
            marks = marks if plural else marks[-1:] if pattern is _AFTER else marks[:1]
            subjects = [(mark, subject) for mark in marks for subject in mentions[mark].subjects]
            yield from _said(phrase, subjects, mentions)
    for match in _PERPENDICULAR.finditer(text):
        first, second = (mentions[int(mark)].subjects for mark in match.groups())
        if len(first) == len(second) == 1 and not _PART_OF.search(text[: match.start()]):
            yield (
                int(match[1]),
                relation("=", Tree("inner", [*first, *second]), number(0)),
                "is orthogonal to the other",
            )


def _is_attribute(before: str, phrase: str) -> bool:
    """Whether a phrase describes the formula after it, as in "a symmetric matrix A" but not "A is symmetric and B"."""
    ends_well = not re.search(r"(,|\band|\bthe|\ball|\bany|\bsquare|\bdiagonal|\bunit|\bprojection)$", phrase)
    return ends_well and not _QUALIFIED.search(before) and not re.search(r"\b(is|are|be) $", before)


def _said(
    phrase: str, subjects: list[tuple[int, Tree]], mentions: Sequence[Mention]
) -> Iterator[tuple[int, Tree, str]]:
    phrase = re.split(r",? and (?:an?|the) ", phrase)[0]
    names, rest = [], phrase
    for pattern, name in _PROPERTIES.items():
        rest, count = re.subn(rf"(?<![\w-])(?:{pattern})(?![\w-])", "", rest)
        names += [name] * bool(count)
    if "projection" in names and "orthogonal proj" not in phrase:
        names[names.index("projection")] = "idempotent"
    nouns = [kinds for pattern, kinds in _NOUNS.items() if re.search(rf"\b(?:{pattern})\b", rest)]
    lengths = next((mentions[int(mark)].lengths for mark in re.findall(r"⟦(\d+)⟧", phrase)), ())
    wide = [length for length in lengths if length != number(1)]
    kinds = MATRIX if len(wide) == 2 else next((each for each in nouns if each != COMPLEX), ANY)
    if len(wide) == 1:
        kinds = COLUMN if wide[0] is lengths[0] else ROW
    for mark, subject in subjects:
        if subject.op == "symbol" and (kinds != ANY or COMPLEX in nouns):
            yield mark, shape(subject, kinds + COMPLEX * (COMPLEX in nouns), wide), f"is {_noun(kinds)}"
        vector = subject.op == "symbol" and (kinds & MATRIX == 0 or (kinds == ANY and not subject.data.capital))
        for name in names:
            if vector and name in ("orthogonal", "orthonormal"):
                yield from [(mark, having("unit", subject), "is a unit vector")] * (name == "orthonormal")
            elif not (vector and "covariance" in phrase) and (
                name not in ("positive", "nonnegative") or kinds & SCALAR
            ):
                yield mark, having(name, subject), f"is {WORDS.get(name, name)}"
    small = all(subject.op == "symbol" and not subject.data.capital for _, subject in subjects)
    if len(subjects) == 2 and small and kinds != MATRIX and {"orthogonal", "orthonormal"} & set(names):
        pair = Tree("inner", [subject for _, subject in subjects])
        yield subjects[0][0], relation("=", pair, number(0)), "is orthogonal to the other"


def _noun(kinds: int) -> str:
    return KIND_WORDS.get(kinds) or ("complex" if kinds == ANY else "a vector")


def has_unknown_words(prose: str) -> bool:
    """Whether the words of a `given` say more than we can take from them."""
    linking = r"\b(is|are|be|let|that|has|to|columns|of|with|where|for|perpendicular)\b"
    return bool(re.search(r"\w", re.sub(rf"(?<![\w-]){_WORD}|{linking}", "", prose, flags=re.IGNORECASE)))
