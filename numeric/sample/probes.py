"""A stand-in for "for all real x" that floats can evaluate and a recipe can meet: for all of some small integer x."""

from __future__ import annotations

import functools
import math

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.vocabulary.folds import entries
from lemmata.language.vocabulary.logic import forall


@functools.lru_cache(maxsize=256)
def probed(proposition: Node) -> Node:
    """It only steers the search. The kernel judges the quantifiers themselves."""
    while outermost := [node for node in walk([proposition]) if node.op is Op.FORALL_REAL and not node.loose]:
        proposition = substitute(proposition, {outermost[-1]: _at_probes(outermost[-1])})
    return proposition


def _at_probes(quantifier: Node) -> Node:
    shape = Expr(quantifier.bound[0]).shape

    def entry(k: Expr, *at: Expr) -> Expr:
        seed = 31 * k + sum((17 + 26 * axis) * i for axis, i in enumerate(at)) + 7
        return (seed * seed % 101 + seed) % 5 - 2

    def holds(k: Expr) -> Prop:
        x = entries(*shape, functools.partial(entry, k)) if shape else entry(k)
        return Prop(instantiate(quantifier, x.node))

    # Enough to pin down a quadratic form in a vector, and a linear one in a matrix.
    count = shape[0] * (shape[0] + 1) // 2 if len(shape) == 1 else math.prod(shape)
    return forall(0, count + 6, holds).node
