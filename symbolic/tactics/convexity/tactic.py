"""The tactic for goals about unknown functions and sets."""

from __future__ import annotations

import contextlib

from lemmata.language.core.construct import FALSE
from lemmata.language.core.node import Op, unwrap
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.convexity.conditions import is_plain
from lemmata.symbolic.tactics.convexity.interpolation import Interpolation
from lemmata.symbolic.tactics.convexity.rates.induction import by_rate


def by_interpolation(goal: Goal, attempt: Attempt) -> Step | None:
    if not mentions_functions([goal.claim, *goal.facts]):
        return None
    if attempt.interpolation is None:
        attempt.interpolation = Interpolation(attempt)
    prove: Interpolation = attempt.interpolation
    claim = goal.claim
    if not comparison(claim) and claim.op is not Op.CONTAINS:
        is_condition = claim.op is Op.DIFFERENTIABLE or claim.key == "has_one_minimiser"
        return prove.conditions(goal) if is_condition or unwrap(claim).op is Op.NOT else None
    if is_plain(claim) and claim is not FALSE:
        return prove.conditions(goal) or (None if claim.static else prove(goal))
    with contextlib.suppress(Missing):
        return prove(goal) or by_rate(goal, prove)
    return None
