"""Re-checks a report against the specs, with the kernel alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lemmata.audit import wording
from lemmata.audit.job import proved_statements
from lemmata.language.core.errors import LimitError
from lemmata.language.core.flat import load
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Cited, Claim, Theorem, Verdict
from lemmata.report.wording import counted
from lemmata.symbolic.kernel.goals import Goal, Rejected
from lemmata.symbolic.kernel.rules.terms import read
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
    shown = _replayed(claim, certificates, statements)
    if verdict in (*_FAULTS, Verdict.VACUOUS):
        _check_fault(verdict, entry, certificates)
    elif any(not each.holds for each in shown.values()):
        raise Rejected(f"a certificate shows a fault, and the report says {verdict}")
    _check_proved(verdict, statements, shown, "every case")
    _check_sizes(entry, certificates)
    count = len(certificates) + sum(check(claim, entry) for check in (_check_steps, _check_hypotheses, _check_repairs))
    return f"{verdict}: {counted(count, 'certificate')} re-checked" if count else f"{verdict}: nothing to re-check"


def _replayed(claim: Claim, certificates: Iterable[Json], about: Iterable[Statement]) -> dict[str, Verdict]:
    """What each certificate establishes, by statement. It carries the proofs of the lemmas that it may apply."""
    statements = {statement.digest: statement for statement in about}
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
    lemmas = []
    for used, certificates in zip(claim.uses, carried, strict=False):
        _replayed(used, certificates, (case.statement for case in getattr(used, "cases", ())))
        lemmas += proved_statements(used, certificates)
    return lemmas


def _check_proved(verdict: Verdict, statements: list[Statement], shown: Mapping[str, Verdict], what: str) -> None:
    strengths = {shown.get(statement.digest) for statement in statements} or {None}
    if verdict in (Verdict.PROVED, Verdict.PROVED_SMALL) and not strengths <= {Verdict.PROVED, verdict}:
        raise Rejected(f"the certificates do not make {what} {verdict}")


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


def _check_steps(claim: Theorem, entry: Json) -> int:
    """Each of these checks says how many certificates it has re-checked."""
    steps, checked = entry.get("steps", []), 0
    # The steps are those of the case in which something fails, or else stand for all the cases.
    witness = next(filter(None, (part.get("witness") for part in (entry, *steps))), None)
    cases = [_case_of(claim, witness)] if witness else [case for case in claim.cases if len(case.steps) == len(steps)]
    for position, step in enumerate(steps):
        checked += _check_part(claim, [case.step(position) for case in cases], step, f"step {position + 1}")
    return checked


def _check_hypotheses(claim: Theorem, entry: Json) -> int:
    hypotheses, checked = entry.get("hypotheses", []), 0
    unneeded = [each["position"] for each in hypotheses if each["status"] == "unneeded"]
    if list(entry.get("unneeded", unneeded)) != unneeded:
        raise Rejected("`unneeded` does not list the hypotheses that it is proved without")
    for each in hypotheses:
        if each["status"] == "needed":
            _shown_by(_case_of(claim, each["witness"]).statement.without(each["position"]), each["witness"])
            checked += 1
        elif each["status"] == "unneeded":
            statements = [case.statement.without(each["position"]) for case in claim.cases]
            checked += _check_part(claim, statements, {**each, "verdict": "proved"}, f"it without {each['text']}")
    return checked


def _check_repairs(claim: Theorem, entry: Json) -> int:
    checked = 0
    for repair in (each for each in entry.get("repairs", []) if each["verdict"] != Verdict.TESTED):
        original, written = _case_of(claim, entry["witness"]).statement, repair["certificates"][0]["repaired"]
        then, *added = load(written)
        if [repair["statement"], *(new for old, new in repair["changes"] if not old)] != [*map(repr, (then, *added))]:
            raise Rejected("a repair is not the one that was certified")
        # The kernel cannot rebuild a slice or a user's operation from its name, so an edit inside one is passed over.
        if read(Goal(original.given, original.then), written) == [then, *added]:
            checked += _check_part(claim, [Statement((*original.given, *added), then)], repair, "a repair")
    return checked


def _case_of(claim: Theorem, witness: Json) -> Case:
    return next(case for case in claim.cases if case.parameters == witness.get("case", {}))


def _shown_by(statement: Statement, witness: Json) -> Verdict:
    return certified(statement, {"statement": statement.digest, "point": witness})


def _check_part(claim: Theorem, statements: list[Statement], part: Json, what: str) -> int:
    verdict, certificates = Verdict(part["verdict"]), part.get("certificates", [])
    if verdict in _FAULTS:
        if (found := _shown_by(statements[0], part["witness"])) is not verdict:
            raise Rejected(f"{what} is said to be {verdict}, and is {found}")
        return 1
    shown = _replayed(claim, certificates, statements)
    if verdict is Verdict.VACUOUS and verdict not in shown.values():
        raise Rejected(f"no certificate shows that {what} is vacuous")
    _check_proved(verdict, statements, shown, what)
    return len(certificates)
