"""The tactics for derivatives, powers and matrices taken line by line."""

import pytest
from facts import calculus, is_proved
from facts.calculus import FACTS, A, B, I, W, X, Y, c, hessian, k, m, n, p, u, v, w, x, y

import lemmata as lm
from lemmata import diag, grad, inv, jacobian, norm, opnorm, pinv
from lemmata import matrix_power as power


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_is_proved(name):
    assert is_proved(FACTS[name])


s, slope, error, kinks = lm.sigmoid(X @ w), calculus.slope, calculus.error, calculus.kinks
logistic = lm.total(lm.softplus(X @ w))
NEAR_MISSES = {
    "one order of a power's gradient": [grad(lm.trace(power(A, 2) @ B), A) == 2 * (A @ B).T],
    "an exponent that does not drop": [grad(lm.trace(power(A, k)), A) == k * power(A, k).T],
    "powers that need not commute": [power(A @ B, k) == power(A, k) @ power(B, k)],
    "a geometric sum too long": [(I - A) @ lm.Sum(0, k, lambda i: power(A, i) @ v) == v - power(A, k) @ v],
    "the wrong slope of a sigmoid": [hessian(logistic, w) == X.T @ diag(s * (1 + s)) @ X],
    "labels that are no signs": [
        hessian(lm.total(lm.softplus(y * (X @ w))), w)
        == X.T @ diag(lm.sigmoid(y * (X @ w)) * lm.sigmoid(-y * (X @ w))) @ X
    ],
    "a Hessian that may be singular": [lm.pd(hessian(logistic, w))],
    "weights of either sign": [v @ (X.T @ diag(y) @ X) @ v >= 0],
    "a slope too small for a mask": [norm(lm.mask(x) * (A @ u)) <= opnorm(A) * norm(u) / 4],
    "a gate bounded on one side": [norm(diag(v) @ u) <= c * norm(u), v <= c],
    "equal squares of unequal signs": [norm(c * x) == c * norm(x)],
    "a diagonal that may be singular": [inv(diag(v)) == diag(1 / v), v >= 0],
    "the wrong side of a pseudo-inverse": [X @ pinv(X) == lm.eye(m), lm.rank(X) == n],
    "a divisor that may be 0": [jacobian(1 / (lm.exp(x) - 1), x) == diag(-lm.exp(x) / (lm.exp(x) - 1) ** 2)],
    "the weakest sample as an upper bound": [
        norm(slope) ** 2 <= opnorm(X) ** 2 * calculus.weakest * norm(error) ** 2,
        kinks,
    ],
    "more samples than features": [
        norm(slope) ** 2 >= lm.sigma_min(X) ** 2 * calculus.weakest * norm(error) ** 2,
        kinks,
        p <= n,
    ],
    "dependent samples": [error == 0, kinks, lm.rank(X) == n, calculus.each_injective, slope == 0],
    "masks of any rank": [lm.relu(X @ A) @ W == Y, kinks, lm.rank(X) == m, slope == 0],
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not_proved(name):
    then, *given = NEAR_MISSES[name]
    assert not is_proved(lm.Theorem("near-miss", given=given, then=then))
