"""Proves a comparison of means by comparing what they average, at a sample that is as the law and the facts allow."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from lemmata.language.core.construct import ONE, ZERO
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.pointwise import domains
from lemmata.symbolic.tactics.attempt import Search
from lemmata.symbolic.tactics.chance.normal import by_scalars
from lemmata.symbolic.tactics.chance.terms import negated
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step


def sampling(laws: Sequence[Node], side: Search, finish: Search) -> Search:
    """Take a sample of each law in turn, and then `finish`."""

    def prove(goal: Goal) -> Step | None:
        listed = domains(unwrap(goal.claim))
        if not laws or tuple(laws[:1]) not in listed:
            return None if laws else finish(goal)
        step = {"rule": "pointwise", "which": listed.index(tuple(laws[:1])), "surely": True}
        return by_step(goal, step, side, sampling(laws[1:], side, finish))

    return prove


def by_event(goal: Goal, search: Search) -> Step | None:
    """That an indicator is 0, or 1."""
    indicator, wanted = unwrap(goal.claim).args
    if indicator.op is not Op.CASES or set(indicator.args[1:]) != {ZERO, ONE}:
        return None
    event = indicator.args[0] if indicator.args[1] is wanted else negated(indicator.args[0])
    chain = Chain(goal, search)
    if proof := by_scalars(goal):
        return proof
    shown = chain.cut(event, functools.partial(_at_random_indices, search=search))
    return chain.closed(by_scalars(chain.goal, event)) if shown else None


def _is_about(universal: Node, family: Node) -> bool:
    return any(node.op is Op.MEMBER and node.args == (family, universal.bound[0]) for node in walk([universal]))


def _at_random_indices(goal: Goal, search: Search) -> Step | None:
    """What holds of every function in a family holds of the one that is drawn."""
    chain = Chain(goal, search)
    drawn = any(node.op is Op.MEMBER and not node.args[1].static for node in walk([goal.claim]))
    while drawn and unwrap(chain.goal.claim).op is Op.FORALL:
        chain.take({"rule": "introduce"})
    for member in (node for node in walk([chain.goal.claim]) if drawn and node.op is Op.MEMBER and not node.loose):
        for fact in (each for each in goal.facts if each.op is Op.FORALL and _is_about(each, member.args[0])):
            chain.instance(fact, member.args[1])
    return chain.closed(search(chain.goal))
