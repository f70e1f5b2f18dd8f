"""Tactics that build on other statements: proved lemmas, the steps of a printed proof, and definitions."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Kind, Node, Op, conjuncts, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.lemma import Trigger
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.library.matcher import Binding, Matcher, leaves, match, operands, particular_functions
from lemmata.symbolic.tactics.attempt import Attempt

MOST_INSTANCES = 12  # of all of a spec's lemmas, at one goal
MOST_MATCHES = 4000  # that are tried for one lemma
MOST_FORMULAS = 8  # particular functions that are tried for one lemma
MOST_INSTANCE_NODES = 2500  # in all instances of one lemma


def by_steps(goal: Goal, attempt: Attempt) -> Step | None:
    """Prove each step that can be proved, from those before it, and then the claim from them all."""
    if not attempt.steps or _is_index_arithmetic(goal.claim):
        return None
    return _in_turn(goal, attempt, [{"rule": "cut", "that": dump([step])} for step in attempt.steps])


def by_lemmas(goal: Goal, attempt: Attempt) -> Step | None:
    """Add the conclusion of each instance of a lemma that speaks of the goal's own terms."""
    if not (goal.lemmas or attempt.uses_lemmas) or _is_index_arithmetic(goal.claim) or attempt.applying_lemmas:
        return None
    if unwrap(goal.claim).op in (Op.FORALL, Op.OR):  # it is taken apart first
        return None
    named = [(attempt.library[name].statement, {"rule": "standard", "standard": name}) for name in attempt.uses_lemmas]
    steps = [
        {**step, "terms": dump(terms)}
        for lemma, step in [*((each, {"rule": "lemma", "lemma": each.digest}) for each in goal.lemmas), *named]
        for terms in itertools.islice(_new_instances(lemma, goal), 1 + MOST_INSTANCE_NODES // len(lemma.nodes))
    ]
    attempt.applying_lemmas = True
    try:
        return _in_turn(goal, attempt, steps[:MOST_INSTANCES])
    finally:
        attempt.applying_lemmas = False


def _is_index_arithmetic(claim: Node) -> bool:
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


def _new_instances(lemma: Statement, goal: Goal) -> Iterator[tuple[Node, ...]]:
    seen = set()
    with contextlib.suppress(LimitError):
        for binding in _instances(lemma, goal):
            if (terms := tuple(binding.values())) not in seen:
                seen.add(terms)
                if not set(conjuncts(substitute(lemma.then, binding))) <= set(goal.facts):
                    yield terms


def _instances(lemma: Statement, goal: Goal) -> Iterator[Binding]:
    """The spec asked for this lemma, so every part of its conclusion is a trigger, unless a larger part matches."""
    if set(walk([*goal.facts, goal.claim])).issuperset(leaves(lemma)):
        yield {leaf: leaf for leaf in leaves(lemma)}
    if lemma.functions:
        yield from _with_formulas(lemma, goal)
    terms, parts = ([node for node in walk([root], operands) if not node.loose] for root in (goal.claim, lemma.then))
    matcher, matched = Matcher(terms, goal.facts, MOST_MATCHES), set[Node]()
    for part in reversed(parts):
        if part not in matched and part.op is not Op.VAR and (part.shape or not part.static):
            for binding in matcher.instances(lemma, Trigger((part,))):
                matched.update(walk([part]))
                yield binding


def _with_formulas(lemma: Statement, goal: Goal) -> Iterator[Binding]:
    """Put a particular function in first, since that changes the conclusion that is to be matched."""
    formulas = [node for node in walk([*goal.facts, goal.claim], operands) if node.op is Op.LAMBDA and not node.loose]
    stated = filter(None, (match(f, formula, {}) for f in lemma.functions for formula in formulas))
    for guess in itertools.islice(itertools.chain(stated, particular_functions(lemma.then, goal.claim)), MOST_FORMULAS):
        # The function may mention variables that the lemma has too.
        apart = {x: make(Op.VAR, *(substitute(n, guess) for n in x.shape), data=f"{x.name} ") for x in lemma.variables}
        matcher = Matcher([], goal.facts, MOST_MATCHES)
        for part in conjuncts(substitute(lemma.then, guess | apart)):
            if (found := match(part, goal.claim, {})) is not None:
                binding = guess | {x: found[other] for x, other in apart.items() if other in found}
                yield from matcher.completed(lemma, binding, lemma.hypotheses)


def by_definitions(goal: Goal, attempt: Attempt) -> Step | None:
    """Put in the sizes and variables that the facts define."""

    def go_on(left: Goal) -> Step | None:
        step = next(_definitions(left), None)
        return attempt.by(left, step, last=go_on) if step else attempt.search(left)

    return go_on(goal) if any(_definitions(goal)) and not _is_index_arithmetic(goal.claim) else None


def _definitions(goal: Goal) -> Iterator[Step]:
    for k, fact in enumerate(map(unwrap, goal.facts)):
        for side, (old, new) in enumerate([fact.args, fact.args[::-1]] if fact.op is Op.EQ else []):
            # A size that is fixed stays, since expansion reads the fact.
            defined = old.op is Op.SIZE and new.kind is Kind.INTEGER and new.static and new.op is not Op.CONST
            if (defined or old.op is Op.VAR) and len(old.shape) == len(new.shape) and old not in walk([new]):
                yield {"rule": "eliminate", "fact": k, "side": side}
