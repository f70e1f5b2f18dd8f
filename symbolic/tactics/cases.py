"""The tactic for matrices defined by cases: take one entry, collapse its sparse sums, and go through the guards."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import z3
from flint import fmpq, fmpq_mpoly

from lemmata.language.core import flat
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import outermost, ranges, spelt
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.evaluate.polynomials import used
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes, within_limits
from lemmata.symbolic.kernel.rules.cases import ROOM, Linear, cleared, reduced
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.support import support

MOST_SUMS = 24
MOST_REPEATS = 8  # of one path, under different equations
RESOURCES = 1_000_000  # for finding one more case


def by_constant_cases(goal: Goal, attempt: Attempt) -> Step | None:
    """For matrices that depend on sizes alone, this is the likeliest tactic."""
    return _by_cases(goal, attempt) if _is_constant(goal.claim) else None


def by_cases(goal: Goal, attempt: Attempt) -> Step | None:
    return None if _is_constant(goal.claim) else _by_cases(goal, attempt)


def _is_constant(claim: Node) -> bool:
    return claim.static and not about_sizes(claim)


def _by_cases(goal: Goal, attempt: Attempt) -> Step | None:
    claim = unwrap(goal.claim)
    if claim.op not in COMPARISONS or not any(map(_is_guarded, walk([claim]))):
        return None
    sums_left = MOST_SUMS

    def collapse(goal: Goal) -> Step | None:
        nonlocal sums_left
        claim = spelt(goal.claim)
        for which, total in enumerate(outermost(claim, Op.SUM)):
            if sums_left and (points := support(total)) is not None:
                sums_left -= 1
                return attempt.by(goal, {"rule": "support", "which": which, "points": flat.dump(points)}, collapse)
        if outermost(claim, Op.MAX):
            if claim.op is not Op.EQ and claim.args[1].op is Op.MAX:
                return None  # to bound a maximum from below takes a good index, not the best one
            return attempt.by(goal, {"rule": "attained", "which": 0}, collapse)
        scalars = walk([claim], lambda node: [arg for arg in node.args if not arg.shape])
        if sums_left == MOST_SUMS and (outermost(claim, Op.SUM) or not any(map(_is_guarded, scalars))):
            return None
        return by_guards(goal, attempt) or by_arithmetic(goal, attempt)

    return attempt.by(goal, {"rule": "entry"}, collapse) if ranges(claim) else collapse(goal)


def _is_guarded(node: Node) -> bool:
    return (node.op is Op.CASES and node.args[0].static) or (node.op in (Op.MOD, Op.FLOORDIV) and node.static)


@functools.lru_cache(maxsize=1024)
def is_patterned(term: Node) -> bool:
    """Whether a matrix in it is strided or banded."""

    def makes_one(node: Node) -> bool:
        if node.op is not Op.CASES:
            return node.op in (Op.MOD, Op.FLOORDIV)
        strides = (x for x in walk(node.args[:1] * node.args[0].static) if x.op is Op.MUL and x.loose)
        return len(node.args) > 5 or any(arg.op is Op.SIZE for x in strides for arg in x.args)

    return any(makes_one(node) for node in walk([term]) if node.loose)


def _digits(goal: Goal) -> dict[str, str]:
    """Each size that is divided by another, with that stride."""
    digits: dict[str, str] = {}
    for node in walk([*goal.facts, spelt(goal.claim)]):
        if node.op in (Op.FLOORDIV, Op.MOD) and (stride := unwrap(node.args[1])).op is Op.SIZE and stride.data.min:
            divided = walk(node.args[:1], functools.partial(_but_multiples, stride))
            digits |= {n.name: stride.name for n in divided if n.op is Op.SIZE and n is not stride}
    return {name: stride for name, stride in digits.items() if name not in digits.values()}


def _but_multiples(stride: Node, node: Node) -> tuple[Node, ...]:
    return () if node.op is Op.MUL and stride in node.args else node.args


def by_guards(goal: Goal, attempt: Attempt) -> Step | None:
    step, sizes = _cases(Goal(tuple(filter(about_sizes, goal.facts)), goal.claim), attempt.limits.cases)
    if sizes and sizes not in attempt.suspects[:1]:
        attempt.suspects.insert(0, dict(sizes))  # it comes first: a case that fails is most often false
    return step


@functools.lru_cache(maxsize=256)  # a claim and its conditions of definedness often lean on one identity
def _cases(goal: Goal, most: int) -> tuple[Step | None, dict[str, int]]:
    """Let z3 name a point that no case covers yet, and settle that point's case, until none is left.

    The result is a step, or the sizes of a point whose case cannot be settled.
    """
    digits = _digits(goal)
    found: list[list[Any]] = []
    with contextlib.suppress(Rejected), within_limits():
        query = Linear(goal, digits)
        points = _Points(query)
        while points.another():
            guards, gap = query.follow(points.decide)
            case: list[Any] = [points.path, _equations(query.ring.parts(gap)[0], points, [points.path, []] in found)]
            repeats = sum(path == points.path for path, _ in found)
            if case in found or len(found) >= most or repeats > MOST_REPEATS:
                return None, points.sizes()
            found.append(case)
            query.add_case(guards, gap, case[1])
        return {"rule": "cases", "digits": digits, "cases": found}, {}
    return None, {}


class _Points:
    """Models of a query that keeps growing."""

    def __init__(self, query: Linear) -> None:
        self.query, self.solver, self.sent = query, smt.solver_for(query.engine, ""), 0
        self.solver.set(rlimit=RESOURCES)
        self.parser = z3.ParserContext(self.solver.ctx)
        self.guards: dict[str, Any] = {}  # each as a constant that a check can assume, and as a term
        self.path = ""
        self.chosen: list[tuple[Any, bool]] = []  # the guards on the path, which a new model must keep
        self.model: Any = None

    def another(self) -> bool:
        self.path, self.chosen = "", []
        self.send()
        return self.solve()

    def send(self) -> Any:
        """Give the solver the query's new lines. Returns their assertions."""
        lines, self.sent = self.query.lines[self.sent :], len(self.query.lines)
        self.solver.add(assertions := self.parser.from_string("\n".join(lines)))
        return assertions

    def solve(self) -> bool:
        answer = self.solver.check(*(flag if truth else z3.Not(flag) for flag, truth in self.chosen))
        if answer == z3.unknown or (answer == z3.unsat and self.chosen):
            raise Rejected("z3 gave up")
        self.model = self.solver.model() if answer == z3.sat else None
        return self.model is not None

    def decide(self, guard: str) -> bool:
        if guard not in self.guards:
            has_new_unknowns = any(line.startswith("(declare-fun") for line in self.query.lines[self.sent :])
            name = f"guard{len(self.guards)}"
            self.query.lines.append(f"(declare-const {name} Bool) (assert (= {name} {guard}))")
            self.guards[guard] = self.send()[-1].children()
            if has_new_unknowns:
                self.solve()
        flag, term = self.guards[guard]
        truth = bool(z3.is_true(self.model.eval(term, model_completion=True)))
        self.path += "1" if truth else "0"
        self.chosen.append((flag, truth))
        return truth

    def values(self) -> list[fmpq]:
        """By position in the ring."""
        point = [fmpq(0)] * ROOM
        for position, symbol in self.query.symbols.items():
            sort = z3.Int if symbol in self.query.whole else z3.Real
            point[position] = smt.value_in(self.model, sort(symbol, self.solver.ctx))
        return point

    def sizes(self) -> dict[str, int]:
        point, query = self.values(), self.query
        declared = (size for size in query.sizes if size.data.min is not None)
        return {size.name: int(query.pieces(size)[0][1].top(*point)) for size in declared}


def _equations(gap: fmpq_mpoly, points: _Points, stuck: bool) -> list[list[int]]:
    """A few linear equations that hold at the point, under which the gap is 0. If `stuck`, all that nearly hold."""
    if gap.is_constant():
        return []
    query, point = points.query, points.values()
    unknowns = [x.top for x in query.ring.unknowns.values()]
    real = [x for x in unknowns if used(x)[0] not in query.ring.integers]
    forms = [*query.forms.values(), *unknowns, *(x - y for k, x in enumerate(real) for y in real[:k])]
    tight = [(form, value) for form in forms if form.total_degree() == 1 and abs(value := form(*point)) <= 1]
    zeros = [form - value for form, value in sorted(tight, key=lambda pair: abs(pair[1]))]
    basis: list[fmpq_mpoly] = []
    pending = [(zero, zero) for zero in zeros]  # each with what the basis leaves of it
    while pending := [pair for pair in pending if not pair[1].is_zero()]:
        basis.append(pending[0][0])
        pending = [(zero, rest % pending[0][1]) for zero, rest in pending]
    if reduced(gap, basis).is_zero():
        for zero in basis[::-1]:
            rest = [other for other in basis if other is not zero]
            basis = rest if reduced(gap, rest).is_zero() else basis
    elif not stuck or query.claim.op is Op.EQ:
        return []
    return [_row(zero, len(unknowns)) for zero in basis]


def _row(zero: fmpq_mpoly, unknowns: int) -> list[int]:
    """A linear polynomial's coefficients: the constant, and then one for each unknown from the first."""
    row = [0] * (unknowns + 1)
    for powers, coefficient in cleared(zero).terms():
        row[ROOM - powers.index(1) if any(powers) else 0] = int(coefficient)
    return row
