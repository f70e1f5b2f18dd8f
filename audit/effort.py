"""What each choice of `--effort` buys. The engines define the columns, and are handed their part of one row."""

from __future__ import annotations

from dataclasses import dataclass, replace

from lemmata.numeric.search.effort import SearchEffort
from lemmata.symbolic.tactics.effort import ProofEffort


@dataclass(frozen=True, kw_only=True)
class RepairLimits:
    rounds: int  # each adds one edit to the best candidate so far
    edits: int  # tried in one round, on a small claim
    steps: int  # of exact evaluation at one point, in one round
    redraws: int  # of samples, each for other hypotheses
    audits: int  # of the candidates that are true at every point
    offered: int
    audits_if_costly: int  # for a large claim, or one that floats cannot evaluate
    offered_if_costly: int


@dataclass(frozen=True, kw_only=True)
class Effort:
    seconds: int  # the clock's backstop for one task
    first_search: SearchEffort  # before a proof is sought
    second_search: SearchEffort  # if none is found
    provers: ProofEffort
    small_proofs: int  # at so many sizes that are not trivial, and as many that are
    ordinary: str  # the effort for steps and repairs, and for a first pass before the shards run
    hypotheses: str | None  # the effort for a claim with one hypothesis dropped
    repairs: RepairLimits | None
    deepest_search: SearchEffort  # for each shard, and for a training run
    shards: int = 0  # of a further search; fixed, so that no result depends on the number of workers


_GLANCE = SearchEffort(
    name="glance", small_sizes=4, thorough_sizes=0, wide_sizes=0, solver_sizes=0, least_samples=0,
    first_size=0.05, sampling=0.01, exact=0.015, exact_only=0.03, rechecks=0.03, optimising=0, shrinking=0.2,
    gallery=0.12, simulation=0.4,
)  # fmt: skip
_QUICK = replace(_GLANCE, name="quick", thorough_sizes=3, least_samples=20, first_size=1.3, exact_only=0.08, gallery=1)
_NORMAL = SearchEffort()
_DEEP = SearchEffort(
    name="deep", small_sizes=8, wide_sizes=24, solver_sizes=6, newton_starts=200, optimise_everywhere=True,
    first_size=11, sampling=0.5, exact=0.5, exact_only=4, rechecks=1, optimising=4, shrinking=10, gallery=20,
    simulation=20,
)  # fmt: skip
SEARCHES = {search.name: search for search in (_GLANCE, _QUICK, _NORMAL, _DEEP)}

EFFORTS = {
    "quick": Effort(
        seconds=120, first_search=_QUICK, second_search=_QUICK, deepest_search=_QUICK,
        provers=ProofEffort(
            goals=150, inequality_goals=6, cases=400, reindexing_work=12_000, rewriting_work=15_000,
            rewriting_rules=30, gram_side=20, expansion_work=40_000, expansion_z3=30_000, quantifier_z3=300_000,
            semidefinite_work=40_000, normal_form_work=6_000, fold_goals=40, fold_work=6_000,
            fold_expansions=4, calculus_goals=30,
        ),
        small_proofs=1, ordinary="quick", hypotheses=None, repairs=None,
    ),
    "normal": Effort(
        seconds=300, first_search=_GLANCE, second_search=_NORMAL, deepest_search=_NORMAL,
        provers=ProofEffort(),
        small_proofs=3, ordinary="normal", hypotheses="quick",
        repairs=RepairLimits(
            rounds=1, edits=2_000, steps=400_000, redraws=24, audits=8, offered=3,
            audits_if_costly=2, offered_if_costly=1,
        ),
    ),
    "deep": Effort(
        seconds=3600, first_search=_GLANCE, second_search=_NORMAL, deepest_search=_DEEP, shards=8,
        provers=ProofEffort(
            goals=4000, inequality_goals=60, inequality_nodes=1500, cases=5000, reindexing_work=1_000_000,
            rewriting_work=600_000, rewriting_rules=600, gram_side=80, expansion_work=3_000_000,
            expansion_z3=3_000_000, quantifier_z3=10_000_000, semidefinite_work=3_000_000,
            normal_form_work=100_000, fold_nodes=1500, fold_goals=1000, fold_work=300_000,
            fold_expansions=100, calculus_goals=400,
        ),
        small_proofs=12, ordinary="normal", hypotheses="normal",
        repairs=RepairLimits(
            rounds=8, edits=8_000, steps=30_000_000, redraws=200, audits=24, offered=5,
            audits_if_costly=24, offered_if_costly=5,
        ),
    ),
}  # fmt: skip

# For the links of a paper, which come in hundreds and get no diagnosis.
_CHEAP = replace(
    EFFORTS["quick"],
    seconds=30,
    first_search=_GLANCE,
    second_search=replace(_QUICK, name="cheap", small_sizes=6, optimising=0.05),
    provers=ProofEffort(semidefinite_work=40_000),
)
CHEAP_EFFORTS = {
    "quick": replace(_CHEAP, provers=EFFORTS["quick"].provers),
    "normal": _CHEAP,
    "deep": EFFORTS["normal"],
}
