"""The functions and sets of a witness in a script: their definitions, and the tests of their classes."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from flint import ctx

from lemmata.audit.results import Json
from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Kind, Node, Op, is_unknown_function, unwrap, walk
from lemmata.report import program
from lemmata.report.program import literal, zeros
from lemmata.report.source import Code, Source, Writer, comment
from lemmata.symbolic.kernel.evaluate.exact import Exact, nested
from lemmata.symbolic.kernel.evaluate.functions import with_formulas
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.linalg import has_balls
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point, write
from lemmata.symbolic.kernel.evaluate.tables import Table

_OF_A_FORMULA = {
    "strongly_convex": "is_convex({f}, {c}, {model})",
    "smooth_above": "is_convex(lambda _: -{f:atom}(_), -{c:atom}, {model})",
    "lipschitz_continuous": "is_lipschitz({f}, {c}, {model})",
}
_OF_A_TABLE = (*_OF_A_FORMULA, "differentiable", "monotone", "cocoercive", "prox", "subgradient", "minimizes")


def asserts_only(node: Node) -> bool:
    """Whether no quantifier over the reals is denied in it. A script may confirm one by samples, or from a table."""
    return not any(part.op is Op.NOT and has_quantifier(part) for part in walk([node]))


def has_quantifier(node: Node) -> bool:
    return any(part.op is Op.FORALL_REAL for part in walk([node]))


class Functions:
    """Those of one point."""

    def __init__(self, point: Point) -> None:
        self.point = point
        self.members = {name: f if isinstance(f, list) else [f] for name, f in point.functions.items()}
        self.formulas = [f for members in self.members.values() for f in members if isinstance(f, Node)]

    def define(self, source: Source, leaf: Node, stored: Json) -> None:
        lines, name, given = source.top.lines, source.name(leaf.name), stored["functions"][leaf.name]
        source.variables[leaf] = name
        names = [source.name(f"{name}_{i}") for i in range(len(given))] if leaf.data.counted else [name]
        for member, f, written in zip(
            names, self.members[leaf.name], given if leaf.data.counted else [given], strict=True
        ):
            if isinstance(f, Node):
                lines += [comment(f"The projection onto {f!r}")] * leaf.data.is_set
                source.function(f, unwrap(f).args[0], unwrap(f).body, member)
            else:
                lines += _table(member, written)
        lines += [f"{name} = [{', '.join(names)}]"] * leaf.data.counted

    def minimisers(self, roots: Sequence[Node]) -> list[str]:
        """The line that offers the script the minimisers that the kernel finds, if it needs them."""
        asked = [node for node in walk(roots) if node.op is Op.ARGMIN and not self.has_table(node)]
        exact = _Minimising(self.point, algebraic=True)
        exact.found = []
        for root in (root for root in roots if not set(asked).isdisjoint(walk([root]))):
            with contextlib.suppress(LimitError), ctx.workprec(256):
                exact.value(with_formulas(root, self.point))
        found = dict.fromkeys(literal(write(x), np.ndim(x)) for x in exact.found)
        return [f"minimisers = [{', '.join(found)}]  # each is checked where it is used"] * bool(asked)

    def has_table(self, node: Node) -> bool:
        """Whether one of the functions that the node is applied to rests on a table."""
        parts = walk(arg for arg in node.args if arg.kind is Kind.FUNCTION)
        return any(isinstance(f, Table) for x in parts if x.op is Op.FUNCTION for f in self.members[x.name])

    def writer(self, node: Node) -> Writer:
        if (node.key in _OF_A_TABLE or node.op in (Op.CALL, Op.DIFFERENTIABLE, Op.ARGMIN)) and self.has_table(node):
            return _from_tables
        if node.key in _OF_A_FORMULA:
            return _class_of_a_formula
        return self._for_all if node.op is Op.FORALL_REAL else program.writer(node)

    def _for_all(self, source: Source, node: Node) -> Code | None:
        if any(self.has_table(part) and part.loose for part in walk([node.body])):
            return None
        variables = [binder.bound[0] for binder in nested(node)]
        body, models = source.inside(variables, nested(node)[-1].body), (zeros(source, x).text for x in variables)
        return Code(f"for_all(lambda {', '.join(map(source.bind, variables))}: {body}, {', '.join(models)})")


class _Minimising(Exact):
    found: list[Value]

    def of_functions(self, node: Node, *args: Value) -> Value:
        value = super().of_functions(node, *args)
        if node.op is Op.ARGMIN and not isinstance(value, Missing) and not has_balls(value):
            self.found.append(value)
        return value


def _table(name: str, table: Json) -> list[str]:
    def cell(value: Any) -> str:
        return literal(value, np.ndim(value))

    if "values" not in table:
        return [f"{name} = Hull([{', '.join(map(cell, table['points']))}])"]
    columns = [key for key in ("points", "values", "gradients") if key in table]
    rows = (f"    ({', '.join(map(cell, row))})," for row in zip(*map(table.get, columns), strict=True))
    bounds = "".join(f", {key}={cell(table[key])}" for key in ("lower", "upper") if key in table)
    kind = "FunctionTable" if "gradients" in table else "OperatorTable"
    return [f"{name} = {kind}({name!r}, [  # {', '.join(key[:-1] for key in columns)}", *rows, f"]{bounds})"]


def _class_of_a_formula(source: Source, node: Node) -> Code:
    f, c = map(source.code, node.args[1:])
    return Code(_OF_A_FORMULA[node.key].format(f=f, c=c, model=zeros(source, node.args[1])))


def _from_tables(source: Source, node: Node) -> Code | None:
    """What the kernel reads off a table, and nothing else."""
    operands = node.args[1:] if node.key else node.args
    if node.key in ("subgradient", "minimizes"):
        return _optimality(source, node.key, *operands)
    if not is_unknown_function(operands[0]):
        return None
    f, *others = (source.code(each).text for each in operands if each.key != "space")
    if node.key:
        return Code(f"{f}.{node.key}({', '.join(others)})")
    if node.op is Op.ARGMIN:
        return Code(f"least_row({', '.join([f, *others])})")
    if node.data > 1:
        return None
    return Code(f"{f}.differentiable()" if node.op is Op.DIFFERENTIABLE else f"{f}{'.grad' * node.data}({others[0]})")


def _optimality(source: Source, key: str, first: Node, f: Node, last: Node) -> Code | None:
    x = make(Op.VAR, *f.shape, data="")
    try:
        terms = list(_terms(instantiate(f, x), x, ONE)) if f.op is Op.LAMBDA else [(ONE, f)]
    except LookupError:
        return None
    listed = f"[{', '.join(f'({source.code(c)}, {source.code(table)})' for c, table in terms)}]"
    if key == "subgradient":
        return Code(f'any(holds(_, "==", {source.code(first)}) for _ in subgradients({listed}, {source.code(last)}))')
    over = "" if last.key == "space" else f", {source.code(last)}"
    return Code(f"is_minimiser({source.code(first)}, {listed}{over})")


def _terms(body: Node, x: Node, weight: Node) -> Iterator[tuple[Node, Node]]:
    """A sum of multiples of functions at x, as weights and functions. Raises `LookupError` if it is no such sum."""
    op, args = (body := unwrap(body)).op, body.args
    moving = [x in walk([arg]) for arg in args]
    if op is Op.CALL and not body.data and args[1] is x and not moving[0]:
        yield weight, args[0]
    elif op is Op.ADD:
        yield from (term for arg in args for term in _terms(arg, x, weight))
    elif (op is Op.MUL and moving.count(True) == 1) or (op is Op.DIV and moving == [True, False]):
        yield from _terms(args[moving[1]], x, make(op, weight, args[moving[0]]))
    elif body is x or any(moving):
        raise LookupError
