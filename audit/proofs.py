"""The proofs that one statement needs, and the conditions that its hypotheses imply without saying so."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

from lemmata.audit.effort import EFFORTS
from lemmata.audit.results import Json
from lemmata.audit.searches import Searches, Sizes, among, distinct, proper_sizes
from lemmata.audit.tasks import Problem
from lemmata.language.conditions import Condition, to_have_value
from lemmata.language.core.binding import in_reals
from lemmata.language.core.construct import FALSE
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Op, walk
from lemmata.language.statement import Statement
from lemmata.numeric.sample.sizes import smallest
from lemmata.symbolic.certify import Proof, Prover
from lemmata.symbolic.crosscheck import crosschecked
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.implied import symmetry_goals
from lemmata.symbolic.kernel.trivial import trivial
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics.attempt import Attempt

EVIDENT = EFFORTS["quick"].provers  # for an implied condition, whatever the audit's effort, so that `verify` agrees


def is_complete(proof: Proof) -> bool:
    """Whether it also shows that the conclusion has a value."""
    return None not in proof["defined"]


class Proofs:
    """Seeks the proofs of one statement, and has the kernel certify them."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.statement = problem, problem.statement.in_reals
        self.attempt = Attempt(
            problem.effort.provers, (*map(in_reals, problem.steps),), uses_lemmas=problem.uses_lemmas
        )
        self.prover = Prover(self.statement, self.attempt, [x.in_reals for x in problem.lemmas if not x.constants])
        self.enabled = problem.settings.engine != "numeric"

    def within_limits(self) -> contextlib.suppress:
        """A limit ends one method, and the others go on."""
        return contextlib.suppress(LimitError)

    @functools.cached_property
    def symmetric(self) -> list[tuple[Goal, Step | None]]:
        """Each goal of symmetry, and its proof. They are sought with any engine, since no claim holds without them."""
        found = dict[Goal, Step | None].fromkeys(goals := symmetry_goals(self.statement))
        for goal in found:
            with self.within_limits():
                found[goal] = prove(goal, Attempt(self.attempt.limits))
        return [(goal, found[goal]) for goal in goals]

    def unproved_symmetry(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(repr(goal.claim) for goal, step in self.symmetric if step is None))

    def certificate(self, of: Statement | None = None, **evidence: Any) -> Json:
        """The evidence, with the verdict that the kernel gives it. Raises `Rejected` and `UnsoundError`.

        It may be `of` a statement that the evidence reduces to this one.
        """
        statement = of or self.problem.statement
        symmetric = {"symmetric": [step for _, step in self.symmetric]} if self.symmetric else {}
        certificate = {"statement": statement.digest, **evidence, **symmetric}
        return {"verdict": crosschecked(statement, certificate, self.problem.lemmas).value, **certificate}

    def general(self) -> Proof | None:
        with self.within_limits():
            return self.prover.for_all_sizes()
        return None

    def absurd(self) -> Proof | None:
        with self.within_limits():
            return self.prover.absurd()
        return None

    def small(self, general: Proof | None, searches: Searches) -> list[Proof]:
        """Proofs at sizes where a point meets the hypotheses: all complete, or none. Some are not at trivial sizes."""
        statement = self.statement
        count = self.problem.effort.small_proofs * (3 if statement.hints else 1)
        met = [record.at for record in searches.records() if record.samples and not record.trivial]
        proper = self._at(distinct([*proper_sizes(statement, count), *met]), count, general, searches.example_at)
        if not proper or not (searches.enabled or self._holds_at_the_least(general, searches)):
            return []
        others = [sizes for sizes in smallest(statement, count) if trivial(statement, sizes)]
        proofs = [*self._at(others, count, general, searches.example_at), *proper]
        return [proof for proof in proofs if is_complete(proof) == any(map(is_complete, proper))]

    def _holds_at_the_least(self, general: Proof | None, searches: Searches) -> bool:
        """With no search, only a failed proof can warn of a fault at the trivial sizes."""
        least = [at for at in smallest(self.statement, 3) if trivial(self.statement, at) and searches.example_at(at)]
        return all(self._at([sizes], 1, general, searches.example_at) for sizes in least)

    def _at(
        self, choices: Sequence[Sizes], count: int, general: Proof | None, example: Callable[[Sizes], Point | None]
    ) -> list[Proof]:
        proofs: list[Proof] = []
        with self.within_limits():
            for sizes in choices[: 3 * count]:
                if len(proofs) < count and not among(sizes, [p["at"] for p in proofs]) and (point := example(sizes)):
                    if (proof := self.prover.at_sizes(sizes, general)) is None:
                        break
                    proofs.append(proof | {"example": point.to_json()})
        return proofs


def implied_conditions(statement: Statement, *, evident_too: bool = False) -> tuple[str, ...]:
    """What the hypotheses need in order to have a value, less what evidently follows from the ones that are stated.

    A hypothesis without a value is not met, so the claim assumes these too. Symmetry is never left implied.
    """
    known, named = Goal((), FALSE), []
    # A true hypothesis shows its own conditions, so each may lean only on those before it.
    for hypothesis in sorted(statement.in_reals.hypotheses, key=lambda each: len(to_have_value(each))):
        for condition in to_have_value(hypothesis):
            stated = condition.proposition in statement.in_reals.hypotheses or condition.origin.op is Op.EIGENVALUES
            if evident_too or not (stated or _evident(known.showing(condition.proposition))):
                named.append(_in_words(condition))
                known = known.assuming(condition.proposition)
        known = known.assuming(hypothesis)
    return tuple(dict.fromkeys(named))


def _evident(goal: Goal) -> bool:
    try:
        return prove(goal, Attempt(EVIDENT)) is not None
    except LimitError:
        return False


def _in_words(condition: Condition) -> str:
    stateable = not any(node.op is Op.UNKNOWN for node in walk([condition.proposition]))
    return repr(condition.proposition) if stateable else f"that {condition.origin!r} has a value"
