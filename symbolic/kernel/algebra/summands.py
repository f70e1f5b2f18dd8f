"""The normal form of indexed sums, and the changes of index that keep their value.

A term is summed over all integer values of the indices in it. Its conditions stand for ranges, deltas and guards
alike, and only finitely many values meet them.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lemmata.symbolic.kernel.algebra import integers
from lemmata.symbolic.kernel.algebra.integers import Atom, Bounds, Int, Sort, atoms, compound, indices, lone, solved
from lemmata.symbolic.kernel.goals import Rejected

NUMBER = "~"  # the name of the factor whose value is its one index
MASK = "?"  # begins the name of a factor that is 0 or 1


class Factor(NamedTuple):
    name: str  # a real function of integers
    at: tuple[Int, ...]


class Term(NamedTuple):
    factors: tuple[Factor, ...] = ()
    zeros: tuple[Int, ...] = ()  # conditions: each is 0
    guards: tuple[Int, ...] = ()  # conditions: each is at least 0

    @property
    def variables(self) -> list[Atom]:
        return indices(*(p for factor in self.factors for p in factor.at), *self.zeros, *self.guards)

    def times(self, other: Term) -> Term:
        """The product of the summands. The two share the indices of equal name."""
        return Term(self.factors + other.factors, self.zeros + other.zeros, self.guards + other.guards)

    def put(self, values: Mapping[Atom, Int]) -> Term:
        def each(polynomials: Iterable[Int]) -> tuple[Int, ...]:
            return tuple(integers.put(p, values) for p in polynomials)

        return Term(tuple(Factor(f.name, each(f.at)) for f in self.factors), each(self.zeros), each(self.guards))

    def bounds(self, outer: Bounds) -> Bounds:
        """What is known where its conditions hold."""
        outer.budget.spend(1 + len(self.guards) // 4)
        return Bounds([*self.guards, *self.zeros, *(-p for p in self.zeros)], outer.budget, outer)

    def follows_from(self, bounds: Bounds) -> bool:
        """Whether the bounds imply its conditions."""
        return all(bounds.holds(bounds.simplified(p)) for p in [*self.guards, *self.zeros, *(-p for p in self.zeros)])


@functools.cache
def index(k: int) -> Atom:
    return Atom(Sort.INDEX, f"{k:04}")


def unused(term: Term) -> int:
    """From this number on, no index occurs in the term."""
    return 1 + max((int(j.name) for j in term.variables), default=-1)


def span(j: Int, first: Int, last: Int) -> Term:
    return Term(guards=(j - first, last - j))


def below(j: Int, n: Int) -> Term:
    return Term(guards=(j, n - j - 1))


def varies(atom: Atom) -> bool:
    """Whether it depends on an index or a parameter."""
    return any(inner.sort in (Sort.INDEX, Sort.PARAMETER) for inner in atoms(lone(atom)))


@functools.lru_cache(maxsize=1 << 12)
def radices(p: Int) -> list[Int]:
    """What the indices are multiplied by, as m is in a m + b, greatest first."""
    found = {(tuple(a for a in m if not varies(a)), abs(c)) for m, c in p.terms if any(map(varies, m))} - {((), 1)}
    return [Int((term,)) for term in sorted(found, key=lambda term: (len(term[0]), term), reverse=True)]


def settled(term: Term, outer: Bounds) -> Term | None:
    """The same sum, with its conditions simplified and each index that they fix put in. None if it is empty."""
    while True:
        if fixed := next(_fixed(term, outer, plainly=True), None):
            term = term.put(fixed)
        elif (simpler := _simplified(term, outer)) is None:
            return None
        elif simpler != term:
            term = simpler
        elif fixed := next(_fixed(term, outer, plainly=False), None):
            term = term.put(fixed)
        else:
            break
    bounds = term.bounds(outer)
    factors = [Factor(factor.name, tuple(map(bounds.simplified, factor.at))) for factor in term.factors]
    factors = [f for k, f in enumerate(factors) if not (f.name.startswith(MASK) and f in factors[:k])]
    return Term(tuple(sorted(factors)), tuple(sorted(term.zeros)), tuple(sorted(term.guards)))


def _fixed(term: Term, outer: Bounds, plainly: bool) -> Iterator[dict[Atom, Int]]:
    """Indices whose value the conditions fix, later ones first. `plainly` leaves out those in digits or modulo n."""
    for p in term.zeros:
        mod = () if plainly else _modulus(p)
        for j in sorted(indices(p), reverse=True):
            if (value := solved(p, j)) and not (plainly and radices(p)):
                yield {j: value}
            elif mod and (value := solved(mod[0], j)) and is_cyclic(term, j, mod[1], outer):
                yield {j: compound(Sort.MOD, value, mod[1])}


def is_cyclic(term: Term, j: Atom, n: Int, outer: Bounds) -> bool:
    """Whether the index is known by its remainder modulo n."""
    return j not in atoms(n) and term.bounds(outer).within(lone(j), n)


def _modulus(p: Int) -> tuple[Int, ...]:
    """x and n, if the polynomial is x % n."""
    return atoms(p)[0].args if atoms(p) and atoms(p)[0].sort is Sort.MOD and p == lone(atoms(p)[0]) else ()


def _simplified(term: Term, outer: Bounds) -> Term | None:
    """Each condition in turn gives way to ones that are equivalent under the others."""
    zeros, guards = list(term.zeros), list(term.guards)
    for conditions, count, simplify in ((guards, len(guards), _guard), (zeros, len(zeros), _zero)):
        for _ in range(count):
            p = conditions.pop(0)
            others = Term((), tuple(zeros), tuple(guards)).bounds(outer)
            if (same := simplify(others.simplified(p), others)) is None:
                return None
            zeros += same.zeros
            guards += same.guards
    return Term(term.factors, tuple(zeros), tuple(guards))


def _guard(p: Int, bounds: Bounds) -> Term | None:
    """Conditions that mean p >= 0 within the bounds, or None if it never holds. `_zero` is the same for p == 0."""
    if bounds.holds(p):
        return Term()
    if bounds.holds(-p):
        return None if bounds.holds(-p - 1) else Term(zeros=(p,))
    quotients = (bounds.quotient(p, m) for m in radices(p))
    return Term(guards=(next(filter(None, quotients), p),))


def _zero(p: Int, bounds: Bounds) -> Term | None:
    def small(x: Int, m: Int) -> bool:
        return bounds.holds(m - x - 1) and bounds.holds(m + x - 1)

    if bounds.holds(p - 1) or bounds.holds(-p - 1):
        return None
    if bounds.holds(p) and bounds.holds(-p):
        return Term()
    for m in radices(p):
        high, low = integers.divide(p, m)
        if small(low, m):
            return Term(zeros=(high, low))
    if mod := _modulus(p):
        x, n = mod
        return Term(zeros=(x if small(x, n) else compound(Sort.MOD, max(x, integers.residue(-x, n)), n),))
    for n in (m[0].args[1] for m, _ in p.terms if len(m) == 1 and m[0].sort is Sort.MOD):
        if small(p, n):
            return Term(zeros=(compound(Sort.MOD, integers.residue(p, n), n),))
    return Term(zeros=(p if p.terms[0][1] > 0 else -p,))


def limits(term: Term, j: Atom) -> tuple[list[Int], list[Int]]:
    """The lower and the upper limits that the guards set on an index."""
    found = [(dict(p.terms)[j,], value) for p in term.guards if (value := solved(p, j))]
    return [value for sign, value in found if sign > 0], [value for sign, value in found if sign < 0]


def is_finite(term: Term) -> bool:
    """Whether each index has limits on both sides, in terms of those before it in some order."""
    free = set(term.variables)
    while held := {j for j in free if all(any(free.isdisjoint(atoms(p)) for p in side) for side in limits(term, j))}:
        free -= held
    return not free


def moved(term: Term, move: str, j: Atom, values: Sequence[Int], outer: Bounds) -> Term:
    """A one-to-one change of the index j."""
    if j not in term.variables or not set(indices(*values)) <= set(term.variables):
        raise Rejected("the term has no such index")
    value, *rest = values
    if move == "shift" and solved(value, j):  # j := ±j + c
        return term.put({j: value})
    if move == "rotate" and solved(value, j) and is_cyclic(term, j, n := rest[0], outer):  # j := (±j + c) % n
        return term.put({j: compound(Sort.MOD, value, n)}).times(below(lone(j), n))
    if move == "split" and not indices(value) and outer.holds(value - 1):  # j := k m + j, with 0 <= j < m
        return term.put({j: lone(index(unused(term))) * value + lone(j)}).times(below(lone(j), value))
    raise Rejected("the change of index is not one-to-one")


def renamed(term: Term, order: Sequence[Atom], first: int = 0) -> Term:
    if sorted(order) != sorted(term.variables):
        raise Rejected("the order does not list each index once")
    return term.put({j: lone(index(first + k)) for k, j in enumerate(order)})
