"""The tactic for powers of a matrix, and for the products that their derivatives are made of."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO, const, dimension, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.matrices import MOST_UNROLLED
from lemmata.symbolic.kernel.algebra.unfold import count
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.rewriting import by_atoms


def by_powers(goal: Goal, attempt: Attempt) -> Step | None:
    """The words take an empty product for an unknown matrix, so a fact says that it is the identity."""
    if unwrap(goal.claim).op is not Op.EQ:
        return None
    chain = Chain(goal, attempt.search)
    empty = dict.fromkeys(x for x in _products(goal.claim) if count(x) is ZERO)
    taken = [chain.take({"rule": "peel", "term": dump([product])}) for product in empty]
    return chain.closed(by_atoms(chain.goal, attempt)) if any(taken) else None


def _is_product(node: Node) -> bool:
    return node.op is Op.PRODUCT and len(node.shape) == 2


def _products(root: Node) -> Iterator[Node]:
    """The products of matrices that are met when short sums are written out."""
    for node in walk([root]):
        if _is_product(node) and not node.loose:
            yield node
        elif node.op is Op.SUM and (n := count(node)).op is Op.CONST and n.data <= MOST_UNROLLED:
            level = node.bound[0].data.level
            if any(_is_product(x) and level in x.loose for x in walk([node.body])):
                for k in range(n.data):
                    yield from _products(instantiate(node, dimension(make(Op.ADD, node.args[0], const(k)))))
