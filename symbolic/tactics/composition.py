"""Tactics that build on other statements: proved lemmas, the steps of a printed proof, and definitions."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import dimension
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Kind, Node, Op, bare, conjuncts, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.tactics.attempt import Attempt

Chosen = dict[Node, Node]  # for a lemma's sizes, variables and laws
MOST_INSTANCES, MOST_MATCHES = 12, 4000
MOST_NODES = 2500  # in all instances of one lemma


def by_steps(goal: Goal, attempt: Attempt) -> Step | None:
    """Prove each step that can be proved, from those before it, and then the claim from them all."""
    if not attempt.steps or _is_routine(goal.claim):
        return None
    return _in_turn(goal, attempt, [{"rule": "cut", "that": dump([step])} for step in attempt.steps])


def by_lemmas(goal: Goal, attempt: Attempt) -> Step | None:
    """Add the conclusion of each instance of a lemma that speaks of the goal's own terms."""
    if not goal.lemmas or _is_routine(goal.claim) or attempt.applying:
        return None
    if unwrap(goal.claim).op in (Op.FORALL, Op.OR):  # it is taken apart first
        return None
    steps = [
        {"rule": "lemma", "lemma": lemma.digest, "terms": dump(terms)}
        for lemma in goal.lemmas
        for terms in itertools.islice(Matcher(lemma, goal).instances(), 1 + MOST_NODES // len(lemma.nodes))
    ]
    attempt.applying = True
    try:
        return _in_turn(goal, attempt, steps[:MOST_INSTANCES])
    finally:
        attempt.applying = False


def _is_routine(claim: Node) -> bool:
    """Whether it is about sizes and indices alone, which other statements seldom help with."""
    return claim.static and not any(node.shape or node.op in (Op.SUM, Op.PRODUCT) for node in walk([claim]))


def _in_turn(goal: Goal, attempt: Attempt, steps: Sequence[Step]) -> Step | None:
    """Take each step whose side goals can be proved, and search for a proof of what they leave."""
    taken: list[Step] = []
    for step in steps:
        with contextlib.suppress(Rejected):
            *sides, rest = left_by(goal, step)
            proofs = list(itertools.takewhile(bool, map(attempt.search, sides)))
            if len(proofs) == len(sides):
                goal, taken = rest, [*taken, {**step, "then": proofs}]
    proof = attempt.search(goal) if taken else None
    for step in reversed(taken if proof else []):
        proof = {**step, "then": [*step["then"], proof]}
    return proof


def _operands(node: Node) -> tuple[Node, ...]:
    """What a node was written with."""
    return node.args[1:] if node.key and node.args[1:] else node.args


class Matcher:
    """Finds terms for a lemma's variables. It only proposes, so it may overlook a mismatch."""

    def __init__(self, lemma: Statement, goal: Goal) -> None:
        self.lemma, self.goal, self.work = lemma, goal, MOST_MATCHES
        self.leaves = [*lemma.sizes, *lemma.variables, *lemma.laws]
        self.terms = [node for node in walk([goal.claim], _operands) if not node.loose]

    def instances(self) -> Iterator[list[Node]]:
        seen = set()
        for chosen in self.proposals():
            terms = [chosen[leaf] for leaf in self.leaves]
            shapes = (zip(x.shape, chosen[x].shape, strict=True) for x in self.lemma.variables)
            fits = all(dimension(substitute(n, chosen)) is m for shape in shapes for n, m in shape)
            if fits and tuple(terms) not in seen:
                seen.add(tuple(terms))
                if not set(conjuncts(substitute(self.lemma.then, chosen))) <= set(self.goal.facts):
                    yield terms

    def proposals(self) -> Iterator[Chosen]:
        """Match the largest parts of the conclusion that match at all, and fill in the rest from the hypotheses."""
        own = set(walk([*self.goal.facts, self.goal.claim]))
        if own.issuperset(self.leaves):
            yield {leaf: leaf for leaf in self.leaves}
        parts = [node for node in walk([self.lemma.then], _operands) if not node.loose][::-1]
        anchors = [n for n in parts if n.op not in (Op.VAR, Op.SIZE, Op.CONST) and (n.shape or not n.static)]
        covered: set[Node] = set()
        for anchor in anchors:
            for term in [] if anchor in covered else self.terms:
                if self.match(anchor, term, chosen := Chosen()):
                    for whole in itertools.islice(self.completed(chosen, self.lemma.hypotheses), 2):
                        covered.update(walk([anchor]))
                        yield whole

    def completed(self, chosen: Chosen, hypotheses: Sequence[Node]) -> Iterator[Chosen]:
        chosen = self.with_sizes(chosen)
        if chosen.keys() >= set(self.leaves):
            yield chosen
            return
        unfinished = [h for h in hypotheses if any(n in self.leaves and n not in chosen for n in walk([h]))]
        # A hypothesis that shares a variable with what is matched has the fewest ways to match.
        unfinished.sort(key=lambda h: (not any(n.op is Op.VAR and n in chosen for n in walk([h])), h.static))
        for hypothesis in unfinished[:1]:
            for fact in self.goal.facts:
                if self.match(hypothesis, fact, more := dict(chosen)):
                    yield from self.completed(more, unfinished[1:])

    def with_sizes(self, chosen: Chosen) -> Chosen:
        """Add the sizes that occur only inside a dimension, as m does in m * m."""
        for variable in [leaf for leaf in self.lemma.variables if leaf in chosen]:
            for n, actual in zip(variable.shape, chosen[variable].shape, strict=True):
                for size in [x for x in walk([n]) if x.op is Op.SIZE and x not in chosen][:1]:
                    guesses = (chosen | {size: x} for x in walk([actual]))
                    chosen = next((guess for guess in guesses if dimension(substitute(n, guess)) is actual), chosen)
        return chosen

    def match(self, pattern: Node, term: Node, chosen: Chosen) -> bool:
        self.work -= 1
        pending, seen = [(pattern, term)], set()
        while pending and self.work > 0:
            pattern, term = pair = pending.pop()
            if pair in seen:
                continue
            seen.add(pair)
            pattern, core = bare(pattern), bare(term)
            if len(pattern.shape) != len(term.shape) or (pattern.kind is Kind.TRUTH) != (term.kind is Kind.TRUTH):
                return False
            if pattern in self.leaves:
                fits = pattern.op is not Op.SIZE or (term.static and term.kind is Kind.INTEGER)
                if not fits or term.loose or bare(chosen.setdefault(pattern, term)) is not core:
                    return False
                pending += [(n, m) for n, m in zip(pattern.shape, term.shape, strict=True) if n.op is Op.SIZE]
            elif pattern.kind is Kind.INTEGER and pattern.static and pattern.op in (Op.ADD, Op.SUB, Op.MUL):
                continue  # dimensions are put in order, so the sizes are read off elsewhere
            elif (pattern.op, pattern.key, len(pattern.args)) != (core.op, core.key, len(core.args)) or (
                pattern.op in (Op.CONST, Op.TABLE) and pattern is not core
            ):
                return False
            else:
                pending += list(zip(_operands(pattern), _operands(core), strict=True))[::-1]
        return not pending


def by_definitions(goal: Goal, attempt: Attempt) -> Step | None:
    """Put in the sizes and variables that the facts define."""

    def go_on(left: Goal) -> Step | None:
        step = next(_definitions(left), None)
        return attempt.by(left, step, last=go_on) if step else attempt.search(left)

    return go_on(goal) if any(_definitions(goal)) and not _is_routine(goal.claim) else None


def _definitions(goal: Goal) -> Iterator[Step]:
    for k, fact in enumerate(map(unwrap, goal.facts)):
        for side, (old, new) in enumerate([fact.args, fact.args[::-1]] if fact.op is Op.EQ else []):
            # A size that is fixed stays, since expansion reads the fact.
            defined = old.op is Op.SIZE and new.kind is Kind.INTEGER and new.static and new.op is not Op.CONST
            if (defined or old.op is Op.VAR) and len(old.shape) == len(new.shape) and old not in walk([new]):
                yield {"rule": "eliminate", "fact": k, "side": side}
