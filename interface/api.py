"""Checking claims from Python."""

from __future__ import annotations

import atexit
import functools
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lemmata.audit import results, wording
from lemmata.audit.cases import placed
from lemmata.audit.effort import EFFORTS
from lemmata.audit.links.doubts import excused
from lemmata.audit.results import Finding, SizeRecord
from lemmata.audit.run import Scheduler, audit
from lemmata.audit.settings import Settings
from lemmata.audit.workers import Workers
from lemmata.language.core import construct
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Prop
from lemmata.language.core.node import Op
from lemmata.language.statement import Statement
from lemmata.language.theorem import Case, Claim, Theorem, Verdict
from lemmata.reader.claims import Link
from lemmata.report.outline import plain

if TYPE_CHECKING:
    from lemmata.symbolic.kernel.evaluate.point import Point


class Result(results.Result):
    """A result that prints as its statement, verdict and evidence, and that a notebook typesets."""

    __str__ = plain

    def _repr_html_(self) -> str:
        from lemmata.report.html import fragment

        return fragment(self)


@functools.cache
def _kept_worker() -> Workers:
    """One worker serves call after call, so that only the first pays for its start."""
    workers = Workers(1)
    atexit.register(workers.close)
    return workers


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
    try:
        [result] = Scheduler(settings, diagnose, _kept_worker, 1).results([claim])
    except BaseException:
        _kept_worker().close()
        _kept_worker.cache_clear()
        raise
    return Result(**vars(result))


def misfit(reason: str) -> Prop:
    """A proposition whose shapes fit at no size, so that a claim of it is `ill-formed` for this reason."""
    return Prop(construct.misfit(str(reason)))


def check_at(theorem: Theorem, step: int | None = None, /, **point: Any) -> Result:
    """Certify a counterexample of your own: `check_at(theorem, n=2, A=[[1, 0], [0, 0]])`.

    Sizes that the values' shapes show may be left out. A random vector takes `{"points": ..., "weights": ...}`, and
    a claim made by `each` takes its case's parameters too. A point that shows no fault is `inconclusive`.
    With a position in `steps` as the second argument, that step is judged in place of the conclusion.
    """
    from lemmata.audit.explain import explain_fault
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
    exact = _point(statement, point, [*case.parameters, "case"])
    judgement = judge(statement, exact)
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


def _point(statement: Statement, given: Mapping[str, Any], ignored: Sequence[str]) -> Point:
    from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read

    names = [leaf.name for leaf in (*statement.sizes, *statement.variables, *statement.laws)]
    if unknown := [name for name in given if name not in (*names, *ignored)]:
        raise SpecError(f"the claim has no {', '.join(unknown)}; it has {', '.join(names) or 'no variables'}")
    values = {v.name: read(given[v.name]) for v in statement.variables if v.name in given}
    laws = {}
    for name in (law.name for law in statement.laws if law.name in given):
        if not isinstance(given[name], Mapping) or set(given[name]) != {"points", "weights"}:
            raise SpecError(f'{name} is random; give its law as {{"points": [...], "weights": [...]}}')
        laws[name] = FiniteLaw(read(given[name]["points"]), read(given[name]["weights"]))
    shapes = [(v.shape, getattr(values.get(v.name), "shape", ())) for v in statement.variables]
    shapes += [
        (law.shape, getattr(laws[law.name].points, "shape", ())[1:]) for law in statement.laws if law.name in laws
    ]
    sizes = {
        n.name: length
        for shape, lengths in shapes
        for n, length in zip(shape, lengths, strict=False)
        if n.op is Op.SIZE
    }
    for name in (size.name for size in statement.sizes if size.name in given):
        sizes[name] = int(given[name]) if hasattr(given[name], "__index__") else given[name]
    return Point(dict(sorted(sizes.items())), values, laws)
