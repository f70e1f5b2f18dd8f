"""The tactic for goals about integers, real scalars and single entries: ask z3, with the sizes unknown."""

from __future__ import annotations

from collections.abc import Mapping

from lemmata.language.core.construct import FALSE
from lemmata.language.core.node import Kind, Op, walk
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes, query_for
from lemmata.symbolic.tactics.attempt import Attempt

RESOURCES = 60_000
MOST_SUSPECTS = 8  # most models are only those of an abstraction
_PIECEWISE_LINEAR = {Op.ADD, Op.SUB, Op.NEG, Op.MAXIMUM, Op.MOD}


def by_arithmetic(goal: Goal, attempt: Attempt) -> Step | None:
    for options in _ways(goal):
        step = {"rule": "arithmetic", "z3": RESOURCES, **options}
        try:
            query = query_for(goal, step)
            answer = query.ask(RESOURCES)
        except Rejected:
            continue
        if answer is smt.UNSAT:
            return step
        if isinstance(answer, Mapping) and not query.relaxed:
            declared = {size.name: x for size, x in query.sizes.items() if size.data.min is not None}
            sizes = {name: int(answer[x]) for name, x in declared.items() if x in answer}
            if sizes and sizes not in attempt.suspects and len(attempt.suspects) < MOST_SUSPECTS:
                attempt.suspects.append(sizes)
            if goal.claim is not FALSE or not options.get("static"):
                return None
    return None


def _ways(goal: Goal) -> list[dict[str, bool]]:
    if goal.claim is FALSE:
        return [{"static": True}, {}, {"relaxed": True}]
    if about_sizes(goal.claim):
        return [{"static": True}, {"static": True, "relaxed": True}]
    entrywise = (node.op for node in walk([goal.claim]) if node.op.entrywise and node.kind is Kind.REAL)
    nonlinear = not _PIECEWISE_LINEAR.issuperset(entrywise)
    return [{"relaxed": True}, {}] if nonlinear else [{}, {"relaxed": True}]
