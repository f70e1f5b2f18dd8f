"""Products with a matrix that is never written out: an identity, a diagonal, or a layer of convolutions."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lemmata.language.core.node import Node, Op, bare
from lemmata.numeric.evaluate import rules
from lemmata.numeric.evaluate.backend import Array, Backend
from lemmata.numeric.evaluate.values import Shape, Value

LAYERS = ("conv_matrix", "conv_matrix_2d")


class Factor(NamedTuple):
    """The factor of a product that is not written out, as seen through its names and transposes."""

    key: str
    transposed: bool
    on_left: bool
    operands: tuple[Node, ...]  # of a layer: the taps, the lengths of the grid, and the pooling unless there is none
    others: tuple[Node, ...]  # the other factor, and then whatever else must have a value


def layer_operands(layer: Node) -> tuple[Node, ...]:
    taps, pooling, *grid = layer.args[1:]
    core = bare(pooling)
    return (taps, *(grid or pooling.shape[:1]), *([] if core.key == "eye" and core.static else [pooling]))


@functools.lru_cache(maxsize=1 << 12)
def implicit_factor(product: Node) -> Factor | None:
    for side in (0, 1):
        node, transposed, others = product.args[side], False, [product.args[1 - side]]
        while node.op is Op.TRANSPOSE or bare(node) is not node:
            transposed ^= node.op is Op.TRANSPOSE
            others += node.args[1:]
            node = node.args[0]
        if node.key in ("eye", "diag", *LAYERS):
            operands = layer_operands(node) if node.key in LAYERS else node.args[1:]
            return Factor(node.key, transposed, not side, operands, tuple(others))
    return None


def implicit_product(factor: Factor) -> rules.Rule:
    """The rule for a product whose inputs are the factor's `operands` and `others`."""
    count = len(factor.operands)

    def multiply(node: Node, shape: Shape, *values: Value) -> Value | None:
        """None if the matrix must be written out after all."""
        weights, x = values[0], values[count]
        if any(0 in value.shape for value in values[: count + 1]):
            return None
        if factor.key == "eye":
            return x.like(x.data)
        columns = x.data[..., None] if x.rank == 1 else x.data if factor.on_left else x.data.mT
        if factor.key == "diag":
            result = weights.data[..., None] * columns
        elif layout := _layout(weights.rank - 2, values[1:count]):
            result = _convolve(weights, *layout, columns, transposed=factor.transposed == factor.on_left)
        else:
            return None
        return x.like(result[..., 0] if x.rank == 1 else result if factor.on_left else result.mT)

    def scale(node: Node, result: Value, *values: Value) -> Array:
        x = values[count]
        return x.cancelled if factor.key == "eye" else rules.of_products(node, result, values[0], x)

    def cost(node: Node, shape: Shape, values: Sequence[Value]) -> tuple[Shape, int]:
        return max(shape, values[count].shape, key=math.prod), 1 + math.prod(values[0].shape[1:]) // 2

    return rules.Rule(multiply, scale, cost, shows_overflow=True)


def _layout(dims: int, operands: Sequence[Value]) -> tuple[Shape, Array | None] | None:
    """The lengths of the grid and the pooling matrix, if they fit."""
    grid = tuple(int(length.data.reshape(-1)[0]) for length in operands[:dims])
    pooling = operands[dims].data[..., None, :, :] if operands[dims:] else None
    return (grid, pooling) if min(grid) > 0 and (pooling is None or pooling.shape[-2] == math.prod(grid)) else None


@functools.lru_cache(maxsize=64)
def _shifts(backend: Backend, grid: Shape, window: Shape, sign: int, apart: bool) -> Array:
    """For each tap and each place, the place moved by the tap. With `apart`, each tap has a signal of its own."""
    places, taps = (np.indices(lengths).reshape(len(grid), -1) for lengths in (grid, window))
    moved = np.ravel_multi_index(tuple(places[:, None, :] + sign * taps[:, :, None]), grid, mode="wrap")
    moved += apart * math.prod(grid) * np.arange(len(moved))[:, None]
    return backend.xp.asarray(moved.ravel(), device=backend.device)


def _regroup(array: Array, axes: int, *shape: int) -> Array:
    """Reshape the last axes."""
    return array.reshape((*array.shape[:-axes], *shape))


def _convolve(taps: Value, grid: Shape, pooling: Array | None, columns: Array, transposed: bool) -> Array:
    """One matrix product for all taps. The shifts are made on the side that has fewer channels."""
    xp, window, m, samples = taps.xp, taps.shape[2:], math.prod(grid), columns.shape[-1]
    weights = _regroup(taps.data, len(window), -1)
    weights = xp.moveaxis(weights, -3, -2) if transposed else weights
    outputs, inputs, count = weights.shape[-3:]
    signals = _regroup(columns, 2, inputs, -1, samples)
    if pooling is not None and not transposed:
        signals = pooling @ signals
    shifts = _shifts(taps.backend, grid, window, 1 if transposed else -1, outputs < inputs)
    if outputs < inputs:
        by_tap = _regroup(weights.mT, 3, outputs * count, inputs) @ _regroup(signals, 2, -1)
        moved = xp.take(_regroup(by_tap, 2, outputs, count * m, samples), shifts, axis=-2)
        result = xp.sum(_regroup(moved, 2, count, m, samples), axis=-3)
    else:
        patches = _regroup(xp.take(signals, shifts, axis=-2), 3, inputs * count, -1)
        result = _regroup(_regroup(weights, 2, -1) @ patches, 1, m, samples)
    if pooling is not None and transposed:
        result = pooling.mT @ result
    return _regroup(result, 3, -1, samples)


def taps_gradient(node: Node, shape: Shape, left: Value, right: Value, *layer: Value) -> Value | None:
    """The gradient of `trace(left.T @ matrix @ right)` in the taps of a layer's matrix."""
    if (layout := _layout(len(shape) - 2, layer)) is None:
        return None
    xp, (grid, pooling), samples = left.xp, layout, left.shape[1]
    few, many = (_regroup(x.data, 2, channels, -1, samples) for x, channels in ((left, shape[0]), (right, shape[1])))
    many = many if pooling is None else pooling @ many
    swap = shape[1] < shape[0]
    few, many = (many, few) if swap else (few, many)
    patches = xp.take(few, _shifts(left.backend, grid, shape[2:], -1 if swap else 1, False), axis=-2)
    sums = _regroup(patches, 3, -1, math.prod(grid) * samples) @ _regroup(many, 2, -1).mT
    sums = _regroup(sums, 2, min(shape[:2]), -1, max(shape[:2])).mT
    return left.like(_regroup(xp.moveaxis(sums, -3, -2) if swap else sums, 1, *shape[2:]), len(shape))
