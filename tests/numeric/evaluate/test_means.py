"""Means in floats: beside the kernel where it can add them up, and beside closed forms where they are integrals."""

import math

import numpy as np
import pytest
from scipy.stats import binom, norm

import lemmata as lm
from lemmata import expectation as E
from lemmata import probability as P
from lemmata.language.core.errors import LimitError
from lemmata.numeric.evaluate import backend
from lemmata.numeric.evaluate.floats import Batch, Status
from lemmata.numeric.evaluate.symmetry import exchangeable
from lemmata.numeric.sample.layout import to_floats
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.point import Point

m, n, t = lm.Size("m"), lm.Size("n"), lm.Real("t")
w, p, S = lm.Vector("w", m), lm.Vector("p", m), lm.Matrix("S", n, n)
X, V, R = lm.RandomReal("X"), lm.RandomVector("V", n), lm.RandomMatrix("R", n, n)
xs, vs, i = lm.samples(X, m), lm.samples(V, m), lm.RandomIndex("i", m, p)
G, signs = lm.RandomMatrix("G", m, m, lm.gaussian(1)), lm.RandomVector("signs", m, lm.rademacher())
g, h = (lm.RandomReal(name, lm.gaussian(1)) for name in "gh")
u, v = (lm.RandomReal(name, lm.uniform(0, 1)) for name in "uv")
e, z = lm.RandomReal("e", lm.exponential(1)), lm.RandomVector("z", 2, lm.gaussian(1))
POINT = {
    "sizes": {"m": 3, "n": 2},
    "values": {"t": 0.5, "w": [1, -2, 4], "p": [0.25, 0, 0.75], "S": [[2, 1], [1, 3]]},
    "laws": {
        "X": {"points": [0, 0.5, -3], "weights": [0.5, 0.375, 0.125]},
        "V": {"points": [[1, 2], [-1, 0]], "weights": [0.25, 0.75]},
        "R": {"points": [[[1, 2], [3, 4]], [[0, 1], [-1, 5]]], "weights": [0.25, 0.75]},
    },
}


@pytest.mark.parametrize(
    "mean",
    [
        P(X >= t),
        E(R @ R.T),
        lm.variance(lm.total(xs)),
        E((w @ xs) ** 3),
        P(lm.total(xs) / m >= t),
        E(lm.relu(w @ xs)),
        E(lm.norm(vs.T @ vs - S) ** 2),
        E(lm.Max(0, m - 1, lambda k: vs[k] @ S[0])),
        E(w[i] / p[i]),
        E(lm.Sum(0, m - 1, lambda k: w[lm.samples(i, m)[k]]) ** 2),
        E(abs(w @ signs)),
        E(G @ G.T @ G @ G.T),
        E(lm.norm(lm.samples(lm.RandomVector("y", n, lm.gaussian(S, 1)), m)) ** 4),
        E(lm.total(lm.samples(u, m)) ** 5 * e**3),
        lm.variance(E(X * lm.total(V) + X**2, given=X)),
        E(lm.RandomReal("b", lm.bernoulli(u)) * u),
    ],
    ids=repr,
)
def test_a_sum_of_outcomes_agrees_with_the_kernel(mean, on):
    values = {name: np.array([x] * 2, dtype=float) for name, x in POINT["values"].items()}
    laws = {name: tuple(np.array([x] * 2, dtype=float) for x in law.values()) for name, law in POINT["laws"].items()}
    found = Batch(POINT["sizes"], values, laws, backend.get(on)).value(mean.node)
    exact = to_floats(flat(Evaluator(Point.from_json(POINT))(mean.node)))
    np.testing.assert_allclose(np.ravel(backend.get(on).to_numpy(found)[-1]), exact, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("mean", "formula"),
    [
        (lm.normal_cdf(-9 * t), lambda t: norm.cdf(-9 * t)),
        (E(lm.relu(g - t)), lambda t: norm.pdf(t) - t * norm.sf(t)),
        (P(abs(g - t) < 0.001), lambda t: norm.cdf(t + 0.001) - norm.cdf(t - 0.001)),
        (P(lm.exp(g) >= t), lambda t: norm.sf(np.log(t))),
        (P(g >= 5 * t), lambda t: norm.sf(5 * t)),
        (E(lm.exp(t * e / 2)), lambda t: 1 / (1 - t / 2)),
        (E(lm.maximum(t * g, h)), lambda t: np.sqrt((1 + t**2) / math.tau)),
        (E(lm.Max(0, 1, lambda k: z[k] + t)), lambda t: t + math.pi**-0.5),
        (P(u + v <= t), lambda t: t**2 / 2),
        (P(z @ z >= t), lambda t: np.exp(-t / 2)),
        (E(lm.relu(g + t * lm.RandomReal("r", lm.rademacher()))), lambda t: norm.pdf(t) + t * (norm.cdf(t) - 0.5)),
    ],
    ids=lambda each: repr(each)[:40] * (not callable(each)),
)
def test_a_quadrature_finds_the_kinks_and_jumps(mean, formula, on):
    ts = np.array([0.13, 0.5, 0.97])
    found = Batch({}, {"t": ts}, backend=backend.get(on)).value(mean.node)
    np.testing.assert_allclose(backend.get(on).to_numpy(found), formula(ts), rtol=1e-8)


def test_a_quadrature_gives_no_answer_where_it_is_coarse_or_may_diverge():
    batch = Batch({}, {"t": np.array([0.5, 200.0])})
    for mean, status in ((E(lm.cos(t * g) ** 2), Status.UNDECIDED), (P(g > t), Status.UNDECIDED)):
        assert batch.status(mean.node).tolist() == [Status.EVALUATED, status]
    assert Batch({}, {"t": np.array([0.5, 1])}).status(E(lm.exp(t * e)).node).tolist() == [0, Status.DIVERGENT]


def test_a_long_sample_is_added_up_if_its_order_does_not_matter():
    law = np.array([[0.0, 1.0]]), np.array([[0.9, 0.1]])
    batch = Batch({"m": 500}, {"t": np.array([0.1, 0.6]), "w": np.ones((1, 500))}, {"X": law})
    np.testing.assert_allclose(batch.value(P(lm.total(xs) / m >= t).node), binom.sf([49, 299], 500, 0.1), rtol=1e-9)
    with pytest.raises(LimitError, match="too many outcomes"):
        batch.value(P(w @ xs >= t).node)


def pairs(term):
    return lm.Sum(0, m - 1, lambda j: lm.Sum(0, m - 1, lambda k: term(j, k)))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (lm.norm(xs - lm.total(xs) / m), True),
        (lm.ones(m) @ lm.exp(xs), True),
        (pairs(lambda j, k: lm.cases((j == k, 0), otherwise=xs[j] * xs[k] ** 2)), True),
        (lm.sigma_max(vs.T @ vs), True),
        (xs, False),
        (xs[0], False),
        (w @ xs, False),
        (lm.total(w * xs), False),
        (lm.Sum(1, m - 1, lambda k: xs[k]), False),
        (lm.Sum(0, m - 1, lambda k: k * xs[k]), False),
        (lm.Sum(0, m - 1, lambda k: xs[k] * xs[m - 1 - k]), False),
        (pairs(lambda j, k: lm.cases((j < k, 0), otherwise=xs[j] * xs[k] ** 2)), False),
        (vs @ vs.T, False),
    ],
    ids=repr,
)
def test_whether_the_order_of_a_sample_matters(body, expected):
    assert exchangeable(E(body).node) is expected
