"""Fast routines for defined operations, by key.

Each gets the node, its shape and the operands, none of them empty, and returns what the definition would. It may
return None instead, as for shapes that do not fit, and then the definition is evaluated.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import TypeAlias

from lemmata.language.core.node import Node, Op
from lemmata.numeric.evaluate import matrices
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.operators import taps_gradient
from lemmata.numeric.evaluate.values import Value, entrywise, on_one_lead

Shape: TypeAlias = tuple[int, ...]
Routine: TypeAlias = Callable[..., Value | None]


def _is_square(x: Value) -> bool:
    return x.shape[0] == x.shape[1]


def _norm(node: Node, shape: Shape, x: Value, *_: Value) -> Value:
    exponent = float(node.args[2].data) if node.key == "norm_power" else 1
    return x.like((x.size * math.prod(x.shape) ** 0.5) ** exponent if exponent != 2 else x.squares(), 0)


def _singular(position: int | slice) -> Routine:
    def pick(node: Node, shape: Shape, x: Value) -> Value:
        values = matrices.singular_values(x)
        result = values.like(values.data[..., position], len(shape), values.missing)
        result.cancelled = values.cancelled
        return result

    return pick


def _kron(node: Node, shape: Shape, a: Value, b: Value) -> Value | None:
    if a.rank != b.rank:
        return None
    left = a.data.reshape((*a.lead, *[k for n in a.shape for k in (n, 1)]))
    pairs = left * b.data.reshape((*b.lead, *[k for n in b.shape for k in (1, n)]))
    return a.like(pairs.reshape((*pairs.shape[: pairs.ndim - 2 * a.rank], *shape)), a.rank)


def _concat(node: Node, shape: Shape, axis: Value, *parts: Value) -> Value | None:
    along = node.args[1].data
    if len({part.shape[:along] + part.shape[along + 1 :] for part in parts}) > 1:
        return None
    return parts[0].like(axis.xp.concat(on_one_lead(parts), axis=along - len(shape)))


def _reshape(node: Node, shape: Shape, x: Value, *_: Value) -> Value | None:
    return x.like(x.data.reshape(x.lead + shape), len(shape)) if math.prod(shape) == math.prod(x.shape) else None


def _slice(node: Node, shape: Shape, x: Value, *numbers: Value) -> Value | None:
    if any(math.prod(number.lead) > 1 or number.missing is not None for number in numbers):
        return None
    given, lengths = (int(number.data.reshape(-1)[0]) for number in numbers), iter(shape)
    key: list[int | slice] = []
    for letter, n in zip(node.key.removeprefix("slice:"), x.shape, strict=False):
        first = last = next(given)
        if letter == "s":
            _, step = next(given), next(given)
            if step < 1:
                return None
            last = first + step * (next(lengths) - 1)
        if first < 0 or last >= n:
            return None
        key.append(slice(first, last + 1, step) if letter == "s" else first)
    return x.like(x.data[(*[slice(None)] * len(x.lead), *key)], len(shape))


def _padded(v: Value, n: int) -> Array:
    return v.data if v.shape == (n,) else v.xp.concat([v.data, v.backend.full((*v.lead, n - v.shape[0]), 0.0)], axis=-1)


def _circular(position: Callable[..., Array]) -> Routine:
    """An array that picks from a vector, at a position that wraps around."""

    def pick(node: Node, shape: Shape, v: Value, *_: Value) -> Value:
        indices = v.xp.meshgrid(*map(v.backend.arange, shape), indexing="ij")
        return v.like(v.data[..., position(*indices) % v.shape[0]], len(shape))

    return pick


def _conv(node: Node, shape: Shape, u: Value, v: Value) -> Value:
    """Tap by tap, since an FFT would leave rounding where the result is exactly 0."""
    (taps, signal), [n] = sorted((u, v), key=lambda x: x.shape), shape
    twice = signal.xp.concat([signal.data, signal.data], axis=-1)
    return u.like(sum(taps.data[..., j : j + 1] * twice[..., n - j : 2 * n - j] for j in range(taps.shape[0])))


def _softmax(node: Node, shape: Shape, x: Value) -> Value:
    weights = x.xp.exp(x.data - x.xp.max(x.data, axis=-1, keepdims=True))
    return x.like(weights / x.xp.sum(weights, axis=-1, keepdims=True))


def _leaky_relu(node: Node, shape: Shape, x: Value, slope: Value) -> Value | None:
    if slope.rank:
        return None
    return x.like(entrywise(lambda x_, a: x.xp.where(x_ > 0, x_, a * x_), x, slope).data)


def _filled(number: float) -> Routine:
    return lambda node, shape, *lengths: lengths[0].like(lengths[0].backend.full((1, *shape), number), len(shape))


ROUTINES: dict[str, Routine] = {
    "eye": lambda node, shape, n: n.like(n.backend.eye(shape[0])[None], 2),
    "zeros": _filled(0.0),
    "ones": _filled(1.0),
    "abs": lambda node, shape, x: x.like(abs(x.data)),
    "sign": lambda node, shape, x: x.like(x.xp.sign(x.data)),
    "relu": lambda node, shape, x: x.like(x.xp.maximum(x.data, x.backend.zero)),
    "leaky_relu": _leaky_relu,
    "softmax": _softmax,
    "total": lambda node, shape, x: x.like(x.xp.einsum("...i->...", x.rows), 0),
    "trace": lambda node, shape, x: x.like(x.xp.einsum("...ii->...", x.data), 0) if _is_square(x) else None,
    "norm": _norm,
    "norm_power": _norm,
    "singular_values": _singular(slice(None)),
    "sigma_max": _singular(0),
    "sigma_min": _singular(-1),
    "psd": lambda node, shape, x: matrices.definite(x, strictly=False) if _is_square(x) else None,
    "pd": lambda node, shape, x: matrices.definite(x, strictly=True) if _is_square(x) else None,
    "diag": lambda node, shape, v: v.like(v.data[..., None] * v.backend.eye(shape[0]), 2),
    "diagonal": lambda node, shape, x: x.like(x.xp.linalg.diagonal(x.data), 1) if _is_square(x) else None,
    "outer": lambda node, shape, u, v: u.like(u.data[..., None] * v.data[..., None, :], 2),
    "kron": _kron,
    "concat": _concat,
    "reshape": _reshape,
    "slice": _slice,
    "pad": lambda node, shape, v, n: v.like(_padded(v, shape[0])) if v.shape <= shape else None,
    "flip": _circular(lambda i: -i),
    "hankel": _circular(lambda i, j: i + j),
    "circulant": _circular(lambda i, j: i - j),
    "conv": _conv,
    "taps_gradient": taps_gradient,
}


@functools.lru_cache(maxsize=1 << 14)
def routine_for(node: Node) -> Routine | None:
    return ROUTINES.get(node.key.partition(":")[0]) if node.op is Op.NAMED and node.args[1:] else None
