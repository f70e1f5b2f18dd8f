"""The outer function of a composition, apart from the inner one, whose values z3 then sees as three variables."""

from __future__ import annotations

import contextlib
import functools
from dataclasses import dataclass
from functools import partial

from lemmata.language.core.binding import substitute
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node
from lemmata.language.functions.classes import convex
from lemmata.language.functions.terms import function
from lemmata.language.vocabulary.logic import implies
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.forwards.derivation import Derivation, for_all
from lemmata.symbolic.tactics.particular import facts, univariate
from lemmata.symbolic.tactics.particular.terms import plus, put, times


@dataclass(frozen=True)
class Outer:
    """A formula in s, less curvature · s² / 2, is convex. It rises if the inner term is convex, and falls if concave.

    The inner term is u and v at the ends of a chord, and w at the point between them with weight t.
    """

    formula: Expr
    s: Expr
    t: Expr
    curvature: Expr
    inner_side: int  # 1 for a convex inner term, −1 for a concave one, and 0 for an affine one
    positive: bool  # the inner term is at least 0

    def at(self, point: Expr) -> Expr:
        return put(self.formula, self.s, point)

    def mean(self, u: Expr, v: Expr) -> Expr:
        return self.t * u + (1 - self.t) * v

    def order(self, u: Expr, v: Expr, w: Expr) -> Prop:
        mean = self.mean(u, v)
        return w == mean if not self.inner_side else w <= mean if self.inner_side > 0 else mean <= w

    def spread(self, u: Expr, v: Expr, w: Expr) -> Expr:
        """The squares are built as a substitution leaves them, since that of a norm would get a name."""
        a, b, c = (Expr(substitute((self.s**2).node, {self.s.node: each.node})) for each in (u, v, w))
        return self.mean(a, b) - c

    def jensen(self, p: Derivation) -> Node:
        """Add the inequality along a chord, for all u, v and w in that order."""
        u, v, w = (p.variable(name) for name in "uvw")
        premise = functools.reduce(Prop.__and__, (0 <= a for a in (u, v, w) if self.positive), self.order(u, v, w))
        below = plus(self.at(w), times(self.curvature, self.spread(u, v, w) / 2)) <= self.mean(self.at(u), self.at(v))
        method = self._by_facts if mentions_functions([self.formula.node]) else self._by_tangents
        return p.have(for_all([u, v, w], implies(premise, below)), method)

    def _by_tangents(self, p: Derivation) -> Step:
        tangents = univariate.tangents(p, self.formula, self.s, self.curvature, positive=self.positive)
        u, v, w = p.introduce()
        rate = put(univariate.slope(self.formula, self.s), self.s, w) - times(self.curvature, w)
        ordered = (times(self.inner_side or 1, rate), self.order(u, v, w).node)
        return p.combine((self.t, p.at(tangents, w, u)), (1 - self.t, p.at(tangents, w, v)), ordered)

    def _by_facts(self, p: Derivation) -> Step:
        chords = p.have(convex(function(self.s, self.formula)), Derivation.search)
        u, v, w = p.introduce()
        rising = p.have(self.at(w) <= self.at(self.mean(u, v)), partial(_by_monotonicity, w, self.mean(u, v)))
        return p.combine((1, p.at(chords, self.t, u, v)), (1, rising))


def _by_monotonicity(a: Expr, b: Expr, p: Derivation) -> Step:
    """Compares a function's values at two numbers, where the facts say so of its values or of its derivative."""
    known = facts.instances(p, facts.universals(p), [a, b])
    for member in facts.memberships(p, "convex"):
        with contextlib.suppress(Rejected):
            known += p.use("convex/tangent", Derivation.plainly, f=member.f, mu=0, x=b, y=a)
    p.step({"rule": "either", "that": dump([(a == b).node])}, {p.claim: _by_equality})
    return p.z3(*known)


def _by_equality(p: Derivation) -> Step:
    """z3 does not know that a function has equal values at equal numbers."""
    p.step({"rule": "rewrite", "fact": len(p.goal.facts) - 1})
    return p.combine()
