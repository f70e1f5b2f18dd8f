"""The rule `bounds`: a claim about sizes and indices follows from adding up their bounds. It asks no solver."""

from __future__ import annotations

from lemmata.language.core.node import Node, Op, conjuncts, unwrap
from lemmata.symbolic.kernel.algebra.integers import Bound, Bounds, compared, integer, lone
from lemmata.symbolic.kernel.algebra.summands import Term, index, span
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.logic import negation

MOST_STEPS = 3_000  # of adding up bounds


def bounds(goal: Goal, step: Step) -> list[Goal]:
    if not _never_false(goal.claim, Bounds.from_facts(goal.facts, goal.claim, MOST_STEPS), {}):
        raise Rejected("the bounds do not settle it")
    return []


def _never_false(p: Node, known: Bounds, bound: Bound) -> bool:
    p = unwrap(p)
    if p.op is Op.AND:
        return all(_never_false(part, known, bound) for part in p.args)
    if p.op is Op.FORALL:
        i = lone(index(len(bound)))
        inside = span(i, *(known.simplified(integer(end, bound)) for end in p.args[:2])).bounds(known)
        return _never_false(p.body, inside, {**bound, p.bound[0].data.level: i})
    if p.op is Op.OR and p.args:
        premises = (part for other in p.args[:-1] for part in conjuncts(negation(other)))
        for premise in filter(None, (_condition(premise, known, bound) for premise in premises)):
            known = premise.bounds(known)
        return _never_false(p.args[-1], known, bound)
    if p.op is Op.NOT and (denied := _condition(p.args[0], known, bound)) and denied.zeros:
        return known.holds(denied.zeros[0] - 1) or known.holds(-denied.zeros[0] - 1)
    condition = _condition(p, known, bound)
    return condition is not None and condition.follows_from(known)


def _condition(p: Node, known: Bounds, bound: Bound) -> Term | None:
    if (comparison := compared(p, bound)) is None:
        return None
    gap = known.simplified(comparison[1])
    return Term(zeros=(gap,)) if comparison[0] is Op.EQ else Term(guards=(gap,))
