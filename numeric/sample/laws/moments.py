"""The steps of a construction that give a law its support, its mean and its spread. They keep it rational."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np

from lemmata.language.core.construct import ZERO, all_of, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.laws import base_of
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.logic import psd
from lemmata.numeric.evaluate.chance import degree_of
from lemmata.numeric.sample.constraints import BOUNDS, Constraint, dependence
from lemmata.numeric.sample.constructions import Stage
from lemmata.numeric.sample.cost import means_in
from lemmata.numeric.sample.equations import Step
from lemmata.numeric.sample.layout import Layout, Rows, exactly, like, to_floats
from lemmata.numeric.sample.structures import real as structures

_SHRINKING = np.array([0.9, 0.75, 0.5, 0.3, 0.1, 0.01, 1e-4])


class Moments:
    """Each step keeps what the earlier ones have met, if it can. The hypotheses are checked afterwards."""

    def __init__(self, layout: Layout, stage: Stage, *, smooth: bool) -> None:
        self.layout, self.law, self.constraints, self.smooth = layout, stage.variable, stage.constraints, smooth
        self.shape, self.symmetric = layout.atom_shapes[self.law], self.law.data.family == "symmetric"
        self.limits = [c for c in self.constraints if c.kind in ("floor", "ceiling") and self._fits(c.detail)]
        self.mean = next((c for c in self._of("zero") if self._degree(c) == 1 and self._fits(c.subject, True)), None)

    def _of(self, *kinds: str) -> list[Constraint]:
        return [each for each in self.constraints if each.kind in kinds]

    def _fits(self, term: Node | None, whole: bool = False) -> bool:
        """Whether it has the shape of an atom, or is one number for all of its entries."""
        return term is not None and (term.shape == self.law.shape or not (term.shape or whole))

    def _degree(self, constraint: Constraint) -> float:
        return max(degree_of(each) for each in means_in(constraint.subject) if base_of(each.args[0]) is self.law)

    def steps(self) -> Iterator[Step]:
        if 0 in self.shape:
            return
        sure, spreads = self._of("surely"), [c for c in self._of("zero", *BOUNDS) if c is not self.mean]
        yield from [self._clip] if self.limits else []
        yield from (functools.partial(self._onto_shell, each) for each in self._of("shell") if self.shape)
        convex = len(sure) <= len(self.limits) or self.mean
        yield from [] if convex else [functools.partial(self._drop, all_of(map(_met, sure)))]
        yield from [self._centre] if self.mean and not self.symmetric else []
        square = (self.law.shape * 2, self.law.shape) if len(self.shape) < 2 and not sure else ()
        second = (c for c in self._of("zero") if c.subject.shape in square and self._degree(c) == 2)
        if (covariance := next(second, None)) and self.layout.atoms[self.law] > math.prod(self.shape):
            spreads.remove(covariance)
            yield functools.partial(self._spread, covariance.subject)
        elif sure or self._of("psd") or any(c.subject.shape for c in self._of(*BOUNDS)):
            arrays = [c for c in self._of("psd", *BOUNDS) if c.subject.shape]
            yield functools.partial(self._shrink, all_of(map(_met, [*sure, *arrays])))
        moments = [c for c in self._of("zero") if not c.subject.shape]
        if any(2 < self._degree(c) < math.inf for c in moments) and not self.symmetric:
            yield functools.partial(self._reweigh, [c.subject for c in moments])
        for each in spreads if self.layout.atoms[self.law] > 1 else ():
            if not each.subject.shape:
                yield functools.partial(self._dilute, each, stretch=each.kind == "zero" and not sure)

    def _table(self, rows: Rows) -> tuple[Rows, Rows]:
        """Views of the atoms' entries and of their weights, which are made positive and not all 0."""
        table = self.layout.part(rows, self.law)
        atoms, weights = table[..., :-1], table[..., -1]
        weights[:] = abs(weights)
        weights[:, 0] = np.where(weights.sum(axis=1) == 0, like(rows, 1), weights[:, 0])
        return atoms, weights

    def _value(self, node: Node, rows: Rows) -> Rows:
        """Its entries, in a form that broadcasts against the atoms."""
        return self.layout.value(node, rows).reshape(len(rows), 1, -1)

    def _at(self, rows: Rows, atoms: Rows) -> Rows:
        """A copy of the rows with other atoms."""
        moved = rows.copy()
        self.layout.part(moved, self.law)[..., :-1] = atoms
        return moved

    def _holds(self, proposition: Node, rows: Rows) -> Rows:
        floats = to_floats(rows.flat).reshape(rows.shape) if rows.dtype == object else rows
        return self.layout.value(proposition, floats) == 1

    def _range(self, rows: Rows) -> tuple[Rows, Rows]:
        low, high = like(rows, -structures.FAR), like(rows, structures.FAR)
        for each in self.limits:
            limit = self._value(each.detail or ZERO, rows)
            low, high = (np.maximum(low, limit), high) if each.kind == "floor" else (low, np.minimum(high, limit))
        return (np.maximum(low, -high), np.minimum(high, -low)) if self.symmetric else (low, high)

    def _clip(self, rows: Rows) -> None:
        """Extreme laws have their atoms at the ends."""
        atoms, _ = self._table(rows)
        low, high = (np.broadcast_to(end, atoms.shape) for end in self._range(rows))
        if (strict := any(each.axes for each in self.limits)) or self.smooth:
            atoms[:] = structures.within(atoms, low, high, np.array(strict), self.smooth)
        else:
            atoms[:] = np.minimum(np.maximum(atoms, low), high)

    def _onto_shell(self, shell: Constraint, rows: Rows) -> None:
        atoms, _ = self._table(rows)
        atoms[:] = structures.sphere(atoms) * self._value(shell.detail or ZERO, rows)

    def _drop(self, proposition: Node, rows: Rows) -> None:
        """Take the weight off the atoms that break it, unless all do."""
        atoms, weights = self._table(rows)
        trials = np.concatenate([self._at(rows, atoms[:, k, None]) for k in range(atoms.shape[1])])
        kept = np.where(self._holds(proposition, trials).reshape(-1, len(rows)).T, weights, like(rows, 0))
        weights[:] = np.where(kept.sum(axis=1, keepdims=True) == 0, weights, kept)

    def _reweigh(self, gaps: list[Node], rows: Rows) -> None:
        """Moments are linear in the weights. Take the nearest weights that meet them all, unless one is negative."""
        atoms, weights = self._table(rows)
        at_atoms = (self.layout.residuals(gaps, self._at(rows, atoms[:, k, None])) for k in range(atoms.shape[1]))
        slopes = np.stack([*at_atoms], axis=2)
        found = weights - structures.solve(slopes, slopes @ weights[..., None])[..., 0]
        usable = (found >= 0).all(axis=1) & (found.sum(axis=1) * 1000 > weights.sum(axis=1))
        weights[:] = np.where(usable[:, None], found, weights)

    def _target(self, rows: Rows) -> Rows:
        """The mean that is asked for, or else the point of the support that is nearest to 0."""
        if self.mean and not self.symmetric:
            at_0, at_1 = (self._value(self.mean.subject, self._at(rows, like(rows, k))) for k in (0, 1))
            return _ratio(at_0, at_0 - at_1)
        low, high = self._range(rows)
        return np.minimum(np.maximum(np.full((len(rows), 1, 1), like(rows, 0)), low), high)

    def _centre(self, rows: Rows) -> None:
        """By a shift. Numbers that must stay in a range are weighted anew instead, if some lie on either side."""
        (atoms, weights), target = self._table(rows), self._target(rows)
        if self.limits and atoms.shape[2] == 1:
            gaps, zero = (atoms - target)[..., 0], like(rows, 0)
            above, below = ((np.maximum(g, zero) * weights).sum(axis=1, keepdims=True) for g in (gaps, -gaps))
            weights[:] = np.where((gaps > 0) & (below > 0), weights * _ratio(below, above), weights)
        mean = (atoms * weights[..., None]).sum(axis=1, keepdims=True) / weights.sum(axis=1)[:, None, None]
        atoms[:] = _without_rounding(atoms - mean, atoms) + target

    def _shrink(self, proposition: Node, rows: Rows) -> None:
        """Move the atoms towards the target, by the least step that makes the proposition true."""
        if not len(failing := np.flatnonzero(~self._holds(proposition, rows))):
            return
        own = rows[failing]
        atoms, target = self._table(own)[0], self._target(own)
        factors = exactly(np.r_[_SHRINKING, 0])[0] if rows.dtype == object else np.r_[_SHRINKING, 0]
        trials = np.stack([self._at(own, target + (atoms - target) * factor) for factor in factors])
        holds = self._holds(proposition, trials.reshape(-1, rows.shape[1])).reshape(len(factors), -1)
        rows[failing] = trials[holds.argmax(axis=0), np.arange(len(own))]

    def _dilute(self, constraint: Constraint, rows: Rows, *, stretch: bool) -> None:
        """Meet one number exactly by moving weight to an atom at the centre, in which any mean is linear."""
        atoms, weights = self._table(rows)
        gap = self._value(constraint.subject, rows)[:, 0, 0]
        if not len(chosen := np.flatnonzero((gap != 0) if constraint.kind == "zero" else (gap < 0))):
            return
        own = rows[chosen]
        atoms, weights = self._table(own)
        weights[:, -1], target = like(rows, 0), self._target(own)
        if self.mean and not self.symmetric:
            self._centre(own)
        elif self.symmetric or not self.limits:  # a variance is linear only about the mean
            mean = (self._table(own)[0] * weights[..., None]).sum(axis=1, keepdims=True)
            central = len(means_in(constraint.subject)) > 1 and not self.symmetric
            target = mean / weights.sum(axis=1)[:, None, None] if central else target
        atoms[:, -1:] = target
        still, spread = (self._value(constraint.subject, each)[:, 0] for each in (self._at(own, target), own))
        if stretch:  # by a whole factor, until a second moment overshoots
            short = np.nan_to_num(to_floats(_ratio(still, still - spread).flat), posinf=0).clip(1, 1e30)
            factor = np.ceil(short**0.5 - 1e-9)
            atoms[:] = (
                target + (atoms - target) * (exactly(factor)[0] if rows.dtype == object else factor)[:, None, None]
            )
            spread = self._value(constraint.subject, own)[:, 0]
        share = _ratio(still, still - spread)
        share = share / 2 if constraint.kind == "positive" else share
        share = np.where((share >= 0) & (share <= 1), share, like(rows, 1))
        weights[:] = self._table(own)[1] / weights.sum(axis=1, keepdims=True) * share
        weights[:, -1:] = -share + 1
        rows[chosen] = own

    def _spread(self, subject: Node, rows: Rows) -> None:
        """Give it the covariance that is asked for, on n + 1 atoms and perhaps one at the centre.

        With C = L D Lᵀ, walk through the coordinates. Each either ends the walk with a step up or takes a step down,
        of mean 0. Such steps are uncorrelated, and their lengths and odds can give any variances D rationally.
        """
        (atoms, weights), target, n = self._table(rows), self._target(rows), math.prod(self.shape)
        wanted = self._value(subject, self._at(rows, target))
        if subject.op is Op.SUB and self.law in dependence(subject.args[0]).used:
            wanted = -wanted
        wanted = wanted * structures.identity(rows, n) if wanted.shape[2] == n else wanted.reshape(-1, n, n)
        lower, variances = _ldl(wanted)
        total, one = weights.sum(axis=1), like(rows, 1)
        idle = weights[:, -1] / (total + weights[:, -1]) * int(atoms.shape[1] > n + 1)
        steps, reach = np.full(atoms.shape, like(rows, 0)), -idle + 1
        weights[:] = like(rows, 0)
        weights[:, -1] = idle
        for j in range(n):
            stride = np.where(atoms[:, j, j] == 0, one, atoms[:, j, j])
            up, down = stride / reach, variances[:, j] / stride
            steps[:, j, j], steps[:, j + 1 : n + 1, j] = up, -down[:, None]
            weights[:, j] = reach * _ratio(down, up + down)
            reach = reach - weights[:, j]
        weights[:, n] = reach
        atoms[:] = target + steps @ lower.mT


def _met(constraint: Constraint) -> Node:
    if constraint.kind == "psd":
        return psd(Expr(constraint.subject)).node if len(constraint.subject.shape) == 2 else make(Op.EQ, ZERO, ZERO)
    return make({"surely": Op.EQ, "positive": Op.LT}.get(constraint.kind, Op.LE), ZERO, constraint.subject)


def _ratio(top: Rows, bottom: Rows) -> Rows:
    """0 where the divisor is."""
    return np.where(bottom == 0, like(top, 0), top / np.where(bottom == 0, like(top, 1), bottom))


def _without_rounding(x: Rows, terms: Rows) -> Rows:
    return x if x.dtype == object else np.where(abs(x) < 1e-14 * abs(terms), 0.0, x)


def _ldl(matrix: Rows) -> tuple[Rows, Rows]:
    """L and the diagonal of D, of PSD matrices."""
    columns, pivots = [], []
    for j in range(matrix.shape[-1]):
        pivots.append(matrix[:, j, j])
        columns.append(_ratio(matrix[:, :, j], pivots[-1][:, None]))
        matrix = _without_rounding(matrix - columns[-1][:, :, None] * matrix[:, None, j], matrix)
    return np.stack(columns, axis=-1), np.stack(pivots, axis=-1)
