"""Sizes that meet a statement's hypotheses, found by moving one size at a time until each hypothesis holds."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.point import Point

Sizes = dict[str, int]
LARGEST = 10**15  # no size is moved past it
_SCAN = 70  # how far a size is stepped for a hypothesis that is not monotone in it
_PLAIN: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add, Op.SUB: operator.sub, Op.MUL: operator.mul, Op.NEG: operator.neg, Op.DIV: Fraction,
    Op.FLOORDIV: operator.floordiv, Op.MOD: operator.mod, Op.MAXIMUM: max, Op.EQ: operator.eq, Op.LE: operator.le,
    Op.LT: operator.lt, Op.NOT: operator.not_, Op.AND: lambda *parts: all(parts), Op.OR: lambda *parts: any(parts),
}  # fmt: skip


@functools.lru_cache(maxsize=4096)
def _compiled(root: Node) -> Callable[[Mapping[str, int]], Any] | None:
    """The node as a function of the sizes, if it is small and Python's own arithmetic can do all of it."""
    nodes = list(walk([root], lambda node: node.args[:1] if node.op is Op.NAMED else node.args))
    if len(nodes) > 60 or any(n.op not in _PLAIN and n.op not in (Op.CONST, Op.SIZE, Op.NAMED) for n in nodes):
        return None

    def build(node: Node) -> Callable[[Mapping[str, int]], Any]:
        if node.op is Op.SIZE:
            return operator.itemgetter(node.name)
        if node.op is Op.CONST:
            return lambda sizes: node.data
        if node.op is Op.NAMED:
            return built[node.args[0]]
        apply, parts = _PLAIN[node.op], [built[arg] for arg in node.args]
        if len(parts) == 2:
            left, right = parts
            return lambda sizes: apply(left(sizes), right(sizes))
        return lambda sizes: apply(*[part(sizes) for part in parts])

    built: dict[Node, Callable[[Mapping[str, int]], Any]] = {}
    for node in nodes:
        built[node] = build(node)
    return built[root]


def is_plain(root: Node) -> bool:
    """Whether it is cheap enough to evaluate at thousands of sizes."""
    return _compiled(root) is not None


def static_value(root: Node, sizes: Mapping[str, int], past_a_limit: Any = None) -> Any:
    """A number or a truth value that depends on sizes alone, or None if it has none. No verdict rests on it."""
    try:
        if compiled := _compiled(root):
            return compiled(sizes)
        result = Exact(Point(sizes), steps=20_000).value(root)
        return result if isinstance(result, int) else Fraction(str(result))
    except LimitError:
        return past_a_limit
    except (ZeroDivisionError, ValueError):
        return None


@functools.lru_cache(maxsize=1024)
def periodic(condition: Node) -> bool:
    return any(node.op is Op.MOD for node in walk([condition]))


def constants(statement: Statement) -> list[int | Fraction]:
    """The magnitudes of the numbers that the claim mentions, ascending."""
    found = {abs(node.data) for node in statement.nodes if node.op is Op.CONST}
    tables = (node.data for node in statement.nodes if node.op is Op.TABLE and len(node.data.entries) <= 16)
    return sorted(found.union(abs(x) for table in tables for x in table.rationals()))


@functools.lru_cache(maxsize=64)
def index_vectors(statement: Statement) -> dict[Node, Node]:
    """The variable under each `Indices`, with the number of values of an entry."""
    named = (node for node in statement.nodes if node.key == "indices")
    return {node.args[1]: node.args[2] for node in named if node.args[1].op is Op.VAR and not node.args[2].loose}


class Admissible:
    """The sizes within their bounds at which some conditions hold: by default, the statement's own."""

    def __init__(self, statement: Statement, more: Sequence[Node] = (), *, hinted: bool = True) -> None:
        self.names = [size.name for size in statement.sizes]
        self.least = {size.name: -LARGEST if size.data.min is None else size.data.min for size in statement.sizes}
        self.most = {size.name: LARGEST if size.data.max is None else size.data.max for size in statement.sizes}
        self.hints: dict[str, list[int]] = {}
        for name in self.names if hinted else ():
            if values := [n for n in statement.hints.get(name, ()) if self.least[name] <= n <= self.most[name]]:
                self.hints[name], self.least[name], self.most[name] = values, min(values), max(values)
        self.conditions = {
            condition: sorted(node.name for node in walk([condition]) if node.op is Op.SIZE)
            for condition in (*statement.size_hypotheses, *more)
        }
        self.mentioned = [int(c) + k for c in constants(statement) if _SCAN < c < LARGEST for k in (0, 1)]
        self.signed = [name for name in self.names if self.least[name] < 0]

    @property
    def origin(self) -> Sizes:
        """The allowed value of each size that is nearest to 0."""
        return {name: min((self.clamp(name, 0, step) for step in (1, -1)), key=abs) for name in self.names}

    def with_signs(self, target: Sizes) -> list[Sizes]:
        """The target, and the same with all of its signed integers negated, and with each of a few alone."""
        groups = dict.fromkeys([(), tuple(self.signed), *((name,) for name in self.signed[:3])])
        return [target | {name: -target[name] for name in group} for group in groups]

    def broken(self, sizes: Sizes, about: str | None = None) -> list[Node]:
        """The conditions that fail, of those that mention the size `about`, or of all."""
        chosen = (condition for condition, names in self.conditions.items() if about is None or about in names)
        return [condition for condition in chosen if static_value(condition, sizes) is not True]

    def clamp(self, name: str, value: int, step: int = 1) -> int:
        """The first allowed value from this one on, or else the last before it."""
        value = max(self.least[name], min(self.most[name], value))
        return next(n for n in self.hints[name][::step] if (n - value) * step >= 0) if name in self.hints else value

    def gap(self, condition: Node, sizes: Sizes) -> Any:
        """The right side less the left, if the condition is a comparison of numbers."""
        if (comparison := unwrap(condition)).op not in COMPARISONS:
            return None
        left, right = (static_value(side, sizes) for side in comparison.args)
        return None if left is None or right is None else right - left

    def meeting(self, condition: Node, sizes: Sizes, name: str, step: int = 1) -> Sizes | None:
        """The sizes with one of them moved, up or down, just far enough to meet the condition."""
        for value in self._tries(condition, sizes, name, step):
            moved = sizes | {name: self.clamp(name, value, step)}
            if (moved[name] - sizes[name]) * step > 0 and static_value(condition, moved) is True:
                return moved
        return None

    def _tries(self, condition: Node, sizes: Sizes, name: str, step: int) -> Iterator[int]:
        """Values that may meet the condition: by bisection on a comparison, and otherwise in turn."""
        start, first = sizes[name], self.gap(condition, sizes)
        room = self.most[name] - start if step > 0 else start - self.least[name]
        if first is None or periodic(condition):
            yield from (start + step * k for k in range(1, min(room, _SCAN) + 1))
            yield from self.mentioned[::step]
            yield from (-n for n in self.mentioned[::-step] if name in self.signed)
            return

        def progress(distance: int) -> Any:
            """Negative until the gap changes sign."""
            gap = self.gap(condition, sizes | {name: start + step * distance})
            return None if gap is None else -gap if first > 0 else gap

        near, far = 0, 1
        while far < room and (now := progress(far)) is not None and now < 0:
            if now < -abs(first) or (far > _SCAN and now == -abs(first)):
                return
            near, far = far, 2 * far
        while far - near > 1:
            middle = (near + far) // 2
            near, far = (middle, far) if (progress(middle) or 0) < 0 else (near, middle)
        yield from (start + step * (far + k) for k in range(4))

    def near(self, target: Mapping[str, int], *, upwards: bool = False) -> Sizes | None:
        """Admissible sizes near the target. A size that it omits starts nearest to 0."""
        sizes = {name: self.clamp(name, target.get(name, 0)) for name in self.names}
        seen = {tuple(sizes.values())}
        for _ in range(8 + 4 * len(self.conditions)):
            if not (broken := self.broken(sizes)):
                return sizes
            moves = []
            for name in self.conditions[broken[0]]:
                for step in (1,) if upwards and name not in self.signed else (1, -1):
                    moved = self.meeting(broken[0], sizes, name, step)
                    if moved and tuple(moved.values()) not in seen:
                        harm = sum(condition not in broken for condition in self.broken(moved, name))
                        moves.append(((harm, abs(moved[name]) < 2, abs(moved[name] - sizes[name]), -step), moved))
            if moves:
                sizes = min(moves, key=lambda move: move[0])[1]
            else:  # no size mends it alone, so all of them grow
                sizes = sizes | {name: self.clamp(name, sizes[name] + 1) for name in self.conditions[broken[0]]}
            seen.add(tuple(sizes.values()))
        return None
