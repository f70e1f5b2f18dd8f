"""The search and the example for any statement. One with functions or sets is searched through the gallery."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lemmata.language.core.errors import LimitError
from lemmata.language.statement import Statement
from lemmata.numeric.functions import gallery
from lemmata.numeric.functions.surrogate import Surrogate
from lemmata.numeric.functions.witness import lifted
from lemmata.numeric.sample import points
from lemmata.numeric.sample.checker import MOST_DOUBTS
from lemmata.numeric.search import run
from lemmata.numeric.search.effort import SearchEffort
from lemmata.numeric.search.findings import Doubt, Findings, Plan
from lemmata.symbolic.kernel.evaluate.judge import Judgement, Outcome, judge, misfits_by_sizes
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

_FOR_AN_EXAMPLE = 4  # choices from the gallery
_FAULTS = {Outcome.MISFIT: "misfit", Outcome.REFUTED: "refutation", Outcome.UNDEFINED: "undefined"}


@functools.lru_cache(maxsize=64)
def _surrogate(statement: Statement, hints: str, *choice: Any) -> Surrogate:
    """`hints` only keeps apart statements that are otherwise equal."""
    return Surrogate(statement, dict(choice))


def _surrogates(statement: Statement, choices: Iterator[gallery.Choice], count: int) -> Iterator[Surrogate]:
    return (_surrogate(statement, repr(statement.hints), *each.items()) for each in itertools.islice(choices, count))


def _judged(surrogate: Surrogate, point: Point, *, conclusion: bool = True) -> tuple[Point, Judgement]:
    try:
        point = lifted(surrogate, point)
    except Missing as missing:
        return point, Judgement(Outcome.UNMET, missing.reason)
    return point, judge(surrogate.original, point, conclusion=conclusion)


def example(statement: Statement, sizes: Mapping[str, int] | None = None, seed: int = 0) -> Point | None:
    """A point at which the kernel finds every hypothesis true, at these sizes or else at some small ones."""
    if not statement.has_functions:
        return points.example(statement, sizes, seed)
    first, *others = itertools.islice(gallery.choices(statement), _FOR_AN_EXAMPLE)
    choices = [first, *[gallery.constant(first)] * (gallery.constant(first) != first), *others]
    for surrogate in _surrogates(statement, iter(choices), len(choices)):
        with contextlib.suppress(LimitError):
            if found := points.example(surrogate.statement, sizes, seed):
                point, judgement = _judged(surrogate, found, conclusion=False)
                if judgement.met:
                    return point
    return None


def _share(effort: SearchEffort) -> SearchEffort:
    """For one choice from the gallery. A witness is of use only in the few dimensions that z3 can decide."""
    return replace(
        effort,
        small_sizes=min(effort.small_sizes, 6),
        wide_sizes=effort.wide_sizes // 4,
        solver_sizes=effort.solver_sizes // 2,
        least_samples=effort.least_samples // 4,
        first_size=effort.first_size / 4,
        sampling=effort.sampling / 2,
        exact=effort.exact / 2,
        exact_only=effort.exact_only / 2,
        shrinking=max(effort.shrinking / 2, 0.5),
    )


def search(statement: Statement, plan: Plan) -> Findings:
    if not statement.has_functions:
        return run.search(statement, plan)
    plan, total = replace(plan, effort=_share(plan.effort), shrink=True), Findings()
    for surrogate in _surrogates(statement, gallery.choices(statement), plan.effort.gallery):
        total = _with(total, surrogate, run.search(surrogate.statement, plan))
        if total.refutation or total.misfit:
            return replace(total, doubts=())
    return total


def _with(total: Findings, surrogate: Surrogate, found: Findings) -> Findings:
    """The findings so far, and what the kernel makes of those about one more surrogate."""
    faults: dict[str, Any] = {}
    doubts = [*total.doubts]
    if found.misfit and misfits_by_sizes(surrogate.original, found.misfit.sizes):
        return replace(total, misfit=Point(found.misfit.sizes))
    suspects = [found.misfit, found.refutation, None if total.undefined else found.undefined]
    for suspect in filter(None, [*suspects, *(doubt.point for doubt in found.doubts)]):
        point, judgement = _judged(surrogate, suspect)
        if judgement.outcome in _FAULTS:
            faults.setdefault(_FAULTS[judgement.outcome], point)
        elif judgement.outcome in (Outcome.MET, Outcome.UNDECIDED):
            doubts.append(Doubt(point, judgement.reason))
        if "refutation" in faults:
            break
    return replace(
        total,
        tallies=(*total.tallies, *found.tallies),
        doubts=tuple(doubts[:MOST_DOUBTS]),
        limits=tuple(dict.fromkeys([*total.limits, *found.limits])),
        **faults,
    )
