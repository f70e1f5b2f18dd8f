"""Descent on an inequality's margin, from many starts at once. Each gradient is one batch of differences.

The float evaluator measures slack against rounding error, so an optimiser would shrink it by making terms cancel.
A margin is measured against the terms that the claim itself adds up.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from lemmata.language.core.binding import instantiate
from lemmata.language.core.construct import ZERO, all_of
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.vocabulary.entrywise import maximum, minimum, sqrt
from lemmata.language.vocabulary.folds import Min, cases
from lemmata.language.vocabulary.matrices import lambda_min, norm
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.builder import Builder
from lemmata.numeric.sample.layout import Rows
from lemmata.numeric.sample.sampler import Candidate, Sampler

MOST_UNKNOWNS = 300
DIFFERENCE = 1e-7
_NEWTON_STEPS = np.array([1 / 256, 1 / 32, 1 / 6, 1 / 2, 1, 2, 5, 16])
_PLAIN_STEPS = np.array([1e-3, 1e-2, 0.06, 0.3, 1])
# Rows, and whether a row that breaks a hypothesis is to be refused, to values; NaN or infinite for a row to avoid.
Objective = Callable[[Rows, bool], Rows]
_TINY = Fraction(1, 10**200)  # it makes 0/0 come to 1, so that an entry that is always tight hides no other


class _NoMarginError(Exception):
    pass


@functools.lru_cache(maxsize=64)
def margin(proposition: Node) -> Node | None:
    """Free of scale, and negative where the proposition is false. None where a lone term is compared with 0."""
    try:
        return _margin(proposition).node
    except _NoMarginError:
        return None


def _margin(node: Node) -> Expr:
    if node.static:
        return cases((Prop(node), 1), otherwise=-1)
    if node.key in ("psd", "pd"):
        matrix = Expr(node.args[1])
        return lambda_min(matrix + matrix.T) / (2 * sum(map(norm, _terms(matrix.node))) + _TINY)
    match node.op:
        case Op.NAMED | Op.FIT:
            return _margin(node.args[0])
        case Op.NOT:
            return -_margin(node.args[0])
        case Op.AND | Op.OR:
            return (minimum if node.op is Op.AND else maximum)(*map(_margin, node.args))
        case Op.FORALL:
            lo, hi = map(Expr, node.args[:2])
            return cases((lo <= hi, Min(lo, hi, lambda i: _margin(instantiate(node, i.node)))), otherwise=1)
        case Op.LE | Op.LT:
            left, right = map(Expr, node.args)
            return _least((right - left + _TINY) / (sqrt(sum(term * term for term in _terms(*node.args))) + _TINY))
    raise _NoMarginError


def _least(x: Expr) -> Expr:
    return Min(0, x.shape[0] - 1, lambda i: _least(x[i])) if x.ndim else x


def _terms(*sums: Node) -> list[Expr]:
    def parts(node: Node) -> tuple[Node, ...]:
        if node.op is Op.NAMED and not node.key:
            return node.args[:1]
        return node.args if node.op in (Op.ADD, Op.SUB, Op.NEG) else ()

    terms = [Expr(node) for node in walk(sums, parts) if not parts(node) and node is not ZERO]
    if not 2 <= len(terms) <= 50:
        raise _NoMarginError
    return terms


def margins(sampler: Sampler, inequalities: Sequence[Node], rows: Rows) -> Rows:
    """Rows × inequalities. The slack stands in where there is no margin."""
    batch = sampler.layout.batch(rows)
    found = (batch.value(own) if (own := margin(each)) else batch.slack(each) for each in inequalities)
    return np.stack([np.broadcast_to(each, len(rows)) for each in found], axis=1)


def scales_of(sampler: Sampler, rows: Rows) -> Rows:
    """The typical size of each entry's variable."""
    scales = np.ones_like(rows)
    for span in sampler.layout.spans.values():
        if span.stop > span.start:
            size = np.sqrt((rows[:, span] ** 2).mean(axis=1, keepdims=True))
            scales[:, span] = np.where(size > 0, size, 1)
    return scales


def descend(objective: Objective, starts: Rows, scales: Rows, budget: Budget, stop: float) -> tuple[Rows, Rows]:
    """BFGS from every start in step, so that they share each batch. Returns the ends, and the values there."""
    (count, width), x = starts.shape, starts.copy()
    offsets = np.eye(width + 1, width, -1) * DIFFERENCE
    values, inverse = np.full(count, np.inf), np.tile(np.eye(width), (count, 1, 1))
    moved, slopes = np.zeros_like(x), np.zeros_like(x)
    live, iteration, spare = np.arange(count), 0, 4

    def at(steps: Rows, strict: bool) -> Rows:
        found = objective((x[live, None] + steps * scales[live, None]).reshape(-1, width), strict)
        return np.where(np.isfinite(found), found, np.inf).reshape(len(live), -1)

    while len(live) and spare and budget.left > stop:
        near = at(np.broadcast_to(offsets, (len(live), *offsets.shape)), False)
        slope = np.nan_to_num((near[:, 1:] - near[:, :1]) / DIFFERENCE, nan=0, posinf=0, neginf=0)
        length = np.linalg.norm(slope, axis=1, keepdims=True) + 1e-300
        s, y, h = moved[live], slope - slopes[live], inverse[live]
        bend = (s * y).sum(axis=1)
        if iteration <= 1:
            first = np.where(bend > 0, bend / ((y * y).sum(axis=1) + 1e-300), 0.3 / length[:, 0])
            h = np.eye(width) * first[:, None, None]
        rho, hy = np.where(bend > 1e-300, 1 / bend, 0)[:, None, None], h @ y[..., None]
        cross = hy * s[:, None]
        h = h - rho * (cross + cross.mT) + rho * (1 + rho * (y[:, None] @ hy)) * s[..., None] * s[:, None]
        newton, plain = -(h @ slope[..., None]).mT, -(slope / length)[:, None] * np.sqrt(width)
        steps = np.concatenate([newton * _NEWTON_STEPS[:, None], plain * _PLAIN_STEPS[:, None]], axis=1)
        steps = np.clip(np.nan_to_num(steps), -1e3, 1e3)
        tried = at(steps, True)
        best = tried.argmin(axis=1)
        step, value = steps[np.arange(len(live)), best], tried.min(axis=1)
        better = value < near[:, 0] - 1e-7 * abs(near[:, 0])
        live, step, value = live[better], step[better], value[better]
        x[live] += step * scales[live]
        values[live], moved[live], slopes[live], inverse[live] = value, step, slope[better], h[better]
        live = live[(value > 1e-8) | (value < -1e-11)]  # else it has come to a case of equality
        # A few more steps past a violation leave room to round it.
        iteration, spare = iteration + 1, 0 if values.min() < -0.02 else spare - (values.min() < -1e-7)
    return x, values


def offer_rounded(sampler: Sampler, builder: Builder, ends: Rows) -> None:
    """Assess the ends with ever more digits. Short ones make short witnesses, and can land on an exact tie."""
    scales = 10.0 ** np.floor(np.log10(scales_of(sampler, ends)))
    raw = np.concatenate(
        [ends.round(), *(np.round(ends / scales * k) * scales / k for k in (2, 6, 10, 100, 1e3, 1e5, 1e9))]
    )
    raw = raw[np.isfinite(raw).all(axis=1)]
    if len(raw):
        sampler.assess(builder.build(raw), lambda k: Candidate(builder, raw[k]))


def meet_inequalities(sampler: Sampler, work: float) -> None:
    """Look for rows that meet the inequalities among the hypotheses, where chance has found none."""
    context, inequalities = sampler.context, sampler.context.analysis.inequalities
    builder = sampler.builder(context.analysis.constructions[0]._replace(smooth=True))

    def shortfall(raw: Rows, strict: bool) -> Rows:
        context.budget.spend(sampler.layout.cost(all_of(inequalities)).of(len(raw)) + 200_000)
        room = margins(sampler, inequalities, builder.build(raw))
        return np.where(room.min(axis=1) > 0, -1, (np.minimum(room - 0.01, 0) ** 2).sum(axis=1))

    starts = draws.gaussian(context.rng, 8, sampler.layout.width) * np.array([[1], [0.1]] * 4)
    ends, _ = descend(shortfall, starts, scales_of(sampler, starts), context.budget, context.budget.left - work)
    offer_rounded(sampler, builder, ends)
