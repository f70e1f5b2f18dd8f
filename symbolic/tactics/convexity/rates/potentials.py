"""Finds a potential: a combination of terms that never grows from one time to the next, and that bounds the claim.

One semidefinite program holds the step at several times and the claim at several horizons, which share the
coefficients. It is solved at a few values of the other parameters, and a formula is guessed for each coefficient.
"""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op, walk
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.tactics.convexity.setting import Setting, relation
from lemmata.symbolic.tactics.convexity.weights import parameters
from lemmata.symbolic.tactics.convexity.weights.formulas import factors_of, formulas
from lemmata.symbolic.tactics.convexity.weights.program import Block, Columns, Samples, evaluated, unknowns_of
from lemmata.symbolic.tactics.convexity.weights.systems import System, support
from lemmata.symbolic.tactics.semidefinite import Floats

TIMES = (0, 1, 2, 7, 80)
HORIZONS = (7, 1, 2, 80)  # at the first of these, the claim has the weight 1
SAMPLES = 4
TOLERANCE = 3e-6


class Part:
    """The step or the end. The first of its setting's targets are what the terms contribute."""

    def __init__(self, setting: Setting, time: Node, ignored: Node | None = None) -> None:
        self.setting, self.forms, self.time = setting, setting.forms, time
        found = [setting.program.coefficients(target) for target in setting.targets]
        self.usable = [each is not None for each in found]
        strongest = [(each, parts) for each, parts in setting.inequalities if not each.implied]
        facts = ({m: -c for m, c in parts.items()} for _, parts in strongest)
        self.columns = Columns([*(each or {} for each in found), *facts])
        self.signed = [relation(each.that) is not Op.EQ for each, _ in strongest]
        numbers = [c for column in self.columns.columns for c in column.values()]
        self.numbers, self.parameters = numbers, parameters.closure(self.forms, set().union(*map(unknowns_of, numbers)))
        nodes = self.forms.nodes
        self.constraints = [
            (op, x) for op, x in setting.constraints if not {time, ignored} <= {nodes[k] for k in unknowns_of(x)}
        ]

    def drawn(self, fixed: Mapping[Node, float]) -> Samples | None:
        at = {k: fixed[node] for k, node in self.forms.nodes.items() if node in fixed}
        return parameters.drawn(self.forms, self.parameters, self.constraints, at)

    def lasting(self, samples: Samples, row: int) -> dict[Node, float]:
        """The values of the parameters that do not change with time."""
        nodes = self.forms.nodes
        return {
            nodes[k]: float(column[row])
            for k, column in samples.items()
            if self.time not in walk([nodes[k]]) or _ends_at(nodes[k], self.time)
        }

    def blocks(self, fixed: Mapping[Node, float], times: Sequence[int]) -> list[Block]:
        choices = [fixed] if self.time in fixed else [{**fixed, self.time: float(t)} for t in times]
        found = (samples for each in choices if (samples := self.drawn(each)) is not None)
        return [
            self.columns.blocks(parameters.rows(each, [k % parameters.count(each)]))[0] for k, each in enumerate(found)
        ]


def _ends_at(node: Node, time: Node) -> bool:
    """Whether it has the time only in the length of an array."""
    return time not in walk([node], lambda n: () if n.op in (Op.VAR, Op.RECURRENCE) else n.args)


def coefficients(step: Part, end: Part, first: int, costs: Floats, budget: Budget) -> dict[int, Node] | None:
    """By the position of the term. The end's last target is the claim's gap."""
    count = len(costs)
    own = {step.forms.nodes[k] for k in step.parameters}
    if (finals := end.drawn({})) is None:
        return None
    systems, points = [], []
    for row in range(min(SAMPLES, parameters.count(finals))):
        fixed = {**{end.forms.nodes[k]: float(x[row]) for k, x in finals.items() if end.forms.nodes[k] in own}}
        fixed |= end.lasting(finals, row)
        if (samples := step.drawn(fixed)) is not None:
            fixed = {x: v for x, v in step.lasting(samples, 0).items() if x in own} | fixed
            steps, ends = (
                step.blocks(fixed, [first + t for t in TIMES]),
                end.blocks(fixed, [first + t for t in HORIZONS]),
            )
            if steps and ends:
                systems.append(_joint(step, steps, end, ends, count, budget))
                points.append(parameters.rows(samples, [0]))
        if not any(x in own for x in fixed):
            break
    if not systems:
        return None
    width = systems[0].signs.shape[1]
    if any(system.signs.shape[1] != width for system in systems):
        systems, points = map(
            list, zip(*((s, p) for s, p in zip(systems, points, strict=True) if s.signs.shape[1] == width), strict=True)
        )
    unit = np.eye(width)
    usable = [k for k in range(count) if step.usable[k] and end.usable[k]]
    rest = list(range(2 * count, width - 1))
    columns = [*usable, *(count + k for k in usable), *rest]
    scaled = [system.requiring(unit[2 * count] - unit[-1]).only(columns) for system in systems]
    prices = np.concatenate([costs[usable], costs[usable], np.zeros(len(rest))])
    if (kept := support(scaled[:2], prices, range(2 * len(usable), len(columns)))) is None:
        return None
    chosen = [columns[k] for k in kept if k < 2 * len(usable)]
    if not chosen:
        return None
    systems = [system.only([*chosen, *rest]) for system in systems]
    samples = {k: np.concatenate([each[k] for each in points]) for k in points[0] if step.forms.nodes[k] in fixed}
    found = _fitted(step, systems, len(chosen), samples)
    return found and {
        k % count: step.forms.written(-x if k >= count else x) for k, x in zip(chosen, found, strict=True)
    }


def _joint(step: Part, steps: Sequence[Block], end: Part, ends: Sequence[Block], count: int, budget: Budget) -> System:
    """The columns are the coefficients, their negatives, and then each block's own: those of the ends come first."""
    owns = [[True, *end.signed]] * len(ends) + [step.signed] * len(steps)
    starts = np.cumsum([2 * count, *map(len, owns)])
    blocks = []
    for block, start, stop in zip([*ends, *steps], starts, starts[1:], strict=False):
        parts = [np.zeros((starts[-1] + 1, *part.shape[1:])) for part in block]
        size = (
            max(abs(part[:count]).max(initial=0) for part in block) or 1
        )  # a late block is no larger than an early one
        for wide, part in zip(parts, block, strict=True):
            wide[:count], wide[start:stop] = part[:count] / size, part[count:]
            wide[count : 2 * count] = -wide[:count]
        blocks.append(Block(*parts))
    return replace(System.of(blocks, [*[True] * (2 * count), *itertools.chain(*owns)], budget), tolerance=TOLERANCE)


def _fitted(step: Part, systems: list[System], count: int, samples: Samples) -> list[Number] | None:
    """A formula for each of the first weights in turn. The potential has no scale, so the very first is 1."""
    unit, found = np.eye(systems[0].signs.shape[1]), list[Number]([1])
    systems = [system.requiring(unit[0] - unit[-1]) for system in systems]
    factors = factors_of(step.forms, [*step.numbers, *step.setting.hints], samples)
    for k in range(1, count):
        intervals = [system.extent(unit[k]) for system in systems]
        for x in itertools.islice(formulas(np.array(intervals), factors, samples), 3) if all(intervals) else ():
            values = np.resize(evaluated(x, samples), len(systems))
            narrower = [
                system.requiring(unit[k] - value * unit[-1]) for system, value in zip(systems, values, strict=True)
            ]
            if all(system.feasible() for system in narrower):
                systems = narrower
                found.append(x)
                break
        else:
            return None
    return found
