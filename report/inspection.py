"""An inspection as JSON and as terminal text, and the wording that its page shares."""

from __future__ import annotations

import json
import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TextIO

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from lemmata.numeric.inspection import Inspection, Part, Stage
from lemmata.report.terminal import emit, harmless, plain_text
from lemmata.report.wording import counted

BLOCK_HEADINGS = ("block", "cut at", "tensor", "basis", "dual", "norm", "share")
WORDS = {
    "block": "What passes through one place in the network: the bottleneck, or a skip around it. Every path from the "
    "input to the output passes through exactly one block.",
    "tensor": "The shape of that place. For a skip it is the layer where the skip arrives, so in a concatenation the "
    "other channels count too, as zeros.",
    "basis": "The matrix B(x), with a row for each entry of x and a column for each entry of the tensor. A column is "
    "the pattern in the input that one entry detects, and its product with x is that entry's coefficient.",
    "dual": "The matrix B̃(x), with a row for each entry of F(x). A column is what the same entry adds to the output, "
    "for each unit of its coefficient.",
    "offset": "The rest of the output: what biases, saturated activations and frozen means add.",
    "norm": "The Euclidean length of what a block, or the offset, adds to the output.",
    "share": "The component of that along the output, over the output's length. Shares add up to 100%, and a part that "
    "points against the output has a negative one.",
}
_BRIEFLY = (
    "The basis carries x to a block's tensor, and the dual carries that to the output. The offset is what biases add. "
    "A share is a part's component along the output: shares add up to 100%, and one can be negative."
)


def frozen_note(found: Inspection) -> str:
    """The sense in which the frame is one, if anything is frozen."""
    if not found.frozen:
        return ""
    kinds = ", ".join(f"{kind} in {counted(n, 'layer')}" for kind, n in Counter(found.frozen.values()).items())
    return (
        f"Some layers are affine only with values frozen at x: {kinds}. So the frame gives F(x) at x alone, and "
        "B̃(x)B(x)ᵀ need not be the Jacobian. The Jacobian's norm is that of the module itself, with nothing frozen."
    )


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
        "frozen": found.frozen,
        "notes": [*filter(None, [frozen_note(found)]), *notes],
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
    true = ", with nothing frozen" * bool(found.frozen)
    bound = "" if found.jacobian_converged else "at least "
    gain = "none at x = 0" if found.gain is None else f"{found.gain:.7g}"
    error = f"{found.reconstruction_error:.1e}"
    return [
        ("reconstruction error", error, "of B̃(x)B(x)ᵀx + offset against the module, relative"),
        (
            "Jacobian's norm",
            f"{bound}{found.jacobian_norm:.7g}",
            f"the most that a small change of x is amplified{true}",
        ),
        ("‖F(x)‖/‖x‖", gain, "how much x itself is amplified"),
    ]


def _packed(pieces: Sequence[str], width: int, gap: str, indent: str = "") -> Iterator[Text]:
    """Lines that break only between pieces. A piece that is too long for a line of its own breaks between words."""
    line = ""
    for piece in pieces:
        words = piece.split(" ") if cell_len(indent + piece) > width else [piece]
        for word, space in zip(words, [gap, *[" "] * len(words)], strict=False):
            if line and cell_len(line + space + word) > width:
                yield plain_text(line)
                line, space = indent, ""
            line += space + word if line else word
    yield plain_text(line)


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> Iterator[Text]:
    """In columns if they fit. Otherwise each row is a paragraph, since a table would cut its numbers short."""
    rows = [[" ".join(harmless(cell).split()) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    if sum(widths) + 2 * (len(widths) - 1) <= width:
        for row in [headings] * any(headings) + list(rows):
            line = "  ".join(map(set_cell_size, row, widths)).rstrip()
            yield plain_text(line, style="bold dim" * (row is headings))
        return
    for first, *cells in rows:
        labelled = [f"{heading} {cell}".strip() for heading, cell in zip(headings[1:], cells, strict=True) if cell]
        yield from _packed([first, *labelled], width, "  ", "    ")


def show(found: Inspection, model: str, notes: Sequence[str], stream: TextIO) -> None:
    console = Console(file=stream)
    width = console.width if console.is_terminal else sys.maxsize

    def paragraph(pieces: Sequence[str], style: str) -> Iterator[Text]:
        for line in _packed([*map(harmless, pieces)], min(width, 120), " "):
            line.style = style
            yield line

    def stage(each: Stage) -> tuple[str, ...]:
        reads, frozen = ", ".join(found.stages[k].name for k in each.reads), ", ".join(each.frozen)
        return each.name, by(each.shape), reads, ", ".join(each.operations) + f" (frozen: {frozen})" * bool(frozen)

    emit(
        stream,
        *paragraph([f"{model}:", by(found.example.shape), f"→ {by(found.output.shape)}"], "bold"),
        Text(),
        *_table(("node", "tensor", "reads", "operations"), [*map(stage, found.stages)], width),
        Text(),
        *_table(BLOCK_HEADINGS, block_rows(found), width),
        *paragraph(_BRIEFLY.split(), "dim"),
        Text(),
        *_table(("", "", ""), figures(found), width),
        *(
            line
            for note in (frozen_note(found), *notes)
            if note
            for line in paragraph(f"note: {note}".split(), "yellow")
        ),
        wrap=False,
    )
