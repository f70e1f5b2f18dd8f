"""After the verdict: where a printed proof breaks, what would mend a claim, and which hypotheses it needs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lemmata.audit import wording
from lemmata.audit.decide import Inquiry, as_findings
from lemmata.audit.diagnosis.repair import repairs
from lemmata.audit.job import Job
from lemmata.audit.results import Finding, HypothesisResult, StepResult
from lemmata.audit.tasks import conclude, weakness
from lemmata.audit.workers import Failure
from lemmata.language.core.errors import LimitError
from lemmata.language.printing.latex import latex
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Verdict
from lemmata.numeric.search.findings import Findings
from lemmata.symbolic.kernel.evaluate.point import Point


def conclude_and_diagnose(job: Job, deep: Sequence[Sequence[Findings | Failure]]) -> Finding:
    return diagnose(job, conclude(job, deep))


def diagnose(job: Job, finding: Finding) -> Finding:
    """The same verdict, with its steps, and its repairs or its hypotheses."""
    if finding.verdict is Verdict.ERROR:
        return finding
    label = (finding.witness or {}).get("case", {})
    case = next((case for case in job.cases if case.parameters == label), job.cases[0])
    witness = Point.from_json(finding.witness) if finding.witness else None
    finding = replace(finding, steps=_steps(job, [case] if witness else list(job.cases), witness))
    if witness and finding.verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
        where = f"in the case {wording.assignment(label)}: " if label else ""
        found = repairs(case.statement, witness, job.settings)
        return replace(finding, repairs=tuple(replace(repair, scope=where + repair.scope) for repair in found))
    if finding.verdict.holds and job.settings.effort != "quick":
        positions = range(len(case.statement.given))
        return replace(finding, hypotheses=tuple(_hypothesis(job, k, finding.verdict) for k in positions))
    return finding


def _in_case(witness: Mapping[str, Any] | None, case: Case) -> Mapping[str, Any] | None:
    return {**witness, "case": dict(case.parameters)} if witness and case.parameters else witness


def _steps(job: Job, cases: list[Case], witness: Point | None) -> tuple[StepResult, ...]:
    """Those of the first case whose proof has a fault. Failing that, each step's weakest verdict in any case."""
    checked: list[tuple[StepResult, ...]] = []
    for case in (case for case in cases if case.steps):
        checked.append(tuple(_step(job, case, k, witness) for k in range(len(case.steps))))
        if any(weakness(step.verdict) <= weakness(Verdict.UNDEFINED) for step in checked[-1]):
            return checked[-1]
    alike = [steps for steps in checked if len(steps) == len(checked[0])]
    return tuple(map(_weakest, zip(*alike, strict=True)))


def _weakest(steps: Sequence[StepResult]) -> StepResult:
    certificates = tuple(certificate for step in steps for certificate in step.certificates)
    return replace(min(steps, key=lambda step: weakness(step.verdict)), certificates=certificates)


def _step(job: Job, case: Case, position: int, witness: Point | None) -> StepResult:
    statement = case.step(position)
    settings = replace(job.settings, effort="normal" if job.settings.effort == "deep" else job.settings.effort)
    try:
        # If the steps chain, one of them fails where the conclusion does.
        known = [as_findings(statement, point)] if (point := _restricted(witness, statement)) else []
        finding = Inquiry(statement, settings, job.lemmas, sites=case.sites).decide(known)
    except LimitError as limit:
        finding = Finding(Verdict.INCONCLUSIVE, str(limit))
    step, scope = statement.then, finding.scope
    scope = f"in the case {wording.assignment(case.parameters)}: {scope}" if case.parameters else scope
    shown, proofs = _in_case(finding.witness, case), () if finding.witness else finding.certificates
    return StepResult(repr(step), latex(step), finding.verdict, scope, shown, finding.violation, proofs)


def _restricted(point: Point | None, statement: Statement) -> Point | None:
    if point is None:
        return None
    groups: list[tuple[Any, Any]] = [
        (statement.sizes, point.sizes),
        (statement.variables, point.values),
        (statement.laws, point.laws),
    ]
    if any(leaf.name not in known for leaves, known in groups for leaf in leaves):
        return None
    return Point(*({leaf.name: known[leaf.name] for leaf in leaves} for leaves, known in groups))


def _hypothesis(job: Job, position: int, verdict: Verdict) -> HypothesisResult:
    """One witness makes it needed. It is unneeded only if every case is proved without it."""
    first = job.cases[0].statement
    unknown = HypothesisResult(position, repr(first.given[position]), "unknown")
    settings = replace(job.settings, effort="normal" if job.settings.effort == "deep" else "quick")
    certificates: list[Mapping[str, Any]] = []
    for case in job.cases:
        if len(case.statement.given) != len(first.given):
            return unknown
        try:
            inquiry = Inquiry(case.statement.without(position), settings, job.lemmas, case.steps)
            finding = inquiry.fault_or_proof(prove=verdict is Verdict.PROVED)
        except LimitError:
            return unknown
        if finding is None:
            return unknown
        if finding.witness:
            return replace(unknown, status="needed", witness=_in_case(finding.witness, case))
        certificates += finding.certificates
    return replace(unknown, status="unneeded", certificates=tuple(certificates))
