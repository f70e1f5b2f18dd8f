"""Evaluation at an exact point."""

from __future__ import annotations

import contextlib
import copy
import functools
import math
import operator
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from flint import arb, fmpq

from lemmata.language.conditions import to_have_value
from lemmata.language.core.construct import all_of, nonnegative
from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import CONTINUOUS, UNKNOWN, adds_up_to_one, base_of, family_of
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.core.operator import OPERATORS
from lemmata.language.vocabulary.limits import mirrored
from lemmata.symbolic.kernel.evaluate import functions, linalg, numbers, smt
from lemmata.symbolic.kernel.evaluate.columns import Columnwise
from lemmata.symbolic.kernel.evaluate.expansion import Expansion, with_room
from lemmata.symbolic.kernel.evaluate.interpreter import (
    LONGEST_RATIONAL,
    MOST_STEPS,
    Value,
    conjoin,
    entrywise,
    first_missing,
    negate,
)
from lemmata.symbolic.kernel.evaluate.limits import values as limits
from lemmata.symbolic.kernel.evaluate.linalg import Array, array, flat
from lemmata.symbolic.kernel.evaluate.means import integrals, integrands, laws, tails
from lemmata.symbolic.kernel.evaluate.means.integrands import is_random
from lemmata.symbolic.kernel.evaluate.numbers import Algebraic, Missing, NoValue, Number, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.evaluate.regions import measure

ROUGH = (1e-25, 1e-3)  # the radii that numerical integration leaves, where it works
_COMPARISONS = {Op.EQ: (0,), Op.LE: (-1, 0), Op.LT: (-1,)}
_NOT_SYMMETRIC = {
    Op.SQRTM: "the root of a matrix that is not PSD",
    Op.LOGM: linalg.NOT_PD,
    Op.EIGENVALUES: "the eigenvalues of a matrix that is not symmetric",
}


class Exact(Columnwise):
    """Rational arithmetic, and for irrational numbers balls at FLINT's working precision, or algebraic numbers.

    Under a mean over a continuous law, a scalar may also be an `Integrand`.
    """

    drawing = False  # whether we are under such a mean

    def __init__(self, point: Point, *, algebraic: bool = False, steps: int = MOST_STEPS) -> None:
        super().__init__(point.sizes, steps)
        self.point, self.algebraic = point, algebraic
        self.quadratures: dict[Node, Value] = {}  # the means that more precision would enclose no better

    def kept(self, value: Value) -> Value:
        return value if self.algebraic else entrywise(lambda x: x.ball() if isinstance(x, Algebraic) else x, value)

    def shortened(self, value: Value) -> Value:
        if self.algebraic or max(map(numbers.bits, flat(value)), default=0) <= LONGEST_RATIONAL:
            return super().shortened(value)
        return entrywise(lambda x: x if is_random(x) else numbers.ball(x), value)

    def leaf(self, node: Node) -> Value:
        if node.op is Op.PI:
            return arb.pi()
        value = self.kept(self.point.values[node.name])
        return value.reshape(self.shape(node)) if node.shape else value  # an empty list forgets its shape

    def function(self, node: Node) -> Callable[..., Number]:
        plain = numbers.FUNCTIONS[node.op]
        if node.op is Op.POW:
            plain = functools.partial(numbers.power, algebraic=self.algebraic, nonnegative=nonnegative(node.args[0]))
        if self.drawing:
            return lambda *xs: integrands.function(node, *xs) if is_random(*xs) else plain(*xs)
        return plain

    def compare(self, op: Op, left: Number, right: Number) -> Value:
        if self.drawing and is_random(left, right):
            gap = right - left
            return integrands.compare(op, gap) if is_random(gap) else self.compare(op, 0, gap)
        return numbers.order(left, right) in _COMPARISONS[op]

    def choose(self, guard: Value, chosen: Value, otherwise: Value) -> Value:
        if missing := first_missing([chosen, otherwise]):
            raise Undecided(missing.reason)
        bit = integrands.indicator(guard)
        return entrywise(lambda a, b: bit * a + (1 - bit) * b, chosen, otherwise)

    def check_needs(self, node: Node) -> None:
        super().check_needs(node)
        if self.drawing and any(self.value(need) is not True for need in node.args[1:] if need.kind is Kind.TRUTH):
            raise Undecided(node.data)

    def comparison(self, node: Node, left: Value, right: Value) -> Value:
        if node.op is Op.EQ and self.transposed(*node.args) and self.evidently_symmetric(node.args[0]):
            return True
        if node.op is not Op.LT and node.args[0] is node.args[1]:
            return True
        if node.op is Op.EQ and linalg.has_balls(left) and self.two_sided(*node.args):
            return True
        return super().comparison(node, left, right)

    def two_sided(self, above: Node, below: Node) -> bool:
        """Balls cannot show that the limits from two sides are equal, but one expansion for both can."""
        with contextlib.suppress(Missing):
            if above.op is Op.LIMIT_REAL and below is mirrored(above):
                limits.limit(self, self.proper, above, signed=True)
                return True
        return False

    def definite(self, node: Node, matrix: Array) -> Value:
        if matrix.shape[0] == matrix.shape[1] and linalg.is_rational(matrix):
            return linalg.definite(matrix, strictly=node.key == "pd")
        return self.value(node.args[0])

    def of_matrix(self, node: Node, matrix: Array) -> Value:
        if self.drawing and is_random(matrix):
            if node.op is Op.DET:
                return linalg.characteristic(matrix)[0][-1] * (-1) ** len(matrix)
            raise Undecided(f"the {node.op} of a continuous random matrix is not integrated")
        if node.op is Op.SPECTRAL_RADIUS:
            return self.kept(linalg.spectral_radius(matrix, self.algebraic))
        if node.op not in _NOT_SYMMETRIC:
            routines = {Op.DET: linalg.det, Op.INV: linalg.inv, Op.PINV: linalg.pinv, Op.RANK: linalg.rank}
            return routines.get(node.op, linalg.expm)(matrix)
        self.check_symmetric(node.args[0], matrix, _NOT_SYMMETRIC[node.op])
        if node.op is not Op.EIGENVALUES:
            return linalg.sqrtm(matrix, self.algebraic) if node.op is Op.SQRTM else linalg.logm(matrix)
        return self.kept(array(linalg.eigenvalues(matrix), [len(matrix)]))

    def check_symmetric(self, node: Node, matrix: Array, otherwise: str) -> None:
        if not self.evidently_symmetric(node):
            pairs = (self.compared(Op.EQ, matrix[i, j], matrix[j, i]) for i in range(len(matrix)) for j in range(i))
            _require(conjoin(pairs), otherwise)

    @staticmethod
    def transposed(left: Node, right: Node) -> bool:
        right = right.args[0] if right.op is Op.FIT else right
        return any(a.op is Op.TRANSPOSE and a.args[0] is b for a, b in ((left, right), (right, left)))

    def evidently_symmetric(self, node: Node, depth: int = 16) -> bool:
        """Balls cannot show that a matrix is symmetric, but the way it is built can."""
        matrix, args = self.value(node), node.args
        if isinstance(matrix, Missing) or not depth or (node.shape and matrix.shape != matrix.T.shape):
            return False
        if not node.shape or all(x is y or numbers.same(x, y) for x, y in zip(matrix.flat, matrix.T.flat, strict=True)):
            return True
        inner = functools.partial(self.evidently_symmetric, depth=depth - 1)
        if node.op is Op.MATMUL:
            left, right = args
            if left.op is Op.MATMUL and inner(left.args[1]):
                left = left.args[0]
            return self.transposed(left, right) or (left is right and inner(right))
        if node.op in (Op.SQRTM, Op.LOGM) or (node.op is Op.ADD and self.transposed(*args)):
            return True
        if node.op is Op.NAMED:
            return node.key == "diag" or (node.key == "outer" and args[1] is args[2]) or inner(args[0])
        return (node.op.entrywise or node.op in (Op.TRANSPOSE, Op.INV, Op.PINV, Op.EXPM)) and all(map(inner, args))

    def over_reals(self, node: Node) -> Value:
        if node.op is Op.EXPECTATION:
            return self.continuous_mean(node) if family_of(node.args[0]) in CONTINUOUS else self.finite_mean(node)
        self.check_not_drawn(node)
        if node.op is Op.FORALL_REAL:
            return self.for_all(node)
        return self.kept(with_room(lambda room: measure(node, self, room)))

    def improper(self, node: Node, *ends: Number) -> Value:
        if node in self.quadratures:
            return self.quadratures[node]
        if self.drawing and node.op is Op.INTEGRAL:
            return self.proper(node, *ends)
        self.check_not_drawn(node)
        found = (limits.integral if ends else limits.limit)(self, self.proper, node, *ends)
        if not node.loose and any(isinstance(x, arb) and x.rad() > ROUGH[0] for x in flat(found)):
            self.quadratures[node] = found
        return self.kept(found)

    def proper(self, integral: Node, lo: Number, hi: Number) -> Value:
        """An integral as a mean over its range. A sign shows better if that runs away from 0."""
        u, width = integrands.draw("uniform", self.budget), hi - lo
        backwards = not is_random(lo, hi) and integrands.certainly(hi * hi - lo * lo, -1)
        was_drawing, self.drawing = self.drawing, True
        try:
            integrand = self.at(integral, hi - width * u if backwards else lo + width * u)
        finally:
            self.drawing = was_drawing
        if isinstance(integrand, Missing):  # the range may be empty
            raise (
                integrand
                if not is_random(width) and integrands.certainly(width, -1, 1)
                else Undecided(integrand.reason)
            )
        return entrywise(lambda entry: integrals.mean(entry, integrands.draws_of(u)) * width, integrand)

    def check_not_drawn(self, node: Node) -> None:
        """The first entry of a level's memo is the value of its variable."""
        if self.drawing and is_random(*(next(iter(self.memos[level].values()), 0) for level in node.loose)):
            raise Undecided(f"{node.key or node.op} is not integrated where it depends on a continuous random variable")

    def check_law(self, node: Node, *args: Value) -> None:
        self.shape(node)
        if node.data.family == "gaussian":
            if is_random(args[1]):
                raise Undecided("a covariance depends on a continuous random variable")
            self.check_symmetric(node.args[1], args[1], laws.NOT_PSD)
            self.budget.spend(len(args[1]) ** 3 // 8)
            list(laws.independent_parts(args[1]))
        elif node.data.family == "index":
            weights = [p for _, p in laws.of_index(self, node)]
            if args[1:] and not nonnegative(node.args[1]):
                _require(conjoin(self.compared(Op.LE, 0, p) for p in weights), "a negative probability")
            if args[1:] and not adds_up_to_one(node.args[1]):
                _require(self.compare(Op.EQ, sum(weights), 1), "probabilities that do not add up to 1")

    def outcomes_of(self, law: Node) -> list[tuple[Value, Number]]:
        given = self.point.laws.get(law.name) if law.data.family in UNKNOWN else None
        return list(zip(given.points, given.weights, strict=True)) if given else []

    def finite_mean(self, node: Node) -> Value:
        base = base_of(node.args[0])
        of_base = laws.of_index(self, base) if base.data.family == "index" else self.outcomes_of(base)
        weighted = [(self.at(node, x), p) for x, p in laws.outcomes(self, node.args[0], of_base)]
        lacking = ((term, self.compared(Op.LT, 0, p)) for term, p in weighted if isinstance(term, Missing))
        if missing := first_missing(term if drawn is True else Undecided(term.reason) for term, drawn in lacking):
            return missing
        terms, weights = zip(*weighted, strict=True)

        def mean(*xs: Number) -> Number:  # weights that are balls do not add up to exactly 1
            return xs[0] if all(numbers.same(x, xs[0]) for x in xs) else sum(map(operator.mul, xs, weights))

        return entrywise(mean, *terms)

    def expansion(self, room: int) -> Expansion:
        """The same point, in which the variable of a binder can stay unknown."""
        return Expansion(self.sizes, room, fixed=self, quantifiers=True)

    def afresh(self) -> Exact:
        """The same point, for a term whose binders may have the levels of those that are open."""
        fresh = copy.copy(self)
        fresh.memos = defaultdict(dict)
        return fresh

    def always_has_value(self, binder: Node, inner: Expansion, x: Value) -> bool:
        [variable], conditions = binder.bound, all_of(c.proposition for c in to_have_value(binder.body))
        if conditions.height >= variable.data.level:  # the memos rely on an inner binder having the lower level
            return False
        inner.memos[variable.data.level] = {variable: x}
        defined = inner.value(conditions)
        return not isinstance(defined, Missing) and smt.contradictory(inner.ring, [negate(defined)])

    def continuous_mean(self, node: Node) -> Value:
        if node in self.quadratures:
            return self.quadratures[node]
        try:
            found = self.integrated(node)
        except Undecided as doubt:
            found = doubt
        if isinstance(found, Undecided) or linalg.has_balls(found):
            with contextlib.suppress(Undecided, LimitError):
                return with_room(lambda room: self.expanded_mean(node, room))
        if not node.loose and any(isinstance(x, arb) and ROUGH[0] < x.rad() < ROUGH[1] for x in flat(found)):
            self.quadratures[node] = found
        return found

    def integrated(self, node: Node) -> Value:
        """This mean and those over continuous laws that follow it at once, as one."""
        inner = node
        while inner.op is Op.EXPECTATION and family_of(inner.args[0]) in CONTINUOUS:
            inner = inner.body
        if inner.op is Op.EXPECTATION and not self.converges(node):  # terms that diverge might cancel in it
            raise Undecided(tails.TOO_FAST)
        was_drawing, self.drawing, draws = self.drawing, True, set[integrands.Atom]()
        try:
            while node.op is Op.EXPECTATION and family_of(node.args[0]) in CONTINUOUS:
                x = self.drawn(node.args[0])
                draws |= integrands.draws_of(*flat(x))
                self.memos[node.bound[0].data.level], node = {node.bound[0]: x}, node.body
            integrand = self.known(node)
        finally:
            self.drawing = was_drawing
        return self.kept(entrywise(lambda entry: integrals.mean(entry, draws), integrand))

    def drawn(self, law: Node) -> Value:
        self.known(law)
        base, shape, count = base_of(law), self.shape(law), laws.draws_in(self, law)
        self.budget.spend(math.prod(shape))
        if base.data.family != "gaussian":
            return array((integrands.draw(base.data.family, self.budget) for _ in range(count)), shape)[()]
        covariance = self.known(base.args[1])
        return array((x for _ in range(count) for x in integrals.gaussian(covariance, self.budget)), shape)

    def expanded_mean(self, node: Node, room: int) -> Value:
        """An expansion can show that a mean is rational, as that of relu(g)**2 is by symmetry."""
        inner = self.expansion(room)
        rational = linalg.is_rational(result := inner.known(node))
        if rational and self.converges(node) and self.always_has_value(node, inner, inner.unknown(node.bound[0])):
            return result
        raise Undecided("a mean is not shown to be rational")

    def converges(self, mean: Node) -> bool:
        """By the form of its integrand."""
        conditions = (condition for condition, _ in OPERATORS[mean.op].domain(mean))
        return all(each.height <= mean.height and self.value(each) is True for each in conditions)

    def for_all(self, node: Node) -> Value:
        """True or false if z3 rules out the opposite, and false too at values that we are offered and can confirm."""
        return False if self.fails_as_offered(node) else with_room(lambda room: self.counterexample(node, room)) is None

    def fails_as_offered(self, node: Node) -> bool:
        """Whether a `forall` is false at the values that the point offers for its variables."""
        binders = nested(node)
        offered = [self.point.instances.get(binder.bound[0].name) for binder in binders]
        shaped = (
            x is not None and np.shape(x) == self.shape(b.bound[0]) for b, x in zip(binders, offered, strict=True)
        )
        return all(shaped) and self.at_each(binders, [*map(self.kept, offered)]) is False

    def counterexample(self, node: Node, room: int) -> list[Value] | None:
        """Values at which a `forall` is false, or None if it is true. The list is empty if z3 gives no such values."""
        inner, binders = self.expansion(room), nested(node)
        xs = [inner.unknown(binder.bound[0]) for binder in binders]
        claim = inner.at_each(binders, xs)
        if isinstance(claim, Missing):
            raise Undecided(claim.reason)
        model = smt.solve(inner.ring, [negate(claim)])
        if model is smt.UNSAT and self.always_has_value(node, inner, xs[0]):
            return None
        found = model if isinstance(model, dict) else {}
        values = [entrywise(lambda entry: found.get(entry.position, fmpq(0)), x) for x in xs]
        if self.at_each(binders, values) is False:
            return values
        unknowns = [entry for x in xs for entry in flat(x)]
        universal = inner.quantified(array(unknowns, [len(unknowns)]), claim)
        if smt.contradictory(inner.ring, [universal]) and self.always_has_value(node, inner, xs[0]):
            return []
        raise Undecided("a `forall` or `exists` over the reals is too hard for z3, or its body may have no value")

    def of_functions(self, node: Node, *args: Value) -> Value:
        self.check_not_drawn(node)
        return functions.evaluated(self, node, *args)

    def gradient_everywhere(self, node: Node) -> Node | None:
        return functions.gradient_everywhere(self, node)


def _require(truth: Value, otherwise: str) -> None:
    if truth is not True:
        raise NoValue(otherwise) if truth is False else truth if isinstance(truth, Missing) else Undecided(otherwise)


def nested(node: Node) -> list[Node]:
    """A `forall` over the reals, and those that follow it at once."""
    return [node, *(nested(node.body) if node.body.op is Op.FORALL_REAL and not node.body.requires else ())]
