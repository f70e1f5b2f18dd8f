"""How hard the provers try. Every limit counts work, never time, so a result is the same on any machine."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ProofEffort:
    goals: int  # searched for one proof
    inequality_goals: int  # that one inequality is reduced to
    inequality_nodes: int  # in a claim that the tactics for inequalities take on
    cases: int  # paths through the guards of a matrix that is defined by cases
    reindexing_work: int  # in bringing sums to a normal form
    rewriting_work: int  # products of matrix words
    rewriting_rules: int  # that completion may add
    gram_side: int  # of the Gram matrix of a sum of squares
    expansion_work: int  # steps in writing out every entry at fixed sizes
    expansion_z3: int  # z3's resources for what that leaves
    quantifier_z3: int  # the same, where it has quantifiers over the reals


PROOF_EFFORTS = {
    "quick": ProofEffort(
        goals=150,
        inequality_goals=6,
        inequality_nodes=180,
        cases=400,
        reindexing_work=12_000,
        rewriting_work=15_000,
        rewriting_rules=30,
        gram_side=20,
        expansion_work=40_000,
        expansion_z3=30_000,
        quantifier_z3=300_000,
    ),
    "normal": ProofEffort(
        goals=400,
        inequality_goals=12,
        inequality_nodes=180,
        cases=1000,
        reindexing_work=20_000,
        rewriting_work=30_000,
        rewriting_rules=80,
        gram_side=36,
        expansion_work=150_000,
        expansion_z3=100_000,
        quantifier_z3=1_000_000,
    ),
    "deep": ProofEffort(
        goals=4000,
        inequality_goals=60,
        inequality_nodes=1500,
        cases=5000,
        reindexing_work=1_000_000,
        rewriting_work=600_000,
        rewriting_rules=600,
        gram_side=80,
        expansion_work=3_000_000,
        expansion_z3=3_000_000,
        quantifier_z3=10_000_000,
    ),
}
