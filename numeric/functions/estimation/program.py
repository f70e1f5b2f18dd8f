"""One case of failure as a semidefinite program, in the Gram matrix of the vectors and in the functions' values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lemmata.numeric.functions.estimation import classes
from lemmata.numeric.functions.estimation.failures import Case, Inequality
from lemmata.numeric.functions.estimation.model import Model, Oracle, Vector
from lemmata.numeric.functions.estimation.polynomials import collected, combination, invariant, terms
from lemmata.symbolic.kernel.evaluate.numbers import Number, Undecided
from lemmata.symbolic.tactics.semidefinite import Floats, minimise

NOISE = 3e-8  # a smaller violation is the solver's error
FARTHEST = (4, 4096)  # bounds on the mean squared length of the vectors, relative to the constants of the claim
PLAIN_UNITS = 1.3  # powers of 10 that the solver takes without a change of units
RATIOS = 8  # steps towards the largest ratio
TANGENTS = 4  # how often a norm that must be small is linearised afresh


class Optimum(NamedTuple):
    margin: float
    gram: Floats
    scalars: Floats
    multipliers: Floats


class Program:
    """Each row, times the features, is at least 0.

    The features are the Gram matrix, the scalars, 1, and the root of the product of each pair of `radicands`.
    """

    def __init__(self, model: Model, case: Case, steepest: int = 0) -> None:
        """With `steepest`, each function is confined to a class that a table can stand for."""
        self.model, self.steepest = model, steepest
        self.squares: list[tuple[Number, Number]] = []
        self.vectors = sorted({k for vector in self._mentioned(case) for k in vector})
        self.scalars = list(range(1, model.count + 1))
        self.width = len(self.vectors) ** 2 + len(self.scalars) + 1
        sides = [[self._parts(side) for side in self._squared(each)] for each in case]
        self.powers = [2 if self._squared(each) != each[:2] else 1 for each in case]
        self.sides = np.array([[self._row(*side) for side in pair] for pair in sides]).reshape(len(case), 2, self._all)
        radicands = np.array([[self._row(a, {}), self._row(b, {})] for a, b in self.squares]).reshape(-1, 2, self._all)
        self.radicands = radicands[:, :, : self.width]
        imposed = [rows for f in model.oracles.values() for rows in self._imposed(f)]
        rows = np.vstack([self.sides[:, 0] - self.sides[:, 1], *imposed])
        flags = np.zeros((len(rows), 2), dtype=bool)
        flags[: len(case)] = np.reshape([each[2:] for each in case], (-1, 2))
        kept = (np.abs(rows).max(axis=1, initial=0) > 1e-13) | flags.any(axis=1)
        self.rows, (self.strict, self.violated) = rows[kept], flags[kept].T
        self.goals = np.flatnonzero(flags[: len(case), 1])
        self._drop_symmetries()
        self.units = self._change_units()  # a power of 10 for each vector, and then for each scalar
        self.rows /= np.maximum(np.abs(self.rows).max(axis=1, keepdims=True), 1e-100)
        self.homogeneous = not self.rows[:, self.width - 1].any() and not self.radicands[:, :, -1].any()
        constants = np.abs(self.rows[:, self.width - 1]) / np.abs(self.rows[:, : self.width - 1]).max(1, initial=1e-6)
        self.reach = 1.0 if self.homogeneous else float(constants[constants < 1e5].max(initial=1))
        self.work = 0.0  # in nominal seconds

    @property
    def _all(self) -> int:
        return self.width + len(self.squares)

    def _mentioned(self, case: Case) -> Iterator[Iterable[int]]:
        model = self.model
        rows = [row for f in model.oracles.values() for row in f.rows]
        yield from (combination(vector) for row in rows for vector in row[:2])
        sides = [side for each in case for side in each[:2]]
        for x in (*sides, *(row.value for row in rows), *map(model.reduced, model.roots.values())):
            yield (each.number for monomial in terms(x) for each in monomial if each.coordinate is not None)

    def _squared(self, inequality: Inequality) -> tuple[Number, Number]:
        """A multiple of one norm, against another or a number, is compared by the squares."""
        found = terms(inequality.larger - inequality.smaller)
        if len(found) != 2 or not all(len(m) < 2 and all(each in self.model.roots for each in m) for m in found):
            return inequality[:2]
        larger, smaller = (collected((m, c) for m, c in found.items() if c * sign > 0) for sign in (1, -1))
        return (larger * larger, smaller * smaller) if larger != 0 and smaller != 0 else inequality[:2]

    def _parts(self, x: Number) -> tuple[Number, dict[int, float]]:
        """What is left of a polynomial without its roots, and the coefficient of each of those."""
        rest, roots = [], {}
        for monomial, c in terms(x).items():
            squares = [self.model.reduced(self.model.roots[each]) for each in monomial if each in self.model.roots]
            if not squares:
                rest.append((monomial, c))
            elif len(squares) < len(monomial):
                raise Undecided("a norm is multiplied by an unknown")
            elif len(squares) == 2 and squares[0] == squares[1]:
                rest += terms(squares[0] * c).items()
            else:
                pair = (squares[0], [*squares, 1][1])
                self.squares += [pair] * (pair not in self.squares)
                roots[self.squares.index(pair)] = float(c)
        return collected(rest), roots

    def _row(self, x: Number, roots: dict[int, float]) -> Floats:
        if any(each in self.model.roots or each in self.model.maxima for monomial in terms(x) for each in monomial):
            raise Undecided("a root or a maximum is inside another")
        side, row = len(self.vectors), np.zeros(self._all)
        for key, c in invariant(x, self.model.dimension).items():
            if len(key) == 2:
                i, j = map(self.vectors.index, key)
                row[i * side + j] += float(c) / 2
                row[j * side + i] += float(c) / 2
            else:
                row[side**2 + key[0] - 1 if key else self.width - 1] = float(c)
        row[[self.width + k for k in roots]] = list(roots.values())
        return row

    def _coefficients(self, vectors: list[Vector]) -> Floats:
        found = [[float(each.get(k, 0)) for k in self.vectors] for each in map(combination, vectors)]
        return np.array(found).reshape(len(vectors), len(self.vectors))

    def _imposed(self, f: Oracle) -> Iterator[Floats]:
        def padded(forms: Floats) -> Floats:
            rows = np.zeros((len(forms), self._all))
            rows[:, : len(self.vectors) ** 2] = forms.reshape(len(forms), len(self.vectors) ** 2)
            return rows

        x, g = self._coefficients([row.x for row in f.rows]), self._coefficients([row.slope for row in f.rows])
        values = np.array([self._row(row.value, {}) for row in f.rows]).reshape(len(f.rows), self._all)
        for curvature in [classes.tabulated(f, self.steepest)] if self.steepest and not f.is_set else classes.stated(f):
            forms, weights = classes.between(f, curvature, x, g)
            yield padded(forms) + weights @ values
        if classes.has_bounded_slopes(f):
            yield self._row(f.constants["lipschitz_continuous"] ** 2, {}) - padded(classes.products(g, g))

    def _drop_symmetries(self) -> None:
        """Sets to 0 what a translation, or a constant added to a function, would move. The earliest unknowns go."""
        side = len(self.vectors)
        everything = np.vstack([self.rows[:, : self.width], *self.radicands])
        vectors = _independent(everything[:, : side**2].reshape(len(everything) * side, side))
        scalars = _independent(everything[:, side**2 : -1])
        columns = [*(i * side + j for i in vectors for j in vectors), *(side**2 + k for k in scalars), self.width - 1]
        self.radicands = self.radicands[:, :, columns]
        self.rows, self.sides = (
            rows[..., [*columns, *range(self.width, self._all)]] for rows in (self.rows, self.sides)
        )
        self.vectors, self.scalars = [self.vectors[k] for k in vectors], [self.scalars[k] for k in scalars]
        self.width = len(columns)

    def _change_units(self) -> list[int]:
        """Brings the coefficients of each row near to each other, by least squares on their logarithms."""
        side, count = len(self.vectors), len(self.vectors) + len(self.scalars)
        unit = np.eye(count + 1)[:, :count]
        design = np.vstack([(unit[:side, None] + unit[None, :side]).reshape(side**2, count), unit[side:]])
        sizes = np.abs(np.vstack([self.rows[:, : self.width], *self.radicands]))
        used = (sizes > 1e-14 * sizes.max(axis=1, keepdims=True)).astype(float)
        means = used / np.maximum(used.sum(axis=1, keepdims=True), 1)
        logs = np.log10(np.where(used, sizes, 1))
        centred = (logs - (logs * means).sum(axis=1, keepdims=True)) * used
        normal = design.T @ (design * used.sum(axis=0)[:, None]) - (used @ design).T @ (means @ design)
        found = np.linalg.lstsq(normal, -design.T @ centred.sum(axis=0), rcond=1e-9)[0]
        if side and not used[:, -1].any():  # any common scale will do
            found -= found[0] * np.where(np.arange(count) < side, 1, 2)
        powers = np.round(found) if np.abs(found).max(initial=0) > PLAIN_UNITS else found * 0
        for rows in (self.rows, self.sides, self.radicands):
            rows[..., : self.width] *= 10 ** (design @ powers)
        return [*map(int, np.atleast_1d(powers))]

    def features(self, gram: Floats, scalars: Floats) -> Floats:
        linear = np.concatenate([gram.ravel(), scalars, [1]])
        return np.append(linear, np.sqrt(np.maximum(self.radicands @ linear, 0).prod(axis=1)))

    def compared(self, optimum: Optimum) -> tuple[float, float]:
        """The two sides of the inequality of the conclusion that is nearest to holding, in some unit."""
        features = self.features(optimum.gram, optimum.scalars)
        pairs = [np.abs(v := self.sides[k] @ features) ** (1 / self.powers[k]) * np.sign(v) for k in self.goals]
        larger, smaller = min(pairs, key=lambda pair: pair[0] - pair[1], default=(1, 0))
        unit = np.abs(self.sides[self.goals]).max(initial=1e-100) ** (
            1 / max((self.powers[k] for k in self.goals), default=1)
        )
        return float(larger / unit), float(smaller / unit)

    def worst(self) -> Optimum | None:
        """Where the conclusion fails by most, and the strict hypotheses hold by as much."""
        return self.widest((self.violated | self.strict).astype(float))

    def fails_at(self, optimum: Optimum) -> bool:
        """A strict conclusion fails where it is tight."""
        return optimum.margin > (NOISE if self.strict[self.violated].all() else -NOISE)

    def widest(self, weights: Floats) -> Optimum | None:
        """The largest margin, up to 1, that each row can have in proportion to its weight."""
        best, tangents = None, np.ones(len(self.squares))
        for farthest in FARTHEST[: 1 if self.homogeneous else None]:
            for _ in range(TANGENTS if (self.rows[:, self.width :] < 0).any() else 1):
                if not (found := self._solve(weights, tangents, 1 if self.homogeneous else farthest * self.reach)):
                    break
                best = max(best or found, found, key=lambda each: each.margin)
                a, b = np.maximum(self.radicands @ self.features(*found[1:3])[: self.width], 1e-6).T
                tangents = np.sqrt(b / a)
            if best and (best.margin > 1e-6 or best.multipliers[len(self.rows)] < 1e-7):
                break
        return best

    def sharpest(self, start: Optimum) -> Optimum | None:
        """Where the ratio of the two sides is largest, by Dinkelbach's iteration. None if that does not converge."""
        if len({self.powers[k] for k in self.goals}) != 1:
            return None
        larger, smaller = self.sides[self.goals].transpose(1, 0, 2)
        best, stated, scale = start, self.rows.copy(), max(np.abs(smaller).max(), 1e-13)
        try:
            for _ in range(RATIOS):
                features = self.features(best.gram, best.scalars)
                if (smaller @ features).min() < 1e-6 * scale:
                    break
                self.rows[self.violated] = (larger - smaller * (larger @ features / (smaller @ features)).min()) / scale
                if not (found := self.widest(self.violated.astype(float))):
                    break
                if found.margin < 1e-7:
                    return best
                best = found
        finally:
            self.rows = stated
        return None

    def _solve(self, weights: Floats, tangents: Floats, farthest: float) -> Optimum | None:
        """The unknowns are a triangle of the Gram matrix, the scalars, a lower bound on each root, and the margin."""
        side, count, roots = len(self.vectors), len(self.scalars), len(self.squares)
        i, j = np.tril_indices(side)
        size = len(i) + count + roots + 1
        self.work += 0.002 + 2e-6 * size**2 + 3e-9 * size**3

        def affine(rows: Floats) -> Floats:
            found = np.zeros((*rows.shape[:-1], size + 1))
            found[..., : len(i)] = rows[..., i * side + j] * np.where(i == j, 1, 2)
            found[..., len(i) : len(i) + count] = rows[..., side**2 : self.width - 1]
            found[..., -1] = rows[..., self.width - 1]
            return found

        unit, rows, radicands = np.eye(size + 1), affine(self.rows), affine(self.radicands)
        of_roots = self.rows[:, self.width :]
        above = (radicands[:, 0] * tangents[:, None] + radicands[:, 1] / tangents[:, None]) / 2
        rows += np.minimum(of_roots, 0) @ above + np.maximum(of_roots, 0) @ unit[size - 1 - roots : size - 1]
        rows[:, -2] = -weights
        gram = np.zeros((size + 1, side, side))
        gram[np.arange(len(i)), i, j] = gram[np.arange(len(i)), j, i] = 1
        pairs = zip(radicands, unit[size - 1 - roots :], strict=False)
        cones = [np.array([[a, root], [root, b]]).transpose(2, 0, 1) for (a, b), root in pairs]
        room = (farthest * side * unit[-1] - np.einsum("kii->k", gram))[None] / max(side, 1)
        # A claim that is the same at every scale has the margin 0 at the origin, which hides how near it is to failing.
        equations, bounds = (room, []) if self.homogeneous and side else (None, [room])
        data = -unit[-2, :-1], equations, np.vstack([rows, *bounds, unit[-1] - unit[-2]]), [gram, *cones]
        # With Clarabel's own regularisation the factorisation often fails, as these programs are degenerate.
        found = minimise(*data, regularisation=1e-6) or minimise(*data) or minimise(*data, 1e-7, 1e-4)
        if found is None:
            return None
        x = found.x
        return Optimum(x[-1], np.tensordot(x, gram[:-1], 1), x[len(i) : len(i) + count], found.multipliers)


def _independent(columns: Floats) -> list[int]:
    """The positions of a basis among the columns, chosen from the last."""
    basis, kept = np.zeros((0, len(columns))), list[int]()
    for k in reversed(np.flatnonzero(np.abs(columns).max(axis=0, initial=0) > 1e-12).tolist()):
        rest = columns[:, k]
        for _ in range(2):
            rest = rest - (basis @ rest) @ basis
        if (length := np.linalg.norm(rest)) > 1e-10 * np.linalg.norm(columns[:, k]):
            basis, kept = np.vstack([basis, rest / length]), [k, *kept]
    return kept
