"""What a certificate or a spec takes from the library. It imports no engine, so that a cached audit stays quick."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from lemmata.language.core.errors import SpecError
from lemmata.language.theorem import is_claim_id
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.kernel.library import entries, names_in


def steps_under(roots: Sequence[Step | None]) -> Iterator[Step]:
    """Each step, followed by those under it."""
    pending = list(reversed(roots))
    while pending:
        if step := pending.pop():
            yield step
            pending += reversed(step.get("then", []))


def roots_of(certificate: Mapping[str, Any]) -> list[Step]:
    proofs = [certificate["absurd"]] if "absurd" in certificate else certificate.get("proofs", [])
    steps = [step for proof in proofs for step in (*proof["fit"], proof["claim"], *proof.get("defined", []))]
    return [step for step in (*steps, *certificate.get("symmetric", [])) if step]


def axioms_of(certificates: Iterable[Mapping[str, Any]]) -> tuple[str, ...]:
    """Through the library's lemmas, and through the spec's own theorems whose proofs a certificate carries."""
    names, pending = set[str](), list(certificates)
    while pending:
        roots = roots_of(certificate := pending.pop())
        names.update(names_in(roots))
        applied = {step.get("lemma") for step in steps_under(roots) if step["rule"] == "lemma"}
        pending += (each for used in certificate.get("lemmas", []) for each in used if each["statement"] in applied)
    return tuple(axioms_behind(names))


def axioms_behind(names: Iterable[str]) -> list[str]:
    """Those among the names, and those that the lemmas among them rest on."""
    pending, seen = [*names], set[str]()
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            pending += entries().get(name, {}).get("uses", [])
    return sorted(seen - entries().keys())


def check_in_library(names: Iterable[str]) -> None:
    """Raise `SpecError` for a string in `uses` that names no lemma or axiom."""
    stored = {*entries()}.union(*(entry["uses"] for entry in entries().values()))
    for name in (name for name in names if name not in stored):
        from lemmata.symbolic.library.catalogue import library  # it has every axiom, and imports the kernel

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
