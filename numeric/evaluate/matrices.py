"""Functions of matrices in floats. What is within rounding of singular is singular."""

from __future__ import annotations

import math
from collections.abc import Callable

from lemmata.language.core.node import Node, Op
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.values import ROUNDING, TINY, TOLERANCE, Value, either, proposition, widen


def _finite(matrix: Value) -> tuple[Array, Array | None]:
    """Entries that LAPACK accepts, and where that took replacing them."""
    broken = matrix.anywhere(~matrix.xp.isfinite(matrix.data))
    return (matrix.data if broken is None else matrix.xp.where(widen(broken, 2), 0.0, matrix.data)), broken


def _spectrum(matrix: Value, values: Array, missing: Array | None) -> Value:
    """Singular values or eigenvalues, in order, with those that are only rounding set to 0."""
    xp = matrix.xp
    scale = xp.maximum(abs(values[..., 0]), abs(values[..., -1]))
    if matrix.cancelled is not None:
        scale = xp.maximum(scale, matrix.cancelled)
    result = matrix.like(xp.where(abs(values) <= ROUNDING * scale[..., None], 0.0, values), 1, missing)
    result.cancelled = scale
    return result


def singular_values(matrix: Value) -> Value:
    if matrix.spectrum is None:
        data, broken = _finite(matrix)
        matrix.spectrum = _spectrum(matrix, matrix.xp.linalg.svdvals(data), broken)
    return matrix.spectrum


def _symmetrised(matrix: Value) -> tuple[Array, Array, Array | None]:
    """The symmetric part, the relative size of the rest, and where the entries are not finite."""
    data, broken = _finite(matrix)
    skew = matrix.like((data - data.mT) / 2)
    return data - skew.data, skew.size / (matrix.scale + TINY), broken


def eigenvalues(matrix: Value) -> Value:
    data, asymmetry, broken = _symmetrised(matrix)
    missing = either(broken, matrix.anywhere(asymmetry > TOLERANCE, 0))
    return _spectrum(matrix, matrix.xp.linalg.eigvalsh(data), missing)


def definite(matrix: Value, strictly: bool) -> Value:
    xp, (data, asymmetry, broken) = matrix.xp, _symmetrised(matrix)
    values = _spectrum(matrix, xp.linalg.eigvalsh(data), None)
    least = values.data[..., 0] / (values.scale + TINY)
    slack = xp.where(asymmetry > TOLERANCE, xp.minimum(least, -asymmetry), least)
    result = proposition(matrix, slack > 0 if strictly else slack >= 0, slack)
    result.missing = either(result.missing, broken)
    return result


def sqrtm(matrix: Value) -> Value:
    data, asymmetry, broken = _symmetrised(matrix)
    values, vectors = matrix.xp.linalg.eigh(data)
    values = _spectrum(matrix, values, None).data
    missing = either(broken, matrix.anywhere((asymmetry > TOLERANCE) | (values[..., 0] < 0), 0))
    return matrix.like((vectors * abs(values[..., None, :]) ** 0.5) @ vectors.mT, 2, missing)


def det(matrix: Value) -> Value:
    xp, values = matrix.xp, singular_values(matrix)
    determinant = xp.where(values.data[..., -1] == 0, 0.0, xp.linalg.det(_finite(matrix)[0]))
    result = matrix.like(determinant, 0, values.missing)
    result.cancelled = values.scale * xp.prod(values.data[..., :-1], axis=-1)
    return result


def inv(matrix: Value) -> Value:
    xp, (data, singular), n = matrix.xp, _finite(matrix), matrix.shape[0]
    # A determinant this large rules out a tiny singular value, and costs less than they do.
    if not (xp.linalg.slogdet(data)[1] > n * xp.log(n * matrix.scale) + math.log(10 * ROUNDING)).all():
        singular = matrix.anywhere(singular_values(matrix).data[..., -1] == 0, 0)
    data = data if singular is None else xp.where(widen(singular, 2), matrix.backend.eye(n), data)
    return matrix.like(xp.linalg.inv(data), 2, singular)


def pinv(matrix: Value) -> Value:
    xp, (data, broken) = matrix.xp, _finite(matrix)
    left, values, right = xp.linalg.svd(data, full_matrices=False)
    values = _spectrum(matrix, values, None).data
    return matrix.like((right.mT * xp.where(values > 0, 1 / values, 0.0)[..., None, :]) @ left.mT, 2, broken)


def rank(matrix: Value) -> Value:
    values = singular_values(matrix)
    return matrix.like(matrix.xp.sum(matrix.xp.sign(values.data), axis=-1), 0, values.missing)


def expm(matrix: Value) -> Value:
    """Taylor's series of a matrix halved until it is small, then squared as often. It is batched; SciPy's loops."""
    xp, unit = matrix.xp, matrix.backend.eye(matrix.shape[0])
    norm = matrix.size * matrix.shape[0]
    halvings = widen(xp.where((norm > 0.5) & (norm < 1e18), xp.ceil(xp.log2(norm)) + 1, 0.0), 2)
    small, result = matrix.data / 2**halvings, unit
    for k in range(14, 0, -1):
        result = unit + small @ result / k
    for done in range(int(xp.max(halvings))):
        result = xp.where(halvings > done, result @ result, result)
    return matrix.like(result, 2, matrix.anywhere(~(norm < 1e18), 0))


_FUNCTIONS: dict[Op, Callable[[Value], Value]] = {
    Op.DET: det, Op.INV: inv, Op.PINV: pinv, Op.RANK: rank, Op.EXPM: expm, Op.SQRTM: sqrtm, Op.EIGENVALUES: eigenvalues,
}  # fmt: skip
OF_A_MATRIX = frozenset(_FUNCTIONS)


def of_matrix(node: Node, matrix: Value) -> Value:
    if 0 not in matrix.shape:
        return _FUNCTIONS[node.op](matrix)
    shape = matrix.shape[::-1][: len(node.shape)]
    return matrix.like(matrix.backend.full((1, *shape), float(node.op is Op.DET)), len(shape))
