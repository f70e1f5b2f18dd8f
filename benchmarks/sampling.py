"""Samples a second of CPU in `lm.check` at one size, beside Hypothesis and beside NumPy batched by hand."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from baselines import Shapes, hypothesis_fails
from rows import Row

import lemmata as lm
from lemmata.theorems.goel2018.loss import lemma_3
from lemmata.theorems.ye2019.landscape import lemma_16

BATCH = 10_000


def sandwich(A: Any, B: Any) -> Any:
    values = np.linalg.svd(A, compute_uv=False)
    size, product = (np.linalg.norm(x, axis=(-2, -1)) for x in (B, A @ B))
    return (values[..., -1] * size <= product + 1e-9) & (product <= values[..., 0] * size + 1e-9)


def squared_gap(w: Any, w_star: Any, x: Any, alpha: Any) -> Any:
    patches = np.lib.stride_tricks.sliding_window_view(x, w.shape[-1], axis=-1)[..., ::2, :]
    inputs = patches @ np.stack([w, w_star], axis=-1)
    f = np.where(inputs > 0, inputs, abs(np.sin(alpha))[..., None, None] * inputs).mean(axis=-2)
    return (f[..., 0] - f[..., 1]) ** 2 <= ((w - w_star) ** 2).sum(axis=-1) * (x**2).sum(axis=-1) + 1e-9


def rate(count: Callable[[], int]) -> float:
    """The best of three runs."""

    def once() -> float:
        started = time.process_time()
        return count() / (time.process_time() - started)

    return max(once() for _ in range(3))


def compare(
    name: str, theorem: lm.Theorem, sizes: dict[str, int], test: Callable[..., Any], shapes: Shapes
) -> list[Row]:
    """The whole check is timed: also its optimiser and its exact points, which add no samples."""
    at_one_size = replace(theorem, sizes={lm.Size(size): [n] for size, n in sizes.items()}, steps=(), uses=())
    rng = np.random.default_rng(0)

    def checked() -> float:
        result = lm.check(at_one_size, engine="numeric", diagnose=False)
        assert [record.at for record in result.sizes] == [sizes], result
        return result.sizes[0].samples / result.seconds

    def by_hand() -> int:
        batches = ({key: rng.standard_normal((BATCH, *shape)) for key, shape in shapes.items()} for _ in range(4))
        return sum(int(test(**batch).sum()) for batch in batches)

    ours = max(checked() for _ in range(3))
    hypothesis = rate(lambda: 0 if hypothesis_fails(test, shapes, 200) else 200)
    return [
        Row(f"sampling {name}; beside Hypothesis", ours, hypothesis, "samples/s", "30×"),
        Row(f"sampling {name}; beside NumPy batched by hand", ours, rate(by_hand), "samples/s", "0.7×"),
    ]


def run() -> list[Row]:
    layer: Shapes = {"w": (8,), "w_star": (8,), "x": (18,), "alpha": ()}
    return [
        *compare("Lemma 16 at 8 × 4", lemma_16, {"m": 4, "n": 8, "p": 4}, sandwich, {"A": (8, 4), "B": (4, 4)}),
        *compare("Lemma 3 at r=8, d=2, k=6", lemma_3, {"d": 2, "n": 18, "r": 8}, squared_gap, layer),
    ]
