"""Proves a claim at every horizon by induction: on the claim itself, or on a potential."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from lemmata.language.core.binding import bind, fresh_index, instantiate, opened
from lemmata.language.core.construct import FALSE, ONE, ZERO, const, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.symbolic.kernel.algebra.unfold import new_integer, outermost, spelt
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.tactics.attempt import Search
from lemmata.symbolic.tactics.convexity.chain import Chain
from lemmata.symbolic.tactics.convexity.classes import terms_in
from lemmata.symbolic.tactics.convexity.conditions import by_induction, is_plain
from lemmata.symbolic.tactics.convexity.interpolation import Interpolation
from lemmata.symbolic.tactics.convexity.iteration import Iteration, horizon_of, shifted
from lemmata.symbolic.tactics.convexity.potentials import Part, coefficients
from lemmata.symbolic.tactics.convexity.roots import without_roots
from lemmata.symbolic.tactics.convexity.terms import OfTime, Term, Terms


def by_rate(goal: Goal, prove: Interpolation) -> Step | None:
    found, horizon = comparison(goal.claim), horizon_of(goal.claim)
    if not found or not horizon or without_roots(goal.claim):
        return None
    chain = prove.conditions.chain(goal)
    iteration = Iteration(chain.goal, horizon)
    _prepare(chain, iteration, prove)
    if chain.goal.facts != iteration.goal.facts and (proof := prove(chain.goal)):
        return chain.closed(proof)
    for first, invariant in _invariants(chain, iteration, found, prove):
        branch, t = chain.branch(), fresh_index()
        always = branch.as_read(bind(Op.FORALL, [const(first), iteration.last], [t], invariant(t)))
        if branch.cut(always, by_induction_with(prove)):
            if branch.instance(always, iteration.last) and (proof := prove(branch.goal)):
                return branch.closed(proof)
    return None


def by_induction_with(prove: Interpolation) -> Search:
    return lambda goal: by_induction(goal, prove.conditions, prove)


def _prepare(chain: Chain, iteration: Iteration, prove: Interpolation) -> None:
    """Add the steps of the printed proof, what plainly holds of each iterate, and what an extreme is a bound on."""
    attempt = prove.conditions.attempt
    steps = attempt.steps
    try:
        for k, step in enumerate(steps):
            attempt.steps = steps[:k]
            if step is not chain.goal.claim:
                chain.cut(step, attempt.search)
    finally:
        attempt.steps = steps
    for array in iteration.lags:
        if array.op is Op.RECURRENCE:
            prove.conditions.invariants(chain, array)
    for total in (x for x in terms_in([chain.goal.claim]) if x.op is Op.SUM and not x.shape and is_plain(x)):
        t = fresh_index()
        signed = make(Op.LE, ZERO, iteration.at(total, t))
        chain.cut(bind(Op.FORALL, [const(iteration.first), iteration.last], [t], signed), by_induction_with(prove))
    for largest in outermost(spelt(chain.goal.claim), Op.MAX):
        [i], term = opened(largest)
        chain.cut(
            bind(Op.FORALL, largest.args[:2], [i], make(Op.LE, term, largest)), functools.partial(_bounded, prove)
        )


def _bounded(prove: Interpolation, goal: Goal) -> Step | None:
    """That no term is above the largest."""
    chain, at = Chain(goal, prove.conditions), new_integer(fresh_name(goal, "i"))
    chain.take({"rule": "introduce"})
    largest = spelt(chain.goal.claim.args[1])
    if not chain.take(
        {"rule": "attained", "which": outermost(spelt(chain.goal.claim), Op.MAX).index(largest), "keep": True}
    ):
        return None
    equal = next(fact for fact in chain.goal.facts if fact.op is Op.EQ and fact.args[0] is largest)
    above = next(
        fact for fact in reversed(chain.goal.facts) if fact.op is Op.FORALL and fact.body.args[1:] == equal.args[1:]
    )
    if not chain.instance(above, at):
        return None
    used = [chain.goal.facts.index(fact) for fact in (instantiate(above, at), equal)]
    return chain.ended({"rule": "gram", "facts": used, "terms": dump([ONE, const(-1)])})


def _invariants(
    chain: Chain, iteration: Iteration, found: tuple[Op, Node], prove: Interpolation
) -> Iterator[tuple[int, OfTime]]:
    """The first time and the proposition, for each that is worth trying. It may add facts to the chain."""
    claim, horizon = chain.goal.claim, iteration.horizon
    least = max(iteration.first, (horizon.data.min or 0) + iteration.lead)
    if not any(term.op is Op.MAX for term in terms_in([claim])):
        yield least, functools.partial(iteration.at, claim)
    if found[0] is Op.EQ:
        return
    setting = prove.setting(chain, [found[1]], thorough=True)
    terms = Terms(iteration, setting)
    if terms.averages:
        chain.goal, chain.taken = setting.chain.goal, setting.chain.taken
    for first, rich in ((iteration.first, False), (iteration.first, True), (iteration.first + 1, False)):
        if first <= least and (invariant := _potential(chain, iteration, terms, first, rich, prove)):
            yield first, invariant


def _potential(
    chain: Chain, iteration: Iteration, terms: Terms, first: int, rich: bool, prove: Interpolation
) -> OfTime | None:
    t, start, decay = new_integer(fresh_name(chain.goal, "t")), const(first), terms.decay()
    later = make(Op.ADD, t, ONE)
    candidates: Sequence[Term] = list({term.at(t): term for term in reversed(terms.products(rich))}.values())[::-1]

    def shrunk(term: OfTime, earlier: Node, time: Node) -> Node:
        """The term at the earlier time, times what the decay has come to since."""
        return (
            term(earlier) if decay(t) is ONE else make(Op.MUL, make(Op.DIV, decay(time), decay(earlier)), term(earlier))
        )

    def gap(term: OfTime, earlier: Node, time: Node) -> Node:
        return make(Op.SUB, shrunk(term, earlier, time), term(time))

    def from_start(term: OfTime, time: Node) -> Node:
        """A power of 0 may be the decay, so it is never divided by."""
        scale = decay(shifted(time, -first))
        return term(start) if scale is ONE else make(Op.MUL, scale, term(start))

    during = chain.goal.assuming(make(Op.LE, start, t), make(Op.LT, t, iteration.last)).showing(FALSE)
    step = prove.setting(Chain(during, prove.conditions), [gap(term.at, t, later) for term in candidates])
    ends = [make(Op.SUB, term.at(iteration.last), from_start(term.at, iteration.last)) for term in candidates]
    end = prove.setting(chain, [*ends, comparison(chain.goal.claim)[1]])  # type: ignore[index]
    parts = Part(step, t, iteration.horizon), Part(end, iteration.horizon)
    found = coefficients(*parts, first, np.array([term.cost for term in candidates]), prove.budget)
    if not found:
        return None

    def potential(time: Node) -> Node:
        products = (make(Op.MUL, c, candidates[k].at(time)) for k, c in found.items())
        return functools.reduce(lambda a, b: make(Op.ADD, a, b), products)

    return lambda time: make(Op.LE, potential(time), from_start(potential, time))
