"""Takes norms and absolute values out of comparisons, by small lemmas in which every array is a variable."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import make
from lemmata.language.core.expr import DEFINED, Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, bare, walk
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.variables import Size
from lemmata.symbolic.kernel.axioms import goals_proving
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.convexity.classes import terms_in, written
from lemmata.symbolic.tactics.convexity.conditions import by_z3, is_plain
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.inequalities import squared


def has_root(node: Node) -> bool:
    """Whether it takes the norm of an array, or a root or absolute value of anything but parameters."""
    outside = walk([node], lambda n: written(n) if not n.shape and n.op is not Op.CALL else ())
    return any(n.key == "norm" or (n.key in ("abs", "sqrt") and _varies(n)) for n in outside)


def _varies(root: Node) -> bool:
    return not is_plain(root) or (root.key == "abs" and bare(root.args[1]).op is Op.SUB and len(terms_in([root])) == 4)


def without_roots(comparison: Node) -> Node | None:
    """The same comparison of the sides' squares, if that has no root left."""
    core = comparison.args[0] if comparison.key in (">=", ">") else bare(comparison)
    if core.op not in (Op.LE, Op.LT) or any(side.shape for side in core.args) or not has_root(core):
        return None
    both = make(core.op, *(squared(side).node for side in core.args))
    return None if has_root(both) else both


def deduce(chain: Chain, given: Sequence[Node], then: Node, attempt: Attempt | None = None) -> bool:
    """Add a fact that follows from these by arithmetic on norms and scalars, or else by the attempt's tactics."""
    if chain.knows(then):
        return True

    def parts(node: Node) -> Sequence[Node]:
        return () if node.shape or node.op is Op.CALL else written(node)

    hidden = [node for node in walk([*given, then], parts) if (node.shape or node.op in (Op.CALL, Op.SUM, Op.MAX))]
    lengths = {n: Size(f"length·{k}").node for k, n in enumerate(dict.fromkeys(n for x in hidden for n in x.shape))}
    names = {x: make(Op.VAR, *map(lengths.__getitem__, x.shape), data=f"term·{k}") for k, x in enumerate(hidden)}
    *premises, conclusion = (_abstracted(each, names) for each in (*given, then))
    meant = {new: old for old, new in (*lengths.items(), *names.items())}
    return by_lemma(chain, Statement(tuple(premises), conclusion), meant, attempt) and chain.cut(then)


def by_lemma(chain: Chain, statement: Statement, meant: Mapping[Node, Node], attempt: Attempt | None = None) -> bool:
    """Prove a statement, and use it with these terms for its unknowns."""
    proofs = _proofs(statement) if attempt is None else [attempt.search(goal) for goal in goals_proving(statement)]
    terms = [meant.get(leaf, leaf) for leaf in statement.leaves]
    step = {"rule": "standard", "statement": dump([*statement.given, statement.then]), "terms": dump(terms)}
    return all(proofs) and chain.take(step, first=[*filter(None, proofs)])


def _abstracted(node: Node, names: dict[Node, Node]) -> Node:
    """A norm is built again, since its definition has the array's length."""
    norms = [term for term in terms_in([node]) if term.key in ("norm", "norm_power") and term.args[1] in names]
    again = {x: DEFINED[x.key](*(Expr(names.get(arg, arg)) for arg in x.args[1:])).node for x in norms}
    return substitute(node, names | again)


@functools.lru_cache(maxsize=256)
def _proofs(statement: Statement) -> list[Step | None]:
    return [by_z3(goal, goal.facts) for goal in goals_proving(statement)]
