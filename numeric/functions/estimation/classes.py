"""The inequalities that a class of functions imposes between any two rows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from flint import fmpq

from lemmata.numeric.functions.estimation.model import Oracle
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.tactics.semidefinite import Floats


class Curvature(NamedTuple):
    """As in a `Table`. None is no bound."""

    lower: Number
    upper: Number


def stated(f: Oracle) -> list[Curvature]:
    """What the hypotheses say. An operator may lie in several classes whose intersection no table describes."""
    constants = f.constants
    if not f.is_operator:
        return [Curvature(0 if f.is_set else constants.get("strongly_convex"), constants.get("smooth_above"))]
    found = [Curvature(constants["monotone"], None)] if "monotone" in constants else []
    if (L := constants.get("lipschitz_continuous")) is not None:
        found.append(Curvature(-L, L))
    if constants.get("cocoercive", -1) >= 0:
        found.append(Curvature(0, 1 / fmpq(beta) if (beta := constants["cocoercive"]) else None))
    return found


def tabulated(f: Oracle, steepest: int) -> Curvature:
    """A class within the stated ones of which a table can speak. `steepest` stands in for a missing bound."""
    lowers = [c for c in (*(each.lower for each in stated(f)), f.least_curvature) if c is not None]
    uppers = [each.upper for each in stated(f) if each.upper is not None]
    lower = max([*lowers, *[0] * has_bounded_slopes(f)], default=-steepest)
    smooth = f.single_valued or lower < 0  # only then does a table show a minimiser without convexity
    return Curvature(lower, min(uppers, default=abs(lower) + steepest if smooth else None))


def has_bounded_slopes(f: Oracle) -> bool:
    return "lipschitz_continuous" in f.constants and not f.is_operator


def is_exact(f: Oracle) -> bool:
    """Whether rows that meet the stated inequalities are all that the claim asks of a function."""
    if f.is_operator:
        return True
    lower = stated(f)[0].lower
    if has_bounded_slopes(f):
        return bool(lower == 0)
    if f.least_curvature is None:
        return lower is not None or not f.single_valued or not any(row.supports for row in f.rows)
    return lower is not None and bool(lower >= f.least_curvature)


def is_empty(f: Oracle) -> bool:
    """Whether the class has at most quadratics or linear maps in it, which leave no margin for rounding."""
    bounds = stated(f)
    crossed = any(a.lower is not None and b.upper is not None and a.lower >= b.upper for a in bounds for b in bounds)
    return crossed or (
        has_bounded_slopes(f) and (f.constants["lipschitz_continuous"] <= 0 or (bounds[0].lower or 0) > 0)
    )


def products(u: Floats, v: Floats) -> Floats:
    """For each pair of linear combinations, the symmetric matrix that gives their inner product."""
    outer = u[:, :, None] * v[:, None, :]
    return (outer + outer.transpose(0, 2, 1)) / 2


def between(f: Oracle, curvature: Curvature, x: Floats, g: Floats) -> tuple[Floats, Floats]:
    """Quadratic forms Q and weights w of the values, such that Q + w · values ≥ 0 (Taylor, Hendrickx, Glineur)."""
    lower, upper = (np.nan if c is None else float(c) for c in curvature)
    i, j = np.nonzero(np.tri(len(x), k=-1) if f.is_operator else 1 - np.eye(len(x)))
    step, turn, rise = x[i] - x[j], g[i] - g[j], np.eye(len(x))[i] - np.eye(len(x))[j]
    if f.is_operator:
        return products(turn - lower * step, step if np.isnan(upper) else upper * step - turn), rise * 0
    least = np.array([np.fmax(lower, 0) if row.supports else lower for row in f.rows])[j, None]
    forms = -products(g[j] + least / 2 * step, step)
    if upper > 0 or upper > lower:
        forms -= products(turn - least * step, (turn - least * step) / (2 * np.maximum(upper - least, 1e-12)))
    known = ~np.isnan(least[:, 0])
    return forms[known], rise[known]
