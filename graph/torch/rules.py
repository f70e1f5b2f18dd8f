"""The rules that turn each of PyTorch's operations into a node with its incoming edges.

A rule gives the linear part. The bias is whatever PyTorch computes from zeros, and an operation that only moves
entries is run on their positions, so that neither is described here a second time.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.fx.node import map_aggregate

from lemmata.graph.torch.layers import AxisMap, Convolution, Floats, MaxPool, Shape, Step
from lemmata.graph.torch.windows import AxisWeights, even_windows, gathering, interpolation, separable, windows
from lemmata.language.core.errors import SpecError
from lemmata.language.core.literals import exact


class NotImportableError(Exception):
    """This use of an operation has no place in a network. The message says why."""


@dataclass(frozen=True)
class Signal:
    """A tensor that depends on the input: a node's value under some shape."""

    node: str
    shape: Shape

    @property
    def width(self) -> int:
        return math.prod(self.shape)

    def positions(self) -> Any:
        return np.arange(self.width).reshape(self.shape)


class Inflow(NamedTuple):
    """What one operation adds to the graph: the edges into its node, each with its map."""

    edges: Sequence[tuple[Signal, Step | None]]
    slope: Fraction | None = None  # of its ReLU, if it has one


@dataclass(frozen=True)
class Call:
    """One of PyTorch's operations, with its arguments by name."""

    op: Any
    arguments: Mapping[str, Any]
    output: int | None = None  # which one, if it has several

    def __getitem__(self, name: str) -> Any:
        return self.arguments.get(name)

    @property
    def name(self) -> str:
        return str(self.op.overloadpacket.__name__)

    @cached_property
    def signals(self) -> list[Signal]:
        found: list[Any] = []
        map_aggregate(list(self.arguments.values()), found.append)
        return list(dict.fromkeys(item for item in found if isinstance(item, Signal)))

    def run(self, values: Mapping[Signal, Any]) -> Floats:
        """PyTorch's result with these values for some signals, and zeros for the others."""

        def filled(item: Any) -> Any:
            if not isinstance(item, Signal):
                return item
            return torch.tensor(values[item] if item in values else np.zeros(item.shape), dtype=torch.float64)

        result = self.op(**{name: map_aggregate(item, filled) for name, item in self.arguments.items()})
        return np.asarray((result if self.output is None else result[self.output]).double().numpy())

    @cached_property
    def bias(self) -> Floats:
        bias = self.run({})
        if not np.isfinite(bias).all():
            raise NotImportableError("it has a weight or a constant that is not finite")
        return bias

    @property
    def shape(self) -> Shape:
        return self.bias.shape

    def operand(self) -> Signal:
        """The first argument, which must be the only one that depends on the input."""
        first, *others = self.arguments.values()
        if not isinstance(first, Signal) or any(isinstance(other, Signal) for other in others):
            raise NotImportableError("its weights depend on the input")
        return first

    def sides(self, name: str, count: int) -> list[int]:
        """An argument that is given for each side of an image, or once for all."""
        return np.broadcast_to(self[name], count).tolist()  # type: ignore[no-any-return]


Rule = Callable[[Call], Inflow]
RULES: dict[str, Rule] = {}


def _rule(names: str) -> Callable[[Rule], None]:
    return lambda rule: RULES.update(dict.fromkeys(names.split(), rule))


def _written(number: float) -> Fraction:
    """A number in the module's code, read as a spec would read it: 0.1 is a tenth."""
    try:
        return Fraction(exact(number))
    except SpecError:
        return Fraction(number)


@_rule("""
    alias channel_shuffle cat clone concat concatenate constant_pad_nd copy detach expand fill flip hstack index
    index_select narrow pad permute pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d repeat
    repeat_interleave replication_pad1d replication_pad2d roll select select_scatter slice slice_scatter split
    split_with_sizes squeeze stack t tile transpose type_as unbind unsqueeze upsample_nearest1d upsample_nearest2d
    upsample_nearest3d view vstack _to_copy _unsafe_view _upsample_nearest_exact1d _upsample_nearest_exact2d
""")
def _move(call: Call) -> Inflow:
    if call.op is torch.ops.aten.view.dtype:
        raise NotImportableError("it reads a number's bits as another type")
    if call.name in ("_to_copy", "type_as") and isinstance(call["self"], Signal):
        return Inflow([(call["self"], None)])
    moved = {x: (call.run({x: x.positions() + 1}) - call.bias).astype(np.int64) - 1 for x in call.signals}
    return Inflow([(x, gathering(sources, x.width)) for x, sources in moved.items() if np.any(sources >= 0)])


def _scaled(call: Call, x: Signal, factor: Any, *, divide: bool = False) -> tuple[Signal, AxisMap | None]:
    if isinstance(factor, Signal):
        raise NotImportableError("both operands depend on the input, so it is not piecewise linear")
    if isinstance(factor, torch.Tensor):
        above, below = factor.double().numpy(), np.ones(())
    else:
        above, below = (np.array(float(n)) for n in _written(factor).as_integer_ratio())
    sources = np.broadcast_to(x.positions(), call.shape)
    return x, gathering(sources, x.width, *((below, above) if divide else (above, below)))


@_rule("add sub rsub neg")
def _add(call: Call) -> Inflow:
    alpha = call.arguments.get("alpha", 1)
    factors = {"add": (1, alpha), "sub": (1, -alpha), "rsub": (-alpha, 1), "neg": (-1, 0)}[call.name]
    terms = zip((call["self"], call["other"]), factors, strict=True)
    return Inflow([_scaled(call, x, factor) for x, factor in terms if isinstance(x, Signal)])


@_rule("mul")
def _multiply(call: Call) -> Inflow:
    x, factor = sorted((call["self"], call["other"]), key=lambda operand: not isinstance(operand, Signal))
    return Inflow([_scaled(call, x, factor)])


@_rule("div")
def _divide(call: Call) -> Inflow:
    if isinstance(call["other"], Signal) or call["rounding_mode"]:
        raise NotImportableError("only an unrounded division by a constant is linear")
    return Inflow([_scaled(call, call["self"], call["other"], divide=True)])


@_rule("batch_norm native_batch_norm _native_batch_norm_legit_no_training")
def _batch_norm(call: Call) -> Inflow:
    if call["training"]:
        raise NotImportableError(BATCH_STATISTICS)
    x, gain = call.operand(), 1 if call["weight"] is None else call["weight"]
    scale = gain / torch.sqrt(call["running_var"] + call["eps"])
    return Inflow([_scaled(call, x, scale.reshape(-1, *[1] * (len(x.shape) - 2)))])


@_rule("relu leaky_relu")
def _relu(call: Call) -> Inflow:
    return Inflow([(call.operand(), None)], _written(call["negative_slope"] or 0))


@_rule("clamp clip clamp_min threshold maximum max")
def _relu_by_another_name(call: Call) -> Inflow:
    x, *bounds = sorted(call.arguments.values(), key=lambda operand: not isinstance(operand, Signal))
    pairwise = "dim" not in call.arguments and bounds and call["max"] is None and not isinstance(call["min"], Signal)
    if not pairwise or any(isinstance(b, Signal) or np.any(np.asarray(b)) for b in bounds):
        raise NotImportableError("it is covered only as a ReLU, with 0 as its one bound")
    return Inflow([_scaled(call, x, 1)], Fraction(0))


@_rule("linear matmul mm mv dot")
def _product(call: Call) -> Inflow:
    left, right = (call.operand(), call["weight"].t()) if call.name == "linear" else call.arguments.values()
    x, weights = (left, right) if isinstance(left, Signal) else (right, left)
    if isinstance(weights, Signal) or weights.ndim > 2:
        raise NotImportableError("one of its operands must be a constant matrix or vector")
    matrix = np.atleast_2d(weights.numpy().T if x is left else weights.numpy())
    inner = x.shape[-1] if x is not left and x.shape[1:] else 1
    return Inflow([(x, AxisMap(x.width // (matrix.shape[1] * inner), matrix, inner, np.ones(len(matrix))))])


@_rule("conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution")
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


@_rule("""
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
    assert not isinstance(means.weights, np.ndarray)
    return Inflow([(call.operand(), MaxPool(means.outer, means.weights) if "max" in call.name else means)])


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


@_rule("mean sum")
def _reduce(call: Call) -> Inflow:
    x = call.operand()
    shape = x.shape or (1,)
    axes = sorted(axis % len(shape) for axis in call["dim"] or range(len(shape)))
    sides = [even_windows(shape[k], 1 if k in axes else shape[k]) for k in range(axes[0], axes[-1] + 1)]
    step = separable(shape, axes[0], sides)
    if call.name == "sum":
        step.divisors[:] = 1
    return Inflow([(x, step)])


@_rule("upsample_linear1d upsample_bilinear2d upsample_trilinear3d")
def _interpolate(call: Call) -> Inflow:
    lengths = _lengths(call)
    scales = call["scale_factors"] or [None] * len(lengths)
    sides = [interpolation(*pair, scale, call["align_corners"]) for pair, scale in zip(lengths, scales, strict=True)]
    return Inflow([(call.operand(), _on_last_axes(call, sides))])


BATCH_STATISTICS = "it normalises by the statistics of the batch, which is not piecewise linear"
# Of these, only the shape of the argument matters.
SHAPE_ONLY = ("empty_like", "full_like", "new_empty", "new_full", "new_ones", "new_zeros", "ones_like", "zeros_like")
