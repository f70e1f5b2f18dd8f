"""Draws a witness whose functions take one or two numbers, with the claim's points and iterates."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from lemmata.language.core.construct import make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.application import called
from lemmata.language.printing.iterates import Iterates
from lemmata.language.printing.text import shown
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate.floats import Batch, supports
from lemmata.report.charts.svg import BLUE, GREEN, GREY, ORANGE, RED, TEAL, label_axes, printable
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.evaluate.tables import Table

Floats: TypeAlias = NDArray[np.float64]

UNDRAWABLE = (LimitError, numbers.Missing, OverflowError)
LONGEST_LABEL = 20
FARTHEST = 1e100  # a picture of larger numbers overflows
PATHS = (RED, ORANGE, TEAL)


class Plot(NamedTuple):
    """One function or none, with the sets, points and sequences in its space. Each point is a row."""

    name: str
    function: Node | Table | None
    length: int
    sets: dict[str, Node | Table]
    points: dict[str, Floats]
    paths: dict[str, Floats]

    @property
    def caption(self) -> str:
        f, parts = self.function, []
        if isinstance(f, Table):
            marks = ("values", "gradients") if self.length > 1 else ("values", "tangents")
            parts += [f"the {marks[f.gradients is not None]} of {self.name} at the points of its table"]
        elif f is not None:
            picture = "graph" if self.length == 1 else "field" if f.body.shape == f.shape else "level lines"
            parts += [f"the {picture} of {self.name}"]
        parts += [f"the set {name}" for name in self.sets]
        parts += [f"the iterates {', '.join(self.paths)}"] * bool(self.paths)
        return f"T{'; '.join(parts)[1:]}."

    def draw(self, axes: Axes) -> None:
        tables = [_rows(f.points) for f in (self.function, *self.sets.values()) if isinstance(f, Table)]
        marked = np.concatenate([*self.points.values(), *self.paths.values(), *tables] or [np.zeros((1, self.length))])
        near = [_at(each, marked) for each in self.sets.values() if isinstance(each, Node)]
        marked = np.concatenate([marked, *near])
        centre, reach = (marked.max(0) + marked.min(0)) / 2, 0.68 * np.ptp(marked, axis=0).max() or 1.5
        (self._line if self.length == 1 else self._plane)(axes, centre, reach)

    def _line(self, axes: Axes, centre: Floats, reach: float) -> None:
        f, ends = self.function, centre + np.array([[-reach], [reach]])
        for name, each in self.sets.items():
            inside = _rows(each.points) if isinstance(each, Table) else _at(each, ends)
            axes.axvspan(inside.min(), inside.max(), facecolor=GREEN + "26", edgecolor=GREEN, label=f"set {name}")
        if isinstance(f, Table):
            xs, ys, step = _rows(f.points)[:, 0], _rows(f.values)[:, 0], np.array([-1, 1]) * reach / 9
            for x, y, slope in zip(xs, ys, [] if f.gradients is None else _rows(f.gradients)[:, 0], strict=False):
                axes.plot(x + step, y + slope * step, color=BLUE, linewidth=1.4)
            axes.plot(xs, ys, "o", color=BLUE, markersize=7, fillstyle="none")
        elif f is not None:
            grid = np.linspace(ends[0], ends[1], 401)
            axes.plot(grid, _at(f, grid), color=BLUE, linewidth=1.6)
        else:
            axes.set_yticks([])
        axes.set_xlim(*ends[:, 0])
        axes.margins(y=0.15)
        label_axes(axes, "point", f"value of {self.name}" * (f is not None))
        self._mark(axes, lambda xs: np.hstack([xs, _at(f, xs)[:, :1] if f is not None else 0 * xs]))

    def _plane(self, axes: Axes, centre: Floats, reach: float) -> None:
        f, half = self.function, np.array([1.5 * reach, reach])

        def grid(count: int) -> Floats:
            return np.stack(np.meshgrid(*np.linspace(centre - half, centre + half, count).T), -1).reshape(-1, 2)

        for name, each in self.sets.items():
            turn = np.linspace(0, 2 * np.pi, 720)
            around = centre + 3 * reach * np.stack([np.cos(turn), np.sin(turn)], 1)
            border = _hull(_rows(each.points)) if isinstance(each, Table) else _at(each, around)
            axes.fill(*border.T, facecolor=GREEN + "26", edgecolor=GREEN, label=f"set {name}")
        if isinstance(f, Table):
            _arrows(axes, _rows(f.points), _rows(f.values if f.gradients is None else f.gradients), reach / 3.2, BLUE)
            axes.plot(*_rows(f.points).T, "o", color=BLUE, markersize=7, fillstyle="none")
        elif f is not None and f.body.shape == f.shape:
            _arrows(axes, grid(13), _at(f, grid(13)), reach / 6, BLUE + "99")
        elif f is not None and np.ptp(heights := _at(f, grid(121))) > 0:
            levels = np.unique(np.quantile(heights, np.linspace(0.1, 0.95, 10) ** 2))
            xs, ys, zs = (each.reshape(121, 121) for each in (*grid(121).T, heights))
            axes.contour(xs, ys, zs, levels, colors=BLUE, linewidths=0.8, linestyles="solid", alpha=0.75)
        axes.set(xlim=centre[0] + half[0] * np.array([-1, 1]), ylim=centre[1] + half[1] * np.array([-1, 1]), aspect=1)
        label_axes(axes, "first coordinate", "second coordinate")
        self._mark(axes, lambda xs: xs)

    def _mark(self, axes: Axes, placed: Callable[[Floats], Floats]) -> None:
        labels: dict[tuple[float, ...], list[str]] = {}
        for name, x in self.points.items():
            axes.plot(*placed(x).T, "s", color=GREY, markersize=4.5, zorder=3)
            labels.setdefault((*placed(x)[0],), []).append(name)
        for (name, xs), colour in zip(self.paths.items(), itertools.cycle(PATHS)):
            path = placed(xs)
            axes.plot(*path.T, "o--", color=colour, markersize=3.5, linewidth=1, zorder=4, label=f"iterates {name}")
            labels.setdefault((*path[0],), [f"{name}[0]"])
            labels.setdefault((*path[-1],), []).append(f"{name}[{len(xs) - 1}]")
        for k, (at, names) in enumerate(labels.items()):
            text = printable(", ".join(names))
            beside = ((-7, -7), "right") if k % 2 else ((7, -7), "left")  # neighbours take opposite sides
            offset, align = ((0, 7), "center") if self.length == 1 else beside
            axes.annotate(text, (at[0], at[1]), offset, textcoords="offset points", ha=align)


def plots(statement: Statement, point: Point, iterates: Iterates) -> Iterator[Plot]:
    """Listing or drawing them may raise one of `UNDRAWABLE`."""
    evaluate = Evaluator(point)
    given = [(leaf, name, f) for leaf in statement.functions for name, f in _members(leaf, point)]
    given = [(leaf, name, f) for leaf, name, f in given if isinstance(f, Table) or supports(_applied(f))]
    for shape in dict.fromkeys(leaf.shape for leaf, _, _ in given):
        here = [each for each in given if each[0].shape == shape]
        if (length := int(np.prod(evaluate.shape(here[0][0])))) not in (1, 2):
            continue
        points = dict(_points(statement, shape, evaluate))
        paths = dict(_paths(iterates, shape, evaluate))
        sets = {name: f for leaf, name, f in here if leaf.data.is_set}
        drawn = [(name, f) for leaf, name, f in here if not leaf.data.is_set and _has_a_picture(f, length)]
        yield from (Plot(name, f, length, sets, points, paths) for name, f in drawn or [("", None)] * bool(sets))


def _members(leaf: Node, point: Point) -> list[tuple[str, Any]]:
    given = point.functions.get(leaf.name, [])
    return [(f"{leaf.name}[{i}]", f) for i, f in enumerate(given)] if isinstance(given, list) else [(leaf.name, given)]


def _points(statement: Statement, shape: tuple[Node, ...], evaluate: Evaluator) -> Iterator[tuple[str, Floats]]:
    """The variables and minimisers that lie in this space. A subgradient does not, nor does a constant such as L."""
    arguments = {node.args[1] for node in statement.nodes if node.op is Op.CALL}
    slopes = {node.args[1] for node in statement.nodes if node.key == "subgradient"}
    variables = [x for x in statement.variables if x in arguments or (shape and x not in slopes)]
    found = (x for x in walk([statement.then], shown) if x.op is Op.ARGMIN or x.key in ("prox", "project"))
    for x in (*variables, *(x for x in found if not x.loose and len(repr(x)) <= LONGEST_LABEL)):
        if x.shape == shape and not isinstance(value := evaluate(x), numbers.Missing):
            yield repr(x), _rows([value])
    for name, value in evaluate.point.instances.items():
        bound = (x for x in arguments if x.op is Op.BOUND and (x.name, x.shape) == (name, shape))
        if any(evaluate.shape(x) == np.shape(value) for x in bound):
            yield name + "'" * (name in evaluate.point.values), _rows([value])


def _paths(iterates: Iterates, shape: tuple[Node, ...], evaluate: Evaluator) -> Iterator[tuple[str, Floats]]:
    for recurrence in iterates.recurrences:
        names = iterates.sequences(recurrence)
        with contextlib.suppress(LimitError):
            if names[0].shape[1:] == shape and not isinstance(states := evaluate(recurrence), numbers.Missing):
                yield from ((repr(name), _rows(states[:, k] if names[1:] else states)) for k, name in enumerate(names))


def _has_a_picture(f: Node | Table, length: int) -> bool:
    return _at(f, np.zeros((1, length))).shape[1] in (1, length)


def _rows(values: Value) -> Floats:
    rows = np.array([[float(numbers.midpoint(x)) for x in flat(row)] for row in values])
    if np.abs(rows).max(initial=0) > FARTHEST:
        raise OverflowError
    return rows


def _applied(f: Node) -> Node:
    return called(f, make(Op.VAR, *f.shape, data="x"))


def _at(f: Node | Table, xs: Floats) -> Floats:
    """The values, which for a set are the nearest points. A table has none between its rows."""
    if isinstance(f, Table):
        known = dict(zip(map(tuple, _rows(f.points)), values := _rows(f.values), strict=True))
        return np.array([known.get((*x,), np.nan * values[0]) for x in xs])
    found = Batch({}, {"x": xs if f.shape else xs[:, 0]}).value(_applied(f))
    return np.broadcast_to(found.reshape(len(found), -1), (len(xs), found[0].size))


def _hull(points: Floats) -> Floats:
    return points[ConvexHull(points, qhull_options="QJ").vertices] if len(points) > 3 else points


def _arrows(axes: Axes, tails: Floats, steps: Floats, longest: float, colour: str) -> None:
    scale = np.nanmax(np.hypot(*steps.T)) / longest or 1
    axes.quiver(*tails.T, *steps.T, color=colour, angles="xy", scale_units="xy", scale=scale, width=0.005, minlength=0)
