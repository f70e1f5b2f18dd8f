"""An inspection as JSON and as terminal text, and the wording that its page shares."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from typing import TextIO

import numpy as np
from rich.table import Table

from lemmata.numeric.inspection import Inspection, Part, Stage
from lemmata.report.terminal import emit, new_table, plain_text

BLOCK_HEADINGS = ("block", "cut at", "tensor", "basis", "dual", "norm", "share")
SHARES = "A share is a part's component along the output. Shares add up to 100%, and one can be negative."


def as_json(found: Inspection, model: str, notes: Sequence[str]) -> str:
    def block(part: Part) -> dict[str, object]:
        width = math.prod(part.shape)
        matrices = {"basis_shape": [found.example.size, width], "dual_shape": [found.output.size, width]}
        return {"name": part.name, "kind": part.kind, "shape": part.shape, **matrices, **weight(part)}

    def weight(part: Part) -> dict[str, object]:
        return {"norm": float(np.linalg.norm(part.output)), "share": part.share}

    def stage(each: Stage) -> dict[str, object]:
        reads = [found.stages[k].name for k in each.reads]
        return {"name": each.name, "operations": each.operations, "shape": each.shape, "reads": reads}

    content = {
        "format": 1,
        "model": model,
        "input_shape": found.example.shape,
        "output_shape": found.output.shape,
        "blocks": [block(part) for part in found.blocks],
        "offset": weight(found.offset),
        "reconstruction_error": found.reconstruction_error,
        "jacobian_norm": found.jacobian_norm,
        "jacobian_converged": found.jacobian_converged,
        "gain": found.gain,
        "notes": notes,
        "graph": [stage(each) for each in found.stages],
    }
    return json.dumps(content, indent=2) + "\n"


def by(shape: Sequence[int]) -> str:
    return " × ".join(map(str, shape)) or "scalar"


def block_rows(found: Inspection) -> list[tuple[str, ...]]:
    """Under `BLOCK_HEADINGS`, and last the offset."""

    def weight(part: Part) -> tuple[str, str]:
        return f"{np.linalg.norm(part.output):.4g}", "none" if part.share is None else f"{part.share:z.1%}"

    rows: list[tuple[str, ...]] = []
    for number, part in enumerate(found.blocks, start=1):
        basis, dual = (by([side.size, math.prod(part.shape)]) for side in (found.example, found.output))
        rows.append((f"{number} {part.kind}", part.name, by(part.shape), basis, dual, *weight(part)))
    return [*rows, ("offset", "", by(found.offset.shape), "", "", *weight(found.offset))]


def figures(found: Inspection) -> list[tuple[str, str, str]]:
    """Each figure's name, value and meaning."""
    bound = "" if found.jacobian_converged else "at least "
    gain = "none at x = 0" if found.gain is None else f"{found.gain:.7g}"
    error = f"{found.reconstruction_error:.1e}"
    return [
        ("reconstruction error", error, "of B̃(x)B(x)ᵀx + offset against the module, relative"),
        ("Jacobian's norm", f"{bound}{found.jacobian_norm:.7g}", "the most that a small change of x is amplified"),
        ("‖F(x)‖/‖x‖", gain, "how much x itself is amplified"),
    ]


def show(found: Inspection, model: str, notes: Sequence[str], stream: TextIO) -> None:
    def filled(table: Table, rows: Sequence[Sequence[str]]) -> Table:
        for row in rows:
            table.add_row(*map(plain_text, row))
        return table

    stages = [
        (each.name, by(each.shape), ", ".join(found.stages[k].name for k in each.reads), ", ".join(each.operations))
        for each in found.stages
    ]
    emit(
        stream,
        plain_text(f"{model}: {by(found.example.shape)} → {by(found.output.shape)}\n", style="bold"),
        filled(new_table("node", "tensor", "reads", "operations"), stages),
        plain_text(),
        filled(new_table(*BLOCK_HEADINGS), block_rows(found)),
        plain_text(SHARES + "\n", style="dim"),
        filled(Table.grid(padding=(0, 2)), figures(found)),
        *[plain_text(f"note: {note}", style="yellow") for note in notes],
        width=110,
    )
