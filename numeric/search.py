"""Looks for a counterexample: which method runs at which sizes, and for how much work."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lemmata.language.conditions import to_have_value
from lemmata.language.errors import LimitError
from lemmata.language.primitives import all_of
from lemmata.language.statement import Statement
from lemmata.numeric import optimise, projection, solver
from lemmata.numeric.admissible import Admissible
from lemmata.numeric.cost import SECOND, STEP
from lemmata.numeric.findings import Findings, Plan
from lemmata.numeric.layout import Rows
from lemmata.numeric.points import strive
from lemmata.numeric.shrink import simplified
from lemmata.numeric.site import NOISE, Inquest, Site
from lemmata.numeric.sizes import smallest, spread, suggested, trivial
from lemmata.symbolic.kernel.judge import Outcome, allows, misfit
from lemmata.symbolic.kernel.numbers import Missing
from lemmata.symbolic.kernel.point import Point


class Effort(NamedTuple):
    """Counts of sizes, and work in nominal seconds."""

    small: int  # the smallest sizes, taken in order
    wide: int  # the larger ones
    sampling: float
    exact: float  # on points that floats find nothing wrong with
    kernel_only: float  # the same, for a claim that floats cannot evaluate
    appeals: float  # on points where floats are probably wrong
    hard: int  # at how many sizes to project, and to ask z3
    optimising: float
    shrinking: float


EFFORTS = {
    "quick": Effort(5, 0, 0.012, 0.02, 0.06, 0.04, 0, 0, 0.15),
    "normal": Effort(12, 32, 0.1, 0.1, 1.2, 0.25, 4, 0.15, 1.5),
    "deep": Effort(8, 48, 2, 1, 6, 2, 6, 6, 10),  # for each shard
}


def search(statement: Statement, plan: Plan) -> Findings:
    with np.errstate(all="ignore"):
        return _Search(statement, plan).run()


class _Search:
    def __init__(self, statement: Statement, plan: Plan) -> None:
        self.statement, self.plan, self.effort = statement, plan, EFFORTS[plan.effort]
        self.inquest = Inquest(statement, plan, appeals=self.effort.appeals)
        self.meter, self.referee, self.book = self.inquest.meter, self.inquest.referee, self.inquest.book
        self.space = Admissible(statement, hinted=False)
        self.sites: dict[tuple[int, ...], Site | None] = {}
        self.visited: list[Site] = []
        self.proper = functools.cache(lambda site: not trivial(statement, site.sizes))
        fully_float = self.inquest.in_floats and self.book.leaves
        self.exact_work = SECOND * (
            self.effort.exact if fully_float else self.effort.kernel_only / (1 + 2 * self.inquest.in_floats)
        )

    def run(self) -> Findings:
        for phase in (self.small_sizes, self.hard_hypotheses, self.wide_sizes, self.solving, self.optimising):
            if not self.referee.finished:
                phase()
        found = dict(self.referee.found)
        if Outcome.REFUTED in found:
            found[Outcome.REFUTED] = self.shrunk()
        elif (point := found.get(Outcome.UNDEFINED)) and (site := self.site(point.sizes)):
            with contextlib.suppress(LimitError):
                found[Outcome.UNDEFINED] = simplified(
                    site, point, Outcome.UNDEFINED, self.effort.shrinking * SECOND / 8
                )
        # Floats may only think that they meet an equation, so the kernel must have agreed at sizes that count.
        trusted = not self.book.equations or any(site.confirmed and self.proper(site) for site in self.visited)
        return Findings(
            found.get(Outcome.REFUTED),
            found.get(Outcome.UNDEFINED),
            found.get(Outcome.MISFIT),
            tuple(self.referee.examples.values()),
            tuple(site.tally(trusted) for site in self.sites.values() if site and site.methods),
            () if Outcome.REFUTED in found else tuple(self.referee.doubts),
            tuple(self.referee.limits),
        )

    @contextlib.contextmanager
    def within_limits(self) -> Iterator[None]:
        try:
            yield
        except LimitError as limit:
            self.referee.limits[str(limit)] = None

    def site(self, sizes: Mapping[str, int]) -> Site | None:
        key = tuple(sizes[name] for name in self.space.names)
        if key not in self.sites:
            self.sites[key] = None
            with self.within_limits(), contextlib.suppress(Missing):
                self.sites[key] = Site(self.inquest, dict(zip(self.space.names, key, strict=True)))
        return self.sites[key]

    def unvisited(self, choices: Iterable[Mapping[str, int]]) -> list[Site]:
        return [site for site in dict.fromkeys(map(self.site, choices)) if site and site not in self.visited]

    def each(self, sites: Iterable[Site], method: Callable[[Site], None]) -> None:
        for site in sites:
            if self.referee.finished:
                return
            with self.within_limits():
                method(site)

    def own(self, items: Sequence[Site]) -> Sequence[Site]:
        """This shard's part."""
        return items[self.plan.shard % max(len(items), 1) :: self.plan.shards]

    def affordable(self, sites: Sequence[Site], work: float) -> list[Site]:
        """Sites in order, while one row of each fits in the work. What keeps the first out is noted as a limit."""
        kept = []
        for site in sites:
            if (cost := site.cost.of(1) + site.cost.once / 4) < work:
                kept.append(site)
                work -= cost
            elif not kept and not self.visited:
                with self.within_limits():
                    self.referee.limits[_past_limit(site)] = None
        return kept

    def small_sizes(self) -> None:
        statement, effort = self.statement, self.effort
        suspects = [sizes for wish in self.plan.suspects if (sizes := self.space.settle(wish)) is not None]
        least = self.unvisited(smallest(statement, effort.small * self.plan.shards))
        if sum(map(self.proper, least)) < 2:
            least += self.unvisited(smallest(statement, 2 + effort.hard, nontrivial=True))
        # The first size that counts is worth more than the others.
        first = self.affordable([site for site in least if self.proper(site)][:1], 5 * SECOND * (0.2 + effort.appeals))
        sites = [
            *self.affordable(self.unvisited(suspects), 4 * SECOND),
            *self.affordable(self.own(least), 20 * effort.sampling * SECOND),
        ]
        sites = list(dict.fromkeys([*sites, *first]))
        alone = not effort.wide or not self.space.names or len(least) < effort.small
        work = effort.sampling * SECOND * (1 if alone else 0.4) / max(len(sites), 1)
        self.each(sites, lambda site: self.visit(site, work, 12 if len(self.visited) < 4 else 4, len(sites)))
        if not self.inquest.in_floats:
            self.kernel_only()

    def visit(self, site: Site, work: float, recipes: int, among: int) -> None:
        self.visited.append(site)
        self.meter.spent += site.cost.once
        site.sample(work, recipes)
        if not site.leads and any(each.doubtful for each in self.statement.given):
            if allows(self.statement, site.sizes) and misfit(self.statement.given, site.sizes):
                self.referee.found[Outcome.MISFIT] = Point(site.sizes)
        self.verify(site, among)

    def verify(self, site: Site, among: int) -> None:
        """Judge a generic point, and some tight ones, exactly: floats cannot see a difference of 1e-13."""
        needed = self.proper(site) and not any(each.confirmed and self.proper(each) for each in self.visited)
        tight = [lead for lead in site.leads[1:] if lead.room < NOISE] if self.inquest.inequalities else []
        allowance = self.exact_work * min(2 / among, 0.5)
        for k, lead in enumerate([*site.leads[:1], *tight[:2], *site.leads[1:3]][: 4 if among < 20 else 2]):
            must = needed and not site.confirmed and k < 3
            if self.referee.finished or (not must and site.exact_cost > (allowance if k else self.exact_work / 2)):
                return
            before = self.meter.spent
            seen = site.submit(lead, self.inquest.steps if must else int(self.exact_work / STEP))
            self.exact_work -= self.meter.spent - before
            allowance -= self.meter.spent - before
            if seen.limited:
                if must and not site.samples:
                    self.referee.limits[seen.reason] = None
                return

    def kernel_only(self) -> None:
        """Exact points at each size in turn, with an even share of the work for each."""
        spent = dict.fromkeys([site for site in self.visited if site.leads and site.layout.width], 0.0)
        while spent and self.exact_work > 0 and not self.referee.finished:
            site, before = min(spent, key=lambda s: spent[s] + s.exact_cost), self.meter.spent
            with self.within_limits():
                if not site.leads:
                    site.sample(1e5, 2)
                if site.leads:
                    site.submit(site.leads.pop(), int(self.exact_work / STEP) + 1000)
            self.exact_work -= self.meter.spent - before + 1e5
            spent[site] += (self.meter.spent - before + 1e5) * (1 if self.proper(site) else 2)

    def hard_hypotheses(self) -> None:
        """Project onto equations that no recipe solves, and strive where nothing has met the hypotheses."""
        small = [site for site in self.visited if 0 < site.layout.width <= projection.MOST_UNKNOWNS]
        if self.book.unsolved:
            count = self.effort.hard
            sites = [*small[: count // 2], *[site for site in small if self.proper(site)][:count]]
            starts = 200 if self.plan.effort == "deep" else 16
            self.each(dict.fromkeys(sites), lambda site: (projection.project(site, starts), self.verify(site, 4))[1])
        if self.effort.hard and not any(site.confirmed and self.proper(site) for site in self.visited):
            barren = [site for site in self.visited if not site.leads and "projection" not in site.methods]
            self.each(barren[: self.effort.hard], lambda site: (strive(site), self.verify(site, 4))[1])

    def wide_sizes(self) -> None:
        effort = self.effort
        if not effort.wide or not self.space.names:
            return
        sites = self.unvisited(spread(self.statement, effort.wide * self.plan.shards, self.plan.seed))
        sites = list(self.own(sorted(sites, key=lambda site: site.cost.of(1) + site.cost.once)))
        if not self.inquest.in_floats:
            sites = []
        marked = self.affordable(
            self.own(self.unvisited(itertools.islice(suggested(self.statement), 24))), 5 * effort.sampling * SECOND
        )
        # Where not every size can be paid for, some of the largest come before the rest.
        budget = 3 * effort.sampling * SECOND
        chosen = set(self.affordable([s for s in sites[::-1] if s.cost.of(1) < budget / 6][:16:5] + sites, budget))
        sites = list(dict.fromkeys([*(site for site in sites if site in chosen), *marked]))
        work = 0.6 * effort.sampling * SECOND / max(len(sites), 1)
        self.exact_work += effort.exact * SECOND / 2
        stop = self.meter.spent + 12 * effort.sampling * SECOND
        self.each((s for s in sites if self.meter.spent < stop or s in marked), lambda s: self.visit(s, work, 2, 20))

    def solving(self) -> None:
        if not self.effort.hard or not solver.suits(self.statement):
            return
        claims = [self.statement.then]
        conditions = [c.proposition for c in to_have_value(self.statement.then) if not c.proposition.static]
        claims += [all_of(conditions)] if conditions and Outcome.UNDEFINED not in self.referee.found else []
        small = [site for site in self.visited if 0 < site.layout.width <= solver.MOST_UNKNOWNS]
        for claim in claims:
            self.each(small[: self.effort.hard - 1], functools.partial(solver.solve, claim=claim))

    def optimising(self) -> None:
        parts, total = self.inquest.inequalities, self.effort.optimising * SECOND
        sites = [site for site in self.visited if site.leads and 0 < site.layout.width <= optimise.MOST_UNKNOWNS]
        sites = [site for site in sites if site.cost.of(site.layout.width + 14) < total / 4 + 1e7]
        if not parts or not total or not sites:
            return
        sites.sort(key=lambda site: site.layout.width)
        proper = [site for site in sites if self.proper(site)] or sites
        deep = self.plan.effort == "deep"
        picks = (0, 1, 2, 4, 8, -1) if deep else (0, 1, 3)
        chosen = [*(proper[min(k, len(proper) - 1)] for k in picks), proper[len(proper) // 4], proper[-1]]
        chosen = list(dict.fromkeys([sites[0], *chosen] if self.space.names and not deep else chosen))
        turns = itertools.cycle(parts)

        def attack(site: Site) -> None:
            stop = self.meter.spent + (work := total / len(chosen))
            for _ in range(50 if deep else min(len(parts), 2)):
                self.attack(site, next(turns), work / (3 if deep else min(len(parts), 2)))
                if self.referee.finished or (deep and self.meter.spent > stop):
                    return

        self.each(chosen, attack)

    def attack(self, site: Site, part: object, work: float, seeds: Sequence[Rows] = ()) -> None:
        """As many starts as the work allows, and for a dear claim enough work for a few steps."""
        fixed, each = optimise.iteration_cost(site, 0), optimise.iteration_cost(site, 1)
        iterations = 60 if self.plan.effort == "deep" else 12
        starts = int(min(max((work / iterations - fixed) / (each - fixed), fixed / (each - fixed) / 2, 2), 64))
        floor = min(10 * optimise.iteration_cost(site, starts), 6 * self.effort.optimising * SECOND)
        optimise.attack(site, part, starts, max(work, floor if fixed > each / 2 else 0), seeds)  # type: ignore[arg-type]

    def shrunk(self) -> Point:
        """The witness at the smallest sizes that will give one, and then with the shortest values."""
        work, found = self.effort.shrinking * SECOND, self.referee.found
        stop, site = self.meter.spent + 2 * work, self.site(found[Outcome.REFUTED].sizes)
        assert site is not None
        failed = {each for each in self.visited if each is not site and "optimisation" not in site.methods}
        while self.meter.spent < stop and (smaller := self.smaller(site, failed, stop)):
            site = smaller
        with contextlib.suppress(LimitError):
            return simplified(site, found[Outcome.REFUTED], Outcome.REFUTED, work / 2)
        return found[Outcome.REFUTED]

    def smaller(self, site: Site, failed: set[Site], stop: float) -> Site | None:
        """Bisects each size in turn, and all of them at once, and returns the first site that gives a witness."""
        space, found, best = self.space, self.referee.found, site
        for names in ([space.names] if len(space.names) > 1 else []) + [[name] for name in space.names]:
            low = 0.0
            while self.meter.spent < stop:
                sizes, middle = best.sizes, (low + 1) / 2
                wish = {n: int(space.least[n] + (sizes[n] - space.least[n]) * middle) for n in names}
                if all(wish[n] + 1 >= sizes[n] for n in names):
                    low = 1
                settled = space.settle({**sizes, **wish})
                lower = settled is not None and sum(settled.values()) < sum(sizes.values())
                trial = self.site(settled) if settled and lower else None
                if trial and trial not in failed:
                    point = found.pop(Outcome.REFUTED)
                    with self.within_limits():
                        self.retry(trial, best)
                    if found.setdefault(Outcome.REFUTED, point) is not point:
                        best, low = trial, low / middle if low < 1 else 0
                        continue
                    failed.add(trial)
                if low == 1:
                    break
                low = middle
        return best if best is not site else None

    def retry(self, site: Site, larger: Site) -> None:
        """What found a witness at the larger sizes, starting from that witness cut to size."""
        lead = larger.witness
        seeds = [_cropped(larger, site, lead.raw)] if lead and not lead.recovery else []
        if lead and seeds:
            chart = site.chart(lead.chart.recipe)
            site.assess(chart.build(seeds[0][None]), lambda _: optimise.Lead(chart, seeds[0]))
        methods: list[Callable[[Site], None]] = [lambda s: s.sample(3e6, 3), lambda s: self.verify(s, 4)]
        if "optimisation" in larger.methods:
            work = self.effort.optimising * SECOND / 4
            methods = [
                functools.partial(self.attack, part=p, work=work, seeds=seeds) for p in self.inquest.inequalities[:3]
            ]
        self.exact_work = max(self.exact_work, 4 * larger.exact_cost)
        for method in methods:
            self.each([site], method)
        site.methods |= {"optimisation": None} if "optimisation" in larger.methods else {}


def _cropped(source: Site, target: Site, raw: Rows) -> Rows:
    row = np.zeros(target.layout.width)
    for leaf, shape in target.layout.shapes.items():
        part = source.layout.part(raw[None], leaf)[0]
        common = tuple(slice(min(a, b)) for a, b in zip(shape, part.shape, strict=True))
        target.layout.part(row[None], leaf)[(0, *common)] = part[common]
    return row


def _past_limit(site: Site) -> str:
    """Names the limit that keeps a size from being tried."""
    where = ", ".join(f"{name} = {n}" for name, n in site.sizes.items())
    operations = (site.cost.of(1) + site.cost.once) / 5
    return f"one evaluation{where and ' at ' + where} takes about {operations:.0e} operations, past the search's limit"
