"""Functions and sets, and what is asked of one. As a term, a set is the function that projects onto it."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from lemmata.language.chain_rule import Shares, Step
from lemmata.language.conditions import KINK, unprovable
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Kind, Node, Op
from lemmata.language.core.operator import CONTINUOUS, Continuity, Operator, Role, Shape, declare, nothing
from lemmata.language.functions.application import called, differentiable_at, member, output_shape
from lemmata.language.functions.minimisers import has_one_minimiser
from lemmata.language.functions.terms import ConvexSet, Function, containing
from lemmata.language.operators.matrices import in_range
from lemmata.language.operators.shapes import agree, lengths, like_first
from lemmata.language.printing import latex, text

_mapping = functools.partial(Operator, sort=Kind.FUNCTION, continuity=CONTINUOUS, derivative=None)
_at_a_point = functools.partial(Operator, takes=(Role.FUNCTION, Role.NUMBER))


def _argument_shape(node: Node) -> Shape:
    _, _, counted, axes = node.data
    return lengths(node, node.args)[counted : counted + axes]


def _fits(node: Node) -> Shape:
    """The point must be shaped as the function's argument."""
    f, x = node.args
    return agree(node, f.shape, x.shape, f"{f!r} and its argument" if f.shape != x.shape else "")


def _call_shape(node: Node) -> Shape:
    return *output_shape(node.args[0]), *_fits(node) * node.data


def _exists(call: Node, order: int, reason: str) -> Iterable[tuple[Node, str]]:
    return [(make(Op.DIFFERENTIABLE, *call.args, data=order), reason)] if order else []


def _through_a_call(step: Step) -> Shares:
    (f, x), order = step.node.args, step.node.data
    if f in step.moving or order > 1 or step.g.ndim > 1 or (step.g.ndim and len(x.shape) > 1):
        return step.undecided()
    slope = Expr(make(Op.CALL, f, x, data=order + 1))
    return [(x, step.g @ slope if step.g.ndim else step.g * slope)]


def _may_jump(node: Node) -> Iterable[tuple[Node, str]]:
    yield unprovable(node, f"{node.op} may jump here")


def _call_jumps(call: Node) -> Iterable[tuple[Node, str]]:
    return _exists(call, call.data + 1, KINK) if call.data < 2 and call.args[0].op is not Op.LAMBDA else _may_jump(call)


def _one_minimiser(node: Node) -> Iterable[tuple[Node, str]]:
    f, over = node.args
    yield has_one_minimiser(Function.of(f), ConvexSet.of(over)).node, "there is no minimiser, or more than one"


_JUMPS = Continuity(_may_jump, _may_jump)

declare("function", _mapping(  # the count of a family, the argument's shape, the value's shape; data: FunctionInfo
    takes=([Role.INTEGER],), shape=_argument_shape, domain=nothing, text=text.form("{node.name}"), latex=latex.name,
))  # fmt: skip
declare("member", _mapping(  # family, i
    takes=(Role.FUNCTION, Role.INTEGER), shape=like_first, reduces=lambda node: member(*node.args),
    domain=lambda node: in_range(node.args[1], Expr(output_shape(node.args[0])[0])), text=text.index, latex=latex.index,
))  # fmt: skip
declare("lambda", _mapping(  # x, body. It has a value if the body has one at every x
    takes=(Role.BOUND_REAL, Role.NUMBER), shape=lambda node: lengths(node, node.args[0].shape), domain=nothing,
    text=text.mapping, latex=latex.mapping,
))  # fmt: skip
declare("call", _at_a_point(  # f, x; data: the order of the derivative, which is 0 for the value
    shape=_call_shape, sort=Kind.REAL, reduces=lambda node: called(*node.args, order=node.data),
    domain=lambda node: _exists(node, node.data, "the function has no such derivative there"),
    continuity=Continuity(_call_jumps, _call_jumps), derivative=_through_a_call, text=text.applied, latex=latex.applied,
))  # fmt: skip
declare("differentiable", _at_a_point(  # f, x; data: how many times, 1 or 2
    shape=lambda node: _fits(node)[:0], sort=Kind.TRUTH, domain=nothing, continuity=_JUMPS, derivative=None,
    reduces=lambda node: differentiable_at(*node.args, order=node.data),
    text=text.differentiable, latex=latex.differentiable,
))  # fmt: skip
declare("contains", _at_a_point(  # a set, x
    shape=lambda node: _fits(node)[:0], sort=Kind.TRUTH, domain=nothing, continuity=_JUMPS, derivative=None,
    reduces=lambda node: containing(*node.args),
    text=text.form("{}.contains({})"), latex=latex.form(r"#2 \in #1", latex.COMPARISON),
))  # fmt: skip
declare("argmin", Operator(  # f, a set
    takes=(Role.FUNCTION, Role.FUNCTION), shape=_fits, sort=Kind.REAL, domain=_one_minimiser, continuity=_JUMPS,
    derivative=None, text=text.minimiser("argmin"), latex=latex.argmin,
))  # fmt: skip
