"""Slips of a bracket: the same operations and operands, done in another order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from lemmata.audit.diagnosis.edits.core import (
    Variant,
    inside,
    is_number,
    slots,
    with_part,
    written,
)
from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.node import Node, Op

LONGEST_MOVE = 4  # in operations
SUMS, PRODUCTS = (Op.ADD, Op.SUB), (Op.MUL, Op.DIV, Op.NEG)
BINARY = (*SUMS, Op.MUL, Op.DIV, Op.MATMUL, Op.POW)
_OPPOSITE = {Op.ADD: Op.SUB, Op.SUB: Op.ADD, Op.MUL: Op.DIV, Op.DIV: Op.MUL}
Path = list[tuple[Node, int]]  # operations, each with the position of the part that holds the next


def variants(node: Node) -> Iterator[Variant]:
    if not is_number(node):
        return
    yield from _of_one(node)
    if node.op in _OPPOSITE and (left := node.args[0]).op in (node.op, _OPPOSITE[node.op]):
        # The last two terms or factors of a longer chain stand together on the page, though not in the graph.
        op = node.op if left.op in (Op.ADD, Op.MUL) else _OPPOSITE[node.op]
        if (pair := make(op, left.args[1], node.args[1])).op is op:
            yield from ((each + 0.25, partial(_after, left, build)) for each, build in _of_one(pair))


def _after(left: Node, build: Callable[[], Node]) -> Node:
    return with_part(left, 1, build())


def _of_one(node: Node) -> Iterator[Variant]:
    for k in slots(node):
        yield from _moves([(node, k)])
    parts = inside(node)
    if node.op in BINARY and _is_function(parts[0]) and _others(parts[0]) == _others(parts[1]):
        yield 0.5, lambda: nested([(parts[0], 0)], make(node.op, inside(parts[0])[0], inside(parts[1])[0]))
    if _is_function(node) and parts[0].op in BINARY:
        yield 1.75, lambda: make(parts[0].op, *(nested([(node, 0)], x) for x in parts[0].args))


def _is_function(node: Node) -> bool:
    """Of its first part, as a square or an inverse is."""
    parts = written(node)
    return slots(node)[:1] == [0] and bool(parts) and all(x.op is Op.CONST for x in parts[1:]) and node.op not in SUMS


def _others(node: Node) -> tuple[object, ...]:
    return node.op, node.key, *written(node)[1:]


def _moves(path: Path) -> Iterator[Variant]:
    """Along the path, the outermost operation done first, or the innermost one done last."""
    (first, start), (last, end) = path[0], path[-1]
    node = inside(last)[end]
    for k in slots(node) if len(path) <= LONGEST_MOVE and inside(node) == written(node) else ():
        longer, term = [*path, (node, k)], inside(node)[k]
        if len(path) > 1 and (last.op not in BINARY or (node.op in BINARY and k != end)):
            continue
        if term.op is not Op.CONST or node.op is Op.SUB:
            # Between binary operations, a bracket that is merely moved keeps the order of the operands.
            reorders = first.op in BINARY and node.op in BINARY and start == k
            likelihood = 1.25 + reorders + (len(path) > 1) / 2
            yield likelihood, partial(nested, [*longer[1:], longer[0]], term)
            yield from [(likelihood, partial(nested, [longer[-1], *path], term))] * (len(path) > 1)
        yield from _moves(longer)


def nested(path: Path, term: Node) -> Node:
    """The operations of the path, around this term."""
    for node, k in reversed(path):
        if len(term.shape) != len(inside(node)[k].shape) and node.key:
            raise SpecError("a defined operation takes operands of one kind")
        term = with_part(node, k, term)
    return term
