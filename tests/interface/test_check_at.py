"""`check_at` with functions, sets and laws."""

import json

import pytest
from function_witnesses import FALSE, TABLE, C, L, f, n, refuted, theorem, x, z
from hypothesis import given, settings

import lemmata as lm
from lemmata.audit.cases import placed
from lemmata.audit.results import Finding
from lemmata.language.theorem import Verdict
from lemmata.strategies import instances


@pytest.mark.parametrize("id", ["plane", "ball", "product", "family"])
def test_a_stored_witness_and_the_printed_call_are_judged_alike(id):
    claim, witness = theorem(id), json.loads(json.dumps(refuted(id).witness))
    call = placed(Finding(Verdict.INCONCLUSIVE, "", doubt=witness), claim.cases[0]).check_at
    assert lm.check_at(claim, **witness).witness == eval(call, {"lm": lm, "theorem": claim}).witness == witness


def test_a_formula_may_use_the_sizes_and_values_of_the_point_and_names():
    claim = lm.Theorem("t", given=[lm.smooth(f, L), C.contains(x)], then=f(x) <= 0)
    found = lm.check_at(claim, L=3, x=[1, 1], f=lm.function(z, lm.named("q", L * (z @ z)) / n), C=lm.box(0, 1))
    assert (found.verdict, found.witness["functions"]["f"]["formula"]) == ("refuted", "function(z, 3*(z @ z)/2)")


def test_sizes_are_read_off_a_function():
    pair = lm.Vector("z", 2)
    found = lm.check_at(lm.Theorem("t", then=lm.convex(f)), f=lm.function(pair, pair[0] * pair[1]))
    assert found.scope == "false at n = 2: convex(f) fails"


def test_a_function_outside_its_class_shows_nothing():
    found = lm.check_at(theorem("huber"), **FALSE["huber"][2] | {"f": lm.function(z, z @ z)})
    assert found.scope == "this point does not meet the hypothesis smooth(f, L): it is false"


@pytest.mark.parametrize(
    ("id", "change", "message"),
    [
        ("table", {"f": lambda x: x}, r"f is a function; give a formula such as lm.function"),
        ("table", {"f": lm.ball(1, 1)}, "f is a function"),
        ("table", {"f": {}}, "f is a function"),
        ("table", {"f": TABLE | {"gradient": []}}, "has no part gradient; a table has points, values, gradients"),
        ("table", {"f": TABLE | {"values": [0, 1]}}, "the table of f needs"),
        ("table", {"f": TABLE | {"lower": None}}, "the table of f needs"),
        ("table", {"f": TABLE | {"values": [0, 9, 1]}}, "belong to no function of its class"),
        ("table", {"f": {"expression": 3}}, "the formula of a function is malformed"),
        ("table", {"f": lm.function(z, z @ x)}, "uses x, and the point gives it no rational value"),
        ("table", {"f": lm.Function("g", n)}, "uses g"),
        ("table", {"f": lm.function(z, z)}, r"must take the shape \(1,\) to the shape \(\)"),
        ("table", {"instances": {"w": 1}}, "instances names w, which no `forall` or class in the claim binds"),
        ("table", {"instances": [1]}, "instances takes values by name"),
        ("ball", {"C": lm.function(z, z)}, "C is a set"),
        ("family", {"fs": lm.function(z, z @ z)}, "fs is a family"),
        ("family", {"fs": []}, "fs needs a list of 2 functions"),
    ],
)
def test_bad_input_gets_a_message(id, change, message):
    with pytest.raises(lm.SpecError, match=message):
        lm.check_at(theorem(id), **FALSE[id][2] | change)


def test_strategies_say_that_they_draw_no_functions():
    with pytest.raises(lm.SpecError, match="draws numbers only, and projected is about any C, f"):
        lm.strategies.instances(theorem("projected"))


X, M = lm.RandomReal("X"), lm.RandomMatrix("M", n, 2)
COIN = {"points": [0, 3], "weights": ["1/3", "2/3"]}


def of_laws():
    return lm.Theorem("t", given=lm.surely(X >= 0), then=lm.expectation(X * M) == 0)


def test_laws_of_numbers_and_of_matrices():
    found = lm.check_at(of_laws(), X=COIN, M={"points": [[[1, 0]]], "weights": [1]})
    assert (found.verdict, found.witness["sizes"], found.violation.left) == ("refuted", {"n": 1}, [["2", "0"]])
    assert lm.check_at(of_laws(), **json.loads(json.dumps(found.witness))).witness == found.witness


@pytest.mark.parametrize(
    ("laws", "message"),
    [
        ({"X": 3}, "X is random"),
        ({"X": {"points": [[0], [3]], "weights": [0.5, 0.5]}}, "points that are numbers"),
        ({"X": {"points": 3, "weights": 1}}, "one weight for each point"),
        ({"M": {"points": [[1, 0]], "weights": [1]}}, r"points of the shape \(2, 2\)"),
        ({"X": {"points": [0, 3], "weights": [1, 1]}}, "add up to 1"),
        ({"g": COIN}, "g has a named law"),
    ],
)
def test_a_law_that_does_not_fit_is_refused(laws, message):
    claim = lm.Theorem("t", then=lm.expectation(X * M * lm.RandomReal("g", lm.gaussian(1))) == 0)
    with pytest.raises(lm.SpecError, match=message):
        lm.check_at(claim, **{"X": COIN, "M": {"points": [[[1, 0]]], "weights": [1]}} | laws)


def test_an_integral_is_shown_to_the_digits_that_are_known():
    a, b = (lm.RandomReal(name, lm.exponential(1)) for name in "ab")
    found = lm.check_at(lm.Theorem("t", then=lm.expectation(lm.sqrt(a + b)) == 1))
    assert found.violation.left in ("≈1.33", "≈1.329", "≈1.3293")


@settings(max_examples=10, derandomize=True, database=None, deadline=None)
@given(instances(of_laws(), sizes=2))
def test_instances_have_laws_of_any_rank(instance):
    (points, weights), (matrices, _) = instance["X"], instance["M"]
    assert points.shape == weights.shape
    assert points.min() >= 0
    assert matrices.shape[1:] == (instance["n"], 2)
