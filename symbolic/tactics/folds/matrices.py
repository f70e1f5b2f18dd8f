"""Inverses and powers of matrices whose rows have small sums, as those of Markov chains do."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.language.vocabulary.arrays import eye
from lemmata.symbolic.kernel.algebra.facts import invertible_by
from lemmata.symbolic.kernel.axioms import goals_proving
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.folds.points import Points, is_evaluated, opened
from lemmata.symbolic.tactics.folds.sampling import meeting
from lemmata.symbolic.tactics.folds.tactic import bearing_on, by_folds
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import generalised, lemma_at


def by_row_sums(goal: Goal, attempt: Attempt) -> Step | None:
    """It needs a fact that bounds the entries of a matrix."""
    if not any(map(_bounds_entries, goal.facts)):
        return None
    with np.errstate(all="ignore"):
        if goal.claim.key == "psd" and is_evaluated(matrix := goal.claim.args[1]):
            chain, points = Chain(goal, attempt.search), _points(goal, matrix, attempt)
            return (
                chain.closed({"rule": "assumption"})
                if _taken(chain, attempt, points, "psd/dominant", S=matrix)
                else None
            )
        if (matrix := invertible_by(goal.claim)) and goal.claim.key != "pd":
            return _invertible(goal, attempt, Expr(matrix)) if is_evaluated(matrix) else None
        return _in_general(goal, attempt) if unwrap(goal.claim).op in COMPARISONS else None


def _bounds_entries(fact: Node) -> bool:
    scope, core = opened(fact)
    folded = bool(scope) or any(node.op is Op.MAX for node in walk([core]))
    return core.op in (Op.LE, Op.LT) and folded and is_evaluated(fact) and any(x.shape[1:] for x in walk([fact]))


def _points(goal: Goal, about: Node, attempt: Attempt) -> Points:
    return meeting(bearing_on(about, goal.facts, attempt))


def _taken(chain: Chain, attempt: Attempt, points: Points, name: str, **terms: Node) -> list[Node]:
    """The conclusions of a lemma whose hypotheses hold at the points and are proved, or else nothing."""
    if name not in attempt.library:
        return []
    statement = attempt.library[name].statement
    step, conclusions = lemma_at(name, statement, terms)
    chosen = {x: terms[x.name] if x.name in terms else terms["S"].shape[0] for x in statement.leaves}
    likely = all(points.allows(substitute(hypothesis, chosen)) for hypothesis in statement.hypotheses)
    return conclusions if likely and chain.take(step) else []


def _invertible(goal: Goal, attempt: Attempt, matrix: Expr) -> Step | None:
    points = _points(goal, matrix.node, attempt)
    for name in ("invertible/near-identity", "invertible/dominant"):
        for lines in (matrix, matrix.T):
            if _taken(chain := Chain(goal, attempt.search), attempt, points, name, S=lines.node):
                return chain.closed(attempt.search(chain.goal))
    return None


def _solutions(claim: Node) -> Iterator[tuple[Node, Prop]]:
    """The terms with an inverse, each with the equation that it solves."""
    for node in walk([claim], lambda x: () if x.op is Op.INV else operands(x)):
        if node.op is Op.MATMUL and len(node.shape) == 1 and not node.loose:
            for k, (inverse, other) in enumerate([node.args, node.args[::-1]]):
                if inverse.op is Op.INV:
                    matrix = Expr(inverse.args[0])
                    yield node, (Expr(node) @ matrix if k else matrix @ Expr(node)) == Expr(other)


def _in_general(goal: Goal, attempt: Attempt) -> Step | None:
    """Put variables in place of inverses and powers, and keep what is known of them."""
    nodes = [x for x in walk([goal.claim]) if not x.loose]
    powers = [x for x in nodes if x.key == "matrix_power" and is_evaluated(x.args[1])]
    solved = dict(_solutions(goal.claim))
    for inverse in (x for x in walk([goal.claim], lambda x: () if x in solved else operands(x)) if x.op is Op.INV):
        solved[inverse] = Expr(inverse.args[0]) @ Expr(inverse) == eye(Expr(inverse.shape[0]))
    if not (terms := [*powers, *solved]) or any(term.loose for term in terms):
        return None
    chain, known = Chain(goal, attempt.search), [equation.node for equation in solved.values()]
    chain.take({"rule": "valued"})
    for power in powers:
        points, (matrix, k) = _points(goal, power.args[1], attempt), power.args[1:]
        for name in ("stochastic/powers", "stochastic/powers-of-nonnegative"):
            known += _taken(chain, attempt, points, name, S=matrix, k=k)
    if chain.knows(goal.claim):
        return chain.closed({"rule": "assumption"})
    premises = [*bearing_on(goal.claim, goal.facts, attempt), *known]
    step, statement, _ = generalised(chain.goal, premises, goal.claim, terms)
    if not (proof := by_folds(general := goals_proving(statement)[-1], attempt)):
        return None
    return chain.closed(by_step(chain.goal, step, lambda left: proof if left == general else attempt.search(left)))
