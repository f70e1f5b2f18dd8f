"""Writes a gap as one sum whose terms all have the sign that is claimed."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.symbolic.kernel.algebra.facts import symmetric_by
from lemmata.symbolic.kernel.algebra.powers import Monomial, Rational, in_order, monomial, written
from lemmata.symbolic.tactics.folds.points import sign_of
from lemmata.symbolic.tactics.folds.setting import Setting
from lemmata.symbolic.tactics.folds.terms import Range, depends, has_fold, outside, range_of, size

MOST_CHOICES = 48  # for one weight
MOST_FOUND = 3


def summands(setting: Setting) -> list[tuple[Node, Node]]:
    """Indices, each with a term whose sum over it is the gap, and that the points show to be at least 0, or to be 0."""
    roots = (x for m, c in setting.gap.items() for x, e in m if (e % 1 and c < 0) or (e == -1 and x.op is Op.ADD))
    if any(atom.op in (Op.SUM, Op.ADD) and has_fold(atom) for atom in roots):
        return []  # a root of a sum is squared first, and a divisor with several sums is cleared
    sums = [atom for m, _ in in_order(setting.gap) for atom, e in m if atom.op is Op.SUM and e % 1 == 0]
    inner = [span for fold in sums for span in setting.inner_ranges(fold)]
    found: dict[tuple[Range, Node], tuple[Node, Node]] = {}
    for span in dict.fromkeys([*map(range_of, sums or _constraints_on_an_entry(setting)), *inner]):
        i = setting.index(span)
        for term in map(setting.simplified, itertools.islice(_over(setting, i), MOST_FOUND)):
            found.setdefault((span, term), (i, term))
    return sorted(found.values(), key=lambda each: size(each[1]))[:MOST_FOUND]


def _constraints_on_an_entry(setting: Setting) -> list[Node]:
    """For a claim without sums about one entry, as that the largest weight is at least 1/n."""
    entries = [x for x in outside(setting.term) if x.op is Op.INDEX]
    if len(entries) != 1 or len(setting.gap) != 2 or len(setting.named) != 1:
        return []
    return [x for x in setting.constrained() if instantiate(x, setting.named[0]) is entries[0]]


def _terms_of(setting: Setting, fold: Node, i: Node) -> list[Expr]:
    """Terms whose sum over i is the fold: its own, those of its inner sums, and its own times a row of weights."""
    span, j = setting.span(i), setting.index(range_of(fold))
    body, found = Expr(instantiate(fold, j)), setting.terms(fold, i)
    symmetric = {x: make(Op.TRANSPOSE, x) for x in symmetric_by(setting.facts) if x in walk([fold])}
    if symmetric and len(found) == 2:
        found.append((found[0] + Expr(substitute(found[1].node, symmetric))) / 2)
        found.append((found[1] + Expr(substitute(found[0].node, symmetric))) / 2)
    for row in (x for x in setting.constrained([j]) if depends(x, j) and range_of(x) == span):
        found += [setting.total(j, body * Expr(instantiate(row, i)))] * (setting.simplified(row) is ONE)
    return found


def _over(setting: Setting, i: Node) -> Iterator[Node]:
    scope, weights = [(i, setting.span(i))], _weights(setting, i)
    opened = [_openings(setting, m, c, i) for m, c in in_order(setting.gap)]
    spread = [[Expr(written({m: c})) * w for w in weights] for m, c in in_order(setting.gap)]
    logarithms = any(node.op is Op.LOG for node in walk([setting.term]))  # the log-sum inequality is for those
    tables: dict[Node, tuple[object, object]] = {}

    def holds(parts: Sequence[Expr]) -> bool:
        for part in (part.node for part in parts if part.node not in tables):
            tables[part] = setting.points.table(part, scope)
        values, scales = zip(*(tables[part.node] for part in parts), strict=True)
        return sign_of(sum(values), sum(scales)).meets(Op.EQ if setting.op is Op.EQ else Op.LE)

    def is_new(term: Expr) -> bool:
        """It is not just the gap again, times a weight."""
        again = (setting.sign(term - Expr(setting.term) * w).zero for w in weights if has_fold(term.node) or not sums)
        return setting.has_value(term) and (setting.op is Op.EQ or not any(again))

    def choices() -> Iterator[Sequence[Expr]]:
        for k in range(len(weights) if not all(opened) else 1):
            yield from _product([own or other[k : k + 1] for own, other in zip(opened, spread, strict=True)])
        yield from _product([own + other for own, other in zip(opened, spread, strict=True)])
        constraints = weights[:3] * (setting.op is not Op.LE or not logarithms)
        for (u, v), scale in itertools.product(itertools.permutations(constraints, 2), _multipliers(setting)):
            for k in range(min(len(weights), 3)):
                yield [*((own or other[k:])[0] for own, other in zip(opened, spread, strict=True)), scale * (u - v)]

    sums = {x for x in outside(setting.term) if x.op is Op.SUM}
    for parts in filter(holds, choices()):
        term = sum(parts[1:], parts[0])
        if is_new(term) and not (any(opened) and sums.issubset(outside(setting.simplified(term)))):
            yield term.node
    if not setting.named_within(setting.span(i)) and (parts := _symmetric(setting, i, weights)) and holds(parts):
        yield from (term.node for term in [sum(parts[1:], parts[0])] if is_new(term))


def _multipliers(setting: Setting) -> list[Expr | Rational]:
    """Of a constraint: small numbers, and the middle of a range whose ends the claim has."""
    ends = [Expr(x) for x in outside(setting.term) if x.op in (Op.VAR, Op.INDEX)][:2]
    middle = [sum(ends[1:], ends[0]) / 2] if ends else []
    return [1, Fraction(1, 2), 2, *middle]


def _product(options: Sequence[Sequence[Expr]]) -> Iterator[Sequence[Expr]]:
    return itertools.islice(itertools.product(*options), MOST_CHOICES)


def _weights(setting: Setting, i: Node) -> list[Expr]:
    """Terms whose sum is 1. Those of the constraints come first."""
    found = [(w, setting.simplified(setting.total(i, w))) for w in setting.weights(i, setting.term)]
    divisors = {atom for m in setting.gap for atom, e in m if e < 0}
    found = [(w, mass) for w, mass in found if not has_fold(mass) or mass in divisors]
    return [Expr(w) / Expr(mass) for w, mass in sorted(found, key=lambda each: (size(each[1])[0], each[0] is ONE))]


def _openings(setting: Setting, m: Monomial, c: Rational, i: Node) -> list[Expr]:
    """The product with a term in place of one of its sums."""
    sums = (atom for atom, e in m if atom.op is Op.SUM and e >= 1)
    return [Expr(written({monomial([*m, (x, -1)]): c})) * term for x in sums for term in _terms_of(setting, x, i)]


def _symmetric(setting: Setting, i: Node, weights: Sequence[Expr]) -> list[Expr]:
    """Where each product has two sums, open each for one half. A product that has fewer is given weights."""
    if not any(sum(e for x, e in m if x.op is Op.SUM) == 2 for m in setting.gap):
        return []
    parts = []
    for m, c in in_order(setting.gap):
        powers = [(x, e) for x, e in m if x.op is Op.SUM and range_of(x) == setting.span(i) and e % 1 == 0]
        sums = [x for x, e in powers for _ in range(int(e))]
        if len(sums) > 2 or not weights:
            return []
        parts += [Expr(written({monomial([*m, (x, -1)]): c})) * Expr(instantiate(x, i)) / 2 for x in sums]
        parts += [Expr(written({m: c})) * weights[0] / 2] * (2 - len(sums))
    return parts
