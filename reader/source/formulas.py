"""Finds where each formula starts and ends among expanded tokens, also where a delimiter is missing."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from lemmata.reader.source.document import Formula, Location, Note, Token
from lemmata.reader.source.lexer import spell_out
from lemmata.reader.source.stream import DAMAGE, DIRECTIVE, FORMULA, PAR, Stream, line_of, placed, retext, spell
from lemmata.reader.source.vocabulary import DISPLAYS, LISTS, SECTION_LEVELS, block_kind, commands, environment_of

_CLOSERS = {"\\[": "\\]", "\\(": "\\)", "\\begin{math}": "\\end{math}"}
_NEVER_IN_MATH = frozenset({"\\item", "\\[", *SECTION_LEVELS})
_INTERTEXT = commands("intertext shortintertext")
_BOXES = commands("mbox hbox text fbox")
_SIZES = commands("tiny scriptsize footnotesize small normalsize large Large")
_REMOVED = commands("label tag footnote ensuremath eqno leqno xspace")
_PROSE = re.compile(r"(?<![\\\w{])[A-Za-z]{3,}(?![\w(])|^[ ,.;:]+[a-z]{2} |^[,.] ")
_MATH = re.compile(r"[\^_=<>+]|\\[a-zA-Z]")


class Formulas:
    """Replaces each formula by a mark, and keeps it in `found` under the mark's number."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self.found: list[Formula] = []
        self.inside: set[str] = set()  # the marks of directives that were written within a display
        self.notes: list[Note] = []

    def mark(self, tokens: Sequence[Token]) -> list[Token]:
        out: list[Token] = []
        pairs: list[tuple[int, int, int]] = []  # the `$...$` of this stretch of text, each with its place in `out`
        copied = 0
        for index in [index for index, token in enumerate(tokens) if token[0] == "$" or len(token[0]) > 1]:
            if index < copied:
                continue
            text = tokens[index].text
            displayed = _opens_display(text) or _doubled(tokens, index)
            if not (displayed or text in ("$", "\\ensuremath", *_CLOSERS)):
                if text == "\\]" or _closes_display(text):
                    self.notes.append(Note(line_of(tokens[index]), f"This {text} closes nothing."))
                if _ends_text(text):
                    pairs.clear()
                continue
            out += tokens[copied:index]
            if text == "\\ensuremath":
                copied = self._ensured(tokens, index, out)
            elif displayed or text != "$":
                copied = self._delimited(tokens, index, out)
                if displayed:
                    pairs.clear()
            else:
                end, closed = _extent(tokens, index + 1, "$", inline=True)
                pairs.append((index, end, len(out)))
                if closed:
                    self._add(tokens[index + 1 : end], tokens[index], tokens[end], "", "", out)
                else:
                    self._pair_again(tokens, pairs, out)
                    pairs.clear()
                copied = end + closed
        return out + list(tokens[copied:])

    def _ensured(self, tokens: Sequence[Token], index: int, out: list[Token]) -> int:
        if index + 1 == len(tokens) or tokens[index + 1].text != "{":
            return index + 1
        end, closed = _extent(tokens, index + 2, "}", inline=True)
        damage = "" if closed else "the end of \\ensuremath was not found"
        self._add(tokens[index + 2 : end], tokens[index], tokens[end - 1 + closed], "", damage, out)
        return end + closed

    def _delimited(self, tokens: Sequence[Token], index: int, out: list[Token]) -> int:
        opener = tokens[index]
        name = "$$" if opener.text == "$" else opener.text
        closer = "$$" if name == "$$" else _CLOSERS.get(name) or "\\end" + name[6:].replace("*", "")
        inline, width = name in ("\\(", "\\begin{math}"), 2 if name == "$$" else 1
        environment = "" if inline else environment_of(name) if name.startswith("\\begin") else "equation"
        start = index + width
        end, closed = _extent(tokens, start, closer, inline)
        if closed:
            damage = "it is a system of cases with a left side" if environment.endswith("numcases") else ""
            self._add(tokens[start:end], opener, tokens[end + width - 1], environment, damage, out)
            return end + width
        end = next((place for place in range(start, end) if tokens[place].text == PAR), end)
        self.notes.append(Note(line_of(opener), f"This {name} is never closed, so its formula is not read."))
        self._add(tokens[start:end], opener, tokens[end - 1], environment, f"{name} is never closed", out)
        return end + (end < len(tokens) and _closes_display(tokens[end].text))

    def _pair_again(self, tokens: Sequence[Token], pairs: list[tuple[int, int, int]], out: list[Token]) -> None:
        """An odd number of dollars: blame the one without which formulas look most like mathematics."""
        del out[pairs[0][2] :]
        dollars = [place for start, end, _ in pairs for place in (start, end)]  # the last is where the text ends
        scores = [_prose_score(tokens[start + 1 : end]) for start, end in pairwise(dollars)]
        before = [0, *accumulate(scores[0:-1:2])]
        after = [*reversed(list(accumulate(reversed(scores[1::2])))), 0]
        costs = [early + late for early, late in zip(before, after, strict=True)]
        least = min(costs)
        likely = [2 * number for number, cost in enumerate(costs) if cost <= least + 1]
        lone = 2 * costs.index(least)
        self.notes.append(Note(line_of(tokens[dollars[lone]]), "This $ has no partner, so its formula is not read."))
        for number, (start, end) in enumerate(pairwise(dollars)):
            body = tokens[start + 1 : end]
            if number == lone or (number % 2 == 0) == (number < lone):
                damage = "a $ has no partner" if likely[0] <= number <= likely[-1] else ""
                self._add(body, tokens[start], tokens[end - (number == lone)], "", damage, out)
            else:
                out += [token for token in body if token.text[0] != FORMULA]

    def _add(
        self, body: Sequence[Token], opener: Token, closer: Token, environment: str, damage: str, out: list[Token]
    ) -> None:
        damage = damage or next((token.text[1:] for token in body if token.text[0] == DAMAGE), "")
        if environment and any(token.text in _INTERTEXT for token in body):
            stream, rows = Stream(body), list[Token]()
            while token := stream.pop():
                if token.text not in _INTERTEXT:
                    rows.append(token)
                    continue
                self._add_whole(rows, opener, rows[-1] if rows else opener, environment, damage, out)
                out += self.mark([each for each in stream.argument() or () if each.text not in _INTERTEXT])
                stream.skip_spaces()
                rows, opener = [], stream.stack[-1] if stream.stack else closer
            body = rows
        self._add_whole(body, opener, closer, environment, damage, out)

    def _add_whole(
        self, body: Sequence[Token], opener: Token, closer: Token, environment: str, damage: str, out: list[Token]
    ) -> None:
        for index, token in enumerate(body):
            if token.text[0] == DIRECTIVE:
                out.append(token)
                if environment and (token.line > opener.line or spell(body[:index])):
                    self.inside.add(token.text)
        tokens, labels, footnotes = _cleaned(body)
        if not damage and (damage := _imbalance(tokens)):
            self.notes.append(Note(line_of(opener), f"In this formula {damage}, so it is not read."))
        if any(token.file != opener.file for token in tokens):
            opener, closer = tokens[0], tokens[-1]
        if tokens or damage:
            last = closer if closer.file == opener.file and closer.line >= opener.line else opener
            end = last.line + self.texts.get(last.file, "").count("\n", last.start, last.end - 1)
            location = Location(opener.file, opener.line, end)
            out.append(retext(opener, f"{FORMULA}{len(self.found)}"))
            self.found.append(Formula(tuple(tokens), location, environment, tuple(labels), damage))
        out += self.mark(footnotes) if footnotes else ()


def has_formula(tokens: Sequence[Token]) -> bool:
    r"""Whether any formula has delimiters. Those in `\text{...}` do not count."""
    stream = Stream(tokens)
    while token := stream.pop():
        if token.text in _BOXES:
            stream.argument()
        elif token.text == "$" or token.text in _CLOSERS or _opens_display(token.text):
            return True
    return False


def _opens_display(text: str) -> bool:
    return text == "\\[" or (text.startswith("\\begin{") and environment_of(text) in DISPLAYS)


def _closes_display(text: str) -> bool:
    return text.startswith("\\end{") and environment_of(text) in DISPLAYS


def _doubled(tokens: Sequence[Token], index: int) -> bool:
    return tokens[index].text == "$" and index + 1 < len(tokens) and tokens[index + 1].text == "$"


def _ends_text(text: str) -> bool:
    return text == PAR or text in _NEVER_IN_MATH or text.startswith(("\\begin{", "\\end{"))


def _extent(tokens: Sequence[Token], start: int, closer: str, inline: bool) -> tuple[int, bool]:
    """Where a formula ends, and whether its closer is there. If not, it ends at what cannot be mathematics."""
    depth = inner = 0
    for index in range(start, len(tokens)):
        text = tokens[index][0]
        if len(text) == 1 and text not in "{}$":
            continue
        if text == "$" and not depth and not inner:
            if closer == "$":
                opens = _doubled(tokens, index) and _prose_score(tokens[start:index]) > 1
                return index, not opens
            if closer == "$$" or inline:
                return index, closer == "$$" and _doubled(tokens, index)
        elif text.replace("*", "") == closer and closer != "$" and not (depth and closer in ("}", "\\)")):
            return index, True
        elif text in ("{", "}"):
            depth += 1 if text == "{" else -1
            if depth < 0 and inline:
                return index, False
        elif text in _NEVER_IN_MATH or (text == PAR and (inline or closer == "$$")) or (text == "\\(" and not depth):
            return index, False
        elif text.startswith(("\\begin{", "\\end{")):
            name = environment_of(text)
            inner += 1 if text[1] == "b" else -1
            if name in DISPLAYS or name in LISTS or (name != "tabular" and block_kind(name)):
                return index, False
            if inner < 0 and inline:
                return index, False
    return len(tokens), False


def _prose_score(tokens: Sequence[Token]) -> int:
    """Positive for what looks like words, and negative for what looks like mathematics."""
    text = "".join(token.text for token in tokens[:200])
    edges = text.startswith((" ", ",", ".")) + text.endswith(" ")
    return edges + 2 * min(3, len(_PROSE.findall(text))) - 2 * min(2, len(_MATH.findall(text)))


def _cleaned(body: Sequence[Token]) -> tuple[list[Token], list[tuple[int, str]], list[Token]]:
    """A formula's tokens, its labels, and its footnotes."""
    stream = Stream(body)
    tokens: list[Token] = []
    labels: list[tuple[int, str]] = []
    footnotes: list[Token] = []
    while token := stream.pop():
        text = token.text
        if text in (" ", PAR):
            if tokens and tokens[-1].text != " ":
                tokens.append(retext(token, " "))
        elif text in _BOXES and (inner := _boxed_math(stream, token, first=not tokens)) is not None:
            stream.push(inner)
        elif text not in _REMOVED:
            if text >= " ":
                tokens.append(token)
        elif text == "\\label":
            stream.drop("o")
            labels.append((len(tokens), stream.word()))
        elif text == "\\tag":
            stream.drop("sm")
        elif text == "\\ensuremath":
            inner = stream.argument() or []
            is_script = bool(tokens) and tokens[-1].text in ("^", "_")
            stream.push([*placed("{", token), *inner, *placed("}", token)] if is_script else inner)
        elif text == "\\footnote":
            note = [each for each in stream.argument() or () if each.text != text]
            footnotes += [token, *placed("{", token), *note, *placed("}", token)]
        elif text != "\\xspace":  # the rest is the equation's number
            while stream.stack and stream.stack[-1].text != "\\label":
                stream.pop()
    if tokens and tokens[-1].text == " ":
        tokens.pop()
    spelled: list[Token] = []
    ends = []
    for start, end in pairwise([0, *(place for place, _ in labels), len(tokens)]):
        spelled += spell_out(tokens[start:end])
        ends.append(len(spelled))
    return spelled, [(end, label) for end, (_, label) in zip(ends, labels, strict=False)], footnotes


def _boxed_math(stream: Stream, box: Token, first: bool) -> list[Token] | None:
    r"""`\mbox{$x$}` is `{x}`, or `x` if it is the whole formula. `\mbox{\boldmath$x$}` is `\boldsymbol{x}`."""
    top = len(stream.stack) - 1
    if top < 0 or stream.stack[top].text != "{" or (end := stream.group_end(top)) is None:
        return None
    inside = Stream(stream.stack[top - 1 : end : -1])
    bold = inside.accept("\\boldmath")
    while inside.peek() in _SIZES:
        inside.accept(inside.peek())
    math = inside.until(["$"]) if inside.accept("$") else None
    if math is None or inside.peek():
        return None
    left, *_, right = stream.take(end)
    if bold:
        return [retext(box, "\\boldsymbol"), left, *math, right]
    return math if first and stream.peek() in ("", ".", ",", "\\label", "\\tag") else [left, *math, right]


def _imbalance(tokens: Sequence[Token]) -> str:
    opened: list[str] = []
    for text in (token.text for token in tokens):
        if text == "{" or text.startswith("\\begin{"):
            opened.append(text)
        elif text == "}" or text.startswith("\\end{"):
            if not opened:
                return f"{text} closes nothing"
            if (opener := opened.pop()) != text.replace("\\end", "\\begin", 1).replace("}", "{", text == "}"):
                return f"{opener} is never closed"
        elif text == "$" and not opened:
            return "there is a stray $"
    return f"{opened[-1]} is never closed" if opened else ""
