"""Letters with a meaning of their own: ones, placements, diagonal matrices, masks and determinants."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Sequence

from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.node import Node, Op
from lemmata.symbolic.kernel.algebra.words import Alphabet, Letter, Poly, Word, identity, plus, scalar, scaled
from lemmata.symbolic.kernel.evaluate.numbers import Number


class Letters(Alphabet):
    def __init__(self, length: Callable[[Node], Number], work: int) -> None:
        super().__init__(length, work)
        self.equations: dict[Hashable, Poly] = {}  # each is 0
        self.invertible: list[tuple[Poly, Poly]] = []  # matrices with their inverses
        self.applications: dict[int, tuple[Hashable, Sequence[Poly]]] = {}  # by letter: a function and its operands
        self.columns_of_ones: set[int] = set()
        self.determinants = False  # whether any has been met

    def note(self, zero: Poly) -> None:
        if zero.terms:
            self.equations.setdefault(zero.key, zero)

    def applied(self, function: Hashable, operands: Sequence[Poly], about: Letter) -> int:
        """The letter for a function's value, which is the same for equal operands."""
        x = self.letter((function, *(p.key for p in operands)), about)
        self.applications.setdefault(x, ((function, *about[:2], *(p[:2] for p in operands)), operands))
        return x

    def column_of_ones(self, n: Node) -> Word:
        if n is ONE:
            return ()
        x = self.letter("ones", Letter(n, ONE, frozenset()))
        if x not in self.columns_of_ones:
            self.columns_of_ones.add(x)
            self.note(plus(self.poly([-x, x]), scalar(self.length(n)), -1))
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
            self.meetings |= {(-x, y): int(x == y) for (x,) in words for (y,) in words}
            self.note(self.combine(n, n, [((), -1), *(((x, -x), 1) for (x,) in words)]))
        total = Poly(n, parts[0].columns, {})
        for place, part in zip(places, parts, strict=True):
            total = plus(total, self.times(place, part))
        return total

    def mask(self, p: Poly, loose: frozenset[int]) -> Poly:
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
            self.note(self.combine(n, ONE, [((diagonal[-1], *ones), 1), (tail, -1)]))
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
