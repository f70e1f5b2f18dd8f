"""A term as a number times powers of factors, which lets an edit add or remove a factor as an author would."""

from __future__ import annotations

import functools
import itertools
import operator
from collections import Counter
from collections.abc import Hashable, Mapping
from fractions import Fraction

from lemmata.audit.diagnosis.edits.complexes import operation_of
from lemmata.audit.diagnosis.edits.core import written
from lemmata.audit.diagnosis.edits.factors import MOST_OPENED, summands
from lemmata.language.core.construct import const
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.language.vocabulary.matrices import norm

Powers = Mapping[Node, Fraction]
HALF, UNIT = Fraction(1, 2), Fraction(1)


def factored(term: Node) -> tuple[Fraction, dict[Node, Fraction]]:
    """The factors keep their order. A power of a product stays one factor."""
    number, powers, pending = UNIT, dict[Node, Fraction](), [(term, 1)]
    opened = itertools.count()
    while pending:
        node, sign = pending.pop()
        if node.op is Op.CONST and (node.data or sign > 0):
            number *= Fraction(node.data) ** sign
        elif node.op in (Op.MUL, Op.DIV) and next(opened) < MOST_OPENED:
            pending += [(node.args[1], sign if node.op is Op.MUL else -sign), (node.args[0], sign)]
        elif node.op is Op.NEG:
            number, pending = -number, [*pending, (node.args[0], sign)]
        else:
            base, exponent = _as_power(node)
            powers[base] = powers.get(base, 0) + sign * exponent
    return number, powers


def _as_power(node: Node) -> tuple[Node, Fraction]:
    if node.key == "sqrt":
        return node.args[1], HALF
    if (node.op is Op.POW or node.key == "norm_power") and node.args[-1].op is Op.CONST:
        return norm(Expr(node.args[1])).node if node.key else node.args[0], Fraction(node.args[-1].data)
    return node, UNIT


def scaled(term: Node, number: Fraction, powers: Powers) -> Node:
    """The term with these further factors, merged with those that it has."""
    own_number, own = factored(term)
    if term.op is Op.MATMUL and term.shape and min(powers.values(), default=1) > 0 and number.denominator == 1:
        return (Expr(scaled(term.args[0], number, powers)) @ Expr(term.args[1])).node
    number *= own_number
    merged = {base: powers.get(base, 0) + own.get(base, 0) for base in [*(x for x in powers if x not in own), *own]}
    above, below = ([_power(x, sign * e) for x, e in merged.items() if sign * e > 0] for sign in (1, -1))
    if abs(number.numerator) != 1 or not above:
        above.insert(0, Expr(const(number.numerator)))
    elif number < 0:
        above[0] = -above[0]
    below[:0] = [Expr(const(number.denominator))] * (number.denominator > 1)
    top = functools.reduce(operator.mul, above)
    return (top / functools.reduce(operator.mul, below) if below else top).node


def _power(base: Node, exponent: Fraction | int) -> Expr:
    return Expr(base) if exponent == 1 else sqrt(Expr(base)) if exponent == HALF else Expr(base) ** exponent


@functools.lru_cache(maxsize=4096)
def unordered(term: Node) -> Hashable:
    """The same for two terms that differ only in the order and the grouping of their sums and products."""
    if term.op in (Op.ADD, Op.SUB):
        return frozenset(Counter((unordered(part), sign) for part, sign in summands(term)).items())
    number, powers = factored(term)
    if number != 1 or powers != {term: 1}:
        merged: dict[Hashable, Fraction] = {}
        for base, exponent in powers.items():
            merged[unordered(base)] = merged.get(unordered(base), 0) + exponent
        single = number == 1 and [*merged.values()] == [1]
        return next(iter(merged)) if single else (number, frozenset(merged.items()))
    if not written(term) or term.height:
        return term
    parts = tuple(map(unordered, written(term)))
    is_inner_product = term.op is Op.MATMUL and not term.shape
    return term.op, operation_of(term) or term.data, frozenset(parts) if is_inner_product else parts
