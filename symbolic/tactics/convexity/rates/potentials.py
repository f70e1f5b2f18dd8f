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

    def values(self, samples: Samples, row: int) -> dict[Node, float]:
        return {self.forms.nodes[k]: float(column[row]) for k, column in samples.items()}

    def is_fixed(self, parameter: Node) -> bool:
        """Whether it has the time at most in the length of an array."""
        return self.time not in walk([parameter], lambda n: () if n.op in (Op.VAR, Op.RECURRENCE) else n.args)

    def blocks(self, fixed: Mapping[Node, float], times: Sequence[int], skipped: int) -> list[Block]:
        """Where more than the time varies, as a step size may, each time gets two samples, after those `skipped`."""
        choices = [fixed] if self.time in fixed else [{**fixed, self.time: float(t)} for t in times]
        free = {self.forms.nodes[k] for k in self.parameters if not parameters.operands(self.forms, k)}
        choices *= 1 if free <= {*fixed, self.time} else 2
        found = enumerate((samples for each in choices if (samples := self.drawn(each)) is not None), skipped)
        return [self.columns.blocks(parameters.rows(each, [k % parameters.count(each)]))[0] for k, each in found]


def coefficients(step: Part, end: Part, first: int, costs: Floats, budget: Budget) -> dict[int, Node]:
    """By the position of the term, or none. The end's last target is the claim's gap."""
    count = len(costs)
    systems, samples = _systems(step, end, first, count, budget)
    if not systems:
        return {}
    unit = np.eye(systems[0].signs.shape[1])
    usable = [k for k in range(count) if step.usable[k] and end.usable[k]]
    terms, rest = [*usable, *(count + k for k in usable)], range(2 * count, len(unit) - 1)
    scaled = [system.requiring(unit[2 * count] - unit[-1]).only([*terms, *rest]) for system in systems[:2]]
    prices = np.concatenate([costs[usable], costs[usable], np.zeros(len(rest))])
    chosen = [terms[k] for k in support(scaled, prices, range(len(terms), len(prices))) or () if k < len(terms)]
    found = chosen and _fitted(step, [system.only([*chosen, *rest]) for system in systems], len(chosen), samples)
    return {k % count: step.forms.written(-x if k >= count else x) for k, x in zip(chosen, found, strict=False)}


def _systems(step: Part, end: Part, first: int, count: int, budget: Budget) -> tuple[list[System], Samples]:
    """One for each of a few values of the parameters that stay fixed throughout, and those values."""
    own, finals = {step.forms.nodes[k] for k in step.parameters}, end.drawn({})
    systems, points = list[System](), []
    for row in range(min(SAMPLES, parameters.count(finals)) if finals is not None else 0):
        fixed = {x: v for x, v in end.values(finals or {}, row).items() if x in own or end.is_fixed(x)}
        if (drawn := step.drawn(fixed)) is not None:
            fixed = {x: v for x, v in step.values(drawn, 0).items() if x in own and step.is_fixed(x)} | fixed
            steps = step.blocks(fixed, [first + t for t in TIMES], 10 * row)
            ends = end.blocks(fixed, [first + t for t in HORIZONS], 10 * row)
            if steps and ends and len(steps) + len(ends) == (len(systems[0].blocks) if systems else len(steps + ends)):
                systems.append(_joint(step, steps, end, ends, count, budget))
                points.append(fixed)
        if own.isdisjoint(fixed):
            break
    shared = [k for k in step.parameters if all(step.forms.nodes[k] in each for each in points)]
    return systems, {k: np.array([each[step.forms.nodes[k]] for each in points]) for k in shared}


def _joint(step: Part, steps: Sequence[Block], end: Part, ends: Sequence[Block], count: int, budget: Budget) -> System:
    """The columns are the coefficients, their negatives, and then each block's own: those of the ends come first."""
    owns = [[True, *end.signed]] * len(ends) + [step.signed] * len(steps)
    starts = np.cumsum([2 * count, *map(len, owns)])
    blocks = []
    for block, start, stop in zip([*ends, *steps], starts, starts[1:], strict=False):
        parts = [np.zeros((starts[-1] + 1, *part.shape[1:])) for part in block]
        # A late block is made no larger than an early one.
        size = max(abs(part[:count]).max(initial=0) for part in block) or 1
        for wide, part in zip(parts, block, strict=True):
            wide[:count], wide[start:stop] = part[:count] / size, part[count:]
            wide[count : 2 * count] = -wide[:count]
        blocks.append(Block(*parts))
    return replace(System.of(blocks, [*[True] * (2 * count), *itertools.chain(*owns)], budget), tolerance=TOLERANCE)


def _fitted(step: Part, systems: list[System], count: int, samples: Samples) -> list[Number]:
    """A formula for each of the first weights in turn, or none. The potential has no scale, so the very first is 1."""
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
            return []
    return found
