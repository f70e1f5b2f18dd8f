"""Admissible sizes, points that meet hypotheses, users' structures, and the Hypothesis strategy."""

import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, find, given, settings
from search_claims import THEOREMS, A, B, I, M, P, Q, a, m, n, x

import lemmata as lm
from lemmata.audit.effort import SEARCHES
from lemmata.graph import encoder_decoder
from lemmata.numeric.sample.points import example
from lemmata.numeric.sample.sizes import smallest, spread
from lemmata.numeric.search.findings import Plan
from lemmata.numeric.search.run import search
from lemmata.strategies import instances
from lemmata.symbolic.kernel.evaluate.judge import allows, judge
from lemmata.symbolic.kernel.trivial import trivial

r, p, d, q = lm.sizes("r p d q")
SEEDED = settings(
    max_examples=25, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def stated(given, then=None, **options):
    return lm.Theorem("claim", given=given, then=x == x if then is None else then, **options).cases[0].statement


@pytest.mark.parametrize(
    "given",
    [[n == p * d + q, q <= d], [3 * d < n], [n % d == 2], [(n >= 2 * p) | (p == 4)], [n * p == 12], [n + p >= 9]],
    ids=str,
)
def test_smallest_agrees_with_brute_force(given):
    statement = stated(given)
    names = [size.name for size in statement.sizes]
    box = itertools.product(range(1, 14 if len(names) < 3 else 7), repeat=len(names))
    sums = sorted(sum(values) for values in box if allows(statement, dict(zip(names, values, strict=True))))
    assert [sum(sizes.values()) for sizes in smallest(statement, 5)] == sums[:5]


def test_smallest_jumps_to_a_far_bound_and_knows_when_there_is_none():
    assert smallest(stated([n >= 10**9]), 2) == [{"n": 10**9}, {"n": 10**9 + 1}]
    assert smallest(stated([n > 5, n < 3]), 2) == []
    assert smallest(stated([], a > 0), 2) == [{}]


def test_hints_steer_and_are_no_hypothesis():
    assert smallest(stated([n >= 4], sizes={n: [2, 6, 9]}), 5) == [{"n": 6}, {"n": 9}]
    assert smallest(stated([n >= 4], sizes={n: [1, 2]}), 1) == [{"n": 4}]
    assert trivial(stated([], sizes={n: [1]}), {"n": 1})


def test_the_spread_has_each_hypothesis_tight_and_not():
    choices = spread(stated([n == p * d + q, q <= d, r >= p + 1]), 28, seed=0)
    patterns = {(each["q"] == each["d"], each["r"] == each["p"] + 1) for each in choices if each["d"] > 1}
    assert len(patterns) == 4


def test_trivial_asks_whether_a_dimension_could_be_larger():
    assert trivial(stated([], M == M), {"n": 3, "m": 1})
    assert not trivial(stated([m == 1], M == M), {"n": 3, "m": 1})
    assert not trivial(stated([d <= n]), {"n": 2, "d": 1})
    assert trivial(stated([], lm.Sum(1, n, lambda i: a * i) >= a), {"n": 1})


@pytest.mark.parametrize("name", [name for name, claim in THEOREMS.items() if claim.given and "not_" not in name])
def test_an_example_meets_the_hypotheses_at_a_size_that_counts(name):
    statement = THEOREMS[name].cases[0].statement
    sizes = {size.name: 3 if size.name == "m" else 5 for size in statement.sizes}
    point = example(statement, sizes, 0)
    assert point.sizes == sizes
    assert judge(statement, point, conclusion=False).met


def test_an_example_of_a_deep_frame():
    net, alpha = encoder_decoder(4), lm.Real("alpha")
    frames = [
        condition
        for layer in net.layers
        for condition in (
            layer.unpooling @ layer.pooling.T == alpha * lm.eye(layer.m_in),
            layer.Psi @ layer.Psi_tilde.T == lm.eye(layer.r * layer.q_in) / (layer.r * alpha),
        )
    ]
    statement = stated(frames, alpha != 0)
    [sizes] = smallest(statement, 1, nontrivial=True)
    assert not trivial(statement, sizes)
    assert judge(statement, example(statement, sizes, 0)).met


def test_no_example_where_there_is_none():
    assert example(stated([A @ B - B @ A == I]), {"n": 2}, 0) is None
    assert example(stated([n >= 3]), {"n": 2}, 0) is None


def cube_roots(hypothesis):
    return stated([hypothesis], lm.trace(P) == n, sizes={n: 6})


def test_a_structure_reaches_points_that_nothing_else_does():
    cycles = lm.entries(n, n, lambda i, j: lm.cases((j == i - i % 3 + (i + 1) % 3, 1), otherwise=0))
    of_order_three = (P @ P @ P == I) & (lm.trace(P) == 0) & (abs(P) > 0)
    advised = lm.structure(of_order_three, P, A @ cycles @ lm.inv(A))
    assert search(cube_roots(of_order_three), Plan(effort=SEARCHES["quick"])).refutation is None
    statement = pickle.loads(pickle.dumps(cube_roots(advised)))
    assert set(search(statement, Plan(effort=SEARCHES["quick"])).refutation.values) == {"P"}


def test_wrong_advice_gives_no_wrong_verdict():
    claim = lm.Theorem("advised", given=lm.structure(lm.psd(P), P, -A @ A.T), then=lm.trace(P) >= 0)
    assert lm.check(claim, effort="quick", diagnose=False).verdict.holds


@pytest.mark.parametrize(
    ("variable", "built", "message"),
    [(A, B, "one of the proposition's variables"), (P, x, "structure gets a vector"), (P, M @ Q.T, "m is not one")],
)
def test_bad_advice_is_refused(variable, built, message):
    with pytest.raises(lm.SpecError, match=message):
        lm.structure(P @ P == P, variable, built)


@SEEDED
@given(instances(THEOREMS["rayleigh"], sizes=4))
def test_instances_meet_the_hypotheses_exactly(instance):
    assert instance["A"].shape == (instance["n"],) * 2
    assert (instance["A"] == instance["A"].T).all()
    assert instance["x"].dtype == np.float64
    assert instance.exact["x"] @ instance.exact["x"] == Fraction(1)


def test_instances_shrink():
    reflections = instances(lm.Theorem("orthogonal", given=lm.orthogonal(A), then=A == A))
    least = find(reflections, lambda each: each["n"] > 1 and np.linalg.det(each["A"]) < 0, settings=SEEDED)
    assert least["n"] == 2
    assert set(least["A"].flat) <= {0, 1, -1}
