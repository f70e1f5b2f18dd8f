"""The JSON report: everything that was found, for scripts and for `lemmata verify`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lemmata.audit.results import FORMAT, Report, Result, from_spec


def render(report: Report, files: Mapping[str, Path] | None = None, problems: Sequence[str] = ()) -> str:
    """`files` has the spec file of each claim that no package registers. Each claim takes one line."""
    head = {"format": FORMAT, "seed": report.seed, "effort": report.effort, "interrupted": report.interrupted}
    claims = ",\n".join(json.dumps(_entry(result, (files or {}).get(result.id))) for result in report.results)
    return json.dumps({**head, "problems": list(problems)}).removesuffix("}") + f', "claims": [\n{claims}\n]}}\n'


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
        "file": file and str(file),
        "certificates": certificates,
    }
