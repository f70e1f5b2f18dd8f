"""From the optimum of a program to rational data that meet its inequalities, in few dimensions and with few digits."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from lemmata.numeric.functions.estimation.program import Optimum, Program
from lemmata.symbolic.tactics.semidefinite import Floats

Fractions = NDArray[np.object_]
LEAST_MARGIN = 2e-9  # what the solver can tell from none
PLAIN = 1e-4  # a violation that is no error of the solver's, even in a program that has no interior
MOST_WORK = 6  # nominal seconds, past which no lower dimension is sought
GRIDS = (1, 2, 4, 10, 20, *(10**k for k in range(2, 11)))


def rounded(program: Program, worst: Optimum, most: int) -> Iterator[tuple[Fractions, Fractions]]:
    """The coordinates of each vector, in at most so many dimensions, and the scalars. The simplest come first."""
    most = max(1, min(most, len(program.vectors)))
    for extreme in filter(None, (program.sharpest(worst), worst)):
        for rank in range(1, min(most, 2) + 1):
            yield from _as_it_is(program, _factor(extreme.gram, rank), extreme.scalars)
    centre, weights = _centre(program)
    if not centre and worst.margin < PLAIN:
        return
    inside, rng = centre or worst, np.random.default_rng(0)
    whole = _factor(inside.gram, len(inside.gram))
    for rank in range(1, most + 1):
        # The longest axis may be one on which nothing depends, and a random projection has some of every axis.
        starts = [
            (_factor(worst.gram, rank), worst.scalars),
            (whole @ rng.normal(size=(len(whole), rank)), inside.scalars),
        ]
        for start in starts if rank <= 3 and program.work < MOST_WORK else ():
            yield from _on_a_grid(program, *_polished(program, weights, *start))
        yield from _on_a_grid(program, _factor(inside.gram, rank), inside.scalars)


def _centre(program: Program) -> tuple[Optimum | None, Floats]:
    """A point with a margin in every row, but for rows that are in truth equations, which have the weight 0."""
    weights = np.ones(len(program.rows))
    for _ in range(3):
        if not (found := program.widest(weights)) or found.margin > LEAST_MARGIN:
            return found, weights
        tight = found.multipliers[: len(weights)] * weights
        weights[(tight > tight.max() / 100) & ~program.violated] = 0
    return None, weights


def _factor(gram: Floats, rank: int) -> Floats:
    values, axes = np.linalg.eigh(gram)
    factor = (axes * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :rank]
    return np.pad(factor, [(0, 0), (0, rank - factor.shape[1])])


def _aligned(program: Program, factor: Floats, scalars: Floats) -> tuple[Floats, Floats]:
    """Turned so that the first vectors have zeros, and scaled, where the claim allows, so that one has length 1."""
    lengths = np.linalg.norm(factor, axis=1)
    if not len(long := factor[lengths > lengths.max(initial=0) / 20]):
        return factor, scalars
    turn, triangle = np.linalg.qr(long.T, mode="complete")
    scale = 1 / triangle[0, 0] if program.homogeneous else np.sign(triangle[0, 0])
    return factor @ turn * scale, scalars * scale**2


def _meets(program: Program, factor: Floats, scalars: Floats, tolerance: float = 1e-14) -> bool:
    room = program.rows @ program.features(factor @ factor.T, scalars)
    return bool((room > np.where(program.strict, 1e-13, -tolerance)).all())


def _as_it_is(program: Program, factor: Floats, scalars: Floats) -> Iterator[tuple[Fractions, Fractions]]:
    """The worst case itself is often made of small fractions."""
    factor, scalars = _aligned(program, factor, scalars)
    nearest = np.frompyfunc(lambda x, largest: Fraction(x).limit_denominator(largest), 2, 1)
    for largest in (1, 4, 12, 60, 200) if _meets(program, factor, scalars, 1e-3) else ():
        exact = nearest(factor, largest), nearest(scalars, 4 * largest**2)
        if _meets(program, *(part.astype(float) for part in exact)):
            yield exact


def _on_a_grid(program: Program, factor: Floats, scalars: Floats) -> Iterator[tuple[Fractions, Fractions]]:
    factor, scalars = _aligned(program, factor, scalars)
    exact = np.frompyfunc(lambda x, grid: Fraction(round(x * grid), grid), 2, 1)
    for grid, fine in ((grid, grid * more) for grid in GRIDS for more in (1, 10)):
        if _meets(program, np.round(factor * grid) / grid, np.round(scalars * fine) / fine):
            yield exact(factor, grid), exact(scalars, fine)
            return


def _polished(program: Program, weights: Floats, factor: Floats, scalars: Floats) -> tuple[Floats, Floats]:
    """A local maximum of the margin, among the configurations of this dimension and of no more than twice this size."""
    side, width, rows = len(factor), program.width, program.rows
    room = 2 * max(float((factor**2).sum()), 1)

    def parts(z: Floats) -> tuple[Floats, Floats]:
        return z[: factor.size].reshape(factor.shape), z[factor.size : -1]

    def constraints(z: Floats) -> Floats:
        v, s = parts(z)
        return np.append(rows @ program.features(v @ v.T, s) - weights * z[-1], [room - (v**2).sum(), 1 - z[-1]])

    def jacobian(z: Floats) -> Floats:
        v, s = parts(z)
        a, b = np.maximum(program.radicands @ program.features(v @ v.T, s)[:width], 1e-12).T[:, :, None]
        tangents = (program.radicands[:, 0] * b + program.radicands[:, 1] * a) / (2 * np.sqrt(a * b))
        linear = rows[:, :width] + rows[:, width:] @ tangents
        found = np.zeros((len(rows) + 2, len(z)))
        found[:-2, : v.size] = 2 * (linear[:, : side**2].reshape(len(rows), side, side) @ v).reshape(len(rows), v.size)
        found[:-2, v.size :] = np.column_stack([linear[:, side**2 : -1], -weights])
        found[-2, : v.size], found[-1, -1] = -2 * v.ravel(), -1
        return found

    start = np.concatenate([factor.ravel(), scalars, [0]])
    slope = -np.eye(len(start))[-1]
    constraint: Any = {"type": "ineq", "fun": constraints, "jac": jacobian}
    options: Any = {"maxiter": 40, "ftol": 1e-11}
    problem: Any = {"fun": lambda z: -z[-1], "jac": lambda z: slope, "constraints": constraint, "options": options}
    found = minimize(x0=start, method="SLSQP", **problem)
    program.work += found.nit * (2e-4 + 2e-9 * len(rows) * len(start) ** 2)
    return parts(found.x) if np.isfinite(found.x).all() else (factor, scalars)
