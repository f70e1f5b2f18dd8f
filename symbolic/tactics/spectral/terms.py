"""Products of matrices as lists of factors, and a chain of steps that can apply the library's lemmas."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from lemmata.language.core.construct import ONE, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr, Like, Prop, value
from lemmata.language.core.node import COMPARISONS, Node, Op, bare, unwrap, walk
from lemmata.language.vocabulary.arrays import ones, outer
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.forwards.generalising import lemma_at
from lemmata.symbolic.tactics.logic import by_assumption
from lemmata.symbolic.tactics.rewriting import by_atoms

MOST_FACTORS = 200  # a few squarings make a product of millions


def comparison(proposition: Node) -> Node | None:
    """The comparison that it states or denies."""
    core = unwrap(proposition)
    core = unwrap(core.args[0]) if core.op is Op.NOT else core
    return core if core.op in COMPARISONS else None


def factors(matrix: Node) -> tuple[Node, list[Node]]:
    """A scalar, and the matrices that it multiplies."""
    node = bare(matrix)
    op, args = node.op, node.args
    if op is Op.MATMUL:
        (a, left), (b, right) = map(factors, args)
        if len(left) + len(right) > MOST_FACTORS:
            raise LimitError("a product has too many factors")
        return b if a is ONE else a if b is ONE else make(Op.MUL, a, b), left + right
    if op is Op.NEG:
        c, rest = factors(args[0])
        return make(op, c), rest
    if op in (Op.MUL, Op.DIV) and not (args[1].shape and (args[0].shape or op is Op.DIV)):
        scalar, array = args[::-1] if args[0].shape else args
        c, rest = factors(array)
        return scalar if c is ONE and op is Op.MUL else make(op, c, scalar), rest
    return ONE, [matrix]


def multiplied(matrices: Sequence[Node]) -> Node:
    return functools.reduce(functools.partial(make, Op.MATMUL), matrices)


def flipped(matrix: Node) -> Node:
    return matrix.args[0] if matrix.op is Op.TRANSPOSE else make(Op.TRANSPOSE, matrix)


def column(vector: Node) -> Node:
    """As a matrix."""
    return outer(Expr(vector), ones(1)).node


def corners(matrix: Node) -> dict[str, Node] | None:
    """The blocks S, B, E and U of [[S, B], [E, U]], where S and U are square."""
    rows = bare(matrix).args[2:] if bare(matrix).key == "concat" and bare(matrix).args[1].data == 0 else ()
    blocks = [
        x for row in rows if row.key == "concat" and row.args[1] is ONE and not row.args[4:] for x in row.args[2:]
    ]
    square = len(rows) == 2 and len(blocks) == 4 and all(x.shape[0] is x.shape[1] for x in blocks[::3])
    return dict(zip("SBEU", blocks, strict=True)) if square else None


class Reasoning(Chain):
    """It starts with the facts that the claim's value implies."""

    def __init__(self, goal: Goal, attempt: Attempt) -> None:
        super().__init__(goal, lambda side: by_assumption(side, attempt) or attempt.search(side))
        self.attempt = attempt
        self.take({"rule": "valued"})

    def use(self, name: str, **terms: Node | Like) -> list[Node]:
        """Add a lemma's conclusions and return them, or return none. Its equations of matrices are plain algebra."""
        if name not in self.attempt.library:
            return []
        nodes = {key: term if isinstance(term, Node) else value(term) for key, term in terms.items()}
        step, conclusions = lemma_at(name, self.attempt.library[name].statement, nodes)
        return conclusions if all(map(self.knows, conclusions)) or self.take(step) else []

    def by_atoms(self, goal: Goal) -> Step | None:
        return by_atoms(goal, self.attempt)

    def shows(self, that: Prop, prove: Search | None = None) -> bool:
        return self.cut(that.node, prove)

    def rewrite(self, old: Node, new: Node, prove: Search | None = None) -> bool:
        equation = self.as_read(make(Op.EQ, old, new))
        if equation.args[0] not in walk([self.goal.claim]) or not self.cut(equation, prove):
            return False
        return self.rewrite_by(equation)

    def finished(self) -> Step | None:
        return self.closed(self.side(self.goal))
