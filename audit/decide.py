"""Decides one statement: which engine runs when, and what their results add up to.

Workers call `case`, `shapes`, `step`, `dropped_hypothesis` and `repair`.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lemmata.audit import wording
from lemmata.audit.effort import SEARCHES
from lemmata.audit.explain.faults import explain_fault
from lemmata.audit.explain.proofs import explain_proof
from lemmata.audit.proofs import Proofs, implied_conditions, is_complete
from lemmata.audit.results import Finding, Json, SizeRecord
from lemmata.audit.searches import Searches, Sizes, among, distinct, plan_for, proper_sizes
from lemmata.audit.tasks import Problem
from lemmata.audit.workers import Failure
from lemmata.language.core.flat import Flat, load
from lemmata.language.theorem import Verdict
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search.findings import Findings
from lemmata.numeric.search.nearby import nearby_witness
from lemmata.symbolic.certify import Proof
from lemmata.symbolic.crosscheck import UnsoundError
from lemmata.symbolic.dropping import carried_over
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows, judge, misfit, misfits_by_sizes
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.verdict import never_fits

LOOSE = 0.1  # a bound whose relative slack never fell below this was never near to tight
_STEPS_FOR_A_CAUSE = 1_000_000  # of exact evaluation, at a point where the searches ran out of them


class Decision:
    """Every verdict but `tested` and `inconclusive` is the kernel's."""

    def __init__(self, problem: Problem, *, shrink: bool = True) -> None:
        self.problem, self.statement, self.effort = problem, problem.statement, problem.effort
        assert not self.statement.constants, "it is for `constants/decide.py`"
        self.proofs, self.searches = Proofs(problem), Searches(problem, shrink=shrink)
        self.suspects = self.proofs.attempt.suspects  # sizes at which a proof failed
        self.unsettled_shapes = ""

    def ill_formed(self) -> Finding | None:
        statement = self.statement
        if never_fits(statement):
            return explain_fault(statement, Point({}))
        if not any(root.doubtful for root in (*statement.given, statement.then)):
            return None
        with self.proofs.within_limits():
            if self.proofs.prover.fit is not None:
                return None
        least, tries = smallest(statement, 60), 0
        suspects = [{**(least[0] if least else {}), **sizes} for sizes in self.suspects]
        for sizes in distinct([*least, *(s for s in suspects if len(s) == len(statement.sizes))]):
            if not allows(statement, sizes):
                continue
            if misfits_by_sizes(statement, sizes):
                return explain_fault(statement, Point(sizes))
            if (broken := misfit([statement.then], sizes)) and (tries := tries + 1) <= 12:
                if point := self.searches.example_at(sizes):
                    return explain_fault(statement, point)
                self.unsettled_shapes = self.unsettled_shapes or f"{broken.reason}{wording.at(sizes)}"
        return None

    def verdict(self, prove: bool = True) -> Finding:
        """Decide a statement that passed `ill_formed`. Without `prove`, the best that it can be is `tested`."""
        if not self.searches.enabled or self.problem.along is None:
            return self._verdict(prove)
        from lemmata.numeric.training.experiments import run_along

        run = run_along(self.statement, self.problem.along, plan_for(self.problem.settings, self.effort.deepest_search))
        found = Findings(refutation=run.refutation, tallies=tuple(run.tallies), doubts=tuple(run.doubts))
        self.searches.add("training", found)
        finding = self._verdict(True)
        return replace(finding, scope="; ".join([finding.scope, *run.remarks]), training=tuple(run.records))

    def _verdict(self, prove: bool) -> Finding:
        searches, proofs, effort = self.searches, self.proofs, self.effort
        if not any(findings.refutation for findings in searches.found):
            searches.run(effort.first_search, self.suspects)
        if (fault := searches.fault()) and fault.verdict is not Verdict.UNDEFINED:
            return fault
        provable = proofs.enabled and not proofs.unproved_symmetry()
        general = proofs.general() if prove and provable else None
        if general and (proved := self.proved_in_general(general)):
            bug = "a bug in lemmata: it is both proved and undefined"
            return Finding(Verdict.ERROR, bug, witness=fault.witness) if fault else proved
        if provable and not searches.any_example() and (absurd := proofs.absurd()):
            return self.certified(absurd=absurd)
        if effort.second_search != effort.first_search or self.suspects:
            searches.run(effort.second_search, self.suspects)
        if fault := searches.fault():
            return fault
        searches.simulate()
        return self.obstacle() or self.graded(general, proofs.small(general, searches) if prove and provable else [])

    def certified(self, **evidence: Any) -> Finding:
        try:
            return explain_proof(self.statement, self.proofs.certificate(**evidence), self.searches.records())
        except UnsoundError as error:
            return Finding(Verdict.ERROR, f"a bug in lemmata: {error}")

    def proved_in_general(self, proof: Proof) -> Finding | None:
        point = self.searches.any_example() if is_complete(proof) else None
        return self.certified(proofs=[proof | {"example": point.to_json()}]) if point else None

    def obstacle(self) -> Finding | None:
        """A fault, or whatever else keeps it from holding however many samples it has passed."""
        if fault := self.searches.fault():
            return fault
        if self.unsettled_shapes:
            return self.inconclusive(
                f"{self.unsettled_shapes}, and no point there was found to meet the hypotheses; "
                "state what they imply about the sizes as a hypothesis"
            )
        if missing := self.proofs.unproved_symmetry():
            reason = "a hypothesis takes the eigenvalues of a matrix that is not shown to be symmetric"
            return replace(self.inconclusive(f"{reason}; add the hypothesis {' and '.join(missing)}"), assumes=missing)
        simulated = self.searches.simulated
        if failure := simulated.failure:
            point, records = failure.point.to_json(), tuple(self.searches.records())
            reason = wording.fails_in_simulation(point, failure.draws, failure.sides)
            return Finding(Verdict.INCONCLUSIVE, reason, sizes=records, doubt=point)
        for doubt in (doubt for findings in self.searches.found for doubt in findings.doubts):
            reason = f"it seems to fail, which could be neither certified nor dismissed: {doubt.reason}"
            return replace(self.inconclusive(reason), doubt=doubt.point.to_json())
        for limit in (findings.unchecked for findings in self.searches.found if findings.unchecked):
            return self.inconclusive(f"it seems to fail in floats, but {limit}")
        return self.inconclusive(simulated.obstacle) if simulated.obstacle else None

    def graded(self, general: Proof | None, small: list[Proof]) -> Finding:
        """What incomplete proofs, proofs at small sizes and the samples are worth together."""
        searches, proved = self.searches, [proof["at"] for proof in small if is_complete(proof)]
        shortfall = searches.why_too_few(proved) if searches.enabled else ""
        if obstacle := self.obstacle():  # more samples may have been drawn
            return obstacle
        records = searches.records()
        if proved:
            finding = self.certified(proofs=small)
            if shortfall and finding.verdict is Verdict.PROVED_SMALL:
                scope = f"it is proved at {wording.listed(proved)}, but {shortfall}{wording.lost(records)}"
                return replace(finding, verdict=Verdict.INCONCLUSIVE, scope=scope)
            return finding
        if not searches.enabled:
            return self.inconclusive("no complete proof was found, and the searches are off; try --engine all")
        if shortfall:
            drawn = searches.simulated.shortfall or any(record.samples for record in records if not record.trivial)
            return (not drawn and self.untested()) or self.inconclusive(f"{shortfall}; try --effort deep")
        if general and (point := searches.any_example()):
            return self.certified(proofs=[general | {"example": point.to_json()}])
        if small:
            return self.certified(proofs=small)
        slack = min((record.slack for record in records if record.slack is not None), default=0)
        loose = f"; the bound was never near to tight: its least relative slack was {slack:.2g}" * (slack > LOOSE)
        loose *= not any(record.draws for record in records)  # simulation measures no slack
        return Finding(Verdict.TESTED, f"{wording.sampled(records)[2:]}; no proof{loose}", sizes=tuple(records))

    def untested(self) -> Finding | None:
        """Explain why no sample was found at sizes that are not trivial, if the smallest of them show the cause."""
        statement, searches, records = self.statement, self.searches, self.searches.records()
        for point in filter(None, map(searches.example_at, proper_sizes(statement, 1))):
            if (judgement := judge(statement, point, steps=_STEPS_FOR_A_CAUSE)).outcome is Outcome.MET:
                return self.inconclusive(f"the conclusion could not be decided: {judgement.reason}")
            searches.try_point(point.to_json())
            return searches.fault()
        # A limit is the cause only if the search never got to try the hypotheses: it also picks sizes of its own.
        tried = statement.hypotheses != statement.size_hypotheses and not all(record.trivial for record in records)
        tried &= not any(record.undecided for record in records if not record.trivial)  # floats met them
        if not tried and (limits := [limit for findings in searches.found for limit in findings.limits]):
            return self.inconclusive(limits[0] + "; try smaller `sizes`" * bool(statement.hints))
        if any(record.overflowed for record in records if not record.trivial):
            return None
        contradictory: list[Sizes] = []
        with self.proofs.within_limits():
            contradictory += filter(self.proofs.prover.absurd_at, smallest(statement, 3) if self.proofs.enabled else [])
        reason = f"no {'function or set' if statement.functions else 'point'} was found that meets the hypotheses"
        if met := [record.at for record in records if record.samples]:
            reason = f"the hypotheses were met only at trivial sizes, {wording.listed(met[:6])}"
        if any(contradictory):
            reason += f"; they contradict each other at {wording.listed(contradictory)}"
        finding = self.inconclusive(f"{reason}; try --effort deep, other `sizes`, or lm.structure to construct points")
        vacuous = [SizeRecord(dict(sizes), "expand", "vacuous") for sizes in contradictory]
        return replace(finding, sizes=(*vacuous, *(record for record in records if record.at not in contradictory)))

    def inconclusive(self, reason: str) -> Finding:
        records = self.searches.records()
        return Finding(Verdict.INCONCLUSIVE, reason + wording.lost(records), sizes=tuple(records))


def case(problem: Problem, prove: bool = True, *shards: Findings | Failure) -> Finding:
    decision = Decision(problem)
    for found in shards:
        found = Findings(limits=(found.reason,)) if isinstance(found, Failure) else found
        decision.searches.add(problem.effort.deepest_search.name, found)
    finding = decision.ill_formed() or decision.verdict(prove)
    return replace(finding, implied=implied_conditions(problem.statement)) if finding.verdict.holds else finding


def ready() -> None:
    """A task whose only effect is that its worker imports this module."""


def shapes(problem: Problem) -> Finding:
    decision = Decision(problem)
    return decision.ill_formed() or Finding(Verdict.INCONCLUSIVE, "only its shapes were checked")


def step(problem: Problem, witness: Json | None) -> Finding:
    """If the steps chain, one of them fails at the witness of the conclusion."""
    decision = Decision(problem)
    if ill_formed := decision.ill_formed():
        return ill_formed
    if witness:
        decision.searches.try_point(witness)
    return decision.verdict()


def dropped_hypothesis(problem: Problem, position: int, proof: Proof | None, near: Sequence[Json] | None) -> Finding:
    """Seek a witness, and a proof for all sizes if the whole claim has that `proof`. Samples are not graded.

    With `near`, the witnesses of other hypotheses, the search comes only after the methods that start from those.
    """
    whole = problem.statement.in_reals
    decision = Decision(replace(problem, statement=problem.statement.without(position)))
    searches, proofs = decision.searches, decision.proofs

    @functools.cache
    def by_the_same_proof() -> Finding | None:
        with proofs.within_limits():
            if proof and not proofs.unproved_symmetry() and (same := carried_over(proof, whole, proofs.prover)):
                searches.try_point(proof["example"])  # less any unknown that only the dropped hypothesis had
                return decision.proved_in_general(same)
        return None

    if not (finding := decision.ill_formed()) and near is not None and searches.enabled:
        if point := nearby_witness(whole, whole.given[position], searches.statement, [*map(Point.from_json, near)]):
            searches.add("point", Findings(refutation=point))
        finding = searches.fault(in_words=False) or by_the_same_proof()
    searched = [*decision.suspects]  # a proof that fails adds to them
    if not finding:
        searches.run(problem.effort.second_search, searched)
        finding = searches.fault(in_words=False) or by_the_same_proof()
    if not finding and proof and not proofs.unproved_symmetry() and (general := proofs.general()):
        finding = decision.proved_in_general(general)
    if not finding and (fresh := [sizes for sizes in decision.suspects if sizes not in searched]):
        searches.run(problem.effort.first_search, fresh)
        finding = searches.fault(in_words=False)
    return finding or Finding(Verdict.INCONCLUSIVE, "neither a proof nor a counterexample was found")


def repair(problem: Problem, repaired: Flat, sizes: Sizes, search: str, counterexamples: Sequence[Json]) -> Finding:
    """A candidate, first at the counterexamples of others. `search` found the claim's own witness, at these sizes.

    Unless a proof covers those sizes, the same search must test the candidate there. If it adds a hypothesis that
    excludes them, the nearest sizes that it admits stand in.
    """
    then, *added = load(repaired)
    statement = replace(problem.statement.assuming(*added), then=then)
    decision = Decision(replace(problem, statement=statement), shrink=False)
    searches, sizes = decision.searches, {size.name: sizes[size.name] for size in statement.sizes}
    for point in counterexamples:
        searches.try_point(point)
    finding = searches.fault() or decision.ill_formed() or decision.verdict()
    if not finding.verdict.holds or finding.verdict is Verdict.PROVED:
        return finding
    if not allows(statement, sizes):
        choices = proper_sizes(statement, 60)
        sizes = min(choices, key=lambda at: sum(abs(at[name] - n) for name, n in sizes.items()), default=sizes)
    if among(sizes, [record.at for record in finding.sizes if record.outcome == "proved"]):
        return finding
    if search in SEARCHES and not searches.sampled(sizes, by=search):  # "training" has run again in any case
        searches.run(SEARCHES[search], [sizes], only=sizes)
    if not searches.sampled(sizes) and not searches.fault():
        searches.run(SEARCHES["quick"], only=sizes, reseed=1)
    if not (obstacle := decision.obstacle()) and not searches.sampled(sizes):
        obstacle = decision.inconclusive("no sample was found at the sizes of the witness")
    return obstacle or finding
