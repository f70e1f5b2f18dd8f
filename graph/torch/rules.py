"""The rules that turn each of PyTorch's linear operations and poolings into a node with its incoming edges.

A rule gives the linear part. The bias is whatever PyTorch computes from zeros, and an operation that only moves
entries is run on their positions, so that neither is described here a second time.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse

from lemmata.graph.torch.calls import Call, Inflow, NotImportableError, Rules, Signal, written
from lemmata.graph.torch.layers import AxisMap, Convolution, Floats, MaxPool
from lemmata.graph.torch.windows import AxisWeights, even_windows, gathering, interpolation, separable, windows
from lemmata.language.core.limits import MOST_ENTRIES

RULES = Rules()


@RULES.add("""
    alias channel_shuffle cat clone concat concatenate constant_pad_nd copy detach expand fill flip hstack index
    index_select narrow pad permute pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d repeat
    repeat_interleave replication_pad1d replication_pad2d roll select select_scatter slice slice_scatter split
    split_with_sizes squeeze stack t tile transpose type_as unbind unsqueeze upsample_nearest1d upsample_nearest2d
    upsample_nearest3d view vstack _to_copy _unsafe_view _upsample_nearest_exact1d _upsample_nearest_exact2d
    _upsample_nearest_exact3d diagonal gather im2col masked_fill reflection_pad3d replication_pad3d
    tril triu unfold where
""")
def _move(call: Call) -> Inflow:
    if call.op is torch.ops.aten.view.dtype:
        raise NotImportableError("it reads a number's bits as another type")
    if call.name in ("_to_copy", "type_as") and isinstance(call["self"], Signal):
        return Inflow([(call["self"], None)])
    moved = {x: (call.run({x: x.positions() + 1}) - call.bias).astype(np.int64) - 1 for x in call.signals}
    return Inflow([(x, gathering(sources, x.width)) for x, sources in moved.items() if np.any(sources >= 0)])


def scaled(call: Call, x: Signal, factor: Any, *, divide: bool = False) -> tuple[Signal, AxisMap | None]:
    if isinstance(factor, Signal):
        raise NotImportableError("both operands depend on the input, so it is not piecewise linear")
    if isinstance(factor, torch.Tensor):
        above, below = factor.double().numpy(), np.ones(())
    else:
        above, below = (np.array(float(n)) for n in written(factor).as_integer_ratio())
    sources = np.broadcast_to(x.positions(), call.shape)
    return x, gathering(sources, x.width, *((below, above) if divide else (above, below)))


@RULES.add("add sub rsub neg")
def _add(call: Call) -> Inflow:
    alpha = call.arguments.get("alpha", 1)
    factors = {"add": (1, alpha), "sub": (1, -alpha), "rsub": (-alpha, 1), "neg": (-1, 0)}[call.name]
    terms = zip((call["self"], call["other"]), factors, strict=True)
    return Inflow([scaled(call, x, factor) for x, factor in terms if isinstance(x, Signal)])


@RULES.add("mul")
def _multiply(call: Call) -> Inflow:
    x, factor = sorted((call["self"], call["other"]), key=lambda operand: not isinstance(operand, Signal))
    return Inflow([scaled(call, x, factor)])


@RULES.add("div")
def _divide(call: Call) -> Inflow:
    if isinstance(call["other"], Signal) or call["rounding_mode"]:
        raise NotImportableError("only an unrounded division by a constant is linear")
    return Inflow([scaled(call, call["self"], call["other"], divide=True)])


@RULES.add("batch_norm native_batch_norm _native_batch_norm_legit_no_training instance_norm")
def _batch_norm(call: Call) -> Inflow:
    if call["training"] or call["use_input_stats"] or call.output:
        raise NotImportableError("it uses the statistics of its input")
    x, gain = call.operand(), 1 if call["weight"] is None else call["weight"]
    scale = gain / torch.sqrt(call["running_var"] + call["eps"])
    return Inflow([scaled(call, x, scale.reshape(-1, *[1] * (len(x.shape) - 2)))])


@RULES.add("linear matmul bmm mm mv dot")
def _product(call: Call) -> Inflow:
    left, right = (call.operand(), call["weight"].t()) if call.name == "linear" else call.arguments.values()
    x, weights = (left, right) if isinstance(left, Signal) else (right, left)
    if isinstance(weights, Signal):
        raise NotImportableError("both operands depend on the input")
    if weights.ndim > 2 and math.prod(weights.shape[:-2]) > 1:
        return Inflow([(x, _batched(x, weights.numpy(), on_the_left=x is left))])
    weights = weights.reshape(weights.shape[-2:])
    matrix = np.atleast_2d(weights.numpy().T if x is left else weights.numpy())
    inner = x.shape[-1] if x is not left and x.shape[1:] else 1
    return Inflow([(x, AxisMap(x.width // (matrix.shape[1] * inner), matrix, inner, np.ones(len(matrix))))])


def _batched(x: Signal, weights: Floats, *, on_the_left: bool) -> AxisMap:
    """The product with a stack of different matrices."""
    if len(x.shape) < 2 or x.width * max(weights.shape[-2:]) > MOST_ENTRIES:
        raise NotImportableError("a product with a stack of matrices must be small, and not with a vector")
    left, right = (x.positions(), weights) if on_the_left else (weights, x.positions())
    pair = np.broadcast_arrays(left[..., None, :], right.swapaxes(-1, -2)[..., None, :, :])
    columns, numbers = (each.ravel() for each in (pair if on_the_left else pair[::-1]))
    starts = np.arange(0, len(columns) + 1, left.shape[-1])
    matrix = sparse.csr_array((numbers, columns, starts), shape=(len(starts) - 1, x.width))
    return AxisMap(1, matrix, 1, np.ones(len(starts) - 1))


@RULES.add("conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution")
def _convolution(call: Call) -> Inflow:
    x, weights = call.operand(), call["weight"].contiguous().numpy()
    count, transposed = weights.ndim - 2, "transpose" in call.name or bool(call["transposed"])
    stride, dilation = call.sides("stride", count), call.sides("dilation", count)
    if isinstance(call["padding"], str):
        reaches = [spacing * (taps - 1) for spacing, taps in zip(dilation, weights.shape[2:], strict=True)]
        padding = [reach // 2 if call["padding"] == "same" else 0 for reach in reaches]
    else:
        padding = call.sides("padding", count)
    fine, coarse = ((1, *shape)[-weights.ndim :] for shape in (x.shape, call.shape)[:: -1 if transposed else 1])
    return Inflow([(x, Convolution(weights, fine, coarse, stride, dilation, padding, call["groups"], transposed))])


def _lengths(call: Call) -> list[tuple[int, int]]:
    """Before and after, for each side that an operation named `...1d`, `...2d` or `...3d` acts on."""
    count = int(call.name.removesuffix("_with_indices")[-2])
    return list(zip(call.operand().shape[-count:], call.shape[-count:], strict=True))


def _on_last_axes(call: Call, sides: Sequence[AxisWeights]) -> AxisMap:
    return separable(call.operand().shape, len(call.shape) - len(sides), sides)


@RULES.add("""
    avg_pool1d avg_pool2d avg_pool3d adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d
    max_pool1d max_pool2d max_pool3d adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d
    max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices
""")
def _pool(call: Call) -> Inflow:
    lengths, adaptive = _lengths(call), call.name.startswith("adaptive")
    sides = [even_windows(*pair) if adaptive else _sliding(call, lengths, k) for k, pair in enumerate(lengths)]
    means = _on_last_axes(call, sides)
    if call["divisor_override"]:
        means.divisors[:] = call["divisor_override"]
    return Inflow([(call.operand(), _largest(means) if "max" in call.name else means)])


def _sliding(call: Call, lengths: Sequence[tuple[int, int]], k: int) -> AxisWeights:
    def read(name: str, absent: int) -> int:
        return call.sides(name, len(lengths))[k] if call[name] else absent

    (length, count), taps = lengths[k], read("kernel_size", 1)
    padding, dilation = read("padding", 0), read("dilation", 1)
    starts = np.arange(count) * read("stride", taps) - padding
    stops = starts + taps * dilation
    side = windows(length, starts, stops, dilation)
    if call["count_include_pad"]:
        side.divisors[:] = np.minimum(stops, length + padding) - starts
    return side


@RULES.add("mean sum amax max")
def _reduce(call: Call) -> Inflow:
    if call["other"] is not None:
        raise NotImportableError("it compares two tensors")
    x = call.operand()
    shape = x.shape or (1,)
    listed = [call["dim"]] if isinstance(call["dim"], int) else call["dim"] or range(len(shape))
    axes, largest = sorted(axis % len(shape) for axis in listed), "max" in call.name
    beyond = len(shape) if largest else axes[-1] + 1
    sides = [even_windows(shape[k], 1 if k in axes else shape[k]) for k in range(axes[0], beyond)]
    step = separable(shape, axes[0], sides)
    if call.name == "sum":
        step.divisors[:] = 1
    return Inflow([(x, _largest(step) if largest else step)])


def _largest(means: AxisMap) -> MaxPool:
    """The maxima over the same windows."""
    assert not isinstance(means.weights, np.ndarray)
    return MaxPool(means.outer, means.weights)


@RULES.add("upsample_linear1d upsample_bilinear2d upsample_trilinear3d")
def _interpolate(call: Call) -> Inflow:
    lengths = _lengths(call)
    scales = call["scale_factors"] or [None] * len(lengths)
    sides = [interpolation(*pair, scale, call["align_corners"]) for pair, scale in zip(lengths, scales, strict=True)]
    return Inflow([(call.operand(), _on_last_axes(call, sides))])
