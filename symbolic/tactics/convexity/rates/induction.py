"""Proves a claim at every horizon by induction: on the claim itself, or on a potential."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.convexity.classes import terms_in
from lemmata.symbolic.tactics.convexity.interpolation import Interpolation
from lemmata.symbolic.tactics.convexity.operators import order_operator_constants
from lemmata.symbolic.tactics.convexity.rates import lemmas
from lemmata.symbolic.tactics.convexity.rates.iteration import TIME, Iteration, horizon_of
from lemmata.symbolic.tactics.convexity.rates.momentum import lookahead
from lemmata.symbolic.tactics.convexity.rates.potentials import Part, coefficients
from lemmata.symbolic.tactics.convexity.rates.terms import Costs, Terms
from lemmata.symbolic.tactics.convexity.roots import without_roots
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.series.terms import plus

# How many steps to wait before the potential starts to fall, whether it may be quadratic in time, and whether it may
# have all terms. The fewer the terms, the likelier that what fits a few times fits all.
TRIES = ((0, False, False), (0, True, False), (0, True, True), (1, False, False))


def by_rate(goal: Goal, prove: Interpolation) -> Step | None:
    if without_roots(goal.claim):  # the claim's square has been tried
        return None
    chain = prove.conditions.chain(goal)
    lemmas.write_sums_out(chain, prove)
    if (horizon := horizon_of(chain.goal.claim)) is None:
        return None
    iteration = Iteration(chain.goal, horizon)
    order_operator_constants(chain, prove.conditions.attempt)
    lemmas.add_steps(chain, prove)
    lemmas.add_invariants(chain, iteration, prove)
    lemmas.add_bounds(chain, prove)
    if chain.goal.facts != iteration.goal.facts and (proof := prove(chain.goal)):
        return chain.closed(proof)
    for branch, first, invariant in _invariants(chain, iteration, prove):
        fact = lemmas.always(branch, first, iteration.last, invariant, prove)
        if fact and branch.instance(fact, iteration.last) and (proof := prove(branch.goal)):
            return branch.closed(proof)
    return None


def _invariants(chain: Chain, iteration: Iteration, prove: Interpolation) -> Iterator[tuple[Chain, int, Node]]:
    """For each that is worth trying: a chain to go on with, the first time, and the proposition."""
    claim, found = chain.goal.claim, comparison(chain.goal.claim)
    least = max(iteration.first, (iteration.horizon.data.min or 0) + iteration.lead)
    if not any(term.op is Op.MAX for term in terms_in([claim])):
        yield chain.branch(), least, iteration.in_time(claim)
    if found is None or found[0] is Op.EQ:
        return
    setting = prove.setting(chain, [found[1]], thorough=True)
    terms = Terms(iteration, setting)
    chain = setting.chain if terms.means else chain
    tries = [(wait, terms.products(*kinds)) for wait, *kinds in TRIES]
    if ahead := lookahead(iteration, prove):
        tries = [(wait, terms.with_momentum(ahead)) for wait in range(2)] + tries
    for wait, costs in tries:
        first = iteration.first + wait
        if first <= least and (invariant := _potential(chain, found[1], terms, costs, first, prove)):
            yield chain.branch(), first, invariant


def _at(term: Node, time: Node) -> Expr:
    return Expr(substitute(term, {TIME: time}))


def _potential(chain: Chain, gap: Node, terms: Terms, costs: Costs, first: int, prove: Interpolation) -> Node | None:
    """That a potential is at most what it was at first, times the decay since."""
    iteration, decay = terms.iteration, terms.decay()
    (t, during), start, last = iteration.during(chain.goal, first), const(first), iteration.last
    later = make(Op.ADD, t, ONE)

    def allowed(term: Node, time: Node) -> Expr:
        return _at(decay, plus(time, -first)) * _at(term, start)

    falls = [(_at(decay, later) / _at(decay, t) * _at(term, t) - _at(term, later)).node for term in costs]
    step = prove.setting(Chain(during, prove.conditions), falls)
    rises = [(_at(term, last) - allowed(term, last)).node for term in costs]
    end = prove.setting(chain, [*rises, gap], thorough=terms.has_extreme)  # it may range over the last iterate
    parts = Part(step, t, iteration.horizon), Part(end, iteration.horizon)
    if not (found := coefficients(*parts, first, np.array([*costs.values()]), prove.budget)):
        return None
    products = (make(Op.MUL, c, [*costs][k]) for k, c in found.items())
    potential = functools.reduce(lambda a, b: make(Op.ADD, a, b), products)
    return make(Op.LE, potential, allowed(potential, TIME).node)
