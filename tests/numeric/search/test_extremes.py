"""Faults at points that no sample comes near."""

from fractions import Fraction

import pytest

import lemmata as lm
from lemmata.audit.results import is_astronomical

n, T = lm.sizes("n T")
A, B, x, t = lm.Matrix("A", n, n), lm.Matrix("B", n, n), lm.Vector("x", n), lm.Real("t")
y, K, ZERO = lm.Vector("y", n), lm.SomeConstant("K"), lm.zeros(n, n)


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
        (t * lm.log(1 / t) <= 1000 * t, [t > 0, t < 1]),
        (lm.kl(x, y) <= 100 * lm.kl(y, x), [x > 0, y > 0, lm.total(x) == 1, lm.total(y) == 1]),
    ],
    ids=str,
)
def test_what_grows_slowly_passes_its_bound(then, given):
    assert checked(then, *given).verdict == "refuted"


@pytest.mark.parametrize(
    ("then", "given", "size"),
    [
        (lm.log(T) ** 3 <= 80 * T ** Fraction(1, 4), [], 20_000),
        (T <= 3, [lm.log(T) <= T ** Fraction(1, 10)], 10**16),
        (abs(lm.sin(T)) >= Fraction(1, 1000), [], 355),
    ],
    ids=str,
)
def test_a_size_that_is_no_dimension_is_tried_far_out(then, given, size):
    assert checked(then, *given).witness["sizes"] == {"T": size}


STEPS = lm.Sum(0, n - 2, lambda i: (x[i + 1] - x[i]) ** 2)


@pytest.mark.parametrize(
    ("then", "given"),
    [
        (x @ x <= 2 * n * STEPS, [lm.total(x) == 0, n >= 2]),
        (A @ A @ A == ZERO, [A @ B - B @ A == A]),
        (lm.rank(A @ B) <= lm.rank(B @ A) + 2, []),
        (lm.opnorm(lm.inv(lm.eye(n) - A)) <= 4, [lm.spectral_radius(A) <= 0.1, lm.opnorm(A) <= 1]),
    ],
    ids=["a wave", "a shift beside a ramp", "blocks", "a long shift"],
)
def test_arrays_with_a_profile(then, given):
    assert checked(then, *given).verdict == "refuted"


@pytest.mark.parametrize(
    ("then", "given"),
    [
        (x[n - 1] ** 2 <= K * STEPS, [x[0] == 0, n >= 2]),
        (lm.Sum(0, n - 1, lambda i: x[i] / lm.sqrt(i + 1)) <= K * lm.norm(x), []),
        (100 * lm.sqrt(T) + lm.sqrt(T * lm.log(T)) <= K * lm.sqrt(T), []),
        (lm.kl(x, y) <= K * lm.kl(y, x), [x > 0, y > 0, lm.total(x) == 1, lm.total(y) == 1]),
    ],
    ids=["along a ramp", "along a power law", "beside a large term", "at a tiny entry"],
)
def test_a_ratio_that_grows_where_samples_miss_it_has_no_constant(then, given):
    assert checked(then, *given).verdict in ("refuted", "inconclusive")


def test_a_far_size_is_written_as_a_power():
    result = checked(100 * lm.sqrt(T) + lm.sqrt(T * lm.log(T)) <= K * lm.sqrt(T))
    assert "at T = 2^400;" in result.scope
    assert "2^400" in result._repr_html_()


def test_a_ratio_that_levels_off_only_far_out_has_a_constant():
    assert checked(10 + lm.log(T) / (20 + lm.log(T)) <= K).verdict.holds


def test_a_tiny_side_is_shown_with_its_own_digits():
    result = lm.check_at(lm.Theorem("claim", then=lm.exp(t) - 1 <= t / 2), t=Fraction(1, 10**100))
    assert result.violation.left == "≈1.00000e-100"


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
    assert checked(t == 0, lm.cos(t) == 1, abs(t) < 2 * lm.pi).verdict.holds
    assert checked(lm.floor(t / (2 * lm.pi)) == t / (2 * lm.pi), lm.cos(t) == 1).verdict.holds


def test_an_empty_array_has_no_entry_to_move():
    claim = lm.Theorem("claim", then=lm.log(1 + lm.norm(lm.Vector("empty", 0))) <= lm.norm(x))
    assert lm.check(claim, engine="numeric", diagnose=False).verdict == "tested"


@pytest.mark.parametrize(
    ("value", "far"),
    [("1/50000000000000001590289", True), (str(3 * 10**20 + 1), True), (f"{10**30 + 1}/{10**30}", False), ("0", False)],
)
def test_what_is_astronomical(value, far):
    assert is_astronomical({"sizes": {"n": 2}, "values": {"x": ["1", value]}}) == far
