"""What the JSON report adds for a claim whose context may be incomplete. `verify` writes it again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lemmata.audit.results import Confirmed
from lemmata.language.theorem import Claim, Theorem
from lemmata.reader.claims import Link
from lemmata.reader.source.document import Location


def located(location: Location) -> dict[str, Any]:
    return {"file": location.file, "lines": [location.first, location.last]}


def from_text(claim: Claim) -> dict[str, Any]:
    """What is copied from the reader, or from a spec's `partial`."""
    if not isinstance(claim, Link):
        return {"partial": claim.partial} if isinstance(claim, Theorem) and claim.partial else {}
    return {
        "partial": claim.partial,
        "location": located(claim.location),
        "line": claim.line,
        "written": claim.written,
        "context": [{"text": cue.text, **located(cue.location)} for cue in claim.context],
    }


def remedies(link: Link, rescues: Sequence[Confirmed], edits: Sequence[Confirmed]) -> dict[str, Any]:
    """The rescues and edits that were confirmed."""

    def source(position: int) -> dict[str, Any]:
        edit = link.edits[position]
        return {**located(edit.location), "before": edit.before, "after": edit.after}

    return {
        "holds_if": [each.text for each in rescues],
        "rescues": [asdict(each) for each in rescues],
        "edits": [source(each.position) | asdict(each) for each in edits],
    }
