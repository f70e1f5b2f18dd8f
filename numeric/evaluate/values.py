"""Float values, and the primitives that act on their entries.

An array has the axes (..., inner index, outer index, sample, *shape). The leading ones broadcast from the right, so a
value computed outside a binder is used inside it as it stands.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from lemmata.language.core.node import Kind, Node, Op
from lemmata.numeric.evaluate.backend import Array, Backend

TOLERANCE = 1e-9  # two sides this close, relative to their scale, are equal
ROUNDING = 1e-14  # a number this small beside its scale may be nothing but rounding
MOST_SLACK = 2.0
TINY = 1e-300
LARGEST_WHOLE = 2.0**53


class Value:
    """One node at every sample and index.

    A proposition has one axis of two entries: its truth (1, -1, or 0 for no value) and its slack. So "not" is
    negation, "and" the minimum and "or" the maximum, for Kleene's logic and for the slack alike.
    """

    __slots__ = ("_size", "backend", "cancelled", "data", "missing", "rank", "spectrum")

    def __init__(self, backend: Backend, data: Array, rank: int, missing: Array | None = None) -> None:
        self.backend, self.data, self.rank = backend, data, rank
        self.missing = missing  # over the leading axes: where there is no value, and `data` is arbitrary
        self.cancelled: Array | None = None  # how large the terms were that it was added up from
        self.spectrum: Value | None = None  # its singular values, once they are known
        self._size: Array | None = None

    @property
    def xp(self) -> Any:
        return self.backend.xp

    @property
    def lead(self) -> tuple[int, ...]:
        return tuple(self.data.shape[: self.data.ndim - self.rank])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape[self.data.ndim - self.rank :])

    @property
    def rows(self) -> Array:
        """The entries along one axis."""
        return self.data if self.rank == 1 else self.data.reshape((*self.lead, math.prod(self.shape)))

    @property
    def size(self) -> Array:
        """The root mean square of the entries."""
        if self._size is None:
            self._size = (self.squares() / max(math.prod(self.shape), 1)) ** 0.5 if self.rank else abs(self.data)
        return self._size

    @property
    def scale(self) -> Array:
        """What its rounding error is in proportion to."""
        return self.size if self.cancelled is None else self.cancelled

    def squares(self) -> Array:
        rows = self.rows
        return self.xp.einsum("...i,...i->...", rows, rows)

    def like(self, data: Array, rank: int | None = None, missing: Array | None = None) -> Value:
        return Value(self.backend, data, self.rank if rank is None else rank, missing)

    def widened(self, rank: int) -> Array:
        """The data, such that a scalar broadcasts against arrays of this rank."""
        return self.data if self.rank == rank else widen(self.data, rank)

    def anywhere(self, flags: Array, rank: int | None = None) -> Array | None:
        """Where any entry is flagged, or None if none is."""
        if not flags.any():
            return None
        rank = self.rank if rank is None else rank
        return self.xp.any(flags, axis=tuple(range(-rank, 0))) if rank else flags


def widen(data: Array, rank: int) -> Array:
    return data[(..., *[None] * rank)] if rank else data


def either(first: Array | None, second: Array | None) -> Array | None:
    return first if second is None or second is first else second if first is None else first | second


def entrywise(function: Callable[[Array, Array], Array], a: Value, b: Value) -> Value:
    rank = max(a.rank, b.rank)
    return a.like(function(a.widened(rank), b.widened(rank)), rank)


def divide(node: Node, a: Value, b: Value) -> Value:
    result = entrywise(lambda x, y: x / y, a, b)
    result.missing = b.anywhere(b.data == 0)
    return result


def floor_divide(node: Node, a: Value, b: Value) -> Value:
    """FLOORDIV or MOD."""
    xp, result = a.xp, divide(node, a, b)
    quotient = result.data
    if any(arg.kind is Kind.REAL for arg in node.args):
        nearest = xp.round(quotient)
        quotient = xp.where(abs(quotient - nearest) <= ROUNDING * abs(nearest), nearest, quotient)
    whole = xp.floor(quotient)
    result.data = whole if node.op is Op.FLOORDIV else a.widened(result.rank) - b.widened(result.rank) * whole
    result.missing = either(result.missing, a.anywhere(abs(a.data) > LARGEST_WHOLE))
    return result


def power(node: Node, a: Value, b: Value) -> Value:
    if node.args[1].op is Op.CONST and 0 < (exponent := node.args[1].data) < LARGEST_WHOLE:
        if isinstance(exponent, int):
            return a.like(a.data**exponent)
        return a.like(a.data ** float(exponent), missing=a.anywhere(a.data < 0))
    rank = max(a.rank, b.rank)
    x, y = a.widened(rank), b.widened(rank)
    undefined = ((x < 0) & (y != a.xp.floor(y))) | ((x == 0) & (y < 0))
    return a.like(x**y, rank, a.anywhere(undefined, rank))


def stack(node: Node, *items: Value) -> Value:
    first = items[0]
    return first.like(first.xp.stack(on_one_lead(items), axis=-first.rank - 1), first.rank + 1)


def common_lead(values: Sequence[Value]) -> tuple[int, ...]:
    leads = {value.lead for value in values}
    if len(leads) == 1:
        return leads.pop()
    depth = max(map(len, leads))
    return tuple(map(max, *[(1,) * (depth - len(lead)) + lead for lead in leads]))


def on_one_lead(values: Sequence[Value]) -> list[Array]:
    lead = common_lead(values)
    return [x.data if x.lead == lead else x.xp.broadcast_to(x.data, lead + x.shape) for x in values]


def gather(node: Node, array: Value, *indices: Value) -> Value:
    """`array[i][j]...` in one step."""
    xp, depth, rank = array.xp, len(array.lead), array.rank - len(indices)
    lengths = array.shape[: len(indices)]
    if 0 in lengths:
        nothing = array.backend.full((1, *array.shape[len(indices) :]), 0.0)
        return array.like(nothing, rank, array.backend.full((1,), 0.0) == 0)
    if all(index.data.shape == (1,) for index in indices):
        fixed = [float(index.data[0]) for index in indices]
        if all(0 <= i < n for i, n in zip(fixed, lengths, strict=True)):
            return array.like(array.data[(*[slice(None)] * depth, *map(int, fixed))], rank)
    missing, positions = None, []
    for index, n in zip(indices, lengths, strict=True):
        outside = index.anywhere(~((index.data >= 0) & (index.data < n)))
        missing = either(missing, outside)
        positions.append(xp.astype(index.data if outside is None else xp.where(outside, 0, index.data), xp.int64))
    own = [widen(array.backend.arange(n), depth - 1 - axis) for axis, n in enumerate(array.lead)]
    if any(position.shape[-1] > 1 for position in positions):
        return array.like(array.data[(*own, *positions)], rank, missing)
    # Every sample takes the same entries, so their axis is copied whole.
    samples_last = xp.moveaxis(array.data, depth - 1, depth - 1 + len(indices))
    return array.like(samples_last[tuple(each[..., 0] for each in (*own[:-1], *positions))], rank, missing)


def matmul(node: Node, a: Value, b: Value, c: Value | None = None) -> Value:
    if c:  # a vector, a matrix and a vector, in the order that keeps less in between
        return matmul(node, a, matmul(node, b, c)) if a.shape < c.shape else matmul(node, matmul(node, a, b), c)
    xp, rank = a.xp, a.rank + b.rank - 2
    if rank != 1:
        return a.like(a.data @ b.data if rank else xp.einsum("...i,...i->...", a.data, b.data), rank)
    vector, matrix = (a.data, b.data) if a.rank == 1 else (b.data, a.data.mT)
    if matrix.shape[-3] == 1:  # one matrix for all samples, which become the rows of one product
        return a.like(vector @ matrix[..., 0, :, :], 1)
    return a.like(xp.einsum("...i,...ij->...j", vector, matrix), 1)


def permutation(node: Node, n: Value, t: Value) -> Value:
    xp, length = t.xp, int(n.data.reshape(-1)[0])
    picks = t.backend.full((*t.lead, 0), 0.0)
    for k in range(length):  # from the last place: each pick pushes up the later ones that are no smaller
        pick = (xp.floor(t.data / float(math.factorial(min(k, 20)))) % (k + 1))[..., None]
        picks = xp.concat([pick, xp.where(picks >= pick, picks + 1, picks)], axis=-1)
    return t.like(picks, 1, t.anywhere((t.data < 0) | (t.data >= min(math.factorial(min(length, 20)), LARGEST_WHOLE))))


PRIMITIVES: dict[Op, Callable[..., Value]] = {
    Op.ADD: lambda node, a, b: entrywise(a.xp.add, a, b),
    Op.SUB: lambda node, a, b: entrywise(a.xp.subtract, a, b),
    Op.MUL: lambda node, a, b: entrywise(a.xp.multiply, a, b),
    Op.MAXIMUM: lambda node, a, b: entrywise(a.xp.maximum, a, b),
    Op.DIV: divide,
    Op.POW: power,
    Op.FLOORDIV: floor_divide,
    Op.MOD: floor_divide,
    Op.NEG: lambda node, a: a.like(-a.data),
    Op.NOT: lambda node, a: a.like(-a.data),
    Op.STEP: lambda node, a: a.like(a.xp.astype(a.data > 0, a.xp.float64), missing=a.anywhere(a.xp.isnan(a.data))),
    Op.EXP: lambda node, a: a.like(a.xp.exp(a.data)),
    Op.LOG: lambda node, a: a.like(a.xp.log(a.data), missing=a.anywhere(a.data <= 0)),
    Op.STACK: stack,
    Op.INDEX: gather,
    Op.TRANSPOSE: lambda node, a: a.like(a.data.mT),
    Op.MATMUL: matmul,
    Op.PERMUTATION: permutation,
}


def proposition(like: Value, holds: Array, slack: Array | None = None) -> Value:
    """Without a slack it has the most there is, since no sample can move it."""
    truth = like.xp.astype(holds, like.xp.float64) * 2 - 1
    if slack is None:
        return like.like(truth[..., None] * like.backend.asarray([1.0, MOST_SLACK]), 1)
    return like.like(like.xp.stack([truth, slack], axis=-1), 1, like.anywhere(like.xp.isnan(slack), 0))


def compare(node: Node, a: Value, b: Value) -> Value:
    xp, gap = a.xp, entrywise(a.xp.subtract, b, a)
    if 0 in gap.shape:
        return proposition(a, a.backend.full((1,), 0.0) == 0)
    room = -abs(gap.rows if gap.rank else gap.data) if node.op is Op.EQ else gap.rows if gap.rank else gap.data
    room = xp.min(room, axis=-1) if gap.rank else room
    if node.static and all(arg.kind is Kind.INTEGER for arg in node.args):
        result = proposition(a, room > 0 if node.op is Op.LT else room >= 0)
        result.missing = a.anywhere(~xp.isfinite(room), 0)
        return result
    scale = a.scale + b.scale
    relative = room / (xp.maximum(scale, abs(room)) + TINY) + 0 * scale  # NaN after an overflow
    # What sizes alone decide is often an exact tie, which rounding must not break.
    tie = TOLERANCE if node.op is Op.EQ else ROUNDING if node.static else 0
    holds = relative > tie if node.op is Op.LT else relative >= -tie
    if node.static:
        result = proposition(a, holds)
        result.missing = a.anywhere(xp.isnan(relative), 0)
        return result
    # Against 0, or across it, the ratio is stuck at ±1; the gap itself then shows a search the way.
    return proposition(a, holds, xp.where(abs(relative) < 1, relative, relative + room / (1 + abs(room))))


PRIMITIVES |= dict.fromkeys((Op.EQ, Op.LE, Op.LT), compare)
