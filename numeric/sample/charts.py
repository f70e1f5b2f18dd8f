"""A recipe at fixed sizes: a map from any row of numbers to one that should meet the hypotheses.

It is the same map in floats and in exact arithmetic, so a float that breaks a claim names an exact point.
"""

from __future__ import annotations

import functools
import graphlib
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op
from lemmata.numeric.sample import structures
from lemmata.numeric.sample.admissible import static_value
from lemmata.numeric.sample.demands import BOUNDS, SHAPES, Demand, dependence
from lemmata.numeric.sample.layout import Layout, Rows, exactly, like, rational, rounded
from lemmata.numeric.sample.recipes import Recipe, Stage, affine
from lemmata.numeric.sample.slots import Slot, find_slot, linearised
from lemmata.symbolic.kernel.evaluate.linalg import array
from lemmata.symbolic.kernel.evaluate.numbers import Missing

Step = Callable[[Rows], None]  # it changes the rows in place
MOST_SOLVED = 300  # unknowns in one linear system that has no structure
_MAPS = {name: getattr(structures, name) for name in ("pd", "psd", "orthonormal", "symmetric")}


class Chart:
    """Charts of one layout can share `slots`."""

    def __init__(self, layout: Layout, recipe: Recipe, slots: dict[tuple[Node, ...], Slot | None]) -> None:
        self.layout, self.recipe, self._slots = layout, recipe, slots
        self.steps: list[Step] = []
        self.solved: Sequence[Node] = ()  # what the last step sets, if it is so dear that rows are best sifted first
        self.weight = 0.0  # the work of one row, apart from what the layout counts

        self._sample, self._applied = np.random.default_rng(0).uniform(0.3, 0.9, (1, layout.width)), 0
        with np.errstate(all="ignore"):
            for step in self._plan():  # one at a time, since a later step is planned on what the earlier ones make
                self.steps.append(step)
                self.solved = step.args[0] if isinstance(step, functools.partial) and step.func == self._solve else ()

    @property
    def _probe(self) -> Rows:
        """A row without zeros, after the steps planned so far."""
        for step in self.steps[self._applied :]:
            step(moved := self._sample.copy())
            self._sample = np.where(np.isfinite(moved) & (moved != 0), moved, self._sample)
        self._applied = len(self.steps)
        return self._sample

    def build(self, raw: Rows) -> Rows:
        rows = raw.copy()
        with np.errstate(all="ignore"):
            for step in self.steps:
                step(rows)
        self.layout.meter.spent += len(self.steps) * 1.5e5 + self.weight * (60 if raw.dtype == object else len(rows))
        return rows

    def unsolved(self, raw: Rows) -> Rows:
        """The rows before the last step."""
        rows = raw.copy()
        for step in self.steps[:-1]:
            step(rows)
        return rows

    def exact(self, raw: Rows) -> Rows | None:
        """The exact row that a row of floats leads to."""
        try:
            return self.build(exactly(raw)) if np.isfinite(raw).all() else None
        except (Missing, ZeroDivisionError, LimitError):
            return None

    def _plan(self) -> Iterator[Step]:
        stages = self.recipe.stages
        if self.recipe.basis:
            square = [v for v, shape in self.layout.shapes.items() if v.op is Op.VAR and _square(shape)]
            square = [v for v in square if self.layout.shapes[v][-1] == self.layout.shapes[square[0]][-1]]
            stages = tuple(stage for stage in stages if stage.variable not in square)
            if square:
                self.weight += 2000 + 80 * self.layout.width
                yield functools.partial(self._share_basis, square)
        for stage in stages:
            if math.prod(self.layout.shapes[stage.variable]):
                yield from self._stage(stage)

    def _stage(self, stage: Stage) -> Iterator[Step]:
        variable, demands = stage.variable, stage.demands
        self.weight += 20 * math.prod(self.layout.shapes[variable]) * len(demands)
        for demand in demands:
            self.weight += self.layout.cost(demand.subject).sample * (demand.kind == "zero")
            if demand.kind == "assigned" and demand.detail and demand.subject is variable:
                yield functools.partial(self._assign, variable, demand.detail)
                return
        bounds = [(d, self.slot(d.subject, [variable])) for d in demands if d.kind in BOUNDS and affine(d, variable)]
        if found := [(slot, d.kind == "positive") for d, slot in bounds if slot]:
            yield functools.partial(self._bound, variable, found)
        if chained := [demand.subject for demand, slot in bounds if not slot]:
            yield from self._sorting(variable, chained)
        shaped: set[int] = set()
        for demand in sorted((d for d in demands if d.kind in SHAPES), key=_precedence):
            slots = (self.slot(demand.subject, group) for group in ([variable], self._unknowns(demand.subject)))
            slot = next((slot for slot in slots if slot and slot.whole), None)
            if slot and shaped.isdisjoint(slot.index.tolist()) and _fits(demand, slot):
                shaped.update(() if demand.kind == "rank" else slot.index.tolist())
                self.weight += 300 + (1500 + 60 * len(slot.index)) * (demand.kind == "orthonormal")
                yield functools.partial(self._shape, demand, slot)
        equations = [demand for demand in demands if demand.kind == "zero"]
        pending = list(equations)
        for demand in equations:
            delicate = found or shaped or not affine(demand, variable)
            if delicate and (scaling := self._scaling(variable, demand.subject)):
                pending.remove(demand)
                yield scaling
                break
        if any(affine(demand, variable) for demand in pending):
            every = [d.subject for d in demands if d.kind in ("zero", "implied") and affine(d, variable)]
            yield from self._solving([variable, *stage.helpers], every)

    def _unknowns(self, node: Node) -> list[Node]:
        return [leaf for leaf in self.layout.spans if leaf in dependence(node)[0] and leaf.op is Op.VAR]

    def slot(self, subject: Node, variables: Sequence[Node]) -> Slot | None:
        if (key := (subject, *variables)) not in self._slots:
            self._slots[key] = find_slot(self.layout, subject, variables, lambda: self._probe)
        return self._slots[key]

    def _assign(self, variable: Node, value: Node, rows: Rows) -> None:
        found = self.layout.value(value, rows)
        if found.shape[1:] == self.layout.shapes[variable]:
            rows[:, self.layout.spans[variable]] = found.reshape(len(rows), -1)

    def _share_basis(self, variables: list[Node], rows: Rows) -> None:
        definite = {d.subject for stage in self.recipe.stages for d in stage.demands if d.kind in ("psd", "pd")}
        parts = [abs(self.layout.part(rows, v)) if v in definite else self.layout.part(rows, v) for v in variables]
        for variable, built in zip(variables, structures.on_one_basis(parts, self.recipe.basis), strict=True):
            rows[:, self.layout.spans[variable]] = built.reshape(len(rows), -1)

    def _bound(self, variable: Node, bounds: list[tuple[Slot, bool]], rows: Rows) -> None:
        span, far = self.layout.spans[variable], like(rows, structures.FAR)
        x = rows[:, span]
        low, high = np.full(x.shape, like(rows, -structures.FAR)), np.full(x.shape, far)
        strict = np.zeros(x.shape[1], dtype=bool)
        for slot, is_strict in bounds:
            offset, slope = slot.line(rows)
            edge = _inwards(-offset / np.where(slope == 0, like(rows, 1), slope), slope)
            at: Any = (slice(None), slot.index - span.start)
            strict[at[1]] |= is_strict
            for limit, tighter, side in ((low, np.maximum, slope > 0), (high, np.minimum, slope < 0)):
                if side.any() and slot.distinct:
                    limit[at] = np.where(side, tighter(limit[at], edge), limit[at])
                elif side.any():
                    tighter.at(limit, at, np.where(side, edge, limit[at]))
        rows[:, span] = structures.within(x, low, high, strict, self.recipe.smooth)

    def _sorting(self, variable: Node, subjects: list[Node]) -> Iterator[Step]:
        """Inequalities that each compare two entries of the variable are met by sorting those entries."""
        columns = self.layout.columns([variable])
        if len(columns) > MOST_SOLVED:
            return
        offset, slopes = linearised(self.layout, subjects, columns, self._probe)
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

    def _shape(self, demand: Demand, slot: Slot, rows: Rows) -> None:
        x = slot.read(rows)
        if demand.kind == "rank" and demand.detail:
            x = structures.low_rank(x, int(static_value(demand.detail, self.layout.sizes) or 0))
        elif demand.kind == "sphere" and demand.detail:
            radius = self.layout.value(demand.detail, rows)
            x = structures.sphere(x.reshape(*x.shape[: x.ndim - demand.axes], -1)) * radius[..., None]
        else:
            x = _MAPS[demand.kind](x)
        slot.write(rows, x)

    def _scaling(self, variable: Node, subject: Node) -> Step | None:
        """Meet an equation by scaling the variable, or its rows or columns, which keeps signs and definiteness."""
        span, shape = self.layout.spans[variable], self.layout.shapes[variable]

        def scale(leading: bool, rows: Rows) -> None:
            both = np.concatenate([rows, rows])
            both[len(rows) :, span] = like(rows, 0)
            now, offset = np.split(self.layout.value(subject, both), 2)
            spread = [1] * (len(shape) + 1 - now.ndim)
            factor = (offset / (offset - now)).reshape(
                len(rows), *spread * (not leading), *now.shape[1:], *spread * leading
            )
            rows[:, span] = (self.layout.part(rows, variable) * factor).reshape(len(rows), -1)

        before = self.layout.value(subject, self._probe)
        own = before.shape[1:]
        for leading, axes in ((True, shape[: len(own)]), (False, shape[len(shape) - len(own) :])):
            if own == axes and len(own) < len(shape):
                scale(leading, tried := self._probe.copy())
                if (
                    tried[:, span].any()
                    and (abs(self.layout.value(subject, tried)) <= 1e-9 * abs(before) + 1e-13).all()
                ):
                    return functools.partial(scale, leading)
        return None

    def _solving(self, variables: list[Node], subjects: list[Node]) -> Iterator[Step]:
        columns = self.layout.columns(variables)
        small = len(columns) <= MOST_SOLVED
        if (len(subjects) == 1 or not small) and (step := self._dividing(variables[0], subjects[0])):
            yield step
        elif all(slots := [self._own_entries(subject, variables[0]) for subject in subjects]):
            yield from (slot.clear for slot in slots if slot)
        elif small:
            evaluation = sum(self.layout.cost(subject).sample for subject in subjects)
            self.weight += (len(columns) + 1) * (evaluation + 10 * self.layout.width) + _factoring(len(columns))
            yield functools.partial(self._solve, variables, subjects)

    def _own_entries(self, subject: Node, variable: Node) -> Slot | None:
        """A slot in which no two entries share an unknown."""
        slot = self.slot(subject, [variable])
        return slot if slot and slot.distinct else None

    def _solve(self, variables: list[Node], subjects: list[Node], rows: Rows) -> None:
        columns = self.layout.columns(variables)
        offset, slopes = linearised(self.layout, subjects, columns, rows)
        x = rows[:, columns, None]
        rows[:, columns] = _corrected(x, structures.solve(slopes, slopes @ x + offset[..., None]))[..., 0]

    def _dividing(self, variable: Node, subject: Node) -> Step | None:
        """`X @ Y == C` in X alone needs only a factorisation of Y, however many entries X has."""
        for sign in (1, -1) if subject.op is Op.SUB else ():
            product, other = subject.args[::sign]
            while product.op in (Op.NAMED, Op.FIT):
                product = product.args[0]
            if product.op is not Op.MATMUL or variable in dependence(other)[0]:
                continue
            for side, (own, factor) in enumerate((product.args, product.args[::-1])):
                slot = None if variable in dependence(factor)[0] else self._own_entries(own, variable)
                if slot and slot.whole:
                    self.weight += _factoring(slot.shape[side - 1])
                    return functools.partial(self._divide, slot, factor, subject, sign, not side)
        return None

    def _divide(self, slot: Slot, factor: Node, subject: Node, sign: int, first: bool, rows: Rows) -> None:
        x, matrix, excess = self.layout.values([slot.subject, factor, subject], rows)
        inner = slot.shape[-1 if first else 0]
        if first:
            x, matrix = x.reshape(len(rows), -1, inner).mT, matrix.reshape(len(rows), inner, -1).mT
            excess = excess.reshape(len(rows), x.shape[-1], -1).mT
        else:
            x, matrix = x.reshape(len(rows), inner, -1), matrix.reshape(len(rows), -1, inner)
            excess = excess.reshape(len(rows), -1, x.shape[-1])
        if excess.shape[1] == matrix.shape[1]:
            x = _corrected(x, structures.solve(matrix, excess * sign))
            slot.write(rows, x.mT if first else x)


def _corrected(x: Rows, correction: Rows) -> Rows:
    """The difference, with 0 where it is only rounding."""
    moved = x - correction
    if x.dtype == object or not x.size:
        return moved
    return np.where(abs(moved) < 1e-13 * abs(correction).max(axis=(1, 2), keepdims=True), 0.0, moved)


def _precedence(shape: Demand) -> tuple[bool, bool, int]:
    """Of two shapes for the same entries only the first is imposed: `psd(A - B)` before `psd(A)`, which may follow."""
    return shape.kind != "rank", shape.kind == "symmetric", -len(dependence(shape.subject)[0])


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


def _factoring(n: int) -> float:
    return 5000 + 250 * n**2 + 2 * n**3


def _square(shape: tuple[int, ...]) -> bool:
    return len(shape) >= 2 and shape[-1] == shape[-2] and 0 not in shape


def _fits(demand: Demand, slot: Slot) -> bool:
    return demand.kind not in ("pd", "psd", "symmetric") or _square(slot.shape)
