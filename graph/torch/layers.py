"""The maps on an imported network's edges. Each acts on arrays, and also writes itself as a matrix expression.

A tensor is a flat vector in row-major order, and an array holds one such vector in each row.
"""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeAlias

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from lemmata.graph.widths import Affine
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, Like, name_as, value
from lemmata.language.core.node import Op, Table
from lemmata.language.vocabulary.arrays import eye, kron, ones
from lemmata.language.vocabulary.entrywise import mask
from lemmata.language.vocabulary.folds import Max, Product, Sum, cases, entries

Floats: TypeAlias = NDArray[np.float64]
Sparse: TypeAlias = "sparse.csr_array[Any]"
Shape: TypeAlias = tuple[int, ...]
Values: TypeAlias = Mapping[str, torch.Tensor]  # some of the module's own tensors at one input, by name

# Up to this many entries a matrix is written out, which the exact engine reads far sooner than a definition.
MOST_WRITTEN = 2**16


def table(numbers: NDArray[Any]) -> Expr:
    """An array as a constant, with each float at its face value."""
    held = tuple(numbers.ravel().tolist()) if numbers.dtype.kind == "i" else numbers.astype("<f8").tobytes()
    return Expr(make(Op.TABLE, data=Table(numbers.shape, held)))


def repeating(bias: Floats) -> Floats:
    """A tensor as outer × middle × inner, with only the middle stored."""
    varying = [k for k in range(bias.ndim) if np.any(bias != bias.take([0], k))]
    first, beyond = (varying[0], varying[-1] + 1) if varying else (0, 0)
    folded = bias.reshape(math.prod(bias.shape[:first]), -1, math.prod(bias.shape[beyond:]))
    return np.broadcast_to(folded[:1, :, :1].copy(), folded.shape)


def bias_vector(bias: Floats) -> Expr:
    """A bias that varies only along the middle of its three axes, as a flat vector."""
    if bias.size <= MOST_WRITTEN:
        return table(bias.ravel())
    return kron(ones(bias.shape[0]), kron(table(bias[0, :, 0]), ones(bias.shape[2])))


def _defined(key: str, definition: Expr, *operands: Like) -> Expr:
    """A named matrix that always has a value. It is no `operation`, which could be given indices out of range."""
    return Expr(name_as(key, definition.node, *map(value, operands), total=True))


def _compressed(matrix: Sparse) -> Expr:
    starts, columns, numbers = map(table, (matrix.indptr, matrix.indices, matrix.data))

    def entry(i: Expr, j: Expr) -> Expr:
        return Sum(starts[i], starts[i + 1] - 1, lambda t: cases((columns[t] == j, numbers[t]), otherwise=0))

    return _defined("sparse_matrix", entries(*matrix.shape, entry), starts, columns, numbers, matrix.shape[1])


class Linear(Protocol):
    def apply(self, x: Floats, /) -> Floats: ...

    def adjoint(self, y: Floats, /) -> Floats: ...


class Piece(Linear, Protocol):
    """What an edge does near one input: its linear map, and then a shift."""

    @property
    def shift(self) -> Floats | None: ...


class Selection(ABC):
    """A piecewise-linear map."""

    @abstractmethod
    def at(self, x: Floats, values: Values) -> Piece:
        """Its piece at one flat vector."""

    @abstractmethod
    def matrix(self, x: Expr) -> Expr | Affine:
        """The same as an expression."""

    @abstractmethod
    def value(self, x: Expr) -> Expr:
        """Its value written with maxima, so that it is seen to be continuous where it is."""


@dataclass(frozen=True, eq=False)
class Frozen(ABC):
    """A map that is affine once something in it is held at its value for one input."""

    kind: str  # what is held, in words

    @property
    def reads(self) -> list[str]:
        """The `values` that `at` needs."""
        return []

    @abstractmethod
    def at(self, x: Floats, values: Values) -> Piece: ...


@dataclass(frozen=True, eq=False)
class Diagonal:
    factors: Floats
    shift: Floats | None

    @staticmethod
    def over(shape: Shape, factors: ArrayLike, shift: ArrayLike) -> Diagonal:
        flat = np.broadcast_to(shift, shape).ravel() if np.any(shift) else None
        return Diagonal(np.broadcast_to(factors, shape).ravel(), flat)

    def apply(self, x: Floats) -> Floats:
        return x * self.factors

    adjoint = apply


@dataclass(frozen=True, eq=False)
class AxisMap:
    """One matrix applied along the middle axis of an outer × columns × inner tensor."""

    outer: int
    weights: Floats | Sparse
    inner: int
    divisors: Floats  # one for each row, so that a third stays exact
    shift = None

    def apply(self, x: Floats) -> Floats:
        return self._multiply(self.weights, x, after=self.divisors)

    def adjoint(self, y: Floats) -> Floats:
        return self._multiply(self.weights.T, y, before=self.divisors)

    def _multiply(self, weights: Any, x: Floats, before: Any = 1.0, after: Any = 1.0) -> Floats:
        rows, columns = weights.shape
        lines = x.reshape(-1, columns, self.inner).transpose(0, 2, 1).reshape(-1, columns) / before
        result: Floats = (weights @ lines.T).T / after
        return result.reshape(-1, self.inner, rows).transpose(0, 2, 1).reshape(len(x), -1)

    def matrix(self) -> Expr:
        rows, columns = self.weights.shape
        if rows * columns * (self.outer * self.inner) ** 2 <= MOST_WRITTEN:
            dense = self.weights if isinstance(self.weights, np.ndarray) else self.weights.toarray()
            written = np.kron(np.eye(self.outer), np.kron(dense, np.eye(self.inner)))
            return _divided(table(written), np.tile(np.repeat(self.divisors, self.inner), self.outer))
        middle = table(self.weights) if isinstance(self.weights, np.ndarray) else _compressed(self.weights)
        return kron(eye(self.outer), kron(_divided(middle, self.divisors), eye(self.inner)))


def _divided(matrix: Expr, divisors: Floats) -> Expr:
    if np.all(divisors == divisors[0]):
        return matrix if divisors[0] == 1 else matrix / table(divisors[:1])[0]
    return entries(len(divisors), lambda i: matrix[i] / table(divisors)[i])


@dataclass(frozen=True, eq=False)
class Convolution:
    """PyTorch's convolution from the shape `fine` to `coarse`, each batch × channels × sides, or its transpose."""

    weights: Floats
    fine: Shape
    coarse: Shape
    stride: Sequence[int]
    dilation: Sequence[int]
    padding: Sequence[int]  # the zeros before each side; the shapes tell how many follow it
    groups: int
    transposed: bool

    def apply(self, x: Floats) -> Floats:
        return self._to_fine(x) if self.transposed else self._to_coarse(x)

    def adjoint(self, y: Floats) -> Floats:
        return self._to_coarse(y) if self.transposed else self._to_fine(y)

    # In float64, PyTorch's own convolution copies the image once for each tap, which is several times slower and
    # larger. Here the padded image is cut into cells of one stride and flattened, so that a tap is a shifted view.

    def _to_coarse(self, x: Floats) -> Floats:
        padded = _padded(torch.tensor(x).reshape(-1, *self.fine[1:]), self.padding, self._covered)
        phases = padded.reshape(-1, *self._split).permute(self._phases_first)
        phases = phases.reshape(math.prod(self.stride), self.groups, self.weights.shape[1], -1)
        sums = phases.new_zeros(self.groups, self.coarse[1] // self.groups, length := phases.shape[-1])
        for tap, phase, shift in self._taps:
            sums[..., : length - shift].baddbmm_(tap, phases[phase, ..., shift:])
        cells = sums.reshape(self.coarse[1], -1, *self._cells).transpose(0, 1)
        return _padded(cells, [0] * len(self.stride), self.coarse[2:]).reshape(len(x), -1).numpy()

    def _to_fine(self, y: Floats) -> Floats:
        cells = _padded(torch.tensor(y).reshape(-1, *self.coarse[1:]), [0] * len(self.stride), self._cells)
        sums = cells.transpose(0, 1).reshape(self.groups, self.coarse[1] // self.groups, -1)
        phases = sums.new_zeros(math.prod(self.stride), self.groups, self.weights.shape[1], length := sums.shape[-1])
        for tap, phase, shift in self._taps:
            phases[phase, ..., shift:].baddbmm_(tap.mT, sums[..., : length - shift])
        split = phases.reshape(*self.stride, self.fine[1], -1, *self._cells)
        padded = split.permute(np.argsort(self._phases_first).tolist()).reshape(-1, self.fine[1], *self._covered)
        return _padded(padded, [-n for n in self.padding], self.fine[2:]).reshape(len(y), -1).numpy()

    @cached_property
    def _cells(self) -> list[int]:
        sides = zip(self.coarse[2:], self.weights.shape[2:], self.dilation, self.stride, strict=True)
        return [count + (taps - 1) * spacing // stride for count, taps, spacing, stride in sides]

    @cached_property
    def _covered(self) -> list[int]:
        return [count * stride for count, stride in zip(self._cells, self.stride, strict=True)]

    @cached_property
    def _split(self) -> list[int]:
        """The channels, and for each side the cells and the places within a cell."""
        return [self.fine[1], *itertools.chain(*zip(self._cells, self.stride, strict=True))]

    @cached_property
    def _phases_first(self) -> list[int]:
        axes = range(2, 2 + 2 * len(self.stride))
        return [*axes[1::2], 1, 0, *axes[::2]]

    @cached_property
    def _taps(self) -> list[tuple[torch.Tensor, int, int]]:
        """Each tap's matrix for each group, its place within a cell, and how many cells away it reads."""
        taps = []
        for at in np.ndindex(self.weights.shape[2:]):
            cell, place = np.divmod(np.multiply(at, self.dilation), self.stride)
            matrices = torch.tensor(self.weights[..., *at].reshape(self.groups, -1, self.weights.shape[1]).copy())
            phase, shift = np.ravel_multi_index(place, self.stride), np.ravel_multi_index(cell, self._cells)
            taps.append((matrices, int(phase), int(shift)))
        return taps

    def matrix(self) -> Expr:
        rows, columns = math.prod(self.coarse), math.prod(self.fine)
        if rows * columns <= MOST_WRITTEN:
            written = self._to_fine(np.eye(rows)) if rows < columns else self._to_coarse(np.eye(columns)).T
            return table(written.T if self.transposed else written)
        weights = table(self.weights)
        definition = entries(rows, columns, lambda i, j: self._entry(weights, i, j))
        geometry = [*self.fine, *self.coarse, *self.stride, *self.dilation, *self.padding, self.groups]
        matrix = _defined("strided_conv_matrix", definition, weights, geometry)
        return matrix.T if self.transposed else matrix

    def _entry(self, weights: Expr, row: Expr, column: Expr) -> Expr:
        (sample, made, *at), (other, read, *source) = _unravelled(row, self.coarse), _unravelled(column, self.fine)
        made_per_group, read_per_group = self.coarse[1] // self.groups, self.fine[1] // self.groups
        linked, taps = (sample == other) & (made // made_per_group == read // read_per_group), []
        for k, spacing in enumerate(self.dilation):
            reach = source[k] + self.padding[k] - at[k] * self.stride[k]
            linked &= (reach >= 0) & (reach < spacing * self.weights.shape[2 + k]) & (reach % spacing == 0)
            taps.append(reach // spacing)
        return cases((linked, weights[(made, read % read_per_group, *taps)]), otherwise=0)


def _padded(images: torch.Tensor, before: Sequence[int], sides: Sequence[int]) -> torch.Tensor:
    """Images moved along by `before`, and then cropped or filled with zeros to these sides."""
    target: list[Any] = [...]
    source: list[Any] = [...]
    for shift, length, side in zip(before, images.shape[2:], sides, strict=True):
        start = max(shift, 0)
        stop = max(min(shift + length, side), start)
        target.append(slice(start, stop))
        source.append(slice(start - shift, stop - shift))
    result = images.new_zeros(*images.shape[:2], *sides)
    result[*target] = images[*source]
    return result


def _unravelled(position: Expr, shape: Shape) -> list[Expr]:
    return [position // math.prod(shape[k + 1 :]) % n for k, n in enumerate(shape)]


@dataclass(frozen=True, eq=False)
class MaxPool(Selection):
    """A selection that depends on the input. Of equal entries it takes the first, as PyTorch does."""

    planes: int
    windows: Sparse  # each row marks one window's members in a plane

    def at(self, x: Floats, values: Values) -> AxisMap:
        starts, members = self.windows.indptr, self.windows.indices
        # Short windows repeat their last member, which never changes the first largest.
        filled = members[np.minimum(starts[:-1, None] + np.arange(np.diff(starts).max()), starts[1:, None] - 1)]
        winners = x.reshape(self.planes, -1)[:, filled].argmax(axis=2)
        picked = filled[np.arange(len(filled)), winners] + np.arange(self.planes)[:, None] * self.windows.shape[1]
        rows, each = np.arange(picked.size + 1), np.ones(picked.size)
        return AxisMap(1, sparse.csr_array((each, picked.ravel(), rows), shape=(picked.size, x.size)), 1, each)

    def matrix(self, x: Expr) -> Expr:
        def row(first: Expr, last: Expr, place: Callable[[Expr], Expr]) -> Expr:
            def wins(t: Expr) -> Expr:
                over_earlier = Product(first, t - 1, lambda s: mask(x[place(t)] - x[place(s)]))
                return over_earlier * Product(t + 1, last, lambda s: 1 - mask(x[place(s)] - x[place(t)]))

            return Sum(first, last, lambda t: wins(t) * eye(x.shape[0])[place(t)])

        return self._over_windows("max_pool_matrix", x, row)

    def value(self, x: Expr) -> Expr:
        return self._over_windows("max_pool", x, lambda first, last, place: Max(first, last, lambda t: x[place(t)]))

    def _over_windows(self, key: str, x: Expr, body: Callable[..., Expr]) -> Expr:
        """`body(first, last, place)` for each window, whose members are `x[place(t)]` for t from first to last."""
        (count, plane), starts, members = self.windows.shape, table(self.windows.indptr), table(self.windows.indices)

        def row(i: Expr) -> Expr:
            return body(starts[i % count], starts[i % count + 1] - 1, lambda t: i // count * plane + members[t])

        return _defined(key, entries(self.planes * count, row), x, starts, members, self.planes, plane)


Step: TypeAlias = AxisMap | Convolution | Selection | Frozen
