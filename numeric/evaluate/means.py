"""The mean over a law: a weighted sum of outcomes where that is exact, and else a quadrature."""

from __future__ import annotations

import functools
import math

from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import CONTINUOUS, UNKNOWN, base_of
from lemmata.language.core.node import Node
from lemmata.language.operators.integrands import converges_if
from lemmata.numeric.evaluate import chance
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.binders import in_parts
from lemmata.numeric.evaluate.context import Context
from lemmata.numeric.evaluate.matrices import sqrtm
from lemmata.numeric.evaluate.quadrature import integral
from lemmata.numeric.evaluate.values import TOLERANCE, Shape, Status, Value, common_lead, either, widen


@functools.lru_cache(maxsize=1024)
def convergence(mean: Node) -> list[Node] | None:
    """Conditions under which it converges, or None if we know of none."""
    return converges_if(mean) if chance.is_integral(mean) else []


def unconverged(context: Context, mean: Node) -> Array:
    """A value for `missing`, wherever the mean is not shown to converge."""
    missing = None
    for condition in convergence(mean) or ():
        found = context.get(condition) or context.absent(condition)
        missing = either(missing, found.flag(found.data[..., 0] < 1, 0, Status.DIVERGENT))
    return missing


class Law:
    """A law at a batch of points: an array of independent draws, each from a finite or a standard continuous law."""

    def __init__(self, context: Context, node: Node, shape: Shape) -> None:
        self.context, self.node, self.base, self.shape = context, node, base_of(node), shape
        self.family = chance.standard_of(node)
        self.each = shape[len(shape) - len(self.base.shape) :] if self.family in UNKNOWN else ()  # one draw's shape
        self.draws = math.prod(shape[: len(shape) - len(self.each)])
        self.missing: Array = None
        self.root: Value | None = None  # of a Gaussian's covariance

    @staticmethod
    def of(context: Context, node: Node) -> Law | None:
        """None if it has no value at any sample."""
        if not context.fits(base_of(node)) or (shape := context.shape(node)) is None:
            return None
        law = Law(context, node, shape)
        if law.base.data.family == "gaussian":
            if not (covariance := context.get(law.base.args[1])):
                return None
            covariance = covariance.finite()
            law.root = sqrtm(covariance).marked(covariance.missing) if shape[-1] else covariance
            law.missing = law.root.missing
        return law

    def atoms(self) -> tuple[Value, Value] | None:
        """Those of a finite law, along the first axis of their shape, and their weights."""
        context, backend = self.context, self.context.backend
        if self.family in UNKNOWN:
            atoms, weights = map(backend.asarray, context.laws[self.base.name])
            return Value(backend, atoms, 1 + len(self.each)), Value(backend, weights, 1)
        n, *given = self.base.args
        if (count := context.number(n)) is None or count < 1:
            return None
        if count > chance.MOST_PICKS:
            raise LimitError(chance.TOO_MANY)
        if not (p := context.get(given[0]) if given else context.filled((int(count),), 1 / count)):
            return None
        p = p.finite()
        wrong = context.xp.any(p.data < -1e-15, axis=-1) | (abs(context.xp.sum(p.data, axis=-1) - 1) > TOLERANCE)
        self.missing = p.like(p.data, missing=p.flag(wrong, 0)).marked(p.missing).missing
        return p.like(backend.asarray(backend.arange(int(count)))[None]), p

    def picked(self, atoms: Value, weights: Value, uniform: Array) -> Value:
        """The atoms that numbers in [0, 1) pick, which lie along a last axis after the leading ones."""
        xp, backend, each = self.context.xp, self.context.backend, len(self.each)
        ends = xp.cumulative_sum(weights.data, axis=-1)
        ends, uniform = ends[..., :-1] / ends[..., -1:], backend.asarray(uniform)
        if math.prod(weights.lead) == 1:
            places = xp.searchsorted(ends.reshape(-1), uniform, side="right")
        else:
            self.context.reserve(self.node, common_lead([weights, weights.like(uniform)]), (self.draws, *weights.shape))
            places = xp.sum(uniform[..., None] >= ends[..., None, :], axis=-1)
        if len(atoms.data) == 1:
            return atoms.like(atoms.data[0][places], 1 + each)
        self.context.reserve(self.node, places.shape[:-1], self.shape)
        return atoms.like(atoms.data[backend.arange(len(atoms.data))[:, None], places], 1 + each)

    def variable(self, draws: Value) -> Value:
        """The value of the mean's variable, from draws along the first axis of their shape."""
        x = draws.like(draws.data.reshape(draws.lead + self.shape), len(self.shape), cancelled=draws.cancelled)
        if not self.root or 0 in self.shape:
            return x
        self.context.reserve(self.node, common_lead([x, self.root]), self.shape)
        rows = x.data.reshape((*x.lead, -1, self.shape[-1]))
        moved = rows @ self.root.data
        return x.like(moved.reshape((*moved.shape[:-2], *self.shape)))


def expectation(context: Context, node: Node, shape: Shape) -> Value | None:
    if not (law := Law.of(context, node.args[0])):
        return None
    if chance.is_integral(node) and law.draws:
        result = integral(context, node, shape, law.draws, law.variable).marked(unconverged(context, node))
    elif law.family in CONTINUOUS:
        rule = chance.gauss_rule(law.family, chance.gauss_count(node) if law.draws else 1)
        atoms, weights = (Value(context.backend, context.backend.asarray(part)[None], 1) for part in rule)
        result = _summed(context, node, shape, law, atoms, weights)
    elif finite := law.atoms():
        result = _summed(context, node, shape, law, *finite)
    else:
        return None
    return result.marked(law.missing)


def _summed(context: Context, node: Node, shape: Shape, law: Law, atoms: Value, weights: Value) -> Value:
    xp, backend, outer, each = context.xp, context.backend, context.depth(node), len(law.each)
    scheme = chance.scheme_for(node, law.shape[0] if law.shape else 1, law.draws, weights.shape[0])
    table = chance.outcomes(scheme)
    # Both get all the leading axes, so that the outcomes can go before them.
    points, masses = (part.data[(None,) * (outer - len(part.lead))] for part in (atoms, weights))
    if scheme.moved is not None:
        centre = xp.sum(points * widen(masses, each), axis=outer, keepdims=True)
        points = xp.concat([xp.broadcast_to(points, (*centre.shape[:outer], *atoms.shape)), centre], axis=outer)
        masses = xp.concat([masses, backend.full((*masses.shape[:-1], 1), 1.0)], axis=-1)

    def picked(array: Array, places: Array) -> Array:
        context.reserve(node, (len(places), *array.shape[:outer]), (places.shape[1], *array.shape[outer + 1 :]))
        return xp.moveaxis(array[(*[slice(None)] * outer, xp.asarray(places, device=backend.device))], outer, 0)

    def terms(first: int, last: int) -> tuple[Value | None, Array]:
        own, factor = picked(masses, table.used[first:last]), widen(backend.asarray(table.factors[first:last]), outer)
        powers = 1 if table.powers is None else backend.asarray(table.powers[first:last])[:, *[None] * outer]
        if table.powers is None or law.draws < 64:
            weight = xp.prod(own**powers, axis=-1) * factor
        else:  # the powers alone would underflow
            weight = xp.exp(xp.sum(xp.where(own > 0, xp.log(own), -1e6) * powers, axis=-1) + xp.log(factor))
        draws = Value(backend, picked(points, table.picks[first:last]), 1 + each)
        draws.cancelled = None if scheme.moved is None else atoms.size
        if found := context.at(node, outer + 1, law.variable(draws)):
            context.reserve(node, common_lead([found, found.like(weight, 0)]), shape)
            found = found.like(found.data * widen(weight, found.rank), None, found.missing, found.scale * abs(weight))
        return found, (None if (weight != 0).all() else weight != 0)

    return in_parts(context, node, shape, len(table.picks), terms, outer)
