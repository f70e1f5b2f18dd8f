"""Rational data for the unknowns of a program, as a point with a table for each function."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from flint import fmpq

from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.numeric.functions.estimation.classes import tabulated
from lemmata.numeric.functions.estimation.failures import INSTANCE, Failures
from lemmata.numeric.functions.estimation.model import Oracle, Row, Vector
from lemmata.numeric.functions.estimation.polynomials import combination, degree, invariant
from lemmata.numeric.functions.estimation.program import Program
from lemmata.numeric.functions.estimation.rounding import Fractions
from lemmata.symbolic.kernel.evaluate.interpreter import Value, entrywise, whole
from lemmata.symbolic.kernel.evaluate.linalg import Array, array, flat
from lemmata.symbolic.kernel.evaluate.numbers import Number, rational
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.evaluate.tables import Table


class Witness:
    """The unknowns that the program lacks are 0, and so are the coordinates past its rank."""

    def __init__(self, failures: Failures, program: Program, factor: Fractions, scalars: Fractions, n: int) -> None:
        self.failures, self.model, self.steepest, self.n = failures, failures.model, program.steepest, n
        padded = np.zeros((len(factor), n), dtype=object)
        padded[:, : factor.shape[1]] = entrywise(rational, factor)
        units = [fmpq(10) ** power for power in program.units]
        self.vectors = {k: x * unit for k, x, unit in zip(program.vectors, padded, units, strict=False)}
        self.scalars = {
            k: rational(x) * unit for k, x, unit in zip(program.scalars, scalars, units[len(factor) :], strict=True)
        }

    def point(self, statement: Statement, sizes: Mapping[str, int]) -> Point:
        read = self.failures
        values = {x.name: self.points(read.known(x)) for x in statement.variables}
        bound = {name.removeprefix(INSTANCE): self.points(x) for name, x in read.values.items() if INSTANCE in name}
        return Point(sizes, values, functions={f.name: self.tables(f) for f in statement.functions}, instances=bound)

    def points(self, value: Value) -> Value:
        """An array of points. A parameter stays as it is."""
        if not any(map(degree, entries := flat(value))):
            return value
        step = self.model.dimension
        vectors = [tuple(entries[k : k + step]) for k in range(0, len(entries), step)]
        return self.stacked(vectors, np.shape(value)[:-1] if self.failures.roles.dimension else np.shape(value))[()]

    def stacked(self, vectors: list[Vector], shape: tuple[int, ...]) -> Array:
        zero = array([fmpq(0)] * self.n, [self.n])
        combinations = (combination(self.model.resolved(vector)).items() for vector in vectors)
        rows = [sum((self.vectors.get(k, zero) * c for k, c in each), zero) for each in combinations]
        return np.reshape(rows, (*shape, self.n) if self.failures.roles.dimension else shape)

    def scalar(self, x: Number) -> Number:
        def factor(key: tuple[int, ...]) -> Number:
            if len(key) == 2:
                return sum(flat(self.vectors.get(key[0], 0) * self.vectors.get(key[1], 0)))
            return math.prod(self.scalars.get(k, 0) for k in key)

        return sum((c * factor(key) for key, c in invariant(x, self.model.dimension).items()), fmpq(0))

    def tables(self, f: Node) -> Table | list[Table]:
        if not f.data.counted:
            return self.table(self.failures.oracle(f))
        return [self.table(self.failures.oracle(f, k)) for k in range(whole(self.failures.known(f.args[0])))]

    def table(self, f: Oracle) -> Table:
        zero = (0,) * self.model.dimension
        rows = f.rows or [Row(zero, zero)]
        points, slopes = (self.stacked([row[k] for row in rows], (len(rows),)) for k in (0, 1))  # type: ignore[misc]
        distinct = [
            *{
                str([flat(x), flat(g) * (not f.is_set)]): k for k, (x, g) in enumerate(zip(points, slopes, strict=True))
            }.values()
        ]
        if f.is_set:
            return Table(points[distinct])
        curvature = [None if c is None else fmpq(c) for c in tabulated(f, self.steepest or 1)]
        if f.is_operator:
            return Table(points[distinct], slopes[distinct], None, *curvature)
        values = array((self.scalar(row.value) for row in rows), [len(rows)])
        return Table(points[distinct], values[distinct], slopes[distinct], *curvature)
