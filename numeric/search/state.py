"""The state of one search, which every strategy is handed."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate import backend
from lemmata.numeric.sample.admissible import Admissible
from lemmata.numeric.sample.cost import SECOND, STEP
from lemmata.numeric.sample.sampler import NOISE, Context, Sampler
from lemmata.numeric.search.findings import Plan
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows, misfit
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.trivial import trivial

T = TypeVar("T")


class Search(Context):
    """A sampler for each choice of sizes, made on demand, and the steps that most strategies take."""

    def __init__(self, statement: Statement, plan: Plan) -> None:
        self.plan, self.effort = plan, plan.effort
        floats = backend.get(plan.backend, plan.device)
        super().__init__(statement, (plan.seed, plan.shard), self.effort.rechecks * SECOND, floats)
        self.space = Admissible(statement, hinted=False)
        self.samplers: dict[frozenset[tuple[str, int]], Sampler | None] = {}
        self.limits: list[tuple[Mapping[str, int], str]] = []  # each with the sizes at which it was hit
        self.visited: list[Sampler] = []
        self.small: list[Sampler] = []  # the first ones visited, which are the same in every shard
        self.nontrivial = functools.cache(lambda sampler: not trivial(statement, sampler.sizes))
        self.suspects = self.unvisited(sizes for sizes in map(self.space.near, plan.suspects) if sizes is not None)
        kernel_only = self.effort.exact_only / (3 if self.in_floats else 1)
        self.exact_work = SECOND * (self.effort.exact if self.in_floats and self.analysis.leaves else kernel_only)

    @property
    def confirmed(self) -> bool:
        """Whether the kernel has found the hypotheses met at sizes that are not trivial."""
        return any(sampler.confirmed and self.nontrivial(sampler) for sampler in self.visited)

    def sampler(self, sizes: Mapping[str, int]) -> Sampler | None:
        """None if the sizes are past a limit, or leave a shape without value."""
        if (key := frozenset(sizes.items())) not in self.samplers:
            self.samplers[key] = None
            try:
                with contextlib.suppress(Missing):
                    self.samplers[key] = Sampler(self, {name: sizes[name] for name in self.space.names})
            except LimitError as limit:
                self.limits.append((sizes, str(limit)))
        return self.samplers[key]

    def unvisited(self, choices: Iterable[Mapping[str, int]]) -> list[Sampler]:
        return [each for each in dict.fromkeys(map(self.sampler, choices)) if each and each not in self.visited]

    def with_suspects(self, chosen: Iterable[Sampler], among: Sequence[Sampler]) -> list[Sampler]:
        """A strategy's own choice, after the suspects that are among the samplers it can work on."""
        return list(dict.fromkeys([*(each for each in self.suspects if each in among), *chosen]))

    def each(self, samplers: Iterable[Sampler], *methods: Callable[[Sampler], object]) -> None:
        """Apply the methods to each sampler, until a fault is found. A limit ends one call, and the others go on."""
        for sampler in samplers:
            for method in methods:
                if self.checker.finished:
                    return
                try:
                    method(sampler)
                except LimitError as limit:
                    self.limits.append((sampler.sizes, str(limit)))

    def share(self, items: Sequence[T]) -> Sequence[T]:
        """This shard's part."""
        return items[self.plan.shard % max(len(items), 1) :: self.plan.shards]

    def visit(self, sampler: Sampler, work: float, constructions: int, among: int) -> None:
        """Sample at new sizes, which are one `among` so many that share the work for exact points."""
        self.visited.append(sampler)
        self.budget.spend(sampler.cost.once + 1_000_000)
        # Where even the first sizes are costly to judge, the plainest points are the kernel's best chance.
        costly = self.effort.thorough_sizes and len(self.visited) == 1 and sampler.exact_cost > self.rechecks / 4
        if plain := sampler.plainest() if costly and self.in_floats and sampler.layout.width else []:
            sampler.assess(plain[0].builder.build(np.array([each.raw for each in plain])), plain.__getitem__)
        sampler.sample(work, constructions)
        doubtful = not sampler.candidates and any(each.doubtful for each in self.statement.given)
        if doubtful and allows(self.statement, sampler.sizes) and misfit(self.statement.given, sampler.sizes):
            self.checker.found[Outcome.MISFIT] = Point(sampler.sizes)
        self.each([sampler], *(functools.partial(Sampler.submit, candidate=each) for each in plain[:2]))
        if sampler.unchecked:  # a row that is nearly all zeros may be cheap enough
            zeros = sampler.plainest()[0]
            sparse = (zeros, replace(zeros, raw=-np.eye(1, sampler.layout.width)[0]))
            self.each([sampler], *(functools.partial(Sampler.submit, candidate=each) for each in sparse))
        if self.in_floats:
            self.verify(sampler, among)

    def verify(self, sampler: Sampler, among: int = 4) -> None:
        """Judge a generic point, and some tight ones, exactly: floats cannot see a difference of 1e-13."""
        needed = self.effort.thorough_sizes > 0 and self.nontrivial(sampler) and not self.confirmed
        needed &= self.exact_work > -self.effort.rechecks * SECOND
        generic, others = sampler.candidates[:1], sampler.candidates[1:]
        tight = [each for each in others if each.room < NOISE and self.inequalities]
        allowance = self.exact_work * min(2 / among, 0.5)
        for k, candidate in enumerate([*generic, *tight[:2], *others[:2]][: 4 if among < 20 else 2]):
            must, before = needed and not sampler.confirmed and k < 3, self.budget.left
            if self.checker.finished or (sampler.exact_cost > (allowance if k else self.exact_work / 2) and not must):
                return
            seen = sampler.submit(candidate, None if must else int(self.exact_work / STEP), keep=must)
            self.exact_work -= before - self.budget.left
            allowance -= before - self.budget.left
            if seen.limited:
                return
