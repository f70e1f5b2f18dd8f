"""Samples a second of CPU at one size: beside Hypothesis with `arrays()`, and beside NumPy batched by hand."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from baselines import Shapes, hypothesis_fails
from rows import Row

import lemmata as lm
from lemmata.numeric.sample.sampler import Context, Sampler
from lemmata.numeric.search.findings import Plan
from lemmata.numeric.search.run import search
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
    statement = replace(theorem.cases[0].statement, hints={size: (n,) for size, n in sizes.items()})
    rng = np.random.default_rng(0)

    def sampling() -> int:
        sampler = Sampler(Context(statement, (0, 0), rechecks=1e8), sizes)
        with np.errstate(all="ignore"):
            sampler.sample(3e8, 2)
        return sampler.samples

    def by_hand() -> int:
        batches = ({key: rng.standard_normal((BATCH, *shape)) for key, shape in shapes.items()} for _ in range(4))
        return sum(int(test(**batch).sum()) for batch in batches)

    ours, searched = rate(sampling), rate(lambda: sum(tally.samples for tally in search(statement, Plan()).tallies))
    hypothesis = rate(lambda: 0 if hypothesis_fails(test, shapes, 200) else 200)
    return [
        Row(f"sampling {name}; beside Hypothesis", ours, hypothesis, "samples/s", "100×"),
        Row(f"sampling {name}; beside NumPy batched by hand", ours, rate(by_hand), "samples/s", "0.5×"),
        Row(f"the whole search of {name}; beside Hypothesis", searched, hypothesis, "samples/s", "30×"),
    ]


def run() -> list[Row]:
    layer: Shapes = {"w": (8,), "w_star": (8,), "x": (18,), "alpha": ()}
    return [
        *compare("Lemma 16 at 8 × 4", lemma_16, {"m": 4, "n": 8, "p": 4}, sandwich, {"A": (8, 4), "B": (4, 4)}),
        *compare("Lemma 3 at r=8, d=2, k=6", lemma_3, {"d": 2, "n": 18, "r": 8}, squared_gap, layer),
    ]
