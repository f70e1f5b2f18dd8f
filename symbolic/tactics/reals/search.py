"""The search for a proof of a comparison whose unknowns are real variables and sizes."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.errors import ClockError, LimitError
from lemmata.language.core.node import Node
from lemmata.symbolic.kernel.algebra.elementary import NULL, as_sign
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.logic import negation
from lemmata.symbolic.tactics.arithmetic import by_arithmetic
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import keeping
from lemmata.symbolic.tactics.reals.cases import elimination, kinks
from lemmata.symbolic.tactics.reals.derivatives import by_factors, hard_factors, through_a_bound
from lemmata.symbolic.tactics.reals.problem import FEW_RESOURCES, Problem, closed, is_equation
from lemmata.symbolic.tactics.reals.samples import Samples
from lemmata.symbolic.tactics.reals.terms import has_transcendental, size

MOST_DEPTH, LEAST_GOALS = 14, 4
GROWTH = 3  # how many times larger than the first a claim may be, beyond a small one


class RealSearch:
    def __init__(self, attempt: Attempt) -> None:
        # Goals that are alike fail alike, so what failed searches have spent is not given to the next.
        self.attempt, self.left = attempt, max(attempt.limits.calculus_goals - attempt.calculus_lost, LEAST_GOALS)
        self.left = self.left if attempt.calculus_lost < attempt.limits.calculus_losses else 0
        self.library = attempt.library
        self.known: dict[Goal, Step | None] = {}
        self.open: list[Node] = []
        self.begun = False  # the equations of the first goal have been solved

    def is_open(self, claim: Node) -> bool:
        return claim in self.open

    def prove(self, goal: Goal, near: Samples | None = None) -> Step | None:
        if goal not in self.known and self.left > 0 and len(self.open) < MOST_DEPTH:
            self.known[goal], valued, left = None, with_values(goal), self.left
            self.open.append(goal.claim)
            try:
                proof = next(filter(None, self.tries(Problem(valued, near, self))), None)
            except ClockError:
                raise
            except (Rejected, LimitError, ArithmeticError):
                proof = None
            finally:
                self.open.pop()
            if not proof and not self.open:
                self.attempt.calculus_lost += (left - self.left) // 2
            self.known[goal] = proof and (proof if valued == goal else {"rule": "valued", "then": [proof]})
        return self.known.get(goal)

    def side(self, goal: Goal) -> Step | None:
        if closes(goal, step := {"rule": "assumption"}):
            return step
        if not as_sign(goal.claim):
            return by_arithmetic(goal, self.attempt) or self.attempt.search(goal)
        return closed(goal, z3=FEW_RESOURCES) or (None if self.is_open(goal.claim) else self.prove(goal))

    def tries(self, problem: Problem) -> Iterator[Step | None]:
        """The outcome of each method that applies."""
        goal = problem.goal
        if problem.equations and (method := elimination(problem)):
            yield closed(goal, z3=0) or method()
            return
        if not problem.is_plausible:
            yield closed(goal) if problem.equations else None
            return
        first, self.left, self.begun = not self.begun, self.left - 1, True
        if not problem.samples.count:
            yield closed(goal) or by_step(goal, {"rule": "deny"}, lambda left: by_arithmetic(left, self.attempt))
            yield from self.by_contraposition(problem) if first else ()
            return
        hard = hard_factors(problem)
        yield closed(goal, z3=FEW_RESOURCES)
        if first and not problem.equations and problem.fails_at_an_edge:
            return
        patient = not hard or len(problem.slack) > 1
        yield closed(goal) if patient else None
        if method := next(kinks(problem), None):
            yield method()
        elif (
            problem.signs != NULL and size(problem.formulas.written(problem.ratio)) <= GROWTH * size(self.open[0]) + 40
        ):
            yield from by_factors(problem)
        for fact in problem.disjunctions[:1]:
            yield by_step(goal, {"rule": "either", "fact": goal.facts.index(fact)}, self.prove)
        if first:
            yield None if patient else closed(goal)
            yield from () if hard else through_a_bound(problem)
            yield from self.by_contraposition(problem)

    def by_contraposition(self, problem: Problem) -> Iterator[Step | None]:
        """Deny the claim, and refute the largest transcendental fact."""
        stated = [
            fact for fact in problem.facts if as_sign(fact) and has_transcendental(fact) and not is_equation(fact)
        ]
        for fact in [fact for fact in stated if not closed(Goal((), fact), z3=0)][-1:]:
            chain, denied = Chain(problem.goal, self.side), negation(fact)

            def refuted(left: Goal, fact: Node = fact) -> Step | None:
                return by_step(left, keeping(left, {*left.facts} - {fact}), self.prove)

            if not self.is_open(denied) and chain.take({"rule": "deny"}) and chain.cut(denied, refuted):
                yield chain.ended({"rule": "assumption"})
