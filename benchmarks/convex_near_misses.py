"""Seeded bounds on first-order methods, a little above or below the tight constant, which PEPit computes.

Each method is written once, and is read both as a claim and as a problem of PEPit's. No engine of ours takes part in
deciding the truth. Only classes whose interpolation conditions are exact are used.
"""

from __future__ import annotations

import functools
import math
import operator
import random
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import lemmata as lm

CLOSEST = 1e-3  # to the tight constant, in relative terms; PEPit's own error is far smaller


class Setting(NamedTuple):
    L: Any
    mu: Any  # the least curvature, which is -L without convexity
    step: Any  # in units of 1 / L
    T: int


class AsClaim:
    """Builds the hypotheses of a claim."""

    def __init__(self) -> None:
        self.n, self.given, self.count = lm.Size("n"), list[lm.Prop](), 0
        self.assume = self.given.append

    def name(self, letter: str) -> str:
        self.count += 1
        return f"{letter}{self.count}"

    def point(self) -> Any:
        return lm.Vector(self.name("x"), self.n)

    def square(self, x: Any) -> Any:
        return lm.norm(x) ** 2

    def inner(self, x: Any, y: Any) -> Any:
        return x @ y

    def function(self, mu: Any = 0, L: Any = None, G: Any = None) -> Any:
        f = lm.Function(self.name("f"), self.n)
        self.given += [] if mu < 0 else [lm.strongly_convex(f, mu) if mu else lm.convex(f)]
        self.given += [lm.smooth(f, L)] if L else [lm.lipschitz_continuous(f, G)] if G else []
        return f

    def operator(self, mu: Any = None, L: Any = None, beta: Any = None) -> Any:
        F = lm.Function(self.name("F"), self.n, out=self.n)
        classes = ((lm.monotone, mu), (lm.lipschitz_continuous, L), (lm.cocoercive, beta))
        self.given += [in_class(F, constant) for in_class, constant in classes if constant is not None]
        return F

    def convex_set(self) -> Any:
        return lm.ConvexSet(self.name("C"), self.n)

    def minimiser(self, f: Any, over: Any = None) -> Any:
        self.given.append(lm.minimizes(x := self.point(), f, over))
        return x

    def fixed_point(self, F: Any) -> Any:
        self.given.append(F(x := self.point()) == x)
        return x

    def subgradient(self, f: Any, x: Any) -> Any:
        self.given.append(lm.subgradient(g := self.point(), f, x))
        return g

    def grad(self, f: Any, x: Any) -> Any:
        return f.grad(x)

    def apply(self, F: Any, x: Any) -> Any:
        return F(x)

    def prox(self, f: Any, x: Any, step: Any) -> Any:
        return lm.prox(f, x, step)

    def project(self, x: Any, C: Any) -> Any:
        return lm.project(x, C)

    def iterate(self, first: Any, T: int, step: Callable[[Any, Any], Any]) -> Any:
        return lm.recurrence(first, T, step)[T]


class AsProgram:
    """The same calls, on a problem of PEPit's."""

    def __init__(self) -> None:
        import PEPit.functions
        import PEPit.operators
        import PEPit.primitive_steps

        self.peer, self.problem = PEPit, PEPit.PEP()
        self.point, self.assume, self.inner = self.problem.set_initial_point, self.problem.add_constraint, operator.mul
        self.subgradient = self.grad = self.apply = lambda f, x: f.gradient(x)

    def square(self, x: Any) -> Any:
        return x**2

    def function(self, mu: Any = 0, L: Any = None, G: Any = None) -> Any:
        classes, declare = self.peer.functions, self.problem.declare_function
        if L and mu < 0:
            return declare(classes.SmoothFunction, L=L)
        if L:
            return declare(classes.SmoothStronglyConvexFunction, mu=mu, L=L)
        return declare(classes.ConvexLipschitzFunction, M=G) if G else declare(classes.StronglyConvexFunction, mu=mu)

    def operator(self, mu: Any = None, L: Any = None, beta: Any = None) -> Any:
        classes, declare = self.peer.operators, self.problem.declare_function
        if mu is not None:
            return declare(classes.LipschitzStronglyMonotoneOperatorCheap, mu=mu, L=L)
        return declare(classes.LipschitzOperator, L=L) if L else declare(classes.CocoerciveOperator, beta=beta)

    def convex_set(self) -> Any:
        return self.problem.declare_function(self.peer.functions.ConvexIndicatorFunction, D=math.inf)

    def minimiser(self, f: Any, over: Any = None) -> Any:
        return (f if over is None else f + over).stationary_point()

    def fixed_point(self, F: Any) -> Any:
        return F.fixed_point()[0]

    def prox(self, f: Any, x: Any, step: Any) -> Any:
        return self.peer.primitive_steps.proximal_step(x, f, step)[0]

    def project(self, x: Any, C: Any) -> Any:
        return self.prox(C, x, 1)

    def iterate(self, first: Any, T: int, step: Callable[[Any, Any], Any]) -> Any:
        return functools.reduce(step, range(1, T + 1), first)


# A method returns a quantity, and the one of which a multiple is claimed to bound it, or None for a number.
Method = Callable[[Any, Setting], tuple[Any, Any]]
METHODS: dict[Method, bool] = {}  # whether it may be taken without convexity


def method(*, nonconvex: bool = False) -> Callable[[Method], Method]:
    def register(function: Method) -> Method:
        METHODS[function] = nonconvex
        return function

    return register


def descend(w: Any, f: Any, x: Any, s: Setting) -> Any:
    return w.iterate(x, s.T, lambda x, t: x - s.step / s.L * w.grad(f, x))


@method(nonconvex=True)
def upper_parabola(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x, y = w.function(s.mu, s.L), w.point(), w.point()
    return f(y) - f(x) - w.inner(w.grad(f, x), y - x), w.square(y - x)


@method(nonconvex=True)
def cocoercivity(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x, y = w.function(s.mu, s.L), w.point(), w.point()
    turn = w.grad(f, x) - w.grad(f, y)
    return s.step / s.L * w.square(turn) - w.inner(turn, x - y), w.square(x - y)


@method(nonconvex=True)
def sufficient_decrease(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x = w.function(s.mu, s.L), w.point()
    return f(descend(w, f, x, s)) - f(x), w.square(w.grad(f, x))


@method(nonconvex=True)
def contraction(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x, y = w.function(s.mu, s.L), w.point(), w.point()
    return w.square(descend(w, f, x, s) - descend(w, f, y, s)), w.square(x - y)


@method()
def gradient_descent(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x = w.function(s.mu, s.L), w.point()
    best = w.minimiser(f)
    return f(descend(w, f, x, s)) - f(best), w.square(x - best)


@method()
def last_gradient(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x = w.function(s.mu, s.L), w.point()
    return w.square(w.grad(f, descend(w, f, x, s))), f(x) - f(w.minimiser(f))


@method()
def momentum(w: Any, s: Setting) -> tuple[Any, Any]:
    f, start = w.function(s.mu, s.L), w.point()
    best, x, y = w.minimiser(f), start, start
    for t in range(s.T):
        new = y - s.step / s.L * w.grad(f, y)
        x, y = new, new + (t + 1) * (new - x) / (t + 4)
    return f(x) - f(best), w.square(start - best)


@method()
def proximal_point(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x = w.function(s.mu), w.point()
    best = w.minimiser(f)
    return f(w.iterate(x, s.T, lambda x, t: w.prox(f, x, s.step))) - f(best), w.square(x - best)


@method()
def proximal_gradient(w: Any, s: Setting) -> tuple[Any, Any]:
    f, h, x, step = w.function(s.mu, s.L), w.function(), w.point(), s.step / s.L
    best, last = w.minimiser(f + h), w.iterate(x, s.T, lambda x, t: w.prox(h, x - step * w.grad(f, x), step))
    return f(last) + h(last) - f(best) - h(best), w.square(x - best)


@method()
def projected_gradient(w: Any, s: Setting) -> tuple[Any, Any]:
    f, C, x = w.function(s.mu, s.L), w.convex_set(), w.point()
    best, last = w.minimiser(f, C), w.iterate(x, s.T, lambda x, t: w.project(x - s.step / s.L * w.grad(f, x), C))
    return f(last) - f(best), w.square(x - best)


@method()
def averaged_subgradients(w: Any, s: Setting) -> tuple[Any, Any]:
    f, x = w.function(G=s.L), w.point()
    best, total, last = w.minimiser(f), x, x
    for _ in range(s.T):
        last = last - s.step / (2 * s.L) * w.subgradient(f, last)
        total = total + last
    w.assume(w.square(x - best) <= 1)
    return f(total / (s.T + 1)) - f(best), None


@method(nonconvex=True)
def forward_step(w: Any, s: Setting) -> tuple[Any, Any]:
    F, x, y = w.operator(mu=s.mu, L=s.L) if s.mu >= 0 else w.operator(L=s.L), w.point(), w.point()
    return w.square(x - y - s.step / s.L * (w.apply(F, x) - w.apply(F, y))), w.square(x - y)


@method()
def cocoercive_steps(w: Any, s: Setting) -> tuple[Any, Any]:
    F, x, y = w.operator(beta=1 / s.L), w.point(), w.point()
    u, v = (w.iterate(start, s.T, lambda x, t: x - s.step / s.L * w.apply(F, x)) for start in (x, y))
    return w.square(w.apply(F, u) - w.apply(F, v)), w.square(x - y)


@method()
def anchored_iteration(w: Any, s: Setting) -> tuple[Any, Any]:
    F, x = w.operator(L=1), w.point()
    best, last = w.fixed_point(F), w.iterate(x, s.T, lambda y, t: (s.step * x + t * w.apply(F, y)) / (s.step + t))
    return w.square(last - w.apply(F, last)), w.square(x - best)


def tight_constant(method: Method, setting: Setting) -> float:
    program = AsProgram()
    quantity, scale = method(program, Setting(*map(float, setting[:3]), setting.T))
    if scale is not None:
        program.assume(scale == 1)
    program.problem.set_performance_metric(quantity)
    return float(program.problem.solve(solver="CLARABEL", verbose=0))


class NearMiss(NamedTuple):
    theorem: lm.Theorem
    true: bool


def near_miss(seed: int, tight: Callable[[Method, Setting], float] = tight_constant) -> NearMiss:
    """Its constant is near to the tight one, or is the tight one of a neighbouring step size or class."""
    rng, (method, nonconvex) = random.Random(seed), [*METHODS.items()][seed % len(METHODS)]
    L, step = (
        Fraction(rng.choice(choices)) for choices in ([1, 1, 2, 3, 10, "1/2"], [1, 1, 1, "1/2", "1/4", "3/2", "19/10"])
    )
    usual = stated = Setting(
        L, L * Fraction(rng.choice([0, 0, 0, "1/10", "1/4"])), step, rng.choice([1, 1, 2, 2, 3, 4])
    )
    match rng.choice(["constant", "constant", "step", "class"]):
        case "step":
            stated = usual._replace(step=step * Fraction(rng.choice([90, 99, 101, 110]), 100))
        case "class":
            stated = usual._replace(mu=rng.choice([usual.mu / 2, usual.mu + L / 50, *[-L] * nonconvex]))
    worst = tight(method, stated)
    constant, room = tight(method, usual) if stated != usual else worst, max(abs(worst), 0.01)
    if abs(constant - worst) < CLOSEST * room:
        constant = worst + rng.choice([-1, 1]) * rng.choice([1, 3, 10, 30, 100]) * CLOSEST * room
    claim, rounded = AsClaim(), Fraction(f"{constant:.5g}")
    quantity, scale = method(claim, stated)
    theorem = lm.Theorem(
        f"{method.__name__}/{seed}", given=claim.given, then=quantity <= (rounded if scale is None else rounded * scale)
    )
    return NearMiss(theorem, rounded > worst)
