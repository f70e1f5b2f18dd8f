"""`verify` against reports of claims about functions and sets."""

import copy
import json

import pytest
from function_witnesses import FALSE, refuted, theorem, z

import lemmata as lm
from lemmata.audit.results import Report
from lemmata.audit.verify import verify
from lemmata.language.core.flat import dump
from lemmata.report.json import render


def entry_of(result):
    return json.loads(render(Report((result,))))["claims"][0]


def verified(entry):
    [found] = verify({"claims": [entry]}, [theorem(entry["id"])])
    return found


@pytest.mark.parametrize("id", FALSE)
def test_an_honest_witness_verifies(id):
    assert verified(entry_of(refuted(id)))[1:] == ("ok", "refuted: 1 certificate re-checked")


def put(part, path, value):
    *way, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in way:
        part = part[key]
    part[last] = copy.deepcopy(value)


one = lm.Vector("z", 1)
DISGUISED = lm.function(one, lm.named("z_0^2", abs(one[0]))).node


@pytest.mark.parametrize(
    "places", [["witness"], ["certificates.0.point"], ["witness", "certificates.0.point"]], ids=len
)
@pytest.mark.parametrize(
    ("id", "path", "value"),
    [
        ("table", "functions.f.values.1", "3"),
        ("table", "functions.f.upper", "2"),
        ("table", "functions.f.theorem", "Gauss"),
        ("table", "functions.f.remark", "and it is analytic"),
        ("table", "functions.x0", {"points": [["0"]], "theorem": "the convex hull of the points"}),
        ("table", "values.f", "1"),
        ("table", "instances", {"w": "1"}),
        ("forall", "functions.f.formula", "function(z, z[0]**2)"),
        ("forall", "functions.f.expression", dump([lm.function(one, one[0]).node])),
        ("forall", "functions.f.expression", dump([lm.function(z, abs(z[0])).node])),
        ("forall", "functions.f", {"formula": repr(DISGUISED), "expression": dump([DISGUISED])}),
        ("forall", "instances.y", ["1/2"]),
        ("family", "functions.fs.1.formula", "function(z, 0)"),
        ("ball", "functions.C.formula", "ball(2, 2)"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_forged_witness_fails(id, path, value, places):
    entry = entry_of(refuted(id))
    for place in places:
        put(entry, f"{place}.{path}", value)
    assert verified(entry).status == "FAILED"


def test_a_forged_instance_in_a_violation_fails():
    entry = entry_of(refuted("forall"))
    del entry["violation"]["instance"]
    assert "`violation` should be" in verified(entry).message


def test_a_proof_verifies_and_its_scope_names_the_functions_and_sets():
    entry = entry_of(lm.check(theorem("projection"), diagnose=False))
    assert entry["scope"] == "for all closed convex sets C and all real values at all sizes"
    assert "projection" in entry["rules"] and verified(entry).status == "ok"
    assert verified(entry | {"rules": []}).status == "FAILED"
    assert verified(entry | {"scope": "for all sets C and all real values at all sizes"}).status == "FAILED"
