"""The JSON report: everything that was found, for scripts and for `lemmata verify`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lemmata.audit.links.entries import from_text, located, remedies
from lemmata.audit.results import FORMAT, Report, Result, from_spec
from lemmata.reader.claims import Link, Paper


def render(report: Report, files: Mapping[str, Path] | None = None, problems: Sequence[str] = ()) -> str:
    """`files` has the spec file of each claim that no package registers. Each claim takes one line."""
    head = {"format": FORMAT, "seed": report.seed, "effort": report.effort, "interrupted": report.interrupted}
    claims = ",\n".join(json.dumps(_entry(result, (files or {}).get(result.id))) for result in report.results)
    rest = {"problems": list(problems), **_besides_links(report.papers)}
    return json.dumps(head | rest).removesuffix("}") + f', "claims": [\n{claims}\n]}}\n'


def _besides_links(papers: Sequence[Paper]) -> dict[str, Any]:
    relations = [relation for paper in papers for relation in paper.relations]

    def of_kind(kind: str, *keys: str) -> list[dict[str, Any]]:
        found = (each for each in relations if each.kind == kind)
        return [located(each.location) | {key: getattr(each, key) for key in keys} for each in found]

    return {
        "unread": of_kind("unread", "reason", "detail", "written"),
        "definitions": of_kind("definition", "written"),
        "skipped": of_kind("skipped", "written"),
        "notes": [located(note.location) | {"text": note.text} for paper in papers for note in paper.notes],
    }


def _entry(result: Result, file: Path | None) -> dict[str, Any]:
    claim, found = result.claim, result.stored()
    certificates = found.pop("certificates")
    del found["misfit"]  # the scope gives its file and line
    return {
        "id": claim.id,
        "verdict": result.verdict,
        "as_expected": result.as_expected,
        **found,
        "unneeded": result.unneeded,
        "leans_on": dict(result.leans_on),
        **from_spec(claim),
        **from_text(claim),
        **({"as_read": result.as_read} if result.may_lack_context else {}),
        **(remedies(claim, result.rescues, result.edits) if isinstance(claim, Link) else {}),
        "file": file and str(file),
        "certificates": certificates,
    }
