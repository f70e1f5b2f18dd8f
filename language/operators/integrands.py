"""What a mean asks of its integrand: slow growth to converge, and continuity to be differentiated.

Each answer is a list of conditions that suffice, or None if we know of none, as for any operation not listed here.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum

from lemmata.language.conditions import for_every_term, may_be_empty, to_have_value
from lemmata.language.core.construct import ZERO, make, nonnegative, plainly_positive
from lemmata.language.core.node import BINDS, Kind, Node, Op, may_depend, walk
from lemmata.language.core.operator import OPERATORS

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
_LINEAR = (Op.ADD, Op.SUB, Op.NEG, Op.MAXIMUM, Op.STACK, Op.TRANSPOSE, Op.CASES, Op.EIGENVALUES, Op.SQRTM, Op.LAW)


def converges_if(mean: Node) -> list[Node] | None:
    """Under which a Gaussian mean converges absolutely."""
    conditions: list[Node] = []
    growth = _growth(mean.body, {mean.bound[0].data.level: Growth.LINEAR}, conditions)
    return None if growth is Growth.ANY else conditions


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
        return node.args[:1] if node.op in (Op.NAMED, Op.NEEDS, Op.FIT, Op.INDEX) else node.unbound

    def of(node: Node, args: list[Growth]) -> Growth:
        op, (least, most) = node.op, OPERATORS[node.op].bounds
        if fixed(node) or op is Op.BOUND:
            return Growth.FIXED if fixed(node) else of_variables[node.data.level]
        if node.kind is Kind.TRUTH or node.key == "softmax" or op is Op.RANK or math.isfinite(most - least):
            return Growth.BOUNDED
        if op in _LINEAR or op in (Op.NAMED, Op.NEEDS, Op.FIT, Op.INDEX):
            return max(Growth.BOUNDED, *args)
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
        return body(Growth.LINEAR.times(outside[0]))
    if node.op is Op.RECURRENCE and not outside[1]:
        state = outside[0]
        while (after := body(state)) > state:
            state = after
        return state
    if node.op in (Op.ENTRIES, Op.SUM, Op.MAX, Op.PRODUCT) and not any(outside):
        term = body(Growth.FIXED)
        return term.times(term) if node.op is Op.PRODUCT else term
    return Growth.ANY
