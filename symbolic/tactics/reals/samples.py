"""Points in floats that meet some facts. They rule out false goals, and choose among the ways to prove true ones."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from lemmata.language.core.node import COMPARISONS, Node, Op
from lemmata.symbolic.kernel.algebra.elementary import as_sign
from lemmata.symbolic.kernel.algebra.unfold import is_integer
from lemmata.symbolic.kernel.rules.logic import bounds
from lemmata.symbolic.tactics.reals.terms import arguments, parts, plain, unknowns

Floats = Any
DRAWS, ENOUGH, ROUNDS = 700, 150, 10
ROUNDING, TINY = 1e-14, 1e-290
_normal_cdf = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2, otypes=[float])


def _computed(op: Op, values: Sequence[Floats], errors: Sequence[Floats]) -> tuple[Floats, Floats]:
    """A value, and a bound to first order on the error that it inherits."""
    a, b, da, db = values[0], values[-1], errors[0], errors[-1]
    match op:
        case Op.ADD | Op.SUB | Op.MAXIMUM:
            return a + b if op is Op.ADD else a - b if op is Op.SUB else np.maximum(a, b), da + db
        case Op.NEG:
            return -a, da
        case Op.MUL:
            return a * b, abs(a) * db + abs(b) * da + da * db
        case Op.DIV:
            return (y := a / np.where(b == 0, np.nan, b)), (da + abs(y) * db) / np.maximum(abs(b) - db, 0)
        case Op.POW:
            base = abs(a) + TINY
            return (y := a**b), abs((base + da) ** b - base**b) + abs(y * np.log(base)) * db
        case Op.EXP:
            return (y := np.exp(a)), y * np.expm1(da)
        case Op.LOG:
            return np.log(np.where(a > 0, a, np.nan)), da / np.maximum(abs(a) - da, 0)
        case Op.STEP:
            return 1.0 * (a > 0), 1.0 * (abs(a) <= da)
        case Op.CASES:
            guards = np.broadcast_arrays(*values[:-1:2], *values[1::2], b)[: len(values) // 2]
            return np.select(guards, values[1::2], b), np.select(guards, errors[1::2], db)
    return (np.sin(a) if op is Op.SIN else np.cos(a) if op is Op.COS else _normal_cdf(a)), da


def _truth(node: Node, values: Sequence[Floats]) -> Floats:
    if node.op in COMPARISONS:
        a, b = values
        whole = node.op is Op.LT and all(map(is_integer, node.args))
        return a == b if node.op is Op.EQ else a + 1 <= b if whole else a < b if node.op is Op.LT else a <= b
    if node.op is Op.NOT:
        return np.logical_not(values[0])
    return functools.reduce(np.logical_and if node.op is Op.AND else np.logical_or, values, np.bool_(node.op is Op.AND))


class Samples:
    """One array of values for each unknown. Sizes take real values too."""

    def __init__(self, points: Mapping[Node, Floats], count: int) -> None:
        self.points, self.count = points, count
        self.known: dict[Node, tuple[Floats, Floats]] = {}

    def evaluated(self, root: Node) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            for node in (node for node in parts(root) if node not in self.known):
                found = [self.known[arg] for arg in arguments(node)]
                values, errors = [each[0] for each in found], [each[1] for each in found]
                if not node.kind.is_number:
                    self.known[node] = _truth(node, values), 0.0
                elif found:
                    value, error = _computed(node.op, values, errors)
                    self.known[node] = value, error + ROUNDING * abs(value) + TINY
                else:
                    constant = math.pi if node.op is Op.PI else node.data
                    value = np.float64(constant) if node.op in (Op.PI, Op.CONST) else self.points[node]
                    self.known[node] = value, ROUNDING * abs(value)
        return self.known[plain(root)]

    def __call__(self, root: Node) -> Floats:
        return np.broadcast_to(self.evaluated(root)[0], self.count)

    def sign(self, scalar: Node) -> Floats:
        """At each point. It is 0 where rounding leaves it in doubt, and where there is no value."""
        value, error = self.evaluated(scalar)
        return np.broadcast_to(1 * (value > error) - (value < -error), self.count)

    def signs(self, scalar: Node) -> Set[int]:
        """Those other than 0 that it is seen to have."""
        sign = self.sign(scalar)
        return {each for each in (1, -1) if (sign == each).any()}

    def has_value(self, scalar: Node) -> bool:
        """It may overflow at some of the points."""
        return bool(np.isfinite(self(scalar)).mean() > 0.7)

    def where(self, kept: Floats) -> Samples:
        points = {x: values[kept] for x, values in self.points.items()}
        return Samples(points, len(np.zeros(self.count)[kept]))

    def with_values(self, x: Node, values: Floats) -> Samples:
        return Samples({**self.points, x: np.broadcast_to(values, self.count)}, self.count)

    def between(self, x: Node, start: Node, end: Node) -> Samples:
        """With a new unknown that lies strictly between two terms."""
        with np.errstate(all="ignore"):
            a, b = self(start), self(end)
            values = a + (b - a) * np.resize(_shares(), self.count)
            return self.with_values(x, values).where((values - a) * (b - values) > 0)

    def meets(self, fact: Node) -> Floats:
        """Where it is seen to be true. An inequality whose sides rounding can nowhere tell apart is true."""
        core = plain(fact)
        if (core := core.args[0] if core.op is Op.NOT else core).op not in (Op.LE, Op.LT):
            return self(fact)
        (a, da), (b, db) = map(self.evaluated, core.args)
        with np.errstate(all="ignore"):
            apart = abs(a - b) > da + db
        return self(fact) & apart if apart.any() else np.ones(self.count, dtype=bool)

    def misses(self, facts: Sequence[Node]) -> Floats:
        """How many of the facts each point is not seen to meet."""
        return sum((~self.meets(fact) for fact in facts), np.zeros(self.count, dtype=int))


def tightened(samples: Samples, facts: Sequence[Node], gap: Node, sign: int) -> Samples:
    """Move each point to the edge of each fact in turn, wherever that leaves the gap less of this sign."""
    for slack, _ in filter(None, map(as_sign, facts)):
        for x in unknowns(slack) if unknowns(slack)[1:] else ():
            with np.errstate(all="ignore"):
                values, before = samples.points[x], samples(slack)
                edge = values - (1 - 1e-6) * before / (samples.with_values(x, values + 1)(slack) - before)
                moved = samples.with_values(x, edge)
                about = [each for each in (*facts, *(bounds(x, x) if x.op is Op.SIZE else ())) if x in unknowns(each)]
                better = (moved.misses(about) == 0) & (sign * moved(gap) < sign * samples(gap))
            samples = samples.with_values(x, np.where(better, edge, values)) if better.any() else samples
    return samples


@functools.cache
def _shares() -> Floats:
    return np.random.default_rng(0).beta(0.6, 0.6, DRAWS)


@functools.lru_cache(maxsize=256)
def _drawn(seed: int) -> tuple[Floats, ...]:
    """Numbers of many scales, small changes, and the random numbers that choose among them."""
    rng = np.random.default_rng(seed)
    wide = np.exp(rng.normal(size=DRAWS) * rng.choice([1, 1, 3], DRAWS))
    free = np.where(rng.random(DRAWS) < 0.35, rng.beta(0.7, 0.7, DRAWS), wide) * rng.choice([1, 1, -1], DRAWS)
    return free, rng.normal(size=DRAWS) * np.exp(rng.uniform(-5, 0.5, DRAWS)), *rng.random((3, DRAWS))


def _proposed(numbers: Sequence[float], near: Sequence[Floats], seed: int) -> Floats:
    """Values that are free, or close to one of some others."""
    free, change, kind, which, other = _drawn(seed)
    centres = np.array(numbers)[(which * len(numbers)).astype(int)]
    if near:
        centres = np.where(other < 0.3, centres, np.stack(near)[(which * len(near)).astype(int), np.arange(DRAWS)])
    return np.where(kind < 0.6, free, centres + change * np.maximum(abs(centres), 0.3))


def sampled(facts: Sequence[Node], claim: Node, start: Samples | None = None) -> Samples:
    """Points that meet the facts. They are taken from those to `start` with, if enough of them do."""
    xs = tuple(dict.fromkeys(x for each in (claim, *facts) for x in unknowns(each)))
    facts = (*facts, *(bound for x in xs if x.op is Op.SIZE for bound in bounds(x, x)))
    if start and start.points.keys() >= {*xs} and (kept := start.where(start.misses(facts) == 0)).count >= ENOUGH:
        return kept
    return _searched(facts, xs)


@functools.lru_cache(maxsize=16)
def _searched(facts: tuple[Node, ...], xs: tuple[Node, ...]) -> Samples:
    """Each round keeps the best points, and moves one unknown at a time wherever that breaks no more facts."""
    numbers = [0.0, *(float(node.data) for fact in facts for node in parts(fact) if node.op is Op.CONST)]
    points: dict[Node, Floats] = {}
    for k, x in enumerate(xs):
        points[x] = _proposed(numbers, [*points.values()], k)
    samples, about = Samples(points, DRAWS), {x: [fact for fact in facts if x in unknowns(fact)] for x in xs}
    for turn in range(1, ROUNDS + 1):
        if (met := ((misses := samples.misses(facts)) == 0).sum()) >= 2 * ENOUGH or not xs:
            break
        samples = samples.where(np.resize(np.argsort(misses, kind="stable")[: max(DRAWS // 3, met)], DRAWS))
        for k, x in enumerate(xs):
            values = samples.points[x]
            moved = _proposed(numbers, [*samples.points.values(), *[values] * len(xs)], 32 * turn + k)
            better = samples.with_values(x, moved).misses(about[x]) <= samples.misses(about[x])
            samples = samples.with_values(x, np.where(better, moved, values))
    return samples.where(samples.misses(facts) == 0)
