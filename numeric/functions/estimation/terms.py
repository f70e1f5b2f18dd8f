"""Reads the terms of a claim into a model. A term that no semidefinite program can hold is `Undecided`."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np
from flint import arb, fmpq

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Kind, Node, Op, unwrap
from lemmata.language.functions.application import output_shape
from lemmata.numeric.functions.estimation.model import Model, Oracle, Row, Vector, moved
from lemmata.numeric.functions.estimation.polynomials import Polynomial, degree, terms
from lemmata.numeric.functions.estimation.roles import Roles
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import Interpreter, Value, whole
from lemmata.symbolic.kernel.evaluate.linalg import Array, array, flat
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Number, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point

MOST_ROWS = 100
_ORDERS = {Op.EQ: (0,), Op.LE: (-1, 0), Op.LT: (-1,)}


class Terms(Interpreter):
    """The parameters are numbers, and each coordinate of a point is an unknown of its own."""

    def __init__(self, roles: Roles, parameters: Point) -> None:
        super().__init__(parameters.sizes)
        self.roles = roles
        self.irrational: set[Node] = set()  # a rational number nearby stands for each
        self.values: dict[str, Value] = dict(parameters.values)  # the points join them when they are first read
        self.model = Model(whole(self.known(roles.dimension)) if roles.dimension else 1)
        if not self.model.dimension:
            raise Undecided("the space has no dimension")

    def leaf(self, node: Node) -> Value:
        if node.op is Op.PI:
            return numbers.midpoint(arb.pi())
        if node.name not in self.values:
            shape, model = self.shape(node), self.model
            first, vectors = model.count, [model.vector() for _ in range(math.prod(shape) // model.dimension)]
            model.given.update(range(first + 1, model.count + 1))
            self.values[node.name] = array([entry for vector in vectors for entry in vector], shape)[()]
        return self.values[node.name]

    def function(self, node: Node) -> Callable[..., Number]:
        return functools.partial(self._entry, node)

    def _entry(self, node: Node, *operands: Number) -> Number:
        op = node.op
        if not any(map(degree, operands)):
            result = numbers.FUNCTIONS[op](*operands)
            self.irrational.update([node] * isinstance(result, arb))
            return numbers.midpoint(result) if isinstance(result, arb) else result
        a, b = operands[0], operands[-1]
        if op in (Op.MAX, Op.MAXIMUM):
            linear = all(len(monomial) == 1 and monomial[0].coordinate is not None for monomial in terms(a))
            return self.model.root(a * a) if linear and a + b == 0 else self.model.maximum(a, b)
        if op is Op.DIV and not degree(b):
            return a * numbers.reciprocal(b)
        if op is Op.POW and not degree(b) and b in (1, 2, fmpq(1, 2)):
            return a if b == 1 else a * a if b == 2 else self.model.root(a)
        raise Undecided(f"{op} is not linear")

    def compare(self, op: Op, left: Number, right: Number) -> bool:
        if degree(left - right):
            raise Undecided("a guard depends on the points")
        return numbers.sign(left - right) in _ORDERS[op]

    def matmul(self, node: Node, left: Array, right: Array) -> Value:
        return np.dot(left, right)

    def shortened(self, value: Value) -> Value:
        for x in flat(value):
            super().shortened(array(terms(x).values(), [len(terms(x))]))
        return value

    def over_reals(self, node: Node) -> Value:
        raise Undecided(f"{node.op} is not linear")

    def of_matrix(self, node: Node, matrix: Array) -> Value:
        return self.over_reals(node)

    definite = of_matrix

    def of_functions(self, node: Node, *args: Value) -> Value:
        """The value of an unknown function is its oracle, and that of a family or a particular one its node."""
        if node.op is Op.MEMBER and isinstance(args[0], Node) and args[0].op is Op.FUNCTION:
            if not 0 <= whole(args[1]) < self.known(args[0].args[0]):
                raise NoValue("an index is out of range")
            return self.oracle(args[0], whole(args[1]))
        if node.kind is Kind.FUNCTION:
            return self.oracle(node) if node.op is Op.FUNCTION and not node.data.counted else node
        if node.key == "project":
            return self.known(node.args[0])
        if node.op is Op.ARGMIN and isinstance(f := args[0], Oracle):
            x = self.model.vector()
            self.minimise(x, f, args[1])
            _curved(f, fmpq(1, 1024))
            return self.shaped(node, x)
        if not args or not isinstance(f := args[0], Oracle):
            raise Undecided("a particular function or set")
        x = tuple(flat(args[1]))
        if node.op is Op.DIFFERENTIABLE and node.data == 1:
            f.single_valued = True
            return True
        if node.key == "prox" and not degree(args[2]) and args[2] > 0:
            _curved(f, -fmpq(63, 64) / args[2])
            return self.shaped(node, self.resolvent(f, x, args[2]))
        if node.op is Op.CALL and f.is_set and not node.data:
            return self.shaped(node, self.resolvent(f, x, 1))
        if node.op is Op.CALL and not f.is_set and node.data + f.is_operator < 2:
            row = self.row_at(f, x)
            f.single_valued |= bool(node.data)
            return self.shaped(node, row.slope) if node.data or f.is_operator else row.value
        raise Undecided("a derivative of higher order, or a class used as a guard")

    def shaped(self, node: Node, vector: Vector) -> Value:
        return array(vector, self.shape(node))[()]

    def oracle(self, f: Node, member: int | None = None) -> Oracle:
        operator = bool(output_shape(f)[f.data.counted :]) and not f.data.is_set
        fresh = Oracle(f.data.is_set, operator, single_valued=operator)
        return self.model.oracles.setdefault((f.name, member), fresh)

    def add_row(self, f: Oracle, x: Vector, slope: Vector | None = None, *, supports: bool = False) -> Row:
        if sum(len(each.rows) for each in self.model.oracles.values()) >= MOST_ROWS:
            raise LimitError("a program has too many points")
        value = 0 if f.is_set or f.is_operator else self.model.scalar()
        f.rows.append(Row(x, slope or self.model.vector(), value, supports))
        return f.rows[-1]

    def row_at(self, f: Oracle, x: Vector) -> Row:
        return next((row for row in f.rows if row.x == x), None) or self.add_row(f, x)

    def resolvent(self, f: Oracle, x: Vector, step: Number) -> Vector:
        """The z with z + step · slope = x, which is what `prox` and `project` give."""
        f.steps.add(step)
        slope = self.model.vector()
        return self.add_row(f, moved(x, -step, slope), slope).x

    def subgradient(self, f: Oracle | Node, x: Vector) -> Vector:
        """A new one, of a function or of a sum of multiples of functions."""
        total: Vector = (0,) * self.model.dimension
        for factor, summand in self._summands(f.body, f.bound[0]) if isinstance(f, Node) else [(1, f)]:
            _curved(summand, 0)
            total = moved(total, factor, self.add_row(summand, x, supports=summand is f).slope)
        return total

    def minimise(self, x: Vector, f: Oracle | Node, over: Oracle | Node) -> None:
        zero = (0,) * self.model.dimension
        if isinstance(over, Oracle):
            slope = self.subgradient(f, x)
            if isinstance(f, Oracle):  # it supports f only over the set
                f.rows[-1] = f.rows[-1]._replace(supports=False)
            self.add_row(over, x, moved(zero, -1, slope))
        elif over.key != "space":
            raise Undecided("a particular set")
        elif isinstance(f, Oracle):
            self.add_row(f, x, zero, supports=True)
        else:
            self.model.equate(self.subgradient(f, x), zero)

    def _summands(self, term: Node, argument: Node) -> Iterator[tuple[Number, Oracle]]:
        op, args, level = (term := unwrap(term)).op, term.args, argument.data.level
        if op is Op.CALL and not term.data and args[1] is argument and isinstance(f := self.known(args[0]), Oracle):
            yield 1, f
        elif op is Op.ADD:
            for arg in args:
                yield from self._summands(arg, argument)
        elif level in term.loose:
            moving = [arg for arg in args if level in arg.loose]
            if not (op is Op.MUL and len(moving) == 1) and not (op is Op.DIV and moving == [args[0]]):
                raise Undecided("a particular function")
            if isinstance(c := self.known(args[args[0] is moving[0]]), Polynomial) or c <= 0:
                raise Undecided("a multiple of a convex function may not be convex")
            factor = c if op is Op.MUL else numbers.reciprocal(c)
            yield from ((factor * inner, f) for inner, f in self._summands(moving[0], argument))


def _curved(f: Oracle, least: Number) -> None:
    f.least_curvature = least if f.least_curvature is None else max(least, f.least_curvature)
