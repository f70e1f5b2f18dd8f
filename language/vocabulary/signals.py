"""Circular signals. Indices are taken modulo the signal's length."""

from __future__ import annotations

from lemmata.language.core.expr import Expr, fitting, operation
from lemmata.language.vocabulary.entrywise import maximum
from lemmata.language.vocabulary.folds import Sum, cases, entries


def _padded(v: Expr, n: Expr) -> Expr:
    [length] = v.shape
    return v if length.node is n.node else entries(n, lambda i: cases((i < length, v[i]), otherwise=0))


@operation(1, 0)
def pad(v: Expr, n: Expr) -> Expr:
    """`v` with zeros appended up to length `n`."""
    [length] = v.shape
    return fitting(_padded(v, n), length <= n, f"cannot pad a vector of length {length} to length {n}")


@operation(1)
def flip(v: Expr) -> Expr:
    """`flip(v)[i] = v[-i mod n]`."""
    [n] = v.shape
    return entries(n, lambda i: v[-i % n])


@operation(1, 1)
def conv(u: Expr, v: Expr) -> Expr:
    """`conv(u, v)[i] = Σ u[j] v[i-j mod n]`, the shorter one padded."""
    n = u.shape[0] if u.node.shape == v.node.shape else maximum(*u.shape, *v.shape)
    u, v = _padded(u, n), _padded(v, n)
    return entries(n, lambda i: Sum(0, n - 1, lambda j: u[j] * v[(i - j) % n]))


@operation(1, 0)
def hankel(x: Expr, r: Expr) -> Expr:
    """The n × r matrix with `x[i+j mod n]` at (i, j)."""
    [n] = x.shape
    return entries(n, r, lambda i, j: x[(i + j) % n])


@operation(1)
def circulant(v: Expr) -> Expr:
    """The n × n matrix with `v[i-j mod n]` at (i, j)."""
    [n] = v.shape
    return entries(n, n, lambda i, j: v[(i - j) % n])


@operation(3, 2)
def conv_matrix(taps: Expr, pooling: Expr) -> Expr:
    """A convolutional layer's matrix: block (k, j) is the pooling matrix, each column convolved with `taps[k, j]`."""
    (rows, columns, r), (m, n) = taps.shape, pooling.shape

    def entry(a: Expr, b: Expr) -> Expr:
        return Sum(0, r - 1, lambda t: taps[a // m, b // n, t] * pooling[(a % m - t) % m, b % n])

    return entries(rows * m, columns * n, entry)
