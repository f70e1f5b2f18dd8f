"""Claims about convex and smooth functions: ten published bounds beside PEPit, and seeded near misses.

`python benchmarks/convexity.py COUNT [LOG]` runs only near misses. A run goes on from where its log ends.
"""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from convex_near_misses import near_miss
from near_misses import Outcome, tallied
from rows import Row

import lemmata as lm

n, T = lm.sizes("n T")
f, h, F = lm.Function("f", n), lm.Function("h", n), lm.Function("F", n, out=n)
x0, y0, best = (lm.Vector(name, n) for name in ("x0", "y0", "best"))
L, mu, eta, G, R, k = (lm.Real(name) for name in ("L", "mu", "eta", "G", "R", "k"))
HORIZON = 5  # PEPit's; ours is left symbolic, as are L, mu and the step size


def published() -> Iterator[tuple[lm.Theorem, str, dict[str, float]]]:
    """Each bound, with PEPit's example of it and that example's arguments."""
    smooth_convex, least = [L > 0, lm.convex(f), lm.smooth(f, L)], lm.minimizes(best, f)
    strong, distance = [mu > 0, mu < L, lm.strongly_convex(f, mu), lm.smooth(f, L)], lm.norm(x0 - best) ** 2
    x, y = (lm.recurrence(start, T, lambda x, t: x - eta * f.grad(x)) for start in (x0, y0))
    short, contracting = [eta > 0, eta <= 1 / L], [eta > 0, eta <= 2 / (L + mu)]
    plain = "unconstrained_convex_minimization"

    then = f(x[T]) - f(best) <= L * distance / (4 * T * L * eta + 2)
    claim = lm.Theorem("gradient descent", given=[*smooth_convex, least, *short], then=then)
    yield claim, f"{plain}.gradient_descent", {"L": 1, "gamma": 1}

    then = lm.norm(x[T] - y[T]) ** 2 <= (1 - eta * mu) ** (2 * T) * lm.norm(x0 - y0) ** 2
    claim = lm.Theorem("gradient descent contracts", given=[*strong, *contracting], then=then)
    yield claim, "tutorials.gradient_descent_contraction", {"L": 1, "mu": 0.1, "gamma": 1}

    def potential(weight: lm.Expr, x: lm.Expr) -> lm.Expr:
        return weight * (f(x) - f(best)) + L / 2 * lm.norm(x - best) ** 2

    then = potential(k + 1, x0 - f.grad(x0) / L) <= potential(k, x0)
    claim = lm.Theorem("gradient descent's potential", given=[*smooth_convex, least, k >= 0], then=then)
    yield claim, "potential_functions.gradient_descent_lyapunov_1", {"L": 1, "gamma": 1}

    x = lm.recurrence(x0, T, lambda x, t: x - f.grad(x) / L)
    then = lm.Min(0, T, lambda t: lm.norm(f.grad(x[t])) ** 2) <= 4 * L * (f(x0) - f(x[T])) / (3 * T)
    claim = lm.Theorem("gradient descent without convexity", given=[L > 0, lm.smooth(f, L)], then=then)
    yield claim, "nonconvex_optimization.gradient_descent", {"L": 1, "gamma": 1}

    def with_momentum(state: lm.Expr, t: lm.Expr) -> list[lm.Expr]:
        new = state[1] - f.grad(state[1]) / L
        return [new, new + (t - 1) / (t + 2) * (new - state[0])]

    then = f(lm.recurrence([x0, x0], T, with_momentum)[T, 0]) - f(best) <= 2 * L * distance / ((T + 2) * (T + 3))
    claim = lm.Theorem("Nesterov's method", given=[*smooth_convex, least], then=then)
    yield claim, f"{plain}.accelerated_gradient_convex_simplified", {"L": 1, "mu": 0}

    x, g, step = lm.Matrix("x", T + 1, n), lm.Matrix("g", T, n), R / (G * lm.sqrt(T + 1))
    given = [G > 0, R > 0, lm.convex(f), lm.lipschitz_continuous(f, G), least, lm.norm(x[0] - best) <= R]
    given.append(lm.forall(0, T - 1, lambda t: lm.subgradient(g[t], f, x[t]) & (x[t + 1] == x[t] - step * g[t])))
    then = lm.Min(0, T, lambda t: f(x[t])) - f(best) <= R * G / lm.sqrt(T + 1)
    claim = lm.Theorem("the subgradient method", given=given, then=then)
    yield claim, f"{plain}.subgradient_method", {"M": 1, "gamma": (HORIZON + 1) ** -0.5}

    then = f(lm.recurrence(x0, T, lambda x, t: lm.prox(f, x, eta))[T]) - f(best) <= distance / (4 * eta * T)
    claim = lm.Theorem("the proximal point method", given=[lm.convex(f), least, eta > 0], then=then)
    yield claim, f"{plain}.proximal_point", {"gamma": 1}

    x = lm.recurrence(x0, T, lambda x, t: lm.prox(h, x - eta * f.grad(x), eta))
    given = [*strong, *contracting, lm.convex(h), lm.minimizes(best, f + h)]
    then = lm.norm(x[T] - best) ** 2 <= (1 - eta * mu) ** (2 * T) * distance
    claim = lm.Theorem("the proximal gradient method", given=given, then=then)
    yield claim, "composite_convex_minimization.proximal_gradient", {"L": 1, "mu": 0.1, "gamma": 1}

    given = [lm.lipschitz_continuous(F, 1), F(best) == best]
    last = lm.recurrence(x0, T, lambda x, t: (x0 + t * F(x)) / (t + 1))[T]
    claim = lm.Theorem(
        "Halpern's iteration", given=given, then=lm.norm(last - F(last)) ** 2 <= 4 * distance / (T + 1) ** 2
    )
    yield claim, "fixed_point_problems.halpern_iteration", {}

    last = lm.recurrence(x0, T, lambda x, t: (x + F(x)) / 2)[T]
    then = lm.norm((last - F(last)) / 2) ** 2 <= (T / (T + 1)) ** T * distance / (T + 1)
    claim = lm.Theorem("the Krasnoselskii-Mann iteration", given=given, then=then)
    yield claim, "fixed_point_problems.krasnoselskii_mann_constant_step_sizes", {"gamma": 0.5}


def beside_pepit() -> Iterator[Row]:
    lm.check(lm.Theorem("warm", given=[lm.convex(f)], then=f(x0) <= f(y0)), diagnose=False)
    for claim, example, arguments in published():
        module = importlib.import_module(f"PEPit.examples.{example}")
        solve = functools.partial(getattr(module, f"wc_{example.split('.')[1]}"), solver="CLARABEL", verbose=-1)
        solve(n=1, **arguments)  # the first call imports the solver
        started = time.process_time()
        value, stated = solve(n=HORIZON, **arguments)
        theirs, ours = time.process_time() - started, lm.check(claim, diagnose=False)
        workload = f"{claim.id}: {ours.verdict}; PEPit at T = {HORIZON} gives {value:z.6f} for {stated:.6f}"
        yield Row(workload, ours.seconds, theirs, "s", "15 s" if T.node in claim.cases[0].statement.sizes else "3 s")


def outcome(seed: int) -> Outcome:
    miss = near_miss(seed)
    result = lm.check(miss.theorem, diagnose=False)
    wrong = result.verdict == "refuted" if miss.true else result.verdict.holds
    wrong |= result.verdict in ("vacuous", "undefined", "ill-formed")
    return {"id": result.id, "true": miss.true, "verdict": result.verdict, "wrong": wrong, "seconds": result.seconds}


def run() -> Iterator[Row]:
    if not importlib.util.find_spec("PEPit"):
        print("the convexity benchmark needs PEPit; run `make extras`", file=sys.stderr)
        return
    yield from beside_pepit()
    yield from tallied(outcome, 2000)


if __name__ == "__main__":
    from run import line

    for row in tallied(outcome, int(sys.argv[1]), *map(Path, sys.argv[2:3])):
        print(line(row))
