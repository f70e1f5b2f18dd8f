"""Nested quantifiers over the reals are decided where they are polynomial."""

import pytest
from near_misses import statement_of

import lemmata as lm
from lemmata import exists, forall, implies
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.tactics.attempt import Attempt

a, b, c, x, y, eps, delta = map(lm.Real, ["a", "b", "c", "x", "y", "eps", "delta"])
n = lm.Size("n")
u, v = lm.Vector("u", n), lm.Vector("v", n)


def for_every_tolerance(close):
    return forall(eps, implies(eps > 0, exists(delta, (delta > 0) & close)))


def continuous(f, at):
    return for_every_tolerance(forall(x, implies(abs(x - at) < delta, abs(f(x) - f(at)) < eps)))


TRUE_CLAIMS = {
    "no largest real": ([], exists(y, y > a)),
    "above a size": ([], exists(y, y > n)),
    "cube roots": ([], forall(x, exists(y, y * y * y == x + a))),
    "a parabola has a minimum": ([a > 0], exists(y, forall(x, a * x**2 + b * x >= a * y**2 + b * y))),
    "discriminant": ([a > 0, forall(x, a * x**2 + b * x + c >= 0)], b**2 <= 4 * a * c),
    "a square is continuous": ([], continuous(lambda t: t**2, a)),
    "a cubic is continuous": ([], continuous(lambda t: t**3 - t, 2)),
    "relu is continuous": ([], continuous(lm.relu, a)),
}
FALSE_CLAIMS = {
    "quantifiers swapped": exists(y, forall(x, y > x)),
    "square roots": exists(y, y * y == a),
    "true only where it has no value": exists(y, 1 / y == 0),
    "a step is continuous": continuous(lm.mask, 0),
    "uniformly continuous": for_every_tolerance(forall(x, forall(y, implies(abs(x - y) < delta, x**2 - y**2 < eps)))),
}


@pytest.mark.parametrize("name", TRUE_CLAIMS)
def test_a_true_claim_is_proved(name):
    assert None not in Prover(statement_of(*TRUE_CLAIMS[name]), Attempt()).for_all_sizes()["defined"]


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_a_false_claim_is_not(name):
    assert Prover(statement_of([], FALSE_CLAIMS[name]), Attempt()).for_all_sizes() is None


def test_a_quantifier_over_vectors_is_decided_at_fixed_sizes():
    assert Prover(statement_of([], exists(v, v > u)), Attempt()).at_sizes({"n": 3}, None)["at"] == {"n": 3}
    orthogonal = statement_of([], exists(v, (v @ v == 1) & (u @ v == 0)))
    assert Prover(orthogonal, Attempt()).at_sizes({"n": 2}, None)
    assert Prover(orthogonal, Attempt()).at_sizes({"n": 1}, None) is None


def test_the_audit_calls_it_proved():
    assert lm.check(lm.Theorem("roots", then=TRUE_CLAIMS["cube roots"][1]), diagnose=False).verdict == "proved"
