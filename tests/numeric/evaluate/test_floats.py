"""What a search relies on in the float evaluator: slack, tolerance, overflow and limits."""

import subprocess
import sys

import numpy as np
import pytest

import lemmata as lm
from lemmata.language.core.errors import LimitError
from lemmata.language.vocabulary.signals import conv_matrix
from lemmata.numeric.evaluate import backend
from lemmata.numeric.evaluate.floats import Batch, Status, supports

n = lm.Size("n")
a, b, x, A, B = lm.Real("a"), lm.Real("b"), lm.Vector("x", n), lm.Matrix("A", n, n), lm.Matrix("B", n, n)


def batch(size=4, samples=50, scale=1.0):
    rng = np.random.default_rng(0)
    shapes = {"a": (), "b": (), "x": (size,), "A": (size, size), "B": (size, size)}
    return Batch({"n": size}, {name: scale * rng.normal(size=(samples, *shape)) for name, shape in shapes.items()})


def scalars(on="numpy", **values):
    return Batch({}, {name: np.array(value, dtype=float) for name, value in values.items()}, backend=backend.get(on))


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
@pytest.mark.parametrize(
    "zero",
    [
        (A + B) @ (A - B) - A @ A + B @ B + A @ B - B @ A,
        lm.norm((A @ B) @ x - A @ (B @ x)) ** 2,
        lm.trace(A @ B - B @ A),
        lm.Sum(0, n - 1, lambda i: x[i] - lm.total(x) / n),
        lm.entries(n, lambda i: (x[i] + a) * b - x[i] * b - a * b),
        lm.det(lm.outer(x, A @ x) + lm.outer(B @ x, x)),
        lm.sin(x + a) - lm.sin(x) * lm.cos(a) - lm.cos(x) * lm.sin(a),
        lm.sin(n * lm.pi) + lm.cos(lm.pi / 2),
    ],
    ids=repr,
)
def test_rounding_breaks_no_identity_at_any_scale(zero, scale):
    assert (batch(scale=scale).truth((zero == 0).node) == 1).all()


@pytest.mark.parametrize("scale", [1e-8, 1])
@pytest.mark.parametrize(
    "false",
    [
        A @ B == B @ A,
        x == x * 1.000001,
        a * b == 0,
        2 ** (a - a) == 2,
        lm.matrix_power(A, 9) == lm.matrix_power(A.T, 9),
        lm.recurrence(x, 80, lambda previous, t: previous - 2 * previous)[80] == 2 * x,
        lm.det(A) == 0,
        lm.symmetric(A),
        lm.sin(2 * x) == lm.sin(x),
    ],
    ids=repr,
)
def test_tolerance_hides_no_false_equation(false, scale):
    assert (batch(scale=scale).truth(false.node) == 0).all()


def test_tolerance_does_not_grow_along_a_chain_of_products():
    chain = A
    for _ in range(60):
        chain = chain @ A
    assert batch().truth((chain == 1.001 * chain).node).max() == 0


def test_slack_is_relative_and_follows_the_connectives():
    at = scalars(a=[1, 300], b=[3, 100])
    assert at.slack((a <= b).node).tolist() == [0.5, -0.5]
    assert at.slack((a == b).node).tolist() == [-0.5, -0.5]
    assert at.slack((~(a <= b)).node).tolist() == [-0.5, 0.5]
    assert at.slack(((a <= b) & (b <= a)).node).tolist() == [-0.5, -0.5]
    assert at.slack(((a <= b) | (b <= a)).node).tolist() == [0.5, 0.5]
    assert at.slack(lm.forall(0, 3, lambda i: lm.implies(i < 1, a <= b)).node).tolist() == [0.5, -0.5]


def test_slack_against_zero_still_shows_the_way():
    assert (np.diff(scalars(a=[-9, -1, -0.1, 0, 0.1, 1, 9]).slack((a >= 0).node)) > 0).all()


def test_a_singular_gram_matrix_is_psd_and_not_pd():
    gram, at = lm.outer(x, x), batch()
    assert at.truth(lm.psd(gram).node).all() and not at.truth(lm.pd(gram).node).any()
    assert np.isfinite(at.value(lm.sqrtm(gram).node)).all() and np.isnan(at.value(lm.inv(gram).node)).all()
    assert (at.value(lm.rank(gram).node) == 1).all()


huge, mixing = lm.exp(a), lm.constant([[2, 1], [1, 2]])
shrunk = huge / 10**300 / 10**300  # about 1e-166 at a = 1000, where floats make it infinite


@pytest.mark.parametrize(
    "term",
    [
        huge,
        huge == 2 * huge,
        lm.sigma_max(huge * mixing),
        lm.inv(huge * mixing),
        lm.expm(huge * mixing),
        lm.psd(huge * mixing),
        # Floats would lose the overflow on the way, and find most of these true at a = 1000. All are false there.
        1 / huge <= 0,
        huge**-1 <= 0,
        lm.exp(-shrunk) <= 0.5,
        lm.sin(shrunk) >= 0.5,
        lm.mask(shrunk - 1) == 1,
        lm.sign(shrunk - 1) == 1,
        lm.Max(0, 1, lambda i: lm.cases((i == 0, -shrunk), otherwise=-1)) == -1,
        lm.cases((shrunk > 1, 1), otherwise=0) == 1,
        lm.psd(lm.exp(a / 2) * lm.eye(2) - lm.exp(a / 2) * mixing),
        lm.rank(lm.exp(a / 2) * lm.eye(2) + mixing) == 0,
        lm.forall(0, 2, lambda i: 1 / huge**i <= 1 - lm.mask(i)),
        lm.recurrence(a, 9, lambda v, t: v**2)[9] ** -1 <= 0,
    ],
    ids=repr,
)
def test_an_overflow_is_reported_and_spoils_no_other_sample(term, on):
    at = scalars(on, a=[1, 1000])
    first, second = at.backend.to_numpy(at.value(term.node))
    assert np.isfinite(first).all() and np.isnan(second).all()
    assert at.status(term.node).tolist() == [Status.EVALUATED, Status.OVERFLOW]


def test_sine_and_cosine(on):
    at = scalars(on, a=[0, np.pi / 6, -np.pi / 2])
    np.testing.assert_allclose(at.value(lm.sin(a).node), [0, 0.5, -1], atol=1e-15)
    np.testing.assert_allclose(at.value(lm.cos(2 * a).node), [1, 0.5, -1], atol=1e-15)


def test_no_value_undecided_and_overflow_are_told_apart(on):
    beyond = lm.cases((lm.forall(b, b * b >= a), 1), otherwise=0)
    term = lm.cases((a == 3, beyond), otherwise=lm.relu(lm.exp(a) / (a - 2)))
    at, expected = scalars(on, a=[1, 2, 3, 1000]), list(Status)[:4]
    for each in (term, term > 0, ~(term > 0), (term > 0) & (a > 0), lm.exists(0, 1, lambda i: term > i + 9)):
        assert at.status(each.node).tolist() == expected, each
    for decided in ((term > 0) | (a > 0), lm.forall(0, 1, lambda i: lm.cases((i == 0, term), otherwise=-1) > 0)):
        assert at.status(decided.node).tolist() == [Status.EVALUATED] * 4, decided


def test_rounding_breaks_no_tie_between_sizes():
    assert Batch({"n": 49}, {}).truth(((1 / n * n >= 1) & (lm.ones(1 / n * n)[0] == 1)).node) == 1


def test_a_sum_of_five_thousand_terms_needs_no_recursion():
    total = sum(lm.Sum(0, 1, lambda i, k=k: a * k + i) if k % 50 == 0 else 2 * a * k + 1 for k in range(5000))
    assert scalars(a=[1]).value(total.node) == 5000**2


@pytest.mark.parametrize(
    "array",
    [
        lm.eye(n * n),
        lm.entries(n * n, n * n, lambda i, j: a),
        lm.Sum(1, n**4, lambda i: a),
        lm.Sum(1, 2**2**n, lambda i: a),
        lm.outer(a * lm.ones(n * n), lm.ones(n * n)),
    ],
    ids=repr,
)
def test_what_is_huge_is_refused_before_it_is_made(array):
    with pytest.raises(LimitError, match="limit"):
        Batch({"n": 1000}, {"a": np.ones(2)}).value(array.node)


def test_a_layer_too_large_to_write_out_is_still_applied():
    taps, signal = lm.Array("taps", 1, 1, 2), np.arange(100_000.0)
    at = Batch({"n": len(signal)}, {"taps": np.array([[[[1.0, 10.0]]]]), "x": signal[None]})
    layer = lm.named("E", conv_matrix(taps, lm.eye(n)))
    assert (at.value((layer @ x).node) == signal + 10 * np.roll(signal, 1)).all()
    assert (at.value((layer.T @ x).node) == signal + 10 * np.roll(signal, -1)).all()


def test_a_gaussian_mean_is_supported_if_it_converges():
    z = lm.RandomVector("z", n, lm.gaussian(A @ A.T))
    moment = lm.expectation((z @ z) ** 2) == lm.trace(A @ A.T) ** 2 + 2 * lm.norm(A @ A.T) ** 2
    assert supports(moment.node) and batch().truth(moment.node).all()
    assert supports(lm.expectation(lm.relu(z)).node) and not supports(lm.expectation(1 / (z @ z)).node)


g = lm.RandomVector("g", 1, lm.gaussian(lm.eye(1)))[0]


@pytest.mark.parametrize(
    "body",
    [g * lm.exp(g**2), lm.cases((g == 0, 0), otherwise=1 / g), g**-3, g * 2 ** (g * g), g * (g * g) ** a],
    ids=repr,
)
def test_a_gaussian_mean_that_may_diverge_is_undecided(body):
    at, claim = scalars(a=[-2, -1]), (lm.expectation(body) == 0).node
    expected = Status.DIVERGENT if supports(claim) else Status.UNDECIDED
    assert np.isnan(at.truth(claim)).all() and (at.status(claim) == expected).all()


def test_a_missing_torch_is_named():
    script = "import sys; sys.modules['torch'] = None; from lemmata.numeric.evaluate.backend import get; get('torch')"
    assert (
        "pip install '.[torch]'"
        in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


def test_a_missing_gpu_is_named():
    with pytest.raises(backend.BackendError, match="needs the torch backend"):
        backend.get("numpy", "cuda")
    if pytest.importorskip("torch").cuda.is_available():
        pytest.skip("there is a GPU")
    with pytest.raises(backend.BackendError, match="no CUDA GPU"):
        backend.get("torch", "cuda")
