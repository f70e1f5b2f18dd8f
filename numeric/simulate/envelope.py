"""Bounds on an integrand from its form, which a confidence interval for its mean needs.

They are given at each depth s, and hold unless a draw is further out than it is with probability exp(-s).
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lemmata.language.core.binding import index_range
from lemmata.language.core.construct import nonnegative
from lemmata.language.core.laws import UNKNOWN
from lemmata.language.core.node import Node, Op
from lemmata.language.core.operator import OPERATORS
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.means import Law
from lemmata.numeric.simulate.ranges import ENTRYWISE, TRANSPARENT, Enclosure, Range, absolute, times

DEPTHS = np.r_[np.arange(1.0, 80), np.arange(80.0, 701, 5)][:, None]
_INFINITE = np.array(np.inf)
# No larger than their operand in the Frobenius norm, and they move no faster.
_SIZES = ("norm", "max_norm", "sigma_max", "sigma_min", "singular_values", "abs", "relu")
_CONTRACTIONS = (*_SIZES, "diagonal", "reshape")


class Bound(NamedTuple):
    """Each array has an axis for the depths, and one for the rows."""

    entries: Range
    norm: Array = _INFINITE  # Frobenius
    slope: Array = _INFINITE  # the Lipschitz constant in the standard Gaussian draws; 0 only if it is not random


def _within(norm: Array, slope: Array = _INFINITE) -> Bound:
    return Bound(Range(-norm, norm), norm, slope)


class Envelope:
    """`laws` has that of each variable that is drawn. The enclosure gives the parts that are not random."""

    def __init__(self, enclosure: Enclosure, laws: dict[Node, Law]) -> None:
        self.enclosure, self.batch = enclosure, enclosure.batch
        self._variables = {x.data.level: self._of_draw(law) for x, law in laws.items()}
        self.unbounded = sum(law.family in ("normal", "exponential") for law in laws.values())

    def _of_draw(self, law: Law) -> Bound:
        host, count = self.batch.backend.to_numpy, max(law.draws, 1)
        if law.family == "normal":
            stretch = np.array(1.0) if law.root is None else np.linalg.norm(host(law.root.finite().data), 2, (-2, -1))
            radius = math.sqrt(count) + np.sqrt(2 * (DEPTHS + math.log(2)))  # half the chance is the norm's
            entry = stretch * np.sqrt(2 * (DEPTHS + math.log(4 * count)))
            return Bound(Range(-entry, entry), stretch * radius, stretch) if stretch.ndim < 2 else _within(_INFINITE)
        if law.family in ("uniform", "exponential"):
            return Bound(Range(np.array(0.0), np.array(1.0) if law.family == "uniform" else DEPTHS + math.log(count)))
        if not (finite := law.atoms()):
            return _within(_INFINITE)
        atoms = host(finite[0].rows)
        if law.family in UNKNOWN:
            return Bound(Range(atoms.min(axis=1, initial=np.inf), atoms.max(axis=1, initial=-np.inf)))
        return Bound(Range(np.array(0.0), np.array(atoms.max())))

    def _size(self, node: Node) -> float:
        """The root of the number of its entries."""
        shape = None if any(n.loose for n in node.shape) else self.batch.shape(node)
        return math.inf if shape is None else math.sqrt(math.prod(shape))

    def of(self, root: Node) -> Bound:
        return self._under(root, self._variables)

    def _under(self, root: Node, variables: dict[int, Bound]) -> Bound:
        @functools.cache
        def of(node: Node) -> Bound:
            if not node.loose:
                return self._fixed(node)
            (low, high), norm, slope = self._bound(node, of, variables)
            least, most = OPERATORS[node.op].bounds
            least = max(least, 0) if nonnegative(node) or node.key in _SIZES else least
            low, high = np.fmax(np.fmax(low, -norm), least), np.fmin(np.fmin(high, norm), most)
            norm = np.fmin(norm, times(np.array(self._size(node)), Range(low, high).magnitude))
            return Bound(Range(low, high), norm, slope)

        return of(root)

    def _fixed(self, node: Node) -> Bound:
        found, axes = self.enclosure.of(node), tuple(range(-len(node.shape), 0))
        ends = found.low.min(axis=axes, initial=np.inf), found.high.max(axis=axes, initial=-np.inf)
        return Bound(Range(*ends), np.sqrt((found.magnitude**2).sum(axis=axes)), np.array(0.0))

    def _bound(self, node: Node, of: Callable[[Node], Bound], variables: dict[int, Bound]) -> Bound:
        op, args, anything = node.op, node.args, _within(_INFINITE)
        if op is Op.BOUND:
            return variables.get(node.data.level, anything)
        if node.key in _CONTRACTIONS or node.key in ("total", "trace"):
            x, factor = of(args[1]), np.array(1.0 if node.key in _CONTRACTIONS else self._size(args[1]))
            bound = _within(times(factor, x.norm), times(factor, x.slope))
            return bound._replace(entries=absolute(x.entries)) if node.key == "abs" else bound
        if node.key == "softmax":
            return Bound(Range(np.array(0.0), np.array(1.0)))
        if op in TRANSPARENT or op is Op.TRANSPOSE:
            return of(args[0])
        if op is Op.INDEX:
            return of(args[0]) if args[1].static else of(args[0])._replace(slope=_INFINITE)
        if op is Op.EIGENVALUES:
            return _within(*of(args[0])[1:])
        if op in ENTRYWISE or op is Op.MATMUL:
            return self._of_arithmetic(node, [*map(of, args)])
        if op in (Op.CASES, Op.STACK):
            parts = [of(arg) for arg in args if arg.kind.is_number]
            low, high = zip(*(part.entries for part in parts), strict=True)
            return Bound(Range(functools.reduce(np.minimum, low), functools.reduce(np.maximum, high)))
        if op in (Op.SUM, Op.MAX, Op.ENTRIES, Op.PRODUCT):
            first, last = (of(end).entries for end in index_range(node))
            slope = np.array(0.0 if all(end.static for end in index_range(node)) else np.inf)
            index = Bound(Range(first.low, last.high), slope=slope)
            term = self._under(node.body, variables | {node.bound[0].data.level: index})
            count = Range(np.maximum(last.low - first.high + 1, 0), np.maximum(last.high - first.low + 1, 0))
            if op is Op.PRODUCT:
                return anything if node.shape else _within(np.maximum(term.norm, 1) ** count.high)
            return _folded(op, term._replace(slope=term.slope + slope), count, of_arrays=bool(node.shape))
        if op is Op.DET:
            return _within(np.maximum(of(args[0]).norm, 1) ** self._size(args[0]))
        return anything

    def _of_arithmetic(self, node: Node, parts: Sequence[Bound]) -> Bound:
        op, (a, *rest) = node.op, parts
        if op is Op.MATMUL:
            bound = _within(times(a.norm, rest[0].norm), _bilinear(a, rest[0].norm, rest[0], a.norm))
            square = node.args[0] is node.args[1] and not node.shape
            return bound._replace(entries=absolute(bound.entries)) if square else bound
        if op is Op.POW and node.args[1].op is Op.CONST and node.args[1].data % 1:  # a root has no value below 0
            parts = [Bound(a.entries.map(lambda x: np.maximum(x, 0))), *rest]
        entries = ENTRYWISE[op](*(part.entries for part in parts)).known_where(np.True_)
        # A scalar beside an array stands for as many entries.
        factors = [np.array(1.0 if arg.shape or not node.shape else self._size(node)) for arg in node.args]
        a, *rest = parts = [
            Bound(x.entries, times(k, x.norm), times(k, x.slope)) for k, x in zip(factors, parts, strict=True)
        ]
        if op in (Op.ADD, Op.SUB, Op.NEG, Op.MAXIMUM):
            return Bound(entries, sum(part.norm for part in parts), sum(part.slope for part in parts))
        if op is Op.MUL:
            of_a, of_b = (part.entries.magnitude for part in parts)
            norm = np.minimum(times(a.norm, of_b), times(rest[0].norm, of_a))
            return Bound(entries, norm, _bilinear(a, of_b, rest[0], of_a))
        if op is Op.DIV:
            factor = 1 / absolute(rest[0].entries).low
            return Bound(entries, times(a.norm, factor), np.where(rest[0].slope == 0, times(a.slope, factor), np.inf))
        return Bound(entries)


def _bilinear(a: Bound, of_b: Array, b: Bound, of_a: Array) -> Array:
    """The slope of a product in which only one factor is random."""
    return np.where(b.slope == 0, times(a.slope, of_b), np.where(a.slope == 0, times(b.slope, of_a), np.inf))


def _folded(op: Op, term: Bound, count: Range, *, of_arrays: bool) -> Bound:
    if op is Op.MAX:
        return Bound(term.entries, slope=times(np.sqrt(count.high), term.slope) if of_arrays else term.slope)
    factor = count.high if op is Op.SUM else np.sqrt(count.high)
    entries = ENTRYWISE[Op.MUL](count, term.entries) if op is Op.SUM else term.entries
    return Bound(entries, times(factor, term.norm), times(factor, term.slope))


class Truncation(NamedTuple):
    """A range to clip the draws to, and by how much at most that raises and lowers their mean. Each is by row."""

    entries: Range
    raises: Array
    lowers: Array


def truncation(entries: Range, unbounded: int, penalty: float) -> Truncation:
    """At the depth that makes the interval shortest, where each unit of the range's length costs `penalty`.

    Between two depths the integrand is within the deeper range, and the draws get there as seldom as past the first.
    Past the last depth nothing is counted, so the sum must have died out long before.
    """
    rows = np.broadcast_shapes(np.shape(entries.low), np.shape(entries.high), DEPTHS.shape)
    chance = unbounded * np.exp(-DEPTHS[:-1])

    def side(end: Array) -> tuple[Array, Array]:
        end = np.maximum.accumulate(np.broadcast_to(end, rows), axis=0)
        terms = times(np.where(end[1:] == end[:-1], 0.0, end[1:] - end[:-1]), chance)
        beyond = np.cumsum(terms[::-1], axis=0)[::-1]
        return end[:-1], np.where(np.isfinite(end[-1]) & (terms[-1] <= 1e-100 * abs(end[0]) + 1e-200), beyond, np.inf)

    (high, lowers), (low, raises) = side(entries.high), side(-entries.low)
    width = sum(np.nan_to_num(part, posinf=0) for part in (penalty * high, penalty * low, lowers, raises))
    best = np.argmin(width, axis=0)[None]
    low, high, raises, lowers = (np.take_along_axis(part, best, axis=0)[0] for part in (low, high, raises, lowers))
    return Truncation(Range(-low, high), raises, lowers)
