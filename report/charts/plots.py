"""The charts of a result, as SVG."""

from __future__ import annotations

import functools
import itertools
import math
from typing import TYPE_CHECKING

from markupsafe import Markup

from lemmata.audit import wording
from lemmata.audit.results import Result
from lemmata.language.core.node import Op
from lemmata.language.theorem import Verdict
from lemmata.report.analysis import constants
from lemmata.report.card.statement import case_shown, iterates_of
from lemmata.report.charts.svg import BLUE, RED, drawn, label_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_QUANTITIES = 8  # of one training
MOST_PLOTS = 4  # of one witness, or of one claim's ratios
_OUT_OF_REACH = Markup(), "Not drawn: some of its numbers are too large, or could not be computed."


def training_plots(result: Result) -> list[tuple[Markup, str]]:
    """Each quantity that a training recorded, with a caption. One that cannot be drawn has the caption alone."""
    if not result.training:
        return []
    from lemmata.report.charts.training import charts

    found = list(charts(result.training))
    shown = [
        (drawn(chart.draw, 2.3) if chart.visible else Markup(), chart.caption) for chart in found[:MOST_QUANTITIES]
    ]
    return shown + _left_out(len(found) - MOST_QUANTITIES)


def _left_out(count: int) -> list[tuple[Markup, str]]:
    return [(Markup(), f"Not drawn: {count} more, which the JSON report has.")] if count > 0 else []


def _draw_ratios(curve: constants.Curve, axes: Axes) -> None:
    at, finite = [*map(float, curve.at)], [x for x in curve.ratios if x is not None]
    axes.plot(at[: len(finite)], finite, color=BLUE, linewidth=1.4, marker=".", markersize=7)
    if curve.ratios[-1] is None:
        axes.plot(at[-1], 1, "^", color=RED, transform=axes.get_xaxis_transform(), clip_on=False, label="unbounded")
    if min(at) > 0:
        axes.set_xscale("log", base=2)
    ticks = curve.at[:: math.ceil(len(at) / (8 if max(at) < 10_000 else 4))]
    axes.set_xticks([*map(float, ticks)], map(wording.doubled, ticks))
    axes.set_xticks([], minor=True)
    if max(finite) > 30 * min(finite) > 0:
        axes.set_yscale("log")
    else:
        axes.set_ylim(0, 1.15 * max(finite) or 1)
    across = curve.along + ", the family's parameter" * curve.of_a_family
    label_axes(axes, across, "ratio" if curve.of_a_family else "largest ratio found")


def ratio_plots(result: Result) -> list[tuple[Markup, str]]:
    """The ratio against each size, or along a family, with a caption."""
    drawable = [curve for curve in constants.curves(result) if len(curve.at) > 1]
    shown = [(drawn(functools.partial(_draw_ratios, each), 2.3), f"{each.trend}.") for each in drawable[:MOST_PLOTS]]
    return shown + _left_out(len(drawable) - MOST_PLOTS)


def tail_plots(result: Result) -> list[tuple[Markup, str]]:
    """The claim's first tail bound against the tail, with a caption."""
    case = case_shown(result)
    settled = result.verdict.holds or result.verdict is Verdict.REFUTED or result.doubt
    if not case or not settled or not any(node.op is Op.EXPECTATION for node in case.statement.nodes):
        return []
    if result.doubt and case.parameters:  # it may belong to another case
        return []
    from lemmata.report.charts.tails import tail_plot
    from lemmata.report.charts.witnesses import UNDRAWABLE

    try:
        role = "witness" if result.witness else "point in doubt"
        plot = tail_plot(case.statement, result.witness or result.doubt, role)
        return [(drawn(plot.draw, 2.4), plot.caption)] if plot else []
    except UNDRAWABLE:
        return [_OUT_OF_REACH]


def witness_plots(result: Result) -> list[tuple[Markup, str]]:
    """Each function of one or two numbers in the witness, with a caption."""
    case, witness = case_shown(result), result.witness
    if not case or not witness or "functions" not in witness or Verdict.ILL_FORMED in (result.verdict, result.as_read):
        return []
    from lemmata.report.charts.witnesses import UNDRAWABLE, plots
    from lemmata.symbolic.kernel.evaluate.point import Point

    found = []
    try:
        for plot in itertools.islice(plots(case.statement, Point.from_json(witness), iterates_of(case)), MOST_PLOTS):
            found.append((drawn(plot.draw, 2.9 if plot.length > 1 else 2.4), plot.caption))
    except UNDRAWABLE:
        found.append(_OUT_OF_REACH)
    return found
