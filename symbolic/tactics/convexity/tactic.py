"""The tactics for goals about unknown functions and sets."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING

from lemmata.language.core.construct import FALSE
from lemmata.language.core.node import Op, is_unknown_function, unwrap
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.convexity.conditions import is_plain
from lemmata.symbolic.tactics.convexity.operators import order_operator_constants
from lemmata.symbolic.tactics.forwards.chain import Chain

if TYPE_CHECKING:
    from lemmata.symbolic.tactics.convexity.interpolation import Interpolation


def _prover(attempt: Attempt) -> Interpolation:
    """Loaded on demand, so that a claim without functions does not wait for the solver."""
    from lemmata.symbolic.tactics.convexity.interpolation import Interpolation

    attempt.interpolation = attempt.interpolation or Interpolation(attempt)
    prover: Interpolation = attempt.interpolation
    return prover


def by_smoothness(goal: Goal, attempt: Attempt) -> Step | None:
    """That an unknown function has a gradient at a point, which may be any iterate."""
    wanted = goal.claim.op is Op.DIFFERENTIABLE and is_unknown_function(goal.claim.args[0])
    return _prover(attempt).conditions(goal) if wanted else None


def _by_constants(goal: Goal, prove: Interpolation) -> Step | None:
    order_operator_constants(chain := Chain(goal, prove.conditions), prove.conditions.attempt)
    return chain.closed(prove.conditions(chain.goal))


def by_interpolation(goal: Goal, attempt: Attempt) -> Step | None:
    if not mentions_functions([goal.claim, *goal.facts]):
        return None
    from lemmata.symbolic.tactics.convexity.rates.induction import by_rate

    prove, claim = _prover(attempt), goal.claim
    with contextlib.suppress(Missing):  # the equations among the facts may make a term divide by 0
        if not comparison(claim) and claim.op is not Op.CONTAINS:
            is_condition = claim.key == "has_one_minimiser" or unwrap(claim).op is Op.NOT
            return (prove.conditions(goal) or _by_constants(goal, prove)) if is_condition else None
        if is_plain(claim) and claim is not FALSE:
            return prove.conditions(goal) or (None if claim.static else prove(goal))
        return prove(goal) or by_rate(goal, prove)
    return None
