"""Points that meet the hypotheses, whatever the conclusion says."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping, Sequence

import numpy as np

from lemmata.language.core.construct import FALSE
from lemmata.language.core.errors import LimitError
from lemmata.language.statement import Statement
from lemmata.numeric.sample import descent, draws, projection, solver
from lemmata.numeric.sample.cost import SECOND, check_exact_point
from lemmata.numeric.sample.sampler import Candidate, Context, Sampler
from lemmata.numeric.sample.sizes import smallest
from lemmata.symbolic.kernel.evaluate.judge import allows, judge
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

_WIDE = 2000  # entries, from which an exact point that is not plain is slow to build
_MOST_ROW_WORK = 2 * SECOND


def example(statement: Statement, sizes: Mapping[str, int] | None = None, seed: int = 0) -> Point | None:
    """A point at which the kernel finds every hypothesis true, at these sizes or else at some small ones."""
    choices = [*smallest(statement, 8), *smallest(statement, 3, nontrivial=True)] if sizes is None else [sizes]
    return _first_point(statement, choices, seed)


@np.errstate(all="ignore")
def _first_point(statement: Statement, choices: Sequence[Mapping[str, int]], seed: int) -> Point | None:
    context, samplers = Context(statement, (seed, 0), SECOND / 2, conclusion=False), []
    for sizes in choices:
        with contextlib.suppress(LimitError, Missing):
            if allows(statement, sizes) and (sampler := Sampler(context, sizes)).cost.of(1) < _MOST_ROW_WORK:
                check_exact_point(sampler.layout.width, (), plain=True)
                samplers.append(sampler)
    for method in (_construct, _sample, _plainest, solve_hypotheses):  # the cheapest first
        for sampler in samplers[:4] if method is solve_hypotheses else samplers:
            with contextlib.suppress(LimitError):
                method(sampler)
                for candidate in sampler.candidates[:3]:
                    if not context.checker.finished and sampler.submit(candidate).limited:
                        break
            if context.checker.finished:
                return next(iter(context.checker.examples.values()))
            sampler.candidates = []
    return None


class Supply:
    """Certified points of one statement, made of numbers that the caller draws. No answer depends on an earlier one."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self._context = statement, Context(statement, (0, 0), 0, conclusion=False)
        self.recipes = len(self._context.analysis.constructions)
        self._sampler = functools.cache(lambda *sizes: Sampler(self._context, dict(sizes)))

    def width(self, sizes: Mapping[str, int]) -> int:
        """How many numbers `built` takes."""
        return self._sampler(*sizes.items()).layout.width

    @np.errstate(all="ignore")
    def built(self, sizes: Mapping[str, int], construction: int, raw: Sequence[float]) -> Point | None:
        """The point that a construction makes of these numbers, if it meets the hypotheses."""
        sampler = self._sampler(*sizes.items())
        row = sampler.builder(self._context.analysis.constructions[construction]).exact(np.array(raw, dtype=float))
        point = None if row is None else sampler.point(row)
        return point if point and judge(self.statement, point, conclusion=False).met else None

    def found(self, choices: Sequence[Mapping[str, int]], seed: int) -> Point | None:
        """A point at one of these sizes."""
        return _first_point(self.statement, choices, seed)


def _construct(sampler: Sampler) -> None:
    """Most hypotheses are met by the first construction from any small integers."""
    zeros, width = sampler.plainest()[0], sampler.layout.width
    drawn = Candidate(zeros.builder, sampler.context.rng.choice([-2.0, -1.0, 1.0, 1.0, 2.0, 3.0], width))
    sampler.candidates = [zeros, drawn] if width > _WIDE else [drawn]


def _sample(sampler: Sampler) -> None:
    sampler.sample(1e7, len(sampler.context.analysis.constructions))
    sampler.candidates.sort(key=lambda candidate: draws.height(candidate.raw[None])[0])


def _plainest(sampler: Sampler) -> None:
    """Where a hypothesis is transcendental, as `p == softmax(x)` is, only such points are exact."""
    sampler.candidates = sampler.plainest()[1::-1]


def solve_hypotheses(sampler: Sampler) -> None:
    """By Newton's method, by descent or by z3, for when construction and chance have failed."""
    context, width = sampler.context, sampler.layout.width
    if context.analysis.equations and 0 < width <= projection.MOST_UNKNOWNS:
        projection.project(sampler, 12)
    elif context.analysis.inequalities and 0 < width <= descent.MOST_UNKNOWNS:
        descent.meet_inequalities(sampler, 0.05 * SECOND)
    if not sampler.candidates and width <= solver.MOST_UNKNOWNS and solver.suits(context.statement):
        solver.solve(sampler, FALSE)
