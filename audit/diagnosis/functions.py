"""Proposes repairs for a claim about unknown functions.

A witness may be a table, which has no value at the points of an edited claim, so the worst case filters candidates too.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from lemmata.audit.diagnosis import ranking
from lemmata.audit.diagnosis.candidates import Edited, Proposals, Source, by_cost
from lemmata.audit.diagnosis.changes import adding
from lemmata.audit.diagnosis.constants import Constants
from lemmata.audit.diagnosis.edits import slips
from lemmata.audit.diagnosis.edits.core import edited, is_comparison, written
from lemmata.audit.diagnosis.edits.hypotheses import added_hypotheses
from lemmata.audit.diagnosis.repairs import Candidate, Round
from lemmata.audit.effort import SEARCHES
from lemmata.audit.explain.conditions import simplified
from lemmata.audit.results import Json
from lemmata.audit.tasks import Problem
from lemmata.language.core.flat import load
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.printing.text import shown
from lemmata.language.statement import Statement
from lemmata.numeric.functions.estimation.parameters import Parameters
from lemmata.numeric.functions.estimation.roles import Roles
from lemmata.numeric.functions.estimation.trial import Trial, trial
from lemmata.numeric.functions.worst_case import horizons, worst_case
from lemmata.numeric.search.findings import Plan
from lemmata.symbolic.kernel.evaluate.judge import missing_hypothesis
from lemmata.symbolic.kernel.evaluate.linalg import is_rational
from lemmata.symbolic.kernel.evaluate.point import Point

WORK = 1.5  # nominal seconds for the programs of the small edits
TIGHT = 1e-3
MOST_SEARCHES = 6  # among the small edits
BEST_CONSTANT = 1.5  # its cost, on the scale of `ranking.py`
CANDIDATES = 2  # edits to audit


@np.errstate(all="ignore")
def propose(problem: Problem, witness: Json, counterexamples: Sequence[Json], previous: Round | None) -> Round:
    """There is one round, since a table does not tell which edit comes nearest."""
    if previous:
        return Round()
    proposals = _Proposals(problem, witness, counterexamples)
    hypotheses = tuple(proposals.hypotheses())
    edits = tuple(itertools.islice(proposals.edits(tight_only=bool(hypotheses)), CANDIDATES))
    return Round(
        2 * CANDIDATES, 1, None, edits, hypotheses, proposals.constants.estimate() if proposals.constants else ""
    )


class _Proposals(Proposals):
    def __init__(self, problem: Problem, witness: Json, counterexamples: Sequence[Json]) -> None:
        super().__init__(problem, witness, counterexamples)
        self.roles = roles = Roles.of(self.statement)
        choices = {repr(point): point for point in self.parameters(roles)}.values() if roles else ()
        trials = [trial(self.statement, roles, point, certify=False) for point in choices if roles]
        ranked = sorted((each for each in trials if each.sides), key=lambda each: each.holds)
        # The first is one at which the claim fails, and without such a one the programs are of no use.
        self.choices = [each.parameters for each in ranked if not ranked[0].holds]
        self.constants = Constants(self.statement, roles, self.choices) if roles and self.choices else None
        self.work = 0.0

    def sample(self) -> Iterator[Point]:
        """None, since a point that merely meets the hypotheses tends to have a constant function."""
        return iter(())

    def parameters(self, roles: Roles) -> Iterator[Point]:
        """Those of the witness, and then the usual ones at the shortest horizons."""
        space, short = Parameters(self.statement, roles), horizons(self.statement, roles)[:3]
        values = {x.name: self.witness.values[x.name] for x in space.variables}
        if short and all(map(is_rational, values.values())):
            n = {size.name: short[0][size.name] for size in self.statement.sizes if size is roles.dimension}
            yield Point({**self.witness.sizes, **n}, values)
        yield from filter(None, itertools.starmap(space.at, itertools.product(short, space.landmarks()[:4])))

    def first_trial(self, claim: Node) -> Trial | None:
        if not self.roles or not self.choices:
            return None
        found = trial(replace(self.statement, then=claim), self.roles, self.choices[0], certify=False)
        self.work += found.work
        return found

    def is_idle(self, claim: Node) -> bool:
        """Where there is a program, that tells better than the signs of the sides at one point."""
        return ranking.says_nothing(claim, self.statement) if self.choices else super().is_idle(claim)

    def passes(self, statement: Statement) -> bool:
        """Whether the worst case has nothing against it. If that was known for the claim, it must be for this."""
        found = worst_case(statement, Plan(self.seed, replace(SEARCHES["glance"], first_size=0.4)))
        return not found.refutation and not found.doubts and bool(found.tallies or not self.choices)

    def edits(self, *, tight_only: bool) -> Iterator[Candidate]:
        """The best constant and the small edits that hold in the worst case, the likeliest first."""
        statement, found = self.statement, list[Edited]()
        if not self.choices:  # there is no program, and only the points can vouch for an edit
            yield from (each for each in self.ranked(None) if self.evaluators[0](load(each.repaired)[0]) is True)
            return
        # Where a hypothesis would mend it, that is likelier than a factor for which the claim has no place.
        for edit in self.constants.edits(simple_only=tight_only) if self.constants else ():
            if (after := edited(statement, edit)) and self.survives(after.then) and self.passes(after):
                found.append(Edited(statement, after, edit, BEST_CONSTANT + (tight_only and edit.old in edit.new.args)))
                break
        known, edits = [*found], Source(0, 0, self.edited(statement, slips.edits(statement)))
        for each in by_cost([edits], lambda: min((x.cost for x in known), default=math.inf) - 0.1):
            if self.work > WORK:
                break
            found += [measured] if (measured := self.in_the_worst_case(each, tight_only)) else []
        likeliest = sorted(found, key=lambda each: each.cost)[:MOST_SEARCHES]
        yield from (self.candidate(each, None) for each in likeliest if each in known or self.passes(each.after))

    def in_the_worst_case(self, each: Edited, tight_only: bool) -> Edited | None:
        """With the costs of its form and its slack, if it holds at the first parameters at which the claim fails."""
        before, after = each[:2]
        if ranking.weakens(before.then, after.then) or ranking.is_clumsy(*each[:3]) or self.is_idle(after.then):
            return None
        if not self.survives(after.then) or not (found := self.first_trial(after.then)) or not found.holds:
            return None
        slack = 1 if found.vanishes else min(-found.excess, 1)
        cost = each.cost + ranking.cost_of_form(before, after, each.edit) + (slack > TIGHT) * (BEST_CONSTANT + slack)
        return each._replace(cost=cost) if slack <= TIGHT or not tight_only else None

    def hypotheses(self, best: float = 0) -> Iterator[Candidate]:
        """The first that passes."""
        statement, points = self.statement, self.roles.points if self.roles else frozenset()
        usual = (
            each
            for each in added_hypotheses(statement, {})
            if not each.static and (each.op is Op.CONTAINS or points.isdisjoint(walk([each], shown)))
        )
        missing = missing_hypothesis(statement, self.witness)
        for added in dict.fromkeys([*usual, *([simplified(missing)] if missing else [])]):
            repaired = statement.assuming(added)
            if added not in statement.hypotheses and self.survives(statement.then, added) and self.passes(repaired):
                yield from itertools.islice(self.in_place_of_another(added), 1)
                yield adding(statement, added, ranking.ADDED)
                return

    def in_place_of_another(self, added: Node) -> Iterator[Candidate]:
        """A bound on what a hypothesis bounds already is likelier to be a slip in that one."""
        statement = self.statement
        rivals = [x for x in statement.hypotheses if is_comparison(x) and written(x)[:1] == written(added)[:1]]
        parts = set(walk(rivals, written))
        for each in self.edited(statement, slips.edits_of_hypotheses(statement, parts.__contains__), 1 / 3):
            if not each.edit.in_conclusion and added in each.after.hypotheses:
                yield self.candidate(each, None)
