"""Shows that no function meets some hypotheses: what is strongly convex or monotone outgrows a bound of lower order."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from lemmata.language.chain_rule import zeros_like
from lemmata.language.core.expr import Expr, Prop, expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.application import inner, output_shape
from lemmata.language.functions.classes import length, square, strongly_convex
from lemmata.language.functions.terms import Function, is_family
from lemmata.language.vocabulary.arrays import ones
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.tactics.forwards.derivation import Derivation, require
from lemmata.symbolic.tactics.particular import facts
from lemmata.symbolic.tactics.particular.classes import is_member
from lemmata.symbolic.tactics.particular.curvature import constants
from lemmata.symbolic.tactics.particular.terms import plus

HALF = Fraction(1, 2)


def by_growth(p: Derivation) -> Step:
    facts.signs_of_constants(p)
    facts.open_classes(p)
    require(facts.universals(p) or facts.memberships(p, *facts.CHORDS)[1:])
    return p.by(Derivation.plainly, *(partial(_far_away, known) for known in _growing(p)))


def _growing(p: Derivation) -> Iterator[facts.Membership]:
    """Classes with a positive constant: those that are stated, or else guesses for the functions that are bounded."""
    stated = [known for known in facts.memberships(p, "strongly_convex", "monotone") if p.shows(0 < known.constant)]
    yield from stated
    bounded = [known.f for known in facts.memberships(p, "lipschitz_continuous") if known.f.node.op is Op.LAMBDA]
    spelt = [node for fact in facts.spelt_out(p) if facts.variables_of(fact)[1:] for node in walk([fact])]
    unknown = [Function.of(node) for node in dict.fromkeys(spelt) if node.op is Op.FUNCTION and not is_family(node)]
    for f in (f for f in [*bounded, *unknown] if not output_shape(f.node) and not stated):
        with contextlib.suppress(Rejected):
            scalars = [Expr(node) for node in dict.fromkeys(spelt) if node.op is Op.VAR and not node.shape]
            guesses = constants(p, f, 1) if f.node.op is Op.LAMBDA else scalars
            yield from (facts.Membership.of(strongly_convex(f, mu).node) for mu in guesses if p.shows(0 < mu))


def _far_away(known: facts.Membership, p: Derivation) -> Step:
    """The facts confine every point to a ball, which is absurd."""
    p.have(Prop(known.node), is_member)
    x = p.variable("x", *known.f.node.shape)
    bounds = [Expr(c) for c in facts.constants_in(facts.universals(p)) if c is not known.constant.node]
    origin = [known.f(zeros_like(x.node))] * (known.node.key != "monotone")
    radius = 1 + 8 * functools.reduce(plus, map(abs, [*bounds, *origin]), expr(1)) / known.constant
    far = radius * ones(*x.shape) if x.ndim else radius
    return p.z3(p.in_general(length(x) < radius, [(x, far)], partial(_confined, known)))


def _confined(known: facts.Membership, p: Derivation) -> Step:
    [x] = p.introduce()
    zero = zeros_like(x.node)

    def at(p: Derivation, *choices: tuple[Expr, ...]) -> list[Node]:
        return [part for fact in facts.universals(p) for points in choices for part in facts.instance(p, fact, points)]

    def by_values(p: Derivation) -> Step:
        require(known.node.key != "monotone")
        chords = [k.node for k in facts.memberships(p, *facts.CHORDS) if k.f.node.shape == x.node.shape]
        middle = p.have(known.f(HALF * x + (1 - expr(HALF)) * -x) == known.f(zero), Derivation.gram)
        return p.z3(middle, *(p.at(fact, HALF, x, -x) for fact in chords), *at(p, (x,), (-x,), (x, zero), (-x, zero)))

    def by_slopes(p: Derivation) -> Step:
        found = at(p, (x,), (zero,), (x, zero))
        (g, rise), (g0, fall) = _slope(p, known, x, zero), _slope(p, known, zero, x)
        found += at(p, (x, g), (g, x), (zero, g0), (g0, zero)) if g.node.op is Op.VAR else []
        mu, weight = known.constant, HALF if known.node.key == "monotone" else 1
        rising = p.have(mu * square(x) <= inner(g - g0, x), lambda p: p.combine((weight, rise), (weight, fall)))
        squares = [p.have(0 <= square(term)) for term in (g - g0 - mu * x, g + g0)]
        return p.z3(rising, *squares, *found)

    of_slopes = any(n.key == "subgradient" or (n.op is Op.CALL and n.data) for n in walk(facts.universals(p)))
    return p.by(*[by_slopes, by_values][:: 1 if of_slopes else -1])


def _slope(p: Derivation, known: facts.Membership, y: Expr, x: Expr) -> tuple[Expr, Node]:
    """The operator's value or a subgradient at y, and what the class says of it and x."""
    f, mu = known.f, known.constant
    if known.node.key == "monotone":
        return f(y), p.at(known.node, y, x)
    if not any(node.key == "subgradient" for node in walk(facts.universals(p))):
        return f.grad(y), p.use("convex/tangent", Derivation.plainly, f=f, mu=mu, x=x, y=y)[0]
    [exists] = p.use("subgradient/exists", f=f, mu=mu, y=y)
    g = Expr(p.step({"rule": "obtain", "fact": p.position(exists)})[-1].args[1])
    return g, p.use("subgradient/strong", f=f, mu=mu, g=g, x=x, y=y)[0]
