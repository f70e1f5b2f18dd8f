"""Schedules an audit: what each claim waits for, which tasks it takes, and where they run."""

from __future__ import annotations

import json
import queue
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from lemmata.audit.cache import Cache
from lemmata.audit.job import Job, key_of, with_lines
from lemmata.audit.results import Finding, Result, StepResult
from lemmata.audit.settings import Settings, SetupError
from lemmata.audit.workers import Done, Failure, Task, Workers, cores
from lemmata.language.core.errors import SpecError
from lemmata.language.theorem import Cited, Claim, Theorem, Verdict

BACKSTOP_SECONDS = {"quick": 120, "normal": 300, "deep": 3600}
SHARDS = 8  # fixed, so that the result does not depend on the number of workers
_SETTLED = (Verdict.ERROR, Verdict.ILL_FORMED, Verdict.REFUTED, Verdict.VACUOUS, Verdict.PROVED)
_UNSOUND = (Verdict.ILL_FORMED, Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS, Verdict.CITED)

# Yields tasks that can run side by side, is sent their results, and returns the finding and whether to keep it.
Stages = Generator[list[Task], list[Any], tuple[Finding, bool]]


class Executor(Protocol):
    def submit(self, task: Task) -> Future[Done]: ...

    def close(self) -> None: ...


def audit(
    claims: Iterable[Claim], settings: Settings | None = None, diagnose: bool = True
) -> Generator[Result, None, None]:
    """Results in the order in which they finish. Closing the generator kills the workers."""
    claims, settings = list(claims), settings or Settings()
    started: list[Executor] = []

    def executor() -> Executor:
        if not started:
            started.append(_executor(settings, len(claims)))
        return started[0]

    try:
        if settings.scheduler:
            executor()
        yield from Audit(settings, diagnose, executor).results(claims)
    finally:
        for each in started:
            each.close()


def _executor(settings: Settings, claims: int) -> Executor:
    limit_memory = settings.device == "cpu"  # CUDA reserves far more than it uses
    if settings.scheduler:
        from lemmata.audit.cluster import Cluster

        return Cluster(settings.scheduler, limit_memory=limit_memory)
    useful = claims * (SHARDS if settings.effort == "deep" else 1)
    return Workers(min(settings.jobs or cores(), useful), limit_memory=limit_memory)


@dataclass(eq=False)
class _Running:
    claim: Claim
    stages: Stages
    futures: list[Future[Done]] = field(default_factory=list)
    left: int = 0
    seconds: float = 0.0


class Audit:
    def __init__(self, settings: Settings, diagnose: bool, executor: Callable[[], Executor]) -> None:
        self.settings, self.diagnose, self.executor = settings, diagnose, executor
        self.cache = Cache() if settings.cache else None
        self.done: dict[Claim, Result] = {}
        self.keys: dict[Claim, str] = {}
        self.events: queue.SimpleQueue[_Running] = queue.SimpleQueue()

    def results(self, claims: list[Claim]) -> Iterator[Result]:
        self.check_backend()
        wanted, dependants, waiting = set(claims), defaultdict(list), {}
        pending = deque(claims)
        while pending:
            if (claim := pending.popleft()) not in waiting:
                waiting[claim] = set(claim.uses)
                pending += claim.uses
                for used in waiting[claim]:
                    dependants[used].append(claim)
        # What others wait for goes first.
        ready = deque(sorted((claim for claim in waiting if not claim.uses), key=lambda claim: claim not in dependants))
        while len(self.done) < len(waiting):
            result = self.start(claim := ready.popleft(), claim in wanted) if ready else self.resume(self.events.get())
            if result is None:
                continue
            self.done[result.claim] = result
            for dependant in dependants[result.claim]:
                waiting[dependant].discard(result.claim)
                ready += [] if waiting[dependant] else [dependant]
            if result.claim in wanted:
                yield result
        if self.cache and not all(result.cached for result in self.done.values()):
            self.cache.prune()

    def task(self, function: str, *arguments: Any) -> Task:
        return Task(f"lemmata.audit.{function}", arguments, BACKSTOP_SECONDS[self.settings.effort])

    def check_backend(self) -> None:
        if self.settings.backend != "numpy":
            problem = self.executor().submit(self.task("tasks:backend_problem", self.settings)).result().result
            if problem:
                raise SetupError(problem.reason if isinstance(problem, Failure) else problem)

    def start(self, claim: Claim, wanted: bool) -> Result | None:
        self.keys[claim] = key = key_of(claim, [self.keys[used] for used in claim.uses], self.settings, self.diagnose)
        if isinstance(claim, Cited):
            return self.result(claim, Finding(Verdict.CITED, "not checked by machine; taken from its source"), True)
        if self.cache and (finding := self.cache.load(key) or self.cache.load(with_lines(key, claim))):
            return self.result(claim, finding, cached=True)
        return self.advance(_Running(claim, self.stages(claim, self.diagnose and wanted)), None)

    def resume(self, running: _Running) -> Result | None:
        running.left -= 1
        if running.left:
            return None
        running.seconds += sum(future.result().seconds for future in running.futures)
        return self.advance(running, [future.result().result for future in running.futures])

    def advance(self, running: _Running, results: Any) -> Result | None:
        try:
            tasks = running.stages.send(results)
        except StopIteration as end:
            found, keep = end.value
            finding = replace(self.with_lemmas(running.claim, found), seconds=running.seconds)
            if self.cache and keep and not finding.clock_struck:
                parts: list[Finding | StepResult] = [finding, *finding.steps]
                names_a_line = any(each.verdict is Verdict.ILL_FORMED for each in parts)
                key = self.keys[running.claim]
                self.cache.store(with_lines(key, running.claim) if names_a_line else key, finding)
            return self.result(running.claim, finding)
        running.futures, running.left = [self.executor().submit(task) for task in tasks], len(tasks)
        for future in running.futures:
            future.add_done_callback(lambda _: self.events.put(running))
        return None

    def stages(self, claim: Claim, diagnose: bool) -> Stages:
        try:
            claim.validate()
        except SpecError as error:
            return Finding(Verdict.ERROR, f"{claim.site}: {error}"), False
        if not isinstance(claim, Theorem):
            [finding] = yield [
                self.task("tasks:experiment", replace(claim, id="experiment", uses=(), corrects=None), self.settings)
            ]
            return (_failed(finding), False) if isinstance(finding, Failure) else (finding, True)
        job = Job.of(claim, [(used, self.done[used]) for used in claim.uses], self.settings)
        deep: list[Any] = []
        if self.settings.effort == "deep" and self.settings.engine != "symbolic":
            [first] = yield [
                self.task("tasks:conclude", replace(job, settings=replace(self.settings, effort="normal")))
            ]
            if isinstance(first, Finding) and first.verdict not in _SETTLED:
                parts = [(case.statement, shard) for case in job.cases for shard in range(SHARDS)]
                deep = yield [self.task("tasks:deep_search", *part, SHARDS, self.settings) for part in parts]
        by_case = [deep[k : k + SHARDS] for k in range(0, len(deep), SHARDS)]
        complete = not any(isinstance(part, Failure) for part in deep)
        failure = None
        if diagnose:  # in one task with the verdict, whose work it reuses
            [diagnosed] = yield [self.task("diagnosis.diagnose:conclude_and_diagnose", job, by_case)]
            if not isinstance(diagnosed, Failure):
                return diagnosed, complete
            failure = diagnosed
        # The verdict must survive whatever happens in its diagnosis.
        [finding] = yield [self.task("tasks:conclude", job, by_case)]
        if isinstance(finding, Failure):
            return _failed(finding), False
        if failure:
            scope = f"{finding.scope} (no diagnosis: {failure.reason})"
            return replace(finding, scope=scope, clock_struck=failure.clock), False
        return finding, complete and not self.diagnose

    def with_lemmas(self, claim: Claim, finding: Finding) -> Finding:
        """A proof that applies a lemma carries the lemmas' proofs, so that a report can be verified on its own."""
        proofs = [[c for c in self.done[used].certificates if c["verdict"] == Verdict.PROVED] for used in claim.uses]

        def carrying(part: Any) -> Any:
            whole = [{**c, "lemmas": proofs} if '"rule": "lemma"' in json.dumps(c) else c for c in part.certificates]
            return replace(part, certificates=tuple(whole))

        steps, hypotheses = (tuple(map(carrying, parts)) for parts in (finding.steps, finding.hypotheses))
        return replace(carrying(finding), steps=steps, hypotheses=hypotheses)  # type: ignore[no-any-return]

    def result(self, claim: Claim, finding: Finding, cached: bool = False) -> Result:
        leans_on: dict[str, Verdict] = {}
        for used in map(self.done.__getitem__, claim.uses):
            leans_on |= {**({used.id: used.verdict} if used.verdict in _UNSOUND else {}), **used.leans_on}
        return Result(**vars(finding), claim=claim, leans_on=leans_on, cached=cached)


def _failed(failure: Failure) -> Finding:
    return Finding(Verdict.INCONCLUSIVE if failure.limit else Verdict.ERROR, failure.reason, clock_struck=failure.clock)
