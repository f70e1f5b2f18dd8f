"""What the facts say of functions: their classes, and the instances of what holds at all points."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from lemmata.language.core.construct import ZERO
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.language.functions.terms import Function
from lemmata.language.vocabulary.arrays import ones, zeros
from lemmata.symbolic.kernel.algebra.unfold import between
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.library.matcher import operands
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.forwards.derivation import Derivation
from lemmata.symbolic.tactics.hints import terms_of

CHORDS = ("strongly_convex", "convex", "smooth_above")  # the classes that compare a function with its chords
OPERATORS = ("monotone", "cocoercive", "lipschitz_continuous")  # those that compare its values at two points
CLASSES = (*CHORDS, *OPERATORS, "smooth", "differentiable")
MOST_INSTANCES = 9  # of one fact


class Membership(NamedTuple):
    """A proposition that a function is in a class."""

    node: Node
    f: Function
    constant: Expr

    @staticmethod
    def of(node: Node) -> Membership:
        return Membership(node, Function.of(node.args[1]), Expr(node.args[2] if node.args[2:] else ZERO))

    @property
    def side(self) -> int:
        """1 for a function that is below its chords, and −1 for one above."""
        return -1 if self.node.key == "smooth_above" else 1


def open_classes(p: Derivation, *terms: Node) -> None:
    """Take facts about a family at the members that the terms mention, and `smooth` apart."""
    members = [node for node in walk(terms) if node.op is Op.MEMBER and not node.loose]
    for fact, member in itertools.product([fact for fact in p.goal.facts if fact.op is Op.FORALL], members):
        if member.args[0] in walk([fact]):
            with contextlib.suppress(Rejected):
                p.at(fact, Expr(member.args[1]))
    for fact in [fact for fact in p.goal.facts if fact.key == "smooth"]:
        if not set(p.goal.facts).issuperset(conjuncts(unwrap(fact))):
            p.step({"rule": "unfold", "fact": p.position(fact)})


def at_index(p: Derivation, i: Node) -> None:
    """Take each `forall` over a range at this index, if it is in range."""
    derived = p.derived
    for fact in [fact for fact in p.plain_facts if fact.op is Op.FORALL and not fact.static]:
        if p.shows(Prop(between(fact.args[0], i, fact.args[1])), Derivation.by_bounds):
            p.at(fact, Expr(i))
    p.derived = derived


def signs_of_constants(p: Derivation) -> None:
    """Add that a constant of smoothness or of Lipschitz continuity is at least 0, and at least one of convexity."""
    derived = p.derived
    for fact in [fact for fact in p.plain_facts if fact.op is Op.FORALL and mentions_functions([fact])]:
        with contextlib.suppress(Rejected):
            p.at(fact, Expr(fact.args[0]))
    for known in memberships(p, "smooth"):
        p.use("smooth/differentiable", f=known.f, L=known.constant)
        for lower in (lower for lower in memberships(p, "strongly_convex") if lower.f.node is known.f.node):
            p.use("smooth/constants", f=known.f, L=known.constant, mu=lower.constant)
    for known in (known for known in memberships(p, "lipschitz_continuous") if not p.shows(0 <= known.constant)):
        p.have(0 <= known.constant, partial(_apart, known))
    p.derived = derived | {fact for fact in p.derived if mentions_functions([fact])}


def _apart(known: Membership, p: Derivation) -> Step:
    shape = Expr(known.f.node).shape
    return p.z3(p.at(known.node, *([ones(*shape), zeros(*shape)] if shape else [1, 0])))


def memberships(p: Derivation, *keys: str) -> list[Membership]:
    """The facts of these classes, in this order. What follows from `smooth` is weaker than the rest, and so is last."""
    implied = {part for fact in p.goal.facts if fact.key == "smooth" for part in conjuncts(unwrap(fact))}
    found = [fact for key in keys for fact in p.goal.facts if fact.key == key]
    return [*map(Membership.of, sorted(found, key=implied.__contains__))]


def variables_of(universal: Node) -> list[Node]:
    core = unwrap(universal)
    return [*core.bound, *variables_of(core.body)] if core.op is Op.FORALL_REAL else []


def spelt_out(p: Derivation) -> list[Node]:
    """The facts that a spec wrote with `forall` over the reals."""
    return [fact for fact in p.goal.facts if fact.op is Op.FORALL_REAL and fact not in p.derived]


def universals(p: Derivation) -> list[Node]:
    """Those facts, and the classes that compare two points."""
    return [*spelt_out(p), *(known.node for known in memberships(p, *OPERATORS))]


def instance(p: Derivation, universal: Node, points: Sequence[Expr]) -> list[Node]:
    """Add what a fact says at some points, unless they do not fit or a premise is not shown."""
    if [variable.shape for variable in variables_of(universal)] == [x.node.shape for x in points]:
        with contextlib.suppress(Rejected):
            return conjuncts(p.at(universal, *points))
    return []


def instances(p: Derivation, stated: Sequence[Node], points: Sequence[Expr]) -> list[Node]:
    """The same for each fact, at every choice among the points."""
    found = []
    for fact in stated:
        options = ([x for x in points if x.node.shape == variable.shape] for variable in variables_of(fact))
        for chosen in itertools.islice(itertools.product(*options), MOST_INSTANCES):
            found += instance(p, fact, chosen)
    return found


def hessians(claim: Node) -> list[Node]:
    return [node for node in terms_of([claim]) if node.op is Op.CALL and node.data == 2]


def is_formula(f: Node) -> bool:
    """Whether it is a particular function that is built from no other."""
    return f.op is Op.LAMBDA and not mentions_functions([f.body])


def constants_in(stated: Sequence[Node]) -> list[Node]:
    """The largest scalars in some facts that do not depend on the point."""

    def parts(node: Node) -> Sequence[Node]:
        if node.kind.is_number and not node.loose:
            return node.args if node.op in (Op.MUL, Op.DIV) and node.shape else ()
        return (
            node.args[1:2] if node.key == "norm_power" else () if node.op in (Op.BOUND, Op.FUNCTION) else operands(node)
        )

    return [node for node in walk(stated, parts) if node.kind.is_number and not node.loose and not node.shape]
