"""Which outcomes a mean over independent draws has to visit, and with what weights."""

from __future__ import annotations

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import CONTINUOUS, degree, family_of
from lemmata.language.core.limits import check_entries
from lemmata.language.core.node import Node, Op
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.symmetry import exchangeable

MOST_PICKS = 2_000_000  # outcomes times draws, in one mean
TOO_MANY = "a mean has too many outcomes to add up"
_GAUSS = {
    "normal": np.polynomial.hermite_e.hermegauss,
    "uniform": np.polynomial.legendre.leggauss,
    "exponential": np.polynomial.laguerre.laggauss,
}


@functools.lru_cache(maxsize=1024)
def degree_of(mean: Node) -> float:
    """Of what it averages, as a polynomial in the draw."""
    return degree(mean.body, mean.bound)


def is_integral(mean: Node) -> bool:
    """Whether no finite sum gives it exactly."""
    return family_of(mean.args[0]) in CONTINUOUS and degree_of(mean) == math.inf


def standard_of(law: Node) -> str:
    """The standard law of one coordinate."""
    return "normal" if (family := family_of(law)) == "gaussian" else family


def gauss_count(mean: Node) -> int:
    return int(degree_of(mean)) // 2 + 1


@functools.lru_cache(maxsize=64)
def gauss_rule(family: str, count: int) -> tuple[Array, Array]:
    """Atoms and weights with the moments of a standard law, below twice their number."""
    check_entries((count, count))
    atoms, weights = _GAUSS[family](count)
    return (atoms + 1) / 2 if family == "uniform" else atoms, weights / weights.sum()


class Scheme(NamedTuple):
    """How to average over independent draws from a law of a few atoms.

    In a polynomial of degree d, a term in which some draw stands only once is unchanged when that draw is put at
    its mean. So at most d // 2 draws need leave their means at a time, as in a sparse grid.
    """

    draws: int
    atoms: int
    unordered: bool  # the order of the draws does not matter
    moved: int | None = None  # how many draws leave their means at a time, if not all

    @property
    def length(self) -> float:
        """The number of its outcomes."""
        draws, atoms, unordered, moved = self
        if draws > MOST_PICKS or (moved or 0) > 20:
            return math.inf
        if moved is not None:
            return sum(atoms**k * (1 if unordered else math.comb(draws, k)) for k in range(moved + 1))
        if unordered:
            return math.comb(draws + atoms - 1, draws) if draws <= 1000 else math.inf
        return atoms**draws if draws <= 64 or atoms == 1 else math.inf

    @property
    def feasible(self) -> bool:
        return self.length * max(self.draws, 1) <= MOST_PICKS


def scheme_for(mean: Node, copies: int, draws: int, atoms: int) -> Scheme:
    """The shortest. `copies` is the length of the first axis, and it may hold several draws in each place."""
    whole = Scheme(draws, atoms, mean.args[0].op is Op.COPIES and 1 < draws == copies and exchangeable(mean))
    if draws > 1 and degree_of(mean) < 2 * draws:
        return min(whole, whole._replace(moved=int(degree_of(mean)) // 2), key=lambda each: each.length)
    return whole


class Outcomes(NamedTuple):
    """Outcome t has the weight `factors[t]` × the product over k of `weights[used[t, k]] ** powers[t, k]`."""

    picks: Array  # the atom of each draw. One past the last atom stands for the mean, whose weight is 1
    factors: Array
    used: Array
    powers: Array = None  # all 1


@functools.lru_cache(maxsize=32)
def outcomes(scheme: Scheme) -> Outcomes:
    draws, atoms, unordered, moved = scheme
    if not scheme.feasible:
        raise LimitError(TOO_MANY)
    if moved is not None:
        return _sparse(draws, atoms, unordered, moved)
    if not unordered:
        picks = _grid(atoms, draws)
        return Outcomes(picks, np.ones(len(picks)), picks)
    picks = np.array(list(itertools.combinations_with_replacement(range(atoms), draws)))
    counts = np.stack([(picks == k).sum(axis=1) for k in range(atoms)], axis=1)
    factorial = functools.cache(math.factorial)
    orders = [float(factorial(draws) // math.prod(map(factorial, row))) for row in counts.tolist()]
    return Outcomes(picks, np.array(orders), np.tile(np.arange(atoms), (len(picks), 1)), counts)


def _grid(atoms: int, draws: int) -> Array:
    return np.arange(atoms**draws)[:, None] // atoms ** np.arange(draws) % atoms


def _sparse(draws: int, atoms: int, unordered: bool, moved: int) -> Outcomes:
    """Inclusion and exclusion over the sets of draws that leave their means."""
    parts = []
    for k in range(moved + 1):
        sets = np.array([range(k)] if unordered else list(itertools.combinations(range(draws), k)), dtype=int)
        chosen, places = np.tile(_grid(atoms, k), (len(sets), 1)), np.repeat(sets, atoms**k, axis=0)
        picks, used = np.full((len(chosen), draws), atoms), np.full((len(chosen), moved), atoms)
        np.put_along_axis(picks, places, chosen, axis=1)
        used[:, :k] = chosen
        factor = (-1) ** (moved - k) * math.comb(draws - k - 1, moved - k) * (math.comb(draws, k) if unordered else 1)
        parts.append((picks, np.full(len(picks), float(factor)), used))
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))
