"""Walks a graph in floats: each node once, within the limits on work and memory."""

from __future__ import annotations

import functools
import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import MOST_ENTRIES, check_entries
from lemmata.language.core.node import BINDS, COMPARISONS, OVER_REGIONS, Kind, Node, Op, walk
from lemmata.numeric.evaluate import operators
from lemmata.numeric.evaluate.backend import NUMPY, Array, Backend
from lemmata.numeric.evaluate.chance import degree
from lemmata.numeric.evaluate.matrices import OF_A_MATRIX, of_matrix
from lemmata.numeric.evaluate.routines import routine_for
from lemmata.numeric.evaluate.scales import cancelled
from lemmata.numeric.evaluate.values import PRIMITIVES, Value, common_lead, either, widen

ROOMY = 1 << 19  # entries in one array, past which a binder takes its range in parts
CALL = 2_000  # the work of one operation, apart from its entries
MOST_WORK = 4_000_000_000  # in one evaluation
MOST_HELD = 5 * MOST_ENTRIES  # entries in all the arrays of one batch

_KERNEL_ONLY = OVER_REGIONS | {Op.FORALL_REAL}
_COSTLY = OF_A_MATRIX | COMPARISONS | {Op.MATMUL, Op.NOT}  # their work is not one step for each entry of the result
_LEAVES = frozenset({Op.CONST, Op.PI, Op.TABLE, Op.SIZE, Op.VAR})


def beyond_floats(node: Node) -> bool:
    gaussian = node.op is Op.EXPECTATION and node.args[0].data.family == "gaussian"
    return node.op in _KERNEL_ONLY or (gaussian and degree(node) == math.inf)


class TooWideError(Exception):
    """The binder whose terms lie along the first of `depth` leading axes must take fewer at a time."""

    def __init__(self, depth: int, factor: float) -> None:
        self.depth, self.factor = depth, factor


@functools.lru_cache(maxsize=1 << 14)
def inputs(node: Node) -> tuple[Node, ...]:
    """What to evaluate before the node, so that only nested choices and binders deepen Python's stack."""
    if node.op in _LEAVES or node.op is Op.UNKNOWN or beyond_floats(node):
        return ()
    if node.op in BINDS:
        levels = {variable.data.level for variable in node.bound}
        inside = walk([node.body], lambda n: () if levels.isdisjoint(n.loose) else inputs(n))
        fixed = [n for n in inside if levels.isdisjoint(n.loose)]
        return (*[arg for arg in node.args[: -1 - BINDS[node.op]] if arg.op is not Op.LAW], *fixed)
    if node.op is Op.NAMED:
        operands = tuple(operand for operand in node.args[1:] if operand.kind is not Kind.TRUTH)
        return operands if routine_for(node) else (*operands, node.args[0])
    if node.op is Op.INDEX and node.args[0].op is Op.INDEX:
        return (*inputs(node.args[0]), node.args[1])
    if node.op is Op.MATMUL and (operator := operators.operator_in(node)):
        return (*operator.operands, *operator.others)
    if node.op is Op.MATMUL and not node.shape and _is_vector_times_matrix(node.args[0]):
        return (*node.args[0].args, node.args[1])
    return node.args[:1] if node.op in (Op.CASES, Op.AND, Op.OR) else node.args


def _is_vector_times_matrix(node: Node) -> bool:
    plain = node.op is Op.MATMUL and not node.requires and not operators.operator_in(node)
    return plain and len(node.args[0].shape) == 1


class _OfOneSize:
    """What batches of one size share."""

    def __init__(self) -> None:
        # A node's latest value, after the indices that it was evaluated at.
        self.static: WeakKeyDictionary[Node, tuple[object, Value]] = WeakKeyDictionary()
        self.numbers: dict[Node, float | None] = {}  # dimensions, and conditions on shapes
        self.shapes: dict[tuple[Node, ...], tuple[int, ...] | None] = {(): ()}


@functools.lru_cache(maxsize=16)
def _shared(sizes: frozenset[tuple[str, int]], backend: Backend) -> _OfOneSize:
    return _OfOneSize()


class Evaluator(ABC):
    """All but the binders."""

    def __init__(
        self,
        sizes: Mapping[str, int],
        values: Mapping[str, Array],
        laws: Mapping[str, tuple[Array, Array]] | None = None,
        backend: Backend = NUMPY,
    ) -> None:
        self.sizes, self.values, self.laws, self.backend, self.xp = sizes, values, laws or {}, backend, backend.xp
        self.samples = max([1, *map(len, values.values()), *(len(part) for law in self.laws.values() for part in law)])
        self.work = 0  # about the flops done; what sizes alone decide is free, so that no cache changes the count
        self._spent = self._held = 0
        self.scaled = True  # whether to track how large the terms were that cancelled, as a slack needs
        shared = _shared(frozenset(sizes.items()), backend)
        self._static, self._numbers, self._shapes = shared.static, shared.numbers, shared.shapes
        # By the innermost level used. None stands for no value at any sample, and perhaps no shape either.
        self._memos: defaultdict[int, dict[Node, Value | None]] = defaultdict(dict)
        self._depths: dict[int, int] = {}  # how many leading axes the variable of each level may have
        self._indices: dict[int, object] = {}  # the values of the index of each level, in a form that compares

    @abstractmethod
    def _binder(self, node: Node, shape: tuple[int, ...]) -> Value | None: ...

    def _or_open(self, proposition: Value | None) -> Value:
        return proposition or Value(self.backend, self.backend.full((1, 2), 0.0), 1)

    def _get(self, root: Node) -> Value | None:
        memos, stack = self._memos, [root]
        while stack:
            node = stack[-1]
            memo = memos[node.scope]
            if node in memo:
                stack.pop()
            elif node.static and (known := self._static.get(node)) and known[0] == self._indices_of(node):
                memo[stack.pop()] = known[1]
            elif unknown := [arg for arg in inputs(node) if arg not in memos[arg.scope]]:
                stack += reversed(unknown)
            else:
                found = memo[stack.pop()] = self._apply(node)
                if node.static and found and math.prod(found.data.shape) <= (ROOMY // 16 if node.loose else ROOMY):
                    self._static[node] = self._indices_of(node), found
        return memos[root.scope][root]

    def _indices_of(self, node: Node) -> list[object]:
        return [self._indices[level] for level in node.loose]

    def _uniform(self, node: Node) -> float | None:
        """A dimension, or the truth of a condition on shapes. If it varies with an index, that binder must loop."""
        if node.loose or node not in self._numbers:
            self._numbers[node] = self._same_everywhere(self._get(node))
        return self._numbers[node]

    def _same_everywhere(self, found: Value | None) -> float | None:
        if found is None:
            return None
        data = found.data[..., 0] if found.rank else found.data
        data = data if found.missing is None else self.xp.where(found.missing, -1.0, data)
        for axis, count in enumerate(data.shape):
            if count > 1 and (data != data[(*[slice(None)] * axis, slice(1))]).any():
                raise TooWideError(data.ndim - axis, math.inf)
        return float(data.reshape(-1)[0])

    def _shape(self, node: Node) -> tuple[int, ...] | None:
        if node.shape in self._shapes:
            return self._shapes[node.shape]
        lengths = [self._uniform(n) for n in node.shape]
        fits = [int(min(n, 1e300)) for n in lengths if n is not None and n >= 0]
        shape = tuple(fits) if len(fits) == len(lengths) else None
        if not any(n.loose for n in node.shape):
            self._shapes[node.shape] = shape
        return shape

    def _reserve(self, node: Node, lead: Sequence[int], shape: Sequence[int], flops: int = 1) -> None:
        """Account for an array before it is made."""
        entries = math.prod(lead) * math.prod(shape)
        if entries > ROOMY or not entries:
            for depth in range(2, len(lead) + 1):
                if entries and lead[-depth] > 1:
                    raise TooWideError(depth, entries / ROOMY)
            check_entries([n for n in lead if n > 1] + list(shape))
        work = CALL + entries * flops
        self._spent += work
        if not node.static:
            self.work += work
            self._held += 0 if node.loose or len(lead) > 1 else entries
        if self._spent > MOST_WORK:
            raise LimitError(f"evaluation in floats is past the limit of {MOST_WORK:,} operations")
        if self._held > MOST_HELD:
            raise LimitError(f"evaluation in floats is past the limit of {MOST_HELD:,} entries held at once")

    def _apply(self, node: Node) -> Value | None:
        op = node.op
        if node.requires and any(self._uniform(condition) != 1 for condition, _ in node.requires):
            return None
        if op is Op.AND or op is Op.OR:
            return self._connect(node)
        if (shape := self._shape(node)) is None or op is Op.UNKNOWN:
            return None
        if op in _LEAVES:
            return self._leaf(node, shape)
        if op is Op.CASES:
            return self._cases(node, shape)
        if op in BINDS:
            return None if beyond_floats(node) else self._binder(node, shape)
        operands: list[Any] = [self._memos[arg.scope][arg] for arg in inputs(node)]
        if None in operands or not (result := self._strict(node, shape, operands)):
            return None
        missing = result.missing
        for operand in operands:
            if operand.missing is not None:
                missing = either(missing, operand.missing)
        if missing is None:
            return result
        if node.kind is Kind.TRUTH:
            return result.like(self.xp.where(missing[..., None], 0.0, result.data))
        marked = result.like(result.data, missing=missing)  # the result may be another node's too
        marked.cancelled = result.cancelled
        return marked

    def _strict(self, node: Node, shape: tuple[int, ...], operands: list[Value]) -> Value | None:
        """An operation on its inputs. The caller marks it as missing where they are."""
        op = node.op
        if op is Op.FIT or op is Op.NEEDS:
            return self._needing(node, operands)
        routine = routine_for(node)
        if op is Op.NAMED and not routine:
            return operands[-1]
        lead = common_lead(operands) if node.loose else (1 if node.static else self.samples,)
        if not routine and op not in _COSTLY:
            self._reserve(node, lead, shape)
            entries = PRIMITIVES[op](node, *operands)
            if 0 in shape and op is not Op.INDEX:  # no entry is divided by 0, whatever the divisor
                entries.missing = None
            return self._with_scale(node, entries, operands)
        read = max([operand.shape for operand in operands], key=math.prod)
        if routine:
            cubic = min(read, default=0) if node.key.startswith(("sigma", "singular", "psd", "pd")) else 0
            self._reserve(node, lead, max(shape, read, key=math.prod), 1 + 8 * cubic)
            filled = 0 not in shape and all(0 not in operand.shape for operand in operands)
            result = routine(node, shape, *operands) if filled else None
            return self._with_scale(node, result, operands) if result else self._get(node.args[0])
        if op in OF_A_MATRIX:
            self._reserve(node, lead, read, 1 + 8 * min(read))
            return of_matrix(node, operands[0])
        if op is Op.MATMUL and (operator := operators.operator_in(node)):
            return self._product(node, operator, lead, shape, operands)
        if op is Op.MATMUL:
            made = sorted(operands[1].shape) if operands[2:] else [*shape, operands[0].shape[-1]]
            self._reserve(node, lead, made[:-1], 1 + made[-1] // 8)
        else:
            self._reserve(node, lead, read)
        return self._with_scale(node, PRIMITIVES[op](node, *operands), operands)

    def _with_scale(self, node: Node, result: Value, operands: list[Value]) -> Value:
        if self.scaled and node.kind is Kind.REAL and result.cancelled is None:
            result.cancelled = cancelled(node, result, operands)
        return result

    def _product(
        self, node: Node, operator: operators.Operator, lead: Sequence[int], shape: Sequence[int], values: list[Value]
    ) -> Value | None:
        weights, x = values[0], values[len(operator.operands)]
        self._reserve(node, lead, max(shape, x.shape, key=math.prod), 1 + math.prod(weights.shape[1:]) // 2)
        factors, result = [weights, x], operators.multiply(operator, values)
        if result is None:
            factors = [found for arg in node.args if (found := self._get(arg))]
            if len(factors) < 2:
                return None
            result = PRIMITIVES[Op.MATMUL](node, *factors)
            result.missing = either(factors[0].missing, factors[1].missing)
        elif operator.key == "eye":
            return x
        return self._with_scale(node, result, factors)

    def _needing(self, node: Node, operands: list[Value]) -> Value:
        result = operands[0].like(operands[0].data)
        result.cancelled = operands[0].cancelled
        for need, found in zip(node.args[1:], operands[1:], strict=True):
            if need.kind is Kind.TRUTH:
                result.missing = either(result.missing, found.anywhere(found.data[..., 0] < 1, 0))
        return result

    def _leaf(self, node: Node, shape: tuple[int, ...]) -> Value:
        if node.op is Op.VAR:
            numbers = self.values[node.name]
        elif node.op is Op.TABLE:
            entries = node.data.entries
            numbers = np.frombuffer(entries, "<f8") if isinstance(entries, bytes) else [*map(_float, entries)]
        elif node.op is Op.SIZE:
            numbers = _float(self.sizes[node.name])
        else:
            numbers = math.pi if node.op is Op.PI else _float(node.data)
        data = self.backend.asarray(numbers)
        return Value(self.backend, data.reshape((len(data) if node.op is Op.VAR else 1, *shape)), len(shape))

    def _connect(self, node: Node) -> Value:
        sign, combine = (1, self.xp.minimum) if node.op is Op.AND else (-1, self.xp.maximum)
        result = Value(self.backend, self.backend.asarray([[sign, 2 * sign]]), 1)
        for part in node.args:
            found = self._or_open(self._get(part))
            self._reserve(node, common_lead([result, found]), (2,))
            result = result.like(combine(result.data, found.data))
            if part.static and (found.data[..., 0] == -sign).all():
                break
        return result

    def _cases(self, node: Node, shape: tuple[int, ...]) -> Value | None:
        """A branch that no sample chooses is not evaluated."""
        xp, args = self.xp, node.args
        pending = missing = self.backend.full((1,), 0.0) == 0
        result: Value | None = None
        for k in range(0, len(args), 2):
            chosen = pending
            if k + 1 < len(args):
                truth = self._or_open(self._get(args[k])).data[..., 0]
                chosen, pending = pending & (truth == 1), pending & (truth == -1)
            if chosen.any() and (branch := self._get(args[min(k + 1, len(args) - 1)])):
                missing = missing & ~(chosen if branch.missing is None else chosen & ~branch.missing)
                earlier, result = result, branch.like(branch.data)
                result.cancelled = branch.cancelled
                if earlier:
                    self._reserve(node, common_lead([earlier, branch, branch.like(chosen, 0)]), shape)
                    result.data = xp.where(widen(chosen, len(shape)), branch.data, earlier.data)
                    if earlier.cancelled is not None or branch.cancelled is not None:
                        result.cancelled = xp.where(chosen, branch.scale, earlier.scale)
            if not pending.any():
                break
        if result:
            result.missing = result.anywhere(missing, 0)
        return result


def _float(number: int | Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
