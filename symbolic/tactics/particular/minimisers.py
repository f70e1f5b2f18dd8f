"""Shows that a point minimises a function, that no other does, and that a vector is a subgradient."""

from __future__ import annotations

from functools import partial

from lemmata.language.chain_rule import zeros_like
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.language.functions.application import inner
from lemmata.language.functions.minimisers import minimizes
from lemmata.language.functions.terms import ConvexSet, Function
from lemmata.language.vocabulary.arrays import ones
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.tactics.forwards.derivation import Derivation, require
from lemmata.symbolic.tactics.hints import terms_of
from lemmata.symbolic.tactics.particular import facts
from lemmata.symbolic.tactics.particular.classes import hypothesis
from lemmata.symbolic.tactics.particular.curvature import constants
from lemmata.symbolic.tactics.particular.terms import mentions
from lemmata.symbolic.tactics.particular.univariate import is_smooth


def by_strong_convexity(p: Derivation) -> Step:
    """Shows `has_one_minimiser`."""
    f, over = Function.of(p.claim.args[1]), ConvexSet.of(p.claim.args[2])

    def with_constant(mu: Expr, p: Derivation) -> Step:
        p.have(0 < mu)
        p.use("argmin/exists", hypothesis, f=f, C=over, mu=mu)
        return p.plainly()

    return p.by(*require([partial(with_constant, mu) for mu in constants(p, f, 1)]))


def is_above(f: Function, x: Expr, p: Derivation) -> Step:
    """Shows a claim that f is, at every point of a set, above a line through its value at x."""
    if unwrap(p.claim).op is Op.AND:
        return p.split(lambda p: is_above(f, x, p) if unwrap(p.claim).op is Op.FORALL_REAL else p.routine())
    [y] = p.introduce()
    calls = [node for node in terms_of([p.claim]) if node.op is Op.CALL and mentions(node, y.node)]
    stated = [*facts.spelt_out(p), *(fact for fact in p.plain_facts if fact.key in ("subgradient", "minimizes"))]
    known = facts.instances(p, stated, [*map(Expr, dict.fromkeys([y.node, *(call.args[1] for call in calls)]))])
    for term in (node for node in terms_of([x.node]) if node.key == "project"):
        nearest = p.use("projection", x=Expr(term.args[1]), C=ConvexSet.of(term.args[2]))[-1]
        known += facts.instance(p, nearest, [y])

    def by_tangent(p: Derivation) -> Step:
        tangent = p.use("convex/tangent", hypothesis, f=f, mu=0, x=y, y=x)[0]
        line, slope = Expr(unwrap(p.claim).args[0]) - f(x), inner(f.grad(x), y - x)
        return p.combine((1, tangent), (1, p.have(line <= slope, by_slope)))

    def by_slope(p: Derivation) -> Step:
        p.by_formulas()
        return p.by(lambda p: p.z3(*known), Derivation.by_atoms, by_zero, Derivation.by_inequalities)

    def by_zero(p: Derivation) -> Step:
        slope = Expr(unwrap(p.claim).args[1].args[0])
        return p.rewritten([slope], [zeros_like(slope.node)]).combine()

    return p.by(lambda p: p.z3(*known), by_tangent, Derivation.search)


def closed_form(p: Derivation) -> Step:
    """Shows that `argmin` or `prox` equals a formula, which must be a minimiser."""
    sides = p.claim.args
    least, formula = map(Expr, sides if unwrap(sides[0]).op is Op.ARGMIN else sides[::-1])
    require(unwrap(least.node).op is Op.ARGMIN and all(node.op is not Op.ARGMIN for node in walk([formula.node])))
    f, over = Function.of(unwrap(least.node).args[0]), ConvexSet.of(unwrap(least.node).args[1])
    formula = formula if formula.ndim == least.ndim else formula * ones(*least.shape)
    p.step({"rule": "valued"})
    smallest = p.have(minimizes(formula, f, over), partial(is_above, f, formula))
    found, only = p.use("argmin", f=f, C=over)
    for fact in (smallest, found):
        p.step({"rule": "unfold", "fact": p.position(fact)})
    below = p.at(conjuncts(unwrap(smallest))[-1], Expr(unwrap(least.node)))
    equal = p.at(only, formula, premise=lambda p: p.combine((1, below)))
    return p.by(lambda p: p.z3(equal), Derivation.search)


def by_stationarity(least: Node, p: Derivation) -> Step:
    """The gradient of a formula is 0 at its minimiser over the whole space."""
    f, x = Function.of(least.args[0]), Expr(least)
    s = p.variable("s", *least.shape)
    require(is_smooth(f(s), s) and (f.grad(x) == 0).node not in p.goal.facts)
    p.step({"rule": "valued"})
    p.use("argmin", f=f, C=ConvexSet.of(least.args[1]))
    p.use("optimality/fermat", f=f, y=x)
    return p.search()
