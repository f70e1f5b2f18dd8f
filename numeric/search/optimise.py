"""Minimises the slack of an inequality from many starts. Each gradient is one batch of differences."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from lemmata.language.core.construct import all_of
from lemmata.language.core.node import Node
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.charts import Chart
from lemmata.numeric.sample.cost import Meter
from lemmata.numeric.sample.layout import Rows
from lemmata.numeric.sample.recipes import Recipe
from lemmata.numeric.sample.site import NOISE, Lead, Site, room_in

MOST_UNKNOWNS = 300
_MOST_TIED = 30
_DIFFERENCE = 1e-7
_NEWTON_STEPS = np.array([1 / 256, 1 / 32, 1 / 6, 1 / 2, 1, 2, 5, 16])
_PLAIN_STEPS = np.array([1e-3, 1e-2, 0.06, 0.3, 1])
# Rows, and whether a row that breaks a hypothesis is to be refused, to values; NaN or infinite for a row to avoid.
Objective = Callable[[Rows, bool], Rows]


def iteration_cost(site: Site, starts: int) -> float:
    width, chart = site.layout.width, site.chart(smooth_recipe(site))
    each = site.cost.sample - 60 * width + chart.weight
    return 2 * (site.cost.batch + 1e5 * len(chart.steps)) + starts * ((width + 14) * each + 25 * width**2)


def smooth_recipe(site: Site) -> Recipe:
    recipes = site.inquest.book.recipes
    usable = [recipe for recipe in recipes if recipe.smooth or not (recipe.aimed or recipe.basis)]
    best = max(usable, key=lambda recipe: site.inquest.success[recipe])
    return next((r for r in usable if r.smooth and site.inquest.success[r] > 0.2 * site.inquest.success[best]), best)


def _scales(site: Site, rows: Rows) -> Rows:
    """The typical size of each entry's variable."""
    scales = np.ones_like(rows)
    for span in site.layout.spans.values():
        if span.stop > span.start:
            size = np.sqrt((rows[:, span] ** 2).mean(axis=1, keepdims=True))
            scales[:, span] = np.where(size > 0, size, 1)
    return scales


def descend(objective: Objective, starts: Rows, scales: Rows, meter: Meter, stop: float) -> tuple[Rows, Rows]:
    """BFGS from every start in step, so that they share each batch. Returns where they end, and the values there."""
    (count, width), x = starts.shape, starts.copy()
    offsets = np.eye(width + 1, width, -1) * _DIFFERENCE
    values, inverse = np.full(count, np.inf), np.tile(np.eye(width), (count, 1, 1))
    moved, slopes = np.zeros_like(x), np.zeros_like(x)
    live, iteration, spare = np.arange(count), 0, 4

    def at(steps: Rows, strict: bool) -> Rows:
        found = objective((x[live, None] + steps * scales[live, None]).reshape(-1, width), strict)
        return np.where(np.isfinite(found), found, np.inf).reshape(len(live), -1)

    while len(live) and spare and meter.spent < stop:
        near = at(np.broadcast_to(offsets, (len(live), *offsets.shape)), False)
        slope = np.nan_to_num((near[:, 1:] - near[:, :1]) / _DIFFERENCE, nan=0, posinf=0, neginf=0)
        length = np.linalg.norm(slope, axis=1, keepdims=True) + 1e-300
        s, y, h = moved[live], slope - slopes[live], inverse[live]
        bend = (s * y).sum(axis=1)
        if iteration <= 1:
            first = np.where(bend > 0, bend / ((y * y).sum(axis=1) + 1e-300), 0.3 / length[:, 0])
            h = np.eye(width) * first[:, None, None]
        rho, hy = np.where(bend > 1e-300, 1 / bend, 0)[:, None, None], h @ y[..., None]
        cross = hy * s[:, None]
        h = h - rho * (cross + cross.mT) + rho * (1 + rho * (y[:, None] @ hy)) * s[..., None] * s[:, None]
        newton, plain = -(h @ slope[..., None]).mT, -(slope / length)[:, None] * np.sqrt(width)
        steps = np.concatenate([newton * _NEWTON_STEPS[:, None], plain * _PLAIN_STEPS[:, None]], axis=1)
        steps = np.clip(np.nan_to_num(steps), -1e3, 1e3)
        tried = at(steps, True)
        best = tried.argmin(axis=1)
        step, value = steps[np.arange(len(live)), best], tried.min(axis=1)
        better = value < near[:, 0] - 1e-7 * abs(near[:, 0])
        live, step, value = live[better], step[better], value[better]
        x[live] += step * scales[live]
        values[live], moved[live], slopes[live], inverse[live] = value, step, slope[better], h[better]
        live = live[(value > 1e-8) | (value < -1e-11)]  # else it has come to a case of equality
        # A few more steps past a violation leave room to round it.
        iteration, spare = iteration + 1, 0 if values.min() < -0.02 else spare - (values.min() < -1e-7)
    return x, values


def attack(site: Site, part: Node, work: float, iterations: int, seeds: Sequence[Rows] = ()) -> None:
    """Push an inequality towards failure from the nearest misses, from `seeds`, and from random rows.

    There are as many starts as leave work for the iterations. A long recurrence is dear however few its rows, and
    gets more work rather than no steps.
    """
    fixed = iteration_cost(site, 0)
    each = iteration_cost(site, 1) - fixed
    starts = int(min(max((work / iterations - fixed) / each, fixed / each / 4, 2), 64))
    work = max(work, min(10 * (fixed + starts * each), 30 * work) if fixed > each else 0)
    inquest, chart = site.inquest, site.chart(smooth_recipe(site))
    site.methods["optimisation"] = None
    stop = inquest.meter.spent + work

    objective = functools.partial(_room, site, chart, part)
    count = max(int(min(4 * starts * (site.layout.width + 14), 2000)), 8)
    pool = np.concatenate([draws.mixed(site.layout, inquest.rng, count, inquest.constants), *(s[None] for s in seeds)])
    pool[: count // 4] = draws.gaussian(inquest.rng, count // 4, site.layout.width)
    pool[count // 4 : count // 2] += 0.01 * draws.gaussian(inquest.rng, count // 2 - count // 4, site.layout.width)
    with np.errstate(all="ignore"):
        values = objective(pool, True)
        usable = np.flatnonzero(np.isfinite(values) & (values > 1e-5))
        nearest = usable[np.argsort(values[usable], kind="stable")]
        others = [*usable[: starts // 4], *inquest.rng.permutation(usable)]
        chosen = list(dict.fromkeys([*range(count, len(pool)), *nearest[: (starts + 1) // 2], *others]))[:starts]
        if not chosen:
            return
        ends, values = descend(objective, pool[chosen], _scales(site, pool[chosen]), inquest.meter, stop)
        order = np.argsort(values, kind="stable")
        if inquest.book.inequalities and values.min() > -NOISE:
            ends[order[0]] = _slide(site, chart, part, ends[order[0]])
        _round_off(site, chart, ends[order[:3]])


def _room(site: Site, chart: Chart, part: Node, raw: Rows, strict: bool) -> Rows:
    site.inquest.meter.spent += 2e5 + (12 if strict else 40) * raw.size
    met, _, slack, room = site.read(chart.build(raw), part, given=strict)
    return np.where(met & ((room > -1e-7) | (slack < -NOISE)), room, np.inf)  # else it has only found rounding


def attack_patterns(site: Site, part: Node, work: float) -> None:
    """The same among points with a symmetry, which have few unknowns and are where extremes often lie."""
    inquest, chart = site.inquest, site.chart(smooth_recipe(site))
    patterns = draws.ties(site.layout, _MOST_TIED)
    for source, factor in patterns:
        width, stop = source.max() + 1, inquest.meter.spent + work / len(patterns)
        count = int(min(work / len(patterns) / (site.cost.sample + chart.weight) / (width + 14) / 6, 32))
        if count and not inquest.referee.finished:
            site.methods["optimisation"] = None

            def objective(free: Rows, strict: bool, source: Rows = source, factor: Rows = factor) -> Rows:
                return _room(site, chart, part, free[:, source] * factor, strict)

            starts = draws.gaussian(inquest.rng, count, width)
            ends, values = descend(objective, starts, np.ones_like(starts), inquest.meter, stop)
            _round_off(site, chart, ends[np.argsort(values, kind="stable")[:2]][:, source] * factor)


def _slide(site: Site, chart: Chart, part: Node, start: Rows) -> Rows:
    """Follow the boundary of the hypotheses that no chart meets, where plain descent sticks."""
    from scipy.optimize import minimize

    walls, scales = site.inquest.book.inequalities, _scales(site, start[None])[0]
    offsets = np.eye(len(start) + 1, len(start), -1) * _DIFFERENCE

    @functools.lru_cache(maxsize=2)
    def table(point: bytes) -> tuple[Rows, Rows]:
        rows = chart.build((np.frombuffer(point) + offsets) * scales)
        site.inquest.meter.spent += site.cost.of(len(rows))
        batch = site.layout.batch(rows)
        slacks = np.array([np.broadcast_to(room_in(batch, each), len(rows)) for each in (part, *walls)])
        slopes = np.nan_to_num((slacks[:, 1:] - slacks[:, :1]) / _DIFFERENCE)
        return np.nan_to_num(slacks[:, 0], nan=1.0) - np.r_[0, [1e-7] * len(walls)], slopes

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


def _round_off(site: Site, chart: Chart, ends: Rows) -> None:
    """Offer the ends with ever more digits. Short ones make short witnesses, and can land on an exact tie."""
    scales = 10.0 ** np.floor(np.log10(_scales(site, ends)))
    raw = np.concatenate(
        [ends.round(), *(np.round(ends / scales * k) * scales / k for k in (2, 6, 10, 100, 1e3, 1e5, 1e9))]
    )
    raw = raw[np.isfinite(raw).all(axis=1)]
    if len(raw):
        site.assess(chart.build(raw), lambda k: Lead(chart, raw[k]))


def approach(site: Site, work: float) -> None:
    """Look for rows that meet the inequalities among the hypotheses, where chance has found none."""
    inquest, chart = site.inquest, site.chart(site.inquest.book.recipes[0]._replace(smooth=True))
    walls, stop = inquest.book.inequalities, inquest.meter.spent + work

    def shortfall(raw: Rows, strict: bool) -> Rows:
        inquest.meter.spent += site.layout.cost(all_of(walls)).of(len(raw)) + 2e5
        batch = site.layout.batch(chart.build(raw))
        slacks = np.array([np.broadcast_to(room_in(batch, each), len(raw)) for each in walls])
        return np.where(slacks.min(axis=0) > 0, -1, (np.minimum(slacks - 0.01, 0) ** 2).sum(axis=0))

    starts = draws.gaussian(inquest.rng, 8, site.layout.width) * np.array([[1], [0.1]] * 4)
    with np.errstate(all="ignore"):
        ends, _ = descend(shortfall, starts, _scales(site, starts), inquest.meter, stop)
        _round_off(site, chart, ends)
