"""Chernoff's method: an indicator lies below an exponential, whose mean is a product over independent terms."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Iterator
from typing import NamedTuple

from lemmata.language.chain_rule import zeros_like
from lemmata.language.core.binding import bind, fresh_index, fresh_value, instantiate, substitute
from lemmata.language.core.construct import ZERO, dimension, make
from lemmata.language.core.expr import Expr, expr
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, bare, unwrap, walk
from lemmata.language.printing.laws import event_of
from lemmata.language.vocabulary.entrywise import exp, log
from lemmata.symbolic.kernel.algebra.moments import by_copies
from lemmata.symbolic.kernel.algebra.powers import Poly, added, in_order, is_indicator, less, split, written
from lemmata.symbolic.kernel.algebra.unfold import ranges
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.rules.means import Normaliser, plain
from lemmata.symbolic.tactics.attempt import Search
from lemmata.symbolic.tactics.chance.bounds import Events, indicator, one_of, union
from lemmata.symbolic.tactics.chance.normal import NormalForms, by_scalars
from lemmata.symbolic.tactics.chance.pointwise import sampling
from lemmata.symbolic.tactics.chance.terms import Integrand, has_mean, inequality, negated, new_sizes, sure_facts
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.inequalities import by_z3


def by_chernoff(goal: Goal, prover: NormalForms) -> Step | None:
    """For a bound on a probability, or on the mean of an exponential, from above; or on the complement from below."""
    if not (sides := inequality(goal.claim)):
        return None
    if (integrand := Integrand.of(bare(sides[0].node))).laws and (power := bare(integrand.body)).op is Op.EXP:
        chain = prover.chain(goal)
        return chain.closed(prover.side(chain.goal)) if _add(chain, *sides, integrand, power.args[0], prover) else None
    for side, other, upper in ((sides[0], sides[1], True), (sides[1], sides[0], False)):
        integrand = Integrand.of(bare(side.node))
        if integrand.laws and (event := event_of(integrand.body)) and not has_mean(other.node):
            tail, bound = (side, other) if upper else (1 - side, 1 - other)
            event = event if upper else negated(event)
            if events := one_of(event):
                return _by_union(goal, integrand, events, tail, bound, prover)
            if excesses := _excesses(event):
                return _bounded(goal, integrand, tail, bound / len(excesses), excesses, prover)
    return None


def _by_union(
    goal: Goal, event: Integrand, events: Events, tail: Expr, bound: Expr, prover: NormalForms
) -> Step | None:
    """Each event of the range gets an equal share of the bound."""
    (lo, hi, member), chain, i = events, prover.chain(goal), fresh_index()
    chance, share = event.mean(indicator(member(i))), bound / Expr(dimension((Expr(hi) - Expr(lo) + 1).node))
    each = chain.as_read(bind(Op.FORALL, [lo, hi], [i], (chance <= share).node))
    total = Expr(bind(Op.SUM, [lo, hi], [i], chance.node))
    added_up, whole = (total <= bound).node, (tail <= total).node

    def in_turn(step: Step, last: Search) -> Search:
        return lambda left: by_step(left, step, prover.side, last)

    def at_index(left: Goal) -> Step | None:
        one = Chain(left, prover.side)
        [k] = new_sizes(left.claim, added_up)
        return one.closed(by_scalars(one.goal, instantiate(each, k))) if one.instance(each, k) else None

    shown = (
        chain.cut(each, in_turn({"rule": "introduce"}, lambda left: by_chernoff(left, prover)))
        and chain.cut(added_up, in_turn({"rule": "pointwise", "which": 0}, at_index))
        and next(union(goal, prover))(chain)
        and chain.cut(whole, prover)
    )
    return chain.closed(by_z3(chain.goal, [added_up, whole])) if shown else None


def _excesses(event: Node) -> list[Expr]:
    """Terms of which one is not negative where the event happens."""
    core = unwrap(event)
    if core.op is Op.OR or (core.op is Op.NOT and unwrap(core.args[0]).op is Op.AND):
        parts = core.args if core.op is Op.OR else map(negated, unwrap(core.args[0]).args)
        found = [*map(_excesses, parts)]
        return [excess for each in found for excess in each] if all(found) else []
    if not (sides := inequality(event)):
        return []
    t, u = sides
    return [sign * Expr(bare(u.node).args[1]) - t for sign in (1, -1)] if bare(u.node).key == "abs" else [u - t]


def _bounded(
    goal: Goal, integrand: Integrand, tail: Expr, share: Expr, excesses: list[Expr], prover: NormalForms
) -> Step | None:
    chain, rates, means, small = prover.chain(goal), list[Node](), list[Expr](), list[Node]()
    if not chain.cut((0 < share).node, prover):
        return None
    for excess in excesses:
        rate = next(_rates(excess, share, integrand, chain, prover), None)
        if rate is None:
            return None
        mean = integrand.mean(exp(rate * excess))
        if not _add(chain, mean, share, integrand, (rate * excess).node, prover):
            return None
        rates, means, small = [*rates, (0 <= rate).node], [*means, mean], [*small, (mean <= share).node]
    markov = (tail <= sum(means[1:], means[0])).node
    if not chain.cut(markov, sampling(integrand.laws, chain.side, lambda left: by_z3(left, rates, [False, True]))):
        return None
    return chain.closed(by_z3(chain.goal, [markov, *small], [True]))


def _rates(excess: Expr, share: Expr, integrand: Integrand, chain: Chain, prover: NormalForms) -> Iterator[Expr]:
    """The best rate for a margin t and a variance v is t / v. That is 2 K / t if the bound is exp(-K)."""
    at_zero = Expr(substitute(excess.node, {x: zeros_like(x).node for x in integrand.variables}))
    candidates = [2 * log(share) / margin for margin in (integrand.mean(excess), at_zero)]
    if not any(node.op is Op.EXP for node in walk([share.node])):
        spread = _variance_proxy(integrand._replace(body=excess.node), chain, prover)
        candidates.insert(0, -integrand.mean(excess) / spread)
    for best in (plain(each.node) for each in candidates):
        rate = Expr(written(prover.prepared(chain, operator.methodcaller("normal", best)).normal(best)))
        if not has_mean(rate.node) and chain.cut((0 <= rate).node, prover):
            yield rate


def _variance_proxy(exponent: Integrand, chain: Chain, prover: NormalForms) -> Expr:
    """The sum of the squared half-ranges of its terms, or else the variance itself."""
    normaliser, squares = prover.prepared(chain, lambda each: each.normal(plain(exponent.body))), []
    for summand in _summands(exponent, normaliser):
        for _, scale, _, lo, hi in itertools.islice(_bounded_terms(summand, normaliser, chain.goal), 1):
            square, i = (scale * (hi - lo) / 2) ** 2, summand.over
            squares.append(Expr(bind(Op.SUM, normaliser.ranges[i.data.level], [i], square.node)) if i else square)
    centred = Expr(exponent.body) - exponent.mean(Expr(exponent.body))
    return sum(squares[1:], squares[0]) if squares else exponent.mean(centred**2)


def _add(chain: Chain, mean: Expr, bound: Expr, integrand: Integrand, exponent: Node, prover: NormalForms) -> bool:
    """Show that the mean of an exponential is within a bound, by their logarithms."""
    in_logs = (log(mean) <= log(bound)).node
    prover.spent |= {in_logs, (mean <= bound).node}
    moments = functools.partial(_by_moments, integrand._replace(body=exponent), prover)
    return chain.cut(in_logs, moments) and chain.cut((mean <= bound).node, lambda goal: by_z3(goal, [in_logs], [True]))


class Summand(NamedTuple):
    """A term of the exponent in one draw y. The exponent may have the sum of such terms `over` an index."""

    law: Node
    y: Node
    poly: Poly
    over: Node | None


class Bounded(NamedTuple):
    """A summand is scale · term + offset, where the term may surely be between two bounds."""

    term: Node
    scale: Expr
    offset: Expr
    lo: Expr
    hi: Expr


def _by_moments(exponent: Integrand, prover: NormalForms, goal: Goal) -> Step | None:
    chain = prover.chain(goal)
    normaliser = prover.prepared(chain, lambda each: each.normal(plain(exponent.body)))
    for summand in _summands(exponent, normaliser):
        if not _sub_gaussian(summand, normaliser, chain):
            for bounded in _bounded_terms(summand, normaliser, chain.goal):
                if _hoeffding(summand, bounded, normaliser, chain, prover):
                    break
    return chain.closed(prover(chain.goal))


def _summands(exponent: Integrand, normaliser: Normaliser) -> Iterator[Summand]:
    for law, x in zip(exponent.laws, exponent.variables, strict=True):
        poly = normaliser.normal(by_copies(plain(exponent.body), x))
        random = {m: c for m, c in poly.items() if split(m, x)[1]}
        sums = [atom for m in random for atom, _ in split(m, x)[1] if atom.op is Op.SUM]
        if law.op is not Op.COPIES:
            yield Summand(law, x, random, None)
        elif len(sums) == len(random) and len({each.args[:2] for each in sums}) == 1:
            i, y = normaliser.new_index(*sums[0].args[:2]), fresh_value(law.args[1].shape, law.name)
            at_i = substitute(written(random), {each: instantiate(each, i) for each in sums})
            yield Summand(law.args[1], y, normaliser.normal(substitute(at_i, {make(Op.INDEX, x, i): y})), i)


def _scale(summand: Summand, term: Node, normaliser: Normaliser) -> tuple[Expr, Expr] | None:
    """c and d such that the summand may be c · term + d."""
    poly, y = normaliser.normal(plain(term)), summand.y
    for first in [split(m, y)[1] for m, _ in in_order(poly) if split(m, y)[1]][:1]:
        mine, its = (
            added(*({split(m, y)[0]: c} for m, c in each.items() if split(m, y)[1] == first))
            for each in (summand.poly, poly)
        )
        scale = normaliser.times(mine, normaliser.power(its, -1))
        offset = written(less(summand.poly, normaliser.times(scale, poly)))
        if y.data.level not in offset.loose:
            return Expr(written(scale)), Expr(offset)
    return None


def _sub_gaussian(summand: Summand, normaliser: Normaliser, chain: Chain) -> bool:
    """Use a hypothesis that bounds a mean for all real numbers, at the summand's scale."""
    facts = [f for f in chain.goal.facts if f.op is Op.FORALL_REAL and summand.law in walk([f]) and not f.args[0].shape]
    if summand.y.shape or not facts or not (found := _scale(summand, summand.y, normaliser)) or found[0].node.loose:
        return False
    if not chain.instance(facts[0], found[0].node) or not (
        sides := inequality(stated := instantiate(facts[0], found[0].node))
    ):
        return False
    return chain.cut((log(sides[0]) <= log(sides[1])).node, lambda left: by_z3(left, [stated], [True]))


def _ranges(summand: Summand, goal: Goal) -> Iterator[tuple[Node, Expr, Expr]]:
    """Terms in the draw, each with bounds that it may surely be within."""
    law, y, atoms = (
        summand.law,
        summand.y,
        dict.fromkeys(atom for m in summand.poly for atom, _ in split(m, summand.y)[1]),
    )
    lows, highs = dict[Node, Expr](), dict[Node, Expr]()
    stated = [substitute(f.body, {f.variables[0]: y}) for f in sure_facts(goal.facts) if f.laws == (law,)]
    for fact in [*stated, *(each for each in goal.facts if unwrap(each).op in (Op.LE, Op.LT) and ranges(unwrap(each)))]:
        if (core := unwrap(fact)).op in (Op.LE, Op.LT):
            small, large = map(bare, core.args)
            lows[large], highs[small] = Expr(small), Expr(large)
            if small.key == "abs":
                lows[small.args[1]], highs[small.args[1]] = -Expr(large), Expr(large)
    for term in (each for each in lows if each in highs and not lows[each].ndim and not highs[each].ndim):
        entries = (atom for atom in atoms if term in walk([atom])) if term.shape else [term]
        yield from ((each, lows[term], highs[term]) for each in entries)
    if law.data.family in ("uniform", "index"):
        yield y, expr(0), Expr(law.args[0]) - 1 if law.args else expr(1)
    yield from ((atom, expr(0), expr(1)) for atom in atoms if is_indicator(atom))


def _bounded_terms(summand: Summand, normaliser: Normaliser, goal: Goal) -> Iterator[Bounded]:
    for term, lo, hi in _ranges(summand, goal):
        if found := _scale(summand, term, normaliser):
            yield Bounded(term, *found, lo, hi)


def _hoeffding(summand: Summand, bounded: Bounded, normaliser: Normaliser, chain: Chain, prover: NormalForms) -> bool:
    term, scale, offset, lo, hi = bounded
    draw = Integrand((summand.law,), (summand.y,), term)
    value = scale * Expr(term) + offset
    middle, half = scale * (lo + hi) / 2 + offset, abs(scale) * (hi - lo) / 2
    terms = [(middle - half).node, (middle + half).node, draw.mean(value).node]

    def apply(to: Chain, at: dict[Node, Node]) -> bool:
        return to.take({"rule": "standard", "standard": "hoeffding", "terms": dump([substitute(x, at) for x in terms])})

    if not (i := summand.over) or i.data.level not in value.node.loose | half.node.loose:
        return apply(chain, {})
    gap = draw.mean(value) + half**2 / 2 - log(draw.mean(exp(value)))
    total = bind(Op.SUM, normaliser.ranges[i.data.level], [i], gap.node)

    def for_one(goal: Goal) -> Step | None:
        [k] = new_sizes(goal.claim, total)
        one = Chain(goal, prover.side)
        return one.closed(prover(one.goal)) if apply(one, {i: k}) else None

    step = {"rule": "pointwise", "which": 0}
    return chain.cut(make(Op.LE, ZERO, total), lambda goal: by_step(goal, step, prover.side, for_one))
