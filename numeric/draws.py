"""Random rows of many kinds, since each kind finds what the others miss. Every entry is a short decimal."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from lemmata.language.node import Op
from lemmata.numeric.layout import Layout, Rows

_ALPHABETS = np.array([[0, 1, 0, 1, 0, 1, 0, 1], [1, -1, 1, -1, 1, -1, 1, -1], [0, 0, 0, 0, 0, 1, -1, 1],
                       [0, 1, -1, 0, 1, -1, 1, 2], [0, 1, -1, 2, -2, 3, -3, 1], [1, 2, 3, 1, 2, 0, 1, 4],
                       [0, 1, -1, 2, -2, 0.5, -0.5, 1], [1, -1, 2, -2, 3, -3, 1, 2]], dtype=float)  # fmt: skip
_EXPONENTS = np.array([0, 0, 0, 0, -1, -1, -1, -2, -2, -3, -4, -6, 1, 1, 2, 3, 6])
_MOST_PATTERNED = 20_000  # entries in a variable


def gaussian(rng: np.random.Generator, count: int, width: int) -> Rows:
    return np.round(rng.standard_normal((count, width)), 2)


def small_integers(rng: np.random.Generator, count: int, width: int) -> Rows:
    return _ALPHABETS[rng.integers(len(_ALPHABETS), size=(count, 1)), rng.integers(8, size=(count, width))]


def every_sign(width: int, most: int) -> Rows:
    """All the rows of 0, 1 and -1, if they are few enough."""
    rows = list(itertools.product((0.0, 1.0, -1.0), repeat=width)) if width <= math.log(most + 0.5, 3) else []
    return np.array(rows).reshape(len(rows), width)


def mixed(layout: Layout, rng: np.random.Generator, count: int, constants: Sequence[float]) -> Rows:
    """Each row draws its own mixture: integers or Gaussians, patterns, ties, scales and the claim's constants."""
    width = layout.width
    layout.meter.spent += 2e5 + 1.2e5 * len(layout.spans) + 70 * count * width
    rows = gaussian(rng, count, width)
    whole, patterned, scaled, ragged, nudged, quoting = (
        rng.random((6, count)).T < (0.45, 0.5, 0.3, 0.08, 0.08, 0.12)
    ).T
    rows[whole] = small_integers(rng, int(whole.sum()), width)
    shared = rng.choice(_EXPONENTS, count), rng.integers(1 << 20, size=count)
    together = rng.random(count) < 0.4
    for leaf, span in layout.spans.items():
        shape = layout.shapes[leaf]
        if 1 < math.prod(shape) <= _MOST_PATTERNED and leaf.op is Op.VAR:
            chosen = np.flatnonzero(patterned & (together | (rng.random(count) < 0.6)))
            kinds = np.where(together, shared[1], rng.integers(1 << 20, size=count))[chosen]
            rows[chosen, span] = _patterned(rows[chosen, span], shape, kinds, rng)
        exponents = np.where(together, shared[0], rng.choice(_EXPONENTS, count))
        rows[:, span] *= 10.0 ** np.where(scaled, exponents, 0)[:, None]
    for first, second in itertools.pairwise(sorted(layout.spans, key=layout.shapes.__getitem__)):
        if layout.shapes[first] == layout.shapes[second]:
            tied = np.flatnonzero(rng.random(count) < 0.08)
            rows[tied, layout.spans[second]] = rows[tied, layout.spans[first]] * rng.choice(
                [1, 1, -1, 2], (len(tied), 1)
            )
    rows[ragged] *= 10.0 ** rng.choice(_EXPONENTS, (int(ragged.sum()), width))
    if len(constants):
        shape = (int(quoting.sum()), width)
        quoted = np.where(rng.random(shape) < 0.5, rng.choice(constants, shape), rng.choice(constants, (shape[0], 1)))
        rows[quoting] = np.where(rng.random(shape) < rng.random((shape[0], 1)) + 0.3, quoted, rows[quoting])
    near = int(nudged.sum())
    rows[nudged] += small_integers(rng, near, width) * 10.0 ** rng.choice([-1, -2, -3, -5], (near, 1))
    return rows


def _patterned(rows: Rows, shape: tuple[int, ...], kinds: Rows, rng: np.random.Generator) -> Rows:
    sources, factors = _patterns(shape)
    kinds = kinds % (len(sources) + (6 if len(shape) > 1 else 1))
    listed = kinds < len(sources)
    rows[listed] = np.take_along_axis(rows[listed], sources[kinds[listed]], axis=1) * factors[kinds[listed]]
    x = rows[~listed].reshape(-1, *shape)
    if len(shape) == 1:
        x = np.sort(x, axis=1) * rng.choice([1, -1], (len(x), 1))
    else:  # of low rank: with columns of zeros, as a product, or as a Gram matrix
        spread = [1] * len(shape)
        ranks = np.floor(min(shape[-2:]) ** rng.random((len(x), *spread)) + 0.4)
        thin = x * (np.arange(shape[-1]) < ranks)
        inner = min(shape[-2:])
        product = thin[..., :inner] @ np.flip(x, axis=(-1, -2))[..., :inner, :]
        gram = thin @ thin.mT if shape[-1] == shape[-2] else product
        x = np.choose(rng.integers(3, size=(len(x), *spread)), [thin, product, gram])
    rows[~listed] = np.round(x.reshape(len(x), math.prod(shape)), 6)
    return rows


@functools.lru_cache(maxsize=128)
def _patterns(shape: tuple[int, ...]) -> tuple[Rows, Rows]:
    """Each pattern says which entry every entry copies, and by what it is then multiplied."""
    index = np.indices(shape).reshape(len(shape), -1)
    own, last, one = np.arange(index.shape[1]), index[-1], np.ones(index.shape[1])

    def alike(key: Rows) -> Rows:
        return np.unique(key, return_inverse=True)[1]

    patterns = [
        (0 * own, one),  # all equal
        (own, 0 * one),
        (own % 2, one),
        (own % 3 % len(own), one),
        (np.minimum(own, 1), one),  # one apart from the rest
        (alike(own == own[-1]), one),
        (alike(2 * own < len(own)), one),
        (own, own == 0),
        (own, own == own[-1]),
        (own - own % 2, one),  # ties
        (0 * own, last + 1.0),
        (0 * own, np.round((last + 1.0) ** -0.5, 3)),
        (0 * own, np.round((last + 1.0) ** -1, 4)),
        (own, 2.0 ** -np.minimum(last, 12)),
    ]
    if len(shape) > 1:
        i, j, slab = index[-2], index[-1], own // (shape[-1] * shape[-2]) * shape[-1] * shape[-2]
        equal = sum((a == b) << k for k, (a, b) in enumerate(itertools.combinations(index[-4:], 2)))
        patterns += [
            (own, i == j),
            (own, i <= j),
            (own, i < j),
            (own, abs(i - j) <= 1),
            (slab, i == j),
            (slab, (i + 1) % shape[-1] == j),
            (slab + j, one),  # equal rows
            (slab + i, one),
            (slab + (i - j) % shape[-1], one),
            (own - slab, one),  # equal slices
            *[(alike(equal), one)] * 2,  # unchanged by relabelling the indices
        ]
        if shape[-1] == shape[-2]:
            mirrored = slab + np.maximum(i, j) * shape[-1] + np.minimum(i, j)
            patterns += [(mirrored, one), (mirrored, np.sign(i - j))]
    return np.array([p[0] for p in patterns]), np.array([p[1] for p in patterns], dtype=float)


_DENOMINATORS = (1, 2, 3, 4, 5, 6, 8, 10, 20, 100, 1000, 10**4, 10**6, 10**9)


def height(rows: Rows) -> Rows:
    """About how many bits each row takes to write. 0 is simplest, then 1, -1, other integers and short fractions."""
    bits = np.full(rows.shape, 120.0)
    with np.errstate(all="ignore"):
        for denominator in reversed(_DENOMINATORS):
            top = abs(rows) * denominator
            fits = abs(top - np.rint(top)) <= 1e-13 * top
            bits = np.where(fits, np.log2(1 + top) + 2 * math.log2(denominator), bits)
    return (bits + 0.3 * (rows < 0)).sum(axis=1)
