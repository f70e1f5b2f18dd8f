"""The gallery: its closed forms against the kernel, and its search on true and false claims."""

from fractions import Fraction

import pytest

import lemmata as lm
from lemmata.audit.effort import SEARCHES
from lemmata.language.core.node import Node
from lemmata.numeric.functions import gallery
from lemmata.numeric.functions.search import example, search
from lemmata.numeric.functions.surrogate import Surrogate
from lemmata.numeric.functions.witness import lifted
from lemmata.numeric.sample import points
from lemmata.numeric.search.findings import Plan
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge

n, m, T = lm.sizes("n m T")
f, h = lm.Function("f", n), lm.Function("h", n)
F, fs, C = lm.Function("F", n, out=n), lm.Function("fs", n, count=T), lm.ConvexSet("C", n)
x, y, z, g, best = (lm.Vector(name, n) for name in ("x", "y", "z", "g", "best"))
L, mu, eta, G, D, u, v = map(lm.Real, ("L", "mu", "eta", "G", "D", "u", "v"))
A, X, slopes = lm.Matrix("A", m, n), lm.Matrix("X", T + 1, n), lm.Matrix("slopes", T, n)
NEARLY = Fraction(99, 100)


def square(w):
    return lm.norm(w) ** 2


def stated(given, then):
    return lm.Theorem("claim", given=given, then=then).cases[0].statement


def searched(statement, effort="quick"):
    return search(statement, Plan(effort=SEARCHES[effort]))


descent = lm.recurrence(x, T, lambda x, t: x - f.grad(x) / L)
SMOOTH_CONVEX = [L > 0, lm.convex(f), lm.smooth(f, L)]
PL = lm.forall(z, square(f.grad(z)) >= 2 * mu * (f(z) - f(best)))
DIAMETER = lm.forall(x, lm.forall(y, lm.implies(C.contains(x) & C.contains(y), lm.norm(x - y) <= D)))


def projected_steps(loss):
    def step(t):
        return lm.subgradient(slopes[t], loss(t), X[t]) & (X[t + 1] == lm.project(X[t] - eta * slopes[t], C))

    return [eta > 0, C.contains(X[0]), lm.forall(0, T - 1, step)]


# Each is true, and false with a factor below 1.
TIGHT = {
    "descent lemma": ([lm.smooth(f, L)], lambda k: f(y) <= f(x) + f.grad(x) @ (y - x) + k * L * square(y - x) / 2),
    "gradient dominance": (
        [L > 0, mu > 0, lm.smooth(f, L), lm.minimizes(best, f), PL],
        lambda k: f(descent[1]) - f(best) <= (1 - mu / L / k) * (f(x) - f(best)),
    ),
    "bounded gradient": (
        [lm.convex(f), lm.forall(z, lm.norm(f.grad(z)) <= G)],
        lambda k: f(x) - f(y) <= k * G * lm.norm(x - y),
    ),
    "projected subgradients": (
        [lm.convex(f), lm.lipschitz_continuous(f, G), lm.minimizes(best, f, C), *projected_steps(lambda t: f)],
        lambda k: lm.Sum(0, T - 1, lambda t: f(X[t]) - f(best)) <= k * (square(X[0] - best) / eta + eta * T * G**2) / 2,
    ),
    "prox": (
        [lm.convex(h), eta > 0],
        lambda k: lm.norm(lm.prox(h, x, eta) - lm.prox(h, y, eta)) <= k * lm.norm(x - y),
    ),
    "argmin": (
        [mu > 0, lm.strongly_convex(f, mu), C.contains(x)],
        lambda k: mu * square(x - lm.argmin(f, C)) / 2 <= k * (f(x) - f(lm.argmin(f, C))),
    ),
    "operator": ([eta > 0, lm.cocoercive(F, eta)], lambda k: lm.lipschitz_continuous(F, k / eta)),
    "family": (
        [lm.forall(0, T - 1, lambda t: lm.smooth(fs[t], L))],
        lambda k: lm.smooth(lm.function(z, lm.Sum(0, T - 1, lambda t: fs[t](z))), k * T * L),
    ),
    "defined by a hypothesis": (
        [lm.convex(f), lm.forall(z, h(z) == f(z) + mu * square(z) / 2)],
        lambda k: lm.strongly_convex(h, mu / k),
    ),
    "least squares": ([L >= lm.opnorm(A) ** 2], lambda k: lm.smooth(lm.function(x, square(A @ x) / 2), k * L)),
    "soft threshold": (
        [eta > 0],
        lambda k: lm.prox(lm.function(u, abs(u)), v, eta) == lm.sign(v) * lm.relu(abs(v) - k * eta),
    ),
    "prox of the norm": ([eta > 0], lambda k: lm.norm(lm.prox(lm.function(z, lm.norm(z)), x, eta) - x) <= k * eta),
    "simplex": ([], lambda k: lm.norm(lm.project(x, lm.simplex(n))) <= k),
}


@pytest.mark.parametrize("name", TIGHT)
def test_a_true_claim_has_an_example_and_no_fault(name):
    given, then = TIGHT[name]
    statement = stated(given, then(1))
    assert judge(statement, example(statement), conclusion=False).met
    found = searched(statement, "glance")
    assert not (found.refutation or found.undefined or found.doubts)
    assert any(tally.samples for tally in found.tallies)


@pytest.mark.parametrize("name", TIGHT)
def test_a_near_miss_is_refuted(name):
    given, then = TIGHT[name]
    statement = stated(given, then(NEARLY))
    assert judge(statement, searched(statement).refutation).outcome is Outcome.REFUTED


@pytest.mark.parametrize(
    "given",
    [
        [lm.strongly_convex(f, mu), y == f.grad(x), u == f(x)],
        [lm.smooth(f, L), y == f.hessian(x) @ x],
        [lm.lipschitz_continuous(f, G), lm.subgradient(g, f, x)],
        [lm.minimizes(x, f)],
        [eta > 0, y == lm.prox(f, x, eta)],
        [lm.minimizes(x, lm.function(z, g @ z + square(z - y)), C)],
        [lm.monotone(F, mu), lm.lipschitz_continuous(F, G), y == F(x)],
        [eta > 0, lm.cocoercive(F, eta)],
    ],
    ids=lambda given: repr(given[-1])[:30],
)
def test_the_kernel_agrees_with_each_closed_form(given):
    statement, outcomes = stated(given, u == u), []
    for seed, choice in enumerate(gallery.choices(statement)):
        surrogate = Surrogate(statement, choice)
        if surrogate.closed_forms and (point := points.example(surrogate.statement, {"n": 1}, seed)):
            outcomes.append(judge(statement, lifted(surrogate, point), conclusion=False).outcome)
    assert Outcome.UNMET not in outcomes
    assert outcomes.count(Outcome.MET) >= 2


def test_a_huber_function_breaks_a_rate_that_is_one_percent_too_good():
    rate = f(descent[T]) - f(best) <= NEARLY * L * square(x - best) / (4 * T + 2)
    witness = searched(stated([*SMOOTH_CONVEX, lm.minimizes(best, f)], rate), "normal").refutation
    assert witness.sizes == {"n": 1, "T": 1}
    assert isinstance(witness.functions["f"], Node)
    assert repr(witness.functions["f"]).startswith("function(x, cases((abs(x[0]) <= ")


def test_a_rotation_breaks_descent_on_a_monotone_operator():
    given = [lm.monotone(F), lm.lipschitz_continuous(F, 1), F(best) == 0]
    witness = searched(stated(given, lm.norm(x - F(x) / 2 - best) <= lm.norm(x - best))).refutation
    assert witness.sizes == {"n": 2}


def test_online_descent_has_an_example():
    losses = lm.forall(0, T - 1, lambda t: lm.convex(fs[t]) & (lm.norm(slopes[t]) <= G))
    statement = stated([DIAMETER, losses, *projected_steps(lambda t: fs[t])], D >= 0)
    assert judge(statement, example(statement, {"n": 1, "T": 3}), conclusion=False).met


def checked(given, then):
    return lm.check(lm.Theorem("claim", given=given, then=then), engine="numeric", effort="quick", diagnose=False)


def test_a_gradient_of_a_convex_function_may_not_exist():
    found = searched(stated([lm.convex(f)], f(y) >= f(x) + f.grad(x) @ (y - x)), "glance")
    assert not found.refutation
    assert repr(found.undefined.functions["f"]) == "function(x, abs(x[0]))"


def test_a_class_in_the_conclusion_is_refuted_at_instances_which_a_step_keeps():
    bump = lm.convex(lm.function(u, lm.exp(-(u**2))))
    result = lm.check(lm.Theorem("claim", then=bump, steps=[bump]), engine="numeric", effort="quick")
    assert result.verdict == "refuted"
    assert result.witness["instances"].keys() == {"t", "x", "y"}
    assert result.steps[0].witness == result.witness


def test_samples_earn_tested():
    assert checked([lm.convex(f), lm.convex(h)], lm.convex(f + h)).verdict == "tested"


def test_hypotheses_that_no_function_meets_never_hold():
    given = [mu > 0, lm.strongly_convex(f, mu), lm.forall(z, lm.norm(f.grad(z)) <= G)]
    assert checked(given, f(x) - f(y) <= G * lm.norm(x - y)).verdict == "inconclusive"


def test_a_few_exact_points_do_not_earn_tested():
    huber = lm.function(u, lm.cases((abs(u) <= 1, u**2 / 2), otherwise=abs(u) - Fraction(1, 2)))
    result = checked([eta > 0], abs(lm.prox(huber, v, eta)) <= abs(v))
    assert result.verdict == "inconclusive"
    assert "floats cannot search" in result.scope
