"""What one search for a proof is given, and what it learns on the way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from lemmata.language.core.node import Node
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.tactics.effort import PROOF_EFFORTS, ProofEffort


@dataclass
class Attempt:
    effort: str = "normal"
    steps: tuple[Node, ...] = ()  # the printed proof's propositions, which may chain to the conclusion
    suspects: list[dict[str, int]] = field(default_factory=list)  # sizes at which a case of the proof failed
    known: dict[Goal, Step | None] = field(default_factory=dict)  # what came of each goal that was searched
    applying: bool = False  # lemmas are being applied, so the goals that they leave get no more
    search: Callable[[Goal], Step | None] = lambda goal: None  # every tactic in turn, while `prove` runs

    @property
    def limits(self) -> ProofEffort:
        return PROOF_EFFORTS[self.effort]

    def by(self, goal: Goal, step: Step, last: Callable[[Goal], Step | None] | None = None) -> Step | None:
        """Take a step, and search for a proof of each goal that it leaves. `last` is for the last of them, first."""
        try:
            left = left_by(goal, step)
        except Rejected:
            return None
        final = [last(left.pop())] if last else []
        proofs: list[Step | None] = []
        while left and all(final) and all(proofs):
            proofs.append(self.search(left.pop(0)))
        proofs += final
        return None if not all(proofs) else {**step, "then": proofs} if proofs else step
