"""Inverses and powers of matrices whose rows have small sums, as those of Markov chains do."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.language.vocabulary.arrays import eye
from lemmata.language.vocabulary.matrices import inv
from lemmata.symbolic.kernel.algebra.facts import invertible_by
from lemmata.symbolic.kernel.axioms import goals_proving
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.lemma import S, c, n
from lemmata.symbolic.library.matcher import match, operands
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
        if (inverted := invertible_by(goal.claim)) and goal.claim.key != "pd":
            return _invertible(goal, attempt, Expr(inverted)) if is_evaluated(inverted) else None
        if unwrap(goal.claim).op not in COMPARISONS:
            return None
        return _by_stationarity(goal, attempt) or _by_resolvent(goal, attempt) or _in_general(goal, attempt)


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


def _by_stationarity(goal: Goal, attempt: Attempt) -> Step | None:
    """What one step keeps, any number of steps keep."""
    sides = unwrap(goal.claim).args
    for moved, kept in (sides, sides[::-1]) if unwrap(goal.claim).op is Op.EQ else ():
        if moved.op is Op.MATMUL and moved.args[0] is kept and moved.args[1].key == "matrix_power" and kept.shape:
            chain, (matrix, k) = Chain(goal, attempt.search), moved.args[1].args[1:]
            if _taken(chain, attempt, _points(goal, matrix, attempt), "stochastic/stationary", S=matrix, k=k, v=kept):
                return chain.closed(attempt.search(chain.goal))
    return None


def _by_resolvent(goal: Goal, attempt: Attempt) -> Step | None:
    """A distribution times inv(I − cP) needs only that no entry is negative, and that rows add up to 1/(1 − c)."""
    inverses = [x for x in walk([goal.claim], operands) if x.op is Op.INV]
    if len(inverses) != 1 or (terms := match(inv(eye(n) - c * S).node, inverse := inverses[0], {})) is None:
        return None
    products = [x for x in walk([goal.claim], operands) if x.op is Op.MATMUL and inverse in walk([x])]
    if not products or inverse.loose or not is_evaluated(inverse.args[0]):
        return None
    name = "resolvent/rows" if inverse in walk(products[0].args[1:]) else "resolvent/columns"
    chain, points = Chain(goal, attempt.search), _points(goal, inverse.args[0], attempt)
    chain.take({"rule": "valued"})
    if not (known := _taken(chain, attempt, points, name, S=terms[S.node], c=terms[c.node])):
        return None
    facts = [x for x in bearing_on(goal.claim, goal.facts, attempt) if terms[S.node] not in walk([x])]
    return _of_any(chain, [*facts, *known], [inverse], attempt)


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
    return _of_any(chain, [*bearing_on(goal.claim, goal.facts, attempt), *known], terms, attempt)


def _of_any(chain: Chain, premises: list[Node], terms: list[Node], attempt: Attempt) -> Step | None:
    step, statement, _ = generalised(chain.goal, premises, chain.goal.claim, terms)
    if not (proof := by_folds(general := goals_proving(statement)[-1], attempt)):
        return None
    return chain.closed(by_step(chain.goal, step, lambda left: proof if left == general else attempt.search(left)))
