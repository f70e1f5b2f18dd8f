"""Slips of one symbol: a sign, an index, a constant, a transpose, a variable, the order of two factors."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from lemmata.audit.diagnosis.edits import complexes
from lemmata.audit.diagnosis.edits.complexes import operation_of
from lemmata.audit.diagnosis.edits.core import (
    Edit,
    Variant,
    edits_by,
    inside,
    is_comparison,
    names_of,
    places,
    slots,
    with_part,
    with_parts,
    written,
)
from lemmata.language.core.construct import const, make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import DEFINED, Expr
from lemmata.language.core.names import complex_name
from lemmata.language.core.node import (
    Kind,
    Node,
    Op,
    unwrap,
    walk,
)
from lemmata.language.statement import Statement

_TWINS = [("sigma_min", "sigma_max"), ("lambda_min", "lambda_max"), ("psd", "pd")]
_TWINS += [("sigmoid", "tanh"), ("sigmoid", "softplus")]


def _possible(variants: Iterator[tuple[int, Node]]) -> Iterator[tuple[int, Node]]:
    """Those before the first that the language refuses, as it does an order between complex numbers."""
    with contextlib.suppress(SpecError):
        yield from variants


def edits(statement: Statement) -> list[Edit]:
    """All such edits of the conclusion."""
    return list(edits_by(variants, places(statement.then), names_of(statement)))


def variants(node: Node, names: list[Node]) -> Iterator[Variant]:
    """Changes to the operation itself, and to one of its parts at this place alone."""
    parts, neighbours = list(inside(node)), [*names, *indices_in(node)]
    yield from ((likelihood, partial(_itself, new)) for likelihood, new in _possible(_of_operation(node, parts)))
    for k in slots(node):
        yield from ((each, partial(with_part, node, k, new)) for each, new in in_place_of(parts[k], node, neighbours))
    counts = node.static and not node.loose and node.kind is Kind.INTEGER  # its negative would only empty a range
    ordered = node.op in (Op.MATMUL, Op.SUB, Op.DIV) or operation_of(node) in ("kron", "outer")
    if len(parts) == 2 and ordered and not counts:
        yield 0, partial(with_parts, node, parts[::-1])


def indices_in(node: Node) -> list[Node]:
    """The bound variables that it uses and does not bind."""
    return [n for n in walk([node], inside) if n.op is Op.BOUND and n.data.level in node.loose] if node.loose else []


def in_place_of(part: Node, parent: Node, neighbours: list[Node]) -> Iterator[tuple[int, Node]]:
    return _possible(_of_part(part, parent, neighbours))


def _itself(node: Node) -> Node:
    return node


def _of_operation(node: Node, parts: list[Node]) -> Iterator[tuple[int, Node]]:
    key = operation_of(node)
    if is_comparison(node):
        left, right = map(Expr, parts)
        relations = [left <= right, left >= right, *([left < right, left > right, left == right] * bool(node.loose))]
        yield from ((0, relation.node) for relation in relations)
    elif node.op in (Op.ADD, Op.SUB):
        yield 0, make(Op.SUB if node.op is Op.ADD else Op.ADD, *parts)
    elif node.op in (Op.MUL, Op.DIV):
        yield 1, make(Op.DIV if node.op is Op.MUL else Op.MUL, *parts)
    elif node.op is Op.MATMUL and parts[0].op is Op.MATMUL:
        yield 0, make(Op.MATMUL, make(Op.MATMUL, parts[0].args[0], parts[1]), parts[0].args[1])
    elif node.op is Op.INDEX and parts[0].op is Op.INDEX:
        yield 0, make(Op.INDEX, make(Op.INDEX, parts[0].args[0], parts[1]), parts[0].args[1])
    elif node.op is Op.OR and node.static:
        for k, (first, last) in enumerate(itertools.pairwise(parts)):
            if first.op is last.op is Op.EQ and first.args[0] is last.args[0]:  # {a, b} for {a, ..., b}
                i, low, high = map(Expr, (first.args[0], first.args[1], last.args[1]))
                yield 1, make(Op.OR, *parts[:k], ((i >= low) & (i <= high)).node, *parts[k + 2 :])
    elif node.op is Op.MAXIMUM:
        yield 1, DEFINED["minimum"](*map(Expr, parts)).node
    elif node.key == "minimum":
        yield 1, make(Op.MAXIMUM, *parts)
    elif key == "mean":
        yield 0, DEFINED["total"](*map(Expr, parts)).node
    elif node.key == "logdet":
        yield 1, make(Op.DET, *parts)
    for pair in _TWINS:
        if key in pair:
            yield 0, DEFINED[pair[pair[0] == key]](*map(Expr, parts)).node


def _of_part(part: Node, parent: Node, neighbours: list[Node]) -> Iterator[tuple[int, Node]]:
    x = Expr(part)
    terms: list[tuple[int, Any]] = []
    if part.op is Op.CONST:
        c = Fraction(part.data)
        values = [(0, c + 1), (0, c - 1), (1, 2 * c), (1, c / 2)]
        if c > 0:  # a denominator off by one, or a fraction upside down
            values += [(1, 1 / below) for below in (1 / c + 1, 1 / c - 1) if below > 0 and c.numerator == 1]
            values.append((1, 1 / c))
        values += [] if parent.op in (Op.ADD, Op.SUB) else [(0, -c)]
        # A factor or an exponent of 0 would only delete the claim.
        keep = (item for item in values if item[1] or parent.op not in (Op.MUL, Op.POW, Op.DIV))
        yield from ((likelihood, const(value)) for likelihood, value in keep)
        return
    if complexes.is_literal(part):
        yield from complexes.literals_near(part)
        return
    yield from ((likelihood, term.node) for likelihood, term in complexes.slips_in(part, parent))
    if is_comparison(parent):
        terms += complexes.normalisations(part, parent)
    if part.op in (Op.NEG, Op.TRANSPOSE, Op.INV) or operation_of(part) in ("abs", "sqrt", "flip"):
        yield 0, written(part)[0]
    if part.op in (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW):
        left, right = part.args
        yield (0 if right.op is Op.CONST else 2), left
        if part.op in (Op.ADD, Op.MUL):
            yield (0 if left.op is Op.CONST else 2), right
    if part.static and part.kind is Kind.INTEGER and not part.shape and parent.op not in (Op.ADD, Op.SUB):
        terms += [(1, x + 1), (1, x - 1)]
    elif is_comparison(parent) and not part.shape:
        terms += [(3, x + 1), (3, x - 1)]
    if x.ndim == 2 and part.op is not Op.TRANSPOSE and parent.op is not Op.TRANSPOSE:
        terms.append((0, x.T))
    if is_comparison(parent) or parent.op in (Op.ADD, Op.SUB) or not part.static:
        near_the_top = 1 if is_comparison(parent) or parent.op in (Op.ADD, Op.SUB) else 3
        if not (part.static and parent.static and parent.loose):
            terms += [(near_the_top, -x), (near_the_top + 1, 2 * x), (near_the_top + 1, x / 2)]
            terms += [] if part.shape else [(3, x**2), (3, abs(x))]
    yield from ((likelihood, term.node) for likelihood, term in terms)
    if part in neighbours:
        alike = (other for other in neighbours if len(other.shape) == x.ndim and other.static == part.static)
        # Of several names for one thing, the most like this one.
        distinct = {unwrap(other): other for other in sorted(alike, key=lambda other: _family(other) == _family(part))}
        distinct.pop(unwrap(part), None)
        yield from ((1 if _family(other) == _family(part) else 2, other) for other in distinct.values())


def _family(node: Node) -> str:
    """A name without its number: ξ² and ξ¹ are likelier to be confused than ξ² and W."""
    name = node.data.latex if node.op is Op.NAMED else complex_name(node) or node.name
    return "".join(letter for letter in name if not letter.isdigit())
