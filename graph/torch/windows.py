"""The sparse maps of tensor operations: moving and scaling entries, pooling, and interpolation."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from lemmata.graph.torch.layers import AxisMap, Floats, Shape, Sparse


def gathering(
    sources: NDArray[np.int64], width: int, factors: ArrayLike = 1, divisors: ArrayLike = 1
) -> AxisMap | None:
    """The map whose entry at each place is `x[source] * factor / divisor`, or 0 where the source is -1.

    What repeats over the leading and trailing axes is stored once. None is the identity.
    """
    shape = sources.shape
    columns, *scales = (np.broadcast_to(part, shape).ravel() for part in (sources, factors, divisors))
    if np.array_equal(columns, np.arange(width)) and np.array_equal(scales[0], scales[1]):
        return None

    def repeats(outer: int, inner: int) -> bool:
        if width % (outer * inner) or columns.size % (outer * inner):
            return False
        blocks, middle = columns.reshape(outer, -1, inner), width // (outer * inner)
        first = blocks[:1, :, :1] // inner
        moved = (np.arange(outer)[:, None, None] * middle + first) * inner + np.arange(inner)
        return np.array_equal(blocks, np.where(first < 0, -1, moved)) and all(
            np.all(scale.reshape(blocks.shape) == scale.reshape(blocks.shape)[:1, :, :1]) for scale in scales
        )

    outer = next(n for k in range(len(shape), -1, -1) if repeats(n := math.prod(shape[:k]), 1))
    inner = next(n for k in range(len(shape) + 1) if repeats(outer, n := math.prod(shape[k:])))
    kept, above, below = (part.reshape(outer, -1, inner)[0, :, 0] for part in (columns, *scales))
    [rows] = np.nonzero(kept >= 0)
    size = (len(kept), width // (outer * inner))
    weights = sparse.csr_array((above[rows].astype(float), (rows, kept[rows] // inner)), shape=size)
    return AxisMap(outer, weights, inner, below.astype(float))


class AxisWeights(NamedTuple):
    """What an operation does along one axis: a matrix of whole numbers, each row of it over its divisor."""

    weights: Sparse
    divisors: Floats


def separable(shape: Shape, first: int, sides: Sequence[AxisWeights]) -> AxisMap:
    """The map that acts on consecutive axes from `first` on, on each by its own weights."""
    weights = functools.reduce(lambda a, b: sparse.csr_array(sparse.kron(a, b, "csr")), [s.weights for s in sides])
    weights.sort_indices()
    divisors = functools.reduce(lambda a, b: np.outer(a, b).ravel(), [side.divisors for side in sides])
    return AxisMap(math.prod(shape[:first]), weights, math.prod(shape[first + len(sides) :]), divisors)


def windows(length: int, starts: NDArray[Any], stops: NDArray[Any], dilation: int = 1) -> AxisWeights:
    """The mean over each `range(start, stop, dilation)`, as far as it lies within the axis."""
    members = starts[:, None] + np.arange(0, (stops - starts).max(), dilation)
    rows, places = np.nonzero((members >= 0) & (members < np.minimum(stops, length)[:, None]))
    marks = sparse.csr_array((np.ones(len(rows)), (rows, members[rows, places])), shape=(len(starts), length))
    return AxisWeights(marks, np.diff(marks.indptr).astype(float))


def even_windows(length: int, count: int) -> AxisWeights:
    """The windows of adaptive pooling."""
    ends = np.arange(count + 1) * length
    return windows(length, ends[:-1] // count, -(-ends[1:] // count))


def interpolation(length: int, count: int, scale: float | None, align_corners: bool) -> AxisWeights:
    """Linear interpolation at `count` points."""
    points = np.arange(count)
    # Each point lies at position / unit.
    if align_corners or count == length:
        position, unit = points * (length - 1), max(count - 1, 1)
    else:
        step = 1 / Fraction(scale).limit_denominator(10**9) if scale else Fraction(length, count)
        position, unit = np.maximum((2 * points + 1) * step.numerator - step.denominator, 0), 2 * step.denominator
    left, part = np.divmod(position, unit)
    neighbours = np.minimum(np.r_[left, left + 1], length - 1)
    shares = np.r_[unit - part, part].astype(float)
    weights = sparse.csr_array((shares, (np.tile(points, 2), neighbours)), shape=(count, length))
    return AxisWeights(weights, np.full(count, float(unit)))
