"""Searches the sizes and the parameters of a claim about functions for a worst case that breaks it."""

from __future__ import annotations

import contextlib
import itertools
import math
import random
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.statement import Statement
from lemmata.numeric.functions.estimation.parameters import Parameters, Position
from lemmata.numeric.functions.estimation.roles import Roles
from lemmata.numeric.functions.estimation.trial import Trial, trial
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search.findings import Doubt, Findings, Plan, Tally
from lemmata.symbolic.kernel.evaluate.judge import allows, misfit
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

METHOD = "worst case"
HORIZONS = (4, 9, 16, 25)  # squares, so that a step size with sqrt(T) in it is rational
MOST_UNSETTLED = 5  # programs at one horizon that neither hold nor give a witness
Sizes = Mapping[str, int]


@np.errstate(all="ignore")
def worst_case(statement: Statement, plan: Plan) -> Findings:
    """A sample is a choice of parameters at which no function of the classes breaks the claim, in any dimension."""
    if not (roles := Roles.of(statement)):
        return Findings()
    search = _Search(statement, roles, plan)
    with contextlib.suppress(Missing, LimitError):
        search.run()
    trials = [each for each in search.trials.values() if each]
    if refutation := next((each.refutation for each in trials if each.refutation), None):
        return Findings(refutation=refutation)
    tallies = []
    for sizes in search.horizons:
        if held := [each for each in trials if each.holds and each.parameters.sizes == sizes]:
            tallies.append(Tally(sizes, METHOD, len(held), max(0.0, -max(each.excess for each in held))))
    doubts = [*(each.doubt for each in trials if each.doubt), *_later_failure(tallies)]
    return Findings(tallies=tuple(tallies), doubts=tuple(doubts[:1]))


def _later_failure(tallies: list[Tally]) -> Iterator[Doubt]:
    """A slack that is a + b / T at the three longest horizons, with a < 0, runs out at a horizon too long to solve."""
    last = tallies[-3:]
    for name in last[0].at if len(last) == 3 else ():
        T, slack = np.array([(tally.at[name], tally.slack) for tally in last]).T
        if (np.diff(T) > 1).all() and (slack > 0).all():
            earlier, limit = np.diff(T * slack) / np.diff(T)
            if limit < -1e-3 and abs(earlier - limit) < -limit / 5:
                later = math.ceil(T[-1] * (1 - slack[-1] / limit))
                reason = f"the slack of its worst case falls as if it ran out near {name} = {later}"
                yield Doubt(Point({**last[-1].at, name: later}), reason)


def horizons(statement: Statement, roles: Roles) -> list[Sizes]:
    """The smallest sizes and then some long horizons, all in one dimension: 2, if the claim allows."""
    hints, n = dict(statement.hints), roles.dimension
    first = smallest(statement, 1, nontrivial=True)
    if n and first and roles.any_dimension:
        hints[n.name] = (first[0][n.name],)
    found = smallest(replace(statement, hints=hints), 4, nontrivial=not roles.any_dimension and n is not None)
    longer = [size.name for size in statement.sizes if size.name not in hints and size is not n]
    found += [{**least, name: T} for least in found[:1] for T in HORIZONS for name in longer]
    usable = (at for at in found if allows(statement, at) and not misfit([*statement.given, statement.then], at))
    return [*{tuple(sorted(at.items())): at for at in usable}.values()]


class _Search:
    """Many parameters at the short horizons, where a program is cheap, and the worst of them at the long ones."""

    def __init__(self, statement: Statement, roles: Roles, plan: Plan) -> None:
        self.statement, self.roles, self.parameters = statement, roles, Parameters(statement, roles)
        self.horizons, self.random = horizons(statement, roles), random.Random(f"{plan.seed} {plan.shard}")
        self.budget = self.left = 0.1 + plan.effort.first_size / 2
        self.trials: dict[str, Trial | None] = {}
        self.excess: dict[tuple[int, Position], float] = {}
        self.finished = False

    def run(self) -> None:
        short, long = range(len(self.horizons))[:3], range(len(self.horizons))[3:]
        count = len(self.parameters.variables)
        for position, k in itertools.product(self.parameters.landmarks(), short):
            self.visit(k, position, 0.6)
        if any(x.shape for x in self.parameters.variables) or (count and not self.excess):
            for _, k in itertools.product(range(4), short):
                if self.within(0.5):
                    self.tried(self.parameters.drawn(self.horizons[k], self.random.randrange(10**6)))
        for k, position in zip(itertools.cycle(short), self.scattered(count), strict=False):
            self.visit(k, position, 0.55)
        for step in (Fraction(1, 2**k) for k in range(2, 9)):
            for k, position in self.neighbours(step):
                self.visit(k, position, 0.4)
        for k in long:
            ranked = sorted(self.excess, key=lambda key: (key[0], self.excess[key]), reverse=True)
            last = max((each.work for each in self.trials.values() if each), default=0)
            for position in [*dict.fromkeys(position for _, position in ranked)][: 2 if k < 5 else 1]:
                self.visit(k, position, 3 * last / self.budget)

    def scattered(self, count: int) -> Iterator[Position]:
        for levels in (2, 4, 16):
            for _ in range(6 * count):
                yield tuple(Fraction(self.random.randint(0, levels), levels) for _ in range(count))

    def neighbours(self, step: Fraction) -> Iterator[tuple[int, Position]]:
        for axis, move in itertools.product(range(len(self.parameters.variables)), (step, -step)):
            # Around a point where the claim is tight it is mostly tight too, which shows no direction.
            if sloping := [key for key, excess in self.excess.items() if excess]:
                k, position = max(sloping, key=self.excess.__getitem__)
                if 0 <= position[axis] + move <= 1:
                    yield k, (*position[:axis], position[axis] + move, *position[axis + 1 :])

    def within(self, reserve: float) -> bool:
        """Whether to go on, if this share of the budget is kept for later."""
        return not self.finished and (self.left > reserve * self.budget or not self.trials)

    def visit(self, k: int, position: Position, reserve: float) -> None:
        if self.within(reserve) and (k, position) not in self.excess:
            self.left -= 0.001
            if (found := self.tried(self.parameters.at(self.horizons[k], position))) and found.sides:
                self.excess[k, position] = -1 if found.vanishes else round(found.excess, 4)

    def tried(self, point: Point | None) -> Trial | None:
        failed = (each for each in self.trials.values() if each and point and each.parameters.sizes == point.sizes)
        if point is None or sum(not each.holds for each in failed) >= MOST_UNSETTLED:
            return None
        if (key := repr(point)) not in self.trials:
            self.trials[key] = found = trial(self.statement, self.roles, point)
            self.left -= found.work
            self.finished = bool(found.refutation)
        return self.trials[key]
