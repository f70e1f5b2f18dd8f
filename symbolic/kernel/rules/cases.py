"""The rule `cases`: in each case of its guards a comparison is one of rational functions, and z3 covers the cases.

z3 sees only linear arithmetic: a product of unknowns is one more unknown. Division by a symbolic stride d stays
within reach because an integer may be written in digits, as a·d + s, and a·d grows with a.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from flint import fmpq_mpoly

from lemmata.language.core.construct import RING, ZERO
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import COMPARISONS, Kind, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.coefficients import is_zero
from lemmata.symbolic.kernel.algebra.unfold import primitive, ranges
from lemmata.symbolic.kernel.evaluate import numbers, smt
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, Ring, divide, used
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import Query, about_sizes, both, either, signed, within_limits

ROOM = 48  # unknowns
MOST_PATHS = 64  # through one side of a guard
MOST_TERMS = 20_000  # and propositions, in one query
HIGHEST_POWER = 12
CARRIES = range(-2, 3)
RESOURCES = 20_000_000


class Linear(Query):
    """A query in linear arithmetic. `digits` names, for some integers, the stride in which each is written."""

    def __init__(self, goal: Goal, digits: Mapping[str, str]) -> None:
        super().__init__(goal, terms=MOST_TERMS)
        self.ring = Ring(ROOM)
        self.symbols: dict[int, str] = {}  # by position in the ring
        self.forms: dict[str, fmpq_mpoly] = {}  # the polynomials that have been compared with 0
        self.plain: dict[Node, Number] = {}  # the values that no guard bears on
        self.primitive, self.pieces = functools.cache(primitive), functools.cache(self._pieces)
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
        self.plain[size] = high * d + low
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
        """The polynomial as a term, with an unknown for each product."""
        terms, positions = [], used(p)
        for powers, coefficient in p.terms():
            factors = tuple(k for k in positions for _ in range(powers[k]))
            if len(factors) > 1 and factors not in self.known:
                self.known[factors] = self.declare("Int" if self.ring.integers.issuperset(factors) else "Real")
            product = self.known[factors] if len(factors) > 1 else self.symbols[factors[0]] if factors else "1"
            terms.append(f"(* {self.number(coefficient)} {product})")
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
        """x // y, as the quotient of the polynomials plus an unknown carry."""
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

    def _pieces(self, scalar: Node) -> list[tuple[list[str], Number]]:
        """Every path through the scalar's guards, with the value at its end."""
        pieces, pending = list[tuple[list[str], Number]](), [""]
        while pending:
            if len(pieces) == MOST_PATHS:
                raise LimitError("a guard has too many cases")
            start = pending.pop()
            path = Path(self, along(start, otherwise="1"))
            pieces.append((path.taken, path.value(scalar)))
            pending += [start.ljust(k, "1") + "0" for k in range(len(start), len(path.taken))]
        return pieces

    def compare(self, op: Op, left: Node, right: Node) -> str:
        pairs = itertools.product(self.pieces(left), self.pieces(right))
        return either(both([*c, *e, self.sign(op, y - x)]) for (c, x), (e, y) in pairs)

    def term(self, scalar: Node) -> str:
        written = "0"
        for conditions, x in self.pieces(scalar):
            top, bottom = self.ring.parts(x)
            if not bottom.is_one():
                raise LimitError("an index is no polynomial")
            written = f"(ite {both(conditions)} {self.linear(top)} {written})"
        return written

    def follow(self, decide: Callable[[str], bool]) -> tuple[list[str], Number]:
        """The guards that lead to one case, and there the claim's right side less its left."""
        path = Path(self, decide)
        left, right = map(path.value, self.claim.args)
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


def along(bits: Iterable[str], otherwise: str = "0") -> Callable[[str], bool]:
    """Decides the guards in turn: each is true if its bit is "1"."""
    rest = iter(bits)
    return lambda guard: next(rest, otherwise) == "1"


class Path:
    """Scalars as rational functions, in the one case that `decide` chooses by saying which guards are true."""

    def __init__(self, query: Linear, decide: Callable[[str], bool]) -> None:
        self.query, self.decide = query, decide
        self.found = dict(query.plain)
        self.taken: list[str] = []

    def holds(self, guard: str) -> bool:
        self.taken.append(signed(guard, truth := self.decide(guard)))
        return truth

    def value(self, scalar: Node) -> Number:
        if (node := self.query.primitive(scalar)) not in self.found:
            self.found[node] = self._value(node)
            if not self.taken:
                self.query.plain[node] = self.found[node]
        return self.found[node]

    def _value(self, node: Node) -> Number:
        op, args, query = node.op, node.args, self.query
        if op is Op.CONST:
            return numbers.rational(node.data)
        if op is Op.CASES:
            chosen = (args[k + 1] for k in range(0, len(args) - 1, 2) if self.holds(query.formula(args[k])))
            return self.value(next(chosen, args[-1]))
        if op is Op.STEP:
            return int(self.holds(query.compare(Op.LT, ZERO, args[0])))
        if op is Op.POW and args[1].op is Op.CONST and args[1].data in range(HIGHEST_POWER):
            return math.prod([self.value(args[0])] * args[1].data)
        if op in RING:
            return 0 if op is Op.MUL and is_zero(self.value(args[0])) else RING[op](*map(self.value, args))
        if op not in (Op.MAXIMUM, Op.DIV, Op.FLOORDIV, Op.MOD):
            return query.unknown(node, lambda: query.opaque(node), node.kind is Kind.INTEGER)
        x, y = map(self.value, args)
        if op is Op.MAXIMUM:
            return y if self.holds(query.sign(Op.LE, y - x)) else x
        if is_zero(y):
            return 0  # it has no value
        return divide(x, y) if op is Op.DIV else query.floor(x, y) if op is Op.FLOORDIV else x - query.floor(x, y) * y


@within_limits()
def cases(goal: Goal, step: Step) -> list[Goal]:
    """Each of the `cases` is a path, with a 0 or a 1 for each guard on the way, and a list of linear equations."""
    query = Linear(goal, step.get("digits", {}))
    for bits, equations in step.get("cases", []):
        query.add_case(*query.follow(along(bits)), equations)
    if query.ask(RESOURCES) is not smt.UNSAT:
        raise Rejected("the cases do not cover every point")
    return []
