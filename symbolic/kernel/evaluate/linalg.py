"""Linear algebra on NumPy arrays of exact numbers or balls."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly

from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.numbers import RATIONAL, NoValue, Number, Undecided

Array: TypeAlias = np.ndarray[Any, np.dtype[np.object_]]
NOT_PD = "the logarithm of a matrix that is not PD"
MOST_ROWS_EXACT = 6  # of a matrix whose spectral radius is found as an algebraic number


def array(entries: Iterable[Number], shape: Sequence[int]) -> Array:
    return np.fromiter(entries, dtype=object).reshape(shape)


def flat(value: Any) -> list[Number]:
    return value.ravel().tolist() if isinstance(value, np.ndarray) else [value]


def identity(n: int) -> Array:
    return np.eye(n, dtype=int).astype(object)


def scaled(matrix: Array, factor: Number) -> Array:
    return array((entry * factor for entry in matrix.flat), matrix.shape)


def is_rational(value: Any) -> bool:
    return all(map(isinstance, flat(value), itertools.repeat(RATIONAL)))


def has_balls(value: Any) -> bool:
    return any(isinstance(entry, arb) for entry in flat(value))


def to_flint(matrix: Array) -> Any:
    if is_rational(matrix):
        return fmpq_mat(len(matrix), matrix.shape[1], flat(matrix))
    return _to_balls(matrix)


def _to_balls(matrix: Array) -> Any:
    return arb_mat(len(matrix), matrix.shape[1], [numbers.ball(entry) for entry in matrix.flat])


def from_flint(matrix: Any) -> Array:
    return array(matrix.entries(), (matrix.nrows(), matrix.ncols()))


def product(left: Array, right: Array) -> Array:
    """The product of two matrices over any ring. It skips zeros, and multiplies each pair of objects once."""
    if is_rational(left) and is_rational(right):
        return from_flint(to_flint(left) * to_flint(right))
    rows, columns = ([[(k, x) for k, x in enumerate(row) if not isinstance(x, RATIONAL) or x] for row in side.tolist()]
                     for side in (left, right))  # fmt: skip
    result = np.zeros((len(left), right.shape[1]), dtype=object)
    sums: dict[tuple[tuple[int, int], ...], Number] = {}
    for i, row in enumerate(rows):
        terms: dict[int, list[tuple[Number, Number]]] = {}
        for k, x in row:
            for j, y in columns[k]:
                terms.setdefault(j, []).append((x, y))
        for j, pairs in terms.items():
            key = tuple(sorted([(id(x), id(y)) for x, y in pairs]))
            if key not in sums:
                sums[key] = sum(x * y for x, y in pairs)
            result[i, j] = sums[key]
    return result


def characteristic(matrix: Array) -> tuple[list[Number], list[Array]]:
    """c and M with det(tI − A) = Σ c[k] t^(n−k) and adj(tI − A) = Σ M[k] t^(n−1−k), dividing only by integers."""
    n = len(matrix)
    coefficients: list[Number] = [1]
    adjugates, step = [], identity(n)
    for k in range(1, n + 1):
        adjugates.append(step)
        step = product(matrix, step)
        coefficients.append(sum(step.diagonal().tolist()) * fmpq(-1, k))
        step = step + scaled(identity(n), coefficients[-1])
    return coefficients, adjugates


def det(matrix: Array) -> Number:
    if is_rational(matrix) or has_balls(matrix):
        return to_flint(matrix).det()
    return characteristic(matrix)[0][-1] * (-1) ** len(matrix)


def inv(matrix: Array) -> Array:
    if numbers.sign(det(matrix)) == 0:
        raise NoValue("the inverse of a singular matrix")
    if is_rational(matrix):
        return from_flint(to_flint(matrix).inv())
    return _by_cayley_hamilton(matrix, len(matrix))


def _by_cayley_hamilton(matrix: Array, k: int) -> Array:
    coefficients, adjugates = characteristic(matrix)
    return scaled(adjugates[k - 1], -numbers.reciprocal(coefficients[k]))


def _gram(matrix: Array) -> Array:
    return product(matrix.T, matrix) if len(matrix) >= matrix.shape[1] else product(matrix, matrix.T)


def rank(matrix: Array) -> int:
    if is_rational(matrix):
        return int(to_flint(matrix).rank())
    coefficients, _ = characteristic(_gram(matrix))
    return next(k for k in reversed(range(len(coefficients))) if numbers.sign(coefficients[k]))


def pinv(matrix: Array) -> Array:
    """Decell's formula: Cayley–Hamilton for the Gram matrix, cut at its rank."""
    if len(matrix) < matrix.shape[1]:
        return pinv(matrix.T).T
    k = rank(matrix)
    return product(_by_cayley_hamilton(_gram(matrix), k), matrix.T) if k else scaled(matrix.T, 0)


def expm(matrix: Array) -> Array:
    if is_rational(matrix) and not any((to_flint(matrix) ** len(matrix)).entries()):
        total = term = identity(len(matrix))
        for k in range(1, len(matrix)):
            term = scaled(product(term, matrix), fmpq(1, k))
            total = total + term
        return total
    return from_flint(_to_balls(matrix).exp())


def _centre(symmetric: Array) -> tuple[Array, arb]:
    """A rational symmetric matrix, and a bound on its spectral distance from this one."""
    centre = array(map(numbers.midpoint, symmetric.flat), symmetric.shape)
    centre = scaled(centre + centre.T, fmpq(1, 2))
    gaps = ((numbers.ball(x) - c).abs_upper() for x, c in zip(flat(symmetric), flat(centre), strict=True))
    return centre, sum(gaps, arb(0)).abs_upper()


def eigenvalues(symmetric: Array) -> list[Number]:
    """Ascending, with repeats. The caller vouches for symmetry."""
    if len(symmetric) == 1:
        return flat(symmetric)
    if is_rational(symmetric):
        polynomial = to_flint(symmetric).charpoly()
    elif not has_balls(symmetric) and is_rational(array(coefficients := characteristic(symmetric)[0], [-1])):
        polynomial = fmpq_poly(coefficients[::-1])
    else:  # Weyl's inequality
        centre, distance = _centre(symmetric)
        return [numbers.ball(value) + distance.union(-distance) for value in eigenvalues(centre)]
    if _has_close_roots(polynomial):
        raise Undecided("two eigenvalues are too close to tell apart")
    roots = [root for root, multiplicity in numbers.real_roots(polynomial) for _ in range(multiplicity)]
    return sorted(roots, key=functools.cmp_to_key(numbers.order))


def _has_close_roots(polynomial: fmpq_poly) -> bool:
    """FLINT's time to isolate roots is exponential in the bits that they share, which the discriminant counts.

    Rounding leaves a repeated eigenvalue as a cluster. Up to 256 bits of precision, only a large cluster is slow.
    """
    if polynomial.numer().height_bits() < 200 * polynomial.degree():
        return False
    for factor, _ in polynomial.factor()[1]:
        *lower, lead = (whole := factor.numer()).coeffs()
        if (n := len(lower)) > 1:
            largest = max((c.bit_length() - lead.bit_length()) / (n - k) for k, c in enumerate(lower) if c)
            apart = whole.resultant(whole.derivative()).bit_length() - (2 * n - 1) * lead.bit_length()
            if n * (n - 1) * (largest - 16) - apart > 1500 * (1 if ctx.prec > 256 else n - 1):
                return True
    return False


def definite(matrix: Array, strictly: bool) -> bool:
    """Whether a rational matrix is PSD, or PD: symmetric, with a characteristic polynomial whose signs alternate."""
    signed = [c * (-1) ** k for k, c in enumerate(reversed(to_flint(matrix).charpoly().coeffs()))]
    return flat(matrix) == flat(matrix.T) and all(c > 0 if strictly else c >= 0 for c in signed)


def sqrtm(symmetric: Array, algebraic: bool) -> Array:
    """The caller vouches for symmetry."""
    values = eigenvalues(symmetric)
    if values and numbers.sign(values[0]) < 0:
        raise NoValue("the root of a matrix that is not PSD")
    if not is_rational(symmetric):  # ‖√A − √B‖ ≤ √‖A − B‖
        centre, distance = _centre(symmetric)
        if not definite(centre, strictly=False):
            raise Undecided("a matrix is too close to singular for ball arithmetic to take its root")
        spread = distance.sqrt().union(-distance.sqrt())
        return array((numbers.ball(x) + spread for x in sqrtm(centre, False).flat), symmetric.shape)
    distinct = _distinct(values)
    root = functools.partial(numbers.power, y=fmpq(1, 2), nonnegative=True)
    enclosed = _interpolated(symmetric, [x if isinstance(x, RATIONAL) else x.ball() for x in distinct], root)
    # The root is unique, so a rational guess that checks is it.
    near = (Fraction(str(numbers.midpoint(x))).limit_denominator(2 ** (ctx.prec // 4)) for x in enclosed.flat)
    guess = array(map(numbers.rational, near), symmetric.shape)
    if flat(product(guess, guess)) == flat(symmetric) and definite(guess, strictly=False):
        return guess
    exactly = algebraic and len(distinct) <= 2
    return _interpolated(symmetric, distinct, functools.partial(root, algebraic=True)) if exactly else enclosed


def logm(symmetric: Array) -> Array:
    """The caller vouches for symmetry."""
    values = eigenvalues(symmetric)
    if values and numbers.sign(values[0]) <= 0:
        raise NoValue(NOT_PD)
    if is_rational(symmetric):
        enclosed = [x if isinstance(x, RATIONAL) else x.ball() for x in _distinct(values)]
        return _interpolated(symmetric, enclosed, numbers.log)
    centre, distance = _centre(symmetric)
    if not (least := numbers.ball(values[0]) - distance) > 0:
        raise Undecided("a matrix is too close to singular for ball arithmetic to take its logarithm")
    spread = arb(0, (distance / least).abs_upper())  # ‖log A − log B‖ ≤ ‖A − B‖ over their least eigenvalue
    return array((numbers.ball(x) + spread for x in logm(centre).flat), symmetric.shape)


def spectral_radius(matrix: Array, algebraic: bool) -> Number:
    if not is_rational(matrix):  # by Elsner's bound, from a rational matrix nearby
        centre, n = array(map(numbers.midpoint, matrix.flat), matrix.shape), len(matrix)
        size, distance = (sum((abs(numbers.ball(x)) for x in each.flat), arb(0)) for each in (matrix, matrix - centre))
        gap = (2 * (size + distance).abs_upper()) ** (n - 1) * distance.abs_upper()
        return numbers.ball(spectral_radius(centre, False)) + arb(0, gap.abs_upper().root(n).abs_upper())
    polynomial = to_flint(matrix).charpoly()
    real = list(numbers.real_roots(polynomial))
    if sum(multiplicity for _, multiplicity in real) == len(matrix):
        return functools.reduce(numbers.maximum, (x for root, _ in real for x in (root, -root)), 0)
    if not algebraic or len(matrix) > MOST_ROWS_EXACT:
        return functools.reduce(arb.max, (abs(root) for root, _ in polynomial.complex_roots()))
    # The Kronecker square has the products of two eigenvalues. None exceeds that of a largest one and its conjugate.
    products = numbers.real_roots(to_flint(np.kron(matrix, matrix)).charpoly())
    return numbers.power(functools.reduce(numbers.maximum, (x for x, _ in products)), fmpq(1, 2), algebraic=True)


def _distinct(ascending: list[Number]) -> list[Number]:
    return [x for k, x in enumerate(ascending) if not (k and numbers.same(x, ascending[k - 1]))]


def _interpolated(matrix: Array, distinct: list[Number], f: Callable[[Number], Number]) -> Array:
    """The polynomial in the matrix that agrees with f at each eigenvalue."""
    unit, total = identity(len(matrix)), scaled(matrix, 0)
    for k, value in enumerate(distinct):
        term = scaled(unit, f(value))
        for other in distinct[:k] + distinct[k + 1 :]:
            term = scaled(product(term, matrix - scaled(unit, other)), numbers.reciprocal(value - other))
        total = total + term
    return total
