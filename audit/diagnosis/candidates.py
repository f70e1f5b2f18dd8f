"""Proposes repairs: the edits and the added hypotheses that make a claim true at some points, the likeliest first."""

from __future__ import annotations

import bisect
import contextlib
import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lemmata.audit.diagnosis import ranking
from lemmata.audit.diagnosis.changes import adding, as_repair
from lemmata.audit.diagnosis.edits import slips, symbols
from lemmata.audit.diagnosis.edits.core import Edit, edited, extent
from lemmata.audit.diagnosis.edits.hypotheses import added_hypotheses, rarer_hypotheses
from lemmata.audit.diagnosis.edits.solving import Solver
from lemmata.audit.diagnosis.points import Points
from lemmata.audit.diagnosis.ranking import comparisons
from lemmata.audit.diagnosis.repairs import Candidate, Round
from lemmata.audit.diagnosis.samples import Samples
from lemmata.audit.explain.conditions import simplified
from lemmata.audit.results import Json
from lemmata.audit.tasks import Problem
from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import FALSE, ONE, all_of, make
from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.flat import dump, load
from lemmata.language.core.names import whole_name
from lemmata.language.core.node import OVER_REGIONS, Node, Op, conjuncts, walk
from lemmata.language.printing.text import shown
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate.floats import supports
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, misfit, missing_hypothesis
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import closes

ORDINARY_SIZE = 140  # of a claim, in operations; a larger one is costly
SMALL_SIZE = 20  # a larger claim gets fewer edits
MOST_SURVIVORS, MOST_CANDIDATES, MOST_RIVALS = 100, 16, 6  # in one round
MARGIN = 1.0  # an edit that is less likely by more than this, beside one that has survived, is not tried


class Edited(NamedTuple):
    before: Statement
    after: Statement
    edit: Edit
    cost: float = 0.0


class Source(NamedTuple):
    start: float  # the cost at which it is first asked
    extra: float  # what its edits cost at least, beyond their likelihoods
    edits: Iterator[Edited]  # the likeliest first


@np.errstate(all="ignore")
def propose(problem: Problem, witness: Json, counterexamples: Sequence[Json], previous: Round | None) -> Round:
    """The first round, or the one that goes on from the most promising edit of the previous one."""
    proposals = Proposals(problem, witness, counterexamples)
    if previous:
        base = proposals.nearest(previous.base)
        return Round(base=base, edits=proposals.ranked(base) if base else ())
    limits, costly = proposals.limits, proposals.costly
    audits, offered = (limits.audits_if_costly, limits.offered_if_costly) if costly else (limits.audits, limits.offered)
    edits = proposals.ranked(None)
    best = min((each.cost for each in edits), default=math.inf)
    return Round(audits, offered, None, edits, tuple(itertools.islice(proposals.hypotheses(best), MOST_CANDIDATES)))


class Proposals(Points):
    def __init__(self, problem: Problem, witness: Json, counterexamples: Sequence[Json]) -> None:
        super().__init__(problem, witness, counterexamples)
        nodes = self.statement.nodes
        self.is_large = len(nodes) > ORDINARY_SIZE or any(node.op in OVER_REGIONS for node in nodes)
        self.costly = self.is_large or not supports(self.statement.in_reals.then)
        self.redraws = self.limits.redraws // (6 if self.costly else 1)  # of samples, for other hypotheses

    def edited(self, before: Statement, edits: Iterable[Edit], share: float = 1) -> Iterator[Edited]:
        """Those that make sense and say something, as many as the claim's size allows."""
        seen: set[Statement] = set()
        most = share * self.limits.edits * SMALL_SIZE / max(extent(before.then), len(before.nodes) / 2, SMALL_SIZE)
        for edit in edits:
            if (after := edited(before, edit)) and after not in seen:
                seen.add(after)
                yield Edited(before, after, edit)
            if len(seen) >= most:
                return

    def after(self, base: Candidate | None) -> Iterator[Edited]:
        """After other edits, a rare one or another relation is a coincidence."""
        before = replace(self.statement, then=load(base.repaired)[0]) if base else self.statement
        likely = self.edited(before, (edit for edit in symbols.edits(before) if edit.likelihood <= 1))
        return (each for each in likely if self.same_relations(each.after.then))

    def same_relations(self, claim: Node) -> bool:
        return [each[0] for each in comparisons(claim)] == [each[0] for each in comparisons(self.statement.then)]

    def solved(self) -> Iterator[Edit]:
        """For the first equation that fails."""
        for k, part in enumerate(conjuncts(self.statement.then)):
            if part.op is Op.EQ and not self.survives(part):
                yield from Solver(self.statement, k, self.at_generic).edits()
                return

    def sources(self, base: Candidate | None) -> Iterator[Source]:
        statement, in_floats = self.statement, supports(self.statement.in_reals.then)
        if base:
            yield Source(0, 0, self.after(base))
            return
        if not self.given_misfits:
            edits = symbols.edits(statement) if self.is_large else slips.edits(statement)
            yield Source(0, 0, self.edited(statement, edits))
            yield Source(1, 0, self.edited(statement, self.solved() if in_floats else ()))
        if self.given_misfits or not self.is_large:
            in_given = self.edited(statement, slips.edits_of_hypotheses(statement), 1 / 2)
            yield Source(ranking.IN_A_LIMIT, ranking.IN_A_LIMIT, in_given)

    def ranked(self, base: Candidate | None) -> tuple[Candidate, ...]:
        """The edits that survive. The search ends where no further edit could be the likeliest."""
        self.renew()
        found, margin = list[Edited](), 0 if self.costly else MARGIN
        for each in by_cost(self.sources(base), lambda: (found[0].cost if found else math.inf) + margin):
            with contextlib.suppress(LimitError):
                if measured := self.measured(each):
                    bisect.insort(found, measured, key=lambda each: each.cost)
            if len(found) >= MOST_SURVIVORS:
                break
        return tuple(self.candidate(each, base) for each in self.by_use(found[:MOST_CANDIDATES]))

    def by_use(self, found: list[Edited]) -> list[Edited]:
        """The claim that was meant is likely to need the hypotheses that were stated for it."""
        given, rivals = self.statement.given, [each for each in found[:MOST_RIVALS] if not each.edit.in_hypotheses]
        if len(rivals) < 2 or self.costly or len(given) > MOST_RIVALS:
            return found
        without = [self.samples_of(self.statement.without(k)) for k in range(len(given))]
        unused = {each.after: sum(not samples.fail(each.after.then) for samples in without) for each in rivals}
        more = {after: ranking.UNUSED * (count > min(unused.values())) for after, count in unused.items()}
        ranked = (each._replace(cost=each.cost + more.get(each.after, 0)) for each in found)
        return sorted(ranked, key=lambda each: each.cost)

    def measured(self, each: Edited) -> Edited | None:
        """With the costs of its form and its looseness added, unless it fails somewhere or says nothing."""
        before, after, edit, cost = each
        if not (self.may_hold(after) if edit.in_hypotheses else self.survives(after.then)):
            return None
        if ranking.is_clumsy(*each[:3]) or ranking.assumes_itself(after) or self.is_idle(after.then):
            return None
        if (samples := self.redrawn(after) if edit.in_hypotheses else self.samples) is None:
            return None
        if not edit.in_hypotheses and self.is_unevaluated(after.then) and not self.is_unevaluated(before.then):
            return None
        if ranking.weakens(before.then, after.then):
            return each
        gaps = ranking.gaps(after.then, samples.values)
        looseness = ranking.cost_of_gaps(gaps or ranking.gaps(after.then, self.exact_values), thorough=bool(gaps))
        if edit.in_hypotheses:  # a bound on a parameter is meant to admit as much as it can
            bounds = [x for x in after.hypotheses if x not in before.hypotheses and ranking.is_limit(x)]
            looseness = looseness / 2 + (1.5 * (1 - self.samples.share(all_of(bounds))) if bounds else 0)
        cost += ranking.cost_of_form(before, after, edit) + ranking.cost_of_depth(before, edit)
        return each._replace(cost=cost + looseness)

    def is_unevaluated(self, claim: Node) -> bool:
        """Whether no point has put a side of it to the test."""
        both = (side for compared in comparisons(claim) for side in compared[1:])
        return any(all(np.isnan(x).all() for x in self.exact_values(side)) for side in both)

    def is_idle(self, claim: Node) -> bool:
        old = self.statement.then
        return (
            ranking.says_nothing(claim, self.statement)
            or self.empties_a_range(claim)
            or ranking.is_trivial(old, claim, self.values)
        )

    def may_hold(self, after: Statement) -> bool:
        """By the points at hand. Where a changed hypothesis defines a variable, they can take its new value."""
        changed = [each for each in after.hypotheses if each not in self.statement.hypotheses]
        if not self.survives(after.then, all_of(changed)):
            return False
        for x, value in (pair for each in changed if each.op is Op.EQ for pair in (each.args, each.args[::-1])):
            if x.op is Op.VAR and x.shape == value.shape and x not in walk([value]):
                others = (each for each in after.hypotheses if x in walk([each]) and each not in changed)
                with contextlib.suppress(SpecError):
                    return self.survives(*(substitute(each, {x: value}) for each in (after.then, all_of(others))))
        return True

    def redrawn(self, after: Statement, *, or_empty: bool = False) -> Samples | None:
        """Samples that meet other hypotheses, if those leave the variables free and the conclusion holds there."""
        self.redraws -= 1
        if not (samples := self.samples_of(after, none=self.redraws < 0)).drawn:
            return samples if or_empty else None
        if not samples.varying() >= self.samples.varying() & {*after.leaves}:
            return None
        for point in samples.counterexamples(after.then):
            if Evaluator(point, self.limits.steps)(after.then) is not True:
                return None
        return samples

    def candidate(self, each: Edited, base: Candidate | None) -> Candidate:
        before, after, edit, cost = each
        sums: list[tuple[float, ...]] = []
        with contextlib.suppress(LimitError):
            for _, *both in comparisons(all_of([after.then, *(after.given * edit.in_hypotheses)])):
                totals = ([float(f"{np.nansum(x):z.9g}") for x in self.exact_values(side)] for side in both)
                sums += zip(*totals, strict=True)
        return Candidate(
            as_repair(before, after, edit, base.repair if base else None),
            dump([after.then]),
            given=dump(after.given) if edit.in_hypotheses else None,
            cost=cost,
            sums=repr(sums) if sums else "",
            weakens=ranking.weakens(before.then, after.then),
            same_relations=self.same_relations(after.then),
        )

    def nearest(self, base: Candidate | None) -> Candidate | None:
        """The likely edit that leaves the fewest wrong entries, if that is fewer than now.

        One wrong entry of a factor spoils a row or a column of a product, so they are counted where they are fewest.
        Weakening the relation, or wiping a side out, lowers the count and leads nowhere.
        """
        claim = load(base.repaired)[0] if base else self.statement.then
        if any(misfit([claim], sizes) for sizes in self.all_sizes()):
            return None
        counts = {factor: self.wrongness(claim, factor, math.inf) for factor in (None, 0, 1)}
        factor = min(counts, key=counts.__getitem__)
        least, best = counts[factor], None
        for each in self.after(base):
            with contextlib.suppress(LimitError):
                count = self.wrongness(each.after.then, factor, least)
                if count < least and not self.is_idle(each.after.then) and not ranking.is_clumsy(*each[:3]):
                    least, best = count, each
        return self.candidate(best, base) if best else None

    def hypotheses(self, best: float) -> Iterator[Candidate]:
        """None is offered that is far less likely than the best edit."""
        statement = self.statement
        if any(misfit([*statement.given, statement.then], sizes) for sizes in self.all_sizes()):
            return
        self.renew()
        self.redraws = max(self.redraws, self.limits.redraws // (6 if self.costly else 1))
        usual = [*added_hypotheses(statement, {})]
        if missing := missing_hypothesis(statement, self.witness):
            # One that says "it converges", or speaks of real and imaginary parts, tells a reader the least.
            parts = (x for x in walk([simplified(missing)], _but_complex) if x.op is Op.VAR and whole_name(x.name))
            usual.insert(len(usual) if missing.op is Op.CONVERGES or any(parts) else 0, simplified(missing))
        lacks_value = self.evaluators[0](statement.then) is not False
        costs = {added: ranking.ADDED for added in usual if added.key != "orthogonal"}
        costs |= {x: ranking.RARELY_ADDED for x in [*usual, *rarer_hypotheses(statement)] if x not in costs}
        bounds = added_hypotheses(statement, dict(self.witness.sizes))
        costs |= {added: ranking.AROUND_THE_WITNESS for added in bounds if added not in costs}
        for added, cost in costs.items():
            cost, margin = cost - 4 * lacks_value, 2.5 * (cost == ranking.ADDED)
            if cost <= best + margin and self.may_be_added(added, added in usual):
                yield adding(statement, added, cost)

    def may_be_added(self, added: Node, usual: bool) -> bool:
        """A usual one is audited even where no sample meets it."""
        after = self.statement.assuming(added)
        if not self.survives(after.then, added) or ranking.assumes_itself(after):
            return False
        if added.static:  # a proof says nothing of whether any sizes are left, or any but trivial ones
            roomy = [make(Op.LT, ONE, size) for size in after.sizes if size.data.max != 1]
            return not closes(Goal((*after.size_hypotheses, *roomy), FALSE), {"rule": "arithmetic"})
        with contextlib.suppress(LimitError):
            return self.redrawn(after, or_empty=usual) is not None
        return False


def by_cost(sources: Iterable[Source], most: Callable[[], float]) -> Iterator[Edited]:
    """Edits by the cost of their likelihood and place, up to a bound that may fall meanwhile."""
    order = itertools.count()
    heap: list[tuple[float, int, Source | Edited]] = sorted((each.start, next(order), each) for each in sources)
    while heap and heap[0][0] <= most():
        if isinstance(item := heapq.heappop(heap)[2], Edited):
            yield item
        elif each := next(item.edits, None):
            cost = ranking.cost_of_place(each.before, each.after, each.edit)
            heapq.heappush(heap, (cost, next(order), each._replace(cost=cost)))
            heapq.heappush(heap, (each.edit.likelihood + item.extra, next(order), item))


def _but_complex(node: Node) -> Sequence[Node]:
    return () if node.op is Op.COMPLEX else shown(node)
