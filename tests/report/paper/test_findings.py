import io
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
import sample_paper

import lemmata as lm
from lemmata.audit import run
from lemmata.audit.results import Report
from lemmata.audit.settings import Settings
from lemmata.reader.claims import Cue
from lemmata.report import html, latex, markdown
from lemmata.report import json as json_report
from lemmata.report.mathml import mathml_or_source
from lemmata.report.paper.terminal import print_paper

HOSTILE = "[bold red]<script>alert(1)</script>\x1b[2J\\input{secret}\nmain.tex:1: error: forged"


def report_of(paper, *others):
    results = {result.claim: result for result in run.audit([*paper.links, *others], Settings(jobs=1, cache=False))}
    return Report(tuple(results[claim] for claim in (*paper.links, *others)), papers=(paper,))


def printed(report, **options):
    stream = io.StringIO()
    print_paper(report.papers[0], report, stream, **options)
    return stream.getvalue()


@pytest.fixture(scope="module")
def report():
    return report_of(sample_paper.paper())


@pytest.fixture(scope="module")
def hostile():
    name = lm.Real(r"\InputIfFileExists{secret}{}{}")
    link = sample_paper.link(1, HOSTILE, name == 1, context=(Cue(HOSTILE, sample_paper.at(2)),))
    return report_of(sample_paper.paper([link, replace(link, id="other", partial=HOSTILE)], title=HOSTILE))


def test_errors_come_first_and_the_counts_last(report):
    *findings, unread, counts = (line for line in printed(report).splitlines() if line[:1].strip())
    places = [re.match(r"\S+:(\d+): (\w+): ", line).groups() for line in findings]
    assert [f"{kind} {line}" for line, kind in places] == [
        *("error 16", "error 18", "error 20"),
        *("doubt 14", "doubt 12", "doubt 22", "doubt 24"),
        "note 9",
    ]
    assert unread.startswith("unread: an unknown command (2): sections/proof.tex:30")
    assert counts == "3 errors, 4 doubts, 1 link holds (1 proved), 1 definition, 2 unread."


def test_an_error_has_its_context_its_witness_and_the_confirmed_edit(report):
    error = printed(report).split("\n\n")[0]
    for part in ("(A @ B).T == A.T @ B.T", r"line 3: A, B \in", "A = [[", r"+ (AB)^\top = B^\top A^\top"):
        assert part in error
    assert "drop" not in error


def test_a_plain_doubt_takes_one_line_unless_all_is_asked_for(report):
    assert re.search(r":12: doubt: .*is unknown \(context: main.tex:7\)\n\S", printed(report))
    verbose = printed(report, verbose=True)
    assert re.search(r":12: doubt: .*\n    Written", verbose)
    assert ":10: holds: proved" in verbose
    assert ":31: unread: " in verbose


def test_paths_start_in_the_current_folder(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    moved = replace(report, papers=(replace(report.papers[0], folder=Path.cwd() / "draft"),))
    assert printed(moved).startswith(f"{Path('draft/sections/proof.tex')}:16: error: ")


def test_an_edit_in_a_long_line_is_cut_to_what_is_near_it(report):
    slip = next(result for result in report.results if result.edits)
    long = [
        edit._replace(before=f"{'a' * 500} + {'b' * 500}", after=f"{'a' * 500} - {'b' * 500}")
        for edit in slip.claim.edits
    ]
    link = replace(slip.claim, edits=tuple(long))
    shown = printed(Report((replace(slip, claim=link),), papers=(sample_paper.paper([link]),)))
    assert re.search(r"\+ …a{50,70} - b{50,70}…\n", shown)


def test_the_json_report(report):
    stored = json.loads(json_report.render(report))
    by_line = {claim["line"]: claim for claim in stored["claims"]}
    assert by_line[16]["location"] == {"file": "sections/proof.tex", "lines": [16, 16]}
    assert [claim["holds_if"] for claim in stored["claims"] if claim["holds_if"]] == [["A is symmetric"]]
    assert [edit["after"] for edit in by_line[16]["edits"]] == [r"  (AB)^\top = B^\top A^\top"]
    assert by_line[12]["context"] == [{"text": r"$\eta > 0$", "file": "main.tex", "lines": [7, 7]}]
    assert {"file": "sections/proof.tex", "lines": [30, 30], "reason": "an unknown command"}.items() <= stored[
        "unread"
    ][0].items()


def test_the_page_marks_every_formula_in_order(report):
    formulas = html.render(report).partition("<h2>The formulas, in order")[2]
    marks = re.findall(r'class="badge">([^<]*)</span>\s*</summary>', formulas)
    expected = "definition proved doubt doubt refuted ill-formed ill-formed doubt doubt unread unread"
    assert marks == expected.split()
    assert formulas.count(r"<code>\mine{x} = 1</code></span>") == 2


@pytest.mark.parametrize("source", [r"\mine{x}", r"\frac{", r"\def\a{\a}\a", "x" * 5_000, ""])
def test_what_cannot_be_typeset_is_shown_as_written(source):
    assert mathml_or_source(source, "<typed>") == "<code>&lt;typed&gt;</code>"


@pytest.mark.parametrize("source", [r"\|A^\top x\|_2 \le \sum_{i=1}^n \frac{1}{\eta}", r"\text{&#xZZZZ; <b>}"])
def test_what_can_is_typeset(source):
    typeset = mathml_or_source(source, "")
    assert ("<math" in typeset, "<b>" in typeset) == (True, False)


@pytest.mark.parametrize("render", [html.render, markdown.render, latex.render])
def test_a_spec_and_a_paper_share_a_report(report, render):
    both = report_of(sample_paper.paper([sample_paper.links()["slip"]]), lm.Cited("book/cited"))
    assert "swap the factors" in render(both)
    assert "cited" in render(both)
    assert "All claims" not in render(report)


def test_a_papers_text_stays_text(hostile):
    shown = printed(hostile, verbose=True)
    assert "[bold red]" in shown
    assert "\x1b" not in shown
    assert "\nmain.tex:1:" not in shown
    assert html.render(hostile).count("<script>") == 1  # the page's own
    assert "<script>" not in re.sub("`.*?`", "", markdown.render(hostile))
    assert not re.search(r"\\input|\\InputIf", latex.render(hostile))
