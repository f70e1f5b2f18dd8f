"""What the prose says of complex numbers, of constants that are only said to exist, and of what tends to a limit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from lemmata.reader.context.phrases import Mention
from lemmata.reader.context.steps import Step
from lemmata.reader.context.words.roles import Role
from lemmata.reader.formula.chains import ORDERS
from lemmata.reader.formula.limits import INFINITIES
from lemmata.reader.formula.notation import Fields
from lemmata.reader.formula.tree import Symbol, Tree, join, letter_of
from lemmata.reader.source.document import Formula, Sentence, Token

_COMPLEX = re.compile(
    r"(?i:\b(hermitian|unitary|imaginary|conjugate transpose"
    r"|complex(-valued| (numbers?|vectors?|matri|scalars?|conj))))"
    r"|\b(be|is|are) complex\b"
)
_DECLARED = re.compile(r"\\in \\math(?:bb|bf)\{C\}")
_TRANSPOSING = re.compile(r"conjugate[ -]transpos|\badjoint|hermitian (transpos|conj)", re.IGNORECASE)
_GRAM = re.compile(r"(?<!\S)(\S*[A-Z]\}*) \^ \* \1 (?!\^)")
_FORM = re.compile(r"(?<!\S)(\S*[u-z]\}*) \^ \* (?:\S*[A-Z]\}* (?:\^ \S+ )?)+\1 (?!\^)")  # as in `x^* A x`
_LETTERED = re.compile(r"\^ (?:H|\\math(?:sf|rm)\{H\}) ")
_COUNTER = re.compile(r"[ij]($| (?:= (?!\\sqrt)|[,<>]|\\in|\\[lg]e))")
_NAMING = re.compile(r"\b(let|define|set|minimi[sz]\w+|maximi[sz]\w+|optim\w+|solution|mean|average|true)\W*(\w+ )?$")
_NAMED_BY = re.compile(r"(\\in|:=|= (\\arg|\\operatorname\{arg|\\min|\\max|\\frac .{3,16} \\sum))")
_DRESSED = re.compile(r"(?:\\bar\{(\S+)\}|(\S+) \^ \*) (.*)")
_SUBJECTS = r"⟨\d+⟩(?:(?:, |,? and )⟨\d+⟩)*"
_KIND = r"(?:absolute|universal|numerical|positive|suitable|large enough|sufficiently large),? "
_CONSTANT = re.compile(
    rf"\b(?:(?:some|there (?:is|are|exists?)(?: an?)?) (?:{_KIND})*|(?:absolute|universal|numerical) )"
    rf"constants? (?P<before>{_SUBJECTS})"
    rf"|\bfor some (?P<bare>⟨\d+⟩)"
    rf"|(?P<after>{_SUBJECTS}) (?:is|are) (?:an? |some )?(?:absolute|universal|numerical) constants?",
    re.IGNORECASE,
)
_IN_A_FORMULA = re.compile(r"for some (\w+ )*?constant\W+([A-Za-z])\b(?!_)")
_SUPPOSING = re.compile(r"\b(suppos|assum|if\b|say\b|said\b|called|provided|when|such an?\b)", re.IGNORECASE)


def fields(sentences: Sequence[Sentence], tokens: Mapping[Formula, list[Token]]) -> Fields:
    """A bar or a star conjugates only a letter that is called complex, and only if it names nothing of its own."""
    stems: set[str] = set()
    own: set[tuple[str, str]] = set()  # barred, starred
    forms: set[str] = set()
    present = transposing = lettered = horizon = pseudo = radius = False
    for sentence in sentences:
        prose = "".join(part if isinstance(part, str) else " " for part in sentence.parts)
        called = bool(_COMPLEX.search(prose))
        present, pseudo = present or called, pseudo or bool(re.search(r"pseudo-?inv|Penrose", prose))
        horizon = horizon or "horizon" in prose
        radius = radius or "spectral radius" in prose
        for before, part in zip(("", *sentence.parts), sentence.parts, strict=False):
            if not isinstance(part, Formula):
                continue
            text = " ".join(token.text for token in tokens[part]) + " "
            if (declared := _DECLARED.search(text)) or (called and not part.environment):
                present = True
                heads = re.split(r" (?:\\in|=|:=) ", text)[0] if not declared else text[: declared.start()]
                stems.update(filter(letter_of, re.sub(r"[_^] (\{ [^{}]* \}|\S+)", "", heads).split()))
            if dressed := _DRESSED.match(text):
                introduced = isinstance(before, str) and _NAMING.search(before.lower()) and "conjug" not in prose
                own.update([(dressed[1], dressed[2])] if introduced or _NAMED_BY.match(dressed[3]) else [])
            forms.update(_FORM.findall(text))
            if any(Symbol(each).capital for each in stems.intersection(text.split())):  # as in `A = U \Sigma V^*`
                forms.update(re.findall(r"(?<!\S)(\S*[A-Z]\}*) \^ \* ", text))
            lettered = lettered or bool(_LETTERED.search(text))
            transposing = transposing or bool(_GRAM.search(text) or ("^ *" in text and _TRANSPOSING.search(prose)))
            radius = radius or bool(re.search(r"\\rho \( [^()]*[A-Z]\}* \) < 1 ", text))
    stems |= forms if present else set()
    barred, starred = (frozenset(stems.difference(each[at] for each in own)) for at in (0, 1))
    daggered = frozenset(() if pseudo else stems)
    star = "" if not present else "adjoint" if transposing else "conj" if lettered else ""
    return Fields(present, frozenset(stems), barred, starred, daggered, star, horizon, radius)


def counters(prose: str, formulas: Sequence[Sequence[Token]]) -> set[str]:
    """Those of i and j that a sentence names or lets range, and does not call imaginary."""
    texts = (" ".join(token.text for token in tokens) for tokens in formulas if "imaginary" not in prose)
    return {text[0] for text in texts if _COUNTER.match(text)}


def _constants(text: str, mentions: Sequence[Mention], formula: Formula) -> Iterator[tuple[Symbol, str]]:
    """Each with the words that introduce it."""
    for match in _CONSTANT.finditer(text):
        marks = map(int, re.findall(r"\d+", match["before"] or match["bare"] or match["after"]))
        names = (each.data for mark in marks for each in mentions[mark].subjects if each.op == "symbol")
        yield from ((name, match[0]) for name in names if not match["bare"] or name.stem in ("C", "c"))
    for match in _IN_A_FORMULA.finditer("".join(token.text for token in formula.tokens)):
        yield Symbol(match[2]), match[0]


def note_constants(text: str, mentions: Sequence[Mention], steps: Sequence[Step]) -> None:
    """Tell the inequalities of a sentence which of their symbols it only says to exist."""
    for step in steps:
        if step.sign.text not in ORDERS or not (sides := step.trees):
            continue
        for name, words in _constants(text, mentions, step.formula):
            if any(name in side.symbols for side in sides) and not _bounds_itself(name, sides):
                step.constants[name] = bool(re.search("absolute|universal|numerical", words)) and "depend" not in text
        supposed = _SUPPOSING.search(text) or step.place.within("assumption", "definition")
        if step.constants and step.role is Role.ASSUMED and not supposed:  # "there is a constant such that"
            step.role = Role.STATED


def _bounds_itself(name: Symbol, sides: Sequence[Tree]) -> bool:
    return all(side.symbols <= {name} for side in sides)


def note_approach(steps: Sequence[Step]) -> None:
    r"""Tell the steps of a sentence of its `n \to \infty`."""
    arrows = [step for step in steps if step.sign.text == r"\to"]
    for step in steps:
        step.approaches = [each for each in arrows if each is not step and _approaches(each)]


def _approaches(step: Step) -> bool:
    left, right = step.left.tree, join(token.text for token in step.right.tokens)
    named = left is not None and left.op == "symbol" and left.data == Symbol(left.data.letter)
    return named and (right in INFINITIES or bool(re.fullmatch(r"\d+(\^[+-])?", right)))
