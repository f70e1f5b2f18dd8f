"""Functions of one real number: their constants are estimated in floats, and then proved."""

from __future__ import annotations

import functools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from lemmata.language.calculus import by_chain_rule
from lemmata.language.core.expr import Expr, Prop, expr
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.language.functions.terms import Function, function
from lemmata.language.vocabulary.logic import forall, implies
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.tactics.forwards.derivation import Derivation, require
from lemmata.symbolic.tactics.particular.terms import put, times

GRID = np.sinh(np.linspace(-7.9, 7.9, 4001)) / 100
LARGEST = 200  # a derivative that passes this on the grid is taken to be unbounded
MOST_DENOMINATOR = 512  # one of these fractions is within the least margin

_IN_FLOATS: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("add", "exp", "log", "sin", "cos", "maximum")},
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "neg": np.negative,
    "le": np.less_equal,
    "lt": np.less,
    "eq": np.equal,
    "not": np.logical_not,
    "step": lambda x: 1.0 * (x > 0),
    "and": lambda *parts: functools.reduce(np.logical_and, parts, np.True_),
    "or": lambda *parts: functools.reduce(np.logical_or, parts, np.False_),
    "cases": lambda *parts: np.select(np.broadcast_arrays(GRID, *parts[:-1:2])[1:], parts[1::2], parts[-1]),
}


def _operands(node: Node) -> tuple[Node, ...]:
    node = unwrap(node)
    return node.args if node.op in _IN_FLOATS else ()


def _least(formula: Expr, s: Expr, order: int, doubled: Node | None, positive: bool) -> float:
    """The least divided difference of this order on the grid. Each parameter is 1, but the one that is `doubled`."""
    values: dict[Node, Any] = {}
    with np.errstate(all="ignore"):
        for node in walk([formula.node], _operands):
            core = unwrap(node)
            if core.op in _IN_FLOATS:
                values[node] = _IN_FLOATS[core.op](*(values[arg] for arg in core.args))
            elif core is s.node:
                values[node] = GRID
            else:
                values[node] = float(core.data if core.op is Op.CONST else 1 + (node is doubled))
        kept = GRID >= (0 if positive else -math.inf)
        heights, points = np.broadcast_to(values[formula.node], GRID.shape)[kept], GRID[kept]
        for _ in range(order):
            heights, points = np.diff(heights) / np.diff(points), (points[1:] + points[:-1]) / 2
    return float(heights.min())


def lower_bound(formula: Expr, s: Expr, order: int, *, positive: bool = False, sign: int = 1) -> Expr:
    """A guess at the infimum of a derivative, over all s or those from 0 up: a fraction times powers of parameters."""
    least = _least(formula, s, order, None, positive)
    require(abs(least) < LARGEST)
    margin = 0.002 + abs(least) / 100
    candidates = (Fraction(math.floor((least + margin / 20) * k), k) for k in range(1, MOST_DENOMINATOR))
    bound = expr(sign * next(c for c in candidates if c >= least - margin))
    parameters = [node for node in walk([formula.node], _operands) if not _operands(node) and node.op is not Op.CONST]
    for parameter in [node for node in parameters if node is not s.node] if bound.node.data else []:
        ratio = _least(formula, s, order, parameter, positive) / least
        power = round(math.log2(require(0 < ratio < LARGEST and ratio)))
        for _ in range(abs(power)):
            bound = times(bound, Expr(parameter)) if power > 0 else bound / Expr(parameter)
    return bound


def steepest(formula: Expr, s: Expr) -> Expr:
    """A guess at the Lipschitz constant."""
    falling = min((formula, -formula), key=lambda each: _least(each, s, 1, None, False))
    return lower_bound(falling, s, 1, sign=-1)


def slope(formula: Expr, s: Expr) -> Expr:
    """The derivative. On a kink it is that of one side."""
    return Expr(by_chain_rule(formula.node, s.node)[0])


def is_smooth(formula: Expr, s: Expr) -> bool:
    return not by_chain_rule(formula.node, s.node)[1]


def above_tangents(formula: Expr, s: Expr, u: Expr, curvature: Expr, positive: bool) -> Prop:
    """The formula is above each tangent, by the parabola of this curvature."""
    above = formula + slope(formula, s) * (u - s) + curvature * (u - s) ** 2 / 2 <= put(formula, s, u)
    return forall(s, forall(u, implies((0 <= s) & (0 <= u), above) if positive else above))


def by_second_derivative(formula: Expr, s: Expr, curvature: Expr, p: Derivation) -> Step:
    """Shows `above_tangents`."""
    require(is_smooth(formula, s))
    f: Function = function(s, formula)
    p.use("hessian/convex", Derivation.plainly, f=f, mu=curvature)
    y, x = p.introduce()
    [tangent] = p.use("convex/tangent", f=f, mu=curvature, x=x, y=y)
    return p.combine((1, tangent))


def tangents(p: Derivation, formula: Expr, s: Expr, curvature: Expr, *, positive: bool = False) -> Node:
    """Add `above_tangents` as a fact."""
    that = above_tangents(formula, s, p.variable("u"), curvature, positive)
    return p.have(that, functools.partial(by_second_derivative, formula, s, curvature), Derivation.z3)


def is_lipschitz(formula: Expr, s: Expr, p: Derivation) -> Step:
    """Shows a claim `lipschitz_continuous(f, G)`, where f is the formula."""
    if is_smooth(formula, s):
        p.use("mean-value/lipschitz", Derivation.plainly, f=function(s, formula), L=Expr(p.claim.args[2]))
    return p.plainly()
