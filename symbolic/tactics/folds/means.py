"""The classical inequalities between sums, as bounds: Cauchy and Schwarz's, Hölder's, Minkowski's, Jensen's."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmata.language.calculus import by_chain_rule
from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.entrywise import sqrt
from lemmata.symbolic.kernel.algebra.powers import Poly, written
from lemmata.symbolic.tactics.folds.setting import Bound, Fact, Group, Setting, Use, at_most
from lemmata.symbolic.tactics.folds.terms import depends, for_all, has_fold, outside, range_of, replaced, vector


def of_sum(setting: Setting, fold: Node, near: Node) -> Iterator[Bound]:
    i, place = setting.index(range_of(fold)), Bound(fold, ZERO)
    term, known = Expr(instantiate(fold, i)), setting.known(i, near)
    yield from _cauchy_schwarz(setting, place, i, term, known)
    yield from _hoelder(setting, place, i, term, known)
    yield from _triangle(setting, place, i, setting.normal(term))
    for w in (w for w in setting.weights(i, near) if w is not setting.simplified(term)):
        yield from _jensen(setting, place, i, term, w)


def of_group(setting: Setting, group: Group, near: Node) -> Iterator[Bound]:
    if len(group.summand) > 1:
        place, term = Bound(group.sums, ZERO, group.factor), Expr(written(group.summand))
        yield from _cauchy_schwarz(setting, place, group.i, term, setting.known(group.i, near))


def of_root(setting: Setting, base: Node, near: Node) -> Iterator[Bound]:
    """For several sums under one root."""
    for group in (each for each in setting.groups(setting.normal(base)) if each.sums is base):
        term, known = Expr(written(group.summand)), setting.known(group.i, near)
        yield from _cauchy_schwarz(setting, Bound(base, ZERO), group.i, term, known)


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
        root = sqrt(setting.total(i, u) * setting.total(i, v))
        use = setting.use("sums/cauchy-schwarz", i, u=u, v=v, z=term)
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
    scalars = [Expr(x) for x in parts if x.op in (Op.VAR, Op.DIV, Op.ADD, Op.CONST) and not has_fold(x)]
    within = (x for x in scalars if (sign := setting.sign(x * (1 - x))).nonnegative and not sign.zero)
    found = (y for x in within if x.node.data != Fraction(1, 2) for y in (x, 1 - x))
    exponents = [*map(Expr, dict.fromkeys(map(setting.simplified, found)))][:4]
    others = [Expr(x) for x in known if x is not setting.simplified(term) and setting.sign(x).nonnegative]
    for a, b in (pair for pair in itertools.permutations(exponents, 2) if setting.sign(pair[0] + pair[1] - 1).zero):
        for u, v in itertools.combinations(others, 2):
            if setting.sign(u**a * v**b - abs(term)).nonnegative:
                name = "hoelder/positive-sums" if setting.is_positive(u * v) else "hoelder"
                bound = setting.total(i, u) ** a * setting.total(i, v) ** b
                for s in (1, -1):
                    use = setting.use(name, i, u=u, v=v, z=s * term, a=a, b=b)
                    yield place._replace(new=(s * bound).node, uses=[use])


def _triangle(setting: Setting, place: Bound, i: Node, summand: Poly) -> Iterator[Bound]:
    """The squared norm of a sum of vectors."""
    for [(rows, e)] in (m for m in summand if len(m) == len(summand) == 1):
        if rows.op is Op.SUM and e == 2 and not any(depends(end, i) for end in rows.args[:2]):
            j = setting.index(range_of(rows))
            entry = instantiate(rows, j)
            new = setting.total(j, sqrt(setting.total(i, Expr(entry) ** 2))) ** 2
            matrix = vector(setting.span(j), j, vector(setting.span(i), i, entry))
            yield place._replace(new=new.node, uses=[Use("triangle/sums", {"A": matrix})])


def _jensen(setting: Setting, place: Bound, i: Node, term: Expr, w: Node) -> Iterator[Bound]:
    """The sum is of the weights times a function of one entry, which lies on one side of its tangent at the mean."""
    value = setting.simplified(term / Expr(w))
    inputs = [x for x in outside(value) if x.op in (Op.INDEX, Op.SUM) and depends(x, i)]
    if len(inputs) != 1 or value is inputs[0] or (value.op in (Op.LOG, Op.EXP) and value.args[0] is inputs[0]):
        return
    x, mass = make(Op.VAR, data="the input"), setting.mass(i, w)
    function, mean = replaced(value, {inputs[0]: x}), setting.mass(i, Expr(w) * Expr(inputs[0])) / mass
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
