"""Proposes stronger claims, each with a bound in place of a part of the claim. The points decide which are kept."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE, ZERO
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.entrywise import exp, log
from lemmata.symbolic.kernel.algebra.powers import Poly, in_order, less, monomial, scaled, split, written
from lemmata.symbolic.tactics.folds import logarithms, means, products
from lemmata.symbolic.tactics.folds.setting import Bound, Fact, Move, Setting, Use, at_most, varying
from lemmata.symbolic.tactics.folds.terms import FOLDS, has_fold, outside, over, range_of, replaced

MOST_NESTED = 2  # sums that a bound may lie under
MOST_INSIDE = 6  # bounds under one sum
MOST_SQUARED = 4  # terms, where squaring removes no root
POWERS = (1, Fraction(1, 2), 2, -1)  # to which a factor is bounded


def moves(setting: Setting) -> Iterator[Move]:
    """Those after which the claim still holds at all points."""
    proposed = itertools.chain(
        _rescaled(setting), (_as_move(setting, setting.term, x) for x in _bounds(setting, setting.term, 0))
    )
    return _borne_out(setting, proposed)


def of_magnitudes(setting: Setting) -> Iterator[Move]:
    """Those that take an absolute value into a sum."""
    found = (bound for x in outside(setting.term) if x.key == "abs" for bound in means.of_magnitude(setting, x))
    return _borne_out(setting, (_as_move(setting, setting.term, bound) for bound in found if setting.op is not Op.EQ))


def _borne_out(setting: Setting, proposed: Iterable[Move | None]) -> Iterator[Move]:
    return (x for x in proposed if x and setting.sign(x.gap).meets(setting.op) and setting.has_value(x.gap))


def _changed(term: Node, bound: Bound) -> Node:
    if bound.factor is None:
        return replaced(term, {bound.old: bound.new})
    return (Expr(term) + Expr(bound.factor) * (Expr(bound.new) - Expr(bound.old))).node


def _as_move(setting: Setting, term: Node, bound: Bound) -> Move | None:
    gap = _changed(term, bound)
    loss, rise = setting.sign(Expr(term) - Expr(gap)), setting.sign(Expr(bound.new) - Expr(bound.old))
    if not loss.nonnegative or loss.zero or not (rise.nonnegative or rise.nonpositive):
        return None
    that = at_most(*((bound.old, bound.new) if rise.nonnegative else (bound.new, bound.old)))
    facts = [*bound.before, Fact(that, bound.uses)]
    if bound.both_ways and not bound.factor:
        facts[-1] = Fact(at_most(abs(Expr(bound.old)), bound.new if rise.nonnegative else -Expr(bound.new)), bound.uses)
    if not bound.factor or bound.factor.op is Op.CONST:
        return Move(gap, facts)
    # z3 would multiply the factor out.
    a, b, c = *map(Expr, that.args), -Expr(bound.factor) if rise.nonnegative else Expr(bound.factor)
    use = Use(
        "bounds/weak" if setting.op is Op.LE else "bounds/strict", {"t": term, "a": a.node, "b": b.node, "c": c.node}
    )
    return Move((Expr(term) + c * (a - b)).node, facts, use)


def _bounds(setting: Setting, term: Node, nested: int) -> Iterator[Bound]:
    """For parts of a term in normal form."""
    groups, parts = setting.groups(setting.normal(term)), outside(term)
    if not nested or not has_fold(term):
        yield from logarithms.of_scalar(setting, term)
    # A factor of the whole claim has no bearing on its sign.
    common = [] if nested or len(setting.gap) < 2 else set.intersection(*map(set, setting.gap))
    parts = [x for x in parts if all(x is not atom for atom, _ in common)]
    for group in groups:
        yield from logarithms.of_group(setting, group)
        yield from means.of_group(setting, group, term)
    for atom in parts:
        if atom.op is Op.SUM:
            yield from logarithms.of_sum(setting, atom, term)
            yield from means.of_sum(setting, atom, term)
        elif atom.key == "abs" and has_fold(atom):
            yield from means.of_magnitude(setting, atom)
        elif atom.op in (Op.PRODUCT, Op.EXP):
            yield from products.bounds(setting, atom)
        elif atom.op is Op.POW and atom.args[0].op is Op.ADD:
            yield from means.of_root(setting, atom.args[0], term)
    if not nested:
        yield from _by_facts(setting)
    if nested < MOST_NESTED:
        for atom in (atom for atom in parts if atom.op in FOLDS):
            i = setting.index(range_of(atom))
            yield from _termwise(setting, atom.op, Bound(atom, ZERO), i, setting.normal(instantiate(atom, i)), nested)
        for group in (group for group in groups if len(group.summand) > 1):
            yield from _termwise(setting, Op.SUM, Bound(group.sums, ZERO, group.factor), group.i, group.summand, nested)
        for inner in (x.args[0] for x in parts if x.op in (Op.POW, Op.LOG) and x.args[0].op is Op.ADD):
            for group in (x for x in setting.groups(setting.normal(inner)) if x.factor is ONE and x.sums is inner):
                yield from _termwise(setting, Op.SUM, Bound(inner, ZERO), group.i, group.summand, nested)


def _termwise(setting: Setting, op: Op, place: Bound, i: Node, summand: Poly, nested: int) -> Iterator[Bound]:
    """Bounds for a fold, from bounds for its terms."""
    term = written(summand)
    inner = (_changed(term, x) for x in _bounds(setting, term, nested + 1)) if has_fold(term) else ()
    found = 0
    for other in dict.fromkeys(itertools.chain(_by_factors(setting, i, summand), inner)):
        rise = setting.sign(Expr(other) - Expr(term))
        if rise.nonnegative != rise.nonpositive and setting.has_value(other) and op is not Op.MAX:
            small, large = (term, other) if rise.nonnegative else (other, term)
            if op is Op.SUM:
                use = setting.use("sums/nonnegative", i, v=Expr(large) - Expr(small))
            else:
                use = setting.use("products/monotone", i, u=small, v=large)
            yield place._replace(new=over(op, setting.span(i), i, other), uses=[use])
            if (found := found + 1) >= 2 * MOST_INSIDE:
                return


def without_magnitudes(setting: Setting, gap: Poly) -> list[Poly]:
    """A gap that subtracts |x|, and the same with x and with −x."""
    terms = [atom for m, c in gap.items() for atom, e in m if atom.key == "abs" and e == 1 and c < 0]
    signed = ({x: side} for x in terms[:1] for side in x.args[0].args)
    return [gap, *(setting.normal(replaced(written(gap), each)) for each in signed)]


def _by_factors(setting: Setting, i: Node, summand: Poly) -> Iterator[Node]:
    """The term with a bound in place of a part. A fact gives it, or the sum that the part is a term of."""
    term = written(summand)
    parts, outer = outside(term), [j for j, _ in setting.scope(term)]
    entries = (w for w in setting.known(i, term)[1:] if setting.sign(w).nonnegative)
    gaps = [each for gap in setting.stated([*outer, *setting.named], i) for each in without_magnitudes(setting, gap)]
    # Between two limits, a square is below its chord.
    pairs = itertools.combinations((gap for gap in gaps if len(varying(gap, i)) == 1), 2)
    gaps += [setting.normaliser.times(p, q) for p, q in pairs if varying(p, i) == scaled(varying(q, i), -1)][:2]
    for gap in [*gaps, *(less({((setting.total(i, w).node, 1),): 1}, setting.normal(w)) for w in entries)]:
        for m, c in in_order(varying(gap, i)):
            limit = Expr(written(scaled(less(gap, {m: c}), -1 / Fraction(c))))
            if len(m) == 1 and m[0][0] in parts and (m[0][1] == 1 or limit.node is not ZERO):
                yield replaced(term, {m[0][0]: (limit if m[0][1] == 1 else limit ** (1 / Fraction(m[0][1]))).node})
            if m in summand and len(m) == 1 and m[0][1] == 2:
                yield (Expr(term) + summand[m] * (limit - Expr(written({m: 1})))).node
            for e in POWERS if len(summand) == 1 and limit.node is not ZERO else ():
                rest = setting.normaliser.times(summand, setting.normaliser.power({m: 1}, -e))
                if _degree(rest, i) < _degree(summand, i):
                    yield (Expr(written(rest)) * (limit if e == 1 else limit**e)).node


def _degree(p: Poly, i: Node) -> Fraction:
    """In the factors that depend on the index. Dividing by a factor that is there lowers it."""
    powers: dict[Node, list[Fraction]] = {}
    for atom, e in (power for m in p for power in split(m, i)[1]):
        powers.setdefault(atom.args[1] if atom.key == "abs" else atom, []).append(Fraction(e))
    return sum((abs(sum(each, Fraction(0))) for each in powers.values()), Fraction(0))


def _by_facts(setting: Setting) -> Iterator[Bound]:
    """Solve a fact about folds for a term of the claim. A sum of terms that are not negative is at least each."""
    parts = outside(setting.term)
    for gap in (gap for gap in setting.stated(setting.named) if len(gap) > 1 and has_fold(written(gap))):
        for m, c in in_order(gap):
            limit = written(scaled(less(gap, {m: c}), -1 / Fraction(c)))
            if len(m) == 1 and m[0][0] in parts and not m[0][0].static:
                yield Bound(m[0][0], limit if m[0][1] == 1 else (Expr(limit) ** (1 / Fraction(m[0][1]))).node)
            elif m in setting.gap:
                yield Bound(written({m: 1}), limit, written({(): setting.gap[m]}))
    for fold in (atom for atom in parts if atom.op is Op.SUM):
        i = setting.index(range_of(fold))
        if setting.sign(term := instantiate(fold, i)).nonnegative:
            yield Bound(fold, ZERO, uses=[setting.use("sums/nonnegative", i, v=term)])
            for k in setting.named_within(range_of(fold)):
                yield Bound(fold, instantiate(fold, k), uses=[setting.use("monotone-sums", i, v=term)])


def _squared(setting: Setting, roots: Iterable[Node], large: Expr, small: Expr) -> Iterator[Move]:
    """If it can, it puts the terms with one root on the smaller side, since squaring then leaves one root fewer."""
    for root in dict.fromkeys(roots):
        terms = {m: c for m, c in setting.gap.items() if any(atom is root and e % 1 for atom, e in m)}
        below, rest = Expr(written(scaled(terms, -1))), Expr(written(less(setting.gap, terms)))
        if setting.sign(below).nonnegative and setting.sign(rest).nonnegative:
            yield Move((rest**2 - below**2).node, [Fact(at_most(ZERO, rest))])
    if setting.sign(large).nonnegative and len(setting.gap) <= MOST_SQUARED:
        yield Move((large**2 - small**2).node, [Fact(at_most(ZERO, large))])


def _rescaled(setting: Setting) -> Iterator[Move]:
    """Clear a divisor, or compare the squares of the two sides, their exponentials or their logarithms."""
    large, small = (Expr(written({m: s * c for m, c in setting.gap.items() if s * c > 0})) for s in (1, -1))
    powers = [(m, atom, e) for m, _ in in_order(setting.gap) for atom, e in m if has_fold(atom)]
    below = dict.fromkeys(x for m, _ in in_order(setting.gap) for x, e in m if e == -1 and setting.is_positive(x))
    if powers and any(x.op is Op.ADD for x in below):
        cleared = written({monomial([*m, *((x, 1) for x in below)]): c for m, c in setting.gap.items()})
        yield Move(cleared, [Fact(at_most(ZERO, x, Op.LT)) for x in below])
    if roots := [atom for _, atom, e in powers if e % 1 == Fraction(1, 2) and atom.op is not Op.EXP]:
        yield from itertools.islice(_squared(setting, roots, large, small), 1)
    for m, atom, _ in [each for each in powers if each[1].op is Op.LOG and each[2] == 1][:1]:
        scale = Expr(written({monomial([*m, (atom, -1)]): abs(Fraction(setting.gap[m]))}))
        a, b = (small, large) if scale.node is ONE else (small / scale, large / scale)
        if setting.is_positive(scale):
            fact = Fact(at_most(a, b, setting.op), [Use("monotone/exp", {"a": a.node, "b": b.node})])
            yield Move((exp(b) - exp(a)).node, [Fact(at_most(ZERO, scale, Op.LT)), fact])
    exponentials = (x for m in setting.gap for x, _ in m if x.op is Op.EXP and (has_fold(x) or len(setting.gap) == 2))
    if any(exponentials) and setting.is_positive(small):
        fact = Fact(at_most(small, large, setting.op), [Use("monotone/log", {"a": small.node, "b": large.node})])
        yield Move((log(large) - log(small)).node, [fact])
