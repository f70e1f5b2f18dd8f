"""Induction for a comparison of scalars: each case becomes a goal about a few real numbers."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

from lemmata.language.core.binding import bind, fresh_index, instantiate, substitute
from lemmata.language.core.construct import ONE, ZERO, make, nonnegative
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.signs import POSITIVE
from lemmata.symbolic.kernel.algebra.unfold import new_integer
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes, left_by
from lemmata.symbolic.kernel.rules.induction import length
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.kernel.rules.means import Normaliser
from lemmata.symbolic.kernel.rules.pointwise import domain_of, domains
from lemmata.symbolic.kernel.rules.terms import proposition
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.forwards.chain import by_step
from lemmata.symbolic.tactics.reals.formulas import formal
from lemmata.symbolic.tactics.reals.tactic import by_reals, easily
from lemmata.symbolic.tactics.reals.terms import connected, plain, unknowns
from lemmata.symbolic.tactics.reindexing import by_sums
from lemmata.symbolic.tactics.series.terms import folds, has, new_index, shorter, unrolled

MOST_PEELED, LONGEST = 10, 5  # folds in one goal, and terms of one whose length is a number


def for_all(goal: Goal, claim: Node, index: Node, lo: Node, hi: Node) -> Node:
    """The claim for each value of the index in a range. Its arrays keep their lengths."""
    t, arrays = fresh_index(), {node: node for node in walk([claim]) if not node.loose and index in walk(node.shape)}
    return proposition(goal, dump([bind(Op.FORALL, [lo, hi], [t], substitute(claim, {index: t, **arrays}))]))


class Induction:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.side = attempt, functools.partial(easily, attempt=attempt)
        self.prove = functools.cache(self._prove)

    def scalars(self, goal: Goal) -> Step | None:
        """Add the signs that the sums and products have from their terms, and treat each as a real number."""
        if not unknowns(goal.claim) or goal.claim in goal.facts:
            return self.side(goal, search=False)
        found = folds([goal.claim, *connected(goal.claim, goal.facts)])
        return self.signed(goal, [x for x in found if x.op is not Op.INDEX and length(x) is not ZERO])

    def signed(self, goal: Goal, found: Sequence[Node]) -> Step | None:
        facts = [
            fact
            for fact in goal.facts
            if unwrap(fact).op is not Op.EQ
            and not any(x.op in (Op.SUM, Op.PRODUCT, Op.RECURRENCE) for x in walk([fact]))
        ]
        normaliser, signs = Normaliser(goal, facts) if found else None, list[Node]()
        for x in found:
            assert normaliser
            if (sign := normaliser.sign(normaliser.normal(x))) > 0 and (sign == POSITIVE or not nonnegative(x)):
                signs.append(make(Op.LT if sign == POSITIVE else Op.LE, ZERO, x))

        def normalised(left: Goal) -> Step | None:
            return by_step(left, {"rule": "normalise", "facts": [*map(left.facts.index, facts)]}, self.side)

        def having(left: Goal, signs: Sequence[Node]) -> Step | None:
            if not signs:
                return by_reals(left, self.attempt)
            return self.cut(left, signs[0], normalised, lambda rest: having(rest, signs[1:]))

        return having(goal, signs)

    def cut(self, goal: Goal, that: Node, prove: Search, finish: Search) -> Step | None:
        """`finish` goes first, so that nothing is proved in vain."""
        if (that := proposition(goal, dump([that]))) in goal.facts:
            return finish(goal)
        return by_step(goal, {"rule": "cut", "that": dump([that])}, self.side, prove, finish)

    def using(self, goal: Goal, general: Node, finish: Search, signs: bool = True) -> Step | None:
        """Prove a `forall` by induction, and go on with its last instance."""

        def instance(left: Goal) -> Step | None:
            step = {"rule": "instance", "fact": left.facts.index(general), "at": dump(general.args[1:2])}
            return by_step(left, step, self.side, finish)

        return self.cut(goal, general, functools.partial(self.prove, signs=signs), instance)

    def _prove(self, goal: Goal, signs: bool = True) -> Step | None:
        """For a `forall`. With `signs`, the step may rest on the signs of the folds, each shown by its own induction."""
        *conditions, first, later = left_by(goal, step := {"rule": "induction"})
        t = new_integer(fresh_name(goal, "t"))
        if not (base := by_step(first, {"rule": "valued"}, self.written_out)):
            return None
        hypothesis = instantiate(unwrap(goal.claim), t)
        carry = functools.partial(self.carried, t=t, hypothesis=hypothesis)
        carried = by_step(later, {"rule": "valued"}, carry)
        if not carried and signs:
            carried = self.with_signs(goal, later, t, hypothesis, lambda left: by_step(left, {"rule": "valued"}, carry))
        proofs = [*itertools.takewhile(bool, map(self.side, conditions))] if carried else []
        return {**step, "then": [*proofs, base, carried]} if carried and len(proofs) == len(conditions) else None

    def with_signs(self, goal: Goal, later: Goal, t: Node, hypothesis: Node, finish: Search) -> Step | None:
        lo, hi = unwrap(goal.claim).args[:2]
        sequences = [x for x in unknowns(hypothesis) if has(x, t) and x is not t and x.op is not Op.MAX]
        inner = (x for fold in folds([hypothesis]) if fold.op is Op.SUM for x in folds([instantiate(fold, t)]))
        known: list[Node] = []
        for x in dict.fromkeys([*sequences, *(x for x in inner if has(x, t))]):
            for options in ([make(Op.LT, ZERO, x), make(Op.LE, ZERO, x)], [make(Op.LE, x, ONE)][: x.op is not Op.SUM]):
                general = (for_all(goal, each, t, lo, hi) for each in options if each is not plain(hypothesis))
                known += [*itertools.islice((each for each in general if self.prove(goal.showing(each), False)), 1)]

        def having(left: Goal, general: Sequence[Node]) -> Step | None:
            if not general:
                return finish(left)

            def instance(left: Goal) -> Step | None:
                step = {"rule": "instance", "fact": left.facts.index(general[0]), "at": dump([t])}
                return by_step(left, step, self.side, lambda rest: having(rest, general[1:]))

            def proved(left: Goal) -> Step | None:
                keep = {"rule": "forget", "keep": [*range(len(goal.facts))]}
                return by_step(left, keep, lambda each: self.prove(each, False))

            return self.cut(left, general[0], proved, instance)

        return having(later, known) if known else None

    def peeled(self, goal: Goal, fold: Node, finish: Search) -> Step | None:
        return by_step(goal, {"rule": "peel", "term": dump([fold])}, self.side, finish)

    def written_out(self, goal: Goal, done: Sequence[Node] = ()) -> Step | None:
        """Write out the folds whose lengths are small numbers."""
        for fold in folds([goal.claim, *connected(goal.claim, goal.facts)]) if len(done) < MOST_PEELED else ():
            if fold not in done and (n := length(fold)) and n.op is Op.CONST and 0 <= n.data <= LONGEST:
                return self.peeled(goal, fold, functools.partial(self.written_out, done=[*done, fold]))
        return self.scalars(goal)

    def carried(
        self, goal: Goal, t: Node, hypothesis: Node, done: Sequence[Node] = (), found: Sequence[Node] = ()
    ) -> Step | None:
        """Take the last terms off the folds that have grown since the hypothesis."""
        old, new = folds([hypothesis]), folds([goal.claim])
        known = folds([hypothesis, goal.claim, *found])
        for fold in (x for x in known if x not in done and has(x.args[1], t) and len(done) < MOST_PEELED):
            near = any(shorter(fold, k) in known for k in (1, 2))
            if (near or (fold in new and fold not in old)) and closes(
                goal.showing(make(Op.LE, ONE, length(fold) or ONE)), {"rule": "bounds"}
            ):

                def rest(left: Goal, fold: Node = fold) -> Step | None:
                    return self.carried(
                        left, t, hypothesis, [*done, fold], [*found, *left.facts[len(goal.facts) :][:1]]
                    )

                return self.peeled(goal, fold, rest)
        return self.scaled(goal, t, [*self.multiples(goal, t, old, [x for x in known if x not in old])])

    def multiples(self, goal: Goal, t: Node, old: Sequence[Node], new: Sequence[Node]) -> Iterator[Node]:
        """Equations for the sums whose terms have all grown by one factor, as in a moving average."""
        s = new_index(goal)
        for before, after in itertools.product(old, new):
            if before.op is after.op is Op.SUM and before.args[:2] == after.args[:2]:
                term, grown = (plain(instantiate(each, s)) for each in (before, after))
                longer = [x for x in folds([grown]) if x.op is Op.PRODUCT and shorter(x) in unknowns(term)]
                grown = unrolled(grown, longer)
                formulas = formal(term, grown)
                if (value := formulas.field.value(term)) and not has(
                    factor := formulas.written(formulas.field.value(grown) / value), s
                ):
                    yield make(Op.EQ, after, make(Op.MUL, factor, before))

    def scaled(self, goal: Goal, t: Node, equations: Sequence[Node]) -> Step | None:
        if not equations:
            return self.written_out(goal)

        def term(left: Goal) -> Step | None:
            products = [x for x in folds([left.claim]) if shorter(x) in unknowns(left.claim)]
            return self.peeled(left, products[0], self.scalars) if products else self.scalars(left)

        def prove(left: Goal) -> Step | None:
            step = {"rule": "pointwise", "which": domains(left.claim).index(domain_of(left.claim.args[0]))}
            return by_step(left, step, functools.partial(self.side, search=False), term) or by_sums(left, self.attempt)

        return self.cut(goal, equations[0], prove, lambda left: self.scaled(left, t, equations[1:]))
