"""Classes of functions, each defined by what holds at all points of the whole space, in the Euclidean norm."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.binding import bind, fresh_value
from lemmata.language.core.construct import describe, misfit
from lemmata.language.core.expr import Expr, Like, Prop, value
from lemmata.language.core.node import Node, Op
from lemmata.language.core.operator import Shape
from lemmata.language.functions.application import differentiable_at, inner, like_argument, point
from lemmata.language.functions.terms import Function, defined_on, real_valued, single
from lemmata.language.vocabulary.logic import implies
from lemmata.language.vocabulary.matrices import norm


def every(shape: Shape, name: str, body: Callable[[Expr], Prop]) -> Prop:
    x = fresh_value(shape, name)
    return Prop(bind(Op.FORALL_REAL, [], [x], body(Expr(x)).node))


def _any_two(f: Function, body: Callable[[Expr, Expr], Prop]) -> Prop:
    return every(f.node.shape, "x", lambda x: every(f.node.shape, "y", lambda y: body(x, y)))


def length(x: Expr) -> Expr:
    return norm(x) if x.ndim else abs(x)


def square(x: Expr) -> Expr:
    """The squared length."""
    return norm(x) ** 2 if x.ndim else x**2


def scalar(number: Like) -> Node:
    node = value(number)
    return misfit(f"expected a scalar, and got {describe(node.shape)}") if node.shape else node


def _along_chords(f: Function, curvature: Expr, compare: Callable[[Expr, Expr], Prop]) -> Prop:
    """Compares f with the parabola of this curvature that meets it at x and y."""

    def at(t: Expr, x: Expr, y: Expr) -> Prop:
        chord = t * f(x) + (1 - t) * f(y) - curvature * t * (1 - t) * square(x - y) / 2
        return implies((0 <= t) & (t <= 1), compare(f(t * x + (1 - t) * y), chord))

    return every((), "t", lambda t: _any_two(f, lambda x, y: at(t, x, y)))


@defined_on(real_valued, scalar)
def _strongly_convex(f: Function, mu: Expr) -> Prop:
    return _along_chords(f, mu, lambda on_f, on_chord: on_f <= on_chord)


@defined_on(real_valued, scalar)
def smooth_above(f: Function, L: Expr) -> Prop:
    """L ‖x‖² / 2 − f is convex."""
    return _along_chords(f, L, lambda on_f, on_chord: on_chord <= on_f)


@defined_on(real_valued)
def _convex(f: Function) -> Prop:
    return _strongly_convex(f, 0)


@defined_on(real_valued, scalar)
def _smooth(f: Function, L: Expr) -> Prop:
    # This is equivalent to an L-Lipschitz gradient, and can be decided where the chain rule meets a kink.
    return _strongly_convex(f, -L) & smooth_above(f, L)


@defined_on(single)
def _differentiable(f: Function) -> Prop:
    return every(f.node.shape, "x", lambda x: Prop(differentiable_at(f.node, x.node)))


@defined_on(single, scalar)
def _lipschitz_continuous(f: Function, G: Expr) -> Prop:
    return _any_two(f, lambda x, y: length(f(x) - f(y)) <= G * length(x - y))


def _rise(F: Function, x: Expr, y: Expr) -> Expr:
    return inner(like_argument(F.node, F(x) - F(y), "an operator's value"), x - y)


@defined_on(single, scalar)
def _monotone(F: Function, mu: Expr) -> Prop:
    return _any_two(F, lambda x, y: mu * square(x - y) <= _rise(F, x, y))


@defined_on(single, scalar)
def _cocoercive(F: Function, beta: Expr) -> Prop:
    return _any_two(F, lambda x, y: beta * square(F(x) - F(y)) <= _rise(F, x, y))


@defined_on(value, real_valued, value)
def _subgradient(g: Expr, f: Function, x: Expr) -> Prop:
    return every(f.node.shape, "y", lambda y: f(x) + inner(like_argument(f.node, g, "a subgradient"), y - x) <= f(y))


def convex(f: Function) -> Prop:
    """f(t x + (1 − t) y) ≤ t f(x) + (1 − t) f(y) for all x, y and 0 ≤ t ≤ 1."""
    return _convex(f)


def strongly_convex(f: Function, mu: Like) -> Prop:
    """f − mu ‖x‖² / 2 is convex. It does not say that mu is positive."""
    return _strongly_convex(f, mu)


def smooth(f: Function, L: Like) -> Prop:
    """f is differentiable, with an L-Lipschitz gradient. It does not imply convexity."""
    return _smooth(f, L)


def differentiable(f: Function) -> Prop:
    return _differentiable(f)


def lipschitz_continuous(f: Function, G: Like) -> Prop:
    """‖f(x) − f(y)‖ ≤ G ‖x − y‖ for all x and y."""
    return _lipschitz_continuous(f, G)


def monotone(F: Function, mu: Like = 0) -> Prop:
    """⟨F(x) − F(y), x − y⟩ ≥ mu ‖x − y‖² for all x and y."""
    return _monotone(F, mu)


def cocoercive(F: Function, beta: Like) -> Prop:
    """⟨F(x) − F(y), x − y⟩ ≥ beta ‖F(x) − F(y)‖² for all x and y."""
    return _cocoercive(F, beta)


def subgradient(g: Like, f: Function, x: Like) -> Prop:
    """f(y) ≥ f(x) + ⟨g, y − x⟩ for all y."""
    return _subgradient(point(g, single(f).shape), f, point(x, single(f).shape))
