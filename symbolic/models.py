"""Simple functions and sets for the crosscheck, whose classes and minimisers are known without a solver.

Every answer is exact. None says that a model does not tell.
"""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from lemmata.language.core.construct import const
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import Node
from lemmata.language.functions.application import abstraction
from lemmata.language.functions.sets import box
from lemmata.language.vocabulary.arrays import total
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise
from lemmata.symbolic.kernel.evaluate.linalg import array, flat
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Number

Shape: TypeAlias = tuple[int, ...]
Constants: TypeAlias = Mapping[str, Sequence[Number]]  # those of the classes that a function should be in, by key


def _drawn(shape: Shape, draw: random.Random, choices: Sequence[Number]) -> Value:
    return array((fmpq(draw.choice(choices)) for _ in range(math.prod(shape))), shape)[()]


def _term(x: Value) -> Expr:
    return expr(entrywise(lambda q: Fraction(str(q)), x))


def _sign(x: Number) -> int:
    return int(x > 0) - int(x < 0)


@dataclass(frozen=True, eq=False)
class Box:
    low: Value
    high: Value

    @staticmethod
    def drawn(shape: Shape, draw: random.Random) -> Box:
        low = _drawn(shape, draw, [-2, -1, 0, fmpq(1, 2)])
        return Box(low, low + _drawn(shape, draw, [1, 2]))

    def call(self, x: Value, order: int) -> Value:
        return None if order else entrywise(lambda a, low, high: min(max(a, low), high), x, self.low, self.high)

    def contains(self, x: Value) -> bool:
        return flat(self.call(x, 0)) == flat(x)

    def is_in(self, key: str, c: Number) -> None:
        return None

    def formula(self) -> Node:
        return box(_term(self.low), _term(self.high)).node


@dataclass(frozen=True, eq=False)
class Separable:
    """The sum of `curvature` x² / 2 + `slope` x + `kink` |x| over the entries, and a constant."""

    curvature: Value
    slope: Value
    kink: Value
    constant: Number = 0

    @staticmethod
    def drawn(shape: Shape, draw: random.Random, wanted: Constants) -> Separable:
        """One on the edge of its classes, where a wrong constant shows."""
        low = max(wanted.get("strongly_convex", [-1]))
        high = min(wanted.get("smooth_above", [max(low, 0) + 2]))
        kinked = wanted.keys().isdisjoint({"smooth_above", "differentiable"}) and draw.random() < 0.6
        zero, constant = _drawn(shape, draw, [0]), draw.randint(-2, 2)
        if bounds := wanted.get("lipschitz_continuous"):
            first = array((fmpq(min(bounds)) * int(k == 0) for k in range(math.prod(shape))), shape)[()]
            return Separable(zero, first / (3 if kinked else 1), first * fmpq(2 * int(kinked), 3), constant)
        curvature = _drawn(shape, draw, [low, high, high, fmpq(low + high) / 2])
        return Separable(curvature, curvature * _drawn(shape, draw, [0, -1, 2]), zero + int(kinked), constant)

    @staticmethod
    def distance_to(centre: Value) -> Separable:
        """The squared distance."""
        return Separable(centre * 0 + fmpq(2), centre * fmpq(-2), centre * fmpq(0), sum(flat(centre * centre)))

    def plus(self, other: Separable) -> Separable:
        return Separable(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def times(self, c: Number) -> Separable:
        return Separable(*(part * c for part in vars(self).values()))

    def _rows(self, *columns: Value) -> list[tuple[Any, ...]]:
        return list(zip(*map(flat, (self.curvature, self.slope, self.kink, *columns)), strict=True))

    def is_differentiable(self, x: Value) -> bool:
        return all(t or not a for _, _, a, t in self._rows(x))

    def subgradient(self, x: Value) -> Value:
        return self.curvature * x + self.slope + self.kink * entrywise(_sign, x)

    def call(self, x: Value, order: int) -> Value:
        if not order:
            return sum(d * t * t / 2 + b * t + a * abs(t) for d, b, a, t in self._rows(x)) + self.constant
        if not self.is_differentiable(x):
            return NoValue("the function has no such derivative there")
        return self.subgradient(x) if order == 1 else np.diag(self.curvature) if np.ndim(x) else self.curvature

    def is_in(self, key: str, c: Number) -> bool | None:
        rows = self._rows()
        match key:
            case "strongly_convex":
                return all(a >= 0 and d >= c for d, _, a in rows)
            case "smooth_above":
                return all(a <= 0 and d <= c for d, _, a in rows)
            case "differentiable":
                return not any(flat(self.kink))
            case "lipschitz_continuous":
                steepest = sum((abs(b) + abs(a)) ** 2 for _, b, a in rows)
                return not any(flat(self.curvature)) and bool(c >= 0 and steepest <= c * c)
        return None

    def is_least(self, x: Value, over: Box | None) -> bool | None:
        """For a convex function, no direction within the set may lead down."""
        if not self.is_in("strongly_convex", 0):
            return None
        ends = (over.low, over.high) if over else (x - 1, x + 1)
        for _, _, a, t, g, low, high in self._rows(x, self.subgradient(x), *ends):
            spread = 0 if t else a
            if not low <= t <= high or (t < high and g + spread < 0) or (t > low and g - spread > 0):
                return False
        return True

    def tilted(self, g: Value) -> Separable:
        return replace(self, slope=self.slope - g)

    def candidate(self, over: Box | None) -> Value:
        """A minimiser, if the function is convex and has one."""

        def least(d: Number, b: Number, a: Number) -> Number:
            pull = -_sign(b) * max(abs(b) - a, fmpq(0))
            return pull / d if d else fmpq(_sign(pull) * 100)

        x = entrywise(least, self.curvature, self.slope, self.kink)
        return over.call(x, 0) if over else x

    def argmin(self, over: Box | None) -> Value:
        return self.candidate(over) if all(d > 0 and a >= 0 for d, _, a in self._rows()) else None

    def formula(self) -> Node:
        d, b, a, c = map(_term, vars(self).values())

        def body(x: Expr) -> Expr:
            terms = d * x * x / 2 + b * x + (a * abs(x) if any(flat(self.kink)) else 0)
            return (total(terms) if x.ndim else terms) + c

        return abstraction(tuple(map(const, np.shape(self.slope))), body)


@dataclass(frozen=True, eq=False)
class Rotation:
    """x ↦ `stretch` x + `turn` J x + `shift`, where J turns each pair of entries by a right angle."""

    stretch: Number
    turn: Number
    shift: Value

    @staticmethod
    def drawn(shape: Shape, draw: random.Random, wanted: Constants) -> Rotation:
        sizes: list[Number] = [fmpq(c) for cs in wanted.values() for c in cs if c] or [fmpq(1)]
        directions: list[tuple[Number, Number]]
        directions = [(1, 0), (0, 1), (fmpq(3, 5), fmpq(4, 5)), (fmpq(1, 2), fmpq(1, 2)), (1, 1), (-1, 0)]
        shift = _drawn(shape, draw, [0, 0, 1])
        choices = [Rotation(r * p, r * q, shift) for c in sizes for r in (c, 1 / c) for p, q in directions]
        fitting = [F for F in choices if all(F.is_in(key, c) for key, cs in wanted.items() for c in cs)]
        return draw.choice(fitting or choices)

    @property
    def matrix(self) -> Value:
        n = np.size(self.shift)
        turned = (self.turn * (i - j) * int(i // 2 == j // 2) for i in range(n) for j in range(n))
        return array(turned, [n, n]) + np.diag(array([self.stretch] * n, [n]))

    def call(self, x: Value, order: int) -> Value:
        if not np.ndim(x):
            return (self.stretch * x + self.shift, self.stretch, 0)[order]
        return (self.matrix @ x + self.shift, self.matrix, None)[order]

    def is_in(self, key: str, c: Number) -> bool | None:
        n, p = np.size(self.shift), self.stretch
        gains = [p * p + self.turn**2] * (n > 1) + [p * p] * (n % 2)  # squared, on the pairs and on an odd entry
        match key:
            case "monotone":
                return bool(c <= p)
            case "cocoercive":
                return all(c * gain <= p for gain in gains)
            case "lipschitz_continuous":
                return bool(c >= 0 and max(gains) <= c * c)
        return True if key == "differentiable" else None

    def formula(self) -> Node:
        def body(x: Expr) -> Expr:
            return (_term(self.matrix) @ x if x.ndim else _term(self.stretch) * x) + _term(self.shift)

        return abstraction(tuple(map(const, np.shape(self.shift))), body)


Model: TypeAlias = Box | Separable | Rotation


def drawn(is_set: bool, shape: Shape, output: Shape, draw: random.Random, wanted: Constants) -> Model | None:
    """A model that is in the wanted classes, if that is easy."""
    if 0 in shape or output not in ((), shape):
        return None
    if is_set:
        return Box.drawn(shape, draw)
    operator = output == shape and (shape or not wanted.keys().isdisjoint({"monotone", "cocoercive"}))
    return (Rotation if operator else Separable).drawn(shape, draw, wanted)
