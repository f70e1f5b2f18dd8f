"""`verify` against honest reports, old and new, and against forgeries of each thing that a reader is shown."""

import copy
import json
from pathlib import Path

import pytest

import lemmata as lm
from lemmata.audit import decide, proofs, replay
from lemmata.audit.results import Report
from lemmata.audit.settings import Settings
from lemmata.audit.tasks import Problem
from lemmata.audit.verify import verify
from lemmata.loading import load
from lemmata.report.json import render
from lemmata.symbolic.crosscheck import UnsoundError

n, m = lm.sizes("n m")
A, B, R, c = lm.Matrix("A", n, n), lm.Matrix("B", n, n), lm.Matrix("R", n, m), lm.Real("c")
x, y = lm.Vector("x", n), lm.Vector("y", n)


def claims(factor=2):
    cited = lm.Cited("cited")
    false = lm.Theorem("false", then=A @ B == B @ A, uses=[cited], steps=[A @ B == (A @ B).T], expect="refuted")
    return [
        cited,
        false,
        lm.Theorem("base", then=lm.trace(factor * A) == factor * lm.trace(A), title="Linear", note="As printed."),
        lm.Theorem("top", given=c > 0, then=c**3 > 0, uses=[false]),
        lm.Theorem("true", given=[lm.symmetric(B), lm.symmetric(A)], then=(A @ B).T == B.T @ A, steps=A.T == A),
        lm.Theorem("slip", then=(A @ B).T == A.T @ B.T, steps=[A.T.T == A, A == B]),
        lm.Theorem("slice", then=(A @ B).T[:, :] == A.T @ B.T),
        lm.Theorem("small", then=lm.sum_over_signs(m, lambda s: lm.norm(R @ s) ** 2) == 2**m * lm.norm(R) ** 2),
        lm.Theorem("tested", then=lm.det(lm.expm(A)) > lm.exp(lm.trace(A)) / 2),
        lm.Theorem("implied", given=1 / c > -1, then=c**2 > 0),
        lm.Theorem("rule", then=(x @ y) ** 2 <= (x @ x) * (y @ y)),
        lm.Theorem("shapes", then=R @ R == R),
        lm.Theorem("undefined", then=lm.inv(A) @ A == lm.eye(n)),
        lm.Theorem("vacuous", given=[c > 1, c < 0], then=c == 0),
        lm.each(k=[2, 4])(lambda k: lm.Theorem("even", then=c**k >= 0, steps=c**k == (-c) ** k)),
        lm.each(k=[2, 3])(lambda k: lm.Theorem("odd", then=c**k >= 0, steps=c**k == (-c) ** k)),
    ]


def written(*specs):
    return json.loads(render(Report(tuple(map(lm.check, specs)))))


@pytest.fixture(scope="module")
def entries():
    return {entry["id"]: entry for entry in written(*claims())["claims"]}


def verified(*entries, specs=None):
    return {each.id: each for each in verify({"claims": entries}, specs or claims())}


def test_an_honest_report_verifies_and_says_what_it_did_not_check(entries):
    found = verified(*entries.values())
    assert {id: each.status for id, each in found.items() if each.status != "ok"} == {
        "cited": "skipped",
        "tested": "skipped",
    }
    assert "nothing was checked" in found["tested"].message
    assert found["small"].message.endswith("not re-checked: the samples")
    assert found["true"].message == "proved: 4 certificates re-checked"
    assert found["slip"].message == f"refuted: {3 + len(entries['slip']['repairs'])} certificates re-checked"


def test_a_report_fails_once_its_statement_changes(entries):
    assert verified(entries["base"], specs=claims(factor=3))["base"].status == "FAILED"


def test_a_claim_may_not_be_listed_twice(entries):
    assert verified(entries["base"], entries["base"])["base"].status == "FAILED"


PROOF = "certificates.0.proofs.0"
FORGERIES = [
    ("false", "verdict", "proved"),
    ("false", "verdict", "tested"),
    ("false", "as_expected", False),
    ("false", "scope", "false at n = 1: it would need 0 == 1"),
    ("false", "witness.values.A", [["7", "0"], ["0", "7"]]),
    ("false", "witness.values.C", "1"),
    ("false", "certificates.0.point.values.A", [["0", "0"], ["0", "0"]]),
    ("false", "violation.left", [["9", "9"], ["9", "9"]]),
    ("false", "violation.latex", "A = B"),
    ("false", "sizes.-1.at", {"n": 1}),
    ("false", "steps.0.witness.values.A", [["0", "0"], ["0", "0"]]),
    ("false", "steps.0.violation.relation", "<"),
    ("false", "steps", []),
    ("false", "leans_on", {}),
    ("top", "leans_on", {"cited": "cited"}),
    ("top", f"{PROOF}.example.values.c", "-1"),
    ("base", "certificates", []),
    ("base", "verdict", "refuted"),
    ("base", f"{PROOF}.claim", {"rule": "assumption"}),
    ("base", "certificates.0.proofs", 7),
    ("base", "scope", "for all real values at all sizes; and for complex ones"),
    ("base", "title", "The Riemann hypothesis"),
    ("base", "note", ""),
    ("base", "expect", "proved"),
    ("base", "uses", ["top"]),
    ("base", "assumes", ["n > 1"]),
    ("base", "rules", ["cauchy-schwarz"]),
    ("base", "sizes.0.method", "by hand"),
    ("base", "witness", {"sizes": {"n": 1}, "values": {"A": [["1"]]}}),
    ("base", "training", [{"title": "a run"}]),
    ("base", "doubt", {"sizes": {"n": 1}, "values": {"A": [["1"]]}}),
    ("base", "check_at", "lm.check_at(theorem, A=[[1]])"),
    ("true", "steps.0.check_at", "lm.check_at(theorem, 0, A=[[1]], B=[[1]])"),
    ("rule", "rules", []),
    ("cited", "verdict", "proved"),
    ("cited", "scope", "proved elsewhere"),
    ("true", "hypotheses.0.position", -1),
    ("true", "hypotheses.0.text", "symmetric(A)"),
    ("true", "hypotheses.0.status", "needed"),
    ("true", "hypotheses.0.certificates", []),
    ("true", "hypotheses.1.status", "unneeded"),
    ("true", "hypotheses.1.witness.values.A", [["0", "0"], ["0", "0"]]),
    ("true", "unneeded", [0, 1]),
    ("true", "steps.0.certificates", []),
    ("true", "steps.0.text", "A @ B == B @ A"),
    ("true", "steps.0.latex", "A B = B A"),
    ("true", "steps.0.scope", "for all matrices, symmetric or not"),
    ("slip", "steps.0.verdict", "refuted"),
    ("slip", "steps.1.verdict", "tested"),
    ("slip", "repairs.0.statement", "A == B"),
    ("slip", "repairs.0.text", "replace `A` by `B`"),
    ("slip", "repairs.0.changes", []),
    ("slip", "repairs.0.changes.0.1", "B @ A"),
    ("slip", "repairs.0.changes_latex.0.1", "B A"),
    ("slip", "repairs.0.scope", "for all real values"),
    ("slip", "repairs.0.verdict", "proved-small"),
    ("slip", f"repairs.0.{PROOF}.claim", {"rule": "bounds"}),
    ("slice", "repairs.0.certificates", []),
    ("slice", f"repairs.0.{PROOF}.claim", {"rule": "bounds"}),
    ("small", "scope", "for all real values at all sizes"),
    ("small", "verdict", "proved"),
    ("small", "sizes.0.at", {"m": 9, "n": 9}),
    ("small", "sizes.-1.samples", 10**9),
    ("small", "sizes.-1.outcome", "vacuous"),
    ("tested", "sizes.0.outcome", "proved"),
    ("tested", "title", "Proved"),
    ("implied", "implied", []),
    ("implied", "scope", "for all real values"),
    ("shapes", "scope", "the shapes do not fit at m = 1, n = 1"),
    ("undefined", "assumes", ["symmetric(A)"]),
    ("vacuous", "scope", "nothing meets the hypotheses, at any size: c > 1"),
    ("even", "scope", "in each of the cases k = 2, 3, 4; for all real values"),
    ("even", "certificates.1.case", {"k": 3}),
    ("odd", "witness.case", {"k": 2}),
    ("odd", "steps.0.text", "c**2 == (-c)**2"),
]


def forged(entry, path, value):
    part = entry = copy.deepcopy(entry)
    *way, last = (int(key) if key.lstrip("-").isdigit() else key for key in path.split("."))
    for key in way:
        part = part[key]
    part[last] = value
    return entry


@pytest.mark.parametrize(("id", "path", "value"), FORGERIES, ids=[f"{id}:{path}" for id, path, _ in FORGERIES])
def test_a_forgery_fails(entries, id, path, value):
    others = [entries["false"]] if id == "top" else []
    assert verified(forged(entries[id], path, value), *others)[id].status == "FAILED"


def test_the_sizes_of_a_proof_cannot_bring_words_into_the_scope(entries):
    entry = forged(entries["base"], f"{PROOF}.at", {"every complex n": None})
    entry = forged(entry, "certificates.0.verdict", "proved-small")
    entry |= {"verdict": "proved-small", "sizes": [], "scope": "for all real values at every complex n = None"}
    assert verified(entry)["base"][1:] == (
        "FAILED",
        "it is malformed: SpecError: sizes must be integers, and these are {'every complex n': None}",
    )


def older(entry):
    return {key: value for key, value in entry.items() if key != "implied"}


def test_what_hypotheses_imply_cannot_be_hidden(entries):
    silent = {**entries["implied"], "implied": [], "scope": "for all real values"}
    assert verified(silent)["implied"].status == "FAILED"
    found = verified(older(silent))["implied"]
    assert (found.status, "also assume c != 0" in found.message) == ("ok", True)


def test_an_older_certificate_gives_way_to_a_fresh_proof_of_the_same_and_no_more(entries):
    broken = older(forged(entries["base"], f"{PROOF}.claim.then", [{"rule": "bounds"}] * 9))
    broken["sizes"] = []
    found = verified(broken)["base"]
    assert (found.status, "a fresh proof replaced 1 old certificate" in found.message) == ("ok", True)
    assert verified({**broken, "scope": "for all complex values"})["base"].status == "FAILED"

    false = {**broken, **{key: entries["slip"][key] for key in ("id", "digests", "title", "note")}}
    false = forged(false, "certificates.0.statement", false["digests"][0])
    false = forged(false, f"{PROOF}.example.values.B", [["1"]])
    assert "no fresh proof" in verified(false)["slip"].message


def test_a_proof_that_applies_a_lemma_verifies_alone_until_the_lemma_changes():
    def applying(factor):
        k = lm.Size("k")
        lemma = lm.Theorem("lemma", then=lm.Product(1, k, lambda i: 1 + 1 / i) == (factor * k + factor) / factor)
        return lm.Theorem("use", then=lm.Product(1, k, lambda i: 1 + 1 / i) ** 2 >= 4, uses=[lemma])

    [entry] = written(applying(2))["claims"]
    assert entry["verdict"] == "proved"
    assert [verified(entry, specs=[applying(factor)])["use"].status for factor in (2, 3)] == ["ok", "FAILED"]
    unproved = forged(entry, "certificates.0.lemmas.0.0.proofs.0.claim", {"rule": "assumption"})
    assert verified(unproved, specs=[applying(2)])["use"].status == "FAILED"


def test_a_proof_that_the_second_check_breaks_is_an_error(entries, monkeypatch):
    def unsound(*arguments):
        raise UnsoundError("a goal is false at n = 1")

    for module in (proofs, replay):
        monkeypatch.setattr(module, "crosschecked", unsound)
    assert decide.case(Problem(claims()[2].cases[0].statement, Settings())).verdict == "error"
    assert verified(older(entries["base"]))["base"][1:] == (
        "FAILED",
        "error: a bug in lemmata: a goal is false at n = 1",
    )


def test_a_report_of_the_first_release_still_verifies():
    here = Path(__file__).parent
    report = json.loads((here / "report_of_0.1.0.json").read_text("utf-8"))
    found = list(verify(report, load([str(here.parents[1] / "examples")], registered=True).claims))
    unchecked = [entry["verdict"] in ("tested", "inconclusive", "cited") for entry in report["claims"]]
    assert [each.status for each in found] == ["skipped" if each else "ok" for each in unchecked], found


def test_a_stored_repair_that_pins_a_symmetric_law_still_verifies():
    V = lm.RandomReal("V", lm.any_symmetric())
    claim = lm.Theorem("t", then=lm.expectation(lm.relu(V) * V) == lm.expectation(V**2))
    [entry] = written(claim)["claims"]
    entry["repairs"] = [
        {
            "text": "add the hypothesis `probability(V >= 0) == 1`",
            "verdict": "tested",
            "scope": "no counterexample in 100 samples; no proof",
            "changes": [["", "probability(V >= 0) == 1"]],
            "changes_latex": [["", r"\mathbb{P}(V \ge 0) = 1"]],
            "statement": "expectation(relu(V)*V) == expectation(V**2)",
            "certificates": [],
        }
    ]
    assert verified(entry, specs=[claim])["t"].status == "ok"
