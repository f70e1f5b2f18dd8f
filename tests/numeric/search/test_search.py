"""The search, on claims of many kinds, and at its limits."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from search_claims import THEOREMS, A, P, a, b, m, n, x

import lemmata as lm
from lemmata.audit.effort import SEARCHES
from lemmata.numeric.search.findings import Plan
from lemmata.numeric.search.run import search
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.trivial import trivial


def stated(then, given=(), **options):
    return lm.Theorem("claim", given=given, then=then, **options).cases[0].statement


@functools.cache
def found(name, effort="normal"):
    return search(THEOREMS[name].cases[0].statement, Plan(effort=SEARCHES[effort]))


def samples(statement, findings):
    return sum(tally.samples for tally in findings.tallies if not trivial(statement, tally.at))


@pytest.mark.parametrize("name", [name for name in THEOREMS if name.startswith("not_")])
def test_a_false_claim_is_refuted(name):
    assert judge(THEOREMS[name].cases[0].statement, found(name).refutation).outcome is Outcome.REFUTED


@pytest.mark.parametrize("name", [name for name in THEOREMS if not name.startswith("not_")])
def test_a_true_claim_is_sampled_and_raises_no_doubt(name):
    findings = found(name, "normal" if name in ("det_expm", "sylvester_rank") else "quick")
    assert not (findings.refutation or findings.undefined or findings.doubts)
    assert samples(THEOREMS[name].cases[0].statement, findings) > 0


@pytest.mark.parametrize(
    ("name", "size"),
    [("not_rank_commutes", 2), ("not_rank_at_most_20", 21), ("not_harmonic_below_4", 31), ("not_a_residue", 101)],
)
def test_a_witness_has_the_least_size(name, size):
    assert found(name).refutation.sizes == {"n": size}


@pytest.mark.parametrize("name", ["not_rank_commutes", "not_pinv_of_product", "not_by_1e-40", "not_trace_reorders"])
def test_a_witness_has_small_integers(name):
    written = str(list(found(name).refutation.to_json()["values"].values()))
    assert set(written) <= set("[]', -01")


def test_an_irrational_witness_is_algebraic():
    assert found("not_root_two").refutation.to_json()["values"]["a"]["poly"] == ["-2", "0", "1"]


@pytest.mark.parametrize(
    "then", [1 / (7 * a - b * b - 311) != 0, lm.grad(abs(a - 3.7), a) ** 2 == 1, lm.inv(A - 5 * lm.eye(n)) != 0]
)
def test_a_missing_value_on_a_thin_set_is_found(then):
    statement = stated(then)
    findings = search(statement, Plan())
    assert findings.refutation is None
    assert judge(statement, findings.undefined).outcome is Outcome.UNDEFINED


def test_a_missing_value_does_not_end_the_search():
    findings = search(stated(lm.rank(lm.inv(A)) <= 2), Plan(effort=SEARCHES["quick"]))
    assert findings.undefined.sizes == {"n": 1}
    assert findings.refutation.sizes == {"n": 3}


@pytest.mark.parametrize(
    "statement",
    [stated(a * a <= 2.5, [a == lm.exp(b), b > 0.1]), stated(lm.log(lm.exp(a)) < a, [a > 0])],
    ids=["only at transcendental points", "by an equality that balls cannot show"],
)
def test_a_violation_that_cannot_be_certified_is_a_doubt(statement):
    findings = search(statement, Plan(effort=SEARCHES["quick"]))
    assert findings.refutation is None
    assert findings.doubts[0].reason


def test_rounding_does_not_make_a_contradiction_look_met():
    findings = search(stated(A == P, [A @ P - P @ A == lm.eye(n)]), Plan(effort=SEARCHES["quick"]))
    assert findings.tallies
    assert not any(tally.samples for tally in findings.tallies)


def test_tallies_give_the_least_slack():
    tight, roomy = (search(stated(x @ x + c >= 1), Plan(effort=SEARCHES["quick"])).tallies[1].slack for c in (1, 3))
    assert tight == 0
    assert 0.4 < roomy <= 0.5


def test_suspects_are_tried_however_large():
    statement = stated(lm.cases((n * n == 3**10, 1), otherwise=0) * m == 0)
    assert search(statement, Plan(effort=SEARCHES["quick"])).refutation is None
    assert search(statement, Plan(effort=SEARCHES["quick"], suspects=({"n": 243},))).refutation.sizes == {
        "m": 1,
        "n": 243,
    }


def test_hints_choose_the_sizes():
    findings = search(stated(x @ x >= 0, sizes={n: [200, 300]}), Plan(effort=SEARCHES["quick"]))
    assert [tally.at["n"] for tally in findings.tallies] == [200, 300]


def test_every_size_is_tried_in_turn():
    findings = search(stated(lm.total(x) ** 2 <= n * (x @ x)), Plan())
    assert {tally.at["n"] for tally in findings.tallies if tally.samples} == {*range(1, 65), 256, 4096}


def test_shapes_that_do_not_fit_are_reported():
    assert search(stated(x == x, [lm.Vector("u", m) == x]), Plan(effort=SEARCHES["quick"])).misfit.sizes == {
        "m": 1,
        "n": 2,
    }


huge = lm.Size("huge", min=10**6)


@pytest.mark.parametrize(
    "then",
    [
        lm.trace(lm.Matrix("W", huge, huge)) >= 0,
        lm.total(lm.ones(10**6, 10**6)) > 0,
        lm.Sum(1, 10**12, lambda i: a * a / i) >= 0,
        2**2**huge > 0,
    ],
)
def test_past_a_limit_nothing_is_counted_and_the_limit_is_named(then):
    findings = search(stated(then), Plan())
    assert "limit" in findings.limits[0]
    assert not any(tally.samples for tally in findings.tallies)
    assert not (findings.refutation or findings.undefined)


def test_one_seed_gives_one_result_in_any_process():
    script = (
        f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
        "from test_search import *\n"
        "for name in ('not_trace_of_three', 'not_an_implication', 'gradient_step'):\n"
        "    print(found(name, 'quick').tallies, (point := found(name, 'quick').refutation) and point.to_json())"
    )
    here = Path(__file__).parents[2] / "support"
    run = functools.partial(subprocess.check_output, [sys.executable, "-c", script], cwd=here, text=True)
    first, second = (run(env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second
    assert "samples" in first


def test_the_torch_backend_refutes_too():
    pytest.importorskip("torch")
    statement = THEOREMS["not_exp_monotone"].cases[0].statement
    assert search(statement, Plan(effort=SEARCHES["quick"], backend="torch")).refutation.sizes == {"n": 2}
