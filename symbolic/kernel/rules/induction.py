"""The rules `induction`, `unroll` and `peel`, for sums, products, powers and recurrences of any length."""

from __future__ import annotations

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.vocabulary.arrays import eye, ones, zeros
from lemmata.symbolic.kernel.algebra.integers import Bounds, integer
from lemmata.symbolic.kernel.algebra.unfold import count, is_integer, new_integer
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.kernel.rules.terms import meaningful, read

MOST_STEPS = 20_000  # of adding up bounds


def induction(goal: Goal, step: Step) -> list[Goal]:
    """A `forall` has a value at each index, holds at the first, and carries over from each to the next."""
    claim = unwrap(goal.claim)
    if claim.op is not Op.FORALL:
        raise Rejected("the claim is no forall over a range")
    lo, hi = claim.args[:2]
    t = new_integer(fresh_name(goal, "t"))
    first = goal.assuming(make(Op.LE, lo, hi)).showing(instantiate(claim, lo))
    before = goal.assuming(make(Op.LE, lo, t), make(Op.LT, t, hi), instantiate(claim, t))
    return [*map(goal.showing, meaningful(claim)), first, before.showing(instantiate(claim, make(Op.ADD, t, ONE)))]


def unroll(goal: Goal, step: Step) -> list[Goal]:
    """Take the last term off everything in the claim whose length depends on the `size` of that name, or on none."""
    bounds, same = Bounds.from_facts(goal.facts, goal.claim, MOST_STEPS), {}
    for node in walk([goal.claim]):
        if not node.loose and (n := length(node)):
            names = [size.name for size in walk([n]) if size.op is Op.SIZE]
            if step.get("size", "") in (names or [""]):
                if bounds.holds(integer(n, {}) - 1):
                    same[node] = _peeled(node)
                elif n is ZERO:
                    same[node] = _empty(node)
    if not same:
        raise Rejected("there is nothing to unroll")
    return [goal.showing(substitute(goal.claim, same))]


def peel(goal: Goal, step: Step) -> list[Goal]:
    """Show that the `term` has a value and is not empty, and assume that it equals itself unrolled once.

    One whose length is written as 0 equals its empty value. The goal that uses the equation is the last.
    """
    [term] = read(goal, step.get("term"))
    if (n := length(term)) is None:
        raise Rejected("there is nothing to unroll")
    needs = [*meaningful(term), *([] if n is ZERO else [make(Op.LE, ONE, n)])]
    return [*map(goal.showing, needs), goal.assuming(make(Op.EQ, term, _empty(term) if n is ZERO else _peeled(term)))]


def length(node: Node) -> Node | None:
    """How many terms, factors or steps a node is made of."""
    if node.op in (Op.SUM, Op.PRODUCT):
        return count(node)
    repeats = node.op is Op.POW or (node.op is Op.INDEX and unwrap(node.args[0]).op is Op.RECURRENCE)
    return dimension(node.args[1]) if repeats and is_integer(node.args[1]) else None


def _peeled(node: Node) -> Node:
    """The node as one that is shorter by 1, combined with its last term."""
    first, last = node.args[0], dimension(node.args[1])
    shorter = make(node.op, first, dimension(make(Op.SUB, last, ONE)), *node.args[2:])
    if node.op is Op.INDEX:
        return instantiate(unwrap(first), shorter, last)
    if node.op is Op.POW:
        return make(Op.MUL, shorter, first)
    op = Op.ADD if node.op is Op.SUM else Op.MATMUL if len(node.shape) == 2 else Op.MUL
    return make(op, shorter, instantiate(node, last))


def _empty(node: Node) -> Node:
    shape = Expr(node).shape
    if node.op is Op.INDEX:
        return unwrap(node.args[0]).args[0]
    if node.op is Op.PRODUCT and len(shape) == 2:
        return eye(shape[0]).node
    if node.op is Op.SUM:
        return zeros(*shape).node if shape else ZERO
    return ones(*shape).node if shape else ONE
