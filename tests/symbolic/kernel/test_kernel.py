import json
from fractions import Fraction

import numpy as np
import pytest
import scipy.linalg

import lemmata as lm
from lemmata.language.core.errors import LimitError
from lemmata.symbolic.kernel.evaluate import columns, numbers
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, judge, missing_hypothesis
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Undecided
from lemmata.symbolic.kernel.evaluate.point import Point, read, write
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.proof import check, goal_of
from lemmata.symbolic.kernel.verdict import certified

n, m = lm.sizes("n m")
A, S, B = lm.Matrix("A", n, m), lm.Matrix("S", n, n), lm.Matrix("B", n, n)
x, y, c = lm.Vector("x", n), lm.Vector("y", m), lm.Real("c")
a = np.array([[1, 2], [0, -1], [3, 1]])
s = np.array([[2, 1, 0], [1, 3, -1], [0, -1, 1]])
u, v = np.array([1, -2, 4]), np.array([3, -1])
POINT = Point({"n": 3, "m": 2}, {"A": read(a), "S": read(s), "x": read(u), "y": read(v), "c": 0})


def value(term):
    return Evaluator(POINT)(term.node)


def statement(then, *given):
    return lm.Theorem("t", given=given, then=then).cases[0].statement


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (lm.kron(A, S), np.kron(a, s)),
        (lm.kron(x, A), np.kron(u, a)),
        (lm.vec(A), a.flatten("F")),
        (lm.reshape(A, m, -1), a.reshape(2, -1)),
        (lm.block([[S, A], [A.T, lm.eye(m)]]), np.block([[s, a], [a.T, np.eye(2)]])),
        (lm.concat(x, y), np.concatenate([u, v])),
        (A[1:, ::-1], a[1:, ::-1]),
        (x[::2], u[::2]),
        (lm.diag(lm.diag(S)), np.diag(np.diag(s))),
        (lm.pinv(A), np.linalg.pinv(a)),
        (lm.pinv(lm.outer(x, y)), np.linalg.pinv(np.outer(u, v))),
        (lm.matrix_power(S, -m), np.linalg.matrix_power(s, -2)),
        (lm.expm(S), scipy.linalg.expm(s)),
        (lm.sqrtm(S), scipy.linalg.sqrtm(s)),
        (lm.sqrtm(lm.expm(S)), scipy.linalg.expm(s / 2)),
        (lm.eigenvalues(S), np.linalg.eigvalsh(s)),
        (lm.singular_values(A.T), np.linalg.svd(a, compute_uv=False)),
        (lm.sigma_min(A.T), np.linalg.svd(a, compute_uv=False)[-1]),
        (lm.det(lm.exp(S)), np.linalg.det(np.exp(s))),
        (lm.softmax(x), np.exp(u) / np.exp(u).sum()),
        (lm.leaky_relu(x, 3), [1, -6, 4]),
        (lm.flip(x), [1, 4, -2]),
        (lm.conv(y, x), np.fft.ifft(np.fft.fft(u) * np.fft.fft(v, 3)).real),
        (lm.hankel(x, m), [[1, -2], [-2, 4], [4, 1]]),
        (lm.circulant(x), scipy.linalg.circulant(u)),
        (lm.recurrence(1, n, lambda previous, t: previous * t + x[t - 1]), [1, 2, 2, 10]),
        (lm.Product(1, 2, lambda i: S + i * A @ A.T), (s + a @ a.T) @ (s + 2 * a @ a.T)),
        (lm.Product(1, 0, lambda i: S), np.eye(3)),
        (lm.Sum(1, 0, lambda i: 1 / c), 0),
        (lm.sum_over_permutations(n, lambda p: lm.Product(0, n - 1, lambda i: S[i, p[i]])), 9),
        (lm.sum_over_signs(n, lambda signs: (signs @ x) ** 2), 8 * 21),
        (c**c + -7 // m + -7 % m, 1 - 4 + 1),
        (lm.regions(A, x), 7),
        (lm.expectation(lm.norm(lm.RandomVector("z", n, lm.gaussian(S))) ** 4), np.trace(s) ** 2 + 2 * np.trace(s @ s)),
        *[(lm.norm(A, order), np.linalg.norm(a, order)) for order in (None, 1, -1, 2, -2, np.inf, "fro", "nuc")],
        *[(lm.norm(x, order), np.linalg.norm(u, order)) for order in (None, 0, 1, 2, 3, np.inf, -np.inf)],
    ],
    ids=lambda given: repr(given)[:40] if isinstance(given, lm.Expr) else "",
)
def test_the_vocabulary_means_what_numpy_means(term, expected):
    found = value(term)
    assert np.shape(found) == np.shape(expected)
    assert [float(numbers.ball(entry)) for entry in flat(found)] == pytest.approx(np.ravel(expected), 1e-10, 1e-11)


@pytest.mark.parametrize(
    "term",
    [
        *(1 / c, lm.log(c), lm.sqrt(c - 1), c**-1, x[n], x[m - n], lm.inv(A @ A.T), lm.sqrtm(-S)),
        *(lm.eigenvalues(lm.circulant(x)), lm.Max(1, 0, lambda i: i), lm.cases((c > 0, 1)), 0 * (1 / c)),
        *(lm.grad(lm.relu(c), c), lm.grad(lm.log(c - 1), c), lm.grad(lm.cases((c > 0, c), otherwise=0), c)),
    ],
    ids=repr,
)
def test_no_value(term):
    assert isinstance(value(term), NoValue)


@pytest.mark.parametrize(
    ("claim", "truth"),
    [
        ((c != 0) & (1 / c > 0), False),
        ((1 / c > 0) & (c != 0), False),
        ((1 / c > 0) | (c == 0), True),
        (lm.cases((c == 0, 1), otherwise=1 / c) == 1, True),
        (lm.forall(0, n, lambda i: x[i] > 0), False),
        (lm.sqrt(2) * lm.sqrt(3) == lm.sqrt(6), True),
        (lm.total(lm.eigenvalues(S)) == lm.trace(S), True),
        (lm.sqrtm(A @ A.T @ A @ A.T) == A @ A.T, True),
        (lm.exp(Fraction(1, 10**60)) > 1, True),
        (lm.grad(lm.norm(c * x) ** 2, c) == 0, True),
        (lm.grad(lm.det(c * S), c) == 0, True),
        (lm.grad(c ** y[0], y) == 0, True),
        (lm.grad(lm.singular_values(lm.diag([y[0], c]))[0], y) == [1, 0], True),
        (lm.grad(lm.Sum(1, n - 3, lambda i: (x / c)[i]), x) == 0, True),
        (lm.Sum(1, n - 3, lambda i: lm.zeros(n - 3)) == 0, True),
        (lm.forall(y, lm.norm(A @ y) ** 2 >= y @ y), True),
        (lm.exists(y, (y[0] ** 3 == y[0] + 1) & (y[1] ** 2 == 2) & (y[1] < 0)), True),
        (lm.forall(y, lm.norm(A @ y) ** 2 >= 3 * y @ y), False),
        (lm.gain(lm.relu(lm.constant([[1, -1]]) @ lm.relu(y)), y) == 1, True),
        (lm.lipschitz(lm.relu(lm.constant([[1, -1]]) @ lm.relu(y)), y) == lm.sqrt(2), True),
    ],
    ids=repr,
)
def test_truth(claim, truth):
    assert value(claim) is truth


@pytest.mark.parametrize(
    "claim",
    [
        lm.exp(1) * lm.exp(1) == lm.exp(2),
        lm.rank(lm.outer(lm.exp(x), lm.exp(x))) == 1,
        lm.cases((lm.log(lm.exp(1)) > 1, 0), otherwise=1) == 1,
        lm.lipschitz(lm.mask(y), y) == 0,
        lm.lipschitz(lm.recurrence(y, 1, lambda previous, t: lm.mask(previous))[1], y) == 0,
        lm.grad(lm.linear_maps(lm.relu(c * y), y), c) == 0,
        lm.forall(y, y[0] / y[0] == 1),
        lm.forall(y, lm.recurrence(y @ y + 1, 3, lambda previous, t: previous - 1 + 0 / previous)[3] == y @ y - 2),
    ],
    ids=repr,
)
def test_what_cannot_be_known_stays_undecided(claim):
    assert isinstance(value(claim), Undecided)


@pytest.mark.parametrize(
    "term",
    [
        lm.entries(
            7, 7, lambda i, j: lm.cases((i % 3 == j % 2, x[i % n] / (j + 1)), (i > j, S[0, j % 3]), otherwise=i)
        ),
        lm.entries(9, lambda i: lm.Sum(2, i, lambda j: lm.relu(x)[j % 3] * abs(i - 2 * j))),
        lm.entries(8, lambda i: lm.cases((i < n, x[i]), otherwise=lm.det(i * S))),
        lm.Sum(0, 9, lambda i: lm.total(lm.entries(i, lambda j: j * x[0]))),
        lm.kron(S, A),
    ],
)
def test_columns_agree_with_one_entry_at_a_time(term, monkeypatch):
    together = write(value(term))
    monkeypatch.setattr(columns, "SHORTEST", 10**9)
    assert write(value(term)) == together


@pytest.mark.parametrize("term", [lm.zeros(10**6, 10**6), lm.Sum(1, 10**12, lambda i: c), 2**2 ** (20 * n)], ids=repr)
def test_limits(term):
    with pytest.raises(LimitError, match="past the limit"):
        value(term)


def test_a_condition_keeps_the_outer_index_of_its_range():
    kinked = lm.Sum(0, n - 1, lambda i: lm.Sum(0, i, lambda j: lm.Max(0, 1, lambda t: t * (c + 2 - j))))
    assert value(lm.off_kinks(kinked)) is False
    halving = lm.Sum(0, n - 1, lambda i: lm.Sum(0, i, lambda j: lm.recurrence(c + 2 - j, 2, lambda p, t: 1 / p)[2]))
    assert missing_hypothesis(statement(halving > 0), POINT) is not None


def test_shapes_under_a_range_that_depends_on_the_values():
    assert judge(statement(lm.Sum(0, lm.rank(A), lambda i: lm.total(x[:i])) == 0), POINT).outcome == "holds"


def test_the_sizes_of_a_witness_are_integers():
    claim = statement(lm.ones(n * n - n) == 1, lm.zeros(n * n - n) == 0)
    forged = {"statement": claim.digest, "point": {"sizes": {"n": 1.0}, "values": {}}}
    with pytest.raises(lm.SpecError, match="must be integers"):
        certified(claim, forged)


def test_an_algebraic_witness_survives_json():
    claim = statement(c > 0, c * c == 2)
    point = Point({}, {"c": read({"poly": ["-2", "0", "1"], "interval": ["-2", "0"]})})
    assert judge(claim, Point.from_json(json.loads(json.dumps(point.to_json())))).outcome == "refuted"


def test_a_law_must_be_of_its_family():
    z = lm.RandomVector("z", 1, lm.any_symmetric())
    lopsided = {"sizes": {}, "values": {}, "laws": {"z": {"points": [[1], [-1]], "weights": ["1/3", "2/3"]}}}
    with pytest.raises(lm.SpecError, match="must be symmetric"):
        judge(statement(lm.expectation(z) == 0), Point.from_json(lopsided))


def expands(claim):
    try:
        check(goal_of(claim, claim.then, {"n": 2, "m": 2}), {"rule": "expand", "basis": True, "z3": 50_000})
    except Rejected:
        return False
    return True


z, w = lm.RandomVector("z", n, lm.any_symmetric()), lm.RandomVector("w", n, lm.any_law())


@pytest.mark.parametrize(
    ("true", "false", "given"),
    [
        (B @ S == lm.eye(n), B.T @ S == lm.eye(n), [S @ B == lm.eye(n)]),
        (lm.relu(x) - lm.relu(-x) == x, lm.mask(x) + lm.mask(-x) == 1, []),
        (lm.sqrt(c * c) == abs(c), lm.sqrt(c * c) == c, []),
        (lm.expectation(z) == 0, lm.expectation(w) == 0, []),
        (lm.expectation(z[0] * w[0]) == 0, lm.expectation(w[0] ** 2) == lm.expectation(w[0]) ** 2, []),
        (lm.trace(S) >= lm.lambda_max(S), lm.trace(S) > lm.lambda_max(S), [lm.psd(S)]),
        (c * lm.cases((c != 0, 1 / c), otherwise=0) <= 1, c * lm.cases((c != 0, 1 / c), otherwise=0) == 1, []),
        (x[0] * c == 1, c == 1, [c == 1 / x[0]]),
    ],
    ids=repr,
)
def test_expansion_tells_a_truth_from_its_near_miss(true, false, given):
    assert expands(statement(true, *given))
    assert not expands(statement(false, *given))


def test_a_recurrence_that_squares_goes_on_in_balls_and_is_stopped_if_they_cannot_decide():
    def squared(times):
        return lm.recurrence(3, times, lambda previous, t: previous * previous)[times]

    assert value(squared(4)) == 3**16
    assert value(squared(60) > 10**100) is True
    with pytest.raises(LimitError, match="bits"):
        value(squared(60) + 1 > squared(60))
