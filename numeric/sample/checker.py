"""Has the kernel judge points, counts what that costs, and keeps what it certifies."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from flint import arb, ctx, fmpq, fmpq_poly, fmpz_mat

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op, has_limits
from lemmata.language.statement import Statement
from lemmata.numeric.sample.complex.radius import as_radius
from lemmata.numeric.sample.cost import STEP, Counted, has_integrals
from lemmata.numeric.sample.layout import CLOSE_BITS, rounded
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import MOST_STEPS, Value, entrywise
from lemmata.symbolic.kernel.evaluate.judge import Judgement, Outcome, judge
from lemmata.symbolic.kernel.evaluate.linalg import Array, flat
from lemmata.symbolic.kernel.evaluate.means.integrands import is_random
from lemmata.symbolic.kernel.evaluate.numbers import Missing, NoValue, Number, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point

AGREEING_BITS = 200
MOST_DOUBTS = 3
IRRATIONAL = "the point is irrational"
_SHARP = 1e-8  # balls of limits that agree so closely bear a claim out, as floats would
_EXAMPLES = 4
_MODERATE = 10  # past it an exponential can outrun any precision, so a tie is no sign of a fault
_MOST_RECOGNISED = 200  # more long entries than this come of solving a large system, and are rational


class _Lenient(Counted):
    """Takes two numbers that agree to hundreds of bits to be equal. So it can dismiss a point, and certify nothing."""

    def compare(self, op: Op, left: Number, right: Number) -> bool:
        return op is not Op.LT if _agree(left, right) else super().compare(op, left, right)

    def function(self, node: Node) -> Callable[..., Number]:
        exact = super().function(node)
        return (lambda x: 0 if _agree(x, 0) else exact(x)) if node.op is Op.STEP else exact

    def of_matrix(self, node: Node, matrix: Array) -> Value:
        return super().of_matrix(node, entrywise(lambda x: 0 if _agree(x, 0) else x, matrix))


class _Blurred(Counted):
    """Takes any two balls that overlap to be equal, since that of a limit is wide at any precision."""

    blur = 0.0  # the largest relative width of such a pair

    def compare(self, op: Op, left: Number, right: Number) -> bool:
        try:
            return bool(super().compare(op, left, right))
        except Undecided:
            if is_random(left, right) or not (gap := numbers.ball(left) - numbers.ball(right)).is_finite():
                raise
        a, b = numbers.ball(left), numbers.ball(right)
        scale = 1 if a.contains(0) and b.contains(0) else abs(a.mid()) + abs(b.mid())
        self.blur = max(self.blur, float(gap.rad() / scale), 1e-300)
        return op is not Op.LT


def _agree(left: Number, right: Number) -> bool:
    if not (isinstance(left, arb) or isinstance(right, arb)) or is_random(left, right):
        return False
    a, b = numbers.ball(left), numbers.ball(right)
    scale = 1 if a.contains(0) and b.contains(0) else abs(a.mid()) + abs(b.mid())
    return bool(a.overlaps(b) and (a - b).rad() < scale * arb(2) ** -AGREEING_BITS)


def recognised(x: fmpq, bits: int) -> Number | None:
    """A root of a short polynomial that shares so many bits with x."""
    for degree in range(1, 3 if bits < 100 else 5):
        size = degree + 1
        lattice = [[*(int(j == k) for j in range(size)), (x**k * 2**bits).floor()] for k in range(size)]
        *coefficients, _ = fmpz_mat(lattice).lll().tolist()[0]
        if max(c.bit_length() for c in coefficients) * size < 0.7 * bits:
            for root, _ in numbers.real_roots(fmpq_poly(coefficients)):
                if abs(float(numbers.ball(root)) - float(x)) <= 1e-9 * (1 + abs(float(x))):
                    return root
    return None


def _entries(point: Point) -> Iterator[Number]:
    return (x for value in point.values.values() for x in flat(value))


def _mapped(point: Point, change: Callable[[Number], Any]) -> Point:
    return point.having(values={name: entrywise(change, value) for name, value in point.values.items()})


def _widened(x: Number) -> Number:
    return numbers.ball(x) if rounded(x) else x


class Checker:
    """What the kernel has said of the points so far. Without `conclusion`, it is asked only about the hypotheses."""

    def __init__(self, statement: Statement, budget: Budget, *, conclusion: bool = True) -> None:
        self.statement, self.budget, self.conclusion = statement, budget, conclusion
        self.found: dict[Outcome, Point] = {}  # the first point of each kind of fault
        self.examples: dict[tuple[int, ...], Point] = {}  # points that meet the hypotheses, by sizes
        self.doubts: list[tuple[Point, str]] = []  # violations that the kernel left open, each with its reason
        self._limits = any(map(has_limits, (*statement.given, statement.then)))
        self._retrials = 0 if self._limits else 2  # of points whose conclusion balls leave undecided
        self._tied = False  # low precision has left a point undecided, and so will the next
        self._integrates = any(map(has_integrals, (*statement.given, statement.then)))  # which only low precision does
        self._determinants = any(node.key == "det_real" for node in statement.nodes)
        self._discs = any(map(as_radius, statement.nodes))
        self.blur = 0.0  # at the last point, how wide the balls were within which the claim held, if it took that

    @property
    def finished(self) -> bool:
        if not self.conclusion:
            return bool(self.examples)
        return Outcome.REFUTED in self.found or Outcome.MISFIT in self.found

    def submit(self, point: Point, steps: int, *, keep: bool = False, in_balls: bool = False) -> Judgement:
        """What the point seems to show. Only what `judge` confirms is kept: faults, and a few examples."""
        before, key = self.budget.left, tuple(point.sizes.values())
        seen = self.estimate(point, steps, in_balls)
        faulty = seen.outcome in {Outcome.REFUTED} | ({Outcome.UNDEFINED} - self.found.keys())
        if seen.outcome is Outcome.MET and self.conclusion and self._retrials:  # algebraic numbers may settle it
            faulty, self._retrials = True, self._retrials - 1
        if not (faulty or (seen.met and key not in self.examples and (len(self.examples) < _EXAMPLES or keep))):
            return seen
        # A complex determinant takes long over algebraic numbers, and far longer under a quantifier.
        slow = self._determinants and (self._discs or any(map(rounded, _entries(point))))
        if slow and self.examples and not faulty:
            return seen
        if irrational := 0 < sum(map(rounded, _entries(point))) <= _MOST_RECOGNISED:
            point = _mapped(point, lambda x: (recognised(x, CLOSE_BITS - 300) if rounded(x) else None) or x)
        judgement = judge(self.statement, point, conclusion=faulty, steps=min(8 * steps, MOST_STEPS))
        self.budget.spend(before - self.budget.left + 200 * STEP)
        if judgement.met:
            self.examples.setdefault(key, point)
        if judgement.outcome in (Outcome.REFUTED, Outcome.UNDEFINED, Outcome.MISFIT):
            self.found.setdefault(judgement.outcome, point)
        elif seen.outcome is Outcome.REFUTED and irrational and any(map(rounded, _entries(point))):
            self.doubt(point, IRRATIONAL, True)  # the kernel saw only a rational beside it
        elif seen.outcome is Outcome.REFUTED and judgement.outcome in (Outcome.MET, Outcome.UNDECIDED):
            self.doubt(point, judgement.reason, irrational or in_balls)
        return judgement if faulty else seen

    def doubt(self, point: Point, reason: str, however_large: bool) -> None:
        """Record a violation that the kernel could neither certify nor dismiss."""
        moderate = all(abs(float(numbers.ball(x))) <= _MODERATE for x in _entries(point))
        if len(self.doubts) < MOST_DOUBTS and (moderate or however_large):
            self.doubts.append((point, reason))

    def estimate(self, point: Point, steps: int, in_balls: bool = False) -> Judgement:
        """Cheaper than `judge`, and lenient where balls cannot tell two numbers apart.

        `in_balls` is for a point at which floats overflow, and rationals would grow too long.
        """
        rough, self.blur = any(map(rounded, _entries(point))), 0.0
        rungs = ((128, Counted), (512, _Lenient))[(rough or self._tied) and not self._integrates :]
        for bits, kind in ((128, _Blurred),) if self._limits else rungs:
            self._tied |= kind is _Lenient
            with ctx.workprec(bits):
                near = _mapped(point, numbers.ball if in_balls else _widened) if rough or in_balls else point
                exact = kind(near, steps=steps)
                try:
                    seen = self._read(exact)
                except LimitError as limit:
                    return Judgement(Outcome.UNDECIDED, str(limit), limited=True)
                finally:
                    self.budget.spend(exact.work)
            if seen.outcome is not Outcome.UNDECIDED and (seen.outcome is not Outcome.MET or not self.conclusion):
                break
        if isinstance(exact, _Blurred) and exact.blur:
            self.blur = exact.blur * (seen.outcome is Outcome.HOLDS)
            if exact.blur > _SHARP and seen.met and self.conclusion:
                return Judgement(Outcome.MET, "the two sides agree as far as they can be enclosed")
        return seen

    def _read(self, exact: Counted) -> Judgement:
        for hypothesis in self.statement.hypotheses:
            if (truth := exact.value(hypothesis)) is not True:
                undecided = isinstance(truth, Undecided)
                return Judgement(Outcome.UNDECIDED if undecided else Outcome.UNMET, truth.reason if undecided else "")
        if not self.conclusion:
            return Judgement(Outcome.MET)
        truth = exact.value(self.statement.then)
        if isinstance(truth, Missing):
            return Judgement(Outcome.UNDEFINED if isinstance(truth, NoValue) else Outcome.MET, truth.reason)
        return Judgement(Outcome.HOLDS if truth else Outcome.REFUTED)
