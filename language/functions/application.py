"""Applies a function, or takes its derivative, at a point. A particular function gives way to its formula."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from lemmata.language.calculus import by_chain_rule
from lemmata.language.conditions import to_be_inside, to_fit, to_have_value
from lemmata.language.core.binding import bind, fresh_value, instantiate, substitute
from lemmata.language.core.construct import TRUE, ZERO, all_of, describe, dimension, make, misfit
from lemmata.language.core.expr import Expr, Like, fitting, value
from lemmata.language.core.node import Node, Op, is_unknown_function, may_depend, unwrap, walk
from lemmata.language.core.operator import Shape
from lemmata.language.vocabulary.arrays import total, zeros


def output_shape(f: Node) -> Shape:
    """That of the function's values. The node's own shape is that of its argument."""
    f = unwrap(f)
    if f.op is Op.LAMBDA:
        return f.body.shape
    if f.op is Op.MEMBER:
        return output_shape(f.args[0])[1:]
    return tuple(map(dimension, (*f.args[: f.data.counted], *f.args[f.data.counted + len(f.shape) :])))


def abstraction(shape: Shape, body: Callable[[Expr], Like], name: str = "x") -> Node:
    """The function that takes an array of this shape to `body` of it."""
    x = fresh_value(shape, name)
    return bind(Op.LAMBDA, [], [x], value(body(Expr(x))))


def member(family: Node, i: Node) -> Node:
    """One of a family of functions, which is itself a function whose values have an axis for the members."""
    if is_unknown_function(family):
        return make(Op.MEMBER, family, i)
    return abstraction(family.shape, lambda x: Expr(called(family, x.node))[Expr(i)])


def called(f: Node, x: Node, *, order: int = 0) -> Node:
    """The value at x, or the derivative of this order."""
    call = make(Op.CALL, f, x, data=order)
    if call.op is Op.MISFIT or is_unknown_function(f):
        return call
    if not order:
        return _with_argument(instantiate(unwrap(f), x), call)
    formula, conditions = derivative_formula(f, x, order)
    # Where the chain rule does not apply there may still be a derivative, as for x |x| at 0.
    return _with_argument(formula if conditions is TRUE else make(Op.CASES, conditions, formula, call), call)


def differentiable_at(f: Node, x: Node, *, order: int = 1) -> Node:
    proposition = make(Op.DIFFERENTIABLE, f, x, data=order)
    if proposition.op is Op.MISFIT or is_unknown_function(f):
        return proposition
    _, conditions = derivative_formula(f, x, order)
    inside = all_of([*(condition.proposition for condition in to_have_value(called(f, x))), conditions])
    return TRUE if inside is TRUE else make(Op.OR, inside, proposition)


def derivative_formula(f: Node, x: Node, order: int) -> tuple[Node, Node]:
    """What the chain rule gives for a particular function, and where that is right if the function has a value."""
    taken = {node.name for node in walk([f]) if node.op is Op.VAR}
    at = make(Op.VAR, *f.shape, data=next(name for k in itertools.count() if (name := f"argument {k}") not in taken))
    formula = body = instantiate(unwrap(f), at)
    conditions = [condition.proposition for condition in to_be_inside(body, may_depend(body, [at]))]
    for _ in range(order):
        formula, smooth = by_chain_rule(formula, at)
        conditions += [*smooth, *(condition.proposition for condition in to_have_value(formula))]
    own = {condition.proposition for condition in to_have_value(body, needed=True)}
    formula = make(Op.NEEDS, formula, body, data="") if to_have_value(body) else formula
    guard = all_of(c for c in conditions if c not in own)
    guard = all_of([*(c.proposition for c in to_have_value(guard) if c.proposition not in own), guard])
    return substitute(formula, {at: x}), substitute(guard, {at: x})


def _with_argument(result: Node, call: Node) -> Node:
    """A formula need not use its argument, and the call still needs it to fit and to have a value."""
    x = call.args[1]
    asked = {condition.proposition for condition in (*to_fit(result), *to_have_value(result, needed=True))}
    if any(condition.proposition not in asked for condition in (*to_fit(x), *to_have_value(x))):
        result = make(Op.NEEDS, result, x, data="")
    for condition, reason in call.requires:
        result = make(Op.FIT, result, condition, data=reason)
    return result


def point(x: Like, shape: Shape) -> Expr:
    """A spec may write 0 for the origin."""
    return zeros(*map(Expr, shape)) if shape and value(x) is ZERO else Expr(value(x))


def inner(u: Expr, v: Expr) -> Expr:
    """The inner product of two scalars, vectors or matrices."""
    return u @ v if u.ndim == 1 else total(u * v) if u.ndim else u * v


def like_argument(f: Node, x: Expr, what: str) -> Expr:
    """x, ill-formed unless it is shaped as the function's argument."""
    if x.ndim != len(f.shape):
        return Expr(misfit(f"{what} must be {describe(f.shape)}, and is {describe(x.node.shape)}"))
    for found, wanted in zip(x.shape, f.shape, strict=True):
        x = fitting(x, found == Expr(wanted), f"{what} must be {describe(f.shape)}, and is {describe(x.node.shape)}")
    return x
