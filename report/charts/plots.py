"""The charts of a result, as SVG."""

from __future__ import annotations

import contextlib
import functools
import io
import itertools
import math
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from lemmata.audit.results import Json, Result
from lemmata.language.core.node import Op
from lemmata.language.theorem import Verdict
from lemmata.report.analysis import constants
from lemmata.report.card.statement import case_shown, iterates_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PLOTS = 4  # of one witness, or of one claim's ratios


def _drawn(draw: Callable[[Axes], None], height: float) -> Markup:
    """A plot as SVG, in the colour of the text around it."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    ink = "#010203"
    style: Any = dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), ink)
    style |= {"svg.fonttype": "none", "svg.hashsalt": "lemmata", "font.size": 9, "legend.frameon": False}
    with rc_context(style | {"axes.spines.top": False, "axes.spines.right": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser sets the text, in fonts of its own
        figure = Figure(figsize=(4.6, height), layout="constrained")
        draw(figure.subplots())
        svg = io.StringIO()
        figure.savefig(
            svg, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return Markup(svg.getvalue()[svg.getvalue().index("<svg") :].replace(ink, "currentColor"))


def curves(run: Json) -> Markup:
    """A training run."""

    def draw(axes: Axes) -> None:
        series = {}
        for name, values in run["curves"].items():
            series[name] = [math.nan if value is None or not math.isfinite(value) else value for value in values]
            axes.plot(run["steps"][: len(values)], series[name], linewidth=1.4, marker="." if len(values) < 30 else "")
        finite = [value for values in series.values() for value in values if not math.isnan(value)]
        positive = [value for value in finite if value > 0]
        if positive and min(finite) >= 0 and max(positive) > 100 * min(positive):
            axes.set_yscale("log", nonpositive="mask")
        axes.set_xlabel("step")
        for label in axes.legend(axes.get_lines(), [f" {name}" for name in series]).get_texts():
            label.set_parse_math(False)

    return _drawn(draw, 2.6)


def _draw_ratios(curve: constants.Curve, axes: Axes) -> None:
    at, finite = curve.at, [x for x in curve.ratios if x is not None]
    axes.plot(at[: len(finite)], finite, linewidth=1.4, marker=".", markersize=7)
    if curve.ratios[-1] is None:
        axes.plot(at[-1], 1, "^", transform=axes.get_xaxis_transform(), clip_on=False)
        axes.text(at[-1], 1.04, "unbounded", transform=axes.get_xaxis_transform(), horizontalalignment="center")
    if min(at) > 0:
        axes.set_xscale("log", base=2)
    ticks = at[:: math.ceil(len(at) / 8)]
    axes.set_xticks(ticks, map(str, ticks))
    axes.set_xticks([], minor=True)
    if max(finite) > 30 * min(finite) > 0:
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, 1.15 * max(finite) or 1)
    axes.set_xlabel(curve.along + ", the family's parameter" * curve.of_a_family, parse_math=False)
    axes.set_ylabel("ratio" if curve.of_a_family else "largest ratio found")


def ratio_plots(result: Result) -> list[tuple[Markup, str]]:
    """The ratio against each size, or along a family, with a caption."""
    drawable = [curve for curve in constants.curves(result) if len(curve.at) > 1]
    return [(_drawn(functools.partial(_draw_ratios, each), 2.6), f"{each.trend}.") for each in drawable[:MOST_PLOTS]]


def tail_plots(result: Result) -> list[tuple[Markup, str]]:
    """The claim's first tail bound against the tail, with a caption."""
    case = case_shown(result)
    drawn = result.verdict.holds or result.verdict is Verdict.REFUTED or result.doubt
    if not case or not drawn or not any(node.op is Op.EXPECTATION for node in case.statement.nodes):
        return []
    if result.doubt and case.parameters:  # it may belong to another case
        return []
    from lemmata.report.charts.tails import tail_plot
    from lemmata.report.charts.witnesses import UNDRAWABLE

    with contextlib.suppress(*UNDRAWABLE):
        role = "witness" if result.witness else "point in doubt"
        if plot := tail_plot(case.statement, result.witness or result.doubt, role):
            return [(_drawn(plot.draw, 2.8), plot.caption)]
    return []


def witness_plots(result: Result) -> list[tuple[Markup, str]]:
    """Each function of one or two numbers in the witness, with a caption."""
    case, witness = case_shown(result), result.witness
    if not case or not witness or "functions" not in witness or Verdict.ILL_FORMED in (result.verdict, result.as_read):
        return []
    from lemmata.report.charts.witnesses import UNDRAWABLE, plots
    from lemmata.symbolic.kernel.evaluate.point import Point

    found = []
    with contextlib.suppress(*UNDRAWABLE):
        for plot in itertools.islice(plots(case.statement, Point.from_json(witness), iterates_of(case)), MOST_PLOTS):
            found.append((_drawn(plot.draw, 3.2 if plot.length > 1 else 2.6), plot.caption))
    return found
