"""What the audit asks of training: an experiment's outcome, and a statement tried at every checkpoint."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from lemmata.language.core.construct import all_of
from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.language.theorem import propositions
from lemmata.language.training import Experiment, Training
from lemmata.numeric.evaluate import backend
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.floats import Batch, Status
from lemmata.numeric.evaluate.values import TOLERANCE
from lemmata.numeric.search.findings import Doubt, Plan, Tally
from lemmata.numeric.training.curves import Curves
from lemmata.numeric.training.loop import Trainer
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows, judge
from lemmata.symbolic.kernel.evaluate.point import Point, read

MOST_JUDGED = 3  # violations taken to the kernel in one training
DIGITS = (1, 3, None)  # a witness is tried with so many decimals, and at last as it is
_LOST = {Status.NO_VALUE: "had no value", Status.UNDECIDED: "was undecided", Status.OVERFLOW: "overflowed"}


@dataclass
class Run:
    """What all the runs of one training showed."""

    records: list[dict[str, Any]] = field(default_factory=list)  # as in `Finding.training`
    tallies: list[Tally] = field(default_factory=list)
    refutation: Point | None = None  # the kernel has certified it
    met: bool = True  # the experiment's goal and checks
    remarks: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # float violations neither certified nor dismissed


def run_experiment(experiment: Experiment, plan: Plan) -> Run:
    """Train, and see whether the checks hold throughout and the goal at the end."""
    run, trainer = Run(), _trainer(experiment.training, plan)
    goal, throughout = ([each.node for each in propositions(part)] for part in (experiment.goal, experiment.throughout))
    trainer.check_fit(goal + throughout)
    counts = {check: Counter[str]() for check in throughout}  # how often it came out in each way
    for batch in _recorded(trainer, run, goal, throughout):
        for check, count in counts.items():
            room, status = (x[trainer.alive] for x in (_room(batch, check), _status(batch, check)))
            count.update(_LOST.get(s) or ("failed" if r < 0 else "held") for r, s in zip(room, status, strict=True))
    for check, count in counts.items():
        faults = [what for what in ("failed", *_LOST.values()) if count[what]]
        run.remarks += [f"{check!r} {what} at {count[what]} of {count.total()} checkpoints" for what in faults]
        run.met &= count["held"] > 0 and set(faults) <= {_LOST[Status.NO_VALUE]}
    reached = trainer.alive & (_truth(batch, all_of(goal)) == 1)
    if missed := int((trainer.alive & ~reached).sum()):
        run.remarks.append(f"{missed} of {len(reached)} runs missed the goal after {trainer.step:,} steps")
    run.met &= bool(reached.all())
    run.tallies.append(Tally(trainer.sizes, f"training by {trainer.training.optimiser}", int(reached.sum())))
    return run


def run_along(statement: Statement, training: Training, plan: Plan) -> Run:
    """Train, and try the statement at every checkpoint."""
    training.at(plan.effort.name).check_covers([*statement.given, statement.then])
    run, trainer = Run(), _trainer(training, plan)
    sizes = {size.name: trainer.sizes[size.name] for size in statement.sizes}
    if not allows(statement, sizes):
        return Run(remarks=["the training was not run, since its sizes do not meet the hypotheses"])
    rooms: list[float] = []
    given, statuses, judged = all_of(statement.given), Counter[int](), 0
    for batch in _recorded(trainer, run, [], [statement.then]):
        met = trainer.alive & (_truth(batch, given) == 1)
        room = _room(batch, statement.then) if met.any() else np.full(len(met), math.nan)
        status = np.where(met, _status(batch, statement.then) if met.any() else 0, _status(batch, given))
        statuses.update(status[trainer.alive].tolist())
        rooms += room[met & (room >= 0)].tolist()
        for k in np.flatnonzero(met & (room < 0)).tolist():
            if run.refutation is None and (judged := judged + 1) <= MOST_JUDGED:
                _certify(statement, sizes, batch, k, trainer.step, run)
    lost = {"overflowed": statuses[Status.OVERFLOW], "undecided": statuses[Status.UNDECIDED]}
    if rooms or any(lost.values()):
        run.tallies.append(Tally(sizes, "checkpoints of training", len(rooms), min(rooms, default=0) or None, **lost))
    if not rooms and not judged:
        run.remarks.append("no checkpoint of the training met the hypotheses and gave the conclusion a value")
    return run


def _trainer(training: Training, plan: Plan) -> Trainer:
    return Trainer(training.at(plan.effort.name), plan.seed, backend.get(plan.backend, plan.device))


def _each_run(batch: Batch, array: Array) -> Array:
    return np.broadcast_to(batch.backend.to_numpy(array), (batch.samples, *array.shape[1:]))


def _truth(batch: Batch, proposition: Node) -> Array:
    return _each_run(batch, batch.truth(proposition))


def _status(batch: Batch, proposition: Node) -> Array:
    return batch.backend.to_numpy(batch.status(proposition))


def _room(batch: Batch, proposition: Node) -> Array:
    """The slack, or 0 where only rounding makes it negative."""
    slack = _each_run(batch, batch.slack(proposition))
    return np.where((slack < 0) & (slack >= -TOLERANCE), 0.0, slack)


def _recorded(trainer: Trainer, run: Run, goals: Sequence[Node], checks: Sequence[Node]) -> Iterator[Batch]:
    """The checkpoints. The curves of each run, and whether it diverged, go into `run`."""
    training, curves = trainer.training, Curves(trainer.training, goals, checks)
    trainer.check_fit(scalars := [*curves.series.values(), *(goal.bound for goal in curves.goals)])
    for k in range(training.runs):
        title = (training.title or training.optimiser) + (f", run {k + 1}" if training.runs > 1 else "")
        run.records.append({"title": title, "diverged": False, "steps": [], "compared": curves.compared})
        run.records[k]["curves"] = {name: [] for name in curves.series}
        run.records[k]["goals"] = [{"of": goal.of, "relation": goal.relation, "bounds": []} for goal in curves.goals]
    for batch in trainer.checkpoints():
        values = [_each_run(batch, batch.value(scalar)).tolist() for scalar in scalars]
        for k, record in enumerate(run.records):
            if not record["diverged"]:
                record["diverged"] = k in trainer.diverged
                record["steps"].append(trainer.step)
                kept = [*record["curves"].values(), *(goal["bounds"] for goal in record["goals"])]
                for curve, value in zip(kept, values, strict=True):
                    curve.append(None if math.isnan(value[k]) else value[k])
        yield batch
    if trainer.diverged:
        which = "the training" if training.runs == 1 else f"{len(trainer.diverged)} of {training.runs} runs"
        last = max(trainer.diverged.values())
        run.remarks.append(f"{which} diverged, or reached a point without a value, within {last:,} steps")


def _certify(statement: Statement, sizes: dict[str, int], batch: Batch, k: int, step: int, run: Run) -> None:
    """Ask the kernel about one run's checkpoint, at which floats say that the statement fails."""
    floats = {variable.name: _each_run(batch, batch.values[variable.name])[k] for variable in statement.variables}
    for digits in DIGITS:
        exact = np.vectorize(lambda x, digits=digits: Fraction(f"{x:.{digits}f}" if digits else x), otypes=[object])
        point = Point(sizes, {name: read(exact(value)) for name, value in floats.items()})
        judgement = judge(statement, point)
        if judgement.outcome is Outcome.REFUTED:
            run.refutation = point
            return
    if judgement.outcome is not Outcome.HOLDS:
        run.doubts.append(Doubt(point, judgement.reason))
        run.remarks.append(f"floats show a violation at step {step:,} of the training, which could not be certified")
