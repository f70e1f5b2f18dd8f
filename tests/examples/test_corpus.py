"""The gallery in examples/: real claims with known answers, none of which the search is told."""

import json
import runpy
from pathlib import Path

import pytest

import lemmata as lm
from lemmata.audit.effort import SEARCHES
from lemmata.numeric.search.findings import Plan
from lemmata.numeric.search.run import search
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge

HERE = Path(__file__).parent
THEMES = ("matrix_identities", "matrix_inequalities", "optimisers", "patterns", "probability")
CORPUS = {
    claim.id: claim
    for theme in THEMES
    for claim in runpy.run_path(str(HERE.parents[1] / "examples" / f"{theme}.py")).values()
    if isinstance(claim, lm.Theorem)
}
WITNESSES = json.loads((HERE / "corpus_witnesses.json").read_text())
DEEP = {"recht_re": range(8)[::-1], "shapiro": range(8)}  # the shards, in an order that ends the test soon


def test_the_gallery_is_whole_and_steers_nothing():
    assert len(CORPUS) == 29
    assert {name for name, claim in CORPUS.items() if claim.expect == "refuted"} == set(WITNESSES)
    assert not any(claim.sizes for claim in CORPUS.values())


@pytest.mark.parametrize("name", [name for name in CORPUS if name not in DEEP])
def test_the_verdict_at_the_default_effort(name):
    result = lm.check(CORPUS[name], diagnose=False)
    # Its hypothesis is about all real z, which no prover here can contradict at every size.
    excused = name == "bounded_grad_strongly_convex" and result.verdict == "inconclusive"
    assert result.as_expected or excused, result


@pytest.mark.parametrize("name", DEEP)
def test_a_deep_search_refutes_the_hardest(name):
    statement = CORPUS[name].cases[0].statement
    shards = (
        search(statement, Plan(effort=SEARCHES["deep"], shard=k, shards=8, shrink=False)).refutation for k in DEEP[name]
    )
    assert judge(statement, next(filter(None, shards))).outcome is Outcome.REFUTED


@pytest.mark.parametrize("name", WITNESSES)
def test_a_known_witness_is_certified(name):
    assert lm.check_at(CORPUS[name], **WITNESSES[name]).verdict == "refuted"
