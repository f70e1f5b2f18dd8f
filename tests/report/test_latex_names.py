"""Names in the LaTeX appendix that are a paper's own macros, or bold."""

import shutil
import subprocess

import pytest

import lemmata as lm
from lemmata.api import Result
from lemmata.audit.results import Report
from lemmata.language.theorem import Verdict
from lemmata.report import latex
from lemmata.report.mathml import mathml

WORDS = "u H v b c d k r t i l o S ss time box span fi bf bm check matrix label bx"
MACROS = ["\\" + word for word in WORDS.split()]
OTHERS = [r"\v{x}", r"\hat\u", r"x^\H", r"\u_1", r"\bm{\theta}", r"\mathbf{\mu}", r"\bm x", r"\mathscr{F}", "𝛌", "č"]


def appendix(names):
    n = lm.Size("n")
    claims = [lm.Theorem(f"t{k}", then=(A := lm.Matrix(name, n, n)).T + A == A) for k, name in enumerate(names)]
    return latex.render(Report(tuple(Result(Verdict.INCONCLUSIVE, "not audited", claim=each) for each in claims)))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("in_a_paper", [False, True])
def test_macros_compile_alone_and_are_the_papers_own_inside_it(tmp_path, in_a_paper):
    source = appendix([r"\u", r"\H", r"\bx", r"\v{x}"] if in_a_paper else MACROS + OTHERS)
    if in_a_paper:  # which leaves \H an accent
        its_own = r"\def\u{\typeout{its u}u}\def\v#1{\typeout{its #1}#1}"
        source = source.replace(r"\newcommand{\lemmataalone}{}", its_own)
    (tmp_path / "audit.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "audit.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0 and "invalid in math mode" not in done.stdout, done.stdout[-2000:]
    assert ("its u" in done.stdout, "its x" in done.stdout) == (in_a_paper, in_a_paper)


def test_bold_greek_stays_bold():
    source = appendix([r"\mathbf{\mu}", "𝛌"])
    assert r"\boldsymbol{\mu}" in source and r"\boldsymbol{\lambda}" in source
    assert {*"𝜽𝚺𝛍𝝐"} <= {*mathml(r"\boldsymbol{\theta} \boldsymbol{\Sigma} \mathbf{\mu} \bm{\epsilon}")}
