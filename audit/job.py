"""What a worker is told about a claim: its statements, and nothing of its id or of what is expected."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from lemmata.audit.cache import code_digest, digest
from lemmata.audit.results import Finding
from lemmata.audit.settings import Settings
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Claim, Theorem, Verdict


@dataclass(frozen=True)
class Job:
    cases: tuple[Case, ...]
    lemmas: tuple[Statement, ...]  # the statements that it uses and that are proved
    settings: Settings

    @staticmethod
    def of(theorem: Theorem, used: Iterable[tuple[Claim, Finding]], settings: Settings) -> Job:
        lemmas = [statement for claim, finding in used for statement in proved_statements(claim, finding.certificates)]
        return Job(tuple(replace(case, uses=()) for case in theorem.cases), tuple(lemmas), settings)


def proved_statements(claim: Claim, certificates: Iterable[Mapping[str, Any]]) -> list[Statement]:
    proved = {certificate["statement"] for certificate in certificates if certificate["verdict"] == Verdict.PROVED}
    return [case.statement for case in getattr(claim, "cases", ()) if case.statement.digest in proved]


def key_of(claim: Claim, used: Iterable[str], settings: Settings, diagnose: bool) -> str:
    """All that a finding rests on: the claim, the keys of those that it uses, the settings and our own code."""
    content: Any = getattr(claim, "digest", None)
    if isinstance(claim, Theorem):
        content = [
            [dict(case.parameters), case.statement.digest, dict(case.statement.hints)]
            + [step.digest for step in case.steps]
            + [case.along and case.along.digest]
            for case in claim.cases
        ]
    chosen = [settings.seed, settings.effort, settings.engine, settings.backend, settings.device, diagnose]
    return digest(content, list(used), chosen, code_digest())


def with_lines(key: str, claim: Claim) -> str:
    """The key of a finding that names a line of the spec, which an edit further up would move."""
    return digest(key, [dict(case.sites) for case in getattr(claim, "cases", ())])
