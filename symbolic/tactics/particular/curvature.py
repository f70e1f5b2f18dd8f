"""Bounds how far a term is below or above its chords, by the rules that compose convex functions.

A bound is a quadratic form in the direction, which is compared with the claim's constant only at the end. That keeps
‖A d‖² whole, so the constant may be written with any norm or eigenvalue of A.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO
from lemmata.language.core.expr import Expr, Like, Prop, expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.classes import convex, smooth_above, square
from lemmata.language.functions.terms import Function
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import exp, log, minimum, relu
from lemmata.symbolic.kernel.algebra.unfold import count, listed, primitive, unfolded
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.library.topics.functions import log_sum_exp
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.forwards.derivation import Derivation, Method, first, require
from lemmata.symbolic.tactics.particular import facts, univariate
from lemmata.symbolic.tactics.particular.constants import at_every_direction, coefficient
from lemmata.symbolic.tactics.particular.outer import Outer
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

    def claim(self, e: Expr, side: int, form: Expr) -> Prop:
        u, v, w = self.ends(e)
        raised, chord = plus(w, times(self.weight, self.along(form))), self.t * u + (1 - self.t) * v
        return raised <= chord if side > 0 else chord <= raised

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
        if (part := linear_part(inner, self.x)) is None:
            raise Rejected("the argument is not affine")
        return part

    def of_a_member(self, known: facts.Membership, inner: Expr, sign: int = 1) -> Bound:
        """The function of a class, at an affine argument."""

        def method(p: Derivation) -> Step:
            ends = self.at_affine(p, inner)
            return p.combine((1, p.at(known.node, self.t, *ends)))

        return Bound(times(times(sign, known.constant), square(self.linear(inner))), method)

    def by_facts(self, p: Derivation, e: Expr, side: int) -> Bound:
        """The term, or its negative, is a value of a function whose class is known."""
        facts.open_classes(p := p.branch(), e.node)
        arguments = [self.x, *([Expr(e.node.args[1])] if e.node.op is Op.CALL else [])]
        pairs = itertools.product(facts.memberships(p, *facts.CHORDS), arguments)
        matching = [(k, a) for k, a in pairs if k.f(a).node is (e if k.side == side else -e).node]
        known, inner = require(matching)[0]
        bound = self.of_a_member(known, inner, known.side * side)

        def method(p: Derivation) -> Step:
            facts.open_classes(p, e.node)
            return p.by(bound.method)

        return Bound(bound.form, method)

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
        """The exponents are affine, or for convexity convex."""
        f, sums = log_sum_exp(exponents.shape[0]), self.ends(total(exp(exponents)))
        member = facts.Membership.of((convex(f) if side > 0 else smooth_above(f, 1)).node)
        require("log-sum-exp" in p.attempt.library)
        if linear_part(exponents, self.x) is not None or side < 0:
            bound = self.of_a_member(member, exponents)
        else:
            bound = self.of_convex_exponents(p, member, exponents)

        def method(p: Derivation) -> Step:
            p.rewritten(self.ends(Expr(e.node.args[0])), sums).use("log-sum-exp", n=exponents.shape[0])
            return p.by(bound.method)

        return Bound(bound.form, method)

    def of_convex_exponents(self, p: Derivation, member: facts.Membership, exponents: Expr) -> Bound:
        u, v, w = self.ends(exponents)
        smaller, larger = total(exp(w)), total(exp(self.t * u + (1 - self.t) * v))
        inside, i = p.within(*primitive(smaller.node).unbound)
        terms = [*map(Expr, listed(exponents.node))] or [Expr(unfolded(exponents[Expr(i)].node))]
        bounds = [replace(self, known={}).flat(inside, term, 1) for term in terms]

        def by_terms(p: Derivation) -> Step:
            p.term_by_term(primitive(smaller.node))
            return p.z3(*(self.have(p, term, 1, bound) for term, bound in zip(terms, bounds, strict=True)))

        def method(p: Derivation) -> Step:
            premises = [Prop(p.have(smaller <= larger, by_terms)), Prop(p.have(0 < smaller))]
            rising = p.have(log(smaller) <= log(larger), lambda p: p.abstractly([smaller, larger], *premises))
            return p.combine((1, rising), (1, p.at(member.node, self.t, u, v)))

        return Bound(expr(0), method)

    def composed(self, p: Derivation, s: Expr, outer: Expr, inner: Expr, side: int) -> Bound:
        """A function of one scalar. Its curvature counts if that is affine, or the norm of what is affine."""
        argument = linear_part(Expr(inner.node.args[1]) if inner.node.key == "norm" else inner, self.x)
        affine, unknown = linear_part(inner, self.x) is not None, mentions_functions([outer.node])
        require(not (unknown and affine))
        formula, positive = times(side, outer), not affine and p.sign(inner) > 0
        c = expr(0) if unknown else univariate.lower_bound(formula, s, 2, positive=positive)
        if argument is None:
            require(p.sign(c) > 0)
            c, argument = expr(0), expr(0)
        inner_side, flat = (0, None) if affine else first(partial(self.sided, p, inner, k) for k in (1, -1))
        rule = Outer(formula, s, self.t, c, inner_side, positive)
        rule.jensen(p.branch())

        def method(p: Derivation) -> Step:
            jensen, ends = rule.jensen(p), self.ends(inner)
            p.have(rule.order(*ends), flat.method if flat else Derivation.identity)
            if c.node is ZERO:
                return p.combine((1, p.at(jensen, *ends)))
            squares = p.have(2 * self.weight * self.along(square(argument)) == rule.spread(*ends), Derivation.z3)
            return p.combine((1, p.at(jensen, *ends)), (c / 2, squares))

        return Bound(times(times(side, c), square(argument)), method)

    def sided(self, p: Derivation, e: Expr, side: int) -> tuple[int, Bound]:
        return side, self.flat(p, e, side)


def constants(p: Derivation, f: Function, side: int) -> list[Expr]:
    """Guesses at a constant of strong convexity, or on the other side of smoothness."""
    t, x, y = p.variable("t"), p.variable("x", *f.node.shape), p.variable("y", *f.node.shape)
    inside = p.branch(p.goal.assuming((0 <= t).node, (t <= 1).node, (x == x).node, (y == y).node))  # to take the names
    form = Chord(t, x, y).bound(inside, f(x), side).form
    guesses = (coefficient(form, x, side, spectra=spectra).node for spectra in (False, True))
    return [*map(Expr, dict.fromkeys(guesses))]
