"""Decides one statement: which engine runs when, and what their results add up to."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lemmata.audit import wording
from lemmata.audit.explain import fault_at
from lemmata.audit.results import Finding, SizeRecord
from lemmata.audit.settings import Settings
from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import MOST_NODES
from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.numeric.sample.points import example
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search.findings import Findings, Plan, Tally
from lemmata.numeric.search.run import search
from lemmata.report.wording import counted
from lemmata.symbolic.certify import Proof, Prover
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows, judge, misfit, misfits_by_sizes
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.evaluate.smt import ClockError
from lemmata.symbolic.kernel.proof import definedness
from lemmata.symbolic.kernel.trivial import trivial
from lemmata.symbolic.kernel.verdict import certified, never_fits
from lemmata.symbolic.tactics.attempt import Attempt

Sizes = Mapping[str, int]
MODEST_SIZES = 24  # in sum; past it, a point is too costly to construct just for a look
SMALL_PROOFS = {"quick": 1, "normal": 3, "deep": 12}  # at so many sizes that are not trivial, and as many that are


def plan_for(settings: Settings, effort: str = "") -> Plan:
    return Plan(settings.seed, effort or settings.effort, settings.backend, settings.device)


def proper_sizes(statement: Statement, count: int) -> list[dict[str, int]]:
    """The smallest sizes that are not trivial."""
    return [sizes for sizes in smallest(statement, count, nontrivial=True) if not trivial(statement, sizes)]


def _distinct(choices: Sequence[Sizes]) -> list[dict[str, int]]:
    return [dict(choice) for choice in dict.fromkeys(tuple(sorted(choice.items())) for choice in choices)]


class Inquiry:
    """What is known about a statement so far. Every verdict but `tested` and `inconclusive` is the kernel's."""

    def __init__(
        self,
        statement: Statement,
        settings: Settings,
        lemmas: Sequence[Statement] = (),
        steps: tuple[Node, ...] = (),
        sites: Mapping[str, str] | None = None,
        *,
        shrink: bool = True,
    ) -> None:
        if len(statement.nodes) > MOST_NODES:
            raise LimitError(f"its {len(statement.nodes):,} operations are past the limit of {MOST_NODES:,}")
        self.statement, self.settings, self.lemmas, self.sites = statement, settings, lemmas, sites or {}
        self.plan = replace(plan_for(settings), shrink=shrink)
        self.attempt = Attempt(settings.effort, steps)
        self.prover = Prover(statement, self.attempt, lemmas)
        self.searching, self.proving = settings.engine != "symbolic", settings.engine != "numeric"
        self.found: list[Findings] = []
        self.remarks: list[str] = []
        self.clock_struck = False
        self.unsettled_shapes = ""

    def decide(self, found: Sequence[Findings] = (), best: Verdict = Verdict.PROVED) -> Finding:
        """`found` is what other searches have brought back. With `best` only `tested`, no proof is sought."""
        finding = self.ill_formed() or self._decide(found, best)
        return replace(finding, clock_struck=self.clock_struck)

    def _decide(self, found: Sequence[Findings], best: Verdict) -> Finding:
        self.found += found
        if not any(findings.refutation for findings in found):
            self.look("quick" if self.settings.effort == "quick" else "glance")
        if fault := self.fault(undefined_too=False):
            return fault
        wanted = self.proving and best in (Verdict.PROVED, Verdict.PROVED_SMALL)
        general = self.general_proof() if wanted else None
        if general and None not in general["defined"] and (point := self.any_example()):
            if fault := self.fault():
                return Finding(
                    Verdict.ERROR, f"a bug in lemmata: it is both proved and {fault.verdict}", witness=fault.witness
                )
            return self.proved([general | {"example": point.to_json()}])
        if self.proving and not self.any_example() and (vacuous := self.vacuous()):
            return vacuous
        if self.settings.effort != "quick" or self.attempt.suspects:
            self.look("quick" if self.settings.effort == "quick" else "normal")
        return self.fault() or self.without_fault(general, wanted)

    def fault_or_proof(self, prove: bool) -> Finding | None:
        """A witness or a proof for all sizes, without the work that only grades the doubt in between."""
        if shapes := self.ill_formed():
            return shapes
        self.look(self.settings.effort)
        if (fault := self.fault()) or not prove:
            return fault
        general, point = self.general_proof(), self.any_example()
        if general and point and None not in general["defined"]:
            return self.proved([general | {"example": point.to_json()}])
        return None

    @contextlib.contextmanager
    def within_limits(self) -> Iterator[None]:
        """A limit ends one method, and the others go on."""
        try:
            yield
        except LimitError as limit:
            self.clock_struck |= isinstance(limit, ClockError)
            self.remarks.append(str(limit))

    def look(self, effort: str) -> None:
        """Search for a fault. With the searches turned off, the kernel still judges a few constructed points."""
        suspects = tuple(_distinct(self.attempt.suspects)[:8])
        with self.within_limits():
            if self.searching:
                self.found.append(search(self.statement, replace(self.plan, effort=effort, suspects=suspects)))
                return
            complete = [sizes for sizes in suspects if len(sizes) == len(self.statement.sizes)]
            modest = [sizes for sizes in proper_sizes(self.statement, 2) if sum(sizes.values()) <= MODEST_SIZES]
            for sizes in complete or [*smallest(self.statement, 3), *modest]:
                if point := example(self.statement, sizes, self.settings.seed):
                    self.found.append(as_findings(self.statement, point))

    def fault(self, undefined_too: bool = True) -> Finding | None:
        for kind in ("misfit", "refutation", "undefined")[: 2 + undefined_too]:
            for point in filter(None, (getattr(findings, kind) for findings in self.found)):
                finding = fault_at(self.statement, point, self.sites)
                failing = [tally for tally in self.tallies() if tally.at == point.sizes]
                record = SizeRecord(dict(point.sizes), failing[0].method if failing else "exact", finding.verdict.value)
                return replace(finding, sizes=(*(r for r in self.tested() if r.at != record.at), record))
        return None

    def ill_formed(self) -> Finding | None:
        statement = self.statement
        if never_fits(statement):
            return fault_at(statement, Point({}), self.sites)
        if not any(root.doubtful for root in (*statement.given, statement.then)):
            return None
        with self.within_limits():
            if self.prover.fit is not None:
                return None
        least = smallest(statement, 60)
        suspects = [{**(least[0] if least else {}), **sizes} for sizes in self.attempt.suspects]
        tries = 0
        for sizes in _distinct([*least, *(s for s in suspects if len(s) == len(statement.sizes))]):
            if not allows(statement, sizes):
                continue
            if misfits_by_sizes(statement, sizes):
                return fault_at(statement, Point(sizes), self.sites)
            if (broken := misfit([statement.then], sizes)) and (tries := tries + 1) <= 12:
                if point := example(statement, sizes, self.settings.seed):
                    return fault_at(statement, point, self.sites)
                self.unsettled_shapes = self.unsettled_shapes or f"{broken.reason}{wording.at(sizes)}"
        return None

    def general_proof(self) -> Proof | None:
        with self.within_limits():
            return self.prover.for_all_sizes()
        return None

    def examples(self) -> list[Point]:
        return [point for findings in self.found for point in (*findings.examples, findings.undefined) if point]

    @functools.cached_property
    def constructed(self) -> Point | None:
        with self.within_limits():
            return example(self.statement, None, self.settings.seed)
        return None

    def any_example(self) -> Point | None:
        return next(iter(self.examples()), None) or self.constructed

    def tallies(self) -> list[Tally]:
        return [tally for findings in self.found for tally in findings.tallies]

    def tested(self) -> list[SizeRecord]:
        """One record for each choice of sizes, whatever searched it."""
        groups: dict[tuple[tuple[str, int], ...], list[Tally]] = {}
        for tally in self.tallies():
            groups.setdefault(tuple(sorted(tally.at.items())), []).append(tally)
        records = []
        for sizes, group in sorted(groups.items(), key=lambda item: (sum(n for _, n in item[0]), item[0])):
            methods = ", ".join(dict.fromkeys(method for tally in group for method in tally.method.split(", ")))
            samples = sum(tally.samples for tally in group)
            slack = min((tally.slack for tally in group if tally.slack is not None), default=None)
            if samples or len(self.statement.hypotheses) > len(self.statement.size_hypotheses):
                records.append(SizeRecord(dict(sizes), methods, "tested" if samples else "unmet", samples, slack))
        return records

    def sealed(self, **evidence: Any) -> tuple[Verdict, Mapping[str, Any]]:
        certificate = {"statement": self.statement.digest, **evidence}
        verdict = certified(self.statement, certificate, self.lemmas)
        return verdict, {"verdict": verdict.value, **certificate}

    def proved(self, proofs: list[Proof]) -> Finding:
        verdict, certificate = self.sealed(proofs=proofs)
        tested = self.tested()
        where = f"at {wording.listed([p['at'] for p in proofs])}" if proofs[0]["at"] else "at all sizes"
        scope = "for all real values" + (f" {where}" if self.statement.sizes else "")
        conditions = definedness(self.statement.then)
        assumes = [repr(c) for p in proofs for c, step in zip(conditions, p["defined"], strict=False) if step is None]
        if assumes:
            scope = f"proved wherever defined, {scope}; {_no_counterexample(tested)}"
        elif verdict is Verdict.PROVED_SMALL and any(record.samples for record in tested):
            scope += f"; {_no_counterexample(tested)}"
        records = [
            SizeRecord(p["at"], ", ".join(_named_in(p["claim"], "rule")), "tested" if assumes else "proved")
            for p in proofs
        ]
        return Finding(
            verdict,
            scope,
            sizes=(*records, *tested),
            assumes=tuple(dict.fromkeys(assumes)),
            rules=_named_in(proofs, "standard"),
            certificates=(certificate,),
        )

    def vacuous(self) -> Finding | None:
        with self.within_limits():
            if proof := self.prover.absurd():
                verdict, certificate = self.sealed(absurd=proof)
                hypotheses = ", ".join(map(repr, self.statement.given))
                record = SizeRecord({}, ", ".join(_named_in(proof["claim"], "rule")), "vacuous")
                scope = f"nothing meets the hypotheses, at any size: {hypotheses}"
                return Finding(verdict, scope, sizes=(record,), certificates=(certificate,))
        return None

    def small_proofs(self, general: Proof | None) -> list[Proof]:
        """Proofs at sizes where a point meets the hypotheses. They count only if some such sizes are not trivial."""
        statement, count = self.statement, SMALL_PROOFS[self.settings.effort] * (3 if self.statement.hints else 1)
        met = [record.at for record in self.tested() if record.samples]
        proper = [*proper_sizes(statement, count), *(sizes for sizes in met[:200] if not trivial(statement, sizes))]
        proofs = self.proofs_at(_distinct(proper), count, general)
        if not proofs:
            return []
        others = [sizes for sizes in smallest(statement, count) if trivial(statement, sizes)]
        proofs = [*self.proofs_at(others, count, general), *proofs]
        whole = [proof for proof in proofs if None not in proof["defined"]]
        chosen = whole if any(not trivial(statement, p["example"]["sizes"]) for p in whole) else proofs
        return [proof for proof in chosen if chosen is whole or None in proof["defined"]]

    def proofs_at(self, choices: Sequence[Sizes], count: int, general: Proof | None) -> list[Proof]:
        proofs: list[Proof] = []
        with self.within_limits():
            for sizes in choices[: 3 * count]:
                if len(proofs) == count or any(proof["at"].items() <= sizes.items() for proof in proofs):
                    continue
                known = (point for point in self.examples() if point.sizes == sizes)
                if point := next(known, None) or example(self.statement, sizes, self.settings.seed):
                    if (proof := self.prover.at_sizes(sizes, general)) is None:
                        break
                    proofs.append(proof | {"example": point.to_json()})
        return proofs

    def without_fault(self, general: Proof | None, proving: bool) -> Finding:
        tested = self.tested()
        met = [record for record in tested if record.samples]
        if self.unsettled_shapes:
            return self.inconclusive(
                f"{self.unsettled_shapes}, and no point there was found to meet the hypotheses; "
                "state what they imply about the sizes as a hypothesis"
            )
        if doubts := [doubt for findings in self.found for doubt in findings.doubts]:
            return self.inconclusive(
                f"it seems to fail, which could be neither certified nor dismissed: {doubts[0].reason}"
            )
        proofs = self.small_proofs(general) if proving else []
        if proofs and None not in proofs[0]["defined"]:
            return self.proved(proofs)
        if not self.searching:
            return self.inconclusive("no complete proof was found, and the searches are off; try --engine all")
        if not any(not trivial(self.statement, record.at) for record in met):
            return self.unmet(met)
        if general and (point := self.any_example()):
            return self.proved([general | {"example": point.to_json()}])
        if proofs:
            return self.proved(proofs)
        return Finding(Verdict.TESTED, f"{_no_counterexample(tested)}; no proof", sizes=tuple(tested))

    def unmet(self, met: list[SizeRecord]) -> Finding:
        """Why nothing was tested at sizes that count."""
        if limits := [*(limit for findings in self.found for limit in findings.limits), *self.remarks]:
            return self.inconclusive(f"{limits[0]}; try smaller sizes")
        if (point := self.any_example()) and (judgement := judge(self.statement, point)).outcome is Outcome.MET:
            return self.inconclusive(f"the conclusion could not be decided: {judgement.reason}")
        contradictory: list[Sizes] = []
        with self.within_limits():
            contradictory += filter(self.prover.absurd_at, smallest(self.statement, 3) if self.proving else [])
        reason = "no point was found that meets the hypotheses"
        if met:
            reason = f"the hypotheses were met only at trivial sizes, {wording.listed([r.at for r in met[:6]])}"
        if any(contradictory):
            reason += f"; they contradict each other at {wording.listed(contradictory)}"
        finding = self.inconclusive(f"{reason}; try --effort deep, other `sizes`, or lm.structure to construct points")
        records = [SizeRecord(dict(sizes), "expand", "vacuous") for sizes in contradictory]
        return replace(finding, sizes=(*records, *(r for r in finding.sizes if r.at not in contradictory)))

    def inconclusive(self, reason: str) -> Finding:
        return Finding(Verdict.INCONCLUSIVE, reason, sizes=tuple(self.tested()))


def as_findings(statement: Statement, point: Point) -> Findings:
    """What one point shows, as if a search had found it."""
    judgement = judge(statement, point)
    kinds = {Outcome.REFUTED: "refutation", Outcome.UNDEFINED: "undefined", Outcome.MISFIT: "misfit"}
    fault: dict[str, Any] = {kinds[judgement.outcome]: point} if judgement.outcome in kinds else {}
    return Findings(examples=(point,) if judgement.met else (), **fault)


def _no_counterexample(records: Sequence[SizeRecord]) -> str:
    met = [record for record in records if record.samples]
    samples = counted(sum(record.samples for record in met), "sample")
    return f"no counterexample in {samples}{wording.reach([record.at for record in met])}"


def _named_in(proof: Any, key: str) -> tuple[str, ...]:
    """The names under a key, anywhere in a certificate."""
    names: list[str] = []
    pending = [proof]
    while pending:
        part = pending.pop()
        if isinstance(part, Mapping):
            names += [part[key]] if isinstance(part.get(key), str) else part.get(key, [])
            pending += [part[inner] for inner in ("then", "defined", "claim") if inner in part]
        elif isinstance(part, list | tuple):
            pending += reversed(part)
    return tuple(dict.fromkeys(names))
