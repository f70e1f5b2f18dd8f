"""The normal form of matrix words: polynomials in matrices that do not commute.

A letter is a matrix, and its negative is the transpose. A word is their product, and the empty word the identity.
A vector is a column and a scalar is 1 × 1. A product that is 1 × 1 commutes with all, so it joins the coefficient.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op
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
    """A matrix of this shape, as a coefficient for each word."""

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
        self.length, self.budget = length, Budget(work, "the products of matrices are too large to multiply out")
        self.ring = Coefficients()  # each unknown is the trace of the word that is its key
        self.numbers: dict[Hashable, int] = {}
        self.letters: dict[int, Letter] = {}
        self.cancelling: dict[tuple[int, int], int] = {}  # pairs whose product is 0, or 1 for the identity
        self.equations: dict[Hashable, Poly] = {}  # that the letters obey: each is 0
        self.invertible: list[tuple[Poly, Poly]] = []  # matrices with their inverses
        self.applications: dict[int, tuple[Hashable, Sequence[Poly]]] = {}  # by letter: a function and its operands
        self.determinants = False  # whether any has been met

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
        """The normal form of a sum of words, each with its coefficient."""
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
        """The word as a multiple of one with no scalar in it, no pair that cancels, and its diagonal letters sorted."""
        self.budget.spend(1 + len(word) // 4)
        letters, out = self.letters, list[int]()
        scale: Number = 1
        for x in word:
            if out and (out[-1], x) in self.cancelling:
                if not self.cancelling[out.pop(), x]:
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
        if (word[-1], word[0]) in self.cancelling:
            return self.cancelling[word[-1], word[0]] * self.trace_of(word[1:-1], self.letters[word[0]].columns)
        return self.ring.symbol(min(w[k:] + w[:k] for w in (word, self.flipped(word)) for k in range(len(w))))

    def trace(self, p: Poly) -> Poly:
        return scalar(sum(c * self.trace_of(word, p.rows) for word, c in p.terms.items()))

    def equate(self, left: Poly, right: Poly) -> None:
        if (zero := plus(left, right, -1)).terms:
            self.equations.setdefault(zero.key, zero)

    def applied(self, function: Hashable, operands: Sequence[Poly], about: Letter) -> int:
        """The letter for a function's value, which is the same for equal operands."""
        x = self.letter((function, *(p.key for p in operands)), about)
        self.applications.setdefault(x, ((function, *about[:2], *(p[:2] for p in operands)), operands))
        return x

    def column_of_ones(self, n: Node) -> Word:
        if n is ONE:
            return ()
        known, x = len(self.numbers), self.letter("ones", Letter(n, ONE, frozenset()))
        if x > known:
            self.equate(self.poly([-x, x]), scalar(self.length(n)))
        return (x,)

    def ones(self, rows: Node, columns: Node) -> Poly:
        return Poly(rows, columns, {self.column_of_ones(rows) + self.flipped(self.column_of_ones(columns)): 1})

    def placement(self, n: Node, offset: Node, width: Node) -> Poly:
        """The n × width matrix with 1 at (offset + j, j), and 0 elsewhere. With width 1 it is a unit vector."""
        if offset is ZERO and width is n:
            return identity(n)
        return self.poly([self.letter(("placement", offset), Letter(n, width, offset.loose))])

    def joined(self, parts: Sequence[Poly]) -> Poly:
        """Matrices one under another. Their placements are the columns of an identity, cut into blocks."""
        *offsets, n = itertools.accumulate(
            (part.rows for part in parts), lambda a, b: dimension(make(Op.ADD, a, b)), initial=ZERO
        )
        places = [self.placement(n, offset, part.rows) for offset, part in zip(offsets, parts, strict=True)]
        words = [word for place in places for word in place.terms]
        if len(set(words)) == len(parts) and all(words):
            self.cancelling |= {(-x, y): int(x == y) for (x,) in words for (y,) in words}
            self.equate(self.combine(n, n, [((x, -x), 1) for (x,) in words]), identity(n))
        return functools.reduce(plus, map(self.times, places, parts), Poly(n, parts[0].columns, {}))

    def mask(self, p: Poly, loose: frozenset[int]) -> Poly:
        """1 where an entry is positive, else 0. For a column it is a diagonal letter times the column of ones."""
        if p.columns is not ONE or p.rows is ONE:
            return self.poly([self.applied("mask", [p], Letter(p.rows, p.columns, loose))])
        x = self.applied("mask", [p], Letter(p.rows, p.rows, loose, diagonal=True, mask=True))
        return self.poly([x, *self.column_of_ones(p.rows)])

    def hadamard(self, columns: Sequence[Word], n: Node, keep: int) -> tuple[Word, list[Word]]:
        """The entrywise product of columns, as a diagonal word times the entrywise product of `keep` columns."""
        diagonal: list[int] = []
        tails, ones = [], self.column_of_ones(n)
        for column in columns:
            head = tuple(itertools.takewhile(lambda x: self.letters[x].diagonal, column))
            diagonal += head
            tails += [column[len(head) :]] if column[len(head) :] != ones else []
        tails = [*sorted(tails), *[ones] * (keep - len(tails))]
        for tail in tails[keep:]:
            diagonal.append(self.letter(("diag", tail), Letter(n, n, self.loose(tail), diagonal=True)))
            self.equate(self.poly((diagonal[-1], *ones)), self.combine(n, ONE, [(tail, 1)]))
        return tuple(diagonal), tails[:keep]

    def diagonal(self, column: Poly) -> Poly:
        n = column.rows
        return self.combine(n, n, ((self.hadamard([word], n, 0)[0], c) for word, c in column.terms.items()))

    def entrywise(self, p: Poly, q: Poly) -> Poly | None:
        """The entrywise product of two columns, or of a matrix and a multiple of the matrix of ones."""
        for a, b in ((p, q), (q, p)):
            if a.terms.keys() <= self.ones(p.rows, p.columns).terms.keys():
                return scaled(b, sum(a.terms.values()))
        if p.columns is not ONE:
            return None
        pairs = ((self.hadamard([v, w], p.rows, 1), a * b) for v, a in p.terms.items() for w, b in q.terms.items())
        return self.combine(p.rows, ONE, ((diagonal + tail, c) for (diagonal, [tail]), c in pairs))

    def summed(self, p: Poly, i: Node, n: Node) -> Poly | None:
        """The sum over i = 0..n-1, if the index occurs only in the unit vector e_i."""
        if n is ONE:
            return None
        [(e,)] = self.placement(n, i, ONE).terms
        level, ring = i.data.level, self.ring
        moving = {x.position: word for word, x in ring.unknowns.items() if level in self.loose(word)}  # type: ignore[arg-type]
        terms: list[tuple[Word, Number]] = []
        for word, c in p.terms.items():
            top, bottom = ring.parts(c)
            if any(bottom.degrees()[k] > 0 for k in moving):
                return None
            for powers, a in top.terms():
                factors = [moving[k] for k in moving for _ in range(powers[k])]
                fixed = [0 if k in moving else power for k, power in enumerate(powers)]
                if (total := self._contracted(word, factors, e, level)) is None:  # type: ignore[arg-type]
                    return None
                terms.append((total[0], total[1] * ring.ratio(ring.context.term(a, fixed), bottom)))
        return self.combine(p.rows, p.columns, terms)

    def _contracted(self, word: Word, traces: list[Word], e: int, level: int) -> tuple[Word, Number] | None:
        """Σ_i (a·e_i) (b·e_i) ... L e_i e_iᵀ R is L diag(a * b * ...) R, and likewise with e_i once or not at all."""
        n = self.letters[e].rows
        if any(level in self.letters[x].loose and abs(x) != e for w in (word, *traces) for x in w):
            return None
        columns, diagonals = list[Word](), list[Word]()
        for trace in traces:
            cycle = trace if -e in trace else self.flipped(trace)
            rest = cycle[cycle.index(-e) + 1 :] + cycle[: cycle.index(-e)]
            (diagonals if e in rest else columns).append(rest)
        if any(e in map(abs, w) for w in [*columns, *(w[:-1] for w in diagonals)]) or diagonals[1:]:
            return None
        at = [k for k, x in enumerate(word) if abs(x) == e]
        if diagonals:  # e_iᵀ W e_i
            return None if at else (word, self.trace_of_word(diagonals[0][:-1] + self.hadamard(columns, n, 0)[0], n))
        diagonal, tails = self.hadamard(columns, n, 2 - min(len(at), 2))
        match [word[k] // e for k in at]:
            case []:
                return word, self.trace_of_word(self.flipped(tails[0]) + diagonal + tails[1], ONE)
            case [1]:
                return word[: at[0]] + diagonal + tails[0] + word[at[0] + 1 :], 1
            case [-1]:
                return word[: at[0]] + self.flipped(tails[0]) + diagonal + word[at[0] + 1 :], 1
            case [1, -1] if at[1] == at[0] + 1:
                return word[: at[0]] + diagonal + word[at[1] + 1 :], 1
        return None

    def trace_of_word(self, word: Word, n: Node) -> Number:
        return self.trace(self.combine(n, n, [(word, 1)])).terms.get((), 0)

    def determinant(self, p: Poly, loose: frozenset[int]) -> Poly:
        """It is multiplicative over square letters, and the same for the transpose."""
        self.determinants = True
        if p.is_scalar:
            return p
        factors = [p]
        if [*map(str, p.terms.values())] == ["1"]:
            [word] = p.terms
            if all(self.letters[x].columns is self.letters[x].rows for x in word):
                factors = [self.poly([x]) for x in word]
        factors = [max(f, self.transpose(f), key=lambda side: sorted(side.terms)) for f in factors]
        return self.times(scalar(1), *(self.poly([self.applied("det", [f], Letter(ONE, ONE, loose))]) for f in factors))
