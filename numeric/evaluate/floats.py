"""The meaning of the language in float64, at a batch of points at once. It proposes, and never decides."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.numeric.evaluate.backend import Array, Backend
from lemmata.numeric.evaluate.context import MOST_FLOPS, MOST_HELD
from lemmata.numeric.evaluate.evaluator import Evaluator, inputs, rule_for
from lemmata.numeric.evaluate.primitives import unsupported
from lemmata.numeric.evaluate.rules import Rule, factorisation
from lemmata.numeric.evaluate.values import Status, Value, widen

__all__ = ["Batch", "Loop", "Status", "supports"]
_ON_KINKS = (Op.UNKNOWN, Op.CALL, Op.DIFFERENTIABLE)  # what a derivative falls back on where the chain rule fails


def supports(node: Node) -> bool:
    """Whether floats can evaluate it. An unknown value may still stand in a branch that few points take."""
    certain = set(walk([node], lambda n: n.args[:1] if n.op is Op.CASES else () if n.op is Op.OR else n.args))
    nodes = walk([node], lambda n: () if n.op in _ON_KINKS[1:] else n.args)
    return not any(rule_for(n) is unsupported and (n.op not in _ON_KINKS or n in certain) for n in nodes)


class Batch(Evaluator):
    """Points of one size. A value has the shape (B, *shape). A law is atoms (B, N, *shape) with weights (B, N).

    B may be 1 for what all points share, and so it is in a result that is the same at all of them. Results are on
    the backend's device and must not be written to. A sample that was not evaluated gives NaN, and `status` says why.
    """

    def value(self, node: Node) -> Array:
        if node.kind is Kind.TRUTH:
            return self.truth(node)
        return self._or_nan(found := self._evaluate(node), found.data)

    def truth(self, proposition: Node) -> Array:
        """1 or 0. Equality and symmetry have a small relative tolerance."""
        return self._or_nan(found := self._evaluate(proposition), (found.data[:, 0] + 1) / 2)

    def slack(self, proposition: Node) -> Array:
        """Room relative to the sides and the terms that cancelled in them, within ±2. An equality has at most 0."""
        return self._or_nan(found := self._evaluate(proposition), found.data[:, 1])

    def status(self, node: Node) -> Array:
        """A `Status` for each sample, of a number or of a proposition."""
        missing = self._evaluate(node).missing
        return 0 * self.backend.arange(self.samples) + (0 if missing is None else missing)

    def _evaluate(self, node: Node) -> Value:
        self.renew()
        with np.errstate(all="ignore"):
            found = self.get(node) or self.absent(node, self.shape(node) or (1,) * len(node.shape))
            return found if node.kind is Kind.TRUTH else found.finite()

    def _or_nan(self, found: Value, data: Array) -> Array:
        return data if found.missing is None else self.xp.where(widen(found.missing > 0, data.ndim - 1), math.nan, data)


class Loop(Batch):
    """Evaluates the same nodes over and over, without slack. Shapes and limits are checked on the first round only."""

    def __init__(self, sizes: Mapping[str, int], values: Mapping[str, Array], backend: Backend) -> None:
        super().__init__(sizes, values, backend=backend)
        self.scaled = False
        self._program: list[tuple[Node, Callable[..., Value | None] | None, tuple[Node, ...]]] = []
        self._lasting: dict[Node, Value | None] = {}

    def run(self, roots: Sequence[Node], values: Mapping[str, Array], known: Mapping[Node, Array]) -> list[Array]:
        """The roots' values. The `known` nodes, the same on every round, have been evaluated already."""
        self.values, self._flops.left, self._memory.left = values, MOST_FLOPS, MOST_HELD
        memo = self._memos[0] = dict(self._lasting)
        for node, data in known.items():
            memo[node] = Value(self.backend, data, len(node.shape))
        for node, function, args in self._program:
            operands = [found for arg in args if (found := memo.get(arg)) and found.missing is None]
            if not (function and len(operands) == len(args) and memo.setdefault(node, function(*operands))):
                memo.pop(node, None)
                self.get(node)
        results = [self.value(root) for root in roots]
        if not self._program:
            self._lasting = {node: found for node, found in memo.items() if node.static}
            order = walk(roots, lambda node: () if node.static or node in known else inputs(node))
            self._program = [(n, self._direct(n), inputs(n)) for n in order if not (n.static or n in known)]
        return results

    def _direct(self, node: Node) -> Callable[..., Value | None] | None:
        """What gives the node's value from its inputs with no checks. LAPACK needs the one for overflow."""
        rule, values = rule_for(node), [self.get(each) for each in (node, *inputs(node))]
        plain = node.kind is not Kind.TRUTH and all(found and 0 not in found.shape for found in values)
        if plain and isinstance(rule, Rule) and rule.cost is not factorisation:
            return functools.partial(rule.compute, node, self.shape(node))
        return None
