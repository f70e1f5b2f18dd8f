"""The tactics for sums, products and recurrences of any length."""

import pytest
from facts import is_proved
from facts.series import FACTS, T, a, b, beta, c, each_step, g, gamma, harmonic, k, linear, rho, so_far, x

import lemmata as lm
from lemmata import Product, Sum, exp, log, recurrence, sqrt


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_is_proved(name):
    assert is_proved(FACTS[name])


NEAR_MISSES = {
    "false only at the start": [harmonic < 1 + log(T)],
    "false only far out": [harmonic <= 30],
    "below the limit": [Sum(1, T, lambda t: 1 / t**2) <= 1.64],
    "a sum that may be empty": [Sum(k + 1, T, lambda t: 1 / t) <= log(T / k)],
    "one term too many": [Sum(0, T, lambda t: gamma**t) == (1 - gamma**T) / (1 - gamma), gamma != 1],
    "a ratio of either sign": [Sum(0, T, lambda t: gamma**t) <= 1 / (1 - gamma), abs(gamma) < 1],
    "a last entry of either sign": [Sum(0, T - 1, lambda t: a[t] - a[t + 1]) <= a[0]],
    "a first term of 0": [Sum(0, T, lambda t: a[t] / sqrt(so_far(t))) <= 2 * sqrt(so_far(T)), a >= 0],
    "a drift of either sign": [a[T] <= rho**T * a[0] + b / (1 - rho), 0 <= rho, rho < 1, linear],
    "a rate of either sign": [a[T] <= rho**T * a[0], each_step(lambda t: a[t + 1] <= rho * a[t])],
    "a step that is missing": [a[T] <= a[0], lm.forall(0, T - 2, lambda t: a[t + 1] <= a[t])],
    "factors of either sign": [Product(0, T, lambda t: 1 + a[t]) <= exp(so_far(T))],
    "a weight above 1": [abs(recurrence(0, T, lambda m, t: beta * m + (1 - beta) * g[t])[T]) <= c, abs(g) <= c],
    "a base below -2": [(1 + x) ** T >= 1 + T * x],
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not_proved(name):
    then, *given = NEAR_MISSES[name]
    assert not is_proved(lm.Theorem(name, given=given, then=then))


def test_a_proof_by_induction_passes_the_audit():
    assert lm.check(FACTS["gronwall-steps"]).verdict == "proved"
