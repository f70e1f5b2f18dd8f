"""The flat JSON form of expressions: one row a node, children first, each naming its arguments by row."""

from __future__ import annotations

import base64
import copyreg
from collections.abc import Sequence
from typing import Any

from lemmata.language.core.construct import make
from lemmata.language.core.digits import digits, parsed
from lemmata.language.core.node import BoundInfo, FunctionInfo, LawInfo, Name, Node, Op, SizeInfo, Table, walk

Flat = dict[str, list[Any]]

_RECORDS = {
    Op.SIZE: SizeInfo, Op.LAW: LawInfo, Op.COPIES: LawInfo, Op.BOUND: BoundInfo, Op.NAMED: Name,
    Op.FUNCTION: FunctionInfo,
}  # fmt: skip


def dump(roots: Sequence[Node]) -> Flat:
    rows = {node: row for row, node in enumerate(walk(roots))}
    nodes = [[str(node.op), [rows[arg] for arg in node.args], _encode(node)] for node in rows]
    return {"nodes": nodes, "roots": [rows[root] for root in roots]}


def load(flat: Flat) -> list[Node]:
    nodes: list[Node] = []
    for name, args, data in flat["nodes"]:
        op = Op(name)
        nodes.append(make(op, *[nodes[row] for row in args], data=_decode(op, data)))
    return [nodes[row] for row in flat["roots"]]


def _load_one(flat: Flat) -> Node:
    [root] = load(flat)
    return root


copyreg.pickle(Node, lambda node: (_load_one, (dump([node]),)))


def _encode(node: Node) -> Any:
    if node.op is Op.CONST:
        return digits(node.data)
    if node.op is Op.TABLE:
        shape, entries = node.data
        return [
            list(shape),
            base64.b64encode(entries).decode() if isinstance(entries, bytes) else [*map(digits, entries)],
        ]
    return list(node.data) if node.op in _RECORDS else node.data


def _decode(op: Op, data: Any) -> Any:
    if op is Op.CONST:
        return parsed(data)
    if op is Op.TABLE:
        shape, entries = data
        return Table(tuple(shape), base64.b64decode(entries) if isinstance(entries, str) else (*map(parsed, entries),))
    return _RECORDS[op](*data) if op in _RECORDS else data
