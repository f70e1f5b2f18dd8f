"""Functions and sets that are known at finitely many points, and the theorems that extend them to the whole space.

Each answer is true of one and the same extension. None says that the table does not tell.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lemmata.language.core.errors import SpecError
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.linalg import Array, flat, is_rational
from lemmata.symbolic.kernel.evaluate.numbers import Number, Undecided


def dot(u: Value, v: Value) -> Number:
    return sum(a * b for a, b in zip(flat(u), flat(v), strict=True))


def same(u: Value, v: Value) -> bool:
    return flat(u) == flat(v)


@dataclass(frozen=True, eq=False)
class Table:
    """A function, an operator or a set.

    With `gradients`: f − lower ‖x‖² / 2 is convex, and so is upper ‖x‖² / 2 − f if there is an `upper`.
    With `values` alone: ⟨ΔF − lower Δx, ΔF − upper Δx⟩ ≤ 0 between any two points.
    With neither: the convex hull of the points.
    """

    points: Array
    values: Array | None = None
    gradients: Array | None = None
    lower: Number = None
    upper: Number = None

    @property
    def theorem(self) -> str:
        if self.values is None:
            return "the convex hull of the points"
        return "Kirszbraun (1934)" if self.gradients is None else "Taylor, Hendrickx and Glineur (2017), Theorem 4"

    def check(self, name: str, argument: tuple[int, ...], output: tuple[int, ...], is_set: bool) -> None:
        """Raises `SpecError` unless the theorem applies."""
        rows = len(self.points) if np.ndim(self.points) else 0
        shapes = {"points": (rows, *argument)}
        if not is_set:
            shapes |= {"values": (rows, *output), "lower": (), **({} if self.upper is None else {"upper": ()})}
            shapes |= {"upper": (), "values": (rows, *argument)} if output else {"gradients": (rows, *argument)}
        found = {key: np.shape(part) for key, part in vars(self).items() if part is not None}
        if not rows or found != shapes or output not in ((), argument):
            raise SpecError(f"the table of {name} needs at least one point, and the parts and shapes {shapes}")
        if not all(is_rational(getattr(self, key)) for key in shapes):
            raise SpecError(f"the table of {name} must be rational")
        if self.upper is not None and self.upper <= self.lower:
            raise SpecError(f"the table of {name} needs lower < upper")
        for i, j in itertools.permutations(range(0 if is_set else rows), 2):
            if not self._compatible(i, j):
                raise SpecError(f"rows {i} and {j} of the table of {name} belong to no function of its class")

    def _compatible(self, i: int, j: int) -> bool:
        assert self.values is not None
        step, rise = self.points[i] - self.points[j], self.values[i] - self.values[j]
        if self.gradients is None:
            return bool(dot(rise - step * self.lower, rise - step * self.upper) <= 0)
        above = 2 * (rise - dot(self.gradients[j], step)) - self.lower * dot(step, step)
        turn = self.gradients[i] - self.gradients[j] - step * self.lower
        return bool(above >= 0 if self.upper is None else above * (self.upper - self.lower) >= dot(turn, turn))

    def rows_at(self, x: Value) -> list[int]:
        return [k for k, point in enumerate(self.points) if is_rational(x) and same(point, x)]

    def value(self, x: Value, order: int) -> Value:
        """The value or the gradient, or for a set the projection."""
        if self.values is None and not order and is_rational(x):
            for point in self.points:
                if all(dot(x - point, other - point) <= 0 for other in self.points):
                    return point
        column = self.values if not order else self.gradients if order == 1 and self.upper is not None else None
        if column is None or not (rows := self.rows_at(x)):
            raise Undecided("the table of a function does not tell")
        return column[rows[0]]

    def subgradients(self, x: Value) -> list[Value]:
        return [] if self.gradients is None or self.lower < 0 else [self.gradients[k] for k in self.rows_at(x)]

    def is_least(self, x: Value) -> bool:
        """For a smooth function that need not be convex.

        The extension f is such that f − lower ‖x‖² / 2 is the convex hull of the upper parabolas, less the same. So f
        is nowhere below the lowest of their vertices (Drori and Shamir, 2020).
        """
        if self.values is None or self.gradients is None or self.upper is None or not self.lower < 0 < self.upper:
            return False
        vertices = [2 * self.upper * f - dot(g, g) for f, g in zip(self.values, self.gradients, strict=True)]
        return any(2 * self.upper * self.values[k] <= min(vertices) for k in self.rows_at(x))

    def proximal(self, x: Value, step: Number) -> Iterator[Value]:
        if self.gradients is not None and step > 0 and 1 + step * self.lower > 0:
            yield from (z for z, g in zip(self.points, self.gradients, strict=True) if same(z + g * step, x))

    def is_in_class(self, key: str, constant: Number = None) -> bool:
        """Whether the extension is certainly in the class of this name."""
        lower, upper = self.lower, self.upper
        if self.gradients is not None:
            match key:
                case "strongly_convex":
                    return bool(constant <= lower)
                case "smooth_above" | "differentiable":
                    return upper is not None and (constant is None or bool(upper <= constant))
                case "lipschitz_continuous":  # with lower = 0, its gradients are in the hull of the table's
                    return bool(lower == 0 <= constant) and all(dot(g, g) <= constant**2 for g in self.gradients)
        elif self.values is not None:
            match key:
                case "monotone":
                    return bool(constant <= lower)
                case "cocoercive":
                    return bool(lower >= 0 and constant * upper <= 1)
                case "lipschitz_continuous":
                    return bool(-constant <= lower and upper <= constant)
        return False
