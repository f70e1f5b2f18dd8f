"""The meaning of the language in float64, at a batch of points at once. It proposes, and never decides."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lemmata.language.core.node import Kind, Node, Op, unwrap, walk
from lemmata.numeric.evaluate import operators
from lemmata.numeric.evaluate.backend import Array, Backend
from lemmata.numeric.evaluate.binders import Binders
from lemmata.numeric.evaluate.evaluator import beyond_floats, inputs
from lemmata.numeric.evaluate.routines import routine_for
from lemmata.numeric.evaluate.values import PRIMITIVES, Value, either, widen


def supports(node: Node) -> bool:
    """Whether floats can evaluate it. What they cannot comes out as NaN, and is left to the kernel."""
    certain = walk([node], lambda n: n.args[:1] if n.op is Op.CASES else () if n.op is Op.OR else n.args)
    return not any(map(beyond_floats, walk([node]))) and all(n.op is not Op.UNKNOWN for n in certain)


class Batch(Binders):
    """Points of one size. A value has the shape (B, *shape), and a law is points (B, N, n) with weights (B, N).

    B may be 1 for what all points share, and so it is in a result that is the same at all of them. Results are on
    the backend's device and must not be written to. An overflow counts as no value.
    """

    def value(self, node: Node) -> Array:
        """NaN in every entry of a sample that has no value."""
        if node.kind is Kind.TRUTH:
            return self.truth(node)
        if (found := self._evaluate(node)) is None:
            return self.backend.full((1, *(self._shape(node) or (1,) * len(node.shape))), math.nan)
        missing = either(found.missing, found.anywhere(~self.xp.isfinite(found.data)))
        return found.data if missing is None else self.xp.where(widen(missing, found.rank), math.nan, found.data)

    def truth(self, proposition: Node) -> Array:
        """1, 0, or NaN for no value. Equality and symmetry have a small relative tolerance."""
        truth = self._decided(proposition)[:, 0]
        return self.xp.where(truth == 0, math.nan, (truth + 1) / 2)

    def slack(self, proposition: Node) -> Array:
        """Room relative to the sides and the terms that cancelled in them, within ±2. An equality has at most 0."""
        both = self._decided(proposition)
        return self.xp.where(both[:, 0] == 0, math.nan, both[:, 1])

    def sides(self, comparison: Node) -> tuple[Array, Array]:
        """The two sides; of an inequality, the one that should be smaller comes first."""
        left, right = unwrap(comparison).args
        return self.value(left), self.value(right)

    def _evaluate(self, node: Node) -> Value | None:
        self._spent = 0
        with np.errstate(all="ignore"):
            return self._get(node)

    def _decided(self, proposition: Node) -> Array:
        return self._or_open(self._evaluate(proposition)).data


class Loop(Batch):
    """Evaluates the same nodes over and over, without slack. Shapes and limits are checked on the first round only."""

    def __init__(self, sizes: Mapping[str, int], values: Mapping[str, Array], backend: Backend) -> None:
        super().__init__(sizes, values, backend=backend)
        self.scaled = False
        self._program: list[tuple[Node, Callable[..., Value | None] | None, tuple[Node, ...]]] = []
        self._lasting: dict[Node, Value | None] = {}

    def run(self, roots: Sequence[Node], values: Mapping[str, Array], known: Mapping[Node, Array]) -> list[Array]:
        """The roots' values. The `known` nodes, the same on every round, have been evaluated already."""
        self.values, self._spent, self._held = values, 0, 0
        memo = self._memos[0] = dict(self._lasting)
        for node, data in known.items():
            memo[node] = Value(self.backend, data, len(node.shape))
        for node, function, args in self._program:
            operands = [found for arg in args if (found := memo.get(arg)) and found.missing is None]
            if not (function and len(operands) == len(args) and memo.setdefault(node, function(*operands))):
                memo.pop(node, None)
                self._get(node)
        results = [self.value(root) for root in roots]
        if not self._program:
            self._lasting = {node: found for node, found in memo.items() if node.static}
            order = walk(roots, lambda node: () if node.static or node in known else inputs(node))
            self._program = [(n, self._direct(n), inputs(n)) for n in order if not (n.static or n in known)]
        return results

    def _direct(self, node: Node) -> Callable[..., Value | None] | None:
        """What gives the node's value from its inputs, where they all have one."""
        values = [self._get(each) for each in (node, *inputs(node))]
        if node.kind is Kind.TRUTH or not all(found and 0 not in found.shape for found in values):
            return None
        if routine := routine_for(node):
            return functools.partial(routine, node, self._shape(node))
        if node.op is Op.MATMUL and (operator := operators.operator_in(node)):
            return lambda *operands: operators.multiply(operator, operands)
        return functools.partial(PRIMITIVES[node.op], node) if node.op in PRIMITIVES else None
