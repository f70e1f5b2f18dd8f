"""The tactics for inequalities in a few real numbers."""

import pytest
from facts import is_proved
from facts.scalars import FACTS, HALF, T, a, b, binary_kl, n, p, q, r, t, u, v, x, y

import lemmata as lm
from lemmata import exp, log, normal_cdf, sigmoid, softplus, sqrt, tanh
from lemmata.symbolic.kernel.proof import goal_of
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.reals import problem
from lemmata.symbolic.tactics.reals.tactic import by_calculus


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_is_proved(name):
    assert is_proved(FACTS[name])


NEAR_MISSES = {
    "past the crossing": [exp(x) <= 1 + x + x**2, x <= 1.8],
    "strict at the tangent": [log(1 + x) > x / (1 + x), x > -1],
    "on the other side of 0": [log(1 + x) >= x - x**2 / 2, x > -HALF],
    "a constant too small": [abs(sigmoid(x) - sigmoid(y)) <= 0.2499 * abs(x - y)],
    "a constant too large": [binary_kl(p, q) >= 2.001 * (p - q) ** 2, 0 < p, p < 1, 0 < q, q < 1],
    "a minimum just missed": [x * sigmoid(x) >= -0.2784],
    "false only far out": [log(x) <= 50 + 1 / x, x > 0],
    "false only at 0": [x**T > 0, x >= 0],
    "no value at 0": [x * log(x) >= -1, x >= 0],
    "an exponent below 1": [(1 + x) ** r >= 1 + r * x, x > -1, r > 0],
    "a weight outside": [a**t * b ** (1 - t) <= t * a + (1 - t) * b, a > 0, b > 0, t >= 0],
    "a pole on the way": [-1 / x + log(x**2) <= -1 / y + log(y**2), x <= y, x != 0, y != 0],
    "the other tail": [1 - normal_cdf(x) <= exp(-(x**2) / 2)],
    "one entry for all": [u * log(u / v) >= u[0] - v[0], u > 0, v > 0],
    "equal at n = 1": [sqrt(n) * tanh(1) > tanh(n)],
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not_proved(name):
    then, *given = NEAR_MISSES[name]
    assert not is_proved(lm.Theorem(name, given=given, then=then))


def test_floats_turn_a_false_goal_away_before_any_rule_is_tried(monkeypatch):
    monkeypatch.setattr(problem, "closes", lambda goal, step: pytest.fail("the kernel was asked"))
    statement = lm.Theorem("false", then=softplus(x) <= 1 + x**2 / 100).cases[0].statement
    assert by_calculus(goal_of(statement, statement.then, {}), Attempt()) is None


def test_a_proof_by_derivatives_passes_the_audit_without_an_axiom():
    result = lm.check(FACTS["bennett"])
    assert (result.verdict, [*result.axioms]) == ("proved", [])
