"""When a failure is only a doubt, and what would make a failing link hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lemmata.audit import wording
from lemmata.audit.cases import combined, placed
from lemmata.audit.results import FAILING, Confirmed, Finding, Result
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem, Runner, Stages, together
from lemmata.language.core.errors import SpecError
from lemmata.language.statement import Statement, check_names
from lemmata.language.theorem import Claim, Theorem, Verdict
from lemmata.reader.claims import Edit, Link, Rescue

_ERRORS = (Verdict.REFUTED, Verdict.ILL_FORMED)  # the only ones that a link can have


def may_lack_context(claim: Claim) -> bool:
    return isinstance(claim, Link) or (isinstance(claim, Theorem) and bool(claim.partial))


def is_excused(verdict: Verdict, claim: Claim) -> bool:
    """Whether this is a failure that the claim is never blamed for."""
    if verdict not in FAILING or not isinstance(claim, Theorem):
        return False
    return bool(claim.partial) or (isinstance(claim, Link) and verdict not in _ERRORS)


def excuse(finding: Finding, claim: Claim, holds_if: Sequence[str] = (), unsettled: str = "") -> str:
    """The scope of a failure that is no error, or else an empty string. It may hold with the `unsettled` hypothesis."""
    failure = finding.scope + ("" if finding.verdict is Verdict.ILL_FORMED else wording.values(finding.witness))
    if holds_if:
        return f"{wording.holds_if(holds_if)}; without that: {failure}"
    if isinstance(claim, Theorem) and is_excused(finding.verdict, claim):
        why = f": {claim.partial}" if claim.partial else ""
        return f"fails as read, and may rest on missing context{why}; {failure}"
    return f"may hold if {unsettled}, which could not be settled; without that: {failure}" if unsettled else ""


def excused(result: Result, unsettled: str = "") -> Result:
    """The same result, but `inconclusive` if its failure may come from missing context."""
    result = replace(result, may_lack_context=may_lack_context(result.claim))
    if result.verdict in FAILING and (scope := excuse(result, result.claim, result.holds_if, unsettled)):
        return replace(result, verdict=Verdict.INCONCLUSIVE, as_read=result.verdict, scope=scope)
    return result


def link_result(link: Link, runner: Runner, settings: Settings, diagnose: bool) -> Stages[Result]:
    """The reader's rescues and edits come from floats, so each is decided as a claim of its own."""

    def decided(statement: Statement) -> Stages[Finding]:
        try:
            check_names(statement.nodes)
        except SpecError as error:
            return Finding(Verdict.INCONCLUSIVE, str(error))
        problem = Problem(statement, settings, cheap=True)
        finding = yield from runner.finding(problem.decider("case"), problem, True)
        # A failure of the checker says nothing about the paper.
        return Finding(Verdict.INCONCLUSIVE, finding.scope) if finding.verdict is Verdict.ERROR else finding

    case = replace(link.cases[0], sites={})  # those are lines of Python
    finding = combined([case], [placed((yield from decided(case.statement)), case)])
    result = Result(**vars(finding), claim=link)
    if finding.verdict not in FAILING:
        return excused(result)
    offered = {k: edit for k, edit in enumerate(link.edits) if diagnose and not edit.clumsy}
    statements = [each.statement for each in link.rescues] + [each.statement for each in offered.values()]
    found = yield from together(map(decided, statements))
    rescues, edits = found[: len(link.rescues)], found[len(link.rescues) :]
    unsettled = (each.text for each, f in zip(link.rescues, rescues, strict=True) if f.verdict is Verdict.INCONCLUSIVE)
    result = replace(result, rescues=_confirmed(dict(enumerate(link.rescues)), rescues))
    result = replace(result, edits=_confirmed(offered, edits))
    return excused(result, next(unsettled, ""))


def _confirmed(proposals: Mapping[int, Rescue | Edit], findings: Sequence[Finding]) -> tuple[Confirmed, ...]:
    return tuple(
        Confirmed(proposals[k].text, k, each.verdict, each.scope + wording.implied(each.implied), each.certificates)
        for k, each in zip(proposals, findings, strict=True)
        if each.verdict.holds
    )
