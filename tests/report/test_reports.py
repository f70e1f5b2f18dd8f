import functools
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
import report_samples
from markdown_it import MarkdownIt
from report_samples import AWKWARD

from lemmata.api import Result
from lemmata.audit.results import Report, StepResult
from lemmata.language.theorem import Verdict
from lemmata.loading import load
from lemmata.report import figures, html, latex, markdown, values
from lemmata.report.card.related import Related
from lemmata.report.mathml import mathml


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@functools.cache
def shipped():
    """Every shipped statement, not audited."""
    return Report(tuple(Result(Verdict.INCONCLUSIVE, "not audited", claim=claim) for claim in load([]).claims))


def test_plain_text_has_the_witness_the_sides_and_the_repair():
    text = str(report_samples.report().results[0])
    for line in (
        "Φ_tilde1 = [[1, 1/2], [0, 1]]",
        "left: [[1, 1], [0, 1]]",
        "[0, 1] would need 1 == 1/2",
        "− A.T",
    ):
        assert line in text


def test_plain_text_has_steps_laws_and_hypotheses():
    text = str(report_samples.report().results[1])
    assert "2. refuted: c < 1" in text
    assert "c = the root of t^2 - 2 in [1, 2], T = [[[1]]]; z = [1] with probability 1/2" in text
    assert "n >= m is not needed" in text


def test_a_step_names_its_line_without_the_folder():
    claim = report_samples.report().results[0].claim
    step = StepResult("A @ A", "A A", Verdict.ILL_FORMED, f"the shapes do not fit ({claim.site})")
    assert "do not fit (report_samples.py:" in str(Result(Verdict.PROVED, "always", claim=claim, steps=(step,)))


def test_html_keeps_text_as_text():
    page = Page(html.render(report_samples.report()))
    assert page.tags.count("script") == 1
    assert {"img", "b", "hidden"}.isdisjoint(page.tags)
    assert AWKWARD in page.text
    assert "The conclusion stands, but step 2 of its printed proof is refuted." in page.text


def test_a_notebook_gets_no_script_and_only_styles_of_its_own():
    fragment = report_samples.report().results[0]._repr_html_()
    assert "math" in Page(fragment).tags
    assert "script" not in Page(fragment).tags
    styles = re.sub(r"/\*.*?\*/", "", re.search(r"(?s)<style>(.*)</style>", fragment)[1])
    assert all(
        selector.strip().startswith((".lemmata", "@media", "@supports"))
        for selector in re.findall(r"([^{}]+)\{", styles)
    )


def test_mathml_has_no_links_and_survives_broken_latex():
    assert "href=" not in mathml(r"\href{https://example.org}{x}")
    assert mathml("a^1^2 <b>") == "<code>a^1^2 &lt;b&gt;</code>"


def test_the_heat_map_marks_the_wrong_entries():
    grid = figures.heat_map(report_samples.report().results[0].violation)
    cells = [[(cell.kind, cell.strength) for cell in row] for _, row in grid.rows]
    assert cells == [[("", 1), ("above", 1)], [("below", 1), ("below", 0.68)]]


def test_the_map_of_sizes_keeps_the_proofs_and_the_largest():
    sizes = figures.size_map(report_samples.report().results[1].sizes)
    assert (sizes.grid.across, sizes.grid.columns[-2:]) == ("n", [23, 39])
    assert [cell.kind for cell in dict(sizes.grid.rows)[2][:3]] == ["none", "proved", "tested"]


def test_a_claim_stands_to_the_right_of_what_it_uses():
    results = report_samples.report().results
    [diagram] = figures.dependencies(results, Related(results))
    [(used, user, _)] = diagram.arrows
    assert (user.id, used.x + used.width < user.x) == ("p/network", True)


def test_large_values_are_left_to_the_json_report():
    assert values.formula([["1"] * 64] * 64).text == "(64 × 64 entries: see --json)"
    assert values.formula("≈1.5e-30").latex == r"{\approx}1.5 \cdot 10^{-30}"


def test_markdown_keeps_text_as_text():
    rendered = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown.render(report_samples.report()))
    )
    page = Page(rendered)
    assert {"script", "img", "b", "a", "em", "ol"}.isdisjoint(page.tags)
    assert page.tags.count("td") == 4 * 5
    assert page.text.count(AWKWARD) >= 5


def test_every_shipped_statement_becomes_mathml():
    page = html.render(shipped())
    assert re.findall(r"<mi[^>]*>\\[a-zA-Z]+|<code>[^<]*\\[a-z]+[^<]*", page) == []
    assert page.count("<article") == len(shipped().results)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("report", [report_samples.report, shipped])
def test_latex_compiles(tmp_path, report):
    (tmp_path / "audit.tex").write_text(latex.render(report()), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "audit.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


def test_latex_is_keyed_on_labels_and_spells_out_text():
    assert r"\lemmataref{thm:frame_1}{thm:frame\_1}" in latex.render(report_samples.report())
    assert latex.escape("5% α₁ 中") == r"5\% \ensuremath{\alpha}\ensuremath{{}_{1}} {\scriptsize[U+4E2D]}"
