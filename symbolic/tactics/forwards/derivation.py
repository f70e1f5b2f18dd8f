"""Writes a proof forwards, one fact at a time. Whatever does not apply raises `Rejected`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import all_of, make, nonnegative
from lemmata.language.core.expr import Expr, Like, Prop, Term, value
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.language.functions.application import differentiable_at
from lemmata.language.vocabulary.logic import forall, implies
from lemmata.symbolic.kernel.algebra.unfold import between, new_integer, new_integers, outermost, spelt
from lemmata.symbolic.kernel.convexity import SCALAR
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.kernel.rules.pointwise import domain_of, domains
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.inequalities import by_inequalities, by_z3
from lemmata.symbolic.tactics.logic import by_assumption, by_bounds
from lemmata.symbolic.tactics.rewriting import by_atoms

T = TypeVar("T")
_CONNECTIVES = (Op.AND, Op.OR, Op.FORALL, Op.FORALL_REAL)
Method = Callable[["Derivation"], Step]  # finishes a derivation


def first(options: Iterable[Callable[[], T]]) -> T:
    """The result of the first option that applies."""
    for option in options:
        with contextlib.suppress(Rejected):
            return option()
    raise Rejected("no method applies")


def require(found: T | None) -> T:
    if not found:
        raise Rejected("it does not apply")
    return found


def for_all(variables: Sequence[Expr], that: Prop) -> Prop:
    return forall(variables[0], for_all(variables[1:], that)) if variables else that


@dataclass
class Derivation:
    """The steps taken so far, and the goal that they leave."""

    goal: Goal
    attempt: Attempt
    derived: frozenset[Node] = frozenset()  # facts that z3 is given only on request, since each would slow it
    taken: list[Step] = field(default_factory=list)
    latest: list[Node] = field(default_factory=list)  # the facts that the last step added

    @property
    def claim(self) -> Node:
        return self.goal.claim

    @property
    def plain_facts(self) -> list[Node]:
        return [fact for fact in self.goal.facts if fact not in self.derived]

    def branch(self, goal: Goal | None = None) -> Derivation:
        return Derivation(goal or self.goal, self.attempt, self.derived)

    def showing(self, claim: Prop) -> Derivation:
        return self.branch(self.goal.showing(claim.node))

    def position(self, fact: Node) -> int:
        require(fact in self.goal.facts)
        return self.goal.facts.index(fact)

    def variable(self, stem: str, *shape: Node) -> Expr:
        """The variable that the kernel would introduce next under this name."""
        return Expr(make(Op.VAR, *shape, data=fresh_name(self.goal, stem)))

    def within(self, lo: Node, hi: Node) -> tuple[Derivation, Node]:
        """A branch with the index that the kernel would name next, in this range."""
        i = next(new_integers([*self.goal.facts, self.claim]))
        return self.branch(self.goal.assuming(between(lo, i, hi))), i

    def step(self, step: Step, proofs: dict[Node, Method] | None = None) -> list[Node]:
        """Go on from the last goal that a step leaves, and return its new facts. `proofs` are for other claims."""
        *sides, last = left_by(self.goal, step)
        then = [(proofs or {}).get(side.claim, Derivation.routine)(self.branch(side)) for side in sides]
        self.latest, self.goal = list(last.facts[len(self.goal.facts) :]), last
        self.taken.append({**step, "then": then})
        return self.latest

    def introduce(self) -> list[Expr]:
        """Take apart the claim's quantifiers and premises. Returns the variables."""
        variables = []
        while (claim := unwrap(self.claim)).op in (Op.FORALL, Op.FORALL_REAL) or self.claim.key == "implies":
            if claim.op is Op.FORALL_REAL:
                variables.append(self.variable(claim.bound[0].name, *claim.bound[0].shape))
            elif claim.op is Op.FORALL:
                variables.append(Expr(new_integer(fresh_name(self.goal, "i"))))
            self.step({"rule": "introduce"})
        return variables

    def _keep(self, fact: Node) -> Node:
        self.derived |= {*conjuncts(fact)}.intersection(self.latest)
        return fact

    def plain(self, facts: Iterable[Node]) -> None:
        """From now on z3 is always given these."""
        self.derived = self.derived.difference(facts)

    def have(self, that: Prop, *methods: Method) -> Node:
        """Add a fact, by the first of the methods that shows it."""
        if set(self.goal.facts).issuperset(conjuncts(that.node)):
            return that.node
        self.step({"rule": "cut", "that": dump([that.node])}, {that.node: lambda p: p.by(*methods)})
        return self._keep(that.node)

    def at(self, fact: Node, *points: Like, premise: Method | None = None) -> Node:
        """Add an instance of a `forall`. The premises of an implication must be plain, or shown by `premise`."""
        for point in map(value, points):
            self.step({"rule": "instance", "fact": self.position(fact), "at": dump([point])})
            fact = self._keep(instantiate(unwrap(fact), point))
        if fact.key == "implies":
            self.step({"rule": "either", "fact": self.position(fact)}, {self.claim: lambda p: p._absurd(premise)})
            fact = self._keep(unwrap(fact).args[-1])
        return fact

    def _absurd(self, method: Method | None) -> Step:
        """The last fact denies a premise."""
        denial = self.goal.facts[-1]
        require(denial.op is Op.NOT)
        premises = [
            self.have(Prop(part), Derivation.plainly, *filter(None, [method])) for part in conjuncts(denial.args[0])
        ]
        return self.ending(by_assumption(self.goal, self.attempt) or by_z3(self.goal, [denial, *premises]))

    def in_general(self, that: Prop, values: Sequence[tuple[Expr, Like]], *methods: Method) -> Node:
        """Show a proposition for all values of some variables, so that z3 never sees the terms that they stand for."""
        return self.at(
            self.have(for_all([variable for variable, _ in values], that), *methods), *(term for _, term in values)
        )

    def abstractly(self, terms: Sequence[Expr], *premises: Prop, method: Method | None = None) -> Step:
        """The claim follows from these facts, whatever the terms are."""
        distinct = dict.fromkeys(term.node for term in terms if term.node.op is not Op.CONST)
        names = {node: self.variable(f"a{k}", *node.shape) for k, node in enumerate(distinct)}
        that = implies(Prop(all_of(x.node for x in premises)), Prop(self.claim)) if premises else Prop(self.claim)
        general = substitute(that.node, {node: name.node for node, name in names.items()})
        self.in_general(Prop(general), [(name, Expr(node)) for node, name in names.items()], method or Derivation.z3)
        return self.plainly()

    def use(self, name: str, *methods: Method, **terms: Term | Like) -> list[Node]:
        """Add the conclusions of an axiom or a lemma. The methods are for its hypotheses. Sizes are inferred."""
        nodes = {key: term.node if isinstance(term, Term) else value(term) for key, term in terms.items()}
        library = self.attempt.library
        name += SCALAR * (name + SCALAR in library and not any(node.shape for node in nodes.values()))
        statement, chosen = require(library.get(name)).statement, dict[Node, Node]()
        chosen |= {size: nodes[size.name] for size in statement.sizes if size.name in nodes}
        for leaf in (leaf for leaf in statement.leaves if leaf.op is not Op.SIZE):
            require(len(leaf.shape) == len(nodes[leaf.name].shape))
            chosen |= {leaf: nodes[leaf.name], **dict(zip(leaf.shape, nodes[leaf.name].shape, strict=True))}
        step = {"rule": "standard", "standard": name, "terms": dump([chosen[leaf] for leaf in statement.leaves])}
        hypotheses = (substitute(hypothesis, chosen) for hypothesis in statement.hypotheses)
        self.step(step, dict.fromkeys(hypotheses, lambda p: p.by(*methods)))
        return conjuncts(self._keep(substitute(statement.then, chosen)))

    def rewritten(self, terms: Sequence[Expr], others: Sequence[Expr]) -> Derivation:
        """Replace terms of the claim by others that plain algebra shows equal."""
        for old, new in zip(terms, others, strict=True):
            if old.node is not new.node and old.node in walk([self.claim]):
                self.step({"rule": "rewrite", "fact": self.position(self.have(old == new, Derivation.identity))})
        return self

    def term_by_term(self, summed: Node) -> None:
        """Compare the terms of the claim's sums over this range, at the index that `within` gives."""
        lo, hi = summed.unbound
        require(domain_of(summed) in domains(self.claim))
        if not self.shows(Expr(lo) <= Expr(hi), Derivation.by_bounds):
            empty = {self.claim: lambda p: p._without_terms(summed)}
            self.step({"rule": "either", "that": dump([make(Op.LT, hi, lo)])}, empty)
        self.step({"rule": "pointwise", "which": domains(self.claim).index(domain_of(summed))})

    def _without_terms(self, summed: Node) -> Step:
        while empty := [k for k, x in enumerate(outermost(spelt(self.claim), Op.SUM)) if x.unbound == summed.unbound]:
            self.step({"rule": "support", "which": empty[0], "points": dump([])})
        return self.z3()

    def attained(self, largest: Expr) -> list[Node]:
        """Name the index at which a maximum in the claim is attained. Returns the facts about it."""
        which = outermost(spelt(self.claim), Op.MAX).index(largest.node)
        return self.step({"rule": "attained", "which": which, "keep": True})

    def ending(self, proof: Step | None) -> Step:
        """The whole proof, given one of the goal that is left."""
        proof = require(proof)
        for step in reversed(self.taken):
            proof = {**step, "then": [*step["then"], proof]}
        return proof

    def by(self, *methods: Method) -> Step:
        options = (lambda method=method: method(self.branch()) for method in methods or [Derivation.routine])
        return self.ending(first(options))

    def split(self, *methods: Method) -> Step:
        """Show each part of a conjunction."""
        parts = left_by(self.goal, {"rule": "split"})
        return self.ending({"rule": "split", "then": [self.branch(part).by(*methods) for part in parts]})

    def z3(self, *facts: Node) -> Step:
        """From these facts and all that are not derived."""
        used = [fact for fact in self.goal.facts if fact in facts or fact not in self.derived]
        return self.ending(by_z3(self.goal, used, (True, False)))

    def search(self) -> Step:
        return self.ending(self.attempt.search(self.goal))

    def by_assumption(self) -> Step:
        return self.ending(by_assumption(self.goal, self.attempt))

    def by_atoms(self) -> Step:
        return self.ending(by_atoms(self.goal, self.attempt))

    def by_bounds(self) -> Step:
        return self.ending(by_bounds(self.goal, self.attempt))

    def plainly(self) -> Step:
        plain = by_assumption(self.goal, self.attempt) or by_bounds(self.goal, self.attempt)
        return self.ending(plain) if plain else self.z3()

    def routine(self) -> Step:
        compound = (
            self.claim.key in ("", "implies") and unwrap(self.claim).op in _CONNECTIVES and unwrap(self.claim).args
        )
        harder = [Derivation._in_parts] if compound else [Derivation.by_inequalities, Derivation.search]
        return self.by(Derivation.plainly, *harder)

    def _in_parts(self) -> Step:
        """Takes a condition apart. A derivative exists where the chain rule applies."""
        claim = unwrap(self.claim)
        if claim.op is Op.AND:
            return self.split()
        if claim.op is Op.OR and (last := claim.args[-1]).op is Op.DIFFERENTIABLE and last.args[0].op is Op.LAMBDA:
            inside = differentiable_at(*last.args, order=last.data).args[0]
            return self.z3(*conjuncts(self.have(Prop(inside))))
        self.step({"rule": "introduce"})
        return self.routine()

    def by_inequalities(self) -> Step:
        return self.ending(by_inequalities(self.goal, self.attempt))

    def by_formulas(self) -> None:
        """Put what the chain rule gives in place of each derivative of a particular function."""
        for node in [node for node in walk([self.claim]) if node.op is Op.CASES and not node.loose]:
            if node.args[-1].op is Op.CALL and node.args[-1].args[0].op is Op.LAMBDA:
                self.have(Prop(node.args[0]))
                self.rewritten([Expr(node)], [Expr(node.args[1])])

    def identity(self) -> Step:
        listed = [Expr(item) for node in walk([self.claim]) if node.op is Op.STACK for item in node.args]
        if listed and not self.claim.args[0].shape:  # a short list is written out, if its items are variables
            return self.abstractly(listed, method=Derivation.search)
        return self.by(Derivation.gram, lambda p: p.ending(p.attempt.by(p.goal, {"rule": "sums"})), Derivation.routine)

    def gram(self, *weighted: tuple[Like, Node]) -> Step:
        facts, weights = [self.position(fact) for _, fact in weighted], [value(weight) for weight, _ in weighted]
        step = {"rule": "gram", "facts": facts, "terms": dump(weights)}
        left = left_by(self.goal, step)
        require(weighted or not left)
        return self.ending({**step, "then": [self.branch(goal).plainly() for goal in left]})

    def combine(self, *weighted: tuple[Like, Node]) -> Step:
        """The claim is a weighted sum of these facts. Where `gram` cannot see that, z3 may."""
        return self.by(lambda p: p.gram(*weighted), lambda p: p.z3(*(fact for _, fact in weighted)))

    def shows(self, claim: Prop, *methods: Method) -> bool:
        """Whether the claim could be shown here. No step is taken."""
        with contextlib.suppress(Rejected):
            return bool(self.showing(claim).by(*methods or [Derivation.plainly]))
        return False

    def sign(self, x: Expr) -> int:
        """1 if it is shown to be at least 0, else −1 if at most 0, and else 0."""
        if x.node.op is Op.CONST:
            return 1 if x.node.data >= 0 else -1
        return 1 if nonnegative(x.node) or self.shows(0 <= x) else -1 if self.shows(x <= 0) else 0
