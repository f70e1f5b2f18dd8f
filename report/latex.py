"""The report as a LaTeX appendix. It compiles alone with pdflatex, and refers to a paper's labels where it can."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from string import Template

from lemmata.audit.results import Report, Result
from lemmata.language.printing.symbols import GREEK
from lemmata.language.theorem import Verdict
from lemmata.reader.claims import Paper
from lemmata.report import summary, wording
from lemmata.report.card.parts import Code, Line, Part, Section
from lemmata.report.card.related import Related
from lemmata.report.mathml import is_plain_mathematics
from lemmata.report.outline import outline
from lemmata.report.paper import outline as paper_outline
from lemmata.report.values import Formula

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=25mm]{geometry}
\usepackage{lmodern}
\newcommand{\lemmataalone}{}
% To put this in a paper, copy the next line and all that is inside `document`.
\usepackage{amsmath,amssymb,graphicx,longtable}
"""
_MACROS = r"""% A label of the paper, with its number if the paper is at hand.
\newcommand{\lemmataref}[2]{\ifcsname r@#1\endcsname\ref{#1} \fi(\texttt{#2})}
% A formula shrinks to fit the line, unless it is so long that it had better break.
\newcommand{\lemmatamath}[1]{\sbox0{\def\arraystretch{1.25}$\displaystyle#1$}%
  \ifdim\wd0>1.4\linewidth{\small$#1$}\else\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\fi}
\newenvironment{lemmataclaim}{\list{}{\setlength{\labelwidth}{8em}\setlength{\leftmargin}{8.5em}%
  \setlength{\itemsep}{0pt}\setlength{\parsep}{3pt}}\raggedright\lineskiplimit=2pt\lineskip=3pt}{\endlist}"""
# A name may be a macro of the paper. LaTeX may have another of that name, such as the accent \u, so it gets an alias.
_FALLBACKS = Template(r"""% A macro of the paper that is not at hand prints its name.
\makeatletter
\providecommand{\bm}{\boldsymbol}\providecommand{\mathscr}{\mathcal}\providecommand{\mathds}{\mathbb}
\newcommand{\lemmataspell}[2]{\expandafter\edef\csname#1#2\endcsname{{\noexpand\mathrm{#2}}}}
\@for\lemmataname:=$standard\do{\ifcsname\lemmataname\endcsname\else\lemmataspell{}\lemmataname\fi}
\@for\lemmataname:=$own\do{\lemmataspell{lemmataOwn}\lemmataname
  \ifdefined\lemmataalone\else\ifcsname\lemmataname\endcsname
    \edef\@tempa{\noexpand\in@{\detokenize{-cmd }}{\expandafter\meaning\csname\lemmataname\endcsname}}\@tempa
    \ifin@\else\@xp\let\csname lemmataOwn\lemmataname\@xp\endcsname\csname\lemmataname\endcsname\fi
  \fi\fi}
\makeatother""")
_ALIAS = "lemmataOwn"
_COMMAND = re.compile(r"\\(?:([a-zA-Z]+)|.)")
_STANDARD = ("arg", "begin", "end", "left", "middle", "right", "mathds")  # though `is_plain_mathematics` denies it
# Browsers typeset these, but in LaTeX they are for text, or they steer TeX.
_NOT_MATHEMATICS = re.compile(
    r".|(La)?TeX|above.*|atop.*|align|array|.*matrix|bra(ce|ck)|cases|displaylines|hs(kip|pace)|m?kern|ms(kip|pace)|lower"
    r"|raise|math|mathaccentV|(m|sh)ove(left|right)|rule|split|tag|uproot|vcenter|verb.*"
)
# A font or an accent with nothing to act on is a name, as \bf is in `\bf^{2}`.
_DANGLING = re.compile(
    r"\\([Bb]igg?[lmr]?|[bs]f|it|rm|tt|bm|pmb|Bbb|Dot|Vec|bold|boldsymbol|acute|breve|check|d+ot|grave|frak|emph|text[a-z]+|over"
    r"|choose|(over|under|wide)[a-z]+|[dt]?binom|boxed)(?![a-zA-Z]) *([-+=<>,;&^_}]|\\(right|end|[lg]e|in)\b|\\\\|$)"
)
_BOLD_GREEK = re.compile(rf"\\mathbf(?=\{{? *({'|'.join(re.escape(c) for c in GREEK.values() if c[1:])})(?![a-zA-Z]))")

_ASCII = {character: "\\" + character for character in "#$%&_{}"}
_ASCII |= {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\textasciigrave{}"}
_ASCII |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}", "[": "{[}"}
_SIGNS = (
    "≤le ≥ge ≠ne ≈approx ≡equiv −{-} ×times ·cdot ⋅cdot ±pm ∞infty ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap ∀forall "
    "∃exists ∂partial ∇nabla ∑sum ∏prod ∫int √surd →to ←leftarrow ↦mapsto ⇒Rightarrow ⇔Leftrightarrow ⊗otimes ⊕oplus "
    "⊙odot ⊛circledast ∘circ ⪰succeq ⪯preceq ≻succ ≺prec ⊤top ⊥perp ‖Vert ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil "
    "⌉rceil ∧wedge ∨vee ¬neg ∼sim ★star ∗ast ′prime ∅emptyset ≪ll ≫gg ∝propto"
)
_MATH = GREEK | {word[0]: word[1:] if word[1] == "{" else "\\" + word[1:] for word in _SIGNS.split()}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
_STYLES = {"<super>": "{{}}^{{{}}}", "<sub>": "{{}}_{{{}}}", "<font>": r"\mathrm{{{}}}"}
# What pdflatex prints unaided, in the T1 encoding.
_LATIN = re.compile("[ -~¡-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž–—‘’“”„†‡•…€]")


def _as_math(character: str) -> str | None:
    if character in _MATH:
        return _MATH[character]
    style, plain = unicodedata.decomposition(character).partition(" ")[0], unicodedata.normalize("NFKC", character)
    inner = _MATH.get(plain, plain if plain.isascii() else None)
    name = unicodedata.name(character, "")
    if inner and "DOUBLE-STRUCK" in name and plain.isupper():
        return rf"\mathbb{{{inner}}}"
    if inner and "BOLD" in name:
        return rf"\{'mathbf' if plain.isascii() and 'ITALIC' not in name else 'boldsymbol'}{{{inner}}}"
    return _STYLES[style].format(inner) if inner and style in _STYLES else None


def _character(match: re.Match[str]) -> str:
    character, accents = match[1], match[2]
    math = _as_math(character)
    if accents and (math or (character.isascii() and character.isalnum())):
        math = rf"\{_ACCENTS[accents[0]]}{{{math or character}}}"
    if math:
        return rf"\ensuremath{{{math}}}"
    if _LATIN.match(character):
        return _ASCII.get(character, character)
    return rf"{{\scriptsize[U+{ord(character):04X}]}}"


def escape(text: str) -> str:
    """Text as it was typed. A character that pdflatex lacks is given by its code point."""
    text = unicodedata.normalize("NFC", re.sub(r"\s+", " ", text))
    return re.sub(rf"(.)([{''.join(_ACCENTS)}]*)", _character, text).replace("--", "-{}-")


def _code(text: str) -> str:
    return r"\texttt{" + re.sub(r"([/,]|\\_)", r"\1\\allowbreak{}", escape(text)) + "}"


@functools.cache
def _is_standard(command: str) -> bool:
    if _NOT_MATHEMATICS.fullmatch(command):
        return False
    return command in _STANDARD or is_plain_mathematics(rf"x\{command}{{a}}{{b}}")


def _aliased(command: re.Match[str]) -> str:
    own = command[1] and (not _is_standard(command[1]) or _DANGLING.match(command.string, command.start()))
    return "\\" + _ALIAS + command[1] if own else command[0]


def _part(part: Part) -> str:
    if isinstance(part, Formula):
        source = _COMMAND.sub(_aliased, _BOLD_GREEK.sub(r"\\boldsymbol", part.latex))  # \mathbf leaves θ light
        # Outside ASCII, a formula has only single characters, each in a \text.
        source = re.sub(r"[^\x00-\x7f]", lambda match: escape(match[0]), source)
        # TeX cannot measure a box that is wider than 5.75 metres.
        return rf"\lemmatamath{{{source}}}" if len(source) < 3_000 else _code(part.text)
    if isinstance(part, Code):
        return _code(part.text)
    return rf"\textbf{{{part}}}" if isinstance(part, Verdict) else escape(part)


def _line(line: Line) -> str:
    return "".join(map(_part, line))


def _label(result: Result) -> str:
    label = result.claim.label
    if not label:
        return ""
    return (
        rf" \lemmataref{{{label}}}{{{escape(label)}}}"
        if re.fullmatch(r"[\w:./+ -]+", label, re.ASCII)
        else f" ({_code(label)})"
    )


def _claim(result: Result, related: Related) -> list[str]:
    title = f": {escape(result.claim.title)}" if result.claim.title else ""
    lines = [rf"\subsubsection*{{{_code(result.id)}{title}{_label(result)}}}"]
    return lines + _sections(outline(result, related))


def _sections(sections: Sequence[Section]) -> list[str]:
    lines = [r"\begin{lemmataclaim}"]
    for heading, body in sections:
        lines.append(rf"\item[\textit{{{heading}}}] " + "\n\n".join(map(_line, body)))
    return [*lines, r"\end{lemmataclaim}", ""]


def _vetted(line: Line) -> Line:
    """A paper's names are a stranger's LaTeX, so a command that may do more than typeset is printed, and not run."""
    return [Code(p.text) if isinstance(p, Formula) and not is_plain_mathematics(p.latex) else p for p in line]


def _paper(paper: Paper, report: Report) -> list[str]:
    lines = [rf"\section*{{Audit report: {escape(paper.title or paper.root)}}}"]
    lines += [escape(f"{paper_outline.counts(paper, report)} {wording.conditions(report)}"), paper_outline.CAVEAT, ""]
    for heading, entries in paper_outline.groups(paper, report).items():
        lines += [rf"\subsection*{{{heading}}}", r"\begin{itemize}\raggedright"]
        for place, _, said, sections in entries:
            lines.append(r"\item " + _line(_vetted([Code(place), ": ", *said] if place else said)))
            lines += _sections([Section(title, [*map(_vetted, body)]) for title, body in sections]) if sections else []
        lines += [r"\end{itemize}", ""]
    return lines


def _summary(paper: summary.Summary, related: Related) -> list[str]:
    lines = [rf"\subsection*{{{escape(paper.title or 'Summary')}}}"]
    lines += [f"{escape(words)}\n" for words in (paper.cite, paper.caveat) if words]
    for printed, counts in ((True, paper.counts), (False, paper.set_apart)):
        lines.append(f"{escape(counts)}\n")
        for heading, results in paper.groups(printed=printed).items():
            lines += [rf"\subsubsection*{{{heading}}}", r"\begin{itemize}\raggedright"]
            for result in results:
                id, *rest = summary.entry(result, related)
                lines.append(rf"\item {_part(id)}{_label(result)}{_line(rest)}")
            lines += [r"\end{itemize}", ""]
    return lines


def _specs(report: Report) -> list[str]:
    related = Related(report.results)
    lines = [r"\section*{Audit report}", wording.CAVEAT, escape(wording.conditions(report)), ""]
    lines += [line for paper in summary.summaries(report.results) for line in _summary(paper, related)]
    lines += [r"\subsection*{All claims}", r"\begin{longtable}{@{}p{.38\linewidth}p{.14\linewidth}p{.42\linewidth}@{}}"]
    lines.append(r"claim & verdict & source \\ \hline \endhead")
    for result in report.results:
        source = escape(result.claim.source) + _label(result)
        lines.append(rf"\raggedright {_code(result.id)} & {result.verdict} & \raggedright {source} \tabularnewline")
    lines += [r"\end{longtable}", "", r"\subsection*{Details}"]
    return lines + [line for result in report.results for line in _claim(result, related)]


def render(report: Report) -> str:
    specs = replace(report, results=paper_outline.other_results(report))
    papers = [line for paper in report.papers for line in _paper(paper, report)]
    body = "\n".join(papers if papers and not specs.results else papers + _specs(specs))
    formulas = "\n".join(line.partition(r"\lemmatamath")[2] for line in body.splitlines())
    commands = sorted(set(_COMMAND.findall(formulas)) - {""})
    own = [command.removeprefix(_ALIAS) for command in commands if command.startswith(_ALIAS)]
    standard = [command for command in commands if not command.startswith("lemmata")]
    fallbacks = _FALLBACKS.substitute(own=",".join(own), standard=",".join(standard))
    return "\n".join([_PREAMBLE, r"\begin{document}", _MACROS, fallbacks, "", body, r"\end{document}", ""])
