"""`check_at` with functions and sets."""

import json

import pytest
from function_witnesses import FALSE, TABLE, C, L, f, n, refuted, theorem, x, z

import lemmata as lm
from lemmata.audit.cases import placed
from lemmata.audit.results import Finding
from lemmata.language.theorem import Verdict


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
