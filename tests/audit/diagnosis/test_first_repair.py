"""The first repair is the one that was meant, for each kind of slip, and a report of it verifies."""

import json

import pytest

import lemmata as lm
from lemmata import det, expectation, inv, log, norm
from lemmata.audit.explain.conditions import simplified
from lemmata.audit.results import Report
from lemmata.audit.verify import verify
from lemmata.language.conditions import to_have_value
from lemmata.language.core.flat import dump
from lemmata.report.json import render

n, m = lm.sizes("n m")
A, B, X = lm.Matrix("A", n, n), lm.Matrix("B", m, m), lm.Matrix("X", m, n)
x, y, p, q, t = *(lm.Vector(name, n) for name in "xypq"), lm.Vector("t", m)
a, b, c = map(lm.Real, "abc")
U, z = lm.RandomReal("U"), lm.Complex("z")
weights = [p > 0, q > 0, lm.total(p) == 1, lm.total(q) == 1]
value = inv(lm.eye(n) - c * A) @ x
stochastic = [A >= 0, A @ lm.ones(n) == 1, c >= 0, c < 1]
spread = norm(x - lm.mean(x)) ** 2 / n

SLIPS = {
    "a factor": (stochastic, value == x + A @ value, value == x + c * A @ value),
    "a divisor": ([], lm.grad(x @ x / n, x) == 2 * x, lm.grad(x @ x / n, x) == 2 * x / n),
    "a term": ([], (a + b) ** 2 == a**2 + b**2, (a + b) ** 2 == a**2 + b**2 + 2 * a * b),
    "an inverse": (lm.pd(A), lm.grad(lm.logdet(A), A) == A, lm.grad(lm.logdet(A), A) == inv(A)),
    "a square": ([], lm.variance(a * U) == a * lm.variance(U), lm.variance(a * U) == a**2 * lm.variance(U)),
    "a logarithm": (weights, lm.kl(p, q) == p @ (p / q), lm.kl(p, q) == p @ log(p / q)),
    "a swap": ([], det(lm.kron(A, B)) == det(A) ** n * det(B) ** m, det(lm.kron(A, B)) == det(A) ** m * det(B) ** n),
    "a bracket": (a > 0, log(a * lm.exp(b)) == log(a + b), log(a * lm.exp(b)) == log(a) + b),
    "several places": (
        [],
        spread == x @ x / (n + 1) - lm.total(x) ** 2 / (n + 1) ** 2,
        spread == x @ x / n - lm.total(x) ** 2 / n**2,
    ),
    "shapes": ([], t @ (X @ x) == x @ (X @ t), t @ (X @ x) == x @ (X.T @ t)),
    "a function": ([], lm.grad(lm.tanh(a), a) == 1 - a**2, lm.grad(lm.tanh(a), a) == 1 - lm.tanh(a) ** 2),
    "a bound": ([], lm.total(x) ** 2 <= x @ x, lm.total(x) ** 2 <= n * (x @ x)),
}


def checked(then, given=()):
    claim = lm.Theorem("t", given=given, then=then)
    report = json.loads(render(Report((result := lm.check(claim),))))
    [verification] = verify(report, [claim])
    assert verification.status == "ok", verification
    return result, report


@pytest.mark.parametrize("kind", SLIPS)
def test_the_first_repair_is_the_one_meant(kind):
    given, printed, meant = SLIPS[kind]
    assert checked(printed, given)[0].repairs[0].statement == repr(meant)


def test_a_slip_in_a_hypothesis():
    result, _ = checked(X.T @ (X @ x - t) == 0, [lm.invertible(X.T @ X), x == inv(X.T @ X) @ X @ t])
    assert result.verdict == "ill-formed"
    assert result.repairs[0].given[1] == "x == inv(X.T @ X) @ X.T @ t"
    assert result.repairs[0].text.endswith("in the hypotheses")


@pytest.mark.parametrize("key", ["given", "solved"])
def test_verify_makes_a_repair_again(key):
    _, printed, _ = SLIPS["a term"]
    _, report = checked(printed)
    repair = report["claims"][0]["repairs"][0]
    repair[key] = {"given": ["a > 0"], "solved": {**repair["solved"], "number": "3"}}[key]
    assert next(verify(report, [lm.Theorem("t", then=printed)])).status == "FAILED"


def test_verify_rejects_a_certificate_that_names_another_repaired_claim():
    _, printed, _ = SLIPS["a term"]
    _, report = checked(printed)
    report["claims"][0]["repairs"][0]["certificates"][0]["repaired"] = dump([printed.node])
    assert "`repaired` is another claim" in next(verify(report, [lm.Theorem("t", then=printed)])).message


def test_a_weaker_relation_comes_last():
    texts = [repair.text for repair in lm.check(lm.Theorem("t", then=abs(a + b) == abs(a) + abs(b))).repairs]
    assert texts[0].startswith("add the hypothesis") and "<=" in texts[-1]


@pytest.mark.parametrize(
    ("given", "then", "trivial"),
    [
        ([], abs(a - b) == 0, ">= 0"),
        ([a > 0], lm.probability(U >= a) <= 1 / 2, "<= 1"),
        ([], (a + b) ** 2 <= a**2 + b**2, "+ (b + a)**2"),
        ([], z**2 == abs(z) ** 2, "abs(z)**2 == abs(z)**2"),
        ([A @ A @ A == lm.eye(n)], A == lm.eye(n), "@ eye(n)"),
        ([], lm.Sum(0, n - 1, lambda j: lm.exp(2j * lm.pi * j / n)) == 0, "-n - 1"),
        ([], lm.integral(a, b, lambda s: s**2) >= 0, "integral(b, b"),
        ([], a * (1 - b) == -a * b, "0 - b"),
        ([], (x @ y) ** 2 == (x @ x) * (y @ y), "(x @ y)*(y @ x)"),
    ],
    ids=repr,
)
def test_a_trivial_repair_is_not_offered(given, then, trivial):
    result = lm.check(lm.Theorem("t", given=given, then=then))
    assert result.verdict == "refuted"
    assert not [repair for repair in result.repairs if trivial in repair.statement]


def test_a_repair_has_the_indices_of_the_statement():
    then = lm.Sum(0, n - 1, lambda i: y[i] * lm.Sum(0, n - 1, lambda j: A[i, j] * abs(x[j] + 1))) == y @ A @ abs(x - 1)
    assert (("x[j] + 1", "x[j] - 1"),) in [repair.changes for repair in checked(then)[0].repairs]


@pytest.mark.parametrize(
    ("term", "condition"),
    [
        (1 / (1 - a), "a != 1"),
        (log(1 - 2 * a), "a < 1/2"),
        (lm.sqrt(a - b), "a >= b"),
        (1 / (2 * a**2), "a != 0"),
        (abs(1 / z), "z != 0"),
        (x[1], "n > 1"),
        (expectation(lm.exp(a * lm.RandomReal("V", lm.exponential(2)))), "a < 2"),
    ],
    ids=repr,
)
def test_a_missing_hypothesis_is_simplified(term, condition):
    assert repr(simplified(to_have_value(term.node)[-1].proposition)) == condition


def test_a_report_with_an_unsimplified_hypothesis_still_verifies():
    result, report = checked(log(1 + a) <= a)
    assert (result.assumes, result.repairs[0].text) == (("a > -1",), "add the hypothesis `a > -1`")
    [entry] = report["claims"]
    entry |= {"scope": entry["scope"].replace("a > -1", "1 + a > 0"), "assumes": ["1 + a > 0"]}
    assert next(verify(report, [lm.Theorem("t", then=log(1 + a) <= a)])).status == "ok"


def test_no_edit_goes_to_one_of_the_two_operands_of_a_variance():
    repairs = lm.check(lm.Theorem("t", then=lm.variance(a * U + b) == a**2 * lm.variance(U) + b**2)).repairs
    assert [repair.statement for repair in repairs] == ["variance(a*U + b) == a**2*variance(U)"]


def test_no_hypothesis_is_offered_that_pins_a_symmetric_law_at_zero():
    V = lm.RandomReal("V", lm.any_symmetric())
    result = lm.check(lm.Theorem("t", then=expectation(lm.relu(V) * V) == expectation(V**2)))
    assert result.verdict == "refuted"
    assert [repair.text for repair in result.repairs if "hypothesis" in repair.text] == []


def test_no_edit_of_a_hypothesis_is_offered_that_leaves_a_law_one_outcome():
    result = lm.check(lm.Theorem("t", given=expectation(U) == 0, then=expectation(abs(U)) == 0))
    assert [repair.statement for repair in result.repairs] == ["abs(expectation(U)) == 0"]


def test_a_repair_does_not_name_the_equation_under_a_not_equal():
    i, j = lm.Integer("i"), lm.Integer("j")
    texts = [repair.text for repair in lm.check(lm.Theorem("t", given=j != 0, then=i % j >= 0)).repairs]
    assert "add the hypothesis `j >= 0`" in texts
    assert not [text for text in texts if "j == 0" in text]
