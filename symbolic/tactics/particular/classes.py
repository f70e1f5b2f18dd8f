"""Chooses the methods for a claim that a function is in a class."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import partial

from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.classes import square
from lemmata.language.functions.terms import Function
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.tactics.particular import criteria, facts, univariate
from lemmata.symbolic.tactics.particular.curvature import Chord, constants
from lemmata.symbolic.tactics.particular.derivation import Derivation, Method, require
from lemmata.symbolic.tactics.particular.lipschitz import Change
from lemmata.symbolic.tactics.particular.terms import plus, times


def is_member(p: Derivation) -> Step:
    return p.by(Derivation.by_assumption, *_methods(p, facts.Membership.of(p.claim)))


def _methods(p: Derivation, claim: facts.Membership) -> Iterator[Method]:
    key, f = claim.node.key, claim.f.node
    formula = f.op is Op.LAMBDA and not facts.has_functions(f.body)
    stated = criteria.universals(p)
    orders = {node.data for node in walk(stated) if node.op is Op.CALL}
    if key == "smooth":
        yield from [partial(criteria.by_derivatives, "mean-value/smooth")] * (1 in orders)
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
    require(not methods and not facts.has_functions(e.node) and univariate.is_smooth(e, x))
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
