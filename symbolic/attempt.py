"""What one search for a proof is given, and what it learns on the way."""

from __future__ import annotations

from dataclasses import dataclass, field

from lemmata.language.node import Node
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import check


@dataclass
class Attempt:
    effort: str = "normal"
    steps: tuple[Node, ...] = ()  # the printed proof's propositions, which may chain to the conclusion
    suspects: list[dict[str, int]] = field(default_factory=list)  # sizes at which a case of the proof failed


def closes(goal: Goal, proof: Step) -> bool:
    try:
        check(goal, proof)
    except Rejected:
        return False
    return True
