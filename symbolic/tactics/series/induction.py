"""Induction for a comparison of scalars: each case becomes a goal about a few real numbers."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

from lemmata.language.core.binding import bind, fresh_index, instantiate, substitute
from lemmata.language.core.construct import ONE, ZERO, dimension, make, nonnegative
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
from lemmata.symbolic.tactics.inequalities import by_z3
from lemmata.symbolic.tactics.reals.formulas import formal
from lemmata.symbolic.tactics.reals.tactic import by_reals, easily
from lemmata.symbolic.tactics.reals.terms import connected, plain, unknowns
from lemmata.symbolic.tactics.reindexing import by_sums
from lemmata.symbolic.tactics.series.terms import folds, has, is_short, new_index, shorter, unrolled
from lemmata.symbolic.tactics.series.vectors import by_triangle

MOST_PEELED = 10  # folds in one goal
_FOLDS = {Op.SUM, Op.PRODUCT, Op.RECURRENCE}


def for_all(goal: Goal, claim: Node, index: Node, lo: Node, hi: Node) -> Node:
    """The claim for each value of the index in a range. Its arrays keep their lengths."""
    t, arrays = fresh_index(), {node: node for node in walk([claim]) if not node.loose and index in walk(node.shape)}
    return proposition(goal, dump([bind(Op.FORALL, [lo, hi], [t], substitute(claim, {index: t, **arrays}))]))


def _signs(normaliser: Normaliser, found: Sequence[Node]) -> Iterator[Node]:
    for x in found:
        if (sign := normaliser.sign(normaliser.normal(x))) == POSITIVE or (sign > 0 and not nonnegative(x)):
            yield make(Op.LT if sign == POSITIVE else Op.LE, ZERO, x)


def _multiples(found: Sequence[Node], s: Node) -> Iterator[Node]:
    """Equations for the sums that are multiples of earlier ones, term by term, as in a moving average."""
    sums = [x for x in found if x.op is Op.SUM]
    terms = {x: plain(instantiate(x, dimension(make(Op.ADD, x.args[0], s)))) for x in sums}
    for k, after in enumerate(sums):
        for before in (x for x in sums[:k] if length(x) is length(after)):
            longer = [x for x in folds([terms[after]]) if x.op is Op.PRODUCT and shorter(x) in unknowns(terms[before])]
            formulas = formal(terms[before], grown := unrolled(terms[after], longer))
            value = formulas.field.value(terms[before])
            if value and not has(factor := formulas.written(formulas.field.value(grown) / value), s):
                yield make(Op.EQ, after, make(Op.MUL, factor, before))
                break


class Induction:
    """With `of_vectors`, the step is by the triangle inequality."""

    def __init__(self, attempt: Attempt, of_vectors: bool = False) -> None:
        self.of_vectors = of_vectors
        self.attempt, self.side = attempt, functools.partial(easily, attempt=attempt)
        self.prove = functools.cache(self._prove)

    def scalars(self, goal: Goal) -> Step | None:
        """Treat each sum and product as a real number, with the sign that it has from its terms."""
        if not unknowns(goal.claim) or goal.claim in goal.facts:
            return self.side(goal, search=False)
        found = [x for x in folds([goal.claim, *connected(goal.claim, goal.facts)]) if x.op is not Op.INDEX]
        facts = [
            fact for fact in goal.facts if unwrap(fact).op is not Op.EQ and not _FOLDS & {x.op for x in walk([fact])}
        ]

        def normalised(left: Goal) -> Step | None:
            return by_step(left, {"rule": "normalise", "facts": [*map(left.facts.index, facts)]}, self.side)

        def having(left: Goal, signs: Sequence[Node]) -> Step | None:
            if signs:
                return self.cut(left, signs[0], normalised, lambda rest: having(rest, signs[1:]))
            return by_reals(left, self.attempt)

        signs = [*_signs(Normaliser(goal, facts), [x for x in found if not is_short(x)])] if found else []
        return having(goal, signs) or (by_z3(goal, connected(goal.claim, goal.facts)) if self.of_vectors else None)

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
        """For a `forall`. With `signs`, the step may rest on the signs of sequences, each by its own induction."""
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
            if fold not in done and is_short(fold):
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
        if self.of_vectors:
            return by_triangle(goal, t, hypothesis, self.attempt, self.side)
        return self.scaled(goal, [*_multiples([*dict.fromkeys([*old, *known])], new_index(goal))])

    def scaled(self, goal: Goal, equations: Sequence[Node]) -> Step | None:
        if not equations:
            return self.written_out(goal)

        def term(left: Goal) -> Step | None:
            products = [x for x in folds([left.claim]) if shorter(x) in unknowns(left.claim)]
            return self.peeled(left, products[0], self.scalars) if products else self.scalars(left)

        def prove(left: Goal) -> Step | None:
            step = {"rule": "pointwise", "which": domains(left.claim).index(domain_of(left.claim.args[0]))}
            return by_step(left, step, functools.partial(self.side, search=False), term) or by_sums(left, self.attempt)

        return self.cut(goal, equations[0], prove, lambda left: self.scaled(left, equations[1:]))
