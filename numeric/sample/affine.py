"""How an affine expression depends on the unknowns, found by probing it.

Probing treats slices, reshapings, quantifiers, blocks and sums with other terms all alike.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lemmata.language.core.node import Node, Op, walk
from lemmata.numeric.sample.constraints import KEEP_INTEGERS, dependence
from lemmata.numeric.sample.layout import Layout, Rows, exactly, like


@dataclass(frozen=True)
class EntryMap:
    """An expression each of whose entries is `offset + slope * x` for one unknown x, or does not move."""

    layout: Layout
    subject: Node
    shape: tuple[int, ...]
    columns: Rows  # the unknowns that may move
    moving: Rows  # the entries that do
    index: Rows  # the unknown of each of those
    fixed: Rows | None  # the offsets and slopes, if they are small integers that nothing changes

    def line(self, rows: Rows) -> tuple[Rows, Rows]:
        """The offsets and slopes of the entries that move."""
        if self.fixed is not None:
            return (*(exactly(part) if rows.dtype == object else part[None] for part in self.fixed),)
        both = np.concatenate([rows, rows])
        both[: len(rows), self.columns], both[len(rows) :, self.columns] = like(rows, 0), like(rows, 1)
        values = self.layout.value(self.subject, both).reshape(len(both), -1)[:, self.moving]
        return values[: len(rows)], values[len(rows) :] - values[: len(rows)]

    def read(self, rows: Rows) -> Rows:
        return rows[:, self.index].reshape(len(rows), *self.shape)

    def write(self, rows: Rows, target: Rows) -> None:
        """Set the unknowns so that the entries that move take these values."""
        offset, slope = self.line(rows)
        still = slope == 0
        solved = (target.reshape(len(rows), -1) - offset) / np.where(still, like(rows, 1), slope)
        rows[:, self.index] = np.where(still, rows[:, self.index], solved)

    def clear(self, rows: Rows) -> None:
        self.write(rows, rows[:, self.index] * 0)

    @functools.cached_property
    def distinct(self) -> bool:
        return len(np.unique(self.index)) == len(self.index)

    @property
    def whole(self) -> bool:
        return len(self.moving) == math.prod(self.shape)


def entry_map(layout: Layout, subject: Node, variables: Sequence[Node], probe: Callable[[], Rows]) -> EntryMap | None:
    """None if the expression is not of that form. `probe` gives a row at which the other variables are generic."""
    if not variables or variables[0] in dependence(subject, tuple(variables)).nonlinear:
        return None
    columns = layout.columns(variables)
    every = np.arange(len(columns))
    if subject is variables[0]:
        return EntryMap(layout, subject, layout.shapes[subject], columns, every, columns, np.array([[0.0], [1.0]]))
    rows, trial = np.repeat(probe(), 4, axis=0), np.random.default_rng(0).uniform(1, 2, len(columns))
    rows[:, columns] = [0 * every, 0 * every + 1, every, trial]
    values = layout.value(subject, rows)
    offset, ones, counted, tried = values.reshape(4, -1)
    moving, slope = np.flatnonzero(tried != offset), ones - offset
    position = np.rint((counted - offset)[moving] / slope[moving])
    if not len(moving) or not ((position >= 0) & (position < len(columns))).all():
        return None
    index, line = position.astype(int), np.stack([offset[moving], slope[moving]])
    if not np.allclose(line[1] * trial[index], (tried - offset)[moving], rtol=1e-5, atol=0):
        return None
    fixed = dependence(subject).used <= set(variables) and np.isin(line, (-1, 0, 1)).all() and _unrounded(subject)
    return EntryMap(layout, subject, values.shape[1:], columns, moving, columns[index], line if fixed else None)


@functools.lru_cache(maxsize=256)
def _unrounded(subject: Node) -> bool:
    """Whether floats compute it without rounding at small integers, so that 1 and 0 in floats are 1 and 0."""
    nodes = list(walk([subject]))
    numbers = (node.data for node in nodes if node.op is Op.CONST)
    return all(node.op in KEEP_INTEGERS for node in nodes) and all(x == int(x) and abs(x) <= 1000 for x in numbers)
