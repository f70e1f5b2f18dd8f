"""How much room an inequality has, as an expression for an optimiser to push below 0.

The slack of the float evaluator is measured against rounding error, so an optimiser would shrink it by making terms
cancel. A margin is measured against the terms that the claim itself adds up.
"""

from __future__ import annotations

import functools
from fractions import Fraction

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.vocabulary.entrywise import maximum, minimum, sqrt
from lemmata.language.vocabulary.folds import Min, cases
from lemmata.language.vocabulary.matrices import lambda_min, norm

_TINY = Fraction(1, 10**200)  # it makes 0/0 come to 1, so that an entry that is always tight hides no other


class _NoMarginError(Exception):
    pass


@functools.lru_cache(maxsize=64)
def margin(proposition: Node) -> Node | None:
    """Free of scale, and negative where the proposition is false. None where a lone term is compared with 0."""
    try:
        return _margin(proposition).node
    except _NoMarginError:
        return None


def hidden_sides(inequality: Node) -> list[Node]:
    """Inequalities that this one implies, and whose failure its own gradient would not lead to.

    A norm is a maximum, and only its largest piece has a slope. Where that piece is tight, it hides the negative one.
    """
    comparison = unwrap(inequality)
    if comparison.op not in (Op.LE, Op.LT):
        return []
    left, right = comparison.args
    if left.key == "abs":
        return [make(comparison.op, side, right) for side in unwrap(left).args]
    if left.key == "sigma_max" and (matrix := Expr(left.args[1])).node.shape[0] is matrix.node.shape[1]:
        return [make(comparison.op, (-lambda_min(matrix + matrix.T) / 2).node, right)]
    return []


def _margin(node: Node) -> Expr:
    if node.static:
        return cases((Prop(node), 1), otherwise=-1)
    if node.key in ("psd", "pd"):
        matrix = Expr(node.args[1])
        return lambda_min(matrix + matrix.T) / (2 * sum(map(norm, _terms(matrix.node))) + _TINY)
    match node.op:
        case Op.NAMED | Op.FIT:
            return _margin(node.args[0])
        case Op.NOT:
            return -_margin(node.args[0])
        case Op.AND | Op.OR:
            return (minimum if node.op is Op.AND else maximum)(*map(_margin, node.args))
        case Op.FORALL:
            lo, hi = map(Expr, node.args[:2])
            return cases((lo <= hi, Min(lo, hi, lambda i: _margin(instantiate(node, i.node)))), otherwise=1)
        case Op.LE | Op.LT:
            left, right = map(Expr, node.args)
            return _least((right - left + _TINY) / (sqrt(sum(term * term for term in _terms(*node.args))) + _TINY))
    raise _NoMarginError


def _least(x: Expr) -> Expr:
    return Min(0, x.shape[0] - 1, lambda i: _least(x[i])) if x.ndim else x


def _terms(*sums: Node) -> list[Expr]:
    def parts(node: Node) -> tuple[Node, ...]:
        if node.op is Op.NAMED and not node.key:
            return node.args[:1]
        return node.args if node.op in (Op.ADD, Op.SUB, Op.NEG) else ()

    terms = [Expr(node) for node in walk(sums, parts) if not parts(node) and node is not ZERO]
    if not 2 <= len(terms) <= 50:
        raise _NoMarginError
    return terms
