"""Simulation: its intervals hold, and it gives no more than `tested` or "fails in simulation"."""

import math
import re

import numpy as np
import pytest
from scipy.stats import binom

import lemmata as lm
from lemmata import expectation as E
from lemmata import probability as P
from lemmata.audit import decide, wording
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.language.core.limits import Budget
from lemmata.numeric.evaluate import backend
from lemmata.numeric.evaluate.means import Law
from lemmata.numeric.sample.layout import Layout
from lemmata.numeric.simulate import confidence
from lemmata.numeric.simulate.envelope import DEPTHS, Envelope
from lemmata.numeric.simulate.estimate import Simulation, to_simulate
from lemmata.numeric.simulate.level import LEVEL, MOST_INTERVALS

m, n, t = lm.Size("m", min=3), lm.Size("n", min=3), lm.Real("t")
G, z = lm.RandomMatrix("G", n, m, lm.gaussian(1)), lm.RandomVector("z", n, lm.gaussian(1))
e, u = lm.RandomVector("e", n, lm.exponential(1)), lm.RandomVector("u", n, lm.uniform(0, 1))
signs, top, edge = lm.RandomMatrix("R", n, m, lm.rademacher()), lm.sigma_max(G), lm.sqrt(n) + lm.sqrt(m)
LENGTH = 2**0.5 * math.gamma(3) / math.gamma(2.5)  # the mean length of z


def simulation(on="numpy"):
    layout = Layout([t.node], {"m": 4, "n": 5}, Budget(10**12, ""), {})
    return Simulation(layout, np.array([[0.5], [2.0]]), backend.get(on), np.random.default_rng(0))


def largest(x):
    return lm.Max(0, n - 1, lambda i: x[i])


def test_an_audit_raises_a_false_alarm_once_in_a_million():
    assert LEVEL * MOST_INTERVALS * 100_000 <= 1e-6 * (1 + 1e-9)


def test_each_end_of_a_binomial_interval_leaves_half_the_level():
    low, high = confidence.clopper_pearson(np.array([0, 30, 1000]), 1000, 1e-15)
    assert (low[0], high[2]) == (0, 1)
    tails = [*binom.cdf([0, 30], 1000, high[:2]), *binom.sf([29, 999], 1000, low[1:])]
    np.testing.assert_allclose(tails, 5e-16, rtol=1e-6)


@pytest.mark.parametrize(
    ("mean", "truth", "width"),
    [
        (E(t * lm.norm(z)), lambda t: t * LENGTH, 0.3),
        (lm.variance(lm.norm(z)), lambda t: 5 - LENGTH**2, 0.9),
        (E(lm.relu(z) * t), lambda t: t[:, None] / math.tau**0.5, 0.3),
        (E(largest(e) ** 2), lambda t: sum(1 / k for k in range(1, 6)) ** 2 + sum(k**-2 for k in range(1, 6)), 3),
        (E(lm.exp(t * z[0] / 4)), lambda t: np.exp(t**2 / 32), 0.2),
        (E(largest(u)), lambda t: 5 / 6, 0.03),
        (P(largest(e) <= t), lambda t: (1 - np.exp(-t)) ** 5, 0.06),
        (P((lm.total(signs) / 10 >= 1 / 5) & (lm.norm(signs) > t)), lambda t: binom.sf(10, 20, 0.5), 0.06),
    ],
    ids=lambda each: repr(each)[:40] * hasattr(each, "node"),
)
def test_an_interval_holds_the_mean_on_either_backend(mean, truth, width, on):
    drawn = simulation(on)
    with np.errstate(all="ignore"):
        for each in to_simulate(mean.node, drawn.layout):
            drawn.estimate(each, 30_000)
        low, high = drawn.enclosure(mean.node).of(mean.node)
    assert (low < truth(drawn.rows[:, 0])).all() and (truth(drawn.rows[:, 0]) < high).all()
    assert (high - low < width).all()


@pytest.mark.parametrize(
    "body",
    [
        top / t,
        lm.trace(G @ G.T) - t,
        lm.lambda_min(G.T @ G),
        lm.total(lm.maximum(G, t)),
        lm.Sum(0, n - 1, lambda i: (i - t) * G[i, 0]),
        lm.norm(G[0, 0] + lm.ones(n)),
        lm.log(1 + lm.exp(t * G[0] @ lm.ones(m))),
        lm.sqrt(G[0] @ G[0]) * lm.sin(G[1, 1]),
        lm.det(G.T @ G),
        lm.cases((G[0, 0] > 0, -top), otherwise=t),
    ],
    ids=repr,
)
def test_the_form_of_an_integrand_bounds_its_range_and_its_slope(body):
    drawn, mean, depth = simulation(), E(body).node, 8
    enclosure, rng = drawn.enclosure(mean), np.random.default_rng(0)
    with np.errstate(all="ignore"):
        bound = Envelope(enclosure, {mean.bound[0]: Law.of(enclosure.batch, mean.args[0])}).of(mean.body)

    def values(x):
        return enclosure.batch.at(mean, 2, enclosure.batch.filled((), 0).like(x[:, None], 2)).data

    x = rng.standard_normal((2000, 5, 4)) * (rng.random((2000, 1, 1)) < 0.5) + rng.integers(-1, 2, (2000, 1, 1))
    x = x[np.linalg.norm(x, axis=(1, 2)) < 20**0.5 + 4].clip(-4, 4)
    low, high = (np.broadcast_to(end, (len(DEPTHS), 2))[depth] for end in bound.entries)
    assert np.isfinite([low, high]).all() and (low <= values(x)).all() and (values(x) <= high).all()
    assert (abs(values(x + 0.01) - values(x)) <= np.max(bound.slope) * 0.01 * 20**0.5 + 1e-12).all()


def decided(then, given=()):
    statement = lm.Theorem("claim", given=given, then=then).cases[0].statement
    return decide.case(Problem(statement, Settings(effort="quick", engine="numeric")))


@pytest.mark.parametrize(
    ("then", "given"),
    [
        (E(top) <= edge, ()),
        (P(top >= edge + t) <= lm.exp(-(t**2) / 2), t >= 0),
        (E(lm.sigma_min(G)) <= t, E(top) <= t),
        (E(largest(u)) == n / (n + 1), ()),
    ],
    ids=repr,
)
def test_a_true_claim_is_tested_and_says_that_it_is_simulation(then, given):
    found = decided(then, given)
    assert found.verdict == "tested" and ("width" in found.scope) == ("==" in repr(then))
    assert re.match(wording.simulated_form("[^(]*"), f"; {found.scope}").end() > found.scope.index("1e-15")


@pytest.mark.parametrize(
    ("then", "given", "words"),
    [
        (E(top) <= edge / 2, (), "fails in simulation"),
        (P(top >= edge / 2 + t) <= lm.exp(-(t**2) / 2), t >= 0, "fails in simulation"),
        (P(top >= edge + 15) <= lm.exp(-100), (), "too small or too tight"),
        (E(top) <= 0, E(top) <= 0.1 * t * 0, "no point was found"),
        (E(lm.sqrt(t) * top) <= 100 * (1 + t**2) * edge, (), "no value"),
        (E(lm.exp(lm.norm(z) * z[0])) >= 0, (), "could not be decided|met the hypotheses"),
    ],
    ids=repr,
)
def test_simulation_never_refutes_and_never_passes_what_it_cannot_see(then, given, words):
    found = decided(then, given)
    assert found.verdict in ("inconclusive", "undefined") and re.search(words, found.scope), found.scope
    assert (found.doubt is not None) == (words == "fails in simulation") == ("1e-15" in found.scope)


def test_a_failure_that_the_kernel_can_certify_is_refuted():
    assert decided(E(lm.relu(lm.total(z))) <= 0.1).verdict == "refuted"
