"""The standard rules are trusted, so each is attacked as a claim. The manual lists them all."""

import os
from pathlib import Path

import pytest

import lemmata as lm
from lemmata.symbolic.kernel.axioms import table

EFFORT = "deep" if os.environ.get("LEMMATA_NEAR_MISSES") else "quick"


def attacked(given, then):
    theorem = lm.Theorem("rule", given=[lm.Prop(hypothesis) for hypothesis in given], then=lm.Prop(then))
    return lm.check(theorem, engine="numeric", effort=EFFORT, diagnose=False).verdict


@pytest.mark.parametrize("name", table())
def test_no_point_breaks_a_rule(name):
    assert attacked(table()[name].given, table()[name].then) == "tested"


@pytest.mark.parametrize("name", ["cauchy-schwarz/forms", "singular-values/least-left", "rayleigh/trace", "inverse"])
def test_the_attack_breaks_a_rule_that_lacks_its_last_hypothesis(name):
    assert attacked(table()[name].given[:-1], table()[name].then) == "refuted"


def test_the_manual_names_every_rule():
    manual = (Path(__file__).parents[3] / "docs" / "inequalities.md").read_text(encoding="utf-8")
    assert [name for name in table() if f"`{name}`" not in manual] == []
