"""Finds values for a claim's constants, with which it is proved or tested."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from lemmata.audit import wording
from lemmata.audit.constants.refuting import by_patterns
from lemmata.audit.constants.trials import Trials
from lemmata.audit.decide import Decision
from lemmata.audit.explain.constants import with_values
from lemmata.audit.results import Finding, is_astronomical
from lemmata.language.core.expr import expr
from lemmata.language.core.flat import dump
from lemmata.language.core.names import declared_as
from lemmata.language.core.node import Node
from lemmata.language.theorem import Verdict
from lemmata.numeric.constants.factors import Factor, factors, inverse, times
from lemmata.numeric.constants.families import as_terms
from lemmata.numeric.constants.growth import LARGE
from lemmata.symbolic.kernel.verdict import positivity_goals
from lemmata.symbolic.prove import prove

_MOST_PROOFS = 3  # that are sought, each with other values
_MARGINS = (1, 2, 8, 64)  # by which the largest ratio found is multiplied, in turn
Values = Mapping[Node, Node]


def by_values(trials: Trials, proving: bool) -> Finding | None:
    """Each is the largest ratio found, with a margin, times any factor in what it depends on."""
    survey, tested = trials.survey, None
    usable = set.intersection(*trials.before) - {declared_as(x) for x in trials.statement.nodes if x.key}
    bounding = [()] if survey.is_bounded() else survey.bounding(factors(usable, 3))[:2]
    # A ratio that still grows may level off later, so it gets one try. A search may also meet another kind of fault.
    hopeless = not bounding and (survey.largest() >= LARGE or bool(trials.path and trials.path.rates))
    proofs = 0 if hopeless or not proving else _MOST_PROOFS
    for factor in bounding or [()]:
        for margin in _MARGINS if bounding else _MARGINS[1:2]:
            values = _values(trials, factor, margin * _rounded_up(min(survey.largest(factor), LARGE)))
            decision = trials.decision(trials.statement.having(values))
            decision.searches.run(trials.problem.effort.first_search)
            if not decision.searches.fault():
                if (proofs := proofs - 1) >= 0 and (proved := _proved(trials, decision, values)):
                    return proved
                if margin == 1 and proofs > 0:
                    continue
                if not (finding := decision.verdict(prove=False)).witness:
                    tested = tested or (_graded(trials, finding, values) if bounding else None)
                    break
            if found := trials.fault(decision):
                return found
            if any(is_astronomical(point.to_json()) for point in trials.witnesses):
                return tested  # a larger value would only put the next counterexample out of reach
    return tested


def _rounded_up(ratio: float) -> int:
    unit = 10 ** math.floor(math.log10(max(ratio, 1)))
    return int(max(math.ceil(ratio / 1.002 / unit), 1) * unit)


def _values(trials: Trials, factor: Factor, ratio: int) -> Values:
    large, small = times(expr(ratio), factor), times(expr(Fraction(1, ratio)), inverse(factor))
    return {each: (small if each in trials.survey.small else large).node for each in trials.statement.constants}


def _proved(trials: Trials, decision: Decision, values: Values) -> Finding | None:
    if proof := trials.proof(decision):
        with decision.proofs.within_limits():
            goals = positivity_goals(trials.statement, written := dump([*values.values()]))
            if all(positive := [prove(goal, decision.proofs.attempt) for goal in goals]):
                return trials.certified(decision, constants=written, proofs=[proof], positive=positive)
    return None


def _graded(trials: Trials, finding: Finding, values: Values) -> Finding | None:
    """What the samples with these values are worth. They show no bound unless the ratio was seen to level off."""
    if trials.along_family:
        return None
    if finding.verdict is not Verdict.TESTED:
        verdict = Verdict.ERROR if finding.verdict is Verdict.ERROR else Verdict.INCONCLUSIVE
        return Finding(verdict, with_values(finding, values).scope, sizes=(*(r for r in finding.sizes if r.samples),))
    later = (n for n in trials.statement.sizes if not all(n in each for each in trials.before))
    if short := [n.name for n in later if not trials.survey.reaches(n)]:
        reason = f"no proof was found, and floats cannot follow the ratio as {short[0]} grows"
        return Finding(Verdict.INCONCLUSIVE, reason)
    return with_values(finding, values)


def at_fixed_values(trials: Trials) -> Finding | None:
    """With no formula for the constants, the claim is tried at a few values of what they depend on."""
    before, findings = trials.before[0], []
    if not before or any(each != before for each in trials.before) or trials.along_family:
        return None
    for choice in dict.fromkeys((*as_terms(point, [*before]).items(),) for point in trials.examples()):
        if len(choice) == len(before):
            inner = Trials(replace(trials.problem, statement=trials.statement.having(dict(choice))))
            finding = by_patterns(inner) or by_values(inner, proving=False)
            if not finding or finding.verdict is not Verdict.TESTED:
                return None
            findings.append(finding)
    names = ", ".join(sorted(leaf.name for leaf in before))
    samples = sum(record.samples for finding in findings for record in finding.sizes if not record.trivial)
    scope = (
        f"the ratio levels off at {wording.counted(len(findings), 'choice')} of {names}; no counterexample in "
        f"{wording.counted(samples, 'sample')} with a constant for each; no formula for it, and no proof"
    )
    return Finding(Verdict.TESTED, scope) if findings else None
