"""A witness's functions: a table must meet its theorem, and a formula must be a function on the whole space."""

import pytest

import lemmata as lm
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.evaluate.point import Point, read
from lemmata.symbolic.kernel.evaluate.tables import Table

f, F, C = lm.Function("f", 1), lm.Function("F", 1, out=1), lm.ConvexSet("C", 1)
zero, one, two, z = *map(lm.constant, ([0], [1], [2])), lm.Vector("z", 1)
PARABOLA = {"points": [[0], [1]], "values": [0, "1/2"], "gradients": [[0], [1]], "lower": 0, "upper": 1}
WITNESS = {
    "f": PARABOLA,
    "F": {"points": [[0], [1]], "values": [[0], [2]], "lower": 1, "upper": 2},
    "C": {"points": [[1], [2]]},
}


def outcome(claim, **changed):
    given = {**WITNESS, **changed}
    functions = {
        name: Table(**{key: read(part) for key, part in each.items()}) if isinstance(each, dict) else each.node
        for name, each in given.items()
    }
    point = Point.from_json(Point({}, functions=functions).to_json())
    return judge(lm.Theorem("t", then=claim).cases[0].statement, point).outcome


@pytest.mark.parametrize(
    "claim",
    [
        f(one) == 0.5,
        f.grad(one) == one,
        lm.convex(f) & lm.smooth(f, 1) & lm.differentiable(f) & lm.lipschitz_continuous(f, 1),
        lm.minimizes(zero, f) & lm.minimizes(zero, f + 2 * f) & lm.minimizes(one, f, over=C),
        lm.subgradient(one, f, one),
        lm.prox(f, two, 1) == one,
        lm.monotone(F, 1) & lm.cocoercive(F, 0.5) & lm.lipschitz_continuous(F, 2),
        (lm.project(zero, C) == one) & ~C.contains(zero),
    ],
    ids=repr,
)
def test_a_table_answers_what_its_extension_must(claim):
    assert outcome(claim) is Outcome.HOLDS


@pytest.mark.parametrize(
    "claim",
    [
        f(two) >= 0,
        f.hessian(one) == 1,
        lm.strongly_convex(f, 0.1),
        lm.smooth(f, 0.9),
        lm.lipschitz_continuous(f, 0.9),
        lm.minimizes(one, f),
        lm.minimizes(zero, -1 * f),
        lm.minimizes(zero, f, over=C),
        lm.argmin(f) == zero,
        lm.monotone(F, 1.1),
        lm.cocoercive(F, 0.6),
        C.contains([1.5]),
    ],
    ids=repr,
)
def test_it_never_says_that_more_is_true(claim):
    assert outcome(claim) in (Outcome.MET, Outcome.REFUTED)


def test_a_stationary_point_of_a_function_that_is_not_convex_must_be_below_every_vertex():
    table = {"points": [[0], [9]], "values": [0, 1], "gradients": [[0], [1]], "lower": -1, "upper": 1}
    assert outcome(lm.minimizes(zero, f), f=table) is Outcome.HOLDS
    assert outcome(lm.minimizes(zero, f), f={**table, "values": [0, "1/4"]}) is Outcome.MET


def test_without_an_upper_curvature_a_slope_is_only_a_subgradient():
    rough = {key: part for key, part in PARABOLA.items() if key != "upper"}
    assert outcome(lm.subgradient(one, f, one), f=rough) is Outcome.HOLDS
    assert outcome(f.grad(one) == one, f=rough) is Outcome.MET


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"f": {**PARABOLA, "values": [0, "49/100"]}}, "belong to no function"),
        ({"f": {**PARABOLA, "upper": "99/100"}}, "belong to no function"),
        ({"f": {**PARABOLA, "lower": 1}}, "lower < upper"),
        ({"f": {**PARABOLA, "gradients": [0, 1]}}, "parts and shapes"),
        ({"F": {**WITNESS["F"], "upper": "3/2"}}, "belong to no function"),
        ({"C": PARABOLA}, "parts and shapes"),
        ({"C": lm.function(z, 2 * z)}, "particular set"),
        ({"f": lm.function(z, z[0] * lm.Real("a"))}, "no unknowns"),
        ({"f": lm.function(z, z)}, "must take the shape"),
    ],
)
def test_a_witness_that_is_no_such_function_is_refused(changed, words):
    with pytest.raises(lm.SpecError, match=words):
        outcome((f(one) == F(one)[0]) & C.contains(one), **changed)


@pytest.mark.parametrize("formula", [1 / z[0], lm.log(z[0]), z @ lm.ones(3)], ids=repr)
def test_a_formula_without_a_value_somewhere_shows_nothing(formula):
    assert outcome(f(zero) == f(zero), f=lm.function(z, formula)) is Outcome.UNDECIDED
