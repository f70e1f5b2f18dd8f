"""What one search for a proof is given, and what it learns on the way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lemmata.language.core.node import Node
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.library.catalogue import Library, library
from lemmata.symbolic.tactics.effort import ProofEffort

Search = Callable[[Goal], Step | None]


@dataclass
class Attempt:
    limits: ProofEffort = field(default_factory=ProofEffort)
    steps: tuple[Node, ...] = ()  # the printed proof's propositions, which may chain to the conclusion
    library: Library = field(default_factory=library)  # the proof of a lemma may use only what comes before it
    uses_lemmas: tuple[str, ...] = ()  # those of the library that the spec names
    suspects: list[dict[str, int]] = field(default_factory=list)  # sizes at which a case of the proof failed
    known: dict[Goal, Step | None] = field(default_factory=dict)  # what came of each goal that was searched
    proved: dict[Node, list[Goal]] = field(default_factory=dict)  # those with a proof, by their claim
    doubted: set[Goal] = field(default_factory=set)  # those that failed as guesses, and may yet have a proof
    guessing: int = 0  # how many searches are open for a goal that may well be false
    applying_lemmas: bool = False  # while a spec's lemmas are applied, the goals that they leave get no more of them
    averaging: int = 0  # how many searches for a proof about means are open
    decomposing: int = 0  # how many searches by the spectral method are open
    calculus_lost: int = 0  # what failed searches about real functions have taken from the limit
    folding_lost: int = 0  # the same, about folds
    bounding: bool = False  # while a named inequality is used, the goals that it leaves get no other
    inducing: int = 0  # how many searches for a proof about a series are open
    approaching: list[Node] = field(default_factory=list)  # the claims about limits that are being searched
    inverting: bool = False  # while the inverse of a complex matrix is worked out
    overflows: int = 0  # how many normal forms have passed their limit
    interpolation: Any = None  # the state of the tactic for functions, once a goal has needed it
    search: Search = lambda goal: None  # every tactic in turn, while `prove` runs

    def guess(self, goal: Goal) -> Step | None:
        """Search without the slow tactics. A guess within a guess within a guess gets nothing."""
        self.guessing += 1
        try:
            return self.search(goal) if self.guessing <= 2 else self.known.get(goal)
        finally:
            self.guessing -= 1

    def by(self, goal: Goal, step: Step, last: Search | None = None) -> Step | None:
        """Take a step, and search for a proof of each goal that it leaves. If given, `last` first proves the last."""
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
