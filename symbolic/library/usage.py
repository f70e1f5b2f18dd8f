"""What a certificate takes from the library: the lemmas and axioms that it applies, and the axioms behind them."""

from __future__ import annotations

import difflib
import lzma
from collections.abc import Iterable, Iterator, Sequence

from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.theorem import is_claim_id
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.kernel.proof import check_lemma, names_in
from lemmata.symbolic.kernel.verdict import Certificate
from lemmata.symbolic.library.catalogue import axioms_behind, library


def steps_under(roots: Sequence[Step | None]) -> Iterator[Step]:
    """Each step, followed by those under it."""
    pending = list(reversed(roots))
    while pending:
        if step := pending.pop():
            yield step
            pending += reversed(step.get("then", []))


def _roots(certificate: Certificate) -> list[Step]:
    proofs = [certificate["absurd"]] if "absurd" in certificate else certificate.get("proofs", [])
    steps = [step for proof in proofs for step in (*proof["fit"], proof["claim"], *proof.get("defined", []))]
    return [step for step in (*steps, *certificate.get("symmetric", [])) if step]


def axioms_of(certificates: Iterable[Certificate]) -> tuple[str, ...]:
    """Through the library's lemmas, and through the spec's own theorems whose proofs a certificate carries."""
    names, pending = set[str](), list(certificates)
    while pending:
        roots = _roots(certificate := pending.pop())
        names.update(names_in(roots))
        applied = {step.get("lemma") for step in steps_under(roots) if step["rule"] == "lemma"}
        pending += (each for used in certificate.get("lemmas", []) for each in used if each["statement"] in applied)
    return tuple(axioms_behind(names))


def check_stored_proofs(certificate: Certificate) -> None:
    """The kernel takes a stored lemma as proved, so replay the proofs of those that it applies. Raises `Rejected`."""
    for name in names_in(_roots(certificate)):
        try:
            check_lemma(name)
        except (Rejected, LimitError, OSError, lzma.LZMAError, LookupError, TypeError, ValueError) as reason:
            raise Rejected(f"it applies the lemma {name}, whose stored proof does not check: {reason}") from reason


def check_in_library(names: Iterable[str]) -> None:
    """Raise `SpecError` for a string in `uses` that names no lemma or axiom."""
    for name in names:
        if name in library():
            continue
        wanted = name.lower()
        close = [each for each in library() if wanted in each.split("/")] or difflib.get_close_matches(
            wanted, library()
        )
        if is_claim_id(name):
            advice = "that is the id of a claim, so write the theorem itself, without quotes"
        elif close:
            advice = f"did you mean {' or '.join(map(repr, close[:3]))}?"
        else:
            advice = "search it with `lemmata list --library WORD`, or for a claim of your own write the theorem itself"
        raise SpecError(f"`uses` names {name!r}, and the library has no such lemma; {advice}")
