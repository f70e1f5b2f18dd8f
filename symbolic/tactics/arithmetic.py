"""The tactic for goals about integers, real scalars and single entries: ask z3, with the sizes unknown."""

from __future__ import annotations

import functools
from collections.abc import Mapping

from lemmata.language.core.construct import FALSE
from lemmata.language.core.node import Kind, Node, Op, count_nodes, walk
from lemmata.symbolic.kernel.evaluate import smt
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.arithmetic import HIGHEST_POWER, about_sizes, query_for
from lemmata.symbolic.tactics.attempt import Attempt

RESOURCES = 60_000
HIGHEST_DEGREE = 128
MOST_SUSPECTS = 8  # most models are only those of an abstraction
_PIECEWISE_LINEAR = {Op.ADD, Op.SUB, Op.NEG, Op.MAXIMUM, Op.MOD}


def by_arithmetic(goal: Goal, attempt: Attempt) -> Step | None:
    for options in () if is_of_high_degree(goal.claim) else _ways(goal):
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


@functools.lru_cache(maxsize=1024)
def is_of_high_degree(claim: Node) -> bool:
    """As a few steps of an iteration make it. z3 neither counts its work on that, nor stops for the clock."""
    most = max(HIGHEST_DEGREE, count_nodes(claim))  # a long product or a sum of many quotients is harmless
    degrees: dict[Node, tuple[int, int]] = {}  # of the numerator and the denominator
    for node in walk([claim]):
        (a, b), (c, d) = ([degrees[arg] for arg in node.args[:2]] + [(0, 0)] * 2)[:2]
        if node.op in (Op.MUL, Op.MATMUL, Op.DIV):
            found = (a + d, b + c) if node.op is Op.DIV else (a + c, b + d)
        elif node.op is Op.POW and isinstance(n := node.args[1].data, int) and 0 < n <= HIGHEST_POWER:
            found = n * a, n * b
        elif node.op in (Op.ADD, Op.SUB):
            found = max(a + d, b + c), b + d
        else:
            found = (a, b) if node.op in (Op.NEG, Op.NAMED, Op.TRANSPOSE) else (int(node.op is not Op.CONST), 0)
        if max(found) > most:
            return True
        degrees[node] = found
    return False


def _ways(goal: Goal) -> list[dict[str, bool]]:
    if goal.claim is FALSE:
        return [{"static": True}, {}, {"relaxed": True}]
    if about_sizes(goal.claim):
        return [{"static": True}, {"static": True, "relaxed": True}]
    entrywise = (node.op for node in walk([goal.claim]) if node.op.entrywise and node.kind is Kind.REAL)
    nonlinear = not _PIECEWISE_LINEAR.issuperset(entrywise)
    return [{"relaxed": True}, {}] if nonlinear else [{}, {"relaxed": True}]
