"""Chooses the methods for a claim that a function is in a class."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import partial

from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.classes import square
from lemmata.language.functions.terms import Function, function
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.forwards.derivation import Derivation, Method, require
from lemmata.symbolic.tactics.particular import criteria, facts, univariate
from lemmata.symbolic.tactics.particular.curvature import Chord, constants
from lemmata.symbolic.tactics.particular.lipschitz import Change
from lemmata.symbolic.tactics.particular.terms import plus, times

MOST_HESSIAN_NODES = 200


def is_member(p: Derivation) -> Step:
    return p.by(Derivation.by_assumption, *_methods(p, facts.Membership.of(p.claim)))


def hypothesis(p: Derivation) -> Step:
    """Shows what an axiom or a lemma asks for."""
    return is_member(p) if p.claim.key in facts.CLASSES else p.routine()


def _methods(p: Derivation, claim: facts.Membership) -> Iterator[Method]:
    key, f = claim.node.key, claim.f.node
    formula = facts.is_formula(f)
    stated = facts.universals(p)
    orders = {node.data for node in walk(stated) if node.op is Op.CALL}
    if key in facts.OPERATORS and (potential := _potential(p, claim.f)):
        yield partial(_of_a_gradient, potential)
    if key == "smooth":
        yield from [partial(criteria.by_derivatives, "mean-value/smooth")] * (orders == {1})
        yield lambda p: p.split(is_member)
    elif key in facts.CHORDS:
        yield from [criteria.by_tangents] * (formula and not f.shape)
        yield _by_composition
        yield from [criteria.by_chords] * (not formula)
        if 1 in orders:
            yield partial(criteria.by_derivatives, "mean-value/convex") if claim.side > 0 else criteria.by_negation
        yield from [_by_hessian] * (2 in orders)
    elif key == "lipschitz_continuous":
        s = p.variable("s", *f.shape)
        if formula and not f.shape and not f.body.shape:
            yield partial(univariate.is_lipschitz, claim.f(s), s)
        yield lambda p: (change := Change(*p.introduce())).shows(p, claim.f(change.x), claim.constant)
        yield from [partial(criteria.by_derivatives, "mean-value/lipschitz")] * (
            1 in orders or (formula and not f.body.shape and univariate.is_smooth(claim.f(s), s))
        )
    elif key == "differentiable":
        yield criteria.from_instances
        yield from [_by_smoothness] * (f.op is Op.LAMBDA)
    else:
        yield criteria.of_an_operator


def _potential(p: Derivation, F: Function) -> Function | None:
    """The particular function of which F is the gradient, if the formula still names what it was taken of."""
    x = p.variable("x", *F.node.shape)
    needed = (node.args[-1] for node in walk([F(x).node]) if node.op is Op.NEEDS and not node.loose)
    options = (function(x, Expr(body)) for body in needed if body.kind.is_number and not body.shape)
    return next((f for f in options if f.grad(x).node is F(x).node), None)


def _of_a_gradient(f: Function, p: Derivation) -> Step:
    claim = facts.Membership.of(p.claim)
    (x, y), c = p.introduce(), claim.constant
    if claim.node.key == "monotone":
        known = [p.use("convex/tangent", hypothesis, f=f, mu=c, x=a, y=b)[0] for a, b in [(x, y), (y, x)]]
    else:
        name = "smooth/cocoercive" if claim.node.key == "cocoercive" else "smooth/gradient"
        known = p.use(name, hypothesis, f=f, L=c, t=c, x=x, y=y)
    return p.combine(*((1, fact) for fact in known))


def _by_composition(p: Derivation) -> Step:
    """By the rules of composition, or where they give no bound at all, by the Hessian."""
    claim, chords = facts.Membership.of(p.claim), p.branch()
    t, x, y = chords.introduce()
    e, methods = claim.f(x), dict[Node, Method]()
    for chord in (Chord(t, x, y), Chord(t, x, y, whole=True)):
        with contextlib.suppress(Rejected):
            bound = chord.bound(chords, e, claim.side)
            if bound.form.node not in methods:
                methods[bound.form.node] = method = partial(
                    chord.weakened, e, claim.side, bound, times(claim.constant, square(x))
                )
                return p.ending(chords.by(method))
    require(not methods and not mentions_functions([e.node]) and univariate.is_smooth(e, x))
    hessian = [node.op for node in walk([claim.f.hessian(x).node])]
    require(len(hessian) <= MOST_HESSIAN_NODES and Op.PRODUCT not in hessian)  # no rule multiplies a product out
    return _by_hessian(p)


def _by_hessian(p: Derivation) -> Step:
    return criteria.by_derivatives("hessian/smooth" if p.claim.key == "smooth_above" else "hessian/convex", p)


def _by_smoothness(p: Derivation) -> Step:
    """The chain rule stops at a kink, though the function may be smooth there."""
    f = Function.of(p.claim.args[1])
    ends = (constants(p, f, side)[-1] for side in (1, -1))
    L = plus(*(times(sign, c) if (sign := p.sign(c)) else abs(c) for c in ends))
    everywhere = p.use("smooth/differentiable", is_member, f=f, L=L)[0]
    p.at(everywhere, *p.introduce())
    return p.plainly()
