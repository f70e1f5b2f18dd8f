"""Maps onto real arrays of one structure."""

from __future__ import annotations

import numpy as np
from flint import fmpq

from lemmata.numeric.sample.layout import Rows, like
from lemmata.symbolic.kernel.evaluate.linalg import array, from_flint, product, to_flint

FAR = 10**40  # stands for no bound
_FEW_ROWS = 8


def identity(x: Rows, n: int) -> Rows:
    return np.where(np.eye(n, dtype=bool), like(x, 1), like(x, 0))


def triangle(x: Rows, k: int = 0) -> Rows:
    """The entries on and below the k-th diagonal."""
    return np.where(np.tri(x.shape[-2], x.shape[-1], k, dtype=bool), x, like(x, 0))


def solve(matrix: Rows, right: Rows) -> Rows:
    """The least X with `matrix @ X == right`. If there is none, the result does not meet the equation."""
    if matrix.dtype != object:
        return np.linalg.pinv(np.nan_to_num(matrix, posinf=0, neginf=0), rtol=1e-12) @ right
    solved = np.empty((*right.shape[:-2], matrix.shape[-1], right.shape[-1]), dtype=object)
    for at in np.ndindex(right.shape[:-2]):
        system, width = np.concatenate([matrix[at], right[at]], axis=1), matrix.shape[-1]
        if len(system) > width:  # the Gram matrix below grows with the equations, of which most repeat others
            system = from_flint(to_flint(system).rref()[0])[:width]
        m = to_flint(system[:, :width])
        weights = pivot_solution(from_flint(m * m.transpose()), system[:, width:])
        solved[at] = from_flint(m.transpose() * to_flint(weights))
    return solved


def pivot_solution(matrix: Rows, right: Rows) -> Rows:
    """An exact solution in which only the first independent columns take part."""
    width, both = matrix.shape[1], np.concatenate([matrix, right], axis=1)
    reduced, rank = to_flint(both).rref()
    solution = array([fmpq(0)] * (width * right.shape[1]), (width, right.shape[1]))
    for row in from_flint(reduced)[:rank]:
        if (pivot := next(k for k, x in enumerate(row) if x)) < width:
            solution[pivot] = row[width:]
    return solution


def divided(matrix: Rows, right: Rows) -> Rows:
    """`solve` for a matrix that is invertible by construction."""
    if matrix.dtype == object:
        pairs = (to_flint(matrix[at]).solve(to_flint(right[at])) for at in np.ndindex(right.shape[:-2]))
        return np.stack([*map(from_flint, pairs)]).reshape(right.shape)
    try:
        return np.linalg.solve(matrix, right)
    except np.linalg.LinAlgError:  # entries so far apart that rounding made it singular
        return solve(matrix, right)


def symmetric(x: Rows) -> Rows:
    return triangle(x) + triangle(x, -1).mT


def skew(x: Rows) -> Rows:
    return triangle(x, -1) - triangle(x, -1).mT


def psd(x: Rows) -> Rows:
    """A Gram matrix, whose rank is that of `x`."""
    if x.dtype == object and x.shape[-1] > _FEW_ROWS:  # FLINT is far faster than NumPy's loop over objects
        return np.stack([product(x[at], x[at].T) for at in np.ndindex(x.shape[:-2])]).reshape(*x.shape[:-1], -1)
    return x @ x.mT


def pd(x: Rows) -> Rows:
    return psd(np.where(np.eye(x.shape[-1], dtype=bool) & (x == 0), like(x, 1), x))


def orthonormal(x: Rows) -> Rows:
    """Cayley's transform of what lies below the diagonal, with the diagonal's signs, so both determinants occur."""
    rows, columns = x.shape[-2:]
    if columns > rows:
        return x
    lower = np.concatenate([x, np.full((*x.shape[:-1], rows - columns), like(x, 0))], axis=-1)
    turn, unit = skew(lower), identity(x, rows)
    signs = np.where(np.diagonal(x, axis1=-2, axis2=-1) < 0, like(x, -1), like(x, 1))
    return divided(unit + turn, (unit - turn)[..., :columns]) * signs[..., None, :]


def sphere(x: Rows) -> Rows:
    """Unit vectors along the last axis: the first entry gives a sign, and the rest are projected stereographically."""
    squares = (x[..., 1:] * x[..., 1:]).sum(axis=-1, keepdims=True) + like(x, 0)
    pole = np.where(x[..., :1] < 0, squares - 1, -squares + 1)
    return np.concatenate([pole, x[..., 1:] * 2], axis=-1) / (squares + 1)


def low_rank(x: Rows, rank: int) -> Rows:
    """The first columns, and combinations of them."""
    if rank >= min(x.shape[-2:]):
        return x
    if rank <= 0:
        return x * 0
    return np.concatenate([x[..., :rank], x[..., :rank] @ x[..., :rank, rank:]], axis=-1)


def within(x: Rows, low: Rows, high: Rows, strict: Rows, smooth: bool) -> Rows:
    """Values between the bounds. Unless the map is to be `smooth`, one that lies there already stays."""
    above, below, square = low > -FAR, high < FAR, x * x
    share = square * 4 / ((square + 1) * (square + 1))
    mapped = np.where(above, np.where(below, low + (high - low) * share, low + square), high - square)
    mapped = np.where(above | below, mapped, x)
    if not smooth:
        mapped = np.where((low <= x) & (x <= high), x, mapped)
    middle = np.where(above, np.where(below, (low + high) / 2, low + 1), high - 1)
    return np.where(strict & ((mapped == low) | (mapped == high)), middle, mapped)


def on_one_basis(matrices: list[Rows], basis: str) -> list[Rows]:
    """Matrices that are diagonal, or triangular, on a basis that the first of them gives.

    This meets the equations that change of basis preserves, such as P² = P and AB = BA, as often as diagonals do.
    """
    first = matrices[0].reshape(len(matrices[0]), -1, *matrices[0].shape[-2:])[:, 0]
    unit = identity(first, first.shape[-1])
    if basis == "orthogonal":
        change = orthonormal(first)
    else:
        change = triangle(first, -1) + unit
        change = change @ (triangle(first.mT, -1).mT + unit) if basis == "general" else change
    inverse = change.mT if basis == "orthogonal" else divided(change, np.broadcast_to(unit, change.shape))
    built = []
    for x in matrices:
        core = triangle(x.mT).mT if basis == "triangular" else x * unit
        spread = (slice(None), *[None] * (x.ndim - 3))
        built.append(change[spread] @ core @ inverse[spread])
    return built
