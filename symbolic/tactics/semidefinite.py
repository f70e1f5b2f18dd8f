"""Semidefinite programs in floats, solved by Clarabel. An answer is only a proposal."""

from __future__ import annotations

import contextlib
import functools
import math
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import clarabel
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

TOLERANCE = 1e-6
MOST_ITERATIONS = 100


class Solution(NamedTuple):
    x: Floats
    multipliers: Floats  # of the inequalities
    duals: list[Floats]  # of the matrices


@functools.cache
def _triangle(side: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Where Clarabel lists the entries of a symmetric matrix, and how it scales them."""
    rows, columns = np.tril_indices(side)
    return rows, columns, np.where(rows == columns, 1, math.sqrt(2))


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Rust prints a panic to the process's standard error, which Python's own redirection does not reach."""
    kept, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(null)


def minimise(
    cost: Floats,
    equations: Floats | None = None,
    inequalities: Floats | None = None,
    matrices: Sequence[Floats] = (),
    tolerance: float = 1e-9,
    regularisation: float = 1e-8,
    equilibrate: bool = True,
) -> Solution | None:
    """The least cost @ x, or None if there is none or the solver fails.

    Each constraint is affine in x, with its constant last: a row times (x, 1) is 0, or at least 0, and a stack of
    matrices weighted by (x, 1) is positive semidefinite.
    """
    from scipy import sparse  # it is slow to load, and most claims never get here

    zero, signed = (np.zeros((0, len(cost) + 1)) if rows is None else rows for rows in (equations, inequalities))
    triangles = [_triangle(stack.shape[1]) for stack in matrices]
    listed = [(stack[:, i, j] * scale).T for stack, (i, j, scale) in zip(matrices, triangles, strict=True)]
    rows = np.vstack([zero, signed, *listed])
    if not np.isfinite(rows).all():
        return None
    cones = [clarabel.ZeroConeT(len(zero)), clarabel.NonnegativeConeT(len(signed))]
    cones += [clarabel.PSDTriangleConeT(stack.shape[1]) for stack in matrices if stack.shape[1]]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.chordal_decomposition_enable = False, 1, False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tolerance
    settings.static_regularization_constant, settings.equilibrate_enable = regularisation, equilibrate
    settings.max_iter = MOST_ITERATIONS
    no_quadratic = sparse.csc_matrix((len(cost), len(cost)))
    try:
        with _silenced():
            found = clarabel.DefaultSolver(
                no_quadratic, cost, sparse.csc_matrix(-rows[:, :-1]), rows[:, -1], cones, settings
            ).solve()
    except BaseException as error:  # a failed factorisation arrives as Rust's panic, which is no `Exception`
        if type(error).__name__ != "PanicException":
            raise
        return None
    if found.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        return None
    _, multipliers, *parts = np.split(np.array(found.z), np.cumsum([len(zero), len(signed), *map(len, listed)])[:-1])
    duals = [np.zeros(stack.shape[1:]) for stack in matrices]
    for dual, part, (i, j, scale) in zip(duals, parts, triangles, strict=True):
        dual[i, j] = dual[j, i] = part / scale
    return Solution(np.array(found.x), multipliers, duals)


def most_definite(constraints: Floats, targets: Floats) -> Floats | None:
    """A PSD matrix G with ⟨constraints[k], G⟩ = targets[k], as far inside the cone as it can be."""
    count, side, _ = constraints.shape
    # G is X + (1 - u) I with the least u >= 0, and X is the dual of a program that has one unknown a constraint.
    traces = np.einsum("kii->k", constraints)
    stack = np.concatenate([constraints, np.zeros((1, side, side))])
    found = minimise(targets - traces, None, np.append(-traces, 1).reshape(1, count + 1), [stack], 1e-11)
    if found is None or found.multipliers[0] > 1 + TOLERANCE:
        return None
    return found.duals[0] + (1 - float(found.multipliers[0])) * np.eye(side)
