"""An inspection as one HTML page that needs no network."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lemmata.numeric.inspection import Inspection
from lemmata.report import inspection
from lemmata.report.html import environment

if TYPE_CHECKING:
    from lemmata.graph.torch.layers import Floats


class Picture(NamedTuple):
    image: str  # a PNG as a data address, or empty
    points: str  # else a curve, within ±1
    length: int
    caption: str


def _picture(tensor: Floats, *, planar: bool) -> Picture:
    """The strongest channel, cropped to where it is not zero."""
    from matplotlib.image import imsave

    tensor = np.atleast_1d(tensor)
    axes = 2 if tensor.ndim > 3 or (planar and tensor.ndim > 1 and min(tensor.shape[-2:]) > 1) else 1
    energy = np.square(tensor).sum(axis=tuple(range(-axes, 0)))
    index: list[int | slice] = [int(k) for k in np.unravel_index(energy.argmax(), energy.shape)]
    if peak := abs(tensor[*index]).max():
        index += [slice(max(used.min() - 1, 0), used.max() + 2) for used in np.nonzero(tensor[*index])]
    shown = tensor[*index] / (peak or 1)
    where = [
        f"{k.start}:{min(k.stop, n)}" if isinstance(k, slice) else str(k)
        for k, n in zip(index, tensor.shape, strict=False)
    ]
    caption = f"[{', '.join(where)}] ±{peak:.2g}" if peak else "zero"
    if axes == 1:
        return Picture("", " ".join(f"{k},{-y:.2f} {k + 1},{-y:.2f}" for k, y in enumerate(shown)), len(shown), caption)
    file = io.BytesIO()
    imsave(file, shown, vmin=-1, vmax=1, cmap="RdBu_r", format="png", metadata={"Software": "lemmata"})
    return Picture("data:image/png;base64," + base64.b64encode(file.getvalue()).decode(), "", 0, caption)


def render(found: Inspection, model: str, notes: Sequence[str]) -> str:
    # Without a batch axis, only the layers tell an image from a few signals.
    planar = any(operation.endswith("2d") for stage in found.stages for operation in stage.operations)
    return (
        environment()
        .get_template("inspection.html")
        .render(
            found=found,
            model=PurePath(model).name,  # the page is for sending, so it names no folder
            notes=notes,
            inspection=inspection,
            picture=lambda tensor: _picture(tensor, planar=planar and tensor.ndim > 2),
        )
    )
