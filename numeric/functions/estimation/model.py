"""All that a claim mentions at fixed sizes and parameters: vectors, scalars, and the rows of each function."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from flint import fmpq

from lemmata.numeric.functions.estimation.polynomials import Unknown, combination, substituted, terms, unknown
from lemmata.symbolic.kernel.evaluate.numbers import Number

Vector = tuple[Number, ...]


class Row(NamedTuple):
    """A point, with a subgradient of a function, the value of an operator, or a normal to a set."""

    x: Vector
    slope: Vector
    value: Number = 0
    supports: bool = False  # the tangent lies below the whole function, even if that is not convex


@dataclass
class Oracle:
    """What is known of one function, operator or set."""

    is_set: bool
    is_operator: bool
    rows: list[Row] = field(default_factory=list)
    constants: dict[str, Number] = field(default_factory=dict)  # the strongest for each class, by its key
    steps: set[Number] = field(default_factory=set)  # of `prox`
    single_valued: bool = False  # equal points have equal slopes
    least_curvature: Number = None  # below it, the rows are only necessary conditions, and no table answers


def moved(x: Vector, step: Number, direction: Vector) -> Vector:
    return tuple(a + b * step for a, b in zip(x, direction, strict=True))


class Model:
    """Linear equations are solved exactly as they come, since they would not survive rounding."""

    def __init__(self, dimension: int) -> None:
        self.dimension, self.count = dimension, 0
        self.oracles: dict[tuple[str, int | None], Oracle] = {}  # by name, and position in a family
        self.given: set[int] = set()  # the vectors that are variables of the claim
        self.solved: dict[Unknown, Number] = {}
        self.roots: dict[Unknown, Number] = {}  # each with its square
        self.maxima: dict[Unknown, tuple[Number, Number]] = {}

    def scalar(self) -> Number:
        self.count += 1
        return unknown(self.count)

    def vector(self) -> Vector:
        self.count += 1
        return tuple(unknown(self.count, i) for i in range(self.dimension))

    def root(self, square: Number) -> Number:
        known = next((unknown(*each) for each, other in self.roots.items() if other == square), None)
        return known or self._defined(self.roots, square)

    def maximum(self, a: Number, b: Number) -> Number:
        return self._defined(self.maxima, (a, b))

    def _defined(self, definitions: dict[Unknown, Number], definition: Number) -> Number:
        x = self.scalar()
        definitions[Unknown(self.count)] = definition
        return x

    def reduced(self, x: Number) -> Number:
        return substituted(x, self.solved)

    def resolved(self, vector: Vector) -> Vector:
        return tuple(map(self.reduced, vector))

    def equate(self, left: Vector, right: Vector) -> None:
        zero = self.resolved(moved(left, -1, right))
        if coefficients := combination(zero):
            pivot = max(coefficients, key=lambda k: (k in self.given, k))
            for i, entry in enumerate(zero):
                self._solve(entry, Unknown(pivot, i))

    def equate_scalars(self, left: Number, right: Number) -> bool:
        """False if the equation has no value of a function to be solved for."""
        zero = self.reduced(left - right)
        scalars = [each for monomial in terms(zero) for each in monomial if each.coordinate is None]
        if any(each in self.roots or each in self.maxima or (each,) not in terms(zero) for each in scalars):
            return False
        if scalars:
            self._solve(zero, max(scalars))
        return bool(scalars) or zero == 0

    def _solve(self, zero: Number, pivot: Unknown) -> None:
        solution = {pivot: unknown(*pivot) - zero * (1 / fmpq(terms(zero)[pivot,]))}
        self.solved = {each: substituted(x, solution) for each, x in self.solved.items()} | solution

    def merge(self) -> None:
        """Draws the equations that follow where two rows share a point, or the point that `prox` is taken at."""
        before = -1
        while before < (before := len(self.solved)):
            for oracle in self.oracles.values():
                rows = (Row(self.resolved(x), self.resolved(g), self.reduced(f), s) for x, g, f, s in oracle.rows)
                oracle.rows = list({row[:3]: row for row in sorted(rows, key=lambda row: row.supports)}.values())
                for a, b in _coinciding(oracle.rows, 0):
                    self.equate_scalars(a.value, b.value)
                    if oracle.single_valued:
                        self.equate(a.slope, b.slope)
                for a, b in itertools.chain(*(_coinciding(oracle.rows, step) for step in sorted(oracle.steps))):
                    self.equate(a.x, b.x)


def _coinciding(rows: list[Row], step: Number) -> Iterator[tuple[Row, Row]]:
    first: dict[Hashable, Row] = {}
    for row in rows:
        if (other := first.setdefault(moved(row.x, step, row.slope), row)) is not row:
            yield other, row
