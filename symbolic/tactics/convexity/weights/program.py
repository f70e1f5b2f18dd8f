"""An inequality and the ones that may imply it, as coefficients that depend on parameters alone."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq_mpoly

from lemmata.language.core.node import Node, Op
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, used
from lemmata.symbolic.tactics.semidefinite import Floats

Samples = Mapping[int, Floats]  # by position: a parameter's value in each sample
Monomial = tuple[int, ...]
CANCELLED = 1e-12  # a sum that is this much smaller than its terms is taken as 0
CONSTANT = -1  # stands for the number 1 among the unknowns of a Gram matrix


def unknowns_of(x: Number) -> set[int]:
    return {*used(x.top), *used(x.bottom)} if isinstance(x, Ratio) else set()


def evaluated(x: Number, samples: Samples) -> Floats:
    count = len(next(iter(samples.values()), [0.0]))

    def of(p: fmpq_mpoly) -> Floats:
        positions, terms = used(p), np.ones((len(p), count))
        for term, (powers, c) in zip(terms, p.terms(), strict=True):
            term *= math.prod((samples[k] ** int(powers[k]) for k in positions if powers[k]), start=float(c))
        total = terms.sum(axis=0)
        return np.where(abs(total) <= CANCELLED * abs(terms).sum(axis=0), 0, total)

    return of(x.top) / of(x.bottom) if isinstance(x, Ratio) else np.full(count, float(x))


class Block(NamedTuple):
    """One sample of a program. Each has a row for each column of the program, which holds that column's share."""

    linear: Floats  # must add up to 0
    slack: Floats  # must add up to at least 0
    gram: Floats  # must add up to a PSD matrix


class Program:
    """Polynomials, split by the unknowns that they have to the second degree, those to the first, and parameters.

    `vectors` has the scalars that count as vectors, as the points of a function of one number do.
    """

    def __init__(self, forms: Forms, polynomials: Sequence[Number], vectors: Iterable[int]) -> None:
        self.forms = forms
        present = set[int]().union(*map(unknowns_of, polynomials))
        below = {k for x in polynomials if isinstance(x, Ratio) for k in used(x.bottom)}
        self.vectors = present & (forms.arrays | (set(vectors) - below))
        self.linear = self._linear(polynomials, present - self.vectors - below)
        self.parameters = present - self.vectors - self.linear

    def _linear(self, polynomials: Sequence[Number], scalars: set[int]) -> set[int]:
        """The most scalars that never multiply a vector or one another. Values of functions are chosen first."""
        clashes: dict[int, set[int]] = {k: set() for k in scalars}
        for top in (x.top for x in polynomials if isinstance(x, Ratio)):
            positions = used(top)
            for powers in top.monoms() if not scalars.isdisjoint(positions) else ():
                factors = [k for k in positions if powers[k]]
                for k in scalars.intersection(factors):
                    clashes[k].update(other for other in factors if other != k or powers[k] > 1)
        nodes, chosen = self.forms.nodes, set[int]()
        inside = {k for node in nodes.values() if node.op.entrywise for arg in node.args for k in self._under(arg)}
        ranked = sorted(scalars - inside, key=lambda k: (nodes[k].op is not Op.CALL, nodes[k].op is Op.VAR, -k))
        for k in (k for k in ranked if nodes[k].op is not Op.SIZE and not nodes[k].op.entrywise):
            if k not in clashes[k] and clashes[k].isdisjoint(chosen | self.vectors):
                chosen.add(k)
        return chosen

    def _under(self, node: Node) -> set[int]:
        return set() if node.shape else unknowns_of(self.forms.read(node))

    def coefficients(self, x: Number) -> dict[Monomial, Number] | None:
        """None if it has a term of too high a degree."""
        if x is None:
            return None
        parts = self.forms.split(x, self.vectors | self.linear)
        if any(len(m) > 2 or (len(m) == 2 and not self.vectors.issuperset(m)) for m in parts):
            return None
        return {(*m, CONSTANT) if len(m) == 1 and m[0] in self.vectors else m: c for m, c in parts.items()}

    def is_constraint(self, x: Number) -> bool:
        return (self.vectors | self.linear).isdisjoint(unknowns_of(x))


class Columns:
    """Polynomials whose weighted sum is to be a sum of squares, plus a number that is not negative."""

    def __init__(self, columns: Sequence[dict[Monomial, Number]]) -> None:
        monomials = {m: None for column in columns for m in column}
        self.sides = sorted({k for m in monomials if len(m) == 2 for k in m}, reverse=True)
        self.linear = [m for m in monomials if len(m) == 1]
        # With the number 1 among the sides, the constant belongs to the Gram matrix.
        corner = (CONSTANT, CONSTANT) if CONSTANT in self.sides else ()
        self.columns = [{m or corner: c for m, c in column.items()} for column in columns]

    def entry(self, monomial: Monomial) -> list[Number]:
        """Its coefficient in each column."""
        return [column.get(monomial, column.get(monomial[::-1], 0)) for column in self.columns]

    def blocks(self, samples: Samples) -> list[Block]:
        count, side = len(next(iter(samples.values()), [0.0])), len(self.sides)
        linear, slack = np.zeros((count, len(self.columns), len(self.linear))), np.zeros((count, len(self.columns)))
        gram = np.zeros((count, len(self.columns), side, side))
        place: dict[object, int] = {k: i for i, k in enumerate(self.sides)}
        place |= {m: i for i, m in enumerate(self.linear)}
        known: dict[str, Floats] = {}
        for k, column in enumerate(self.columns):
            for m, c in column.items():
                if (name := str(c)) not in known:
                    known[name] = evaluated(c, samples)
                if len(m) == 2:
                    gram[:, k, place[m[0]], place[m[1]]] += known[name] / 2
                    gram[:, k, place[m[1]], place[m[0]]] += known[name] / 2
                elif m:
                    linear[:, k, place[m]] = known[name]
                else:
                    slack[:, k] = known[name]
        return [Block(*parts) for parts in zip(linear, slack, gram, strict=True)]
