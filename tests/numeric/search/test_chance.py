"""The search on claims of probability: slips are refuted, and the true claims raise no doubt."""

import pytest

import lemmata as lm
from lemmata import covariance, surely, variance
from lemmata import expectation as E
from lemmata import probability as P
from lemmata.audit.effort import SEARCHES
from lemmata.numeric.functions.search import search
from lemmata.numeric.search.findings import DIVERGENT, Plan
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge

m, n = lm.Size("m"), lm.Size("n")
t, s, mu, w = lm.Real("t"), lm.Real("s"), lm.Real("mu"), lm.Vector("w", n)
X, V, g = lm.RandomReal("X"), lm.RandomVector("V", n), lm.RandomReal("g", lm.gaussian(1))
G, average = lm.RandomMatrix("G", n, m, lm.gaussian(1)), lm.total(lm.samples(X, m)) / m
UNIT = [t > 0, surely((0 <= X) & (X <= 1)), E(X) == mu]
# Hypotheses, the conclusion with a constant, the true constant, and a slip.
CLAIMS = {
    "Markov": ([surely(X >= 0), t > 0], lambda c: P(X >= t) <= c * E(X) / t, 1, 0.99),
    "Cantelli": ([t > 0, E(X) == 0, variance(X) <= s**2], lambda c: P(X >= t) <= c * s**2 / (s**2 + t**2), 1, 0.95),
    "Hoeffding": (UNIT, lambda c: P(average - mu >= t) <= lm.exp(-c * m * t**2), 2, 2.5),
    "white noise": ([covariance(V) == s**2 * lm.eye(n)], lambda c: variance(w @ V) == c * (w @ w), s**2, s),
    "Wishart": ([], lambda c: E(G @ G.T @ G @ G.T) == m * (m + n + c) * lm.eye(n), 1, 2),
    "a sigmoid": ([], lambda c: E(1 / (1 + lm.exp(t - s * g)) + 1 / (1 + lm.exp(s * g - t))) == c, 1, 1.001),
    "a Gaussian tail": ([], lambda c: P(g >= t) == lm.normal_cdf(-c * t), 1, 1.01),
}


def stated(then, given=()):
    return lm.Theorem("claim", given=given, then=then).cases[0].statement


@pytest.mark.parametrize("name", CLAIMS)
def test_a_slip_is_refuted_and_the_truth_is_sampled(name):
    given, then, right, wrong = CLAIMS[name]
    slip = stated(then(wrong), given)
    assert judge(slip, search(slip, Plan()).refutation).outcome is Outcome.REFUTED
    found = search(stated(then(right), given), Plan(effort=SEARCHES["quick"]))
    assert not (found.refutation or found.undefined or found.doubts or found.weakness)
    assert any(tally.samples for tally in found.tallies)


def test_a_tenth_too_much_in_hoeffdings_exponent_shows_in_a_long_sample():
    found = search(stated(CLAIMS["Hoeffding"][1](2.2), UNIT), Plan(shrink=False))
    assert (found.refutation or found.doubts[0].point).sizes["m"] >= 64


def test_a_rare_heavy_atom_is_found_and_the_witness_has_few_atoms():
    law = search(stated(E(X**4) <= 10_000, [E(X) == 0, variance(X) == 1]), Plan()).refutation.laws["X"]
    assert min(law.weights) * 10_000 < 1 and len(law.weights) <= 3


def test_a_mean_that_may_diverge_at_some_points_is_no_evidence():
    mean = E(lm.exp(t * lm.RandomReal("e", lm.exponential(1))))
    assert search(stated(mean > 0), Plan(effort=SEARCHES["quick"])).weakness == DIVERGENT


def test_a_mean_that_lacks_a_value_at_some_points_is_not_tested():
    rate, normal = lm.Real("rate"), lm.RandomReal("normal", lm.gaussian(1))
    waits = lm.total(lm.RandomVector("waits", 2, lm.exponential(1)))
    for given, then in [
        (rate != 1, lm.expectation(lm.exp(rate * waits)) == 1 / (1 - rate) ** 2),
        (rate > 0, lm.expectation(lm.sqrt(normal + rate)) <= lm.sqrt(rate)),
    ]:
        assert not lm.check(lm.Theorem("claim", given=given, then=then), diagnose=False).verdict.holds
