"""Bounds how far a term is below or above its chords, by the rules that compose convex functions.

A bound is a quadratic form in the direction, which is compared with the claim's constant only at the end. That keeps
‖A d‖² whole, so the constant may be written with any norm or eigenvalue of A.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ZERO
from lemmata.language.core.expr import Expr, Like, Prop, expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.classes import convex, smooth_above, square
from lemmata.language.functions.terms import Function
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import exp, minimum, relu
from lemmata.language.vocabulary.logic import implies
from lemmata.symbolic.kernel.algebra.unfold import count
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.library.functions import log_sum_exp
from lemmata.symbolic.tactics.particular import facts, univariate
from lemmata.symbolic.tactics.particular.constants import at_every_direction, coefficient
from lemmata.symbolic.tactics.particular.derivation import Derivation, Method, first, for_all, require
from lemmata.symbolic.tactics.particular.terms import (
    NORMS,
    compositions,
    exponents_of,
    in_scalars,
    leading,
    linear_part,
    mentions,
    over,
    plus,
    put,
    scaled,
    times,
)


class Bound(NamedTuple):
    """A term in x that stands for its value at x − y, and the method that shows it to be a bound."""

    form: Expr
    method: Method


Rule = Callable[[], Bound]


def below_largest(largest: Expr, p: Derivation) -> Step:
    p.attained(largest)
    return p.z3()


@dataclass
class Chord:
    """The points x and y, and the weight t of x in a point between them. Terms are written in x.

    A `side` is 1 for a lower bound on the curvature, and −1 for an upper one.
    """

    t: Expr
    x: Expr
    y: Expr
    whole: bool = False  # whether a formula in one scalar is taken whole, before it is taken apart
    known: dict[tuple[Node, int], Bound | None] = field(default_factory=dict)

    def ends(self, e: Expr) -> tuple[Expr, Expr, Expr]:
        """The term at x, at y and between them."""
        return e, put(e, self.x, self.y), put(e, self.x, self.t * self.x + (1 - self.t) * self.y)

    def along(self, form: Expr) -> Expr:
        return put(form, self.x, self.x - self.y)

    @property
    def weight(self) -> Expr:
        return self.t * (1 - self.t) / 2

    def compared(self, side: int, u: Expr, v: Expr, w: Expr, gap: Expr) -> Prop:
        chord = self.t * u + (1 - self.t) * v
        return plus(w, gap) <= chord if side > 0 else chord <= plus(w, gap)

    def claim(self, e: Expr, side: int, form: Expr) -> Prop:
        return self.compared(side, *self.ends(e), times(self.weight, self.along(form)))

    def have(self, p: Derivation, e: Expr, side: int, bound: Bound) -> Node:
        return p.have(self.claim(e, side, bound.form), bound.method)

    def ordered(self, side: int, weaker: Expr, form: Expr, p: Derivation) -> Node:
        return at_every_direction(p, weaker <= form if side > 0 else form <= weaker, self.x, self.x - self.y)

    def weakened(self, e: Expr, side: int, bound: Bound, form: Expr, p: Derivation) -> Step:
        """Shows the claim with this form, from a bound that is at least as good."""
        ordered = self.ordered(side, form, bound.form, p)
        return p.combine((self.weight, ordered), (1, self.have(p, e, side, bound)))

    def flat(self, p: Derivation, e: Expr, side: int) -> Bound:
        """The term is convex, or on the other side concave."""
        bound = self.bound(p, e, side)
        if bound.form.node is ZERO:
            return bound
        self.ordered(side, expr(0), bound.form, p.branch())
        return Bound(expr(0), partial(self.weakened, e, side, bound, expr(0)))

    def bound(self, p: Derivation, e: Expr, side: int) -> Bound:
        if (e.node, side) not in self.known:
            self.known[e.node, side] = None
            self.known[e.node, side] = first(self.rules(p, e, side))
        return require(self.known[e.node, side])

    def rules(self, p: Derivation, e: Expr, side: int) -> Iterator[Rule]:
        node, x = e.node, self.x
        if polynomial := leading(node, x.node):
            yield lambda: Bound(2 * polynomial.part if polynomial.degree == 2 else expr(0), Derivation.combine)
            return
        if any(part.op is Op.CALL for part in walk([node])):
            yield partial(self.by_facts, p, e, side)
        s = p.variable("s")
        if self.whole and in_scalars(e, x).node is node:
            yield from (partial(self.composed, p, s, *pair, side) for pair in compositions(e, x, s))
        if node.op in (Op.ADD, Op.SUB):
            left, right = map(Expr, node.args)
            yield partial(self.combination, p, (1, left, side), (1 if node.op is Op.ADD else -1, right, side))
        elif multiple := scaled(e, x):
            yield partial(self.combination, p, (*multiple, side))
        elif (plain := in_scalars(e, x)).node is not node:
            yield partial(self.respelt, p, e, plain, side)
            return
        elif node.op is Op.SUM:
            yield partial(self.summed, p, node, side)
        elif node.op is Op.MAXIMUM and side > 0:
            yield partial(self.larger, p, *map(Expr, node.args))
        elif node.op is Op.MAX and side > 0:
            yield partial(self.largest, p, e)
        elif node.key in NORMS and side > 0:
            yield partial(self.of_a_norm, p, e)
        elif (exponents := exponents_of(e)) is not None:
            yield partial(self.of_log_sum_exp, p, e, exponents, side)
        calls = (
            [(put(e, Expr(node.args[1]), s), Expr(node.args[1]))]
            if node.op is Op.CALL and not node.args[0].shape
            else []
        )
        yield from (partial(self.composed, p, s, *pair, side) for pair in calls or compositions(e, x, s))

    def respelt(self, p: Derivation, e: Expr, plain: Expr, side: int) -> Bound:
        bound = self.bound(p, plain, side)
        return Bound(bound.form, lambda p: p.rewritten(self.ends(e), self.ends(plain)).by(bound.method))

    def combination(self, p: Derivation, *parts: tuple[Like, Expr, int]) -> Bound:
        """A sum of multiples. A factor whose sign is open counts on both sides."""
        terms: list[tuple[Expr, Expr, int, Expr]] = []  # a weight, a term, its side, and the factor of its form
        for factor, e, side in parts:
            c = expr(factor)
            if sign := p.sign(c):
                terms.append((times(sign, c), e, side * sign, c))
            else:
                terms += [(relu(c), e, side, relu(c)), (relu(-c), e, -side, -relu(-c))]
        bounds = [(weight, e, side, c, self.bound(p, e, side)) for weight, e, side, c in terms]
        form = functools.reduce(plus, (times(c, bound.form) for *_, c, bound in bounds))
        return Bound(form, lambda p: p.combine(*[(w, self.have(p, e, side, b)) for w, e, side, _, b in bounds]))

    def summed(self, p: Derivation, node: Node, side: int) -> Bound:
        inside, i = p.within(*node.unbound)
        term = Expr(instantiate(node, i))
        bound = replace(self, known={}).bound(inside, term, side)

        def method(p: Derivation) -> Step:
            p.term_by_term(node)
            return p.combine((Expr(count(node)), self.have(p, term, side, bound)))

        return Bound(over(node, i, bound.form), method)

    def larger(self, p: Derivation, a: Expr, b: Expr) -> Bound:
        bounds = [self.bound(p, e, 1) for e in (a, b)]
        forms = [bound.form for bound in bounds]
        form = forms[0] if forms[0].node is forms[1].node else minimum(*forms)

        def method(p: Derivation) -> Step:
            for e, bound in zip((a, b), bounds, strict=True):
                self.have(p, e, 1, bound)
            terms = [term for e, each in zip((a, b), forms, strict=True) for term in (*self.ends(e), self.along(each))]
            return p.abstractly(terms, *(self.claim(e, 1, each) for e, each in zip((a, b), forms, strict=True)))

        return Bound(form, method)

    def largest(self, p: Derivation, e: Expr) -> Bound:
        inside, i = p.within(*e.node.unbound)
        term, chord = Expr(instantiate(e.node, i)), replace(self, known={})
        bound = chord.bound(inside, term, 1)
        bound = chord.flat(inside, term, 1) if mentions(bound.form.node, i) else bound

        def method(p: Derivation) -> Step:
            *outer, between = self.ends(e)
            reached = p.attained(between)
            p.derived |= {fact for fact in reached if not fact.static}
            ends = [p.have(a <= b, partial(below_largest, b)) for a, b in zip(self.ends(term), outer, strict=False)]
            equal = (1, (between == self.ends(term)[2]).node)
            return p.combine((1, self.have(p, term, 1, bound)), (self.t, ends[0]), (1 - self.t, ends[1]), equal)

        return Bound(bound.form, method)

    def at_affine(self, p: Derivation, inner: Expr) -> tuple[Expr, Expr]:
        """Write the claim in terms of an affine argument at x and at y, and return those."""
        u, v, w = self.ends(inner)
        p.rewritten([w, self.along(self.linear(inner))], [self.t * u + (1 - self.t) * v, u - v])
        return u, v

    def linear(self, inner: Expr) -> Expr:
        part = linear_part(inner, self.x)
        return Expr(require(part is not None and part.node) or ZERO)

    def of_a_member(self, known: facts.Membership, inner: Expr, sign: int = 1) -> Bound:
        """The function of a class, at an affine argument."""

        def method(p: Derivation) -> Step:
            ends = self.at_affine(p, inner)
            return p.combine((1, p.at(known.node, self.t, *ends)))

        return Bound(times(times(sign, known.constant), square(self.linear(inner))), method)

    def by_facts(self, p: Derivation, e: Expr, side: int) -> Bound:
        """The term, or its negative, is a value of a function whose class is known."""
        facts.open_classes(p := p.branch(), e.node)
        arguments = [self.x, *(Expr(node.args[1]) for node in [e.node] if node.op is Op.CALL)]
        for known in facts.memberships(p, *facts.CHORDS):
            for inner in (inner for inner in arguments if inner.node.shape == known.f.node.shape):
                if known.f(inner).node is (e if known.side == side else -e).node:
                    bound = self.of_a_member(known, inner, known.side * side)
                    return Bound(bound.form, lambda p, b=bound: facts.open_classes(p, e.node) or p.by(b.method))
        raise Rejected("no class is known")

    def of_a_norm(self, p: Derivation, e: Expr) -> Bound:
        inner = Expr(e.node.args[1])
        if e.node.key == "max_norm":
            return self.respelt(p, e, Expr(e.node.args[0]), 1)
        self.linear(inner)
        name = "convex/norm" if inner.ndim == 1 else "convex/frobenius" if e.node.key == "norm" else "convex/spectral"

        def method(p: Derivation) -> Step:
            u, v = self.at_affine(p, inner)
            return p.combine((1, p.use(name, c=self.t, u=u, v=v, A=u, C=v)[0]))

        return Bound(expr(0), method)

    def of_log_sum_exp(self, p: Derivation, e: Expr, exponents: Expr, side: int) -> Bound:
        require(any(lemma.name == "log-sum-exp" for lemma in p.attempt.library))
        f = log_sum_exp(exponents.shape[0])
        bound = self.of_a_member(facts.Membership.of((convex(f) if side > 0 else smooth_above(f, 1)).node), exponents)

        def method(p: Derivation) -> Step:
            p.rewritten(self.ends(Expr(e.node.args[0])), self.ends(total(exp(exponents))))
            p.use("log-sum-exp", n=exponents.shape[0])
            return p.by(bound.method)

        return Bound(bound.form, method)

    def composed(self, p: Derivation, s: Expr, outer: Expr, inner: Expr, side: int) -> Bound:
        """A function of one scalar, which is affine, or else convex or concave where the function is monotone."""
        formula, t = times(side, outer), self.t
        affine, radial = linear_part(inner, self.x) is not None, inner.node.key == "norm"
        positive = not affine and p.sign(inner) > 0
        exact = affine or (radial and linear_part(Expr(inner.node.args[1]), self.x) is not None)
        unknown = facts.has_functions(outer.node)
        require(not (unknown and affine))
        c = expr(0) if unknown else univariate.lower_bound(formula, s, 2, positive=positive)
        if not exact:
            require(p.sign(c) > 0)
            c = expr(0)
        bends = 0 if affine else 1 if exact else first(partial(self.direction, p, inner, k) for k in (1, -1))
        u, v, w = (p.variable(name) for name in "uvw")
        mean = t * u + (1 - t) * v
        premises = [
            self.compared(bends, u, v, w, expr(0)) if bends else w == mean,
            *(0 <= a for a in (u, v, w) if positive),
        ]
        values = [put(outer, s, a) for a in (u, v, w)]
        ends, spread = (u, v, w), t * u**2 + (1 - t) * v**2 - w**2
        gap = times(times(side, c), spread / 2)
        that = implies(functools.reduce(Prop.__and__, premises), self.compared(side, *values, gap))

        def by_tangents(p: Derivation) -> Step:
            tangents = univariate.tangents(p, formula, s, c, positive=positive)
            u, v, w = p.introduce()
            at_u, at_v = (p.at(tangents, w, end) for end in (u, v))
            rate = put(univariate.slope(formula, s), s, w) - times(c, w)
            order = self.compared(bends, u, v, w, expr(0)) if bends else w == t * u + (1 - t) * v
            return p.combine((t, at_u), (1 - t, at_v), (times(bends or 1, rate), order.node))

        def by_hypotheses(p: Derivation) -> Step:
            u, v, w = p.introduce()
            chord = Chord(t, u, v)
            below = chord.have(p, put(outer, s, u), side, chord.flat(p, put(outer, s, u), side))
            middle = t * u + (1 - t) * v
            order = put(formula, s, w) <= put(formula, s, middle)
            return p.combine((1, below), (1, p.have(order, partial(_by_monotonicity, w, middle))))

        def generally(p: Derivation) -> Node:
            return p.have(for_all([u, v, w], that), by_hypotheses if unknown else by_tangents)

        generally(p.branch())
        argument = Expr(inner.node.args[1]) if radial else inner
        form = times(times(side, c), square(self.linear(argument))) if exact else expr(0)

        def method(p: Derivation) -> Step:
            general, (u, v, w) = generally(p), self.ends(inner)
            if bends:
                self.have(p, inner, bends, self.flat(p, inner, bends))
            else:
                p.have(w == t * u + (1 - t) * v, Derivation.identity)
            weighted = [(expr(1), p.at(general, u, v, w))]
            if form.node is not ZERO:
                there = Expr(substitute(spread.node, {a.node: b.node for a, b in zip(ends, (u, v, w), strict=True)}))
                squares = p.have(2 * self.weight * self.along(square(self.linear(argument))) == there, Derivation.z3)
                weighted.append((c / 2, squares))
            return p.combine(*weighted)

        return Bound(form, method)

    def direction(self, p: Derivation, e: Expr, side: int) -> int:
        self.flat(p, e, side)
        return side


def _by_monotonicity(a: Expr, b: Expr, p: Derivation) -> Step:
    """Compares the values at two numbers of a function that the facts say is monotone."""
    universals = [*facts.spelt_out(p), *(known.node for known in facts.memberships(p, "monotone"))]
    known = [*facts.instances(p, universals, [a, b])]
    for member in facts.memberships(p, "convex"):
        with contextlib.suppress(Rejected):
            known += p.use("convex/tangent", Derivation.plainly, f=member.f, mu=0, x=b, y=a)
    p.step({"rule": "either", "that": dump([(a == b).node])}, {p.claim: _by_equality})
    return p.z3(*known)


def _by_equality(p: Derivation) -> Step:
    p.step({"rule": "rewrite", "fact": len(p.goal.facts) - 1})
    return p.combine()


def constants(p: Derivation, f: Function, side: int) -> list[Expr]:
    """Guesses at a constant of strong convexity, or on the other side of smoothness."""
    t, x, y = p.variable("t"), p.variable("x", *f.node.shape), p.variable("y", *f.node.shape)
    inside = p.branch(p.goal.assuming((0 <= t).node, (t <= 1).node, (x == x).node, (y == y).node))
    form = Chord(t, x, y).bound(inside, f(x), side).form
    guesses = (coefficient(form, x, side, spectra=spectra).node for spectra in (False, True))
    return [*map(Expr, dict.fromkeys(guesses))]
