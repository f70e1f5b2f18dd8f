"""The library as a user meets it: names in `uses`, `rules` and `axioms`, `verify`, the cache and `list --library`."""

import copy
import dataclasses
import json
import lzma
import shutil

import pytest

import lemmata as lm
from lemmata.audit import cache
from lemmata.audit.results import Report
from lemmata.audit.verify import verify
from lemmata.cli import main
from lemmata.report import html, latex, markdown
from lemmata.report.json import render
from lemmata.symbolic.kernel import library as stored
from lemmata.symbolic.kernel import proof
from lemmata.symbolic.kernel.axioms import axioms
from lemmata.symbolic.library.usage import axioms_behind

n = lm.Size("n")
c, x, y, S = lm.Real("c"), lm.Vector("x", n), lm.Vector("y", n), lm.Matrix("S", n, n)
TRIANGLE = lm.norm(x + y) <= lm.norm(x) + lm.norm(y)
rayleigh = lm.Theorem("rayleigh-bound", given=lm.symmetric(S), then=x @ S @ x <= lm.lambda_max(S) * lm.norm(x) ** 2)


def entry_of(claim):
    return json.loads(render(Report((lm.check(claim),))))["claims"][0]


def verified(entry, claim):
    [found] = verify({"claims": [entry]}, [claim])
    return found


@pytest.fixture(scope="module")
def entry():
    return entry_of(rayleigh)


def test_rules_has_what_is_applied_and_axioms_what_that_rests_on():
    result = lm.check(rayleigh, diagnose=False)
    assert {*result.rules} - axioms().keys()
    assert result.axioms and [*result.axioms] == axioms_behind(result.rules)
    pages = [str(result), *(form.render(Report((result,))) for form in (html, latex, markdown))]
    assert all("Axioms" in page and result.axioms[0] in page for page in pages)
    assert lm.check(lm.Theorem("t", then=c**2 >= 0)).axioms == ()


def test_the_axioms_behind_a_theorem_in_uses_count_if_it_is_applied(entry):
    then = y @ S @ y <= lm.lambda_max(S) * lm.norm(y) ** 2
    applying = lm.Theorem("t", given=lm.symmetric(S), then=then, uses=rayleigh)
    found = entry_of(applying)
    assert (found["rules"], found["axioms"]) == ([], entry["axioms"])
    assert verified(found, applying).status == "ok"
    assert lm.check(lm.Theorem("t", then=c**2 >= 0, uses=rayleigh)).axioms == ()


def test_a_report_may_lack_the_key_and_may_not_hide_an_axiom(entry):
    released = {key: value for key, value in entry.items() if key not in ("axioms", "uses_lemmas")}
    assert verified(released, rayleigh) == verified(entry, rayleigh)
    assert verified(entry, rayleigh).status == "ok"
    assert f"omits {entry['axioms'][0]}" in verified(entry | {"axioms": entry["axioms"][1:]}, rayleigh).message
    assert verified(entry | {"axioms": [*entry["axioms"], "luck"]}, rayleigh).status == "FAILED"
    since_proved = verified(entry | {"axioms": entry["rules"]}, rayleigh)
    assert (since_proved.status, "with this library it rests on" in since_proved.message) == ("ok", True)


@pytest.fixture
def store(tmp_path, monkeypatch):
    """A copy of the stored lemmas, which the kernel and the cache read in place of the installed ones."""
    folder = shutil.copytree(stored.STORE, tmp_path / "proved")
    monkeypatch.setattr(stored, "STORE", folder)
    monkeypatch.setattr(cache, "STORED_LEMMAS", folder)
    monkeypatch.setattr(proof, "_checked", set())
    stored.stored_proofs.cache_clear()
    yield folder
    stored.stored_proofs.cache_clear()
    cache.code_digest.cache_clear()


named = lm.Theorem("named", then=TRIANGLE, uses="triangle")
PARTS = {
    "claim": named,
    "step": lm.Theorem("t", then=c**2 >= 0, steps=TRIANGLE, uses="triangle"),
    "used theorem": lm.Theorem("t", then=lm.norm(x + y) <= lm.norm(x) + 2 * lm.norm(y), uses=named),
    "repair": lm.Theorem("t", then=lm.norm(x + y) >= lm.norm(x) + lm.norm(y), expect="refuted"),
}


@pytest.mark.parametrize("part", PARTS)
def test_verify_replays_the_stored_proofs_behind_each_certificate(part, store):
    found = entry_of(PARTS[part])
    assert verified(found, PARTS[part]).status == "ok"
    for file in store.glob("*.xz"):
        proofs = json.loads(lzma.decompress(file.read_bytes()))
        wrong = {name: [{"rule": "assumption"}] * len(steps) for name, steps in dict(proofs).items()}
        file.write_bytes(lzma.compress(json.dumps(wrong).encode()))
    proof._checked.clear()
    stored.stored_proofs.cache_clear()
    _, status, message = verified(found, PARTS[part])
    assert (status, "whose stored proof does not check" in message) == ("FAILED", True)


def test_a_damaged_library_is_reported_and_changes_the_cache_key(entry, store):
    cache.code_digest.cache_clear()
    before = cache.code_digest()
    for file in store.glob("*.xz"):
        file.write_bytes(b"damaged")
    assert "whose stored proof does not check" in verified(copy.deepcopy(entry), rayleigh).message
    cache.code_digest.cache_clear()
    assert cache.code_digest() != before


def test_names_stand_beside_claims_in_uses():
    claim = lm.Theorem("t", then=c > 0, uses=["triangle", rayleigh, "triangle"])
    family = lm.each(name=["triangle", "rayleigh"])(lambda name: lm.Theorem("t", then=c > 0, uses=[name]))
    assert (claim.uses, claim.uses_lemmas) == ((rayleigh,), ("triangle",))
    assert dataclasses.replace(claim, title="Another").uses_lemmas == ("triangle",)
    assert (family.uses, family.uses_lemmas) == ((), ("triangle", "rayleigh"))


def test_a_named_lemma_is_applied_and_is_part_of_the_cache_key():
    plain = lm.Theorem("t", then=TRIANGLE)
    assert not lm.check(plain, cache=True, diagnose=False).cached
    result = lm.check(named, cache=True, diagnose=False)
    assert (result.verdict, result.rules, result.cached) == ("proved", ("triangle",), False)
    assert result.certificates[0]["proofs"][0]["claim"]["standard"] == "triangle"
    assert "Uses" in str(result) and lm.check(named, cache=True, diagnose=False).cached


@pytest.mark.parametrize(
    ("name", "advice"),
    [("triangel", "did you mean 'triangle'"), ("rayleigh-bound", "the id of a claim"), ("zzz", "list --library")],
)
def test_an_unknown_name_is_an_error_of_that_claim(name, advice):
    result = lm.check(lm.Theorem("t", then=TRIANGLE, uses=[name]))
    assert (result.verdict, "test_library.py:" in result.scope, advice in result.scope) == ("error", True, True)


@pytest.mark.parametrize(
    ("words", "shown", "hidden"),
    [
        (["cauchy"], "cauchy-schwarz", "hoeffding"),
        (["trace", "PSD"], "given psd(S)", "hoeffding"),
        (["determinant"], "det(S)", "hoeffding"),
        (["hoeffding"], "axiom", "triangle"),
        ([], "triangle", "uses="),
    ],
)
def test_the_library_is_searched_by_name_and_by_statement(words, shown, hidden, capsys):
    assert main(["list", "--library", *words]) == 0
    printed = capsys.readouterr().out
    assert shown in printed and hidden not in printed


def test_a_search_that_finds_nothing_says_so(capsys):
    assert main(["list", "cauhcy", "--library"]) == 2
    assert "did you mean cauchy?" in capsys.readouterr().err
