"""The tasks that one claim takes: its cases, then its steps, and then its repairs or its hypotheses."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from lemmata.audit import wording
from lemmata.audit.cache import Cache
from lemmata.audit.cases import LEANED_ON, combined, placed, proved_statements, step_result, weakest
from lemmata.audit.diagnosis.repairs import RepairSearch
from lemmata.audit.effort import CHEAP_EFFORTS, EFFORTS
from lemmata.audit.links.doubts import excused, is_excused, link_result
from lemmata.audit.results import WITNESSED, Finding, HypothesisResult, Json, Result, StepResult
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem, Runner, Stages, together
from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.limits import MOST_NODES_REPAIRED, MOST_WITNESS_REPAIRED
from lemmata.language.core.node import Op
from lemmata.language.theorem import Case, Cited, Claim, Theorem, Verdict
from lemmata.reader.claims import Link

Part = TypeVar("Part", Finding, StepResult, HypothesisResult)
_FINAL = (Verdict.ERROR, Verdict.ILL_FORMED, Verdict.REFUTED)  # one such case decides the claim
_SETTLED = (*_FINAL, Verdict.VACUOUS, Verdict.PROVED)  # more effort would change nothing
_FEW_HYPOTHESES = 8


def _too_large_to_repair(case: Case, finding: Finding) -> str:
    """Each of hundreds of edits is a copy of the claim, and is evaluated at the witness."""
    if len(case.statement.nodes) > MOST_NODES_REPAIRED:
        return f"the claim is past their limit of {MOST_NODES_REPAIRED:,} operations"
    if len(json.dumps(finding.witness)) > MOST_WITNESS_REPAIRED:
        return f"the witness is past their limit of {MOST_WITNESS_REPAIRED:,} characters"
    return ""


class ClaimAudit:
    """Generators that yield the tasks and put their findings together. `used` has the results of the claim's `uses`."""

    def __init__(self, claim: Claim, used: Sequence[Result], settings: Settings, cache: Cache | None) -> None:
        self.claim, self.used = claim, used
        self.effort = (CHEAP_EFFORTS if isinstance(claim, Link) else EFFORTS)[settings.effort]
        self.settings = replace(settings, jobs=None, scheduler=None, cache=True)  # these are no part of a task's key
        self.runner = Runner(cache, self.effort)
        self.cases = claim.cases if isinstance(claim, Theorem) else ()
        self.lemmas = tuple(lemma for each in used for lemma in proved_statements(each.claim, each.certificates))
        self.failures: list[str] = []  # why a part of the diagnosis is missing
        self.undiagnosed: tuple[Finding, Case] | None = None  # the verdict and the case that gave it

    def verdict(self, diagnose: bool) -> Stages[Result]:
        """The result, unless `undiagnosed` is then set: if so, `diagnosis` adds to it."""
        if isinstance(self.claim, Link):
            return self.accounted((yield from link_result(self.claim, self.runner, self.settings, diagnose)))
        return self.result((yield from self.finding(diagnose)))

    def diagnosis(self) -> Stages[Result]:
        assert self.undiagnosed
        (finding, case), self.undiagnosed = self.undiagnosed, None
        return self.result((yield from self.diagnosed(finding, case)))

    def result(self, finding: Finding) -> Result:
        return self.accounted(excused(Result(**vars(self.with_lemmas(finding)), claim=self.claim)))

    def accounted(self, result: Result) -> Result:
        """With what it cost, and the claims that it leans on."""
        result = replace(result, seconds=self.runner.seconds, clock_struck=self.runner.clock_struck)
        leans_on: dict[str, Verdict] = {}
        for used in self.used:
            leans_on |= {**({used.id: used.verdict} if used.verdict in LEANED_ON else {}), **used.leans_on}
        return replace(result, leans_on=leans_on, cached=self.runner.all_cached)

    def finding(self, diagnose: bool) -> Stages[Finding]:
        try:
            self.claim.validate()
            self.claim.check_limits()
            if self.claim.uses_lemmas:
                from lemmata.symbolic.library.usage import check_in_library

                check_in_library(self.claim.uses_lemmas)
        except SpecError as error:
            return Finding(Verdict.ERROR, f"{self.claim.site}: {error}")
        except LimitError as limit:
            return Finding(Verdict.INCONCLUSIVE, str(limit))
        if isinstance(self.claim, Cited):
            return Finding(Verdict.CITED, wording.CITED)
        if not self.cases:
            anonymous = replace(self.claim, id="experiment", uses=(), uses_lemmas=(), corrects=None)
            anonymous = replace(anonymous, also_corrects=(), fault="", printed=None, paper=None)
            return (yield from self.runner.finding("searches:experiment", anonymous, self.settings))

        sharded = self.effort.shards and self.settings.engine != "symbolic"
        findings = yield from self.decided(self.effort.ordinary if sharded else self.settings.effort)
        if sharded and findings[weakest(findings)].verdict not in (*_FINAL, Verdict.VACUOUS):
            findings = yield from self.decided(self.settings.effort, findings)
        finding = combined(self.cases, [*map(placed, findings, self.cases)])
        if diagnose and finding.verdict is not Verdict.ERROR and not is_excused(finding.verdict, self.claim):
            self.undiagnosed = finding, self.cases[weakest(findings)]
        return finding

    def problem(self, case: Case, effort: str) -> Problem:
        named = tuple(self.claim.uses_lemmas)
        return Problem(case.statement, self.settings, self.lemmas, case.steps, case.along, uses_lemmas=named).at(effort)

    def decided(self, effort: str, first_pass: Sequence[Finding] = ()) -> Stages[list[Finding]]:
        """Each case in turn. After a first pass, what that left open gets the shards of a further search."""
        findings: list[Finding] = []
        for k, case in enumerate(self.cases):
            problem = self.problem(case, effort)
            so_far = findings[weakest(findings)].verdict if findings else Verdict.PROVED
            if so_far is Verdict.REFUTED:  # only shapes that do not fit outrank that
                shapes = yield from self.runner.finding(problem.decider("shapes"), problem)
                findings.append(shapes if shapes.witness else Finding(Verdict.INCONCLUSIVE, "not audited"))
            elif so_far in _FINAL:
                break
            elif first_pass and first_pass[k].verdict in _SETTLED and not case.along:
                findings.append(first_pass[k])
            else:
                count = self.effort.shards if first_pass and not case.statement.constants else 0
                shards = [self.runner.task("searches:shard", problem, shard) for shard in range(count)]
                prove = so_far in (Verdict.PROVED, Verdict.PROVED_SMALL)
                findings.append((yield from self.runner.finding(problem.decider("case"), problem, prove, after=shards)))
        return findings

    def diagnosed(self, finding: Finding, case: Case) -> Stages[Finding]:
        """The same verdict, with its steps, and its repairs or its hypotheses. `case` is the one that gave it."""
        steps = yield from self.steps([case] if finding.verdict in WITNESSED else self.cases, finding.witness)
        finding, part = replace(finding, steps=steps), "hypotheses" if finding.verdict.holds else "repairs"
        if finding.verdict in WITNESSED and self.effort.repairs and (excess := _too_large_to_repair(case, finding)):
            self.failures.append(excess)
        elif finding.verdict in WITNESSED and self.effort.repairs and case.statement.then.op is not Op.MISFIT:
            search = RepairSearch(self.runner, self.problem(case, self.settings.effort), finding, self.failures)
            repairs = [replace(r, scope=wording.in_case(case.parameters, r.scope)) for r in (yield from search.run())]
            finding = replace(finding, repairs=tuple(repairs), scope=finding.scope + search.estimate)
        elif finding.verdict.holds and (effort := self.effort.hypotheses):
            finding = replace(finding, hypotheses=tuple((yield from self.hypotheses(finding, effort))))
        if self.failures:
            return replace(finding, scope=f"{finding.scope} (no diagnosis of some {part}: {self.failures[0]})")
        return finding

    def steps(self, cases: Sequence[Case], witness: Json | None) -> Stages[tuple[StepResult, ...]]:
        """Those of the first case whose proof has a fault. Failing that, each step's weakest verdict in any case."""
        checked: list[tuple[Case, list[Finding]]] = []
        for case in (case for case in cases if case.steps):
            whole = self.problem(case, self.effort.ordinary)
            problems = [replace(whole, statement=case.step(k), steps=(), along=None) for k in range(len(case.steps))]
            tasks = (self.runner.finding(each.decider("step"), each, witness) for each in problems)
            findings = yield from together(tasks)
            if any(finding.verdict in WITNESSED for finding in findings):
                checked = [(case, findings)]
                break
            if not checked or len(findings) == len(checked[0][1]):
                checked.append((case, findings))
        by_step = zip(*(findings for _, findings in checked), strict=True)
        return tuple(step_result([case for case, _ in checked], k, findings) for k, findings in enumerate(by_step))

    def hypotheses(self, finding: Finding, effort: str) -> Stages[list[HypothesisResult]]:
        """A few go side by side. Many go in turn, so that each can start from the witness of the one before."""
        proved = finding.certificates if finding.verdict is Verdict.PROVED else ()
        proofs = {certificate["statement"]: certificate["proofs"][0] for certificate in proved}
        positions = range(len(self.cases[0].statement.given))
        if len(positions) <= _FEW_HYPOTHESES:
            return (yield from together(self.hypothesis(k, effort, proofs, None) for k in positions))
        found: list[HypothesisResult] = []
        near: list[Json] = []
        for k in positions:
            found.append((yield from self.hypothesis(k, effort, proofs, near)))
            near = [witness] if (witness := found[-1].witness) and len(self.cases) == 1 else near
        return found

    def hypothesis(self, position: int, effort: str, proofs: Json, near: list[Json] | None) -> Stages[HypothesisResult]:
        """One witness makes it needed. It is unneeded only if every case is proved without it."""
        given = self.cases[0].statement.given
        unknown = HypothesisResult(position, repr(given[position]), "unknown")
        certificates: list[Json] = []
        for case in self.cases:
            if len(case.statement.given) != len(given):
                return unknown
            problem, proof = replace(self.problem(case, effort), along=None), proofs.get(case.statement.digest)
            task = problem.decider("dropped_hypothesis"), problem, position, proof, near
            finding = yield from self.runner.finding(*task)
            if finding.verdict in WITNESSED:
                witness, family = placed(finding, case).witness, finding.certificates * bool(finding.family)
                return replace(unknown, status="needed", witness=witness, certificates=family)
            if finding.verdict is not Verdict.PROVED:
                self.failures += [finding.scope] if finding.verdict is Verdict.ERROR else []
                return unknown
            certificates += finding.certificates
        return replace(unknown, status="unneeded", certificates=tuple(certificates))

    def with_lemmas(self, finding: Finding) -> Finding:
        """A proof that applies a lemma carries the lemmas' proofs, so that a report can be verified on its own."""
        proofs = [[c for c in used.certificates if c["verdict"] == Verdict.PROVED] for used in self.used]

        def carrying(part: Part) -> Part:
            whole = [{**c, "lemmas": proofs} if '"rule": "lemma"' in json.dumps(c) else c for c in part.certificates]
            return replace(part, certificates=tuple(whole))

        if not self.lemmas:
            return finding
        steps, hypotheses = tuple(map(carrying, finding.steps)), tuple(map(carrying, finding.hypotheses))
        finding = replace(carrying(finding), steps=steps, hypotheses=hypotheses)
        if not any(used.axioms for used in self.used):
            return finding
        from lemmata.symbolic.library.usage import axioms_of

        return replace(finding, axioms=axioms_of(finding.certificates))
