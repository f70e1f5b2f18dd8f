"""The strategies for points that chance never draws. They may find a fault, and add no samples."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator

import numpy as np
from flint import fmpq

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import OVER_A_RANGE, Node, Op, walk
from lemmata.language.statement import Statement
from lemmata.numeric.sample import draws, profiles
from lemmata.numeric.sample.builder import Builder
from lemmata.numeric.sample.constructions import Construction
from lemmata.numeric.sample.cost import SECOND, STEP
from lemmata.numeric.sample.layout import Rows
from lemmata.numeric.sample.sampler import Candidate, Sampler
from lemmata.numeric.search.state import Search
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows, judge
from lemmata.symbolic.kernel.evaluate.point import Point

_CLEAR = 1e-6  # a relative violation that is worth the kernel's time
_MOST_ROWS = 4_000  # at one choice of sizes
_PROFILED = (4, 6, 12, 24, 64)  # sizes
_DIGITS = (12, 20, 30, 50, 100, 200)
_FAR_SIZES = [m * 10**k for k in range(2, 6) for m in (1, 2, 5)] + [10**6, 10**7, 10**8]
_FARTHER_SIZES = [10**k for k in sorted((9, 10, 16, *_DIGITS))]  # for one that grows slowly
_NEAR_PI = [22, 44, 355, 710, 104348, 312689, 1146408, 80143857]  # multiples of π, very nearly
_MOST_MOVED, _STEPS = 6, 2_000  # unknowns, and the kernel's steps at one point


def _offer(sampler: Sampler, builder: Builder, raw: Rows) -> None:
    """Have the kernel judge the simplest rows that clearly fail in floats."""
    seen = sampler.read(builder.build(raw))
    failing = raw[seen.met & (seen.slack < -_CLEAR)][:50]
    for row in failing[np.argsort(draws.height(failing), kind="stable")[:2]] if len(failing) else ():
        if not sampler.context.checker.finished and sampler.exact_cost < SECOND:
            sampler.submit(Candidate(builder, row))


def _builders(sampler: Sampler) -> list[Builder]:
    """One that leaves a row as it is, and the likeliest to meet the hypotheses."""
    return [*map(sampler.builder, dict.fromkeys([Construction(), sampler.context.analysis.constructions[0]]))]


def _floats_suffice(search: Search) -> bool:
    return bool(search.effort.wide_sizes) and search.in_floats and not search.has_limits


def single_entries(search: Search) -> None:
    """Matrices with one entry each meet many equations of products, such as A² = AB = 0, with no further structure."""

    def offer(sampler: Sampler) -> None:
        columns = [range(span.start, span.stop) for span in sampler.layout.spans.values() if span.stop > span.start]
        if 1 < (count := math.prod(map(len, columns))) <= _MOST_ROWS and sampler.cost.of(count) < SECOND / 50:
            rows = np.zeros((count, sampler.layout.width))
            np.put_along_axis(rows, np.array([*itertools.product(*columns)]), 1, axis=1)
            _offer(sampler, sampler.builder(Construction()), rows)

    if _floats_suffice(search) and any(node.op is Op.MATMUL and node.shape for node in walk(search.analysis.equations)):
        search.each([each for each in search.small if search.nontrivial(each)][:3], offer)


def by_profiles(search: Search) -> None:
    """Ramps, waves, power laws, shifts and Cauchy matrices, at a few sizes."""
    work = search.effort.sampling * SECOND / len(_PROFILED) / 2

    def offer(sampler: Sampler) -> None:
        layout = sampler.layout
        for builder in _builders(sampler) if 0 < len(alike := profiles.alike(layout)) else ():
            count = min(int(work / (sampler.cost.sample + builder.cost)), _MOST_ROWS // 8)
            if count or len(alike) * (sampler.cost.sample + builder.cost) < 4 * work:
                drawn = draws.small_integers(search.rng, count, layout.width)
                combined = profiles.combined(layout, search.rng, drawn, search.constants)
                _offer(sampler, builder, np.concatenate([alike, combined]))

    if (
        _floats_suffice(search)
        and any(leaf.shape for leaf in search.statement.variables)
        and not search.statement.hints
    ):
        choices = (search.space.near(dict.fromkeys(search.space.names, n)) for n in _PROFILED)
        samplers = dict.fromkeys(search.sampler(sizes) for sizes in choices if sizes is not None)
        search.each((each for each in samplers if each and each.cost.of(1) + each.cost.once < work), offer)


def _is_periodic(statement: Statement) -> bool:
    return any(node.op in (Op.SIN, Op.COS) for node in statement.nodes)


def _under_slow_growth(statement: Statement) -> set[Node]:
    """The terms under a logarithm or a small power, which pass any bound far beyond the scales that are sampled."""

    def is_slow(node: Node) -> bool:
        return node.op is Op.LOG or (node.op is Op.POW and node.args[1].op is Op.CONST and abs(node.args[1].data) < 0.5)

    if _is_periodic(statement):  # the sine of a huge number takes long
        return set()
    return {*walk(node.args[0] for node in statement.nodes if is_slow(node))}


def far_entries(search: Search) -> None:
    """One entry of an array at an astronomical scale, as a probability of 1e-100."""
    slow = _under_slow_growth(search.statement)
    arrays = [leaf for leaf in search.statement.variables if leaf.shape and leaf in slow][:_MOST_MOVED]

    def offer(sampler: Sampler) -> None:
        layout, rng = sampler.layout, search.rng
        count = min(int(search.effort.sampling * SECOND / 8 / sampler.cost.sample), 200)
        if count and len(columns := layout.columns(arrays)):
            for digits in _DIGITS:
                raw = abs(draws.small_integers(rng, count, layout.width))
                far = rng.choice([float(f"1e{sign}{digits}") for sign in "--+"], count)
                raw[np.arange(count), rng.choice(columns, count)] = far
                _offer(sampler, _builders(sampler)[-1], raw)

    if _floats_suffice(search) and arrays:
        search.each([each for each in search.small if search.nontrivial(each)][:1], offer)


def far_scalars(search: Search) -> None:
    """Floats cannot hold these, so the kernel is asked: a size that is no dimension, or a real, moved far out."""
    statement, checker = search.statement, search.checker
    if not search.effort.wide_sizes or search.has_limits or any(n.op is Op.EXPECTATION for n in statement.nodes):
        return
    stop = search.budget.left - search.effort.exact * SECOND
    for start in [*checker.examples.values()][:-3:-1]:
        for point in _moved(statement, start):
            if checker.finished or search.budget.left < stop:
                return
            search.budget.spend(20 * STEP)
            with contextlib.suppress(LimitError):
                fails = allows(statement, point.sizes) and checker.estimate(point, _STEPS).outcome is Outcome.REFUTED
                if fails and judge(statement, point, steps=8 * _STEPS).outcome is Outcome.REFUTED:
                    checker.found[Outcome.REFUTED] = point


def _moved(statement: Statement, point: Point) -> Iterator[Point]:
    ends = (node.args[1] for node in statement.nodes if node.op in OVER_A_RANGE)
    counting = {*walk([*ends, *(n for node in statement.nodes for n in node.shape)])}
    slow, periodic = _under_slow_growth(statement), _is_periodic(statement)
    for size in [each for each in statement.sizes if each not in counting and not statement.hints][:_MOST_MOVED]:
        for n in _NEAR_PI if periodic else _FAR_SIZES + _FARTHER_SIZES * (size in slow):
            yield point.having(sizes={**point.sizes, size.name: n})
    for leaf in [each for each in statement.variables if each in slow and not each.shape][:_MOST_MOVED]:
        for digits, sign in itertools.product((*_DIGITS, 500, 1000), (1, -1)):
            yield point.having(values={**point.values, leaf.name: fmpq(10) ** (sign * digits)})
