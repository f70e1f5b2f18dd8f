"""Assembles what the kernel asks of a whole proof: shapes, the claim, and its conditions of definedness."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from lemmata.language.core.construct import FALSE
from lemmata.language.core.node import BINDS, Op
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.evaluate.point import Point
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes, definedness, goal_of
from lemmata.symbolic.kernel.verdict import BY_EVALUATION, fit_goals
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics import squares
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.logic import has_many_unknowns, is_quantified

Proof = dict[str, Any]


class Prover:
    """Finds the proofs of one statement, in the form that a certificate holds them."""

    def __init__(self, statement: Statement, attempt: Attempt, lemmas: Sequence[Statement] = ()) -> None:
        self.statement, self.attempt, self.lemmas = statement, attempt, lemmas
        self._may_generalise = True  # until that fails once: at larger sizes it would only fail more slowly

    @functools.cached_property
    def fit(self) -> list[Step] | None:
        """Proofs that the shapes fit at all sizes."""
        return _all(fit_goals(self.statement, {}), self._in_general)

    def for_all_sizes(self) -> Proof | None:
        """A proof at all sizes. Its `defined` has None for each condition of definedness that is not proved."""
        if not self.statement.sizes and (evaluated := self._by_evaluation({})):
            return evaluated
        goal = goal_of(self.statement, self.statement.then, {}, self.lemmas)
        if self.fit is None or (claim := self._in_general(goal)) is None:
            return None
        defined = [self._in_general(goal.showing(condition)) for condition in definedness(goal.claim)]
        return {"at": {}, "fit": self.fit, "claim": claim, "defined": defined}

    def absurd(self) -> Proof | None:
        """A proof that the hypotheses contradict each other at all sizes."""
        claim = None if self.fit is None else self._in_general(goal_of(self.statement, FALSE, {}, self.lemmas))
        return claim and {"fit": self.fit, "claim": claim}  # type: ignore[return-value]

    def absurd_at(self, sizes: Mapping[str, int]) -> bool:
        return self._by_expansion(goal_of(self.statement, FALSE, sizes)) is not None

    def at_sizes(self, sizes: Mapping[str, int], general: Proof | None) -> Proof | None:
        """A proof at these sizes. If it can, it leaves symbolic those that no shape or range depends on."""
        needed = {name: n for name, n in sizes.items() if name in self._structural}
        for at in [needed, dict(sizes)] if self._may_generalise and 0 < len(needed) < len(sizes) else [dict(sizes)]:
            if len(at) == len(sizes) and (evaluated := self._by_evaluation(at)):
                return evaluated
            goal = goal_of(self.statement, self.statement.then, at, self.lemmas)
            known = general["claim"] if general and closes(goal, general["claim"]) else None
            claim = known or self._by_expansion(goal) or squares.prove(goal, self.attempt)
            if claim is None or (fit := _all(fit_goals(self.statement, at), self._by_expansion)) is None:
                self._may_generalise = False
                continue
            conditions = map(goal.showing, definedness(goal.claim))
            defined = [self._by_expansion(each) for each in conditions]
            return {"at": at, "fit": fit, "claim": claim, "defined": defined}
        return None

    @functools.cached_property
    def _structural(self) -> set[str]:
        """The sizes that a shape, a range, an index or an exponent depends on."""
        nodes = self.statement.nodes
        lengths = [n for node in nodes for n in node.shape]
        ranges = [end for node in nodes if node.op in BINDS for end in node.args[: -1 - BINDS[node.op]] if end.static]
        indices = [node.args[1] for node in nodes if node.op in (Op.INDEX, Op.POW) and node.args[1].static]
        return {size.name for size in Statement(tuple(dict.fromkeys([*lengths, *ranges, *indices])), FALSE).sizes}

    def _by_evaluation(self, sizes: Mapping[str, int]) -> Proof | None:
        """With no variables and every size fixed, there is one point."""
        if self.statement.leaves != self.statement.sizes:
            return None
        holds = judge(self.statement, Point(sizes), steps=self.attempt.limits.expansion_work).outcome is Outcome.HOLDS
        return {"at": dict(sizes), "fit": [], "claim": BY_EVALUATION, "defined": []} if holds else None

    def _in_general(self, goal: Goal) -> Step | None:
        return prove(goal, self.attempt)

    def _by_expansion(self, goal: Goal) -> Step | None:
        if has_many_unknowns(goal.claim):
            return None
        limits = self.attempt.limits
        step = {"rule": "expand", "work": limits.expansion_work, "basis": True, "z3": limits.expansion_z3}
        if closes(goal, step):
            return step
        step |= {"z3": limits.quantifier_z3, "quantifiers": True}
        return step if is_quantified(goal) and closes(goal, step) else None


def _all(goals: Sequence[Goal], method: Search) -> list[Step] | None:
    steps = list(filter(None, itertools.takewhile(bool, map(method, goals))))
    return steps if len(steps) == len(goals) else None
