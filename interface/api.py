"""Checking claims from Python."""

from __future__ import annotations

import contextlib
import functools
import os
import queue
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lemmata.audit import results, wording
from lemmata.audit.cases import placed
from lemmata.audit.effort import EFFORTS
from lemmata.audit.links.doubts import excused
from lemmata.audit.results import Finding, SizeRecord
from lemmata.audit.run import Scheduler, audit, next_in
from lemmata.audit.settings import Settings
from lemmata.audit.workers import Workers, cores
from lemmata.language.core import construct
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Prop
from lemmata.language.theorem import Case, Claim, Theorem, Verdict
from lemmata.reader.claims import Link
from lemmata.report.outline import plain


class Result(results.Result):
    """A result that prints as its statement, verdict and evidence, and that a notebook typesets."""

    __str__ = plain

    def _repr_html_(self) -> str:
        from lemmata.report.html import fragment

        return fragment(self)


@functools.cache
def _kept_workers() -> queue.LifoQueue[Workers | None]:
    """A place for each core. One worker serves call after call, and another starts only for a second thread."""
    kept = queue.LifoQueue[Workers | None]()
    for _ in range(cores()):
        kept.put(None)
    return kept


if hasattr(os, "register_at_fork"):  # the parent's workers are not the child's
    os.register_at_fork(after_in_child=_kept_workers.cache_clear)


@contextlib.contextmanager
def _borrowed_worker() -> Iterator[Workers]:
    kept = _kept_workers()
    worker = next_in(kept)
    try:
        yield (worker := worker or Workers(1))
    except BaseException:  # such as Ctrl-C, which must stop its task
        busy, worker = worker, None
        if busy:
            busy.close()
        raise
    finally:
        kept.put(worker)


def check(
    claim: Claim,
    *,
    seed: int = 0,
    effort: str = "normal",
    engine: str = "all",
    backend: str = "numpy",
    device: str = "cpu",
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: bool = False,
    diagnose: bool = True,
) -> Result:
    """Audit one claim. The options are those of `lemmata audit`; `diagnose=False` stops at the verdict."""
    if not isinstance(claim, Claim):
        raise SpecError(f'check takes a claim, such as lm.Theorem("id", then=...), and got {claim!r}')
    settings = Settings(seed, effort, engine, backend, device, jobs, scheduler, cache)
    if scheduler or EFFORTS[effort].shards or device != "cpu":
        [result] = audit([claim], settings, diagnose)
        return Result(**vars(result))
    with _borrowed_worker() as worker:
        [result] = Scheduler(settings, diagnose, lambda: worker, 1).results([claim])
    return Result(**vars(result))


def misfit(reason: str) -> Prop:
    """A proposition whose shapes fit at no size, so that a claim of it is `ill-formed` for this reason."""
    return Prop(construct.misfit(str(reason)))


def check_at(theorem: Theorem, step: int | None = None, /, **point: Any) -> Result:
    """Certify a counterexample of your own: `check_at(theorem, n=2, A=[[1, 0], [0, 0]])`.

    Sizes that the values' shapes show may be left out. A random vector takes `{"points": ..., "weights": ...}`, and
    a claim made by `each` takes its case's parameters too. A point that shows no fault is `inconclusive`.
    A function takes `lm.function(...)` or a table as a dict, a set takes one such as `lm.ball(2, 1)`, and a family
    takes a list. `instances={"y": [0]}` offers values at which a `forall` or a class fails.
    `check_at(theorem, **witness)` judges the witness of a result or of a JSON report.
    A `SomeConstant` takes no value, so a point shows only a fault in which the constant has no part.
    With a position in `steps` as the second argument, that step is judged in place of the conclusion.
    """
    from lemmata.audit.explain.faults import explain_fault
    from lemmata.points import point_for
    from lemmata.symbolic.kernel.constants import whatever_the_constants
    from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
    from lemmata.symbolic.kernel.evaluate.point import Point
    from lemmata.symbolic.kernel.verdict import never_fits

    if not isinstance(theorem, Theorem):
        raise SpecError(f"check_at takes a Theorem, and got {theorem!r}")
    theorem.validate()
    started, case = time.process_time(), _case_named(theorem, point)
    if step is not None and step not in range(len(case.steps)):
        raise SpecError(f"{theorem.id} has no step at the position {step!r}; name each value, as in A=[[1]]")
    statement = case.statement if step is None else case.step(step)
    if step is not None:
        given = [*map(Prop, statement.given)]
        theorem = Theorem(theorem.id, given=given, then=Prop(statement.then), partial=theorem.partial)
    if never_fits(statement):
        return _about(theorem, placed(explain_fault(statement, Point({})), case))
    exact = point_for(statement, point, [*case.parameters, "case"])
    judgement = judge(whatever_the_constants(statement), exact)
    if judgement.outcome in (Outcome.REFUTED, Outcome.UNDEFINED, Outcome.MISFIT):
        finding = explain_fault(statement, exact)
        finding = placed(replace(finding, sizes=(SizeRecord(exact.sizes, "exact", finding.verdict.value),)), case)
    else:
        hypothesis = f"the hypothesis {judgement.origin!r}" if judgement.origin else "the hypotheses"
        why = {
            Outcome.HOLDS: "the claim holds at this point, which says nothing about others",
            Outcome.MET: f"the conclusion could not be decided at this point: {judgement.reason}",
            Outcome.UNMET: f"this point does not meet {hypothesis}: {judgement.reason}",
            Outcome.UNDECIDED: f"{hypothesis} could not be decided at this point: {judgement.reason}",
        }
        if statement.constants:
            names = " and ".join(map(repr, statement.constants))
            why[Outcome.MET] = why[Outcome.UNDECIDED] = (
                f'one point cannot refute "there is a constant {names}", since another value may do there; '
                "lm.check looks for a family of points along which none will"
            )
        finding = Finding(Verdict.INCONCLUSIVE, why[judgement.outcome])
    return _about(theorem, replace(finding, seconds=time.process_time() - started))


def _about(theorem: Theorem, finding: Finding) -> Result:
    """One point says nothing of a link's rescues, so any of them may still mend it."""
    rescue = theorem.rescues[0].text if isinstance(theorem, Link) and theorem.rescues else ""
    return Result(**vars(excused(results.Result(**vars(finding), claim=theorem), rescue)))


def _case_named(theorem: Theorem, given: Mapping[str, Any]) -> Case:
    given = {**given, **given["case"]} if isinstance(given.get("case"), Mapping) else given
    matching = [case for case in theorem.cases if all(given.get(k, v) == v for k, v in case.parameters.items())]
    if len(matching) != 1:
        raise SpecError(f"name one case of {theorem.id}: {wording.cases([case.parameters for case in theorem.cases])}")
    return matching[0]
