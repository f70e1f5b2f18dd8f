"""Draws a second of CPU in a simulation, beside NumPy batched by hand. Both count hits at the same thresholds."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from rows import Row
from sampling import rate

import lemmata as lm
from lemmata.numeric.simulate.run import ROWS

BATCH = 1 << 17  # entries


def compare(name: str, theorem: lm.Theorem, shape: tuple[int, ...], statistic: Callable[[Any], Any]) -> Row:
    rng, thresholds, count = np.random.default_rng(0), np.linspace(0, 3, ROWS), BATCH // int(np.prod(shape))

    def audited() -> float:
        """The whole check is timed, with its searches and its intervals."""
        result = lm.check(theorem, engine="numeric", jobs=1, diagnose=False)
        assert result.verdict == "tested", result
        return sum(record.draws for record in result.sizes) / result.seconds

    def by_hand() -> int:
        started, batches = time.process_time(), 0
        while time.process_time() - started < 0.5:
            (statistic(rng.standard_normal((count, *shape)))[:, None] >= thresholds).sum(axis=0)
            batches += 1
        return batches * count

    ours = max(audited() for _ in range(3))
    return Row(f"simulating {name}; beside NumPy batched by hand", ours, rate(by_hand), "draws/s", "0.5×")


def excess_length(x: Any) -> Any:
    return np.sqrt(np.einsum("ij,ij->i", x, x)) - x.shape[1] ** 0.5


def run() -> list[Row]:
    t, G = lm.Real("t"), lm.RandomMatrix("G", 16, 8, lm.gaussian(1))
    edge = lm.probability(lm.sigma_max(G) >= 4 + lm.sqrt(8) + t) <= lm.exp(-(t**2) / 2)
    rows = [
        compare(
            "the largest singular value at 16 × 8",
            lm.Theorem("simulation/spectrum", given=t >= 0, then=edge),
            (16, 8),
            lambda x: np.linalg.svdvals(x)[:, 0] - 4 - 8**0.5,
        )
    ]
    for n in (10, 100):
        tail = lm.probability(lm.norm(lm.RandomVector("z", n, lm.gaussian(1))) >= lm.sqrt(n) + t)
        theorem = lm.Theorem(f"simulation/tail-{n}", given=t >= 0, then=tail <= lm.exp(-(t**2) / 2))
        rows.append(compare(f"the tail of a norm in {n} dimensions", theorem, (n,), excess_length))
    return rows
