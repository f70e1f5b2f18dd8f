"""Sums, products, entries and quantifiers in floats: the terms lie along a new first axis, which is then folded."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from lemmata.language.node import Op
from lemmata.numeric.backend import Array
from lemmata.numeric.floats_values import MOST_SLACK, Value, common_lead, either, widen


def neutral(op: Op, like: Value, shape: tuple[int, ...]) -> Array:
    """What an empty range gives."""
    if op is Op.FORALL:
        return like.backend.asarray([1.0, MOST_SLACK])
    if op is Op.PRODUCT and len(shape) == 2:
        return like.backend.eye(shape[0])
    return like.backend.full(shape, {Op.PRODUCT: 1.0, Op.MAX: -float("inf")}.get(op, 0.0))


def fold(op: Op, terms: Value, depth: int, count: int, inside: Array | None = None) -> Value:
    """Fold `count` terms, whose axis is the first of `depth` leading ones. Only those `inside` the range count."""
    xp, rank = terms.xp, terms.rank

    def spread(array: Array, rank: int) -> Array:
        array = array[(None,) * (depth + rank - array.ndim)]
        return array if len(array) == count else xp.broadcast_to(array, (count, *array.shape[1:]))

    data, missing = terms.data, terms.missing
    if inside is not None:
        data = xp.where(widen(inside, rank), data, neutral(op, terms, terms.shape))
        missing = None if missing is None else missing & inside
    data = spread(data, rank)
    if op is Op.ENTRIES:
        result = terms.like(xp.moveaxis(data, 0, depth - 1), rank + 1)
    elif op is Op.PRODUCT and rank == 2:
        while len(data) > 1:
            even = len(data) // 2 * 2
            data = xp.concat([data[0:even:2] @ data[1:even:2], data[even:]], axis=0)
        result = terms.like(data[0])
    else:
        reduce = {Op.PRODUCT: xp.prod, Op.MAX: xp.max, Op.FORALL: xp.min}.get(op, xp.sum)
        result = terms.like(reduce(data, axis=0))
    if missing is not None:
        result.missing = terms.anywhere(xp.any(spread(missing, 0), axis=0), 0)
    if op in (Op.SUM, Op.EXPECTATION) or (op in (Op.ENTRIES, Op.MAX) and terms.cancelled is not None):
        scale = terms.scale if inside is None else xp.where(inside, terms.scale, 0.0)
        result.cancelled = xp.max(spread(scale, 0), axis=0)
    return result


def join(op: Op, parts: Sequence[Value]) -> Value:
    """The fold of a whole range, from those of its consecutive parts."""
    first, xp, lead = parts[0], parts[0].xp, common_lead(parts)
    if len(parts) == 1:
        return first
    arrays = [xp.broadcast_to(part.data, lead + part.shape) for part in parts]
    if op is Op.ENTRIES:
        result = first.like(xp.concat(arrays, axis=len(lead)))
    else:
        result = fold(op, first.like(xp.stack(arrays)), len(lead) + 1, len(parts))
    result.missing = functools.reduce(either, [part.missing for part in parts], None)
    scales = [part.cancelled for part in parts if part.cancelled is not None]
    result.cancelled = functools.reduce(xp.maximum, scales) if scales else None
    return result
