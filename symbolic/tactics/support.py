"""Guesses the few indices at which the term of a sum is not 0. The kernel checks the guess."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

from lemmata.language.core.binding import instantiate, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make, polynomial
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.symbolic.kernel.algebra.unfold import count, primitive, spelt

MOST_POINTS = 12
MOST_SCALARS = 200  # looked at for one sum

Points = list[Node] | None  # None: too many to list


def support(total: Node) -> Points:
    """The indices outside which the terms of a sum seem to be 0."""
    length, ([i], term) = count(total), opened(total)
    if length.op is Op.CONST and length.data <= MOST_POINTS:
        return [dimension(make(Op.ADD, total.args[0], const(k))) for k in range(length.data)]
    return _Search(length).nonzero(term, i)


def _union(parts: Iterable[Points]) -> Points:
    found: dict[Node, None] = {}
    for part in parts:
        if part is None:
            return None
        found |= dict.fromkeys(part)
    return list(found) if len(found) <= MOST_POINTS else None


def _fewest(parts: Iterable[Points]) -> Points:
    return min((part for part in parts if part is not None), key=len, default=None)


class _Search:
    def __init__(self, length: Node) -> None:
        self.length, self.budget = length, Budget(MOST_SCALARS, "the term is too large")

    def nonzero(self, scalar: Node, i: Node) -> Points:
        """Where a scalar may be other than 0."""
        if not self.budget.left:
            return None
        self.budget.spend()
        node = primitive(scalar)
        op, args = node.op, node.args
        if node is ZERO:
            return []
        if op is Op.MUL:
            return _fewest(self.nonzero(arg, i) for arg in args)
        if op in (Op.ADD, Op.SUB, Op.MAXIMUM):
            return _union(self.nonzero(arg, i) for arg in args)
        if op in (Op.NEG, Op.DIV, Op.POW, Op.STEP):
            return self.nonzero(args[0], i)
        if op is Op.CASES:
            branches = zip(args[:-1:2], args[1::2], strict=True)
            chosen = (_fewest([self.nonzero(value, i), self.true(guard, i)]) for guard, value in branches)
            return _union(itertools.chain([self.nonzero(args[-1], i)], chosen))
        if op is Op.SUM and i.data.level in node.loose:
            [j], term = opened(node)
            factors = term.args if term.op is Op.MUL else [term]
            inner = _fewest(self.nonzero(factor, j) for factor in factors if i.data.level not in factor.loose)
            return None if inner is None else _union(self.nonzero(instantiate(node, point), i) for point in inner)
        return None

    def true(self, guard: Node, i: Node) -> Points:
        """Where a guard may be true."""
        if not guard.static or i.data.level not in guard.loose:
            return None
        guard = spelt(guard)
        if guard.op in (Op.AND, Op.OR):
            listed = (self.true(part, i) for part in guard.args)
            return _union(listed) if guard.op is Op.OR else _fewest([*listed, self.window(guard.args, i)])
        if guard.op is Op.EQ:
            return self.solutions(make(Op.SUB, *guard.args), i)
        if guard.op in (Op.LE, Op.LT) and guard.args[0].op is Op.MAXIMUM:
            return self.window([make(guard.op, side, guard.args[1]) for side in guard.args[0].args], i)
        return None

    def window(self, guards: Iterable[Node], i: Node) -> Points:
        """The integers between two bounds that are a constant apart."""
        ends = [end for g in guards if g.op in (Op.LE, Op.LT) for end in self.solutions(make(Op.SUB, *g.args), i) or ()]
        for first, last in itertools.permutations(ends, 2):
            width = dimension(make(Op.SUB, last, first))
            if width.op is Op.CONST and 0 <= width.data < MOST_POINTS:
                return [dimension(make(Op.ADD, first, const(k))) for k in range(width.data + 1)]
        return None

    def solutions(self, zero: Node, i: Node) -> Points:
        """The roots of an integer that is linear in i, but for maxima and one remainder."""
        if zero.kind is not Kind.INTEGER or zero.shape:
            return None
        bent = [n for n in walk([zero]) if n.op in (Op.MAXIMUM, Op.MOD) and i.data.level in n.loose]
        if len(bent) > 2:
            return None
        if bent and bent[-1].op is Op.MAXIMUM:
            return _union(self.solutions(substitute(zero, {bent[-1]: side}), i) for side in bent[-1].args)
        if bent:
            dividend, modulus = bent[-1].args
            once = dimension(modulus) is self.length
            roots = self.solutions(substitute(zero, {bent[-1]: dividend}), i) if once else None
            return roots and [make(Op.MOD, root, modulus) for root in roots]
        terms = [factors for factors in polynomial(zero) if any(i.data.level in factor.loose for factor in factors)]
        if not terms or any([f for f in factors if i.data.level in f.loose] != [i] for factors in terms):
            return None
        rest = substitute(zero, {i: ZERO})
        slope = dimension(make(Op.SUB, substitute(zero, {i: ONE}), rest))
        if slope.op is Op.CONST and abs(slope.data) == 1:
            return [dimension(make(Op.MUL, const(-slope.data), rest))]
        return [make(Op.FLOORDIV, dimension(make(Op.NEG, rest)), slope)]
