"""Carries out the steps of a lemma's proof. The search fills the gaps, and a gap that it cannot fill is an error."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lemmata.language.core.binding import substitute
from lemmata.language.core.expr import Expr, Like, Prop, name_as, value
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import new_integers, outermost, ranges, spelt
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.kernel.rules.arithmetic import about_sizes
from lemmata.symbolic.kernel.rules.terms import proposition
from lemmata.symbolic.library.catalogue import Library
from lemmata.symbolic.library.steps import Command, rule, witness
from lemmata.symbolic.tactics.forwards.generalising import generalised, keeping, lemma_at

Steps = Sequence[Prop | Command]


class GapError(Exception):
    """A step of a lemma's proof does not follow."""


@dataclass
class Script:
    goal: Goal
    search: Callable[[Goal], Step | None]
    library: Library
    names: Mapping[Node, Node]  # what the kernel calls the variables that the steps have named
    taken: tuple[Step, ...] = ()
    closed: bool = False

    def run(self, steps: Steps) -> Step:
        for step in steps:
            command = Command("have", (step, (), None, ())) if isinstance(step, Prop) else step
            getattr(self, command.method)(*command.args)
        *taken, proof = self.taken if self.closed else (*self.taken, self.found(self.goal))
        for earlier in reversed(taken):
            proof = {**earlier, "then": [*earlier["then"], proof]}
        return proof

    def found(self, goal: Goal) -> Step:
        if (proof := self.search(goal)) is None:
            raise GapError(f"no proof of {goal.claim!r} from" + "".join(f"\n  {fact!r}" for fact in goal.facts))
        return proof

    def branch(self, goal: Goal, names: Mapping[Node, Node] | None = None) -> Script:
        return Script(goal, self.search, self.library, self.names if names is None else names)

    def rule(self, step: Step, prove: Callable[[Goal], Step] | None = None) -> None:
        """`prove` is for the goals before the last."""
        try:
            left = left_by(self.goal, step)
        except Rejected as error:
            raise GapError(f"{step['rule']} does not apply to {self.goal.claim!r}: {error}") from None
        self.taken += ({**step, "then": [*map(prove or self.found, left[:-1])]},)
        self.goal, self.closed = left[-1] if left else self.goal, not left

    def term(self, written: Like | Prop) -> Node:
        node = written.node if isinstance(written, Prop) else value(written)
        return substitute(node, self.names) if self.names else node

    def read(self, that: Prop) -> Node:
        return proposition(self.goal, dump([self.term(that)]))

    def facts(self, *written: Prop) -> list[Node]:
        """Those that are not yet facts are shown first."""
        parts = [part for that in written for part in conjuncts(self.read(that))]
        for part in (part for part in parts if part not in self.goal.facts):
            self.rule({"rule": "cut", "that": dump([part])})
        return parts

    def have(self, that: Prop, steps: Steps, by: Sequence[Prop] | None, of_any: Sequence[Expr]) -> None:
        premises, claim = self.facts(*by or ()), self.read(that)
        if of_any:
            self.in_general(claim, steps, [*filter(about_sizes, self.goal.facts), *premises], of_any)
            return

        def prove(goal: Goal) -> Step:
            if goal.claim is not claim:
                return self.found(goal)
            branch = self.branch(goal)
            if by is not None:
                branch.rule(keeping(goal, premises))
            return branch.run(steps)

        self.rule({"rule": "cut", "that": dump([claim])}, prove)

    def in_general(self, claim: Node, steps: Steps, premises: Sequence[Node], terms: Sequence[Expr]) -> None:
        step, statement, variables = generalised(self.goal, premises, claim, [*map(self.term, terms)])
        names = {**self.names, **{term.node: variables[self.term(term)] for term in terms}}

        def prove(goal: Goal) -> Step:
            return self.branch(goal, names).run(steps) if repr(goal.claim) == repr(statement.then) else self.found(goal)

        self.rule(step, prove)

    def use(self, name: str, terms: Mapping[str, Like]) -> None:
        if name not in self.library:
            raise GapError(f"no lemma {name!r} comes before this one")
        statement = self.library[name].statement
        if unknown := terms.keys() - {leaf.name for leaf in statement.leaves}:
            raise GapError(f"{name} has no variable {', '.join(unknown)}")
        own = (x for x in walk([*statement.variables, *self.goal.facts, self.goal.claim]) if x.op is Op.VAR)
        given = {x.name: x for x in own} | {x.name: new for x, new in self.names.items() if x.op is Op.VAR}
        given |= {x: self.term(term) for x, term in terms.items()}
        self.rule(lemma_at(name, statement, given)[0])

    def name(self, names: Sequence[Expr], before: Goal) -> Sequence[Expr]:
        """Give the first names to what the last step has introduced. Returns the others."""
        old = set(walk([*before.facts, before.claim]))
        new = [x for x in walk([*self.goal.facts, self.goal.claim]) if x.op in (Op.SIZE, Op.VAR) and x not in old]
        self.names = {**self.names, **{name.node: x for name, x in zip(names, new, strict=False)}}
        return names[len(new) :]

    def fix(self, *names: Expr) -> None:
        left: Sequence[Expr] = names
        while True:
            before, claim = self.goal, unwrap(self.goal.claim)
            if claim.op in (Op.FORALL, Op.FORALL_REAL) and not left:
                return
            if claim.op in (Op.FORALL, Op.FORALL_REAL) or before.claim.key == "implies":
                self.rule({"rule": "introduce"})
            elif ranges(claim) and left:
                self.rule({"rule": "entry"})
            else:
                return
            left = self.name(left, before)

    def obtain(self, name: Expr) -> None:
        before = self.goal
        self.rule({"rule": "obtain", "fact": max(k for k, fact in enumerate(before.facts) if fact.key == "exists")})
        self.name([name], before)
        if (opened := self.goal.facts[len(before.facts)]).op is Op.NOT:
            raise GapError(f"{opened!r} is still a negation")

    def witness(self, first: Like, *others: Like) -> None:
        self.rule({"rule": "unfold"})
        self.rule({"rule": "deny"})
        self.rule({"rule": "instance", "fact": len(self.goal.facts) - 1, "at": dump([self.term(first)])})
        whole = name_as("user:example", self.goal.facts[-1].args[0])  # so that its parts stay one fact

        def prove(goal: Goal) -> Step:
            if goal.claim.key != whole.key:
                return self.found(goal)
            return self.branch(goal).run([witness(*others) if others else rule("unfold")])

        self.rule({"rule": "cut", "that": dump([whole])}, prove)
        self.rule({"rule": "assumption"})

    def at(self, universal: Prop, points: Sequence[Like]) -> None:
        [fact] = self.facts(universal)
        for point in points:
            count = len(self.goal.facts)
            self.rule({"rule": "instance", "fact": self.goal.facts.index(fact), "at": dump([self.term(point)])})
            fact = self.goal.facts[min(count, len(self.goal.facts) - 1)]
        if fact.key == "implies":
            premises = self.facts(Prop(fact.args[1]))
            self.have(Prop(fact.args[2]), (), [Prop(fact), *map(Prop, premises)], ())

    def attained(self, name: Expr, largest: Expr) -> None:
        [wanted] = outermost(spelt(self.term(largest)), Op.MAX)[-1:]
        index = next(new_integers([*self.goal.facts, self.goal.claim]))
        self.rule({"rule": "attained", "term": dump([wanted])})
        self.names = {**self.names, name.node: index}

    def induct(self, name: Expr, steps: Steps) -> None:
        before, first = self.goal, left_by(self.goal, {"rule": "induction"})[-2]
        self.rule(
            {"rule": "induction"}, lambda goal: self.branch(goal).run(steps) if goal == first else self.found(goal)
        )
        self.name([name], before)

    def only(self, *facts: Prop) -> None:
        kept = self.facts(*facts)
        self.rule(keeping(self.goal, kept))

    def rewrite(self, *equations: Prop) -> None:
        for equation in equations:
            [fact] = self.facts(equation)
            self.rule({"rule": "rewrite", "fact": self.goal.facts.index(fact)})

    def case(self, that: Prop, steps: Steps) -> None:
        step: dict[str, Any] = {"rule": "either", "that": dump([self.term(that)])}
        true = left_by(self.goal, step)[-2]
        self.rule(step, lambda goal: self.branch(goal).run(steps) if goal == true else self.found(goal))
