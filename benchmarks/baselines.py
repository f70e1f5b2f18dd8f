"""What people write today: a claim in NumPy, fed by Gaussian samples or by Hypothesis, and judged with a tolerance."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

Shapes = Mapping[str, tuple[int, ...]]
Test = Callable[..., Any]  # of arrays by name: True, False, or None for a point that does not meet the hypotheses


def gaussian_points(shapes: Shapes, count: int) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(0)
    return ({name: rng.standard_normal(shape) for name, shape in shapes.items()} for _ in range(count))


def breaks(test: Test, point: Mapping[str, Any]) -> bool:
    """An exception skips the point, as a careful tester would have it."""
    try:
        with np.errstate(all="ignore"):
            outcome = test(**point)
    except (np.linalg.LinAlgError, ValueError):
        return False
    return outcome is not None and not outcome


def gaussian_fails(test: Test, shapes: Shapes, count: int) -> bool:
    return any(breaks(test, point) for point in gaussian_points(shapes, count if shapes else 1))


def hypothesis_fails(test: Test, shapes: Shapes, count: int) -> bool:
    entries = st.floats(-10, 10)
    quiet = {"database": None, "deadline": None, "suppress_health_check": list(HealthCheck)}

    @settings(max_examples=count, derandomize=True, phases=[Phase.generate], **quiet)  # type: ignore[arg-type]
    @given(st.fixed_dictionaries({name: arrays(np.float64, shape, elements=entries) for name, shape in shapes.items()}))
    def run(point: dict[str, Any]) -> None:
        assert not breaks(test, point)

    try:
        run()
    except AssertionError:
        return True
    return False
