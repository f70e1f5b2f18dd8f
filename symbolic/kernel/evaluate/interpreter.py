"""The meaning of the language at fixed sizes, whatever the scalars are.

A value is a scalar, a NumPy array of scalars, a truth value or `Missing`. An array with an entry missing is missing.
`Exact` supplies numbers as scalars, and `Expansion` rational functions of the variables.
"""

from __future__ import annotations

import functools
import itertools
import math
import operator
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, assert_never

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import check_bits, check_entries, check_terms
from lemmata.language.core.node import BINDS, Kind, Node, Op, walk
from lemmata.symbolic.kernel.evaluate import columns, linalg, numbers
from lemmata.symbolic.kernel.evaluate.linalg import Array, array, flat
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, Missing, NoValue, Number, Undecided

Value: TypeAlias = Any
MOST_STEPS = 5_000_000
WORTH_A_COLUMN = 6


@dataclass(frozen=True, eq=False)
class All:
    """A conjunction whose truth depends on unknowns."""

    parts: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Not:
    part: Any


def conjoin(truths: Iterable[Value]) -> Value:
    """Kleene's strong "and". It reads no further than the first false part."""
    open_parts: list[Value] = []
    missing: list[Missing] = []
    for truth in truths:
        if truth is False:
            return False
        if isinstance(truth, Missing):
            missing.append(truth)
        elif truth is not True:
            open_parts += truth.parts if isinstance(truth, All) else [truth]
    if missing:
        doubts = [part for part in missing if isinstance(part, Undecided)]
        return doubts[0] if doubts else Undecided(missing[0].reason) if open_parts else missing[0]
    return All(tuple(open_parts)) if len(open_parts) > 1 else open_parts[0] if open_parts else True


def negate(truth: Value) -> Value:
    if isinstance(truth, bool):
        return not truth
    return truth if isinstance(truth, Missing) else truth.part if isinstance(truth, Not) else Not(truth)


def entrywise(function: Callable[..., Number], *operands: Value) -> Value:
    for operand in operands:
        if isinstance(operand, np.ndarray):
            columns = [flat(x) if isinstance(x, np.ndarray) else itertools.repeat(x) for x in operands]
            return array(map(function, *columns), operand.shape)
    return function(*operands)


def first_missing(values: Iterable[Value]) -> Missing | None:
    """Why an operation on these has no result, if it has none. Certainty beats doubt."""
    missing = [value for value in values if isinstance(value, Missing)]
    return min(missing, key=lambda value: isinstance(value, Undecided)) if missing else None


def whole(x: Number) -> int:
    if not isinstance(x, RATIONAL):
        raise Undecided("an index or a size is not a known integer")
    return x if isinstance(x, int) else numbers.floor(x)


def _stack(items: Sequence[Value]) -> Array:
    check_entries((len(items), *getattr(items[0], "shape", ())))
    return np.stack(items) if isinstance(items[0], np.ndarray) else array(items, [len(items)])


def _permutation(n: int, t: int) -> Array:
    if not 0 <= t < math.factorial(n):
        raise NoValue("an index is out of range")
    left = list(range(n))
    return array([left.pop(t // math.factorial(k) % (k + 1)) for k in reversed(range(n))], [n])


# Defined operations with a routine that gives what the definition would, sooner. Each gets the node's shape first.
SHORTCUTS: dict[str, Callable[..., Value]] = {
    "eye": lambda shape, n: linalg.identity(shape[0]),
    "zeros": lambda shape, *_: np.zeros(shape, dtype=object)[()],
    "total": lambda shape, x: sum(flat(x)),
}
DEFINITE = ("psd", "pd")  # each interpreter has its own routine for these


@functools.lru_cache(maxsize=1 << 15)
def eager(node: Node) -> Sequence[Node]:
    """What to evaluate before the node, so that only nested choices and binders deepen Python's stack."""
    if node.op in BINDS:
        level = min(variable.data.level for variable in node.bound)
        inside = walk([node.body], lambda n: eager(n) if 0 < n.scope <= level else ())
        fixed = [n for n in inside if n.loose <= node.loose and n.op is not Op.LAW and not n.requires]
        return [arg for arg in node.args[: -1 - BINDS[node.op]] if arg.op is not Op.LAW] + fixed
    if node.op is Op.NAMED:
        operands = [operand for operand in node.args[1:] if operand.kind is not Kind.TRUTH]
        return operands if node.key in SHORTCUTS or node.key in DEFINITE else [*operands, node.args[0]]
    if node.op in (Op.CASES, Op.AND, Op.OR, Op.NEEDS):
        return node.args[:1]
    return () if node.op is Op.UNKNOWN else node.args


class Interpreter(ABC):
    """Evaluates nodes, each once for each value of the bound variables that it uses."""

    def __init__(self, sizes: Mapping[str, int], steps: int = MOST_STEPS) -> None:
        self.sizes = sizes
        self.steps_left = self.steps = steps
        self.memos: defaultdict[int, dict[Node, Value]] = defaultdict(dict)  # by the innermost level used

    @abstractmethod
    def leaf(self, node: Node) -> Value:
        """The value of a variable, of π, or of a size that is not fixed."""

    @abstractmethod
    def function(self, node: Node) -> Callable[..., Number]:
        """The scalar function of DIV, POW, FLOORDIV, MOD, MAXIMUM, MAX, STEP, EXP or LOG."""

    @abstractmethod
    def compare(self, op: Op, left: Number, right: Number) -> Value: ...

    @abstractmethod
    def of_matrix(self, node: Node, matrix: Array) -> Value: ...

    @abstractmethod
    def over_reals(self, node: Node) -> Value:
        """The value of a binder whose variable is real."""

    @abstractmethod
    def definite(self, node: Node, matrix: Array) -> Value:
        """The truth of `psd` or `pd`."""

    def choose(self, guard: Value, chosen: Value, otherwise: Value) -> Value:
        """A choice by a guard that depends on unknowns."""
        raise Undecided("a guard is undecided")

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise LimitError(f"exact evaluation is past the limit of {self.steps:,} steps")

    def value(self, root: Node) -> Value:
        memos, stack = self.memos, [root]
        while stack:
            node = stack[-1]
            if node in memos[node.scope]:
                stack.pop()
                continue
            if unknown := [arg for arg in eager(node) if arg not in memos[arg.scope]]:
                stack += reversed(unknown)
                continue
            try:
                result = self.apply(node)
            except Missing as missing:
                missing.origin = missing.origin or node
                result = missing.with_traceback(None)
            self.spend(1 + result.size // 4 if isinstance(result, np.ndarray) and node.op is not Op.INDEX else 1)
            memos[node.scope][stack.pop()] = result
        return memos[root.scope][root]

    def known(self, node: Node) -> Value:
        """The value, raising if it is missing."""
        result = self.value(node)
        if isinstance(result, Missing):
            raise result
        return result

    def shape(self, node: Node) -> tuple[int, ...]:
        shape = tuple(whole(self.known(n)) for n in node.shape)
        check_entries(shape)
        return shape

    def apply(self, node: Node) -> Value:
        for condition, reason in node.requires:
            if (fits := self.known(condition)) is not True:
                raise NoValue(reason) if fits is False else Undecided(reason)
        op = node.op
        if op in BINDS:
            return self.binder(node)
        if op is Op.CASES:
            return self.cases(node.args)
        if op is Op.AND:
            return conjoin(self.value(part) for part in node.args)
        if op is Op.OR:
            return negate(conjoin(negate(self.value(part)) for part in node.args))
        args = [self.memos[arg.scope][arg] for arg in eager(node)]
        for arg in args:
            if isinstance(arg, Missing):
                return first_missing(args)
        return self.strict(node, args)

    def strict(self, node: Node, args: list[Value]) -> Value:
        """An operation whose arguments all have values."""
        match op := node.op:
            case Op.ADD:
                return entrywise(operator.add, *args)
            case Op.INDEX:
                if not 0 <= whole(args[1]) < len(args[0]):
                    raise NoValue("an index is out of range")
                return args[0][whole(args[1])]
            case Op.MUL:
                return entrywise(operator.mul, *args)
            case Op.SUB:
                return entrywise(operator.sub, *args)
            case Op.NAMED:
                if not (shortcut := SHORTCUTS.get(node.key)):
                    return self.definite(node, *args) if node.key in DEFINITE else args[-1]
                if min(shape := self.shape(node), default=0) < 0:
                    raise NoValue("a dimension is negative")
                return shortcut(shape, *args)
            case Op.EQ | Op.LE | Op.LT:
                if not node.args[0].shape and not node.args[1].shape:
                    return self.compare(op, *args)
                return conjoin(flat(entrywise(lambda a, b: self.compared(op, a, b), *args)))
            case Op.DIV | Op.POW | Op.FLOORDIV | Op.MOD | Op.MAXIMUM | Op.STEP | Op.EXP | Op.LOG:
                return entrywise(self.function(node), *args)
            case Op.NEG:
                return entrywise(operator.neg, *args)
            case Op.NOT:
                return negate(args[0])
            case Op.CONST:
                return numbers.rational(node.data)
            case Op.TABLE:
                return array(map(numbers.rational, node.data.rationals()), node.data.shape)
            case Op.SIZE if node.name in self.sizes:
                return self.sizes[node.name]
            case Op.SIZE | Op.VAR | Op.PI | Op.BOUND:
                return self.leaf(node)
            case Op.STACK:
                return _stack(args)
            case Op.TRANSPOSE:
                return args[0].T
            case Op.MATMUL:
                left, right = args[0] if args[0].ndim == 2 else args[0][None], args[1]
                shape = self.shape(node)
                self.spend(left.size * math.prod(right.shape[1:]) // 256)
                return linalg.product(left, right if right.ndim == 2 else right[:, None]).reshape(shape)[()]
            case Op.PERMUTATION:
                return _permutation(*map(whole, args))
            case Op.DET | Op.INV | Op.PINV | Op.RANK | Op.EXPM | Op.SQRTM | Op.EIGENVALUES:
                self.spend(len(args[0]) ** 3 // 8)
                return self.of_matrix(node, args[0])
            case Op.NEEDS:
                self.check_needs(node)
                return args[0]
            case Op.FIT:
                return args[0]
            case Op.UNKNOWN | Op.MISFIT:
                raise Undecided(node.data)
            case (Op.LAW | Op.RANDOM | Op.CASES | Op.AND | Op.OR | Op.ENTRIES | Op.SUM | Op.PRODUCT | Op.MAX
                  | Op.RECURRENCE | Op.FORALL | Op.FORALL_REAL | Op.EXPECTATION | Op.LIPSCHITZ | Op.GAIN
                  | Op.LINEAR_MAPS | Op.REGION_MAX):  # fmt: skip
                raise AssertionError(f"{op} is not a strict operation")
            case _:
                assert_never(op)

    def compared(self, op: Op, left: Number, right: Number) -> Value:
        """One entry of a comparison. Doubt about it must not hide another entry that is false."""
        try:
            return self.compare(op, left, right)
        except Undecided as doubt:
            return doubt

    def check_needs(self, node: Node) -> None:
        needs = [self.value(need) for need in node.args[1:]]
        if any(need is False for need in needs):
            raise NoValue(node.data)
        if missing := first_missing(needs):
            raise missing

    def cases(self, args: Sequence[Node]) -> Value:
        for k in range(0, len(args) - 1, 2):
            guard = self.known(args[k])
            if guard is True:
                return self.value(args[k + 1])
            if guard is not False:
                return self.choose(guard, self.value(args[k + 1]), self.cases(args[k + 2 :]))
        return self.value(args[-1])

    def at(self, binder: Node, *values: Value) -> Value:
        """A binder's body at these values of its variables."""
        for variable, value in zip(binder.bound, values, strict=True):
            self.memos[variable.data.level] = {variable: value}
        self.spend(1)
        return self.value(binder.body)

    def table(self, node: Node, shape: tuple[int, ...]) -> Array | None:
        """Nested ENTRIES over a scalar, all at once."""
        ranges: dict[Node, range] = {}
        while node.op is Op.ENTRIES and not (ranges and (node.requires or node.args[0] is not node.shape[0])):
            ranges[node.bound[0]], node = range(shape[len(ranges)]), node.body
        if node.shape or not WORTH_A_COLUMN <= math.prod(shape) <= columns.LONGEST:
            return None
        found = columns.along_ranges(self, ranges, node)
        return None if found is None else array(found, shape)

    def terms(self, binder: Node, first: int, last: int) -> Iterable[Value]:
        check_terms(last - first + 1)
        if not binder.body.shape and WORTH_A_COLUMN <= last - first <= columns.LONGEST:
            found = columns.along_ranges(self, {binder.bound[0]: range(first, last + 1)}, binder.body)
            if found is not None:
                return found
        return (self.at(binder, i) for i in range(first, last + 1))

    def binder(self, node: Node) -> Value:
        op = node.op
        if not node.bound[-1].data.integer:
            return self.over_reals(node)
        if op is Op.RECURRENCE:
            states = [self.known(node.args[0])]
            for t in range(1, self.shape(node)[0]):
                states.append(self.at(node, states[-1], t))
                if isinstance(states[-1], Missing):
                    return states[-1]
                check_bits(max(map(numbers.bits, flat(states[-1])), default=0))  # they may double at every step
            return _stack(states)
        shape = tuple(max(n, 0) for n in self.shape(node))  # the terms of an empty range need not fit
        first, last = (0, shape[0] - 1) if op is Op.ENTRIES else (whole(self.known(n)) for n in node.args[:2])
        if op is Op.FORALL:
            return conjoin(self.terms(node, first, last))
        if op is Op.ENTRIES and (table := self.table(node, shape)) is not None:
            return table
        terms = list(self.terms(node, first, last))
        if missing := first_missing(terms):
            return missing
        if op is Op.ENTRIES:
            return _stack(terms) if terms else np.zeros(shape, dtype=object)
        matrices = op is Op.PRODUCT and len(shape) == 2
        if not terms:
            if op is Op.MAX:
                raise NoValue("the extreme of an empty range")
            return linalg.identity(shape[0]) if matrices else np.full(shape, int(op is Op.PRODUCT), dtype=object)[()]
        combine = self.function(node) if op is Op.MAX else operator.add if op is Op.SUM else operator.mul
        total = terms[0]
        for term in terms[1:]:
            total = linalg.product(total, term) if matrices else entrywise(combine, total, term)
        return total
