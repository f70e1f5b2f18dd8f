"""Evaluates scalars in floats at a batch of small points, so that a false goal is never searched for a proof."""

from __future__ import annotations

import functools
import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lemmata.language.core.binding import fresh_index
from lemmata.language.core.construct import make
from lemmata.language.core.node import COMPARISONS, Node, Op, peel, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import instance, ranges
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.tactics.folds.terms import Range, primitive

# The last axis runs over the points. Each open index has an axis before it, and NaN stands for no value.
Array: TypeAlias = Any
Axes: TypeAlias = Mapping[int, int]  # by the level of an index
Scope: TypeAlias = Sequence[tuple[Node, Range]]  # open indices, the outer ones first

POINTS, EXTENT, MOST_AXES = 128, 5, 5  # no index reaches the extent
TOLERANCE = 1e-7  # relative to the terms that are added

_ENTRYWISE: dict[Op, Callable[..., Array]] = {
    Op.ADD: np.add, Op.SUB: np.subtract, Op.MUL: np.multiply, Op.NEG: np.negative, Op.MAXIMUM: np.maximum,
    Op.SIN: np.sin, Op.COS: np.cos, Op.FLOORDIV: np.floor_divide, Op.MOD: np.mod, Op.POW: np.power,
    Op.EXP: lambda x: np.exp(np.where(np.abs(x) < 60, x, np.nan)),  # or a product of them could round to 0
    Op.DIV: lambda x, y: x / np.where(y == 0, np.nan, y),
    Op.LOG: lambda x: np.log(np.where(x > 0, x, np.nan)),
    Op.STEP: lambda x: np.heaviside(x, 0),
    Op.NOT: lambda x: 1 - x,
}  # fmt: skip
_REDUCTIONS: dict[Op, tuple[Callable[..., Array], float]] = {
    Op.SUM: (np.sum, 0.0),
    Op.PRODUCT: (np.prod, 1.0),
    Op.MAX: (np.max, -np.inf),
    Op.FORALL: (np.min, 1.0),
}
_STRUCTURE = {Op.CONST, Op.PI, Op.SIZE, Op.VAR, Op.BOUND, Op.NAMED, Op.NEEDS, Op.FIT, Op.INDEX, Op.ENTRIES, Op.MATMUL}
_EVALUATED = {*_ENTRYWISE, *_REDUCTIONS, *_STRUCTURE, *COMPARISONS, Op.TRANSPOSE, Op.CASES, Op.AND, Op.OR}


@functools.lru_cache(maxsize=4096)
def is_evaluated(root: Node) -> bool:
    return all(node.op in _EVALUATED and not (node.op is Op.PRODUCT and node.shape) for node in walk([root]))


class Sign(NamedTuple):
    """What all points agree on. Where there is no point, all of it holds."""

    nonnegative: bool
    nonpositive: bool
    nonzero: bool

    @property
    def known(self) -> bool:
        return self.nonnegative or self.nonpositive

    @property
    def zero(self) -> bool:
        return self.nonnegative and self.nonpositive

    def meets(self, op: Op) -> bool:
        """Whether 0 stands in this relation to the term."""
        return self.zero if op is Op.EQ else self.nonnegative and (op is Op.LE or self.nonzero)


def sign_of(values: Array, scale: Array) -> Sign:
    """A value that is not finite is passed over. A few may round to 0."""
    relative = values / (scale + 1e-3)
    below, above, tied = (relative < -TOLERANCE).any(), (relative > TOLERANCE).any(), np.abs(values) <= 1e-13 * scale
    return Sign(not below, not above, bool(tied.sum() <= tied.size // 50))


def generator(name: str) -> Any:
    return np.random.default_rng(zlib.crc32(name.encode()))


@functools.lru_cache(maxsize=256)
def _drawn(name: str, axes: int) -> Array:
    """Beside plain draws: nearly constant arrays, nearly equal ones, sparse ones, small integers, and 0."""
    random, shape, style = generator(name), (*[EXTENT] * axes, POINTS), np.arange(POINTS) % 8
    plain, scale = random.normal(size=shape), np.exp(random.uniform(-2, 1.2, POINTS))
    styles = [
        scale * (random.normal(size=POINTS) + plain / 20),
        generator("").normal(size=shape) + plain / 20,
        scale * plain * (random.random(shape) < 0.6),
        random.integers(-1, 3, shape).astype(float),
        scale * np.abs(plain),
    ]
    drawn = np.select([style == k for k in range(len(styles))], styles, scale * plain)
    return np.where(random.permutation(POINTS) < POINTS // 20, 0.0, drawn)


@functools.lru_cache(maxsize=1024)
def opened(proposition: Node) -> tuple[Scope, Node]:
    """The indices that it ranges over, and what it says at them."""
    scope, core = list[tuple[Node, Range]](), unwrap(proposition)
    while spans := ranges(core):
        at = [fresh_index() for _ in spans]
        scope += zip(at, spans, strict=True)
        core = unwrap(instance(core, at))
    return scope, core


def axes_of(scope: Scope) -> Axes:
    return {i.data.level: k for k, (i, _) in enumerate(scope)}


def _along(axis: int) -> Array:
    return np.arange(EXTENT, dtype=float).reshape(EXTENT, *[1] * (axis + 1))


class Points:
    """Values for sizes and variables. Those that are `alive` meet the facts."""

    def __init__(self, values: Mapping[Node, Array], alive: Array, known: Mapping[Any, Array] | None = None) -> None:
        self.values, self.alive, self.known = dict(values), alive, dict(known or {})

    def leaf(self, node: Node) -> Array:
        if node not in self.values and node.op is Op.SIZE:
            least, most = node.data.min or 0, math.inf if node.data.max is None else node.data.max
            self.values[node] = np.minimum(least + generator(node.name).choice([0.0, 1, 1, 2, 2, 3, 3], POINTS), most)
        elif node not in self.values:
            if node.op is not Op.VAR:
                raise Rejected(f"{node.op} is not evaluated")
            self.values[node] = _drawn(node.name, len(node.shape))
        return self.values[node]

    def value(self, node: Node, axes: Axes) -> Array:
        """Of a scalar, or of a proposition as 1 or 0."""
        key = (node, *[axes[level] for level in sorted(node.loose)]) if node.loose else node
        if key not in self.known:
            self.known[key] = self._value(primitive(node), axes)
        return self.known[key]

    def _value(self, node: Node, axes: Axes) -> Array:
        op, args = node.op, node.args
        if op is Op.CONST or op is Op.PI:
            return np.float64(math.pi if op is Op.PI else node.data)
        if op is Op.BOUND:
            return _along(axes[node.data.level])
        if op in _REDUCTIONS:
            return self._reduced(op, (args[0], args[1]), node.bound[0], node.body, node.loose, axes)
        if op in COMPARISONS and (spans := ranges(node)):
            i = fresh_index()
            rest = make(op, *(make(Op.INDEX, side, i) if side.shape else side for side in args))
            return self._reduced(Op.FORALL, spans[0], i, rest, node.loose, axes)
        if op is Op.INDEX:
            return self._entry(*peel(node), axes)
        if op in (Op.SIZE, Op.VAR):
            return self.leaf(node)
        parts = [self.value(arg, axes) for arg in args]
        if op in COMPARISONS:
            gap, slack = parts[1] - parts[0], 1e-10 * (np.abs(parts[0]) + np.abs(parts[1]))
            return (gap > slack if op is Op.LT else (gap if op is Op.LE else -np.abs(gap)) >= -slack) + 0 * gap
        if op in (Op.AND, Op.OR):
            truths = [np.nan_to_num(part) for part in parts]
            return functools.reduce(np.minimum if op is Op.AND else np.maximum, truths, np.float64(op is Op.AND))
        if op is Op.CASES:
            pairs = zip(parts[-3::-2], parts[-2::-2], strict=True)
            return functools.reduce(lambda rest, pair: np.where(pair[0] == 1, pair[1], rest), pairs, parts[-1])
        return _ENTRYWISE[op](*parts)

    def _reduced(self, op: Op, span: Range, i: Node, body: Node, loose: frozenset[int], axes: Axes) -> Array:
        axis, (reduce, neutral) = 1 + max((axes[level] for level in loose), default=-1), _REDUCTIONS[op]
        if axis >= MOST_AXES:
            return np.float64(np.nan)
        lo, hi, index = self.value(span[0], axes), self.value(span[1], axes), _along(axis)
        terms = np.where((lo <= index) & (index <= hi), self.value(body, {**axes, i.data.level: axis}), neutral)
        return np.where((lo < 0) | (hi >= EXTENT), np.nan, reduce(terms, axis=0))

    def _entry(self, array: Node, at: Sequence[Node], axes: Axes) -> Array:
        inside, places = np.True_, []
        for i, n in zip(at, array.shape, strict=True):
            index = self.value(i, axes)
            inside = inside & (within := (index >= 0) & (index < np.minimum(self.value(n, axes), EXTENT)))
            places.append(np.where(within, index, 0).astype(int))
        return np.where(inside, self.leaf(array)[(*places, np.arange(POINTS))], np.nan)

    def within(self, scope: Scope) -> Array:
        """Where the indices are in their ranges."""
        axes, inside = axes_of(scope), np.ones(POINTS, bool)
        for i, (lo, hi) in scope:
            inside = inside & (self.value(lo, axes) <= (index := self.value(i, axes))) & (index <= self.value(hi, axes))
        return inside

    def _scale(self, term: Node, axes: Axes) -> Array:
        if (term := primitive(term)).op in (Op.ADD, Op.SUB):
            return self._scale(term.args[0], axes) + self._scale(term.args[1], axes)
        return np.abs(self.value(term, axes))

    def table(self, term: Node, scope: Scope = ()) -> tuple[Array, Array]:
        """Its values at all points and indices that count, and the sizes of the terms that were added for them."""
        counted, axes = self.within(scope) & self.alive, axes_of(scope)
        found = np.broadcast_arrays(self.value(term, axes), self._scale(term, axes), counted)
        return found[0][found[2]], found[1][found[2]]

    def sign(self, term: Node, scope: Scope = ()) -> Sign:
        return sign_of(*self.table(term, scope))

    def has_value(self, term: Node, like: Node, scope: Scope = ()) -> bool:
        """Whether it has one wherever another term has, but for a few overflows."""
        lost = np.isnan(self.table(term, scope)[0]) & np.isfinite(self.table(like, scope)[0])
        return bool(lost.sum() <= lost.size // 30)

    def holds(self, proposition: Node) -> bool:
        return not ((self.value(proposition, {}) == 0) & self.alive).any()

    def tests(self, claim: Node) -> bool:
        """Whether some point meets the facts and gives the claim a value."""
        return bool((np.isfinite(self.value(claim, {})) & self.alive).any())

    def allows(self, claim: Node) -> bool:
        """Whether no point breaks a comparison."""
        scope, core = opened(claim)
        return core.op not in COMPARISONS or self.sign(make(Op.SUB, *core.args[::-1]), scope).meets(core.op)
