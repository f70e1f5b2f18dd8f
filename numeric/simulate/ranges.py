"""Interval arithmetic on arrays of floats, for the parts of a claim that stand above a simulated mean."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from lemmata.language.core.node import COMPARISONS, Kind, Node, Op
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.floats import Batch
from lemmata.numeric.evaluate.values import TOLERANCE, Status, widen
from lemmata.numeric.sample.cost import has_integrals

TRANSPARENT = (Op.NAMED, Op.FIT, Op.NEEDS)


class Range(NamedTuple):
    """An end may be infinite. For a proposition: whether it is certainly true, and whether it may be."""

    low: Array
    high: Array

    @property
    def magnitude(self) -> Array:
        return np.maximum(abs(self.low), abs(self.high))

    def map(self, increasing: Callable[[Array], Array]) -> Range:
        return Range(increasing(self.low), increasing(self.high))

    def known_where(self, known: Array) -> Range:
        low, high = known & ~np.isnan(self.low), known & ~np.isnan(self.high)
        return Range(np.where(low, self.low, -np.inf), np.where(high, self.high, np.inf))


def times(x: Array, y: Array) -> Array:
    """An infinite end stands for a finite number, so with 0 it makes 0."""
    return np.where((x == 0) | (y == 0), 0.0, x * y)


def _product(a: Range, b: Range) -> Range:
    corners = [times(x, y) for x in a for y in b]
    return Range(functools.reduce(np.minimum, corners), functools.reduce(np.maximum, corners))


def _quotient(a: Range, b: Range) -> Range:
    return _product(a, Range(1 / b.high, 1 / b.low)).known_where((b.low > 0) | (b.high < 0))


def _power(a: Range, b: Range) -> Range:
    whole = (b.low == b.high) & (b.low % 1 == 0) & (b.low > 0)
    corners = [x**y for x in a for y in b]
    low, high = functools.reduce(np.minimum, corners), functools.reduce(np.maximum, corners)
    low = np.where(whole & (b.low % 2 == 0) & (a.low < 0) & (a.high > 0), 0.0, low)
    return Range(low, high).known_where(whole | (a.low > 0) | ((a.low == 0) & (b.low > 0)))


ENTRYWISE: dict[Op, Callable[..., Range]] = {
    Op.ADD: lambda a, b: Range(a.low + b.low, a.high + b.high),
    Op.SUB: lambda a, b: Range(a.low - b.high, a.high - b.low),
    Op.NEG: lambda a: Range(-a.high, -a.low),
    Op.MUL: _product,
    Op.DIV: _quotient,
    Op.POW: _power,
    Op.MAXIMUM: lambda a, b: Range(np.maximum(a.low, b.low), np.maximum(a.high, b.high)),
    Op.EXP: lambda a: a.map(np.exp),
    Op.LOG: lambda a: a.map(np.log).known_where(a.low > 0),
    Op.STEP: lambda a: a.map(lambda x: (x > 0) * 1.0),
    Op.NORMAL_CDF: lambda a: a.map(importlib.import_module("scipy.special").ndtr),
}


def absolute(a: Range) -> Range:
    return Range(np.maximum(np.maximum(a.low, -a.high), 0), a.magnitude)


def _norm(a: Range, rank: int) -> Range:
    return absolute(a).map(lambda x: np.sqrt((x * x).sum(axis=tuple(range(-rank, 0)))))


def _around(a: Range, function: Callable[[Array], Array]) -> Range:
    """For a function of a matrix that moves by no more than the Frobenius norm does."""
    radius = np.linalg.norm((a.high - a.low) / 2, axis=(-2, -1))
    middle = function(np.nan_to_num((a.high + a.low) / 2, posinf=0, neginf=0))
    return Range(middle - radius, middle + radius)


_DEFINED: dict[str, Callable[..., Range]] = {  # from the operand's rank, and the operands
    "abs": lambda rank, a: absolute(a),
    "total": lambda rank, a: a.map(lambda x: x.sum(axis=tuple(range(-rank, 0)))),
    "trace": lambda rank, a: a.map(lambda x: np.einsum("...ii->...", x)),
    "norm": lambda rank, a: _norm(a, rank),
    "norm_power": lambda rank, a, p: _power(_norm(a, rank), p),
    "outer": lambda rank, a, b: _product(a.map(lambda x: x[..., None]), b.map(lambda x: x[..., None, :])),
    "sigma_max": lambda rank, a: _around(a, lambda x: np.linalg.svdvals(x)[..., 0]),
}


class Enclosure:
    """Ranges for the `uncertain` nodes, from those of the `means`. Floats evaluate the others."""

    def __init__(self, batch: Batch, means: Mapping[Node, Range], uncertain: Collection[Node]) -> None:
        self.batch, self.uncertain, self._found = batch, uncertain, dict(means)
        self.valueless: Array = np.array([False])  # by row: some part had no value, or is not shown to converge

    def of(self, node: Node) -> Range:
        if node not in self._found:
            self._found[node] = self._enclosed(node) if node in self.uncertain else self._evaluated(node)
        return self._found[node]

    def _unknown(self, node: Node) -> Range:
        if node.kind is Kind.TRUTH:
            return Range(np.array([False]), np.array([True]))
        return Range(*(np.full((1, *(self.batch.shape(node) or ())), end) for end in (-np.inf, np.inf)))

    def _evaluated(self, node: Node) -> Range:
        host, found = self.batch.backend.to_numpy, self.batch.get(node)
        if found is None:
            self.valueless = np.array([True])
            return self._unknown(node)
        found = found if node.kind is Kind.TRUTH else found.finite()
        data, missing = host(found.data), None if found.missing is None else host(found.missing)
        if missing is not None:
            lacking = np.isin(missing, (Status.NO_VALUE, Status.DIVERGENT))
            self.valueless = self.valueless | lacking.reshape(-1, lacking.shape[-1]).any(axis=0)
        if node.kind is Kind.TRUTH:
            return Range(data[..., 0] > 0, data[..., 0] >= 0)
        result = Range(data, data)
        if has_integrals(node):
            error = widen(host(found.scale), found.rank) * TOLERANCE
            result = Range(data - error, data + error)
        return result if missing is None else result.known_where(widen(missing == 0, found.rank))

    def aligned(self, *nodes: Node) -> list[Range]:
        """With any scalars made to broadcast against the arrays."""
        rank = max(len(node.shape) for node in nodes)
        return [
            self.of(n) if len(n.shape) == rank else self.of(n).map(functools.partial(widen, rank=rank)) for n in nodes
        ]

    def _enclosed(self, node: Node) -> Range:
        op, args = node.op, node.args
        if not self.batch.fits(node):
            return self._unknown(node)
        if node.key in _DEFINED:
            return _DEFINED[node.key](len(args[1].shape), *map(self.of, node.operands)).known_where(np.True_)
        if op in TRANSPARENT:
            needs = [self.of(arg).low for arg in args[1:] if arg.kind is Kind.TRUTH and op is not Op.NAMED]
            met, result = functools.reduce(np.logical_and, needs, np.True_), self.of(args[0])
            if node.kind is Kind.TRUTH:
                return Range(result.low & met, result.high | ~met) if needs else result
            return result.known_where(widen(met, len(node.shape))) if needs else result
        if op in ENTRYWISE:
            return ENTRYWISE[op](*self.aligned(*args)).known_where(np.True_)
        if op in COMPARISONS:
            return self._compared(node)
        if op is Op.NOT:
            return Range(~self.of(args[0]).high, ~self.of(args[0]).low)
        if op in (Op.AND, Op.OR):
            join = np.logical_and if op is Op.AND else np.logical_or
            return Range(*(functools.reduce(join, ends) for ends in zip(*map(self.of, args), strict=True)))
        if op is Op.CASES and len(args) == 3:
            guard = self.of(args[0]).map(functools.partial(widen, rank=len(node.shape)))
            a, b = self.aligned(*args[1:])
            either = Range(np.minimum(a.low, b.low), np.maximum(a.high, b.high))
            ends = zip(a, either, b, strict=True)
            return Range(*(np.where(guard.low, x, np.where(guard.high, y, z)) for x, y, z in ends))
        if op is Op.TRANSPOSE:
            return self.of(args[0]).map(lambda x: x.mT)
        k = self.batch.number(args[1]) if op is Op.INDEX and args[1].static and not args[1].loose else None
        if k is not None and 0 <= k < (self.batch.shape(args[0]) or [0])[0]:
            return self.of(args[0]).map(lambda x: x.take(int(k), axis=-len(args[0].shape)))
        return self._unknown(node)

    def _compared(self, node: Node) -> Range:
        """It is certainly false only by more than rounding."""
        (a, b), axes = self.aligned(*node.args), tuple(range(-max(len(side.shape) for side in node.args), 0))
        ordered = np.less if node.op is Op.LT else np.less_equal
        if node.loose and a.low is a.high and b.low is b.high and node.op is not Op.EQ:  # an event, where ties are null
            holds = ordered(a.low, b.low).all(axis=axes) if axes else ordered(a.low, b.low)
            return Range(holds, holds)
        possible = ~(a.low - b.high > TOLERANCE * (abs(a.low) + abs(b.high)))
        certain = ordered(a.high, b.low) & (a.high < np.inf) & (b.low > -np.inf)
        if node.op is Op.EQ:
            possible &= ~(b.low - a.high > TOLERANCE * (abs(b.low) + abs(a.high)))
            certain &= b.high <= a.low
        return Range(certain.all(axis=axes), possible.all(axis=axes))
