"""Finds the point that gathers the gradients, in a method that is written with a momentum term."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from lemmata.language.core.binding import substitute
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.functions.classes import square
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio
from lemmata.symbolic.tactics.convexity.interpolation import Interpolation
from lemmata.symbolic.tactics.convexity.rates.iteration import TIME, Iteration
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.series.terms import plus


class Lookahead(NamedTuple):
    """Terms in `TIME`. A potential has the distance of `point` from the minimiser, and `weights` on the values."""

    point: Node
    weights: tuple[Node, ...]


def lookahead(iteration: Iteration, prove: Interpolation) -> Lookahead | None:
    """The point x + c (y − x) of two states x and y, where the next y is less a momentum β times x.

    Only gradients move that point if β = (c − 1) / c′, where c′ is the next c.
    """
    states = iteration.states()
    if len(states) != 2 or states[0].shape != states[1].shape:
        return None
    t, during = iteration.during(iteration.goal, iteration.first)
    now, later = ([Expr(substitute(x, {TIME: at})) for x in states] for at in (t, plus(t, 1)))
    forms = prove.setting(Chain(during, prove.conditions), [square(x).node for x in (*now, *later)]).forms
    for i, j in itertools.permutations(range(2)):
        old, new = forms.read(now[i].node), forms.read(later[j].node)
        if not isinstance(old, Ratio) or len(old.top) != 1:
            continue
        momentum = -forms.split(new, [old.position]).get((old.position,), 0)
        if momentum == 0 or momentum == -1:
            continue
        x, y = Expr(states[i]), Expr(states[j])
        if t not in walk([beta := forms.written(momentum)]):
            # Strong convexity takes up half of what the momentum leaves.
            return Lookahead((x + 2 / (1 - Expr(beta)) * (y - x)).node, ())
        for c in _reaches(forms, momentum, t):
            if forms.read((Expr(beta) * _moved(c, t, 1) - Expr(c) + 1).node) == 0:
                reach, earlier = (Expr(substitute(c, {t: plus(TIME, by)})) for by in (0, -1))
                weights = reach**2, earlier**2, reach * (reach - 1)
                return Lookahead((x + reach * (y - x)).node, tuple(w.node for w in weights))
    return None


def _moved(term: Node, t: Node, by: int) -> Expr:
    return Expr(substitute(term, {t: plus(t, by)}))


def _reaches(forms: Forms, momentum: Number, t: Node) -> Iterator[Node]:
    """What c may be: an entry of a sequence, or a multiple of the momentum's denominator one step before."""
    yield from [x for x in forms.nodes.values() if x.op is Op.INDEX and not x.shape and t in walk(x.args[1:])]
    top, bottom = (forms.written(forms.ring.ratio(p, forms.ring.one)) for p in forms.ring.parts(momentum))
    before = _moved(bottom, t, -1)
    if (scale := forms.read((before - Expr(top)).node)) != 0:
        yield (before / Expr(forms.written(scale))).node
