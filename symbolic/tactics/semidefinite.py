"""Solves a small semidefinite feasibility problem in floats, by a primal-dual interior-point method."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MOST_ITERATIONS = 40
TOLERANCE = 1e-6


def most_definite(constraints: Floats, targets: Floats) -> Floats | None:
    """A PSD matrix G with ⟨constraints[k], G⟩ = targets[k], as far inside the cone as it can be."""
    count, n, _ = constraints.shape
    rows = constraints.reshape(count, -1)
    weights, directions = np.linalg.eigh(rows @ rows.T)
    kept = weights > 1e-10 * weights[-1]
    if np.linalg.norm(directions[:, ~kept].T @ targets) > TOLERANCE:
        return None
    change = directions[:, kept].T / np.sqrt(weights[kept])[:, None]
    # G = X + (1 - u) I. One more row and column hold u >= 0, which is minimised.
    a = np.pad((change @ rows).reshape(-1, n, n), ((0, 0), (0, 1), (0, 1)))
    a[:, n, n] = -(traces := np.einsum("kii->k", a))
    cost = np.zeros((n + 1, n + 1))
    cost[n, n] = 1
    x = _minimise(cost, a, change @ targets - traces)
    return x[:n, :n] + (1 - x[n, n]) * np.eye(n) if x[n, n] < 1 + TOLERANCE else None


def _minimise(cost: Floats, a: Floats, b: Floats) -> Floats:
    n, rows = len(cost), a.reshape(len(a), -1)
    x, z, y, centring = 10 * np.eye(n), 10 * np.eye(n), np.zeros(len(a)), 0.3
    for _ in range(MOST_ITERATIONS):
        gap, primal, dual = np.sum(x * z) / n, b - rows @ x.ravel(), cost - z - (y @ rows).reshape(n, n)
        hopeless = b @ y > 1.01 and np.abs(dual).max() < 1e-9
        if hopeless or (gap < 1e-12 and np.abs(primal).max() < 1e-9):
            break
        try:
            inverse = np.linalg.inv(z)
            aim = centring * gap * inverse - x
            schur = rows @ (x @ a @ inverse).reshape(len(a), -1).T
            dy = np.linalg.solve(schur, primal - rows @ (aim - x @ dual @ inverse).ravel())
            dz = dual - (dy @ rows).reshape(n, n)
            dx = aim - x @ dz @ inverse
            dx = (dx + dx.T) / 2
            forward, backward = _room(x, dx), _room(z, dz)
        except np.linalg.LinAlgError:  # the boundary is as near as floats can tell
            break
        x, z, y = x + forward * dx, z + backward * dz, y + backward * dy
        centring = 0.1 if min(forward, backward) > 0.7 else 0.4
    return x


def _room(matrix: Floats, direction: Floats) -> float:
    """How far to go, up to 1, while staying positive definite."""
    root = np.linalg.inv(np.linalg.cholesky(matrix))
    return float(0.95 / max(0.95, -np.linalg.eigvalsh(root @ direction @ root.T)[0]))
