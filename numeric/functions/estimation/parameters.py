"""Rational parameters that meet the hypotheses, as a function of a position in the unit cube."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from lemmata.language.core.construct import FALSE, ZERO, make
from lemmata.language.core.node import COMPARISONS, Node, Op, conjuncts, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.numeric.functions.estimation.roles import Roles
from lemmata.numeric.sample.points import example
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.linalg import array, is_rational
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, rational
from lemmata.symbolic.kernel.evaluate.point import Point

Position = tuple[Fraction, ...]
_POWERS = [Fraction(2) ** k for k in (-10, -4, -2, -1, 0, 1, 2, 4, 10)]
LADDER = (*(-x for x in _POWERS[4::2]), Fraction(0), *_POWERS)
INSIDE = Fraction(1, 32)  # how far a position stays from an end that is open, or infinite


class Parameters:
    """Each takes in turn its position in the interval that the earlier ones leave it, so corners map to corners."""

    def __init__(self, statement: Statement, roles: Roles) -> None:
        variables = {x for x in statement.variables if x not in roles.points}
        conditions = [*roles.parameters.given, *_proper_classes(statement)]
        self.needs = {each: set(Statement((), each).variables) for each in conditions}
        defined = {side for each in conditions if each.op is Op.EQ for side in each.args[:1]}
        constants = set(walk(each for each in statement.hypotheses if each not in conditions and each.key))
        self.variables = sorted(variables, key=lambda x: (x in defined, x not in constants, x.name))
        self.intervals: dict[str, tuple[Fraction | None, Fraction | None] | None] = {}

    def landmarks(self) -> list[Position]:
        """The centre, and then each parameter at its ends."""
        centre = (Fraction(1, 2),) * len(self.variables)
        ends = ((*centre[:k], Fraction(end), *centre[k + 1 :]) for end in (1, 0) for k in reversed(range(len(centre))))
        return [centre, *ends]

    def at(self, sizes: Mapping[str, int], position: Position) -> Point | None:
        point = Point(sizes)
        for k, (x, u) in enumerate(zip(self.variables, position, strict=True)):
            known = set(self.variables[: k + 1])
            conditions = [each for each, needs in self.needs.items() if x in needs and needs <= known]
            if (key := repr(point)) not in self.intervals:
                self.intervals[key] = _interval(x, point, conditions)
            interval = self.intervals[key]
            choices = [_between(*interval, v) for v in (u, min(max(u, INSIDE), 1 - INSIDE))] if interval else []
            if (value := next((v for v in choices if _meets(x, v, point, conditions)), None)) is None:
                return None
            point = _having(point, x, value)
        return point

    def drawn(self, sizes: Mapping[str, int], seed: int) -> Point | None:
        """From the general sampler, for arrays whose entries differ and for equations that have to be solved."""
        mentions = [make(Op.EQ, x, x) for x in self.variables]
        point = example(Statement((*self.needs, *mentions), FALSE), sizes, seed)
        return Point(sizes, point.values) if point and all(map(is_rational, point.values.values())) else None


def _proper_classes(statement: Statement) -> list[Node]:
    """That each class holds more than quadratics: a lower curvature is below an upper one."""
    named = [node for node in statement.nodes if node.key in ("smooth", "lipschitz_continuous") and not node.loose]
    lower = [node for node in statement.hypotheses if node.key in ("strongly_convex", "monotone")]
    upper = [node for node in named if node in statement.hypotheses]
    found = [make(Op.LT, ZERO, node.args[2]) for node in upper]
    found += [make(Op.LT, a.args[2], b.args[2]) for a in lower for b in upper if a.args[1] is b.args[1]]
    return [each for each in found if not Statement((), each).functions and Statement((), each).variables]


def _having(point: Point, x: Node, value: Fraction) -> Point:
    shape = Evaluator(point).shape(x) if x.shape else ()
    filled: Value = array([rational(value)] * math.prod(shape), shape)[()]
    return point.having(values={**point.values, x.name: filled})


def _meets(x: Node, value: Fraction, point: Point, conditions: Sequence[Node]) -> bool:
    evaluate = Evaluator(_having(point, x, value))
    return all(evaluate(each) is True for each in conditions)


def _interval(x: Node, point: Point, conditions: Sequence[Node]) -> tuple[Fraction | None, Fraction | None] | None:
    """The ends, to four digits, of the values that meet the conditions. An infinite one is None."""
    compared = (unwrap(part) for each in conditions for part in conjuncts(each))
    sides = [side for each in compared if each.op in COMPARISONS and x in each.args for side in each.args]
    bounds = map(Evaluator(point), (side for side in sides if x not in walk([side])))
    marks = sorted({Fraction(str(b)) for b in bounds if isinstance(b, RATIONAL)})
    tried = sorted({*LADDER, *marks, *((a + b) / 2 for a in marks for b in marks)})
    if not (good := [k for k, value in enumerate(tried) if _meets(x, value, point, conditions)]):
        return None

    def end(k: int, direction: int) -> Fraction | None:
        if not 0 <= k + direction < len(tried):
            return None
        inside, outside = tried[k], tried[k + direction]
        for mark, other in ((inside, outside), (outside, inside)):
            if mark in marks and _meets(x, mark + (other - mark) / 4096, point, conditions) is (mark is outside):
                return mark
        while abs(inside - outside) > max(abs(inside), _POWERS[0]) / 10**5:
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if _meets(x, middle, point, conditions) else (inside, middle)
        simple = (inside.limit_denominator(10**digits) for digits in range(9))
        return next((each for each in simple if abs(each - inside) <= 2 * abs(inside - outside)), inside)

    return end(good[0], -1), end(good[-1], 1)


def _between(low: Fraction | None, high: Fraction | None, u: Fraction) -> Fraction:
    if low is not None and high is not None:
        return low + u * (high - low)
    u = min(u, 1 - INSIDE)
    if low is not None:
        return low + u / (1 - u)
    return 16 * u - 7 if high is None else high - u / (1 - u)
