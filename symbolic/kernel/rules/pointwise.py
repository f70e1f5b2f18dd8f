"""The rule `pointwise`: a comparison that is affine in some means holds if it holds for what they are means of.

An expectation is a mean over its law, and a sum is its length times the mean over its range.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from fractions import Fraction

from lemmata.language.core.binding import bind, fresh_index, instantiate, opened, rebuild
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make
from lemmata.language.core.laws import SYMMETRIC, at_index, family_of
from lemmata.language.core.node import COMPARISONS, Kind, Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS, between, last_index, new_integers, unfolded
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.binders import with_values
from lemmata.symbolic.kernel.rules.terms import meaningful

HALF = const(Fraction(1, 2))
Domain = tuple[Node, ...]  # a law, or the first and last index of a range


def domain_of(node: Node) -> Domain:
    """What the node is a mean over, or nothing."""
    if node.op is Op.EXPECTATION:
        return node.args[:1]
    if node.op is Op.SUM:
        return dimension(node.args[0]), dimension(node.args[1])
    return (ZERO, last_index(node.args[1].shape[0])) if node.op is Op.MATMUL and not node.shape else ()


def domains(claim: Node) -> list[Domain]:
    """What the claim takes means over, outer ones first."""
    found = (domain_of(node) for node in reversed([*walk([claim])]))
    return [domain for domain in dict.fromkeys(found) if domain and not any(part.loose for part in domain)]


def sampled(root: Node, domain: Domain, sample: Callable[[Node], Node], right: bool) -> Node:
    """A comparison with `sample(mean)` for each mean over the domain in which it is affine.

    Of two factors only one changes: the left one if it can, or with `right` the right one.
    """

    @functools.cache
    def change(node: Node) -> Node:
        op, args = node.op, node.args
        if domain_of(node) == domain:
            return sample(unfolded(node))
        if op in WRAPPERS:
            return node if change(args[0]) is args[0] else change(args[0])
        if op in (Op.ADD, Op.SUB, Op.NEG, Op.TRANSPOSE, Op.STACK, *COMPARISONS):
            return rebuild(node, [change(arg) for arg in args])
        if op in (Op.DIV, Op.INDEX):
            return rebuild(node, [change(args[0]), args[1]])
        if op in (Op.MUL, Op.MATMUL):
            options = ((args[0], change(args[1])), (change(args[0]), args[1]))
            return rebuild(node, next((new for new in (options if right else options[::-1]) if new != args), args))
        if op in (Op.SUM, Op.ENTRIES, Op.EXPECTATION) and any(domain_of(part) == domain for part in walk([node])):
            variables, body = opened(node)
            return node if change(body) is body else bind(op, args[:-2], variables, change(body))
        return node

    return change(root)


def pointwise(goal: Goal, step: Step) -> list[Goal]:
    """`which` is a position in the claim's `domains`. With `mirror`, a sample of a symmetric law is x and −x both.

    With `surely`, show that the law has a value, and assume of the sample what holds with probability 1.
    """
    claim, which = unwrap(goal.claim), step.get("which")
    if claim.op not in COMPARISONS or type(which) is not int or not 0 <= which < len(domains(claim)):
        raise Rejected("the claim compares no such means")
    domain, i, right = domains(claim)[which], next(new_integers([*goal.facts, claim])), bool(step.get("right"))
    if len(domain) == 2:
        lo, hi = domain
        length = dimension(make(Op.ADD, make(Op.SUB, hi, lo), ONE))
        term = sampled(claim, domain, lambda total: make(Op.MUL, length, instantiate(total, i)), right)
        filled = [*meaningful(lo, hi), make(Op.LE, lo, hi)]
        return [*map(goal.showing, filled), goal.assuming(between(lo, i, hi)).showing(term)]
    [law] = domain
    x, mirror = make(Op.VAR, *law.shape, data=i.name), step.get("mirror")
    if mirror and family_of(law) not in SYMMETRIC:
        raise Rejected("the law may not be symmetric")

    whole = law.data.family == "index"

    def at(mean: Node) -> Node:
        return at_index(mean, i) if whole else instantiate(mean, x)

    def integrand(mean: Node) -> Node:
        here = at(mean)
        return make(Op.MUL, HALF, make(Op.ADD, here, instantiate(mean, make(Op.NEG, x)))) if mirror else here

    if not step.get("surely"):
        return [goal.showing(sampled(claim, domain, integrand, right))]
    sure = goal.assuming(*_support(law, i if whole else x), *_almost_surely(goal.facts, law, x, at))
    return [*map(with_values(goal).showing, meaningful(law)), sure.showing(sampled(claim, domain, integrand, right))]


def _for_each_copy(law: Node, x: Node, of_one: Callable[[Node, Node], list[Node]]) -> list[Node]:
    k = fresh_index()
    known = of_one(law.args[1], make(Op.INDEX, x, k))
    return [bind(Op.FORALL, [ZERO, last_index(law.args[0])], [k], each) for each in known]


def _support(law: Node, x: Node) -> list[Node]:
    if law.op is Op.COPIES:
        return _for_each_copy(law, x, _support)
    if law.data.family == "index":
        i = x if x.kind is Kind.INTEGER else make(Op.FLOORDIV, x, ONE)
        weights = (make(Op.LT, ZERO, make(Op.INDEX, p, i)) for p in law.args[1:])
        return [make(Op.EQ, x, i), between(ZERO, i, last_index(law.args[0])), *weights]
    positive, below_one = make(Op.LT, ZERO, x), make(Op.LT, x, ONE)
    return {"uniform": [positive, below_one], "exponential": [positive]}.get(law.data.family, [])


def _almost_surely(facts: Sequence[Node], law: Node, x: Node, at: Callable[[Node], Node]) -> list[Node]:
    """A mean of 0s and 1s is 0, or 1, only if almost every term is. `at` puts the sample into a mean."""
    found = []
    for fact in map(unwrap, facts):
        if fact.op is Op.EQ and fact.args[1] in (ZERO, ONE) and domain_of(mean := fact.args[0]) == (law,):
            inner = body = at(mean)
            while inner.op is Op.EXPECTATION:
                inner = inner.body
            if inner.op is Op.CASES and len(inner.args) == 3 and set(inner.args[1:]) == {ZERO, ONE}:
                event = inner.args[0] if inner.args[1] is fact.args[1] else make(Op.NOT, inner.args[0])
                found.append(event if inner is body else make(Op.EQ, body, fact.args[1]))
    if law.op is Op.COPIES:
        found += _for_each_copy(law, x, lambda base, y: _almost_surely(facts, base, y, lambda m: instantiate(m, y)))
    return found
