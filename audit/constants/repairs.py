"""Proposes the factor that a constant was hiding, or a hypothesis that is missing."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmata.audit.diagnosis.changes import adding, as_repair
from lemmata.audit.diagnosis.edits import Edit, edited
from lemmata.audit.diagnosis.repairs import Candidate, Round
from lemmata.audit.explain.conditions import simplified
from lemmata.audit.results import Json
from lemmata.audit.searches import plan_for
from lemmata.audit.tasks import Problem
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.numeric.constants.factors import Factor, factors, inverse, times
from lemmata.numeric.constants.growth import Survey
from lemmata.symbolic.kernel.constants import own_leaves
from lemmata.symbolic.kernel.evaluate.judge import missing_hypothesis
from lemmata.symbolic.kernel.evaluate.point import Point

_LONGEST, _AUDITS = 2, 3


def _edit(constant: Node, factor: Factor, small: bool) -> Edit:
    return Edit(constant, times(Expr(constant), inverse(factor) if small else factor).node, 0)


def hidden_factors(statement: Statement) -> Iterator[Edit]:
    """Every edit that `propose` may make."""
    for constant in statement.constants:
        for factor in factors(own_leaves(statement), _LONGEST):
            yield from (_edit(constant, factor, small) for small in (False, True))


def larger_sizes(statement: Statement) -> list[Node]:
    """A bound such as C log(T) is meant for T from 2 on."""
    return [(Expr(n) >= 2).node for n in statement.sizes if n.data.min in (0, 1)]


@np.errstate(all="ignore")
def propose(problem: Problem, witness: Json, _: object, previous: Round | None) -> Round:
    if previous:
        return Round()
    statement, edits = problem.statement, []
    survey = Survey(statement.in_reals, plan_for(problem.settings, problem.effort.second_search))
    leaves = {*own_leaves(statement)} & {*own_leaves(statement.in_reals)}
    for factor in [] if witness else survey.bounding(factors(leaves, _LONGEST))[:_AUDITS]:
        for edit in (_edit(each, factor, each in survey.small) for each in statement.constants):
            if after := edited(statement, edit):
                edits.append(Candidate(as_repair(statement, after, edit), dump([after.then])))
    added = (
        [missing_hypothesis(statement, Point.from_json(witness))] if witness else larger_sizes(statement) * (not edits)
    )
    hypotheses = [adding(statement, simplified(x)) for x in added if x]
    return Round(_AUDITS, 1, edits=tuple(edits), hypotheses=tuple(hypotheses))
