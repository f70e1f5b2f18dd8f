"""Draws a tail bound against the tail itself, at a witness or at an example."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from lemmata.audit.results import Json
from lemmata.language.statement import Statement
from lemmata.numeric.simulate import tails
from lemmata.numeric.simulate.level import LEVEL
from lemmata.report.charts.svg import BLUE, GREY, ORANGE, RED, label_axes
from lemmata.report.values import approximate, formula
from lemmata.symbolic.kernel.evaluate.point import Point

TOP = 1.25  # of the axis of probabilities
LONGEST_SETTING = 200  # characters
_METHODS = {"exact": "exact", "quadrature": "by quadrature", "simulation": "simulated"}


class TailPlot(NamedTuple):
    tail: tails.TailBound
    curve: tails.Curve
    point: Json
    role: str  # what the point is called where its threshold is marked, or empty for an example

    @property
    def caption(self) -> str:
        curve, name = self.curve, self.tail.threshold.name
        fixed = {**self.point["sizes"], **{key: x for key, x in self.point["values"].items() if key != name}}
        parts = [f"{key} = {formula(x).text}" for key, x in fixed.items()]
        for key, law in self.point.get("laws", {}).items():
            atoms = zip(law["points"], law["weights"], strict=True)
            parts.append(f"{key} = " + " or ".join(f"{formula(x).text} (probability {p})" for x, p in atoms))
        if len(setting := ", ".join(parts)) > LONGEST_SETTING:
            setting = ", ".join([*parts[: len(self.point["sizes"])], "…"])
        where = f", at {'the ' + self.role if self.role else 'an example'}: {setting}" * bool(setting)
        band = f" The band is a confidence interval from {curve.draws:,} draws, at the level {LEVEL:g}."
        subject = f"The probability ({_METHODS[curve.method]}) and its bound"
        unseen = " The bound is above 1 throughout, so it is not drawn." * bool(np.all(curve.bounds > TOP))
        zeros = " Where the probability is 0, its line leaves the chart." * bool(
            self.floor and np.any(curve.probabilities == 0)
        )
        return f"{subject} as {name} varies{where}.{band * bool(curve.draws)}{unseen}{zeros}"

    @property
    def floor(self) -> float:
        """The foot of a logarithmic axis, or 0 for a linear one."""
        _, chances, bounds, _, _, draws = self.curve
        least = np.r_[chances[chances > 0], bounds[(bounds > 0) & (chances > 0)]].min(initial=1)
        return max(least / 5, 1 / draws if draws else 1e-300) if self.tail.from_above and least < 0.01 else 0

    def draw(self, axes: Axes) -> None:
        ts, chances, bounds, _, intervals, _ = self.curve
        least, most = intervals or (chances, chances)
        if intervals:
            axes.fill_between(ts, least, most, color=BLUE + "30", linewidth=0)
        axes.plot(ts, chances, color=BLUE, linewidth=1.6, label="probability")
        axes.plot(ts, bounds, "--", color=ORANGE, linewidth=1.4, label="bound")
        broken = least > bounds * (1 + 1e-9) if self.tail.from_above else most < bounds * (1 - 1e-9)
        if self.role and broken.any():
            axes.plot(ts[broken], chances[broken], ".", color=RED, markersize=4, label="the bound fails")
        if self.role and (own := approximate(self.point["values"][self.tail.threshold.name])) is not None:
            axes.axvline(float(own), color=GREY, linewidth=0.8, linestyle=":", label=f"the {self.role}")
        if self.floor:
            axes.set_yscale("log", nonpositive="clip")
        axes.set_ylim(self.floor or -0.03, TOP)
        label_axes(axes, self.tail.threshold.name, "probability")


def tail_plot(statement: Statement, shown: Json | None, role: str) -> TailPlot | None:
    """At the point that is `shown`, or else at an example. It may raise one of `UNDRAWABLE`."""
    if not (tail := tails.tail_bound(statement)):
        return None
    point = Point.from_json(shown) if shown else tails.telling_example(statement, tail)
    curve = point and tails.curve(statement, tail, point)
    return TailPlot(tail, curve, point.to_json(), role if shown else "") if point and curve else None
