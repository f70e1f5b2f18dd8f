"""Minimisers of a function, over the whole space or over a convex set."""

from __future__ import annotations

from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, Like, Prop, value
from lemmata.language.core.node import Op
from lemmata.language.functions.application import abstraction, like_argument, point
from lemmata.language.functions.classes import every, scalar, square
from lemmata.language.functions.sets import space
from lemmata.language.functions.terms import ConvexSet, Function, defined_on, one_set, real_valued
from lemmata.language.vocabulary.logic import implies


def _or_everywhere(f: Function, over: ConvexSet | None) -> ConvexSet:
    return space(*Expr(real_valued(f)).shape) if over is None else ConvexSet.of(one_set(over, real_valued(f).shape))


@defined_on(value, real_valued, one_set)
def _minimizes(x: Expr, f: Function, C: ConvexSet) -> Prop:
    if C.node.key == "space":
        return every(f.node.shape, "y", lambda y: f(x) <= f(y))
    return C.contains(x) & every(f.node.shape, "y", lambda y: implies(C.contains(y), f(x) <= f(y)))


def minimizes(x: Like, f: Function, over: ConvexSet | None = None) -> Prop:
    """x is in the set, and f(x) ≤ f(y) for every y in it."""
    return _minimizes(point(x, real_valued(f).shape), f, _or_everywhere(f, over))


@defined_on(real_valued, one_set)
def has_one_minimiser(f: Function, C: ConvexSet) -> Prop:
    def least(x: Expr) -> Prop:
        return C.contains(x) & every(f.node.shape, "y", lambda y: implies(C.contains(y) & (y != x), f(x) < f(y)))

    return ~every(f.node.shape, "minimiser", lambda x: ~least(x))


def argmin(f: Function, over: ConvexSet | None = None) -> Expr:
    """The minimiser. It has a value where there is exactly one."""
    return Expr(make(Op.ARGMIN, real_valued(f), one_set(_or_everywhere(f, over))))


@defined_on(real_valued, value, scalar, total=False)
def _prox(f: Function, x: Expr, step: Expr) -> Expr:
    centre = like_argument(f.node, x, "the point of prox")
    return argmin(Function.of(abstraction(f.node.shape, lambda z: f(z) + square(z - centre) / (2 * step), "z")))


def prox(f: Function, x: Like, step: Like = 1) -> Expr:
    """The z that minimises f(z) + ‖z − x‖² / (2 step). It has a value where there is exactly one."""
    return _prox(f, point(x, real_valued(f).shape), step)
