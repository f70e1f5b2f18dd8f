"""Chooses what to prove by induction: the claim, a lemma that gives it, or a stronger claim."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ZERO, const, dimension, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.elementary import as_sign
from lemmata.symbolic.kernel.algebra.unfold import count, is_index
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Search
from lemmata.symbolic.tactics.forwards.chain import by_step
from lemmata.symbolic.tactics.reals.problem import closed
from lemmata.symbolic.tactics.reals.terms import parts, plain, unknowns
from lemmata.symbolic.tactics.series.closed_forms import estimated, tails, without_a_factor
from lemmata.symbolic.tactics.series.induction import Induction, for_all
from lemmata.symbolic.tactics.series.invariants import solved, telescoped, with_potential
from lemmata.symbolic.tactics.series.small_cases import fails_when_short
from lemmata.symbolic.tactics.series.terms import at, folds, has, new_index, plus, step_facts
from lemmata.symbolic.tactics.series.vectors import moving_norms

LATER = 3  # cases that are taken before an induction that fails from the start


def _least(goal: Goal, size: Node) -> Node | None:
    """Where an induction on the size should start: where the claim's folds and sequences do, if the facts allow."""
    found = [] if size.data.min is None else [const(size.data.min)]
    for fact in map(unwrap, goal.facts):
        if fact.op in (Op.LE, Op.LT) and all(map(is_index, fact.args)):
            end = dimension(make(Op.SUB, size, make(Op.SUB, *fact.args[::-1])))
            found += [] if has(end, size) else [plus(end, int(fact.op is Op.LT))]
    ends = [x.args[1] if x.op is Op.INDEX else x.args[0] for x in unknowns(goal.claim) if x.args]
    named = {node for node in walk(end for end in ends if is_index(end)) if node.op is Op.SIZE}
    numbers = sorted((end for end in found if end.op is Op.CONST), key=lambda end: -end.data)
    return next(iter([*(end for end in found if not named.isdisjoint(walk([end]))), *numbers]), None)


def _with_a_sign(claim: Node) -> Node:
    """That a term is not 0 does not carry over from step to step, but that it is positive may."""
    if (found := as_sign(claim)) is None or found[1] != {1, -1}:
        return claim
    return make(Op.LT, *found[0].args) if found[0].op is Op.SUB else claim


class SeriesSearch:
    def __init__(self, goal: Goal, induction: Induction, sizes: Sequence[Node]) -> None:
        self.goal, self.induction, self.sizes, self.s = goal, induction, sizes, new_index(goal)
        self.sums = [x for x in folds([goal.claim]) if x.op is Op.SUM]
        self.steps = [(fact.args[0], step) for fact, step in step_facts(goal, self.s)]  # each with its first index

    @property
    def is_plausible(self) -> bool:
        lo = _least(self.goal, self.sizes[0])
        return not fails_when_short(self.goal, self.sizes[0], lo.data if lo and lo.op is Op.CONST else 1)

    def tries(self) -> Iterator[Step | None]:
        """The outcome of each method, the likeliest first."""
        goal, claim = self.goal, _with_a_sign(plain(self.goal.claim))
        yield self.induction.scalars(goal) if folds([claim]) else None
        yield from self.by_largest_factor(Op.LOG)
        yield from self.on_claim(claim)
        yield from self.by_telescoping()
        yield from self.by_solving()
        for total in self.sums:
            useful = (x for x in estimated(goal, total, self.s) if x.op is Op.EQ or unwrap(claim).op is not Op.EQ)
            yield from (self.by_lemma(that, total) for that in useful)
            for step in [None, *(step for _, step in self.steps)]:
                for stronger in with_potential(goal, total, self.s, step):
                    yield from self.on_claim(stronger)
            for tail in tails(total, self.s) if claim.op is not Op.EQ else ():
                yield from self.on_claim(
                    substitute(claim, {total: make(Op.ADD, total, at(tail, self.s, total.args[1]))})
                )
        yield from self.by_largest_factor(Op.POW)
        yield from self.on_claim(claim, signs=True)
        yield from self.from_later_on(claim)
        for size in (size for size in self.sizes if moving_norms(goal.claim, size)):
            of_vectors = Induction(self.induction.attempt, of_vectors=True)
            yield of_vectors.using(goal, for_all(goal, goal.claim, size, ZERO, size), of_vectors.scalars, False)
        for stronger in self.through_bounds():
            yield from self.on_claim(stronger, signs=True)

    def on_claim(self, claim: Node, signs: bool = False) -> Iterator[Step | None]:
        for size in self.sizes:
            if lo := _least(self.goal, size):
                general = for_all(self.goal, claim, size, lo, size)
                yield self.induction.using(self.goal, general, self.induction.scalars, signs)

    def from_later_on(self, claim: Node) -> Iterator[Step | None]:
        """The first few steps may lose what later ones gain, so each of those cases is taken by itself."""
        [size, *others], induction = self.sizes, self.induction
        lo, about_numbers = _least(self.goal, size), claim.static and claim.op is not Op.EQ
        if others or not about_numbers or lo is None or lo.op is not Op.CONST or lo.data > 2:
            return

        def case(goal: Goal) -> Step | None:
            return by_step(goal, {"rule": "eliminate", "fact": len(goal.facts) - 1}, induction.written_out)

        def early(goal: Goal) -> Step | None:
            step = {"rule": "values", "size": size.name, "first": lo.data, "last": lo.data + LATER - 1}
            return by_step(goal, step, induction.side, *[case] * LATER)

        def late(goal: Goal) -> Step | None:
            return next(filter(None, SeriesSearch(goal, induction, self.sizes).on_claim(claim)), None)

        step = {"rule": "either", "that": dump([make(Op.LE, plus(lo, LATER), size)])}
        yield by_step(self.goal, step, induction.side, late, early)

    def by_largest_factor(self, op: Op) -> Iterator[Step | None]:
        """Take a logarithm or a power out of a sum, at the end where it is largest."""
        induction, claim = self.induction, unwrap(self.goal.claim)
        termwise = functools.partial(by_step, step={"rule": "pointwise", "which": 0}, side=induction.attempt.guess)

        def by_estimates(rest: Node, left: Goal) -> Step | None:
            search = SeriesSearch(left, induction, self.sizes)
            upper = (x for x in estimated(left, rest, self.s) if x.args[0].op is Op.SUM)
            return next(filter(None, (search.by_lemma(that, rest) for that in upper)), None)

        for total in (x for x in self.sums[:1] if claim.op in (Op.LE, Op.LT) and x in parts(claim.args[0])):
            for factor, rest in without_a_factor(total, self.s, op):
                that = make(Op.LE, total, bound := make(Op.MUL, factor, rest))
                claims = (that, substitute(plain(claim), {total: bound}))
                if all(SeriesSearch(self.goal.showing(x), induction, self.sizes).is_plausible for x in claims):
                    yield induction.cut(self.goal, that, termwise, functools.partial(by_estimates, rest))
                    return

    def by_lemma(self, that: Node, over: Node | tuple[Node, Node], finish: Search | None = None) -> Step | None:
        """The lemma is about the index s, over a range or that of a sum."""
        lo, hi = over.args[:2] if isinstance(over, Node) else over
        for divisor in (
            x.args[1] for x in parts(that) if x.op is Op.DIV and unknowns(x.args[1]) and not has(x, self.s)
        ):
            apart = make(Op.NOT, zero := make(Op.EQ, divisor, ZERO))
            if apart not in self.goal.facts and not folds([divisor]) and not closed(self.goal.showing(apart)):
                return self.by_cases(zero, lambda search: search.by_lemma(that, over, finish))
        general = for_all(self.goal, that, self.s, lo, hi)
        return self.induction.using(self.goal, general, finish or self.induction.written_out, False)

    def by_cases(self, zero: Node, otherwise: Callable[[SeriesSearch], Step | None]) -> Step | None:
        """A closed form has no value where its divisor is 0, and there the claim itself may carry over."""

        def directly(goal: Goal) -> Step | None:
            return next(filter(None, SeriesSearch(goal, self.induction, self.sizes).on_claim(plain(goal.claim))), None)

        def apart(goal: Goal) -> Step | None:
            return otherwise(SeriesSearch(goal, self.induction, self.sizes))

        return by_step(self.goal, {"rule": "either", "that": dump([zero])}, self.induction.side, directly, apart)

    def by_telescoping(self) -> Iterator[Step | None]:
        """Add up what a fact says of each step. The largest of some terms is at least their mean."""
        for _, step in self.steps if self.sums else ():
            yield from (self.by_lemma(that, self.sums[0]) for that in telescoped(step, self.s, self.sums))
        for largest in (x for x in unknowns(self.goal.claim) if x.op is Op.MAX):
            total, induction = make(Op.SUM, *largest.args), self.induction
            mean = make(Op.LE, total, make(Op.MUL, count(largest), largest))
            finish = functools.partial(
                induction.cut, that=mean, prove=induction.attempt.search, finish=induction.scalars
            )
            for that in (that for _, step in self.steps for that in telescoped(step, self.s, [total])):
                yield self.by_lemma(that, total, finish)

    def by_solving(self) -> Iterator[Step | None]:
        """Compare a sequence with the solution of the linear recurrence that bounds it."""
        s, steps = self.s, [*self.steps]
        for x in (x for x in folds([self.goal.claim]) if x.op is Op.INDEX):
            before, after = (make(Op.INDEX, x.args[0], plus(s, k)) for k in (0, 1))
            steps.append((ZERO, make(Op.EQ, after, instantiate(unwrap(x.args[0]), before, plus(s, 1)))))
        for lo, step in steps:
            for entry, that in solved(step, s, lo):
                ends = (plus(size, k) for size in self.sizes for k in (-1, 0, -2))
                for hi in [hi for hi in ends if {*unknowns(at(entry, s, hi))} & {*unknowns(self.goal.claim)}][:1]:
                    yield self.by_lemma(that, (plus(lo, -1), hi))

    def through_bounds(self) -> Iterator[Node]:
        """The claim with an entry replaced by its bound, where that is a sum of earlier ones, as for Gronwall."""
        for step in (unwrap(step) for _, step in self.steps):
            for size in self.sizes if step.op is Op.LE and folds(step.args[1:]) else ():
                if (entry := plain(at(step.args[0], self.s, size))) in parts(self.goal.claim):
                    yield substitute(plain(self.goal.claim), {entry: at(step.args[1], self.s, size)})
