"""The matrix of a convolutional layer. Signals are laid out channel by channel, and images row by row."""

from __future__ import annotations

from lemmata.language.expr import Expr, fitting, operation
from lemmata.language.folds import Sum, entries
from lemmata.language.primitives import dimension


@operation(3, 2)
def conv_matrix(taps: Expr, pooling: Expr) -> Expr:
    """Block (k, j) is the pooling matrix with each of its columns convolved, circularly, with `taps[k, j]`."""
    (rows, columns, r), (m, n) = taps.shape, pooling.shape

    def entry(a: Expr, b: Expr) -> Expr:
        return Sum(0, r - 1, lambda t: taps[a // m, b // n, t] * pooling[(a % m - t) % m, b % n])

    return entries(rows * m, columns * n, entry)


@operation(4, 2, 0, 0)
def conv_matrix_2d(taps: Expr, pooling: Expr, height: Expr, width: Expr) -> Expr:
    """The same in 2-D: `taps[k, j]` is a matrix, and each column of the pooling matrix is a height × width image."""
    (rows, columns, tall, wide), (pixels, n) = taps.shape, pooling.shape
    m = Expr(dimension((height * width).node))

    def entry(a: Expr, b: Expr) -> Expr:
        def term(s: Expr, t: Expr) -> Expr:
            pixel = (a % m // width - s) % height * width + (a % m % width - t) % width
            return taps[a // m, b // n, s, t] * pooling[pixel, b % n]

        return Sum(0, tall - 1, lambda s: Sum(0, wide - 1, lambda t: term(s, t)))

    reason = f"the pooling matrix needs a row for each of {height} × {width} pixels"
    return fitting(entries(rows * m, columns * n, entry), pixels == m, reason)
