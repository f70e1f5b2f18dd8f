"""Looks for a counterexample: runs the strategies in order, until one of them finds a fault."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from lemmata.language.statement import Statement
from lemmata.numeric.sample.sampler import Sampler
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search import extremes, optimise, sampling, solving, thresholds, unsettled
from lemmata.numeric.search.findings import DIVERGENT, UNSETTLED, Doubt, Findings, Plan, Tally
from lemmata.numeric.search.shrink import shrink
from lemmata.numeric.search.state import Search
from lemmata.symbolic.kernel.evaluate.judge import Outcome

# A strategy proposes points through a sampler's `assess` or `submit`, and the kernel judges them. The cheap come first.
STRATEGIES: list[Callable[[Search], None]] = [
    sampling.suspects,
    sampling.small_sizes,
    sampling.exact_points,
    unsettled.limits,
    solving.hard_hypotheses,
    sampling.ranks,
    thresholds.thresholds,
    sampling.wide_sizes,
    solving.size_equations,
    solving.size_conclusions,
    solving.z3,
    optimise.inequalities,
    solving.roots,
    sampling.more_samples,
    unsettled.limits,
    sampling.overflows,
    extremes.single_entries,
    extremes.by_profiles,
]
# Shrinking works in floats, and would only spoil their witnesses.
UNSHRUNK: list[Callable[[Search], None]] = [extremes.far_entries, extremes.far_scalars]


@np.errstate(all="ignore")
def search(statement: Statement, plan: Plan) -> Findings:
    state = Search(statement, plan)
    in_turn(STRATEGIES, state)
    if plan.shrink:
        shrink(state)
    in_turn(UNSHRUNK, state)
    return findings(state)


def in_turn(strategies: Sequence[Callable[[Search], None]], state: Search) -> None:
    for strategy in strategies:
        if not state.checker.finished:
            strategy(state)


def findings(state: Search) -> Findings:
    found, samplers = state.checker.found, [each for each in state.samplers.values() if each]
    # Float samples of an equation count only after the kernel has confirmed one at sizes that are not trivial.
    floats_confirmed = not state.analysis.equations or state.confirmed
    return Findings(
        refutation=found.get(Outcome.REFUTED),
        undefined=found.get(Outcome.UNDEFINED),
        misfit=found.get(Outcome.MISFIT),
        examples=tuple(state.checker.examples.values()),
        tallies=tuple(_tally(each, floats_confirmed) for each in samplers if each.methods),
        doubts=() if Outcome.REFUTED in found else tuple(Doubt(*each) for each in state.checker.doubts),
        limits=_limits(state),
        weakness=DIVERGENT if state.divergent else UNSETTLED * unsettled.may_diverge(state),
        unchecked=next((each.limit for each in samplers if each.unchecked), ""),
    )


def _tally(sampler: Sampler, floats_confirmed: bool) -> Tally:
    """Float samples are undecided if the kernel found that one of them broke the hypotheses, and confirmed none."""
    counted = sampler.samples if sampler.confirmed or (floats_confirmed and not sampler.refused) else 0
    samples, undecided = sampler.exact_samples + counted, sampler.undecided + sampler.samples - counted
    slack = sampler.slack if samples and sampler.slack < math.inf else None
    return Tally(sampler.sizes, ", ".join(sampler.methods), samples, slack, sampler.overflowed, undecided)


def _limits(state: Search) -> tuple[str, ...]:
    """The limits hit at the smallest sizes or at those that the spec asks for. Others were the search's own choice."""
    statement, limits = state.statement, [*state.limits, *((s.sizes, s.limit) for s in state.visited if s.limit)]
    if not limits:
        return ()
    count = state.effort.small_sizes if statement.hints else 1
    asked = [*smallest(statement, count), *smallest(statement, 1, nontrivial=True)]
    return tuple(dict.fromkeys(reason for sizes, reason in limits if sizes in asked))
