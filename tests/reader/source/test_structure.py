import pytest
from documents import blocks_at, formulas, notes, paper, sentences, sound, spelled

from lemmata.reader.source.document import Directive
from lemmata.reader.source.load import read_snippet

OPENERS = r"""\def\be{\begin{equation}}\def\ee{\end{equation}}\newcommand{\eq}[1]{\begin{align*}#1\end{align*}}
\newenvironment{eqs}{\align}{\endalign}\NewEnviron{boxedeq}{\[\BODY\]}"""


@pytest.mark.parametrize(
    ("source", "environment"),
    [
        ("$a=b$", ""),
        (r"\(a=b\)", ""),
        (r"\ensuremath{a=b}", ""),
        ("$$a=b \\eqno(1)$$", "equation"),
        (r"\[a=b\]", "equation"),
        (r"\be a=b \ee", "equation"),
        (r"\eq{a=b\nonumber}", "align"),
        (r"\begin{eqs}a=b\end{eqs}", "align"),
        (r"\csname align*\endcsname a=b\endalign", "align"),
        (r"\begin{boxedeq}a=b\end{boxedeq}", "equation"),
        (r"\begin{alignat*}{2}a=b\tag*{$\star$}\end{alignat*}", "alignat"),
        (r"\begin{IEEEeqnarray}{rCl}a=b\end{IEEEeqnarray}", "IEEEeqnarray"),
        (r"\begin{empheq}[box=\fbox]{align}a=b\end{empheq}", "empheq"),
        (r"\[\resizebox{\linewidth}{!}{$a=b$}\]", "equation"),
        *(
            (rf"\begin{{{name}}}a=b\qedhere\end{{{name}}}", name)
            for name in ("gather", "multline", "flalign", "eqnarray", "dmath", "displaymath")
        ),
    ],
)
def test_delimiters(source, environment):
    (formula,) = formulas(paper(source, OPENERS))
    assert (spelled(formula), formula.environment, formula.damage) == ("a=b", environment, "")


def test_the_inside_of_a_formula_is_left_alone():
    inside = r"\begin{cases}\left(a\right)\,&\text{if$x$}\\[2pt]\phantom{b}\hspace{1em}\end{cases}"
    assert sound(paper(f"${inside}$$c$")) == [inside, "c"]


def test_labels_are_recorded_where_they_stood():
    source = r"\begin{subequations}\label{all}\begin{align}ℝ\label{one}\\b\label{two}\end{align}\end{subequations}"
    assert formulas(paper(source))[0].labels == ((0, "all"), (4, "one"), (6, "two"))


def test_intertext_splits_a_display():
    document = paper("So\n\\begin{align}a&=b\\\\\n\\intertext{and as $b=c$,}\n&=c.\\end{align}")
    assert sentences(document) == [r"So [[a&=b\\]]and as $b=c$,[[&=c.]]"]
    assert [formula.location[1:] for formula in formulas(document)] == [(3, 3), (4, 4), (5, 5)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("One. Two? Three $x$. $y$ is.", ["One.", "Two?", "Three $x$.", "$y$ is."]),
        ("Let $x=1.$ Then so.", ["Let $x=1.$", "Then so."]),
        (
            r"By Eq.~\eqref{a}, i.e. $x$, as Li et al. \citep[p.~2]{b} say.",
            ["By Eq. <a>, i.e. $x$, as Li et al. [cite] say."],
        ),
        ("It is i.i.d. Gaussian, or i.i.d. Then so.", ["It is i.i.d. Gaussian, or i.i.d.", "Then so."]),
        (r"\def\a{Foo\xspace}\a is \a.", ["Foo is Foo."]),
        (r"See \cref{a,b}.", ["See <a>, <b>."]),
        (r"So \[a.\] Then \[b.\] and \[c,\] where $d$.", ["So [[a.]]", "Then [[b.]] and [[c,]] where $d$."]),
        ("So\n\n\\[a\\]\n\nwhere $d$.\n\nNext", ["So [[a]] where $d$.", "Next"]),
        (r"So \[a.\] Where $d$.", ["So [[a.]] Where $d$."]),
        (r"So \[\left\{a\right.\] $b$ too.", [r"So [[\left\{a\right.]] $b$ too."]),
        (r"\emph{G\"odel}'s {\bf big}  \textcolor{red}{idea}\vspace{1em}--so.", ["Gödel's big idea–so."]),
        (r"Let $x$\footnote{A note. Two.} be real. Next.", ["Let $x$ be real.", "A note.", "Two.", "Next."]),
        ("Let\n\\begin{figure}[t]\n\n\\caption{A plot.}\\end{figure}\nit be.", ["Let it be.", "A plot."]),
    ],
)
def test_sentences(source, expected):
    assert sentences(paper(source)) == expected


def test_sentences_know_their_lines_and_paragraphs():
    first, second, third = paper("One\nline. Two.\n\nThree.").sentences
    assert [each.location[1:] for each in (first, second, third)] == [(2, 3), (3, 3), (5, 5)]
    assert first.paragraph == second.paragraph < third.paragraph


THEOREMS = r"""\title{On $x$\thanks{No one.}}\newtheorem{foo}{Key Lemma}\newtheorem{hh}[foo]{Assumption}
\declaretheorem[name=Definition]{dd}\newenvironment{pfof}[1]{\noindent{\bf Proof of #1.}}{\qed}"""
OUTLINED = r"""\section{First}\label{sec}
\begin{hh}\begin{enumerate}\item[(A1)]\label{a1} Alpha. \item Beta.\end{enumerate}\end{hh}
\subsection{Inner}\begin{dd}Gamma.\end{dd}
\begin{foo}[Nice]\label{one} Delta.
\end{foo}
\begin{proof}Epsilon. \begin{claim}Zeta.\end{claim}\begin{proof}Eta.\end{proof}\subsection{Step}Theta.\end{proof}
\begin{restatable}[Big]{theorem}{big}\label{two}Iota \begin{equation}x\label{eq}\end{equation}\end{restatable}
\begin{proof}[Sketch, see Appendix \ref{sec}]Kappa.\end{proof}
\section{Proof of \cref{one}} Lambda. \begin{proof}Mu.\end{proof}
\section{More}\begin{proof}[Proof of \eqref{eq}]Nu.\end{proof}
\begin{pfof}{Lemma~\ref{one}}Xi.\end{pfof}
\big*\begin{proof}Omicron.\end{proof}
\begin{proof}[Proof of \ref{absent}]Pi.\end{proof}
\begin{remark}Rho.\end{remark}\begin{algorithm}\caption{C}\label{alg}\State Sigma\end{algorithm}"""


def test_blocks():
    document = paper(OUTLINED, THEOREMS)
    assert (document.title, document.notes) == ("On x", ())
    kinds = {word: [b.kind for b in blocks_at(document, word)] for word in ("Beta", "Gamma", "Theta", "Rho", "Sigma")}
    assert kinds == {
        "Beta": ["section", "assumption", "item"],
        "Gamma": ["section", "section", "definition"],
        "Theta": ["section", "section", "proof", "section"],
        "Rho": ["section", "aside"],
        "Sigma": ["section", "algorithm"],
    }
    section, _, item = blocks_at(document, "Alpha")
    assert (section.title, section.labels, item.title, item.labels) == ("First", ("sec",), "(A1)", ("a1",))
    lemma = blocks_at(document, "Delta")[-1]
    assert (lemma.kind, lemma.name, lemma.title, lemma.location[1:]) == ("statement", "foo", "Nice", (6, 7))
    assert blocks_at(document, "Sigma")[-1].labels == ("alg",)


@pytest.mark.parametrize(
    ("proof", "statement"),
    [
        ("Epsilon", "Delta"),
        ("Eta", "Zeta"),
        ("Kappa", "Iota"),
        ("Lambda", "Delta"),
        ("Mu", "Delta"),
        ("Nu", "Iota"),
        ("Xi", "Delta"),
        ("Omicron", "Iota"),
        ("Pi", None),
    ],
)
def test_a_proof_knows_its_statement(proof, statement):
    document = paper(OUTLINED, THEOREMS)
    assert blocks_at(document, proof)[-1].proves is (statement and blocks_at(document, statement)[-1])


@pytest.mark.parametrize(
    "heading", [r"\paragraph{Proof}", r"\textbf{Proof.}", r"\noindent{\it Proof}:", r"\proof", r"\proof{Proof.}"]
)
@pytest.mark.parametrize("statement", [r"\begin{lemma}Alpha.\end{lemma}", r"\textbf{Lemma 2.} Alpha."])
def test_a_proof_without_an_environment(heading, statement):
    document = paper(f"{statement}\n\n{heading} Beta.\n\nGamma. $\\square$\n\nDelta.")
    assert sentences(document) == ["Alpha.", "Beta.", "Gamma.", "Delta."]
    assert blocks_at(document, "Gamma")[0].proves is blocks_at(document, "Alpha")[0]
    assert not blocks_at(document, "Delta")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("One.\n% lemmata: given $\\A$ is symmetric\nSo $a$.", ["One.", r"<given$\mathbf{A}$ is symmetric>So $a$."]),
        ("%lemmata: given \\A \\succ 0\n$a$", [r"<given$\mathbf{A}\succ0$>$a$"]),
        ("So $a$ and $b$. % lemmata: skip\nNext $c$.", ["So <skip>$a$ and <skip>$b$.", "Next $c$."]),
        ("So \\[a\n\\] % lemmata: context complete", ["So <complete>[[a]]"]),
        ("So $a$.\n% Lemmata: complete", ["So $a$.", "<complete>"]),
    ],
)
def test_directives(source, expected):
    assert sentences(paper(source, r"\def\A{\mathbf{A}}")) == expected


def test_a_directive_within_a_display():
    document = paper("\\begin{align} % lemmata: skip\na\\\\\nb % lemmata: skip\n\\end{align}")
    whole, row, formula = document.sentences[0].parts
    assert (whole.inside, row.inside, row.location.first, spelled(formula)) == (False, True, 4, r"a\\b")


def test_a_directive_in_the_preamble_stands_first_and_keeps_its_place():
    document = paper("Text.", "\n% lemmata: given $\\A$\n\\def\\A{B}")
    directive = document.sentences[0].parts[0]
    assert isinstance(directive, Directive)
    (token,) = directive.parts[0].tokens
    assert (token.text, token.line, document.texts["snippet"][token.start : token.end]) == ("B", 2, r"\A")


def test_an_unknown_directive_is_a_note():
    ((line, text),) = notes(paper("% lemmata: skipp"))
    assert line == 2
    assert "skipp" in text


def test_a_snippet_without_delimiters_is_one_display():
    assert sentences(read_snippet("a = b\r\n\\text{ if $c$}")) == [r"[[a=b\text{if$c$}]]"]
    assert formulas(read_snippet("a\n= b"))[0].location == ("snippet", 1, 2)
    assert sentences(read_snippet("Let $a$ be.")) == ["Let $a$ be."]
    assert not read_snippet("").sentences
