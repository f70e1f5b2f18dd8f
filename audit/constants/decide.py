"""Decides a statement with a `SomeConstant`. Floats propose a value or a family, and a proof settles it.

Workers call `case`, `shapes`, `step`, `dropped_hypothesis` and `repair`, as they do for other statements.
"""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

import numpy as np

from lemmata.audit import wording
from lemmata.audit.constants.refuting import at_one_point, by_patterns
from lemmata.audit.constants.trials import Trials
from lemmata.audit.constants.valuing import at_fixed_values, by_values
from lemmata.audit.decide import Decision
from lemmata.audit.proofs import implied_conditions
from lemmata.audit.results import Finding, Json
from lemmata.audit.tasks import Problem
from lemmata.language.core.flat import Flat, load
from lemmata.language.theorem import Verdict
from lemmata.numeric.constants.growth import Curve
from lemmata.symbolic.crosscheck import UnsoundError
from lemmata.symbolic.kernel.evaluate.point import Point


def case(problem: Problem, prove: bool = True) -> Finding:
    finding = _decided(problem, prove)
    return replace(finding, implied=implied_conditions(problem.statement)) if finding.verdict.holds else finding


def shapes(problem: Problem) -> Finding:
    return _ill_formed(Trials(problem)) or Finding(Verdict.INCONCLUSIVE, "only its shapes were checked")


def step(problem: Problem, _: Json | None) -> Finding:
    return _decided(problem, True)


def repair(problem: Problem, repaired: Flat, *_: object) -> Finding:
    then, *added = load(repaired)
    statement = replace(problem.statement.assuming(*added), then=then)
    return _decided(replace(problem, statement=statement), True)


@np.errstate(all="ignore")
def _decided(problem: Problem, prove: bool) -> Finding:
    """Without `prove`, the best that it can be is `tested`."""
    if not problem.statement.constants:  # a dropped hypothesis or an edit had the only one
        decision = Decision(problem)
        return decision.ill_formed() or decision.verdict(prove)
    trials, proving = Trials(problem), prove and problem.settings.engine != "numeric"
    try:
        finding = _ill_formed(trials) or _at_a_point(trials) or by_patterns(trials) or by_values(trials, proving)
        finding = finding or at_one_point(trials) or at_fixed_values(trials) or _unsettled(trials)
    except UnsoundError as error:
        return Finding(Verdict.ERROR, f"a bug in lemmata: {error}")
    curves = [] if finding.witness else [*trials.curves(), *trials.along_family]
    return replace(finding, ratios=(*map(_stored, curves),))


def dropped_hypothesis(problem: Problem, position: int, proof: Json | None, _: object) -> Finding:
    return _decided(replace(problem, statement=problem.statement.without(position)), bool(proof))


def _ill_formed(trials: Trials) -> Finding | None:
    if not (found := trials.decision(trials.at_one).ill_formed()):
        return None
    regardless = trials.regardless(Point.from_json(found.witness or {}))
    return regardless or Finding(Verdict.INCONCLUSIVE, f"with each constant at 1, {found.scope}")


def _at_a_point(trials: Trials) -> Finding | None:
    """A part without constants may be false, or have no value."""
    decision = trials.decision(trials.at_one)
    decision.searches.run(trials.problem.effort.first_search)
    return trials.fault(decision)


def _unsettled(trials: Trials) -> Finding:
    """Why neither a value nor a family was found."""
    sized = [curve for curve in trials.curves() if curve.grows]
    growing = [curve for curve in sized or trials.along_family if math.isfinite(curve.ratios[0])]
    if growing:
        along, at, ratios, _ = growing[0]
        finite = np.where(np.isfinite(ratios), ratios, 0)
        bottom = int(np.argmin(ratios)) if finite.argmax() == 0 else 0  # it may fall before it grows
        top = bottom + int(finite[bottom:].argmax())
        first, last = (f"{ratios[k]:.3g} at {along} = {wording.doubled(at[k])}" for k in (bottom, top))
        where = "" if sized else " along a family of points"
        reason = f"the largest ratio found keeps growing{where}, from {first} to {last}"
    elif trials.witnesses:
        reason = "each value that was tried for the constant has a counterexample"
    else:
        return Finding(Verdict.INCONCLUSIVE, "no proof was found, and floats show no bound on the constant")
    return Finding(Verdict.INCONCLUSIVE, f"{reason}; that no value will do is not proved")


def _stored(curve: Curve) -> Json:
    finite = [float(f"{x:.4g}") for x in itertools.takewhile(math.isfinite, curve.ratios)]
    ratios = [*finite, None][: len(curve.at)]  # past an infinite one, floats overflow
    return {"along": curve.along, "at": [*map(int, curve.at[: len(ratios)])], "ratios": ratios, "grows": curve.grows}
