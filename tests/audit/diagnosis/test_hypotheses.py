"""The ways to settle a dropped hypothesis that spare a search."""

import itertools
import json

import pytest

import lemmata as lm
from lemmata.audit import decide
from lemmata.audit.proofs import Proofs
from lemmata.audit.results import Report
from lemmata.audit.searches import Searches
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.audit.verify import verify
from lemmata.report import json as json_report

x = [lm.Real(f"x{k}") for k in range(12)]


def problem_of(given, then):
    return Problem(lm.Theorem("t", given=given, then=then).cases[0].statement, Settings(effort="quick"))


def test_a_proof_carries_over_unless_it_used_the_hypothesis(monkeypatch):
    n = lm.Size("n")
    u, v = lm.Vector("u", n), lm.Vector("v", n)
    problem = problem_of([x[1] >= 3, x[0] >= 1, lm.norm(u) <= 1], u @ v <= x[0] * lm.norm(v))
    [proof] = decide.case(problem).certificates[0]["proofs"]
    monkeypatch.setattr(Proofs, "general", lambda self: None)
    monkeypatch.setattr(Searches, "run", lambda *_: None)
    verdicts = [decide.dropped_hypothesis(problem, k, proof, None).verdict for k in range(3)]
    assert verdicts == ["proved", "inconclusive", "inconclusive"]


def test_a_proof_that_is_carried_over_verifies_without_the_unknowns_of_the_hypothesis():
    theorem = lm.Theorem("t", given=[x[0] != 0, x[1] > lm.Size("m")], then=x[0] / x[0] == 1)
    result = lm.check(theorem)
    assert [each.status for each in result.hypotheses] == ["needed", "unneeded"]
    [checked] = verify(json.loads(json_report.render(Report((result,)))), [theorem])
    assert checked.status == "ok", checked.message


@pytest.mark.parametrize(
    ("given", "then"),
    [
        ([each >= k for k, each in enumerate(x)], sum(x) >= 66),
        ([a <= b for a, b in itertools.pairwise(x)], x[0] <= x[-1]),
    ],
    ids=["bounds", "chain"],
)
def test_each_of_many_hypotheses_gets_a_witness_without_a_search(monkeypatch, given, then):
    problem, near = problem_of(given, then), []
    monkeypatch.setattr(Searches, "run", lambda *_: pytest.fail("it searched"))
    for k in range(len(given)):
        finding = decide.dropped_hypothesis(problem, k, None, near)
        near = [finding.witness]
        assert finding.verdict == "refuted"


def test_many_hypotheses_are_told_apart():
    theorem = lm.Theorem("t", given=[each >= 0 for each in x], then=sum(x[::2]) >= 0)
    assert [each.status for each in lm.check(theorem).hypotheses] == ["needed", "unneeded"] * 6


def test_a_witness_is_sought_at_the_sizes_where_the_proof_fails():
    n = lm.Size("n")
    corner = lm.entries(n, n, lambda i, j: lm.cases((i == j + 29, 1), otherwise=0))
    [hypothesis] = lm.check(lm.Theorem("t", given=n <= 29, then=corner == 0)).hypotheses
    assert (hypothesis.status, hypothesis.witness["sizes"]) == ("needed", {"n": 30})
