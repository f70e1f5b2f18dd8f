"""Draws what a training recorded: one chart for each quantity, with all its runs and its goal."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from lemmata.audit.results import Json
from lemmata.report.charts.svg import BLUE, GREEN, GREY, ORANGE, RED, TEAL, label_axes

MOST_RUNS = 10
FARTHEST = 1e150  # the margins of an axis overflow near the largest float


def _floats(values: Sequence[float | None]) -> NDArray[np.float64]:
    numbers = np.array(values, dtype=float)
    return np.where(abs(numbers) < FARTHEST, numbers, math.nan)


class Chart(NamedTuple):
    """The series that the claim compares with each other, which therefore measure one quantity."""

    title: str
    runs: Sequence[Json]
    names: Sequence[str]

    @property
    def shown(self) -> Sequence[Json]:
        return self.runs[:MOST_RUNS]

    def series(self, name: str) -> NDArray[np.float64]:
        return np.concatenate([_floats(run["curves"][name]) for run in self.shown])

    @property
    def goals(self) -> list[tuple[Json, Json]]:
        return [(run, goal) for run in self.shown for goal in run.get("goals", ()) if goal["of"] in self.names]

    @property
    def logarithmic(self) -> bool:
        values = np.concatenate([*map(self.series, self.names), *(_floats(goal["bounds"]) for _, goal in self.goals)])
        positive = values[values > 0]
        return bool(len(positive) and not (values < 0).any() and positive.max() > 20 * positive.min())

    @property
    def visible(self) -> list[str]:
        least = 0 if self.logarithmic else -math.inf
        return [name for name in self.names if (self.series(name) > least).any()]

    @property
    def caption(self) -> str:
        count, diverged = len(self.runs), sum(run["diverged"] for run in self.runs)
        runs = f", {count} runs" if count <= MOST_RUNS else f", the first {MOST_RUNS} of {count} runs"
        sentences = [f"{self.title}{runs * (count > 1)}."]
        sentences += [f"{diverged} of them diverged." if count > 1 else "It diverged."] * bool(diverged)
        for name in self.names:
            values = self.series(name)
            zeros = (values == 0) & self.logarithmic
            if name not in self.visible:
                reason = "stays at 0, and the axis is logarithmic" if zeros.any() else "never has a finite value"
                sentences.append(f"Not drawn: “{name}” {reason}.")
            elif gaps := np.count_nonzero(zeros | np.isnan(values)):
                reason = "is 0 or has no finite value" if zeros.any() else "has no finite value"
                sentences.append(f"Not drawn: {gaps} of {len(values)} points of “{name}”, where it {reason}.")
        return " ".join(sentences)

    def draw(self, axes: Axes) -> None:
        alone = len(self.names) == 1
        for name, colour in zip(self.visible, itertools.cycle((BLUE, ORANGE, TEAL, RED, GREY))):
            for run in self.shown:
                values = _floats(run["curves"][name])
                marker = "." if len(values) < 30 or np.isnan(values).any() else ""
                # matplotlib leaves out a label that starts with an underscore.
                label = None if alone else f" {name}"
                axes.plot(run["steps"], values, color=colour, linewidth=1.3, marker=marker, label=label)
        for run, goal in self.goals:
            axes.plot(run["steps"], _floats(goal["bounds"]), "--", color=GREEN, linewidth=1.3, label=_goal(goal))
        if self.logarithmic:
            axes.set_yscale("log", nonpositive="mask")
        axes.locator_params(axis="x", nbins=5, integer=True)
        label_axes(axes, "step", self.names[0])


def _goal(goal: Json) -> str:
    bounds = set(goal["bounds"])
    level = f"{goal['bounds'][0]:g}" if len(bounds) == 1 and None not in bounds else "this line"
    return f"goal: {goal['relation']} {level} at the end"


def charts(runs: Sequence[Json]) -> Iterator[Chart]:
    """Those with a goal come first."""
    for title, group in itertools.groupby(runs, lambda run: re.sub(r", run \d+$", "", run["title"])):
        first, *_ = alike = list(group)
        compared: nx.Graph[str] = nx.Graph(first.get("compared", []))
        compared.add_nodes_from(first["curves"])
        found = []
        for names in nx.connected_components(compared):
            # The series between its bounds names the axis.
            ordered = sorted((name for name in first["curves"] if name in names), key=lambda n: -compared.degree[n])
            found.append(Chart(title, alike, ordered))
        yield from sorted(found, key=lambda chart: (not chart.goals, list(first["curves"]).index(chart.names[0])))
