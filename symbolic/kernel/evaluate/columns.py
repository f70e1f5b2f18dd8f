"""Evaluates a scalar at many values of its indices at once, a column of values at a time.

It gives what `Interpreter` would, ten times sooner on matrices that are defined entry by entry.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from lemmata.language.core.construct import RING
from lemmata.language.core.limits import check_terms
from lemmata.language.core.node import COMPARISONS, Node, Op, walk
from lemmata.symbolic.kernel.evaluate.compiled import ON_INTS, Compiled, compiled
from lemmata.symbolic.kernel.evaluate.interpreter import Interpreter, Value, whole
from lemmata.symbolic.kernel.evaluate.linalg import array
from lemmata.symbolic.kernel.evaluate.numbers import Missing, Number, Undecided

Column = list[Any]
SHORTEST, LONGEST = 6, 2_000_000

_ON_BOOLS: dict[Op, Callable[..., bool]] = {
    Op.NOT: operator.not_, Op.AND: lambda *parts: all(parts), Op.OR: lambda *parts: any(parts),
}  # fmt: skip
_SCALAR = frozenset({*COMPARISONS, *_ON_BOOLS, Op.NAMED})


def _all_are(kind: type, *columns: Column) -> bool:
    return all(set(map(type, column)) <= {kind} for column in columns)


def _shared(function: Callable[..., Any], *columns: Column) -> Column:
    """A function applied along columns, once for each distinct row, so that equal entries stay one object."""
    keys = list(zip(*(map(id, column) for column in columns), strict=True))
    rows = dict(zip(keys, zip(*columns, strict=True), strict=True))
    results = {key: function(*row) for key, row in rows.items()}
    return list(map(results.__getitem__, keys))


class Columns:
    """The values of scalars along columns of indices. It raises `Missing` if any entry is missing."""

    def __init__(self, interpreter: Interpreter, indices: dict[Node, Column]) -> None:
        self.interpreter, self.indices = interpreter, indices
        self.levels = {index.data.level for index in indices}
        self.length = len(next(iter(indices.values())))
        self.known = dict(indices)
        self.ints = set(indices)  # the columns known to hold Python's ints alone

    def whole(self, *nodes: Node) -> bool:
        return all(node in self.ints or _all_are(int, self.known[node]) for node in nodes)

    def operands(self, node: Node) -> Sequence[Node]:
        if self.levels.isdisjoint(node.loose) or node.requires or node.key == "total":
            return ()
        if node.op is Op.INDEX or (
            (node.op.entrywise or node.op in _SCALAR) and not any(arg.shape for arg in node.args)
        ):
            return node.args
        return ()

    def of(self, root: Node) -> Column:
        for node in walk([root], lambda node: () if node in self.known else self.operands(node)):
            if node not in self.known:
                self.interpreter.budget.spend(1 + self.length // 16)
                self.known[node] = self.apply(node, [self.known[arg] for arg in self.operands(node)])
        return self.known[root]

    def apply(self, node: Node, columns: list[Column]) -> Column:
        op, interpreter = node.op, self.interpreter
        if self.levels.isdisjoint(node.loose):
            value = interpreter.known(node)
            self.ints |= {node} if type(value) is int else set()
            return [value] * self.length
        if not columns:
            if node.shape or node.requires or op not in (Op.CASES, Op.SUM):
                return self.one_by_one(node)
            return self.cases(node) if op is Op.CASES else self.sum(node)
        if op is Op.NAMED:
            return columns[0]
        if op in _ON_BOOLS:
            return list(map(_ON_BOOLS[op], *columns)) if _all_are(bool, *columns) else self.one_by_one(node)
        if op in ON_INTS and self.whole(*node.args) and not (op in (Op.FLOORDIV, Op.MOD) and 0 in columns[1]):
            self.ints |= set() if op in COMPARISONS else {node}
            return list(map(ON_INTS[op], *columns))
        if op is Op.INDEX:
            arrays, positions = columns
            if (
                not self.whole(node.args[1])
                or min(positions) < 0
                or not all(map(operator.lt, positions, map(len, arrays)))
            ):
                return self.one_by_one(node)
            return list(map(operator.getitem, *columns))
        if op in COMPARISONS:
            return self.costly(lambda a, b: interpreter.compare(op, a, b), columns)
        return self.costly(RING.get(op) or interpreter.function(node), columns)

    def costly(self, function: Callable[..., Any], columns: list[Column]) -> Column:
        def counted(*row: Any) -> Any:
            self.interpreter.budget.spend(1)
            return function(*row)

        return _shared(counted, *columns)

    def one_by_one(self, node: Node) -> Column:
        used = [index for index in self.indices if index.data.level in node.loose]

        def at(*values: int) -> Any:
            for index, value in zip(used, values, strict=True):
                self.interpreter.memos[index.data.level] = {index: value}
            return self.interpreter.known(node)

        return _shared(at, *[self.indices[index] for index in used])

    def narrowed(self, rows: list[int], more: dict[Node, Column] | None = None) -> Columns:
        indices = {index: list(map(column.__getitem__, rows)) for index, column in self.indices.items()}
        return Columns(self.interpreter, indices | (more or {}))

    def cases(self, node: Node) -> Column:
        result: Column = [None] * self.length
        left = list(range(self.length))
        for k in range(0, len(node.args), 2):
            last = k == len(node.args) - 1
            truths = [True] * len(left) if last else (self.narrowed(left) if k else self).of(node.args[k])
            if not _all_are(bool, truths):
                raise Undecided("a guard depends on unknowns")
            if chosen := list(itertools.compress(left, truths)):
                for row, value in zip(chosen, self.narrowed(chosen).of(node.args[k if last else k + 1]), strict=True):
                    result[row] = value
            if not (left := list(itertools.compress(left, map(operator.not_, truths)))):
                break
        return result

    def sum(self, node: Node) -> Column:
        firsts, lasts = self.of(node.args[0]), self.of(node.args[1])
        if not self.whole(*node.args[:2]):
            return self.one_by_one(node)
        counts = [max(last - first + 1, 0) for first, last in zip(firsts, lasts, strict=True)]
        if not 0 < sum(counts) <= LONGEST:
            return self.one_by_one(node)
        rows = [row for row, count in enumerate(counts) for _ in range(count)]
        steps = [t for first, count in zip(firsts, counts, strict=True) for t in range(first, first + count)]
        terms = iter(self.narrowed(rows, {node.bound[0]: steps}).of(node.body))
        groups = [[t for t in itertools.islice(terms, count) if type(t) is not int or t] for count in counts]
        return [group[0] if len(group) == 1 else sum(group) for group in groups]


class Columnwise(Interpreter):
    """Uses `Columns` where it can, and goes entry by entry where that raises."""

    def along(self, ranges: dict[Node, range], body: Node) -> Column | None:
        """The body at every combination of the indices, the last changing fastest."""
        if body.shape or not SHORTEST <= math.prod(max(r.stop - r.start, 0) for r in ranges.values()) <= LONGEST:
            return None
        combinations = zip(*itertools.product(*ranges.values()), strict=True)
        try:
            return Columns(self, dict(zip(ranges, map(list, combinations), strict=True))).of(body)
        except Missing:
            return None

    def terms(self, binder: Node, first: Number, last: Number) -> Iterable[Value]:
        [index], body, values = binder.bound, binder.body, range(whole(first), whole(last) + 1)
        check_terms(values.stop - values.start)
        found = values[SHORTEST - 1 :] and self.along({index: values}, body)
        return found or self.in_turn(index, values, compiled(body))

    def in_turn(self, index: Node, values: range, body: Compiled) -> Iterator[Value]:
        level = index.data.level
        for i in values:
            self.memos[level] = {index: i}
            self.budget.spend(1)
            yield body(self)

    def entries(self, node: Node, n: Number) -> Value:
        shape, ranges, body = self.shape(node), dict[Node, range](), node
        while body.op is Op.ENTRIES and not (ranges and (body.requires or body.args[0] is not body.shape[0])):
            ranges[body.bound[0]], body = range(shape[len(ranges)]), body.body
        found = math.prod(shape) >= SHORTEST and self.along(ranges, body)
        return array(found, shape) if found else super().entries(node, n)
