"""Turns what the search proposes into steps for the kernel."""

from __future__ import annotations

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from lemmata.language.conditions import to_have_value
from lemmata.language.core.binding import fresh_index, instantiate, substitute
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make, nonnegative
from lemmata.language.core.flat import dump
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import COMPARISONS, Node, Op, count_nodes, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import new_integers
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.means import Normaliser
from lemmata.symbolic.tactics.attempt import Attempt, Search
from lemmata.symbolic.tactics.folds.hints import signs
from lemmata.symbolic.tactics.folds.points import Points, opened
from lemmata.symbolic.tactics.folds.sampling import extended, is_condition_on_ranges, is_named_index, leaves, meeting
from lemmata.symbolic.tactics.folds.setting import Fact, Setting, at_most
from lemmata.symbolic.tactics.folds.terms import FOLDS, Range, for_all, has_fold, outside
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import generalised, lemma_at
from lemmata.symbolic.tactics.inequalities import by_z3
from lemmata.symbolic.tactics.logic import by_assumption, by_bounds
from lemmata.symbolic.tactics.reals.tactic import by_reals
from lemmata.symbolic.tactics.reals.terms import has_transcendental

MOST_UNKNOWNS = 4  # in an inequality that is left to the tactics for reals
QUERY_WORK = 50  # what a question to z3 counts for
MOST_GENERALISED = 3  # such inequalities, in one search


def z3(goal: Goal, facts: Sequence[Node]) -> Step | None:
    step = _asked(Goal(tuple(dict.fromkeys(facts)), goal.claim))
    return step and {**step, "facts": [*map(goal.facts.index, dict.fromkeys(facts))]}


def z3_from(*facts: Node) -> Search:
    return lambda goal: z3(goal, facts)


@functools.lru_cache(maxsize=256)
def _asked(goal: Goal) -> Step | None:
    return by_z3(goal, goal.facts, (True, False))


@functools.lru_cache(maxsize=1024)
def _rank(fact: Node) -> tuple[bool, int] | None:
    """For the normal form, signs go before the values of sums. An equation with a maximum would bring that back."""
    core = opened(fact)[1]
    if fact.static or core.op not in (*COMPARISONS, Op.AND):
        return None
    if core.op is Op.EQ and (not has_fold(core) or any(node.op is Op.MAX for node in walk([core]))):
        return None
    return core.op is Op.EQ, count_nodes(fact)


def _is_evident(claim: Node) -> bool:
    """That a sum of squares is not negative, or that an exponential is not 0."""
    if claim.op is Op.NOT and claim.args[0].op is Op.EQ:
        return claim.args[0].args[0].op is Op.EXP and claim.args[0].args[1] is ZERO
    return claim.op is Op.LE and claim.args[0] is ZERO and nonnegative(claim.args[1])


def _attains(facts: Sequence[Node]) -> bool:
    return len(facts) == 2 and facts[0].op is Op.FORALL and facts[1].op is Op.EQ and facts[1].args[0].op is Op.MAX


class Proofs(ABC):
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        self.samples: dict[tuple[Node, ...], Points] = {}
        self.normalisers: dict[tuple[Node, ...], Normaliser] = {}
        self.conditions: set[Node] = set()  # the facts that only say that some term has a value
        self.spent: set[Node] = set()  # the equations that a claim has been rewritten by
        self.work = Budget(attempt.limits.fold_work - attempt.folding_lost, "too much work on folds")
        self.generalisations = Budget(MOST_GENERALISED, "too many inequalities in reals")

    @abstractmethod
    def prove(self, goal: Goal, depth: int) -> Step | None: ...

    @abstractmethod
    def side(self, goal: Goal) -> Step | None: ...

    def points(self, goal: Goal) -> Points:
        if (facts := goal.facts) not in self.samples:
            # The range of an index comes before the facts that make it the place of a maximum.
            known = next(
                (k for k in reversed(range(len(facts))) if facts[:k] in self.samples and not _attains(facts[k:][:2])),
                None,
            )
            new = [fact for fact in facts[known:] if not is_condition_on_ranges(fact)]
            self.samples[facts] = meeting(new) if known is None else extended(self.samples[facts[:known]], new)
        return self.samples[facts]

    def useful(self, facts: Sequence[Node]) -> list[Node]:
        return sorted((x for x in facts if x not in self.spent and _rank(x)), key=lambda x: _rank(x) or ())

    def rewrite(self, chain: Chain, equation: Node) -> bool:
        self.spent.add(fact := chain.as_read(equation))
        return chain.rewrite_by(fact)

    def rewritten(self, goal: Goal, equation: Fact, depth: int) -> Chain | None:
        chain = Chain(goal, self.side)
        return chain if self.add(chain, equation, depth) and self.rewrite(chain, equation.that) else None

    def normaliser(self, goal: Goal) -> Normaliser:
        if goal.facts not in self.normalisers:
            self.normalisers[goal.facts] = found = Normaliser(goal, self.useful(goal.facts), self.work.left)
            self.work.spend(self.work.left - found.budget.left)
            found.budget = found.bounds.budget = self.work
        return self.normalisers[goal.facts]

    def normalising(self, goal: Goal, also: Sequence[Node] = ()) -> Step:
        facts = with_values(goal).facts
        used = [fact for fact in self.useful(facts) if fact not in also]
        return {"rule": "normalise", "facts": [*map(facts.index, used)], "also": [*map(facts.index, also)]}

    def valued(self, goal: Goal) -> Chain:
        chain = Chain(goal, self.side)
        if new := with_values(goal).facts[len(goal.facts) :]:
            self.conditions.update(new)
            chain.take({"rule": "valued"})
        return chain

    def light(self, goal: Goal) -> list[Node]:
        """The facts, less those that would only slow z3."""
        conditions = self.conditions.union(c.proposition for x in goal.facts for c in to_have_value(x, needed=True))
        facts = (x for x in goal.facts if x not in self.spent)
        return [x for x in facts if not (x.op is Op.FORALL and (x.static or (x in conditions and has_fold(x))))]

    def plainly(self, goal: Goal) -> Step | None:
        self.work.spend(QUERY_WORK)
        proof = by_assumption(goal, self.attempt) or (goal.claim.static and by_bounds(goal, self.attempt))
        if not proof and _is_evident(goal.claim):
            proof = z3(goal, [])
        if proof or has_fold(goal.claim):
            return proof or None
        if about_sizes(goal.claim):
            return by_z3(goal, [*filter(about_sizes, self.light(goal))])
        if not self.points(goal).allows(goal.claim):
            return None
        facts = [fact for fact in self.light(goal) if not has_fold(fact)]
        return z3(goal, facts) or self._at_first_entries(goal)

    def _at_first_entries(self, goal: Goal) -> Step | None:
        """A claim about scalars may follow from what a universal fact says of any one entry."""
        if any(x.shape for x in leaves(goal.claim)):
            return None
        chain, scalars = Chain(goal, self.side), {x for x in leaves(goal.claim) if x.op is Op.VAR}
        for fact in (x for x in self.light(goal) if opened(x)[0] and not scalars.isdisjoint(leaves(x))):
            scope, core = opened(fact)
            if not any(lo.loose for _, (lo, _) in scope):
                chain.cut(substitute(core, {i: lo for i, (lo, _) in scope}), z3_from(fact))
        return chain.closed(z3(chain.goal, self.light(chain.goal))) if chain.taken else None

    def cut(self, chain: Chain, that: Node, prove: Search) -> bool:
        """As the chain's own, but the proposition goes before the conditions for its value, as the likelier to fail."""
        if chain.knows(that := chain.as_read(that)):
            return True
        proof = prove(chain.goal.showing(that))
        return bool(proof) and chain.cut(that, lambda _: proof)

    def add(self, chain: Chain, fact: Fact, depth: int, also: Sequence[Node] = ()) -> bool:
        def prove(goal: Goal) -> Step | None:
            if fact.in_general:
                return by_step(goal, {"rule": "introduce"}, lambda left: self._at_an_index(left, fact.in_general))
            if fact.uses or fact.restates:
                return self.by_lemmas(goal, fact, depth, also)
            return z3(goal, []) if goal.claim.op is Op.EQ else self.prove(goal, depth)

        return self.cut(chain, fact.that, prove)

    def following(self, goal: Goal, claims: Sequence[Node], depth: int) -> Step | None:
        """The claim follows at once from some others."""
        chain = Chain(goal, self.side)
        if not all(self.cut(chain, claim, functools.partial(self.prove, depth=depth)) for claim in claims):
            return None
        return chain.closed(z3(chain.goal, [*map(chain.as_read, claims)]))

    def by_lemmas(self, goal: Goal, fact: Fact, depth: int, also: Sequence[Node] = ()) -> Step | None:
        """The claim is what the lemmas conclude, as it stands or in normal form."""
        chain, known = Chain(goal, functools.partial(self.prove, depth=depth)), []
        for stated in fact.restates:
            if not chain.cut(stated, lambda left: z3(left, self.light(left))):
                return None
            known.append(chain.as_read(stated))
        for name, terms in fact.uses:
            if name not in self.attempt.library:
                return None
            step, conclusions = lemma_at(name, self.attempt.library[name].statement, terms)
            before = chain.goal
            *sides, _ = left_by(before, step)
            if not all(map(chain.side, reversed(sides))) or not chain.take(step):  # the hypotheses come last
                return None
            texts = {*map(repr, conclusions)} if not set(conclusions) <= set(chain.goal.facts) else ()
            known += [x for x in chain.goal.facts if x in conclusions or (texts and repr(x) in texts)]
        simple = [x for x in self.light(chain.goal) if not has_fold(x)]
        if (
            proof := by_assumption(chain.goal, self.attempt)
            or z3(chain.goal, [*known, *also])
            or z3(chain.goal, [*known, *also, *simple])
        ):
            return chain.closed(proof)
        chain.side = self.side

        def restated(left: Goal) -> Step | None:
            new = left.facts[len(with_values(chain.goal).facts) :]
            return self.plainly(left) or z3(left, [*new, *known]) or z3(left, [*new, *known, *self.light(left)])

        return chain.ended(
            self.normalising(chain.goal, [x for x in known if unwrap(x).op in (*COMPARISONS, Op.NOT)]), restated
        )

    def concluding(self, goal: Goal, hints: Sequence[Fact], facts: Sequence[Node] | None = None) -> Step | None:
        """By z3, with those of the hints that it needs. If `facts` are given, it has no others about folds."""
        light = self.light(goal)
        known = light if facts is None else [*facts, *(x for x in light if not has_fold(x))]
        if facts and (proof := z3(goal, facts)):
            return proof
        hints = [hint for hint in hints if hint.that is not goal.claim and hint.that not in known]

        def suffice(some: Sequence[Fact]) -> bool:
            stated = (*known, *(hint.that for hint in some))
            proved = bool(z3(replace(goal, facts=stated), stated))
            self.work.spend(QUERY_WORK * (1 if proved else 1 + len(stated) // 5))
            return proved

        while suffice(hints):
            needed, chain = [] if suffice([]) else list(hints), Chain(goal, self.side)
            for hint in reversed(needed):
                needed = rest if suffice(rest := [other for other in needed if other is not hint]) else needed
            if (failed := next((hint for hint in needed if not self.add(chain, hint, 0)), None)) is None:
                return chain.closed(z3(chain.goal, [*known, *(chain.as_read(hint.that) for hint in needed)]))
            hints = [hint for hint in hints if hint is not failed]
        return None

    def named(self, chain: Chain, largest: Node) -> Node | None:
        """The index at which a maximum is attained. It is named if it has no name yet."""
        for fact in (x for x in chain.goal.facts if x.op is Op.EQ and x.args[0] is largest):
            for i in (i for i in walk([fact]) if is_named_index(i) and instantiate(largest, i) is fact.args[1]):
                return i
        i = next(new_integers([*chain.goal.facts, chain.goal.claim, largest]))
        if not chain.take({"rule": "attained", "term": dump([largest])}):
            return None
        for above in [x for x in chain.goal.facts if x.op is Op.FORALL and i in leaves(x)]:
            self.from_zero(chain, above)
        return i

    def from_zero(self, chain: Chain, fact: Node) -> None:
        """State a `forall` that reads x[i − 1] again, for an index that counts from 0."""
        spans, indices, core = list[Range](), list[Node](), unwrap(fact)
        while core.op is Op.FORALL and not core.args[0].loose:
            indices.append(i := fresh_index())
            spans.append((core.args[0], core.args[1]))
            core = unwrap(instantiate(core, i if core.args[0] is ZERO else make(Op.ADD, core.args[0], i)))
        reads = {dimension(x.args[1]) for x in walk([core]) if x.op is Op.INDEX}
        if fact.static or not any(i in reads and lo is not ZERO for i, (lo, _) in zip(indices, spans, strict=True)):
            return

        def prove(goal: Goal) -> Step | None:
            inner, at = Chain(goal, self.side), []
            for lo, _ in spans:
                inner.take({"rule": "introduce"})
                i = inner.goal.facts[-1].args[0]
                at.append(i if lo is ZERO else make(Op.ADD, lo, i))
            return inner.closed(by_assumption(inner.goal, self.attempt)) if inner.instance(fact, *at) else None

        shifted = [(i, (ZERO, dimension(make(Op.SUB, hi, lo)))) for i, (lo, hi) in zip(indices, spans, strict=True)]
        chain.cut(for_all(core, shifted), prove)

    def in_reals(self, goal: Goal, setting: Setting) -> Step | None:
        """Leave an inequality in a few unknowns to the tactic for elementary functions."""
        unknowns = [x for x in outside(setting.term) if x.op in (Op.VAR, Op.INDEX, Op.SIZE, *FOLDS)]
        indices = {x.args[1] for x in unknowns if x.op is Op.INDEX and x.args[0].op is Op.VAR}
        if (
            len(unknowns) > MOST_UNKNOWNS
            or len(indices) > 1
            or not self.generalisations.left
            or not has_transcendental(goal.claim)
        ):
            return None
        self.generalisations.spend()
        chain = Chain(goal, self.side)
        for hint in signs(setting, [setting.term]):
            self.add(chain, hint, 0)
        return chain.closed(by_reals(chain.goal, self.attempt))

    def _at_an_index(self, goal: Goal, terms: Sequence[Node]) -> Step | None:
        i = goal.facts[-1].args[0]
        return self._generalised(goal, [instantiate(x, i) if x.shape else x for x in terms])

    def _generalised(self, goal: Goal, terms: Sequence[Node]) -> Step | None:
        """Show the claim for all values of the terms within the simple bounds that the points suggest."""
        if not self.generalisations.left:
            return None
        points, premises = self.points(goal), list[Node]()
        for x in terms:
            below = [at_most(end, x, op) for end in (ONE, ZERO, const(-1)) for op in (Op.LT, Op.LE)]
            above = [at_most(x, end, op) for end in (const(-1), ZERO, ONE) for op in (Op.LT, Op.LE)]
            for limits in (below, above):
                likely = (each for each in limits if points.allows(each) and each is not goal.claim)
                premises += itertools.islice((each for each in likely if self.side(goal.showing(each))), 1)
        used = {x for x in outside(goal.claim) if x.op in (Op.VAR, Op.SIZE)}
        scalar = [x for x in goal.facts if not any(y.shape for y in walk([x])) and not used.isdisjoint(walk([x]))]
        scalar = [x for x in scalar if not any(map(is_named_index, leaves(x)))]
        step, statement, _ = generalised(goal, [*scalar, *premises], goal.claim, terms)
        if has_fold(statement.then) or not meeting(statement.given).allows(statement.then):
            return None
        self.generalisations.spend()

        def prove(left: Goal) -> Step | None:
            return self.side(left) if left.facts[: len(goal.facts)] == goal.facts else self.attempt.search(left)

        return by_step(goal, step, prove, lambda left: self.plainly(left) or z3(left, left.facts[len(goal.facts) :]))
