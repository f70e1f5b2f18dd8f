"""Looks for a counterexample: which method runs at which sizes, and for how much work."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from lemmata.language.conditions import to_have_value
from lemmata.language.core.construct import all_of
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node
from lemmata.language.statement import Statement
from lemmata.numeric.sample import projection
from lemmata.numeric.sample.admissible import Admissible
from lemmata.numeric.sample.cost import ENTRY, SECOND, STEP
from lemmata.numeric.sample.margins import hidden_sides
from lemmata.numeric.sample.points import strive
from lemmata.numeric.sample.site import NOISE, Inquest, Lead, Site
from lemmata.numeric.sample.sizes import by_ranks, far, smallest, spread, suggested
from lemmata.numeric.search import optimise, solver
from lemmata.numeric.search.findings import Findings, Plan
from lemmata.numeric.search.shrink import cropped, simplified
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows, misfit
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.trivial import trivial

T = TypeVar("T")


class Effort(NamedTuple):
    """Counts of sizes, and work in nominal seconds."""

    small: int  # the smallest sizes, taken in order
    thorough: int  # at how many of them many recipes are tried; with none, no exact point is insisted on
    wide: int  # the larger ones
    first: float  # on the first size that is not trivial, which is worth more than the others
    sampling: float
    exact: float  # on points that floats find nothing wrong with
    kernel_only: float  # the same, for a claim that floats cannot evaluate
    appeals: float  # on points where floats are probably wrong
    hard: int  # at how many sizes to project, and to ask z3
    optimising: float
    shrinking: float


EFFORTS = {
    "glance": Effort(4, 0, 0, 0.05, 0.01, 0.015, 0.03, 0.03, 0, 0, 0.2),  # before a proof is tried
    "quick": Effort(4, 3, 0, 1.3, 0.01, 0.015, 0.08, 0.03, 0, 0, 0.2),
    "normal": Effort(10, 3, 28, 2.5, 0.08, 0.08, 1.3, 0.15, 4, 0.15, 2),
    "deep": Effort(8, 3, 24, 11, 0.5, 0.5, 4, 1, 6, 4, 10),  # for each shard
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
        self.common: list[Site] = []  # those that every shard visits
        self.proper = functools.cache(lambda site: not trivial(statement, site.sizes))
        fully_float = self.inquest.in_floats and self.book.leaves
        self.exact_work = SECOND * (
            self.effort.exact if fully_float else self.effort.kernel_only / (1 + 2 * self.inquest.in_floats)
        )

    def run(self) -> Findings:
        for phase in (
            self.small_sizes,
            self.hard_hypotheses,
            self.ranks,
            self.wide_sizes,
            self.solving,
            self.optimising,
        ):
            if not self.referee.finished:
                phase()
        found = dict(self.referee.found)
        if self.plan.shrink and Outcome.REFUTED in found:
            found[Outcome.REFUTED] = self.shrunk()
        elif self.plan.shrink and (point := found.get(Outcome.UNDEFINED)) and (site := self.site(point.sizes)):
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

    def each(self, sites: Iterable[Site], *methods: Callable[[Site], object]) -> None:
        for site in sites:
            for method in methods:
                if self.referee.finished:
                    return
                with self.within_limits():
                    method(site)

    def own(self, items: Sequence[T]) -> Sequence[T]:
        """This shard's part."""
        return items[self.plan.shard % max(len(items), 1) :: self.plan.shards]

    def affordable(self, sites: Sequence[Site], work: float) -> list[Site]:
        """Sites in order, while one row of each fits in so many seconds. If the first does not, that is a limit."""
        kept = []
        for site in sites:
            if (cost := (site.cost.of(1) + site.cost.once / 2 + 2e6) / SECOND) < work:
                kept.append(site)
                work -= cost
            elif not kept and not self.visited:
                self.referee.limits[_past_limit(site)] = None
        return kept

    def small_sizes(self) -> None:
        statement, effort = self.statement, self.effort
        suspects = [sizes for wish in self.plan.suspects if (sizes := self.space.settle(wish)) is not None]
        least = self.unvisited(smallest(statement, effort.small))
        if sum(map(self.proper, least)) < 2 + effort.hard // 2:
            least += self.unvisited(smallest(statement, 1 + effort.hard, nontrivial=True))
        first = self.affordable([site for site in least if self.proper(site)][:1], effort.first)
        sites = [*self.affordable(self.unvisited(suspects), 4), *self.affordable(least, 0.05 + 2 * effort.sampling)]
        sites = list(dict.fromkeys([*sites, *first]))
        alone = not effort.wide or len(least) < effort.small
        work = effort.sampling * SECOND * (1 if alone else 0.5) / max(len(sites), 1)
        stop = SECOND * (0.03 + 3 * effort.sampling + effort.exact)
        sure = [*sites[: min(effort.thorough, 2) + len(suspects)], *first]
        in_time = (site for site in sites if self.meter.spent < stop or site in sure)
        self.each(in_time, lambda s: self.visit(s, work, 8 if len(self.visited) < effort.thorough else 3, len(sites)))
        self.common = list(self.visited)
        if not self.inquest.in_floats:
            self.kernel_only()

    def visit(self, site: Site, work: float, recipes: int, among: int) -> None:
        self.visited.append(site)
        self.meter.spent += site.cost.once + 1e6
        site.sample(work, recipes)
        doubtful = not site.leads and any(each.doubtful for each in self.statement.given)
        if doubtful and allows(self.statement, site.sizes) and misfit(self.statement.given, site.sizes):
            self.referee.found[Outcome.MISFIT] = Point(site.sizes)
        if self.inquest.in_floats:
            self.verify_plainest(site)
            self.verify(site, among)

    def verify_plainest(self, site: Site) -> None:
        """Where even the smallest sizes are too dear for a second opinion, the plainest points still get one."""
        if self.effort.thorough and site is self.visited[0] and site.exact_cost > self.inquest.appeals / 4:
            for lead in site.plainest()[: 2 if site.layout.width else 0]:
                if not self.referee.finished:
                    site.submit(lead, self.inquest.steps)

    def verify(self, site: Site, among: int) -> None:
        """Judge a generic point, and some tight ones, exactly: floats cannot see a difference of 1e-13."""
        needed = self.proper(site) and not any(each.confirmed and self.proper(each) for each in self.visited)
        needed &= self.effort.thorough > 0 and self.exact_work > -self.effort.appeals * SECOND
        tight = [lead for lead in site.leads[1:] if lead.room < NOISE] if self.inquest.inequalities else []
        allowance = self.exact_work * min(2 / among, 0.5)
        for k, lead in enumerate([*site.leads[:1], *tight[:2], *site.leads[1:3]][: 4 if among < 20 else 2]):
            must = needed and not site.confirmed and k < 3
            room = allowance if k else self.exact_work / 2
            if self.referee.finished or (site.exact_cost > room and not must):
                return
            before = self.meter.spent
            seen = site.submit(lead, self.inquest.steps if must else int(self.exact_work / STEP), keep=must)
            self.exact_work -= self.meter.spent - before
            allowance -= self.meter.spent - before
            if seen.limited:
                if must and not site.samples:
                    self.referee.limits[seen.reason] = None
                return

    def kernel_only(self) -> None:
        """Exact points, with an even share of the work for each size; one that was too dear to finish waits."""
        sites = [site for site in self.visited if site.leads]
        spent = {site: 2e6 * k for k, site in enumerate(sites)}
        while spent and self.exact_work > 0 and not self.referee.finished:
            site, before = min(spent, key=spent.__getitem__), self.meter.spent
            with self.within_limits():
                if not site.leads:
                    site.sample(1e6, 2)
                if site.leads:
                    lead = site.leads.pop(0 if not site.confirmed else -1)
                    site.submit(lead, int(min(self.exact_work, 4 * spent[site] + 1e8) / STEP) + 1000)
            self.exact_work -= (work := self.meter.spent - before + 1e5)
            spent[site] += work if site.layout.width else math.inf
            if min(spent.values()) == math.inf:
                break
        proper = [site for site in sites if self.proper(site) and site.leads]
        if proper and not any(site.exact_samples for site in proper) and not self.referee.finished:
            seen = proper[0].submit(proper[0].leads[0], self.inquest.steps, keep=True)
            self.referee.limits.update({seen.reason: None} if seen.limited else {})

    def hard_hypotheses(self) -> None:
        """Project onto equations that no recipe solves, and strive where nothing has met the hypotheses."""
        small = [site for site in self.visited if 0 < site.layout.width <= projection.MOST_UNKNOWNS]
        verify = functools.partial(self.verify, among=4)
        if self.book.unsolved:
            count = self.effort.hard
            sites = [*small[: count // 2], *[site for site in small if self.proper(site)][:count]]
            starts = 200 if self.plan.effort == "deep" else 16
            self.each(dict.fromkeys(sites), functools.partial(projection.project, starts=starts), verify)
        if self.effort.hard and not any(site.confirmed and self.proper(site) for site in self.visited):
            barren = [site for site in self.visited if not site.leads and "projection" not in site.methods]
            self.each(barren[: self.effort.hard], strive, verify)

    def ranks(self) -> None:
        """Equations beside ranks are seldom met by chance, and at few sizes, so those get a search of their own."""
        if self.effort.wide and any(chart.solved for site in self.visited for chart in site.charts.values()):
            sites = self.affordable(self.unvisited(by_ranks(self.statement, 14)), 5 * self.effort.sampling)
            self.each(sites, lambda site: self.visit(site, self.effort.sampling * SECOND / 3, 1, 20))

    def wide_sizes(self) -> None:
        effort = self.effort
        if not effort.wide or not self.space.names or not self.inquest.in_floats:
            return
        sites = self.unvisited(spread(self.statement, effort.wide * self.plan.shards, self.plan.seed))
        sites = list(self.own(sorted(sites, key=lambda site: site.cost.of(1) + site.cost.once)))
        marked = self.unvisited(itertools.islice(suggested(self.statement), 24))
        marked = self.affordable(self.own([site for site in marked if site.layout.width < 1e6]), 3 * effort.sampling)
        marked += self.affordable(self.own(self.unvisited(far(self.statement))), effort.sampling / 8)
        # Where not every size can be paid for, a few of the largest come before the rest.
        budget = 2.5 * effort.sampling
        large = [site for site in sites[::-1] if site.cost.of(1) + site.cost.once / 2 < budget * SECOND / 4]
        chosen = self.affordable(list(dict.fromkeys([*large[:1], *large[len(large) // 2 :][:1], *sites])), budget)
        work = 0.5 * effort.sampling * SECOND / max(len(chosen), 1)
        self.exact_work += effort.exact * SECOND / 2
        stop = self.meter.spent + 1.6 * budget * SECOND

        def worthwhile(site: Site) -> bool:
            lately = any(each.leads for each in self.visited[-6:])
            return (self.meter.spent < stop and lately) or site in marked or site in chosen[:2]

        in_order = dict.fromkeys([*(site for site in sites if site in chosen), *marked])
        self.each(filter(worthwhile, in_order), lambda site: self.visit(site, work, 2, 20))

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
        parts = [side for part in parts for side in (part, *hidden_sides(part))]
        sites = sorted(filter(self.optimisable, self.visited), key=lambda site: site.layout.width)
        if not parts or not total or not sites:
            return
        proper = [site for site in sites if self.proper(site)] or sites
        if self.plan.effort == "deep":
            self.optimising_deeply(proper, parts, total)
            return
        picks, turns = (0, 1, 3, len(proper) // 4, len(proper)), itertools.cycle(parts)
        chosen = list(dict.fromkeys([sites[0], *(proper[min(k, len(proper) - 1)] for k in picks)]))
        rounds = min(len(parts), 2)
        for site in chosen:
            self.each([site] * rounds, lambda s: optimise.attack(s, next(turns), total / len(chosen) / rounds, 14))

    def optimising_deeply(self, sites: Sequence[Site], parts: Sequence[Node], total: float) -> None:
        """Each size and part, among symmetric points and among all. The shards share out the sizes that all have."""
        tasks = [(method, site, part) for site in sites for part in parts for method in ("patterns", "any")]
        shared = [task for task in tasks if task[1] in self.common]
        tasks = [*self.own(shared), *(task for task in tasks if task[1] not in self.common)]
        stop, work = self.meter.spent + total, total / len(tasks) / 1.5
        for method, site, part in itertools.cycle(tasks):
            if self.referee.finished or self.meter.spent > stop:
                return
            self.meter.spent += 1e6
            with self.within_limits():
                if method == "patterns":
                    optimise.attack_patterns(site, part, work)
                else:
                    optimise.attack(site, part, work, 60)

    def optimisable(self, site: Site) -> bool:
        if not site.leads or not 0 < site.layout.width <= optimise.MOST_UNKNOWNS:
            return False
        one_start = optimise.iteration_cost(site, 1) - optimise.iteration_cost(site, 0)
        return one_start < (0.002 + min(self.effort.optimising / 40, 0.04)) * SECOND

    def shrunk(self) -> Point:
        """The witness at the smallest sizes that will give one, and then with the shortest values."""
        work, found = self.effort.shrinking * SECOND, self.referee.found
        stop, site = self.meter.spent + work, self.site(found[Outcome.REFUTED].sizes)
        assert site is not None
        failed: set[Site] = set()
        while (smaller := self.smaller(site, failed, stop)) is not site:
            site = smaller
        with contextlib.suppress(LimitError):
            return simplified(site, found[Outcome.REFUTED], Outcome.REFUTED, work / 3)
        return found[Outcome.REFUTED]

    def smaller(self, best: Site, failed: set[Site], stop: float) -> Site:
        """Bisects all the sizes at once, and then each in turn."""
        space = self.space
        for names in ([space.names] if len(space.names) > 1 else []) + [[name] for name in space.names]:
            low = {name: space.least[name] - 1 for name in names}  # where no witness was found
            while self.meter.spent < stop and any(low[n] + 1 < best.sizes[n] for n in names):
                wish = {n: max((low[n] + best.sizes[n] + 1) // 2, low[n] + 1) for n in names}
                wish = {n: min(value, best.sizes[n] - (low[n] + 1 < best.sizes[n])) for n, value in wish.items()}
                sizes = space.settle({**best.sizes, **wish})
                site = self.site(sizes) if sizes and sum(sizes.values()) < sum(best.sizes.values()) else None
                if site and site not in failed and self.retry(site, best):
                    best = site
                else:
                    low = wish
                    failed.update([site] if site else [])
        return best

    def retry(self, site: Site, larger: Site) -> bool:
        """Whether smaller sizes give a witness too: the larger one cut to size, a sample, or an optimum near it."""
        found, lead = self.referee.found, larger.witness
        point = found.pop(Outcome.REFUTED)
        seeds = cropped(larger, site, lead.raw) if lead and not lead.recovery else []
        methods: list[Callable[[Site], object]] = []
        if lead and seeds:
            cut = [Lead(site.chart(lead.chart.recipe), seed) for seed in seeds]
            methods += [functools.partial(Site.submit, lead=each, steps=self.inquest.steps) for each in cut]
        if site not in self.visited:
            methods.append(lambda s: self.visit(s, 3e6, 3, 4))
        if self.effort.optimising and 0 < site.layout.width <= optimise.MOST_UNKNOWNS:
            work = self.effort.optimising * SECOND / 8
            for part in self.inquest.inequalities[:2]:
                methods.append(functools.partial(optimise.attack, part=part, work=work, iterations=10, seeds=seeds))
        self.each([site], *methods)
        return found.setdefault(Outcome.REFUTED, point) is not point


def _past_limit(site: Site) -> str:
    """Names the limit that keeps a size from being tried."""
    where = ", ".join(f"{name} = {n}" for name, n in site.sizes.items())
    operations = (site.cost.of(1) + site.cost.once) / ENTRY
    return f"one evaluation{where and ' at ' + where} takes about {operations:.0e} operations, past the search's limit"
