"""The ways in which a claim can fail: its hypotheses and the negation of its conclusion, as cases of inequalities."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from flint import fmpq

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, walk
from lemmata.language.functions.application import output_shape
from lemmata.language.functions.classes import length
from lemmata.language.functions.terms import Function
from lemmata.language.statement import Statement
from lemmata.numeric.functions.estimation.classes import is_exact
from lemmata.numeric.functions.estimation.model import Oracle, moved
from lemmata.numeric.functions.estimation.polynomials import degree, substituted, terms
from lemmata.numeric.functions.estimation.roles import Roles
from lemmata.numeric.functions.estimation.terms import Terms
from lemmata.symbolic.kernel.evaluate.interpreter import entrywise, whole
from lemmata.symbolic.kernel.evaluate.linalg import array, flat
from lemmata.symbolic.kernel.evaluate.numbers import Number, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point

MOST_CASES = 64
MOST_INSTANCES = 8
# For each class, which of two constants says more.
_CLASSES = {
    "strongly_convex": max,
    "smooth_above": min,
    "lipschitz_continuous": min,
    "monotone": max,
    "cocoercive": max,
}
INSTANCE = "bound "  # begins the name of a variable that stands for a bound one


class Inequality(NamedTuple):
    larger: Number
    smaller: Number
    strict: bool = False
    violated: bool = False  # it comes from the conclusion


Case = tuple[Inequality, ...]


class Failures(Terms):
    """A hypothesis that cannot be read is left out, and then a failure of the program says nothing of the claim."""

    def __init__(self, statement: Statement, roles: Roles, parameters: Point) -> None:
        """Raises `Missing` if the conclusion cannot be read."""
        super().__init__(roles, parameters)
        self.relaxed, self.in_conclusion = False, False
        hypotheses = [each for each in statement.hypotheses if each not in roles.parameters.given]
        self.partial: list[Node] = []  # hypotheses of which the rows say all only if the functions are convex
        parts = [self.assumed(hypothesis) for hypothesis in hypotheses]
        self.in_conclusion = True
        parts.append(self.read(statement.then, False, True))
        self.in_conclusion = False
        self.model.merge()
        inexact = [f for f in self.model.oracles.values() if not is_exact(f)]
        # Without convexity, `prox` and `argmin` say more than any inequality here.
        self.complete = not any(f.steps or f.least_curvature for f in inexact)
        parts += self.instances() if inexact else []
        self.model.merge()
        self.ways = _either(_both(map(self.without_maxima, case)) for case in _both(parts))

    def assumed(self, hypothesis: Node) -> list[Case]:
        try:
            return self.read(hypothesis, True, True)
        except Undecided:
            self.relaxed = True
            return [()]

    def read(self, node: Node, truth: bool, certain: bool) -> list[Case]:
        """The cases in which the proposition has this truth value. If it is `certain` to, it may change the model."""
        op, args = node.op, node.args
        if truth and certain and self.recorded(node):
            return [()]
        if op is Op.NAMED or op is Op.NOT:
            return self.read(args[0], truth == (op is Op.NAMED), certain)
        if op in (Op.AND, Op.OR, Op.FORALL):
            parts = list(args)
            if op is Op.FORALL:
                first, last = (whole(self.known(end)) for end in args[:2])
                parts = [instantiate(node, const(i)) for i in range(first, last + 1)]
            if truth != (op is Op.OR):
                return _both(self.read(part, truth, certain) for part in parts)
            decided = {part: self.known(part) for part in parts if self.on_parameters(part)}
            rest = [part for part in parts if part not in decided]
            cases = (self.read(part, truth, certain and len(rest) == 1) for part in rest)
            return [()] if truth in decided.values() else _either(cases)
        if op is Op.FORALL_REAL and not truth:
            return self.read(self.opened(node), False, certain)
        if op is Op.CONTAINS and not truth and isinstance(C := self.known(args[0]), Oracle):
            x = tuple(flat(self.known(args[1])))
            return self.apart(moved(x, -1, self.resolvent(C, x, 1)))
        if op in COMPARISONS:
            return self.compared_sides(node, truth, certain)
        return [()] * (self.known(node) is truth)

    def on_parameters(self, node: Node) -> bool:
        def varies(leaf: Node) -> bool:
            point = leaf in self.roles.points or (leaf.op is Op.VAR and any(map(degree, flat(self.known(leaf)))))
            return point or leaf.op in (Op.FUNCTION, Op.FORALL_REAL)

        return not any(map(varies, walk([node])))

    def recorded(self, node: Node) -> bool:
        """Enters a class, a subgradient, a minimiser or a member of a set in the model."""
        if node.key not in (*_CLASSES, "differentiable", "subgradient", "minimizes") and node.op is not Op.CONTAINS:
            return False
        args = [self.known(arg) for arg in (node.operands if node.key else node.args)]
        self.partial += [node] * (node.key in ("minimizes", "lipschitz_continuous"))
        if node.key == "minimizes":
            self.minimise(tuple(flat(args[0])), *args[1:])
        elif node.key == "subgradient":
            self.model.equate(self.subgradient(args[1], tuple(flat(args[2]))), tuple(flat(args[0])))
        elif not isinstance(f := args[0], Oracle):
            return False
        elif node.op is Op.CONTAINS:
            self.add_row(f, tuple(flat(args[1])), (0,) * self.model.dimension)
        else:
            f.single_valued |= node.key in ("differentiable", "smooth_above")
            if node.key in _CLASSES:
                if degree(args[1]) or (not f.is_operator and node.key in ("monotone", "cocoercive")):
                    return False
                f.constants[node.key] = _CLASSES[node.key](args[1], f.constants.get(node.key, args[1]))
        return True

    def compared_sides(self, node: Node, truth: bool, certain: bool) -> list[Case]:
        left, right = map(self.known, node.args)
        differences, dimension = flat(entrywise(operator.sub, left, right)), self.model.dimension
        linear = any(len(m) == 1 and m[0].coordinate is not None for x in differences for m in terms(x))
        if node.op is Op.EQ and linear:
            if not truth:
                return self.apart(differences)
            if not certain:
                return [(Inequality(0, sum(x * x for x in differences)),)]
            for start in range(0, len(differences), dimension):
                self.model.equate(tuple(differences[start : start + dimension]), (0,) * dimension)
            return [()]
        pairs = zip(*(flat(entrywise(lambda a, _: a, *both)) for both in [(left, right), (right, left)]), strict=True)
        return (_both if truth else _either)(self.scalars(node.op, a, b, truth, certain) for a, b in pairs)

    def scalars(self, op: Op, left: Number, right: Number, truth: bool, certain: bool) -> list[Case]:
        if not degree(left - right):
            return [()] * (self.compare(op, left, right) is truth)
        if op is Op.EQ and truth:
            solved = certain and self.model.equate_scalars(left, right)
            return [() if solved else (Inequality(left, right), Inequality(right, left))]
        if op is Op.EQ:
            return [(Inequality(a, b, True, self.in_conclusion),) for a, b in ((left, right), (right, left))]
        if truth:
            return [(Inequality(right, left, op is Op.LT, self.in_conclusion),)]
        return [(Inequality(left, right, op is Op.LE, self.in_conclusion),)]

    def apart(self, differences: Iterable[Number]) -> list[Case]:
        return [(Inequality(sum(x * x for x in differences), 0, True, self.in_conclusion),)]

    def opened(self, binder: Node) -> Node:
        """The body at a new point, or at 1/2 for a number such as the weight in the definition of convexity."""
        [bound] = binder.bound
        instance = make(Op.VAR, *bound.shape, data=INSTANCE + bound.name)
        if not self.is_point(bound):
            shape = self.shape(bound)
            self.values.setdefault(instance.name, array([fmpq(1, 2)] * math.prod(shape), shape)[()])
        return instantiate(binder, instance)

    def instances(self) -> list[list[Case]]:
        """The definitions of minimisers and of Lipschitz bounds, at the points that the claim mentions."""
        oracles, found = self.model.oracles.values(), list[Node]()
        mentioned = [*dict.fromkeys(row.x for f in oracles for row in f.rows)]
        if self.partial and len(mentioned) > MOST_INSTANCES:
            self.complete = False
            return []
        for node in self.partial:
            f = Function.of(node.args[2 if node.key == "minimizes" else 1])
            points = {x: Expr(make(Op.VAR, *f.node.shape, data=f"point {k}")) for k, x in enumerate(mentioned)}
            self.values |= {point.node.name: self.shaped(point.node, x) for x, point in points.items()}
            if node.key == "minimizes":
                over = self.known(node.args[3])
                inside = [row.x for row in over.rows] if isinstance(over, Oracle) else mentioned
                found += [(f(Expr(node.args[1])) <= f(points[x])).node for x in inside]
            elif not output_shape(f.node):
                pairs = itertools.combinations(points.values(), 2)
                found += [(abs(f(x) - f(y)) <= Expr(node.args[2]) * length(x - y)).node for x, y in pairs]
        return [*map(self.assumed, found)]

    def is_point(self, bound: Node) -> bool:
        if self.roles.dimension:
            return bound.shape == (self.roles.dimension,)
        return not bound.shape and any(x.op is Op.BOUND and x.name == bound.name for x in self.roles.points)

    def without_maxima(self, inequality: Inequality) -> list[Case]:
        larger, smaller = map(self.model.reduced, inequality[:2])
        for monomial, c in terms(larger - smaller).items():
            if len(monomial) == 1 and monomial[0] in self.model.maxima:
                choices = ({monomial[0]: branch} for branch in self.model.maxima[monomial[0]])
                parts = (Inequality(substituted(larger, m), substituted(smaller, m), *inequality[2:]) for m in choices)
                return (_either if c > 0 else _both)(map(self.without_maxima, parts))
        return [(Inequality(larger, smaller, *inequality[2:]),)]


def _either(parts: Iterable[list[Case]]) -> list[Case]:
    return _few(itertools.chain.from_iterable(parts))


def _both(parts: Iterable[list[Case]]) -> list[Case]:
    return _few(tuple(itertools.chain(*cases)) for cases in itertools.product(*parts))


def _few(cases: Iterator[Case]) -> list[Case]:
    if len(found := list(itertools.islice(cases, MOST_CASES + 1))) > MOST_CASES:
        raise Undecided("there are too many cases")
    return found
