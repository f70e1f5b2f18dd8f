"""Derivatives that must have the right value, and those that must have none."""

import math

import pytest

import lemmata as lm
from lemmata.language.core.errors import SpecError
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.evaluate.point import Point, read
from lemmata.symbolic.tactics.attempt import Attempt

a, b, x = lm.Real("a"), lm.Real("b"), lm.Vector("x", 2)
z = lm.RandomVector("z", 1)
radius, top = lm.norm(x), lm.Max(0, 1, lambda i: x[i])


def statement(then, given=()):
    return lm.Theorem("claim", then=then, given=list(given)).cases[0].statement


def outcome(then, **values):
    return judge(statement(then), Point({}, {name: read(value) for name, value in values.items()})).outcome


def hessian(scalar):
    return lm.jacobian(lm.grad(scalar, x), x)


def recurrent(first):
    return lm.recurrence(first, 2, lambda previous, _: a * lm.relu(previous) + a)[2]


@pytest.mark.parametrize(
    ("derivative", "right", "at"),
    [
        (hessian(top**2), [[0, 0], [0, 2]], {"x": [1, 2]}),
        (lm.grad(lm.grad(a**b, a), b), 0.5, {"a": 2, "b": 0}),
        (lm.grad(a**b, a), 0, {"a": 0, "b": 0}),
        (lm.grad(lm.norm(x, 3), x), [-1, 0], {"x": [-2, 0]}),
        (lm.grad(lm.norm(x, math.inf), x), [-1, 0], {"x": [-2, 0]}),
        (lm.grad(radius**2 + radius, radius), 11, {"x": [3, 4]}),
        (lm.grad(radius**3, radius), 75, {"x": [3, 4]}),
        (lm.grad(recurrent(0), a), 3, {"a": 1}),
    ],
)
def test_a_derivative_away_from_kinks_has_its_value(derivative, right, at):
    assert outcome(derivative == right, **at) is Outcome.HOLDS


@pytest.mark.parametrize(
    ("derivative", "at"),
    [
        (hessian(top**2), {"x": [1, 1]}),
        (hessian(lm.total(lm.relu(x) ** 2)), {"x": [1, 0]}),
        (lm.grad(lm.norm(x, 1), x), {"x": [1, 0]}),
        (lm.grad(lm.norm(x, 3), x), {"x": [0, 0]}),
        (lm.grad(lm.norm(x, math.inf), x), {"x": [1, -1]}),
        (lm.grad(lm.norm(x[:1], math.inf), x), {"x": [0, 1]}),
        (lm.grad(recurrent(0), a), {"a": 0}),
        (lm.grad(recurrent(a - 1), a), {"a": 1}),
        (lm.grad(recurrent(0) + recurrent(a - 1), a), {"a": 1}),
    ],
)
def test_a_derivative_on_a_kink_has_none(derivative, at):
    assert outcome(derivative == 0, **at) is Outcome.UNDEFINED


def test_a_whole_subexpression_is_not_taken_as_free():
    with pytest.raises(SpecError, match="real variable in its place"):
        lm.grad(lm.norm(lm.sign(x)) ** 2, lm.sign(x))


@pytest.mark.parametrize(
    "mean",
    [
        lm.expectation(lm.sign(z[0] + a)),
        lm.expectation(lm.cases((z[0] < a, 1), otherwise=0)),
        lm.grad(lm.expectation(lm.relu(z[0] + a)), a),
    ],
)
def test_the_slope_of_a_mean_of_jumps_is_not_proved_to_be_zero(mean):
    claim = statement(lm.grad(mean, a) == 0, [lm.off_kinks(mean)])
    assert Prover(claim, Attempt()).for_all_sizes() is None


def test_a_jump_that_stays_put_is_differentiated_under_the_mean():
    claim = statement(lm.grad(lm.expectation(a * lm.sign(z[0])), a) == lm.expectation(lm.sign(z[0])))
    assert None not in Prover(claim, Attempt()).for_all_sizes()["defined"]
