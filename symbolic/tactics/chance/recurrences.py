"""Induction for a mean over a recurrence that takes in a new, independent draw at each step."""

from __future__ import annotations

import functools

from lemmata.language.core.binding import bind, fresh_index, opened, rebuild
from lemmata.language.core.construct import const, dimension
from lemmata.language.core.flat import dump
from lemmata.language.core.node import BINDS, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.moments import by_copies
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.kernel.rules.means import plain
from lemmata.symbolic.tactics.chance.normal import NormalForms
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step

MOST_MEANS = 6


def _is_iterate(node: Node) -> bool:
    return node.op is Op.INDEX and unwrap(node.args[0]).op is Op.RECURRENCE and not node.args[0].static


def by_steps_of_noise(goal: Goal, prover: NormalForms) -> Step | None:
    """The claim is shown for every number of steps up to the size at which it reads the recurrence."""
    sizes = [node.args[1] for node in walk([goal.claim]) if _is_iterate(node) and node.args[1].op is Op.SIZE]
    if not sizes or sizes[0].data.min is None:
        return None
    chain = Chain(goal, prover.side)
    general = chain.as_read(_at_any_end(goal.claim, sizes[0]))

    def carried(size: str, left: Goal) -> Step | None:
        steps = Chain(left, prover.side)
        steps.take({"rule": "unroll", "size": size})
        return steps.closed(conditioned(steps.goal, prover))

    def induction(left: Goal) -> Step | None:
        later = functools.partial(carried, fresh_name(left, "t"))
        return by_step(left, {"rule": "induction"}, prover.side, prover, later)

    if not chain.cut(general, induction) or not chain.instance(general, sizes[0]):
        return None
    return chain.closed(prover.side(chain.goal))


def _at_any_end(claim: Node, size: Node) -> Node:
    """The claim for every value up to the size, with the arrays and the laws at their full length."""
    t = fresh_index()

    @functools.cache
    def shortened(node: Node) -> Node:
        if node is size or size in walk(node.shape) or size not in walk([node]):
            return t if node is size else node
        if node.op not in BINDS:
            return rebuild(node, [*map(shortened, node.args)])
        variables, body = opened(node)
        return bind(node.op, [*map(shortened, node.unbound)], variables, shortened(body))

    return bind(Op.FORALL, [const(size.data.min), size], [t], shortened(claim))


def conditioned(goal: Goal, prover: NormalForms) -> Step | None:
    """Average over the latest draw first, in each mean."""
    chain = Chain(goal, prover.side)
    for _ in range(MOST_MEANS):
        means = (node for node in walk([chain.goal.claim]) if node.op is Op.EXPECTATION and not node.loose)
        if not any(map(chain.take, filter(None, map(_conditioning, means)))):
            break
    return chain.closed(prover(chain.goal))


def _conditioning(mean: Node) -> Step | None:
    [x], body = opened(plain(mean))
    reads = [node.args[1] for node in walk([by_copies(body, x)]) if node.op is Op.INDEX and node.args[0] is x]
    closed = [dimension(k) for k in reads if not k.loose]
    if not closed or len(closed) == len(reads):
        return None
    return {"rule": "condition", "terms": dump([mean, closed[-1]])}
