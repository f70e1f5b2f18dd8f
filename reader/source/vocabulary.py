"""The standard commands and environments that shape a paper, by what they mean to the reader."""

from __future__ import annotations

import re
from functools import lru_cache

from lemmata.reader.source.document import BlockKind


def names(words: str) -> frozenset[str]:
    return frozenset(words.split())


def commands(words: str) -> frozenset[str]:
    return frozenset("\\" + word for word in words.split())


def environment_of(text: str) -> str:
    r"""The name in a `\begin{...}` or `\end{...}` token, without its star."""
    return text[text.index("{") + 1 : -1].rstrip("*")


DISPLAYS = names(
    """equation align alignat xalignat xxalignat flalign gather multline eqnarray IEEEeqnarray dmath displaymath
    empheq numcases subnumcases"""
)
LISTS = names("itemize enumerate description list compactitem compactenum inparaenum exenumerate parts questions")
FLOATS = names("figure table wrapfigure wraptable sidewaystable sidewaysfigure tabular tabularx longtable")
HIDDEN = names(
    """comment verbatim Verbatim BVerbatim lstlisting minted alltt filecontents tikzpicture pgfpicture picture
    pspicture circuitikz forest tikzcd asy thebibliography CCSXML pycode pyblock pyconsole pyverbatim luacode sagesilent
    sageblock Schunk Sinput Soutput knitrout spverbatim"""
)
# Arguments that are layout, in the letters of `Stream.drop`.
ENVIRONMENT_ARGUMENTS = {
    name: arguments
    for arguments, words in {
        "o": "figure table algorithm algorithm2e algorithmic itemize enumerate description compactitem compactenum "
        "inparaenum exenumerate tcolorbox mdframed dmath frame",
        "m": "alignat xalignat xxalignat multicols spacing adjustbox",
        "om": "tabular longtable subfigure subtable IEEEeqnarray",
        "mm": "list adjustwidth",
        "mom": "tabularx",
        "ooom": "minipage",
        "omom": "wrapfigure wraptable",
    }.items()
    for name in words.split()
}

SECTION_LEVELS = {
    "\\part": 0,
    "\\chapter": 1,
    "\\section": 2,
    "\\subsection": 3,
    "\\exercise": 3,
    "\\subsubsection": 4,
    "\\paragraph": 5,
    "\\subparagraph": 6,
}
REFERENCES = commands("ref eqref cref Cref autoref Autoref vref nameref labelcref subref thref crefrange Crefrange")
CITATIONS = commands(
    """cite citep citet citealp citealt citeauthor citeyear citeyearpar Citet Citep parencite textcite autocite
    footcite citenum shortcite newcite"""
)
ASIDES = commands("footnote footnotetext caption subcaption marginpar thanks sidenote")
TEXT_BOXES = commands(
    """text textrm textbf textit textsf texttt textsc textsl textup textnormal textmd emph mbox hbox fbox intertext
    shortintertext tag footnote"""
)

# Commands that typeset nothing that matters, with their arguments in the letters of `Stream.drop`.
IGNORED = {
    "\\" + name: arguments
    for arguments, words in {
        "": "relax protect long outer protected noindent indent centering ignorespaces unskip leavevmode "
        "nonumber notag qedhere maketitle ExplSyntaxOff IEEEnonumber IEEEyesnumber ProcessOptions",
        "o": "displaybreak allowdisplaybreaks pagebreak nopagebreak linebreak nolinebreak footnotemark toprule "
        "midrule bottomrule printbibliography addlinespace",
        "m": "pagestyle thispagestyle bibliography bibliographystyle nocite graphicspath hypersetup lstset tikzset "
        "pgfplotsset usetikzlibrary geometry theoremstyle pagenumbering newlength "
        "pageref date keywords cline hyphenation typeout message sout linespread includeonly noeqref arabic roman "
        "alph Alph Roman icmlkeywords icmltitlerunning printAffiliationsAndNotice fontfamily "
        "mathtoolsset tcbset sisetup hypertarget hyperlink noalign",
        "sm": "vspace enlargethispage",
        "om": "color pagecolor author address affil affiliation institute email todo index captionsetup setlist "
        "lstinputlisting verbatiminput fancyhead fancyfoot fancyhf addbibresource rowcolor cellcolor glsadd",
        "mm": "setlength addtolength "
        "SetKw SetKwData SetKwFunction SetKwInOut SetKwInput numberwithin counterwithin markboth fontsize "
        "addtocontents DeclareUnicodeCharacter icmlauthor icmlaffiliation icmlcorrespondingauthor settowidth "
        "PassOptionsToPackage fancypagestyle lstdefinestyle colorlet",
        "omm": "inputminted pdfbookmark",
        "mom": "newcolumntype",
        "mmm": "SetKwComment SetKwProg addcontentsline definecolor crefname Crefname",
        "opm": "cmidrule",
        "soom": "includegraphics includepdf includesvg",
    }.items()
    for name in words.split()
}
# These are kept within a formula.
SPACING = {"\\hspace": "sm", "\\phantom": "m", "\\hphantom": "m", "\\vphantom": "m", "\\rule": "omm"}

IGNORED_IN_MATH = frozenset(name for name, arguments in IGNORED.items() if arguments in ("", "o")) | commands(
    "color vspace noalign setlength index todo sout cline rowcolor cellcolor fontsize hypertarget glsadd"
)

# An author who redefines one of these changes how it looks, and not what it means.
PROTECTED = commands(
    r"""begin end item label par \ left right title caption footnote url href verb appendix tag input include
    usepackage chapter section subsection subsubsection paragraph subparagraph maketitle relax emph textbf nonumber qed
    bibliography newtheorem newcommand renewcommand def let else fi text ref eqref cite"""
)
# So does a class or a style file with these. An author may mean something else by them, as by `\def\part{\partial}`.
KEPT_FROM_STYLES = (
    REFERENCES
    | CITATIONS
    | frozenset(IGNORED)
    | commands(
        """xspace tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge And AND abstract thanks
        tableofcontents newpage clearpage proof endproof part"""
    )
)
# Commands that LaTeX has, and that authors test for or define again.
STANDARD = commands(
    """frac sqrt sum prod int dots ldots cdots hat bar tilde vec dot ddot mathbf mathcal mathbb boldsymbol Pr det log
    exp min max le ge leq geq dim ker deg arg Re Im top epsilon phi"""
)

_PREFIX = r"(?:my|new|old|inner|custom|manual|named|rep|re|sub|main|informal|boxed|ieee|app|x|t|b|n)*"
_KINDS: tuple[tuple[BlockKind, re.Pattern[str]], ...] = (
    ("proof", re.compile(r".*(proof|solution).*|pf(of)?|prf|soln?|answer|derivation|beweis|preuve")),
    ("assumption", re.compile(rf".*assum.*|{_PREFIX}(ass|asm|asmp|assn|hyp|hypothes[ie]s|cond|conditions?|axiom)")),
    ("definition", re.compile(rf".*definition.*|{_PREFIX}(def[ni]?|defin|dfn|notations?|convention|setting|setup)")),
    ("algorithm", re.compile(r"alg(o|orithm.*)?|procedure")),
    (
        "statement",
        re.compile(
            rf".*(theorem|lemma|proposition|corollary).*|{_PREFIX}(thm|theo?|lemm?|prop[no]?|cor[ro]?l?|claim|clm|fact"
            r"|conj(ecture)?|exer(cise)?|prob(lem)?|question|obs(ervation)?|result|property|identity|statement|satz)"
        ),
    ),
    ("aside", re.compile(rf".*(example|remark).*|{_PREFIX}(rem|rmk|ex|exa|exam|exmp|eg|note|aside|hint)")),
)


@lru_cache(maxsize=1024)
def block_kind(name: str) -> BlockKind | None:
    """What an environment's name, or a word of its heading, says that it is."""
    if name in FLOATS:
        return "aside"
    word = name[:60].lower().strip("*_@0123456789")
    return next((kind for kind, pattern in _KINDS if pattern.fullmatch(word)), None)


def heading_kind(heading: str) -> BlockKind | None:
    """What a heading such as "Key Lemma" announces. Short forms such as "ex" count in names only."""
    return next((kind for word in re.findall(r"[^\W\d]{4,}", heading) if (kind := block_kind(word))), None)
