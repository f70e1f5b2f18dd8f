"""The tactic for the conditions under which the derivative of a softmax, or its like, has a value."""

from __future__ import annotations

from lemmata.language.core.construct import ZERO
from lemmata.language.core.node import Node, Op, count_nodes, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import keeping

MOST_NODES = 100  # in a condition, without its indices


def by_evident_signs(goal: Goal, attempt: Attempt) -> Step | None:
    """The chain rule repeats each divisor under many indices. Exponentials give its sign whatever the facts are."""
    core = goal.claim
    while _is_nested(core):
        core = unwrap(core).args[-1]
    if not _is_sign(unwrap(core)) or not _has_exponential(core) or count_nodes(core) > MOST_NODES:
        return None
    chain = Chain(goal, attempt.search)
    while _is_nested(chain.goal.claim) and chain.take({"rule": "introduce"}):
        pass
    if ranges(unwrap(chain.goal.claim)):
        chain.take({"rule": "entry"})

    def settled(left: Goal) -> Step | None:
        return attempt.search(left) if left.claim.static else None

    def by_normal_form(left: Goal) -> Step | None:
        return by_step(left, {"rule": "normalise"}, attempt.search, settled)

    return chain.ended(keeping(chain.goal, ()), by_normal_form)


def _is_nested(claim: Node) -> bool:
    return claim.op is Op.FORALL or (claim.key == "implies" and claim.args[1].static)


def _is_sign(claim: Node) -> bool:
    if claim.op is Op.NOT:
        return (equation := unwrap(claim.args[0])).op is Op.EQ and equation.args[1] is ZERO and not ranges(equation)
    return claim.op is Op.LT and claim.args[0] is ZERO


def _has_exponential(claim: Node) -> bool:
    nodes = {x.op for x in walk([claim])}
    return Op.EXP in nodes and nodes.isdisjoint((Op.EXPECTATION, Op.CALL))
