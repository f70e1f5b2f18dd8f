"""Re-checks a report against the specs, with the kernel alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lemmata.audit import wording
from lemmata.audit.job import proved_statements
from lemmata.language.errors import LimitError
from lemmata.language.statement import Statement
from lemmata.language.theorem import Cited, Claim, Theorem, Verdict
from lemmata.report.wording import counted
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.verdict import certified

Json = Mapping[str, Any]
_FAULTS = (Verdict.ILL_FORMED, Verdict.REFUTED, Verdict.UNDEFINED)


class Verification(NamedTuple):
    id: str
    ok: bool
    message: str


def verify(report: Json, claims: Iterable[Claim]) -> Iterator[Verification]:
    """One verification for each claim in the report."""
    specs = {claim.id: claim for claim in claims}
    for entry in report["claims"]:
        try:
            if entry["id"] not in specs:
                raise Rejected("no spec has this id; name its file after the report")
            yield Verification(entry["id"], True, _verified(specs[entry["id"]], entry))
        except (Rejected, LimitError) as reason:
            yield Verification(entry["id"], False, str(reason))
        except Exception as error:  # a changed certificate can be malformed in any way, and none may pass
            yield Verification(entry["id"], False, f"the certificate is malformed: {type(error).__name__}: {error}")


def _verified(claim: Claim, entry: Json) -> str:
    verdict = Verdict(entry["verdict"])
    if (verdict is Verdict.CITED) != isinstance(claim, Cited):
        raise Rejected("only a claim that its spec cites can be `cited`")
    certificates = entry.get("certificates", [])
    if not isinstance(claim, Theorem):
        if certificates or verdict not in (Verdict.CITED, Verdict.TESTED, Verdict.INCONCLUSIVE, Verdict.ERROR):
            raise Rejected(f"this claim has no statement that could be {verdict}")
        return f"{verdict}: nothing to re-check"
    statements = [case.statement for case in claim.cases]
    if entry.get("digests", digests := [statement.digest for statement in statements]) != digests:
        raise Rejected("the statement has changed since the report was written")
    shown = _replayed(claim, certificates)
    if verdict in (*_FAULTS, Verdict.VACUOUS):
        _check_fault(verdict, entry, certificates)
    elif verdict in (Verdict.PROVED, Verdict.PROVED_SMALL):
        if any(shown.get(statement.digest) not in (Verdict.PROVED, verdict) for statement in statements):
            raise Rejected(f"the certificates do not make every case {verdict}")
    elif any(not each.holds for each in shown.values()):
        raise Rejected(f"a certificate shows a fault, and the report says {verdict}")
    _check_sizes(entry, certificates)
    parts = _check_diagnosis(claim, entry)
    count = len(certificates) + parts
    return f"{verdict}: {counted(count, 'certificate')} re-checked" if count else f"{verdict}: nothing to re-check"


def _replayed(claim: Claim, certificates: Iterable[Json]) -> dict[str, Verdict]:
    """What each certificate establishes, by statement. It carries the proofs of the lemmas that it may apply."""
    statements = {case.statement.digest: case.statement for case in getattr(claim, "cases", ())}
    shown: dict[str, Verdict] = {}
    lemmas: dict[str, list[Statement]] = {}
    for certificate in certificates:
        if certificate["statement"] not in statements:
            raise Rejected("the statement has changed since the report was written")
        carried = certificate.get("lemmas", [])
        if repr(carried) not in lemmas:
            lemmas[repr(carried)] = _lemmas(claim, carried)
        verdict = certified(statements[certificate["statement"]], certificate, lemmas[repr(carried)])
        if verdict != certificate["verdict"]:
            raise Rejected(f"a certificate says {certificate['verdict']}, and shows {verdict}")
        shown[certificate["statement"]] = verdict
    return shown


def _lemmas(claim: Claim, carried: list[list[Json]]) -> list[Statement]:
    if carried and len(carried) != len(claim.uses):
        raise Rejected("the theorems that it uses have changed since the report was written")
    for used, certificates in zip(claim.uses, carried, strict=False):
        _replayed(used, certificates)
    return [
        s
        for used, certificates in zip(claim.uses, carried, strict=False)
        for s in proved_statements(used, certificates)
    ]


def _check_fault(verdict: Verdict, entry: Json, certificates: list[Json]) -> None:
    matching = [certificate for certificate in certificates if certificate["verdict"] == verdict]
    if not matching:
        raise Rejected(f"no certificate shows that it is {verdict}")
    witness = {key: value for key, value in (entry.get("witness") or {}).items() if key != "case"}
    if verdict in _FAULTS and all(certificate["point"] != witness for certificate in matching):
        raise Rejected("the witness is not the one that was certified")


def _check_sizes(entry: Json, certificates: list[Json]) -> None:
    proved = [(proof["at"], c.get("case", {})) for c in certificates for proof in c.get("proofs", [])]
    for record in entry.get("sizes", []):
        if record["outcome"] == "proved" and (record["at"], record.get("case", {})) not in proved:
            raise Rejected(f"no certificate proves it{wording.at(record['at'])}")


def _check_diagnosis(claim: Theorem, entry: Json) -> int:
    """Re-check the witnesses against steps and for hypotheses, and say how many there are."""
    checked = 0
    for name in ("steps", "hypotheses"):
        for position, part in enumerate(entry.get(name, [])):
            if not (witness := part.get("witness")):
                continue
            [case, *_] = [case for case in claim.cases if case.parameters == witness.get("case", {})]
            statement = case.step(position) if name == "steps" else case.statement.without(part["position"])
            verdict = certified(statement, {"statement": statement.digest, "point": witness})
            if verdict != part.get("verdict", verdict):
                raise Rejected(f"step {position + 1} is said to be {part['verdict']}, and is {verdict}")
            checked += 1
    return checked
