"""The strategy for tail bounds: it puts an event's threshold on an outcome, where the bound has least room."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lemmata.language.core.laws import CONTINUOUS, family_of
from lemmata.language.core.node import Node, Op, walk
from lemmata.numeric.evaluate.context import TooWideError
from lemmata.numeric.evaluate.means import Law
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.builder import Builder
from lemmata.numeric.sample.cost import SECOND, means_in
from lemmata.numeric.sample.layout import Rows
from lemmata.numeric.sample.sampler import Candidate, Sampler
from lemmata.numeric.search.state import Search

_LONG = (16, 64, 200, 500)  # samples. A tenth too much in the exponent of a tail bound shows only among hundreds


class Event(NamedTuple):
    means: tuple[Node, ...]  # over finite laws, the outermost first
    comparison: Node
    threshold: Node  # a scalar variable in it


def _events(root: Node, means: tuple[Node, ...] = ()) -> Iterator[Event]:
    for node in walk([root], lambda n: n.unbound):
        if node.op is Op.EXPECTATION and family_of(node.args[0]) not in CONTINUOUS:
            yield from _events(node.body, (*means, node))
        elif node.op in (Op.LE, Op.LT) and node.loose and not any(side.shape for side in node.args):
            variables = (leaf for leaf in walk([node]) if leaf.op is Op.VAR and not leaf.shape)
            yield from (Event(means, node, leaf) for leaf in variables)


def thresholds(search: Search) -> None:
    events = list(dict.fromkeys(_events(search.then)))[:4]
    if not events or not search.effort.wide_sizes:
        return
    laws = (law for mean in means_in(search.then) for law in walk(mean.args[:1]) if law.op is Op.COPIES)
    counts = {n.name for law in laws for n in walk(law.args[:1]) if n.op is Op.SIZE}
    choices = (search.space.near(dict.fromkeys(counts, m)) for m in _LONG if counts and not search.statement.hints)
    long = [sampler for sizes in choices if sizes and (sampler := search.sampler(sizes))]
    for sampler in dict.fromkeys([*search.small[:3], *long]):
        work = search.effort.sampling * SECOND * (sum(sampler.sizes.values()) + 20) / 40 / len(events)
        if count := int(min(min(work, 12 * search.effort.sampling * SECOND) / sampler.cost.sample, 600)):
            search.visited += [sampler] * (sampler not in search.visited)
            search.each([sampler], *(functools.partial(_tighten, event=each, count=count) for each in events))


def _tighten(sampler: Sampler, event: Event, count: int) -> None:
    context, layout, rng = sampler.context, sampler.layout, sampler.context.rng
    builder = sampler.builder(context.constructions(1)[0])
    raw = draws.gaussian(rng, 4 * count, layout.width)
    raw[: 2 * count] = draws.small_integers(rng, 2 * count, layout.width)
    for law in layout.atoms:  # two atoms so far out that any bounds catch them, in most rows
        table = layout.part(raw, law)[: 3 * count]
        table[:, :2, :-1] = 10 * np.sign(table[:, :1, :-1]) * np.array([[1], [-1]])[: table.shape[1]]
        table[:, 0, -1] = rng.integers(1, 20, len(table))
        table[:, 1:2, -1], table[:, 2:, -1] = 20 - table[:, :1, -1], 0
    raw = rng.permutation(raw)
    try:
        raw[:, layout.spans[event.threshold].start] = edge = _crossing(sampler, builder, event, raw)
    except TooWideError:
        return
    # The event may be strict or not, and lie on either side.
    unit = 10.0 ** (np.floor(np.log10(abs(edge) + 1e-300)) - 3)
    near = np.choose(rng.integers(3, size=len(raw)), [edge, np.floor(edge / unit) * unit, np.ceil(edge / unit) * unit])
    raw[:, layout.spans[event.threshold].start] = near
    rows = builder.build(raw)
    kept = np.isfinite(rows).all(axis=1) & (layout.value(context.given, rows) == 1)
    on_it = np.isclose(layout.part(rows, event.threshold), near)
    if len(chosen := np.flatnonzero(kept & on_it)[:count]):
        sampler.methods["thresholds"] = None
        sampler.assess(rows[chosen], lambda k: Candidate(builder, raw[chosen[k]]))


def _crossing(sampler: Sampler, builder: Builder, event: Event, raw: Rows) -> Rows:
    """Where the threshold meets a random outcome, by one secant step. Rare outcomes are as likely as any."""
    rows, seed = builder.build(raw), sampler.context.rng.integers(1 << 32)
    sampler.context.budget.spend(2 * sampler.cost.batch + 200 * rows.size)

    def gap(threshold: float) -> Rows:
        sampler.layout.part(rows, event.threshold)[:] = threshold
        batch, rng = sampler.layout.batch(rows), np.random.default_rng(seed)
        for mean in event.means:
            if not (law := Law.of(batch, mean.args[0])) or not (finite := law.atoms()):
                return np.full(len(rows), np.nan)
            atoms, weights = finite
            tilted = weights.like(rng.exponential(size=(len(rows), *weights.shape)) * (weights.data > 0))
            batch.assign(mean.bound[0], law.variable(law.picked(atoms, tilted, rng.random((len(rows), law.draws)))), 1)
        left, right = map(batch.value, event.comparison.args)
        return np.broadcast_to(right - left, len(rows))

    at_1, at_2 = gap(1), gap(2)
    return 1 + at_1 / (at_1 - at_2)
