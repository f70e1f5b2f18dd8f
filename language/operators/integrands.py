"""What a mean asks of its integrand: slow growth to converge, and continuity to be differentiated.

Each answer is a list of conditions that suffice, or None if we know of none, as for any operation not listed here.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum

from lemmata.language.conditions import for_every_term, may_be_empty, to_have_value
from lemmata.language.core.binding import bind, fresh_value, substitute
from lemmata.language.core.construct import ONE, ZERO, make, nonnegative, plainly_positive
from lemmata.language.core.expr import Expr
from lemmata.language.core.laws import degree, family_of
from lemmata.language.core.node import BINDS, Kind, Node, Op, may_depend, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.language.functions.application import output_shape
from lemmata.language.functions.classes import lipschitz_continuous, smooth
from lemmata.language.functions.terms import Function

# The operand that keeps an operation within its domain by being positive.
_SAFE_IF_POSITIVE = {Op.DIV: 1, Op.LOG: 0, Op.POW: 0}


def _positive_if(x: Node, fixed: Callable[[Node], bool], *, away_from_zero: bool) -> list[Node] | None:
    """Conditions on the fixed parts under which x is positive, or even above a positive bound, whatever the rest is."""

    def conditions(x: Node) -> list[Node] | None:
        if fixed(x):
            return [] if plainly_positive(x) else [make(Op.LT, ZERO, x)]
        if x.op is Op.EXP:
            return None if away_from_zero else []
        if x.op in (Op.NAMED, Op.FIT, Op.INDEX) or (x.op is Op.POW and plainly_positive(x.args[1])):
            return conditions(x.args[0])
        if x.op is Op.SUM and not may_be_empty(x):
            return [] if conditions(x.body) == [] else None
        if x.op is Op.ADD:
            found = (conditions(one) for one, other in (x.args, x.args[::-1]) if nonnegative(other))
            return min((each for each in found if each is not None), key=len, default=None)
        if x.op is Op.MUL:
            left, right = map(conditions, x.args)
            return None if left is None or right is None else left + right
        return None

    return conditions(x)


def _nonpositive(x: Node) -> bool:
    if x.op in (Op.MUL, Op.DIV):
        return _nonpositive(x.args[0]) and nonnegative(x.args[1])
    return nonnegative(x.args[0] if x.op is Op.NEG else make(Op.NEG, x))


def continuous_if(mean: Node, sources: Sequence[Node]) -> list[Node] | None:
    """Under which the integrand is continuous in the sources, whatever is drawn.

    A jump whose place depends on both gives the mean a slope that no single draw shows. So may a gap in the domain:
    u / |u| is continuous wherever it has a value.
    """
    random, moving = (may_depend(mean.body, leaves) for leaves in (mean.bound, sources))
    both = random & moving

    def on_both(asked: tuple[Node, str]) -> bool:
        parts = set(walk([asked[0]]))
        return not parts.isdisjoint(random) and not parts.isdisjoint(moving)

    if any(on_both(asked) for node in both for asked in OPERATORS[node.op].continuity.jumps(node)):
        return None
    conditions: list[Node] = []
    for node in dict.fromkeys(condition.origin for condition in to_have_value(mean.body)):
        # Eigenvalues are continuous up to the edge of their domain, and an inner mean is checked on its own.
        if node in both and node.op not in (Op.EIGENVALUES, Op.EXPECTATION):
            if not any(map(on_both, OPERATORS[node.op].domain(node))):
                continue
            if node.op not in _SAFE_IF_POSITIVE:
                return None
            operand = node.args[_SAFE_IF_POSITIVE[node.op]]
            if (more := _positive_if(operand, lambda x: x.loose <= mean.loose, away_from_zero=False)) is None:
                return None
            conditions += more
    return conditions


class Growth(IntEnum):
    """A bound on the size of a term, as a function of the random vectors x."""

    FIXED = 0  # it does not depend on them
    BOUNDED = 1
    LINEAR = 2
    POLYNOMIAL = 3
    EXPONENTIAL = 4  # exp(C |x|), which still has a Gaussian mean
    ANY = 5

    def times(self, other: Growth) -> Growth:
        return max(self, other, Growth.POLYNOMIAL if min(self, other) > Growth.BOUNDED else Growth.FIXED)


# Each is at most a constant times its largest argument.
_LINEAR = (Op.ADD, Op.SUB, Op.NEG, Op.MAXIMUM, Op.STACK, Op.TRANSPOSE, Op.CASES, Op.EIGENVALUES, Op.SQRTM, Op.LAW,
           Op.COPIES)  # fmt: skip


def converges_if(mean: Node) -> list[Node] | None:
    """Under which a mean over a continuous law converges absolutely."""
    law, x, body = mean.args
    conditions: list[Node] = []
    if law.data.family == "exponential":
        body = _without_exponentials(body, x, conditions)
    growth = _growth(body, {x.data.level: _of_draw(law)}, conditions)
    return None if growth is Growth.ANY else conditions


def _of_draw(law: Node) -> Growth:
    """An exponential variable counts as a polynomial, since its exponential need not have a mean."""
    bounded = dict.fromkeys(["uniform", "index"], Growth.BOUNDED)
    return {**bounded, "exponential": Growth.POLYNOMIAL}.get(family_of(law), Growth.LINEAR)


def _without_exponentials(term: Node, x: Node, conditions: list[Node]) -> Node:
    """The term less one factor exp(a x + b) in each summand, which the density outweighs if a < 1."""
    op, args, without = term.op, term.args, functools.partial(_without_exponentials, x=x, conditions=conditions)
    if x.data.level not in term.loose or term.shape:
        return term
    if op is Op.EXP and degree(args[0], [x]) <= 1:
        slope = make(Op.SUB, *(substitute(args[0], {x: end}) for end in (ONE, ZERO)))
        conditions.append(make(Op.LT, slope, ONE))
        return ONE
    if op in (Op.ADD, Op.SUB, Op.NEG):
        return make(op, *map(without, args))
    if op is Op.MUL and (first := without(args[0])) is args[0]:
        return make(op, first, without(args[1]))
    if op in (Op.MUL, Op.DIV):
        return make(op, first if op is Op.MUL else without(args[0]), args[1])
    return term


def _exponents(x: Node, fixed: Callable[[Node], bool]) -> list[Node] | None:
    """The u of each factor exp(u), if the other factors and divisors are fixed."""
    if fixed(x) or x.op is Op.EXP:
        return [] if fixed(x) else [x.args[0]]
    parts = x.args if x.op in (Op.MUL, Op.DIV) else x.args[:1] if x.op in (Op.NAMED, Op.NEEDS, Op.FIT) else ()
    found = [_exponents(part, fixed) for part in parts]
    return None if not found or None in found else [u for each in found for u in each or ()]


def _tame(call: Node) -> Node:
    """That the function is smooth or Lipschitz, so that it and its gradient grow at most as a square."""
    f, constant = Function.of(call.args[0]), fresh_value((), "L")
    scalar = not output_shape(call.args[0])
    classes = [kind(f, Expr(constant)) for kind in (*[smooth] * scalar, lipschitz_continuous)]
    return make(Op.OR, *(make(Op.NOT, bind(Op.FORALL_REAL, [], [constant], (~each).node)) for each in classes))


def _growth(root: Node, of_variables: Mapping[int, Growth], conditions: list[Node]) -> Growth:
    """`of_variables` has the growth of bound variables by level. What the answer needs is added to `conditions`."""

    def fixed(node: Node) -> bool:
        return not any(of_variables.get(level) for level in node.loose)

    def away_from_zero(x: Node) -> bool:
        conditions.extend((found := _positive_if(x, fixed, away_from_zero=True)) or [])
        return found is not None

    def parts(node: Node) -> Sequence[Node]:
        if fixed(node) or node.kind is Kind.TRUTH or node.key == "softmax":
            return ()
        if node.op is Op.LOG and (exponents := _exponents(node.args[0], fixed)):
            return exponents
        if node.op is Op.CALL:
            return node.args[1:]
        return node.args[:1] if node.op in (Op.NAMED, Op.NEEDS, Op.FIT, Op.INDEX) else node.unbound

    def of(node: Node, args: list[Growth]) -> Growth:
        op, (least, most) = node.op, OPERATORS[node.op].bounds
        if fixed(node) or op is Op.BOUND:
            return Growth.FIXED if fixed(node) else of_variables[node.data.level]
        if node.kind is Kind.TRUTH or node.key == "softmax" or op is Op.RANK or math.isfinite(most - least):
            return Growth.BOUNDED
        if op in _LINEAR or op in (Op.NAMED, Op.NEEDS, Op.FIT, Op.INDEX):
            return max(Growth.BOUNDED, *args)
        if op is Op.LOG and _exponents(node.args[0], fixed):
            return max(Growth.BOUNDED, *args)
        if op is Op.FLOORDIV and not args[1]:
            return max(Growth.BOUNDED, args[0])
        if op is Op.CALL and node.data < 2 and fixed(node.args[0]):
            conditions.append(_tame(node))
            return max(Growth.BOUNDED, args[0].times(args[0]))
        if op in BINDS:
            return _of_binder(node, args, of_variables, conditions)
        if op in (Op.MUL, Op.MATMUL, Op.DET):
            return args[0].times(args[-1])
        if op is Op.DIV and (not args[1] or away_from_zero(node.args[1])):
            return max(Growth.BOUNDED, args[0])
        if op is Op.POW and not args[1]:
            if not nonnegative(node.args[1]) and not away_from_zero(node.args[0]):
                conditions.append(make(Op.LE, ZERO, node.args[1]))
            return args[0].times(args[0])
        if op is Op.EXP and (args[0] < Growth.LINEAR or _nonpositive(node.args[0])):
            return Growth.BOUNDED
        if op is Op.EXP and args[0] is Growth.LINEAR:
            return Growth.EXPONENTIAL
        if op is Op.LOG and args[0] is not Growth.ANY and away_from_zero(node.args[0]):
            return min(args[0], Growth.LINEAR)
        return Growth.ANY

    found: dict[Node, Growth] = {}
    for node in walk([root], parts):
        found[node] = of(node, [found[part] for part in parts(node)])
    return found[root]


def _of_binder(node: Node, outside: list[Growth], of_variables: Mapping[int, Growth], conditions: list[Node]) -> Growth:
    def body(first_variable: Growth) -> Growth:
        inner, own = list[Node](), dict.fromkeys((variable.data.level for variable in node.bound), Growth.FIXED)
        growth = _growth(node.body, {**of_variables, **own, node.bound[0].data.level: first_variable}, inner)
        conditions.extend(for_every_term(node, condition) for condition in inner)
        return growth

    if node.op is Op.EXPECTATION:  # a Gaussian is the root of its covariance times a standard one
        scale = outside[0] if family_of(node.args[0]) == "gaussian" else Growth.FIXED
        return body(_of_draw(node.args[0]).times(scale))
    if node.op is Op.RECURRENCE and not outside[1]:
        state = outside[0]
        while (after := body(state)) > state:
            state = after
        return state
    if node.op in (Op.ENTRIES, Op.SUM, Op.MAX, Op.PRODUCT) and not any(outside):
        term = body(Growth.FIXED)
        return term.times(term) if node.op is Op.PRODUCT else term
    return Growth.ANY
