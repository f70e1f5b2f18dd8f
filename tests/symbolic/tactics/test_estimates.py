"""Estimates that are put together from parts are proved, and not with a constant too small or a hypothesis less."""

import pytest
from facts import is_proved
from facts.estimates import FACTS, A, B, I, U, V, X, Y, k, n, nonzero, p, pascal, q, s, unit, weights, x, y

import lemmata as lm
from lemmata import norm, opnorm

NEAR_MISSES = {
    "normalising": [norm(unit(x) - unit(y)) <= norm(x - y) / norm(x), *nonzero],
    "nuclear norm of factors": [norm(U @ V.T, "nuc") <= opnorm(U) * norm(V)],
    "perturbed product": [norm(X @ x - Y @ y) <= opnorm(X) * norm(x - y) + opnorm(X - Y) * norm(x)],
    "Neumann remainder": [opnorm(lm.inv(I - A) - I) <= opnorm(A) / (1 + opnorm(A)), opnorm(A) < 1],
    "a square is not monotone": [lm.psd(A @ A - B @ B), lm.pd(B), lm.psd(A - B)],
    "twin blocks": [lm.det(lm.block([[A, B], [B, A]])) == lm.det(A @ A - B @ B)],
    "Pinsker": [norm(p - q, 1) <= lm.sqrt(lm.kl(p, q)), *weights],
    "binomial variance": [pascal(lambda i: i**2) == n * s * (1 - s), s > 0, s < 1],
    "Sauer": [lm.Sum(0, k, lambda i: lm.binomial(n, i)) <= (n / k) ** k, k <= n],
}


@pytest.mark.parametrize("name", FACTS)
def test_an_estimate_is_proved(name):
    assert is_proved(FACTS[name])


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not_proved(name):
    then, *given = NEAR_MISSES[name]
    assert not is_proved(lm.Theorem(name, then=then, given=given))
