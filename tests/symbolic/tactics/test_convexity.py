"""Proofs about unknown functions, beyond those in examples/. Each row is a method, and has a false neighbour."""

from fractions import Fraction

import pytest

import lemmata as lm
from lemmata import Sum, convex, minimizes, norm, smooth, strongly_convex
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.proof import goal_of
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.convexity.interpolation import Interpolation

n, T = lm.sizes("n T")
f, h, s, F, C = lm.Function("f", n), lm.Function("h", n), lm.Function("s"), lm.Function("F", n, n), lm.ConvexSet("C", n)
x, y, z, x0, best = (lm.Vector(name, n) for name in ("x", "y", "z", "x0", "best"))
L, mu, eta, a, b, G, R = map(lm.Real, ("L", "mu", "eta", "a", "b", "G", "R"))
X, g, steps = lm.Matrix("X", T + 1, n), lm.Matrix("g", T, n), lm.Vector("steps", T)
df, D = f.grad, norm(x0 - best) ** 2
nice, curved = [convex(f), smooth(f, L), L > 0, minimizes(best, f)], [strongly_convex(f, mu), smooth(f, L), mu > 0]
moved = norm(x - eta * df(x) - y + eta * df(y))


def gap(point):
    return f(point) - f(best)


def descent(count, step=1 / L):
    return lm.recurrence(x0, count, lambda x, t: x - step * df(x))


# The hypotheses, a smaller side, and a larger one that is tight.
ONE_STEP = {
    "a pole where L is mu": ([*curved, eta > 0, eta <= 2 / (L + mu)], moved, (1 - eta * mu) * norm(x - y)),
    "cases of a maximum": ([*curved, eta > 0], moved, lm.maximum(abs(1 - eta * mu), abs(1 - eta * L)) * norm(x - y)),
    "a pole where L is 0": ([smooth(f, L)], norm(df(x) - df(y)), L * norm(x - y)),
    "an absolute value": ([smooth(f, L)], abs(f(y) - f(x) - df(x) @ (y - x)), L / 2 * norm(y - x) ** 2),
    "norms as weights": ([convex(f), lm.differentiable(f)], f(x) - f(y), norm(df(x)) * norm(x - y)),
    "a named subgradient": ([convex(f), f(x) + f(y) + f(z) >= 0], f((x + y + z) / 3), (f(x) + f(y) + f(z)) / 3),
    "the spec's own forall": (
        [smooth(f, L), L > 0, mu > 0, mu < L, lm.forall(z, norm(df(z)) ** 2 >= 2 * mu * (f(z) - a)), f(x) >= a],
        f(x - df(x) / L) - a,
        (1 - mu / L) * (f(x) - a),
    ),
    "a function of one number": (
        [convex(s), smooth(s, L), L > 0],
        (s.grad(a) - s.grad(b)) ** 2,
        L * (s.grad(a) - s.grad(b)) * (a - b),
    ),
    "the minimiser of a sum": (
        [*curved, convex(h), minimizes(best, f + h)],
        norm(lm.prox(h, x - df(x) / L, 1 / L) - best) ** 2,
        (1 - mu / L) ** 2 * norm(x - best) ** 2,
    ),
    "a sum with no gradient": (
        [*curved[::2], convex(h), lm.lipschitz_continuous(h, G), minimizes(x, f), minimizes(y, f + h)],
        norm(x - y),
        G / mu,
    ),
    "a particular set": ([R > 0, norm(y) <= R], norm(lm.project(x, lm.ball(n, R)) - y), norm(x - y)),
    "a tight bound at a fixed horizon": (nice, gap(descent(5)[5]), L * D / 22),
}
subgradients = lm.forall(
    0, T - 1, lambda t: lm.subgradient(g[t], f, X[t]) & (norm(g[t]) <= G) & (X[t + 1] == X[t] - steps[t] * g[t])
)
constant_steps = lm.forall(0, T - 1, lambda t: lm.subgradient(g[t], f, X[t]) & (X[t + 1] == X[t] - eta * g[t]))
projected = lm.recurrence(x0, T, lambda x, t: lm.project(x - df(x) / L, C))
averaged = lm.recurrence(x0, T, lambda x, t: (x + F(x)) / 2)
anchored = lm.recurrence(x0, T, lambda x, t: (x0 + t * F(x)) / (t + 1))
root, weights = lm.sqrt(mu / L), lm.recurrence(1, T, lambda w, t: (1 + lm.sqrt(1 + 4 * w**2)) / 2)


def with_momentum(momentum):
    def step(state, t):
        new = state[1] - df(state[1]) / L
        return [new, new + momentum(t) * (new - state[0])]

    return gap(lm.recurrence([x0, x0], T, step)[T, 0])


def from_the_last_two(state, t):
    ahead = state[0] + (t - 2) / (t + 1) * (state[0] - state[1])
    return [ahead - df(ahead) / L, state[0]]


def joined(state, t):
    new = state[n:] - df(state[n:]) / L
    return lm.concat(new, new + (t - 1) / (t + 2) * (new - state[:n]))


RATES = {
    "a state joined by concat": (
        nice,
        gap(lm.recurrence(lm.concat(x0, x0), T, joined)[T, :n]) <= 2 * L * D / (T + 1) ** 2,
    ),
    "momentum": (nice, with_momentum(lambda t: (t - 1) / (t + 2)) <= 2 * L * D / (T + 1) ** 2),
    "momentum from a sequence": (
        nice,
        with_momentum(lambda t: (weights[t - 1] - 1) / weights[t]) <= L * D / (2 * weights[T - 1] ** 2),
    ),
    "constant momentum": (
        [*curved, minimizes(best, f)],
        with_momentum(lambda t: (1 - root) / (1 + root)) <= (1 - root) ** T * (gap(x0) + mu / 2 * D),
    ),
    "momentum from the last two iterates": (
        nice,
        gap(lm.recurrence([x0, x0], T, from_the_last_two)[T, 0]) <= 2 * L * D / (T + 1) ** 2,
    ),
    "an operator's constants in order": (
        [lm.monotone(F, mu), lm.lipschitz_continuous(F, L), mu > 0, F(best) == 0],
        norm(lm.recurrence(x0, T, lambda x, t: x - mu / L**2 * F(x))[T] - best) ** 2 <= (1 - mu**2 / L**2) ** T * D,
    ),
    "a pull towards the start": (
        [lm.lipschitz_continuous(F, 1), F(best) == best],
        norm(anchored[T] - F(anchored[T])) ** 2 <= 4 * D / (T + 1) ** 2,
    ),
    "an extreme over the last iterate too": (
        [constant_steps, convex(f), lm.lipschitz_continuous(f, G), eta > 0, X[0] == x0],
        lm.Min(0, T, lambda t: f(X[t])) - f(best) <= D / (2 * eta * (T + 1)) + eta * G**2 / 2,
    ),
    "a power of the step": (
        [*curved, minimizes(best, f), eta > 0, eta <= 2 / (L + mu)],
        norm(descent(T, eta)[T] - best) <= (1 - eta * mu) ** T * norm(x0 - best),
    ),
    "a potential that decays": ([*curved, minimizes(best, f)], gap(descent(T)[T]) <= L / 2 * (1 - mu / L) ** T * D),
    "every time up to T": (nice, lm.forall(1, T, lambda t: gap(descent(T)[t]) <= L * D / (2 * t))),
    "the least of some norms": (
        nice[1:],
        lm.Min(0, T - 1, lambda t: norm(df(descent(T)[t]))) <= lm.sqrt(2 * L * gap(x0) / T),
    ),
    "any step sizes": (
        [subgradients, steps > 0, X[0] == x0],
        lm.Min(0, T - 1, lambda t: f(X[t])) - f(best)
        <= (D + G**2 * lm.total(steps**2)) / (2 * Sum(0, T - 1, lambda t: steps[t])),
    ),
    "iterates that stay in a set": ([*nice[:3], minimizes(best, f, C)], gap(projected[T]) <= L * D / (2 * T)),
    "an operator": (
        [lm.lipschitz_continuous(F, 1), F(best) == best],
        norm(averaged[T] - F(averaged[T])) ** 2 <= 4 * D / (T + 1),
    ),
}
OTHERS = {
    "an equation of vectors": ([strongly_convex(f, mu), mu > 0, minimizes(x, f), minimizes(y, f)], x == y),
    "membership": ([C.contains(x), C.contains(y)], C.contains(x + (y - x) / 3)),
    "a value that the classes' constants give": (curved, 1 / L <= 1 / mu),
}


def statement(given, then):
    return lm.Theorem("t", given=given, then=then).cases[0].statement


def is_proved(given, then):
    proof = Prover(statement(given, then), Attempt()).for_all_sizes()
    return proof is not None and None not in proof["defined"]


@pytest.mark.parametrize("name", ONE_STEP)
def test_a_tight_inequality_is_proved_and_a_tighter_one_is_not(name):
    given, small, large = ONE_STEP[name]
    assert is_proved(given, small <= large)
    false = statement(given, small <= Fraction(999, 1000) * large)
    assert Interpolation(Attempt())(goal_of(false, false.then, {})) is None


@pytest.mark.parametrize("name", [*RATES, *OTHERS])
def test_it_is_proved(name):
    assert is_proved(*{**RATES, **OTHERS}[name])


def test_a_rate_that_fails_only_late_is_not_proved():
    assert not is_proved(nice, gap(descent(T)[T]) <= Fraction(999, 1000) * L * D / (4 * T))
