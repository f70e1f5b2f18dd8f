"""The tactics that take a comparison of scalars as one between elementary functions of its other terms."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from lemmata.language.core.construct import ZERO, make, nonnegative
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.elementary import as_sign
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.axioms import goals_proving
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.library.matcher import Matcher
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import generalised
from lemmata.symbolic.tactics.hints import triggered
from lemmata.symbolic.tactics.reals.entries import instances
from lemmata.symbolic.tactics.reals.problem import FEW_RESOURCES, closed
from lemmata.symbolic.tactics.reals.search import RealSearch
from lemmata.symbolic.tactics.reals.terms import (
    connected,
    has_transcendental,
    is_scalar,
    is_transcendental,
    parts,
    plain,
    unknowns,
)

MOST_UNKNOWNS, MOST_FACTS = 18, 50


def by_calculus(goal: Goal, attempt: Attempt) -> Step | None:
    """For a claim with exp, log, real powers or sines, in itself or in the facts about its unknowns."""
    claim = unwrap(goal.claim)
    if claim.op in COMPARISONS and ranges(claim):
        outer = walk(claim.args, lambda node: node.args if node.op.entrywise else node.args[: node.op is Op.NAMED])
        entry = functools.partial(by_calculus, attempt=attempt)
        return by_step(goal, {"rule": "entry"}, entry) if any(map(is_transcendental, outer)) else None
    if not as_sign(claim) or not any(map(is_transcendental, walk([claim, *goal.facts]))) or not is_scalar(claim):
        return None
    if has_transcendental(claim):
        return by_stored_claim(goal, attempt) or by_reals(goal, attempt)
    stated = not claim.static and any(map(has_transcendental, connected(claim, goal.facts)))
    return by_reals(goal, attempt) if stated else None


def by_ratios(goal: Goal, attempt: Attempt) -> Step | None:
    """For a claim with quotients and roots that z3 did not settle as it is written."""
    if not as_sign(goal.claim) or not is_scalar(goal.claim) or has_transcendental(goal.claim):
        return None
    divides = any(node.op is Op.DIV and unknowns(node.args[1]) for node in parts(goal.claim))
    has_root = any(node.op is Op.POW and node.args[1].data.denominator > 1 for node in parts(goal.claim))
    return by_reals(goal, attempt) if divides or has_root else None


def by_stored_claim(goal: Goal, attempt: Attempt) -> Step | None:
    """By a lemma that has the claim's form, and whose hypotheses follow at once."""
    easy = functools.partial(easily, attempt=attempt, search=False)
    hints = triggered(attempt.library, Matcher([goal.claim], goal.facts), claim=True)
    return next(filter(None, (by_step(goal, hint.step, easy) for hint in hints)), None)


def easily(goal: Goal, attempt: Attempt, search: bool = True) -> Step | None:
    """For a goal that is likely to follow at once. The `search` is the last resort."""
    for step in ({"rule": "assumption"}, {"rule": "bounds"}):
        if closes(goal, step):
            return step
    proof = (is_scalar(goal.claim) and closed(goal, z3=FEW_RESOURCES)) or by_arithmetic(goal, attempt)
    return proof or (attempt.search(goal) if search else None)


def _bounds_a_free_term(claim: Node, premises: Sequence[Node]) -> bool:
    """Whether it puts a bound above an unknown that nothing else mentions. The samples may be too small to break it."""
    if (core := unwrap(claim)).op not in (Op.LE, Op.LT) or [*unknowns(small := plain(core.args[0]))] != [small]:
        return False
    return small.op is not Op.SIZE and all(small not in unknowns(each) for each in (core.args[1], *premises))


def by_reals(goal: Goal, attempt: Attempt) -> Step | None:
    """Prove a comparison of scalars for all values of its unknowns that meet the facts about them."""
    if not as_sign(goal.claim) or not is_scalar(goal.claim):
        return None
    valued, search = with_values(goal), RealSearch(attempt)
    sources = dict(instances(valued))
    premises = connected(goal.claim, [*valued.facts, *sources])
    xs = dict.fromkeys(x for each in (goal.claim, *premises) for x in unknowns(each))
    if len(xs) > MOST_UNKNOWNS or len(premises) > MOST_FACTS or _bounds_a_free_term(goal.claim, premises):
        return None
    if not (terms := [x for x in xs if x.op not in (Op.VAR, Op.SIZE)]):
        return search.prove(goal)
    stated = [*dict.fromkeys(map(plain, premises)), *(make(Op.LE, ZERO, x) for x in terms if nonnegative(x))]
    if plain(goal.claim) in stated:
        return by_step(goal, {"rule": "valued"}, functools.partial(easily, attempt=attempt, search=False))
    step, statement, _ = generalised(valued, stated, plain(goal.claim), terms)
    *conditions, general = goals_proving(statement)
    if not (proof := search.prove(general)):
        return None
    chain = Chain(goal, functools.partial(easily, attempt=attempt))
    chain.take({"rule": "valued"})
    for fact, at in (sources[each] for each in premises if each in sources and not chain.knows(each)):
        if unwrap(fact).op is Op.FORALL:
            chain.instance(fact, *at)

    def side(left: Goal) -> Step | None:
        return proof if left == general else search.side(left) if left in conditions else chain.side(left)

    return chain.closed(by_step(chain.goal, step, side))
