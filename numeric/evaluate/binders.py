"""Sums, products, entries and quantifiers in floats: the terms lie along a new first axis, which is then folded."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from lemmata.language.core.limits import check_terms
from lemmata.language.core.node import Node, Op
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.chance import degree, standard_normal
from lemmata.numeric.evaluate.evaluator import Evaluator, TooWideError
from lemmata.numeric.evaluate.matrices import sqrtm
from lemmata.numeric.evaluate.values import MOST_SLACK, PRIMITIVES, Value, common_lead, either, widen


class Binders(Evaluator):
    def _at(self, binder: Node, depth: int, *values: Value) -> Value | None:
        """A binder's body at these values of its variables, which have up to `depth` leading axes."""
        for variable, value in zip(binder.bound, values, strict=True):
            self._memos[variable.data.level], self._depths[variable.data.level] = {variable: value}, depth
        if variable.static:
            self._indices[variable.data.level] = depth, value.lead, self.backend.to_numpy(value.data).tobytes()
        return self._get(binder.body)

    def _binder(self, node: Node, shape: tuple[int, ...]) -> Value | None:
        xp, op = self.xp, node.op
        outer = max((self._depths[level] for level in node.loose), default=1)
        if op is Op.RECURRENCE:
            return self._recurrence(node, shape, outer)
        if op is Op.EXPECTATION:
            return self._expectation(node, shape, outer)
        if op is Op.ENTRIES:
            self._reserve(node, (1,), shape, 0)
            lo, hi = (Value(self.backend, self.backend.full((1,), n), 0) for n in (0.0, shape[0] - 1.0))
        elif not ((lo := self._get(node.args[0])) and (hi := self._get(node.args[1]))):  # type: ignore[assignment]
            return None
        missing = either(either(lo.missing, hi.missing), lo.anywhere(xp.isnan(hi.data - lo.data)))
        least, most = (x.data if missing is None else xp.where(missing, n, x.data) for x, n in ((lo, 0.0), (hi, -1.0)))
        start = xp.min(least, axis=-1, keepdims=True)  # all samples share an index, since a shape may depend on it
        count = max(int(min(float(xp.max(most - start)) + 1, 1e300)), 0)
        ragged = bool((most - least + 1 != count).any())
        check_terms(count)

        def terms(first: int, last: int) -> tuple[Value | None, Array | None]:
            offset = widen(self.backend.asarray(np.arange(first, last)), outer)
            self._reserve(node, common_lead([lo.like(offset), hi, lo]), ())
            index = start + offset
            return self._at(node, outer + 1, lo.like(index)), ((least <= index) & (index <= most) if ragged else None)

        result = self._fold(node, shape, outer, count, terms)
        missing = either(missing, lo.anywhere(most < least) if op is Op.MAX else None)
        if op is Op.FORALL and missing is not None:
            return result.like(xp.where(missing[..., None], 0.0, result.data))
        result.missing = either(result.missing, missing)
        return result

    def _fold(
        self,
        node: Node,
        shape: tuple[int, ...],
        outer: int,
        count: int,
        terms: Callable[[int, int], tuple[Value | None, Array | None]],
    ) -> Value:
        """Fold as many terms at a time as fit in memory and share one shape."""
        op, nothing = node.op, Value(self.backend, self.backend.full((1,), 0.0), 0)
        each = (2,) if op is Op.FORALL else shape[1:] if op is Op.ENTRIES else shape
        if not count:
            self._reserve(node, (1,), shape)
            return nothing.like(_neutral(op, nothing, shape)[None], len(shape) + (op is Op.FORALL))
        parts: list[Value] = []
        done, width = 0, count
        while done < count:
            width = min(width, count - done)
            try:
                found, inside = terms(done, done + width)
                if found is None:
                    self._reserve(node, (1,), each)
                    absent = None if op is Op.FORALL else nothing.data == 0
                    found = nothing.like(self.backend.full((1, *each), 0.0), len(each), absent)
                axes = [nothing.like(widen(self.backend.arange(width), outer)), found]
                lead = common_lead(axes if inside is None else [*axes, nothing.like(inside)])
                self._reserve(node, lead, each)
            except TooWideError as wide:
                if wide.depth != outer + 1:
                    raise
                width = max(int(width / wide.factor), 1)
                continue
            if op is Op.ENTRIES and not done:
                self._reserve(node, lead[1:], shape)
            parts.append(_fold(op, found, outer + 1, width, inside))
            if op is not Op.ENTRIES:
                parts = [_join(op, parts)]
            done += width
        return _join(op, parts)

    def _recurrence(self, node: Node, shape: tuple[int, ...], outer: int) -> Value | None:
        check_terms(shape[0])
        state, parts = self._get(node.args[0]), list[Value]()
        for t in range(shape[0]):
            if t and state:  # without its scale, which would compound from step to step
                step = state.like(self.backend.full((1,), float(t)), 0)
                state = self._at(node, outer, state.like(state.data), step)
            if state is None:
                return None
            if not parts or state.lead != parts[-1].lead:
                self._reserve(node, state.lead, shape)
            self._reserve(node, (1,), ())
            parts.append(state.like(self.xp.expand_dims(state.data, axis=len(state.lead)), len(shape), state.missing))
            parts[-1].cancelled = state.cancelled
        return _join(Op.ENTRIES, parts)

    def _expectation(self, node: Node, shape: tuple[int, ...], outer: int) -> Value | None:
        xp, law, root = self.xp, node.args[0], None
        if any(self._uniform(condition) != 1 for condition, _ in law.requires) or not (length := self._shape(law)):
            return None
        if law.data.family != "gaussian":
            points, weights = map(self.backend.asarray, self.laws[law.name])
        elif covariance := self._get(law.args[1]):
            root = sqrtm(covariance) if length[0] else covariance.like(covariance.data)
            root.missing = either(root.missing, covariance.missing)
            points, weights = (self.backend.asarray(x)[None] for x in standard_normal(length[0], int(degree(node))))
        else:
            return None

        def along_axis(array: Array, first: int, last: int) -> Array:
            return xp.moveaxis(array[:, first:last], 1, 0)[(slice(None), *[None] * (outer - 1))]

        def terms(first: int, last: int) -> tuple[Value | None, Array | None]:
            x, weight = Value(self.backend, along_axis(points, first, last), 1), along_axis(weights, first, last)
            if root:
                self._reserve(node, common_lead([x, root]), length)
                x = PRIMITIVES[Op.MATMUL](node, x, root)
            if not (found := self._at(node, outer + 1, x)):
                return None, weight > 0
            self._reserve(node, common_lead([found, found.like(weight, 0)]), shape)
            weighted = found.like(found.data * widen(weight, found.rank), missing=found.missing)
            weighted.cancelled = found.scale * weight
            return weighted, (None if (weight > 0).all() else weight > 0)

        result = self._fold(node, shape, outer, weights.shape[1], terms)
        result.missing = either(result.missing, root.missing if root else None)
        return result


def _neutral(op: Op, like: Value, shape: tuple[int, ...]) -> Array:
    """What an empty range gives."""
    if op is Op.FORALL:
        return like.backend.asarray([1.0, MOST_SLACK])
    if op is Op.PRODUCT and len(shape) == 2:
        return like.backend.eye(shape[0])
    return like.backend.full(shape, {Op.PRODUCT: 1.0, Op.MAX: -float("inf")}.get(op, 0.0))


def _fold(op: Op, terms: Value, depth: int, count: int, inside: Array | None = None) -> Value:
    """Fold `count` terms, whose axis is the first of `depth` leading ones. Only those `inside` the range count."""
    xp, rank = terms.xp, terms.rank

    def spread(array: Array, rank: int) -> Array:
        array = array[(None,) * (depth + rank - array.ndim)]
        return array if len(array) == count else xp.broadcast_to(array, (count, *array.shape[1:]))

    data, missing = terms.data, terms.missing
    if inside is not None:
        data = xp.where(widen(inside, rank), data, _neutral(op, terms, terms.shape))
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


def _join(op: Op, parts: Sequence[Value]) -> Value:
    """The fold of a whole range, from those of its consecutive parts."""
    first, xp, lead = parts[0], parts[0].xp, common_lead(parts)
    if len(parts) == 1:
        return first
    arrays = [xp.broadcast_to(part.data, lead + part.shape) for part in parts]
    if op is Op.ENTRIES:
        result = first.like(xp.concat(arrays, axis=len(lead)))
    else:
        result = _fold(op, first.like(xp.stack(arrays)), len(lead) + 1, len(parts))
    result.missing = functools.reduce(either, [part.missing for part in parts], None)
    scales = [part.cancelled for part in parts if part.cancelled is not None]
    result.cancelled = functools.reduce(xp.maximum, scales) if scales else None
    return result
