"""Tactics that take a goal apart by the rules of logic."""

from __future__ import annotations

from lemmata.language.core.node import Kind, Op, unwrap, walk
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.expand import fixed_sizes
from lemmata.symbolic.tactics.attempt import Attempt

MOST_VALUES = 8  # of one bounded size


def by_assumption(goal: Goal, attempt: Attempt) -> Step | None:
    return attempt.by(goal, {"rule": "assumption"})


def by_bounds(goal: Goal, attempt: Attempt) -> Step | None:
    return attempt.by(goal, {"rule": "bounds"})


def by_expansion(goal: Goal, attempt: Attempt) -> Step | None:
    """Write every entry out, if the claim has no dimension that is left symbolic."""
    fixed = fixed_sizes(goal.facts)
    nodes = list(walk([goal.claim]))
    # A claim about integers alone is left to the rules for them.
    integers = goal.claim.static and all(node.kind is not Kind.REAL for node in nodes)
    dimensions = nodes if integers else [n for node in nodes for n in node.shape]
    if any(node.op is Op.SIZE and node.name not in fixed for node in walk(dimensions)):
        return None
    return attempt.by(goal, {"rule": "expand", "work": 20_000, "z3": 50_000})


def by_parts(goal: Goal, attempt: Attempt) -> Step | None:
    """Take apart a conjunction, an implication or a `forall`."""
    claim = unwrap(goal.claim)
    if claim.op is Op.AND:
        return attempt.by(goal, {"rule": "split"})
    if claim.op in (Op.FORALL, Op.FORALL_REAL) or (claim.op is Op.OR and claim.args):
        return attempt.by(goal, {"rule": "introduce"})
    return None


def by_values(goal: Goal, attempt: Attempt) -> Step | None:
    """Take each value of a size that has only a few."""
    fixed = fixed_sizes(goal.facts)
    for node in walk([goal.claim]):
        if node.op is Op.SIZE and node.name not in fixed:
            name, first, last = node.data
            if first is not None and last is not None and last - first < MOST_VALUES:
                return attempt.by(goal, {"rule": "values", "size": name, "first": first, "last": last})
    return None
