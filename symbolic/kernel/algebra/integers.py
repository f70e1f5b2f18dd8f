"""The normal form of integers, as polynomials in sizes and indices, and what follows from bounds on them."""

from __future__ import annotations

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from lemmata.language.core.construct import RING
from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS, is_integer, template

DEEPEST = 8  # bounds combined to show one inequality
MOST_MONOMIALS = 200  # in one product

F = TypeVar("F", bound=Callable[..., Any])
_remembered: Callable[[F], F] = functools.lru_cache(maxsize=1 << 14)  # type: ignore[assignment]


class Sort(IntEnum):
    SIZE = 0  # a size, or an integer that is not spelt out; `args` are the indices that it depends on
    PARAMETER = 1  # an index at which an equation may be used
    INDEX = 2  # an index that is summed over
    MAX = 3
    DIV = 4  # x // 0 is 0,
    MOD = 5  # and x % 0 is x


class Atom(NamedTuple):
    """An integer that is no sum or product: one with a name, or a maximum, quotient or remainder of two `args`."""

    sort: Sort
    name: str = ""
    args: tuple[Int, ...] = ()


Monomial = tuple[Atom, ...]  # descending
Bound = Mapping[int, "Int"]  # the values of loose variables, by level


class Int(NamedTuple):
    terms: tuple[tuple[Monomial, int], ...]  # descending, each with its coefficient

    @_remembered
    def __add__(self, other: Int | int) -> Int:  # type: ignore[override]
        return collect([*self.terms, *(other.terms if isinstance(other, Int) else [((), other)])])

    @_remembered
    def __neg__(self) -> Int:
        return Int(tuple([(m, -c) for m, c in self.terms]))

    @_remembered
    def __sub__(self, other: Int | int) -> Int:
        return self + -other

    @_remembered
    def __mul__(self, other: Int) -> Int:  # type: ignore[override]
        if len(self.terms) * len(other.terms) > MOST_MONOMIALS:
            raise LimitError("an index is too long")
        return collect((tuple(sorted(m + n, reverse=True)), a * b) for m, a in self.terms for n, b in other.terms)

    @property
    def constant(self) -> int | None:
        return 0 if not self.terms else None if self.terms[0][0] else self.terms[0][1]


def collect(terms: Iterable[tuple[Monomial, int]]) -> Int:
    total: dict[Monomial, int] = {}
    for monomial, c in terms:
        total[monomial] = total.get(monomial, 0) + c
    return Int(tuple(sorted([term for term in total.items() if term[1]], reverse=True)))


@_remembered
def number(c: int) -> Int:
    return collect([((), c)])


def lone(atom: Atom) -> Int:
    return Int((((atom,), 1),))


def compound(sort: Sort, *args: Int) -> Int:
    return lone(Atom(sort, "", args))


@_remembered
def atoms(p: Int) -> tuple[Atom, ...]:
    """Every atom in a polynomial, however deep, outer ones first."""
    outer = _outer_atoms(p)
    return tuple(dict.fromkeys([*outer, *(inner for atom in outer for arg in atom.args for inner in atoms(arg))]))


@_remembered
def _outer_atoms(p: Int) -> tuple[Atom, ...]:
    return tuple(dict.fromkeys(atom for monomial, _ in p.terms for atom in monomial))


def indices(*polynomials: Int) -> list[Atom]:
    return [atom for atom in dict.fromkeys(itertools.chain(*map(atoms, polynomials))) if atom.sort is Sort.INDEX]


def put(p: Int, values: Mapping[Atom, Int]) -> Int:
    """Replace atoms, all at once."""
    present = [(atom, values[atom]) for atom in atoms(p) if atom in values]
    return _put(p, *present) if present else p


@_remembered
def _put(p: Int, *pairs: tuple[Atom, Int]) -> Int:
    values = dict(pairs)
    return _mapped(p, lambda a: values.get(a) or lone(a._replace(args=tuple(put(x, values) for x in a.args))))


def _mapped(p: Int, value: Callable[[Atom], Int]) -> Int:
    return collect(term for monomial, c in p.terms for term in math.prod(map(value, monomial), start=number(c)).terms)


@_remembered
def solved(p: Int, atom: Atom) -> Int | None:
    """What the atom equals where p is 0, if p is ± the atom plus terms without it."""
    c = dict(p.terms).get((atom,))
    if c not in (1, -1):
        return None
    value = lone(atom) - p if c == 1 else lone(atom) + p
    return None if atom in atoms(value) else value


def without(monomial: Monomial, part: Monomial) -> Monomial | None:
    """The quotient of two monomials, if it is one."""
    rest = list(monomial)
    for atom in part:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


@_remembered
def divide(p: Int, m: Int) -> tuple[Int, Int]:
    """Some h and l with p = h m + l."""
    high = number(0)
    for lead, c in m.terms[:1]:
        for _ in range(MOST_MONOMIALS):
            parts = ((without(n, lead), a // c) for n, a in p.terms if a % c == 0 or not n)
            step = collect((n, a) for n, a in parts if n is not None)
            if not step.terms:
                break
            high, p = high + step, p - step * m
    return high, p


_SORTS = {Op.MAXIMUM: Sort.MAX, Op.FLOORDIV: Sort.DIV, Op.MOD: Sort.MOD}


def integer(node: Node, bound: Bound) -> Int:
    """An integer scalar as a polynomial. Without `bound`, a loose variable is an atom like any other."""
    op = node.op
    if op is Op.CONST:
        return number(node.data)
    if op is Op.BOUND and node.data.level in bound:
        return bound[node.data.level]
    if op in WRAPPERS:
        return integer(node.args[0], bound)
    if (op in RING or op in _SORTS) and all(map(is_integer, node.args)):
        args = [integer(arg, bound) for arg in node.args]
        return compound(_SORTS[op], *args) if op in _SORTS else RING[op](*args)
    name, inputs = (f"={node.name}", []) if op is Op.SIZE else template(node) if bound else (node.digest, [])
    return lone(Atom(Sort.SIZE, name, tuple(integer(each, bound) for each in inputs)))


def compared(proposition: Node, bound: Bound) -> tuple[Op, Int] | None:
    """A comparison of integers as `0 == p` or `0 <= p`."""
    core = unwrap(proposition)
    if core.op is Op.NOT and (inner := compared(core.args[0], bound)) and inner[0] is Op.LE:
        return Op.LE, -inner[1] - 1
    if core.op not in (Op.EQ, Op.LE, Op.LT) or not all(map(is_integer, core.args)):
        return None
    gap = integer(core.args[1], bound) - integer(core.args[0], bound)
    return (Op.LE, gap - 1) if core.op is Op.LT else (core.op, gap)


def _declared(roots: Iterable[Node]) -> Iterator[Int]:
    """The bounds with which the sizes were declared."""
    for size in (node for node in walk(roots) if node.op is Op.SIZE):
        n, (_, least, most) = integer(size, {}), size.data
        yield from ([] if least is None else [n - least]) + ([] if most is None else [-n + most])


@functools.lru_cache(maxsize=16)
def _stated(facts: tuple[Node, ...]) -> tuple[Int, ...]:
    comparisons = filter(None, (compared(fact, {}) for fact in facts if fact.static))
    return *_declared(facts), *(q for op, p in comparisons for q in ([p, -p] if op is Op.EQ else [p]))


@_remembered
def _of_sizes(p: Int) -> bool:
    return all(atom.sort is Sort.SIZE for atom in atoms(p))


@_remembered
def _cancelling(bound: Int, lead: Monomial, positive: bool) -> tuple[tuple[Monomial, int], ...]:
    """For each of its terms of this sign that has the first atom of `lead` and divides it: quotient and coefficient."""
    terms = ((without(lead, m), a) for m, a in bound.terms if (a > 0) == positive and lead[0] in m)
    return tuple((cofactor, a) for cofactor, a in terms if cofactor is not None)


class Bounds:
    """Polynomials known to be at least 0, in addition to those that the `outer` bounds know."""

    def __init__(self, known: Iterable[Int], budget: Budget, outer: Bounds | None = None) -> None:
        self.budget, self.outer = budget, outer
        self.by_atom: defaultdict[Atom, list[Int]] = defaultdict(list)
        self.shown: dict[Int, bool] = {}
        for p in known:
            for atom in _outer_atoms(p):
                self.by_atom[atom].append(p)

    @staticmethod
    def from_facts(facts: tuple[Node, ...], claim: Node, work: int) -> Bounds:
        known = dict.fromkeys([*_stated(facts), *_declared([claim])])
        return Bounds(known, Budget(work, "the sums are too large to compare"))

    def holds(self, p: Int) -> bool:
        """Whether p >= 0 follows. False says nothing."""
        if (constant := p.constant) is not None:
            return constant >= 0
        if self.outer and _of_sizes(p) and self.outer.holds(p):
            return True
        if (shown := self.shown.get(p)) is None:
            self.shown[p] = False
            shown = self.shown[p] = self._holds(p, frozenset(), DEEPEST)
        return shown

    def _holds(self, p: Int, gone: frozenset[Atom], depth: int) -> bool:
        """Cancel the leading term against a multiple of a bound, which must bring back no atom that is gone."""
        if (constant := p.constant) is not None or not depth:
            return constant is not None and constant >= 0
        self.budget.spend()
        lead, c = p.terms[0]
        limit = lead[0].sort is Sort.DIV and not lead[1:] and solved(p, lead[0])
        if limit and self.holds(lead[0].args[1] - 1):
            x, m = lead[0].args  # x // m >= limit, or x // m <= limit
            if self._holds(x - limit * m if c > 0 else limit * m + m - 1 - x, gone, depth - 1):
                return True
        for bound in self.about(lead[0]):
            for cofactor, a in _cancelling(bound, lead, c > 0):
                if gone and any(atom in gone for atom in _outer_atoms(bound) if atom != lead[0]):
                    continue
                if not cofactor or all(self.holds(lone(atom)) for atom in cofactor):
                    scaled = p if abs(a) == 1 else p * number(abs(a))
                    rest = scaled - (Int(((cofactor, abs(c)),)) * bound if cofactor or abs(c) > 1 else bound)
                    # p is whole, so it is enough that |a| p > -|a|.
                    if self._holds(rest + (abs(a) - 1) if abs(a) > 1 else rest, gone | {lead[0]}, depth - 1):
                        return True
        return False

    def about(self, atom: Atom) -> Iterator[Int]:
        """The bounds that mention an atom, with those that it meets by its nature."""
        bounds: Bounds | None = self
        while bounds:
            yield from bounds.by_atom.get(atom, ())
            bounds = bounds.outer
        if atom.sort is Sort.MAX:
            yield from (lone(atom) - arg for arg in atom.args)
        elif atom.sort > Sort.MAX and self.holds(atom.args[1] - 1):
            x, m = atom.args
            remainder = lone(atom) if atom.sort is Sort.MOD else x - lone(atom) * m
            yield from (remainder, m - remainder - 1)
            if atom.sort is Sort.DIV and self.holds(x):
                yield lone(atom)

    def within(self, p: Int, m: Int) -> bool:
        """Whether 0 <= p < m follows."""
        return self.holds(p) and self.holds(m - p - 1)

    def quotient(self, p: Int, m: Int) -> Int | None:
        """p // m as a polynomial, if the bounds settle it."""
        high, low = divide(p, m)
        if self.within(low, m):
            return high
        return high - 1 if self.within(low + m, m) else high + 1 if self.within(low - m, m) else None

    def simplified(self, p: Int) -> Int:
        """The same integer, wherever the bounds hold."""
        outer = [atom for atom in _outer_atoms(p) if atom.args]
        return put(p, {atom: self._simplified_atom(atom) for atom in outer}) if outer else p

    def _simplified_atom(self, atom: Atom) -> Int:
        args = [self.simplified(arg) for arg in atom.args]
        if atom.sort < Sort.MAX:
            return lone(atom._replace(args=tuple(args)))
        x, m = args
        if atom.sort is Sort.MAX:
            return x if self.holds(x - m) else m if self.holds(m - x) else compound(Sort.MAX, *sorted(args))
        if atom.sort is Sort.MOD:
            x = residue(x, m)
        if (high := self.quotient(x, m)) is not None:
            return high if atom.sort is Sort.DIV else x - high * m
        high, low = divide(x, m) if self.holds(m - 1) and atom.sort is Sort.DIV else (number(0), x)
        return high + compound(atom.sort, low, m)


@_remembered
def residue(p: Int, m: Int) -> Int:
    """A plain polynomial that is congruent to p modulo m."""
    return divide(_mapped(p, lambda a: a.args[0] if a.sort is Sort.MOD and a.args[1] == m else lone(a)), m)[1]
