"""What a search is asked to do, and what it brings back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from lemmata.numeric.search.effort import SearchEffort
from lemmata.symbolic.kernel.evaluate.judge import Outcome
from lemmata.symbolic.kernel.evaluate.point import Point

# The field of `Findings` for each kind of fault, the gravest first.
FAULTS = {Outcome.MISFIT: "misfit", Outcome.REFUTED: "refutation", Outcome.UNDEFINED: "undefined"}
DIVERGENT = "a mean in it is not shown to converge, or to have a value, at every point that meets the hypotheses"
UNSETTLED = "a limit, a series or an integral in it is not shown to converge at every point that meets the hypotheses"


@dataclass(frozen=True)
class Plan:
    """The settings of one search."""

    seed: int = 0
    effort: SearchEffort = field(default_factory=SearchEffort)
    backend: str = "numpy"
    device: str = "cpu"
    shard: int = 0  # which of the shards this is; each takes its own sizes and seeds
    shards: int = 1
    suspects: tuple[Mapping[str, int], ...] = ()  # sizes for every strategy to try first; a size may be omitted
    shrink: bool = True  # whether anyone will read the witness


@dataclass(frozen=True)
class Tally:
    """The search at one choice of sizes."""

    at: Mapping[str, int]
    method: str
    samples: int  # the points that met the hypotheses, and at which the conclusion was seen to hold
    slack: float | None = None  # the least relative room that an inequality had
    overflowed: int = 0  # the points that were lost because a float overflowed
    undecided: int = 0  # those that were lost because the hypotheses or the conclusion could not be decided
    draws: int = 0  # of each mean that was simulated
    width: float | None = None  # of the widest interval that bore out an equality, beside the size of its sides


@dataclass(frozen=True)
class Doubt:
    """A point that meets the hypotheses as far as we can tell, and at which the conclusion fails in floats."""

    point: Point
    reason: str  # why the kernel could neither certify nor dismiss it


@dataclass(frozen=True)
class Findings:
    """What one search found. The kernel has judged every point here, and the audit has it do so again."""

    refutation: Point | None = None
    undefined: Point | None = None
    misfit: Point | None = None
    examples: tuple[Point, ...] = ()  # a few that meet the hypotheses, small and varied
    tallies: tuple[Tally, ...] = ()
    doubts: tuple[Doubt, ...] = ()  # float violations that could be neither certified nor dismissed
    limits: tuple[str, ...] = ()  # those hit at sizes that the claim forces, or that its spec asks for
    unchecked: str = ""  # the limit that kept a violation in floats from the kernel
    weakness: str = ""  # why the samples are no evidence, however many they are
