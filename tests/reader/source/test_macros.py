import pytest
from documents import formulas, paper, sentences, sound, spelled

DEFINITIONS = [
    (r"\newcommand{\R}{\mathbb{R}}", r"x \in \R", r"x\in\mathbb{R}"),
    (r"\newcommand*\ip[2]{\langle #1,#2\rangle}", r"\ip x{y+z}", r"\langlex,y+z\rangle"),
    (r"\newcommand{\nm}[2][2]{\|#2\|_{#1}}", r"\nm{x}+\nm[F]{A}", r"\|x\|_{2}+\|A\|_{F}"),
    (r"\newcommand{\a}{1}\renewcommand{\a}{2}\providecommand{\a}{3}\providecommand{\b}{4}", r"\a\b", "24"),
    (r"\def\pair(#1,#2){#2-#1}", r"\pair(a,{b,c})", "b,c-a"),
    (r"\def\upto#1\stop{[#1]}", r"\upto a+b\stop", "[a+b]"),
    (r"\def\a{1}\edef\b{\a}\def\a{2}", r"\a\b", "21"),
    (r"\def\a{1}{\def\a{2}\gdef\b{3}\global\def\c{4}}", r"\a\b\c", "134"),
    (r"\def\outer@{}\def\mk#1{\def\in##1{#1##1}}\mk a", r"\in b", "ab"),
    (r"\let\oldvec\vec\renewcommand{\vec}[1]{\oldvec{\mathbf{#1}}}", r"\vec x", r"\vec{\mathbf{x}}"),
    (r"\let\t\phi\let\phi\varphi\let\varphi\t", r"\phi\varphi", r"\varphi\phi"),
    (r"\let\Pr\relax\DeclareMathOperator*{\Pr}{P}", r"\Pr", r"\operatorname{P}"),
    (r"\def\part{\partial}\newcommand{\vref}{v_r}", r"\part\vref", r"\partialv_r"),
    (r"\def\s{a+b}", r"\frac\s\s+\hat\s", r"\frac{a+b}{a+b}+\hat{a+b}"),
    (r"\newcommand{\sq}[1]{#1^2}", r"\sq{a+b}", "a+b^2"),
    (
        r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}",
        r"\abs*{x}\abs[\Big]y",
        r"\left\lvertx\right\rvert\left\lverty\right\rvert",
    ),
    (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1\delimsize|#2}", r"\ip*{a}{b}", r"\left(a|b\right)"),
    (r"\DeclarePairedDelimiterXPP\n[1]{N}{(}{)}{_2}{#1}", r"\n{a}", r"N\left(a\right)_2"),
    (r"\NewDocumentCommand\E{s o m}{E\IfValueT{#2}{_#2}\IfBooleanTF{#1}{(#3)}{[#3]}}", r"\E*{x}\E[p]y", "E(x)E_p[y]"),
    (r"\NewDocumentCommand\f{e{_^} D(){0}}{\IfNoValueF{#1}{#1}\IfValueT{#2}{#2}#3}", r"\f^a_b(g(x))\f", "bag(x)0"),
    (r"\makeatletter\def\n{\@ifstar\n@a\n@b}\def\n@a#1{(#1)}\def\n@b#1{[#1]}\makeatother", r"\n*x\n y", "(x)[y]"),
    (r"\newcommand{\x}{\ensuremath{x_1}\xspace}", r"\x+y^\x", "x_1+y^{x_1}"),
    (r"\def\v#1{\mbox{\boldmath$#1$}}", r"\v a", r"\boldsymbol{a}"),
    (r"\def\v#1{\mathchoice{#1}{b}{c}{d}}", r"\v a", "{a}"),
    (r"\def\wide#1{\sbox0{#1}\box0}", r"\wide{a}", r"\wide{a}"),
    (r"\def\T{\mkern-1.5mu T}", r"A^{\T}", r"A^{\!T}"),
    (
        r"\newenvironment{mat}{\left[\begin{array}{c}}{\end{array}\right]}",
        r"\begin{mat}a\end{mat}",
        r"\left[\begin{array}{c}a\end{array}\right]",
    ),
    (r"\def\({\left(}\def\){\right)}", r"\(a\)", r"\left(a\right)"),
    (r"\let\ol\left\renewcommand{\left}{\mathopen{}\bgroup\ol}", r"\left(a\right)", r"\left(a\right)"),
    (r"\AtBeginDocument{\def\a{2}}\def\a{1}", r"\a", "2"),
    ("", r"a\textcolor{red}{+b}{\color{blue}c}", "a+b{c}"),
]
ALPHABETS = [
    r"\def\mk#1{\expandafter\def\csname b#1\endcsname{\mathbf{#1}}}"
    r"\def\each#1{\ifx\each#1\else\mk{#1}\expandafter\each\fi}\each ABC\each",
    r"\foreach \x in {A,...,Z}{\expandafter\xdef\csname b\x\endcsname{\noexpand\mathbf{\x}}}",
    r"\makeatletter\@tfor\x:=ABC\do{\expandafter\edef\csname b\x\endcsname{\noexpand\mathbf{\x}}}\makeatother",
    r"\makeatletter\@for\x:=A,B,C\do{\expandafter\edef\csname b\x\endcsname{\noexpand\mathbf{\x}}}\makeatother",
    r"\newcommand{\mk}[1]{\csdef{b#1}{\mathbf{#1}}}\forcsvlist\mk{A, B, C}",
    r"\def\do#1{\expandafter\newcommand\csname b#1\endcsname{\mathbf{#1}}}\docsvlist{A,B,C}",
]
CONDITIONALS = [
    ("", r"\iffalse a\iftrue b\else c\fi\iff\else y\fi"),
    (r"\newif\iflong\longtrue", r"\iflong y\else n\fi"),
    (r"\newif\iflong{\longtrue}", r"\unless\iflong y\else n\fi"),
    (r"\def\a{1}\def\b{1}", r"\ifx\a\b y\else n\fi"),
    ("", r"\ifx\alpha\beta n\else y\fi"),
    ("", r"\ifx\nothing\undefined y\else n\fi"),
    ("", r"\expandafter\ifx\csname nothing\endcsname\relax y\else n\fi"),
    (r"\def\a{}", r"\ifdefined\a y\fi\ifdefined\nothing n\fi"),
    (r"\def\t#1{\if\relax\detokenize{#1}\relax\else#1\fi}", r"\t{}\t{y}"),
    (r"\def\draft{2}", r"\ifnum\draft>1 y\else n\fi"),
    (r"\newcount\mode\mode=2", r"\ifnum\mode=2 y\else n\fi"),
    (r"\newcounter{c}\setcounter{c}{1}", r"\ifcase\value{c}n\or y\or n\else n\fi"),
    ("", r"\ifmmode y\else n\fi"),
    (r"\newboolean{b}\setboolean{b}{true}", r"\ifthenelse{\boolean{b}\AND\NOT\equal{a}{}}{y}{n}"),
    (r"\newtoggle{t}\toggletrue{t}\newtoggle{u}", r"\iftoggle{t}{\iftoggle{u}{n}{y}}{n}"),
    ("", r"\ifstrempty{}{y}{n}"),
]
PACKAGES = [
    ("physics", r"\norm{x}\abs*{y}", r"\left\|x\right\|\left|y\right|"),
    ("physics", r"\qty(a(b))\qty\big[c]\qty{d}", r"\left(a(b)\right)\left[c\right]\left\{d\right\}"),
    ("physics", r"\Tr{A}+\tr(B)", r"\operatorname{Tr}\left(A\right)+\operatorname{tr}(B)"),
    ("physics", r"\vb{a}\vb*{b}", r"\mathbf{a}\boldsymbol{b}"),
    ("physics", r"\dv[2]{f}{x}", r"\frac{\mathrm{d}^{2}f}{\mathrm{d}x^{2}}"),
    ("physics", r"\pdv{x}f+\pdv{f}{x}{y}", r"\frac{\partial}{\partialx}f+\frac{\partial^2f}{\partialx\partialy}"),
    ("physics", r"\mqty[a&b]\mqty(c)", r"\begin{bmatrix}a&b\end{bmatrix}\begin{pmatrix}c\end{pmatrix}"),
    ("physics", r"\braket{a}\qif", r"\left\langlea\middle|a\right\rangle\quad\text{if}\quad"),
    ("braket", r"\braket{a|b}", r"\left\langlea|b\right\rangle"),
    ("commath", r"\norm[1]{x}\del{y}", r"\left\|x\right\|\left(y\right)"),
    ("amsmath,bm,nicefrac", r"\nicefrac{\bm x}{2}", r"\frac{\boldsymbolx}{2}"),
    ("mathtools", r"\MoveEqLeft a_{\mathclap{i}}", "a_{{i}}"),
    ("amsmath", r"\norm{x}", r"\norm{x}"),
]


def expansion(preamble, formula):
    document = paper(f"${formula}$", preamble)
    assert not document.notes
    return sound(document)


@pytest.mark.parametrize(("preamble", "formula", "expected"), DEFINITIONS)
def test_definitions(preamble, formula, expected):
    assert expansion(preamble, formula) == [expected]


@pytest.mark.parametrize("preamble", ALPHABETS)
def test_a_loop_defines_an_alphabet(preamble):
    assert expansion(preamble, r"\bA\bB\bC") == [r"\mathbf{A}\mathbf{B}\mathbf{C}"]


@pytest.mark.parametrize(("preamble", "formula"), CONDITIONALS)
def test_conditionals(preamble, formula):
    assert expansion(preamble, formula) == ["y"]


@pytest.mark.parametrize(("package", "formula", "expected"), PACKAGES)
def test_packages(package, formula, expected):
    assert expansion(rf"\usepackage{{{package}}}", formula) == [expected]


def test_an_author_may_replace_a_packages_macro():
    assert expansion(r"\usepackage{physics}\newcommand{\norm}[1]{N#1}", r"\norm x") == ["Nx"]


def test_a_second_newcommand_is_a_note():
    document = paper(r"$\a$", r"\newcommand\a{1}\newcommand\a{2}")
    assert sound(document) == ["1"]
    assert "already defined" in document.notes[0].text


@pytest.mark.parametrize(
    ("preamble", "formula"),
    [
        ("", r"a\ifdim\linewidth>1pt+\else-\fi b"),
        ("", r"a\ifthenelse{\lengthtest{1pt>2pt}}{+}{-}b"),
        (r"\ifunknown\def\s{+}\else\def\s{-}\fi", r"a\s b"),
        (r"\def\s{+}\ifunknown\let\s\pm\fi", r"a\s b"),
        (r"\newif\ifa\ifunknown\atrue\fi", r"a\ifa+\else-\fi b"),
        (r"\newcounter{c}\stepcounter{c}", r"a\ifnum\value{c}=0+\fi b"),
        (r"\NewDocumentCommand\v{v}{#1}", r"\v|a|"),
        (r"\def\two#1#2{#1#2}", r"\two a"),
    ],
)
def test_what_is_not_certain_is_damaged(preamble, formula):
    assert sound(paper(f"${formula}$ and $c$", preamble)) == ["c"]


@pytest.mark.parametrize(
    "hidden",
    [
        r"\iffalse $a$ \fi",
        "% $a$\n",
        r"\begin{comment} $a$ { \end{comment}",
        r"\begin{verbatim} } $a \iffalse \end{verbatim}",
        r"\begin{lstlisting}[language=C] $a$ \end{lstlisting}",
        r"\begin{tikzpicture}\node{$a$};\begin{tikzpicture}\end{tikzpicture}$a$\end{tikzpicture}",
        r"\excludecomment{draft}\begin{draft}$a$\end{draft}",
        r"\newenvironment{pic}{\begin{tikzpicture}}{\end{tikzpicture}}\begin{pic}$a$\end{pic}",
        r"\newenvironment{old}{\comment}{\endcomment}\begin{old}$a$\end{old}",
        r"\NewEnviron{old}{}\begin{old}$a$\end{old}",
        r"\verb|$a%| \url{http://x/%20$a}",
        r"\begin{tabular}{>{$}c<{$}}\end{tabular}",
    ],
)
def test_text_that_is_not_typeset(hidden):
    document = paper(hidden + " $b$\n\\end{document} $c$")
    assert (sound(document), document.notes) == (["b"], ())


def test_endinput_ends_its_file_after_its_line():
    assert sentences(paper("One \\endinput two.\nThree.")) == ["One two."]


def test_a_token_keeps_the_place_of_what_the_author_typed():
    document = paper("$a + \\nm{\nx}$", r"\def\bars#1{|#1|}\newcommand{\nm}[1]{\bars{#1}}")
    (formula,) = formulas(document)
    typed = [(t.text, t.line, document.texts[t.file][t.start : t.end]) for t in formula.tokens if t.text != " "]
    call = ("|", 2, "\\nm{\nx}")
    assert typed == [("a", 2, "a"), ("+", 2, "+"), call, ("x", 3, "x"), call]
    assert formula.location[1:] == (2, 3)


def test_unicode_becomes_commands():
    (formula,) = formulas(paper("$α·x₁₂ − A⁻¹ ≤ ‖𝐯‖ × λ ∈ ℝⁿ, x̂$"))
    assert spelled(formula) == r"\alpha\cdotx_{12}-A^{-1}\leq\|\mathbf{v}\|\times\lambda\in\mathbb{R}^{n},\hat{x}"
