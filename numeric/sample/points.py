"""Points that meet the hypotheses, whatever the conclusion says."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping, Sequence

import numpy as np

from lemmata.language.core.construct import FALSE
from lemmata.language.core.errors import LimitError
from lemmata.language.statement import Statement
from lemmata.numeric.sample import draws, projection
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.site import Inquest, Lead, Site
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search import optimise, solver
from lemmata.numeric.search.findings import Plan
from lemmata.symbolic.kernel.evaluate.judge import allows, judge
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

_WIDE = 2000  # entries, from which an exact point that is not plain is slow to build
_DEAREST = 2 * SECOND  # of one row in floats


def example(statement: Statement, sizes: Mapping[str, int] | None = None, seed: int = 0) -> Point | None:
    """A point at which the kernel finds every hypothesis true, at these sizes or else at some small ones."""
    if sizes is not None:
        return Supply(statement).found([sizes], seed)
    return Supply(statement).found([*smallest(statement, 8), *smallest(statement, 3, nontrivial=True)], seed)


class Supply:
    """Certified points of one statement. No answer depends on what was asked before."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self._inquest = self._fresh(0)
        self.recipes = len(self._inquest.book.recipes)
        self._site = functools.cache(lambda *sizes: Site(self._inquest, dict(sizes)))

    def _fresh(self, seed: int) -> Inquest:
        return Inquest(self.statement, Plan(seed), conclusion=False, appeals=0.5)

    def width(self, sizes: Mapping[str, int]) -> int:
        """How many numbers `built` takes."""
        return self._site(*sizes.items()).layout.width

    def built(self, sizes: Mapping[str, int], recipe: int, raw: Sequence[float]) -> Point | None:
        """The point that a recipe makes of these numbers, if it meets the hypotheses."""
        site = self._site(*sizes.items())
        row = site.chart(self._inquest.book.recipes[recipe]).exact(np.array(raw, dtype=float))
        point = None if row is None else site.point(row)
        return point if point and judge(self.statement, point, conclusion=False).met else None

    def found(self, choices: Sequence[Mapping[str, int]], seed: int) -> Point | None:
        """A point at one of these sizes, by the cheapest method that finds one."""
        inquest, sites = self._fresh(seed), []
        for sizes in choices:
            with contextlib.suppress(LimitError, Missing):
                if allows(self.statement, sizes) and (site := Site(inquest, sizes)).cost.of(1) < _DEAREST:
                    sites.append(site)
        for method in (_construct, _sample, _plainest, strive):
            for site in sites[:4] if method is strive else sites:
                with contextlib.suppress(LimitError), np.errstate(all="ignore"):
                    method(site)
                    for lead in site.leads[:3]:
                        if not inquest.referee.finished and site.submit(lead, inquest.steps).limited:
                            break
                if inquest.referee.finished:
                    return next(iter(inquest.referee.examples.values()))
                site.leads = []
        return None


def _construct(site: Site) -> None:
    """Most hypotheses are met by the first recipe from any small integers."""
    chart = site.chart(site.inquest.book.recipes[0])
    raw = site.inquest.rng.choice([-2.0, -1.0, 1.0, 1.0, 2.0, 3.0], site.layout.width)
    site.leads = [*site.plainest()[: site.layout.width > _WIDE], Lead(chart, raw)]


def _sample(site: Site) -> None:
    site.sample(1e7, len(site.inquest.book.recipes))
    site.leads.sort(key=lambda lead: draws.height(lead.raw[None])[0])


def _plainest(site: Site) -> None:
    """Where a hypothesis is transcendental, as `p == softmax(x)` is, only such points are exact."""
    site.leads = site.plainest()[::-1]


def strive(site: Site) -> None:
    """The dearer ways to meet hypotheses, for when construction and chance have failed."""
    inquest, width = site.inquest, site.layout.width
    if inquest.book.equations and 0 < width <= projection.MOST_UNKNOWNS:
        projection.project(site, 12)
    elif inquest.book.inequalities and 0 < width <= optimise.MOST_UNKNOWNS:
        optimise.approach(site, 0.05 * SECOND)
    if not site.leads and width <= solver.MOST_UNKNOWNS and solver.suits(inquest.statement):
        solver.solve(site, FALSE)
