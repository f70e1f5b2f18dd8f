"""Chooses the changes of index that bring a sum to a standard form, so that equal sums cancel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from lemmata.symbolic.kernel.algebra.entries import Combination
from lemmata.symbolic.kernel.algebra.integers import Atom, Bounds, Int, Sort, atoms, divide, indices, lone, put, solved
from lemmata.symbolic.kernel.algebra.summands import NUMBER, Factor, Term, index, is_cyclic, limits, radices
from lemmata.symbolic.kernel.rules.sums import TEST, Difference

Move = list[Any]
Path = list[tuple[Move, Combination]]  # each move with what it leaves of the term before
MOST_TIES = 24  # orders tried among factors that look alike


def digits(p: Int, bounds: Bounds, fixed: Sequence[Atom]) -> list[Int]:
    """a and b, for a m + b where b is below m or already fixed."""
    for m in radices(p):
        high, low = divide(p, m)
        if high.terms and high != p and (set(indices(low)) <= set(fixed) or bounds.within(low, m)):
            return digits(high, bounds, fixed) + digits(low, bounds, fixed)
    return [p]


def splits_by(term: Term, j: Atom, m: Int, bounds: Bounds) -> bool:
    """Whether the index runs over a whole number of blocks of length m, and more than one."""
    if indices(m) or m.constant == 1 or not bounds.holds(m - 1):
        return False
    blocks = (divide(last + 1, m) for last in limits(term, j)[1])
    return any(not rest.terms and count.constant != 1 for count, rest in blocks)


def wanted_split(term: Term, bounds: Bounds) -> Move | None:
    """An index that is divided by a factor of its range becomes two."""
    polynomials = [*(p for factor in term.factors for p in factor.at), *term.zeros, *term.guards]
    for atom in (atom for p in polynomials for atom in atoms(p) if atom.sort > Sort.MAX):
        x, m = atom.args
        for j in indices(x) if atom.sort is Sort.DIV else []:
            # A block of a concatenation is first moved to begin at 0.
            if any(first.terms and not indices(first) and x == lone(j) - first for first in limits(term, j)[0]):
                return ["shift", j.name, inverse(x, j)]
        for monomial, c in x.terms:
            if monomial and monomial[0].sort is Sort.INDEX:
                block, rest = divide(m, Int(((monomial[1:], abs(c)),)))
                if not rest.terms and splits_by(term, monomial[0], block, bounds):
                    return ["split", monomial[0].name, block]
    return None


class Standardiser:
    """Goes through the factors in an order that ignores the indices' names. Each new place becomes a plain index."""

    def __init__(self, difference: Difference) -> None:
        self.difference, self.ties = difference, 0

    def path(self, term: Term) -> Path:
        self.ties = MOST_TIES
        return min(self.paths(term, []), key=lambda path: list(path[-1][1]))

    def paths(self, term: Term, fixed: list[Atom]) -> Iterator[Path]:
        fixed = [j for j in fixed if j in term.variables]
        places = self.next_places(term, fixed)
        if not places:
            move = ["rename", *(j.name for j in fixed)]
            yield [(move, self.difference.after(term, move))]
        for tie, place in enumerate(places):
            self.ties -= tie > 0
            if tie and self.ties < 0:
                return
            j, change = self.make_plain(term, place, fixed)
            if change is None:
                yield from self.paths(term, [*fixed, j])
                continue
            same = self.difference.after(term, change)
            later = self.paths(next(iter(same)), [*fixed, j]) if len(same) == 1 else iter([[]])
            yield from ([(change, same), *path] for path in later)

    def next_places(self, term: Term, fixed: Sequence[Atom]) -> list[Int]:
        """The first polynomials with an index that is not yet fixed. There are several if they look alike."""
        labels = {j: lone(index(k)) for k, j in enumerate(fixed)}
        cyclic = (atom for p in (*term.zeros, *term.guards) for atom in atoms(p) if atom.sort is Sort.MOD)
        factors = [*term.factors, *(Factor(NUMBER * 2, (lone(atom),)) for atom in cyclic)]
        factors += [Factor(NUMBER * 3, (lone(j),)) for j in term.variables]
        ranked, bounds = [], term.bounds(self.difference.bounds)
        for factor in factors:
            places = [digit for p in factor.at for digit in digits(p, bounds, fixed)]
            if loose := [p for p in places if not labels.keys() >= set(indices(p))]:
                known = [() if p in loose else (put(p, labels),) for p in places]
                apart = not any(indices(p) for p in places if p not in loose)
                ranked.append(((factor.name != TEST, factor.name >= NUMBER, apart, factor.name, known), loose[0]))
        first = min((rank for rank, _ in ranked), default=None)
        return list(dict.fromkeys(place for rank, place in ranked if rank == first))

    def make_plain(self, term: Term, place: Int, fixed: Sequence[Atom]) -> tuple[Atom, Move | None]:
        """An index, and the change after which the place is that index."""
        loose = [j for j in indices(place) if j not in fixed]
        for j in loose:
            if solved(place, j):
                return j, None if place == lone(j) else ["shift", j.name, inverse(place, j)]
        for x, n in (atom.args for atom in atoms(place) if atom.sort is Sort.MOD):
            for j in loose:
                if solved(x, j) and is_cyclic(term, j, n, self.difference.bounds):
                    return j, ["rotate", j.name, inverse(x, j), n]
        return loose[0], None


def inverse(p: Int, j: Atom) -> Int:
    """What to put for j in ±j + c, to get j."""
    return lone(j) + lone(j) - p if dict(p.terms)[j,] > 0 else p
