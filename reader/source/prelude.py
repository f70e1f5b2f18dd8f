"""What the macros of LaTeX and of the usual packages mean, written in LaTeX with as few commands as possible."""

from __future__ import annotations

from lemmata.reader.source.vocabulary import names

_LATEX = r"""
\let\bgroup={ \let\egroup=} \let\sp=^ \let\sb=_ \let\noexpand\relax
\def\empty{} \def\@empty{} \def\space{ } \def\@nil{} \def\@ne{1} \def\delimsize{}
\def\@gobble#1{} \def\@gobbletwo#1#2{} \def\@firstofone#1{#1} \def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2}
\def\@namedef#1{\expandafter\def\csname#1\endcsname} \def\@nameuse#1{\csname#1\endcsname}
\def\csdef#1{\expandafter\def\csname#1\endcsname} \def\csgdef#1{\expandafter\gdef\csname#1\endcsname}
\def\csuse#1{\csname#1\endcsname} \def\docsvlist{\forcsvlist\do} \def\unexpanded#1{#1}
\def\equation{\begin{equation}} \def\endequation{\end{equation}} \def\align{\begin{align}} \def\endalign{\end{align}}
\def\mathchoice#1#2#3#4{{#1}} \def\texorpdfstring#1#2{#1} \def\lefteqn#1{#1} \def\href#1#2{#2} \def\url#1{\verb}
\def\AtEndOfPackage#1{#1} \def\AtEndPreamble#1{#1} \def\AtEndDocument#1{} \def\cprotect{}
\NewDocumentCommand\textcolor{o m m}{#3}
\NewDocumentCommand\mathcolor{o m m}{#3}
\NewDocumentCommand\colorbox{o m m}{\mbox{#3}}
\NewDocumentCommand\fcolorbox{o m m m}{\mbox{#4}}
\NewDocumentCommand\makebox{o o m}{\mbox{#3}}
\NewDocumentCommand\framebox{o o m}{\mbox{#3}}
\NewDocumentCommand\parbox{o o o m m}{\mbox{#5}}
\NewDocumentCommand\raisebox{m o o m}{\mbox{#4}}
\NewDocumentCommand\scalebox{m o m}{\mbox{#3}}
\NewDocumentCommand\resizebox{s m m m}{\mbox{#4}}
\NewDocumentCommand\adjustbox{m m}{\mbox{#2}}
\NewDocumentCommand\multicolumn{m m m}{#3}
\NewDocumentCommand\multirow{o m m m}{#4}
\NewDocumentCommand\captionof{m}{\caption}
\NewDocumentCommand\hyperref{o m}{#2\IfValueT{#1}{ \ref{#1}}}
\NewDocumentCommand\twocolumn{o}{\IfValueT{#1}{#1}}
\NewDocumentCommand\IEEEeqnarraymulticol{m m m}{#3}
\def\DeclareMathAlphabet#1#2#3#4#5{} \def\SetMathAlphabet#1#2#3#4#5#6{}
\def\DeclareMathSymbol#1#2#3#4{} \def\DeclareMathAccent#1#2#3#4{} \def\DeclareMathDelimiter#1#2#3#4#5#6{}
"""

_MATHTOOLS = r"""
\NewDocumentCommand\MoveEqLeft{o}{}
\def\mathclap#1{{#1}} \def\mathllap#1{{#1}} \def\mathrlap#1{{#1}} \def\Aboxed#1{#1} \def\adjustlimits{}
\NewDocumentCommand\cramped{o m}{{#2}}
\NewDocumentCommand\smashoperator{o m}{#2}
\def\splitfrac#1#2{#1 #2} \def\splitdfrac#1#2{#1 #2} \def\vcentcolon{:}
"""

_PHYSICS = r"""
\def\@fenced#1#2#3{\NewDocumentCommand#1{s t\big t\Big t\bigg t\Bigg m}{\left#2##6\right#3}}
\@fenced\norm\|\| \@fenced\abs|| \@fenced\absolutevalue|| \@fenced\pqty() \@fenced\bqty[] \@fenced\vqty||
\@fenced\Bqty\{\}
\NewDocumentCommand\qty{t\big t\Big t\bigg t\Bigg}%
  {\@ifnextchar({\@qtyp}{\@ifnextchar[{\@qtyb}{\@ifnextchar|{\@qtyv}{\Bqty}}}}
\NewDocumentCommand\@qtyp{r()}{\left(#1\right)}
\NewDocumentCommand\@qtyb{r[]}{\left[#1\right]}
\NewDocumentCommand\@qtyv{r||}{\left|#1\right|}
\let\quantity\qty
\NewDocumentCommand\order{s m}{\mathcal{O}\left(#2\right)}
\NewDocumentCommand\comm{s m m}{\left[#2,#3\right]} \let\commutator\comm
\NewDocumentCommand\acomm{s m m}{\left\{#2,#3\right\}} \let\anticommutator\acomm \let\pb\acomm
\NewDocumentCommand\vb{s m}{\IfBooleanTF{#1}{\boldsymbol{#2}}{\mathbf{#2}}} \let\vectorbold\vb
\NewDocumentCommand\va{s m}{\vec{\mathbf{#2}}} \NewDocumentCommand\vu{s m}{\hat{\mathbf{#2}}}
\def\vdot{\cdot} \def\dotproduct{\cdot} \def\cross{\times} \def\cp{\times} \def\crossproduct{\times}
\def\grad{\nabla} \def\gradient{\nabla} \def\laplacian{\nabla^2} \def\curl{\nabla\times} \def\div{\nabla\cdot}
\def\@operator#1#2{\NewDocumentCommand#1{g}{\operatorname{#2}\IfValueT{##1}{\left(##1\right)}}}
\@operator\tr{tr} \@operator\Tr{Tr} \@operator\trace{tr} \@operator\Trace{Tr} \@operator\Re{Re} \@operator\Im{Im}
\def\rank{\operatorname{rank}} \def\erf{\operatorname{erf}} \def\Res{\operatorname{Res}}
\NewDocumentCommand\qq{s m}{\quad\text{#2}\quad} \let\qqtext\qq \def\qc{,\quad} \let\qcomma\qc
\@for\@word:=if,then,else,otherwise,unless,given,using,assume,since,let,for,all,even,odd,and,or,as,in\do{
  \expandafter\edef\csname q\@word\endcsname{\quad\text{\@word}\quad}}
\def\@power#1{\IfValueT{#1}{^{#1}}}
\NewDocumentCommand\dd{o}{\mathrm{d}\@power{#1}} \let\differential\dd
\NewDocumentCommand\var{o}{\delta\@power{#1}}
\def\@derivative#1#2#3#4{\IfValueTF{#4}{\frac{#1\@power{#2}#3}{#1#4\@power{#2}}}{\frac{#1\@power{#2}}{#1#3\@power{#2}}}}
\NewDocumentCommand\dv{s o m g}{\@derivative{\mathrm{d}}{#2}{#3}{#4}} \let\derivative\dv
\NewDocumentCommand\fdv{s o m g}{\@derivative{\delta}{#2}{#3}{#4}}
\NewDocumentCommand\pdv{s o m g g}{\IfValueTF{#5}{\frac{\partial^2#3}{\partial#4\partial#5}}%
  {\@derivative{\partial}{#2}{#3}{#4}}}
\let\partialderivative\pdv \let\pderivative\pdv
\NewDocumentCommand\bra{s m}{\left\langle#2\right|} \NewDocumentCommand\ket{s m}{\left|#2\right\rangle}
\NewDocumentCommand\braket{s m G{\@same}}{\left\langle#2\middle|\@either{#3}{#2}\right\rangle}
\def\@same{} \def\@either#1#2{\ifstrequal{#1}{\@same}{#2}{#1}}
\let\ip\braket \let\innerproduct\braket
\NewDocumentCommand\dyad{s m G{\@same}}{\left|#2\right\rangle\left\langle\@either{#3}{#2}\right|}
\let\op\dyad \let\ketbra\dyad \let\outerproduct\dyad
\NewDocumentCommand\mel{s s m m m}{\left\langle#3\middle|#4\middle|#5\right\rangle} \let\matrixel\mel
\NewDocumentCommand\ev{s s m g}{\IfValueTF{#4}{\mel{#4}{#3}{#4}}{\left\langle#3\right\rangle}} \let\expval\ev
\def\pmqty#1{\begin{pmatrix}#1\end{pmatrix}} \def\bmqty#1{\begin{bmatrix}#1\end{bmatrix}}
\def\vmqty#1{\begin{vmatrix}#1\end{vmatrix}} \let\Pmqty\pmqty \let\mdet\vmqty
\let\spmqty\pmqty \let\sbmqty\bmqty \let\svmqty\vmqty
\NewDocumentCommand\mqty{s}{\@ifnextchar({\@mqtyp}{\@ifnextchar[{\@mqtyb}{\@ifnextchar|{\@mqtyv}{\@mqty}}}}
\NewDocumentCommand\@mqtyp{r()}{\pmqty{#1}} \NewDocumentCommand\@mqtyb{r[]}{\bmqty{#1}}
\NewDocumentCommand\@mqtyv{r||}{\vmqty{#1}} \def\@mqty#1{\begin{matrix}#1\end{matrix}}
\let\smqty\mqty \let\matrixquantity\mqty
\def\flatfrac#1#2{\frac{#1}{#2}}
"""

_BRAKET = r"""
\def\bra#1{\left\langle#1\right|} \def\ket#1{\left|#1\right\rangle} \def\braket#1{\left\langle#1\right\rangle}
\def\set#1{\left\{#1\right\}} \let\Bra\bra \let\Ket\ket \let\Braket\braket \let\Set\set
"""

_COMMATH = r"""
\def\@sized#1#2#3{\NewDocumentCommand#1{o m}{\left#2##2\right#3}}
\@sized\norm\|\| \@sized\enVert\|\| \@sized\abs|| \@sized\envert|| \@sized\del() \@sized\sbr[] \@sized\cbr\{\}
\@sized\set\{\} \@sized\intoo() \@sized\intcc[] \@sized\intoc(] \@sized\intco[) \@sized\eval.|
\def\dif{\mathrm{d}} \def\Dif{\mathrm{D}} \def\@power#1{\IfValueT{#1}{^{#1}}}
\NewDocumentCommand\od{o m m}{\frac{\mathrm{d}\@power{#1}#2}{\mathrm{d}#3\@power{#1}}} \let\tod\od \let\dod\od
\NewDocumentCommand\pd{o m m}{\frac{\partial\@power{#1}#2}{\partial#3\@power{#1}}} \let\tpd\pd \let\dpd\pd
"""

PACKAGES = {
    "latex": _LATEX,
    "mathtools": _MATHTOOLS,
    "empheq": r"\RequirePackage{mathtools}",
    "physics": _PHYSICS,
    "braket": _BRAKET,
    "commath": _COMMATH,
    "bm": r"\let\bm\boldsymbol \let\hm\boldsymbol \def\bmdefine#1#2{\def#1{\boldsymbol{#2}}}",
    "nicefrac": r"\NewDocumentCommand\nicefrac{o m m}{\frac{#2}{#3}}",
    "units": r"\RequirePackage{nicefrac}",
    "xfrac": r"\NewDocumentCommand\sfrac{o m o m}{\frac{#2}{#4}}",
    "mleftright": r"\let\mleft\left \let\mright\right \def\mleftright{}",
    "changes": r"""\NewDocumentCommand\added{o m}{#2} \NewDocumentCommand\deleted{o m}{}
        \NewDocumentCommand\replaced{o m m}{#2}""",
    "breqn": r"\def\hiderel#1{#1} \NewDocumentCommand\condition{s o m}{,\quad\IfBooleanTF{#1}{#3}{\text{#3}}}",
    "soul": r"\def\st#1{} \def\hl#1{#1}",
}

# Copies of these often travel with a paper. They define no notation, and their code is too low-level to follow.
LAYOUT_PACKAGES = names(
    """algorithm algorithmic algorithm2e algorithmicx algpseudocode amsmath amssymb amsthm amsfonts natbib fancyhdr
    hyperref cleveref url cite times graphicx xcolor color booktabs caption subcaption subfigure subfig wrapfig
    enumitem eso-pic microtype lineno etoolbox xparse ifthen comment listings tikz todonotes thmtools thm-restate
    IEEEtran IEEEtrantools article book report amsart acmart elsarticle revtex4-1 revtex4-2 forloop multirow"""
)
