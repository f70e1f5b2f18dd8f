"""The specs of goel2018 say what they should: known points break the false ones, with known values."""

import pytest
from flint import fmpq

import lemmata as lm
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, Outcome, judge
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read
from lemmata.theorems.goel2018 import loss
from lemmata.theorems.goel2018 import patch_matrix as spec

COIN = FiniteLaw(read([[1], [-1]]), read(["1/2", "1/2"]))


def statement(theorem):
    return theorem.cases[0].statement


def sizes(r, d, k, **others):
    return Point({"r": r, "d": d, "k": k, **others})


@pytest.mark.parametrize(
    ("theorem", "point", "entry", "printed", "true"),
    [
        (spec.lemma_a, sizes(4, 1, 4), (1, 2), 0, fmpq(-1, 2)),
        (spec.offsets_mended, sizes(7, 2, 4), (2, 6), fmpq(1, 8), fmpq(1, 12)),
        (spec.any_k, sizes(4, 1, 2), (1, 1), 1, fmpq(4, 5)),
        (spec.lemma_b, sizes(3, 1, 3), (1, 2), 0, fmpq(-1, 2)),
    ],
)
def test_a_printed_inverse_is_wrong_at_a_known_entry(theorem, point, entry, printed, true):
    claimed = statement(theorem).then.args[0].args[1]
    evaluate, at = Evaluator(point), (entry[0] - 1, entry[1] - 1)
    assert judge(statement(theorem), point).outcome is Outcome.REFUTED
    assert evaluate(claimed)[at] == printed
    assert evaluate(lm.inv(spec.P).node)[at] == true


@pytest.mark.parametrize("point", [sizes(4, 1, 4), sizes(8, 2, 5), sizes(12, 3, 4)])
def test_mending_the_offsets_is_enough_when_q_is_d(point):
    assert judge(statement(spec.offsets_mended), point).outcome is Outcome.HOLDS


def test_the_last_bullet_leaves_a_known_remainder():
    point, claim = sizes(7, 2, 5, a=1), statement(spec.off_diagonal)
    assert judge(claim, point).outcome is Outcome.REFUTED
    assert Evaluator(point)(claim.then.args[0]) == fmpq(1, 2 * 5 - 3 - 1)


def test_the_largest_eigenvalue_is_below_the_row_sum():
    point = sizes(4, 1, 4)
    assert judge(statement(spec.printed_row_sum), point).outcome is Outcome.REFUTED
    assert Evaluator(point)(((spec.largest == 1 + lm.sqrt(2) / 2) & (spec.row_sum == 2)).node) is True


def test_the_eigenvalue_bound_needs_enough_patches():
    point = sizes(4, 1, 2)
    assert judge(statement(spec.eigenvalue_bound), point).outcome is Outcome.UNMET
    assert Evaluator(point)((spec.largest == (3 + lm.sqrt(5)) / 2).node) is True


def test_the_line_for_twice_t1_is_wrong():
    point = Point({"n": 1}, {"a": read([1]), "b": read([1]), "alpha": read(0)}, {"x": COIN})
    assert judge(statement(loss.doubling), point).outcome is Outcome.REFUTED


@pytest.mark.parametrize(("theorem", "slope"), [(loss.lemma_2, 2), (loss.lemma_2, "-1/2"), (loss.lemma_3, 2)])
def test_the_loss_bounds_need_their_range_of_slopes(theorem, slope):
    values = {"w": read([0]), "w_star": read([-1]), "alpha": read(slope), "x": read([1])}
    assert Evaluator(Point({"n": 1, "r": 1, "d": 1}, values, {"x": COIN}))(statement(theorem).then) is False


@pytest.mark.parametrize(
    "theorem",
    [
        spec.patch_matrix,
        spec.lemma_a_corrected,
        spec.lemma_b_corrected,
        spec.figure_1,
        spec.row_sum_corrected,
        spec.eigenvalue_bound,
    ],
    ids=lambda theorem: theorem.id,
)
def test_true_claims_and_their_steps_hold_at_small_sizes(theorem):
    points = [sizes(r, d, k, n=2 * r) for r, d, k in [(4, 1, 3), (7, 2, 4), (5, 2, 3), (5, 2, 2), (3, 1, 4)]]
    met = [point for point in points if judge(statement(theorem), point).met]
    assert met
    for point in met:
        assert all(Evaluator(point)(claim) is True for claim in (statement(theorem).then, *theorem.cases[0].steps))
