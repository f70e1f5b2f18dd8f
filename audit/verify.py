"""Re-checks a report against the specs: the kernel judges each certificate, and what is shown is written again."""

from __future__ import annotations

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from enum import StrEnum
from typing import Any, NamedTuple

from lemmata.audit import wording
from lemmata.audit.cases import LEANED_ON, combined, placed, step_result, weakest
from lemmata.audit.diagnosis.remaking import remade
from lemmata.audit.links.doubts import excuse, is_excused, may_lack_context
from lemmata.audit.links.entries import from_text, remedies
from lemmata.audit.proofs import Proofs, implied_conditions
from lemmata.audit.replay import Replay, point_of, require
from lemmata.audit.results import (
    FAILING,
    WITNESSED,
    Confirmed,
    Finding,
    Json,
    Repair,
    SizeRecord,
    StepResult,
    described,
    from_spec,
    is_expected,
)
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.language.core.errors import LimitError
from lemmata.language.core.flat import load
from lemmata.language.printing.latex import latex
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Cited, Claim, Family, Theorem, Verdict
from lemmata.reader.claims import Link
from lemmata.symbolic.crosscheck import UnsoundError
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.library.catalogue import library
from lemmata.symbolic.library.usage import axioms_behind

_CERTIFIED = (*FAILING, Verdict.PROVED, Verdict.PROVED_SMALL)
_SAMPLED_TOO = (Verdict.PROVED_SMALL, Verdict.TESTED)
_SAMPLED = ("tested", "unmet")  # the outcomes at some sizes that rest on floats
_OF_CONSTANTS = ("constants", "family", "ratios")  # an older report lacks these keys


class Status(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"  # no certificate can show its verdict
    FAILED = "FAILED"


class Verification(NamedTuple):
    id: str
    status: Status
    message: str


def verify(report: Json, claims: Iterable[Claim]) -> Iterator[Verification]:
    """One verification for each claim in the report."""
    specs, verdicts = {claim.id: claim for claim in claims}, {e["id"]: e.get("verdict") for e in report["claims"]}
    listed = Counter(entry["id"] for entry in report["claims"])
    for entry in report["claims"]:
        try:
            require(entry["id"] in specs, "no spec has this id; name its file after the report")
            require(listed[entry["id"]] == 1, "the report lists it more than once")
            yield _Entry(specs[entry["id"]], entry).verification(verdicts)
        except (Rejected, LimitError) as reason:
            yield Verification(entry["id"], Status.FAILED, str(reason))
        except UnsoundError as error:
            yield Verification(entry["id"], Status.FAILED, f"error: a bug in lemmata: {error}")
        except Exception as error:  # a changed report can be malformed in any way, and none may pass
            yield Verification(entry["id"], Status.FAILED, f"it is malformed: {type(error).__name__}: {error}")


def _agree(what: str, shown: Json, expected: Json, keys: Iterable[str] = ()) -> None:
    """Under these keys, or under all that are expected."""
    if shown.get("violation"):  # an older report lacks this key
        shown = {**shown, "violation": {"instance": {}, **shown["violation"]}}
    for key in keys or expected:
        said, found = (json.dumps(each[key], sort_keys=True, ensure_ascii=False) for each in (shown, expected))
        require(said == found, f"{what} `{key}` should be {wording.shortened(found)}, and is {wording.shortened(said)}")


def _undoubted(what: str, shown: Json) -> None:
    """Only what is inconclusive has a point at which it seems to fail."""
    require(not (shown.get("doubt") or shown.get("check_at")), f"{what} verdict leaves no point in doubt")


class _Entry:
    """The check of one claim's entry. Whatever is wrong raises `Rejected`."""

    def __init__(self, claim: Claim, entry: Json) -> None:
        self.claim, self.entry, self.verdict = claim, entry, Verdict(entry["verdict"])
        self.cases = claim.cases if isinstance(claim, Theorem) else ()
        self.as_read = Verdict(entry.get("as_read") or self.verdict)  # what the certificates must show
        self.trains = any(case.along for case in self.cases)
        self.unchecked: list[str] = []
        self.notes: list[str] = []
        self.replay = Replay(claim, older="implied" not in entry, scopes=[x["scope"] for x in (entry, *entry["steps"])])

    def verification(self, verdicts: Mapping[str, Any]) -> Verification:
        claim, entry, verdict = self.claim, self.entry, self.verdict
        spec, expected = (
            from_spec(claim) | from_text(claim),
            is_expected(verdict, claim.expect, may_lack_context(claim)),
        )
        require(entry["digests"] == spec["digests"], "the statement has changed since the report was written")
        if isinstance(claim, Family) and claim.too_many:  # the digests are of the cases that were built
            require(self.as_read not in _CERTIFIED, f"its cases are past the limit, so it cannot be {verdict}")
        require((verdict is Verdict.CITED) == isinstance(claim, Cited), "only a spec makes a claim `cited`")
        require(not is_excused(verdict, claim), f"its context may be incomplete, so it cannot be {verdict}")
        require(self.cases or self.as_read is verdict, "it has no statement that could fail as read")
        if self.cases:
            self.theorem()
        else:
            require(verdict not in _CERTIFIED, f"this claim has no statement that could be {verdict}")
            parts = ("witness", "violation", "assumes", "rules", "certificates", "steps", "repairs", "hypotheses")
            evidence = any(entry[key] for key in parts) or any(map(entry.get, ("axioms", *_OF_CONSTANTS)))
            require(not evidence, "it has no statement, and so can have no such evidence")
            require(all(record["outcome"] in _SAMPLED for record in entry["sizes"]), "it has no proof at any size")
            require(verdict is not Verdict.CITED or entry["scope"] == wording.CITED, "its scope has changed")
        _agree("its", {"uses_lemmas": [], **described(claim), **entry}, spec | {"leans_on": self.leans_on(verdicts)})
        if fresh := self.replay.fresh:
            self.notes.append(f"a fresh proof replaced {wording.counted(fresh, 'old certificate')} that did not replay")
            self.unchecked.append("the rules that an old certificate names")
        checked = f"{wording.counted(self.replay.count, 'certificate')} re-checked"
        if self.as_read in _CERTIFIED:  # otherwise nothing says that the verdict is right, or what follows from it
            _agree("its", entry, {"as_expected": expected})
            _undoubted("its", entry)
            self.notes += [f"not re-checked: {', '.join(dict.fromkeys(self.unchecked))}"] * bool(self.unchecked)
            return Verification(claim.id, Status.OK, "; ".join([f"{verdict}: {checked}", *self.notes]))
        self.notes += [] if expected else [f"its spec expects: {claim.expect}"]
        rest = f"of its parts, {checked}" if self.replay.count else "nothing was checked"
        return Verification(claim.id, Status.SKIPPED, "; ".join([f"{verdict}: not re-checked", rest, *self.notes]))

    def leans_on(self, verdicts: Mapping[str, Any]) -> dict[str, Any]:
        found, pending = dict[str, Any](), list(self.claim.uses)
        while pending:
            if (used := pending.pop()).id not in found:
                found[used.id] = Verdict.CITED if isinstance(used, Cited) else verdicts.get(used.id)
                if found[used.id] is None:
                    found[used.id] = self.entry["leans_on"].get(used.id)
                    self.unchecked.append("the verdicts of the claims that it uses and that the report omits")
                pending += used.uses
        return {id: verdict for id, verdict in found.items() if verdict in LEANED_ON}

    def theorem(self) -> None:
        entry, verdict = self.entry, self.as_read
        records = [SizeRecord(**record) for record in entry["sizes"]]
        findings = [self.case(case, records) for case in self.cases]
        require(len(entry["certificates"]) == sum(len(f.certificates) for f in findings), "a certificate is astray")
        finding, case = combined(self.cases, findings), self.cases[weakest(findings)]
        if verdict in _CERTIFIED:
            require(finding.verdict is verdict, f"the certificates do not show that it is {verdict}")
        elif verdict is not Verdict.ERROR:
            require(finding.verdict.holds, f"a certificate shows a fault, and the report says {verdict}")
        for record in records:
            self.record(record, findings)
        require(library().keys() >= {*finding.rules}, "it names a standard rule that does not exist")
        self.axioms(finding.axioms)
        self.constants(finding)
        compared = ["rules", "violation", *["witness"] * (verdict is not Verdict.ERROR)]
        _agree("its", entry, asdict(finding), compared + ["assumes"] * (verdict in (*_CERTIFIED, Verdict.TESTED)))
        scope, *remark = re.split(r" (\((?:no diagnosis(?: of some \w+)?|an estimate[a-z ]*): .*\))$", entry["scope"])
        self.unchecked += [f'"{remark[0]}"'] if remark else []
        scope = self.without_implied(scope)
        if isinstance(self.claim, Link):
            self.remedies(self.claim)
        if verdict is not self.verdict:
            self.excused(finding)
        elif finding.verdict is verdict and findings[weakest(findings)].certificates:
            self.scope("its", scope, finding, "(; .*)?" if case.along else "")
        require(self.trains or not entry["training"], "its spec has no training")
        self.unchecked += ["the training"] * bool(entry["training"])

        undiagnosed = self.verdict in (Verdict.ERROR, Verdict.INCONCLUSIVE) or (remark and self.replay.older)
        self.steps([case] if verdict in WITNESSED else self.cases, required=not undiagnosed)
        self.hypotheses()
        require(self.verdict in WITNESSED or not entry["repairs"], f"a claim that is {self.verdict} has no repairs")
        for k, repair in enumerate(entry["repairs"]):
            self.repair(f"repair {k + 1}'s", case, repair)

    def constants(self, finding: Finding) -> None:
        """The value that a `tested` claim was tried with rests on floats, as the ratios do."""
        entry = {"constants": {}, "family": None, "ratios": [], **self.entry}
        possible = any(case.statement.constants for case in self.cases)
        require(possible or not any(entry[key] for key in _OF_CONSTANTS), "its spec has no constant")
        _agree("its", entry, asdict(finding), ["family", *["constants"] * (self.as_read in _CERTIFIED)])
        tried = wording.assignment({name: wording.shortened(x["text"]) for name, x in entry["constants"].items()})
        require(not tried or f"with {tried}, " in entry["scope"], "its `constants` are not those of its scope")
        self.unchecked += ["the ratios"] * bool(entry["ratios"])

    def axioms(self, found: Sequence[str]) -> None:
        """An older report lacks the key. A later library may prove what was an axiom, or prove a lemma from fewer."""
        if (shown := self.entry.get("axioms")) is None or shown == list(found):
            return
        require(library().keys() >= {*shown}, "it names an axiom that does not exist")
        omitted = sorted({*found} - {*axioms_behind(shown)})
        require(not omitted, f"its `axioms` omits {', '.join(omitted)}")
        self.notes.append(f"with this library it rests on {', '.join(found) or 'no axiom'}")

    def excused(self, finding: Finding) -> None:
        """It fails as read, and is called inconclusive for a reason that the claim itself must give."""
        claim, entry = self.claim, self.entry
        require(self.verdict is Verdict.INCONCLUSIVE and finding.verdict in FAILING, "it does not fail as read")
        unsettled = [rescue.text for rescue in claim.rescues] if isinstance(claim, Link) else []
        holds_if = entry["holds_if"] if isinstance(claim, Link) else []
        scopes = [scope for each in ("", *unsettled) if (scope := excuse(finding, claim, holds_if, each))]
        require(scopes, f"nothing keeps it from being {finding.verdict}")
        expected = next(filter(entry["scope"].startswith, scopes), scopes[0])
        self.scope("its", entry["scope"], replace(finding, scope=expected))

    def remedies(self, link: Link) -> None:
        """Each rescue and edit is one that the reader proposes, and a proof of it is replayed."""
        confirmed: dict[str, list[Confirmed]] = {"rescues": [], "edits": []}
        for kind, found in confirmed.items():
            for shown in self.entry[kind]:
                what, verdict = f"the verdict with `{shown['text']}`", Verdict(shown["verdict"])
                require(self.as_read in FAILING and verdict.holds, f"{what} is out of place")
                require(shown["position"] in range(len(getattr(link, kind))), f"the reader has no `{shown['text']}`")
                proposal = getattr(link, kind)[shown["position"]]
                finding = self.replay.finding(proposal.statement, shown["certificates"])
                require(finding.verdict is verdict, f"no certificate shows {what}, {verdict}")
                worded = shown["scope"].startswith((finding.scope, wording.without_laws(finding.scope)))
                require(worded, f"the scope of {what} should be {finding.scope!r}")
                self.unchecked += ["the samples"] * (verdict in _SAMPLED_TOO)
                found.append(
                    Confirmed(proposal.text, shown["position"], verdict, shown["scope"], shown["certificates"])
                )
        require(not confirmed["rescues"] or self.verdict is Verdict.INCONCLUSIVE, "a hypothesis rescues it")
        _agree("its", self.entry, remedies(link, **confirmed))

    def case(self, case: Case, records: Sequence[SizeRecord]) -> Finding:
        label = case.parameters, case.statement.digest
        own = [each for each in self.entry["certificates"] if (each.get("case", {}), each["statement"]) == label]
        sampled = [record for record in records if record.outcome in _SAMPLED and record.case == case.parameters]
        finding = self.replay.finding(case.statement, own, case.steps, sampled)
        self.unchecked += ["the samples"] * (finding.verdict is Verdict.PROVED_SMALL)
        return placed(finding, replace(case, sites={}))

    def record(self, record: SizeRecord, findings: Sequence[Finding]) -> None:
        """A record of sizes is one of samples, or follows from a certificate, or is proved again."""
        statement = _case_of(self.cases, asdict(record)).statement
        point_of(statement, {"sizes": record.at, "values": {}})
        faults = [(f.verdict, f.witness["sizes"], f.witness.get("case", {})) for f in findings if f.witness]
        certified = any(record in f.sizes for f in findings) or (record.outcome, record.at, record.case) in faults
        if record.outcome not in _SAMPLED and not certified:
            absurd = record.outcome == "vacuous" and Proofs(Problem(statement, Settings())).prover.absurd_at(record.at)
            require(absurd, f"no certificate shows that it is {record.outcome}{wording.at(record.at)}")

    def without_implied(self, scope: str) -> str:
        """The scope without its clause on implied conditions, which must name all that are not evident."""
        statements = [case.statement for case in self.cases] if self.verdict.holds else []
        shown = self.entry.get("implied", [])
        possible = {each for statement in statements for each in implied_conditions(statement, evident_too=True)}
        require(possible >= {*shown} and scope.endswith(wording.implied(shown)), "`implied` is not what is implied")
        missing = {
            each: None for statement in statements for each in implied_conditions(statement) if each not in shown
        }
        require(self.replay.older or not missing, f"it does not say that its hypotheses assume {', '.join(missing)}")
        self.notes += [f"this older report omits that,{wording.implied([*missing])[1:]}"] if missing else []
        return scope.removesuffix(wording.implied(shown))

    def scope(self, what: str, shown: str, expected: Finding | StepResult | Repair, ending: str = "") -> None:
        """Only the place of a misfit, and what the pattern `ending` allows, may follow. It is quoted as unchecked."""
        place = r"( \((.*[/\\])?[^\s/]+:\d+\))?" if expected.verdict is Verdict.ILL_FORMED else ""
        scope = expected.scope if shown.startswith(expected.scope) else wording.without_laws(expected.scope)
        allowed = re.fullmatch(re.escape(scope) + place + ending, shown)
        require(allowed, f"{what} scope should be {expected.scope!r}, and is {shown!r}")
        if rest := shown.removeprefix(scope).strip("; "):
            self.unchecked.append(
                "the samples" if rest.startswith("no counterexample") and not self.trains else f'"{rest}"'
            )

    def part(self, what: str, shown: Json, expected: StepResult | Repair, statement: Statement, proved: bool) -> None:
        """The verdict and the scope of a step or a repair. Of the clause on its samples, only the form is known."""
        if shown["verdict"] not in _CERTIFIED:
            require(expected.verdict.holds, f"a certificate shows a fault, and {what} verdict is {shown['verdict']}")
            self.unchecked.append(f"{what} verdict ({Verdict(shown['verdict'])})")
            if not proved or shown["verdict"] != expected.verdict:
                return
        require(shown["verdict"] == expected.verdict, f"no certificate shows {what} verdict, {shown['verdict']}")
        _undoubted(what, shown)
        size = rf"({'|'.join(re.escape(size.name) for size in statement.sizes)}) = -?\d+"
        reach = rf"( at (\d+ choices of sizes, up to )?{size}(, {size})*)?"
        samples = rf"(; no counterexample in [\d,]+ samples?{reach})?{wording.simulated_form(reach)}"
        lost = r"(; [\d,]+ samples? (lost to overflow|left undecided))*"
        self.scope(what, shown["scope"], expected, samples + lost if expected.verdict in _SAMPLED_TOO else "")

    def steps(self, cases: Sequence[Case], required: bool) -> None:
        """The steps are those of the case in which something fails, or else stand for all the cases."""
        steps = self.entry["steps"]
        if witness := next(filter(None, (step["witness"] for step in steps)), None):
            cases = [_case_of(cases, witness)]
        elif families := [(k, c) for k, step in enumerate(steps) for c in step["certificates"] if "family" in c]:
            k, certificate = families[0]
            cases = [c for c in cases if c.steps[k:] and c.step(k).digest == certificate["statement"]][:1]
            require(cases, "a certificate is astray")
        cases = [case for case in cases if case.steps]
        cases = [case for case in cases if len(case.steps) == len(cases[0].steps)]
        count = len(cases[0].steps) if cases else 0
        require(len(steps) == count or not (steps or required), f"its spec has {wording.counted(count, 'step')}")
        for k, shown in enumerate(steps):
            what, findings = f"step {k + 1}'s", self.replay.findings([case.step(k) for case in cases], shown)
            expected = step_result([replace(case, sites={}) for case in cases], k, findings)
            self.part(what, shown, expected, cases[0].step(k), bool(findings[weakest(findings)].certificates))
            _agree(what, shown, asdict(expected), ["witness", "violation"])
            texts = [{"text": repr(case.steps[k]), "latex": latex(case.steps[k])} for case in cases]
            _agree(what, shown, next((each for each in texts if each["text"] == shown["text"]), texts[0]))

    def hypotheses(self) -> None:
        hypotheses, given = self.entry["hypotheses"], self.cases[0].statement.given
        count = len(given) if self.verdict.holds else 0
        require(len(hypotheses) in (0, count), "it does not list the hypotheses of a claim that holds")
        unneeded = [k for k, each in enumerate(hypotheses) if each["status"] == "unneeded"]
        for k, shown in enumerate(hypotheses):
            what = f"hypothesis {k + 1}'s"
            _agree(what, shown, {"position": k, "text": repr(given[k])})
            cases = [_case_of(self.cases, shown["witness"])] if shown["witness"] else self.cases
            findings = self.replay.findings([case.statement.without(k) for case in cases], shown, cases)
            finding = placed(findings[weakest(findings)], cases[0])
            fails, proved = finding.witness or finding.family, finding.verdict is Verdict.PROVED
            status = "needed" if fails else "unneeded" if proved else "unknown"
            _agree(what, shown, {"status": status, "witness": finding.witness})
        _agree("its", self.entry, {"unneeded": unneeded})

    def repair(self, what: str, case: Case, shown: Json) -> None:
        """Its changes are made again, to the spec's own statement. So nothing that it says is taken from the report."""
        witness = None if self.entry.get("family") else point_of(case.statement, self.entry["witness"])
        digests = {certificate["statement"] for certificate in shown["certificates"]}
        made = remade(case.statement, shown, witness) if shown["changes"] else iter(())
        first = next(made, None)
        require(first, f"{what} changes do not lead from the claim to its statement")
        assert first
        # Two edits may read alike, and then a certificate tells which was made.
        fitting = (each for each in itertools.chain([first], made) if digests <= {each[0].digest})
        statement, repair = next(fitting, first)
        keys = [key for key in ("given", "solved") if key in shown]  # an older report lacks them
        _agree(what, shown, asdict(repair), ["text", "changes", "changes_latex", *keys])
        for then, *added in (load(each["repaired"]) for each in shown["certificates"] if "repaired" in each):
            require(then is statement.then and {*added} <= {*statement.given}, f"{what} `repaired` is another claim")
        require(Verdict(shown["verdict"]).holds, f"{what} verdict is {shown['verdict']}")
        found = self.replay.finding(statement, shown["certificates"])
        expected = replace(repair, verdict=found.verdict, scope=wording.in_case(case.parameters, found.scope))
        self.part(what, shown, expected, statement, bool(found.certificates))


def _case_of(cases: Sequence[Case], witness: Json) -> Case:
    return next(case for case in cases if case.parameters == witness.get("case", {}))
