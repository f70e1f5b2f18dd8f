"""What the facts of a goal say about the signs of polynomials in scalar terms, and about the indices in them."""

from __future__ import annotations

import functools
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from lemmata.language.core.binding import fresh_index, instantiate, opened, substitute
from lemmata.language.core.construct import ZERO, make, nonnegative
from lemmata.language.core.node import Node, Op, walk
from lemmata.symbolic.kernel.algebra.integers import Bounds, Int, compared, integer, lone
from lemmata.symbolic.kernel.algebra.powers import Monomial, Poly, in_order, is_indicator, monomial, scaled, written
from lemmata.symbolic.kernel.algebra.summands import index, span
from lemmata.symbolic.kernel.algebra.unfold import is_index
from lemmata.symbolic.kernel.goals import Goal

# A sign is one of these, or its negative, or 0 if it is not known.
NONNEGATIVE, POSITIVE = 1, 2


class Universal(NamedTuple):
    """A polynomial, at all values of some indices within their ranges."""

    indices: Sequence[Node]
    poly: Poly


@functools.lru_cache(maxsize=4096)
def _parts(products: tuple[Monomial, ...]) -> frozenset[Node | Op]:
    """The variables and the operations in them, which no choice of indices adds to."""
    nodes = walk(atom for m in products for atom, _ in m)
    return frozenset(node if node.op is Op.VAR else node.op for node in nodes if not node.static)


class Signs(ABC):
    """Every index that is opened is new, and its range is used only for terms that have it."""

    def __init__(self, goal: Goal, work: int) -> None:
        self.bounds = Bounds.from_facts(goal.facts, goal.claim, work)
        self.budget = self.bounds.budget
        self.ranges: dict[int, tuple[Node, Node]] = {}  # by level, outer indices first
        self.values: dict[int, Int] = {}
        self.signed: list[tuple[Universal, int]] = []
        self.signs: dict[Node, int] = {}
        self.inside: dict[tuple[Node, Node, Node], bool] = {}  # sound since no bound is ever withdrawn
        self.wanted: dict[Node, None] = {}  # the terms whose signs would have helped

    @abstractmethod
    def normal(self, scalar: Node) -> Poly: ...

    def new_index(self, lo: Node, hi: Node) -> Node:
        i = fresh_index()
        self.ranges[i.data.level], self.values[i.data.level] = (lo, hi), lone(index(len(self.values)))
        return i

    def decided(self, comparison: Node) -> bool | None:
        """The truth of a comparison of sizes and indices, if their bounds settle it."""
        if not comparison.static or (found := compared(comparison, self.values)) is None:
            return None
        (op, gap), known, levels = found, self.bounds, set(comparison.loose)
        for level, ends in reversed(self.ranges.items()):
            if level in levels:
                levels |= ends[0].loose | ends[1].loose
                known = span(self.values[level], *(integer(end, self.values) for end in ends)).bounds(known)
        if known.holds(-gap - 1) or (op is Op.EQ and known.holds(gap - 1)):
            return False
        return (known.holds(gap) and (op is Op.LE or known.holds(-gap))) or None

    def is_within(self, i: Node, lo: Node, hi: Node) -> bool:
        if (i, lo, hi) not in self.inside:
            self.inside[i, lo, hi] = bool(self.decided(make(Op.LE, lo, i)) and self.decided(make(Op.LE, i, hi)))
        return self.inside[i, lo, hi]

    def instances(self, indices: Sequence[Node], term: Node) -> Iterator[dict[Node, Node]]:
        """Values in range for the indices, among those at which the term reads an array or a family."""
        reads = (node.args[1] for node in walk([term]) if node.op in (Op.INDEX, Op.MEMBER))
        found = dict.fromkeys(i for i in reads if is_index(i) and i.loose <= term.loose) if indices else ()
        for values in itertools.product(found, repeat=len(indices)):
            self.budget.spend(10)
            at = dict(zip(indices, values, strict=True))
            if all(self.is_within(at[i], *(substitute(end, at) for end in self.ranges[i.data.level])) for i in at):
                yield at

    def sign(self, p: Poly, *, want: bool = False) -> int:
        """It holds wherever the atoms have values."""
        signs = [self._of_product(m) * (1 if c > 0 else -1) for m, c in p.items()] or [NONNEGATIVE]
        by_terms = max(signs) if min(signs) > 0 else min(signs) if max(signs) < 0 else 0
        found = max(by_terms, self._stated(p) if abs(by_terms) < POSITIVE else 0, key=abs)
        if want and abs(found) < POSITIVE:
            self.wanted[written(p)] = None
        return found

    def _of_product(self, m: Monomial) -> int:
        signs = [(self.sign_of(atom), e % 2 == 1) for atom, e in m]
        signs_of_powers = [sign if odd else max(abs(sign), NONNEGATIVE) for sign, odd in signs]
        negatives = sum(sign < 0 for sign in signs_of_powers)
        return int(min(map(abs, signs_of_powers), default=POSITIVE) * math.prod([-1] * negatives))

    def sign_of(self, atom: Node) -> int:
        if atom not in self.signs:
            self.signs[atom] = 0
            self.signs[atom] = max(self._by_form(atom), self._stated({((atom, 1),): 1}), key=abs)
        return self.signs[atom]

    def _by_form(self, atom: Node) -> int:
        if (
            atom.op in (Op.EXP, Op.PI, Op.NORMAL_CDF)
            or (atom.op is Op.CONST and atom.data > 0)
            or self.decided(make(Op.LT, ZERO, atom))
        ):
            return POSITIVE
        inner = 0
        if atom.op is Op.ADD:
            inner = self.sign(self.normal(atom))
        elif atom.key == "abs" and self.sign_of(atom.args[1]) in (POSITIVE, -POSITIVE):
            inner = POSITIVE
        elif atom.op is Op.EXPECTATION:
            inner = self.sign(self.normal(opened(atom)[1]))
        elif atom.op in (Op.SUM, Op.PRODUCT):
            inner = max(self.sign(self.normal(instantiate(atom, self.new_index(*atom.args[:2])))), 0)
            if atom.op is Op.SUM and not self.decided(make(Op.LE, *atom.args[:2])):
                inner = min(inner, NONNEGATIVE)
        return inner or int(is_indicator(atom) or nonnegative(atom) or bool(self.decided(make(Op.LE, ZERO, atom))))

    def _stated(self, p: Poly) -> int:
        """The sign that a fact gives to a multiple of the polynomial."""
        found, parts = [0], _parts(tuple(p))
        for (indices, stated), sign in self.signed:
            may_cancel = any(e < 0 for m in stated for _, e in m)
            alike = 0 < len(stated) == len(p) and (parts.issubset if may_cancel else parts.__eq__)(
                _parts(tuple(stated))
            )
            for at in self.instances(indices, written(p)) if alike else ():
                q = {monomial((substitute(a, at), e) for a, e in m): c for m, c in stated.items()} if at else stated
                first, c = in_order(p)[0]
                if first in q and scaled(q, ratio := Fraction(c) / q[first]) == p:
                    found.append(sign if ratio > 0 else -sign)
        return max(found, key=abs)
