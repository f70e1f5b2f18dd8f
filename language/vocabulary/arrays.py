"""Arrays built from other arrays."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from lemmata.language.core.construct import ONE, describe, dimension, misfit
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, Prop, count, expr, fitting, name_as, operation
from lemmata.language.core.laws import random_in
from lemmata.language.core.node import Op
from lemmata.language.vocabulary.folds import Sum, cases, entries

T = TypeVar("T", Expr, Prop)


def named(latex: str, term: T) -> T:
    """The same expression or proposition, displayed under a name."""
    if not isinstance(latex, str):
        raise SpecError('named takes the LaTeX first: lm.named(r"\\Sigma", expression)')
    if isinstance(term, Prop):
        return Prop(name_as("", term.node, latex=latex))
    return Expr(name_as("", expr(term).node, latex=latex))


def define(function: Callable[..., T]) -> Callable[..., T]:
    """Make a function of expressions an operation of its own, which reports show by name."""
    return operation(total=False, key=f"user:{function.__name__}")(function)


def _spread(given: Sequence[Any]) -> Sequence[Any]:
    """Accept `f((n, m))`, as NumPy has it, beside `f(n, m)`."""
    return given[0] if len(given) == 1 and isinstance(given[0], tuple | list) else given


@operation(0)
def eye(n: Expr) -> Expr:
    """The n × n identity."""
    return entries(n, n, lambda i, j: cases((i == j, 1), otherwise=0))


@operation()
def _zeros(*shape: Expr) -> Expr:
    return entries(*shape, lambda *_: 0)


@operation()
def _ones(*shape: Expr) -> Expr:
    return entries(*shape, lambda *_: 1)


def zeros(*shape: Like) -> Expr:
    return _zeros(*_spread(shape))


def ones(*shape: Like) -> Expr:
    return _ones(*_spread(shape))


def square(matrix: Expr, result: Expr, what: str) -> Expr:
    """`result`, ill-formed unless the matrix is square."""
    rows, columns = matrix.shape
    return fitting(result, rows == columns, f"{what} needs a square matrix, and gets {describe(matrix.node.shape)}")


@operation(1)
def _diag(v: Expr) -> Expr:
    return entries(*v.shape, *v.shape, lambda i, j: cases((i == j, v[i]), otherwise=0))


@operation(2)
def _diagonal(matrix: Expr) -> Expr:
    return square(matrix, entries(matrix.shape[0], lambda i: matrix[i, i]), "diag")


def diag(x: Like) -> Expr:
    """The diagonal matrix of a vector, or the diagonal of a square matrix."""
    return _diagonal(x) if expr(x).ndim == 2 else _diag(x)


@operation()
def total(x: Expr) -> Expr:
    """The sum of all entries."""

    def add_up(part: Expr) -> Expr:
        return Sum(0, part.shape[0] - 1, lambda i: add_up(part[i])) if part.ndim else part

    return add_up(x)


def along(axis: int | None, reduce: Callable[[Expr], Expr], x: Like, name: str) -> Expr:
    """A function of all entries; or of each column of a matrix with `axis=0`, and of each row with `axis=1`."""
    array = expr(x)
    if axis is None or array.node.op is Op.MISFIT or (array.ndim == 1 and axis in (0, -1)):
        return reduce(array)
    if array.ndim != 2 or axis not in (-2, -1, 0, 1):
        raise SpecError(f"{name} takes an axis of a matrix: axis=0 for each column, or axis=1 for each row")
    lines = array.T if axis in (0, -2) else array
    return entries(lines.shape[0], lambda i: reduce(lines[i]))


@operation(total=False)
def _mean(x: Expr) -> Expr:
    return total(x) / count(x)


def mean(x: Like, axis: int | None = None) -> Expr:
    """The average of the entries. For that of a random variable, see `expectation`."""
    if not expr(x).ndim and random_in(expr(x).node):
        raise SpecError(f"lm.mean averages the entries of an array; for the mean of {x!r}, write lm.expectation({x!r})")
    return along(axis, _mean, x, "mean")


@operation(1, 1)
def outer(u: Expr, v: Expr) -> Expr:
    return entries(*u.shape, *v.shape, lambda i, j: u[i] * v[j])


@operation()
def _concat(axis: Expr, *parts: Expr) -> Expr:
    along, first = axis.node.data, parts[0]
    if not isinstance(along, int) or along < 0:
        raise SpecError(f"concat needs an axis that is 0 or more, and not {axis}")
    if any(part.ndim != first.ndim or part.ndim <= along for part in parts):
        shapes = ", ".join(describe(part.node.shape) for part in parts)
        return Expr(misfit(f"cannot join along axis {along}: {shapes}"))
    offsets = [expr(0)]
    for part in parts:
        offsets.append(Expr(dimension((offsets[-1] + part.shape[along]).node)))

    def entry(*at: Expr) -> Expr:
        i = at[along]
        picks = [part[(*at[:along], i - offsets[k] if k else i, *at[along + 1 :])] for k, part in enumerate(parts)]
        guards = [i < offset for offset in offsets[1:-1]]
        return cases(*zip(guards, picks, strict=False), otherwise=picks[-1]) if guards else picks[0]

    joined = entries(*first.shape[:along], offsets[-1], *first.shape[along + 1 :], entry)
    for part in parts[1:]:
        for other in set(range(first.ndim)) - {along}:
            if part.node.shape[other] is not first.node.shape[other]:
                reason = f"cannot join {describe(first.node.shape)} and {describe(part.node.shape)} along axis {along}"
                joined = fitting(joined, part.shape[other] == first.shape[other], reason)
    return joined


def concat(*parts: Like, axis: int = 0) -> Expr:
    """Arrays joined along an axis: `concat(u, v)`, or `concat([A, B], axis=1)`."""
    if not _spread(parts) or not isinstance(axis, int) or axis < 0:
        raise SpecError("concat needs at least one array, and an axis that is 0 or more")
    if any(isinstance(part, int | float) for part in _spread(parts)):
        raise SpecError("concat takes no bare number; write [1] to append an entry, or axis=1 for the axis")
    return _concat(axis, *_spread(parts))


def block(rows: Sequence[Any]) -> Expr:
    """A block matrix from a list of rows, or blocks side by side from a flat list. As in NumPy, a vector is a row."""

    def as_matrix(part: Like) -> Expr:
        x = expr(part)
        return x if x.ndim >= 2 else reshape(x, 1, count(x))

    if not all(isinstance(row, list | tuple) for row in rows):
        if all(expr(part).ndim < 2 for part in rows):
            return concat([part if expr(part).ndim else [part] for part in rows])
        rows = [rows]
    for row in rows:
        tall = any(expr(part).ndim == 2 and expr(part).node.shape[0] is not ONE for part in row)
        if tall and any(isinstance(part, int | float) for part in row):
            raise SpecError("a number is a 1 × 1 block; beside a matrix, write lm.zeros(n, m) or lm.eye(n)")
    joined = [concat([as_matrix(part) for part in row], axis=1) for row in rows]
    return joined[0] if len(joined) == 1 else concat(joined)


@operation()
def _reshape(x: Expr, *shape: Expr) -> Expr:
    def entry(*at: Expr) -> Expr:
        pairs = list(zip(at, shape, strict=True))
        position = functools.reduce(lambda flat, pair: flat * pair[1] + pair[0], pairs[1:], at[0] if at else expr(0))
        indices: list[Expr] = []
        for length in reversed(x.shape[1:]):
            position, indices = position // length, [position % length, *indices]
        return x[(position, *indices)] if x.ndim else x

    result = entries(*shape, entry)
    reason = f"cannot reshape {describe(x.node.shape)} to {describe(result.node.shape)}"
    return fitting(result, count(x) == count(result), reason)


def reshape(x: Like, *shape: Like) -> Expr:
    """The entries in row-major order under another shape, as in NumPy. One dimension may be -1."""
    array, lengths = expr(x), [expr(n) for n in _spread(shape)]
    known = [n for n in lengths if not (n.node.op is Op.CONST and n.node.data == -1)]
    rest = count(array) // math.prod(known) if known else count(array)
    return _reshape(array, *[n if any(n is k for k in known) else rest for n in lengths])


@operation()
def vec(x: Expr) -> Expr:
    """A matrix's columns, one under another."""
    return reshape(x.T, count(x))


@operation()
def kron(a: Expr, b: Expr) -> Expr:
    """The Kronecker product. As in NumPy, a vector beside a matrix is a row."""
    if not a.ndim or not b.ndim:
        return a * b
    rank = max(a.ndim, b.ndim)
    a, b = (x if x.ndim == rank else reshape(x, *[1] * (rank - x.ndim), *x.shape) for x in (a, b))

    def entry(*at: Expr) -> Expr:
        pairs = list(zip(at, b.shape, strict=True))
        return a[tuple(i // n for i, n in pairs)] * b[tuple(i % n for i, n in pairs)]

    return entries(*[n * m for n, m in zip(a.shape, b.shape, strict=True)], entry)
