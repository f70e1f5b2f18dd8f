"""The facts in examples/ that papers use without proof."""

import runpy
from pathlib import Path

import pytest

import lemmata as lm

NAMES = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "standard_facts.py"))


@pytest.mark.parametrize("claim", [x for x in NAMES.values() if isinstance(x, lm.Theorem)], ids=lambda claim: claim.id)
def test_it_is_proved(claim):
    assert lm.check(claim, diagnose=False).verdict == "proved"
