"""What hypotheses imply without saying so. One that has no value is not met, so `1 / x > 1` also assumes x != 0."""

from __future__ import annotations

from lemmata.language.conditions import Condition, to_have_value
from lemmata.language.core.construct import FALSE
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import definedness


def needs_symmetry(condition: Condition) -> bool:
    return condition.origin.op is Op.EIGENVALUES and not any(
        is_(condition.origin.args[0]) for is_ in (_is_gram, _is_hessian)
    )


def _is_hessian(matrix: Node) -> bool:
    return matrix.op is Op.CALL and matrix.data == 2 and len(matrix.args[1].shape) == 1


def _is_gram(matrix: Node) -> bool:
    """Whether it is written as Aᵀ A or A Aᵀ."""
    product = unwrap(matrix)
    pairs = (product.args, product.args[::-1]) if product.op is Op.MATMUL else ()
    return any(left.op is Op.TRANSPOSE and left.args[0] is right for left, right in pairs)


def symmetry_goals(statement: Statement) -> list[Goal]:
    """That each matrix whose eigenvalues a hypothesis takes is symmetric by the other hypotheses.

    `lambda_min(A) > 0` has no value unless A is symmetric, and so would add the hypothesis that texts most often
    forget. A claim holds only if these goals are proved.
    """
    needs = {h: [c.proposition for c in to_have_value(h) if needs_symmetry(c)] for h in statement.hypotheses}
    known, goals = Goal((), FALSE).assuming(*(h for h in needs if not needs[h])), list[Goal]()
    for hypothesis in filter(needs.__getitem__, needs):
        for symmetric in needs[hypothesis]:
            # A guard without a value would keep the goal from being false.
            guarded = any(node.key == "implies" for node in walk([symmetric]))
            goals += map(known.showing, [*(definedness(symmetric) if guarded else ()), symmetric])
        known = known.assuming(hypothesis)
    return goals
