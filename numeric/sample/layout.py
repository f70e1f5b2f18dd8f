"""All the unknowns of a statement at fixed sizes, as one row of numbers.

A batch of rows is an array of floats. An exact point is an object array with one row of rationals, and whatever
constructs points is written once for both.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import ctx, fmpq

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import MOST_POINT_ENTRIES, Budget, check_entries
from lemmata.language.core.node import Kind, Node, Op, dependents
from lemmata.numeric.evaluate.backend import NUMPY, Backend
from lemmata.numeric.evaluate.floats import Batch
from lemmata.numeric.sample.cost import Counted, estimate
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.linalg import array, flat
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point

Rows: TypeAlias = Any
CLOSE_BITS = 1024  # an irrational value is rounded so finely that the kernel's balls cannot see the difference
_MOST_EXACT_STEPS = 2_000_000


@functools.lru_cache(maxsize=1 << 14)
def rational(x: float) -> fmpq:
    """The short fraction or decimal that a float stands for, or else the float itself."""
    for guess in (Fraction(x).limit_denominator(1000), Fraction(f"{x:.12g}")):
        if abs(guess - x) <= 4e-16 * abs(x):
            return fmpq(guess.numerator, guess.denominator)
    return fmpq(*x.as_integer_ratio())


def rounded(x: Any) -> bool:
    """Whether an exact number stands for an irrational one."""
    return isinstance(x, fmpq) and x.q.bit_length() > CLOSE_BITS - 200


def exactly(row: Rows) -> Rows:
    return array(map(rational, row.tolist()), (1, len(row)))


def like(rows: Rows, number: int) -> Any:
    """An integer in the arithmetic of the rows."""
    return np.array(fmpq(number) if rows.dtype == object else float(number), dtype=rows.dtype)


def to_floats(values: Iterable[Any]) -> Rows:
    return np.array([float(numbers.ball(x)) for x in values], dtype=float)


def differences(function: Callable[[Rows], Rows], x: Rows, step: Any, columns: Rows = slice(None)) -> tuple[Rows, Rows]:
    """A function's values (rows × entries) and forward differences (rows × entries × columns), from one batch."""
    moved = np.arange(x.shape[1])[columns]
    probes = np.repeat(x[:, None], len(moved) + 1, axis=1)
    probes[:, np.arange(len(moved)) + 1, moved] += step
    values = function(probes.reshape(-1, x.shape[1])).reshape(*probes.shape[:2], -1)
    return values[:, 0], (values[:, 1:] - values[:, :1]).mT / np.expand_dims(step, -1)


class Layout:
    """Which columns of a row hold each variable, and how to evaluate expressions on such rows.

    `atoms` has their number for each law.
    Raises `LimitError` if an array is too large, and `Missing` if a dimension has no value.
    """

    def __init__(
        self, leaves: Sequence[Node], sizes: Mapping[str, int], budget: Budget, atoms: Mapping[Node, int]
    ) -> None:
        self.sizes, self.budget, self.atoms = sizes, budget, atoms
        self.atom_shapes: dict[Node, tuple[int, ...]] = {}
        self.shapes: dict[Node, tuple[int, ...]] = {}
        self.spans: dict[Node, slice] = {}
        self.choices: dict[Node, int] = {}  # for a vector of indices, how many values each entry has
        self.width = 0
        evaluate = Exact(Point(sizes), steps=_MOST_EXACT_STEPS)
        for leaf in leaves:
            shape = evaluate.shape(leaf)
            if min(shape, default=0) < 0:
                raise numbers.NoValue("a dimension is negative")
            if leaf.op is Op.LAW:  # it has a row for each atom, which ends with the atom's weight
                self.atom_shapes[leaf], shape = shape, (atoms[leaf], math.prod(shape) + 1)
            self.shapes[leaf] = shape
            self.spans[leaf] = slice(self.width, self.width + math.prod(shape))
            self.width += math.prod(shape)
        check_entries([self.width])
        if self.width > MOST_POINT_ENTRIES:
            raise LimitError(f"a point of {self.width:,} entries is past the limit of {MOST_POINT_ENTRIES:,} entries")
        self.entry_maps: dict[tuple[Node, ...], Any] = {}  # shared by the builders of these sizes
        self.cost = functools.cache(lambda node: estimate(node, sizes, atoms))

    def columns(self, leaves: Iterable[Node]) -> Rows:
        return np.concatenate([np.arange(self.spans[leaf].start, self.spans[leaf].stop) for leaf in leaves])

    def part(self, rows: Rows, leaf: Node) -> Rows:
        return rows[:, self.spans[leaf]].reshape(len(rows), *self.shapes[leaf])

    def law(self, rows: Rows, leaf: Node) -> tuple[Rows, Rows]:
        table = self.part(rows, leaf)
        points, weights = table[..., :-1], abs(table[..., -1])
        weights[:, 0] = np.where(weights.sum(axis=1) == 0, like(rows, 1), weights[:, 0])
        if leaf.data.family == "symmetric":
            points, weights = np.concatenate([points, -points], axis=1), np.concatenate([weights, weights], axis=1)
        return points.reshape(weights.shape + self.atom_shapes[leaf]), weights / weights.sum(axis=1, keepdims=True)

    def batch(self, rows: Rows, backend: Backend = NUMPY) -> Batch:
        values = {leaf.name: self.part(rows, leaf) for leaf in self.spans if leaf.op is Op.VAR}
        laws = {leaf.name: self.law(rows, leaf) for leaf in self.spans if leaf.op is Op.LAW}
        return Batch(self.sizes, values, laws, backend)

    def point(self, rows: Rows) -> Point:
        values = {leaf.name: self.part(rows, leaf)[0] for leaf in self.spans if leaf.op is Op.VAR}
        for leaf, count in self.choices.items():  # each entry as the index that it stands for
            values[leaf.name] = array((fmpq(_floor(x) % count) for x in values[leaf.name]), self.shapes[leaf])
        laws = {leaf.name: _merged(*self.law(rows, leaf)) for leaf in self.spans if leaf.op is Op.LAW}
        return Point(dict(self.sizes), values, laws)

    def value(self, node: Node, rows: Rows) -> Rows:
        return self.values([node], rows)[0]

    def values(self, nodes: Sequence[Node], rows: Rows) -> list[Rows]:
        """Each node at each row. Where one has no value, floats give NaN and an exact row raises `Missing`."""
        if rows.dtype == object:
            return [np.stack(column) for column in zip(*self._exact_values(nodes, rows), strict=True)]
        self.budget.spend(sum(self.cost(node).of(len(rows)) for node in nodes))
        batch = self.batch(rows)
        batch.scaled = any(node.kind is Kind.TRUTH for node in nodes)
        return [np.broadcast_to(found, (len(rows), *found.shape[1:])) for found in map(batch.value, nodes)]

    def residuals(self, nodes: Sequence[Node], rows: Rows) -> Rows:
        """The entries of all the nodes, side by side."""
        return np.concatenate([found.reshape(len(rows), -1) for found in self.values(nodes, rows)], axis=1)

    def linearised(self, nodes: Sequence[Node], columns: Rows, rows: Rows) -> tuple[Rows, Rows]:
        """The offsets and slopes of expressions that are affine in these columns."""
        origin = rows.copy()
        origin[:, columns] = like(rows, 0)
        return differences(functools.partial(self.residuals, nodes), origin, like(rows, 1), columns)

    def _exact_values(self, nodes: Sequence[Node], rows: Rows) -> Iterator[list[Rows]]:
        """Row by row. What is the same in all the rows is evaluated once."""
        varying = [leaf for leaf, span in self.spans.items() if (rows[1:, span] != rows[0, span]).any()]
        moving, shared = dependents(nodes, varying) if varying else set(), dict[Node, Any]()
        for row in rows:
            exact = Counted(self.point(row[None]), steps=_MOST_EXACT_STEPS)
            exact.memos[0] |= shared
            with ctx.workprec(CLOSE_BITS):
                found = [array(map(numbers.midpoint, flat(x)), np.shape(x)) for x in map(exact.known, nodes)]
            shared = shared or {node: x for node, x in exact.memos[0].items() if node not in moving}
            self.budget.spend(exact.work)
            yield found


def _floor(x: Any) -> int:
    return int(fmpq(x if isinstance(x, numbers.RATIONAL) else numbers.midpoint(x)).floor())


def _merged(points: Rows, weights: Rows) -> FiniteLaw:
    """The law of one row, with each point once and no weight 0."""
    mass: dict[tuple[fmpq, ...], fmpq] = {}
    for x, weight in zip(points.reshape(points.shape[1], -1 if points.size else 0), weights[0].tolist(), strict=True):
        if weight:
            mass[tuple(x)] = mass.get(tuple(x), 0) + weight
    return FiniteLaw(
        array((e for x in mass for e in x), (len(mass), *points.shape[2:])), array(mass.values(), [len(mass)])
    )
