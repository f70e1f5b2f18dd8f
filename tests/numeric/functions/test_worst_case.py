"""The semidefinite program must pass each tight bound, and give an exact witness once it is 1% too good."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from convex_near_misses import near_miss

import lemmata as lm
from lemmata.audit.effort import SEARCHES
from lemmata.language.statement import Statement
from lemmata.numeric.functions.worst_case import worst_case
from lemmata.numeric.search.findings import Findings, Plan
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.evaluate.point import Point

n, T = lm.sizes("n T")
f, h, F, C = lm.Function("f", n), lm.Function("h", n), lm.Function("F", n, out=n), lm.ConvexSet("C", n)
fs, p = lm.Function("fs", n, count=T), lm.Function("p")
x, y, best = (lm.Vector(name, n) for name in ("x", "y", "best"))
L, mu, eta, G, R, a = (lm.Real(name) for name in ("L", "mu", "eta", "G", "R", "a"))
X, slopes, steps = lm.Matrix("X", T + 1, n), lm.Matrix("g", T, n), lm.Vector("steps", T)
TOO_GOOD = Fraction(99, 100)


def square(v):
    return lm.norm(v) ** 2


def gap(step, T=T):
    return f(lm.recurrence(x, T, lambda x, t: x - step(t) * f.grad(x))[T]) - f(best)


def with_momentum(state, t):
    new = state[1] - f.grad(state[1]) / L
    return [new, new + (t - 1) / (t + 2) * (new - state[0])]


def subgradient_steps(step, then=lambda x: x):
    def at(t):
        return lm.subgradient(slopes[t], f, X[t]) & (X[t + 1] == then(X[t] - step * slopes[t]))

    bounded = [G > 0, R > 0, lm.convex(f), lm.lipschitz_continuous(f, G), lm.norm(X[0] - best) <= R]
    return [*bounded, lm.forall(0, T - 1, at)]


smooth, least, distance = [L > 0, lm.smooth(f, L)], lm.minimizes(best, f), square(x - best)
usual, strong = [*smooth, lm.convex(f), least], [mu > 0, lm.strongly_convex(f, mu)]
turn = f.grad(x) - f.grad(y)
splitting = lm.recurrence(x, T, lambda x, t: lm.prox(h, x - f.grad(x) / L, 1 / L))[T]
accelerated = lm.recurrence([x, x], T, with_momentum)[T, 0]
online = lm.recurrence(x, T, lambda x, t: lm.project(x - eta * fs[t - 1].grad(x), C))

# Hypotheses, a quantity, and its tight bound.
TIGHT = {
    "descent lemma": (smooth, abs(f(y) - f(x) - f.grad(x) @ (y - x)), L / 2 * square(y - x)),
    "co-coercivity": (usual, square(turn), L * turn @ (x - y)),
    "gradient descent": (usual, gap(lambda t: 1 / L), L * distance / (4 * T + 2)),
    "a step given by an equation": ([*usual, eta == 1 / L], gap(lambda t: eta), L * distance / (4 * T + 2)),
    "varying steps": (
        [*usual, steps > 0, steps <= 1 / L],
        gap(lambda t: steps[t - 1]),
        L * distance / (4 * L * lm.total(steps) + 2),
    ),
    "far from unit scale": (
        [lm.convex(f), lm.smooth(f, 10**6), least, lm.norm(x - best) <= 100],
        gap(lambda t: Fraction(1, 10**6), 3),
        Fraction(10**10, 14),
    ),
    "momentum": (usual, f(accelerated) - f(best), 2 * L * distance / (T + 2) / (T + 3)),
    "contraction": (
        [*smooth, *strong, least, eta > 0, eta <= 2 / (L + mu)],
        lm.norm(x - eta * f.grad(x) - best),
        (1 - eta * mu) * lm.norm(x - best),
    ),
    "proximal gradient": (
        [*smooth, lm.convex(f), lm.convex(h), lm.minimizes(best, f + h)],
        (f + h)(splitting) - (f + h)(best),
        L * distance / (4 * T),
    ),
    "averaged projected subgradients": (
        [T >= 2, lm.minimizes(best, f, C), *subgradient_steps(R / G / lm.sqrt(T), lambda x: lm.project(x, C))],
        f(lm.Sum(0, T - 1, lambda t: X[t]) / T) - f(best),
        R * G / lm.sqrt(T),
    ),
    "the best of the iterates": (
        [least, *subgradient_steps(R / G / lm.sqrt(T + 1))],
        lm.Min(0, T, lambda t: f(X[t])) - f(best),
        R * G / lm.sqrt(T + 1),
    ),
    "regret": (
        [eta > 0, C.contains(best), lm.forall(0, T - 1, lambda t: lm.convex(fs[t]) & lm.differentiable(fs[t]))],
        lm.Sum(0, T - 1, lambda t: fs[t](online[t]) - fs[t](best)),
        distance / (2 * eta) + eta / 2 * lm.Sum(0, T - 1, lambda t: square(fs[t].grad(online[t]))),
    ),
    "argmin": (strong, mu / 2 * square(x - lm.argmin(f)), f(x) - f(lm.argmin(f))),
    "a product of norms": (
        [lm.convex(f), lm.differentiable(f), least],
        f(x) - f(best),
        lm.norm(f.grad(x)) * lm.norm(x - best),
    ),
    "a sum of norms": (smooth, lm.norm(f.grad(x)), lm.norm(f.grad(y)) + L * lm.norm(x - y)),
    "an operator": ([L > 0, lm.cocoercive(F, 1 / L)], lm.norm(x - y - 2 / L * (F(x) - F(y))), lm.norm(x - y)),
    "a function of a scalar": ([L > 0, lm.smooth(p, L)], p.grad(a) ** 2, 2 * L * (p(a) - p(a - p.grad(a) / L))),
}  # fmt: skip


def searched(given, then, effort="glance"):
    statement = Statement(tuple(each.node for each in given), then.node)
    found = worst_case(statement, Plan(effort=SEARCHES[effort]))
    if found.refutation:
        assert judge(statement, Point.from_json(found.refutation.to_json())).outcome is Outcome.REFUTED
    return found


@pytest.mark.parametrize("name", TIGHT)
def test_a_tight_bound_holds_and_a_better_one_is_refuted(name):
    given, quantity, bound = TIGHT[name]
    found = searched(given, quantity <= bound)
    assert found.tallies and not found.refutation and not found.doubts
    assert searched(given, quantity <= TOO_GOOD * bound, "normal").refutation


@pytest.mark.parametrize("name", ["co-coercivity", "gradient descent", "momentum", "a product of norms"])
def test_it_is_refuted_without_convexity(name):
    given, quantity, bound = TIGHT[name]
    assert searched([each for each in given if each.node.key != "convex"], quantity <= bound).refutation


@pytest.mark.parametrize(
    ("given", "true", "false"),
    [
        ([*smooth, lm.smooth(h, 1)], lm.smooth(f + h, L + 1), lm.smooth(f + h, L + TOO_GOOD)),
        ([lm.convex(f), least], lm.prox(f, best, 2) == best, lm.prox(f, x, 2) == best),
        ([C.contains(x), C.contains(y)], C.contains((x + 2 * y) / 3), C.contains(2 * y - x)),
        ([least], lm.forall(y, f(best) <= f(y)) & (f(best) <= f(x)), (f(best) <= f(x)) & lm.minimizes(x, f)),
    ],
    ids=["a class", "an equation", "membership", "a conjunction"],
)
def test_other_conclusions(given, true, false):
    assert searched(given, true).tallies
    assert searched(given, false).refutation


def test_the_witness_for_gradient_descent_is_a_small_huber_function():
    witness = searched(usual, gap(lambda t: 1 / L) <= TOO_GOOD * L * distance / (4 * T + 2)).refutation.to_json()
    assert witness["sizes"] == {"n": 1, "T": 1}
    assert witness["functions"]["f"]["gradients"] == [["1/3"], ["1/3"], ["0"]]


def test_a_tight_bound_is_not_strict():
    near = [*usual, lm.norm(x - best) <= 1]
    assert searched(near, gap(lambda t: 1 / L) < L / (4 * T + 2)).refutation


def test_long_horizons():
    assert searched(usual, gap(lambda t: 1 / L, 20) <= TOO_GOOD * L * distance / 82).refutation
    late = searched(usual, gap(lambda t: 1 / L) <= L * distance / (Fraction(43, 10) * T), "normal")
    assert late.refutation.sizes["T"] > 6


def test_a_failure_past_the_longest_horizon_is_a_doubt():
    [doubt] = searched(usual, gap(lambda t: 1 / L) <= L * distance / (Fraction(405, 100) * T), "normal").doubts
    assert 36 <= doubt.point.sizes["T"] <= 44  # it fails from 41 on


def test_without_convexity_the_average_is_in_doubt_and_the_best_iterate_is_not():
    for name, false in [("averaged projected subgradients", True), ("the best of the iterates", False)]:
        given, quantity, bound = TIGHT[name]
        found = searched([each for each in given if each.node.key != "convex"], quantity <= bound)
        assert bool(found.doubts) is false and not found.refutation


def test_a_failure_without_a_witness_is_a_doubt():
    found = searched(usual, gap(lambda t: 1 / (L * lm.sqrt(2)), 2) <= L * distance / 10)
    assert "irrational" in found.doubts[0].reason and not found.tallies and not found.refutation


@pytest.mark.parametrize(
    ("given", "then"),
    [
        (smooth, turn[0] ** 2 <= L**2 * square(x - y)),
        ([*strong, lm.lipschitz_continuous(f, G)], f(x) <= f(x) + 1),
        ([*smooth, lm.forall(y, f(y) >= a)], square(f.grad(x)) <= 2 * L * (f(x) - a)),
    ],
    ids=["one coordinate", "an empty class", "a hypothesis that is needed at other points"],
)
def test_it_says_nothing_where_the_program_is_not_the_claim(given, then):
    assert searched(given, then) == Findings()


@pytest.mark.parametrize("seed", range(14))
def test_a_near_miss_gets_no_wrong_verdict(seed):
    """The tight constants are those that PEPit gave."""
    recorded = json.loads((Path(__file__).parents[2] / "support" / "tight_constants.json").read_text("utf-8"))
    theorem, true = near_miss(seed, lambda method, setting: recorded[" ".join(map(str, [method.__name__, *setting]))])
    verdict = lm.check(theorem, effort="quick", diagnose=False).verdict
    assert verdict.holds if true else verdict == "refuted"
