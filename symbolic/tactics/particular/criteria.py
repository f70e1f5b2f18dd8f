"""Shows a class by a criterion on chords, tangents, gradients or Hessians, from the facts or from a formula."""

from __future__ import annotations

import itertools
from functools import partial

from lemmata.language.chain_rule import zeros_like
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.functions.classes import strongly_convex
from lemmata.language.functions.terms import Function
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.tactics.forwards.derivation import Derivation, require
from lemmata.symbolic.tactics.hints import terms_of
from lemmata.symbolic.tactics.particular import facts, univariate
from lemmata.symbolic.tactics.particular.constants import compared
from lemmata.symbolic.tactics.particular.terms import mentions, put, times


def by_chords(p: Derivation) -> Step:
    """From what the facts say of the same chord, or of the tangent at the point between its ends."""
    t, x, y = p.introduce()
    between, facts_ = t * x + (1 - t) * y, [*facts.spelt_out(p)]
    facts.open_classes(p)
    chords = [known.node for known in facts.memberships(p, *facts.CHORDS)]
    triples = [fact for fact in (*chords, *facts_) if len(facts.variables_of(fact)) == 3]

    def at_the_chord(p: Derivation) -> Step:
        orders = (facts.instance(p, fact, order) for fact in triples for order in [(t, x, y), (x, y, t)])
        return p.z3(*require([*itertools.chain(*orders)]))

    def at_the_tangent(fact: Node, order: int, p: Derivation) -> Step:
        at_x, at_y = (require(facts.instance(p, fact, (between, end)[::order]))[0] for end in (x, y))
        return p.combine((t, at_x), (1 - t, at_y))

    def by_a_subgradient(fact: Node, p: Derivation) -> Step:
        exists = require(facts.instance(p, fact, [between]))[0]
        [*_, tangent] = p.step({"rule": "obtain", "fact": p.position(exists)})
        return p.combine((t, p.at(tangent, x)), (1 - t, p.at(tangent, y)))

    pairs = [fact for fact in facts_ if len(facts.variables_of(fact)) == 2]
    existential = [fact for fact in facts_ if fact.body.key == "exists"]
    tangents = (partial(at_the_tangent, fact, order) for fact in pairs for order in (1, -1))
    return p.by(at_the_chord, *tangents, *(partial(by_a_subgradient, fact) for fact in existential))


def from_instances(p: Derivation) -> Step:
    """Shows a claim about all points from what the facts say at those points."""
    points = p.introduce()
    if unwrap(p.claim).op is Op.AND:
        return p.split(lambda p: _at(points, p))
    return _at(points, p)


def _at(points: list[Expr], p: Derivation) -> Step:
    if not comparison(p.claim):
        return p.routine()
    points = points or [zeros_like(x) for fact in facts.universals(p) for x in facts.variables_of(fact)][:1]
    p.step({"rule": "valued"})
    p.by_formulas()
    derived, known = p.derived, tuple(facts.instances(p, facts.universals(p), points))
    if len(points) == 1 or facts.hessians(p.claim):
        p.derived = derived  # such as that a Hessian is positive semidefinite
    return p.by(lambda p: compared((points or [expr(0)])[-1], p, *known), Derivation.search)


def has_derivative(p: Derivation) -> Step:
    """A fact about a gradient or a Hessian implies that there is one."""
    f, x = p.claim.args
    facts.instances(p, [fact for fact in facts.universals(p) if mentions(fact, f)], [Expr(x)])
    if p.claim not in p.goal.facts and p.claim.data == 1:
        p.use("hessian/differentiable", Derivation.by_assumption, f=Function.of(f), y=Expr(x))
    return p.plainly()


def by_derivatives(name: str, p: Derivation) -> Step:
    """Apply the axiom that concludes the claim's class."""
    claim = facts.Membership.of(p.claim)
    p.use(name, from_instances, f=claim.f, mu=claim.constant, L=claim.constant)
    return p.by(Derivation.plainly, Derivation.combine)


def by_negation(p: Derivation) -> Step:
    """f curves by at most L if −f curves by at least −L."""
    claim = facts.Membership.of(p.claim)
    negated = p.have(strongly_convex(-claim.f, -claim.constant), partial(by_derivatives, "mean-value/convex"))
    return p.combine((1, p.at(negated, *p.introduce())))


def by_tangents(p: Derivation) -> Step:
    """For a formula in one scalar, with the claim's own constant."""
    claim, s = facts.Membership.of(p.claim), p.variable("s")
    formula = times(claim.side, claim.f(s))
    tangents = univariate.tangents(p, formula, s, times(claim.side, claim.constant))
    t, x, y = p.introduce()
    between = t * x + (1 - t) * y
    return p.combine((t, p.at(tangents, between, x)), (1 - t, p.at(tangents, between, y)))


def of_an_operator(p: Derivation) -> Step:
    """A comparison between two points, from the classes of the functions that it applies and from spectra."""
    x, y = p.introduce()
    p.step({"rule": "valued"})
    p.by_formulas()
    facts.open_classes(p, p.claim)
    known: list[Node] = []
    for call in (node for node in terms_of([p.claim]) if node.op is Op.CALL and x.node in walk([node])):
        u, v = Expr(call.args[1]), put(Expr(call.args[1]), x, y)
        for stated in (k for k in facts.memberships(p, *facts.OPERATORS) if k.f.node.shape == u.node.shape):
            known += [p.at(stated.node, u, v)] if stated.f(u).node is call else []
        for stated in facts.memberships(p, "strongly_convex", "convex") if call.data == 1 else ():
            for a, b in [(u, v), (v, u)] if stated.f.node is call.args[0] else ():
                known += p.use("convex/tangent", f=stated.f, mu=stated.constant, x=a, y=b)
    return compared(x - y, p, *known)
