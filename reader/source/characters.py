"""Unicode mathematics, spelled as the commands that mean the same."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import cache

from lemmata.reader.source.document import Token
from lemmata.reader.source.stream import placed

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
    """Replace what has a spelling. Characters without one stay, and so leave their formula unread."""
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
