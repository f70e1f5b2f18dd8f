import random
import re
import time

import pytest
from documents import blocks_at, formulas, notes, paper, sound

from lemmata.reader.source.load import read_snippet


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\def\a{\a}$x\a$", "never ends"),
        (r"\def\a{x\a}$\a$", "never ends"),
        (r"\def\a{{\a\a}}$\a$", "never ends"),
        (r"\def\a#1{\a{#1#1}}$\a x$", "never ends"),
        (r"\def\a#1{#1#1}$\a\a$", "never ends"),
        (r"\def\a{\csname\a}$\a$", "never ends"),
        (r"\def\a{x\a}\edef\b{\a}$\b$", "never ends"),
        (r"\renewcommand{\vec}[1]{\vec{#1}}$\vec x$", "never ends"),
        (r"$\frac{x}{y$", "never closed"),
        (r"\[\frac{x}{y\]", "never closed"),
        (r"\begin{align}\frac{x}{y\end{align}", "never closed"),
        (r"$x}$", "closes nothing"),
        ("\\newcommand{\\a}{\\mathbf{x}\n\\newcommand{\\b}{y}$\\a$", "never closed"),
        (r"Take $x = y + z and so on.", "no partner"),
        (r"Take x = y + z$ and so on.", "no partner"),
        ("$$x = y\n\n", "never closed"),
        ("\\[x = y\n\n", "never closed"),
        ("\\begin{align}x = y\n\n", "never closed"),
        (r"\begin{align}x = y\end{equation}", "never closed"),
        (r"\[\begin{bmatrix}x\]", "never closed"),
        (r"x = y\]", "closes nothing"),
        (r"\iffalse", r"no \\fi"),
        ("\\begin{verbatim} $x$\n\n", "never closed"),
        (r"\begin{itemize}\item", "never closed"),
    ],
)
def test_a_fault_costs_only_its_own_formula(source, message):
    document = paper(f"Let $a=1$ hold.\n{source} Then $b=2$ holds, and \\[c=3.\\]")
    assert sound(document) == ["a=1", "b=2", "c=3."]
    assert [line for line, text in notes(document) if re.search(message, text)] == [3]


def test_where_a_lone_dollar_is_ambiguous_no_guess_is_trusted():
    assert sound(paper("$a=b$+c$\n\n$d$")) == ["d"]


def test_an_unclosed_statement_ends_before_the_next():
    document = paper(r"\begin{lemma}One. \begin{lemma}Two.\end{lemma} Three.")
    assert notes(document) == [(2, r"\begin{lemma} is never closed.")]
    assert [len(blocks_at(document, word)) for word in ("One", "Two", "Three")] == [1, 1, 0]


def test_a_long_argument_is_no_endless_macro():
    document = paper(r"\new{" + r"So $\A=\A$. " * 4000 + "}", r"\def\A{x}\newcommand{\new}[1]{\textcolor{red}{#1}}")
    assert (len(sound(document)), document.notes) == (4000, ())


@pytest.mark.parametrize(
    "piece",
    [
        "{",
        "}",
        "$x ",
        r"\[",
        r"\iffalse",
        r"\begin{proof}",
        r"\begin{comment}" + "\n\n",
        r"\item[",
        r"\footnote{",
        r"\section{",
        r"\frac{",
        r"\expandafter",
        r"\ifnum",
        r"\csname",
        r"\title{",
        r"\textbf{Proof ",
        r"\def\a{\a}\a",
        r"\def\a#1.{}\a",
    ],
)
def test_a_fault_that_is_repeated_stays_quick(piece):
    start = time.process_time()
    paper(piece * 3000)
    assert time.process_time() - start < 10


SAMPLE = r"""\documentclass{article}\usepackage{physics,bm}\title{A $t$}
\newcommand{\nm}[2][2]{\|#2\|_{#1}}\def\pair(#1,#2){#2}\let\old\vec\newif\iflong\longtrue
\DeclarePairedDelimiterX\ip[2]{(}{)}{#1,#2}\NewDocumentCommand\E{s o e{_} m}{\IfValueTF{#2}{#2}{#4}}
\newenvironment{eqs}[1]{\begin{align}#1}{\end{align}}\newtheorem{lem}{Lemma}\newcount\n\n=1
\foreach \x in {A,...,C}{\expandafter\xdef\csname b\x\endcsname{\noexpand\bm{\x}}}
\begin{document}\section{One \label{s}} % lemmata: given $\bA$ is symmetric
\begin{restatable}[T]{lem}{again}\label{l} Let $α ≤ x²$\footnote{See \cite[p]{c}.}, G\"odel. \end{restatable}
\begin{proof}[Of \ref{l}]\begin{eqs}{a}&=\nm[F]{\pair(a,b)}\label{e}\\ % lemmata: skip
\intertext{so \(y\)}&=\ip*{\qty(a)}{\E[p]_q x}\text{if $z$}\tag{1}.\end{eqs}\end{proof}

\iflong\textbf{Proof.} $$\mbox{\boldmath$x$}\frac\bA2$$\else\verb|x|\fi\ifcase\n a\or b\fi\again*
\begin{itemize}\item[$i$]\ifthenelse{\equal{a}{b}}{\input{no}}{\ensuremath{w}}\end{itemize}
\begin{figure}\begin{tikzpicture}$\end{tikzpicture}\caption{\[c\]}\end{figure}\end{document}"""


@pytest.mark.parametrize("seed", range(4))
def test_mutated_sources_are_read_without_a_traceback(seed):
    rng = random.Random(seed)
    pieces = re.findall(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|.", SAMPLE, re.DOTALL)
    strays = [*pieces, *"{}$#%\\[]\0\1\2\3\r²", "\n\n"]
    for _ in range(75):
        mutant = list(pieces)
        for _ in range(rng.choice([1, 3, 10, 40])):
            start = rng.randrange(len(mutant))
            mutant[start : start + rng.choice([0, 1, 1, 5])] = rng.choices(strays, k=rng.randrange(3))
        document = read_snippet("".join(mutant))
        text = document.texts["snippet"]
        for formula in formulas(document):
            assert 1 <= formula.location.first <= formula.location.last <= text.count("\n") + 1
            for token in formula.tokens:
                assert token.text >= " "
                assert 0 <= token.start < token.end <= len(text)
                assert token.line == text.count("\n", 0, token.start) + 1
