"""Plans a proof by the sign of a derivative: what to differentiate, from which point, or else where to cut."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, ZERO, const, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.entrywise import exp, log
from lemmata.symbolic.kernel.algebra.elementary import POSITIVE
from lemmata.symbolic.kernel.algebra.ratios import Ratio
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.kernel.rules.logic import bounds, fresh_name
from lemmata.symbolic.kernel.rules.reals import field_for
from lemmata.symbolic.tactics.reals.formulas import Formulas, formal, positions
from lemmata.symbolic.tactics.reals.problem import Problem
from lemmata.symbolic.tactics.reals.samples import Samples
from lemmata.symbolic.tactics.reals.terms import has_transcendental, parts, size, unknowns

MOST_FORMS, MOST_ANCHORS, LARGEST_CUT = 7, 12, 7
GRID, LEAST_MARGIN = 200, 1e-5  # for an enclosure


class Form(NamedTuple):
    """A function of x that has the sign which is to be shown."""

    cost: int
    x: Node
    value: Ratio
    slope: Ratio


class Path(NamedTuple):
    """A use of the rule `monotone`, with points on the way."""

    step: Step
    ends: tuple[Node, Node]
    is_root: bool  # f is 0 at the start
    samples: Samples


class Plan(NamedTuple):
    """Paths that between them reach every point: one, or one for each side of their start."""

    cost: int
    form: Form
    paths: list[Path]


def _simplest(lo: float, hi: float) -> Node:
    """A short binary fraction between two numbers, near their middle."""
    scales = (Fraction(2) ** k for k in range(60))
    return const(next(c for scale in scales if lo <= (c := round((lo + hi) / 2 * scale) / scale) <= hi))


class Planner:
    """For the claim that a polynomial in the field's generators is not negative, or is positive.

    With `bounds_only`, a path starts at a transcendental term that a fact compares an unknown with.
    """

    def __init__(self, problem: Problem, polynomial: Ratio, bounds_only: bool = False) -> None:
        self.problem, self.polynomial, self.bounds_only = problem, polynomial, bounds_only
        self.formulas, self.samples, self.written = problem.formulas, problem.samples, problem.formulas.written
        self.unknowns = unknowns(self.written(polynomial))
        self.s = make(Op.VAR, data=fresh_name(problem.goal, "s"))
        self.ends = functools.cache(self._ends)

    @functools.cached_property
    def forms(self) -> list[Form]:
        """Those with the plainest derivatives."""
        found, p = list[Form](), self.polynomial
        for x in self.unknowns:
            values = [p / q for q in dict.fromkeys([*self.formulas.divisors(p, x), Ratio(self.problem.ratio.bottom)])]
            for value in (each for each in values if self.formulas.moving(each, x)):
                if len(signs := self.problem.signs_of(value / p)) == 1:
                    try:
                        slope = self.formulas.derivative(value := value * Ratio(signs.pop()), x)
                    except LimitError:
                        continue
                    found.append(Form(self.cost(slope), x, value, slope))
        most = self.formulas.cost(p) + 12
        return sorted((form for form in found if form.cost <= most), key=lambda form: form.cost)[:MOST_FORMS]

    def cost(self, slope: Ratio) -> int:
        hard = (p for p, e in self.formulas.hard_factors(slope) if e % 2)
        return sum(self.formulas.cost(each) for p in hard for each in self.problem.like_terms(p) or [p])

    def _ends(self, x: Node, depth: int = 3) -> list[Node]:
        """The terms that the facts compare x with."""
        factors = (p for gap, signs in self.problem.stated if x in unknowns(gap) for p, _ in self.factors(gap))
        found = [root for p in factors for root in self.formulas.roots(p, x)]
        found += [end for bound in bounds(x, x) for end in bound.args if end is not x] if x.op is Op.SIZE else []
        others = [y for y in found if y.op in (Op.VAR, Op.SIZE) and y not in self.unknowns] if depth else []
        further = (end for y in others for end in self.ends(y, depth - 1) if x not in unknowns(end))
        return [*dict.fromkeys([*found, *further])]

    def factors(self, scalar: Node) -> list[tuple[Ratio, int]]:
        return self.formulas.field.value(scalar).factors[1]

    def anchors(self, form: Form) -> list[Node]:
        """Points at which the function is not negative. Those at which it is 0 come first."""
        x, f = form.x, self.written(form.value)
        critical = [root for p, _ in form.slope.factors[1] for root in self.formulas.roots(p, x)]
        others = [each for y in self.unknowns if y is not x for each in (y, make(Op.NEG, y))]
        found: dict[bytes, tuple[int, Node]] = {}
        proposed = (
            filter(has_transcendental, self.ends(x))
            if self.bounds_only
            else [ZERO, ONE, *critical, *self.ends(x), *others[:4]]
        )
        for anchor in sorted(dict.fromkeys(proposed), key=size):
            if np.isfinite(values := self.samples(anchor)).mean() > 0.9:
                there = self.samples.with_values(x, values)
                if there.has_value(f) and -1 not in (signs := there.signs(f)):
                    rank = len(signs) * (1 + len({*unknowns(anchor)} - {*self.unknowns}))
                    with np.errstate(all="ignore"):
                        found.setdefault((values[:8].astype(np.float32) + 0).tobytes(), (rank, anchor))
        return [anchor for _, anchor in sorted(found.values(), key=lambda each: each[0])][:MOST_ANCHORS]

    def sides(self, x: Node, anchor: Node) -> list[int]:
        """1 if x is seen above the anchor, and -1 if below."""
        return sorted(self.samples.signs(make(Op.SUB, x, anchor)), reverse=True)

    def path(self, f: Node, slope: Node, start: Node, end: Node, side: int) -> Path | None:
        """From the start to the points on one side of it, if f does not fall on the way. Both terms are in s."""
        way = self.samples.where(self.samples.sign(make(Op.SUB, end, start)) == side).between(self.s, start, end)
        if not way.count or -side in way.signs(slope) or not way.has_value(f) or -1 in way.signs(f):
            return None
        step = {"rule": "monotone", "terms": dump([self.s, f, start, end]), "leftwards": side < 0}
        is_root = not self.samples.with_values(self.s, self.samples(start)).signs(f)
        if self.problem.strict:
            step["strict"] = "slope" if is_root else "start"
        return Path(step, (start, end), is_root, way)

    def from_anchor(self, form: Form, anchor: Node) -> list[Path | None]:
        """A path for each side of the anchor that has points."""
        f, slope = (substitute(self.written(each), {form.x: self.s}) for each in (form.value, form.slope))
        return [self.path(f, slope, anchor, form.x, side) for side in self.sides(form.x, anchor)]

    def from_infinity(self, form: Form) -> Iterator[Path]:
        """In a variable that is 0 where x is infinite."""
        x, s, f = Expr(form.x), Expr(self.s), self.written(form.value)
        slopes, signs = self.problem.signs_of(form.slope), self.samples.signs(form.x)
        if len(slopes) != 1:
            return
        towards = -slopes.pop()
        moving = [self.formulas.field.nodes[k] for k in self.formulas.moving(form.value, form.x)]
        changes = [(towards / s, towards / x)] if signs == {towards} else []
        if any(node.op is Op.EXP for each in moving for node in parts(each)):
            changes = [(-towards * log(s), exp(-towards * x)), *changes]
        for inverse, end in changes:
            changed = substitute(f, {form.x: inverse.node})
            facts = [(substitute(gap, {form.x: inverse.node}), signs) for gap, signs in self.problem.stated]
            formulas = Formulas(field_for(self.problem.goal, [(self.s, POSITIVE), *facts], changed))
            g = formulas.written(value := formulas.field.value(changed))
            at_zero = self.samples.with_values(self.s, 0.0)
            if not at_zero.has_value(g) or -1 in at_zero.signs(g) or any(n.op is Op.MAXIMUM for n in parts(g)):
                continue
            if path := self.path(g, formulas.written(formulas.derivative(value, self.s)), ZERO, end.node, 1):
                yield path

    def cost_at(self, form: Form, anchor: Node) -> int:
        """Of showing that the function is not negative at an anchor. It is least where that uses up a hypothesis."""
        if form.x in self.problem.slack and anchor in self.ends(form.x):
            return 1
        try:
            formulas = formal(there := substitute(self.written(form.value), {form.x: anchor}))
            foreign = len({*unknowns(anchor)} - {*self.unknowns})
            return 2 + formulas.cost(formulas.field.value(there)) // 2 + 12 * foreign
        except (LimitError, ZeroDivisionError):
            return 1000

    def _plans(self, form: Form) -> Iterator[Plan]:
        found = ((anchor, self.from_anchor(form, anchor)) for anchor in self.anchors(form))
        for anchor, paths in itertools.islice((each for each in found if each[1] and all(each[1])), 2):
            whole = [*filter(None, paths)]
            yield Plan(form.cost + (0 if whole[0].is_root else self.cost_at(form, anchor)), form, whole)
            if whole[0].is_root:
                return
        for path in () if self.bounds_only else self.from_infinity(form):
            yield Plan(form.cost + 2, form, [path])

    def plans(self) -> Iterator[Plan]:
        """The cheapest first. A form is looked at only once it may give a cheaper one."""
        found: list[Plan] = []
        for form in [*self.forms, None]:
            found.sort(key=lambda plan: plan.cost)
            while found and (form is None or found[0].cost <= form.cost):
                yield found.pop(0)
            found += self._plans(form) if form else ()

    def interval(self) -> tuple[float, float]:
        """The constant ends of the only unknown."""
        [x], constants = self.unknowns, Samples({}, 1)
        ends, values = [float(constants(end)[0]) for end in self.ends(x) if not unknowns(end)], self.samples(x)
        lower, upper = [end for end in ends if end <= values.min()], [end for end in ends if end >= values.max()]
        return max(lower, default=-math.inf), min(upper, default=math.inf)

    def is_clear(self, f: Node, lo: float, hi: float) -> bool:
        """Whether f stays well above 0 on a closed interval."""
        if not math.isfinite(lo) or not math.isfinite(hi):
            return False
        values = Samples({self.unknowns[0]: np.linspace(lo, hi, GRID)}, GRID)(f)
        return bool(np.isfinite(values).all() and values.min() > LEAST_MARGIN)

    def enclosure(self) -> tuple[Node, Step] | None:
        """A positive form of the polynomial, and the step that shows it by balls."""
        if len(self.unknowns) != 1 or not self.is_clear(f := self.written(self.polynomial), *(ends := self.interval())):
            return None
        lo, hi = (
            Fraction(rounded(end * 1024), 1024) for rounded, end in zip((math.floor, math.ceil), ends, strict=True)
        )
        return f, {"rule": "enclose", "within": [self.unknowns[0].name, str(lo), str(hi)]}

    def halves(self) -> Iterator[Node]:
        """A cut for a plain sine or cosine, whose derivatives go round in a circle, if its slope is 0 at an end."""
        waves = [k for k in positions(self.polynomial) if self.formulas.field.nodes[k].op in (Op.SIN, Op.COS)]
        if len(self.unknowns) == 1 and waves and len(self.polynomial.top) == 1 and self.forms:
            (lo, hi), slope = self.interval(), self.written(self.forms[0].slope)
            if math.isfinite(hi - lo) and not self.is_clear(make(Op.MUL, slope, slope), lo, hi):
                yield make(Op.LE, _simplest(lo + (hi - lo) / 4, lo + (hi - lo) * 0.4), self.unknowns[0])

    def cuts(self) -> Iterator[Node]:
        """Comparisons on which to take cases, where no plan reaches every point."""
        for form in self.forms[:3]:
            for anchor in self.anchors(form):
                if size(anchor) <= LARGEST_CUT and len(paths := self.from_anchor(form, anchor)) == 2 and any(paths):
                    yield make(Op.LE, anchor, form.x)
        for form in self.forms[:2]:
            if len(self.unknowns) == 1:
                yield from (make(Op.LE, point, form.x) for point in self.points(form))
            mixed = [self.written(p) for p, e in form.slope.factors[1] if e % 2 and self.problem.signs_of(p) == {1, -1}]
            yield from (make(Op.LE, ZERO, each) for each in sorted(mixed, key=size)[:1])

    def points(self, form: Form) -> Iterator[Node]:
        """A number that cuts off an end which balls cannot reach, and beyond which the slope keeps its sign."""
        (lo, hi), f = self.interval(), self.written(form.value)
        order = np.argsort(self.samples(form.x))
        xs, signs = self.samples(form.x)[order], self.samples.sign(self.written(form.slope))[order]
        xs, signs = xs[signs != 0], signs[signs != 0]
        if not len(changes := np.flatnonzero(signs[1:] != signs[:-1])):
            yield from (each for each in (ZERO, ONE) if len(self.sides(form.x, each)) == 2)
            return
        for end, turn, outwards in ((lo, float(xs[changes[0]]), -1), (hi, float(xs[changes[-1] + 1]), 1)):
            if not self.is_clear(f, end, end):
                room = abs(end - turn) if math.isfinite(end) else 2 + abs(turn)
                yield _simplest(*sorted(turn + outwards * share * room for share in (0.1, 0.5)))
                return
