"""What the classes of an operator say of their constants."""

from __future__ import annotations

import functools
import itertools

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.language.functions.classes import length
from lemmata.language.vocabulary.arrays import ones, zeros
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.convexity.conditions import ASSUMPTION
from lemmata.symbolic.tactics.convexity.roots import deduce
from lemmata.symbolic.tactics.forwards.chain import Chain


def order_operator_constants(chain: Chain, attempt: Attempt) -> None:
    """That the constant of monotonicity is at most that of Lipschitz continuity."""
    classes = ([fact for fact in chain.goal.facts if fact.key == key] for key in ("monotone", "lipschitz_continuous"))
    for lower, upper in itertools.product(*classes):
        if lower.args[1] is upper.args[1] and lower.args[2] is not ZERO:
            ordered = make(Op.LE, lower.args[2], upper.args[2])
            if not chain.cut(ordered):
                chain.cut(ordered, functools.partial(_at_two_points, chain, [lower, upper], attempt))


def _at_two_points(outer: Chain, classes: list[Node], attempt: Attempt, goal: Goal) -> Step | None:
    chain, shape = Chain(goal, outer.side), [*map(Expr, classes[0].args[1].shape)]
    x, y = (ones(*shape).node, zeros(*shape).node) if shape else (ONE, ZERO)
    apart = (0 < length(Expr(x) - Expr(y))).node
    given = [instantiate(unwrap(instantiate(unwrap(fact), x)), y) for fact in classes]
    known = all(chain.instance(fact, x, y) for fact in classes) and chain.cut(apart, attempt.search)
    return chain.closed(ASSUMPTION) if known and deduce(chain, [*given, apart], goal.claim, attempt) else None
