"""Whether the order of a sample matters to a mean, as far as its form shows."""

from __future__ import annotations

import functools

from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.node import BINDS, COMPARISONS, OVER_A_RANGE, Node, Op

_INVARIANT = -1


class _OrderMattersError(Exception):
    pass


@functools.lru_cache(maxsize=1024)
def exchangeable(mean: Node) -> bool:
    """Whether what it averages stays the same when the draw is permuted along its first axis."""
    [x] = mean.bound

    @functools.cache
    def axis(node: Node, indices: frozenset[int]) -> int:
        """That along which the node is permuted too. `indices` are the levels that run over the whole sample."""
        if x.data.level not in node.loose and indices.isdisjoint(node.loose):
            return _INVARIANT
        op, args = node.op, node.args

        def runs(index: Node) -> bool:
            return index.op is Op.BOUND and index.data.level in indices

        def common(*parts: Node) -> int:
            found = {axis(part, indices) for part in parts if not _constant(part) and part.shape}
            _require(len(found) < 2 and all(axis(part, indices) == _INVARIANT for part in parts if not part.shape))
            return found.pop() if found else _INVARIANT

        if op is Op.BOUND:
            _require(node is x)
            return 0
        if op is Op.INDEX:
            along = axis(args[0], indices)
            _require(runs(args[1]) if along == 0 else axis(args[1], indices) == _INVARIANT)
            return max(along - 1, _INVARIANT)
        if op is Op.NAMED:
            return axis(args[0], indices)
        if op in COMPARISONS:
            if op is not Op.EQ or not all(map(runs, args)):
                common(*args)
            return _INVARIANT
        if op.entrywise or op in (Op.CASES, Op.NEEDS, Op.FIT):
            return common(*args)
        if op is Op.TRANSPOSE:
            return _INVARIANT if (along := axis(args[0], indices)) == _INVARIANT else 1 - along
        if op is Op.MATMUL:
            return _of_product(node, axis(args[0], indices), axis(args[1], indices))
        _require(all(axis(arg, indices) == _INVARIANT for arg in node.unbound))
        if op not in BINDS:
            return _INVARIANT
        if _spans(node, x.shape[0]):
            try:
                along = axis(node.body, indices | {node.bound[0].data.level})
                _require(along == _INVARIANT or op is not Op.ENTRIES)
                return 0 if op is Op.ENTRIES else along
            except _OrderMattersError:  # the range may have the sample's length by chance
                pass
        along = axis(node.body, indices)
        _require(along == _INVARIANT or op in (Op.ENTRIES, Op.SUM, Op.EXPECTATION))
        return along + (op is Op.ENTRIES and along != _INVARIANT)

    try:
        return bool(x.shape) and axis(mean.body, frozenset()) == _INVARIANT
    except _OrderMattersError:
        return False


def _require(condition: bool) -> None:
    if not condition:
        raise _OrderMattersError


def _constant(node: Node) -> bool:
    return node.key in ("ones", "zeros")


def _spans(binder: Node, length: Node) -> bool:
    """Whether it takes each place of the sample once, in an order that does not matter."""
    if binder.op is Op.ENTRIES:
        return binder.shape[0] is length
    if binder.op not in OVER_A_RANGE or (binder.op is Op.PRODUCT and binder.shape):
        return False
    return binder.args[0] is ZERO and binder.args[1].static and dimension(make(Op.ADD, binder.args[1], ONE)) is length


def _of_product(node: Node, left: int, right: int) -> int:
    a, b = node.args
    summed = left == len(a.shape) - 1, right == 0
    if any(summed):
        _require((summed[0] or _constant(a)) and (summed[1] or _constant(b)))
        return _INVARIANT
    _require(_INVARIANT in (left, right))
    return left if right == _INVARIANT else len(node.shape) - 1
