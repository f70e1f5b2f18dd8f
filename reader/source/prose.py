"""Reads the text around the formulas: words without markup, references, headings and environments."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lemmata.reader.source.document import BlockKind, Directive, DirectiveKind, Formula, Note, Reference, Token
from lemmata.reader.source.formulas import Formulas
from lemmata.reader.source.outline import RUN_IN, Outline
from lemmata.reader.source.sentences import Part, joined
from lemmata.reader.source.stream import DIRECTIVE, FORMULA, PAR, Stream, line_of, retext, spell
from lemmata.reader.source.vocabulary import (
    ASIDES,
    CITATIONS,
    FLOATS,
    LISTS,
    REFERENCES,
    SECTION_LEVELS,
    block_kind,
    commands,
    environment_of,
    heading_kind,
)

_SPACES = commands(r", ; : quad qquad enspace thinspace newline hfill vfill and") | {" ", "~", "&", "\\ "}
_WORDS = {
    **{"\\" + sign: sign for sign in "%&#_${}"},
    **dict.fromkeys(commands("ldots dots textellipsis"), "…"),
    "\\verb": "[code]",
    "\\S": "§",
    "\\ss": "ß",
    "\\o": "ø",
    "\\l": "ł",
    "\\i": "i",
    "\\LaTeX": "LaTeX",
    "\\textendash": "–",
    "\\textemdash": "—",
    "\\TeX": "TeX",
}
_ACCENTS = {
    "\\" + sign: chr(0x300 + code)
    for sign, code in zip("`'^~=u.\"Hvc", (0, 1, 2, 3, 4, 6, 7, 8, 11, 12, 39), strict=True)
}
_LIGATURES = {"---": "—", "--": "–", "``": '"', "''": '"', "`": "'"}
_LIGATURE = re.compile("|".join(_LIGATURES))
_EMPHASIS = commands("textbf textit emph textsc underline")
_FONT_SWITCHES = commands("bf it em sc bfseries itshape scshape")
_RUN_IN = re.compile(
    r"(proof|solution)( sketch| of .*| \(.*\))?[.:]?"
    r"|(theorem|lemma|proposition|corollary|claim|definition|assumption)( [A-Z]?[\d.]*)?( ?\(.*\))?[.:]?",
    re.IGNORECASE,
)
_QED = commands("qed qedsymbol square blacksquare Box endproof QED Halmos")
_STEPS = commands(
    """State STATE Statex Require REQUIRE Ensure ENSURE For FOR ForAll FORALL ForEach While WHILE Repeat REPEAT Until
    UNTIL If IF eIf ElsIf ELSIF Else ELSE Return RETURN KwIn KwOut KwData KwResult KwRet Input Output Comment COMMENT"""
)
_LONGEST_HEADING = 150


class Prose:
    def __init__(
        self,
        formulas: Formulas,
        theorems: Mapping[str, str],
        directives: Sequence[tuple[DirectiveKind, list[Token]]],
    ) -> None:
        self.formulas, self.theorems, self.directives = formulas, theorems, directives
        self.outline = Outline()
        self._stream = Stream([])
        self._add = self.outline.add
        self._unclosed: set[int] = set()
        self._group_label: str | None = None  # within `subequations` before its first display, its label so far

    def read(self, tokens: Sequence[Token]) -> None:
        self._stream = Stream(self._directives_first(self.formulas.mark(tokens)))
        stack = self._stream.stack
        self._unclosed = _unclosed(stack)
        letters: list[str] = []
        first = None
        while stack:
            token = stack.pop()
            text = token[0]
            if len(text) == 1 and text not in " ~&{}":
                if not letters:
                    first = token
                letters.append(text)
            elif text in _ACCENTS:
                base = self._stream.word().lstrip("\\")
                first = first if letters else token
                letters.append(unicodedata.normalize("NFC", base + _ACCENTS[text]) if base else "")
            elif text == "}" and stack and stack[-1].text == "{" and len(letters) > 1:  # between two arguments
                stack.append(retext(token, " "))
            elif text == "}" or (text == "{" and (letters or not self._run_in(token))):
                continue
            else:
                self._add_word(letters, first)
                self._command(token)
        self._add_word(letters, first)
        self.outline.finish()

    def parts(self, tokens: Sequence[Token]) -> tuple[Part, ...]:
        """A title or a directive, read apart from the paper. Its formulas may be marked already."""
        flat = [token for token in tokens if token.text not in SECTION_LEVELS and not _opens_title(token.text)]
        reader = _Title(self.formulas, {}, ())
        reader.read([token for token in flat if token.text[0] != DIRECTIVE])
        kept = [sentence for sentence in reader.outline.sentences if not sentence.blocks]
        return joined([part for sentence in kept for part in (" ", *sentence.parts)])

    def plain(self, tokens: Sequence[Token]) -> tuple[str, list[str]]:
        """A title as text, and the labels that it refers to."""
        parts = self.parts(tokens) if tokens else ()
        words = [
            part if isinstance(part, str) else part.label if isinstance(part, Reference) else spell(part.tokens)
            for part in parts
            if not isinstance(part, Directive)
        ]
        return "".join(words), [part.label for part in parts if isinstance(part, Reference)]

    def _directives_first(self, tokens: list[Token]) -> list[Token]:
        """Move a directive before the formulas on its line: `skip` before each, and the others before the first."""
        marks = [index for index, token in enumerate(tokens) if token[0][0] in (DIRECTIVE, FORMULA)]
        moved: dict[int, list[Token]] = {}
        left = set()
        for number, index in enumerate(marks):
            token = tokens[index]
            if token.text[0] != DIRECTIVE or token.text in self.formulas.inside:
                continue
            targets = []
            while number and (mark := tokens[marks[number - 1]]).text[0] == FORMULA:
                location = self.formulas.found[int(mark.text[1:])].location
                if (location.file, location.last) != (token.file, token.line):
                    break
                number -= 1
                targets.append(marks[number])
            following = tokens[index + 1] if index + 1 < len(tokens) else token
            within = following.text[0] == FORMULA and following.file == token.file and following.start < token.start
            if targets and not within:
                for target in targets if self.directives[int(token.text[1:])][0] == "skip" else targets[-1:]:
                    moved.setdefault(target, []).append(token)
                left.add(index)
        if not moved:
            return tokens
        return [
            each for index, token in enumerate(tokens) if index not in left for each in (*moved.get(index, ()), token)
        ]

    def _add_word(self, letters: list[str], first: Token | None) -> None:
        if first and (word := "".join(letters)):
            self._add(_LIGATURE.sub(lambda match: _LIGATURES[match[0]], word), line_of(first))
        letters.clear()

    def _command(self, token: Token) -> None:
        text, stream, outline = token.text, self._stream, self.outline
        if text == "\\;" and any(block.kind == "algorithm" for block in outline.blocks):
            self._new_paragraph(token)
        elif text in _SPACES:
            self._add(" ", line_of(token))
        elif text[0] == FORMULA:
            self._formula(self.formulas.found[int(text[1:])])
        elif text[0] == DIRECTIVE:
            kind, words = self.directives[int(text[1:])]
            parts = tuple(part for part in self.parts(words) if not isinstance(part, Directive))
            self._add(Directive(kind, line_of(token), parts, text in self.formulas.inside), line_of(token))
        elif text == PAR or text in _STEPS:
            self._new_paragraph(token)
        elif text == "\\xspace":
            stream.push([] if stream.peek() in ",.;:!?')-/" else [retext(token, " ")])
        elif text == "\\\\":
            stream.drop("so")
            self._add(" ", line_of(token))
        elif text in _WORDS:
            self._add(_WORDS[text], line_of(token))
        elif text in CITATIONS:
            stream.drop("soom")
            self._add("[cite]", line_of(token))
        elif text in REFERENCES:
            self._reference(token)
        elif text == "\\label":
            self._label()
        elif text.startswith("\\begin{"):
            self._begin(token)
        elif text.startswith("\\end{"):
            self._group_label = None
            self._add(" ", line_of(token))
            outline.end(token, text)
        elif text in SECTION_LEVELS:
            self._heading(token)
        elif text == "\\item":
            title = stream.optional() or []
            outline.item(token, self.plain(title)[0])
            # In a description, the item's title is the subject of its sentence.
            if any(each.text[0] == FORMULA or each.text == "\\label" for each in title):
                stream.push([*title, retext(token, " ")])
        elif text in ASIDES:
            stream.drop("so")
            stream.push([*(stream.argument() or ()), retext(token, f"\\end{{{text}}}")])
            outline.begin(token, f"\\end{{{text}}}", "aside", text[1:], floats=True)
        elif text in _EMPHASIS:
            self._run_in(token)
        elif text in _QED:
            outline.end_run_in("proof")
        elif text == "\\proof":
            title = stream.optional() or []
            if spell(reversed(stream.stack[-6:])) == "{Proof":  # else the group is the proof itself
                title = stream.argument() or []
            outline.heading(token, RUN_IN, "proof", "proof", *self.plain(title))
        elif text == "\\restated":
            outline.restate(stream.word())

    def _new_paragraph(self, token: Token) -> None:
        self._add(" ", line_of(token))
        self.outline.new_paragraph()
        words = [piece.part for piece in self.outline.run.pieces[-4:] if piece.part != " "]
        if words and isinstance(words[-1], str) and words[-1].endswith("."):
            for kind in ("statement", "definition", "assumption"):
                self.outline.end_run_in(kind)

    def _formula(self, formula: Formula) -> None:
        if not formula.environment and len(formula.tokens) == 1 and formula.tokens[0].text in _QED:
            self.outline.end_run_in("proof")
            return
        if formula.environment and self._group_label:
            formula = replace(formula, labels=((0, self._group_label), *formula.labels))
        if formula.environment:
            self._group_label = None
        for _, label in formula.labels:
            self.outline.label(label, of_formula=True)
        self._add(formula, formula.location)

    def _reference(self, token: Token) -> None:
        self._stream.drop("s")
        labels = self._stream.word().split(",")
        if token.text.endswith("range"):
            labels.append(self._stream.word())
        for number, label in enumerate(labels):
            if number:
                self._add(",", line_of(token))
                self._add(" ", line_of(token))
            self._add(Reference(label.strip()), line_of(token))

    def _label(self) -> None:
        self._stream.drop("o")
        label = self._stream.word()
        if self._group_label is None:
            self.outline.label(label)
        else:
            self._group_label = label

    def _heading(self, token: Token) -> None:
        self._stream.drop("so")
        tokens = self._stream.argument() or []
        title, references = self.plain(tokens)
        level = SECTION_LEVELS[token.text]
        match = _RUN_IN.fullmatch(title) if level >= 4 else None
        is_proof = match and match[1] and (level > 4 or not match[2])
        kind: BlockKind = "proof" if is_proof else "section"
        self.outline.heading(token, level, kind, token.text[1:], title, references)
        self.outline.new_paragraph()
        self._labels_in(tokens)

    def _labels_in(self, title: Sequence[Token]) -> None:
        stream = Stream(title)
        while stream.until(["\\label"]) is not None:
            self.outline.label(stream.word())

    def _run_in(self, token: Token) -> bool:
        r"""Take a heading such as `\textbf{Proof.}` or `{\bf Lemma 2.}`, if one starts a sentence here."""
        stream = self._stream
        if token.text == "{" and stream.peek() not in _FONT_SWITCHES:
            return False
        words = [piece for piece in self.outline.run.pieces[-4:] if piece.part != " "]
        if words and words[-1].paragraph == self.outline.paragraph and not str(words[-1].part).endswith("."):
            return False
        opener = [token] if token.text == "{" else []
        ahead = Stream([*opener, *reversed(stream.stack[-_LONGEST_HEADING:])])
        size = len(ahead.stack)
        tokens = ahead.argument() or []
        if not re.search("proof|solution|theorem|lemma|propos|coroll|claim|defin|assum", spell(tokens).lower()):
            return False
        title, references = self.plain(tokens)
        match = _RUN_IN.fullmatch(title)
        stopped = ahead.accept(".") or ahead.accept(":") or title.endswith((".", ":"))
        if match is None or not (stopped or match[1]):
            return False
        del stream.stack[len(stream.stack) - (size - len(ahead.stack) - len(opener)) :]
        name = (match[1] or match[3]).lower()
        if not (match[1] and any(block.kind == "proof" and block.name != name for block in self.outline.blocks[-1:])):
            self.outline.heading(token, RUN_IN, block_kind(name) or "statement", name, title.rstrip(".:"), references)
        return True

    def _begin(self, token: Token) -> None:
        name, stream = environment_of(token.text), self._stream
        closer, command = "\\end" + token.text[6:], None
        if name == "restatable":
            name, command = stream.word(), stream.word()
        kind = block_kind(name)
        if name in self.theorems:
            kind = heading_kind(self.theorems[name]) or kind or "statement"
        if name == "subequations":
            self._group_label = ""
        elif name == "abstract":
            kind = "aside"
        level = None
        if id(token) in self._unclosed:  # like a heading, it then reaches only as far as the next one
            self.outline.notes.append(Note(line_of(token), f"{token.text} is never closed."))
            closer, level = "", RUN_IN
        if kind:
            floats = name in FLOATS or name == "algorithm"
            title = [] if floats else stream.optional(nested=True) or []
            words, references = self.plain(title)
            floats = floats and bool(closer)
            block = self.outline.begin(token, closer, kind, name, words, references, level=level, floats=floats)
            self._labels_in(title)
            if block and command:
                self.outline.restatable[command] = block
        elif name in LISTS or name.endswith(("enumerate", "itemize", "list")) or stream.peek() == "\\item":
            stream.drop("o")
            self.outline.begin(token, closer, None, level=level)
        self._add(" ", line_of(token))


class _Title(Prose):
    """Text in which no heading starts."""

    def _run_in(self, token: Token) -> bool:
        return False


def _opens_title(text: str) -> bool:
    return text in ("\\item", "\\proof") or text.startswith(("\\begin{", "\\end{"))


def _unclosed(stack: list[Token]) -> set[int]:
    r"""The identities of the `\begin` tokens that no `\end` matches."""
    ends: Counter[str] = Counter()
    unclosed = set()
    for token in [token for token in stack if len(token[0]) > 5]:  # from the last to the first
        if token.text.startswith("\\end{"):
            ends[token.text[4:]] += 1
        elif token.text.startswith("\\begin{"):
            if ends[token.text[6:]]:
                ends[token.text[6:]] -= 1
            else:
                unclosed.add(id(token))
    return unclosed
