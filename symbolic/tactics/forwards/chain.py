"""Builds a proof step by step, where each step adds facts and leaves one goal to go on with."""

from __future__ import annotations

import copy
import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Self

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, conjuncts, unwrap
from lemmata.language.statement import Statement
from lemmata.symbolic.kernel.axioms import axioms
from lemmata.symbolic.kernel.convexity import SCALAR
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.kernel.rules.terms import proposition
from lemmata.symbolic.tactics.attempt import Search


class Chain:
    """`side` proves the other goals that a step leaves. A step whose side goals fail changes nothing."""

    def __init__(self, goal: Goal, side: Search) -> None:
        self.goal, self.side, self.taken = goal, side, tuple[Step, ...]()

    def branch(self) -> Self:
        return copy.copy(self)

    def knows(self, proposition: Node) -> bool:
        return all(part in self.goal.facts for part in conjuncts(proposition))

    def take(self, step: Step, proofs: Mapping[Node, Search] | None = None, first: Sequence[Step] = ()) -> bool:
        """`first` proves the first side goals, and `proofs` those that have certain claims."""
        try:
            *sides, rest = left_by(self.goal, step)
        except Rejected:
            return False
        found = list(first)
        for side in sides[len(first) :]:
            if (proof := (proofs or {}).get(side.claim, self.side)(side)) is None:
                return False
            found.append(proof)
        self.goal, self.taken = rest, (*self.taken, {**step, "then": found})
        return True

    def cut(self, that: Node, prove: Search | None = None) -> bool:
        step = {"rule": "cut", "that": dump([that])}
        return self.knows(that) or self.take(step, {self.as_read(that): prove or self.side})

    def rewrite_by(self, equation: Node) -> bool:
        """Put the right side of a fact in place of its left side in the claim."""
        return self.take({"rule": "rewrite", "fact": self.goal.facts.index(equation)})

    def as_read(self, that: Node) -> Node:
        """The kernel builds defined operations again, and may number their bound variables otherwise."""
        return proposition(self.goal, dump([that]))

    def axiom(self, name: str, **terms: Node) -> bool:
        step, conclusions = axiom_at(name, **terms)
        return all(map(self.knows, conclusions)) or self.take(step)

    def instance(self, fact: Node, *values: Node) -> bool:
        """Use a `forall`, and those within it, at these values. What an implication concludes becomes a fact too."""
        for value in values:
            after = instantiate(unwrap(fact), value)
            step = {"rule": "instance", "fact": self.goal.facts.index(fact), "at": dump([value])}
            if not self.knows(after) and not self.take(step):
                return False
            fact = after
        return all(map(self.detach, (part for part in conjuncts(fact) if part.key == "implies")))

    def detach(self, implication: Node) -> bool:
        _, premise, conclusion = implication.args
        if self.knows(conclusion) or not all(map(self.cut, conjuncts(premise))):
            return self.knows(conclusion)
        step = {"rule": "either", "fact": self.goal.facts.index(implication)}
        denied = left_by(self.goal, step)[0].facts
        used = [denied.index(fact) for fact in (make(Op.NOT, premise), *conjuncts(premise))]
        return self.take(step, first=[{"rule": "deny", "then": [{"rule": "monomials", "facts": used}]}])

    def closed(self, proof: Step | None) -> Step | None:
        """The whole proof, given one of the goal that is left."""
        for step in reversed(self.taken if proof else ()):
            proof = {**step, "then": [*step["then"], proof]}
        return proof

    def ended(self, step: Step, *last: Search) -> Step | None:
        """The whole proof, given its last step."""
        return self.closed(by_step(self.goal, step, self.side, *last))


def by_step(goal: Goal, step: Step, side: Search, *last: Search) -> Step | None:
    """`last` proves the last goals that the step leaves. They go first, from the end, as the likeliest to fail."""
    try:
        left = left_by(goal, step)
    except Rejected:
        return None
    proofs: list[Step] = []
    for search, each in zip(itertools.chain(reversed(last), itertools.repeat(side)), reversed(left), strict=False):
        if (proof := search(each)) is None:
            return None
        proofs.insert(0, proof)
    return {**step, "then": proofs} if proofs else step


@functools.lru_cache(maxsize=4096)
def axiom_at(name: str, **terms: Node) -> tuple[Step, list[Node]]:
    """The step that uses an axiom of convex analysis, and its conclusions. The terms give the dimension."""
    shape = (terms.get("f") or terms["C"]).shape
    if shape[1:]:
        raise Rejected("the axioms are for functions of a vector or a scalar")
    name += "" if shape else SCALAR
    statement: Statement = axioms()[name].statement
    chosen = {leaf: shape[0] if leaf.op is Op.SIZE else terms[leaf.name] for leaf in statement.leaves}
    step = {"rule": "standard", "standard": name, "terms": dump([*chosen.values()])}
    return step, conjuncts(substitute(statement.then, chosen))
