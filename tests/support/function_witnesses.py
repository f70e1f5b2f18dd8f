"""False claims about functions and sets, each with a counterexample, and true ones as a textbook states them."""

# ruff: noqa: C408

import functools
from fractions import Fraction

import lemmata as lm

n, T = lm.sizes("n T")
f, h, C = lm.Function("f", n), lm.Function("h", n), lm.ConvexSet("C", n)
F, fs, phi = lm.Function("F", n, out=n), lm.Function("fs", n, count=2), lm.Function("phi")
x, y, g, x0, best = (lm.Vector(name, n) for name in ("x", "y", "g", "x0", "x_star"))
L, eta, a, b = map(lm.Real, ("L", "eta", "a", "b"))
z, s = lm.Vector("z", n), lm.Real("s")
HALF = Fraction(1, 2)

SMOOTH = [L > 0, lm.convex(f), lm.smooth(f, L), lm.minimizes(best, f)]
descent = lm.recurrence(x0, T, lambda x, t: x - f.grad(x) / L)
projected = lm.recurrence(x0, T, lambda x, t: lm.project(x - eta * f.grad(x), C))
played = lm.recurrence(x0, T, lambda x, t: x - eta * F(x))


def _momentum(state, t):
    new = state[1] - f.grad(state[1]) / L
    return [new, new + (t - 1) / (t + 2) * (new - state[0])]


nesterov = lm.recurrence([x0, x0], T, _momentum)
huber = lm.function(z, lm.cases((abs(z[0]) <= 1, z[0] ** 2 / 2), otherwise=abs(z[0]) - HALF))
bowl = lm.function(z, z[0] ** 2 / 2 + z[1] ** 2 / 8)
radius = lm.norm(x0 - best) ** 2
TABLE = {"points": [[0], [3], [2]], "values": [0, "5/2", "3/2"], "gradients": [[0], [1], [1]], "lower": 0, "upper": 1}
PLANE = {
    "points": [[0, 0], [1, 2], [0, 1]],
    "values": [0, "3/2", "1/4"],
    "gradients": [[0, 0], [1, 1], [0, "1/2"]],
    "lower": 0,
    "upper": 1,
}
KINKED = {"points": [[0], [1], [3]], "values": [0, 1, 3], "gradients": [[0], [1], [1]], "lower": 0}

# By id: the hypotheses, the conclusion and the point.
FALSE = {
    "huber": (SMOOTH, f(descent[T]) - f(best) <= L * radius / (5 * T + 2), dict(T=3, L=1, x0=[7], x_star=[0], f=huber)),
    "table": (SMOOTH, f(descent[T]) - f(best) <= L * radius / (7 * T), dict(T=1, L=1, x0=[3], x_star=[0], f=TABLE)),
    "plane": (SMOOTH, f(descent[T]) - f(best) <= L * radius / 40, dict(T=1, L=1, x0=[1, 2], x_star=[0, 0], f=PLANE)),
    "nesterov": (
        SMOOTH,
        f(nesterov[T, 0]) - f(best) <= L * radius / (100 * T**2),
        dict(T=3, L=1, x0=[2, 3], x_star=[0, 0], f=bowl),
    ),
    "projected": (
        [lm.convex(f), lm.smooth(f, L), eta > 0, lm.minimizes(best, f, C)],
        lm.norm(projected[T] - best) <= lm.norm(x0 - best) / T**2,
        dict(T=4, L=1, eta=1, x0=[2, 3], x_star=[1, 0], f=bowl, C=lm.box([1, -1], [3, 4])),
    ),
    "rotation": (
        [lm.monotone(F), lm.lipschitz_continuous(F, 1), eta > 0],
        lm.norm(played[T]) <= lm.norm(x0),
        dict(T=6, eta="1/2", x0=[1, 0], F=lm.function(z, [-z[1], z[0]])),
    ),
    "operator": (
        [lm.monotone(F), lm.lipschitz_continuous(F, 1)],
        lm.norm(F(x) - F(y)) ** 2 <= (F(x) - F(y)) @ (x - y) / 2,
        dict(x=[2, 0], y=[0, 0], F={"points": [[2, 0], [0, 0]], "values": [[1, 1], [0, 0]], "lower": 0, "upper": 1}),
    ),
    "hull": (
        [C.contains(y)],
        lm.norm(lm.project(x, C) - y) <= lm.norm(x - y) / 2,
        dict(x=[3, 0], y=[0, 1], C={"points": [[0, 1], [2, 0], [0, -1]]}),
    ),
    "ball": ([C.contains(y)], lm.project(x, C) @ y >= 0, dict(x=[3, 4], y=[-HALF, 0], C=lm.ball(n, 1))),
    "product": (
        [lm.convex(f), lm.convex(h)],
        lm.convex(f * h),
        dict(n=1, f=lm.function(z, z[0]), h=lm.function(z, -z[0]), instances={"t": HALF, "x": [1], "y": [-1]}),
    ),
    "forall": (
        [lm.subgradient(g, f, x)],
        lm.forall(y, f(y) >= f(x)),
        dict(x=[1], g=[1], f=lm.function(z, abs(z[0])), instances={"y": [0]}),
    ),
    "prox": (
        [lm.convex(f), eta > 0],
        lm.prox(f, x, eta) == x - eta * f.grad(x),
        dict(x=[HALF], eta=1, f=lm.function(z, abs(z[0]))),
    ),
    "prox-table": ([lm.convex(f), lm.lipschitz_continuous(f, 1)], f(lm.prox(f, x, 2)) <= 0, dict(x=[3], f=KINKED)),
    "sum": (
        [lm.convex(f), lm.convex(h), lm.minimizes(y, f + 2 * h), lm.subgradient(g, f, x)],
        h(x) <= h(y),
        dict(x=[1], y=[0], g=[1], f=KINKED, h=KINKED),
    ),
    "family": (
        [lm.forall(0, 1, lambda i: lm.convex(fs[i]) & lm.smooth(fs[i], 2))],
        lm.argmin(fs[0] + fs[1]) == (lm.argmin(fs[0]) + lm.argmin(fs[1])) / 2,
        dict(n=1, fs=[lm.function(z, z[0] ** 2), lm.function(z, (z[0] - 3) ** 2 / 2)]),
    ),
    "scalar": (
        [lm.smooth(phi, 2), lm.forall(s, phi(s) <= s * s)],
        phi(a) >= phi(b) + phi.grad(b) * (a - b),
        dict(a=3, b=HALF, phi=lm.function(s, lm.cases((s <= 1, s * s), otherwise=2 - (s - 2) ** 2))),
    ),
    "maximum": (
        [lm.convex(f), lm.lipschitz_continuous(f, 1)],
        f((x + y) / 2) == (f(x) + f(y)) / 2,
        dict(x=[1, 0], y=[0, 1], f=lm.function(z, lm.maximum(z[0], z[1], 0))),
    ),
}

TRUE = {
    "descent-lemma": ([lm.smooth(f, L)], f(y) <= f(x) + f.grad(x) @ (y - x) + L / 2 * lm.norm(y - x) ** 2),
    "co-coercivity": (SMOOTH[:3], lm.cocoercive(f.grad, 1 / L)),
    "projection": ([], lm.norm(lm.project(x, C) - lm.project(y, C)) <= lm.norm(x - y)),
    "proximal-step": (
        [lm.convex(h), lm.strongly_convex(f, a), lm.smooth(f, L), lm.minimizes(best, f + h)],
        lm.norm(lm.prox(h, x - f.grad(x) / L, 1 / L) - best) <= lm.norm(x - best),
    ),
    "average": (
        [lm.convex(f), lm.lipschitz_continuous(f, L), lm.minimizes(best, f, lm.ball(n, a)), lm.simplex(n).contains(x0)],
        f(lm.Sum(0, T - 1, lambda t: projected[t]) / T) - f(lm.argmin(f, lm.box(0, 1))) <= L * a / lm.sqrt(T),
    ),
    "second-order": ([lm.convex(phi), lm.convex(f)], [phi.hessian(a) >= 0, lm.psd(f.hessian(x))]),
}


def theorem(id):
    given, then, *_ = FALSE.get(id) or TRUE[id]
    return lm.Theorem(id, given=given, then=then, expect="refuted" if id in FALSE else "holds")


@functools.cache
def refuted(id):
    result = lm.check_at(theorem(id), **FALSE[id][2])
    assert result.verdict == "refuted", result.scope
    return result
