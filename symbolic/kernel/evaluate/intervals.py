"""Encloses the values that an elementary function takes on a box."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from flint import arb, ctx

from lemmata.language.core.construct import RING
from lemmata.language.core.node import Node, Op, walk
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.numbers import FUNCTIONS, Missing, Number

PRECISION = 64


@functools.lru_cache(maxsize=256)
def _in_order(root: Node) -> list[Node]:
    return [*walk([root], lambda node: node.args[:1] if node.op is Op.NAMED else node.args)]


def enclosure(scalar: Node, box: Mapping[Node, arb]) -> arb:
    """A ball with every value that the scalar has while its unknowns are in their balls. It may be no number."""
    values: dict[Node, Number] = dict(box)
    with ctx.workprec(PRECISION):
        try:
            for node in (node for node in _in_order(scalar) if node not in box):
                if node.op is Op.CONST or node.op is Op.PI:
                    values[node] = arb.pi() if node.op is Op.PI else numbers.rational(node.data)
                elif node.op is Op.NAMED:
                    values[node] = values[node.args[0]]
                elif node.op.entrywise and (function := RING.get(node.op) or FUNCTIONS.get(node.op)):
                    values[node] = function(*map(values.__getitem__, node.args))
                else:
                    return arb.nan()
        except Missing:
            return arb.nan()
        return numbers.ball(values[scalar])
