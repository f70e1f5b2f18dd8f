"""Draws a tail bound against the tail itself, at a witness or at an example."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from lemmata.audit.results import Json
from lemmata.language.statement import Statement
from lemmata.numeric.simulate import tails
from lemmata.numeric.simulate.level import LEVEL
from lemmata.report.charts.witnesses import BLUE, GREY, PATHS
from lemmata.report.values import approximate, formula
from lemmata.symbolic.kernel.evaluate.point import Point

RED = PATHS[0]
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
        return f"{subject} as {name} varies{where}.{band * bool(curve.draws)}"

    def draw(self, axes: Axes) -> None:
        ts, chances, bounds, method, intervals, draws = self.curve
        least, most = intervals or (chances, chances)
        if intervals:
            axes.fill_between(ts, least, most, color=BLUE + "30", linewidth=0)
        axes.plot(ts, chances, color=BLUE, linewidth=1.6, label=f"probability, {_METHODS[method]}")
        axes.plot(ts, bounds, "--", color=PATHS[1], linewidth=1.4, label="bound")
        broken = least > bounds * (1 + 1e-9) if self.tail.from_above else most < bounds * (1 - 1e-9)
        if self.role and broken.any():
            axes.plot(ts[broken], chances[broken], ".", color=RED, markersize=4, label="the bound fails")
        if self.role and (own := approximate(self.point["values"][self.tail.threshold.name])) is not None:
            axes.axvline(float(own), color=GREY, linewidth=0.8, linestyle=":")
        seen = np.r_[chances[chances > 0], bounds[(bounds > 0) & (chances > 0)]]
        if self.tail.from_above and len(seen) and seen.min() < 0.01:
            axes.set_yscale("log", nonpositive="clip")
            axes.set_ylim(max(seen.min() / 5, 1 / draws if draws else 1e-300), 3)
        else:
            axes.set_ylim(-0.03, 1.25)
        axes.set_xlabel("".join(filter(str.isprintable, self.tail.threshold.name)), parse_math=False)
        axes.legend()


def tail_plot(statement: Statement, shown: Json | None, role: str) -> TailPlot | None:
    """At the point that is `shown`, or else at an example. It may raise one of `UNDRAWABLE`."""
    if not (tail := tails.tail_bound(statement)):
        return None
    point = Point.from_json(shown) if shown else tails.telling_example(statement, tail)
    curve = point and tails.curve(statement, tail, point)
    return TailPlot(tail, curve, point.to_json(), role if shown else "") if point and curve else None
