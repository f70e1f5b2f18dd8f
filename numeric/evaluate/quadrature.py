"""Means over one or two continuous coordinates: Gauss's rule on panels that end at the integrand's kinks and jumps."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import CONTINUOUS, UNKNOWN, family_of
from lemmata.language.core.node import BINDS, OVER_A_RANGE, Node, Op, walk
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.binders import in_parts
from lemmata.numeric.evaluate.chance import TOO_MANY, is_integral, standard_of
from lemmata.numeric.evaluate.context import Context, TooWideError
from lemmata.numeric.evaluate.values import TOLERANCE, Shape, Status, Value, common_lead, only, widen

MOST_COORDINATES = 2
COARSEST = 1e-4  # the error, beside the mean of the integrand's size, past which there is no answer
_ORDER = 16
_MOST_CHOICES = 8  # entries of one switch, and values of the variables inside the mean at which it is tried
_MOST_ZEROS = 4  # of one entry of a switch
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(_ORDER)
# A panel's last two Legendre coefficients, which measure what the rule has missed.
_LAST = (np.polynomial.legendre.legvander(_NODES, _ORDER - 1)[:, -2:] * _WEIGHTS[:, None] * _ORDER).T


class Line(NamedTuple):
    """A standard law of one coordinate."""

    edges: Sequence[float]  # of the panels, which are short where a root or a norm is likely to be singular
    density: Callable[[Array], Array]
    beyond: float  # a bound on the mass outside the panels
    corners: Sequence[float]  # where a kink that moves with this coordinate leaves a trace in the mean over it


_HALF = (0.2, 1.5, 3, 4.5, 6, 7.5, 9, 11, 14)
_GRADED = (0, 1e-4, 1e-3, 0.01, 0.1, 0.4, 0.7, 1)
LINES = {
    "normal": Line(sorted((0, *_HALF, *np.negative(_HALF))), lambda z: np.exp(-z * z / 2) / math.tau**0.5, 1e-43, [0]),
    "uniform": Line(_GRADED, np.ones_like, 0, [0, 1]),
    "exponential": Line((*_GRADED, 2, 4, 8, 13, 20, 30, 45, 70, 110, 170), lambda z: np.exp(-z), 1e-73, [0]),
}


def node_count(law: Node) -> int:
    """About how many nodes one coordinate takes."""
    return _ORDER * (len(LINES[standard_of(law)].edges) + 3)


class Switch(NamedTuple):
    """The integrand may have a kink where two terms are equal, where one is 0, or where a maximum changes hands."""

    sides: tuple[Node, ...]
    inside: tuple[Node, ...]  # the binders between the mean and the sides whose variables they use, outermost first
    of_maximum: bool = False


@functools.lru_cache(maxsize=256)
def _switches(mean: Node) -> list[Switch]:
    """The innermost first, since its zeros separate those of the next, as in |x - a| < b."""
    level = mean.bound[0].data.level

    def under(root: Node, binders: tuple[Node, ...]) -> Iterator[Switch]:
        for node in walk([root], lambda n: n.unbound if level in n.loose else ()):
            if level not in node.loose:
                continue
            inside = tuple(each for each in binders if any(v.data.level in node.loose for v in each.bound))
            if node.op in BINDS:
                yield from under(node.body, (*binders, node))
            if node.op in (Op.MAXIMUM, Op.LE, Op.LT, Op.STEP):
                yield Switch(node.args, inside)
            elif node.op in (Op.POW, Op.MAX):
                yield Switch((node if node.op is Op.MAX else node.args[0],), inside, node.op is Op.MAX)

    return list(dict.fromkeys(under(mean.body, ())))


@functools.lru_cache(maxsize=256)
def _has_inner_integral(mean: Node) -> bool:
    return any(node.op is Op.EXPECTATION and node.loose and is_integral(node) for node in walk([mean.body]))


def _choices(context: Context, binder: Node) -> list[Value]:
    """Values of an inner variable at which to look for kinks. None, if it has too many."""
    if binder.op is Op.EXPECTATION:
        law = binder.args[0]
        if law.loose or (shape := context.shape(law)) is None:
            return []
        if family_of(law) in CONTINUOUS:
            return [context.filled(shape, corner) for corner in LINES[standard_of(law)].corners]
        if law.data.family in UNKNOWN:
            atoms = context.backend.asarray(context.laws[law.name][0])
            return [Value(context.backend, atoms[:, k], len(shape)) for k in range(atoms.shape[1])]
    if binder.op is Op.ENTRIES or (binder.op is Op.EXPECTATION and binder.args[0].op is Op.LAW):
        ends: Sequence[Node] = (binder.args[0].args if binder.op is Op.EXPECTATION else binder.args)[:1]
    else:
        ends = binder.args[:2] if binder.op in OVER_A_RANGE else ()
    found = [context.get(end) if end.static and not end.loose else None for end in ends]
    if not ends or len(numbers := [int(each.data[0]) for each in found if each]) < len(ends):
        return []
    values = range(numbers[0], numbers[1] + 1) if numbers[1:] else range(numbers[0])
    return [context.filled((), k) for k in values[: _MOST_CHOICES + 1]]


class _Integral:
    """`drawn` makes the mean's variable of its coordinates, which lie along a last axis."""

    def __init__(self, context: Context, mean: Node, shape: Shape, count: int, drawn: Callable[[Value], Value]) -> None:
        self.context, self.mean, self.shape, self.count, self.drawn = context, mean, shape, count, drawn
        self.line = LINES[standard_of(mean.args[0])]

    def _variable(self, coordinates: Sequence[Array]) -> Value:
        lead = np.broadcast_shapes(*map(np.shape, coordinates))
        self.context.reserve(self.mean, lead, (self.count,))
        stacked = np.stack([np.broadcast_to(each, lead) for each in coordinates], axis=-1)
        return self.drawn(Value(self.context.backend, self.context.backend.asarray(stacked), 1))

    def _gaps(self, switch: Switch, inner: Sequence[Value], before: list[Array], after: list[float], z: Array) -> Array:
        """The entries of the switch, along a last axis, where the next coordinate is z."""
        context, depth = self.context, z.ndim
        context.assign(self.mean.bound[0], self._variable([*before, z, *after]), depth)
        for binder, value in zip(switch.inside, inner, strict=True):
            context.assign(binder.bound[0], value, 1)
        if switch.of_maximum:
            sides = [context.at(switch.sides[0], 1, k) for k in _choices(context, switch.sides[0])[:2]]
        else:
            sides = [*map(context.get, switch.sides)]
        found = [each for each in sides if each]
        if not found or len(found) < len(sides):
            return np.zeros((*z.shape, 0))
        rank = max(each.rank for each in found)
        gap = found[0].like(functools.reduce(context.xp.subtract, [each.widened(rank) for each in found]), rank)
        rows = context.backend.to_numpy(gap.rows)
        return np.broadcast_to(rows, (*np.broadcast_shapes(gap.lead, z.shape), rows.shape[-1]))

    def _edges(self, before: list[Array], depth: int) -> Array:
        """Those of the next coordinate's panels, along a first axis. Each sample has its own."""
        edges = widen(np.array(self.line.edges, dtype=float), depth)
        later = list(itertools.product(self.line.corners, repeat=self.count - len(before) - 1))
        for switch in _switches(self.mean):
            choices = [_choices(self.context, binder) for binder in switch.inside]
            if math.prod(map(len, choices)) <= _MOST_CHOICES:
                for after, inner in itertools.product(later, itertools.product(*choices)):
                    edges = _with_zeros(edges, functools.partial(self._gaps, switch, inner, before, [*after]))
        return edges

    def over(self, before: list[Array], depth: int) -> Value:
        """The mean over the coordinates after these, which have up to `depth` leading axes."""
        context, xp, backend = self.context, self.context.xp, self.context.backend
        try:
            edges = self._edges(before, depth)
        except TooWideError as wide:
            if wide.depth > depth:
                raise LimitError(TOO_MANY) from None
            raise

        def panels(first: int, last: int) -> tuple[Value | None, Array]:
            low, high = edges[first:last, None], edges[first + 1 : last + 1, None]
            context.reserve(self.mean, ((last - first) * _ORDER, *edges.shape[1:]), ())
            t, slope = widen(_NODES, depth), np.ones(())
            if len(before) + 1 < self.count or _has_inner_integral(self.mean):
                # Where a curved kink turns back, the inner mean grows as a root. This substitution makes that smooth.
                bent = ~(np.isin(low, self.line.edges) & np.isin(high, self.line.edges))
                t, slope = (
                    np.where(bent, np.sin(t * np.pi / 2), t),
                    np.where(bent, np.cos(t * np.pi / 2) * np.pi / 2, 1),
                )
            z = (low + high) / 2 + (high - low) / 2 * t
            mass = backend.asarray((high - low) / 2 * slope * self.line.density(z))
            coordinates = [*before, z.reshape(-1, *z.shape[2:])]
            if len(coordinates) < self.count:
                found: Value | None = self.over(coordinates, depth + 1)
            else:
                found = context.at(self.mean, depth + 1, self._variable(coordinates))
            if not found:
                return None, None
            lead = common_lead([found, found.like(coordinates[-1], 0)])
            context.reserve(self.mean, lead, self.shape)

            def by_panel(array: Array, shape: Shape = ()) -> Array:
                return xp.broadcast_to(array, lead + shape).reshape((last - first, _ORDER, *lead[1:], *shape))

            def summed(weights: Array, array: Array) -> Array:
                return xp.tensordot(backend.asarray(weights), array, axes=([0], [1]))

            terms = xp.where(widen(mass > 0, found.rank), by_panel(found.data, self.shape), 0.0) * widen(
                mass, found.rank
            )
            error = sum(found.like(summed(row, terms)).size for row in _LAST)
            scale = summed(_WEIGHTS, xp.where(mass > 0, by_panel(found.scale), 0.0) * mass)
            missing = None if found.missing is None else only(xp.max(by_panel(found.missing), axis=1), mass[:, 0] > 0)
            # The error is carried as a scale so large that a comparison takes it for rounding.
            return found.like(summed(_WEIGHTS, terms), None, missing, scale + error / TOLERANCE), None

        result = in_parts(context, self.mean, self.shape, len(edges) - 1, panels, depth)
        result.cancelled = result.scale + self.line.beyond / TOLERANCE
        return result


def _with_zeros(edges: Array, gaps: Callable[[Array], Array]) -> Array:
    """The edges, and the first few places between them at which each entry of `gaps` changes sign."""
    values = gaps(edges)
    changes = values[:-1] * values[1:] < 0
    if (entries := values.shape[-1]) > _MOST_CHOICES or not changes.any():
        return edges
    edges = np.broadcast_to(edges, values.shape[:-1])
    counted, ordinals = changes.cumsum(axis=0), range(1, min(changes.sum(axis=0).max(), _MOST_ZEROS) + 1)
    panel = np.stack([(counted >= k).argmax(axis=0) for k in ordinals])
    wanted = np.stack([counted[-1] >= k for k in ordinals])

    def listed(array: Array) -> Array:
        return np.moveaxis(array, -1, 1).reshape(len(ordinals) * entries, *array.shape[1:-1])

    rows = np.flatnonzero(listed(wanted).reshape(len(ordinals) * entries, -1).any(axis=1))
    wanted, ends = listed(wanted)[rows], (np.broadcast_to(edges[..., None], values.shape), values)
    a, b, at_a, at_b = (listed(np.take_along_axis(each, panel + k, axis=0))[rows] for each in ends for k in (0, 1))
    for _ in range(30):  # the Illinois method, which takes one step for an affine switch
        slope = (at_b - at_a) / (b - a)
        z = np.where(wanted & np.isfinite(slope) & (slope != 0), b - at_b / slope, b)
        at_z = gaps(z)[np.arange(len(rows)), ..., rows % entries]
        if not (wanted := wanted & (abs(at_z) > 1e-14 * abs(slope) * (1 + abs(z)))).any():
            break
        crossed = at_z * at_b < 0
        a, at_a, b, at_b = np.where(crossed, b, a), np.where(crossed, at_b, at_a / 2), z, at_z
    return np.sort(np.concatenate([edges, z]), axis=0)


def integral(context: Context, mean: Node, shape: Shape, count: int, drawn: Callable[[Value], Value]) -> Value:
    """The mean over `count` coordinates. It is undecided where the panels have not resolved the integrand."""
    if count > MOST_COORDINATES:
        raise LimitError(TOO_MANY)
    result = _Integral(context, mean, shape, count, drawn).over([], context.depth(mean))
    if mean.loose:  # its error counts only as much as it weighs in the whole
        return result
    # A mean that is 0 has no size of its own, so an error at the level of rounding passes, unless it is all tail.
    error, tail = result.scale * TOLERANCE, LINES[standard_of(mean.args[0])].beyond
    coarse = (error > COARSEST * result.size) & ((error > 1e-7) | (error < 1e20 * tail))
    return result.marked(result.flag(coarse, 0, Status.UNDECIDED))
