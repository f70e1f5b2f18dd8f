"""Arrays whose entries follow a formula in their indices. In many dimensions, the extremes are of this kind."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from lemmata.language.core.node import Op
from lemmata.numeric.sample.layout import Layout, Rows

# Of position k among n:
_OF_VECTORS: list[Callable[[Rows, int], Rows]] = [
    lambda k, n: k,
    lambda k, n: k - (n - 1) / 2,
    lambda k, n: 1 / (k + 1),
    lambda k, n: (k + 1) ** -0.5,
    lambda k, n: np.cos(np.pi * (k + 0.5) / n),
    lambda k, n: np.sin(np.pi * (k + 1) / (n + 1)),
    lambda k, n: np.where(k == 0, 1, n**-0.5),
    lambda k, n: (-1) ** k,
    lambda k, n: np.where(2 * k < n, 1, -1),
    lambda k, n: n - 1 - k,
    lambda k, n: (n - k) ** -0.5,
]
# Of row i and column j, among n rows:
_OF_MATRICES: list[Callable[[Rows, Rows, int], Rows]] = [
    lambda i, j, n: j == i + 1,
    lambda i, j, n: (i == j) * i,
    lambda i, j, n: (i == j) * 2.0 ** np.minimum(i, 20),
    lambda i, j, n: (i == n - 1) & (j == 0),
    lambda i, j, n: i >= j,
    lambda i, j, n: 1 / (i + j + 1),
    lambda i, j, n: 1 / (i - j + 0.5),
    lambda i, j, n: 2 * (i == j) - (abs(i - j) == 1),
    lambda i, j, n: (i == j) & (2 * i < n - 1),
    lambda i, j, n: j == i + n // 2,
    lambda i, j, n: (j == i + 1) & (i % 2 == 0),
]
KINDS = len(_OF_VECTORS)
_SMALL = np.array([1e-2, 1e-4, 1e-8])


@functools.lru_cache(maxsize=64)
def _profiles(shape: tuple[int, ...]) -> Rows:
    """A row for each kind, to four digits. Further axes in front repeat it."""
    formulas: Sequence[Callable[..., Rows]] = _OF_MATRICES if shape[1:] else _OF_VECTORS
    axes = shape[-2:]
    found: Rows = np.array(
        [np.broadcast_to(f(*np.indices(axes), axes[0]), shape).ravel() for f in formulas], dtype=float
    )
    unit = 10.0 ** np.ceil(4 - np.log10(np.maximum(abs(found), 1e-9)))
    return np.where(found % 0.5, np.round(found * unit) / unit, found)


def _arrays(layout: Layout) -> list[tuple[tuple[int, ...], slice]]:
    shapes = ((layout.shapes[leaf], span) for leaf, span in layout.spans.items() if leaf.op is Op.VAR)
    return [(shape, span) for shape, span in shapes if math.prod(shape) > 1]


def alike(layout: Layout) -> Rows:
    """For each kind, a row in which every array has it, and all else is 1. There are none without an array."""
    rows = np.ones((KINDS if _arrays(layout) else 0, layout.width))
    for shape, span in _arrays(layout):
        rows[:, span] = _profiles(shape)
    return rows


def combined(layout: Layout, rng: np.random.Generator, rows: Rows, constants: Rows) -> Rows:
    """The rows with a profile for each array: some are scaled, and some lie just beside another array of that shape."""
    arrays, count, scales = _arrays(layout), len(rows), np.concatenate([[0.1, 0.5, 2], constants])
    for shape, span in arrays:
        scale = np.where(rng.random(count) < 0.6, 1, rng.choice(scales, count))
        rows[:, span] = _profiles(shape)[rng.integers(KINDS, size=count)] * scale[:, None]
    for (shape, first), (other, second) in itertools.pairwise(sorted(arrays, key=lambda each: each[0])):
        near = np.flatnonzero((rng.random(count) < 0.4) & (shape == other))
        if len(near):
            rows[near, second] = rows[near, first] + rng.choice(_SMALL, (len(near), 1)) * rows[near, second]
    return rows
