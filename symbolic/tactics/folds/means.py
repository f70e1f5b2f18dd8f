"""The classical inequalities between sums, as bounds: Cauchy and Schwarz's, the log-sum inequality, Jensen's."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from lemmata.language.calculus import by_chain_rule
from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE, ZERO, const, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.vocabulary.entrywise import exp, log, mask, sqrt
from lemmata.symbolic.kernel.algebra.powers import (
    Monomial,
    Poly,
    Rational,
    added,
    in_order,
    monomial,
    scaled,
    written,
)
from lemmata.symbolic.tactics.folds.setting import Fact, Group, Setting, Use, at_most
from lemmata.symbolic.tactics.folds.terms import (
    depends,
    for_all,
    has_fold,
    outside,
    range_of,
    replaced,
    size,
    vector,
)


class Bound(NamedTuple):
    """One term is always above, or always below, another."""

    old: Node
    new: Node
    factor: Node | None = None  # the old term is a summand with this factor. Without one it is replaced everywhere
    uses: Sequence[Use] = ()
    before: Sequence[Fact] = ()  # to be shown first
    both_ways: bool = False  # it bounds the absolute value


def filled(setting: Setting, weight: Node) -> Expr:
    """A weight with 1 in place of 0, so that it has a logarithm."""
    return Expr(weight) if setting.is_positive(weight) else Expr(weight) + 1 - mask(Expr(weight))


def of_sum(setting: Setting, fold: Node, near: Node) -> Iterator[Bound]:
    i = setting.index(range_of(fold))
    term, known = Expr(instantiate(fold, i)), setting.known(i, near)
    weights = setting.weights(i, near)
    yield from _cauchy_schwarz(setting, Bound(fold, ZERO), i, term, known)
    yield from _hoelder(setting, Bound(fold, ZERO), i, term, known)
    yield from _triangle(setting, Bound(fold, ZERO), i, setting.normal(term))
    logarithms = any(node.op in (Op.LOG, Op.EXP) for node in walk([near, setting.term, *setting.facts])) or any(
        node.op is Op.PRODUCT for node in walk(setting.facts)
    )
    for w in (w for w in weights if w is not setting.simplified(term)):
        mass = setting.mass(i, w)
        ratio = Expr(setting.simplified(term / Expr(w)))
        ratio = ratio if setting.has_value(ratio) else term / filled(setting, w)
        if logarithms and setting.is_positive(ratio):
            mean = exp(setting.total(i, Expr(w) * log(ratio)) / mass)
            yield Bound(fold, (mass * mean).node, uses=[setting.use("log-sum", i, u=w, v=ratio, z=term)])
        yield from _jensen(setting, Bound(fold, ZERO), i, term, w)


def of_group(setting: Setting, group: Group, near: Node) -> Iterator[Bound]:
    yield from _log_sum(setting, group)
    if len(group.summand) > 1:
        place, term = Bound(group.sums, ZERO, group.factor), Expr(written(group.summand))
        yield from _cauchy_schwarz(setting, place, group.i, term, setting.known(group.i, near))


def of_root(setting: Setting, base: Node, near: Node) -> Iterator[Bound]:
    """For several sums under one root."""
    for group in (each for each in setting.groups(setting.normal(base)) if each.sums is base):
        yield from _cauchy_schwarz(
            setting, Bound(base, ZERO), group.i, Expr(written(group.summand)), setting.known(group.i, near)
        )


def of_magnitude(setting: Setting, magnitude: Node) -> Iterator[Bound]:
    """The absolute value of a sum is at most the sum of the absolute values."""
    inside = Expr(magnitude.args[1])
    for group in setting.groups(setting.normal(inside)):
        term, factor = Expr(written(group.summand)), Expr(group.factor)
        rest = Expr(setting.simplified(inside - factor * Expr(group.sums)))
        new = abs(factor) * setting.total(group.i, abs(term)) + abs(rest)
        yield Bound(magnitude, new.node, uses=[setting.use("sums/absolute", group.i, v=term)])


def _cauchy_schwarz(setting: Setting, place: Bound, i: Node, term: Expr, known: Sequence[Node]) -> Iterator[Bound]:
    """The sum is the inner product, or else one of the two squared norms."""
    own, others = setting.simplified(term), [Expr(x) for x in known if x is not setting.simplified(term)]
    signed = [u for u in others if setting.sign(u).nonnegative]

    def quotient(z: Expr, u: Expr) -> list[Expr]:
        v = z**2 / u if len(setting.normal(z)) > 1 else Expr(setting.simplified(z**2 / u))
        return [v] if setting.has_value(v) else []

    pairs = [(u, v) for u in signed for v in quotient(term, u)]
    pairs += [(u, v) for u, v in itertools.combinations(signed, 2) if setting.sign(u * v - term**2).nonnegative]
    for u, v in pairs:
        root, use = (
            sqrt(setting.total(i, u) * setting.total(i, v)),
            setting.use("sums/cauchy-schwarz", i, u=u, v=v, z=term),
        )
        yield from (place._replace(new=new.node, uses=[use], both_ways=True) for new in (root, -root))
    if setting.sign(own).nonnegative:
        pairs = [(z, v) for z in others for v in quotient(z, term)]
        roots = ((setting.normal(sqrt(term * v)), v) for v in signed if len(setting.normal(term * v)) == 1)
        pairs += [(Expr(written(z)), v) for z, v in roots if all(e % 1 == 0 for m in z for _, e in m)]
        for z, v in pairs:
            new = setting.total(i, z) ** 2 / setting.total(i, v)
            yield place._replace(new=new.node, uses=[setting.use("sums/cauchy-schwarz", i, u=term, v=v, z=z)])


def _hoelder(setting: Setting, place: Bound, i: Node, term: Expr, known: Sequence[Node]) -> Iterator[Bound]:
    """The exponents are among those of the claim, or among the factors of its logarithms."""
    parts = outside(setting.term)
    if not any(x.op in (Op.EXP, Op.LOG, Op.POW) and has_fold(x) for x in parts):
        return
    scalars = (
        x for x in parts if x.op in (Op.VAR, Op.DIV, Op.ADD, Op.CONST) and not has_fold(x) and x.data != Fraction(1, 2)
    )
    found = (
        y
        for x in map(Expr, scalars)
        for y in (x, 1 - x)
        if setting.sign(y * (1 - y)).nonnegative and not setting.sign(y * (1 - y)).zero
    )
    exponents = [*map(Expr, dict.fromkeys(map(setting.simplified, found)))][:4]
    others = [Expr(x) for x in known if x is not setting.simplified(term) and setting.sign(x).nonnegative]
    for a, b in (pair for pair in itertools.permutations(exponents, 2) if setting.sign(sum(pair) - 1).zero):
        for u, v in itertools.combinations(others, 2):
            if setting.sign(u**a * v**b - abs(term)).nonnegative:
                name = "hoelder/positive-sums" if setting.is_positive(u * v) else "hoelder"
                bound = setting.total(i, u) ** a * setting.total(i, v) ** b
                for s in (1, -1):
                    yield place._replace(
                        new=(s * bound).node, uses=[setting.use(name, i, u=u, v=v, z=s * term, a=a, b=b)]
                    )


def _triangle(setting: Setting, place: Bound, i: Node, summand: Poly) -> Iterator[Bound]:
    """The squared norm of a sum of vectors."""
    for [(rows, e)] in (m for m in summand if len(m) == len(summand) == 1):
        if rows.op is Op.SUM and e == 2 and not any(depends(end, i) for end in rows.args[:2]):
            j = setting.index(range_of(rows))
            entry = instantiate(rows, j)
            new = setting.total(j, sqrt(setting.total(i, Expr(entry) ** 2))) ** 2
            matrix = vector(setting.span(j), j, vector(setting.span(i), i, entry))
            yield place._replace(new=new.node, uses=[Use("triangle/sums", {"A": matrix})])


def _log_sum(setting: Setting, group: Group) -> Iterator[Bound]:
    """The logarithms that have one weight, as the logarithm of one ratio."""
    i = group.i
    for w, c, exponent in (*_logarithms(setting, group.summand), *_between_exponentials(setting, group)):
        ratio = Expr(setting.simplified(exp(exponent)))
        # Where the weight is 0, the term that stands in for it may cancel a divisor.
        z = Expr(min((setting.simplified(x * ratio) for x in (w, filled(setting, w.node))), key=size))
        mass, old = setting.mass(i, w), setting.simplified(setting.total(i, w * exponent))
        use = setting.use("log-sum", i, u=w, v=ratio, z=z)
        yield Bound(old, (mass * log(setting.mass(i, z) / mass)).node, factor := (Expr(group.factor) * c).node, [use])
        if setting.simplified(mass) is setting.simplified(setting.total(i, z)) is ONE:
            use = setting.use("pinsker", i, u=w, v=ratio, z=z)
            yield Bound(old, (-(setting.total(i, abs(w - z)) ** 2) / 2).node, factor, [use])


def _logarithms(setting: Setting, p: Poly) -> Iterator[tuple[Expr, Expr, Expr]]:
    """A weight, a number and a sum of logarithms, whose product is a part of the polynomial."""
    by_weight = dict[Monomial, dict[Monomial, Rational]]()
    for m, c in in_order(p):
        for atom in (atom for atom, e in m if atom.op is Op.LOG and e == 1):
            by_weight.setdefault(monomial([*m, (atom, -1)]), {})[((atom, 1),)] = c
    merged: dict[Node, Poly] = {}
    for weight, logs in by_weight.items():
        scale = min(map(abs, logs.values())) * (1 if in_order(logs)[0][1] > 0 else -1)
        exponent = written(scaled(logs, 1 / Fraction(scale)))
        merged[exponent] = added(merged.get(exponent, {}), {weight: scale})
    roots = any(e % 1 for m in p for _, e in m) or any(
        x.op is Op.POW and x.args[1].data == Fraction(1, 2) for x in walk([setting.term])
    )
    for exponent, weights in merged.items():
        scale = abs(in_order(weights)[0][1])
        sign = setting.sign(written(weights))
        if sign.nonnegative or sign.nonpositive:
            scale = scale if sign.nonnegative else -scale
            w = Expr(written(scaled(weights, 1 / Fraction(scale))))
            yield from ((w, Expr(const(scale * k)), Expr(exponent) / k) for k in (1, -1, *[2, -2] * roots))
    # In x exp(x), as under a softmax, x is the logarithm of the weight.
    for m, c in in_order(p):
        for atom, e in (power for power in m if power[0].op is Op.EXP):
            argument = next(iter(setting.normal(atom.args[0])), ())
            if moving := [power for power in argument if power in m]:
                w, exponent = Expr(written({monomial([*m, *((x, -k) for x, k in moving)]): 1})), -e * Expr(atom.args[0])
                factor = setting.simplified(Expr(written({m: c})) / (w * exponent))
                yield from [(w, Expr(factor), exponent)] * (not factor.loose and setting.sign(w).nonnegative)


def _between_exponentials(setting: Setting, group: Group) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The same, where the logarithm of a ratio of two exponentials has become a difference."""
    if len(group.summand) == 2 and all(any(atom.op is Op.EXP for atom, _ in m) for m in group.summand):
        known = [Expr(x) for x in setting.known(group.i, setting.term) if x.op is Op.EXP]
        for w, other in itertools.permutations(known, 2):
            exponent = Expr(setting.simplified(log(other / w)))
            if not (factor := setting.simplified(Expr(written(group.summand)) / (w * exponent))).loose:
                yield w, Expr(factor), exponent


def of_logarithms(setting: Setting, term: Node) -> Iterator[Bound]:
    """Several logarithms are that of one ratio, which is at most the ratio less 1."""
    for w, c, exponent in _logarithms(setting, setting.normal(term)):
        if len(logs := setting.normal(exponent)) > 1 or has_fold(exponent.node) or any(x % 1 for x in logs.values()):
            ratio = setting.simplified(exp(exponent))
            yield Bound(
                setting.simplified(exponent),
                (Expr(ratio) - 1).node,
                (w * c).node,
                [Use("log/tangent-at-one", {"a": ratio})],
            )


def _jensen(setting: Setting, place: Bound, i: Node, term: Expr, w: Node) -> Iterator[Bound]:
    """The sum is of the weights times a function of one entry, which lies on one side of its tangent at the mean."""
    value = setting.simplified(term / Expr(w))
    inputs = [x for x in outside(value) if x.op in (Op.INDEX, Op.SUM) and depends(x, i)]
    if len(inputs) != 1 or value is inputs[0] or (value.op in (Op.LOG, Op.EXP) and value.args[0] is inputs[0]):
        return
    x, mass = make(Op.VAR, data="the input"), setting.mass(i, w)
    function, mean = replaced(value, {inputs[0]: x}), setting.total(i, Expr(w) * Expr(inputs[0])) / mass
    if depends(function, i) or function.loose:
        return
    slope = setting.simplified(by_chain_rule(function, x)[0])
    a, b = (Expr(replaced(each, {x: mean.node})) for each in (function, slope))
    gap = Expr(value) - a - b * (Expr(inputs[0]) - mean)
    sign = setting.sign(gap)
    if sign.nonnegative != sign.nonpositive and setting.has_value(gap):
        s = 1 if sign.nonnegative else -1
        use = setting.use("jensen/tangent", i, u=w, v=s * Expr(value), z=inputs[0], a=s * a, b=s * b, c=mean)
        tangent = for_all(at_most(ZERO, s * gap), [(i, setting.span(i))])
        before = Fact(tangent, in_general=[vector(setting.span(i), i, inputs[0]), mean.node])
        yield place._replace(new=(mass * a).node, uses=[use], before=[before])
