"""The searches of one statement: what they found, and whether their samples are enough to call it `tested`."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lemmata.audit import wording
from lemmata.audit.effort import EFFORTS, SEARCHES
from lemmata.audit.explain.faults import explain_fault
from lemmata.audit.results import Finding, Json, SizeRecord
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Op
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.language.training import Experiment
from lemmata.numeric.evaluate import backend
from lemmata.numeric.evaluate.floats import supports
from lemmata.numeric.functions.search import example, search
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search.effort import SearchEffort
from lemmata.numeric.search.findings import DIVERGENT, FAULTS, Findings, Plan, Tally
from lemmata.numeric.simulate.run import Simulated, simulate
from lemmata.symbolic.kernel.evaluate.complexes import parted
from lemmata.symbolic.kernel.evaluate.interpreter import MOST_STEPS
from lemmata.symbolic.kernel.evaluate.judge import judge
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.trivial import trivial

Sizes = Mapping[str, int]
FLOOR = 10  # the samples that `tested` takes
EXACT_FLOOR = 3  # the same, where each is an exact evaluation or a choice of sizes of its own
MOST_OVERFLOW = 0.25  # of the samples
_STEPS_AFTER_SIMULATION = 8_000  # the kernel's, which seldom can add up what floats cannot
MODEST_SIZES = 24  # in sum; past it, a point is too costly to construct just for a look


def plan_for(settings: Settings, effort: SearchEffort) -> Plan:
    return Plan(settings.seed, effort, settings.backend, settings.device)


def proper_sizes(statement: Statement, count: int) -> list[dict[str, int]]:
    """The smallest sizes that are not trivial."""
    return [sizes for sizes in smallest(statement, count, nontrivial=True) if not trivial(statement, sizes)]


def distinct(choices: Iterable[Sizes]) -> list[dict[str, int]]:
    return [dict(choice) for choice in dict.fromkeys(tuple(sorted(choice.items())) for choice in choices)]


def among(sizes: Sizes, proved: Iterable[Sizes]) -> bool:
    """Whether a proof covers these sizes. One covers every value of a size that it leaves out."""
    return any(at.items() <= sizes.items() for at in proved)


def _varies(statement: Statement) -> bool:
    """Whether there is more than one point to try at given sizes."""
    return bool(statement.variables or statement.laws or statement.has_functions)


class Searches:
    """All that the searches of one statement have found so far."""

    def __init__(self, problem: Problem, *, shrink: bool = True) -> None:
        self.problem, self.statement, self.shrink = problem, problem.statement.in_reals, shrink
        self.enabled = problem.settings.engine != "symbolic"
        self.found: list[Findings] = []
        self.names: list[str] = []  # of the search that found each
        self.simulated = Simulated()

    def add(self, name: str, findings: Findings) -> None:
        self.found.append(findings)
        self.names.append(name)

    def run(
        self, effort: SearchEffort, suspects: Sequence[Sizes] = (), only: Sizes | None = None, reseed: int = 0
    ) -> None:
        """Search, at the suspects first or at one choice `only`. With searches off, judge a few constructed points."""
        statement, suspects = self.statement, distinct(suspects)[:8]
        plan = plan_for(self.problem.settings, effort)
        plan = replace(plan, seed=plan.seed + reseed, suspects=tuple(suspects), shrink=self.shrink)
        if only:
            statement = replace(statement, hints={name: (n,) for name, n in only.items()})
        try:
            if self.enabled:
                self.add(effort.name, search(statement, plan))
                return
            complete = [sizes for sizes in suspects if len(sizes) == len(statement.sizes)]
            modest = [sizes for sizes in proper_sizes(statement, 2) if sum(sizes.values()) <= MODEST_SIZES]
            for sizes in complete or [*smallest(statement, 3), *modest]:
                if point := example(statement, sizes, plan.seed):
                    self.try_point(point.to_json(), effort.name)
        except LimitError as limit:
            self.add(effort.name, Findings(limits=(str(limit),)))

    def simulate(self) -> None:
        """Where floats cannot add up a mean. The kernel is asked about a failure, in case it can."""
        plan = plan_for(self.problem.settings, self.problem.effort.deepest_search)
        if self.enabled and (found := simulate(self.statement, plan)):
            self.simulated = found
            # It has no closed form for the spectrum of a random matrix, and takes long to find that out.
            if found.failure and not any(node.op is Op.EIGENVALUES and node.loose for node in self.statement.nodes):
                self.try_point(found.failure.point.to_json(), "simulation", _STEPS_AFTER_SIMULATION)

    def try_point(self, written: Json, name: str = "", steps: int = MOST_STEPS) -> None:
        """Judge a point, which may be another statement's, if it has a value for everything in this one."""
        statement = self.statement
        groups, written = statement.unknowns, {**written, "values": parted(written.get("values", {}))}
        if all(leaf.name in written.get(group, {}) for group, leaves in groups.items() for leaf in leaves):
            own = {g: {x.name: written[g][x.name] for x in leaves} for g, leaves in groups.items()}
            point = Point.from_json(own | {"instances": written.get("instances", {})})
            judgement = judge(statement, point, steps=steps)
            fault: dict[str, Any] = {FAULTS[judgement.outcome]: point} if judgement.outcome in FAULTS else {}
            self.add(name, Findings(examples=(point,) if judgement.met else (), **fault))

    def fault(self, *, in_words: bool = True) -> Finding | None:
        """The finding for the gravest fault so far."""
        for kind, (name, findings) in itertools.product(FAULTS.values(), zip(self.names, self.found, strict=True)):
            if point := getattr(findings, kind):
                finding = explain_fault(self.problem.statement, point, in_words=in_words)
                method = next((tally.method for tally in self.tallies() if tally.at == point.sizes), "exact")
                record = SizeRecord(dict(point.sizes), method, finding.verdict.value)
                return replace(finding, sizes=(*(r for r in self.records() if r.at != record.at), record), search=name)
        return None

    def examples(self) -> list[Point]:
        return [point for findings in self.found for point in (*findings.examples, findings.undefined) if point]

    @functools.cached_property
    def _constructed(self) -> Point | None:
        try:
            return example(self.statement, None, self.problem.settings.seed)
        except LimitError:
            return None

    def any_example(self) -> Point | None:
        return next(iter(self.examples()), None) or self._constructed

    def example_at(self, sizes: Sizes) -> Point | None:
        known = (point for point in self.examples() if point.sizes == sizes)
        return next(known, None) or example(self.statement, sizes, self.problem.settings.seed)

    def tallies(self) -> list[Tally]:
        return [tally for findings in self.found for tally in findings.tallies] + self.simulated.tallies

    def sampled(self, sizes: Sizes, by: str | None = None) -> bool:
        """Whether any search, or one of this name, has seen the claim hold at these sizes."""
        found = (each for name, each in zip(self.names, self.found, strict=True) if by in (None, name))
        return any(tally.samples and tally.at == sizes for each in found for tally in each.tallies)

    def records(self) -> list[SizeRecord]:
        """One record for each choice of sizes, whatever searched it."""
        statement, records = self.statement, []
        groups: dict[tuple[tuple[str, int], ...], list[Tally]] = {}
        for tally in self.tallies():
            groups.setdefault(tuple(sorted(tally.at.items())), []).append(tally)
        for sizes, group in sorted(groups.items(), key=lambda item: (sum(n for _, n in item[0]), item[0])):
            samples = sum(tally.samples for tally in group)
            record = SizeRecord(
                dict(sizes),
                ", ".join(dict.fromkeys(method for tally in group for method in tally.method.split(", "))),
                "tested" if samples else "unmet",
                samples if _varies(statement) else min(samples, 1),  # there is one point
                min((tally.slack for tally in group if tally.slack is not None), default=None),
                trivial=trivial(statement, dict(sizes)),
                overflowed=sum(tally.overflowed for tally in group),
                undecided=sum(tally.undecided for tally in group),
                draws=max(tally.draws for tally in group),
                width=max((tally.width for tally in group if tally.width is not None), default=None),
            )
            if samples or record.overflowed or record.undecided or statement.hypotheses != statement.size_hypotheses:
                records.append(record)
        return records

    def counted(self, proved: Sequence[Sizes]) -> int:
        """The samples at sizes that are neither trivial nor proved."""
        return sum(r.samples for r in self.records() if not r.trivial and not among(r.at, proved))

    def why_too_few(self, proved: Sequence[Sizes]) -> str:
        """Why the samples are too weak as evidence, or an empty string. If they are only few, more are drawn first."""
        statement = self.statement
        varies = _varies(statement)
        floor = FLOOR if varies and all(map(supports, (*statement.given, statement.then))) else EXACT_FLOOR
        if self.counted(proved) < floor:
            unproved = [sizes for sizes in proper_sizes(statement, 60) if not among(sizes, proved)]
            if proved and not unproved:
                return ""
            floor = floor if varies else min(floor, len(unproved) or 1)
            fruitful = [r.at for r in self.records() if r.samples and r.at in unproved and varies]
            for reseed, sizes in zip(range(1, EXACT_FLOOR + 1), itertools.cycle(fruitful or unproved)):
                if (proved or self.counted(proved)) and self.counted(proved) < floor:
                    self.run(SEARCHES["quick"], only=sizes, reseed=reseed)
        count, records = self.counted(proved), self.records()
        overflowed = sum(r.overflowed for r in records if not r.trivial and not among(r.at, proved))
        samples = f"{wording.counted(count, 'sample')} at {'other ' * bool(proved)}sizes that are not trivial"
        if count < floor and self.simulated.shortfall:
            return self.simulated.shortfall
        if count < floor:
            return f"{'only ' * bool(count)}{samples} met the hypotheses and could be evaluated, and it takes {floor}"
        weakness = next((each.weakness for each in reversed(self.found) if each.tallies), "")
        if weakness := DIVERGENT * any(each.weakness == DIVERGENT for each in self.found) or weakness:
            return f"it held on {samples}, but {weakness}"
        if statement.functions and not self.any_example():
            return f"it held on {samples}, but the kernel confirmed no functions that meet the hypotheses"
        if overflowed > MOST_OVERFLOW * (count + overflowed):
            return f"it held on {samples}, but floats overflowed on more than {MOST_OVERFLOW:.0%} of those drawn"
        return ""


def shard(problem: Problem, number: int) -> Findings:
    plan = plan_for(problem.settings, problem.effort.deepest_search)
    return search(problem.statement.in_reals, replace(plan, shard=number, shards=problem.effort.shards))


def experiment(claim: Experiment, settings: Settings) -> Finding:
    if settings.engine == "symbolic":
        return Finding(Verdict.INCONCLUSIVE, "an experiment is run, not proved; try --engine all")
    from lemmata.numeric.training.experiments import run_experiment

    run = run_experiment(claim, plan_for(settings, EFFORTS[settings.effort].deepest_search))
    outcome = "tested" if run.met else "unmet"
    scope = f"every run met the goal, from seed {settings.seed}" if run.met else "a run did not meet the goal"
    return Finding(
        Verdict.TESTED if run.met else Verdict.INCONCLUSIVE,
        "; ".join([scope, *run.remarks]),
        sizes=tuple(SizeRecord(dict(t.at), t.method, outcome, t.samples, t.slack) for t in run.tallies),
        training=tuple(run.records),
    )


def backend_problem(settings: Settings) -> str:
    try:
        backend.get(settings.backend, settings.device)
    except backend.BackendError as error:
        return str(error)
    return ""
