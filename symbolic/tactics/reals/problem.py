"""One goal about real unknowns: its facts, its claim as a ratio, and points at which the facts hold."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, conjuncts, unwrap
from lemmata.symbolic.kernel.algebra.elementary import NULL, Sign, as_sign
from lemmata.symbolic.kernel.algebra.ratios import Ratio
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.reals import field_for
from lemmata.symbolic.library.catalogue import Library
from lemmata.symbolic.tactics.attempt import Search
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.reals.formulas import Formulas, by_powers
from lemmata.symbolic.tactics.reals.samples import Samples, sampled, tightened
from lemmata.symbolic.tactics.reals.terms import connected, is_transcendental, parts, plain, unknowns

RESOURCES, FEW_RESOURCES = 40_000, 3_000


def signed(scalar: Node, sign: int, strict: bool) -> Node:
    return make(Op.LT if strict else Op.LE, *(ZERO, scalar)[::sign])


def _is_nonzero(fact: Node) -> bool:
    return (found := as_sign(fact)) is not None and found[1] == {1, -1}


def is_equation(fact: Node) -> bool:
    return (found := as_sign(fact)) is not None and found[1] == NULL


def closed(goal: Goal, *, z3: int = RESOURCES, using: Sequence[Node] = (), exp: Node | None = None) -> Step | None:
    """A proof by the rule `elementary`. Facts with other functions than the claim's are held back, if not `using`."""
    if not as_sign(goal.claim):
        return None
    facts = with_values(goal).facts
    related = [fact for fact in connected(goal.claim, facts) if as_sign(fact)]
    related += [fact for fact in using if fact in facts and fact not in related]
    functions = {node for each in (goal.claim, *using) for node in parts(each)}
    near = [fact for fact in related if all(x in functions for x in parts(fact) if is_transcendental(x))]
    for chosen in [near, related] if len(near) < len(related) else [near]:
        step = {"rule": "elementary", "facts": [*map(facts.index, chosen)], "z3": z3}
        step |= {} if exp is None else {"exp": [*chosen, goal.claim].index(exp)}
        if closes(goal, step):
            return step
    return None


class Prover(Protocol):
    library: Library

    def prove(self, goal: Goal, near: Samples | None = None) -> Step | None: ...

    def side(self, goal: Goal) -> Step | None:
        """For a condition that is expected to be easy."""

    def is_open(self, claim: Node) -> bool:
        """Whether this is the claim of a goal that is being searched."""


class Problem:
    """The goal must have the facts that its claim's value implies. `near` has points of which many may meet them."""

    def __init__(self, goal: Goal, near: Samples | None, prover: Prover) -> None:
        if (claim := as_sign(goal.claim)) is None:
            raise Rejected("the claim is no comparison of scalars")
        self.goal, self.near, (self.gap, self.signs) = goal, near, claim
        self.facts, self.strict = connected(goal.claim, goal.facts), 0 not in self.signs
        self.prover, self.side = prover, prover.side

    @cached_property
    def stated(self) -> list[Sign]:
        return [*filter(None, map(as_sign, self.facts))]

    @cached_property
    def formulas(self) -> Formulas:
        return Formulas(field_for(self.goal, self.stated, self.gap))

    @cached_property
    def ratio(self) -> Ratio:
        return self.formulas.field.value(self.gap)

    @cached_property
    def equations(self) -> list[tuple[Node, Ratio]]:
        """Those among the facts that are not identities."""
        gaps = ((fact, found[0]) for fact in self.facts if (found := as_sign(fact)) and found[1] == NULL)
        return [(fact, r) for fact, gap in gaps if unknowns(gap) and (r := self.formulas.field.value(gap))]

    @cached_property
    def disjunctions(self) -> list[Node]:
        """Those of which no part is known."""
        found = (fact for fact in self.facts if unwrap(fact).op is Op.OR and unwrap(fact).args)
        return [each for each in found if not any({*conjuncts(p)} <= {*self.goal.facts} for p in unwrap(each).args)]

    @cached_property
    def samples(self) -> Samples:
        """They ignore the equations."""
        return sampled(self.inequalities, self.goal.claim, self.near)

    @cached_property
    def inequalities(self) -> list[Node]:
        return [fact for fact in self.facts if not is_equation(fact) and not _is_nonzero(fact)]

    @property
    def fails_at_an_edge(self) -> bool:
        """Whether it is seen to be false where some facts only just hold."""
        if len(signs := self.signs - NULL) != 1 or not self.samples.count:
            return False
        return not tightened(self.samples, self.inequalities, self.gap, min(signs)).signs(self.gap) <= signs

    @property
    def is_plausible(self) -> bool:
        return self.samples.signs(plain(self.gap)) <= self.signs

    @cached_property
    def slack(self) -> list[Node]:
        """The unknowns that stand in the claim outside every function, and that a fact compares with others."""
        nodes = self.formulas.field.nodes
        inside = {x for k in self.formulas.transcendentals(self.ratio) for x in unknowns(nodes[k])}
        compared = {x for fact in self.inequalities if unknowns(fact)[1:] for x in unknowns(fact)}
        return [x for x in unknowns(self.gap) if x in compared and x not in inside and x.op is Op.VAR]

    def signs_of(self, r: Ratio) -> set[int]:
        return set(self.samples.signs(self.formulas.written(r)))

    def like_terms(self, p: Ratio) -> list[Ratio]:
        """The coefficients of a polynomial's exponentials, if it has several and all have one sign."""
        field = self.formulas.field
        found = [*by_powers(p, [k for k in self.formulas.transcendentals(p) if field.nodes[k].op is Op.EXP]).values()]
        return found if found[1:] and len(set().union(*map(self.signs_of, found))) == 1 else []

    def prove(self, goal: Goal) -> Step | None:
        """For a goal with the same unknowns."""
        return self.prover.prove(goal, self.samples)

    def cases(self, that: Node) -> Step | None:
        step = {"rule": "either", "that": dump([that])}
        return None if that in self.goal.facts else by_step(self.goal, step, self.side, self.prove, self.prove)

    def having(self, that: Node, finish: Search | None = None) -> Step | None:
        """Prove a proposition, and then the claim."""
        chain = Chain(self.goal, self.side)
        if chain.knows(that) or self.prover.is_open(that) or not chain.cut(that, self.prove):
            return None
        return chain.closed((finish or self.prove)(chain.goal))
