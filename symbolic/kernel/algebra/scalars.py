"""A normal form of scalars with sums, powers, exp, log and normal_cdf.

Wherever a scalar and its normal form both have values, they are equal. A divisor is cancelled on the ground that
the scalar has a value. That ground is lacking in a branch that may not be taken and in a range that may be empty,
so one with a divisor or a logarithm in doubt stays whole.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from fractions import Fraction

from flint import fmpz

from lemmata.language.core.binding import bind, fresh_index, instantiate, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.limits import check_bits
from lemmata.language.core.node import COMPARISONS, Node, Op, peel, unwrap, walk
from lemmata.symbolic.kernel.algebra.powers import (
    UNIT,
    Monomial,
    Poly,
    Rational,
    added,
    in_order,
    is_indicator,
    less,
    monomial,
    number,
    rank,
    scaled,
    split,
    written,
)
from lemmata.symbolic.kernel.algebra.signs import NONNEGATIVE, POSITIVE, Signs, Universal
from lemmata.symbolic.kernel.algebra.unfold import instance, is_index, is_integer, pick, primitive, ranges
from lemmata.symbolic.kernel.goals import Goal

MOST_UNROLLED = 4  # terms of a sum
HIGHEST_POWER = 8  # of a sum that is multiplied out
LARGEST_FACTORED = 10**12


class Scalars(Signs):
    """A sum over an index is an atom once all that does not depend on the index is taken out of it."""

    def __init__(self, goal: Goal, work: int) -> None:
        super().__init__(goal, work)
        self.found: dict[Node, tuple[Poly, bool]] = {}  # each with whether it raised a doubt
        self.doubts = 0  # counts the divisors, and the arguments of roots and logarithms, that may be out of range
        self.facts, self.guards = frozenset(goal.facts), dict[Node, None]()  # those met, which a tactic may prove
        self.equal: list[tuple[Node, Universal]] = []  # atoms that the facts give values to

    def normal(self, scalar: Node) -> Poly:
        self.budget.spend()
        if scalar not in self.found:
            self.found[scalar] = self.watched(lambda: self.formed(primitive(scalar)))
        self.doubts += self.found[scalar][1]
        return self.found[scalar][0]

    def watched(self, work: Callable[[], Poly]) -> tuple[Poly, bool]:
        before = self.doubts
        return work(), self.doubts > before

    def formed(self, node: Node) -> Poly:
        op, args = node.op, node.args
        match op:
            case Op.CONST:
                return number(node.data)
            case Op.ADD | Op.SUB:
                return (added if op is Op.ADD else less)(*map(self.normal, args))
            case Op.NEG:
                return scaled(self.normal(args[0]), -1)
            case Op.MUL:
                return self.times(*map(self.normal, args))
            case Op.DIV:
                return self.times(self.normal(args[0]), self.raised(args[1], -1))
            case Op.POW if args[1].op is Op.CONST:
                return self.raised(args[0], args[1].data)
            case Op.POW if self.sign(base := self.normal(args[0]), want=True) == POSITIVE:
                return self.exp(self.times(self.normal(args[1]), self.log(base)))
            case Op.POW:
                return self.atom(make(op, written(self.normal(args[0])), args[1]))
            case Op.EXP | Op.LOG | Op.STEP | Op.NORMAL_CDF:
                return getattr(self, op)(self.normal(args[0]))  # type: ignore[no-any-return]
            case Op.MAXIMUM:
                return self.maximum(*map(self.normal, args))
            case Op.CASES:
                rest = make(op, *args[2:]) if args[3:] else args[2]
                return self.choice(args[0], lambda: self.normal(args[1]), lambda: self.normal(rest))
            case Op.SUM:
                return self.total(args[0], args[1], lambda i: self.normal(instantiate(node, i)))
            case Op.PRODUCT:
                return self.product(node)
        if op.entrywise:
            return self.atom(make(op, *(a if is_index(a) else written(self.normal(a)) for a in args), data=node.data))
        array, at = peel(node)
        return self.atom(pick(array, [*map(dimension, at)]))

    def atom(self, node: Node) -> Poly:
        for pattern, (indices, value) in self.equal:
            for at in self.instances(indices, node) if pattern.op is node.op else ():
                if substitute(pattern, at) is node:
                    return self.normal(substitute(written(value), at))
        return {((node, 1),): 1}

    def times(self, *parts: Poly) -> Poly:
        def pair(p: Poly, q: Poly) -> Poly:
            self.budget.spend(len(p) * len(q))
            p, q = self.against(p, q), self.against(q, p)
            return added(*(self.term(monomial(m + n), a * b) for m, a in p.items() for n, b in q.items()))

        return functools.reduce(pair, parts) if parts else UNIT

    def against(self, p: Poly, q: Poly) -> Poly:
        """p as one product, if it has as a factor a sum that q divides by."""
        divisors = {atom for m in q for atom, e in m if atom.op is Op.ADD and e < 0} if len(p) > 1 else ()
        c, powers = self.factored(p) if divisors else (0, [])
        return {monomial(powers): c} if c and powers and powers[-1][0] in divisors else p

    def term(self, m: Monomial, c: Rational = 1) -> Poly:
        """The product, with whole powers of numbers and of sums, and even powers of absolute values, worked out."""
        for atom, e in m:
            if atom.op is Op.CONST and (whole := math.floor(e)):
                check_bits(abs(whole) * atom.data.bit_length())
                return self.term(monomial([*m, (atom, -whole)]), c * Fraction(atom.data) ** whole)
            if atom.op is Op.ADD and 1 <= e < HIGHEST_POWER + 1:
                return self.times(self.term(monomial([*m, (atom, -1)]), c), self.normal(atom))
            if atom.key == "abs" and (whole := 2 * math.trunc(e / 2)):
                rest = self.term(monomial([*m, (atom, -whole)]), c)
                return self.times(rest, self.power(self.normal(atom.args[1]), whole))
        return {m: c}

    def raised(self, base: Node, e: Rational) -> Poly:
        """A power, of each factor in turn: a divisor (a + b)² is not multiplied out."""
        node = primitive(base)
        if e % 1 == 0 and node.op in (Op.MUL, Op.DIV):
            return self.times(self.raised(node.args[0], e), self.raised(node.args[1], e if node.op is Op.MUL else -e))
        if e % 1 == 0 and node.op is Op.POW and node.args[1].op is Op.CONST and node.args[1].data > 0 > e:
            return self.raised(node.args[0], e * node.args[1].data)
        return self.power(self.normal(node), e)

    def factored(self, p: Poly) -> tuple[Rational, list[tuple[Node, Rational]]]:
        """A number, and powers of atoms, whose product it is. The last atom may be a sum that has no common factor."""
        common = {atom: min(dict(m).get(atom, 0) for m in p) for m, _ in in_order(p) for atom, _ in m}
        shared = [(atom, e) for atom, e in common.items() if e and not (is_indicator(atom) and len(p) > 1)]
        if len(p) == 1:
            return next(iter(p.values())), shared
        rest = added(*(self.term(monomial([*m, *((atom, -e) for atom, e in shared)]), c) for m, c in p.items()))
        if len(rest) < 2:  # its terms have merged
            c, others = self.factored(rest) if rest else (0, [])
            return c, shared + others
        c = Fraction(in_order(rest)[0][1])
        c = -c if self.sign(scaled(rest, 1 / c)) < 0 else c
        return c, [*shared, (written(scaled(rest, 1 / c)), 1)]

    def magnitudes(self, p: Poly, sign: int = 0) -> list[tuple[Node, Rational]]:
        """Powers of atoms that are not negative, whose product is |p|.

        Where p has a known `sign`, one last factor needs no absolute value, unless another may be 0.
        """
        c, powers = self.factored(p)
        signs = {power: self.sign({((power[0], 1),): 1}, want=True) for power in powers}
        unsigned = [power for power in powers if power[1] % 1 == 0 and signs[power] <= 0]
        nonzero = sign == POSITIVE or all(signs[power] == POSITIVE for power in powers if power not in unsigned)
        if sign and nonzero and len(unsigned) == 1 and (last := unsigned[0])[1] % 2 and (c > 0 or last[0].op is Op.ADD):
            signed = last[0] if c > 0 else written(scaled(self.normal(last[0]), -1))
            powers, unsigned = [(signed, e) if (a, e) == last else (a, e) for a, e in powers], []
        found = [*_primes(abs(c.numerator), 1), *_primes(c.denominator, -1)] if c else [(ZERO, 1)]
        return found + [(abs(Expr(atom)).node if (atom, e) in unsigned else atom, e) for atom, e in powers]

    def power(self, p: Poly, e: Rational) -> Poly:
        if e in range(HIGHEST_POWER + 1):
            return self.times(*[p] * int(e))
        c, powers = self.factored(p) if p else (0, [])
        if not c:
            self.doubts += e < 0
            return {}
        if e % 1:
            c, powers = 1, self.magnitudes(p, POSITIVE if e < 0 else NONNEGATIVE)
        for atom, k in powers:  # each may be taken out of a range or a branch by itself
            sign = self.sign({((atom, 1),): 1}, want=k * e < 0)
            self.doubts += (k * e < 0 and abs(sign) < POSITIVE) or (k * e % 1 != 0 and sign < NONNEGATIVE)
        check_bits(abs(int(e)) * (c.numerator * c.denominator).bit_length())
        return self.term(monomial((atom, k * e) for atom, k in powers), Fraction(c) ** int(e))

    def maximum(self, p: Poly, q: Poly) -> Poly:
        gap = less(p, q)
        if sign := self.sign(gap, want=True):
            return p if sign > 0 else q
        if added(p, q):
            return added(q, self.times(self.step(gap), gap))
        powers = self.magnitudes(p)
        return {} if (ZERO, 1) in powers else self.term(monomial(powers))

    def exp(self, p: Poly) -> Poly:
        def of_term(m: Monomial, c: Rational) -> Poly:
            if len(m) == 1 and m[0][0].op is Op.LOG and m[0][1] == 1:
                return self.power(self.normal(m[0][0].args[0]), c)
            return {((make(Op.EXP, written({m: 1})), c),): 1}

        return self.times(*(of_term(m, c) for m, c in in_order(p)))

    def log(self, p: Poly) -> Poly:
        powers = self.magnitudes(p, POSITIVE) if p else [(ZERO, 1)]
        self.doubts += any(self.sign_of(atom) < POSITIVE for atom, _ in powers)
        parts = ((atom, e) for atom, e in powers if not is_indicator(atom))
        logs = ((self.normal(a.args[0]) if a.op is Op.EXP else self.atom(make(Op.LOG, a)), e) for a, e in parts)
        return added(*(scaled(*each) for each in logs))

    def normal_cdf(self, p: Poly) -> Poly:
        if p and in_order(p)[0][1] < 0:
            return less(UNIT, self.normal_cdf(scaled(p, -1)))
        found = self.atom(make(Op.NORMAL_CDF, written(p))) if p else number(Fraction(1, 2))
        self.signed.append((Universal((), less(UNIT, found)), POSITIVE))
        return found

    def step(self, p: Poly) -> Poly:
        """1 where it is positive, and else 0."""
        if not p or (sign := self.sign(p, want=True)) < 0 or sign == POSITIVE:
            return UNIT if p and sign == POSITIVE else {}
        c, powers = self.factored(p)
        rest = self.term(monomial(power for power in powers if self.sign_of(power[0]) < POSITIVE), (c > 0) - (c < 0))
        return self.atom(make(Op.STEP, written(rest))) if c else {}

    def indicator(self, guard: Node) -> Poly:
        if guard in self.facts:
            return UNIT
        guard = unwrap(guard)
        op, args = guard.op, guard.args
        if op in (Op.AND, Op.NOT):
            both = self.times(*map(self.indicator, args))
            return both if op is Op.AND else less(UNIT, both)
        if op is Op.OR:
            return less(UNIT, self.times(*(less(UNIT, self.indicator(part)) for part in args)))
        if spans := ranges(guard):
            at = [fresh_index() for _ in spans]
            each = make(Op.CASES, instance(guard, at), ONE, ZERO)
            for i, ends in zip(at[::-1], spans[::-1], strict=True):
                each = bind(Op.PRODUCT, ends, [i], each)
            return self.normal(each)
        if op in (Op.LE, Op.LT) and primitive(args[1]).op is Op.MAX and primitive(args[0]).op is not Op.MAX:
            return less(UNIT, self.indicator(make(Op.LT if op is Op.LE else Op.LE, *args[::-1])))
        if op in (Op.LE, Op.LT) and (largest := primitive(args[0])).op is Op.MAX:
            [i], body = opened(largest)
            return self.indicator(bind(Op.FORALL, largest.args[:2], [i], make(op, body, args[1])))
        if op in COMPARISONS and all(map(is_integer, args)):
            if (truth := self.decided(guard)) is not None:
                return number(int(truth))
            sides = [*map(dimension, args)]
            guard = make(op, *(sorted(sides, key=rank) if op is Op.EQ else sides))
        elif op in COMPARISONS:
            gap = less(self.normal(args[1]), self.normal(args[0]))
            if op is Op.LT:
                return self.step(gap)
            return less(less(UNIT, self.step(scaled(gap, -1))), self.step(gap) if op is Op.EQ else {})
        return self.atom(make(Op.CASES, guard, ONE, ZERO))

    def choice(self, guard: Node, chosen: Callable[[], Poly], otherwise: Callable[[], Poly]) -> Poly:
        taken = self.indicator(guard)
        self.guards[guard] = None
        if not taken or taken == UNIT:
            return chosen() if taken else otherwise()
        (p, doubtful), (q, also) = self.watched(chosen), self.watched(otherwise)
        if doubtful or also:
            return self.atom(make(Op.CASES, make(Op.EQ, written(taken), ONE), written(p), written(q)))
        return added(q, self.times(taken, less(p, q)))

    def total(self, lo: Node, hi: Node, term: Callable[[Node], Poly], *, swap: bool = True) -> Poly:
        lo, hi = dimension(lo), dimension(hi)
        length = dimension((Expr(hi) - Expr(lo) + 1).node)
        if length.op is Op.CONST and length.data <= MOST_UNROLLED:
            return added(*(term(dimension(make(Op.ADD, lo, const(k)))) for k in range(length.data)))
        i = self.new_index(lo, hi)
        body, doubtful = self.watched(lambda: term(i))
        if doubtful and not self.decided(make(Op.LE, lo, hi)):
            return self.atom(bind(Op.SUM, [lo, hi], [i], written(body)))
        parts = [(*split(m, i), c) for m, c in body.items()]
        sums = (self.summed(i, m, swap) if m else self.maximum(self.normal(length), {}) for _, m, _ in parts)
        return added(*(self.times({fixed: c}, each) for (fixed, _, c), each in zip(parts, sums, strict=True)))

    def summed(self, i: Node, m: Monomial, swap: bool) -> Poly:
        """The sum of a product over the index. Of two orders for a double sum it takes the shorter, or the first."""
        lo, hi = self.ranges[i.data.level]
        for delta in (atom.args[0] for atom, _ in m if atom.op is Op.CASES and is_indicator(atom)):
            for this, k in (delta.args, delta.args[::-1]) if delta.op is Op.EQ else ():
                if this is i and is_index(k) and i.data.level not in k.loose and self.is_within(k, lo, hi):
                    return self.normal(substitute(written({m: 1}), {i: k}))

        def swapped(inner: Node) -> Poly:
            rest = written({monomial([*m, (inner, -1)]): 1})

            def at(j: Node) -> Poly:
                term = make(Op.MUL, rest, instantiate(inner, j))
                return self.total(lo, hi, lambda k: self.normal(substitute(term, {i: k})), swap=False)

            return self.total(inner.args[0], inner.args[1], at, swap=False)

        sums = [atom for atom, e in m if swap and atom.op is Op.SUM and e == 1]
        others = (swapped(each) for each in sums if i.data.level not in each.args[0].loose | each.args[1].loose)
        return min([self.atom(bind(Op.SUM, [lo, hi], [i], written({m: 1}))), *others], key=_length)

    def product(self, node: Node) -> Poly:
        lo, hi = map(dimension, node.args[:2])
        if self.decided(make(Op.LT, hi, lo)):
            return UNIT
        body = self.normal(instantiate(node, i := self.new_index(lo, hi)))
        if self.sign(body) == POSITIVE:
            return self.exp(self.total(lo, hi, lambda j: self.log(self.normal(instantiate(node, j)))))
        if i.data.level not in written(body).loose and self.decided(make(Op.LE, lo, hi)):
            return self.normal(make(Op.POW, written(body), dimension((Expr(hi) - Expr(lo) + 1).node)))
        return self.atom(bind(Op.PRODUCT, [lo, hi], [i], written(body)))


def _length(p: Poly) -> tuple[object, ...]:
    term = written(p)
    return sum(node.op is Op.SUM for node in walk([term])), rank(term)


def _primes(n: int, power: int) -> list[tuple[Node, Rational]]:
    found = fmpz(n).factor() if n < LARGEST_FACTORED else [(n, 1)]
    return [(const(int(prime)), power * int(k)) for prime, k in found]
