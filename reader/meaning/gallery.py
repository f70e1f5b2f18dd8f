"""Particular functions, operators and convex sets in floats, one for each point of a batch.

A function is a sum of piecewise quadratics along orthogonal axes, plus an affine part. That covers quadratics, Huber
functions and norms, whose curvatures at the ends of a class's range are the usual worst cases. An operator is the
gradient of one plus a rotation. Each is packed as an array, so that it is selected and joined like any variable.
"""

from __future__ import annotations

import functools
import zlib
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
ON_A_LINE = slice(0, None, 3)  # the points whose vectors are all parallel, where most bounds are tight


@dataclass(frozen=True)
class _Packed:
    axes: Array  # orthogonal. The other fields have a row for each point

    @classmethod
    def of(cls, packed: Array) -> Self:
        names = fields(cls)
        rows = [packed[:, at] for at in range(len(names) - 1)]
        return cls(packed[:, len(rows) :], *rows)

    @property
    def packed(self) -> Array:
        matrix, *rows = (getattr(self, each.name) for each in fields(self))
        return np.concatenate([np.stack(np.broadcast_arrays(*rows, matrix[:, 0])[:-1], axis=1), matrix], axis=1)


class Bounds(NamedTuple):
    """What a function's classes ask of it. Each array has a row for each point."""

    low: Array | None = None  # its least curvature; None if it need not be convex
    high: Array | None = None
    slope: Array | None = None  # its Lipschitz constant
    cocoercivity: Array | None = None
    kinks: bool = True
    has_minimum: bool = False


@dataclass(frozen=True)
class Function(_Packed):
    """Along each axis its curvature is `inner`, `middle` from one `bend` on, and `outer` from two."""

    centre: Array
    tilt: Array  # the gradient at the centre
    kink: Array
    inner: Array  # until it is fitted, these three say where in the range of its class they lie
    middle: Array
    outer: Array
    bend: Array
    scale: Array
    level: Array
    rotation: Array

    def _along(self, x: Array) -> Array:
        return np.asarray(((x[..., 0] - self.centre)[:, None] @ self.axes)[:, 0])

    def _pieces(self, u: Array) -> tuple[Array, Array, Array]:
        far = np.abs(u)
        return np.minimum(far, self.bend), np.clip(far - self.bend, 0, self.bend), np.maximum(far - 2 * self.bend, 0)

    def value(self, x: Array) -> Array:
        total, slope = (x[..., 0] - self.centre) * self.tilt, self.kink
        for piece, curvature in zip(self._pieces(self._along(x)), (self.inner, self.middle, self.outer), strict=True):
            total, slope = total + slope * piece + curvature * piece**2 / 2, slope + curvature * piece
        return np.asarray((total.sum(axis=1) + self.level[:, 0])[:, None, None])

    def gradient(self, x: Array) -> Array:
        """Or a subgradient, or the value of an operator."""
        u = self._along(x)
        first, second, third = self._pieces(u)
        slope = np.sign(u) * (self.kink + self.inner * first + self.middle * second + self.outer * third)
        if u.shape[1] > 1:
            slope[:, :2] += self.rotation[:, :1] * np.stack([-u[:, 1], u[:, 0]], axis=1)
        return np.asarray(self.axes @ slope[..., None] + self.tilt[..., None])

    def prox(self, x: Array, step: Array) -> Array:
        v = self._along(x - step * self.tilt[..., None])
        eta = np.where(step > 0, step, np.nan)[..., 0]
        left, far = np.maximum(np.abs(v) - eta * self.kink, 0), np.zeros_like(v)
        for curvature, length in ((self.inner, self.bend), (self.middle, self.bend), (self.outer, np.inf)):
            piece = np.minimum(left / (1 + eta * curvature), length)
            left, far = left - piece * (1 + eta * curvature), far + piece
        return np.asarray(self.axes @ (np.sign(v) * far)[..., None] + self.centre[..., None])

    def fitted(self, bounds: Bounds, operator: bool) -> Function:
        """One that is within the bounds. It is NaN where they contradict each other."""
        low, high = bounds.low, bounds.high
        if bounds.cocoercivity is not None:
            low = 0 * self.scale if low is None else low
            high = 1 / bounds.cocoercivity if high is None else np.minimum(high, 1 / bounds.cocoercivity)
        top = self.scale + (0 if low is None else np.maximum(low, 0)) if high is None else high
        bottom = -top if low is None else low
        inner, middle, outer = (bottom + each * (top - bottom) for each in (self.inner, self.middle, self.outer))
        kink = self.kink * (bounds.kinks and high is None) * (np.sign(inner) if low is None else 1)
        if low is None and bounds.has_minimum:  # it rises, dips by less than it rose, and rises again
            dips = (self.middle < 0.5) & (bounds.slope is None)
            inner, middle = np.where(dips, 0.6 * top, np.abs(inner)), np.where(dips, -top, np.abs(middle))
            outer, kink = np.where(dips, top, np.abs(outer)), np.abs(kink)
        level = np.where(bottom <= top, self.level, np.nan)
        made = replace(self, kink=kink, inner=inner, middle=middle, outer=outer, level=level, rotation=0 * self.level)
        if operator:
            return made._rotated(self.rotation, top, bounds)
        return made if bounds.slope is None else made._flattened(bounds.slope, grows=high is None)

    def _rotated(self, share: Array, top: Array, bounds: Bounds) -> Function:
        """Where `share` is not 0, a multiple of the identity plus as much of a rotation as the bounds allow."""
        a = self.inner[:, :1]
        room = top**2 - a**2 if bounds.cocoercivity is None else np.minimum(top**2, a / bounds.cocoercivity) - a**2
        inner, middle, outer = (np.where(share > 0, a, each) for each in (self.inner, self.middle, self.outer))
        rotation = share * np.sqrt(np.maximum(room, 0))
        return replace(self, kink=0 * self.kink, inner=inner, middle=middle, outer=outer, rotation=rotation)

    def _flattened(self, slope: Array, grows: bool) -> Function:
        """Scaled so that its steepest slope is the one given, or less."""
        kink, inner, middle = self.kink, self.inner * self.bend, self.middle * self.bend
        steepest = np.abs([kink + 0 * inner, kink + inner, kink + inner + middle]).max(axis=0)
        most = np.linalg.norm(steepest, axis=1, keepdims=True) + np.linalg.norm(self.tilt, axis=1, keepdims=True)
        factor = np.minimum(slope / (most + 1e-12), 1e3 if grows else 1)
        scaled = {name: factor * getattr(self, name) for name in ("tilt", "kink", "inner", "middle")}
        return replace(self, outer=0 * self.outer, **scaled)


@dataclass(frozen=True)
class Set(_Packed):
    """A ball, a box or a half-space, as `form` is 0, 1 or 2."""

    centre: Array
    radius: Array
    form: Array
    bent: Array  # not 0 if the set need not be convex, so that its projection may be any map

    def project(self, x: Array) -> Array:
        u = ((x[..., 0] - self.centre)[:, None] @ self.axes)[:, 0]
        ball = u * np.minimum(1, self.radius[:, :1] / (np.linalg.norm(u, axis=1, keepdims=True) + 1e-300))
        half = np.concatenate([np.minimum(u[:, :1], 0), u[:, 1:]], axis=1)
        nearest = np.where(self.form == 0, ball, np.where(self.form == 1, np.clip(u, -self.radius, self.radius), half))
        nearest = nearest + self.bent * np.sin(3 * u + 1)
        return np.asarray(self.axes @ nearest[..., None] + self.centre[..., None])


@functools.lru_cache(maxsize=256)
def drawn(seed: str, count: int, length: int, is_set: bool, extreme: bool) -> Array:
    """A function before it is fitted, or a set. Without `extreme` none is degenerate, as suits an equation."""
    random = np.random.default_rng(zlib.crc32(seed.encode()))
    shape, one = (count, length), (count, 1)
    axes, centre = np.linalg.qr(random.normal(size=(*shape, length)))[0], random.normal(size=shape)
    used = np.ones(shape)
    if extreme:
        axes[ON_A_LINE], used[ON_A_LINE, 1:] = np.eye(length), 0
    size = np.exp(random.normal(size=one) * (1 + extreme / 2)) * random.uniform(0.5, 1, size=shape)
    if is_set:
        return Set(axes, centre * used, size / 2, random.integers(3, size=one).astype(np.float64), 0 * size).packed
    shares = random.uniform(0.1, 0.9, size=(3, *shape))
    if extreme:
        ends = random.integers(2, size=shares.shape) * 1.0
        huber = np.array([1.0, 0, 0])[:, None, None]
        styles = [np.ones(1), np.zeros(1), huber, ends[:1], ends, shares]
        shares = np.choose(random.integers(len(styles), size=one), np.broadcast_arrays(*styles))
    kink = np.exp(random.normal(size=one)) * random.integers(2, size=one) * used
    rotation = random.choice([0, 0, 0.5, 1, 1] if extreme else [0, 0, 0.5], size=one)
    scale, level = np.exp(random.normal(size=one)), random.normal(size=one)
    inner, middle, outer = shares
    return Function(
        axes, centre * used, 0 * size, kink, inner, middle, outer, size * used, scale, level, rotation
    ).packed
