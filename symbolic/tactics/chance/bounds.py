"""Proposes inequalities of means that hold sample by sample: those of Markov and Jensen, and the union bound."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lemmata.language.calculus import by_chain_rule
from lemmata.language.core.binding import bind, instantiate, opened, substitute
from lemmata.language.core.construct import ZERO, all_of, dimension, make
from lemmata.language.core.expr import Expr, Prop, expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, bare, is_unknown_function, unwrap, walk
from lemmata.language.functions.application import called, inner
from lemmata.language.functions.classes import square
from lemmata.language.printing.laws import event_of
from lemmata.language.vocabulary.folds import Sum, cases, entries
from lemmata.language.vocabulary.logic import forall
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.kernel.algebra.unfold import outermost, primitive, spelt
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.tactics.attempt import Search
from lemmata.symbolic.tactics.chance.normal import NormalForms, by_scalars
from lemmata.symbolic.tactics.chance.pointwise import sampling
from lemmata.symbolic.tactics.chance.terms import (
    Integrand,
    has_mean,
    inequality,
    means_in,
    negated,
    new_sizes,
    sure_facts,
)
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.hints import mean_squares
from lemmata.symbolic.tactics.inequalities import squared

RESOURCES = 300_000  # for z3
MOST_EVENTS = 3  # whose intersections are all listed
MOST_POINTS = 2  # at which a function is expanded


class Bound(NamedTuple):
    """The mean of the integrand's body is not negative. `leaf` proves that of one sample."""

    integrand: Integrand
    leaf: Search

    def add_to(self, chain: Chain) -> bool:
        that = (0 <= self.integrand.mean(Expr(self.integrand.body))).node
        return chain.cut(that, sampling(self.integrand.laws, chain.side, self.leaf))


Events = tuple[Node, Node, Callable[[Node], Node]]  # the first and last index, and the event at each
Proposal = Callable[[Chain], bool]  # it adds facts, and says whether it could


def indicator(event: Node) -> Expr:
    return cases((Prop(event), 1), otherwise=0)


def _each(*bounds: Bound) -> Proposal:
    return lambda chain: bool(sum(bound.add_to(chain) for bound in bounds))


def _of(integrand: Integrand, gap: Expr, leaf: Search = by_scalars) -> Bound:
    return Bound(integrand._replace(body=gap.node), leaf)


def _probabilities(roots: Sequence[Node]) -> list[Integrand]:
    """Each with its event as the body."""
    integrands = map(Integrand.of, means_in(roots))
    return [each._replace(body=event) for each in integrands if (event := event_of(each.body))]


def markov(goal: Goal, prover: NormalForms) -> Iterator[Proposal]:
    """An event u ≥ t has an indicator below u / t, its square and its fourth power, and below Cantelli's parabola."""
    for each in _probabilities([goal.claim]):
        for event in (each.body, negated(each.body)):
            if not (sides := inequality(event)):
                continue
            (t, u), hit = sides, indicator(event)
            if not each.is_random(t.node):
                gaps = [squared(u.node) - t**2 * hit, u - t * hit, squared(u.node) ** 2 - t**4 * hit]
                yield from (_each(_of(each, gap)) for gap in gaps)
            if bare(u.node).key not in ("abs", "norm") and bare(t.node).key not in ("abs", "norm"):
                margin = each.mean(t - u)
                spread = each.mean((u - t + margin) ** 2)
                parabola = (margin * (u - t + margin) + spread) ** 2 - (margin**2 + spread) ** 2 * hit
                yield functools.partial(_cantelli, margin, _of(each, parabola, _abstractly), prover)


def _cantelli(margin: Expr, bound: Bound, prover: NormalForms, chain: Chain) -> bool:
    return chain.cut((0 <= margin).node, prover) and bound.add_to(chain)


def _abstractly(goal: Goal) -> Step | None:
    """Without multiplying out the means, which are only numbers here."""
    step = {"rule": "arithmetic", "relaxed": True, "z3": RESOURCES}
    return step if closes(goal, step) else None


def intersections(goal: Goal, prover: NormalForms) -> Iterator[Proposal]:
    """Every intersection of the events and their complements has a probability, which is 0 if it is empty."""
    listed = _probabilities([goal.claim, *goal.facts])
    for widest in sorted(listed, key=lambda each: -len(each.laws))[: bool(_probabilities([goal.claim]))]:
        own = dict(zip(widest.laws, widest.variables, strict=True))
        moved = (_moved(each, own) for each in listed if set(each.laws) <= set(own))
        events = [*dict.fromkeys(part for event in moved for part in _simple_events(event))][:MOST_EVENTS]
        cells = (all_of(signed) for signed in itertools.product(*((event, negated(event)) for event in events)))
        yield _each(*(_of(widest, sign * indicator(cell)) for cell in cells for sign in (1, -1)))


def _moved(integrand: Integrand, variables: dict[Node, Node]) -> Node:
    pairs = zip(integrand.laws, integrand.variables, strict=True)
    return substitute(integrand.body, {x: variables[law] for law, x in pairs})


def _simple_events(event: Node) -> list[Node]:
    core = bare(event)
    return [x for part in core.args for x in _simple_events(part)] if core.op in (Op.AND, Op.OR, Op.NOT) else [event]


def union(goal: Goal, prover: NormalForms) -> Iterator[Proposal]:
    """An event that says that one of a range of events happens."""
    for each in _probabilities([goal.claim]):
        for event in (each.body, negated(each.body)):
            if found := one_of(event):
                lo, hi, member = found
                count = Sum(Expr(lo), Expr(hi), lambda i, member=member: indicator(member(i.node)))  # type: ignore[misc]
                yield _each(_of(each, count - indicator(event), functools.partial(by_union, prover)))


def one_of(event: Node) -> Events | None:
    core = unwrap(event)
    if core.op is Op.NOT and (every := unwrap(core.args[0])).op is Op.FORALL:
        return every.args[0], every.args[1], lambda i: negated(instantiate(every, i))
    if (sides := inequality(event)) and (largest := primitive(sides[1].node)).op is Op.MAX:
        op = core.op if core.op is not Op.NOT else Op.LT if unwrap(core.args[0]).op is Op.LE else Op.LE
        return largest.args[0], largest.args[1], lambda i: make(op, sides[0].node, instantiate(largest, i))
    return None


def by_union(prover: NormalForms, goal: Goal) -> Step | None:
    """The claim is that a sum of indicators is at least one more indicator. It is at least each of its terms."""
    count, hit = unwrap(goal.claim).args[1].args
    lo, hi = map(Expr, count.args[:2])
    terms = entries(hi - lo + 1, lambda k: Expr(instantiate(count, dimension((k + lo).node)))).node
    chain = Chain(goal, prover.side)
    axiom = {"rule": "standard", "standard": "monotone-sums", "terms": dump([terms.shape[0], terms])}
    if not chain.cut(make(Op.LE, ZERO, count)) or not chain.take(axiom):
        return None
    each = chain.as_read(forall(lo, hi, lambda i: Expr(instantiate(count, i.node)) <= Expr(count)).node)
    shifted = chain.goal.facts[len(goal.facts) :]

    def at_one(left: Goal) -> Step | None:
        one = Chain(left, prover.side)
        one.take({"rule": "introduce"})
        [i] = new_sizes(one.goal.claim, each)
        above = make(Op.LE, make(Op.INDEX, terms, dimension((Expr(i) - lo).node)), count)
        return one.closed(by_scalars(one.goal, above)) if one.cut(above, lambda g: by_scalars(g, *shifted)) else None

    def case(left: Goal) -> Step | None:
        return by_scalars(left, *left.facts[len(goal.facts) :])

    if not chain.cut(each, at_one):
        return None
    if outermost(spelt(goal.claim), Op.MAX):
        return chain.ended({"rule": "attained", "which": 0}, case)
    return chain.ended({"rule": "either", "that": dump([hit.args[0]])}, case, case)


def supports(goal: Goal, prover: NormalForms) -> Iterator[Proposal]:
    """A term that is surely not negative has such a mean, and so has the product of two."""
    gaps: dict[tuple[Node, ...], tuple[Integrand, list[Expr]]] = {}
    for each in sure_facts(goal.facts):
        first, found = gaps.setdefault(each.laws, (each, []))
        if sides := inequality(_moved(each, dict(zip(first.laws, first.variables, strict=True)))):
            small, large = sides
            found.append(large - small)
            if bare(small.node).key in ("abs", "norm"):
                found.append(large**2 - squared(small.node))
    bounds = []
    for integrand, found in gaps.values():
        products = [a * b for a, b in itertools.combinations(found, 2)]
        bounds += [_of(integrand, gap) for gap in [*found, *products][:6]]
    squares = [(0 <= Expr(each)).node for each in mean_squares([*means_in([goal.claim, *goal.facts])])]
    for mean in (each for each in means_in([goal.claim]) if not each.shape):
        integrand = Integrand.of(mean)
        squares.append((0 <= integrand.mean((Expr(integrand.body) - Expr(mean)) ** 2)).node)
    if bounds or squares:
        yield lambda chain: bool(_each(*bounds)(chain) + sum(chain.cut(each, by_scalars) for each in squares))


def jensen(goal: Goal, prover: NormalForms) -> Iterator[Proposal]:
    """Where the claim has the means of u and of F(u), the tangent of F at the first lies to one side of F."""
    means = means_in([goal.claim, *filter(has_mean, goal.facts)])
    for mean in (each for each in means if not each.shape):
        outer, beside = Integrand.of(mean), means if mean not in (own := means_in([goal.claim])) else own
        for u in (part for part in outer.parts()[1:] if part.kind.is_number):
            s = make(Op.VAR, *u.shape, data="argument′")
            centre, formula = outer.mean(Expr(u)), substitute(outer.body, {u: s})
            direct = bare(formula).op in (Op.LOG, Op.EXP) and bare(formula).args[0] is s and mean in own
            if (direct or centre.node in beside) and not outer.is_random(formula):
                yield from _tangents(outer, Expr(u), centre, Expr(formula), s, prover)


def _tangents(outer: Integrand, u: Expr, at: Expr, formula: Expr, s: Node, prover: NormalForms) -> Iterator[Proposal]:
    body, core = Expr(outer.body), bare(formula.node)
    if core.op is Op.CALL and core.args[1] is s and not core.data:
        yield functools.partial(_subgradient, outer, core.args[0], u, at, prover)
    elif core.key == "norm" and core.args[1] is s:
        yield _each(_of(outer, norm(at) * body - inner(at, u), prover.side))
    else:
        slope = Expr(substitute(by_chain_rule(formula.node, s)[0], {s: at.node}))
        gap = body - Expr(substitute(formula.node, {s: at.node})) - inner(slope, u - at)
        yield from (functools.partial(_tangent, _of(outer, each, prover.side), at, prover) for each in (gap, -gap))


def _tangent(bound: Bound, at: Expr, prover: NormalForms, chain: Chain) -> bool:
    """The mean's own sign is needed where F is a logarithm or a reciprocal."""
    for sign in () if at.ndim else (0 < at, 0 <= at):
        if chain.cut(sign.node, sampling(bound.integrand.laws, chain.side, by_scalars)):
            break
    return bound._replace(leaf=lambda goal: _abstractly(goal) or bound.leaf(goal)).add_to(chain)


def _subgradient(outer: Integrand, f: Node, u: Expr, at: Expr, prover: NormalForms, chain: Chain) -> bool:
    for mu in _constants(chain.goal, f, "convex", "strongly_convex")[:1]:
        if chain.axiom("subgradient/exists", f=f, mu=mu, y=at.node):
            exists = [k for k, fact in enumerate(chain.goal.facts) if fact.key == "exists"][-1]
            chain.take({"rule": "obtain", "fact": exists})
            g = Expr(next(fact for fact in reversed(chain.goal.facts) if fact.key == "subgradient").args[1])
            model = Expr(called(f, at.node)) + inner(g, u - at) + Expr(mu) * square(u - at) / 2
            leaf = functools.partial(_by_axiom, prover, "subgradient/strong", f, {"mu": mu, "y": at.node, "g": g.node})
            return _of(outer, Expr(outer.body) - model, leaf).add_to(chain)
    return False


def _constants(goal: Goal, f: Node, *keys: str) -> list[Node]:
    return [fact.args[2] if fact.args[2:] else ZERO for fact in goal.facts if fact.key in keys and fact.args[1] is f]


def _by_axiom(prover: NormalForms, name: str, f: Node, terms: dict[str, Node], goal: Goal) -> Step | None:
    """At each argument of a function in the claim, but the one that is given as y."""
    chain = Chain(goal, prover.side)
    points = (node.args[1] for node in walk([goal.claim]) if node.op is Op.CALL and not node.args[1].loose)
    for x in dict.fromkeys(point for point in points if point is not terms["y"] and point.shape == f.shape):
        chain.axiom(name, f=f, x=x, **terms)
    return chain.closed(by_scalars(chain.goal, *chain.goal.facts[len(goal.facts) :]))


def descent(goal: Goal, prover: NormalForms) -> Iterator[Proposal]:
    """A smooth function lies below its quadratic model at a fixed point, and a convex one above its tangent."""
    for mean in (each for each in means_in([goal.claim]) if not each.shape):
        integrand = Integrand.of(mean)
        calls = [node for node in walk([integrand.body]) if node.op is Op.CALL and not node.data and not node.shape]
        for u in dict.fromkeys(call.args[1] for call in calls if integrand.is_random(call.args[1])):
            if u.loose <= integrand.body.loose:
                everywhere = (n for n in walk([u, goal.claim]) if n.op is Op.CALL and not n.args[1].loose)
                points = [*dict.fromkeys(n.args[1] for n in everywhere if n.args[1].shape == u.shape)]
                for x, fact in itertools.product(points[:MOST_POINTS], goal.facts):
                    yield from _models(integrand, Expr(u), Expr(x), fact, prover)


def _models(integrand: Integrand, u: Expr, x: Expr, fact: Node, prover: NormalForms) -> Iterator[Proposal]:
    stated = fact.body if fact.op is Op.FORALL else fact
    if stated.key not in ("smooth", "convex", "strongly_convex"):
        return
    sign, constant = 1 if stated.key == "smooth" else -1, Expr(stated.args[2]) if stated.args[2:] else expr(0)

    def gap(f: Node) -> Expr:
        model = Expr(called(f, x.node)) + inner(Expr(called(f, x.node, order=1)), u - x) + constant * square(u - x) / 2
        return sign * (model - Expr(called(f, u.node)))

    if stated is fact and stated.args[1].shape == u.node.shape:
        f, terms = stated.args[1], {"L" if sign > 0 else "mu": constant.node, "y": x.node}
        leaf = functools.partial(_by_axiom, prover, "smooth/tangent" if sign > 0 else "convex/tangent", f, terms)
        bound = _of(integrand, gap(f), leaf)
        yield lambda chain: (sign < 0 or chain.axiom("smooth/differentiable", f=f, **terms)) and bound.add_to(chain)
    elif stated is not fact and is_unknown_function(stated.args[1]) and not constant.node.loose:
        [i], member = opened(fact)
        total = Expr(bind(Op.SUM, fact.args[:2], [i], gap(member.args[1]).node))
        yield _each(_of(integrand, total, prover.side))


PROPOSERS = (descent, jensen, union, markov, intersections, supports)
