"""One line of the benchmark table."""

from __future__ import annotations

from typing import NamedTuple


class Row(NamedTuple):
    workload: str
    ours: float
    baseline: float | None
    unit: str  # "s" and "MB" are better when lower; a rate or a count is better when higher
    target: str
