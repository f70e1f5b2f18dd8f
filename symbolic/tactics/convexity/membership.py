"""Shows that a point is in a set: it is a member by another name, or lies between two members."""

from __future__ import annotations

import itertools

from lemmata.language.core.construct import make
from lemmata.language.core.node import Node, Op
from lemmata.symbolic.kernel.evaluate.polynomials import divide
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.tactics.convexity.conditions import ASSUMPTION
from lemmata.symbolic.tactics.convexity.setting import Setting
from lemmata.symbolic.tactics.forwards.chain import axiom_at, by_step


def by_members(setting: Setting) -> Step | None:
    """For a claim `C.contains(x)`, whose setting has x as its target."""
    chain, forms, [point] = setting.chain, setting.forms, setting.targets
    over = chain.goal.claim.args[0]
    members = {
        fact.args[1]: forms.read(fact.args[1])
        for fact in chain.goal.facts
        if fact.op is Op.CONTAINS and fact.args[0] is over
    }
    for member, form in members.items():
        if point - form == 0:
            return _renamed(setting, member)
    for (x, first), (y, second) in itertools.combinations(members.items(), 2):
        if first - second != 0 and not forms.has_arrays(share := divide(point - second, first - second)):
            step, [inside] = axiom_at("projection/convex", C=over, x=x, y=y, t=forms.written(share))
            if chain.take(step):
                return _renamed(setting, inside.args[1])
    return None


def _renamed(setting: Setting, member: Node) -> Step | None:
    chain = setting.chain
    if chain.knows(chain.goal.claim):
        return chain.closed(ASSUMPTION)
    equation = chain.as_read(make(Op.EQ, chain.goal.claim.args[1], member))
    if not chain.cut(equation, lambda goal: by_step(goal, setting.step([], []), chain.side)):
        return None
    return chain.ended({"rule": "rewrite", "fact": chain.goal.facts.index(equation)})
