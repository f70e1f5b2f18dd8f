"""The rule `cases`: in each case of its guards a comparison is one of rational functions, and z3 covers the cases.

z3 sees only linear arithmetic: a product of unknowns is one more unknown. Division by a symbolic stride d stays
within reach because an integer may be written in digits, as a·d + s, and a·d grows with a.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from flint import fmpq_mpoly

from lemmata.language.core.construct import ONE, RING, ZERO
from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.node import COMPARISONS, Kind, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import primitive, ranges
from lemmata.symbolic.kernel.evaluate import numbers, smt
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import OutOfRoomError, Ratio, Ring, divide, used
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import HIGHEST_POWER, Query, about_sizes, both, either, signed

ROOM = 48  # unknowns
MOST_PIECES = 64  # of one term in a guard
MOST_WORK = 20_000
CARRIES = range(-2, 3)
RESOURCES = 20_000_000

# A term's value under each of some conditions, of which one holds.
Pieces = list[tuple[tuple[str, ...], Number]]


class Linear(Query):
    """A query in linear arithmetic. `digits` names, for some integers, the stride in which each is written."""

    def __init__(self, goal: Goal, digits: Mapping[str, str]) -> None:
        super().__init__(goal)
        self.work, self.ring = MOST_WORK, Ring(ROOM)
        self.symbols: dict[int, str] = {}  # by position in the ring
        self.forms: dict[str, fmpq_mpoly] = {}  # the polynomials that have been compared with 0
        self.primitive = functools.cache(primitive)
        self.everywhere = Walk(self, None)
        self.claim = unwrap(goal.claim)
        if self.claim.op not in COMPARISONS or ranges(self.claim):
            raise Rejected("the claim is no comparison of scalars")
        sizes = {node.name: node for node in walk([*goal.facts, goal.claim]) if node.op is Op.SIZE}
        if not sizes.keys() >= {*digits, *digits.values()} or not digits.keys().isdisjoint(digits.values()):
            raise Rejected("digits are for sizes of the goal, and not for a stride itself")
        self.strides: list[fmpq_mpoly] = []
        for name, stride in digits.items():
            self.write_in_digits(sizes[name], sizes[stride])
        self.assume(filter(about_sizes, goal.facts))

    @property
    def engine(self) -> str:
        return "plain"

    def write_in_digits(self, size: Node, stride: Node) -> None:
        if (stride.data.min or 0) < 1:
            raise Rejected("a stride must be a size that is at least 1")
        d = self.unknown(stride, lambda: self.opaque(stride), True)
        self.strides += [] if d.top in self.strides else [d.top]
        high, low = (self.unknown((part, size), lambda: self.declare("Int"), True) for part in ("high", "low"))
        self.everywhere.found[size] = [((), high * d + low)]
        self.require(both([self.sign(Op.LE, low), self.sign(Op.LT, d - low)]))
        self.require(f"(= {self.opaque(size)} {self.linear((high * d + low).top)})")
        self.sign(Op.LE, high * d + low)  # for what it tells z3 of high * d

    def unknown(self, key: Hashable, symbol: Callable[[], str], integer: bool) -> Ratio:
        x, new = self.ring.unknown(key)
        if new:
            self.ring.integers.update([x.position] if integer else [])
            self.symbols[x.position] = symbol()
        return x

    def linear(self, p: fmpq_mpoly) -> str:
        terms, positions = [], used(p)
        for powers, coefficient in p.terms():
            factors = tuple(k for k in positions for _ in range(powers[k]))
            if len(factors) > 1 and factors not in self.known:
                self.known[factors] = self.declare("Int" if self.ring.integers.issuperset(factors) else "Real")
            product = self.known[factors] if len(factors) > 1 else self.symbols[factors[0]] if factors else "1"
            terms.append(f"(* {self.number(Fraction(int(coefficient.p), int(coefficient.q)))} {product})")
        return f"(+ 0 0 {' '.join(terms)})"

    def test(self, op: Op, p: fmpq_mpoly) -> str:
        """0 == p, 0 <= p or 0 < p."""
        if (op, written := str(p)) not in self.known:
            self.forms[written] = p
            for d in self.strides:
                self.grows(p // d, d)
            self.known[op, written] = self.declare("Bool", f"({smt.RELATIONS[op]} 0 {self.linear(cleared(p))})")
        return self.known[op, written]

    def grows(self, high: fmpq_mpoly, d: fmpq_mpoly) -> None:
        """Since d > 0, (high − c)·d has the sign of high − c."""
        for carry in () if high.is_constant() else CARRIES:
            gap = cleared((high - carry) / high.leading_coefficient())
            if (key := ("grows", str(gap), str(d))) not in self.known:
                self.forms[str(gap)], self.known[key] = gap, ""
                small, large = self.linear(gap), self.linear(gap * d)
                self.require(f"(and (=> (<= 0 {small}) (<= 0 {large})) (=> (<= {small} 0) (<= {large} 0)))")

    def sign(self, op: Op, x: Number) -> str:
        """0 == x, 0 <= x or 0 < x. A quotient or a product has its sign from its factors."""
        top, bottom = self.ring.parts(x)
        if bottom.is_one() and (top.total_degree() <= 1 or any(not (top // d).is_zero() for d in self.strides)):
            return self.test(op, top)
        (scale, above), (other, below) = top.factor(), bottom.factor()
        zero = either(self.test(Op.EQ, factor) for factor, _ in above)
        negative = [f"(not {self.test(Op.LE, factor)})" for factor, power in (*above, *below) if power % 2]
        even = f"(xor true {str(scale * other < 0).lower()} {' '.join(negative)})"
        return zero if op is Op.EQ else either([zero, even]) if op is Op.LE else both([f"(not {zero})", even])

    def floor(self, x: Number, y: Number) -> Number:
        (top, bottom), (divisor, scale) = self.ring.parts(x), self.ring.parts(y)
        if not (bottom.is_one() and scale.is_one()) or divisor.is_zero():
            raise LimitError("only polynomials are divided with a remainder")
        high = top // divisor
        if not (self.ring.integers.issuperset(used(high)) and all(c.q == 1 for c in high.coeffs())):
            high *= 0
        whole = self.ring.ratio(high, self.ring.one)
        low = x - whole * y
        if not isinstance(low, Ratio) and (low == 0 or not isinstance(y, Ratio)):
            return whole + (numbers.floor_divide(low, y) if low else 0)
        if (key := ("carry", str(low), str(y))) not in self.ring.unknowns:
            rest = low - self.unknown(key, lambda: self.declare("Int"), True) * y
            self.require(f"(=> {self.sign(Op.LT, y)} (and {self.sign(Op.LE, rest)} {self.sign(Op.LT, y - rest)}))")
        return whole + self.ring.unknowns[key]

    def compare(self, op: Op, left: Node, right: Node) -> str:
        pairs = itertools.product(self.everywhere(left), self.everywhere(right))
        return either(both([*c, *e, self.sign(op, y - x)]) for (c, x), (e, y) in pairs)

    def term(self, scalar: Node) -> str:
        written = "0"
        for conditions, x in self.everywhere(scalar):
            top, bottom = self.ring.parts(x)
            if not bottom.is_one():
                raise LimitError("an index is no polynomial")
            written = f"(ite {both(conditions)} {self.linear(top)} {written})"
        return written

    def follow(self, decide: Callable[[str], bool]) -> tuple[list[str], Number]:
        """The guards that lead to one case, and there the claim's right side less its left."""
        path = Walk(self, decide)
        [(_, left)], [(_, right)] = map(path, self.claim.args)
        return path.taken, right - left

    def add_case(self, guards: Sequence[str], gap: Number, equations: Sequence[Sequence[int]]) -> None:
        """Where the guards and some linear equations hold, the claim is false only if its reduced gap says so."""
        unknowns: list[Number] = [1, *self.ring.unknowns.values()]
        zeros = [self.ring.parts(sum(x * operator.index(c) for c, x in zip(row, unknowns, strict=False)))[0]
                 for row in equations]  # fmt: skip
        premise = both([*guards, *(f"(= 0 {self.linear(zero)})" for zero in zeros)])
        top, bottom = self.ring.parts(gap)
        holds = self.sign(self.claim.op, self.ring.ratio(reduced(top, zeros), bottom))
        self.require(f"(not (and {premise} {holds}))")


def cleared(p: fmpq_mpoly) -> fmpq_mpoly:
    """A positive multiple with whole coefficients."""
    return p * math.lcm(*(int(c.q) for c in p.coeffs()))


def reduced(p: fmpq_mpoly, zeros: Sequence[fmpq_mpoly]) -> fmpq_mpoly:
    """The same polynomial, wherever the others are 0."""
    pending = list(zeros)
    while pending:
        if not (zero := pending.pop(0)).is_zero():
            p, pending = p % zero, [other % zero for other in pending]
    return p


class Walk:
    """Values of scalars: in every case, or with `decide` only in the case that it chooses."""

    def __init__(self, query: Linear, decide: Callable[[str], bool] | None) -> None:
        self.query, self.decide = query, decide
        self.found: dict[Node, Pieces] = {}
        self.taken: list[str] = []

    def __call__(self, scalar: Node) -> Pieces:
        if scalar not in self.found:
            node = self.query.primitive(scalar)
            pieces = self.found[scalar] = self.pieces(node) if node is scalar else self(node)
            if len(pieces) > MOST_PIECES:
                raise LimitError("a guard has too many cases")
        return self.found[scalar]

    def choose(self, guard: str, yes: Callable[[], Pieces], no: Callable[[], Pieces]) -> Pieces:
        if self.decide is None:
            sides = ((guard, yes()), (signed(guard, False), no()))
            return [((side, *conditions), x) for side, pieces in sides for conditions, x in pieces]
        self.taken.append(signed(guard, truth := self.decide(guard)))
        return yes() if truth else no()

    def cases(self, args: Sequence[Node]) -> Pieces:
        if len(args) == 1:
            return self(args[0])
        return self.choose(self.query.formula(args[0]), lambda: self(args[1]), lambda: self.cases(args[2:]))

    def pieces(self, node: Node) -> Pieces:
        op, args, query = node.op, node.args, self.query
        if op is Op.CONST:
            return [((), numbers.rational(node.data))]
        if op is Op.CASES:
            return self.cases(args)
        if op is Op.STEP:
            return self.choose(query.compare(Op.LT, ZERO, args[0]), lambda: self(ONE), lambda: self(ZERO))
        if op is Op.MUL and all(not isinstance(x, Ratio) and x == 0 for _, x in self(args[0])):
            return self(ZERO)
        if op is Op.POW and args[1].op is Op.CONST and args[1].data in range(HIGHEST_POWER):
            return [(conditions, math.prod([x] * args[1].data)) for conditions, x in self(args[0])]
        if op in (*RING, Op.DIV, Op.FLOORDIV, Op.MOD, Op.MAXIMUM):
            choices = (zip(*choice, strict=True) for choice in itertools.product(*map(self, args)))
            return [((*itertools.chain(*outer), *inner), x) for outer, xs in choices for inner, x in self.apply(op, xs)]
        if self.decide:
            return query.everywhere(node)
        return [((), query.unknown(node, lambda: query.opaque(node), node.kind is Kind.INTEGER))]

    def apply(self, op: Op, operands: Sequence[Number]) -> Pieces:
        if op in RING:
            return [((), RING[op](*operands))]
        x, y = operands
        if op is Op.MAXIMUM:
            return self.choose(self.query.sign(Op.LE, y - x), lambda: [((), y)], lambda: [((), x)])
        if not isinstance(y, Ratio) and y == 0:
            return self(ZERO)  # it has no value
        if op is Op.DIV:
            return [((), divide(x, y))]
        floor = self.query.floor(x, y)
        return [((), floor if op is Op.FLOORDIV else x - floor * y)]


@contextmanager
def within_limits() -> Iterator[None]:
    try:
        yield
    except smt.ClockError:
        raise
    except (LimitError, OutOfRoomError, SpecError, RecursionError) as limit:
        raise Rejected(str(limit) or "there are too many unknowns") from None


def cases(goal: Goal, step: Step) -> list[Goal]:
    """Each of the `cases` is a path, with a 0 or a 1 for each guard on the way, and a list of linear equations."""
    with within_limits():
        query = Linear(goal, step.get("digits", {}))
        for path, equations in step.get("cases", []):
            bits: Any = iter(path)
            query.add_case(*query.follow(lambda _, bits=bits: next(bits, "0") == "1"), equations)  # type: ignore[misc]
        if query.ask(RESOURCES) is not smt.UNSAT:
            raise Rejected("the cases do not cover every point")
    return []
