"""A witness for a claim with one hypothesis dropped, one move away from a known point.

A search takes time in proportion to the claim, so one for each of a hundred hypotheses would take too long.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.statement import Statement
from lemmata.numeric.sample.points import Supply
from lemmata.numeric.sample.sizes import smallest
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, Outcome, judge
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

MOST_MOVED = 3  # of the hypothesis's variables
MOST_STEPS = 20_000  # at one point
_SHIFTS = (-1, 1)


def nearby_witness(whole: Statement, dropped: Node, rest: Statement, known: Sequence[Point]) -> Point | None:
    """A point that refutes the `rest`: a known one or the plainest, with a variable of the dropped hypothesis moved."""
    if whole.functions or whole.laws or rest.leaves != whole.leaves:
        return None
    variables = [node for node in walk([dropped]) if node.op is Op.VAR][:MOST_MOVED]
    starts = [point for point in known if all(x.name in point.values for x in whole.variables)]
    starts = [point for point in starts if all(n.name in point.sizes for n in whole.sizes)]
    with contextlib.suppress(LimitError, Missing):
        for start, variable in itertools.product([*_plainest(whole.given, whole.then), *starts], variables):
            for point in _moves(start, variable.name):
                broken = Evaluator(point, MOST_STEPS)(dropped) is not True
                if broken and judge(rest, point, steps=MOST_STEPS).outcome is Outcome.REFUTED:
                    return point
    return None


@functools.lru_cache(maxsize=4)
def _plainest(given: tuple[Node, ...], then: Node) -> list[Point]:
    """What the first construction makes of zeros: a point at the edge of most bounds."""
    supply = Supply(statement := Statement(given, then))
    built = (supply.built(sizes, 0, [0.0] * supply.width(sizes)) for sizes in smallest(statement, 1))
    return [point for point in built if point]


def _moves(point: Point, name: str) -> Iterator[Point]:
    value = point.values[name]
    return (point.having(values={**point.values, name: value + shift}) for shift in _SHIFTS if np.size(value))
