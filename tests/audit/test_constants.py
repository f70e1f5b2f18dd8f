"""Claims with a constant: a value proves one, a family refutes one, and a ratio that grows is not `tested`."""

import pytest
from facts.constants import FACTS, FALSEHOODS, A, C, T, g, n, u, x

import lemmata as lm
from lemmata import Sum, log, norm


def checked(then, *given, **options):
    return lm.check(lm.Theorem("t", then=then, given=given), **{"diagnose": False, **options})


@pytest.mark.parametrize("name", FACTS)
def test_a_value_is_found(name):
    result = lm.check(FACTS[name], diagnose=False)
    assert result.verdict == "proved"
    assert result.constants


@pytest.mark.parametrize("name", FALSEHOODS)
def test_a_family_is_found(name):
    result = lm.check(FALSEHOODS[name], diagnose=False)
    assert (result.verdict, result.witness) == ("refuted", None)
    assert result.family


@pytest.mark.parametrize(
    ("name", "repair"),
    [
        ("frobenius-free", "replace `C` by `C*sqrt(n)`"),
        ("below", "replace `c` by `c/sqrt(n)`"),
        ("harmonic-bounded", "replace `C` by `C*log(T + 1)`"),
        ("geometric-free", "replace `C` by `C/(1 - g)`"),
        ("harmonic-from-1", "add the hypothesis `T >= 2`"),
    ],
)
def test_a_repair_names_what_is_missing(name, repair):
    assert [(each.text, each.verdict) for each in lm.check(FALSEHOODS[name]).repairs] == [(repair, "proved")]


def test_a_ratio_that_keeps_growing_is_inconclusive():
    result = checked(Sum(2, T, lambda t: 1 / (t * log(t))) <= C)
    assert result.verdict == "inconclusive"
    assert "keeps growing" in result.scope
    assert result.ratios[0]["grows"]


@pytest.mark.parametrize(
    "claim",
    [
        [Sum(1, T, lambda t: log(t + 1) / t) <= C * T**-0.01 * log(T + 1) ** 2],
        [Sum(0, T, lambda t: g**t) <= C / (1 - g) ** 0.9, g > 0, g < 1],
        [Sum(0, lm.inf, lambda t: t * g**t) <= C / (1 - g) ** 1.99, g > 0, g < 1],
    ],
    ids=["after a long fall", "where a size and a value move together", "past the reach of floats"],
)
def test_a_growth_that_is_hard_to_see_is_not_tested(claim):
    assert checked(*claim, effort="quick").verdict in ("inconclusive", "refuted")


def test_a_ratio_that_levels_off_is_tested():
    result = checked(norm(A) <= C * lm.sqrt(n) * lm.opnorm(A), engine="numeric")
    assert result.verdict == "tested"
    assert max(result.ratios[0]["ratios"]) == pytest.approx(1, rel=0.01)


def test_a_constant_with_no_simple_formula_is_tested_at_fixed_values():
    result = checked(Sum(1, T, lambda t: lm.exp(x - t)) <= lm.SomeConstant("C", depends_on=x))
    assert result.verdict == "tested"
    assert "choices of x" in result.scope


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (1 / x <= C / x, "undefined"),
        ([x**2 <= C * x**2, x <= 2 * x], "refuted"),
        (norm(u + lm.ones(n + 1)) <= C, "ill-formed"),
    ],
)
def test_a_fault_in_which_the_constant_has_no_part_has_a_witness(claim, verdict):
    result = checked(claim)
    assert (result.verdict, result.family) == (verdict, None)
    assert result.witness


def test_a_theorem_is_used_with_the_value_that_proved_it():
    user = lm.Theorem("user", then=g * Sum(1, T, lambda t: 1 / t**2) <= C * g, given=g >= 0, uses=FACTS["squares"])
    assert lm.check(user, diagnose=False).verdict == "proved"


def test_the_hypothesis_that_has_the_only_constant_can_be_dropped():
    T = lm.Size("T")
    result = lm.check(lm.Theorem("t", given=T >= lm.SomeConstant("C"), then=T**2 >= 10 * T))
    assert result.verdict.holds and "no diagnosis" not in result.scope
    assert [(each.status, each.witness["sizes"]) for each in result.hypotheses] == [("needed", {"T": 1})]
