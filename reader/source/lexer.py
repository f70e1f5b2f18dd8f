"""From characters to tokens: as TeX makes them under the usual category codes, and for Unicode mathematics."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import repeat
from typing import Any

from lemmata.reader.source.document import Token
from lemmata.reader.source.stream import DIRECTIVE, FAULT, PAR, placed, retext

_PLAIN = r"[^\\%\s\x00-\x1f\u200b\ufeff]"
_PATTERN = rf"""
    (?P<plain>{_PLAIN}+(?:\ {_PLAIN}+)*)
  | (?P<space>\s+)
  | (?P<comment>%[^\n]*)(?:\n[^\S\n]*)?
  | \\(?P<environment>begin|end)[ ]*\{{(?P<name>[\w*@:. -]{{1,60}})\}}
  | (?P<verbatim>
        \\(?:verb\*?|Verb|lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w+\}})
        (?:\{{[^\n}}]{{0,500}}\}}|(?P<fence>[^\w\s\\{{}}\[@])[^\n]{{0,500}}?(?P=fence))
      | \\(?:url|href|nolinkurl)\{{[^\n{{}}\#]{{0,500}}(?:\#[^\n{{}}\d][^\n{{}}]{{0,200}})?\}}
    )
  | (?P<word>\\[LETTERS]+)[^\S\n]*(?:\n[^\S\n]*)?
  | (?P<symbol>\\[^\x00-\x08\x0e-\x1f])
  | (?s:.)
"""
_WITH_AT = re.compile(_PATTERN.replace("LETTERS", "A-Za-z@"), re.VERBOSE)
_WITHOUT_AT = re.compile(_PATTERN.replace("LETTERS", "A-Za-z"), re.VERBOSE)
_DIRECTIVE = re.compile(r"%+\s*lemmata\s*:\s*", re.IGNORECASE)
_ENDS_GROUP = re.compile(
    r"\\(par|\]|\)|(re)?newcommand|providecommand|def|DeclareMathOperator|(sub)*section|item|begin\{document\})"
)
_LONGEST_REPAIR = 2000
_token: Callable[[Iterable[Any]], Token] = partial(tuple.__new__, Token)  # skips a Python call for each character

_PAIRS = """
≤leq ≥geq ⩽leq ⩾geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ≲lesssim ≳gtrsim ≺prec ≻succ ⪯preceq
⪰succeq ≼preceq ≽succeq ≔coloneqq ≕eqqcolon ≜triangleq ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ⊇supseteq ∪cup ∩cap
∖setminus ∅emptyset ×times ·cdot ⋅cdot ∙cdot •bullet ∘circ ÷div ±pm ∓mp ⊗otimes ⊕oplus ⊙odot ⋆star †dagger ⊤top ⊺top
⊥perp ⟂perp ∑sum ∏prod ∫int ∂partial ∇nabla ∞infty ∀forall ∃exists ¬neg ∧wedge ∨vee →to ←leftarrow ↦mapsto
⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⟹implies ⟺iff ⟨langle ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖|
∥| ∣mid …ldots ⋯cdots ⋮vdots ⋱ddots ℓell ℏhbar µmu ϵepsilon εvarepsilon ϕphi φvarphi ϑvartheta ϱvarrho ςvarsigma
ϖvarpi λlambda ΛLambda ∆Delta □square ∎blacksquare
"""
_SPELLINGS = {pair[0]: ("\\" + pair[1:],) for pair in _PAIRS.split()} | {
    "−": ("-",),
    "–": ("-",),
    "∗": ("*",),
    "∕": ("/",),
    "′": ("'",),
    "’": ("'",),
    "ℎ": ("h",),
}
_GREEK = frozenset("αβγδζηθικμνξπρστυχψωΓΔΘΞΠΣΥΦΨΩ")
_FONTS = {
    "DOUBLE-STRUCK": "\\mathbb",
    "SCRIPT": "\\mathcal",
    "FRAKTUR": "\\mathfrak",
    "BLACK-LETTER": "\\mathfrak",
    "BOLD ITALIC": "\\boldsymbol",
    "BOLD": "\\mathbf",
    "SANS-SERIF": "\\mathsf",
    "MONOSPACE": "\\mathtt",
}
_ACCENTS = {"\u0302": "\\hat", "\u0303": "\\tilde", "\u0304": "\\bar", "\u0307": "\\dot", "\u20d7": "\\vec"}


def lex(text: str, file: str, *, at_is_letter: bool = False, line: int = 1, offset: int = 0) -> list[Token]:
    """Tokens with balanced braces. Where the text's are not, a mark says so."""
    tokens: list[Token] = []
    match_at = (_WITH_AT if at_is_letter else _WITHOUT_AT).match
    position = 0
    while match := match_at(text, position):
        kind, source = match.lastgroup, match[0]
        start, end = position + offset, match.end() + offset
        if kind == "plain":
            starts, ends = range(start, end), range(start + 1, end + 1)
            tokens.extend(map(_token, zip(source, repeat(file), repeat(line), starts, ends, strict=False)))
            position = match.end()
            continue
        if kind == "space":
            # A command or a comment has already taken the line end before a blank line.
            blank = source.count("\n") > 1 or (source[0] == "\n" and _starts_line(text, position))
            tokens.append(Token(PAR if blank else " ", file, line, start, end))
        elif kind == "word":
            name = match["word"]
            tokens.append(Token(name, file, line, start, start + len(name)))
            if name in ("\\makeatletter", "\\makeatother"):
                match_at = (_WITH_AT if at_is_letter or name == "\\makeatletter" else _WITHOUT_AT).match
        elif kind == "symbol":
            tokens.append(Token("\\ " if source[1].isspace() else source, file, line, start, end))
        elif kind == "name":
            tokens.append(Token(f"\\{match['environment']}{{{match['name'].strip()}}}", file, line, start, end))
        elif kind == "verbatim" and not source.startswith("\\href"):
            tokens.append(Token("\\verb", file, line, start, end))
        elif kind == "comment" and (lead := _DIRECTIVE.match(match["comment"])):
            words = match["comment"][lead.end() :].rstrip()
            first = start + lead.end()
            tokens.append(Token(DIRECTIVE + words, file, line, first, first + len(words)))
        line += source.count("\n")
        position = match.end()
    return _balanced(tokens)


def _starts_line(text: str, position: int) -> bool:
    return not text[text.rfind("\n", 0, position) + 1 : position].strip()


def _balanced(tokens: list[Token]) -> list[Token]:
    opened: list[int] = []
    partner: dict[int, int] = {}
    for index in [index for index, token in enumerate(tokens) if token[0] in ("{", "}")]:
        if tokens[index].text == "{":
            opened.append(index)
        elif opened:
            partner[opened.pop()] = index
        else:
            tokens[index] = retext(tokens[index], FAULT + "this } closes nothing")
    if not opened:
        return tokens
    closers: dict[int, list[Token]] = {}
    for index in reversed(opened):
        end = _likely_end(tokens, index, partner)
        partner[index] = end - 1
        fault = retext(tokens[index], FAULT + "this { is never closed")
        closers.setdefault(end, []).extend([fault, retext(tokens[end - 1], "}")])
    mended: list[Token] = []
    for index, token in enumerate(tokens):
        mended += closers.get(index, ())
        mended.append(token)
    return mended + closers.get(len(tokens), [])


def _likely_end(tokens: list[Token], brace: int, partner: dict[int, int]) -> int:
    """Where an unclosed group does least harm: before the end of its formula, paragraph or definition."""
    dollars = 0
    for token in reversed(tokens[max(0, brace - 200) : brace]):
        if token.text == PAR:
            break
        dollars += token.text == "$"
    depth, index = 0, brace + 1
    while index < min(len(tokens), brace + _LONGEST_REPAIR):
        text = tokens[index].text
        depth += text.startswith("\\begin{") - text.startswith("\\end{")
        doubled = text == "$" and index + 1 < len(tokens) and tokens[index + 1].text == "$"
        if depth < 0 or doubled or (text == "$" and dollars % 2) or _ENDS_GROUP.fullmatch(text):
            break
        index = partner.get(index, index) + 1
    return index


@cache
def _spelling(character: str) -> tuple[str, tuple[str, ...]]:
    """Its script, "^" or "_" if it has one, and its tokens."""
    if character in _SPELLINGS:
        return "", _SPELLINGS[character]
    name = unicodedata.name(character, "")
    if character in _GREEK:
        letter = name.split()[-1]
        return "", ("\\" + (letter.capitalize() if "CAPITAL" in name else letter.lower()),)
    form, _, code = unicodedata.decomposition(character).partition(" ")
    if form in ("<font>", "<super>", "<sub>") and " " not in code:
        base = _spelling(chr(int(code, 16)))[1]
        if form != "<font>":
            return "^" if form == "<super>" else "_", base
        font = next((command for words, command in _FONTS.items() if words in name), None)
        return "", (font, "{", *base, "}") if font else base
    return "", (character,)


def spell_out(tokens: Sequence[Token]) -> list[Token]:
    """A formula with its Unicode symbols as commands. One that has no spelling stays, and so is not read."""
    result: list[Token] = []
    open_script = ""
    for token in tokens:
        if token.text.isascii() or len(token.text) > 1:
            result.append(token)
            open_script = ""
            continue
        script, texts = _spelling(token.text)
        if token.text in _ACCENTS and result and result[-1].text.strip("\\").isalpha():
            base = result.pop()
            result += [*placed([_ACCENTS[token.text], "{"], base), base, *placed("}", token)]
        elif script and script == open_script:  # x⁻¹ is one exponent
            result[-1:] = placed([*texts, "}"], token)
        else:
            result += placed([script, "{", *texts, "}"] if script else texts, token)
        open_script = script
    return result
