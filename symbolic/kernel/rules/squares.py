"""The rule `squares`: at the sizes that the facts fix, a polynomial is a sum of squares, some times facts."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from flint import fmpq, fmpq_mpoly

from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.evaluate.expansion import with_room
from lemmata.symbolic.kernel.evaluate.interpreter import MOST_STEPS, All
from lemmata.symbolic.kernel.evaluate.polynomials import Test
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import within_limits
from lemmata.symbolic.kernel.rules.expand import Facts, expanded


def inequalities(goal: Goal, work: int) -> tuple[Facts, list[Test]]:
    """What is known, and the parts of the claim that plain algebra leaves open."""
    expansion, formulas, claim = with_room(lambda room: expanded(goal, room, min(work, MOST_STEPS)))
    axioms = [axiom for each in expansion.ring.axioms.values() for axiom in each]
    facts = Facts(expansion.ring, [*formulas, *axioms], {})
    left = [part for part in (claim.parts if isinstance(claim, All) else [claim]) if not facts.imply(part)]
    if not all(isinstance(part, Test) and part.op is not Op.EQ for part in left):
        raise Rejected("the claim is not a list of inequalities")
    return facts, left


def _summand(facts: Facts, weight: str, signs: Sequence[int], root: Sequence[Any]) -> fmpq_mpoly:
    """A weight, times the facts at some positions, times the square of a polynomial given by its terms."""
    ring = facts.ring
    if fmpq(weight) < 0:
        raise Rejected("a square has a negative weight")
    terms = (math.prod(map(ring.context.gen, unknowns), start=ring.one) * fmpq(c) for c, unknowns in root)
    factors = [sum(terms, ring.one * 0)] * 2 + [facts.signs[position].polynomial for position in signs]
    return functools.reduce(ring.multiply, factors) * fmpq(weight)


@within_limits()
def squares(goal: Goal, step: Step) -> list[Goal]:
    """`sums` lists summands for each inequality. Less those, its polynomial must be a constant with the right sign."""
    facts, claims = inequalities(goal, int(step.get("work", MOST_STEPS)))
    for claim, summands in zip(claims, step["sums"], strict=True):
        rest = facts.remainder(claim.polynomial - sum(_summand(facts, *summand) for summand in summands))
        constant = 0 if rest.is_zero() else rest.leading_coefficient()
        if not rest.is_constant() or constant < 0 or (constant == 0 and claim.op is Op.LT):
            raise Rejected("the squares do not add up")
    return []
