"""Questions about the weights that solve one sample of a program, each answered by a semidefinite program."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lemmata.language.core.limits import Budget
from lemmata.symbolic.tactics.convexity.weights.program import Block
from lemmata.symbolic.tactics.semidefinite import Floats, minimise

LARGEST = 3e3  # of a weight, where each column and the target have the size 1
SMALL_WEIGHTS = 1e-9  # the cost of a weight beside the margin, which keeps needless ones from costing precision
TINY = 1e-11


@dataclass(frozen=True, eq=False)
class System:
    """Weights for all columns but the last, which has the weight 1, that solve every block.

    Each row of `signs`, times the weights and 1, must be at least 0. Each row of `zeros` must give 0.
    """

    blocks: Sequence[Block]
    signs: Floats
    zeros: Floats
    budget: Budget
    tolerance: float = 2e-7  # how far below 0 the margin of a solution may be

    @staticmethod
    def of(blocks: Sequence[Block], signed: Sequence[bool], budget: Budget) -> System:
        rows = np.eye(len(signed) + 1)
        return System(blocks, rows[np.flatnonzero(signed)], rows[:0], budget)

    def mixed(self, change: Floats) -> System:
        """The same system in other unknowns. `change` gives the present weights and 1 from those and 1."""
        blocks = [Block(*(_cleaned(change.T, part) for part in block)) for block in self.blocks]
        return replace(self, blocks=blocks, signs=_cleaned(change.T, self.signs.T).T, zeros=self.zeros @ change)

    def only(self, kept: Sequence[int]) -> System:
        columns = [*kept, -1]
        blocks = [Block(*(part[columns] for part in block)) for block in self.blocks]
        return replace(self, blocks=blocks, signs=self.signs[:, columns], zeros=self.zeros[:, columns])

    def requiring(self, *zeros: Floats) -> System:
        return replace(self, zeros=np.vstack([self.zeros, *zeros]))

    def feasible(self) -> bool:
        found = self._solve(None)
        return found is not None and bool(found[-1] >= -self.tolerance)

    def null_vectors(self) -> Floats | None:
        """Rows that span what the first block's matrix must annihilate, in every solution."""
        if (found := self._solve(None)) is None:
            return None
        weights, gram = np.append(found[:-1], 1), self.blocks[0].gram
        sizes = np.sqrt(np.tensordot(abs(weights), abs(gram), 1).diagonal())
        sizes = np.where(sizes > 0, sizes, 1)
        values, vectors = np.linalg.eigh(np.tensordot(weights, gram, 1) / np.outer(sizes, sizes))
        rows: Floats = vectors[:, values < 1e-6].T / sizes
        return rows

    def least(self, cost: Floats, relaxed: float) -> Floats | None:
        """Weights with the least cost."""
        found = self._solve(cost, relaxed)
        return None if found is None else found[:-1]

    def extent(self, row: Floats) -> tuple[float, float] | None:
        """The least and the greatest value of a combination of the weights and 1."""
        for relaxed in (self.tolerance / 100, self.tolerance):
            low, high = (self.least(sign * row[:-1], relaxed) for sign in (1, -1))
            if low is not None and high is not None:
                return float(row[:-1] @ low + row[-1]), float(row[:-1] @ high + row[-1])
        if (inside := self._solve(None)) is None:
            return None
        value = float(row[:-1] @ inside[:-1] + row[-1])  # the solver fails where there is little more than one point
        return value - abs(value) / 500, value + abs(value) / 500

    def sizes(self) -> Floats:
        """The weight at which each column is as large as the target."""
        parts = [abs(part).reshape(len(part), -1) for block in self.blocks for part in block]
        largest = np.hstack(parts).max(axis=1, initial=0)
        sizes: Floats = (largest[-1] or 1) / np.where(largest > 0, largest, largest[-1] or 1)
        return sizes

    def _solve(self, cost: Floats | None, relaxed: float = 0) -> Floats | None:
        """The weights, and then the margin. That is made as large as it can be if there is no cost."""
        scale = self.sizes()
        count = len(scale) - 1
        equations, signs, matrices = [self.zeros * scale], [_with_margin(_unit(self.signs * scale), 0)], []
        for linear, slack, gram in self.blocks:
            slack, gram = slack * scale, gram * scale[:, None, None]
            size = max(abs(slack).max(), abs(gram).max(initial=0), abs(linear.T * scale).max(initial=0), TINY)
            gram, forced = _face(gram / size)
            equations += [linear.T * scale, forced]
            signs.append(_with_margin(slack[None] / size, -1))
            matrices.append(np.insert(gram, count, -np.eye(gram.shape[1]), axis=0))
        # Without bounds, weights that grow without end could bring the margin up to 0.
        within = np.vstack([np.eye(count + 1), -np.eye(count + 1)]) / LARGEST
        within[-1, -1] = -100
        bounds = np.hstack([within, np.ones((len(within), 1))])
        zeros = _with_margin(_unit(np.vstack(equations)), 0)
        if cost is None:
            aim = np.append(SMALL_WEIGHTS * np.sign(signs[0][:, :count].sum(axis=0)), -1)
        else:
            aim = np.append(cost * scale[:-1], 0) / (abs(cost * scale[:-1]).max(initial=0) or 1)
            zeros = np.vstack([zeros, np.append(np.zeros(count), [1, relaxed])])
        self.budget.spend(20 + count + sum(stack[0].size for stack in matrices) ** 2 // 200)
        found = minimise(aim, zeros, np.vstack([*signs, bounds]), matrices, equilibrate=False)  # it is scaled already
        return None if found is None else found.x * np.append(scale[:-1], 1)


def _cleaned(change: Floats, part: Floats) -> Floats:
    """A product of matrices, with 0 where its terms cancel."""
    product, terms = np.tensordot(change, part, 1), np.tensordot(abs(change), abs(part), 1)
    return np.where(abs(product) > TINY * terms, product, 0)


def _unit(rows: Floats) -> Floats:
    largest = abs(rows).max(axis=1, initial=0)
    kept: NDArray[np.bool_] = largest > 0
    scaled: Floats = rows[kept] / largest[kept, None]
    return scaled


def _with_margin(rows: Floats, share: float) -> Floats:
    return np.insert(rows, rows.shape[1] - 1, share, axis=1)


def _face(gram: Floats) -> tuple[Floats, Floats]:
    """The matrices without the directions in which no weight can make them definite, and the equations that asks."""
    empty = ~gram.diagonal(axis1=1, axis2=2).any(axis=0)
    forced = gram[:, empty].reshape(len(gram), -1).T
    gram = gram[:, ~empty][:, :, ~empty]
    if not gram.size:
        return gram, forced
    values, vectors = np.linalg.eigh(np.einsum("kij,kil->jl", gram, gram))
    if (values > 1e-14 * values[-1]).all():
        return gram, forced
    basis = vectors[:, values > 1e-14 * values[-1]]
    return basis.T @ gram @ basis, forced


def support(systems: Sequence[System], costs: Floats, absolute: Sequence[int] = ()) -> list[int] | None:
    """Few columns that solve every system, none of which can be left out. Those in `absolute` are always kept."""
    kept, weight = set(absolute), np.zeros(len(costs))
    for system in systems:
        if not system.only(sorted(kept)).feasible():
            sizes = system.sizes()[:-1]
            price = np.where([k in kept for k in range(len(costs))], 0.02, 1) * costs / sizes
            price[list(absolute)] = 0
            if not system.feasible() or (found := system.least(price, system.tolerance / 2)) is None:
                return None
            weight = np.maximum(weight, abs(found) / sizes)
            for threshold in (1e-2, 1e-4, 1e-6, -1):
                if system.only(sorted(larger := kept | set(np.flatnonzero(weight > threshold).tolist()))).feasible():
                    break
            kept = larger
    for k in sorted(kept - set(absolute), key=lambda k: (-costs[k], weight[k])):
        if all(system.only(sorted(kept - {k})).feasible() for system in systems):
            kept.remove(k)
    return sorted(kept)
