"""Reads phrases such as "let A be symmetric and positive definite"."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.reader.context.facts import COMPLEX, FOREIGN, PERHAPS, WHOLE, WORDS, having, relation
from lemmata.reader.context.memberships import shape
from lemmata.reader.formula.tree import Tree, number
from lemmata.reader.meaning.kinds import ANY, COLUMN, MATRIX, ROW, SCALAR
from lemmata.reader.meaning.kinds import WORDS as KIND_WORDS

_PROPERTIES = {
    r"positive[ -]?semi[ -]?definite|non-?negative[ -]definite|semi[ -]?positive[ -]definite|p\.?s\.?d\.?|spsd": "psd",
    r"positive[ -]?definite|s?\.?p\.?d\.?": "pd",
    r"(skew|anti)[ -]?symmetric": "skew",
    r"symmetric": "symmetric",
    r"hermitian|self-adjoint": "hermitian",
    r"unitary": "unitary",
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
    r"complex(-valued)?": COMPLEX,
    r"(sub)?spaces?|sets|(bounded |linear )*operators|quaternions?|density matri(x|ces)": ANY + FOREIGN,
    r"elements of a (\S+ )?group": ANY + FOREIGN,
}  # fmt: skip
_FILLERS = (
    r"an?|the|any|some|all|every|each|two|three|both|also|real(-valued)?|arbitrary|fixed|given|and|non-?zero|random"
)
_MARK = r"⟨(\d+)⟩"
_WORD = rf"(?:(?:{'|'.join([*_PROPERTIES, *_NOUNS, _FILLERS])})(?![\w-])|⟦\d+⟧|,)"
_PHRASE = rf"(?P<phrase>{_WORD}(?: ?{_WORD})*)"
_SUBJECTS = r"(?P<subjects>⟨\d+⟩(?:(?:, |,? and )⟨\d+⟩)*)"
_AFTER = re.compile(
    rf"{_SUBJECTS},? (?:which )?(?:is|are|be|being|denotes?|to be|has(?= orth)|(?=an? ))\s?{_PHRASE}", re.IGNORECASE
)
_BEFORE = re.compile(rf"(?<![\w-]){_PHRASE} {_SUBJECTS}", re.IGNORECASE)
_BY = re.compile(rf"\b(?P<phrase>symmetry|orthogonality|positive (semi-?)?definiteness) of {_SUBJECTS}", re.IGNORECASE)
_COLUMNS = re.compile(rf"columns of {_SUBJECTS} are (?P<phrase>orthonormal)")
_PAIR = re.compile(
    r"⟨\d+⟩ (?:(?:is|be) (?:orthogonal|perpendicular) to|commutes with) ⟨\d+⟩|⟨\d+⟩(?: and ⟨\d+⟩)? commute\b(?! with)"
)
# After these, what was said of a symbol before no longer holds.
_ANEW = re.compile(
    r"\b[Ll]et ⟨\d+⟩(?= be (?!as |such|defined|given|the same|also))|⟨\d+⟩(?= (?:is|need) (?:not|no longer)\b)"
    r"|\b(?:[Ff]or (?:any|every|all)|arbitrary|general,?|not necessarily)(?: [\w-]+,?){0,2} ⟨\d+⟩"
)
_EIGENVECTOR = re.compile(
    r"⟨\d+⟩ (?:is|be) an? (?:(?:unit|normali[sz]ed|right|real|non-?zero) )?eigenvector of ⟨\d+⟩"
    r",? (?:with|for) (?:the )?eigenvalue ⟨\d+⟩"
)
_FACTORISATIONS = (r"\bSVD\b|singular[ -]value decomp", r"\bQR\b", r"eigen(value)?[ -]?decomp|spectral decomp")
_BESIDE = re.compile(r"\b(at|with|for|about|of the \w+ \w+) $")
_PART_OF = re.compile(r"\b(of|to|in|on|by|between|from|than|times|plus|minus|neither|nor)( the| an?)?( \w+)? $")
_QUALIFIED = re.compile(
    r"\b(not|non|no|nor|almost|nearly|approximately|block|negative|lower|upper|or|oblique|semi|cross|necessarily)[ -]$"
)
_GOES_ON = re.compile(
    r" (or|to|part|onto|entries|elements|blocks?|root|ball|only|with respect|in the|on|except"
    r"|plus|about|around|up to|but|if|iff|when|provided|exactly|in expectation|at init\w*|asymptotically"
    r"|with (high )?probability(?! one))\b"
)


class Mention(NamedTuple):
    """An inline formula as a part of its sentence."""

    subjects: tuple[Tree, ...] = ()  # what an adjective would be about
    lengths: tuple[Tree, ...] = ()  # if it is one such as `n \times m`
    value: Tree | None = None  # the right side, if it is an equation


class Said(NamedTuple):
    mark: int  # the formula that it is about
    tree: Tree
    words: str
    tentative: bool = False


def described(text: str, mentions: Sequence[Mention]) -> Iterator[Said]:
    """What a sentence's adjectives and nouns say. In `text`, ⟨k⟩ is formula k, and ⟦k⟧ one that gives lengths."""
    for match in _ANEW.finditer(text):
        for mark, subject in _subjects(match[0], mentions):
            yield from [Said(mark, Tree("anew", [subject]), "")] * (subject.op == "symbol")
    for pattern in (_AFTER, _BEFORE, _BY, _COLUMNS):
        for match in pattern.finditer(text):
            before, after, phrase = text[: match.start()], text[match.end() :], match["phrase"].lower()
            copula = re.search(r"\b(is|are)\b", match[0])
            if pattern is _AFTER and (
                _PART_OF.search(before) or (copula and _BESIDE.search(before)) or _GOES_ON.match(after)
            ):
                continue
            if pattern is _BEFORE and not _is_attribute(before, phrase):
                continue
            if pattern is _BY:
                phrase = re.sub("ness$|ity$", "", phrase.replace("symmetry", "symmetric"))
            marks = re.findall(r"⟨\d+⟩", match["subjects"])
            if pattern is _BEFORE and re.match(r" (is|has)\b", after):  # the last starts a new clause
                marks = marks[:-1] or marks
            if not re.search(r"\b(are|be|matrices|vectors|scalars|numbers|constants|symmetry|spaces)\b", match[0]):
                marks = marks[-1:] if pattern is _AFTER else marks[:1]
            unsure = before.endswith("⟩ or ") or (
                "projection" in phrase and not re.search(r"orthogonal proj|onto", text)
            )
            for mark, tree, words in _said(phrase, _subjects("".join(marks), mentions), mentions):
                yield Said(mark, tree, words, tentative=unsure and tree.op != "shape")
    yield from _factorisations(text, mentions)
    for match in _EIGENVECTOR.finditer(text):
        if len(found := _subjects(match[0], mentions)) == 3:
            (mark, vector), (_, matrix), (_, value) = found
            equation = relation("=", Tree("mul", [matrix, vector]), Tree("mul", [value, vector]))
            yield Said(mark, equation, f"is an eigenvector of ${matrix}$ for ${value}$")
    for match in _PAIR.finditer(text):
        pair = _subjects(match[0], mentions)
        if len(pair) == 2 and not _PART_OF.search(text[: match.start()]):
            (mark, first), (_, second) = pair
            if "commute" in match[0]:
                equation = relation("=", Tree("mul", [first, second]), Tree("mul", [second, first]))
                yield Said(mark, equation, f"commutes with ${second}$")
            else:
                yield Said(
                    mark, relation("=", Tree("inner", [first, second]), number(0)), f"is orthogonal to ${second}$"
                )


def _factorisations(text: str, mentions: Sequence[Mention]) -> Iterator[Said]:
    """What the name of a factorisation says of its factors, whether it is the thin one or the full one."""
    svd, qr, eigen = (re.search(name, text) for name in _FACTORISATIONS)
    thin = re.search(r"thin|reduced|compact|economy|truncated", text)
    for mark, mention in enumerate(mentions):
        factors = mention.value.args if mention.value and mention.value.op == "mul" else ()
        ops, said = [factor.op.replace("adjoint", "T") for factor in factors], []
        if ops == ["symbol", "symbol", "T"] and factors[2].args[0].op == "symbol":
            left, middle, right = *factors[:2], factors[2].args[0]
            if svd and left != right:
                said = [("orthonormal", left), ("orthonormal", right), *[("diagonal", middle)] * bool(thin)]
            elif eigen and left == right:
                said = [("orthonormal" if thin else "orthogonal", left), ("diagonal", middle)]
        elif qr and ops == ["symbol", "symbol"]:
            said = [("orthonormal", factors[0])]
        for name, factor in said:
            yield Said(mark, having(name, factor), f"makes ${factor}$ {WORDS.get(name, name)}")


def _subjects(marked: str, mentions: Sequence[Mention]) -> list[tuple[int, Tree]]:
    return [(mark, subject) for mark in map(int, re.findall(_MARK, marked)) for subject in mentions[mark].subjects]


def describes(text: str) -> bool:
    """Whether a sentence says what one of its formulas is."""
    return bool(re.search(r"⟩ (is|are|be|lies?|has|have|denotes?|belongs?)\b", text))


def is_read_in_part(prose: str) -> bool:
    """Whether it has a word of which we keep only some of the meaning."""
    return bool(
        re.search(r"\b(integers?|rotation|orthonormal|project|eigenvec|(non-?)?negative|positive (vec|matri))", prose)
    )


def _is_attribute(before: str, phrase: str) -> bool:
    """Whether a phrase describes the formula after it, as in "a symmetric matrix A" but not "A is symmetric and B"."""
    ends_well = not re.search(r"(,|\band|\bthe|\ball|\bany|\bsquare|\bdiagonal|\bunit|\bprojection)$", phrase)
    return ends_well and not _QUALIFIED.search(before) and not re.search(r"\b(is|are|be) $", before)


def _said(
    phrase: str, subjects: list[tuple[int, Tree]], mentions: Sequence[Mention]
) -> Iterator[tuple[int, Tree, str]]:
    phrase = re.split(r",? and (?:an?|the) ", phrase)[0]
    if "random proj" in phrase:
        return
    names, rest = [], phrase
    for pattern, name in _PROPERTIES.items():
        rest, count = re.subn(rf"(?<![\w-])(?:{pattern})(?![\w-])", "", rest)
        names += [name] * bool(count)
    if "projection" in names and "orthogonal proj" not in phrase:
        names[names.index("projection")] = "idempotent"
    nouns = [kinds for pattern, kinds in _NOUNS.items() if re.search(rf"\b(?:{pattern})\b", rest)]
    perhaps = COMPLEX not in nouns and bool(re.search("hermitian|unitary", phrase))
    nouns += [COMPLEX] * perhaps
    flags = COMPLEX * (COMPLEX in nouns) + PERHAPS * perhaps + WHOLE * ("integer" in rest)
    lengths = next((mentions[int(mark)].lengths for mark in re.findall(r"⟦(\d+)⟧", phrase)), ())
    wide = [length for length in lengths if length != number(1)]
    kinds = MATRIX if len(wide) == 2 else next((each for each in nouns if each != COMPLEX), ANY)
    if len(wide) == 1:
        kinds = COLUMN if wide[0] is lengths[0] else ROW
    if phrase.endswith("sets") and any(mentions[mark].value for mark, _ in subjects):  # the verb
        return
    if "vectors" in phrase and len(subjects) == 1:  # "the singular vectors U" are the columns of a matrix
        return
    for mark, subject in subjects:
        if subject.op == "symbol" and (kinds != ANY or COMPLEX in nouns):
            yield mark, shape(subject, kinds + flags, wide), f"is {_noun(kinds)}"
        vector = subject.op == "symbol" and (kinds & MATRIX == 0 or (kinds == ANY and not subject.data.capital))
        for name in names:
            if vector and name in ("orthogonal", "orthonormal"):
                yield from [(mark, having("unit", subject), "is a unit vector")] * (name == "orthonormal")
            elif not (vector and "covariance" in phrase) and (
                name not in ("positive", "nonnegative") or kinds & SCALAR
            ):
                yield mark, having(name, subject), f"is {WORDS.get(name, name)}"
    small = all(subject.op == "symbol" and not subject.data.capital for _, subject in subjects)
    if small and kinds != MATRIX and {"orthogonal", "orthonormal"} & set(names):
        for (mark, first), (_, second) in itertools.combinations(subjects[:4], 2):
            yield mark, relation("=", Tree("inner", [first, second]), number(0)), f"is orthogonal to ${second}$"


def _noun(kinds: int) -> str:
    return KIND_WORDS.get(kinds) or {ANY: "complex", COLUMN | ROW: "a vector"}.get(kinds, "no array")


@functools.lru_cache(maxsize=20_000)
def has_unknown_words(prose: str) -> bool:
    """Whether the words of a `given` say more than we can take from them."""
    linking = r"\b(is|are|be|let|that|has|to|columns|of|with|where|for|perpendicular|commutes?)\b"
    return bool(re.search(r"\w", re.sub(rf"(?<![\w-]){_WORD}|{linking}", "", prose, flags=re.IGNORECASE)))
