"""The rules for operations that are affine only once their statistics, gates or weights are frozen at an input.

What is frozen gives the right value at that input alone, and not the right derivative. So claims are refused.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import torch

from lemmata.graph.torch.calls import Call, Coefficient, Inflow, NotImportableError, Role, Rules, Signal, Varying
from lemmata.graph.torch.layers import Diagonal, Floats, Frozen, Shape, Values
from lemmata.graph.torch.program import Derivative

STATISTICS, GATES, ATTENTION, FACTORS, POSITIONS = "statistics", "gates", "attention weights", "factors", "positions"
PRODUCTS = ("matmul", "bmm", "mm", "mv")
RULES = Rules()


@dataclass(frozen=True, eq=False)
class Normalisation(Frozen):
    call: Call

    def at(self, x: Floats, values: Values) -> Diagonal:
        call, shape = self.call, self.call.operand().shape
        grouped: Shape
        axes: Shape
        if call["normalized_shape"]:
            grouped, axes, spread = (-1, math.prod(call["normalized_shape"])), (1,), call["normalized_shape"]
        else:
            grouped = (shape[0], call["num_groups"] or shape[1], -1)
            axes, spread = (0, 2) if "batch" in call.name else (2,), (-1, *[1] * (len(shape) - 2))
        groups = x.reshape(grouped)
        mean = groups.mean(axes, keepdims=True) * (call.name != "rms_norm")
        variance = np.square(groups - mean).mean(axes, keepdims=True)
        scale = (variance + call["eps"]) ** -0.5
        mean, scale = (np.broadcast_to(each, groups.shape).reshape(shape) for each in (mean, scale))
        if call["weight"] is not None:
            scale = scale * call["weight"].numpy().reshape(spread)
        bias = 0 if call["bias"] is None else call["bias"].numpy().reshape(spread)
        return Diagonal.over(shape, scale, bias - scale * mean)


@RULES.add("""
    layer_norm rms_norm group_norm instance_norm batch_norm native_batch_norm _native_batch_norm_legit
    _native_batch_norm_legit_functional
""")
def _normalise(call: Call) -> Inflow:
    if call.output or False in (call["training"], call["use_input_stats"]):
        raise NotImportableError("its statistics are used as values")
    return Inflow([(call.operand(), Normalisation(STATISTICS, call))])


@dataclass(frozen=True, eq=False)
class Gate(Frozen):
    """A function of each entry, as f(0) + g·x. For SiLU the gate g is the sigmoid, and for GELU the normal CDF."""

    call: Call

    def at(self, x: Floats, values: Values) -> Diagonal:
        at_zero = Derivative(lambda point: self.call.evaluate([point]), np.zeros(1))
        [start], rise = at_zero.shift, self.call.evaluate([torch.tensor(x)]).numpy() - at_zero.shift
        near = abs(x) <= (1e-8 if start else 0)  # where the quotient would be rounding error
        gates = np.where(near, at_zero.apply(np.ones((1, 1)))[0], rise / np.where(near, 1, x))
        return Diagonal.over(x.shape, gates, start)


@RULES.add("silu gelu mish hardswish elu selu celu softplus log_sigmoid sigmoid tanh erf square pow")
def _gate(call: Call) -> Inflow:
    if call.name == "pow" and not (isinstance(call["exponent"], int | float) and call["exponent"] >= 1):
        raise NotImportableError("only a constant power of at least 1 is a gate")
    return Inflow([(call.operand(), Gate(GATES, call))])


@dataclass(frozen=True, eq=False)
class Partial(Frozen):
    """An operation as a function of one argument, in which it is affine. Others are frozen, or else zero."""

    call: Call
    operand: int  # a position in `call.varying`
    zeros: tuple[int, ...] = ()  # the arguments that have edges of their own

    @property
    def reads(self) -> list[str]:
        return [x.source for k, x in enumerate(self.call.varying) if k != self.operand and k not in self.zeros]

    def at(self, x: Floats, values: Values) -> Derivative:
        given = [
            torch.zeros(each.shape, dtype=torch.float64) if k in (self.operand, *self.zeros) else values[each.source]
            for k, each in enumerate(self.call.varying)
        ]
        before, after = given[: self.operand], given[self.operand + 1 :]
        return Derivative(lambda point: self.call.evaluate([*before, point, *after]), given[self.operand].numpy())


def _affine_in(call: Call, kind: str, *operands: int) -> Inflow:
    tails = {k: x for k in operands if isinstance(x := call.varying[k], Signal)}
    if not tails or len(tails) < len(operands):
        raise NotImportableError("it is not linear in a value that the network carries")
    return Inflow([(x, Partial(kind, call, k, tuple(j for j in tails if j != k))) for k, x in tails.items()])


def _positions(call: Call, *names: str) -> list[int]:
    """Where these arguments stand in `call.varying`, if they do. For operations without lists of tensors."""
    varying = [name for name, item in call.arguments.items() if isinstance(item, Varying)]
    return [k for k, name in enumerate(varying) if name in names]


@RULES.add("mul")
def _gated(call: Call) -> Inflow:
    def likeness_to_a_gate(k: int) -> tuple[bool, bool, int, Role, int]:
        x = call.varying[k]
        return isinstance(x, Coefficient), x.role >= Role.SQUASHED, -x.width, x.role, k

    if len(call.varying) < 2:
        raise NotImportableError("it has a weight or a constant that is not finite")
    operand, gate = sorted((0, 1), key=likeness_to_a_gate)
    kinds = {Role.LINEAR: FACTORS, Role.WEIGHTS: ATTENTION}
    return _affine_in(call, kinds.get(call.varying[gate].role, GATES), operand)


@RULES.add("div")
def _divided(call: Call) -> Inflow:
    if call["rounding_mode"] or len(call.varying) < 2:
        raise NotImportableError("only an unrounded division of a value that the network carries is linear")
    return _affine_in(call, FACTORS, 0)


@RULES.add("where masked_fill")
def _chosen(call: Call) -> Inflow:
    return _affine_in(call, GATES, *_positions(call, "self", "other", "value"))


@RULES.add("max_unpool2d max_unpool3d gather index index_put grid_sampler")
def _moved(call: Call) -> Inflow:
    first, *_ = call.arguments.values()
    if not isinstance(first, Signal) or not call.varying[1:] or isinstance(call["values"], Varying):
        raise NotImportableError("it is covered only for positions that depend on the input")
    return _affine_in(call, POSITIONS, 0)


@RULES.add("scaled_dot_product_attention")
def _attention(call: Call) -> Inflow:
    return _affine_in(call, ATTENTION, *_positions(call, "value"))


@RULES.add(" ".join(PRODUCTS))
def _weighted(call: Call) -> Inflow:
    carried = [k for k, x in enumerate(call.varying) if isinstance(x, Signal)]
    if len(carried) != 1 or len(call.varying) < 2:
        raise NotImportableError("one operand must be a constant that is not too large, or else attention weights")
    return _affine_in(call, ATTENTION if any(x.role is Role.WEIGHTS for x in call.varying) else FACTORS, *carried)


@RULES.add("add sub")
def _with_attention_over_constants(call: Call) -> Inflow:
    carried = [k for k, x in enumerate(call.varying) if x.role is not Role.ATTENDED]
    if len(call.varying) < 2 or len(carried) != 1:
        raise NotImportableError("one of its terms is not finite, or is no value that the network carries")
    return _affine_in(call, ATTENTION, *carried)


def role_of(call: Call) -> Role:
    """Of an operation's result. The trace knows which others are activations."""
    inherited = min(x.role for x in call.varying)
    if call.name in ("sigmoid", "tanh", "erf", "hardsigmoid"):
        return Role.SQUASHED
    if call.name in ("softmax", "_softmax", "_safe_softmax"):
        return Role.WEIGHTS
    if call.name == "scaled_dot_product_attention":
        return Role.LINEAR if isinstance(call["value"], Varying) else Role.ATTENDED
    if call.name in PRODUCTS and inherited is Role.WEIGHTS and not call.varying[1:]:
        return Role.ATTENDED
    return Role.LINEAR if call["weight"] is not None and inherited is not Role.ATTENDED else inherited
