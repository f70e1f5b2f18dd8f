"""Proposes the factor that a constant was hiding, or a hypothesis that is missing."""

from __future__ import annotations

import numpy as np

from lemmata.audit.diagnosis.changes import adding, as_repair
from lemmata.audit.diagnosis.edits.core import edited
from lemmata.audit.diagnosis.edits.hidden import LONGEST, larger_sizes, with_factor
from lemmata.audit.diagnosis.repairs import Candidate, Round
from lemmata.audit.explain.conditions import simplified
from lemmata.audit.results import Json
from lemmata.audit.searches import plan_for
from lemmata.audit.tasks import Problem
from lemmata.language.core.flat import dump
from lemmata.numeric.constants.factors import factors
from lemmata.numeric.constants.growth import Survey
from lemmata.symbolic.kernel.constants import own_leaves
from lemmata.symbolic.kernel.evaluate.judge import missing_hypothesis
from lemmata.symbolic.kernel.evaluate.point import Point

_AUDITS = 3


@np.errstate(all="ignore")
def propose(problem: Problem, witness: Json, _: object, previous: Round | None) -> Round:
    if previous:
        return Round()
    statement, edits = problem.statement, []
    survey = Survey(statement.in_reals, plan_for(problem.settings, problem.effort.second_search))
    leaves = {*own_leaves(statement)} & {*own_leaves(statement.in_reals)}
    for factor in [] if witness else survey.bounding(factors(leaves, LONGEST))[:_AUDITS]:
        for edit in (with_factor(each, factor, each in survey.small) for each in statement.constants):
            if after := edited(statement, edit):
                edits.append(Candidate(as_repair(statement, after, edit), dump([after.then])))
    added = (
        [missing_hypothesis(statement, Point.from_json(witness))] if witness else larger_sizes(statement) * (not edits)
    )
    hypotheses = [adding(statement, simplified(x)) for x in added if x]
    return Round(_AUDITS, 1, edits=tuple(edits), hypotheses=tuple(hypotheses))
