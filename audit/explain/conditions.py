"""A condition for having a value, as a person would state it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction

from lemmata.language.core.construct import ONE, ZERO, const, make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.laws import is_draw
from lemmata.language.core.names import complex_name
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.logic import invertible

_Relation = Callable[[Expr, Expr], Prop]
_MIRRORED: dict[_Relation, _Relation] = {operator.lt: operator.gt, operator.le: operator.ge, operator.ne: operator.ne}
_MIRRORED |= {mirrored: relation for relation, mirrored in _MIRRORED.items()}


def simplified(condition: Node) -> Node:
    """The same condition wherever its parts have values."""
    if condition.op in (Op.AND, Op.OR):
        parts = [simplified(part) for part in condition.args if condition.op is Op.OR or not _is_evident(part)]
        return parts[0] if len(parts) == 1 else make(condition.op, *parts)
    relation: _Relation
    if condition.key in (">=", ">"):
        relation, sides = operator.ge if condition.key == ">=" else operator.gt, condition.args[1:]
    elif condition.op in (Op.LE, Op.LT):
        relation, sides = operator.le if condition.op is Op.LE else operator.lt, condition.args
    elif condition.op is Op.NOT and condition.args[0].op is Op.EQ:
        relation, sides = operator.ne, condition.args[0].args
    else:
        return condition
    left, right = map(_without_units, sides)
    if left.op is Op.CONST:
        relation, left, right = _MIRRORED[relation], right, left
    return _isolated(relation, left, right) if right.op is Op.CONST else relation(Expr(left), Expr(right)).node


def _is_evident(part: Node) -> bool:
    return (
        part.op is Op.LE and part.args[0].op is part.args[1].op is Op.CONST and part.args[0].data <= part.args[1].data
    )


def _without_units(term: Node) -> Node:
    """Without a factor of 1 and a term of 0."""
    if is_draw(term) or term.op is Op.NEEDS:  # a draw at a given value would be printed as that value
        return _without_units(term.args[0])
    if term.op not in (Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.NEG, Op.POW):
        return term
    first, last = _without_units(term.args[0]), _without_units(term.args[-1])
    if term.op is Op.NEG:
        return first.args[0] if first.op is Op.NEG else make(Op.NEG, first)
    unit = ZERO if term.op in (Op.ADD, Op.SUB) else ONE
    if last is unit or (first is unit and term.op in (Op.ADD, Op.MUL)):
        return first if last is unit else last
    if not term.shape and ZERO in {Op.MUL: (first, last), Op.DIV: (first,)}.get(term.op, ()):
        return ZERO
    if term.op is Op.MUL and last.op is Op.DIV and last.args[0] is ONE:
        return make(Op.DIV, first, last.args[1])
    if term.op is Op.DIV and first.op is last.op is Op.CONST and last.data:
        return const(Fraction(first.data, last.data))
    return make(Op.NEG, last) if term.op is Op.SUB and first is ZERO else make(term.op, first, last)


def _isolated(relation: _Relation, term: Node, bound: Node) -> Node:
    """Moves numbers to the right, and drops what does not bear on a comparison with 0."""
    c, parts, nonzero = Fraction(bound.data), term.args, relation is operator.ne and bound is ZERO
    if term.op is Op.NEG:
        return _isolated(_MIRRORED[relation], parts[0], const(-c))
    if term.op in (Op.ADD, Op.SUB, Op.MUL, Op.DIV) and (numbers := [k for k in (1, 0) if parts[k].op is Op.CONST]):
        a, x = Fraction(parts[numbers[0]].data), parts[1 - numbers[0]]
        if term.op is Op.SUB and not numbers[0]:
            return _isolated(_MIRRORED[relation], x, const(a - c))
        if term.op in (Op.ADD, Op.SUB):
            return _isolated(relation, x, const(c - a if term.op is Op.ADD else c + a))
        if a and (term.op is Op.MUL or numbers[0]):
            return _isolated(
                relation if a > 0 else _MIRRORED[relation], x, const(c / a if term.op is Op.MUL else c * a)
            )
    if term.op is Op.SUB and bound is ZERO:
        return relation(*map(Expr, parts)).node
    if nonzero and term.op is Op.POW and parts[1].op is Op.CONST and parts[1].data > 0:
        return _isolated(relation, parts[0], ZERO)
    if nonzero and term.key in ("sqrt", "abs"):
        return _isolated(relation, parts[1], ZERO)
    if nonzero and term.op is Op.DET:
        return invertible(Expr(parts[0])).node
    if nonzero and term.op is Op.ADD and all(_is_square(part) for part in parts):
        whole = make(Op.COMPLEX, parts[0].args[0], parts[1].args[0])
        term = whole if complex_name(whole) else term
    return relation(Expr(term), Expr(bound)).node


def _is_square(term: Node) -> bool:
    is_power = term.op is Op.POW and term.args[1] is const(2)
    return not term.shape and (is_power or (term.op is Op.MUL and term.args[0] is term.args[1]))
