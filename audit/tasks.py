"""Tasks, each of which is cached and can run on any worker, and the generators that ask for them."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from lemmata.audit.cache import Cache, code_digest, digest
from lemmata.audit.effort import CHEAP_EFFORTS, EFFORTS, Effort
from lemmata.audit.results import Finding, restored
from lemmata.audit.settings import Settings
from lemmata.audit.workers import Done, Failure, Task
from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.language.training import Training

T = TypeVar("T")
# Yields tasks that can run side by side, is sent their results, and returns a T.
Stages = Generator[list[Task], list[Done], T]


@dataclass(frozen=True)
class Problem:
    """What a worker is told: a statement, and nothing of the claim's id or of what is expected."""

    statement: Statement
    settings: Settings
    lemmas: tuple[Statement, ...] = ()  # the proved statements of the claims that it uses
    steps: tuple[Node, ...] = ()  # of the printed proof
    along: Training | None = None
    cheap: bool = False  # it is one of hundreds
    uses_lemmas: tuple[str, ...] = ()  # the library's lemmas that its spec names

    @property
    def effort(self) -> Effort:
        return (CHEAP_EFFORTS if self.cheap else EFFORTS)[self.settings.effort]

    def decider(self, function: str) -> str:
        """The name of a task that decides it."""
        return f"{'constants.' * bool(self.statement.constants)}decide:{function}"

    def at(self, effort: str) -> Problem:
        return replace(self, settings=replace(self.settings, effort=effort))


def together(parts: Iterable[Stages[T]]) -> Stages[list[T]]:
    """Several generators in step, so that their tasks can run side by side."""
    stages, results = list(parts), {}
    replies: dict[int, Any] = dict.fromkeys(range(len(stages)))
    while replies:
        asked = {}
        for k, reply in replies.items():
            try:
                asked[k] = stages[k].send(reply)
            except StopIteration as end:
                results[k] = end.value
        done = iter((yield [task for tasks in asked.values() for task in tasks]) if asked else [])
        replies = {k: [next(done) for _ in tasks] for k, tasks in asked.items()}
    return [results[k] for k in range(len(stages))]


class Runner:
    """Answers one claim's calls, from the cache or else by tasks, and adds up what they cost."""

    def __init__(self, cache: Cache | None, effort: Effort) -> None:
        self.cache, self.effort = cache, effort
        self.seconds, self.all_cached, self.clock_struck = 0.0, True, False

    def task(self, function: str, *arguments: Any) -> Task:
        return Task(f"lemmata.audit.{function}", arguments, self.effort.seconds)

    def call(self, kind: type[T], function: str, *arguments: Any, after: Sequence[Task] = ()) -> Stages[T | Failure]:
        """The results of the tasks `after` are further arguments. What failed, or was cut short, is not kept."""
        key = digest(function, arguments, code_digest())
        if self.cache and (entry := self.cache.load(key)):
            self.seconds += entry["seconds"]
            return restored(kind, entry["result"])  # type: ignore[no-any-return]
        self.all_cached = False
        done = (yield list(after)) if after else []
        done += yield [self.task(function, *arguments, *(each.result for each in done))]
        result, seconds = done[-1].result, sum(each.seconds for each in done)
        clock_struck = any(each.clock_struck for each in done)
        failed = any(isinstance(each.result, Failure) for each in done) or getattr(result, "verdict", "") == "error"
        self.seconds += seconds
        self.clock_struck |= clock_struck
        if self.cache and not failed and not clock_struck:
            self.cache.store(key, {"seconds": seconds, "result": result})
        return result  # type: ignore[no-any-return]

    def finding(self, function: str, *arguments: Any, after: Sequence[Task] = ()) -> Stages[Finding]:
        result = yield from self.call(Finding, function, *arguments, after=after)
        if isinstance(result, Finding):
            return result
        verdict = Verdict.INCONCLUSIVE if result.limit else Verdict.ERROR
        return Finding(verdict, result.reason)
