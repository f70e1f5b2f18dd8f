"""Finds the points that a goal mentions, and adds the facts that define them."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from lemmata.language.core.binding import bind, substitute
from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.language.functions.application import abstraction, differentiable_at
from lemmata.language.functions.classes import strongly_convex
from lemmata.language.functions.terms import Function
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.arrays import concat
from lemmata.symbolic.kernel.algebra.unfold import instance, ranges
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.gram import comparison
from lemmata.symbolic.kernel.rules.induction import length
from lemmata.symbolic.tactics.convexity.classes import curvatures, has_gradients, sliced, summands, terms_in, written
from lemmata.symbolic.tactics.convexity.conditions import Conditions, is_alike, order_constants
from lemmata.symbolic.tactics.convexity.roots import by_lemma
from lemmata.symbolic.tactics.forwards.chain import Chain, axiom_at

MOST_ROUNDS = 48  # each unrolls what has a fixed length by one
LONGEST_GAP = 3  # between two lengths that are related by unrolling


def speaks_of_points(fact: Node) -> bool:
    return bool(comparison(fact)) or fact.key in ("subgradient", "minimizes") or fact.op is Op.CONTAINS


def _arrays(node: Node) -> Sequence[Node]:
    return written(node) if node.shape else ()


class Definitions:
    """Adds to a chain what each term is: an unrolled recurrence, a prox, a projection or a minimiser."""

    def __init__(self, chain: Chain, conditions: Conditions, more: Sequence[Node] = ()) -> None:
        """`more` has terms that matter though the goal does not mention them."""
        self.chain, self.conditions, self.more = chain, conditions, more
        self.done, self.drawn = set[Node](), set[Node]()
        for _ in range(MOST_ROUNDS):
            before = chain.goal
            self._one_round()
            if chain.goal == before:
                break

    def terms(self) -> list[Node]:
        goal = self.chain.goal
        return terms_in([goal.claim, *self.more, *filter(speaks_of_points, goal.facts)])

    def _one_round(self) -> None:
        chain, terms = self.chain, self.terms()
        self.conditions.at_indices(chain, [term for term in terms if self._is_near(term, terms)])
        for term in terms:
            if term not in self.done and self._define(term, terms):
                self.done.add(term)
        for fact in chain.goal.facts:
            if fact not in self.drawn:
                self.drawn.add(fact)
                self._draw_from(fact)

    def _is_near(self, term: Node, terms: Sequence[Node]) -> bool:
        """An index that only an instance has brought leads to no further instance, unless it is a number."""
        if term.op not in (Op.INDEX, Op.MEMBER, Op.SUM):
            return False
        if term.op is not Op.INDEX or term.args[1].op is Op.CONST or not term.shape:
            return True
        return dimension(term.args[1]) in self._indices

    @functools.cached_property
    def _indices(self) -> set[Node]:
        return {dimension(term.args[1]) for term in self.terms() if term.op is Op.INDEX}

    def _define(self, term: Node, terms: Sequence[Node]) -> bool:
        chain = self.chain
        if term.op is Op.INDEX and not term.shape and term.args[0].op is Op.VAR:
            for fact in chain.goal.facts:
                core = unwrap(fact)
                if core.op in COMPARISONS and len(ranges(core)) == 1 and term.args[0] in walk(core.args, _arrays):
                    chain.cut(instance(core, term.args[1:]))
        if (n := length(term)) is not None and not (term.op is Op.POW and n.op is Op.CONST):
            wanted = n.op is Op.CONST or self._has_shorter(term, terms)
            return wanted and self._is_filled(n) and chain.take({"rule": "peel", "term": dump([term])})
        if (whole := sliced(term)) is not None:
            return self._part(term, whole)
        if term.key == "project":
            chain.axiom("projection", x=term.args[1], C=term.args[2])
        elif term.key == "prox":
            f, x, step = term.args[1:]
            if not any(chain.axiom("prox", f=f, x=x, t=step, mu=mu) for mu in self._convexity(f)):
                chain.axiom("argmin", f=term.args[0].args[0], C=term.args[0].args[1])
        elif term.op is Op.ARGMIN:
            chain.axiom("argmin", f=term.args[0], C=term.args[1])
        return True

    def _part(self, part: Node, whole: Node) -> bool:
        """A slice of arrays that were joined by `concat` may be one of them."""
        equations = (fact.args for fact in self.chain.goal.facts if fact.op is Op.EQ)
        for joined in (right for left, right in equations if left is whole and right.key == "concat"):
            terms = [whole, *joined.args[2:]]
            array, *pieces = names = [make(Op.VAR, *x.shape, data=f"piece·{k}") for k, x in enumerate(terms)]
            given = Expr(array) == concat(*map(Expr, pieces), axis=joined.args[1].data)
            for piece in (piece for piece in pieces if piece.shape == part.shape):
                lemma = Statement((given.node,), make(Op.EQ, substitute(part, {whole: array}), piece))
                if by_lemma(self.chain, lemma, dict(zip(names, terms, strict=True))):
                    return True
        return False

    def _convexity(self, f: Node) -> list[Node]:
        if f.op is Op.LAMBDA and not curvatures(self.chain.goal.facts, f):
            facts, calls = self.chain.goal.facts, (term for term in summands(f.body) if term.op is Op.CALL)
            own = [Expr(mu) for call in calls for mu in curvatures(facts, call.args[0])[:1] if mu is not ZERO]
            for mu in [sum(own[1:], own[0]), 0] if own else [0]:
                if self.chain.cut(strongly_convex(Function.of(f), mu).node):
                    break
        return curvatures(self.chain.goal.facts, f)

    def _is_filled(self, n: Node) -> bool:
        return n is ZERO or closes(self.chain.goal.showing(make(Op.LE, ONE, n)), {"rule": "bounds"})

    @staticmethod
    def _has_shorter(term: Node, terms: Sequence[Node]) -> bool:
        gaps = (dimension(make(Op.SUB, term.args[1], other.args[1])) for other in terms if is_alike(term, other))
        return any(gap.op is Op.CONST and 0 < gap.data <= LONGEST_GAP for gap in gaps)

    def _draw_from(self, fact: Node) -> None:
        """What a class says of its constants, and what a minimiser makes an equation."""
        chain = self.chain
        order_constants(chain, fact)
        if fact.key == "minimizes":
            y, f, over = fact.args[1:]
            if over.key != "space":
                chain.take({"rule": "unfold", "fact": chain.goal.facts.index(fact)})
            elif self.differentiable(f, y):
                chain.axiom("optimality/fermat", f=f, y=y)

    def differentiable(self, f: Node, y: Node) -> bool:
        """For a particular function, the chain rule's conditions become facts, so that its formula can be read."""
        if f.op is not Op.LAMBDA:
            return has_gradients(self.chain.goal.facts, f) or differentiable_at(f, y) in self.chain.goal.facts
        whole = differentiable_at(f, y)
        return not whole.args or (whole.op is Op.OR and self.chain.cut(whole.args[0]))

    def parts(self, f: Node, y: Node) -> tuple[Node, Node, Node] | None:
        """f as a function with a gradient at y plus another, with the other's curvature."""
        nothing = abstraction(f.shape, lambda _: 0)
        if self.differentiable(f, y):
            return f, nothing, ZERO
        if f.op is not Op.LAMBDA:
            return next(((nothing, f, mu) for mu in curvatures(self.chain.goal.facts, f)), None)

        def added(terms: Sequence[Node]) -> Node:
            total = functools.reduce(lambda a, b: make(Op.ADD, a, b), terms) if terms else ZERO
            unknown = total.op is Op.CALL and not total.data and total.args[1] is f.bound[0]
            return total.args[0] if unknown else bind(Op.LAMBDA, [], f.bound, total)

        terms = summands(f.body)
        rough = [term for term in terms if not self.differentiable(added([term]), y)]
        smooth, other = added([term for term in terms if term not in rough]), added(rough)
        self.differentiable(smooth, y)
        return next(((smooth, other, mu) for mu in self._convexity(other)), None)

    def subgradient_at(self, f: Node, y: Node) -> Node | None:
        """A new name for one."""
        chain = self.chain
        for mu in curvatures(chain.goal.facts, f):
            step, [exists] = axiom_at("subgradient/exists", f=f, y=y, mu=mu)
            if chain.take(step) and chain.take({"rule": "obtain", "fact": chain.goal.facts.index(exists)}):
                return chain.goal.facts[-1].args[1]
        return None
