"""The benchmark of near misses must catch an unsound rule and a false witness, and accuse nothing else."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from plain_judge import DIGITS, FLOATS, NoValue
from plain_points import Point, from_witness
from textbook import TEXTBOOK

import lemmata as lm
from lemmata.language.core.construct import make
from lemmata.language.core.node import Op, unwrap
from lemmata.symbolic.kernel import proof

# By its path, since `tests/support/` has modules named `facts` and `near_misses` too.
FOLDER = Path(__file__).parents[2] / "benchmarks"
n = lm.Size("n")
a, b, x, A, Q = lm.Real("a"), lm.Real("b"), lm.Vector("x", n), lm.Matrix("A", n, n), lm.Matrix("Q", n, n)


def stated(then, *given):
    return lm.Theorem("t", given=given, then=then).cases[0].statement


TRUE = {
    "square": stated(a**2 + b**2 >= 2 * a * b),
    "product": stated(a * b >= a, a >= 0, b >= 1),
    "entries": stated(x * x <= x, x >= 0, x <= 1),
}


@pytest.fixture(scope="module")
def facts():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(FOLDER)
        patch.delitem(sys.modules, "near_misses", raising=False)
        patch.setenv("PROVER_SECONDS", "60")
        names = runpy.run_path(str(FOLDER / "facts.py"))
        del sys.modules["near_misses"]
    return SimpleNamespace(**names)


def wrong(facts):
    misses = facts.near_misses(TRUE, 60)
    plain = {name: [near._replace(in_full=False) for near in each] for name, each in misses.items()}
    return [found["id"] for name in TRUE for found in facts.outcomes(TRUE[name], plain[name]) if found["wrong"]]


def test_it_catches_a_rule_that_takes_a_strict_inequality_for_a_weak_one(facts, monkeypatch):
    def careless(goal, step, sound=proof.RULES["arithmetic"]):
        claim = unwrap(goal.claim)
        return sound(goal.showing(make(Op.LE, *claim.args)) if claim.op is Op.LT else goal, step)

    assert wrong(facts) == []
    monkeypatch.setitem(proof.RULES, "arithmetic", careless)
    proof._applied.cache_clear()
    try:
        assert wrong(facts)
    finally:
        proof._applied.cache_clear()


def test_it_catches_a_witness_that_shows_nothing(facts, monkeypatch):
    near = facts.NearMiss("t", stated(lm.exp(a) > 1 + a), in_full=True)
    assert not facts.outcome(near, facts.Method(None, []))["wrong"]
    forged = {"sizes": {}, "values": {"a": "1/1000000000"}}
    monkeypatch.setattr(lm, "check", lambda *_, **__: SimpleNamespace(verdict="refuted", witness=forged))
    assert facts.outcome(near, facts.Method(None, []))["wrong"]


def test_near_misses_are_seeded_and_distinct(facts):
    made = [[near.statement.digest for each in facts.near_misses(TRUE, 90).values() for near in each] for _ in "12"]
    assert made[0] == made[1] and len({*made[0], *(each.digest for each in TRUE.values())}) == 93


def test_the_judge_breaks_no_textbook_fact(facts):
    statements = [stated(then, *given) for given, then in TEXTBOOK.values()]
    found = [facts.judged(each, (False, NoValue), 8, confirm=True) for each in statements if not each.laws]
    assert all(tried and not broken for broken, tried in found)


@pytest.mark.parametrize(
    "false",
    [
        stated(lm.det(Q) == 1, lm.orthogonal(Q)),
        stated(lm.det(A) > 0, lm.psd(A)),
        stated(lm.logdet(A) < lm.trace(A) - n, lm.pd(A)),
        stated(x @ x < 1, x >= 0, lm.total(x) == 1),
        stated(lm.opnorm(A) <= 1, A >= 0, A @ lm.ones(n) == 1),
        stated(lm.lambda_min(A) < a, lm.symmetric(A), lm.lambda_max(A) <= a),
        stated(x[n - 1] < x[0] + n - 1, lm.forall(1, n - 1, lambda t: x[t] <= x[t - 1] + 1), n > 2),
        stated(lm.Sum(1, n, lambda t: 1 / t) <= lm.log(n) + 0.99),
        stated(lm.log(a * b) == lm.log(a) + lm.log(b), a * b > 0),
    ],
    ids=lambda each: repr(each.then),
)
def test_the_judge_finds_the_edge_at_which_a_claim_fails(facts, false):
    assert facts.judged(false, (False, NoValue), facts.SCRUTINY, confirm=True)[0]


def test_digits_overrule_floats_and_read_an_algebraic_witness():
    strict, point = stated(lm.sigmoid(a) < 1), Point({}, {"a": 100})
    assert (point.outcome(strict, FLOATS), point.outcome(strict, DIGITS)) == (False, True)
    root = from_witness({"sizes": {}, "values": {"a": {"poly": ["-2", "0", "1"], "interval": ["1", "2"]}}})
    assert root.outcome(stated(a < 0, a * a == 2), DIGITS) is False
