"""Finds weights, as formulas in the parameters, with which inequalities add up to a claim and leave a sum of squares.

It solves the program at a few samples and keeps the inequalities that are needed. The equations that the weights must
meet are solved exactly. What freedom is left goes to guesses, each of which must keep every sample solvable.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy.linalg

from lemmata.language.core.limits import Budget
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, divide
from lemmata.symbolic.tactics.convexity.weights import parameters
from lemmata.symbolic.tactics.convexity.weights.formulas import factors_of, formulas
from lemmata.symbolic.tactics.convexity.weights.program import Columns, Monomial, Samples, evaluated
from lemmata.symbolic.tactics.convexity.weights.systems import System, support
from lemmata.symbolic.tactics.semidefinite import Floats

SAMPLES, ROUNDS, MOST_MISSES = 5, 5, 2
FEW = 3  # the side of a Gram matrix up to which its entries are guessed before its null space
SMALL = 9  # the side of a Gram matrix up to which its entries are guessed to be 0
Row = list[Number]  # a coefficient for each unknown, and a constant


class Square(NamedTuple):
    weight: Number
    root: dict[int, Number]  # a coefficient for each side of the Gram matrix


class Weights(NamedTuple):
    of_columns: dict[int, Number]
    squares: list[Square]


class WeightSearch:
    """`signed` says which weights may not be negative. `hints` has numbers whose factors the weights may share."""

    def __init__(
        self, forms: Forms, columns: Columns, signed: Sequence[bool], costs: Floats, samples: Samples, budget: Budget
    ) -> None:
        self.forms, self.columns, self.signed, self.costs = forms, columns, signed, costs
        self.samples, self.budget = samples, budget
        self.working = list(range(min(SAMPLES, parameters.count(samples))))
        self.solvable = False  # at every sample that was tried

    def systems(self, columns: Columns, signed: Sequence[bool]) -> list[System]:
        blocks = columns.blocks(parameters.rows(self.samples, self.working))
        return [System.of([block], signed, self.budget) for block in blocks]

    def run(self, hints: Sequence[Number]) -> Weights | None:
        costs, misses = self.costs, 0
        for _ in range(ROUNDS):
            absolute = [k for k, signed in enumerate(self.signed) if not signed]
            kept = support(self.systems(self.columns, self.signed), costs, absolute)
            self.solvable = kept is not None
            if kept is None:
                return None
            columns, signed = Columns([self.columns.columns[k] for k in (*kept, -1)]), [self.signed[k] for k in kept]
            family = Family(self, columns, self.systems(columns, signed))
            squares = family.squares() if family.settle(hints, misses % 2 == (len(columns.sides) <= FEW)) else None
            if squares is not None:
                weights = [row[-1] for row in family.rows[:-1]]
                signs = [family.value(()), *itertools.compress(weights, signed), *(weight for weight, _ in squares)]
                with np.errstate(all="ignore"):
                    worst = np.nan_to_num([evaluated(x, self.samples) for x in signs]).min(axis=0)
                if worst.min() > -1e-9:
                    return Weights({k: x for k, x in zip(kept, weights, strict=True) if not family.is_zero(x)}, squares)
                if worst.argmin() not in self.working:
                    self.working.insert(0, int(worst.argmin()))
                    continue
            # The guesses were wrong, and no sample shows why: try them in another order, and other inequalities.
            if (misses := misses + 1) > MOST_MISSES:
                return None
            costs = 1 / costs
        return None


class Family:
    """The weights that are still possible: `rows` gives each, and last the number 1, in the free unknowns and 1."""

    def __init__(self, search: WeightSearch, columns: Columns, systems: Sequence[System]) -> None:
        self.search, self.columns, self.original = search, columns, systems
        self.samples = parameters.rows(search.samples, search.working)
        count, self.faced = len(columns.columns), False
        self.rows: list[Row] = [[int(i == j) for j in range(count)] for i in range(count)]

    @property
    def freedom(self) -> int:
        return len(self.rows[0]) - 1

    def is_zero(self, x: Number) -> bool:
        """Also where only an equation among the parameters makes it so."""
        if not isinstance(x, Ratio):
            return not x
        top = self.search.forms.ring.ratio(x.top, self.search.forms.ring.one)
        return len(x.top) > 1 and not evaluated(top, self.search.samples).any()

    def entry(self, monomial: Monomial) -> Row:
        shares = [(c, row) for c, row in zip(self.columns.entry(monomial), self.rows, strict=True) if c != 0]
        totals = (sum(c * row[k] for c, row in shares if row[k] != 0) for k in range(self.freedom + 1))
        return [0 if self.is_zero(total) else total for total in totals]

    def value(self, monomial: Monomial) -> Number:
        return self.entry(monomial)[-1]

    def impose(self, *zeros: Row) -> None:
        pending = list(zeros)
        while pending:
            zero = pending.pop(0)
            if options := [k for k, c in enumerate(zero[:-1]) if not self.is_zero(c)]:
                k = min(options, key=lambda k: _complexity(zero[k]))
                ratios = [divide(c, zero[k]) if c != 0 else 0 for c in zero]
                self.rows, pending = ([_eliminated(row, k, ratios) for row in rows] for rows in (self.rows, pending))

    def numbers(self, rows: Sequence[Row]) -> Floats:
        """One matrix for each sample."""
        with np.errstate(all="ignore"):
            return np.moveaxis(np.array([[evaluated(c, self.samples) for c in row] for row in rows]), -1, 0)

    def systems(self) -> list[tuple[int, System]]:
        """Those of the samples at which no weight has a pole."""
        changes = enumerate(self.numbers(self.rows))
        return [(k, self.original[k].mixed(change)) for k, change in changes if np.isfinite(change).all()]

    def settle(self, hints: Sequence[Number], null_space_first: bool) -> bool:
        """Use up all freedom, if guesses can."""
        sides = self.columns.sides
        for monomial in self.columns.linear:
            self.impose(self.entry(monomial))
        pairs = [*zip(sides, sides, strict=True), *(itertools.combinations(sides, 2) if len(sides) <= SMALL else ())]
        guesses, emptied = [*pairs, ()], set[int]()
        while self.freedom:
            empty = [k for k in sides if k not in emptied and all(c == 0 for c in self.entry((k, k)))]
            for k, other in itertools.product(empty, sides):
                self.impose(self.entry((k, other)))
            emptied.update(empty)
            if self.freedom and not empty:
                systems = self.systems()
                zeros = ([self.entry(guesses.pop(0))] for _ in range(len(guesses)))
                single = ([row] for row in itertools.chain(self._roots(), self._fitted(systems, hints)))
                null_space = self._annihilated(systems, hints)
                tried = itertools.chain(null_space if null_space_first else (), zeros, null_space, single)
                if not (rows := next((each for each in tried if self._keeps(systems, each)), None)):
                    return False
                self.impose(*rows)
        return True

    def _keeps(self, systems: Sequence[tuple[int, System]], zeros: Sequence[Row]) -> bool:
        if all(c == 0 for zero in zeros for c in zero[:-1]):
            return False
        rows = self.numbers(zeros)
        return all(system.requiring(rows[k]).feasible() for k, system in systems if np.isfinite(rows[k]).all())

    def _factors(self, hints: Sequence[Number]) -> list[Number]:
        known = [*hints, *(c for row in self.rows for c in row), *(c for x in self.columns.columns for c in x.values())]
        return factors_of(self.search.forms, known, self.search.samples)

    def _annihilated(self, systems: Sequence[tuple[int, System]], hints: Sequence[Number]) -> Iterator[list[Row]]:
        """A tight bound leaves a singular Gram matrix. That it annihilates the worst cases is linear in the weights."""
        if self.faced:
            return
        self.faced, sides = True, self.columns.sides
        bases = [system.null_vectors() for _, system in systems]
        spans = [basis for basis in bases if basis is not None]
        if len(spans) < len(bases) or len({len(span) for span in spans}) != 1 or not len(spans[0]):
            return
        pivots = np.sort(scipy.linalg.qr(spans[0], pivoting=True)[2][: len(spans[0])])
        reduced = np.array([np.linalg.lstsq(span[:, pivots], span)[0] for span in spans])
        factors, samples = self._factors(hints), parameters.rows(self.samples, [k for k, _ in systems])
        rows = []
        for vector in np.moveaxis(reduced, 0, -1):
            entries = [_nearest(entry, factors, samples) for entry in vector]
            if all(entry is not None for entry in entries):
                for a in sides:
                    parts = [
                        [c * x * (2 if a == b else 1) for c in self.entry((a, b))]
                        for b, x in zip(sides, entries, strict=True)
                        if x != 0
                    ]
                    rows.append([*map(sum, zip(*parts, strict=True))])
        yield rows

    def _fitted(self, systems: Sequence[tuple[int, System]], hints: Sequence[Number]) -> Iterator[Row]:
        """That a weight is some formula."""
        factors, samples = self._factors(hints), parameters.rows(self.samples, [k for k, _ in systems])
        for row in {str(row): row for row in self.rows if any(c != 0 for c in row[:-1])}.values():
            numbers = self.numbers([row])
            intervals = [system.extent(numbers[k, 0]) for k, system in systems]
            if all(intervals):
                for formula in itertools.islice(formulas(np.array(intervals), factors, samples), 3):
                    yield [*row[:-1], row[-1] - formula]

    def _roots(self) -> Iterator[Row]:
        """With one unknown left: the values at which a pivot of the Gram matrix, or a weight, vanishes."""
        if self.freedom > 1 or len(self.columns.sides) > SMALL // 2 + 1:
            return
        forms = self.search.forms
        s = forms.ring.unknown("the last weight")[0]
        gram = self._gram(lambda row: row[0] * s + row[1])
        pivots = [pivot for pivot, _ in _completed(gram, lambda x: not isinstance(x, Ratio) and not x) or ()]
        for pivot in (each for each in reversed(pivots) if isinstance(each, Ratio)):
            for factor, _ in sorted(pivot.top.factor()[1], key=lambda each: -each[1]):
                parts = forms.split(forms.ring.ratio(factor, forms.ring.one), [s.position])
                if set(parts) | {()} == {(), (s.position,)}:
                    yield [parts[s.position,], parts.get((), 0)]

    def _gram(self, of_row: Callable[[Row], Number]) -> dict[int, dict[int, Number]]:
        sides = self.columns.sides
        gram: dict[int, dict[int, Number]] = {k: {} for k in sides}
        for a, b in itertools.combinations_with_replacement(sides, 2):
            gram[a][b] = gram[b][a] = divide(of_row(self.entry((a, b))), 1 if a == b else 2)
        return gram

    def squares(self) -> list[Square] | None:
        found = _completed(self._gram(lambda row: row[-1]), self.is_zero)
        return found and [_cleared(square) for square in found]


def _eliminated(row: Row, k: int, ratios: Row) -> Row:
    full = [c - row[k] * ratio for c, ratio in zip(row, ratios, strict=True)] if row[k] != 0 else row
    return full[:k] + full[k + 1 :]


def _nearest(values: Floats, factors: Sequence[Number], samples: Samples) -> Number | None:
    if abs(values).max() < 1e-4:
        return 0
    tried = (formulas(np.outer(values, [1 - error, 1 + error]), factors, samples) for error in (1e-4, 2e-3))
    return next(itertools.chain.from_iterable(tried), None)


def _complexity(x: Number) -> tuple[int, int]:
    return (len(x.top), int(x.top.total_degree())) if isinstance(x, Ratio) else (0, 0)


def _completed(gram: dict[int, dict[int, Number]], is_zero: Callable[[Number], bool]) -> list[Square] | None:
    """Complete the squares, the simplest pivot first. None if a row is left whose diagonal entry is 0."""
    squares = []
    while options := [k for k in gram if not is_zero(gram[k][k])]:
        k = min(options, key=lambda k: _complexity(gram[k][k]))
        row = gram.pop(k)
        root = {j: divide(c, row[k]) for j, c in row.items() if not is_zero(c)}
        squares.append(Square(row[k], root))
        gram = {
            i: {j: c - row[i] * root[j] if i in root and j in root else c for j, c in gram[i].items() if j != k}
            for i in gram
        }
    return squares if all(is_zero(c) for row in gram.values() for c in row.values()) else None


def _cleared(square: Square) -> Square:
    """The same, with no denominator inside the square."""
    weight, root = square
    while bottoms := [c for c in root.values() if isinstance(c, Ratio) and not c.bottom.is_one()]:
        scale = bottoms[0].ring.ratio(bottoms[0].bottom, bottoms[0].ring.one)
        weight, root = divide(weight, scale * scale), {k: c * scale for k, c in root.items()}
    return Square(weight, root)
