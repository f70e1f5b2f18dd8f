"""What each report and script shows of a claim that says "there is a constant"."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from constant_reports import CLAIMS, A, C, result, u, z

import lemmata as lm
from lemmata.api import Result
from lemmata.audit.results import Report
from lemmata.language.theorem import Verdict
from lemmata.report import html, latex, markdown
from lemmata.report import json as json_report
from lemmata.report.card import sentences
from lemmata.report.card.parts import as_text
from lemmata.report.charts.plots import ratio_plots
from lemmata.report.script import NoScriptError, script


def words(shown):
    return " ".join(str(shown).split())


def report():
    return Report(tuple(map(result, CLAIMS)))


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("by-size", "There is a constant C > 0, depending only on n, such that For all sizes n >= 1; A (n × n) Then"),
        ("by-size", "Constant C = sqrt(n)"),
        ("two", "an absolute constant C > 0 and an absolute constant c > 0 such that For all sizes T >= 1 Then"),
        ("frobenius", "Family n = s, A = eye(s), for each integer s >= 2 There it would need C >= sqrt(s)"),
        ("frobenius", "The ratio keeps growing as n grows: 1.41, 2, 2.83"),
        ("near-zero", "The ratio keeps growing along a family of points: 2, 4,"),
        ("zero-bound", "It fails there for every value of the constant."),
        ("exponential", "unbounded at T = 2,"),
        ("needed", "is needed. Without it, the claim would need C >= s at x = s, for every s >= 2."),
        ("undefined", "The fault is the same for any value of C."),
        ("tested", "was tried Ratios The ratio seems bounded as T grows"),
        ("growing", "The ratio keeps growing as T grows"),
        ("each-false", "Case k = 2 (one of 3)"),
        ("each-true", "at k = 1, with C = 2"),
        ("each-mixed", "The ratio seems bounded as n grows"),
    ],
)
def test_plain_text(id, expected):
    assert expected in words(result(id))


def test_a_constant_depends_on_a_complex_variable_as_a_whole():
    claim = lm.Theorem("t", then=lm.norm(A @ u) * lm.norm(z) <= lm.SomeConstant("K", depends_on=[z, A]) * C)
    shown = words(Result(Verdict.INCONCLUSIVE, "", claim=claim))
    assert "C > 0 and a constant K > 0, depending only on A, z, such that" in shown


def test_the_headline_and_the_repr_have_the_family():
    headline = "".join(map(as_text, sentences.headline(result("each-false"))))
    assert headline == "At k = 2, it would need C >= s at T = s, for every s >= 2."
    assert repr(result("frobenius")).startswith("<frobenius: refuted. no value of C will do: at n = s, A = eye(s)")


def test_every_format():
    page = html.render(report())
    assert page.count("<article") == len(CLAIMS)
    assert "largest ratio found</text>" in result("frobenius")._repr_html_()
    assert "`A = eye(s)`" in markdown.render(report())
    entries = {entry["id"]: entry for entry in json.loads(json_report.render(report()))["claims"]}
    assert (entries["frobenius"]["witness"], entries["frobenius"]["family"]["parameter"]) == (None, "s")
    assert None in entries["exponential"]["ratios"][0]["ratios"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    (tmp_path / "audit.tex").write_text(latex.render(report()), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "audit.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize(
    ("ratios", "count"), [([0, 0, 0], 1), ([0, 1, 1e30], 1), ([1, None, 0], 1), ([None] * 3, 0), ([1], 0), ([], 0)]
)
def test_awkward_curves(ratios, count):
    curve = {"along": "n", "at": [2, 4, 8][: len(ratios)], "ratios": ratios, "grows": False}
    changed = replace(result("frobenius"), ratios=(curve,))
    assert len(ratio_plots(changed)) == count
    assert "Family" in str(changed)


@pytest.mark.parametrize(
    "id",
    [
        "frobenius",
        "small",
        "two",
        "near-zero",
        "zero-bound",
        "never-late",
        "exponential",
        "complex",
        "each-false",
        "false-part",
    ],
)
def test_the_script_of_a_family(id, capsys):
    program = script(result(id))
    assert not re.search("import lemmata|from lemmata", program)
    exec(program, {})
    assert "The constant would have to keep up" in (printed := capsys.readouterr().out)
    assert printed.count("the conclusion is false") >= 3


def test_a_script_fails_with_a_constant_above_the_rate():
    program = script(result("frobenius"))
    with pytest.raises(AssertionError):
        exec(program.replace("    assert 0 < short < rate\n", "    short = 2 * short\n"), {})


def test_a_point_shows_the_part_without_the_constant(capsys):
    found = lm.check_at(CLAIMS["false-part"], x=-1)
    assert (found.verdict, found.violation.text) == ("refuted", "x <= 2*x")
    exec(script(found), {})
    assert "claimed: x <= 2*x" in capsys.readouterr().out


@pytest.mark.parametrize("id", ["lemma", "growing", "undefined", "partial"])
def test_only_a_refutation_has_a_script(id):
    with pytest.raises(NoScriptError, match="only a refuted claim"):
        script(result(id))
