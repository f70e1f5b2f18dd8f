"""Searches for the claim that was meant. One task proposes a round of candidates, and each is audited by its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lemmata.audit.results import Finding, Json, Repair, is_astronomical
from lemmata.audit.tasks import Problem, Runner, Stages
from lemmata.audit.workers import Failure
from lemmata.language.core.flat import Flat, load
from lemmata.language.theorem import Verdict

NEAR = 1.0  # a difference in cost


@dataclass(frozen=True)
class Candidate:
    """A repair that is true at every point so far, and is still to be audited."""

    repair: Repair
    repaired: Flat  # the conclusion, and any added hypothesis
    given: Flat | None = None  # the hypotheses, if it edits one
    cost: float = 0.0  # how unlikely it is to be what was meant
    sums: str = ""  # its sides at the points, roughly; candidates that agree in them are one
    weakens: bool = False  # it turns an equation into an inequality
    same_relations: bool = True


@dataclass(frozen=True)
class Round:
    audits: int = 0  # how many candidates may be audited in all, and offered
    offered: int = 0
    base: Candidate | None = None  # what this round edits, if not the claim itself
    edits: tuple[Candidate, ...] = ()  # the likeliest first
    hypotheses: tuple[Candidate, ...] = ()
    estimate: str = ""  # of how far a bound is from holding, in words


class RepairSearch:
    """Audits candidates one after another, so that a counterexample to one can rule out the next."""

    def __init__(self, runner: Runner, problem: Problem, fault: Finding, failures: list[str]) -> None:
        """`failures` gets the reason of each task that fails."""
        assert problem.effort.repairs
        self.runner, self.failures, self.rounds = runner, failures, problem.effort.repairs.rounds
        self.witness, self.search = fault.witness or {}, fault.search  # a family refutes with no witness
        self.problem = Problem(
            problem.statement, problem.settings, along=problem.along if self.search == "training" else None
        )
        self.counterexamples: list[Json] = []  # to earlier candidates
        self.audits_left, self.estimate = 0, ""

    def run(self) -> Stages[list[Repair]]:
        first = latest = yield from self.proposed(None)
        self.audits_left, self.estimate, found = first.audits, first.estimate, list[tuple[Candidate, Repair]]()
        for remaining in reversed(range(self.rounds)):
            found[:0] = yield from self.best(latest.edits, first.offered)
            if not remaining or any(candidate.same_relations for candidate, _ in found):
                break
            if (latest := (yield from self.proposed(latest))).base is None:
                break
        self.audits_left = first.audits // (2 if found else 1)
        found += yield from self.best(first.hypotheses, 1)
        least = min((each.cost for each, _ in found), default=0)
        found.sort(key=lambda each: (each[0].weakens, each[0].cost))
        return [repair for each, repair in found if each.weakens or each.cost <= least + 2.5 * NEAR]

    def proposed(self, previous: Round | None) -> Stages[Round]:
        arguments = self.problem, self.witness, tuple(self.counterexamples), previous and Round(base=previous.base)
        module = "functions" if self.problem.statement.functions else "candidates"
        module = "constants.repairs" if self.problem.statement.constants else f"diagnosis.{module}"
        result = yield from self.runner.call(Round, f"{module}:propose", *arguments)
        if isinstance(result, Failure):
            self.failures.append(result.reason)
            return Round()
        return result

    def best(self, candidates: Sequence[Candidate], most: int) -> Stages[list[tuple[Candidate, Repair]]]:
        """The first that hold. Once one does, a far less likely one is a coincidence."""
        found: list[tuple[Candidate, Repair]] = []
        for candidate in candidates:
            alike = candidate.sums and any(other.sums == candidate.sums for other, _ in found)
            outdone = any(other.weakens or other.cost + NEAR < candidate.cost for other, _ in found)
            may_audit = self.audits_left > 0 or (candidate.weakens and not found)
            if len(found) < most and may_audit and not alike and not outdone:
                found += [(candidate, repair)] if (repair := (yield from self.audited(candidate))) else []
        return found

    def audited(self, candidate: Candidate) -> Stages[Repair | None]:
        problem = self.problem.at(self.problem.effort.ordinary)
        if candidate.given:
            problem = replace(problem, statement=replace(problem.statement, given=tuple(load(candidate.given))))
        arguments = problem, candidate.repaired, self.witness.get("sizes"), self.search, tuple(self.counterexamples)
        finding = yield from self.runner.finding(problem.decider("repair"), *arguments)
        if finding.witness and not finding.search:  # a known counterexample has refuted it, at no cost
            return None
        self.audits_left -= 1
        if finding.verdict is Verdict.ERROR:
            self.failures.append(finding.scope)
        elif finding.verdict is Verdict.REFUTED and finding.witness:
            self.counterexamples.append(finding.witness)
        certificates = tuple({**certificate, "repaired": candidate.repaired} for certificate in finding.certificates)
        repair = replace(candidate.repair, verdict=finding.verdict, scope=finding.scope, certificates=certificates)
        unproved = finding.verdict is not Verdict.PROVED and is_astronomical(self.witness)
        return repair if finding.verdict.holds and not unproved else None
