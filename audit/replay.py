"""Replays the certificates that a report has for one claim, and says what each shows."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.audit.cases import proved_statements
from lemmata.audit.explain.faults import explain_fault
from lemmata.audit.explain.proofs import explain_proof
from lemmata.audit.proofs import Proofs
from lemmata.audit.results import Finding, Json, SizeRecord
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.language.core.node import Node
from lemmata.language.printing.latex import names_in
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Claim, Verdict
from lemmata.symbolic.crosscheck import crosschecked
from lemmata.symbolic.kernel.constants import reduced
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.verdict import BY_EVALUATION
from lemmata.symbolic.library.stored import check_stored_proofs


def require(truth: object, otherwise: str) -> None:
    if not truth:
        raise Rejected(otherwise)


def point_of(statement: Statement, written: Json) -> Point:
    point = Point.from_json(written)
    for kind, leaves in statement.unknowns.items():
        require({x.name for x in leaves} >= point.kinds[kind].keys(), "a point names something that the claim lacks")
    for name in (constant.args[0].name for constant in statement.constants):
        require(str(point.values.get(name, 1)) == "1", f"a witness gives the constant {name} the value 1")
    for name, expected in point.to_json().get("functions", {}).items():
        members = given if isinstance(given := point.functions[name], list) else [given]
        hidden = names_in(member for member in members if isinstance(member, Node))
        require(not hidden, f"the formula of {name} hides a term under a name")
        require(written["functions"][name] == expected, f"the text of {name} is not that of its expression or table")
    return point


class Replay:
    """Counts the certificates that it has checked, and those that a fresh proof replaced."""

    def __init__(self, claim: Claim, *, older: bool, scopes: Sequence[str] = ()) -> None:
        """An `older` report was written for an earlier kernel, so a proof that fails now may be sought afresh."""
        self.claim, self.older, self.scopes = claim, older, scopes
        self.count = self.fresh = 0
        self._lemmas: dict[str, tuple[Statement, ...]] = {}

    def findings(self, statements: Sequence[Statement], part: Json, cases: Sequence[Case] = ()) -> list[Finding]:
        """For a step or a dropped hypothesis in each case. It has a witness, or else the proofs of some cases."""
        certificates = part["certificates"]
        require({c["statement"] for c in certificates} <= {s.digest for s in statements}, "a certificate is astray")
        if part.get("witness"):
            self.count += 1
            return [self.fault(statements[0], part["witness"])]
        own = ([c for c in certificates if c["statement"] == statement.digest] for statement in statements)
        steps = [case.steps for case in cases] or [()] * len(statements)
        return list(map(self.finding, statements, own, steps))

    def finding(
        self, statement: Statement, own: Sequence[Json], steps: tuple[Node, ...] = (), tested: Sequence[SizeRecord] = ()
    ) -> Finding:
        """What the first of these certificates shows. With none, the statement can be `tested` at best."""
        if not (certificate := next(iter(own), None)):
            return Finding(Verdict.TESTED, "")
        require(certificate["statement"] == statement.digest, "a certificate is about another statement")
        self.count += 1
        if "point" in certificate:
            finding = self.fault(statement, certificate["point"])
            verdict, offered = finding.verdict, certificate["point"].get("instances")
            require(offered == (finding.witness or {}).get("instances"), "an instance is of no variable of the claim")
        else:
            verdict = self.proved(Problem(statement, Settings(), self.lemmas(certificate), steps), certificate)
        require(verdict == certificate["verdict"], f"a certificate says {certificate['verdict']}, and shows {verdict}")
        return finding if "point" in certificate else explain_proof(statement, certificate, tested)

    def fault(self, statement: Statement, witness: Json) -> Finding:
        """The report's `scopes` may give a missing hypothesis unsimplified, as report format 1 first did."""
        finding = explain_fault(statement, point := point_of(statement, witness))
        if finding.verdict is Verdict.UNDEFINED and not any(finding.scope in scope for scope in self.scopes):
            return explain_fault(statement, point, simplify=False)
        return finding

    def proved(self, problem: Problem, certificate: Json) -> Verdict:
        statement = reduced(problem.statement, certificate)
        for proof in certificate.get("proofs", []):
            point_of(statement, proof["example"])
            point_of(statement, {"sizes": proof["at"], "values": {}})  # the scope quotes these sizes
            require(proof["claim"] != BY_EVALUATION or not proof["defined"], "an evaluation has no further steps")
        try:
            verdict = crosschecked(problem.statement, certificate, problem.lemmas)
        except Rejected as reason:
            if not self.older:
                raise
            fresh = _afresh(problem, certificate)
            shown = [explain_proof(problem.statement, each) for each in (certificate, fresh)] if fresh else []
            same = len({(each.scope, each.assumes) for each in shown}) == 1
            require(same, f"{reason}; and no fresh proof of the same was found")
            self.fresh += 1
            verdict, [certificate] = shown[-1].verdict, shown[-1].certificates
        check_stored_proofs(certificate)
        return verdict

    def lemmas(self, certificate: Json) -> tuple[Statement, ...]:
        """The statements that it may apply, whose proofs it carries."""
        carried, uses = certificate.get("lemmas", []), self.claim.uses
        require(len(carried) in (0, len(uses)), "the theorems that it uses have changed since the report was written")
        if (key := repr(carried)) not in self._lemmas:
            lemmas = []
            for used, certificates in zip(uses, carried, strict=False):
                replay, cases = Replay(used, older=self.older), getattr(used, "cases", ())
                require(all(c["verdict"] == Verdict.PROVED for c in certificates), "a lemma is not proved")
                replay.findings([case.statement for case in cases], {"certificates": certificates}, cases)
                lemmas += proved_statements(used, certificates)
                self.fresh += replay.fresh
            self._lemmas[key] = tuple(lemmas)
        return self._lemmas[key]


def _afresh(problem: Problem, old: Json) -> Json | None:
    """A new certificate of the same kind, at the same sizes and with the same examples."""
    proofs = Proofs(problem)
    if proofs.unproved_symmetry():
        return None
    if "absurd" in old:
        return proofs.certificate(absurd=absurd) if (absurd := proofs.absurd()) else None
    general, found = proofs.general(), []
    for proof in old["proofs"]:
        if not (new := proofs.prover.at_sizes(proof["example"]["sizes"], general) if proof["at"] else general):
            return None
        found.append(new | {"example": proof["example"]})
    return proofs.certificate(proofs=found)
