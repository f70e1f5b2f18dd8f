"""Schedules an audit: what each claim waits for, and when and where its tasks run."""

from __future__ import annotations

import contextlib
import math
import queue
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from lemmata.audit.cache import Cache
from lemmata.audit.claim import ClaimAudit
from lemmata.audit.effort import EFFORTS
from lemmata.audit.results import Result
from lemmata.audit.settings import Settings, SetupError
from lemmata.audit.tasks import Runner, Stages
from lemmata.audit.workers import Done, Failure, Task, Workers, cores
from lemmata.language.theorem import Claim

Listener = Callable[[Result], None]  # is told each claim's verdict, before its diagnosis
_T = TypeVar("_T")


def next_in(items: queue.Queue[_T] | queue.SimpleQueue[_T]) -> _T:
    """An endless wait would miss a Ctrl-C that came just before it, or that reached another thread."""
    while True:
        with contextlib.suppress(queue.Empty):
            return items.get(timeout=0.2)


class Executor(Protocol):
    def submit(self, task: Task) -> Future[Done]: ...

    def close(self) -> None: ...


class Pool:
    """The workers of one audit or of several in turn. They start when the first task comes."""

    def __init__(self, settings: Settings, most: int | None = None) -> None:
        wanted = settings.jobs or cores()
        self.settings, self.size = settings, wanted if most is None else min(wanted, most)
        self._executor: Executor | None = None

    def executor(self) -> Executor:
        limit_memory = self.settings.device == "cpu"  # CUDA reserves far more than it uses
        if self._executor is None and self.settings.scheduler:
            from lemmata.audit.cluster import Cluster

            self._executor = Cluster(self.settings.scheduler, limit_memory=limit_memory)
        elif self._executor is None:
            self._executor = Workers(self.size, limit_memory=limit_memory)
        return self._executor

    def warm(self) -> None:
        """Have the workers import the engines now, so that no later task waits for that."""
        for _ in range(self.size):
            self.executor().submit(Runner(None, EFFORTS["quick"]).task("decide:ready"))

    def results(
        self, claims: Iterable[Claim], diagnose: bool = True, decided: Listener | None = None
    ) -> Iterator[Result]:
        """In the order in which they finish."""
        if self.settings.scheduler:
            self.executor()
        workers = math.inf if self.settings.scheduler else self.size
        return Scheduler(self.settings, diagnose, self.executor, workers).results(list(claims), decided)

    def close(self) -> None:
        if self._executor:
            self._executor.close()


def audit(
    claims: Iterable[Claim], settings: Settings | None = None, diagnose: bool = True, decided: Listener | None = None
) -> Generator[Result, None, None]:
    """Results in the order in which they finish. Closing the generator kills the workers."""
    claims, settings = list(claims), settings or Settings()
    with contextlib.closing(Pool(settings, len(claims) * max(EFFORTS[settings.effort].shards, 1))) as pool:
        yield from pool.results(claims, diagnose, decided)


@dataclass(eq=False)
class _Running:
    """A claim under way, and the tasks of its present stage."""

    audit: ClaimAudit
    stages: Stages[Result]
    queued: deque[Task] = field(default_factory=deque)
    submitted: list[Future[Done]] = field(default_factory=list)
    unfinished: int = 0


class Scheduler:
    """Keeps one task on each worker, and starts no diagnosis while a verdict can be worked on.

    A worker that ends a task gets the next one of the same claim, which can reuse what it has just worked out. Only
    when no claim is left to start do several workers share one claim's tasks.
    """

    def __init__(self, settings: Settings, diagnose: bool, executor: Callable[[], Executor], workers: float) -> None:
        self.settings, self.diagnose, self.executor, self.idle = settings, diagnose, executor, workers
        self.cache = Cache() if settings.cache else None
        self.with_queues: dict[_Running, None] = {}
        self.events: queue.SimpleQueue[_Running] = queue.SimpleQueue()

    def results(self, claims: list[Claim], decided: Listener | None = None) -> Iterator[Result]:
        self.check_backend()
        wanted, dependants, waiting = set(claims), defaultdict(list), {}
        pending, done = deque(claims), dict[Claim, Result]()
        while pending:
            if (claim := pending.popleft()) not in waiting:
                waiting[claim] = set(claim.uses)
                pending += claim.uses
                for used in waiting[claim]:
                    dependants[used].append(claim)
        # What others wait for goes first.
        ready = deque(sorted((claim for claim in waiting if not claim.uses), key=lambda claim: claim not in dependants))
        undiagnosed, left, all_cached = deque[ClaimAudit](), len(waiting), True
        while left:
            if self.idle and ready:
                claim = ready.popleft()
                audit = ClaimAudit(claim, [done[used] for used in claim.uses], self.settings, self.cache)
                running = _Running(audit, audit.verdict(self.diagnose and claim in wanted))
            elif self.idle and undiagnosed and all(each.audit.claim in done for each in self.with_queues):
                running = _Running(audit := undiagnosed.popleft(), audit.diagnosis())
            elif self.idle and self.with_queues:
                running = min(self.with_queues, key=lambda each: each.audit.claim in done)
            else:
                running = next_in(self.events)
                running.unfinished -= 1
                self.idle += 1
            if not (result := self.advance(running)):
                continue
            if result.claim not in done:
                done[result.claim] = result
                for dependant in dependants[result.claim]:
                    waiting[dependant].discard(result.claim)
                    ready.extendleft([] if waiting[dependant] else [dependant])  # others may wait for it in turn
                if decided and result.claim in wanted:
                    decided(result)
            if running.audit.undiagnosed:
                undiagnosed.append(running.audit)
                continue
            left, all_cached = left - 1, all_cached and result.cached
            if result.claim in wanted:
                yield result
        if self.cache and not all_cached:
            self.cache.prune()

    def advance(self, running: _Running) -> Result | None:
        """Submit the claim's next task, or return its result if it needs no more."""
        if not running.unfinished:
            replies: Any = [future.result() for future in running.submitted] or None
            try:
                running.queued += running.stages.send(replies)
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            running.submitted, running.unfinished = [], len(running.queued)
            self.with_queues[running] = None
        if running.queued:
            self.idle -= 1
            running.submitted.append(self.executor().submit(running.queued.popleft()))
            running.submitted[-1].add_done_callback(lambda _: self.events.put(running))
        if not running.queued:
            self.with_queues.pop(running, None)
        return None

    def check_backend(self) -> None:
        if self.settings.backend != "numpy":
            task = Runner(None, EFFORTS[self.settings.effort]).task("searches:backend_problem", self.settings)
            finished = queue.SimpleQueue[Future[Done]]()
            self.executor().submit(task).add_done_callback(finished.put)
            if problem := next_in(finished).result().result:
                raise SetupError(problem.reason if isinstance(problem, Failure) else problem)
