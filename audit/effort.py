"""What each choice of `--effort` buys. The engines are told the name of an effort of their own."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class RepairLimits:
    rounds: int  # each adds one edit to the best candidate so far
    edits: int  # tried in one round
    steps: int  # of exact evaluation at one point, in one round
    audits: int  # of the candidates that are true at every point
    offered: int
    audits_if_costly: int  # for a large claim, or one that floats cannot evaluate
    offered_if_costly: int


@dataclass(frozen=True, kw_only=True)
class Effort:
    seconds: int  # the clock's backstop for one task
    first_search: str  # before a proof is sought
    second_search: str  # if none is found
    provers: str
    training: str
    small_proofs: int  # at so many sizes that are not trivial, and as many that are
    ordinary: str  # the effort for steps and repairs, and for a first pass before the shards run
    hypotheses: str | None  # the effort for a claim with one hypothesis dropped
    repairs: RepairLimits | None
    shards: int = 0  # of a further search; fixed, so that no result depends on the number of workers
    sharded_search: str = ""


EFFORTS = {
    "quick": Effort(
        seconds=120, first_search="quick", second_search="quick", provers="quick", training="quick",
        small_proofs=1, ordinary="quick", hypotheses=None, repairs=None,
    ),
    "normal": Effort(
        seconds=300, first_search="glance", second_search="normal", provers="normal", training="normal",
        small_proofs=3, ordinary="normal", hypotheses="quick",
        repairs=RepairLimits(
            rounds=1, edits=600, steps=400_000, audits=8, offered=3, audits_if_costly=2, offered_if_costly=1
        ),
    ),
    "deep": Effort(
        seconds=3600, first_search="glance", second_search="normal", provers="deep", training="deep",
        small_proofs=12, ordinary="normal", hypotheses="normal", shards=8, sharded_search="deep",
        repairs=RepairLimits(
            rounds=8, edits=4_000, steps=30_000_000, audits=24, offered=5, audits_if_costly=24, offered_if_costly=5
        ),
    ),
}  # fmt: skip
