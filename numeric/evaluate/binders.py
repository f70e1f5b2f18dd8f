"""Operations that decide which of their arguments to evaluate, and where: connectives, cases and binders.

The terms of a binder lie along a new first axis, which is then folded.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import check_terms
from lemmata.language.core.node import Node, Op
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.context import Context, TooWideError
from lemmata.numeric.evaluate.limits.forms import is_power
from lemmata.numeric.evaluate.values import MOST_SLACK, Shape, Status, Value, common_lead, either, only, widen

# From the first term and one past the last, to their values and which of them count.
Terms = Callable[[int, int], tuple[Value | None, Array]]
_FEW_FACTORS = 256


def connective(context: Context, node: Node, shape: Shape) -> Value:
    sign, combine = (1, context.xp.minimum) if node.op is Op.AND else (-1, context.xp.maximum)
    result = Value(context.backend, context.backend.asarray([[sign, MOST_SLACK * sign]]), 1)
    for part in node.args:
        found = context.get(part) or context.absent(part)
        context.reserve(node, common_lead([result, found]), (2,))
        result = result.like(combine(result.data, found.data), 1, either(result.missing, found.missing))
        if part.static and (found.data[..., 0] == -sign).all():
            break
    return _settled(result)


def _settled(proposition: Value) -> Value:
    """A missing part does not matter where the others decide."""
    if proposition.missing is not None:
        proposition.missing = only(proposition.missing, proposition.data[..., 0] == 0)
    return proposition


def cases(context: Context, node: Node, shape: Shape) -> Value:
    """A branch that no sample chooses is not evaluated."""
    xp, args, pending, missing = context.xp, node.args, context.backend.everywhere, None
    result: Value | None = None
    for k in range(0, len(args), 2):
        chosen = pending
        if k + 1 < len(args):
            guard = context.get(args[k]) or context.absent(args[k])
            missing = either(missing, only(guard.missing, pending))
            chosen, pending = pending & (guard.data[..., 0] == 1), pending & (guard.data[..., 0] == -1)
        if chosen.any():
            branch = context.get(args[min(k + 1, len(args) - 1)]) or context.absent(node, shape)
            missing = either(missing, only(branch.missing, chosen))
            earlier, result = result, branch.like(branch.data, cancelled=branch.cancelled)
            if earlier:
                context.reserve(node, common_lead([earlier, branch, branch.like(chosen, 0)]), shape)
                result.data = xp.where(widen(chosen, len(shape)), branch.data, earlier.data)
                if earlier.cancelled is not None or branch.cancelled is not None:
                    result.cancelled = xp.where(chosen, branch.scale, earlier.scale)
        if not pending.any():
            break
    return (result or context.absent(node, shape)).marked(missing)


def over_range(context: Context, node: Node, shape: Shape) -> Value | None:
    """A sum, a product, a maximum, a `forall`, or an array of entries."""
    xp, op, outer = context.xp, node.op, context.depth(node)
    if op is Op.ENTRIES:
        context.reserve(node, (1,), shape, 0)
    lo, hi = (
        [context.filled((), n) for n in (0, shape[0] - 1.0)] if op is Op.ENTRIES else map(context.get, node.args[:2])
    )
    if not (lo and hi):
        return None
    unordered = lo.like(hi.data - lo.data)
    unordered.missing = lo.flag(~(unordered.data > -math.inf), 0, Status.OVERFLOW)
    missing = unordered.marked(either(lo.missing, hi.missing)).missing
    least, most = (x.data if missing is None else xp.where(missing > 0, n, x.data) for x, n in ((lo, 0.0), (hi, -1.0)))
    start = xp.min(least, axis=-1, keepdims=True)  # all samples share an index, since a shape may depend on it
    count = max(int(min(float(xp.max(most - start)) + 1, 1e300)), 0)
    ragged = bool((most - least + 1 != count).any())
    if (ragged or count > _FEW_FACTORS) and is_power(node) and (factor := context.get(node.body)):
        return _power(context, node, factor, xp.clip(most - least + 1, min=0.0)).marked(missing)
    check_terms(count)

    def terms(first: int, last: int) -> tuple[Value | None, Array]:
        offset = widen(context.backend.asarray(np.arange(first, last)), outer)
        context.reserve(node, common_lead([lo.like(offset), hi, lo]), ())
        found = context.at(node, outer + 1, lo.like(index := start + offset))
        inside = (least <= index) & (index <= most) if ragged else None
        return (found.finite() if found and op is Op.MAX else found), inside

    result = in_parts(context, node, shape, count, terms, outer)
    if op is Op.FORALL:
        return _settled(result) if missing is None else _settled(result).marked(missing, proposition=True)
    return result.marked(either(missing, lo.flag(most < least) if op is Op.MAX else None))


def _power(context: Context, node: Node, factor: Value, count: Array) -> Value:
    """By repeated squaring, since a series asks for many powers at once, and for very high ones."""
    xp, rank = context.xp, factor.rank
    context.reserve(node, common_lead([factor, factor.like(count, 0)]), factor.shape)
    square, result, missing = factor.data, _neutral(context, Op.PRODUCT, factor.shape), only(factor.missing, count > 0)
    for _ in range(max(int(xp.max(count)).bit_length(), 1)):
        result = xp.where(widen(count % 2 == 1, rank), result @ square if rank == 2 else result * square, result)
        square, count = square @ square if rank == 2 else square * square, xp.floor(count / 2)
    return factor.like(result, rank, missing)


def recurrence(context: Context, node: Node, shape: Shape) -> Value | None:
    check_terms(shape[0])
    state, parts, outer = context.get(node.args[0]), list[Value](), context.depth(node)
    for t in range(shape[0]):
        if t and state:  # without its scale, which would compound from step to step
            state = context.at(node, outer, state.like(state.data, missing=state.missing), context.filled((), t))
        if state is None:
            return None
        if not parts or state.lead != parts[-1].lead:
            context.reserve(node, state.lead, shape)
        context.reserve(node, (1,), ())
        entry = context.xp.expand_dims(state.data, axis=len(state.lead))
        parts.append(state.like(entry, len(shape), state.missing, state.cancelled))
    return _join(Op.ENTRIES, parts)


def in_parts(context: Context, node: Node, shape: Shape, count: int, terms: Terms, outer: int) -> Value:
    """Fold as many terms at a time as fit in memory and share one shape. The result has `outer` leading axes."""
    op = node.op
    each = (2,) if op is Op.FORALL else shape[1:] if op is Op.ENTRIES else shape
    if not count:
        context.reserve(node, (1,), shape)
        return Value(context.backend, _neutral(context, op, shape)[None], len(shape) + (op is Op.FORALL))
    parts: list[Value] = []
    done, width = 0, count
    while done < count:
        width = min(width, count - done)
        try:
            found, inside = terms(done, done + width)
            found = found or context.absent(node, each)
            axes = [found, found.like(widen(context.backend.arange(width), outer), 0)]
            lead = common_lead(axes if inside is None else [*axes, found.like(inside, 0)])
            context.reserve(node, lead, each)
        except TooWideError as wide:
            if wide.depth != outer + 1:
                raise
            if width == 1:
                raise LimitError("one term is too large to hold in floats") from None
            width = max(int(width / wide.factor), 1)
            continue
        if op is Op.ENTRIES and not done:
            context.reserve(node, lead[1:], shape)
        if inside is not None:
            data = context.xp.where(widen(inside, found.rank), found.data, _neutral(context, op, each))
            scale = None if found.cancelled is None else context.xp.where(inside, found.cancelled, 0.0)
            found = found.like(data, None, only(found.missing, inside), scale)
        parts.append(_fold(op, found, outer + 1, width))
        if op is not Op.ENTRIES:
            parts = [_join(op, parts)]
        done += width
    return _join(op, parts)


def _neutral(context: Context, op: Op, shape: Shape) -> Array:
    """What an empty range gives."""
    if op is Op.FORALL:
        return context.backend.asarray([1.0, MOST_SLACK])
    if op is Op.PRODUCT and len(shape) == 2:
        return context.backend.eye(shape[0])
    return context.backend.full(shape, {Op.PRODUCT: 1.0, Op.MAX: -math.inf}.get(op, 0.0))


def _fold(op: Op, terms: Value, depth: int, count: int) -> Value:
    """Fold `count` terms, whose axis is the first of `depth` leading ones."""
    xp, rank = terms.xp, terms.rank

    def spread(array: Array, rank: int = 0) -> Array:
        array = array[(None,) * (depth + rank - array.ndim)]
        return array if len(array) == count else xp.broadcast_to(array, (count, *array.shape[1:]))

    data = spread(terms.data, rank)
    if op is Op.ENTRIES:
        result = terms.like(xp.moveaxis(data, 0, depth - 1), rank + 1)
    elif op is Op.PRODUCT and rank == 2:
        while len(data) > 1:
            even = len(data) // 2 * 2
            data = xp.concat([data[0:even:2] @ data[1:even:2], data[even:]], axis=0)
        result = terms.like(data[0])
    else:
        result = terms.like({Op.PRODUCT: xp.prod, Op.MAX: xp.max, Op.FORALL: xp.min}.get(op, xp.sum)(data, axis=0))
    if terms.missing is not None:
        result.missing = xp.max(spread(terms.missing), axis=0)
    if op in (Op.SUM, Op.EXPECTATION) or (op in (Op.ENTRIES, Op.MAX) and terms.cancelled is not None):
        result.cancelled = xp.max(spread(terms.scale), axis=0)
    return result


def _join(op: Op, parts: Sequence[Value]) -> Value:
    """The fold of a whole range, from those of its consecutive parts."""
    if len(parts) == 1:
        return parts[0]
    first, xp, lead = parts[0], parts[0].xp, common_lead(parts)
    arrays = [xp.broadcast_to(part.data, lead + part.shape) for part in parts]
    if op is Op.ENTRIES:
        result = first.like(xp.concat(arrays, axis=len(lead)))
    else:
        result = _fold(op, first.like(xp.stack(arrays)), len(lead) + 1, len(parts))
    result.missing = functools.reduce(either, [part.missing for part in parts])
    scales = [part.cancelled for part in parts if part.cancelled is not None]
    result.cancelled = functools.reduce(xp.maximum, scales) if scales else None
    return result
