"""The best constant that the worst case allows in a false bound on functions, and the edit that puts it in."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from lemmata.audit import wording
from lemmata.audit.diagnosis.edits.core import Edit
from lemmata.audit.diagnosis.edits.factors import Factor, bounds, factors, signed_terms, summands
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.language.statement import Statement
from lemmata.numeric.functions.estimation.roles import Roles
from lemmata.numeric.functions.estimation.trial import worst_ratio
from lemmata.symbolic.kernel.evaluate.point import Point

ACCURACY = 2e-5  # of a ratio
SIMPLE = 400  # a height
MOST_TERMS = 6
LARGEST_FACTOR = 64  # past it, the bound has the wrong form rather than the wrong constant


class Constants:
    """Estimates them at some choices of sizes and parameters, of which the first is known to fail."""

    def __init__(self, statement: Statement, roles: Roles, choices: Sequence[Point]) -> None:
        self.statement, self.roles, self.choices = statement, roles, choices
        self.bounds = bounds(statement.then)
        self.ratios: dict[tuple[Node, Node], dict[int, float]] = {}

    def worst(self, low: Node, high: Node) -> dict[int, float]:
        """The largest `low / high`, by the horizon. It is empty unless that is finite and above 1."""
        if (low, high) not in self.ratios:
            statement, found = replace(self.statement, then=make(Op.LE, low, high)), dict[int, float]()
            for choice in self.choices:
                ratio, horizon = worst_ratio(statement, self.roles, choice), sum(self.horizon(choice).values())
                if not found and not 1 < (ratio or 0) < LARGEST_FACTOR:
                    break
                found[horizon] = max(found.get(horizon, 0), ratio or 0)
            self.ratios[low, high] = dict(sorted(found.items()))
        return self.ratios[low, high]

    def horizon(self, choice: Point) -> dict[str, int]:
        return {size.name: choice.sizes[size.name] for size in self.statement.sizes if size is not self.roles.dimension}

    def estimate(self) -> str:
        """A clause for the scope, if the conclusion bounds one quantity by one product."""
        if len(self.bounds) != 1 or len([*summands(self.bounds[0][1])]) > 1 or _has_value(self.bounds[0][1]):
            return ""
        if not (ratios := self.worst(*self.bounds[0])):
            return ""
        horizons = {sum(at.values()): at for at in map(self.horizon, self.choices)}
        digits = max(5, 3 - math.floor(math.log10(max(ratios.values()) - 1)))
        figures = [f"{ratio:.{digits}g}" for ratio in ratios.values()]
        where = f" at {wording.listed([horizons[k] for k in ratios])}" if any(horizons) else ""
        times = ", ".join(figures[:1] if len(set(figures)) == 1 else figures)
        return wording.estimated(f"the worst case found{where} is {times} times the bound")

    def edits(self, *, simple_only: bool) -> list[Edit]:
        """For a side or one of its terms, the factor that makes the claim tight. The simplest number comes first."""
        found = []
        for low, high in self.bounds:
            for term, sign in [*signed_terms(low, high).items()][:MOST_TERMS]:
                shifted = low if term is high else (Expr(low) - Expr(high) + Expr(term)).node
                ratios = [*self.worst(shifted, term).values()] if term is not low and not _has_value(term) else []
                # A ratio that still grows at the longest horizon tells nothing of all horizons.
                settled = ratios and ratios[-1] <= max(ratios[:-1] or ratios) + ACCURACY
                if settled and (scale := 1 + sign * (max(ratios) - 1)) > 1 / LARGEST_FACTOR:
                    numbers = {f: _simple(f.number * scale**f.power, sign * f.power) for f in factors(term)}
                    found.append(min(numbers.items(), key=_height))
        kept = (change for change in found if not simple_only or _height(change) <= SIMPLE)
        return [factor.set_to(number) for factor, number in sorted(kept, key=_height)]


def _height(change: tuple[Factor, Fraction]) -> int:
    factor, number = change
    return number.numerator * number.denominator * (1 if factor.path else 100)


def _has_value(term: Node) -> bool:
    """Whether it is a value of a function, which a constant added to the function would change."""
    return term.op is Op.CALL and not term.data


def _simple(x: float, direction: int) -> Fraction:
    """A small fraction that x is taken for, or else x rounded in this direction to three digits."""
    if abs((near := Fraction(x).limit_denominator(100)) - x) <= ACCURACY * x:
        return near
    unit = Fraction(10) ** (math.floor(math.log10(x)) - 2)
    return direction * math.ceil(direction * Fraction(x) / unit) * unit
