"""Removes what only affects layout from a formula's tokens, and spells each remaining thing in one way."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lemmata.reader.formula.tree import GREEK, letter_of
from lemmata.reader.source.document import Token
from lemmata.reader.source.vocabulary import commands


def _spelled(table: dict[str, str]) -> dict[str, str]:
    return {old: new for new, names in table.items() for old in commands(names)}


GAP = r"\quad"
_SPACES = {" ", "~", "\\ ", "\\\n"} | commands(
    ", ; : ! > / displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits allowbreak mathstrut strut "
    "thinspace enspace medspace thickspace negthinspace negmedspace negthickspace relax nobreak displaybreak hline "
    "small footnotesize scriptsize normalsize large protect xspace noindent nonumber notag hfill space"
)
_HIDDEN = commands("vphantom vspace color noalign")
_GAPS = commands("hspace phantom hphantom mspace")
_SHOWN = commands("boxed Aboxed mathclap mathllap mathrlap smash mathrel mathbin mathord ensuremath lefteqn shoveleft "
                  "shoveright mathopen mathclose mathop")  # fmt: skip
_SIZED = re.compile(r"\\(?:m?(left|right)|middle|[bB]igg?([lrm]?))")
_SAME = _spelled({
    r"\le": "leq leqslant leqq", r"\ge": "geq geqslant geqq", r"\ne": "neq", "<": "lt", ">": "gt", GAP: "qquad",
    r"\preceq": "preccurlyeq", r"\succeq": "succcurlyeq", "|": "vert", r"\|": "Vert parallel", "[": "lbrack",
    "]": "rbrack", r"\{": "lbrace", r"\}": "rbrace", "(": "lparen", ")": "rparen", "*": "ast star",
    r"\frac": "dfrac tfrac cfrac", r"\binom": "dbinom tbinom", r"\top": "intercal", r"\dagger": "dag",
    r"\dots": "ldots cdots dotsc dotsb dotsm vdots ddots hdots", ":": "colon vcentcolon", r"\to": "rightarrow "
    "longrightarrow", r"\gets": "leftarrow longleftarrow", ":=": "coloneqq coloneq triangleq doteq Coloneqq",
    "=:": "eqqcolon eqcolon", r"\implies": "Rightarrow Longrightarrow therefore", r"\log": "ln", "\\\\": "cr newline",
    r"\iff": "Leftrightarrow Longleftrightarrow", r"\cdot": "cdotp",
})  # fmt: skip
_FONTS = _spelled({
    r"\mathbf": "mathbf bm boldsymbol pmb bold mathbold symbf mathbfit", r"\mathcal": "mathcal",
    r"\mathscr": "mathscr", r"\mathbb": "mathbb mathds mathbbm Bbb", r"\mathfrak": "mathfrak",
    r"\mathsf": "mathsf mathsfit", r"\mathtt": "mathtt", r"\mathrm": "mathrm operatorname mathup",
    r"\mathit": "mathit mathnormal",
})  # fmt: skip
_SWITCHES = _spelled({r"\mathbf": "bf", r"\mathrm": "rm", r"\mathcal": "cal", r"\mathsf": "sf", r"\mathit": "it"})
_TEXTS = _spelled({
    r"\mathrm": "text textrm mbox hbox textnormal textup textsc", r"\mathbf": "textbf", r"\mathsf": "textsf",
    r"\mathit": "textit emph", r"\mathtt": "texttt",
})  # fmt: skip
_ACCENTS = _spelled({
    r"\hat": "hat widehat", r"\tilde": "tilde widetilde", r"\bar": "bar overline widebar",
    r"\vec": "vec overrightarrow", r"\dot": "dot", r"\ddot": "ddot", r"\check": "check widecheck", r"\breve": "breve",
    r"\underline": "underline", r"\mathring": "mathring",
})  # fmt: skip
_PROSE = frozenset("and or if so for where with then since when hence thus as by let iff but all otherwise".split())  # noqa: SIM905
_LAYOUT = re.compile(r"\\(begin|end)\{(aligned|alignedat|split|gathered|multlined)\}")
_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", (r"\not", "="): r"\ne", (".", "."): r"\dots", (r"\dots", "."): r"\dots"}
_DEFINING = re.compile(r"def|\\Delta|\\triangle")
_NOT_EQUAL = re.compile(r"[!?]|set|law|dist|iid|i\.i\.d|a\.s|\\to|\\approx|^\W*(\\[a-z]+\{)?[dDpPLc+.]\}*$|\\cdot")
_BEFORE_AN_OPERAND = frozenset("=+-({[&/2|") | commands("le ge rangle cdot")
_BARE_WORD = re.compile(
    r"(?<![a-z_^])([Tt]r|[Tt]race|[Dd]iag|det|vec|rank|exp|log|sign|[Vv]ar|[Cc]ov|max|min|sin|cos)$"
)
_DEEPEST = 60


def argument(tokens: Sequence[Token], at: int) -> tuple[Sequence[Token], int]:
    """The group or the one token that starts at a position, without braces, and the position after it."""
    while at < len(tokens) and tokens[at].text == " ":
        at += 1
    if at >= len(tokens) or tokens[at].text != "{":
        return tokens[at : at + 1], min(at + 1, len(tokens))
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].text == "{") - (tokens[end].text == "}")
        if not depth:
            return tokens[at + 1 : end], end + 1
    return tokens[at:], len(tokens)  # the brace stays, and no parser takes it


def merged(text: str, tokens: Sequence[Token]) -> Token:
    """One token that stands for several."""
    first = min(tokens, key=lambda token: token.start)
    return Token(text, first.file, first.line, first.start, max(token.end for token in tokens))


def word_of(text: str) -> str:
    """The name in a token for an upright word, such as `tr`."""
    return text[14:-1] if text.startswith("\\operatorname{") else ""


def clean(tokens: Sequence[Token], depth: int = 0) -> list[Token]:
    """A letter with its font and accents becomes one token, and so do an upright word and a run of text."""
    if depth > _DEEPEST:
        return [merged(r"\dots", tokens)] if tokens else []
    out: list[Token] = []
    at = 0
    while at < len(tokens):
        token = tokens[at]
        if token.text in _SPACES:
            at += 1
        elif len(token.text) == 1 and token.text != "{":
            _append(out, token)
            at += 1
        else:
            made, at = _command(tokens, at, depth + 1, script=bool(out) and out[-1].text in ("^", "_"))
            for each in made:
                _append(out, each)
    return out if depth else _with_angles(_with_lone_bars(out))


def _with_angles(tokens: list[Token]) -> list[Token]:
    """`<x, y>` is an inner product where no operand precedes it."""
    for at, token in enumerate(tokens):
        if token.text == "<" and (not at or tokens[at - 1].text in _BEFORE_AN_OPERAND):
            end = next((end for end in range(at + 1, len(tokens)) if tokens[end].text in ("<", ">", "=")), at)
            if tokens[end].text == ">" and any(each.text == "," for each in tokens[at:end]):
                tokens[at], tokens[end] = token._replace(text=r"\langle"), tokens[end]._replace(text=r"\rangle")
    return tokens


def _with_lone_bars(tokens: list[Token]) -> list[Token]:
    r"""A sized bar that has no partner, as in `\left. f \right|_0`, opens and closes nothing."""
    for left, right, plain in ((r"\lvert", r"\rvert", "|"), (r"\lVert", r"\rVert", r"\|")):
        opened, lone = [], []
        for at, token in enumerate(tokens):
            if token.text == left:
                opened.append(at)
            elif token.text == right:
                opened.pop() if opened else lone.append(at)
        for at in opened + lone:
            tokens[at] = tokens[at]._replace(text=plain)
    return tokens


def _append(out: list[Token], token: Token) -> None:
    if token.text in ("(", "[") and (
        word := _BARE_WORD.search("".join(each.text[-1:] if len(each.text) == 1 else " " for each in out[-7:]))
    ):
        out[-len(word[1]) :] = [merged(rf"\operatorname{{{word[1]}}}", out[-len(word[1]) :])]
    if out and (pair := _PAIRS.get((out[-1].text, token.text))):
        out[-1] = merged(pair, [out[-1], token])
    else:
        out.append(token)


def _skip(tokens: Sequence[Token], at: int, opening: str, closing: str) -> int:
    """The position after an optional argument or a star."""
    if at < len(tokens) and tokens[at].text == opening:
        return next((end + 1 for end in range(at, len(tokens)) if tokens[end].text == closing), at)
    return at


def _braced(inner: list[Token], whole: Sequence[Token]) -> list[Token]:
    return [merged("{", whole[:1]), *inner, merged("}", whole[-1:])]


def _command(tokens: Sequence[Token], at: int, depth: int, script: bool) -> tuple[list[Token], int]:
    token, text = tokens[at], tokens[at].text
    if text == "{":
        inner, end = argument(tokens, at)
        if tokens[end - 1].text != "}" or len(inner) == end - at:
            return [token], at + 1
        body = _with_fraction(clean(inner, depth), tokens[at:end])
        if len(body) == 1 and not body[0].text.isdigit() and body[0].text not in ("{", "}"):
            return [merged(body[0].text, tokens[at:end])], end
        return _braced(body, tokens[at:end]), end
    if text in _SWITCHES:
        return _in_font(_SWITCHES[text], tokens[at + 1 :], tokens[at:], depth), len(tokens)
    if sized := _SIZED.fullmatch(text):
        inner, end = argument(tokens, at + 1)
        side = (sized[1] or sized[2] or " ")[0]
        fences = [_fence(each.text, side) for each in inner if each.text not in (".", " ")]
        return [merged(fence, tokens[at:end]) for fence in fences], end
    if text == "\\\\":
        end = _skip(tokens, _skip(tokens, at + 1, "*", "*"), "[", "]")
        return [token], end if re.search(r"\d *(pt|em|ex|mm|cm|in)|skip|jot", _text(tokens[at:end])) else at + 1
    if layout := _LAYOUT.fullmatch(text):
        end = at + 1 + 3 * bool(re.fullmatch(r"\[[tbc]\]", _text(tokens[at + 1 : at + 4])))
        return [], argument(tokens, end)[1] if layout.groups() == ("begin", "alignedat") else end
    if text == r"\begin{array}":
        return [token], argument(tokens, _skip(tokens, at + 1, "[", "]"))[1]
    if text in _HIDDEN or text in _GAPS:
        end = argument(tokens, _skip(tokens, _skip(tokens, at + 1, "*", "*"), "[", "]"))[1]
        wide = text in _GAPS and not re.search(r"-|\d *(pt|mm|mu)", _text(tokens[at:end]))
        return [merged(GAP, tokens[at:end])] if wide else [], end
    if text in _SHOWN or text == r"\textcolor":
        inner, end = argument(tokens, argument(tokens, at + 1)[1] if text == r"\textcolor" else at + 1)
        body = clean(inner, depth)
        return _braced(body, tokens[at:end]) if script else body, end
    if text in (r"\underbrace", r"\overbrace", r"\underbracket", r"\overbracket"):
        inner, end = argument(tokens, at + 1)
        mark, after = argument(tokens, end)
        if _text(mark) == ("_" if "under" in text else "^"):
            end = argument(tokens, after)[1]
            end = argument(tokens, end)[1] if tokens[end - 1].text in _TEXTS or tokens[end - 1].text in _FONTS else end
        return _braced(clean(inner, depth), tokens[at:end]), end
    if text in (r"\overset", r"\stackrel", r"\underset"):
        return _annotated(tokens, at, depth)
    if text in (r"\transpose", r"\transp") and not script:  # usually built from boxes, which are not expanded
        return [token._replace(text="^"), token._replace(text=r"\top")], at + 1
    if text in _FONTS or text in _TEXTS or text in _ACCENTS:
        return _dressed(tokens, at, depth, script)
    return [token._replace(text=_SAME.get(text, text))], at + 1


def _with_fraction(group: list[Token], whole: Sequence[Token]) -> list[Token]:
    """`{a \\over b}` as `\\frac{a}{b}`."""
    at = next((at for at, token in enumerate(group) if token.text == r"\over"), 0)
    if not at:
        return group
    return [
        merged(r"\frac", whole),
        *_braced(group[:at], [merged("", whole)]),
        *_braced(group[at + 1 :], [merged("", whole)]),
    ]


def _text(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def _fence(text: str, side: str) -> str:
    text = {"<": r"\langle", ">": r"\rangle"}.get(text) or _SAME.get(text, text)
    if text in ("|", r"\|") and side in "lr":
        return "\\" + side + ("vert" if text == "|" else "Vert")
    return text


def _annotated(tokens: Sequence[Token], at: int, depth: int) -> tuple[list[Token], int]:
    """A relation with a remark over it, or an operator with its variable under it."""
    remark, middle = argument(tokens, at + 1)
    inner, end = argument(tokens, middle)
    base, said, whole = clean(inner, depth), _text(remark).replace(" ", ""), tokens[at:end]
    sign = _text(base)
    if sign == "=" and _DEFINING.search(said):
        return [merged(":=", whole)], end
    if sign in ("=", r"\le", r"\ge", "<", ">", r"\preceq", r"\succeq", r"\approx", r"\sim", r"\to", r"\implies"):
        doubtful = _NOT_EQUAL.search(said) and not re.search(r"ref|^(\\[a-z]+\{)?\(", said)
        return [merged(r"\approx" if doubtful and sign != r"\sim" else sign, whole)], end
    if tokens[at].text == r"\underset":
        return [*base, merged("_", whole), *_braced(clean(remark, depth), whole)], end
    return [merged(tokens[at].text, whole)], end


def _dressed(tokens: Sequence[Token], at: int, depth: int, script: bool) -> tuple[list[Token], int]:
    text = tokens[at].text
    start = _skip(tokens, at + 1, "*", "*")
    inner, end = argument(tokens, start)
    while inner and end < len(tokens) and tokens[end - 1] is inner[-1] and inner[-1].text in (*_FONTS, *_ACCENTS):
        end = argument(tokens, end)[1]  # as in `\hat\mathbf{x}`
        inner = tokens[start:end]
    whole = tokens[at:end]
    if text in _ACCENTS:
        body = clean(inner, depth)
        rest = _text(body[1:2])
        if body and letter_of(body[0].text) and rest in ("", "_") and (not rest or argument(body, 2)[1] == len(body)):
            texts = [f"{_ACCENTS[text]}{{{body[0].text}}}", *(each.text for each in body[1:])]
            return [merged(each, whole) for each in texts], end
        return [merged(text, whole), *_braced(body, whole)], end
    if text in _TEXTS:
        words = _text(inner)
        if not words.strip():
            return [], end
        if words.strip() in (".", ",", ";"):
            return [merged(words.strip(), whole)], end
        name = re.sub(r"\\(tiny|scriptsize|small) ?", "", words)
        if not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9-]*|\\top", name.strip() if script else name) or name in _PROSE:
            spaced = "".join(each.text + " " * (each.text[0] == "\\") for each in inner)
            return [merged(rf"\text{{{spaced}}}", whole)], end
    made = _in_font(_FONTS.get(text) or _TEXTS[text], inner, whole, depth, words=text in _TEXTS)
    return _braced(made, whole) if script and len(made) > 1 else made, end


def _in_font(font: str, inner: Sequence[Token], whole: Sequence[Token], depth: int, words: bool = False) -> list[Token]:
    body = clean([token for token in inner if token.text != r"\tiny"], depth)
    name = _text(body)
    upright = words or font in (r"\mathrm", r"\mathsf", r"\mathtt", r"\mathit")
    if re.fullmatch(r"[a-zA-Z][a-zA-Z0-9-]+" if words else "[a-zA-Z]{2,}", name) and (
        upright or re.fullmatch("[A-Za-z][a-z]{2,}|[tT]r", name)
    ):
        variable = font == r"\mathit" and not words and name.lower() not in ("tr", "trace", "diag", "vec", "rank")
        command = "text" if name in _PROSE else "mathit" if variable else "operatorname"
        return [merged(rf"\{command}{{{name}}}", whole)]
    texts, at = [], 0
    while at < len(body):
        end = argument(body, at + 1)[1] if body[at].text in ("_", "^") else at + 1
        texts += [_lettered(font, body[at].text, alone=len(body) == 1), *(each.text for each in body[at + 1 : end])]
        at = end
    return [merged(text, whole) for text in texts]


def _lettered(font: str, text: str, alone: bool) -> str:
    """The font goes inside any accents."""
    if text in ("0", "1") and alone and font in (r"\mathbf", r"\mathbb"):
        return rf"\mathbf{{{text}}}"
    letter = letter_of(text)
    if not letter or font == r"\mathit" or (font == r"\mathrm" and letter in GREEK):
        return text
    font = r"\boldsymbol" if font == r"\mathbf" and letter in GREEK else font
    inner = re.sub(r"\\mathrm\{(.)\}", r"\1", text)
    if font in inner:
        return inner
    cut = len(inner.rstrip("}"))
    return f"{inner[: cut - len(letter)]}{font}{{{letter}}}{inner[cut:]}"
