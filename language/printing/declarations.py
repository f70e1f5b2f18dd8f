"""What the unknowns of a statement range over, as LaTeX and as text."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.language.core.construct import describe, dimension
from lemmata.language.core.digits import digits
from lemmata.language.core.expr import Expr
from lemmata.language.core.laws import UNKNOWN
from lemmata.language.core.names import complex_name, declared_as, depends_on, whole_name
from lemmata.language.core.node import Node, Op
from lemmata.language.printing.latex import latex, lengths, space, subscripted
from lemmata.language.printing.laws import Variable, law_latex, law_text
from lemmata.language.printing.symbols import symbol
from lemmata.language.statement import Statement


def variables_of(statement: Statement) -> list[Node]:
    """The variables as the spec made them: a complex one whole, and a vector of indices with its range.

    A constant is none of them.
    """
    made = {part: node for node in statement.nodes if complex_name(node) for part in node.args}
    made |= {declared_as(node): node for node in statement.nodes if node.key == "indices"}
    constants = {constant.args[0] for constant in statement.constants}
    found = dict.fromkeys(made.get(x, x) for x in statement.variables if x not in constants)
    return sorted(found, key=lambda x: complex_name(x) or declared_as(x).name)


def dependencies(constant: Node, statement: Statement) -> list[str]:
    """The names of the statement's unknowns that a constant may depend on."""
    names = (leaf.name for leaf in statement.leaves if leaf.name in depends_on(constant))
    return list(dict.fromkeys(whole_name(name) or name for name in names))


def is_signed(leaf: Node) -> bool:
    """Whether it is an integer that may be negative, and so no size."""
    return leaf.op is Op.SIZE and (leaf.data.min is None or leaf.data.min < 0)


def _last_index(indices: Node) -> Node:
    return dimension((Expr(indices.args[2]) - 1).node)


def _bounds(size: Node, name: str, at_most: str, at_least: str) -> list[str]:
    least, most = size.data.min, size.data.max
    if least is None:
        return [] if most is None else [f"{name} {at_most} {digits(most)}"]
    return [
        f"{name} {at_least} {digits(least)}"
        if most is None
        else f"{digits(least)} {at_most} {name} {at_most} {digits(most)}"
    ]


def declaration(leaf: Node) -> str:
    """What a size, a variable or a function ranges over."""
    if leaf.op is Op.COMPLEX:
        return rf"{latex(leaf)} \in {space(leaf.shape, 'C')}"
    if leaf.key == "indices":
        return rf"{latex(leaf)} \in \{{0, \ldots, {latex(_last_index(leaf))}\}}^{{{latex(leaf.shape[0])}}}"
    name = symbol(leaf.name)
    if leaf.op is Op.SIZE:
        return r",\ ".join([rf"{name} \in \mathbb{{Z}}"] * is_signed(leaf) + _bounds(leaf, name, r"\le", r"\ge"))
    if leaf.op is Op.FUNCTION:
        if leaf.data.is_set:
            return rf"\emptyset \ne {name} \subseteq {space(leaf.shape)}\ \text{{closed and convex}}"
        arrow = rf"{space(leaf.shape)} \to {space(leaf.args[leaf.data.counted + leaf.data.axes :])}"
        if leaf.data.counted:
            return rf"{subscripted(name, 'i')} : {arrow}\ \text{{for}}\ 0 \le i < {latex(leaf.args[0])}"
        return f"{name} : {arrow}"
    return rf"{name} \in {space(leaf.shape)}"


def declaration_text(leaf: Node) -> str:
    if leaf.op is Op.COMPLEX:
        return f"{leaf!r} in {_space_text(leaf.shape, 'C')}"
    if leaf.key == "indices":
        return f"{leaf!r} in {_space_text(leaf.shape, f'{{0, ..., {_last_index(leaf)!r}}}')}"
    if leaf.op is Op.SIZE:
        return ", ".join([f"{leaf.name} in Z"] * is_signed(leaf) + _bounds(leaf, leaf.name, "<=", ">="))
    if leaf.op is Op.FUNCTION:
        _, is_set, counted, axes = leaf.data
        if is_set:
            return f"{leaf.name} (closed and convex in {_space_text(leaf.shape)}, not empty)"
        count = f"{leaf.args[0]!r} functions, " if counted else ""
        return f"{leaf.name} ({count}{_space_text(leaf.shape)} -> {_space_text(leaf.args[counted + axes :])})"
    return f"{leaf.name} ({describe(leaf.shape).removeprefix('a ').replace('vector of ', '')})"


def _space_text(shape: Sequence[Node], field: str = "R") -> str:
    if len(shape) > 1:
        return f"{field}^({describe(tuple(shape))})"
    return field + "".join(f"^({n!r})" if n.args else f"^{n!r}" for n in shape)


def distribution(variable: Variable) -> str:
    """The law of a random variable."""
    name, law = symbol(variable.name), law_latex(variable.family, [*map(latex, variable.parameters)])
    if variable.of:
        law = rf"\text{{the law of}}\ {symbol(variable.of)}"
    elif variable.family in UNKNOWN:
        law = rf"{law.removesuffix('}')} on}}\ {space(variable.shape)}"
    if not variable.copies:
        return rf"{name} \sim {law}"
    return rf"{subscripted(name, variable.indices)} \sim {law},\ {lengths(variable.copies)}\ \text{{independent draws}}"


def distribution_text(variable: Variable) -> str:
    unknown = {"symmetric": "any symmetric law", "any": "any law"}.get(variable.family)
    law = f"the law of {variable.of}" if variable.of else unknown
    law = law or law_text(variable.family, [*map(repr, variable.parameters)])
    if not variable.copies:
        return f"{variable.name} ~ {law}"
    return f"{variable.name}[{variable.indices}] ~ {law}, {' × '.join(map(repr, variable.copies))} independent draws"
