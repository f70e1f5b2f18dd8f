"""Puts a short formula in place of what the chain rule wrote, so that the tactics for matrices can read it."""

from __future__ import annotations

import functools
import operator

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import COMPARISONS, Node, Op, bare, count_nodes, unwrap, walk
from lemmata.language.vocabulary.arrays import diag, ones
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.chance.matrices import in_matrices
from lemmata.symbolic.tactics.chance.normal import NormalForms
from lemmata.symbolic.tactics.forwards.generalising import keeping
from lemmata.symbolic.tactics.rewriting import by_atoms

MOST_NODES = 90  # in a derivative
_PROPERTIES = ("psd", "pd", "invertible")
_OPAQUE = (Op.DET, Op.CALL, Op.EXPECTATION, Op.RECURRENCE, Op.UNKNOWN)  # the normal form has nothing shorter for these


def by_formulas(goal: Goal, attempt: Attempt) -> Step | None:
    """For a claim about a derivative's norm, spectrum or determinant. An identity needs no such help."""
    claim = bare(goal.claim)
    if unwrap(claim).op not in COMPARISONS and claim.key not in _PROPERTIES:
        return None
    written = walk([claim], lambda node: () if _is_derivative(node) else operands(node))
    derivatives = [x for x in written if _is_derivative(x) and not x.loose and 0 < len(x.shape) <= 2]
    is_identity = claim.op is Op.EQ and not {*map(bare, claim.args)}.isdisjoint(derivatives)
    if not derivatives or is_identity or not all(map(_is_plain, derivatives)):
        return None
    forms, formulas = NormalForms(attempt), dict[Node, Node]()
    chain = forms.chain(goal)
    forms.prepared(chain, lambda normaliser: formulas.update((x, in_matrices(normaliser, x)) for x in derivatives))
    for derivative, formula in formulas.items():
        equation = chain.as_read(make(Op.EQ, derivative, _collected(formula).node))
        if not chain.cut(equation, lambda left: by_atoms(left, attempt) or forms(left, splits=0)):
            return None
        if not chain.rewrite_by(equation):
            return None
    return chain.ended(keeping(chain.goal, goal.facts), attempt.search)


def _is_derivative(node: Node) -> bool:
    return node.key in ("grad", "jacobian")


def _is_plain(derivative: Node) -> bool:
    return count_nodes(derivative) <= MOST_NODES and not any(x.op in _OPAQUE for x in walk([derivative]))


def _operands(node: Node, op: Op) -> list[Node]:
    """Those of a sum or a product that is bracketed from the left."""
    return [*_operands(node.args[0], op), node.args[1]] if node.op is op and node.shape else [node]


def _collected(formula: Node) -> Expr:
    """The sum, with terms L diag(a) R that differ only in a and in a scalar factor made one."""
    weights: dict[Node, list[tuple[Expr, Expr]]] = {}  # by the term with ones on its diagonal
    others = []
    for term in _operands(formula, Op.ADD):
        factors = [*map(Expr, _operands(term, Op.MUL))]
        scale = functools.reduce(operator.mul, [x for x in factors if not x.ndim] or [expr(1)])
        product = functools.reduce(_entrywise, [x for x in factors if x.ndim]).node
        if diagonals := [x for x in _operands(product, Op.MATMUL) if x.key == "diag"]:
            shape = substitute(product, {diagonals[0]: _blank(diagonals[0])})
            weights.setdefault(shape, []).append((scale, Expr(diagonals[0].args[1])))
        else:
            others.append(Expr(term))
    for shape, parts in weights.items():
        weight = functools.reduce(operator.add, (scale * vector for scale, vector in parts))
        others.append(Expr(substitute(shape, {_blank(weight.node): diag(weight).node})))
    return functools.reduce(operator.add, others)


def _blank(like: Node) -> Node:
    return diag(ones(Expr(like.shape[0]))).node


def _entrywise(matrix: Expr, other: Expr) -> Expr:
    """An outer product scales the rows and the columns, as diagonal matrices do."""
    if other.node.key != "outer":
        return matrix * other
    left, right = ([] if x.key == "ones" else [diag(Expr(x))] for x in other.node.args[1:])
    middle = [] if matrix.node.key == "eye" and left + right else [matrix]
    return functools.reduce(operator.matmul, [*left, *middle, *right])
