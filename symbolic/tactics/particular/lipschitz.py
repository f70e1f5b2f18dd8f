"""Bounds how much a term changes between two points, by the rules that compose Lipschitz functions."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from lemmata.language.core.binding import instantiate
from lemmata.language.core.expr import Expr, Prop, expr
from lemmata.language.core.node import Node, Op, bare, walk
from lemmata.language.functions.classes import length, lipschitz_continuous
from lemmata.language.functions.terms import Function, function, is_set
from lemmata.language.vocabulary.arrays import total
from lemmata.language.vocabulary.entrywise import exp, maximum
from lemmata.language.vocabulary.matrices import norm, sigma_max
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS, count, primitive
from lemmata.symbolic.kernel.goals import Rejected, Step
from lemmata.symbolic.tactics.convexity.classes import mentions_functions
from lemmata.symbolic.tactics.forwards.derivation import Derivation, Method, first, require
from lemmata.symbolic.tactics.particular import facts, univariate
from lemmata.symbolic.tactics.particular.constants import at_every_direction
from lemmata.symbolic.tactics.particular.curvature import Bound, Rule, below_largest
from lemmata.symbolic.tactics.particular.terms import (
    compositions,
    exponents_of,
    in_scalars,
    leading,
    mentions,
    over,
    put,
    scaled,
    times,
)


@dataclass
class Change:
    """Terms are written in x, and compared with their values at y."""

    x: Expr
    y: Expr

    def ends(self, e: Expr) -> tuple[Expr, Expr]:
        return e, put(e, self.x, self.y)

    def of(self, e: Expr) -> Expr:
        return e - put(e, self.x, self.y)

    def along(self, form: Expr) -> Expr:
        return put(form, self.x, self.x - self.y)

    def claim(self, e: Expr, form: Expr) -> Prop:
        return length(self.of(e)) <= self.along(form)

    def have(self, p: Derivation, e: Expr, bound: Bound) -> Node:
        return p.have(self.claim(e, bound.form), bound.method)

    def shows(self, p: Derivation, e: Expr, constant: Expr) -> Step:
        bound = self.bound(p, e)
        ordered = at_every_direction(p, bound.form <= constant * length(self.x), self.x, self.x - self.y)
        return p.combine((1, ordered), (1, self.have(p, e, bound)))

    def bound(self, p: Derivation, e: Expr) -> Bound:
        return first(self.rules(p, e))

    def rules(self, p: Derivation, e: Expr) -> Iterator[Rule]:
        node, x = bare(e.node), self.x
        moving = [Expr(arg) for arg in node.args if mentions(arg, x.node)]
        if (polynomial := leading(node, x.node)) and polynomial.degree < 2:
            yield lambda: Bound(length(polynomial.part) if polynomial.degree else expr(0), Derivation.combine)
            return
        if node.op is Op.CALL or node.key in ("prox", "project"):
            yield partial(self.by_facts, p, node)
            return
        s = p.variable("s", *node.shape)
        formulas = [partial(self.composed, p, e, s, *pair) for pair in compositions(e, x, s) if e.ndim < 2]
        if node.op is Op.MAXIMUM:
            yield from formulas
        if node.op in (Op.ADD, Op.SUB) and not moving[1:] and moving[0].ndim == e.ndim:
            yield partial(self.through, p, moving[0], expr(1), Derivation.combine, e)
        elif node.op in (Op.ADD, Op.SUB, Op.MAXIMUM) and not e.ndim:
            yield partial(self.of_two, p, node)
        elif node.op in (Op.ADD, Op.SUB) and all(part.ndim == 1 for part in moving):
            yield partial(self.triangle, p, node)
        elif multiple := scaled(e, x):
            c, rest = multiple
            yield partial(self.through, p, rest, abs(c), lambda p: p.abstractly(self.ends(rest)), e)
        elif node.op is Op.MATMUL and not moving[1:] and moving[0].ndim == 1:
            yield partial(self.product, p, node, moving[0])
        elif node.key == "norm":
            yield partial(self.through, p, moving[-1], expr(1), partial(self.reverse_triangle, moving[-1]), e)
        elif node.key == "max_norm" or (node.shape and node.op in WRAPPERS):
            yield partial(self.respelt, p, e, Expr(node.args[0]))
        elif not e.ndim and (plain := in_scalars(e, x)).node is not node:
            yield partial(self.respelt, p, e, plain)
            return
        elif node.op in (Op.SUM, Op.MAX) and not e.ndim:
            yield partial(self.over_a_range, p, node)
        elif (exponents := exponents_of(e)) is not None:
            yield partial(self.through, p, exponents, expr(1), partial(self.of_log_sum_exp, e, exponents), e)
        yield from formulas if node.op is not Op.MAXIMUM else ()

    def respelt(self, p: Derivation, e: Expr, plain: Expr) -> Bound:
        bound = self.bound(p, plain)
        return Bound(bound.form, lambda p: p.rewritten(self.ends(e), self.ends(plain)).by(bound.method))

    def through(self, p: Derivation, inner: Expr, factor: Expr, method: Method, e: Expr) -> Bound:
        """The method shows that e changes by at most the factor times what the inner term does."""
        bound = self.bound(p, inner)

        def combined(p: Derivation) -> Step:
            if factor.node.op is not Op.CONST:
                p.plain([p.have(0 <= factor, Derivation.plainly, _by_classes)])
            outer = p.have(length(self.of(e)) <= times(factor, length(self.of(inner))), method)
            return p.combine((1, outer), (factor, self.have(p, inner, bound)))

        return Bound(times(factor, bound.form), combined)

    def of_two(self, p: Derivation, node: Node) -> Bound:
        parts = [(e, self.bound(p, e)) for e in map(Expr, node.args)]
        a, b = (bound.form for _, bound in parts)

        def method(p: Derivation) -> Step:
            terms = [term for e, bound in parts for term in (*self.ends(e), self.along(bound.form))]
            return p.abstractly(terms, *(Prop(self.have(p, *part)) for part in parts))

        return Bound(a + b if node.op is not Op.MAXIMUM else a if a.node is b.node else maximum(a, b), method)

    def triangle(self, p: Derivation, node: Node) -> Bound:
        parts = [
            (e, self.bound(p, e))
            for e in (Expr(node.args[0]), times(1 if node.op is Op.ADD else -1, Expr(node.args[1])))
        ]

        def method(p: Derivation) -> Step:
            sides = p.use("triangle", u=self.of(parts[0][0]), v=self.of(parts[1][0]))[0]
            return p.combine((1, sides), *((1, self.have(p, *part)) for part in parts))

        return Bound(parts[0][1].form + parts[1][1].form, method)

    def reverse_triangle(self, inner: Expr, p: Derivation) -> Step:
        u, v = self.ends(inner)
        return p.combine((1, p.use("norms/difference", u=u, v=v)[0]))

    def product(self, p: Derivation, node: Node, inner: Expr) -> Bound:
        on_the_left = node.args[1] is inner.node
        other, change = Expr(node.args[not on_the_left]), self.of(inner)
        name = "cauchy-schwarz" if other.ndim == 1 else f"singular-values/{'vector' if on_the_left else 'covector'}"

        def method(p: Derivation) -> Step:
            return p.combine((1, p.use(name, u=other, A=other, v=change, w=change)[0]))

        return self.through(p, inner, norm(other) if other.ndim == 1 else sigma_max(other), method, Expr(node))

    def over_a_range(self, p: Derivation, node: Node) -> Bound:
        inside, i = p.within(*node.unbound)
        term = Expr(instantiate(node, i))
        bound = self.bound(inside, term)
        form = over(node, i, bound.form) if node.op is Op.SUM or mentions(bound.form.node, i) else bound.form
        ends, terms, limit = self.ends(Expr(node)), self.ends(term), self.along(form)

        def rises(k: int, p: Derivation) -> Step:
            """By how much the value at one end exceeds that at the other."""
            each = terms[k] - terms[1 - k] <= self.along(bound.form)

            def at_one_index(p: Derivation) -> Step:
                return p.abstractly([*terms, self.along(bound.form)], Prop(self.have(p, term, bound)))

            if node.op is Op.SUM:
                p.term_by_term(node)
                return p.combine((Expr(count(node)), p.have(each, at_one_index)))
            p.derived |= {fact for fact in p.attained(ends[k]) if not fact.static}
            below = [(terms[1 - k], ends[1 - k]), *([(self.along(bound.form), limit)] * (form is not bound.form))]
            known = [p.have(each, at_one_index), *(p.have(a <= b, partial(below_largest, b)) for a, b in below)]
            return p.combine((1, (ends[k] == terms[k]).node), *((1, fact) for fact in known))

        def method(p: Derivation) -> Step:
            both = [Prop(p.have(ends[k] - ends[1 - k] <= limit, partial(rises, k))) for k in (0, 1)]
            return p.abstractly([*ends, limit], *both)

        return Bound(form, method)

    def by_facts(self, p: Derivation, node: Node) -> Bound:
        """A function or a gradient whose class is known, a projection or a proximal point."""
        operands = node.args[:0:-1] if node.key == "project" else node.args[1:] if node.key else node.args
        f, inner = Function.of(operands[0]), Expr(operands[1])
        u, v = self.ends(inner)

        def known(p: Derivation) -> tuple[Expr, Node]:
            facts.open_classes(p, node)
            if node.key == "prox":
                return expr(1), p.use("prox/nonexpansive", f=f, t=Expr(operands[2]), x=u, y=v)[0]
            if is_set(f.node):
                return expr(1), p.use("projection/nonexpansive", C=f, x=u, y=v)[0]
            for member in facts.memberships(p, "lipschitz_continuous", "smooth"):
                if member.node.key == "smooth" and member.f.node is f.node and node.data == 1:
                    return member.constant, p.use("smooth/gradient", f=f, L=member.constant, x=u, y=v)[0]
                if member.node.key != "smooth" and member.f(inner).node is node:
                    return member.constant, p.at(member.node, u, v)
            raise Rejected("no class is known")

        return self.through(p, inner, known(p.branch())[0], lambda p: p.combine((1, known(p)[1])), Expr(node))

    def of_log_sum_exp(self, e: Expr, exponents: Expr, p: Derivation) -> Step:
        p.rewritten(self.ends(Expr(e.node.args[0])), self.ends(total(exp(exponents))))
        fact = p.use("log-sum-exp/lipschitz", n=exponents.shape[0])[0]
        return p.combine((1, p.at(fact, *self.ends(exponents))))

    def composed(self, p: Derivation, e: Expr, s: Expr, outer: Expr, inner: Expr) -> Bound:
        """A formula in one scalar, or one that is applied to each entry of a vector."""
        scalar, (inside, i) = p.variable("r"), p.within(expr(0).node, (s.shape[0] - 1).node if s.ndim else expr(0).node)
        formula = put(in_scalars(outer[Expr(i)], s), s[Expr(i)], scalar) if s.ndim else put(outer, s, scalar)
        require(not mentions_functions([formula.node]) and not mentions(formula.node, s.node))
        constant = univariate.steepest(formula, scalar)
        require(not mentions(constant.node, i))
        member = lipschitz_continuous(function(scalar, formula), constant)
        is_member = partial(univariate.is_lipschitz, formula, scalar)
        require(inside.shows(member, is_member))

        def of_scalars(p: Derivation) -> Step:
            return p.combine((1, p.at(p.have(member, is_member), *self.ends(inner))))

        def by_entries(u: Expr, v: Expr, p: Derivation) -> Step:
            p.term_by_term(primitive((norm(u - v) ** 2).node))
            return p.z3(p.at(p.have(member, is_member), u[Expr(i)], v[Expr(i)]))

        def by_squares(p: Derivation) -> Step:
            u, v = p.introduce()
            squares = norm(put(outer, s, u) - put(outer, s, v)) ** 2 <= constant**2 * norm(u - v) ** 2
            return p.z3(p.have(squares, partial(by_entries, u, v)))

        def of_vectors(p: Derivation) -> Step:
            return p.combine(
                (1, p.at(p.have(lipschitz_continuous(function(s, outer), constant), by_squares), *self.ends(inner)))
            )

        return self.through(p, inner, constant, of_vectors if s.ndim else of_scalars, e)


def _by_classes(p: Derivation) -> Step:
    for i in (node for node in walk([p.claim]) if node.op is Op.SIZE and node.data.min is None):
        facts.at_index(p, i)
    facts.signs_of_constants(p)
    return p.plainly()
