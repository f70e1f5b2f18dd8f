"""Tactics that take a goal apart by the rules of logic."""

from __future__ import annotations

import math
from collections.abc import Sequence

from lemmata.language.core.node import Kind, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.evaluate.expansion import HIGHEST_POWER
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.expand import fixed_sizes
from lemmata.symbolic.tactics.attempt import Attempt

MOST_VALUES = 8  # of one bounded size
MOST_UNKNOWNS = 380
TRANSCENDENTAL = frozenset({Op.EXP, Op.LOG, Op.SIN, Op.COS, Op.NORMAL_CDF})
_MANY = 2_000  # entries
EXPANSION = {"rule": "expand", "work": 20_000, "z3": 50_000}


def by_assumption(goal: Goal, attempt: Attempt) -> Step | None:
    return attempt.by(goal, {"rule": "assumption"})


def by_bounds(goal: Goal, attempt: Attempt) -> Step | None:
    return attempt.by(goal, {"rule": "bounds"})


def by_fewer_facts(goal: Goal, attempt: Attempt) -> Step | None:
    """The same claim has been proved from some of the facts."""
    for other in attempt.proved.get(goal.claim, ()):
        if other.lemmas == goal.lemmas and set(other.facts) <= set(goal.facts) and (proof := attempt.known.get(other)):
            return {"rule": "forget", "keep": [*map(goal.facts.index, other.facts)], "then": [proof]}
    return None


def by_expansion(goal: Goal, attempt: Attempt) -> Step | None:
    """Write every entry out, if the claim has no length that is left symbolic."""
    if not _is_expandable(goal):
        return None
    # Most entries of a large matrix that is defined by cases are cheap, and no other tactic takes it on.
    large = math.prod(n.data for side in unwrap(goal.claim).args[:1] for n in side.shape if n.op is Op.CONST) > _MANY
    return attempt.by(goal, {**EXPANSION, "work": attempt.limits.expansion_work} if large else {**EXPANSION})


def by_quantifiers(goal: Goal, attempt: Attempt) -> Step | None:
    """The same, but keep each `forall` and `exists` over the reals, which z3 decides where they are polynomial."""
    if unwrap(goal.claim).op is Op.FORALL_REAL or not is_quantified(goal):  # an outer `forall` is taken apart instead
        return None
    step = {**EXPANSION, "z3": attempt.limits.quantifier_z3, "quantifiers": True}
    return attempt.by(goal, step) if _is_expandable(goal) else None


def is_quantified(goal: Goal) -> bool:
    """Whether it has a quantifier over a fixed number of reals."""
    nodes = walk([*goal.facts, goal.claim])
    return any(node.op is Op.FORALL_REAL and _are_fixed(node.bound[0].shape, goal) for node in nodes)


def has_many_unknowns(claim: Node) -> bool:
    """Whether so many terms would become unknowns of an expansion that its partial sums would fill the memory."""
    terms = [node for node in walk([claim]) if not node.static]
    exponents = (node.args[1] for node in terms if node.op is Op.POW)
    high = sum(n.op is not Op.CONST or abs(n.data) > HIGHEST_POWER for n in exponents)
    return high + sum(node.op in TRANSCENDENTAL for node in terms) > MOST_UNKNOWNS


def _is_expandable(goal: Goal) -> bool:
    if has_many_unknowns(goal.claim):
        return False
    nodes = list(walk([goal.claim]))
    # A claim about integers alone is left to the rules for them.
    integers = goal.claim.static and all(node.kind is not Kind.REAL for node in nodes)
    return _are_fixed(nodes if integers else [n for node in nodes for n in node.shape], goal)


def _are_fixed(integers: Sequence[Node], goal: Goal) -> bool:
    fixed = fixed_sizes(goal.facts)
    return all(node.op is not Op.SIZE or node.name in fixed for node in walk(integers))


def by_parts(goal: Goal, attempt: Attempt) -> Step | None:
    """Take apart a conjunction, an implication or a `forall`."""
    claim = unwrap(goal.claim)
    if claim.op is Op.AND and goal.claim.key not in ("psd", "pd"):  # the lemmas speak of these as wholes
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
