"""The strategy that pushes an inequality of the conclusion towards failure, by minimising its margin."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence

import numpy as np

from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.language.vocabulary.matrices import lambda_min
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.builder import Builder
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.descent import DIFFERENCE, MOST_UNKNOWNS, descend, margin, margins, offer_rounded, scales_of
from lemmata.numeric.sample.layout import Rows, differences
from lemmata.numeric.sample.sampler import NOISE, Sampler
from lemmata.numeric.search.state import Search

_MOST_TIED = 30  # unknowns left by a symmetry


def inequalities(search: Search) -> None:
    parts = [side for part in search.inequalities for side in (part, *_hidden_sides(part))]
    total, seconds = search.effort.optimising * SECOND, 0.002 + min(search.effort.optimising / 40, 0.04)
    able = [
        each
        for each in search.visited
        if parts
        and total
        and each.candidates
        and 0 < each.layout.width <= MOST_UNKNOWNS
        and each.cost.batch < 10 * total  # or not even one step can be paid for
    ]
    cheap = sorted((each for each in able if _iteration_cost(each)[1] < seconds * SECOND), key=lambda s: s.layout.width)
    counting = list(filter(search.nontrivial, cheap)) or cheap
    if search.effort.optimise_everywhere:
        _everywhere(search, search.with_suspects(counting, able), parts, total)
        return
    picks = [counting[min(k, len(counting) - 1)] for k in (0, 1, 3, len(counting) // 4, len(counting)) if counting]
    chosen, turns, rounds = dict.fromkeys([*cheap[:1], *picks]), itertools.cycle(parts), min(len(parts), 2)
    samplers = [
        each for each in search.with_suspects(chosen, able) for _ in parts[: 8 if each in search.suspects else 2]
    ]
    search.each(samplers, lambda each: minimise(each, next(turns), total / max(len(chosen), 1) / rounds, 14))


def _everywhere(search: Search, samplers: Sequence[Sampler], parts: Sequence[Node], total: float) -> None:
    """Each size and part, among symmetric points and among all. The shards share out the sizes that all have."""
    methods: list[Callable[..., None]] = [_among_patterns, functools.partial(minimise, iterations=60)]
    tasks = list(itertools.product(samplers, parts, methods))
    shared = [task for task in tasks if task[0] in search.small and task[0] not in search.suspects]
    tasks = [*search.share(shared), *(task for task in tasks if task not in shared)]
    tasks.sort(key=lambda task: task[0] not in search.suspects)
    stop = search.budget.left - total
    for sampler, part, method in itertools.cycle(tasks):
        if search.checker.finished or search.budget.left < stop:
            return
        search.budget.spend(1_000_000)
        search.each([sampler], functools.partial(method, part=part, work=total / len(tasks) / 1.5))


def _hidden_sides(inequality: Node) -> list[Node]:
    """Inequalities that this one implies, and whose failure its own gradient would not lead to.

    A norm is a maximum, and only its largest piece has a slope. Where that piece is tight, it hides the negative one.
    """
    comparison = unwrap(inequality)
    if comparison.op not in (Op.LE, Op.LT):
        return []
    left, right = comparison.args
    if left.key == "abs":
        return [make(comparison.op, side, right) for side in unwrap(left).args]
    if left.key == "sigma_max" and (matrix := Expr(left.args[1])).node.shape[0] is matrix.node.shape[1]:
        return [make(comparison.op, (-lambda_min(matrix + matrix.T) / 2).node, right)]
    return []


def _smooth_builder(sampler: Sampler) -> Builder:
    """That of a smooth construction which meets the hypotheses often enough, or else of the best."""
    success = sampler.context.success
    usable = [each for each in success if each.smooth or not (each.aimed or each.basis)]
    best = max(usable, key=success.__getitem__)
    return sampler.builder(next((c for c in usable if c.smooth and success[c] > 0.2 * success[best]), best))


def _iteration_cost(sampler: Sampler) -> tuple[int, int]:
    """The work of one step of descent: that for the batch, and that for each start."""
    width, builder = sampler.layout.width, _smooth_builder(sampler)
    row = sampler.cost.sample - 60 * width + builder.cost
    return 2 * (sampler.cost.batch + 100_000 * len(builder.steps)), (width + 14) * row + 25 * width**2


def _room(sampler: Sampler, builder: Builder, part: Node, raw: Rows, strict: bool) -> Rows:
    sampler.context.budget.spend(200_000 + (12 if strict else 40) * raw.size)
    seen = sampler.read(builder.build(raw), part, given=strict, margin=margin(part))
    return np.where(seen.met & ((seen.room > -1e-7) | (seen.slack < -NOISE)), seen.room, np.inf)  # else it is rounding


def minimise(sampler: Sampler, part: Node, work: float, iterations: int, seeds: Sequence[Rows] = ()) -> None:
    """Descend from the nearest misses, from `seeds`, and from random rows.

    There are as many starts as leave work for the iterations. A long recurrence is costly however few its rows, and
    gets more work rather than no steps.
    """
    fixed, each = _iteration_cost(sampler)
    starts = int(min(max((work / iterations - fixed) / each, fixed / each / 4, 2), 64))
    work = max(work, min(10 * (fixed + starts * each), 30 * work) if fixed > each else 0)
    context, builder, width = sampler.context, _smooth_builder(sampler), sampler.layout.width
    sampler.methods["optimisation"] = None
    stop, objective = context.budget.left - work, functools.partial(_room, sampler, builder, part)
    count = min(4 * starts * (width + 14), 2000)
    pool = np.vstack([draws.mixed(sampler.layout, context.rng, count, context.constants), *seeds])
    pool[: count // 4] = draws.gaussian(context.rng, count // 4, width)
    pool[count // 4 : count // 2] += 0.01 * draws.gaussian(context.rng, count // 2 - count // 4, width)
    values = objective(pool, True)
    usable = np.flatnonzero(np.isfinite(values) & (values > 1e-5))
    nearest = usable[np.argsort(values[usable], kind="stable")]
    others = [*usable[: starts // 4], *context.rng.permutation(usable)]
    if chosen := list(dict.fromkeys([*range(count, len(pool)), *nearest[: (starts + 1) // 2], *others]))[:starts]:
        ends, values = descend(objective, pool[chosen], scales_of(sampler, pool[chosen]), context.budget, stop)
        best = ends[np.argsort(values, kind="stable")[:3]]
        if context.analysis.inequalities and values.min() > -NOISE:
            best[0] = _along_boundary(sampler, builder, part, best[0])
        offer_rounded(sampler, builder, best)


def _among_patterns(sampler: Sampler, part: Node, work: float) -> None:
    """Descend among points with a symmetry, which have few unknowns and are where extremes often lie."""
    context, builder = sampler.context, _smooth_builder(sampler)
    patterns = draws.symmetries(sampler.layout, _MOST_TIED)

    def objective(source: Rows, factor: Rows, free: Rows, strict: bool) -> Rows:
        return _room(sampler, builder, part, free[:, source] * factor, strict)

    for source, factor in patterns:
        width, stop = source.max() + 1, context.budget.left - work / len(patterns)
        count = int(min(work / len(patterns) / (sampler.cost.sample + builder.cost) / (width + 14) / 6, 32))
        if count and not context.checker.finished:
            sampler.methods["optimisation"] = None
            starts, tied = draws.gaussian(context.rng, count, width), functools.partial(objective, source, factor)
            ends, values = descend(tied, starts, np.ones_like(starts), context.budget, stop)
            offer_rounded(sampler, builder, ends[np.argsort(values, kind="stable")[:2]][:, source] * factor)


def _along_boundary(sampler: Sampler, builder: Builder, part: Node, start: Rows) -> Rows:
    """Follow the boundary of the hypotheses that no construction meets, where plain descent sticks."""
    from scipy.optimize import minimize

    bounds, scales = sampler.context.analysis.inequalities, scales_of(sampler, start[None])[0]

    @functools.lru_cache(maxsize=2)
    def table(point: bytes) -> tuple[Rows, Rows]:
        sampler.context.budget.spend(sampler.cost.of(len(start) + 1))
        room, slopes = differences(
            lambda z: margins(sampler, [part, *bounds], builder.build(z * scales)),
            np.frombuffer(point)[None],
            DIFFERENCE,
        )
        return np.nan_to_num(room[0], nan=1.0) - np.r_[0, [1e-7] * len(bounds)], np.nan_to_num(slopes[0]).copy()

    inside = {"type": "ineq", "fun": lambda z: table(z.tobytes())[0][1:], "jac": lambda z: table(z.tobytes())[1][1:]}
    found = minimize(  # type: ignore[call-overload]
        lambda z: table(z.tobytes())[0][0],
        start / scales,
        jac=lambda z: table(z.tobytes())[1][0].copy(),
        constraints=inside,
        method="SLSQP",
        options={"maxiter": 20, "ftol": 1e-10},
    )
    return found.x * scales if np.isfinite(found.x).all() else start
