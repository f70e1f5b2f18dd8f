"""Comparisons, which hold at every entry; Kleene's strong connectives; quantifiers; and choice by cases."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from lemmata.language.chain_rule import Shares, Step, shaped_like, zeros_like
from lemmata.language.conditions import KINK, unprovable, untied
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.core.operator import CONTINUOUS, Continuity, Operator, Role, Shape, declare, nothing
from lemmata.language.operators.shapes import broadcast, common, joint_sort, lengths, scalar
from lemmata.language.printing import latex, text
from lemmata.language.vocabulary.folds import cases

_proposition = functools.partial(Operator, sort=Kind.TRUTH, domain=nothing, derivative=None)
_comparison = functools.partial(_proposition, takes=(Role.NUMBER, Role.NUMBER))
# A connective changes only where one of its parts does.
_connective = functools.partial(_proposition, shape=scalar, continuity=CONTINUOUS)


def _equation_shape(node: Node) -> Shape:
    """Only a literal number broadcasts."""
    return () if any(side.op is Op.CONST for side in node.args) else common(node, node.args)[:0]


def _unequal(node: Node) -> Iterable[tuple[Node, str]]:
    return [(make(Op.NOT, node), KINK)] if node.args[0] is not node.args[1] else []


def _across_a_quantifier(node: Node) -> Iterable[tuple[Node, str]]:
    yield unprovable(node, "the derivative across a quantifier over the reals")


declare("eq", _comparison(
    shape=_equation_shape, continuity=Continuity(_unequal, _unequal),
    text=text.infix(" == ", text.COMPARISON), latex=latex.infix("=", latex.COMPARISON),
))  # fmt: skip
declare("le", _comparison(
    shape=lambda node: broadcast(node)[:0], continuity=Continuity(untied, untied),
    text=text.infix(" <= ", text.COMPARISON), latex=latex.infix(r"\le", latex.COMPARISON),
))  # fmt: skip
declare("lt", _comparison(
    shape=lambda node: broadcast(node)[:0], continuity=Continuity(untied, untied),
    text=text.infix(" < ", text.COMPARISON), latex=latex.infix("<", latex.COMPARISON),
))  # fmt: skip
declare("not", _connective(takes=(Role.TRUTH,), text=text.negation, latex=latex.negation))
declare("and", _connective(takes=([Role.TRUTH],), text=text.infix(" & ", text.BOTH, "true"), latex=latex.conjunction))
declare("or", _connective(
    takes=([Role.TRUTH],),
    text=text.infix(" | ", text.EITHER, "false"), latex=latex.infix(r"\;\vee\;", latex.EITHER, "false"),
))  # fmt: skip
declare("forall", _connective(  # lo, hi, i, body
    takes=(Role.INTEGER, Role.INTEGER, Role.BOUND_INDEX, Role.TRUTH),
    text=text.form("forall({}, {}, lambda {}: {})"), latex=latex.quantifier("forall", over_a_range=True),
))  # fmt: skip
declare("forall_real", _proposition(  # x, body
    takes=(Role.BOUND_REAL, Role.TRUTH), shape=lambda node: lengths(node, node.args[0].shape)[:0],
    continuity=Continuity(_across_a_quantifier, _across_a_quantifier),
    text="forall", latex=latex.quantifier("forall", over_a_range=False),
))  # fmt: skip


def _branches(node: Node) -> list[Node]:
    return [*node.args[1::2], node.args[-1]]


def _through_cases(step: Step) -> Shares:
    """Each branch is followed to the end under its own guard, since an unchosen one may have no value."""
    pulled = [dict(step.through_formula(Expr(branch))) for branch in _branches(step.node)]
    for stop in dict.fromkeys(stop for shares in pulled for stop in shares):
        *chosen, last = [shaped_like(stop, shares.get(stop, zeros_like(stop))) for shares in pulled]
        yield stop, cases(*zip(map(Prop, step.node.args[:-1:2]), chosen, strict=True), otherwise=last)


declare("cases", Operator(  # guard, value, guard, value, ..., otherwise
    takes=([Role.TRUTH, Role.NUMBER], Role.NUMBER), shape=lambda node: common(node, _branches(node)), sort=joint_sort,
    domain=nothing, continuity=CONTINUOUS, derivative=_through_cases, text=text.cases, latex=latex.cases,
))  # fmt: skip
