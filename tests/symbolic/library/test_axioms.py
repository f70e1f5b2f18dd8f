"""The axioms are trusted, so each is attacked as a claim."""

import os

import pytest

import lemmata as lm
from lemmata.symbolic.kernel.axioms import axioms

EFFORT = "deep" if os.environ.get("LEMMATA_NEAR_MISSES") else "quick"


def attacked(given, then):
    theorem = lm.Theorem("rule", given=[lm.Prop(hypothesis) for hypothesis in given], then=lm.Prop(then))
    return lm.check(theorem, engine="numeric", effort=EFFORT, diagnose=False).verdict


@pytest.mark.parametrize("name", axioms())
def test_no_point_breaks_an_axiom(name):
    statement = axioms()[name].statement
    assert attacked(statement.given, statement.then) == "tested"


@pytest.mark.parametrize("name", ["cauchy-schwarz/forms", "singular-values/least-left", "rayleigh/trace", "inverse"])
def test_the_attack_breaks_an_axiom_that_lacks_its_last_hypothesis(name):
    statement = axioms()[name].statement
    assert attacked(statement.given[:-1], statement.then) == "refuted"
