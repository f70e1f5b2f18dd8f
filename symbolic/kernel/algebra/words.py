"""Polynomials in matrices that do not commute.

A letter is a matrix, and its negative is the transpose. A word is their product, and the empty word the identity.
A vector is a column and a scalar is 1 × 1. A product that is 1 × 1 commutes with all, so it joins the coefficient.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from lemmata.language.core.construct import ONE
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node
from lemmata.symbolic.kernel.algebra.coefficients import Coefficients, add_to, is_zero
from lemmata.symbolic.kernel.evaluate.numbers import Number

Word = tuple[int, ...]


class Letter(NamedTuple):
    rows: Node
    columns: Node
    loose: frozenset[int]  # at least the indices that it depends on
    diagonal: bool = False
    mask: bool = False  # diagonal, of zeros and ones


class Poly(NamedTuple):
    rows: Node
    columns: Node
    terms: dict[Word, Number]

    @property
    def is_scalar(self) -> bool:
        return self.rows is ONE and self.columns is ONE

    @property
    def key(self) -> Hashable:
        """Equal keys mean equal matrices."""
        return self.rows, self.columns, frozenset((word, str(c)) for word, c in self.terms.items())


def scalar(c: Number) -> Poly:
    return Poly(ONE, ONE, add_to({}, [((), c)]))


def identity(n: Node) -> Poly:
    return Poly(n, n, {(): 1})


def plus(p: Poly, q: Poly, scale: Number = 1) -> Poly:
    """p + scale q, of one shape."""
    return p._replace(terms=add_to(dict(p.terms), ((word, scale * c) for word, c in q.terms.items())))


def scaled(p: Poly, c: Number) -> Poly:
    return plus(p._replace(terms={}), p, c)


class Alphabet:
    """The letters of one goal. `length` gives a dimension as a coefficient, and `work` bounds the products."""

    def __init__(self, length: Callable[[Node], Number], work: int) -> None:
        self.length, self.work = length, work
        self.ring = Coefficients()  # each unknown is the trace of the word that is its key
        self.numbers: dict[Hashable, int] = {}
        self.letters: dict[int, Letter] = {}
        self.meetings: dict[tuple[int, int], int] = {}  # pairs whose product is 0 or the identity

    def letter(self, key: Hashable, about: Letter) -> int:
        key = key, about.rows, about.columns
        if key not in self.numbers:
            x = self.numbers[key] = len(self.numbers) + 1
            self.letters[x] = about._replace(loose=about.loose | about.rows.loose | about.columns.loose)
            self.letters[-x] = self.letters[x]._replace(rows=about.columns, columns=about.rows)
        return self.numbers[key]

    def loose(self, word: Iterable[int]) -> frozenset[int]:
        return frozenset().union(*(self.letters[x].loose for x in word))

    def poly(self, word: Sequence[int]) -> Poly:
        """A word that is not empty."""
        return self.combine(self.letters[word[0]].rows, self.letters[word[-1]].columns, [(word, 1)])

    def combine(self, rows: Node, columns: Node, terms: Iterable[tuple[Sequence[int], Number]]) -> Poly:
        normal = ((self.normal(word), c) for word, c in terms)
        if rows is ONE and columns is ONE:  # a word is left only where a dimension is 1 by hypothesis
            normal = ((((), d * self.trace_of(word, ONE) if word else d), c) for (word, d), c in normal)
        return Poly(rows, columns, add_to({}, ((word, c * d) for (word, d), c in normal if not is_zero(d))))

    def times(self, first: Poly, *others: Poly) -> Poly:
        """The product of matrices that fit, or that are scalars."""
        p = first
        for q in others:
            shape = q if p.is_scalar else p if q.is_scalar else Poly(p.rows, q.columns, {})
            terms = ((v + w, a * b) for v, a in p.terms.items() for w, b in q.terms.items())
            p = self.combine(shape.rows, shape.columns, terms)
        return p

    def flipped(self, word: Word) -> Word:
        """The transpose. Diagonal letters are symmetric, and they commute, so each run of them stays as it is."""
        runs = [(diagonal, list(run)) for diagonal, run in itertools.groupby(word, lambda x: self.letters[x].diagonal)]
        return tuple(x for diagonal, run in runs[::-1] for x in (run if diagonal else [-y for y in run[::-1]]))

    def transpose(self, p: Poly) -> Poly:
        return Poly(p.columns, p.rows, {self.flipped(word): c for word, c in p.terms.items()})

    def normal(self, word: Sequence[int]) -> tuple[Word, Number]:
        """The word as a multiple of one with no scalar in it, no pair that meets, and its diagonal letters sorted."""
        self.work -= 1 + len(word) // 4
        if self.work < 0:
            raise LimitError("the products of matrices are too large to multiply out")
        letters, out = self.letters, list[int]()
        scale: Number = 1
        for x in word:
            if out and (out[-1], x) in self.meetings:
                if not self.meetings[out.pop(), x]:
                    return (), 0
                continue
            start = len(out)
            while letters[x].diagonal and start and letters[out[start - 1]].diagonal:
                start -= 1
            if not (letters[x].mask and x in out[start:]):
                out[start:] = sorted([*out[start:], x])
            if letters[x].columns is ONE:
                start = next((k for k, y in enumerate(out) if letters[y].rows is ONE), len(out))
                if out[start:]:
                    scale, out = scale * self.trace_of(tuple(out[start:]), ONE), out[:start]
        return tuple(out), scale

    def trace_of(self, word: Word, n: Node) -> Number:
        """The trace of an n × n word. It is the same for every rotation, and for the transpose."""
        if not word:
            return self.length(n)
        if (word[-1], word[0]) in self.meetings:
            return self.meetings[word[-1], word[0]] * self.trace_of(word[1:-1], self.letters[word[0]].columns)
        return self.ring.symbol(min(w[k:] + w[:k] for w in (word, self.flipped(word)) for k in range(len(w))))

    def trace(self, p: Poly) -> Poly:
        return scalar(sum(c * self.trace_of(word, p.rows) for word, c in p.terms.items()))
