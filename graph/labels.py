"""The LaTeX under which a network's parts are displayed."""

from __future__ import annotations

from collections.abc import Hashable

from lemmata.language.core.expr import Expr, name_as
from lemmata.language.core.node import Op
from lemmata.language.printing import symbols


def subscript(node: Hashable) -> str:
    """A node's name, which may be any text, as a subscript."""
    return rf"_{{\mathrm{{{symbols.literal(str(node))}}}}}"


def symbol(term: Expr) -> str:
    """The LaTeX of a variable or a named expression, transposed or not. Anything else has none."""
    node = term.node
    if node.op is Op.TRANSPOSE and node.args[0].op is not Op.TRANSPOSE:
        inner = symbol(Expr(node.args[0]))
        return inner and "{" + inner + r"}^{\top}"
    if node.op is Op.VAR:
        return symbols.symbol(node.name)
    return str(node.data.latex) if node.op is Op.NAMED and not node.key else ""


def function_of(x: Expr | None, label: str, term: Expr, about: str = "") -> Expr:
    """`term` displayed as `label(x)`. Where x has no symbol, a name would hide which x is meant, so there is none."""
    latex = label if x is None else symbol(x) and f"{label}({symbol(x)})"
    return Expr(name_as("", term.node, latex=latex, about=about)) if latex or about else term
