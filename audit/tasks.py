"""What a worker does with a claim: each case in turn, and then one finding for them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lemmata.audit import wording
from lemmata.audit.decide import Inquiry, plan_for
from lemmata.audit.job import Job
from lemmata.audit.results import Finding, SizeRecord
from lemmata.audit.settings import Settings
from lemmata.audit.workers import Failure
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Verdict
from lemmata.numeric.evaluate import backend
from lemmata.numeric.search.findings import Findings
from lemmata.numeric.search.run import search

# One case with the first of these gives its verdict to the claim.
_WEAKEST_FIRST = (
    *(Verdict.ERROR, Verdict.ILL_FORMED, Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS),
    *(Verdict.INCONCLUSIVE, Verdict.TESTED, Verdict.PROVED_SMALL, Verdict.PROVED),
)


def weakness(verdict: Verdict) -> int:
    return _WEAKEST_FIRST.index(verdict)


def backend_problem(settings: Settings) -> str:
    try:
        backend.get(settings.backend, settings.device)
    except backend.BackendError as error:
        return str(error)
    return ""


def deep_search(statement: Statement, shard: int, shards: int, settings: Settings) -> Findings:
    return search(statement, replace(plan_for(settings, "deep"), shard=shard, shards=shards))


def conclude(job: Job, deep: Sequence[Sequence[Findings | Failure]] = ()) -> Finding:
    """`deep` holds, for each case, what the shards of a deep search found."""
    findings: list[Finding] = []
    for k, case in enumerate(job.cases):
        parts = (
            [Findings(limits=(part.reason,)) if isinstance(part, Failure) else part for part in deep[k]] if deep else []
        )
        best = min((finding.verdict for finding in findings), key=weakness, default=Verdict.PROVED)
        if weakness(best) <= weakness(Verdict.REFUTED):
            # Only shapes that do not fit outrank a refutation.
            shapes = Inquiry(case.statement, job.settings, sites=case.sites).ill_formed()
            if shapes and findings[-1].verdict is Verdict.REFUTED:
                findings.append(_labelled(shapes, case))
            continue
        findings.append(_labelled(_one_case(job, case, parts, best), case))
    if not job.cases[0].parameters:
        return findings[0]
    weakest = min(findings, key=lambda finding: weakness(finding.verdict))
    labels = [wording.assignment(case.parameters) for case in job.cases]
    if weakest.verdict.holds:
        scope = f"in each of the cases {wording.cases([case.parameters for case in job.cases])}; "
        scope += (
            weakest.scope
            if weakest.verdict is Verdict.PROVED
            else f"at {labels[findings.index(weakest)]}, {weakest.scope}"
        )
    else:
        case_label = wording.assignment(weakest.witness["case"]) if weakest.witness else labels[findings.index(weakest)]
        scope = f"in the case {case_label}: {weakest.scope}"
    joined: dict[str, Any] = {
        name: tuple(item for finding in findings for item in getattr(finding, name))
        for name in ("sizes", "certificates", "training")
    }
    rules = tuple(dict.fromkeys(rule for finding in findings for rule in finding.rules))
    return replace(weakest, scope=scope, rules=rules, clock_struck=any(f.clock_struck for f in findings), **joined)


def _one_case(job: Job, case: Case, deep: list[Findings], best: Verdict) -> Finding:
    inquiry = Inquiry(case.statement, job.settings, job.lemmas, case.steps, case.sites)
    if case.along is None or job.settings.engine == "symbolic":
        return inquiry.decide(deep, best)
    if shapes := inquiry.ill_formed():
        return shapes
    from lemmata.numeric.training.experiments import run_along

    run = run_along(case.statement, case.along, plan_for(job.settings))
    finding = inquiry.decide(
        [*deep, Findings(refutation=run.refutation, tallies=tuple(run.tallies), doubts=tuple(run.doubts))]
    )
    return replace(finding, scope="; ".join([finding.scope, *run.remarks]), training=tuple(run.records))


def _labelled(finding: Finding, case: Case) -> Finding:
    if not case.parameters:
        return finding
    label = dict(case.parameters)
    return replace(
        finding,
        witness=finding.witness and {**finding.witness, "case": label},
        sizes=tuple(replace(record, case=label) for record in finding.sizes),
        certificates=tuple({**certificate, "case": label} for certificate in finding.certificates),
    )


def experiment(claim: Any, settings: Settings) -> Finding:
    if settings.engine == "symbolic":
        return Finding(Verdict.INCONCLUSIVE, "an experiment is run, not proved; try --engine all")
    from lemmata.numeric.training.experiments import run_experiment

    run = run_experiment(claim, plan_for(settings))
    outcome = "tested" if run.met else "unmet"
    scope = f"every run met the goal, from seed {settings.seed}" if run.met else "a run did not meet the goal"
    return Finding(
        Verdict.TESTED if run.met else Verdict.INCONCLUSIVE,
        "; ".join([scope, *run.remarks]),
        sizes=tuple(SizeRecord(dict(t.at), t.method, outcome, t.samples, t.slack) for t in run.tallies),
        training=tuple(run.records),
    )
