"""The strategies for points that chance never draws: of astronomical size, or with one entry in each variable."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

import numpy as np
from flint import fmpq

from lemmata.language.core.node import Node, Op, walk
from lemmata.numeric.sample.constructions import Construction
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.sampler import Candidate, Sampler
from lemmata.numeric.search.state import Search
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows
from lemmata.symbolic.kernel.evaluate.point import Point

_DIGITS = (12, 20, 30, 50, 100, 150, 200)
_MOST_MOVED, _STEPS = 6, 2_000  # unknowns, and the kernel's steps at one point
_MOST_SPARSE = 4_000  # rows at one choice of sizes


def magnitudes(search: Search) -> None:
    """A logarithm or a small power passes any bound, but far beyond the scales that are sampled."""
    statement, checker = search.statement, search.checker
    # The sine of a huge number takes long, and so do its limits and means.
    costly = search.has_limits or any(node.op in (Op.SIN, Op.COS, Op.EXPECTATION) for node in statement.nodes)
    if costly or not search.effort.wide_sizes:
        return
    slow = {*walk(node.args[0] for node in walk([statement.then]) if _grows_slowly(node))}
    slow -= {*walk(n for node in statement.nodes for n in node.shape)}
    moved = [leaf for leaf in (*statement.sizes, *statement.variables) if leaf in slow][:_MOST_MOVED]
    stop, starts = search.budget.left - search.effort.exact * SECOND, [*checker.examples.values()][-2:]
    for digits, start in itertools.product(_DIGITS, starts):
        for point in _scaled(start, moved, 10**digits):
            if checker.finished or search.budget.left < stop:
                return
            if allows(statement, point.sizes) and checker.estimate(point, _STEPS).outcome is Outcome.REFUTED:
                checker.submit(point, _STEPS)


def _grows_slowly(node: Node) -> bool:
    return node.op is Op.LOG or (node.op is Op.POW and node.args[1].op is Op.CONST and abs(node.args[1].data) < 0.5)


def _scaled(point: Point, leaves: list[Node], huge: int) -> Iterator[Point]:
    for leaf in leaves:
        if leaf.op is Op.SIZE and (leaf.data.max is None or huge <= leaf.data.max):
            yield Point({**point.sizes, leaf.name: huge}, point.values, point.laws)
        elif leaf.op is Op.VAR:
            value = point.values[leaf.name]
            for far in (fmpq(huge), fmpq(1, huge)):
                yield point.having(values={**point.values, leaf.name: value * far if leaf.shape else far})


def single_entries(search: Search) -> None:
    """Matrices with one entry each meet many equations of products, such as A² = AB = 0, with no further structure."""
    products = any(node.op is Op.MATMUL and node.shape for node in walk(search.analysis.equations))
    if products and search.effort.wide_sizes and not search.statement.laws:
        search.each([each for each in search.small if search.nontrivial(each)][:3], _with_single_entries)


def _with_single_entries(sampler: Sampler) -> None:
    columns = [range(span.start, span.stop) for span in sampler.layout.spans.values() if span.stop > span.start]
    count = math.prod(map(len, columns))
    if not 1 < count <= _MOST_SPARSE or sampler.cost.of(count) > SECOND / 50:
        return
    rows = np.zeros((count, sampler.layout.width))
    np.put_along_axis(rows, np.array([*itertools.product(*columns)]), 1, axis=1)
    seen = sampler.read(rows)
    for row in rows[seen.met & (seen.truth == 0)][:1]:
        sampler.submit(Candidate(sampler.builder(Construction()), row))
