"""The step of an induction about the norm of a vector that moves: the triangle inequality."""

from __future__ import annotations

from lemmata.language.core.construct import make
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.forwards.generalising import lemma_at
from lemmata.symbolic.tactics.inequalities import by_z3
from lemmata.symbolic.tactics.reals.terms import is_scalar
from lemmata.symbolic.tactics.series.terms import has


def moving_norms(claim: Node, index: Node) -> list[Node]:
    """The vectors that change with the index, and whose norms the claim has."""
    norms = (node.args[1] for node in walk([claim]) if node.key == "norm" and not node.loose)
    return [x for x in norms if len(x.shape) == 1 and has(x, index) and not has(x.shape[0], index)]


def by_triangle(goal: Goal, t: Node, hypothesis: Node, attempt: Attempt, side: Search) -> Step | None:
    """The vector is where it was, plus a step. An equation among the facts may say what that is."""
    chain = Chain(goal, side)
    for fact in (fact for fact in goal.facts if unwrap(fact).op is Op.FORALL and not fact.static):
        chain.instance(fact, t)
    for fact in chain.goal.facts[len(goal.facts) :]:
        if fact.op is Op.EQ and fact.args[0].shape and fact.args[0] in walk([chain.goal.claim]):
            chain.rewrite_by(fact)
    before, after = moving_norms(hypothesis, t), moving_norms(chain.goal.claim, t)
    if not before or not after or "triangle" not in attempt.library:
        return None
    terms = {"u": before[0], "v": make(Op.SUB, after[0], before[0])}
    step, (above, _) = lemma_at("triangle", attempt.library["triangle"].statement, terms)
    if not chain.take(step):
        return None
    facts = [fact for fact in chain.goal.facts[:-2] if is_scalar(fact) and not fact.static]
    sizes = [fact for fact in chain.goal.facts if fact.static and is_scalar(fact)]
    return chain.closed(
        by_z3(chain.goal, [*sizes, *facts, *([above] if above in chain.goal.facts else [])], [True, False])
    )
