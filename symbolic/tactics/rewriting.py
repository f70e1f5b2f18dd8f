"""The tactics that treat matrices as atoms."""

from __future__ import annotations

from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.vocabulary.logic import invertible
from lemmata.symbolic.kernel.algebra.unfold import is_integer
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.cofactors import Problem
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.completion import Completion

LONGER = 3  # by so many letters an overlap may pass the longest word of the goal
MOST_CANDIDATES = 3


def by_atoms(goal: Goal, attempt: Attempt) -> Step | None:
    """Multiply out, and rewrite by the equations among the facts."""
    claim = unwrap(goal.claim)
    if claim.static and any(map(is_integer, claim.args)):
        return None
    if claim.op is Op.NOT and unwrap(claim.args[0]).op is Op.EQ and not claim.static:
        steps: list[Step] = [{"rule": "injective"}, {"rule": "injective", "side": 1}, {"rule": "deny"}]
        return next(filter(None, (attempt.by(goal, s, last=lambda g: _rewrite(g, attempt)) for s in steps)), None)
    return _rewrite(goal, attempt)


def _rewrite(goal: Goal, attempt: Attempt) -> Step | None:
    try:
        problem = Problem(goal, attempt.limits.rewriting_work)
        if not problem.target.terms:
            return {"rule": "cofactors"}
        longer = 0 if unwrap(goal.claim).op is Op.LE else LONGER
        lines = Completion(problem).solve(attempt.limits.rewriting_rules, longer)
    except (LimitError, Rejected):
        return None
    return {"rule": "cofactors", "lines": lines} if lines else None


def by_other_inverse(goal: Goal, attempt: Attempt) -> Step | None:
    """A square matrix with an inverse on one side has it on the other too."""
    if unwrap(goal.claim).op is not Op.EQ:
        return None
    for matrix in _square_factors(goal)[:MOST_CANDIDATES]:
        that = invertible(Expr(matrix)).node
        if that not in goal.facts and by_atoms(goal.showing(that), attempt):

            def go_on(goal: Goal) -> Step | None:
                return _rewrite(goal, attempt) or by_other_inverse(goal, attempt)

            return attempt.by(goal, {"rule": "cut", "that": dump([that])}, last=go_on)
    return None


def _square_factors(goal: Goal) -> list[Node]:
    """The square variables in an equation with the identity, or in a product that is invertible."""
    sources = [fact for fact in goal.facts if fact.op is Op.EQ and any(x.key == "eye" for x in walk([fact]))]
    sources += [x.args[0] for x in walk([*goal.facts, goal.claim]) if x.op in (Op.INV, Op.DET)]
    products = [x for x in walk(sources) if x.op is Op.MATMUL]
    factors = (arg.args[0] if arg.op is Op.TRANSPOSE else arg for x in products for arg in x.args)
    return [*dict.fromkeys(x for x in factors if x.op is Op.VAR and x.shape[1:] and x.shape[0] is x.shape[1])]
