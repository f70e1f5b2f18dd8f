"""Writes a goal out at small sizes and tries it in floats, so that a false one gets no induction."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence

from lemmata.language.core.binding import instantiate, rebuild, substitute
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Node, Op, conjuncts, peel, walk
from lemmata.symbolic.kernel.algebra.elementary import NULL, as_sign, tidied
from lemmata.symbolic.kernel.algebra.unfold import instance, pick, primitive, ranges
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.tactics.reals.problem import is_equation
from lemmata.symbolic.tactics.reals.samples import sampled, tightened
from lemmata.symbolic.tactics.reals.terms import arguments, connected, unknowns

MOST_TERMS, MOST_UNKNOWNS = 12, 16
EXCESSES = ((0, 0), (1, 0), (2, 1), (0, 2))  # over their least values: of the length, and of the other sizes
_FOLDS = {Op.SUM: (Op.ADD, ZERO), Op.PRODUCT: (Op.MUL, ONE), Op.MAX: (Op.MAXIMUM, None)}


def _indices(lo: Node, hi: Node) -> list[Node]:
    lo, hi = dimension(lo), dimension(hi)
    if lo.op is not Op.CONST or hi.op is not Op.CONST or hi.data - lo.data >= MOST_TERMS:
        raise LimitError("a range is not short")
    return [*map(const, range(lo.data, hi.data + 1))]


@functools.lru_cache(maxsize=4096)
def _written_out(node: Node) -> Node:
    """With nothing but variables and their entries for unknowns."""
    core = primitive(node)
    if spans := ranges(core):
        every = itertools.product(*(_indices(*span) for span in spans))
        return make(Op.AND, *(_written_out(instance(core, at)) for at in every))
    if core.op in _FOLDS:
        (op, empty), terms = _FOLDS[core.op], [_written_out(instantiate(core, i)) for i in _indices(*core.args[:2])]
        return functools.reduce(functools.partial(make, op), terms) if terms else empty or make(Op.DIV, ONE, ZERO)
    if arguments(core):
        return rebuild(core, [*map(_written_out, core.args)])
    array, at = peel(core)
    if array.op is Op.RECURRENCE:
        steps = _indices(ONE, at[0])
        return _written_out(pick(functools.reduce(functools.partial(instantiate, array), steps, array.args[0]), at[1:]))
    if array.op not in (Op.VAR, Op.CONST, Op.PI, Op.AND, Op.OR):
        raise LimitError("a term has no formula")
    return tidied(core)


def _sizes(goal: Goal, length: Node, least: int) -> Iterator[Mapping[Node, Node]]:
    others = [x for x in walk([goal.claim, *goal.facts]) if x.op is Op.SIZE and x is not length]
    for first, second in EXCESSES if others else EXCESSES[:3]:
        chosen = {x: const((x.data.min or 0) + second) for x in others} | {length: const(least + first)}
        if all(x.data.max is None or value.data <= x.data.max for x, value in chosen.items()):
            yield chosen


def _solved(facts: Sequence[Node], claim: Node) -> tuple[list[Node], Node]:
    """The inequalities and the claim, once each equation has given an unknown its value."""
    pending, kept = [*facts], list[Node]()
    while pending:
        if not is_equation(fact := pending.pop()):
            kept.append(fact)
            continue
        solutions = (
            {x: value} for x, value in (fact.args, fact.args[::-1]) if (x,) == unknowns(x) and x not in unknowns(value)
        )
        if (solution := next(solutions, None)) is None:
            raise LimitError("an equation is not solved for an unknown")
        pending, kept = ([substitute(each, solution) for each in group] for group in (pending, kept))
        claim = substitute(claim, solution)
    return kept, claim


def _fails(goal: Goal, sizes: Mapping[Node, Node]) -> bool:
    facts = [part for fact in goal.facts for part in conjuncts(_written_out(substitute(fact, sizes)))]
    claim = _written_out(substitute(goal.claim, sizes))
    # Floats cannot tell whether a whole number meets its bound exactly.
    if any(
        gap.op is Op.CONST and (gap.data > 0) - (gap.data < 0) not in signs
        for gap, signs in filter(None, map(as_sign, facts))
    ):
        return False
    facts, claim = _solved(connected(claim, facts), claim)
    if (found := as_sign(claim)) is None or len(
        {x for each in (claim, *facts) for x in unknowns(each)}
    ) > MOST_UNKNOWNS:
        return False
    (gap, signs), samples = found, sampled(facts, claim)
    if samples.signs(gap) <= signs and len(signs - NULL) == 1 and samples.count:
        samples = tightened(samples, facts, gap, min(signs - NULL))
    seen = samples.signs(gap) or (
        NULL if samples.count and samples.has_value(gap) and abs(samples(gap)).max() == 0 else ()
    )
    return not {*seen} <= signs


def fails_when_short(goal: Goal, length: Node, least: int) -> bool:
    """Whether floats break the goal where this size is at its least value, or just above."""
    for sizes in _sizes(goal, length, least):
        with contextlib.suppress(LimitError):
            if _fails(goal, sizes):
                return True
    return False
