"""Circular images. An image is a matrix, and as a vector it is read row by row, as `reshape` does."""

from __future__ import annotations

from lemmata.language.core.construct import describe, dimension
from lemmata.language.core.expr import Expr, fitting, operation
from lemmata.language.vocabulary.entrywise import maximum
from lemmata.language.vocabulary.folds import Max, Sum, cases, entries


def _padded(image: Expr, height: Expr, width: Expr) -> Expr:
    h, w = image.shape
    if h.node is height.node and w.node is width.node:
        return image
    return entries(height, width, lambda i, j: cases(((i < h) & (j < w), image[i, j]), otherwise=0))


@operation(2, 0, 0)
def pad2d(image: Expr, height: Expr, width: Expr) -> Expr:
    """The image with zeros appended below and to the right, up to height × width."""
    h, w = image.shape
    reason = f"cannot pad an image of {describe(image.node.shape)} to {describe((height.node, width.node))}"
    return fitting(fitting(_padded(image, height, width), h <= height, reason), w <= width, reason)


@operation(2)
def flip2d(image: Expr) -> Expr:
    """`flip2d(V)[i, j] = V[-i mod h, -j mod w]`."""
    h, w = image.shape
    return entries(h, w, lambda i, j: image[-i % h, -j % w])


@operation(2, 2)
def conv2d(u: Expr, v: Expr) -> Expr:
    """`conv2d(U, V)[i, j] = Σ U[a, b] V[i-a mod h, j-b mod w]`, both padded to the larger height and width."""
    h, w = (m if m.node is n.node else maximum(m, n) for m, n in zip(u.shape, v.shape, strict=True))
    u, v = _padded(u, h, w), _padded(v, h, w)
    return entries(
        h, w, lambda i, j: Sum(0, h - 1, lambda a: Sum(0, w - 1, lambda b: u[a, b] * v[(i - a) % h, (j - b) % w]))
    )


@operation(2)
def circulant2d(v: Expr) -> Expr:
    """The hw × hw matrix of `conv2d(V, ·)` on images read row by row."""
    h, w = v.shape
    return entries(h * w, h * w, lambda p, q: v[(p // w - q // w) % h, (p % w - q % w) % w])


def _tiled(image: Expr, k: Expr, pooled: Expr) -> Expr:
    h, w = image.shape
    reason = f"squares of side {k} do not tile an image of {describe(image.node.shape)}"
    return fitting(pooled, (k >= 1) & (h % k == 0) & (w % k == 0), reason)


@operation(2, 0)
def avg_pool2d(image: Expr, k: Expr) -> Expr:
    """The mean of each k × k square. The squares must tile the image."""

    def mean(i: Expr, j: Expr) -> Expr:
        return Sum(0, k - 1, lambda a: Sum(0, k - 1, lambda b: image[k * i + a, k * j + b])) / (k * k)

    return _tiled(image, k, entries(*[n // k for n in image.shape], mean))


@operation(2, 0)
def max_pool2d(image: Expr, k: Expr) -> Expr:
    """The largest entry of each k × k square. The squares must tile the image."""

    def largest(i: Expr, j: Expr) -> Expr:
        return Max(0, k - 1, lambda a: Max(0, k - 1, lambda b: image[k * i + a, k * j + b]))

    return _tiled(image, k, entries(*[n // k for n in image.shape], largest))


@operation(2, 0)
def upsample2d(image: Expr, k: Expr) -> Expr:
    """Each pixel repeated over a k × k square."""
    return entries(*[n * k for n in image.shape], lambda i, j: image[i // k, j // k])


@operation(4, 2, 0, 0)
def conv_matrix_2d(taps: Expr, pooling: Expr, height: Expr, width: Expr) -> Expr:
    """`conv_matrix` in 2-D: `taps[k, j]` is a matrix, and each column of `pooling` is a height × width image."""
    (rows, columns, tall, wide), (pixels, n) = taps.shape, pooling.shape
    m = Expr(dimension((height * width).node))

    def entry(a: Expr, b: Expr) -> Expr:
        def term(s: Expr, t: Expr) -> Expr:
            pixel = (a % m // width - s) % height * width + (a % m % width - t) % width
            return taps[a // m, b // n, s, t] * pooling[pixel, b % n]

        return Sum(0, tall - 1, lambda s: Sum(0, wide - 1, lambda t: term(s, t)))

    reason = f"the pooling matrix needs a row for each of {height} × {width} pixels"
    return fitting(entries(rows * m, columns * n, entry), pixels == m, reason)
