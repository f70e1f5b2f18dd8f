"""Many points that meet a statement's hypotheses, in floats: they find what a few exact points let through."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lemmata.language.core.binding import in_reals
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate.floats import Batch, Status, supports
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.builder import Builder
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.layout import Rows
from lemmata.numeric.sample.sampler import Context, Sampler
from lemmata.symbolic.kernel.evaluate.judge import allows, judge, misfit
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

GENERIC, MIXED = 32, 96  # rows at each choice of sizes
MOST_WORK = SECOND / 100  # for one claim at all the rows of one choice
CLEAR = 1e-6  # a relative violation


class _Drawn(NamedTuple):
    sampler: Sampler
    builder: Builder
    raw: Rows  # the generic rows come first
    rows: Rows
    batch: Batch


class Samples:
    """It is empty for a claim about unknown functions, and where no drawn row meets the hypotheses."""

    def __init__(self, statement: Statement, choices: Sequence[Mapping[str, int]], seed: int) -> None:
        self.statement, self.drawn = statement.in_reals, list[_Drawn]()
        context = (
            None if statement.functions or not choices else Context(self.statement, (seed, 1), 0, conclusion=False)
        )
        for sizes in choices:
            with contextlib.suppress(LimitError, Missing):
                if context and allows(statement, sizes) and not misfit(statement.given, sizes):
                    self.drawn += _draw(Sampler(context, sizes))

    def generic(self) -> Iterator[Point]:
        """Exact points with no special entries, from each choice of sizes in turn."""
        for k in range(GENERIC // 4):
            yield from filter(None, (self._exact(each, k) for each in self.drawn if k < len(each.raw)))

    def _exact(self, drawn: _Drawn, k: int) -> Point | None:
        row = drawn.builder.exact(drawn.raw[k])
        point = None if row is None else drawn.sampler.point(row)
        return point if point and judge(self.statement, point, conclusion=False).met else None

    def _within_reach(self, node: Node) -> list[_Drawn]:
        cheap = (each for each in self.drawn if each.sampler.layout.cost(node).of(len(each.raw)) < MOST_WORK)
        return list(cheap) if supports(node) else []

    def _failing(self, claim: Node) -> Iterator[tuple[_Drawn, int]]:
        """A row from each choice of sizes at which floats see the claim fail, or lack a value."""
        for each in self._within_reach(claim := in_reals(claim)):
            slack = np.where(each.batch.status(claim) == Status.NO_VALUE, -1, each.batch.slack(claim))
            yield from ((each, k) for k in np.flatnonzero(slack < -CLEAR)[:1])

    def fail(self, claim: Node) -> bool:
        return any(self._failing(claim))

    def counterexamples(self, claim: Node) -> Iterator[Point]:
        """Those rows as exact points. Floats may be wrong about them."""
        return filter(None, itertools.starmap(self._exact, self._failing(claim)))

    def values(self, term: Node) -> list[Rows]:
        """At each choice of sizes where floats reach it, with an axis for the rows."""
        term = in_reals(term)
        return [each.batch.value(term) for each in self._within_reach(term)]

    def share(self, proposition: Node) -> float:
        """Of the rows, at which it is true."""
        truths = self.values(proposition)
        return float(np.mean([np.mean(each == 1) for each in truths])) if truths else 1.0

    def varying(self) -> set[Node]:
        """The variables that the hypotheses do not pin down."""
        return {leaf for each in self.drawn for leaf in each.sampler.layout.spans if _varies(each, leaf)}


def _varies(drawn: _Drawn, leaf: Node) -> bool:
    """From row to row. A law must have more than one outcome."""
    layout = drawn.sampler.layout
    if leaf.op is not Op.LAW:
        return bool(np.ptp(drawn.rows[:, layout.spans[leaf]], axis=0).any())
    points, weights = layout.law(drawn.rows, leaf)
    points = points.reshape(*weights.shape, -1)
    return bool((weights[:, None] @ (points - weights[:, None] @ points) ** 2 > 1e-12).any())


def _draw(sampler: Sampler) -> list[_Drawn]:
    context, layout = sampler.context, sampler.layout
    if sampler.cost.of(GENERIC + MIXED) > 5 * MOST_WORK:
        return []
    for construction in context.analysis.constructions[:3]:
        builder, raw = sampler.builder(construction), np.zeros((1, 0))
        if builder.cost * (GENERIC + MIXED) > 10 * MOST_WORK:
            continue
        if layout.width:
            generic = draws.gaussian(context.rng, GENERIC, layout.width)
            raw = np.concatenate([generic, draws.mixed(layout, context.rng, MIXED, context.constants)])
        rows = builder.build(raw)
        size = abs(rows)
        kept = sampler.read(rows).met & ((size < 1e3) & ((size > 1e-4) | (size < 1e-14))).all(axis=1)
        if kept.any():
            return [_Drawn(sampler, builder, raw[kept], rows[kept], layout.batch(rows[kept]))]
    return []
