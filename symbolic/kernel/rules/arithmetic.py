"""The rule `arithmetic`: hand a goal to z3 with its sizes unknown.

Each scalar becomes a real term that equals it wherever it has a value. Elsewhere the term may be anything that the
axioms allow, and they allow something whatever the variables are. What z3 has no word for is an unknown.
"""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction

from flint import fmpq

from lemmata.language.conditions import to_have_value
from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import make, nonnegative
from lemmata.language.core.errors import ClockError, LimitError, SpecError
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import COMPARISONS, Kind, Node, Op, peel, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.symbolic.kernel.algebra.unfold import between, instance, new_integers, primitive, ranges
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import OutOfRoomError
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step

MOST_TERMS = 3_000  # terms and propositions in one query
MOST_INSTANCES = 16  # of one universal fact
HIGHEST_POWER = 12

_OPERATORS = {Op.ADD: "+", Op.SUB: "-", Op.NEG: "-", Op.MUL: "*"}


def both(parts: Iterable[str]) -> str:
    return f"(and true {' '.join(parts)})"


def either(parts: Iterable[str]) -> str:
    return f"(or false {' '.join(parts)})"


def signed(formula: str, truth: bool) -> str:
    return formula if truth else f"(not {formula})"


def about_sizes(proposition: Node) -> bool:
    """Whether it speaks of sizes and indices alone, and of no array."""
    return proposition.static and not any(node.shape for node in walk([proposition]))


class Query:
    """SMT-LIB that can be satisfied if there is a point at which the goal fails.

    With `relaxed`, integers are declared as reals, which suits z3's solver for nonlinear real arithmetic.
    """

    def __init__(self, goal: Goal, *, relaxed: bool = False, terms: int = MOST_TERMS) -> None:
        self.relaxed, self.budget = relaxed, Budget(terms, "the goal is too large for z3")
        self.lines: list[str] = []
        self.known: dict[Hashable, str] = {}
        self.sizes: dict[Node, str] = {}
        self.whole: set[str] = set()  # the terms of sort Int
        self.degrees: dict[str, int] = {}  # of the terms that are defined as polynomials
        self.fresh = new_integers([*goal.facts, goal.claim])
        # Where universal facts are worth applying: the indices that a proof has named, and those that are read.
        self.indices = {node: None for node in walk([goal.claim]) if node.op is Op.SIZE and node.data.min is None}
        self.universals: list[tuple[str, Node]] = []
        self.applications: defaultdict[Hashable, list[tuple[str, Sequence[str]]]] = defaultdict(list)

    def require(self, formula: str) -> None:
        self.lines.append(f"(assert {formula})")

    def declare(self, sort: str, definition: str = "") -> str:
        self.budget.spend()
        name, sort = f"x{len(self.lines)}", "Real" if sort == "Int" and self.relaxed else sort
        self.lines.append(f"({'define' if definition else 'declare'}-fun {name} () {sort} {definition})")
        self.whole.update([name] if sort == "Int" else [])
        return name

    def define(self, term: str, *values: str) -> str:
        """A name for a term, which is an integer if these are. z3 is much faster when it is told so."""
        name = self.declare("Int" if self.whole.issuperset(values) else "Real", term)
        degrees = [self.degrees.get(value, 1) for value in values]
        self.degrees[name] = smt.checked_degree(sum(degrees) if term.startswith("(* ") else max(degrees))
        return name

    def number(self, x: Number) -> str:
        whole = x.denominator == 1 and not self.relaxed
        written = smt.number(fmpq(x.numerator, x.denominator)).replace(".0", "" if whole else ".0")
        self.whole.update([written] if whole else [])
        self.degrees[written] = 0
        return written

    def assume(self, facts: Iterable[Node]) -> None:
        """State the facts, and apply each universal one at the indices met so far."""
        for fact in facts:
            self.require(self.has_truth(fact, True))
        indices = list(self.indices)
        for applies, universal in self.universals:  # it grows where quantifiers are nested
            bounds = ranges(universal)
            for at in itertools.islice(itertools.product(indices, repeat=len(bounds)), MOST_INSTANCES):
                if self.budget.left > MOST_TERMS // 2:
                    holds = self.has_truth(instance(universal, at), True)
                    self.require(f"(=> (and {applies} {self.within(bounds, at)}) {holds})")
        self.universals = []

    def within(self, bounds: Sequence[tuple[Node, Node]], at: Sequence[Node]) -> str:
        # An index that has no value must not pass for one in range.
        inside = [between(lo, i, hi) for (lo, hi), i in zip(bounds, at, strict=True)]
        return both(map(self.formula, [*inside, *(c.proposition for i in at for c in to_have_value(i))]))

    def has_truth(self, proposition: Node, truth: bool) -> str:
        """A formula that holds wherever the proposition has this truth value."""
        if (proposition, truth) not in self.known:
            self.known[proposition, truth] = self.declare("Bool", self._has_truth(proposition, truth))
        return self.known[proposition, truth]

    def _has_truth(self, p: Node, truth: bool) -> str:
        if p.op in (Op.NAMED, Op.NOT):
            return self.has_truth(p.args[0], truth == (p.op is Op.NAMED))
        if p.op in (Op.AND, Op.OR):
            return (both if truth == (p.op is Op.AND) else either)(self.has_truth(part, truth) for part in p.args)
        parts = [signed(self.formula(p), truth)]
        if p.op in COMPARISONS:
            needs = (condition.proposition for condition in to_have_value(p, needed=True))
            parts += [self.formula(need) for need in needs if need.op is not Op.FORALL]
        if p.op is Op.FORALL_REAL and not truth:
            example = make(Op.VAR, *p.bound[0].args, data=next(self.fresh).name)
            parts.append(self.has_truth(instantiate(p, example), False))
        elif (bounds := ranges(p)) and truth:
            parts.append(self.declare("Bool"))
            self.universals.append((parts[-1], p))
        elif bounds:
            at = [next(self.fresh) for _ in bounds]
            self.indices |= dict.fromkeys(at)
            parts += [self.within(bounds, at), self.has_truth(instance(p, at), False)]
        return both(parts)

    def formula(self, p: Node) -> str:
        """A formula that agrees with the proposition wherever that has a value."""
        if p not in self.known:
            if p.op in (Op.NAMED, Op.NOT):
                written = signed(self.formula(p.args[0]), p.op is Op.NAMED)
            elif p.op in (Op.AND, Op.OR):
                written = (both if p.op is Op.AND else either)(map(self.formula, p.args))
            else:
                written = self.compare(p.op, *p.args) if p.op in COMPARISONS and not ranges(p) else ""
            self.known[p] = self.declare("Bool", written)
        return self.known[p]

    def compare(self, op: Op, left: Node, right: Node) -> str:
        return f"({smt.RELATIONS[op]} {self.term(left)} {self.term(right)})"

    def term(self, scalar: Node) -> str:
        """A term that equals the scalar wherever that has a value."""
        if scalar not in self.known:
            node = primitive(scalar)
            self.known[scalar] = self._term(node) if node is scalar else self.term(node)
        return self.known[scalar]

    def _term(self, node: Node) -> str:
        op, args = node.op, node.args
        if op is Op.CONST:
            return self.number(node.data)
        if op in _OPERATORS:
            terms = [self.term(arg) for arg in args]
            return self.define(f"({_OPERATORS[op]} {' '.join(terms)})", *terms)
        if op is Op.CASES:
            result = self.term(args[-1])
            for guard, value in zip(args[-3::-2], map(self.term, args[-2::-2]), strict=True):
                result = self.define(f"(ite {self.formula(guard)} {value} {result})", value, result)
            return result
        if op is Op.MAXIMUM:
            x, y = map(self.term, args)
            return self.define(f"(ite (< {x} {y}) {y} {x})", x, y)
        if op is Op.STEP:
            on, off = self.number(1), self.number(0)
            return self.define(f"(ite (< 0 {self.term(args[0])}) {on} {off})", on, off)
        if op is Op.DIV and args[1].op is Op.CONST and args[1].data:
            x, y = self.term(args[0]), self.number(1 / Fraction(args[1].data))
            return self.define(f"(* {x} {y})", x, y)
        if op is Op.DIV:
            return self.quotient(*map(self.term, args))
        if op in (Op.FLOORDIV, Op.MOD):
            return self.divide(*map(self.term, args))[op is Op.MOD]
        if op is Op.POW:
            return self.power(self.term(args[0]), args[1], node.kind)
        if op in (Op.EXP, Op.LOG):
            return self.transcendental(op, self.term(args[0]))
        return self.function(node) if op.entrywise else self.opaque(node)

    def apply(self, function: Hashable, inputs: Sequence[str], sort: str = "Real") -> tuple[str, bool]:
        """An unknown for a function's value, equal for equal inputs, and whether it is new."""
        key = (function, *inputs)
        if key in self.known:
            return self.known[key], False
        result = self.known[key] = self.declare(sort)
        for other, others in self.applications[function][:MOST_INSTANCES]:
            same = both(f"(= {a} {b})" for a, b in zip(inputs, others, strict=True))
            self.require(f"(=> {same} (= {result} {other}))")
        self.applications[function].append((result, inputs))
        return result, True

    def quotient(self, x: str, y: str) -> str:
        z, new = self.apply((Op.DIV, y), [x])
        if new:
            self.require(f"(or (= {y} 0) (= (* {z} {y}) {x}))")
        return z

    def divide(self, x: str, y: str) -> tuple[str, str]:
        """x // y and x % y. The remainder has the divisor's sign, as in Python and unlike in z3."""
        sort = "Int" if self.whole.issuperset([x, y]) else "Real"
        (floor, _), (rest, new) = self.apply((Op.FLOORDIV, y), [x], "Int"), self.apply((Op.MOD, y, sort), [x], sort)
        if new:
            self.require(f"(= {x} (+ (* {y} {floor}) {rest}))")
            self.require(f"(=> (< 0 {y}) (and (<= 0 {rest}) (< {rest} {y})))")
            self.require(f"(=> (< {y} 0) (and (<= {rest} 0) (< {y} {rest})))")
        return floor, rest

    def power(self, x: str, exponent: Node, kind: Kind) -> str:
        if exponent.op is Op.CONST and max(abs(exponent.data.numerator), exponent.data.denominator) <= HIGHEST_POWER:
            p, q = exponent.data.numerator, exponent.data.denominator
            if q > 1:
                base, (x, new) = x, self.apply(("root", q), [x])
                if new:
                    self.require(f"(and (<= 0 {x}) (=> (<= 0 {base}) (= {base} (* {' '.join([x] * q)}))))")
            factors = [self.number(1)] * 2 + [x] * abs(p)
            product = self.define(f"(* {' '.join(factors)})", *factors)
            return product if p >= 0 else self.quotient("1", product)
        y = self.term(exponent)
        z, new = self.apply((Op.POW, kind), [x, y], "Int" if kind is Kind.INTEGER else "Real")
        if new:  # where the power has no value, 1 meets all of these
            self.require(f"(and (=> (< 0 {x}) (< 0 {z})) (=> (= 0 {x}) (<= 0 {z})) (=> (= 0 {y}) (= 1 {z})))")
            self.require(f"(=> (and (<= 1 {x}) (<= 0 {y})) (<= 1 {z}))")
            self.require(f"(=> (and (<= 0 {x} 1) (<= 0 {y})) (<= {z} 1))")
        return z

    def transcendental(self, op: Op, x: str) -> str:
        """exp and log name points (u, v) on one curve, v = exp(u), which rises and lies above its tangents."""
        y = self.declare("Real")
        u, v = (x, y) if op is Op.EXP else (y, self.declare("Real", f"(ite (< 0 {x}) {x} 1.0)"))
        self.require(f"(< 0 {v})")
        for other_v, (other_u,) in [("1", ["0"]), *self.applications[Op.EXP][:4]]:
            self.require(f"(and (= (< {u} {other_u}) (< {v} {other_v})) (= (= {u} {other_u}) (= {v} {other_v})))")
            self.require(f"(<= (* {other_v} (+ 1 (- {u} {other_u}))) {v})")
            self.require(f"(<= (* {v} (+ 1 (- {other_u} {u}))) {other_v})")
        self.applications[Op.EXP].append((v, [u]))
        return y

    def function(self, node: Node) -> str:
        """Any other entrywise function: equal arguments give equal values, within the bounds of its record."""
        y, _ = self.apply((node.op, node.data), [*map(self.term, node.args)])
        self.confine(y, *(int(end) if math.isfinite(end) else None for end in OPERATORS[node.op].bounds))
        return y

    def confine(self, x: str, *ends: int | None) -> None:
        least, most = (x if end is None else self.number(end) for end in ends)
        self.require(f"(<= {least} {x} {most})")

    def opaque(self, node: Node) -> str:
        """An unknown. The entries of one array are equal where their indices are."""
        array, at = peel(node)
        self.indices |= dict.fromkeys(i for i in at if i.static)
        x, _ = self.apply(("value", array), [self.term(i) for i in at], "Int" if node.kind is Kind.INTEGER else "Real")
        if node.op is Op.SIZE:
            self.sizes[node] = x
            self.confine(x, node.data.min, node.data.max)
        elif node.op is Op.PI:
            self.require(f"(< (/ 333.0 106.0) {x} (/ 355.0 113.0))")
        elif nonnegative(node):
            self.require(f"(<= 0 {x})")
        return x

    @property
    def engine(self) -> str:
        return "nonlinear" if self.relaxed else "simplifying"

    def ask(self, resources: int) -> Mapping[str, fmpq] | str | None:
        """As `smt.ask`, for the sizes, unless they are relaxed."""
        return smt.ask(self.engine, "\n".join(self.lines), resources, () if self.relaxed else (*self.sizes.values(),))


@contextmanager
def within_limits() -> Iterator[None]:
    """A step that is too large to check is rejected. One that the clock stops is not: a faster machine may pass it."""
    try:
        yield
    except ClockError:
        raise
    except (LimitError, OutOfRoomError, OverflowError, SpecError, RecursionError) as limit:
        raise Rejected(str(limit) or "there are too many unknowns") from None


@within_limits()
def query_for(goal: Goal, step: Step, kind: type[Query] = Query) -> Query:
    """`static` keeps to the facts about sizes, and `relaxed` forgets that integers are whole."""
    query = kind(goal, relaxed=bool(step.get("relaxed")))
    query.require(query.has_truth(goal.claim, False))
    query.assume(fact for fact in goal.facts if not step.get("static") or about_sizes(fact))
    return query


def arithmetic(goal: Goal, step: Step, kind: type[Query] = Query) -> list[Goal]:
    """`z3` gives the resources for the query."""
    resources = max(1, min(int(step.get("z3", smt.RESOURCES)), 100 * smt.RESOURCES))
    if query_for(goal, step, kind).ask(resources) is not smt.UNSAT:
        raise Rejected("z3 does not settle it")
    return []
