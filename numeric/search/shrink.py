"""Makes a witness short: smaller sizes, then zeros and ones, small integers and short fractions."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node
from lemmata.numeric.sample import descent, projection
from lemmata.numeric.sample.builder import Builder
from lemmata.numeric.sample.constructions import Construction, Stage
from lemmata.numeric.sample.cost import SECOND, STEP
from lemmata.numeric.sample.draws import height
from lemmata.numeric.sample.layout import Layout, Rows, to_floats
from lemmata.numeric.sample.sampler import NOISE, Sampler
from lemmata.numeric.search.optimise import minimise
from lemmata.numeric.search.state import Search
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.point import Point

_MOST_ENTRIES = 400_000  # in a witness that is worth rounding, and among the rows that differ in one entry
_MOST_HELD = 4_000_000  # entries in all the proposals of one round
_SHORT = 4  # characters, in an entry
_MOST_FURTHER = 200  # entries, in a long witness that gets further work


def shrink(search: Search) -> None:
    """Replace the refutation, or else the point without a value, by a shorter one."""
    found, work = search.checker.found, search.effort.shrinking * SECOND
    outcome = Outcome.REFUTED if Outcome.REFUTED in found else Outcome.UNDEFINED
    if outcome not in found or not (sampler := search.sampler(found[outcome].sizes)):
        return
    stop, failed = search.budget.left - work, set[Sampler | None]([None])
    while outcome is Outcome.REFUTED and (smaller := _smaller(search, sampler, failed, stop)) is not sampler:
        sampler = smaller
    with contextlib.suppress(LimitError):
        found[outcome] = _simplified(sampler, found[outcome], outcome, work / (3 if outcome is Outcome.REFUTED else 8))
        if outcome is Outcome.REFUTED and not search.statement.laws and sampler.layout.width <= _MOST_FURTHER:
            for method in (_in_values, _around_solved, _in_values):
                if _is_long(point := found[outcome]):
                    found[outcome] = min(
                        point, method(sampler, point, outcome, search.budget.left - SECOND), key=_length
                    )


def _is_long(point: Point) -> bool:
    """Whether an entry has more digits than a person cares to compute with."""
    return any(len(str(x).lstrip("-")) > _SHORT for value in point.values.values() for x in flat(value))


def _smaller(search: Search, best: Sampler, failed: set[Sampler | None], stop: float) -> Sampler:
    """Bisects the absolute values of all the sizes at once, and then of each in turn."""
    space = search.space
    for names in ([space.names] if len(space.names) > 1 else []) + [[name] for name in space.names]:
        low = {name: abs(space.origin[name]) - 1 for name in names}  # where no witness was found
        while search.budget.left > stop and any(low[n] + 1 < abs(best.sizes[n]) for n in names):
            middle = {n: min((low[n] + abs(best.sizes[n]) + 1) // 2, abs(best.sizes[n])) for n in names}
            sizes = space.near({**best.sizes, **{n: -middle[n] if best.sizes[n] < 0 else middle[n] for n in names}})
            closer = sizes and sum(map(abs, sizes.values())) < sum(map(abs, best.sizes.values()))
            sampler = search.sampler(sizes) if sizes and closer else None
            if sampler and sampler not in failed and _refutes(search, sampler, best):
                best = sampler
            else:
                low = middle
                failed.add(sampler)
    return best


def _refutes(search: Search, sampler: Sampler, larger: Sampler) -> bool:
    """Whether smaller sizes give a witness too: the larger one cut to size, a sample, or an optimum near it."""
    found, witness = search.checker.found, larger.witness
    point, seeds = found.pop(Outcome.REFUTED), []
    methods: list[Callable[[Sampler], object]] = []
    if witness and not witness.recovery:
        seeds, builder = _cropped(larger, sampler, witness.raw), sampler.builder(witness.builder.construction)
        methods += [
            functools.partial(Sampler.submit, candidate=replace(witness, builder=builder, raw=x)) for x in seeds
        ]
    if sampler not in search.visited:
        methods.append(lambda each: search.visit(each, 3e6, 3, 4))
    if (work := search.effort.optimising * SECOND / 8) and 0 < sampler.layout.width <= descent.MOST_UNKNOWNS:
        methods += [
            functools.partial(minimise, part=p, work=work, iterations=10, seeds=seeds) for p in search.inequalities[:2]
        ]
    search.each([sampler], *methods)
    return found.setdefault(Outcome.REFUTED, point) is not point


def _simplified(sampler: Sampler, point: Point, outcome: Outcome, work: float) -> Point:
    """The shortest point found with the same outcome: first before construction, and then in the values themselves."""
    context, layout, candidate = sampler.context, sampler.layout, sampler.witness
    stop = context.budget.left - max(work, 3 * sampler.exact_cost)
    if not 0 < layout.width <= _MOST_ENTRIES:
        return point
    if candidate and candidate.recovery and "projection" in sampler.methods:
        rows = itertools.takewhile(lambda _: context.budget.left > stop, projection.short_solutions(sampler))
        point = next((each for each in map(sampler.point, rows) if _shows(sampler, each, outcome)), point)
    elif candidate and not candidate.recovery and (context.analysis.equations or context.statement.laws):
        point = _rounded(sampler, candidate.builder, candidate.raw, point, outcome, stop + work / 2)
    return point if context.statement.laws else _in_values(sampler, point, outcome, stop)


def _in_values(sampler: Sampler, point: Point, outcome: Outcome, stop: float) -> Point:
    """Round the point itself, and then with its equations solved again."""
    for construction in dict.fromkeys([Construction(), Construction(_solving(sampler))]):
        point = _rounded(sampler, sampler.builder(construction), _row(sampler.layout, point), point, outcome, stop)
    return point


def _around_solved(sampler: Sampler, point: Point, outcome: Outcome, stop: float) -> Point:
    """Round what the equations are not solved for, however long their solution gets. Then seek a short solution."""
    layout, builder = sampler.layout, sampler.builder(Construction(_solving(sampler)))
    if not (solved := [leaf for leaves in builder.solved.values() for leaf in leaves]):
        return point
    columns, raw = layout.columns(solved), _row(layout, point)
    raw[columns] = sampler.context.rng.integers(1, 10, len(columns))
    point = _rounded(sampler, builder, raw, point, outcome, stop, ignored=columns)
    raw = _row(layout, point)
    for column in columns:  # each line through two solutions has one with a small integer in this column
        start, moved = (builder.exact(np.where(np.arange(len(raw)) == column, x, raw).round(6)) for x in (0, 1))
        if start is not None and moved is not None and sampler.context.budget.left > stop - SECOND:
            line = moved - start
            rows = (
                start + line * ((n - start[0, k]) / line[0, k]) for k in columns if line[0, k] for n in range(-2, 3)
            )
            shorter = sorted((each for each in map(sampler.point, rows) if _length(each) < _length(point)), key=_length)
            point = next((each for each in shorter[:3] if _shows(sampler, each, outcome)), point)
    return point


def _row(layout: Layout, point: Point) -> Rows:
    parts = (point.values.get(leaf.name, np.zeros(shape, dtype=int)) for leaf, shape in layout.shapes.items())
    return to_floats(x for part in parts for x in flat(part))


def _solving(sampler: Sampler) -> tuple[Stage, ...]:
    """The first construction's equations alone, which leave a point that meets the hypotheses as it is."""
    stages, kinds = sampler.context.analysis.constructions[0].stages, ("zero", "implied")
    kept = [s._replace(constraints=tuple(c for c in s.constraints if c.kind in kinds)) for s in stages]
    return tuple(stage for stage in kept if any(constraint.kind == "zero" for constraint in stage.constraints))


def _rounded(
    sampler: Sampler,
    builder: Builder,
    raw: Rows,
    point: Point,
    outcome: Outcome,
    stop: float,
    ignored: Rows | None = None,
) -> Point:
    """Round the row that the builder starts from, while the outcome stays. The `ignored` columns may grow long."""
    context, layout = sampler.context, sampler.layout
    counted = np.setdiff1d(np.arange(layout.width), [] if ignored is None else ignored)
    least, refused = height(builder.build(raw[None])[:, counted])[0], set()
    if ignored is None and _is_long(point) and abs(raw[raw != 0]).min(initial=1) < 1e-12:
        least = math.inf  # floats take 1 - 1e-16 for 1, so the row only seems short
    # Floats sift the proposals, unless the fault is too fine for them to see.
    sifting = context.in_floats and _faulty(sampler, builder.build(raw[None]), outcome)[0]
    while context.budget.left > stop:
        proposals = np.array(
            [*itertools.islice(_proposals(layout, raw, context.rng), _MOST_HELD // (len(raw) + 1) + 12)]
        )
        proposals = proposals[: max(int(2e7 / (sampler.cost.sample + builder.cost)), 12)]
        rows = builder.build(proposals)
        heights = height(rows[:, counted])
        context.budget.spend(200 * rows.size + 10_000 * len(rows))
        better = heights < least - 1e-9
        if better.any():
            better[better] = _faulty(sampler, rows[better], outcome) if sifting else sampler.read(rows[better]).met
        better[:2] |= heights[:2] < least - 1e-9  # all zeros and all ones are worth an exact look in any case
        for k in np.flatnonzero(better)[np.argsort(heights[better], kind="stable")]:
            if (key := proposals[k].tobytes()) in refused or context.budget.left <= stop:
                continue
            refused.add(key)
            # Floats take 1 + 1e-13 for 1, so the length is checked again on the exact row.
            row = builder.exact(proposals[k])
            if row is None or (ignored is None and _length(sampler.point(row)) > _length(point) + 4):
                continue
            if _shows(sampler, new := sampler.point(row), outcome):
                raw, least, point = proposals[k], heights[k], new
                break
        else:
            break
    return point


def _length(point: Point) -> int:
    return len(str(point.to_json()))


def _faulty(sampler: Sampler, rows: Rows, outcome: Outcome) -> Rows:
    met, _, truth, slack, _ = sampler.read(rows)
    return met & (np.isnan(truth) if outcome is Outcome.UNDEFINED else (slack < -NOISE) | ((truth == 0) & (slack == 0)))


def _shows(sampler: Sampler, point: Point, outcome: Outcome) -> bool:
    context, before = sampler.context, sampler.context.budget.left
    if context.checker.estimate(point, context.steps).outcome is not outcome:
        return False
    context.budget.spend(before - context.budget.left + 100 * STEP)
    return judge(context.statement, point, steps=4 * context.steps).outcome is outcome


def _coarser(x: Rows) -> Iterator[Rows]:
    """Simpler arrays like this one."""
    sizes = abs(x[x != 0])
    yield from (0 * x, 0 * x + 1, np.sign(x), abs(x), -x, np.trunc(x / 2))
    for unit in (1, 2, 4, 10, 100, 1000, 10**5):
        yield np.round(x * unit) / unit
    if len(sizes):
        yield from (x / sizes.min(), x * 2, x * 3, x * 5, x * 10, x / 10, x * 1000, x / 1000, np.sign(x) / 10)
        yield from (np.round(x / sizes.max() * top) for top in (1, 2, 3, 5, 10, 30, 100, 1000))
        power = 10.0 ** np.floor(np.log10(np.where(x == 0, 1, abs(x))))
        yield from (np.sign(x) * power, np.round(x / power) * power, np.round(10 * x / power) * power / 10)
        yield from (np.sign(x) * np.clip(power, 1 / most, most) for most in (10, 100, 1000))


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
    for law in layout.atoms:
        yield from _simpler_laws(layout, law, raw)
    each = [whole[k] for k in (0, 1, 2, 3, 5, 6, 7, 9, 10, 11)] + [raw - np.sign(raw)]
    for share in (0.5, 0.25, 0.1) if width > 8 else ():
        yield from (np.where(rng.random(width) < share, simple, raw) for simple in each for _ in range(2))
    for k in rng.permutation(np.flatnonzero(raw))[: math.ceil(_MOST_ENTRIES / (len(each) * width + 10_000))]:
        for value in dict.fromkeys(simple[k] for simple in each if simple[k] != raw[k]):
            yield np.where(np.arange(width) == k, value, raw)


def _simpler_laws(layout: Layout, law: Node, raw: Rows) -> Iterator[Rows]:
    """Without one atom, or with simpler weights or atoms."""

    def changed(at: Any, part: Rows) -> Rows:
        row = raw[None].copy()
        layout.part(row, law)[0][at] = part
        return row[0]

    table = layout.part(raw[None], law)[0]
    yield from (changed(k, 0) for k in range(len(table)) if table[k].any())
    for at in (np.s_[:, -1], np.s_[:, :-1]):
        yield from (changed(at, part) for part in _coarser(table[at]))


def _cropped(source: Sampler, target: Sampler, raw: Rows) -> list[Rows]:
    """A row cut to other sizes, keeping the start of each axis, or its end."""
    rows = np.zeros((2, target.layout.width))
    for leaf, shape in target.layout.shapes.items():
        part = source.layout.part(raw[None], leaf)[0]
        common = [min(a, b) for a, b in zip(shape, part.shape, strict=True)]
        start, end = tuple(map(slice, common)), tuple(slice(n - k, n) for n, k in zip(part.shape, common, strict=True))
        target.layout.part(rows, leaf)[(slice(None), *start)] = [part[start], part[end]]
    return list(rows)
