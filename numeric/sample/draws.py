"""Random rows of many kinds, since each kind finds what the others miss. Every entry is a short decimal."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np

from lemmata.language.core.node import Op
from lemmata.numeric.sample.laws import extremes
from lemmata.numeric.sample.layout import Layout, Rows

_ALPHABETS = np.array([[0, 1, 0, 1, 0, 1, 0, 1], [1, -1, 1, -1, 1, -1, 1, -1], [0, 0, 0, 0, 0, 1, -1, 1],
                       [0, 1, -1, 0, 1, -1, 1, 2], [0, 1, -1, 2, -2, 3, -3, 1], [1, 2, 3, 1, 2, 0, 1, 4],
                       [0, 1, -1, 2, -2, 0.5, -0.5, 1], [1, -1, 2, -2, 3, -3, 1, 2]], dtype=float)  # fmt: skip
_SCALES = np.array([1, 1, 1, 1, 0.1, 0.1, 0.1, 0.01, 0.01, 1e-3, 1e-4, 1e-6, 10, 10, 100, 1e3, 1e6])
_TIES, _NUDGES = np.array([1, 1, -1, 2]), np.array([0.1, 0.01, 1e-3, 1e-5])
_SHARES = np.array([0.45, 0.5, 0.3, 0.08, 0.08, 0.12, 0.4])  # of the rows, for each treatment in `mixed`
_GAUSSIAN = np.round(np.random.default_rng(0).standard_normal(1 << 16), 2)  # picking is faster than drawing
_MOST_PATTERNED = 20_000  # entries in a variable


def _bits(rng: np.random.Generator, count: int, width: int, dtype: str) -> Rows:
    """Integers of one or two bytes, in a fraction of the time that `rng.integers` takes."""
    return rng.bit_generator.random_raw(count * width // 4 + 1).view(dtype)[: count * width].reshape(count, width)


def gaussian(rng: np.random.Generator, count: int, width: int) -> Rows:
    return _GAUSSIAN.take(_bits(rng, count, width, "<u2"), mode="wrap")


def small_integers(rng: np.random.Generator, count: int, width: int, alphabets: int = len(_ALPHABETS)) -> Rows:
    alphabet, letters = rng.integers(alphabets, size=(count, 1)), _bits(rng, count, width, "u1") & 7
    return _ALPHABETS.take(letters + (8 * alphabet).astype(np.uint8))


def every_sign(width: int, most: int) -> Rows:
    """All the rows of 0, 1 and -1, if they are few enough."""
    if width > math.log(most + 0.5, 3):
        return np.empty((0, width))
    return np.array([0.0, 1.0, -1.0])[np.indices([3] * width).reshape(width, 3**width).T]


def _picked(rng: np.random.Generator, among: Rows, *shape: int) -> Rows:
    return among.take(rng.integers(len(among), size=shape))


def mixed(layout: Layout, rng: np.random.Generator, count: int, constants: Rows) -> Rows:
    """Each row draws its own mixture: integers or Gaussians, patterns, ties, scales and the claim's constants."""
    width, leaves = layout.width, len(layout.spans)
    layout.budget.spend(300_000 + (200_000 + 10_000 * min(count, 50)) * leaves + 60 * count * width)
    rows = gaussian(rng, count, width)
    whole, patterned, scaled, ragged, nudged, with_constants, together = rng.random((7, count)) < _SHARES[:, None]
    rows[whole] = small_integers(rng, int(whole.sum()), width)
    # In some rows all the variables go together, and take the first one's pattern and scale.
    kinds, scales = rng.integers(1 << 20, size=(leaves, count)), _picked(rng, _SCALES, leaves, count)
    kinds, scales = np.where(together, kinds[:1], kinds), np.where(scaled, np.where(together, scales[:1], scales), 1)
    patterned, positive = patterned & (together | (rng.random(kinds.shape) < 0.6)), rng.random(kinds.shape) < 0.25
    for k, (leaf, span) in enumerate(layout.spans.items()):
        shape = layout.shapes[leaf]
        if 1 < math.prod(shape) <= _MOST_PATTERNED and leaf.op is Op.VAR and patterned[k].any():
            rows[patterned[k], span] = _patterned(rows[patterned[k], span], shape, kinds[k, patterned[k]], rng)
        rows[positive[k], span] = abs(rows[positive[k], span])
    lengths = [span.stop - span.start for span in layout.spans.values()]
    rows[scaled] *= np.repeat(scales.T[scaled], lengths, axis=1)
    for first, second in itertools.pairwise(sorted(layout.spans, key=layout.shapes.__getitem__)):
        if layout.shapes[first] == layout.shapes[second]:
            tied = np.flatnonzero(rng.random(count) < 0.08)
            rows[tied, layout.spans[second]] = rows[tied, layout.spans[first]] * _picked(rng, _TIES, len(tied), 1)
    rows[ragged] *= _picked(rng, _SCALES, int(ragged.sum()), width)
    if len(constants):
        n = int(with_constants.sum())
        picked = np.where(rng.random((n, width)) < 0.5, *(_picked(rng, constants, n, k) for k in (width, 1)))
        rows[with_constants] = np.where(rng.random((n, width)) < rng.random((n, 1)) + 0.3, picked, rows[with_constants])
    near = int(nudged.sum())
    rows[nudged] += small_integers(rng, near, width) * _picked(rng, _NUDGES, near, 1)
    for leaf, choices in layout.choices.items():
        drawn = layout.part(rows, leaf)
        uniform, shuffled = rng.integers(choices, size=drawn.shape), rng.random(drawn.shape).argsort(axis=1)
        way = rng.integers(4, size=(count, 1))
        drawn[:] = np.select([way < 2, way == 2], [uniform, shuffled], np.floor(drawn)) % choices
    for law in layout.atoms:
        extremes.reshape(layout, law, rows, rng)
    return rows


def _patterned(rows: Rows, shape: tuple[int, ...], kinds: Rows, rng: np.random.Generator) -> Rows:
    """`kinds` are any integers. Each names one of the fixed patterns, or after them a maker of random ones."""
    matrix = len(shape) > 1
    fixed = len(_PATTERNS) + matrix * len(_OF_MATRICES)
    shares = {_power_law: 1, _sorted: 1, _low_rank: 6, _jordan: 3} if matrix else {_power_law: 2, _sorted: 1}
    kinds = kinds % (fixed + sum(shares.values()))
    if len(own := np.flatnonzero(kinds < fixed)):
        present = np.bincount(kinds[own]) > 0
        sources, factors = map(np.array, zip(*[_pattern(shape, k) for k in np.flatnonzero(present)], strict=True))
        position = (present.cumsum() - 1)[kinds[own]]
        rows[own] = rows.take(sources[position] + rows.shape[1] * own[:, None]) * factors[position]
    for maker, share in shares.items():
        if len(own := np.flatnonzero((fixed <= kinds) & (kinds < fixed + share))):
            rows[own] = maker(rows[own].reshape(-1, *shape), rng).round(6).reshape(len(own), -1)
        fixed += share
    return rows


def _power_law(x: Rows, rng: np.random.Generator) -> Rows:
    exponents = rng.uniform(-2, 1, (len(x), *[1] * (x.ndim - 1)))
    return np.round(np.arange(1.0, x.shape[-1] + 1) ** exponents, 3) * x[..., :1]


def _sorted(x: Rows, rng: np.random.Generator) -> Rows:
    return np.sort(x, axis=-1) * (1 - 2 * rng.integers(2, size=(len(x), *[1] * (x.ndim - 1))))


def _low_rank(x: Rows, rng: np.random.Generator) -> Rows:
    """With columns of zeros, as a product, or as a Gram matrix."""
    each, inner = (len(x), *[1] * (x.ndim - 1)), min(x.shape[-2:])
    thin = x * (np.arange(x.shape[-1]) < np.floor(inner ** rng.random(each) + 0.4))
    product = thin[..., :inner] @ x[..., ::-1, ::-1][..., :inner, :]
    gram = thin @ thin.mT if x.shape[-1] == x.shape[-2] else product
    way = rng.integers(3, size=each)
    return np.where(way == 0, thin, np.where(way == 1, product, gram))


def _jordan(x: Rows, rng: np.random.Generator) -> Rows:
    """Jordan blocks of one length and one eigenvalue. Most are short and nilpotent, and some end early."""
    each, (i, j) = (len(x), *[1] * (x.ndim - 1)), np.indices(x.shape[-2:])
    length = np.maximum(np.round(x.shape[-1] ** (rng.random(each) ** 3)), 2)
    linked = (j == i + 1) & (j % length != 0) & ((x != 0) | (rng.random(each) < 0.7))
    return linked + (i == j) * x[..., :1, :1] * (rng.random(each) < 0.3)


# Entries with the same key are equal, and each is then multiplied by a factor. Of position k among n entries:
_PATTERNS: list[Callable[[Rows, int], tuple[Rows, Rows]]] = [
    lambda k, n: (0 * k, 1),
    lambda k, n: (k, 0),
    lambda k, n: (k % 2, 1),
    lambda k, n: (k % 3, 1),
    lambda k, n: (k // 2, 1),
    lambda k, n: (k == 0, 1),
    lambda k, n: (k == n - 1, 1),
    lambda k, n: (2 * k < n, 1),
    lambda k, n: (k, k == 0),
    lambda k, n: (k, k == n - 1),
    lambda k, n: (0 * k, k + 1),
    lambda k, n: (k, 0.5 ** np.minimum(k, 12)),
]
# Of row i and column j, among n columns, of slice s:
_OF_MATRICES: list[Callable[[Rows, Rows, Rows, int], tuple[tuple[Rows, ...], Rows]]] = [
    lambda s, i, j, n: ((s, i, j), i == j),
    lambda s, i, j, n: ((s, i, j), i <= j),
    lambda s, i, j, n: ((s, i, j), i < j),
    lambda s, i, j, n: ((s, i, j), abs(i - j) <= 1),
    lambda s, i, j, n: ((s,), i == j),
    lambda s, i, j, n: ((s,), (i + 1) % n == j),
    lambda s, i, j, n: ((s, i), 1),
    lambda s, i, j, n: ((s, j), 1),
    lambda s, i, j, n: ((i, j), 1),
    lambda s, i, j, n: ((s, (i - j) % n), 1),
    lambda s, i, j, n: ((s, np.maximum(i, j), np.minimum(i, j)), 1),
    lambda s, i, j, n: ((s, np.maximum(i, j), np.minimum(i, j)), np.sign(i - j)),
    *[lambda s, i, j, n: ((i == j, (s == i) & s.any(), (s == j) & s.any()), 1)] * 2,  # alike under relabelling
]


@functools.lru_cache(maxsize=4096)
def _pattern(shape: tuple[int, ...], kind: int) -> tuple[Rows, Rows]:
    """Which entry each entry copies, and its factor."""
    k = np.arange(math.prod(shape))
    if kind < len(_PATTERNS):
        key, factor = _PATTERNS[kind](k, len(k))
    else:
        rows, columns = shape[-2:]
        keys, factor = _OF_MATRICES[kind - len(_PATTERNS)](
            k // (rows * columns), k // columns % rows, k % columns, columns
        )
        key = functools.reduce(lambda a, b: a * (max(shape) + 1) + b, keys)
    return np.unique(key, return_inverse=True)[1], np.broadcast_to(factor, len(k)).astype(float)


def symmetries(layout: Layout, most: int) -> list[tuple[Rows, Rows]]:
    """The patterns, on all variables at once, that leave few entries free: the source and factor of each entry."""
    found = {}
    for kind in range(len(_PATTERNS) + len(_OF_MATRICES)):
        sources, factors, count = [], [], 0
        for shape in layout.shapes.values():
            size = math.prod(shape)
            fits = size > 1 and (kind < len(_PATTERNS) or len(shape) > 1)
            source, factor = _pattern(shape, kind) if fits else (np.arange(size), np.ones(size))
            sources.append(source + count)
            factors.append(factor)
            count += source.max(initial=-1) + 1
        source, factor = np.concatenate(sources), np.concatenate(factors)
        if 1 < count <= min(most, layout.width / 2):
            found[source.tobytes(), factor.tobytes()] = source, factor
    return list(found.values())


_DENOMINATORS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 20, 100, 1000, 1e4, 1e6, 1e9])


def height(rows: Rows) -> Rows:
    """About how many bits each row takes to write. 0 is simplest, then 1, -1, other integers and short fractions."""
    sizes, positions = np.unique(abs(rows), return_inverse=True)
    with np.errstate(all="ignore"):
        exponent = np.floor(np.log10(sizes) + 1e-12)
        digits = sizes / 10.0**exponent
        bits = np.where(abs(digits - np.rint(digits)) < 1e-12, 90 + abs(exponent), 400)
        tops = sizes * _DENOMINATORS[:, None]
        fits = abs(tops - np.rint(tops)) <= 1e-13 * tops
        least = _DENOMINATORS[fits.argmax(axis=0)]
        bits = np.where(fits.any(axis=0), np.log2(1 + sizes * least) + 2 * np.log2(least), bits)
    return (bits[positions].reshape(rows.shape) + 0.3 * (rows < 0)).sum(axis=1)
