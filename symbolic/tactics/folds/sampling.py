"""Finds points that meet the facts of a goal. A point that breaks one is moved until it holds, or else is dropped."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from lemmata.language.core.binding import fresh_index, substitute
from lemmata.language.core.construct import all_of, dimension, make
from lemmata.language.core.node import COMPARISONS, Node, Op, peel, unwrap, walk
from lemmata.symbolic.tactics.folds.points import EXTENT, POINTS, Array, Points, Scope, axes_of, generator, opened
from lemmata.symbolic.tactics.folds.terms import has_fold, in_scalars

ENOUGH = 0.8  # of the points
LARGEST = 300  # of the values
SECANT_STEPS, REDRAWS = 6, 4


def is_named_index(node: Node) -> bool:
    """Whether a proof has introduced it."""
    return node.op is Op.SIZE and node.data.min is None


@functools.lru_cache(maxsize=4096)
def leaves(root: Node) -> tuple[Node, ...]:
    return tuple(node for node in walk([root]) if node.op in (Op.VAR, Op.SIZE))


def _holds(points: Points, facts: Sequence[Node]) -> Array:
    return functools.reduce(np.logical_and, (points.value(fact, {}) == 1 for fact in facts), np.ones(POINTS, bool))


def meeting(facts: Sequence[Node]) -> Points:
    points, unmet = _drawn_for(_without_indices(facts))
    return extended(points, [*unmet, *(fact for fact in facts if any(map(is_named_index, leaves(fact))))])


def out_of_reach(facts: Sequence[Node]) -> list[Node]:
    """Those that no point was found for, such as that a matrix is orthogonal."""
    return _drawn_for(_without_indices(facts))[1]


def _without_indices(facts: Sequence[Node]) -> tuple[Node, ...]:
    return tuple(x for x in facts if not any(map(is_named_index, leaves(x))) and not is_condition_on_ranges(x))


def is_condition_on_ranges(fact: Node) -> bool:
    return fact.static and fact.op is Op.FORALL


@functools.lru_cache(maxsize=32)
def _drawn_for(facts: tuple[Node, ...]) -> tuple[Points, list[Node]]:
    static, unmet = [fact for fact in facts if fact.static], list[Node]()
    points = _with_sizes(static)
    others = sorted((fact for fact in facts if not fact.static), key=_order)
    _with_circulants(points, others)
    for k, fact in enumerate(others):
        repaired = _repaired(points, fact, [each for each in others[:k] if each not in unmet])
        points, unmet = (repaired, unmet) if repaired.alive.any() else (points, [*unmet, fact])
    return points, unmet


def extended(points: Points, facts: Sequence[Node]) -> Points:
    """Those that meet more facts, with a value for each index that these name."""
    points = Points(points.values, points.alive, points.known)
    for index in dict.fromkeys(x for fact in facts for x in leaves(fact) if is_named_index(x)):
        if index not in points.values:
            known = [fact for fact in facts if all(x is index or _is_chosen(x, points) for x in leaves(fact))]
            i = fresh_index()
            truths = (substitute(fact, {index: i}) for fact in known if index in leaves(fact))
            allowed = points.value(all_of(truths), {i.data.level: 0})
            points.values[index] = np.argmax(allowed + generator(index.name).random((EXTENT, POINTS)) / 2, 0) * 1.0
    points.alive = points.alive & _holds(points, facts)
    return points


def _is_chosen(leaf: Node, points: Points) -> bool:
    return leaf in points.values or not is_named_index(leaf)


def _order(fact: Node) -> tuple[int, bool, bool]:
    """Signs come first, since scaling keeps them."""
    return sum(x.op is Op.VAR for x in leaves(fact)), has_fold(fact), opened(fact)[1].op is not Op.EQ


def _with_sizes(facts: Sequence[Node]) -> Points:
    points, random = Points({}, np.ones(POINTS, bool)), generator("sizes")
    for _ in range(REDRAWS):
        if (met := _holds(points, facts)).all():
            break
        points = Points({x: np.where(met, n, random.permutation(n)) for x, n in points.values.items()}, points.alive)
    return Points(points.values, _holds(points, facts))


def _with_circulants(points: Points, facts: Sequence[Node]) -> None:
    """Makes some square matrices symmetric and circulant, so that their columns are as their rows."""
    i, j, k = np.ogrid[:EXTENT, :EXTENT, :POINTS]
    for x in dict.fromkeys(x for fact in facts for x in leaves(fact)):
        if len(x.shape) == 2 and x.shape[0] is x.shape[1] and not any(map(is_named_index, leaves(x))):
            n, drawn = np.clip(points.value(x.shape[0], {}), 1, EXTENT).astype(int), points.leaf(x)
            points.values[x] = np.where(k % 5 == 0, drawn[0][np.minimum((i - j) % n, (j - i) % n), k], drawn)


def _repaired(points: Points, fact: Node, earlier: Sequence[Node]) -> Points:
    met = _holds(points, [fact])
    for variable, moved in _repairs(points, fact) if (met & points.alive).sum() < ENOUGH * points.alive.sum() else ():
        trial = Points(points.values | {variable: moved}, points.alive)
        moderate = np.abs(moved).reshape(-1, POINTS).max(axis=0) < LARGEST
        better = ~met & moderate & _holds(trial, [fact, *(each for each in earlier if variable in leaves(each))])
        values = trial.values | {variable: np.where(better, moved, points.leaf(variable))}
        points, met = Points(values, points.alive), met | better
        if (met & points.alive).sum() >= ENOUGH * points.alive.sum():
            break
    return Points(points.values, points.alive & met, points.known)


def _as_gap(fact: Node) -> tuple[Scope, Op, Node] | None:
    """The fact as a comparison of 0 with a term, for indices that count from 0."""
    scope, core = opened(fact)
    if core.op is Op.NOT and (denied := unwrap(core.args[0])).op in (Op.LE, Op.LT) and not opened(denied)[0]:
        core = make(Op.LT if denied.op is Op.LE else Op.LE, *denied.args[::-1])
    if core.op not in COMPARISONS or any(end.loose for _, span in scope for end in span):
        return None
    gap = substitute(make(Op.SUB, *core.args[::-1]), {i: make(Op.ADD, i, lo) for i, (lo, _) in scope})
    return [(i, (make(Op.SUB, lo, lo), make(Op.SUB, hi, lo))) for i, (lo, hi) in scope], core.op, in_scalars(gap)


def _repairs(points: Points, fact: Node) -> Iterator[tuple[Node, Array]]:
    """Values for one variable at which the fact may hold. It is shifted or scaled, by rows if the fact is of rows."""
    if not (found := _as_gap(fact)):
        return
    scope, op, gap = found
    indices, reads, random = [i for i, _ in scope], dict[Node, list[Node | None]](), generator(fact.digest)
    for array, at in map(peel, walk([gap])):
        if array.op is Op.VAR and len(at) == len(array.shape):
            own = [i if i in indices and i not in at[:k] else None for k, i in enumerate(map(dimension, at))]
            reads[array] = own if array not in reads or reads[array] == own else [None] * len(own)

    def gaps(variable: Node, values: Array) -> Array:
        """The least gap for each part of the variable that can move by itself."""
        trial, own = Points(points.values | {variable: values}, points.alive), reads[variable]
        table = np.where(trial.within(scope), trial.value(gap, axes_of(scope)), np.inf)
        kept = [len(indices) - 1 - indices.index(i) for i in own if i]
        table = np.moveaxis(table, kept, range(len(kept))).min(axis=tuple(range(len(kept), len(indices))))
        return table.reshape(*(EXTENT if i else 1 for i in own), POINTS)

    def order(variable: Node) -> tuple[bool, int]:
        return op is Op.EQ and not set(indices) <= set(reads[variable]), len(variable.shape)

    for variable in (x for x in reads if op is Op.EQ and 0 < len(x.shape) == len(scope) and not all(reads[x])):
        yield variable, _solved(points, variable, scope, gap)
    for variable in sorted(reads, key=order):
        start = points.leaf(variable)
        first = gaps(variable, start)
        slacks = [np.abs(first) + (first == 0), random.random(first.shape), random.random(first.shape) / 50]
        exact = (random.random(first.shape) < 0.15) & (op is Op.LE)
        for slack in [0] if op is Op.EQ else slacks:
            target = np.where((first > 0) & (op is not Op.EQ) | (first == 0) & (op is Op.LE), first, slack * ~exact)
            for direction in [np.ones_like(start), start][:: 1 if all(reads[variable]) else -1]:
                t = _root(lambda t: gaps(variable, start + t * direction) - target, first - target)  # noqa: B023
                yield variable, np.round(start + t * direction, 13)


def _solved(points: Points, variable: Node, scope: Scope, gap: Node) -> Array:
    """One step of Newton's method, which solves linear equations for a vector, or for each column of a matrix."""

    def residual(values: Array) -> Array:
        trial = Points(points.values | {variable: values}, points.alive)
        return np.nan_to_num(np.where(trial.within(scope), trial.value(gap, axes_of(scope)), 0), posinf=0, neginf=0)

    start, scope = points.leaf(variable), scope[::-1]
    first, rows = residual(start), np.eye(EXTENT).reshape(EXTENT, EXTENT, *[1] * len(scope))
    slopes = np.moveaxis(np.stack([residual(start + row) - first for row in rows], axis=-1), 0, -2)
    step = np.linalg.pinv(slopes, rcond=1e-9) @ np.moveaxis(first, 0, -1)[..., None]
    return np.round(start - np.moveaxis(step[..., 0], -1, 0), 13)


def _root(f: Callable[[Array], Array], at_zero: Array) -> Array:
    """By the secant method."""
    before, t, earlier = np.zeros_like(at_zero), np.where(np.abs(at_zero) > 0, 0.25, 0), at_zero
    for _ in range(SECANT_STEPS):
        value = f(t)
        step = np.nan_to_num(value * (t - before) / (value - earlier), posinf=0, neginf=0)
        if not (np.abs(step) > 1e-13).any():
            break
        before, t, earlier = t, t - step, value
    return np.where(np.isfinite(at_zero), t, 0)
