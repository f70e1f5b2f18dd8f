"""The rules for piecewise-linear activations. Each is imported exactly, so claims can speak of it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch

from lemmata.graph.torch.calls import Call, Inflow, NotImportableError, Rules, Signal, written
from lemmata.graph.torch.layers import Diagonal, Floats, Selection, Shape, Values, bias_vector, repeating
from lemmata.graph.torch.rules import scaled
from lemmata.graph.widths import Affine
from lemmata.language.core.expr import Expr, expr
from lemmata.language.vocabulary.arrays import diag, ones
from lemmata.language.vocabulary.entrywise import mask, relu

Number: TypeAlias = Fraction | int | Floats  # one for all entries, or an array that broadcasts to them

RULES = Rules()


class Knot(NamedTuple):
    """Where a new piece starts."""

    at: Number
    slope: Number
    closed: bool = False  # the new piece has the knot itself; each rule follows PyTorch's derivative in this
    jump: Fraction | int = 0


@dataclass(frozen=True, eq=False)
class Piecewise(Selection):
    """A function of each entry: the line `slope * x + start` up to the first of its knots, which are in order."""

    shape: Shape
    slope: Number
    start: Number
    knots: Sequence[Knot]

    def at(self, x: Floats, values: Values) -> Diagonal:
        x, before = x.reshape(self.shape), np.asarray(self.slope, float)
        slopes, shifts = before, np.asarray(self.start, float)
        for knot in self.knots:
            at, slope, jump = (np.asarray(number, float) for number in (knot.at, knot.slope, knot.jump))
            beyond = x >= at if knot.closed else x > at
            slopes, shifts = np.where(beyond, slope, slopes), shifts + beyond * (jump - (slope - before) * at)
            before = slope
        return Diagonal.over(self.shape, slopes, shifts)

    def value(self, x: Expr) -> Expr:
        total = self._exact(self.slope) * x + self._exact(self.start)
        for at, bend, jump, beyond in self._changes(x):
            total += bend * relu(x - at)
            total = total if jump is None else total + jump * beyond
        return total

    def matrix(self, x: Expr) -> Affine:
        slopes, shifts = (self._exact(number) * ones(math.prod(self.shape)) for number in (self.slope, self.start))
        for at, bend, jump, beyond in self._changes(x):
            slopes, shifts = slopes + bend * beyond, shifts + ((0 if jump is None else jump) - bend * at) * beyond
        return Affine(diag(slopes), shifts)

    def _changes(self, x: Expr) -> list[tuple[Expr, Expr, Expr | None, Expr]]:
        """For each knot: its place, the change of slope, the jump if it has one, and 1 for each entry beyond it."""
        changes, before = [], self._exact(self.slope)
        for knot in self.knots:
            at, slope = self._exact(knot.at), self._exact(knot.slope)
            jump = self._exact(knot.jump) if knot.jump else None
            changes.append((at, slope - before, jump, 1 - mask(at - x) if knot.closed else mask(x - at)))
            before = slope
        return changes

    def _exact(self, number: Number) -> Expr:
        if isinstance(number, np.ndarray):
            return bias_vector(repeating(np.broadcast_to(number, self.shape)))
        return expr(number)


def _piecewise(x: Signal, slope: Number, start: Number, *knots: Knot) -> Inflow:
    return Inflow([(x, Piecewise(x.shape, slope, start, knots))])


def _number(given: Any) -> Number:
    if not isinstance(given, torch.Tensor):
        return written(given)
    if not given.isfinite().all():
        raise NotImportableError("it has a weight or a constant that is not finite")
    return Fraction(given.item()) if given.numel() == 1 else given.double().numpy()


@RULES.add("relu leaky_relu")
def _relu(call: Call) -> Inflow:
    return Inflow([(call.operand(), None)], written(call["negative_slope"] or 0))


@RULES.add("rrelu rrelu_with_noise_functional")
def _relu_with_a_mean_slope(call: Call) -> Inflow:
    if call.output:
        raise NotImportableError("its noise is used as a value")
    return Inflow([(call["self"], None)], (written(call["lower"]) + written(call["upper"])) / 2)


@RULES.add("prelu _prelu_kernel")
def _prelu(call: Call) -> Inflow:
    x, slopes = call.operand(), _number(call["weight"])
    if not isinstance(slopes, np.ndarray):
        return Inflow([(x, None)], Fraction(slopes))
    return _piecewise(x, slopes.reshape(-1, *[1] * (len(x.shape) - 2)), 0, Knot(0, 1))


def _is_infinite(bound: Any, sign: int) -> bool:
    return isinstance(bound, float) and bound == sign * math.inf


def _clamped(call: Call, x: Signal, least: Any, most: Any, *, closed: bool) -> Inflow:
    """`closed` says whether the bounds belong to the piece of slope 1."""
    low: Any = None if least is None or _is_infinite(least, -1) else _number(least)
    high: Any = None if most is None or _is_infinite(most, 1) else _number(most)
    if high is None and not np.any(low):
        return Inflow([scaled(call, x, 1)], None if low is None else Fraction(0))
    if low is not None and high is not None and np.any(low > high if closed else low >= high):
        raise NotImportableError("its lower bound is not below its upper one")
    knots = [knot for knot in (Knot(low, 1, closed), Knot(high, 0, not closed)) if knot.at is not None]
    step = Piecewise(call.shape, int(low is None), 0 if low is None else low, knots)
    return Inflow([(x if x.shape == call.shape else Inflow([scaled(call, x, 1)]), step)])


@RULES.add("clamp clip clamp_min clamp_max")
def _clamp(call: Call) -> Inflow:
    return _clamped(call, call.operand(), call["min"], call["max"], closed=True)


@RULES.add("hardtanh relu6")
def _hardtanh(call: Call) -> Inflow:
    bounds = (0, 6) if call.name == "relu6" else (call["min_val"], call["max_val"])
    return _clamped(call, call.operand(), *bounds, closed=False)


@RULES.add("maximum minimum max min")
def _larger_or_smaller(call: Call) -> Inflow:
    if call["other"] is None:
        raise NotImportableError("of the extremes along an axis, only the largest is covered")
    x, other = sorted((call["self"], call["other"]), key=lambda operand: not isinstance(operand, Signal))
    sign = 1 if call.name.startswith("max") else -1
    if not isinstance(other, Signal):
        return _clamped(call, x, *(other, None)[::sign], closed=False)
    excess = Inflow([scaled(call, other, sign), scaled(call, x, -sign)], Fraction(0))
    return Inflow([scaled(call, x, 1), (excess, None if sign > 0 else Piecewise(call.shape, -1, 0, []))])


@RULES.add("hardsigmoid")
def _hardsigmoid(call: Call) -> Inflow:
    return _piecewise(call.operand(), 0, 0, Knot(-3, Fraction(1, 6)), Knot(3, 0, closed=True))


@RULES.add("abs absolute")
def _absolute(call: Call) -> Inflow:
    return _piecewise(call.operand(), -1, 0, Knot(0, 0, closed=True), Knot(0, 1))


@RULES.add("threshold")
def _threshold(call: Call) -> Inflow:
    x, at, below = call.operand(), written(call["threshold"]), written(call["value"])
    return _piecewise(x, 0, below, Knot(at, 1, jump=at - below)) if at or below else Inflow([(x, None)], Fraction(0))
