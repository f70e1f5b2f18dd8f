"""Chernoff's method: an indicator lies below an exponential, whose mean is a product over independent terms."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator
from typing import NamedTuple

from lemmata.language.chain_rule import zeros_like
from lemmata.language.core.binding import bind, fresh_value, instantiate, substitute
from lemmata.language.core.construct import ZERO, make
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
from lemmata.symbolic.tactics.chance.normal import NormalForms
from lemmata.symbolic.tactics.chance.pointwise import sampling
from lemmata.symbolic.tactics.chance.terms import Integrand, has_mean, inequality, negated, new_sizes, sure_facts
from lemmata.symbolic.tactics.convexity.chain import Chain, by_step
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
            if excesses := _excesses(event if upper else negated(event)):
                return _bounded(goal, integrand, tail, bound / len(excesses), excesses, prover)
    return None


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
    if not chain.cut(markov, sampling(integrand.laws, lambda left: by_z3(left, rates, [False, True]))):
        return None
    return chain.closed(by_z3(chain.goal, [markov, *small], [True]))


def _rates(excess: Expr, share: Expr, integrand: Integrand, chain: Chain, prover: NormalForms) -> Iterator[Expr]:
    """If exp(-K) bounds the tail beyond a margin t, as for a Gaussian, then the best rate is 2 K / t."""
    at_zero = substitute(excess.node, {x: zeros_like(x).node for x in integrand.variables})
    for margin in (integrand.mean(excess).node, at_zero):
        best = plain((2 * log(share) / Expr(margin)).node)
        rate = Expr(written(prover.prepared(chain, operator.methodcaller("normal", best)).normal(best)))
        if not has_mean(rate.node) and chain.cut((0 <= rate).node, prover):
            yield rate


def _add(chain: Chain, mean: Expr, bound: Expr, integrand: Integrand, exponent: Node, prover: NormalForms) -> bool:
    """Show that the mean of an exponential is within a bound, by their logarithms."""
    in_logs = (log(mean) <= log(bound)).node
    moments = functools.partial(_by_moments, integrand._replace(body=exponent), prover)
    return chain.cut(in_logs, moments) and chain.cut((mean <= bound).node, lambda goal: by_z3(goal, [in_logs], [True]))


class Summand(NamedTuple):
    """A term of the exponent in one draw y. If there is an index, the exponent has the sum of such terms over it."""

    law: Node
    y: Node
    poly: Poly
    index: Node | None


def _by_moments(exponent: Integrand, prover: NormalForms, goal: Goal) -> Step | None:
    chain = prover.chain(goal)
    normaliser = prover.prepared(chain, lambda each: each.normal(plain(exponent.body)))
    for summand in _summands(exponent, normaliser):
        if not _sub_gaussian(summand, normaliser, chain):
            next(
                filter(
                    None,
                    (_hoeffding(summand, each, normaliser, chain, prover) for each in _ranges(summand, chain.goal)),
                ),
                None,
            )
    return chain.closed(prover(chain.goal, prover.side))


def _summands(exponent: Integrand, normaliser: Normaliser) -> Iterator[Summand]:
    for law, x in zip(exponent.laws, exponent.variables, strict=True):
        poly = normaliser.normal(by_copies(plain(exponent.body), x))
        random = {m: c for m, c in poly.items() if split(m, x)[1]}
        sums = [atom for m in random for atom, _ in split(m, x)[1] if atom.op is Op.SUM]
        if law.op is not Op.COPIES:
            yield Summand(law, x, random, None)
        elif len(sums) == len(random) and len({each.args[:2] for each in sums}) == 1:
            i, y = normaliser.new_index(*sums[0].args[:2]), fresh_value(law.args[1].shape, law.name)
            term = substitute(
                substitute(written(random), {each: instantiate(each, i) for each in sums}), {make(Op.INDEX, x, i): y}
            )
            own = normaliser.normal(term)
            yield Summand(law.args[1], y, own, i if i.data.level in term.loose else None)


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
    if summand.index or summand.y.shape or not facts or not (found := _scale(summand, summand.y, normaliser)):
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


def _hoeffding(
    summand: Summand, bounded: tuple[Node, Expr, Expr], normaliser: Normaliser, chain: Chain, prover: NormalForms
) -> bool:
    term, lo, hi = bounded
    if not (found := _scale(summand, term, normaliser)):
        return False
    (scale, offset), draw = found, Integrand((summand.law,), (summand.y,), term)
    value = scale * Expr(term) + offset
    middle, half = scale * (lo + hi) / 2 + offset, abs(scale) * (hi - lo) / 2
    terms = [(middle - half).node, (middle + half).node, draw.mean(value).node]

    def apply(to: Chain, at: dict[Node, Node]) -> bool:
        return to.take({"rule": "standard", "standard": "hoeffding", "terms": dump([substitute(x, at) for x in terms])})

    if not (i := summand.index):
        return apply(chain, {})
    gap = draw.mean(value) + half**2 / 2 - log(draw.mean(exp(value)))
    total = bind(Op.SUM, normaliser.ranges[i.data.level], [i], gap.node)

    def for_one(goal: Goal) -> Step | None:
        [k] = new_sizes(goal.claim, total)
        one = Chain(goal, prover.side)
        return one.closed(prover(one.goal)) if apply(one, {i: k}) else None

    step = {"rule": "pointwise", "which": 0}
    return chain.cut(make(Op.LE, ZERO, total), lambda goal: by_step(goal, step, prover.side, for_one))
