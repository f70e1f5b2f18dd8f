"""The functions and sets of a witness, as lines of a report."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from lemmata.audit.results import Json
from lemmata.language.core.flat import load
from lemmata.language.core.node import Op
from lemmata.language.printing.latex import latex
from lemmata.language.printing.symbols import symbol
from lemmata.report.values import MOST_ENTRIES, Formula, Tabular, formula, shape_of

WIDEST_TABLE = 90  # characters; a wider one is set as a line for each point

Line = list[str | Formula]


def members(witness: Json) -> Iterator[tuple[Formula, Any]]:
    """The name and the stored form of each function and set, and of each member of a family."""
    for name, written in witness.get("functions", {}).items():
        if isinstance(written, list):
            yield from ((Formula(f"{{{symbol(name)}}}_{{{i}}}", f"{name}[{i}]"), f) for i, f in enumerate(written))
        else:
            yield Formula(symbol(name), name), written


def lines(witness: Json) -> Iterator[Line]:
    for name, written in members(witness):
        if "expression" in written:
            yield [_formula(name, written)]
        elif "values" in written:
            yield from _table(name, written)
        else:
            corners = [part for point in written["points"] for part in (", ", formula(point))]
            yield [name, " is the convex hull of ", *corners[1:]]


def _formula(name: Formula, written: Json) -> Formula:
    [node] = load(written["expression"])
    if node.op is not Op.LAMBDA:
        return Formula(f"{name.latex} = {latex(node)}", f"{name.text} = {node!r}")
    x = node.bound[0].name
    return Formula(f"{name.latex}({symbol(x)}) = {latex(node.body)}", f"{name.text}({x}) = {node.body!r}")


def _table(name: Formula, table: Json) -> Iterator[Line]:
    count = len(table["points"])
    through = f" through these {count} points" if count > 1 else " through this point"
    yield [name, " is ", *_class(table), f"{through}; one exists by {table['theorem']}:"]
    heads = {"points": Formula(r"\text{point}", "point"), "values": Formula(r"\text{value}", "value")}
    if "gradients" in table:
        word = "gradient" if "upper" in table else "subgradient"
        heads["gradients"] = Formula(rf"\text{{{word}}}", word)
    if count * max(shape_of(table["points"])[1:], default=1) > MOST_ENTRIES:
        yield ["(see the JSON report)"]
        return
    rows = [[*heads.values()], *([formula(table[key][k]) for key in heads] for k in range(count))]
    widths = [max(len(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    if sum(widths) > WIDEST_TABLE:
        for point, *cells in rows[1:]:
            named = zip(rows[0][1:], cells, strict=True)
            yield ["at ", point, *(part for head, cell in named for part in (f", {head.text} ", cell))]
        return
    head, *body = (" & ".join(f"{{{cell.latex}}}" for cell in row) for row in rows)
    text = ("   ".join(cell.text.ljust(n) for cell, n in zip(row, widths, strict=True)).rstrip() for row in rows)
    body[0] = rf"\hline {body[0]}"
    source = r" \\ ".join([head, *body])
    yield [Tabular(rf"\begin{{array}}{{{'l' * len(heads)}}} {source} \end{{array}}", "\n".join(text))]


def _class(table: Json) -> Line:
    """What the table's bounds say of the whole function, in the usual words where there are any."""
    lower, upper = Fraction(table["lower"]), Fraction(table["upper"]) if "upper" in table else None
    if "gradients" not in table:
        assert upper is not None
        if lower in (0, -upper):
            return ["a ", *(_with(upper, "Lipschitz") if lower else _with(1 / upper, "cocoercive")), " operator"]
        rest = _with((upper - lower) / 2, "Lipschitz")
        return ["an operator, ", formula((upper + lower) / 2), " times the identity plus a ", *rest, " one,"]
    smooth: Line = [] if upper is None else [", ", *_with(max(upper, -lower), "smooth")]
    if lower >= 0:
        convex: Line = _with(lower, "strongly convex") if lower else ["convex"]
        return ["a ", *convex, *smooth, " function"]
    if upper == -lower:
        return ["a ", *smooth[1:], " function"]
    most: Line = [] if upper is None else [" and at most ", formula(upper)]
    return ["a function of curvature at least ", formula(lower), *most]


def _with(constant: Fraction, word: str) -> Line:
    number = formula(constant)
    return [Formula(*(f"({each})" for each in number)) if constant.denominator > 1 else number, f"-{word}"]
