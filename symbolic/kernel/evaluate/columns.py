"""Evaluates a scalar at many values of its indices at once, a column of values at a time.

It gives what `Interpreter` would, ten times sooner on matrices that are defined entry by entry.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from lemmata.language.core.construct import RING
from lemmata.language.core.limits import check_terms
from lemmata.language.core.node import COMPARISONS, Node, Op, walk
from lemmata.symbolic.kernel.evaluate.compiled import ON_INTS, Compiled, compiled
from lemmata.symbolic.kernel.evaluate.interpreter import Interpreter, Value, ends_long_chain, whole
from lemmata.symbolic.kernel.evaluate.numbers import Missing, Number, Undecided

Column: TypeAlias = Any  # an array of bools, of integers below `_LARGEST` in size, or of any objects
SHORTEST, LONGEST = 6, 2_000_000
_LARGEST = 1 << 31  # so that a product of two fits in 64 bits

_ON_INTS = ON_INTS | {Op.MAXIMUM: np.maximum}
_ON_BOOLS: dict[Op, Callable[..., Column]] = {Op.AND: np.logical_and, Op.OR: np.logical_or}
_SCALAR = frozenset({*COMPARISONS, *_ON_BOOLS, Op.NOT, Op.NAMED})


def _packed(values: Sequence[Any]) -> Column:
    kinds = set(map(type, values))
    small = kinds == {int} and min(values) > -_LARGEST and max(values) < _LARGEST
    return np.fromiter(values, dtype=np.int64 if small else bool if kinds == {bool} else object, count=len(values))


def _all_are(kind: str, *columns: Column) -> bool:
    """NumPy's kind is "i" for integers and "b" for bools."""
    return all(column.dtype.kind == kind for column in columns)


def _shared(function: Callable[..., Any], *columns: Column) -> Column:
    """A function applied along columns, once for each distinct row, so that equal entries stay one object."""
    lists = [column.tolist() for column in columns]
    parts = (map(id, each) if _all_are("O", column) else each for column, each in zip(columns, lists, strict=True))
    keys = list(zip(*parts, strict=True))
    rows = dict(zip(keys, zip(*lists, strict=True), strict=True))
    positions = dict(zip(rows, itertools.count()))
    return _packed([function(*row) for row in rows.values()])[list(map(positions.__getitem__, keys))]


class Columns:
    """The values of scalars along columns of indices. It raises `Missing` if any entry is missing."""

    def __init__(self, interpreter: Interpreter, indices: dict[Node, Column]) -> None:
        self.interpreter, self.indices = interpreter, indices
        self.levels = {index.data.level for index in indices}
        self.length = len(next(iter(indices.values())))
        self.known = dict(indices)

    def operands(self, node: Node) -> Sequence[Node]:
        return () if node in self.known or self.levels.isdisjoint(node.loose) else _operands(node)

    def of(self, root: Node) -> Column:
        for node in walk([root], self.operands):
            if node not in self.known:
                self.interpreter.budget.spend(1 + self.length // 256)
                self.known[node] = self.apply(node, [self.known[arg] for arg in self.operands(node)])
        return self.known[root]

    def apply(self, node: Node, columns: list[Column]) -> Column:
        op, interpreter = node.op, self.interpreter
        if self.levels.isdisjoint(node.loose):
            return _packed([interpreter.known(node)]).repeat(self.length)
        if not columns:
            if node.shape or node.requires or op not in (Op.CASES, Op.SUM):
                return self.one_by_one(node)
            return self.cases(node) if op is Op.CASES else self.sum(node)
        if op is Op.NAMED:
            return columns[0]
        if op in _ON_BOOLS or op is Op.NOT:
            if not _all_are("b", *columns):
                return self.one_by_one(node)
            return np.logical_not(*columns) if op is Op.NOT else functools.reduce(_ON_BOOLS[op], columns)
        if op in _ON_INTS and _all_are("i", *columns) and (op not in (Op.FLOORDIV, Op.MOD) or columns[1].all()):
            found = _ON_INTS[op](*columns)
            return found.astype(object) if op in RING and abs(found).max() >= _LARGEST else found
        interpreter.budget.spend(self.length // 16)
        if op is Op.INDEX:
            arrays, at = (column.tolist() for column in columns)
            if not _all_are("i", columns[1]) or min(at) < 0 or not all(map(operator.lt, at, map(len, arrays))):
                return self.one_by_one(node)
            return _packed(list(map(operator.getitem, arrays, at)))
        if op in COMPARISONS:
            return self.costly(lambda a, b: interpreter.compare(op, a, b), columns)
        function = RING.get(op) or interpreter.function(node)
        if ends_long_chain(node):
            return self.costly(lambda *row: interpreter.shortened(function(*row)), columns)
        return self.costly(function, columns)

    def costly(self, function: Callable[..., Any], columns: list[Column]) -> Column:
        def counted(*row: Any) -> Any:
            self.interpreter.budget.spend(1)
            return function(*row)

        return _shared(counted, *columns)

    def one_by_one(self, node: Node) -> Column:
        self.interpreter.budget.spend(self.length // 16)
        used = [index for index in self.indices if index.data.level in node.loose]

        def at(*values: int) -> Any:
            for index, value in zip(used, values, strict=True):
                self.interpreter.memos[index.data.level] = {index: value}
            return self.interpreter.known(node)

        return _shared(at, *[self.indices[index] for index in used])

    def narrowed(self, rows: Column, more: dict[Node, Column] | None = None) -> Columns:
        return Columns(self.interpreter, {index: each[rows] for index, each in self.indices.items()} | (more or {}))

    def cases(self, node: Node) -> Column:
        left, parts = np.arange(self.length), []
        for k in range(0, len(node.args), 2):
            last = k == len(node.args) - 1
            truths = np.ones(len(left), bool) if last else (self.narrowed(left) if k else self).of(node.args[k])
            if not _all_are("b", truths):
                raise Undecided("a guard depends on unknowns")
            if len(chosen := left[truths]):
                parts.append((chosen, self.narrowed(chosen).of(node.args[k if last else k + 1])))
            if not len(left := left[~truths]):
                break
        kinds = {values.dtype for _, values in parts}
        result = np.empty(self.length, dtype=kinds.pop() if len(kinds) == 1 else object)
        for rows, values in parts:
            result[rows] = values
        return result

    def sum(self, node: Node) -> Column:
        firsts, lasts = self.of(node.args[0]), self.of(node.args[1])
        if not _all_are("i", firsts, lasts) or not 0 < (counts := np.maximum(lasts - firsts + 1, 0)).sum() <= LONGEST:
            return self.one_by_one(node)
        self.interpreter.budget.spend(int(counts.sum()) // 16)
        rows = np.arange(self.length).repeat(counts)
        steps = np.arange(len(rows)) + (firsts + counts - counts.cumsum())[rows]
        terms = iter(self.narrowed(rows, {node.bound[0]: steps}).of(node.body).tolist())
        groups = [[t for t in itertools.islice(terms, n) if type(t) is not int or t] for n in counts.tolist()]
        return _packed([group[0] if len(group) == 1 else sum(group) for group in groups])


@functools.lru_cache(maxsize=1 << 13)
def _operands(node: Node) -> Sequence[Node]:
    """The arguments, if it acts on their columns entry by entry."""
    scalar = (node.op.entrywise or node.op in _SCALAR) and not any(arg.shape for arg in node.args)
    return node.args if (scalar or node.op is Op.INDEX) and not node.requires and node.key != "total" else ()


class Columnwise(Interpreter):
    """Uses `Columns` where it can, and goes entry by entry where that raises."""

    def along(self, ranges: dict[Node, range], body: Node) -> Column | None:
        """The body at every combination of the indices, the last changing fastest."""
        if body.shape or not SHORTEST <= math.prod(max(r.stop - r.start, 0) for r in ranges.values()) <= LONGEST:
            return None
        grid = np.indices([len(each) for each in ranges.values()]).reshape(len(ranges), -1)
        indices = {index: _packed(each)[at] for (index, each), at in zip(ranges.items(), grid, strict=True)}
        try:
            return Columns(self, indices).of(body).astype(object)
        except Missing:
            return None

    def terms(self, binder: Node, first: Number, last: Number) -> Iterable[Value]:
        [index], body, values = binder.bound, binder.body, range(whole(first), whole(last) + 1)
        check_terms(values.stop - values.start)
        found = self.along({index: values}, body) if values[SHORTEST - 1 :] else None
        return self.in_turn(index, values, compiled(body)) if found is None else found.tolist()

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
        found = self.along(ranges, body) if math.prod(shape) >= SHORTEST else None
        return super().entries(node, n) if found is None else found.reshape(shape)
