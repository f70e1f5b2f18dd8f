"""The facts that an induction leans on: printed steps, signs, feasibility, and that an extreme is a bound."""

from __future__ import annotations

import functools

from lemmata.language.core.binding import bind, fresh_index, instantiate, opened, substitute
from lemmata.language.core.construct import ONE, ZERO, const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Kind, Node, Op, walk
from lemmata.language.functions.classes import square
from lemmata.language.functions.terms import containing, is_set
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.folds import Sum
from lemmata.symbolic.kernel.algebra.unfold import new_integer, outermost, spelt
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.tactics.convexity.classes import terms_in
from lemmata.symbolic.tactics.convexity.conditions import ASSUMPTION, by_induction, is_plain
from lemmata.symbolic.tactics.convexity.interpolation import Interpolation
from lemmata.symbolic.tactics.convexity.rates.iteration import TIME, Iteration
from lemmata.symbolic.tactics.convexity.roots import deduce, has_root
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.inequalities import squared
from lemmata.symbolic.tactics.reindexing import by_sums


def always(chain: Chain, first: int, last: Node, that: Node, prove: Interpolation) -> Node | None:
    """Show by induction that a proposition in `TIME` holds throughout, and return that fact."""
    t = fresh_index()
    fact = chain.as_read(bind(Op.FORALL, [const(first), last], [t], substitute(that, {TIME: t})))
    return fact if chain.cut(fact, lambda goal: by_induction(goal, prove.conditions, prove)) else None


def write_sums_out(chain: Chain, prove: Interpolation) -> None:
    """A product or a norm along the axis of time becomes a sum, which an induction can take apart."""
    dimensions = {n for f in walk([chain.goal.claim, *chain.goal.facts]) if f.kind is Kind.FUNCTION for n in f.shape}
    for term in reversed(terms_in([chain.goal.claim])):
        length = term.args[1].shape[:1] if term.args[1:] else ()
        if length and length[0] not in dimensions and (summed := _as_a_sum(term, Expr(length[0]))) is not None:
            equation = chain.as_read(make(Op.EQ, term, summed.node))
            if chain.cut(equation, lambda goal: by_sums(goal, prove.conditions.attempt)):
                chain.rewrite_by(equation)


def _as_a_sum(term: Node, count: Expr) -> Expr | None:
    left, right = map(Expr, term.args[:2])
    if count.node.op is Op.CONST:
        return None
    if term.key == "total":
        return Sum(0, count - 1, lambda i: total(right[i]) if right.ndim > 1 else Expr(spelt(right[i].node)))
    if term.key == "norm_power" and term.args[2].data == 2:
        return Sum(0, count - 1, lambda i: square(right[i]))
    if term.op is Op.MATMUL and left.ndim == 1:
        return Sum(0, count - 1, lambda i: left[i] * right[i])
    if term.op is Op.MATMUL and left.node.op is Op.TRANSPOSE and right.ndim == 1:
        return Sum(0, count - 1, lambda i: right[i] * Expr(left.node.args[0])[i])
    return None


def add_steps(chain: Chain, prove: Interpolation) -> None:
    """Those of the printed proof that can be proved, each from the ones before it."""
    attempt = prove.conditions.attempt
    steps = attempt.steps
    try:
        for k, step in enumerate(steps):
            attempt.steps = steps[:k]
            if step is not chain.goal.claim:
                chain.cut(step, attempt.search)
    finally:
        attempt.steps = steps


def add_invariants(chain: Chain, iteration: Iteration, prove: Interpolation) -> None:
    """The signs of scalar sequences and of sums of step sizes, and that the iterates stay in a set."""
    nodes = list(walk([chain.goal.claim, *chain.goal.facts]))
    for sequence in (x for x in nodes if x.op is Op.RECURRENCE and not x.loose and not x.args[0].shape):
        if is_plain(sequence):
            prove.conditions.signs(chain, sequence)
    for steps in (x for x in terms_in([chain.goal.claim]) if x.op is Op.SUM and not x.shape and is_plain(x)):
        always(chain, iteration.first, iteration.last, make(Op.LE, ZERO, iteration.in_time(steps)), prove)
    sets = [x for x in nodes if is_set(x) and x.key != "space" and not x.loose]
    for state in iteration.states():
        for inside in (containing(C, state) for C in sets[:2] if C.shape == state.shape):
            any(always(chain, iteration.first + wait, iteration.last, inside, prove) for wait in range(2))


def add_bounds(chain: Chain, prove: Interpolation) -> None:
    """That no term is above the largest, for each extreme in the claim."""
    for largest in outermost(spelt(chain.goal.claim), Op.MAX):
        [i], term = opened(largest)
        bounded = chain.as_read(bind(Op.FORALL, largest.args[:2], [i], make(Op.LE, term, largest)))
        rooted = chain.cut(bounded, functools.partial(_bounded, prove)) and term.op is Op.NEG and has_root(term)
        if rooted and chain.cut(sign := make(Op.LE, largest, ZERO), prove.conditions.attempt.search):
            squares = bind(Op.FORALL, largest.args[:2], [i], (Expr(largest) ** 2 <= squared(term.args[0])).node)
            chain.cut(squares, functools.partial(_squares, prove, bounded, sign))


def _squares(prove: Interpolation, bounded: Node, sign: Node, goal: Goal) -> Step | None:
    """The square of the least of some norms is at most the square of each."""
    chain, at = Chain(goal, prove.conditions), new_integer(fresh_name(goal, "i"))
    found = chain.take({"rule": "introduce"}) and chain.instance(bounded, at)
    return (
        chain.closed(ASSUMPTION)
        if found and deduce(chain, [instantiate(bounded, at), sign], chain.goal.claim)
        else None
    )


def _bounded(prove: Interpolation, goal: Goal) -> Step | None:
    chain, at = Chain(goal, prove.conditions), new_integer(fresh_name(goal, "i"))
    chain.take({"rule": "introduce"})
    largest = spelt(chain.goal.claim.args[1])
    which = outermost(spelt(chain.goal.claim), Op.MAX).index(largest)
    if not chain.take({"rule": "attained", "which": which, "keep": True}):
        return None
    facts = chain.goal.facts[::-1]
    equal = next(fact for fact in facts if fact.op is Op.EQ and fact.args[0] is largest)
    above = next(fact for fact in facts if fact.op is Op.FORALL and fact.body.args[1:] == equal.args[1:])
    if not chain.instance(above, at):
        return None
    used = [chain.goal.facts.index(fact) for fact in (instantiate(above, at), equal)]
    return chain.ended({"rule": "gram", "facts": used, "terms": dump([ONE, const(-1)])})
