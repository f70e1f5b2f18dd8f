"""Reports and scripts of claims about functions and sets."""

import contextlib
import io
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from function_witnesses import FALSE, HALF, TABLE, TRUE, T, a, descent, f, h, n, phi, refuted, s, theorem, x, x0, y, z
from markdown_it import MarkdownIt

import lemmata as lm
from lemmata.api import Result
from lemmata.audit.results import HypothesisResult, Report
from lemmata.language.theorem import Verdict
from lemmata.report import html, latex, markdown, outline
from lemmata.report.card.statement import iterates_of
from lemmata.report.charts.plots import witness_plots
from lemmata.report.charts.witnesses import plots
from lemmata.report.mathml import is_plain_mathematics
from lemmata.report.script import NoScriptError, script
from lemmata.report.values import Formula
from lemmata.symbolic.kernel.evaluate.point import Point


def unaudited(claim, **fields):
    return Result(Verdict.INCONCLUSIVE, "not audited", claim=claim, **fields)


def everything():
    return (*map(refuted, FALSE), *(unaudited(theorem(id)) for id in TRUE))


@pytest.mark.parametrize(
    ("id", "line"),
    [
        ("huber", "Then     f(x[T]) - f(x_star) <= "),
        ("huber", "x[t + 1] = x[t] - f.grad(x[t])/L for t = 0, ..., T - 1, from x[0] = x0"),
        ("huber", "f(z) = cases((abs(z[0]) <= 1, z[0]**2/2), otherwise=abs(z[0]) - 1/2)"),
        ("nesterov", "y[t] = x[t] + (t - 1)/(t + 2)*(x[t] - x[t - 1]) for t = 1, ..., T"),
        ("table", "f is a convex, 1-smooth function through these 3 points; one exists by Taylor"),
        ("table", "point   value   gradient\n           [0]     0       [0]\n"),
        ("operator", "F is a 1-cocoercive operator"),
        ("hull", "C (closed and convex in R^n, not empty)"),
        ("hull", "C is the convex hull of [0, 1], [2, 0], [0, -1]"),
        ("family", "fs[1](z) = (z[0] - 3)**2/2"),
        ("sum", "minimizes(y, f + 2*h)"),
        ("product", "<= t*(f(x)*h(x)) + (1 - t)*(f(y)*h(y))   for t = 1/2, x = [1], y = [-1]"),
        ("product", "for t = 1/2, x = [1], y = [-1]: it would need 0 ≤ -1"),
    ],
)
def test_plain_text(id, line):
    assert line in str(refuted(id))


def test_no_name_stands_for_two_things():
    other = lm.recurrence(x0, T, lambda x, t: x - h.grad(x))
    text = str(unaudited(lm.Theorem("t", then=f(descent[T]) + f(other[T]) <= f(x))))
    assert re.findall(r"(\w)\[t \+ 1\] =", text) == ["y", "z"]
    assert repr(f + lm.function(z, z @ x)) == "function(x', f(x') + x' @ x)"
    claim = lm.Theorem("t", given=f(y) == 1, then=lm.forall(y, f(y) >= 1))
    found = lm.check_at(claim, y=[1], f=lm.function(z, z[0]), instances={"y": [0]})
    assert (found.violation.text, found.violation.instance) == ("f(y') >= 1", {"y'": ["0"]})


def test_a_recurrence_keeps_the_name_that_the_spec_gives_it():
    text = str(unaudited(lm.Theorem("t", then=f(lm.named(r"\theta", descent)[T]) <= 0)))
    assert "Where    theta[t + 1] = theta[t] - f.grad(theta[t])/L for t = 0, ..., T - 1, from theta[0] = x0\n" in text


def test_the_witness_for_a_hypothesis_has_its_table():
    needed = HypothesisResult(0, "L > 0", "needed", refuted("table").witness)
    assert "[3]     5/2     [1]" in str(unaudited(theorem("table"), hypotheses=(needed,)))


def test_every_formula_becomes_mathml():
    lines = (line for result in everything() for section in outline.outline(result) for line in section.lines)
    formulas = {part.latex for line in lines for part in line if isinstance(part, Formula)}
    assert len(formulas) > 100 and [each for each in formulas if not is_plain_mathematics(each)] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(tmp_path):
    (tmp_path / "audit.tex").write_text(latex.render(Report((*everything(), awkward()))), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "audit.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


def test_markdown_sets_a_table_as_code():
    assert "<pre><code>point   value   gradient\n" in MarkdownIt().render(markdown.render(Report((refuted("table"),))))


def awkward():
    names = ("</svg><img src=x> $\\f$ 中", "<b>$x_$\0")
    g, v = lm.Function(names[0], n), lm.Vector(names[1], n)
    return lm.check_at(lm.Theorem("t", then=g(v) <= 0), **dict(zip(names, (TABLE, [3]), strict=True)))


def test_names_stay_text():
    page = html.render(Report((awkward(),)))
    assert 'class="plot"' in page and "<img" not in page and "<b>" not in page
    assert "holds: the interpolation conditions" in run(script(awkward()))


def plotted(id):
    case = theorem(id).cases[0]
    return list(plots(case.statement, Point.from_json(refuted(id).witness), iterates_of(case)))


def test_a_plot_has_the_iterates_the_points_and_the_set():
    [plot] = plotted("projected")
    assert plot.caption == "The level lines of f; the set C; the iterates x."
    assert plot.paths["x"][:2].tolist() == [[2, 3], [1, 2.25]] and list(plot.points) == ["x0", "x_star"]
    assert list(plotted("nesterov")[0].paths) == ["x", "y"]
    assert [list(plot.points) for plot in plotted("forall")] == [["x", "y"]]


@pytest.mark.parametrize("id", ["huber", "table", "plane", "projected", "rotation", "hull"])
def test_each_kind_of_plot_is_drawn_in_the_colour_of_the_text(id):
    [(svg, _)] = witness_plots(refuted(id))
    assert svg.startswith("<svg") and "currentColor" in svg and "nan" not in svg


@pytest.mark.parametrize(("at", "said"), [([1, 1, 1], []), ([10**200], [("", "Not drawn")])])
def test_some_witnesses_have_no_plot(at, said):
    found = lm.check_at(lm.Theorem("t", then=f(x) <= 0), x=at, f=lm.function(z, z @ z))
    assert found.verdict == "refuted" and [(svg, caption[:9]) for svg, caption in witness_plots(found)] == said


def run(source):
    assert set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", source)) <= {"itertools", "random", "sympy"}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(source, {})
    assert printed.getvalue().endswith("The claim is false at this point.\n")
    return printed.getvalue()


@pytest.mark.parametrize("id", FALSE)
def test_a_script_shows_the_same_sides_and_says_what_it_did_not_prove(id):
    printed, violation = run(script(refuted(id))), refuted(id).violation
    assert "≈" in violation.left or f"left side:  {violation.left}\n".replace("'", "") in printed
    assert ("NOT" in printed) == ("assumes the lines marked NOT" in printed) == (id in ("projected", "maximum"))


def with_function(result, f):
    return replace(result, witness=result.witness | {"functions": dict.fromkeys(result.witness["functions"], f)})


def test_a_script_fails_on_a_table_that_no_function_has():
    table = refuted("table").witness["functions"]["f"]
    with pytest.raises(AssertionError, match="f has no extension"):
        run(script(with_function(refuted("table"), table | {"values": ["0", "3", "3/2"]})))
    with pytest.raises(AssertionError, match=r"not met: smooth\(f, L\)"):
        run(script(with_function(refuted("table"), table | {"upper": "2"})))


@pytest.mark.parametrize(
    ("hypothesis", "body"),
    [
        (lm.convex(phi), lm.minimum(s * s, (s - 2) ** 2)),  # it bends down at one point
        (lm.convex(phi), lm.cases((s == 7, 50), otherwise=s * s)),
        (lm.convex(phi), s**4 - s**2 / 10**6),
        (lm.smooth(phi, 9), abs(s - 1)),
        (lm.lipschitz_continuous(phi, 1), lm.maximum(s, 2 * s - 10**6)),
        (lm.differentiable(phi), lm.relu(s - 5)),
        (lm.minimizes(a, phi), lm.minimum(s * s, (s - 10**3) ** 2 - 1)),
    ],
    ids=repr,
)
def test_a_script_fails_on_a_formula_outside_its_class(hypothesis, body):
    claim = lm.Theorem("t", given=hypothesis, then=phi(a) > 1)
    stored = lm.check_at(lm.Theorem("t", then=phi(a) > 1), a=0, phi=lm.function(s, body)).witness
    with pytest.raises(AssertionError, match="not met"):
        run(script(Result(Verdict.REFUTED, "", claim=claim, witness=stored)))


def test_a_script_differentiates_on_a_kink_and_twice():
    claim = lm.Theorem("t", then=phi.grad(a) + phi.hessian(a + 1) == 0)
    found = lm.check_at(claim, a=0, phi=lm.function(s, s * abs(s) + s))
    assert "left side:  3\n" in run(script(found))


def test_a_script_finds_an_instance_of_a_false_class():
    found = lm.check_at(lm.Theorem("t", then=lm.smooth(f, HALF)), n=1, f=lm.function(z, z @ z))
    assert "claimed: t*f(x) + (1 - t)*f(y)" in run(script(found))


def test_a_script_leaves_an_exists_unchecked_as_a_hypothesis_and_refuses_it_as_a_conclusion():
    point, root = {"a": 1, "phi": lm.function(s, s * s + 1)}, lm.exists(s, phi(s) == 2)
    assert "NOT CHECKED" in run(script(lm.check_at(lm.Theorem("t", given=root, then=phi(a) < 0), **point)))
    with pytest.raises(NoScriptError, match="cannot evaluate exists"):
        script(lm.check_at(lm.Theorem("t", then=lm.exists(s, phi(s) < a)), **point))
