"""Faults at points that no sample comes near."""

from fractions import Fraction

import pytest

import lemmata as lm

n, T = lm.sizes("n T")
A, B, x, t = lm.Matrix("A", n, n), lm.Matrix("B", n, n), lm.Vector("x", n), lm.Real("t")
ZERO = lm.zeros(n, n)


def checked(then, *given, diagnose=False):
    return lm.check(lm.Theorem("claim", given=given, then=then), diagnose=diagnose)


@pytest.mark.parametrize(
    ("then", "given"),
    [
        (lm.log(T) <= 100, []),
        (lm.log(lm.log(t)) <= 5, [t >= 3]),
        (lm.log(1 / t) <= 60, [t > 0, t < 1]),
        (lm.log(1 + x @ x) <= 200, []),
        (t ** Fraction(1, 50) <= 3 + lm.log(t), [t >= 1]),
    ],
    ids=str,
)
def test_what_grows_slowly_passes_its_bound(then, given):
    assert checked(then, *given).verdict == "refuted"


def test_a_bound_on_the_size_is_kept():
    assert checked(lm.log(lm.log(lm.Size("T", min=3, max=10**60))) <= 5).verdict.holds


def test_the_witness_is_round_and_no_repair_rests_on_samples():
    result = checked(lm.log(t) <= 100, t >= 1, diagnose=True)
    assert result.witness["values"] == {"t": str(10**50)}
    assert {repair.verdict for repair in result.repairs} == {"proved"}


def test_matrices_with_one_entry_meet_equations_of_products():
    result = checked(B @ A == ZERO, A @ A == ZERO, B @ B == ZERO, A @ B == ZERO)
    assert (result.verdict, result.witness["sizes"]) == ("refuted", {"n": 3})


def test_a_failure_at_an_irrational_double_root_is_a_doubt():
    result = checked(t == 0, lm.cos(t) == 1)
    assert result.verdict == "inconclusive" and "the point is irrational" in result.scope
    assert checked(t == 0, lm.cos(t) == 1, abs(t) < 6).verdict.holds
