"""The strategies that choose sizes and draw random points there."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Sequence

from lemmata.language.core.errors import LimitError
from lemmata.numeric.sample.cost import ENTRY, SECOND, STEP
from lemmata.numeric.sample.sampler import Sampler
from lemmata.numeric.sample.sizes import by_ranks, far, smallest, spread, suggested
from lemmata.numeric.search.state import Search
from lemmata.symbolic.kernel.evaluate.judge import Outcome


def _row_cost(sampler: Sampler) -> float:
    return sampler.cost.of(1) + sampler.cost.once / 2


def affordable(search: Search, samplers: Sequence[Sampler], seconds: float) -> list[Sampler]:
    """Samplers in order, while one row of each fits in the time. If the first does not, that is a limit."""
    kept = []
    for sampler in samplers:
        if (cost := (_row_cost(sampler) + 2e6) / SECOND) < seconds:
            kept.append(sampler)
            seconds -= cost
        elif not kept and not search.visited:
            where = ", ".join(f"{name} = {n}" for name, n in sampler.sizes.items())
            work = f"takes about {(sampler.cost.of(1) + sampler.cost.once) / ENTRY:.0e} operations"
            search.limits.append(
                (sampler.sizes, f"one evaluation{where and ' at ' + where} {work}, past the search's limit")
            )
    return kept


def suspects(search: Search) -> None:
    """The sizes that the caller asked for, which every later strategy takes up as well."""
    chosen = affordable(search, search.suspects, 4)
    search.each(chosen, lambda each: search.visit(each, search.effort.sampling * SECOND / 2 / len(chosen), 8, 4))


def small_sizes(search: Search) -> None:
    """The smallest sizes in order, and the smallest that are not trivial."""
    statement, effort, start = search.statement, search.effort, len(search.visited)
    least = search.unvisited(smallest(statement, effort.small_sizes))
    if sum(map(search.nontrivial, least)) < 2 + effort.solver_sizes // 2:
        least += search.unvisited(smallest(statement, 1 + effort.solver_sizes, nontrivial=True))
    first = affordable(search, list(filter(search.nontrivial, least))[:1], effort.first_size)
    chosen = list(dict.fromkeys([*affordable(search, least, 0.05 + 2 * effort.sampling), *first]))
    alone = not effort.wide_sizes or len(least) < effort.small_sizes
    work = effort.sampling * SECOND * (1 if alone else 0.5) / max(len(chosen), 1)
    stop = search.budget.left - SECOND * (0.03 + 3 * effort.sampling + effort.exact)
    sure = [*chosen[: min(effort.thorough_sizes, 2)], *first]
    search.each(
        (each for each in chosen if search.budget.left > stop or each in sure),
        lambda each: search.visit(
            each, work, 8 if len(search.visited) < start + effort.thorough_sizes else 3, len(chosen)
        ),
    )
    search.small = list(search.visited)


def exact_points(search: Search) -> None:
    """For a claim that floats cannot evaluate: exact points, with an even share of the work for each size."""
    samplers = [each for each in search.visited if each.candidates and not search.in_floats]
    spent = {each: 2e6 * k for k, each in enumerate(samplers)}

    def one_point(sampler: Sampler) -> None:
        if not sampler.candidates:
            sampler.sample(1e6, 2)
        if sampler.candidates:  # a size whose point ran out of steps gets more on its next turn
            steps = int(min(search.exact_work, 4 * spent[sampler] + 1e8) / STEP) + 1000
            sampler.submit(sampler.candidates.pop(-1 if sampler.confirmed else 0), steps)

    while min(spent.values(), default=math.inf) < math.inf and search.exact_work > 0 and not search.checker.finished:
        sampler, before = min(spent, key=spent.__getitem__), search.budget.left
        search.each([sampler], one_point)
        search.exact_work -= (work := before - search.budget.left + 1e5)
        spent[sampler] += work if sampler.layout.width else math.inf
    untried = [each for each in samplers if each.candidates]
    counting = [*filter(search.nontrivial, untried)] or [each for each in untried if each in search.suspects]
    if not any(each.exact_samples for each in counting):
        search.each(counting[:1], lambda each: each.submit(each.candidates[0], keep=True))


def ranks(search: Search) -> None:
    """Equations beside ranks are seldom met by chance, and at few sizes, so those sizes get a turn of their own."""
    effort, constructions = search.effort, search.analysis.constructions
    if effort.wide_sizes and (choices := by_ranks(search.statement, 14)):
        with contextlib.suppress(LimitError):
            if any(sampler.builder(each).solved for sampler in search.small for each in constructions):
                chosen = affordable(search, search.unvisited(choices), 5 * effort.sampling)
                search.each(chosen, lambda each: search.visit(each, effort.sampling * SECOND / 3, 1, 20))


def wide_sizes(search: Search) -> None:
    """A spread of larger sizes, those that the claim's constants suggest, and two very large ones."""
    statement, effort = search.statement, search.effort
    if not effort.wide_sizes or not search.space.names or not search.in_floats:
        return
    wide = search.unvisited(spread(statement, effort.wide_sizes * search.plan.shards, search.plan.seed))
    wide = list(search.share(sorted(wide, key=lambda each: each.cost.of(1) + each.cost.once)))
    marked = [each for each in search.unvisited(itertools.islice(suggested(statement), 24)) if each.layout.width < 1e6]
    marked = affordable(search, search.share(marked), 3 * effort.sampling)
    marked += affordable(search, search.share(search.unvisited(far(statement))), effort.sampling / 8)
    # Where not every size can be paid for, a few of the largest come before the rest.
    seconds = 2.5 * effort.sampling
    large = [each for each in wide[::-1] if _row_cost(each) < seconds * SECOND / 4]
    chosen = affordable(search, list(dict.fromkeys([*large[:1], *large[len(large) // 2 :][:1], *wide])), seconds)
    work, stop = 0.5 * effort.sampling * SECOND / max(len(chosen), 1), search.budget.left - 1.6 * seconds * SECOND
    search.exact_work += effort.exact * SECOND / 2

    def worthwhile(sampler: Sampler) -> bool:
        lately = any(each.candidates for each in search.visited[-6:])
        return (search.budget.left > stop and lately) or sampler in marked or sampler in chosen[:2]

    in_order = dict.fromkeys([*(each for each in wide if each in chosen), *marked])
    search.each(filter(worthwhile, in_order), lambda each: search.visit(each, work, 2, 20))


def more_samples(search: Search) -> None:
    """Where points are costly or seldom meet the hypotheses, go on at the best sizes until there are enough."""
    counting = [each for each in search.visited if each.samples and each.layout.width and search.nontrivial(each)]
    if search.checker.doubts or any(each.unchecked for each in search.visited):  # no count of samples would do
        counting = [each for each in counting if each.cost.sample < SECOND / 100]
    seconds = search.effort.first_size / (4 if search.integrates else 1)
    stop, work = search.budget.left - seconds * SECOND, search.effort.sampling * SECOND / 2

    def wanted(_: Sampler) -> bool:
        return search.budget.left > stop and sum(each.samples for each in counting) < search.effort.least_samples

    best = sorted(counting, key=lambda each: -each.samples)[:2]
    search.each(itertools.takewhile(wanted, best * 50), lambda each: each.sample(max(work, 4 * each.cost.sample), 1))


def overflows(search: Search) -> None:
    """The kernel judges the simplest points at which floats overflowed, since a bound is likely to fail there."""
    if search.has_limits and Outcome.UNDEFINED in search.checker.found:
        return
    work = search.effort.rechecks * SECOND
    stop = search.budget.left - work
    cheap = [each for each in search.visited if 1000 * (each.cost.sample + 1000 * each.layout.width) < work]

    def judge(sampler: Sampler) -> None:
        while sampler.overflows and search.budget.left > stop and not search.checker.finished:
            sampler.submit(sampler.overflows.pop(0), int(4 * work / STEP))

    search.each([each for each in cheap if each.overflows][:3], judge)
