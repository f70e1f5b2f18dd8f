"""What a search is asked to do, and what it brings back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from lemmata.symbolic.kernel.point import Point


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    effort: str = "normal"
    backend: str = "numpy"
    device: str = "cpu"
    shard: int = 0  # which of the shards this is; each takes its own sizes and seeds
    shards: int = 1
    suspects: tuple[Mapping[str, int], ...] = ()  # sizes to try first, however large; some may be left out of one
    shrink: bool = True  # whether anyone will read the witness


@dataclass(frozen=True)
class Tally:
    """The search at one choice of sizes."""

    at: Mapping[str, int]
    method: str
    samples: int  # the points that met the hypotheses, and at which the conclusion was seen to hold
    slack: float | None = None  # the least relative room that an inequality had


@dataclass(frozen=True)
class Findings:
    """The kernel has judged every point here, and the audit has it do so again."""

    refutation: Point | None = None
    undefined: Point | None = None
    misfit: Point | None = None
    examples: tuple[Point, ...] = ()  # a few that meet the hypotheses, small and varied
    tallies: tuple[Tally, ...] = ()
    doubts: tuple[str, ...] = ()  # float violations that could be neither certified nor dismissed
    limits: tuple[str, ...] = ()  # the limits that kept some size from being tried
