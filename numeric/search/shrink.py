"""Makes a witness short: zeros and ones, then small integers, then short fractions."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np

from lemmata.numeric.sample import projection
from lemmata.numeric.sample.charts import Chart
from lemmata.numeric.sample.cost import STEP
from lemmata.numeric.sample.draws import height
from lemmata.numeric.sample.layout import Layout, Rows, to_floats
from lemmata.numeric.sample.recipes import Recipe, Stage
from lemmata.numeric.sample.site import NOISE, Site
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.point import Point

_MOST_ENTRIES = 400_000  # among the rows that are proposed at once


def simplified(site: Site, point: Point, outcome: Outcome, work: float) -> Point:
    """The shortest point found with the same outcome: first before construction, and then in the values themselves."""
    inquest, layout, lead = site.inquest, site.layout, site.witness
    stop = inquest.meter.spent + max(work, 3 * site.exact_cost)
    if not layout.width:
        return point
    if lead and lead.recovery and "projection" in site.methods:
        rows = itertools.takewhile(lambda _: inquest.meter.spent < stop, projection.short_solutions(site))
        point = next((each for each in map(site.point, rows) if _shows(site, each, outcome)), point)
    elif lead and not lead.recovery and (inquest.book.equations or inquest.statement.laws):
        point = _descend(site, lead.chart, lead.raw, point, outcome, stop - work / 2)
    if inquest.statement.laws:
        return point
    for recipe in dict.fromkeys([Recipe(), Recipe(_solving(site))]):
        parts = (point.values.get(leaf.name, np.zeros(shape, dtype=int)) for leaf, shape in layout.shapes.items())
        values = to_floats(x for part in parts for x in flat(part))
        point = _descend(site, site.chart(recipe), values, point, outcome, stop)
    return point


def _solving(site: Site) -> tuple[Stage, ...]:
    """The first recipe without its shapes and bounds, so that it leaves alone a point that meets the hypotheses."""
    stages = site.inquest.book.recipes[0].stages
    kept = [s._replace(demands=tuple(d for d in s.demands if d.kind in ("zero", "implied"))) for s in stages]
    return tuple(stage for stage in kept if any(demand.kind == "zero" for demand in stage.demands))


def _descend(site: Site, chart: Chart, raw: Rows, point: Point, outcome: Outcome, stop: float) -> Point:
    inquest, layout = site.inquest, site.layout
    least, refused = height(chart.build(raw[None]))[0], set()
    # Floats sift the proposals, unless the fault is too fine for them to see.
    sifting = inquest.in_floats and _faulty(site, chart.build(raw[None]), outcome)[0]
    while inquest.meter.spent < stop:
        proposals = np.array(list(_proposals(layout, raw, inquest.rng)))
        proposals = proposals[: max(int(2e7 / (site.cost.sample + chart.weight)), 12)]
        rows = chart.build(proposals)
        heights = height(rows)
        inquest.meter.spent += 200 * rows.size + 1e4 * len(rows)
        better = heights < least - 1e-9
        if better.any():
            better[better] = _faulty(site, rows[better], outcome) if sifting else site.read(rows[better]).met
        better[:2] |= heights[:2] < least - 1e-9  # all zeros and all ones are worth an exact look in any case
        for k in np.flatnonzero(better)[np.argsort(heights[better], kind="stable")]:
            if (key := proposals[k].tobytes()) in refused or inquest.meter.spent >= stop:
                continue
            refused.add(key)
            if (row := chart.exact(proposals[k])) is not None and _shows(site, site.point(row), outcome):
                raw, least, point = proposals[k], heights[k], site.point(row)
                break
        else:
            break
    return point


def _faulty(site: Site, rows: Rows, outcome: Outcome) -> Rows:
    met, truth, slack, _ = site.read(rows)
    return met & (np.isnan(truth) if outcome is Outcome.UNDEFINED else (slack < -NOISE) | ((truth == 0) & (slack == 0)))


def _shows(site: Site, point: Point, outcome: Outcome) -> bool:
    inquest = site.inquest
    before = inquest.meter.spent
    if inquest.referee.weigh(point, inquest.steps).outcome is not outcome:
        return False
    inquest.meter.spent += inquest.meter.spent - before + 100 * STEP
    return judge(inquest.statement, point, steps=4 * inquest.steps).outcome is outcome


def _coarser(x: Rows) -> Iterator[Rows]:
    """Simpler arrays like this one."""
    sizes = abs(x[x != 0])
    yield from (0 * x, 0 * x + 1, np.sign(x), abs(x), -x, np.trunc(x / 2))
    for unit in (1, 2, 4, 10, 100, 1000, 10**5):
        yield np.round(x * unit) / unit
    if len(sizes):
        yield from (x / sizes.min(), x * 2, x * 3, x * 5, x * 10, x / 10, x * 1000, x / 1000)
        yield from (np.round(x / sizes.max() * top) for top in (1, 2, 3, 5, 10, 30, 100, 1000))
        power = 10.0 ** np.floor(np.log10(np.where(x == 0, 1, abs(x))))
        yield from (np.sign(x) * power, np.round(x / power) * power, np.round(10 * x / power) * power / 10)


def _proposals(layout: Layout, raw: Rows, rng: np.random.Generator) -> Iterator[Rows]:
    """The row with all, one variable, a random part or one entry made simpler."""
    width = len(raw)
    whole = list(_coarser(raw))
    yield from whole
    for leaf, span in layout.spans.items():
        shape = layout.shapes[leaf]
        identity = [np.broadcast_to(np.eye(shape[-2], shape[-1]), shape).ravel()] if len(shape) > 1 else []
        for part in (*_coarser(raw[span]), *identity) if len(layout.spans) > 1 else identity:
            yield np.concatenate([raw[: span.start], part, raw[span.stop :]])
    each = [whole[k] for k in (0, 1, 2, 3, 5, 6, 7, 9, 10, 11)] + [raw - np.sign(raw)]
    for share in (0.5, 0.25, 0.1) if width > 8 else ():
        yield from (np.where(rng.random(width) < share, simple, raw) for simple in each for _ in range(2))
    for k in rng.permutation(np.flatnonzero(raw))[: math.ceil(_MOST_ENTRIES / (len(each) * width + 10_000))]:
        for value in dict.fromkeys(simple[k] for simple in each if simple[k] != raw[k]):
            yield np.where(np.arange(width) == k, value, raw)


def cropped(source: Site, target: Site, raw: Rows) -> list[Rows]:
    """A row cut to other sizes, keeping the start of each axis, or its end."""
    rows = np.zeros((2, target.layout.width))
    for leaf, shape in target.layout.shapes.items():
        part = source.layout.part(raw[None], leaf)[0]
        common = [min(a, b) for a, b in zip(shape, part.shape, strict=True)]
        start, end = tuple(map(slice, common)), tuple(slice(n - k, n) for n, k in zip(part.shape, common, strict=True))
        target.layout.part(rows, leaf)[(slice(None), *start)] = [part[start], part[end]]
    return list(rows)
