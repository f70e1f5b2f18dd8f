"""Bounds for weighted logarithms: the log-sum inequality, Pinsker's, and the tangent at 1."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ONE, const
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.vocabulary.entrywise import exp, log, mask
from lemmata.symbolic.kernel.algebra.powers import Monomial, Poly, added, in_order, monomial, scaled, written
from lemmata.symbolic.tactics.folds.setting import Bound, Group, Setting, Use
from lemmata.symbolic.tactics.folds.terms import has_fold, range_of, size


class Weighted(NamedTuple):
    """A part of a polynomial, as the product of these three."""

    weight: Expr  # it is not negative
    factor: Expr  # it is the same at every index
    logarithm: Expr


def filled(setting: Setting, weight: Node) -> Expr:
    """A weight with 1 in place of 0, so that it has a logarithm."""
    return Expr(weight) if setting.is_positive(weight) else Expr(weight) + 1 - mask(Expr(weight))


def of_sum(setting: Setting, fold: Node, near: Node) -> Iterator[Bound]:
    """From below, by a geometric mean."""
    if not any(node.op in (Op.LOG, Op.EXP, Op.PRODUCT) for node in walk([near, setting.term, *setting.facts])):
        return
    term = Expr(instantiate(fold, i := setting.index(range_of(fold))))
    for w in (w for w in setting.weights(i, near) if w is not setting.simplified(term)):
        mass, ratio = setting.mass(i, w), Expr(setting.simplified(term / Expr(w)))
        ratio = ratio if setting.has_value(ratio) else term / filled(setting, w)
        if setting.is_positive(ratio):
            mean = exp(setting.total(i, Expr(w) * log(ratio)) / mass)
            yield Bound(fold, (mass * mean).node, uses=[setting.use("log-sum", i, u=w, v=ratio, z=term)])


def of_group(setting: Setting, group: Group) -> Iterator[Bound]:
    """From above, for the logarithms that have one weight."""
    i, p = group.i, group.summand
    for w, c, logarithm in (*_written(setting, p), *_of_the_weight(setting, p), *_of_two_weights(setting, group)):
        ratio, factor = Expr(setting.simplified(exp(logarithm))), (Expr(group.factor) * c).node
        # Where the weight is 0, the term that stands in for it may cancel a divisor.
        z = Expr(min((setting.simplified(x * ratio) for x in (w, filled(setting, w.node))), key=size))
        mass, other, old = setting.mass(i, w), setting.mass(i, z), setting.simplified(setting.total(i, w * logarithm))
        yield Bound(old, (mass * log(other / mass)).node, factor, [setting.use("log-sum", i, u=w, v=ratio, z=z)])
        if mass.node is other.node is ONE:
            distance = setting.total(i, abs(w - z))
            yield Bound(old, (-(distance**2) / 2).node, factor, [setting.use("pinsker", i, u=w, v=ratio, z=z)])


def of_scalar(setting: Setting, term: Node) -> Iterator[Bound]:
    """Several logarithms are that of one ratio, which is at most the ratio less 1."""
    for w, c, logarithm in _written(setting, setting.normal(term)):
        logs = setting.normal(logarithm)
        if len(logs) > 1 or has_fold(logarithm.node) or any(x % 1 for x in logs.values()):  # z3 knows the rest
            use = Use("log/tangent-at-one", {"a": (ratio := setting.simplified(exp(logarithm)))})
            yield Bound(written(logs), (Expr(ratio) - 1).node, (w * c).node, [use])


def _written(setting: Setting, p: Poly) -> Iterator[Weighted]:
    """The logarithms that stand in it. Beside a square root, their ratio is also tried under one."""
    by_weight: dict[Monomial, Poly] = {}
    for m, c in in_order(p):
        for atom in (atom for atom, e in m if atom.op is Op.LOG and e == 1):
            weight = monomial([*m, (atom, -1)])
            by_weight[weight] = added(by_weight.get(weight, {}), {((atom, 1),): c})
    by_logarithm: dict[Node, Poly] = {}
    for weight, logs in by_weight.items():
        scale = min(abs(Fraction(c)) for c in logs.values()) * (1 if in_order(logs)[0][1] > 0 else -1)
        key = written(scaled(logs, 1 / scale))
        by_logarithm[key] = added(by_logarithm.get(key, {}), {weight: scale})
    roots = any(x.op is Op.POW and x.args[1].data == Fraction(1, 2) for x in walk([setting.term]))
    for key, weights in by_logarithm.items():
        if (sign := setting.sign(written(weights))).known:
            scale = abs(Fraction(in_order(weights)[0][1])) * (1 if sign.nonnegative else -1)
            w = Expr(written(scaled(weights, 1 / scale)))
            yield from (Weighted(w, Expr(const(scale * k)), Expr(key) / k) for k in (1, -1, *[2, -2] * roots))


def _of_the_weight(setting: Setting, p: Poly) -> Iterator[Weighted]:
    """In x exp(x), as under a softmax, x is the logarithm of the weight."""
    for m, c in in_order(p):
        for atom, e in (power for power in m if power[0].op is Op.EXP):
            if moving := [power for power in next(iter(setting.normal(atom.args[0])), ()) if power in m]:
                w = Expr(written({monomial([*m, *((x, -k) for x, k in moving)]): 1}))
                yield from _as_weighted(setting, {m: c}, w, -e * Expr(atom.args[0]))


def _of_two_weights(setting: Setting, group: Group) -> Iterator[Weighted]:
    """In (y − x) exp(x), the difference is the logarithm of a ratio."""
    if len(group.summand) == 2 and all(any(atom.op is Op.EXP for atom, _ in m) for m in group.summand):
        known = [Expr(x) for x in setting.known(group.i, setting.term) if x.op is Op.EXP]
        for w, other in itertools.permutations(known, 2):
            yield from _as_weighted(setting, group.summand, w, Expr(setting.simplified(log(other / w))))


def _as_weighted(setting: Setting, p: Poly, w: Expr, logarithm: Expr) -> Iterator[Weighted]:
    factor = setting.simplified(Expr(written(p)) / (w * logarithm))
    if not factor.loose and setting.sign(w).nonnegative:
        yield Weighted(w, Expr(factor), logarithm)
