"""A construction at fixed sizes: a map from any row of numbers to one that should meet the hypotheses.

It is the same map in floats and in exact arithmetic, so a float that breaks a claim names an exact point.
"""

from __future__ import annotations

import functools
import graphlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op
from lemmata.numeric.sample.admissible import static_value
from lemmata.numeric.sample.affine import EntryMap
from lemmata.numeric.sample.complex.pairs import partner
from lemmata.numeric.sample.constraints import BOUNDS, SHAPES, Constraint, dependence
from lemmata.numeric.sample.constructions import Construction, Stage
from lemmata.numeric.sample.cost import check_exact_point, length
from lemmata.numeric.sample.equations import MOST_SOLVED, Planner, Step
from lemmata.numeric.sample.laws.moments import Moments
from lemmata.numeric.sample.layout import Layout, Rows, exactly, like, rational, rounded, to_floats
from lemmata.numeric.sample.spectra.eigenpairs import MOST_ROWS, set_eigenpair
from lemmata.numeric.sample.spectra.gauges import scale_within
from lemmata.numeric.sample.structures import complex as complexes
from lemmata.numeric.sample.structures import real as structures
from lemmata.symbolic.kernel.evaluate.linalg import array
from lemmata.symbolic.kernel.evaluate.numbers import Missing

_MAPS = {name: getattr(structures, name) for name in ("pd", "psd", "orthonormal", "skew", "symmetric")}
_COMPLEX_MAPS = {name: getattr(complexes, name) for name in ("pd", "psd", "orthonormal")}


class Builder(Planner):
    """Plans the steps of one construction, and applies them to rows."""

    def __init__(self, layout: Layout, construction: Construction) -> None:
        super().__init__(layout)
        self.construction = construction
        self._factored: list[tuple[str, tuple[int, ...]]] = []  # the structures that take a product or an inverse
        self._overhead = 0  # the work for a batch of the steps that evaluate means
        for step in self._plan():  # one at a time, since a later step is planned on what the earlier ones make
            self.steps.append(step)

    def build(self, raw: Rows, stop: int | None = None) -> Rows:
        rows = raw.copy()
        for step in self.steps[:stop]:
            step(rows)
        if stop is None:
            self.layout.budget.spend(len(self.steps) * 150_000 + self.cost * (60 if raw.dtype == object else len(rows)))
            self.layout.budget.spend(self._overhead)
        return rows

    def check(self, raw: Rows) -> None:
        """Raises `LimitError` if the exact row would be too costly."""
        check_exact_point(self.layout.width, self._factored, plain=int(np.count_nonzero(raw)) <= 1)

    def exact(self, raw: Rows) -> Rows | None:
        """The exact row that a row of floats leads to."""
        try:
            self.check(raw)
            return self.build(exactly(raw)) if np.isfinite(raw).all() else None
        except (Missing, ZeroDivisionError, LimitError):
            return None

    def _plan(self) -> Iterator[Step]:
        shapes = self.layout.shapes
        square = [v for v in shapes if self.construction.basis and v.op is Op.VAR and _square(shapes[v])]
        if square := [v for v in square if shapes[v][-1] == shapes[square[0]][-1]]:
            self.cost += 2000 + 80 * self.layout.width
            yield functools.partial(self._share_basis, square)
        for stage in self.construction.stages:
            if stage.variable.op is Op.LAW:
                self.cost += sum(4 * self.layout.cost(each.subject).sample + 300 for each in stage.constraints)
                self._overhead += sum(3 * self.layout.cost(each.subject).batch for each in stage.constraints)
                yield from Moments(self.layout, stage, smooth=self.construction.smooth).steps()
            elif stage.variable not in square and 0 not in shapes[stage.variable]:
                yield from self._stage(stage)
        for gauge in self.construction.gauges:
            self.cost += self.layout.cost(gauge.size).sample
            yield functools.partial(scale_within, self.layout, gauge)
        for pair in self.construction.eigenpairs:
            n = length(pair.subjects[0].shape[0], self.layout.sizes)
            if 0 < n <= MOST_ROWS:
                self.cost += 8000 + 1500 * n**2 + 2 * n * sum(self.layout.cost(each).sample for each in pair.subjects)
                yield functools.partial(set_eigenpair, self.layout, pair)

    def _stage(self, stage: Stage) -> Iterator[Step]:
        """Bounds, then shapes, then equations: each may undo the ones before it, and the hypotheses are checked."""
        variable, constraints = stage.variable, stage.constraints
        self.cost += 20 * math.prod(self.layout.shapes[variable]) * len(constraints)
        for each in constraints:
            self.cost += self.layout.cost(each.subject).sample if each.kind == "zero" else 0
            if each.kind == "assigned" and each.detail and each.subject is variable:
                yield functools.partial(self._assign, variable, each.detail)
                return
        bounds = {
            c: self.entries(c.subject, [variable]) for c in constraints if c.kind in BOUNDS and c.affine(variable)
        }
        if direct := [(entries, each.kind == "positive") for each, entries in bounds.items() if entries]:
            yield functools.partial(self._bound, variable, direct)
        if chained := [each.subject for each, entries in bounds.items() if not entries]:
            yield from self._sorting(variable, chained)
        shaped: set[int] = set()
        for each in sorted((c for c in constraints if c.kind in SHAPES), key=_precedence):
            unknowns = [v for v in self.layout.spans if v in dependence(each.subject).used and v.op is Op.VAR]
            own = [variable, *(v for v in stage.helpers if each.paired and v is partner(variable))]
            maps = (self.entries(each.subject, group) for group in (own, unknowns))
            entries = next((entries for entries in maps if entries and entries.whole), None)
            fits = entries and (each.kind not in ("pd", "psd", "skew", "symmetric") or _square(entries.shape))
            if entries and fits and shaped.isdisjoint(entries.index.tolist()):
                shaped.update(() if each.kind == "rank" else entries.index.tolist())
                self.cost += 300 + (1500 + 60 * len(entries.index)) * (each.kind == "orthonormal")
                self._factored += [(each.kind, entries.shape)] * (each.kind in ("orthonormal", "pd", "psd", "rank"))
                yield functools.partial(self._shape, each, entries)
        yield from self.equations(stage, structured=bool(direct or shaped))
        for each in constraints:
            if each.kind == "argmin" and each.detail and each.subject is variable:
                yield from self._choosing(stage, each.detail)

    def _assign(self, variable: Node, value: Node, rows: Rows) -> None:
        found = self.layout.value(value, rows)
        if found.shape[1:] == self.layout.shapes[variable]:
            self.layout.part(rows, variable)[:] = found

    def _share_basis(self, variables: list[Node], rows: Rows) -> None:
        definite = {
            c.subject for stage in self.construction.stages for c in stage.constraints if c.kind in ("psd", "pd")
        }
        parts = [abs(self.layout.part(rows, v)) if v in definite else self.layout.part(rows, v) for v in variables]
        for variable, built in zip(variables, structures.on_one_basis(parts, self.construction.basis), strict=True):
            self.layout.part(rows, variable)[:] = built

    def _choosing(self, stage: Stage, objective: Node) -> Iterator[Step]:
        """In each group of weights with a fixed sum, move the whole sum to the entry that makes the objective least."""
        layout, columns = self.layout, self.layout.columns([stage.variable])
        sums = [c.subject for c in stage.constraints if c.kind == "zero" and c.affine(stage.variable)]
        sums = [each for each in sums if dependence(each).used == {stage.variable}]
        if not sums or len(columns) > MOST_SOLVED:
            return
        member = layout.linearised(sums[:1], columns, self.probe)[1][0] != 0  # groups × entries
        if not (member.sum(axis=0) == 1).all():
            return
        together = member.T @ member
        self.cost += len(columns) * (layout.cost(objective).sample + 10 * layout.width)

        def step(rows: Rows) -> None:
            floats = to_floats(rows[0])[None] if rows.dtype == object else rows
            x, trials = floats[:, columns], np.repeat(floats[:, None], len(columns), axis=1)
            trials[:, :, columns] = np.where(together, np.eye(len(columns)) * (x @ together)[:, None], x[:, None])
            values = layout.value(objective, trials.reshape(-1, layout.width)).reshape(x.shape)
            # The weights break ties, so that rounding does not.
            values = values * (1 - 1e-9 * x) - 1e-11 * x
            for group in member:
                own, best = columns[group], values[:, group].argmin(axis=1)[:, None]
                mass = rows[:, own].sum(axis=1, keepdims=True)
                rows[:, own] = np.where(np.arange(len(own)) == best, mass, like(rows, 0))

        yield step

    def _bound(self, variable: Node, bounds: list[tuple[EntryMap, bool]], rows: Rows) -> None:
        span, far = self.layout.spans[variable], like(rows, structures.FAR)
        x = rows[:, span]
        low, high = np.full(x.shape, like(rows, -structures.FAR)), np.full(x.shape, far)
        strict = np.zeros(x.shape[1], dtype=bool)
        for entries, is_strict in bounds:
            offset, slope = entries.line(rows)
            edge = _inwards(-offset / np.where(slope == 0, like(rows, 1), slope), slope)
            at: Any = (slice(None), entries.index - span.start)
            strict[at[1]] |= is_strict
            for limit, tighter, side in ((low, np.maximum, slope > 0), (high, np.minimum, slope < 0)):
                if side.any() and entries.distinct:
                    limit[at] = np.where(side, tighter(limit[at], edge), limit[at])
                elif side.any():
                    tighter.at(limit, at, np.where(side, edge, limit[at]))
        rows[:, span] = structures.within(x, low, high, strict, self.construction.smooth)

    def _sorting(self, variable: Node, subjects: list[Node]) -> Iterator[Step]:
        """Inequalities that each compare two entries of the variable are met by sorting those entries."""
        columns = self.layout.columns([variable])
        if len(columns) > MOST_SOLVED:
            return
        offset, slopes = self.layout.linearised(subjects, columns, self.probe)
        order: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for row in slopes[0][offset[0] == 0]:
            if np.count_nonzero(row) == 2 and row.sum() == 0:
                order.add(int(columns[row.argmax()]), int(columns[row.argmin()]))
        try:
            ascending = list(order.static_order())
        except graphlib.CycleError:
            return

        def step(rows: Rows) -> None:
            rows[:, ascending] = np.sort(rows[:, ascending], axis=1)

        yield from [step] if ascending else []

    def _shape(self, constraint: Constraint, entries: EntryMap, rows: Rows) -> None:
        x = entries.read(rows)
        if constraint.kind == "rank" and constraint.detail:
            rank = int(static_value(constraint.detail, self.layout.sizes) or 0)
            x = (complexes if constraint.paired else structures).low_rank(x, rank)
        elif constraint.kind == "circle" and constraint.detail:
            units = structures.sphere(np.moveaxis(x, -constraint.axes, -1))
            x = np.moveaxis(units * self.layout.value(constraint.detail, rows)[..., None], -1, -constraint.axes)
        elif constraint.kind == "sphere" and constraint.detail:
            radius = self.layout.value(constraint.detail, rows)
            x = structures.sphere(x.reshape(*x.shape[: x.ndim - constraint.axes], -1)) * radius[..., None]
        else:
            x = (_COMPLEX_MAPS if constraint.paired else _MAPS)[constraint.kind](x)
        entries.write(rows, x)


def _precedence(shape: Constraint) -> tuple[bool, bool, int]:
    """Of two shapes for the same entries only the first is imposed: `psd(A - B)` before `psd(A)`, which may follow."""
    return shape.kind != "rank", shape.kind in ("skew", "symmetric"), -len(dependence(shape.subject).used)


def _inwards(edge: Rows, slope: Rows) -> Rows:
    """Exact bounds, with a short number on the allowed side in place of each irrational one."""
    if edge.dtype != object or not any(map(rounded, edge.flat)):
        return edge
    pairs = zip(*(part.flat for part in np.broadcast_arrays(edge, slope)), strict=True)
    short = (
        rational(float(f"{float(x) + math.copysign(1e-11 * float(x), float(s)):.12g}")) if rounded(x) else x
        for x, s in pairs
    )
    return array(short, edge.shape)


def _square(shape: tuple[int, ...]) -> bool:
    return len(shape) >= 2 and shape[-1] == shape[-2] and 0 not in shape
