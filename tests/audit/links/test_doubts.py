import copy
import json
from dataclasses import replace

import pytest
import sample_paper
from sample_paper import A, B, U, x

import lemmata as lm
from lemmata.audit import run
from lemmata.audit.results import Report
from lemmata.audit.settings import Settings
from lemmata.audit.verify import Status, verify
from lemmata.reader.claims import Rescue
from lemmata.report.json import render

LINKS = sample_paper.links()
PARTIAL = {
    "false": lm.Theorem("p/false", then=A @ B == B @ A, partial="the lemma was not read"),
    "misfit": lm.Theorem("p/misfit", then=U @ U == U, partial="the lemma was not read"),
    "true": lm.Theorem("p/true", then=x @ x >= 0, partial="the lemma was not read"),
}


def audited(claims, **settings):
    results = {result.claim: result for result in run.audit(claims.values(), Settings(jobs=1, **settings))}
    return {name: results[claim] for name, claim in claims.items()}


@pytest.fixture(scope="module")
def results():
    return audited(LINKS | {f"partial {name}": claim for name, claim in PARTIAL.items()}, cache=False)


@pytest.fixture(scope="module")
def stored(results):
    return json.loads(render(Report(tuple(results.values()))))


@pytest.mark.parametrize(
    ("name", "verdict", "as_read", "expected"),
    [
        ("true", "proved", None, True),
        ("doubt", "inconclusive", "refuted", True),
        ("rescued", "inconclusive", "refuted", True),
        ("slip", "refuted", None, False),
        ("misfit", "ill-formed", None, False),
        ("never fits", "ill-formed", None, False),
        ("undefined", "inconclusive", "undefined", True),
        ("vacuous", "inconclusive", "vacuous", True),
        ("partial false", "inconclusive", "refuted", True),
        ("partial misfit", "inconclusive", "ill-formed", True),
        ("partial true", "proved", None, True),
    ],
)
def test_only_a_failure_in_a_whole_context_is_an_error(results, name, verdict, as_read, expected):
    result = results[name]
    assert (result.verdict, result.as_read, result.as_expected) == (verdict, as_read, expected)
    assert not result.repairs


def test_a_doubt_gives_its_reason_and_its_witness(results):
    assert "the lemma was not read" in results["partial false"].scope
    assert "A = [[" in results["partial false"].scope
    assert sample_paper.UNKNOWN in results["doubt"].scope
    assert ".py" not in results["misfit"].scope


def test_only_what_the_engines_confirm_is_shown(results):
    assert results["rescued"].holds_if == ["A is symmetric"]
    assert results["rescued"].scope.startswith("holds if A is symmetric; that was not found in the text")
    assert [edit.position for edit in results["slip"].edits] == [1]


def test_a_rescue_that_is_false_leaves_an_error_and_one_that_is_unsettled_a_doubt():
    link, two_meanings = LINKS["rescued"], sample_paper.statement(lm.Real("A") * A == A)
    false, unsettled = replace(link, rescues=link.rescues[::2]), replace(link, rescues=(Rescue("so", two_meanings),))
    found = audited({"false": false, "unsettled": unsettled})
    assert [(each.verdict, each.holds_if) for each in found.values()] == [("refuted", []), ("inconclusive", [])]


def test_a_link_that_cannot_be_audited_is_no_error():
    [result] = audited({"": sample_paper.link(1, "", lm.Real("A") * A == A)}).values()
    assert (result.verdict, result.as_expected) == ("inconclusive", True)


def test_a_link_that_only_moved_is_in_the_cache():
    before, after = audited(sample_paper.links()), audited(sample_paper.links(shift=5))
    assert all(result.cached for result in after.values())
    assert [each.scope for each in before.values()] == [each.scope for each in after.values()]


def test_a_point_of_ones_own_is_no_error_either():
    result = lm.check_at(PARTIAL["false"], A=[[0, 1], [0, 0]], B=[[0, 0], [1, 0]])
    assert (result.verdict, result.as_read) == ("inconclusive", "refuted")


def test_the_report_verifies(results, stored):
    checks = verify(stored, [result.claim for result in results.values()])
    assert [check for check in checks if check.status is not Status.OK] == []


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("doubt", {"verdict": "refuted", "as_read": None, "as_expected": False}),
        ("doubt", {"scope": "all is well"}),
        ("doubt", {"holds_if": ["x is small"]}),
        ("partial false", {"verdict": "refuted", "as_read": None, "as_expected": False}),
        ("slip", {"verdict": "inconclusive", "as_read": "refuted", "as_expected": True}),
        ("slip", {"location": {"file": "main.tex", "lines": [1, 1]}}),
        ("true", {"verdict": "inconclusive", "as_read": "proved"}),
        ("rescued", {"verdict": "refuted", "as_read": None, "as_expected": False}),
        ("rescued", {"holds_if": ["A is invertible"]}),
    ],
)
def test_a_changed_report_does_not(results, stored, name, change):
    entry = stored["claims"][list(results).index(name)]
    [check] = verify({"claims": [entry | change]}, [results[name].claim])
    assert check.status is Status.FAILED


@pytest.mark.parametrize("change", [{"after": "anything"}, {"position": 0}, {"certificates": []}])
def test_nor_does_a_changed_edit(results, stored, change):
    entry = copy.deepcopy(stored["claims"][list(results).index("slip")])
    entry["edits"][0] |= change
    [check] = verify({"claims": [entry]}, [LINKS["slip"]])
    assert check.status is Status.FAILED
