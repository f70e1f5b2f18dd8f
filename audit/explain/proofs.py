"""Says what a certificate of proofs covers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lemmata.audit import wording
from lemmata.audit.explain.constants import with_constants
from lemmata.audit.results import Finding, Json, SizeRecord
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.symbolic.kernel.constants import reduced
from lemmata.symbolic.kernel.proof import definedness
from lemmata.symbolic.library.usage import axioms_of, steps_under


def explain_proof(statement: Statement, certificate: Json, tested: Sequence[SizeRecord] = ()) -> Finding:
    """The finding for a certificate of proofs, or of a contradiction, that the kernel has accepted."""
    if statement.constants:
        proved = explain_proof(reduced(statement, certificate), {**certificate, "verdict": Verdict.PROVED})
        return with_constants(statement, certificate, replace(proved, certificates=(certificate,)))
    verdict = Verdict(certificate["verdict"])
    if verdict is Verdict.VACUOUS:
        scope = f"nothing meets the hypotheses, at any size: {', '.join(map(repr, statement.given))}"
        record = SizeRecord({}, _method(certificate["absurd"]), "vacuous")
        return Finding(verdict, scope, sizes=(record,), axioms=axioms_of([certificate]), certificates=(certificate,))
    proofs, conditions = certificate["proofs"], definedness(statement.in_reals.then)
    where = f"at {wording.listed([p['at'] for p in proofs])}" if proofs[0]["at"] else "at all sizes"
    scope = f"for {wording.unknowns(statement)}" + (f" {where}" if statement.sizes else "")
    assumes = [repr(c) for p in proofs for c, step in zip(conditions, p["defined"], strict=False) if step is None]
    if verdict is not Verdict.PROVED:
        scope = "proved wherever defined, " * bool(assumes) + scope + wording.sampled(tested)
    steps = steps_under(
        [*(step for p in proofs for step in (p["claim"], *p["defined"])), *certificate.get("symmetric", [])]
    )
    return Finding(
        verdict,
        scope,
        sizes=(*(SizeRecord(p["at"], _method(p), "tested" if assumes else "proved") for p in proofs), *tested),
        assumes=tuple(dict.fromkeys(assumes)),
        rules=tuple(
            dict.fromkeys(step["standard"] for step in steps if step["rule"] == "standard" and "standard" in step)
        ),
        axioms=axioms_of([certificate]),
        certificates=(certificate,),
    )


def _method(proof: Json) -> str:
    return ", ".join(dict.fromkeys(step["rule"] for step in steps_under([proof["claim"]])))
