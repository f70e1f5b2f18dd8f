"""sigmoid, softplus, tanh, mean, logsumexp and logdet, through each engine and each report."""

import numpy as np
import pytest
from scipy import special

import lemmata as lm
from lemmata.language.printing.latex import latex
from lemmata.numeric.evaluate import backend
from lemmata.numeric.evaluate.floats import Batch
from lemmata.report.mathml import mathml
from lemmata.report.script import script

n = lm.Size("n")
s, x, A = lm.Real("s"), lm.Vector("x", n), lm.Matrix("A", n, n)
WIDE = np.array([-1000, -700, -40, -1e-12, 0, 1e-12, 1, 40, 1000.0])


@pytest.fixture(params=["numpy", "torch"])
def floats(request):
    pytest.importorskip(request.param)
    on = backend.get(request.param)

    def value(term, **point):
        [array] = point.values()
        batch = Batch({"n": len(array)}, dict.fromkeys(point, array[None]), backend=on)
        return on.to_numpy(batch.value(term.node))[0]

    return value


@pytest.mark.parametrize(
    ("function", "value", "slope"),
    [
        (lm.sigmoid, special.expit(WIDE), special.expit(WIDE) * special.expit(-WIDE)),
        (lm.softplus, np.logaddexp(0, WIDE), special.expit(WIDE)),
        (lm.tanh, np.tanh(WIDE), 4 * special.expit(2 * WIDE) * special.expit(-2 * WIDE)),
        (lm.logsumexp, special.logsumexp(WIDE), special.softmax(WIDE)),
        (lm.mean, WIDE.mean(), 1 / len(WIDE)),
    ],
)
def test_floats_neither_overflow_nor_lose_digits(floats, function, value, slope):
    np.testing.assert_allclose(floats(function(x), x=WIDE), value, rtol=1e-13)
    np.testing.assert_allclose(floats(lm.grad(lm.total(function(x)), x), x=WIDE), slope, rtol=1e-13, atol=1e-15)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_logdet_of_a_matrix_whose_determinant_is_no_float(floats, scale):
    matrix = scale * (np.eye(120) + np.triu(np.ones((120, 120)), 1) / 120)
    assert floats(lm.logdet(A), A=matrix) == pytest.approx(120 * np.log(scale))
    np.testing.assert_allclose(floats(lm.grad(lm.logdet(A), A), A=matrix) @ matrix.T, np.eye(120), atol=1e-9)


def test_logsumexp_of_a_matrix_and_of_its_rows(floats):
    matrix = WIDE.reshape(3, 3)
    for axis in (None, 0, 1):
        np.testing.assert_allclose(floats(lm.logsumexp(A, axis), A=matrix), special.logsumexp(matrix, axis))
    np.testing.assert_allclose(floats(lm.grad(lm.logsumexp(A), A), A=matrix), special.softmax(matrix), atol=1e-15)


@pytest.mark.parametrize("matrix", [[[1, 2], [2, 4]], [[0, 1], [1, 0]]])
def test_logdet_has_no_value_unless_the_determinant_is_positive(floats, matrix):
    assert np.isnan(floats(lm.logdet(A), A=np.array(matrix, float)))
    for term in (lm.logdet(A), lm.grad(lm.logdet(A), A)):
        assert lm.check_at(lm.Theorem("t", then=term <= 100), A=matrix).verdict == "undefined"


@pytest.mark.parametrize(
    "term",
    [lm.sigmoid(A), lm.softplus(A), lm.tanh(A), lm.mean(A, 0), lm.logsumexp(A), lm.logsumexp(A, 1), lm.logdet(A)],
    ids=repr,
)
def test_the_kernel_and_a_script_agree_with_floats_and_with_finite_differences(term, capsys):
    point, step, total = np.array([[2, 0.5], [-1, 1.5]]), np.array([[0, 1e-6], [0, 0]]), lm.total(term)
    here, up, down = Batch({"n": 2}, {"A": np.array([point, point + step, point - step])}).value(total.node)
    near = (abs(total - round(here, 6)) < 1e-5) & (abs(lm.grad(total, A)[0, 1] - round((up - down) / 2e-6, 6)) < 1e-5)
    result = lm.check_at(lm.Theorem("t", then=~near), A=point.tolist())
    assert result.verdict == "refuted"
    exec(script(result), {})
    assert "The claim is false" in capsys.readouterr().out


@pytest.mark.parametrize(
    "strict", [lm.softplus(s) > s, lm.softplus(s) > 0, lm.sigmoid(s) < 1, abs(lm.tanh(s)) < 1], ids=repr
)
def test_a_tie_in_floats_casts_no_doubt_on_a_strict_bound(strict):
    assert lm.check(lm.Theorem("t", then=strict), engine="numeric", diagnose=False).verdict == "tested"


@pytest.mark.parametrize(
    ("term", "text", "typeset"),
    [
        (lm.sigmoid(s), "sigmoid(s)", r"\operatorname{sigmoid}(s)"),
        (lm.softplus(x), "softplus(x)", r"\operatorname{softplus}(x)"),
        (lm.tanh(s) ** 2, "tanh(s)**2", r"\tanh(s)^{2}"),
        (lm.tanh(A), "tanh(A)", r"\tanh^{\circ}(A)"),
        (
            lm.mean(x) + lm.logsumexp(x),
            "mean(x) + logsumexp(x)",
            r"\operatorname{mean}(x) + \operatorname{logsumexp}(x)",
        ),
        (lm.logdet(A) ** 2, "logdet(A)**2", r"(\log\det(A))^{2}"),
    ],
)
def test_each_prints_under_its_name(term, text, typeset):
    assert (repr(term), latex(term.node)) == (text, typeset)
    assert "\\" not in mathml(typeset).partition("<annotation")[0]


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        (lm.tanh(s) == 2 * lm.sigmoid(s) - 1, "2*s"),
        (lm.softplus(s) + lm.sigmoid(-s) == 1, "by `sigmoid(s)`"),
        (lm.mean(x) == x @ lm.ones(n), "by `total(x)`"),
    ],
    ids=repr,
)
def test_a_slip_is_repaired(slip, mended):
    assert any(mended in repair.text for repair in lm.check(lm.Theorem("t", then=slip)).repairs)
