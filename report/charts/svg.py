"""What all charts share: their size, colours, legends and SVG."""

from __future__ import annotations

import io
import textwrap
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, RED, ORANGE, TEAL, GREEN, GREY = "#4a80d8", "#d2402f", "#d0740f", "#159a9c", "#22924f", "#84878d"
WIDTH = 4.0  # inches, at which the text is still 11 pixels high on a phone
_INK = "#010203"  # stands for the colour of the text around the chart
_LINE, _AXIS_LINE = 48, 26  # characters across a legend, and along the vertical axis
_STYLE: Any = dict.fromkeys(("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), _INK)
_STYLE |= {"svg.fonttype": "none", "svg.hashsalt": "lemmata", "font.size": 9.5, "legend.frameon": False}
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "axes.formatter.useoffset": False}


def printable(text: str, width: int = _LINE) -> str:
    """A user's words in at most two lines, which matplotlib does not read as mathematics."""
    words = "".join(filter(str.isprintable, text))
    return textwrap.fill(words, width, max_lines=2, placeholder="…").replace("$", r"\$")


def label_axes(axes: Axes, across: str, up: str) -> None:
    axes.set_xlabel(printable(across))
    axes.set_ylabel(printable(up, _AXIS_LINE))


def drawn(draw: Callable[[Axes], None], height: float) -> Markup:
    """A chart as SVG. Whatever has a label is listed above the axes, where it covers no data."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser sets the text, in fonts of its own
        figure = Figure(figsize=(WIDTH, height), layout="constrained")
        draw(axes := figure.subplots())
        if listed := {printable(label): mark for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)}:
            columns = max(_LINE // (max(map(len, listed)) + 6), 1)
            rows = -(-len(listed) // columns) + sum(label.count("\n") for label in listed)
            figure.set_figheight(height + 0.2 * rows)
            figure.legend(listed.values(), listed, loc="outside upper center", ncols=columns, columnspacing=1.2)
        svg, unsigned = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", transparent=True, metadata=unsigned)
    return Markup(svg.getvalue()[svg.getvalue().index("<svg") :].replace(_INK, "currentColor"))
