"""Names as LaTeX. Whatever the name, the result is one well-formed piece of mathematics."""

from __future__ import annotations

import re
import unicodedata

_LOWER = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega"
)
_UPPER = {"Γ": "Gamma", "Δ": "Delta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi", "Π": "Pi", "Σ": "Sigma",
          "Υ": "Upsilon", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega"}  # fmt: skip
_SPELLED = dict(zip("αβγδεζηθικλμνξοπρςστυφχψω", _LOWER.split(), strict=True)) | _UPPER
_SPELLED |= {"ϵ": "epsilon", "ϕ": "phi", "ϑ": "vartheta", "µ": "mu", "ℓ": "ell"}
GREEK = {letter: "\\" + word for letter, word in _SPELLED.items() if word != "-"}
GREEK |= dict(zip("οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "oABEZHIKMNOPTX", strict=True))

_WORDS = {command[1:]: command for command in GREEK.values() if command[1:]}
_WORDS |= {"eps": r"\varepsilon", "lam": r"\lambda", "lambda_": r"\lambda"}
_ACCENTS = {"hat": "hat", "tilde": "tilde", "bar": "bar", "dot": "dot"}
_ACCENTS |= {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
_MARKS = {"star": "*", "*": "*", "prime": r"\prime", "'": r"\prime", "′": r"\prime"}
_ESCAPED = {character: "\\" + character for character in "#$%&_{} "}
_ESCAPED |= {"\\": r"\backslash ", "^": r"{\wedge}", "~": r"{\sim}"}
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
# These would end the formula, or do something other than typeset it.
_UNSAFE = re.compile(
    r"(?<!\\)[$%#&]|\^\^|[\\^_]\s*$|[\^_]\s*[\^_}']|\\[^a-zA-Z{}|,:;! #$%&_]|[\x00-\x1f]"
    r"|\\(frac|sqrt|hat|tilde|bar|dot|vec|text|math[a-z]+)(?![a-z])(?!\s*[{\[\\a-zA-Z0-9])"
    r"|\\(input|include|write|open|read|[egx]?def|let|catcode|csname|end|begin|href|url|par(?![a-z])|(re)?new)"
)


def literal(words: str) -> str:
    """Any text, character for character, for use inside a formula."""

    def spell(character: str) -> str:
        if character in GREEK:
            return GREEK[character] + " "
        if character.isascii() and character.isprintable():
            return _ESCAPED.get(character) or (character if character.isalnum() else f"{{{character}}}")
        return rf"\text{{{character}}}" if character.isprintable() else r"\ "

    return "".join(map(spell, unicodedata.normalize("NFC", words)))


def written(source: str) -> str:
    """LaTeX that a user wrote. If it would not stand as a formula, it is shown as text."""
    source = source.strip().removeprefix("$").removesuffix("$")
    if (
        _UNSAFE.search(source)
        or re.search(r"[{}]|([\^_]) *. *\1", outline(source))
        or source.count(r"\left") != source.count(r"\right")
    ):
        return rf"\mathrm{{{literal(source)}}}"
    if "\\" not in source and not source.isascii() and _parts(source):
        return symbol(source)
    return "".join(character if character.isascii() else literal(character) for character in source)


def outline(source: str) -> str:
    """A formula with each group in braces, and each command, as one letter."""
    source, groups = re.sub(r"\\([a-zA-Z]+|.)", "c", source), 1
    while groups:
        source, groups = re.subn(r"\{[^{}]*\}", "g", source)
    return source


def _parts(name: str) -> list[str]:
    """A name's stem and then its suffixes, or nothing if it is not made that way."""
    plain = unicodedata.normalize("NFD", name).translate(_DIGITS)
    suffix = r"_[A-Za-zΑ-ω]+|_?[0-9]+|[*'′\u0302\u0303\u0304\u0307]"
    match = re.fullmatch(rf"([A-Za-z]+|[{''.join(GREEK)}])((?:(?>{suffix}))*)_?", plain)
    return [match[1], *(part.lstrip("_") for part in re.findall(suffix, match[2]))] if match else []


def _word(word: str, style: str) -> str:
    if word in _WORDS or len(word) == 1 or word.isdigit():
        return _WORDS.get(word) or literal(word).strip()
    return rf"\{style}{{{literal(word)}}}"


def symbol(name: str) -> str:
    """A variable's name as a paper would print it: `alpha`, `α`, `w_star`, `q0`, `Phi_tilde1`."""
    if not _parts(name):
        return written(name) if re.search(r"\\[a-zA-Z]|[\^_]\{", name) else rf"\mathit{{{literal(name)}}}"
    stem, *suffixes = _parts(name)
    if joined := re.fullmatch(rf"([A-Za-z]|{'|'.join(_WORDS)})(hat|tilde|bar|star)", stem):
        stem, suffixes = joined[1], [joined[2], *suffixes]
    body = _word(stem, "mathit")
    for accent in (suffix for suffix in suffixes if suffix in _ACCENTS):
        body = rf"\{_ACCENTS[accent]}{{{body}}}"
    below = ",".join(_word(suffix, "mathrm") for suffix in suffixes if suffix not in _ACCENTS | _MARKS)
    above = " ".join(_MARKS[suffix] for suffix in suffixes if suffix in _MARKS)
    return body + (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")
