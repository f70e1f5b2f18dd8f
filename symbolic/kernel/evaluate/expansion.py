"""Evaluation at fixed sizes with the variables unknown: each entry becomes a rational function.

Wherever an expression has a value, the result here agrees with it. Whether it has one is a separate question.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from flint import fmpq, fmpq_mpoly

from lemmata.language.core.construct import make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import SYMMETRIC, UNKNOWN, base_of
from lemmata.language.core.node import Kind, Node, Op, bare
from lemmata.language.core.operator import OPERATORS
from lemmata.symbolic.kernel.evaluate import linalg, numbers, smt
from lemmata.symbolic.kernel.evaluate.columns import Columnwise
from lemmata.symbolic.kernel.evaluate.interpreter import (
    MOST_STEPS,
    All,
    ForAll,
    Interpreter,
    Not,
    Value,
    conjoin,
    entrywise,
    negate,
)
from lemmata.symbolic.kernel.evaluate.linalg import Array, array, flat
from lemmata.symbolic.kernel.evaluate.means import laws
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, Missing, Number, Undecided
from lemmata.symbolic.kernel.evaluate.polynomials import (
    MOST_PRODUCTS,
    OutOfRoomError,
    Ratio,
    Ring,
    Test,
    divide,
    is_constant,
    used,
)

T = TypeVar("T")
ROOMS = (24, 56, 128, 384, 1536)
HIGHEST_POWER = 256
STEPS_A_QUERY = 3_000


def with_room(work: Callable[[int], T]) -> T:
    """Run with room for ever more unknowns, until they fit."""
    for room in ROOMS:
        try:
            return work(room)
        except OutOfRoomError:
            continue
    raise LimitError(f"an expansion is past the limit of {ROOMS[-1]:,} unknowns")


def check_kinks(kinks: int, room: int) -> None:
    """Every step of an expansion is slower with each kink, and with the room for unknowns."""
    if kinks * room > 100_000:
        raise LimitError("an expansion has too many kinks")


def implies(premise: Value, consequence: Value) -> Value:
    return negate(conjoin([premise, negate(consequence)]))


def tests_in(formula: Value) -> Iterable[Test]:
    if isinstance(formula, Test):
        yield formula
    elif isinstance(formula, All | Not):
        for part in formula.parts if isinstance(formula, All) else [formula.part]:
            yield from tests_in(part)


class Expansion(Columnwise):
    """Sizes that `sizes` leaves out stay unknown too. With `fixed`, the variables take that interpreter's values.

    With `quantifiers`, one over the reals becomes a `ForAll`. Otherwise it is undecided.
    """

    def __init__(
        self, sizes: Mapping[str, int], room: int, *, fixed: Interpreter | None = None, quantifiers: bool = False,
        steps: int = MOST_STEPS, products: int = MOST_PRODUCTS,
    ) -> None:  # fmt: skip
        super().__init__(sizes, steps)
        self.budget = (fixed or self).budget
        self.ring, self.fixed, self.quantifiers = Ring(room, products), fixed, quantifiers
        self.roots: set[int] = set()  # the unknowns for roots of polynomials, whose axioms leave them one value
        self.bound: set[int] = set()  # those that a `ForAll` binds
        self.about_sizes: list[Value] = []  # facts that may settle a guard on an unknown size
        self._settled: dict[tuple[Op, str], Value] = {}
        self._open: Counter[Node] = Counter()  # how many draws from each law the means around us have made

    def leaf(self, node: Node) -> Value:
        if self.fixed is not None and node.op is not Op.PI:
            value = self.fixed.known(node)
            if not linalg.is_rational(value):
                raise Undecided("a mean or a quantifier over the reals needs the other values to be rational")
            return value
        if node.op is Op.PI:
            return self.opaque("pi", [], lambda x: [self.below(fmpq(333, 106), x), self.below(x, fmpq(355, 113))])
        if node.op is not Op.SIZE:
            return self.unknown(node)
        size, _ = self.ring.unknown(node)
        _, least, most = node.data
        self.ring.integers.add(size.position)
        gaps = [size - least] if least is not None else []
        gaps += [most - size] if most is not None else []
        self.ring.axioms[size.position] = [Test(Op.LE, gap.top) for gap in gaps]
        return size

    def unknown(self, variable: Node, tag: Hashable = None) -> Value:
        if math.prod(shape := self.shape(variable)) > self.ring.room:
            raise OutOfRoomError
        entries = [self.ring.unknown((variable if tag is None else tag, k))[0] for k in range(math.prod(shape))]
        if variable.kind is Kind.INTEGER:
            self.ring.integers.update(entry.position for entry in entries)
        return array(entries, shape)[()]

    def opaque(self, name: Hashable, of: list[Number], axioms: Callable[[Ratio], list[Value]] = lambda _: []) -> Ratio:
        """An unknown for a function of some numbers: the same one whenever they are the same."""
        inputs = [self.ring.simplified(part) for x in of for part in self.ring.parts(x)]
        unknown, new = self.ring.unknown((name, *map(str, inputs)), inputs)
        if new:
            defined = conjoin(negate(self.test(Op.EQ, bottom)) for bottom in inputs[1::2])
            self.ring.axioms[unknown.position] = [implies(defined, axiom) for axiom in axioms(unknown)]
        return unknown

    def test(self, op: Op, p: fmpq_mpoly) -> Value:
        if is_constant(p):
            return _holds(op, 0 if p.is_zero() else p.leading_coefficient())
        test = Test(op, p)
        if not self.ring.integers or not self.ring.integers.issuperset(used(p)):
            return test
        if (op, str(p)) not in self._settled:
            self._settled[op, str(p)] = self.settled(test)
        return self._settled[op, str(p)]

    def settled(self, test: Test) -> Value:
        """A test on unknown sizes, as True or False if what is known of them decides it."""
        p = test.polynomial
        for bound in (*self.about_sizes, *(axiom for k in used(p) for axiom in self.ring.axioms.get(k, ()))):
            if isinstance(bound, Test):  # p is a multiple of something that is at least 0, plus a constant
                scale = p.leading_coefficient() / bound.polynomial.leading_coefficient()
                rest = p - bound.polynomial * scale
                if is_constant(rest) and not rest.is_zero() and rest.leading_coefficient() * scale > 0:
                    return _holds(test.op, scale)
        for truth in (True, False):
            self.budget.spend(STEPS_A_QUERY)
            if smt.contradictory(self.ring, [*self.about_sizes, Not(test) if truth else test]):
                return truth
        return test

    def signed(self, x: Number) -> fmpq_mpoly:
        """A polynomial with the sign of x."""
        top, bottom = self.ring.parts(x)
        return self.ring.simplified(top if bottom.is_one() else self.ring.multiply(top, bottom))

    def compare(self, op: Op, left: Number, right: Number) -> Value:
        gap = right - left
        if not isinstance(gap, Ratio):
            return _holds(op, gap)
        return self.test(op, self.ring.simplified(gap.top) if op is Op.EQ else self.signed(gap))

    def below(self, left: Number, right: Number, op: Op = Op.LT) -> Value:
        return self.compare(op, left, right)

    def equal(self, left: Number, right: Number) -> Value:
        return self.compare(Op.EQ, left, right)

    def function(self, node: Node) -> Callable[..., Number]:
        routines: dict[Op, Callable[..., Number]] = {
            Op.DIV: divide, Op.POW: self.power, Op.MAXIMUM: self.maximum, Op.MAX: self.maximum, Op.STEP: self.step,
            Op.FLOORDIV: self.floor_divide, Op.MOD: lambda x, y: x - y * self.floor_divide(x, y),
        }  # fmt: skip
        return routines.get(node.op) or functools.partial(self.transcendental, node.op)

    def transcendental(self, op: Op, x: Number) -> Number:
        """Any other function of one number: an unknown within the function's bounds, unless it is plainly rational."""
        if isinstance(x, RATIONAL) and isinstance(known := numbers.FUNCTIONS[op](x), RATIONAL):
            return known

        def axioms(y: Ratio) -> list[Value]:
            if op is Op.EXP:
                return [self.below(0, y), self.below(1 + x, y, Op.LE)]
            if op is Op.LOG:
                return [implies(self.below(0, x), self.below(y, x - 1, Op.LE))]
            ends = zip(OPERATORS[op].bounds, (1, -1), strict=True)
            return [self.below(sign * end, sign * y, Op.LE) for end, sign in ends if math.isfinite(end)]

        return self.opaque(op, [x], axioms)

    def floor_divide(self, x: Number, y: Number) -> Number:
        quotient = divide(x, y)
        if not isinstance(quotient, Ratio):
            return numbers.floor(quotient)
        floor = self.opaque(
            "floor", [quotient], lambda k: [self.below(k, quotient, Op.LE), self.below(quotient, k + 1)]
        )
        self.ring.integers.add(floor.position)
        return floor

    def power(self, x: Number, y: Number) -> Number:
        if isinstance(x, RATIONAL) and isinstance(y, RATIONAL):
            result = numbers.power(x, y)
            if isinstance(result, RATIONAL):
                return result
        if isinstance(y, Ratio) or max(abs(fmpq(y).p), fmpq(y).q) > HIGHEST_POWER:
            return self.opaque("power", [x, y], lambda z: [implies(self.below(0, x), self.below(0, z))])
        p, q = int(fmpq(y).p), int(fmpq(y).q)
        result = math.prod([x if q == 1 else self.root(x, q)] * abs(p))
        return result if p >= 0 else divide(1, result)

    def root(self, x: Number, n: int) -> Number:
        """The n-th root of |x|, so that its axioms can be met even where x is negative."""
        magnitude = x if isinstance(x, Ratio) and _sum_of_squares(x) else self.maximum(x, -x)

        def axioms(root: Ratio) -> list[Value]:
            gap = math.prod([root] * n) - magnitude
            known = [self.below(0, root, Op.LE), self.equal(gap, 0)]
            if gap.bottom.is_one():
                self.ring.rewrites[root.position] = [gap.top]
                self.roots.add(root.position)
            return known

        return self.opaque(("root", n), [x], axioms)

    def maximum(self, x: Number, y: Number) -> Number:
        gap = x - y
        for larger, rise in ((x, gap), (y, -gap)):
            if self.below(0, rise, Op.LE) is True:
                return larger
        if self.mask_key(-gap) in self.ring.unknowns:
            return x - self.step(-gap) * gap
        return y + self.step(gap) * gap

    def mask_key(self, x: Number) -> tuple[str, str]:
        p = self.signed(x)
        return "mask", str(p / abs(p.leading_coefficient()))

    def step(self, x: Number) -> Number:
        positive = self.below(0, x)
        if isinstance(positive, bool):
            return int(positive)
        p, opposite = positive.polynomial, self.ring.unknowns.get(self.mask_key(-x))
        if opposite is None:
            return self.indicator(self.mask_key(x), positive)
        # With one mask for both signs, the mask of p == 0 makes up the rest.
        zero = self.indicator(("zero", *self.mask_key(x)), Test(Op.EQ, p))
        self.ring.rewrites[zero.position] = [zero.top * factor for factor in (zero.top - 1, opposite.top, p)]
        return 1 - opposite - zero

    def indicator(self, key: Hashable, condition: Value) -> Ratio:
        """An unknown that is 1 where the condition holds, else 0."""
        bit, new = self.ring.unknown(key, [test.polynomial for test in tests_in(condition)])
        if new:
            check_kinks(len(self.ring.indicators), self.ring.room)
            on, off = Test(Op.EQ, bit.top - 1), Test(Op.EQ, bit.top)
            self.ring.axioms[bit.position] = [implies(condition, on), implies(negate(condition), off)]
            self.ring.rewrites[bit.position] = [bit.top * (bit.top - 1)]
            self.ring.indicators[bit.position] = condition
        return bit

    def choose(self, guard: Value, chosen: Value, otherwise: Value) -> Value:
        for branch in (chosen, otherwise):
            if isinstance(branch, Missing):
                raise Undecided(branch.reason)
        bit = self.truth_as_number(guard)

        def mix(a: Number, b: Number) -> Number:
            (top, bottom), (other_top, other_bottom) = self.ring.parts(a), self.ring.parts(b)
            # Mixed apart, so that the denominator of the branch not taken cannot vanish in the result.
            mixed = [bit * self.ring.ratio(p - q, self.ring.one) + self.ring.ratio(q, self.ring.one)
                     for p, q in ((top, other_top), (bottom, other_bottom))]  # fmt: skip
            return divide(*mixed)

        return entrywise(mix, chosen, otherwise)

    def truth_as_number(self, formula: Value) -> Number:
        if isinstance(formula, Not):
            return 1 - self.truth_as_number(formula.part)
        if isinstance(formula, All):
            return math.prod(map(self.truth_as_number, formula.parts))
        if isinstance(formula, ForAll):
            raise Undecided("a case that depends on a quantifier over the reals is decided only at a point")
        p = self.ring.ratio(formula.polynomial, self.ring.one)
        if formula.op is Op.LT:
            return self.step(p)
        return 1 - self.step(-p) - (self.step(p) if formula.op is Op.EQ else 0)

    def check_needs(self, node: Node) -> None:
        """Nothing to do: a need only takes a value away."""

    def definite(self, node: Node, matrix: Array) -> Value:
        if matrix.shape[0] != matrix.shape[1]:
            raise Undecided("a matrix is not square")
        op, n = Op.LT if node.key == "pd" else Op.LE, len(matrix)
        self.budget.spend(2**n)
        subsets = (list(s) for k in range(1, n + 1) for s in itertools.combinations(range(n), k))
        minors = (self.below(0, linalg.det(matrix[s][:, s]), op) for s in subsets)
        return conjoin(itertools.chain(flat(entrywise(self.equal, matrix, matrix.T)), minors))

    def of_matrix(self, node: Node, matrix: Array) -> Value:
        op = node.op
        if op is Op.DET:
            return linalg.det(matrix)
        if op is Op.EIGENVALUES:
            return self.eigenvalues(matrix)
        if linalg.is_rational(matrix) and op in (Op.INV, Op.PINV, Op.RANK):
            return {Op.INV: linalg.inv, Op.PINV: linalg.pinv, Op.RANK: linalg.rank}[op](matrix)
        if op is Op.INV:
            coefficients, adjugates = linalg.characteristic(matrix)
            return linalg.scaled(adjugates[-1], divide(-1, coefficients[-1]))
        shape = self.shape(node)
        return array([self.opaque((op, matrix.shape, k), flat(matrix)) for k in range(math.prod(shape))], shape)[()]

    def eigenvalues(self, matrix: Array) -> Array:
        n = len(matrix)
        if n <= 1:
            return matrix.diagonal()
        values = [self.opaque(("eigenvalue", k), flat(matrix)) for k in range(n)]
        if not self.ring.axioms[values[0].position]:
            expected, _ = linalg.characteristic(matrix)
            found, _ = linalg.characteristic(linalg.identity(n) * array(values, [n]))
            ascending = [self.below(a, b, Op.LE) for a, b in itertools.pairwise(values)]
            defined = [negate(self.test(Op.EQ, self.ring.parts(x)[1])) for x in matrix.flat]
            symmetric = conjoin([*defined, *flat(entrywise(self.equal, matrix, matrix.T))])
            axiom = implies(symmetric, conjoin([*map(self.equal, expected, found), *ascending]))
            for value in values:
                self.ring.axioms[value.position] = [axiom]
        return array(values, [n])

    def of_functions(self, node: Node, *args: Value) -> Value:
        if node.kind is Kind.FUNCTION:
            return node
        if self.fixed is not None and not node.loose:
            return self.fixed.known(node) if node.kind is Kind.TRUTH else self.leaf(node)
        if node.op is Op.NAMED:
            return self.value(node.args[0])
        if self.fixed is not None and (slope := self.fixed.gradient_everywhere(node)):
            return node.op is Op.DIFFERENTIABLE or self.value(slope)
        raise Undecided("a function is known only at some points")

    def quantified(self, x: Value, body: Value) -> Value:
        """That the formula holds at every x. It may use x in polynomials, masks and roots."""
        own = {entry.position for entry in flat(x)}
        inside = {k for k, sources in self.ring.sources.items() if not own.isdisjoint(sources)} - self.bound
        if not inside <= own.union(self.roots, self.ring.indicators):
            raise Undecided("a `forall` or `exists` over the reals is decided only where it is piecewise polynomial")
        self.bound |= inside
        return ForAll(tuple(sorted(inside)), body) if isinstance(body, Test | All | Not | ForAll) else body

    def over_reals(self, node: Node) -> Value:
        if node.op is Op.FORALL_REAL and self.quantifiers:
            x = self.unknown(node.bound[0], object())
            return self.quantified(x, self.at(node, x))
        if node.op is not Op.EXPECTATION:
            what = "a quantifier over the reals" if node.op is Op.FORALL_REAL else node.op
            raise Undecided(f"{what} is decided only where the other variables have values")
        law, base = node.args[0], base_of(node.args[0])
        if base.data.family == "index":
            return self.index_mean(node, base)
        if self.fixed is not None and (given := self.fixed.outcomes_of(base)):
            terms = [(self.integrand(node, x), p) for x, p in laws.outcomes(self, law, given)]
            return functools.reduce(operator.add, (entrywise(operator.mul, *term) for term in terms))
        tags = [(base, self._open[base] + k) for k in range(laws.draws_in(self, law))]
        draws = [flat(self.unknown(make(Op.VAR, *base.shape, data=""), tag)) for tag in tags]
        x = array(itertools.chain(*draws), self.shape(law))[()]
        self._open[base] += len(tags)
        try:
            sides = [self.integrand(node, side) for side in ([x, -x] if base.data.family in SYMMETRIC else [x])]
        finally:
            self._open[base] -= len(tags)
        result = entrywise(lambda *values: sum(values) * fmpq(1, len(values)), *sides)
        for tag, draw in zip(tags, draws, strict=True):  # they are independent, so one mean can follow another
            result = entrywise(functools.partial(self.mean, tag, [entry.position for entry in draw]), result)
        return result

    def integrand(self, mean: Node, x: Value) -> Value:
        if isinstance(found := self.at(mean, x), Missing):
            raise Undecided(found.reason)
        return found

    def index_mean(self, node: Node, base: Node) -> Value:
        positive = not base.args[1:] or bare(base.args[1]).key == "softmax"

        def weighted(term: Number, p: Number) -> Number:
            """Where the weight is 0 the term need have no value, and the weight must not cancel its denominator."""
            plain = positive or not isinstance(p, Ratio) or self.ring.parts(term)[1].is_one()
            guard = plain or self.below(0, p)
            return term * p * guard if isinstance(guard, bool) else self.choose(guard, term * p, 0)

        each = laws.outcomes(self, node.args[0], laws.of_index(self, base))
        if not (terms := [entrywise(weighted, self.integrand(node, x), p) for x, p in each]):
            raise Undecided("no outcome has any weight")
        return entrywise(lambda *values: sum(values), *terms)

    def mean(self, tag: tuple[Node, int], x: list[int], integrand: Number) -> Number:
        """Expectation is linear: each product of the unknowns that depend on x has a moment, itself unknown.

        One that diverges may be given a value, since a linear map extends from the integrable functions to all.
        """
        law, family = tag[0], tag[0].data.family
        covariance = self.known(law.args[1]) if family == "gaussian" else None
        ring = self.ring
        top, bottom = map(ring.simplified, ring.parts(integrand))
        random = {k for k in (*used(top), *used(bottom)) if not ring.sources[k].isdisjoint(x)}

        def moment(of: Number) -> Ratio:
            unknown = self.opaque(
                ("mean", tag, self.shape(law)), [of, *([] if covariance is None else flat(covariance))]
            )
            ring.sources[unknown.position] -= frozenset(x)
            return unknown

        if not random.isdisjoint(used(bottom)):
            return moment(integrand)
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        self.budget.spend(len(top) * ring.room // 16)
        for powers, coefficient in top.terms():
            chance = tuple(int(n) if k in random else 0 for k, n in enumerate(powers))
            groups.setdefault(chance, {})[tuple(n - m for n, m in zip(powers, chance, strict=True))] = coefficient
        total: Number = 0
        factor: Number
        for chance, rest in groups.items():
            own = tuple(chance[k] for k in x)
            if sum(own) < sum(chance):
                factor = moment(ring.ratio(ring.context.term(1, chance), ring.one))
            elif covariance is not None:
                factor = self.isserlis([i for i, n in enumerate(own) for _ in range(n)], covariance)
            elif family not in UNKNOWN:
                factor = laws.moment(family, *own)
            elif not any(own) or (family == "symmetric" and sum(own) % 2):
                factor = int(not any(own))
            else:
                factor = self.opaque(("moment", law, self.shape(law), own), [])
            total = total + factor * ring.ratio(ring.context.from_dict(rest), ring.one)
        return divide(total, ring.ratio(bottom, ring.one))

    def isserlis(self, factors: list[int], covariance: Array) -> Number:
        """The mean of a product of centred Gaussians: a sum over the ways to pair them."""
        if not factors:
            return 1
        self.budget.spend(len(factors))
        first, *rest = factors
        pairings = ((j, rest[:k] + rest[k + 1 :]) for j in set(rest) for k in [rest.index(j)])
        return sum(rest.count(j) * covariance[first, j] * self.isserlis(others, covariance) for j, others in pairings)


def _holds(op: Op, gap: Number) -> bool:
    return bool(gap == 0 if op is Op.EQ else gap >= 0 if op is Op.LE else gap > 0)


def _sum_of_squares(x: Ratio) -> bool:
    return all(c > 0 and not any(n % 2 for n in powers) for p in (x.top, x.bottom) for powers, c in p.terms())
