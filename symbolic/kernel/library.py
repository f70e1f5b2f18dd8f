"""The lemmas whose proofs the kernel has accepted. Each topic has a file of statements and a file of proofs."""

from __future__ import annotations

import functools
import json
import lzma
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmata.language.core.flat import load
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.goals import Rejected, Step

STORE = Path(__file__).resolve().parents[1] / "library" / "proved"  # an editable install has only links


@functools.cache
def entries() -> dict[str, Any]:
    """By name, each with its `topic`, its `statement`, and the names that its proof `uses`."""
    topics = (json.loads(path.read_text(encoding="utf-8")) for path in sorted(STORE.glob("*.json")))
    return {name: entry for topic in topics for name, entry in topic.items()}


@functools.cache
def stored_statement(name: str) -> Statement:
    if name not in entries():
        raise Rejected(f"there is no axiom or lemma {name!r}")
    *given, then = load(entries()[name]["statement"])
    if (statement := Statement(tuple(given), then)).laws:  # its proof may use a mean that another law lacks
        raise Rejected(f"the lemma {name!r} is about a law")
    return statement


@functools.cache
def stored_proofs(topic: str) -> dict[str, list[Step]]:
    return dict(json.loads(lzma.decompress((STORE / f"{topic}.xz").read_bytes())))


def names_in(proofs: Sequence[Step]) -> list[str]:
    """The axioms and stored lemmas that some proofs take as true."""
    steps = list(proofs)
    for step in steps:
        steps += step.get("then", [])
    used = (step for step in steps if step.get("rule") == "standard" and "statement" not in step)
    return sorted({str(step.get("standard")) for step in used})
