"""Scripts for claims about probability: they compute the kernel's means, and confirm the usual slips."""

import contextlib
import io
import re

import numpy as np
import pytest

import lemmata as lm
from lemmata.report.script import NoScriptError, script
from lemmata.report.values import approximate

E, P = lm.expectation, lm.probability
n, m = lm.sizes("n m")
c, t, theta, A = lm.Real("c"), lm.Real("t"), lm.Vector("theta", n), lm.Matrix("A", n, n)
g, h = (lm.RandomReal(name, lm.gaussian(1)) for name in "gh")
X, Y = (lm.RandomReal(name, lm.exponential(2)) for name in "XY")
u, Z, M = lm.RandomReal("u", lm.uniform(-1, 1)), lm.RandomReal("Z"), lm.RandomMatrix("M", n, n)
pair, noise = lm.RandomVector("pair", n, lm.gaussian(A, theta)), lm.RandomVector("noise", n)
many, G = lm.RandomVector("many", 5, lm.gaussian(c)), lm.RandomMatrix("G", n, m, lm.gaussian(1))
i, j = lm.RandomIndex("i", n), lm.RandomIndex("j", n, lm.softmax(theta))
x, f, fs = lm.Vector("x", n), lm.Function("f", n), lm.Function("fs", n, count=n)
POINT = {
    "n": 2, "m": 3, "c": 2, "t": "1/2", "theta": [1, -1], "x": [1, 2], "A": [[2, 1], [1, 3]],
    "Z": {"points": [-1, 1], "weights": ["1/2", "1/2"]},
    "M": {"points": [[[1, 2], [3, 4]], [[0, 1], [1, 0]]], "weights": ["1/4", "3/4"]},
    "noise": {"points": [[1, 0], [-1, 0]], "weights": ["1/2", "1/2"]},
    "f": lm.function(x, x @ x / 2),
    "fs": [lm.function(x, x @ x / 2), lm.function(x, (x[0] - 1) ** 2 / 2)],
}  # fmt: skip


def refuted(then, given=(), **changes):
    theorem = lm.Theorem("t", given=given, then=then)
    names = {leaf.name for leaf in theorem.cases[0].statement.leaves}
    result = lm.check_at(theorem, **{name: value for name, value in (POINT | changes).items() if name in names})
    assert result.verdict == "refuted", result.scope
    return result


def run(result):
    source, namespace = script(result), {}
    assert set(re.findall(r"(?m)^\s*(?:import|from) (\w+)", source)) <= {"itertools", "mpmath", "random", "sympy"}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(source, namespace)
    assert printed.getvalue().endswith("The claim is false at this point.\n")
    return namespace, printed.getvalue()


def sigmoid(y):
    return 1 / (1 + lm.exp(-y))


EXACT = [
    E(M @ M) + E(lm.samples(M, 2)[0] @ lm.samples(M, 2)[1]) * lm.variance(lm.total(lm.samples(Z, m))),
    E(lm.samples(noise, m).T @ lm.samples(noise, m)) + E(A[j] @ A[i]) + E(1 / (1 - lm.RandomIndex("k", 2, [1, 0]))),
    E(lm.RandomMatrix("signs", n, m, lm.rademacher())[1] ** 2 + lm.RandomVector("bits", m, lm.bernoulli(t))),
    E((g * Z + X * u + lm.total(many)) ** 4) + lm.normal_cdf(c),
    lm.variance(E((g + h) ** 2 * X, given=g)) + E(lm.det(G @ G.T)),
    E(lm.total(lm.samples(pair, m)) ** 2) + E(pair @ pair * E(pair[0] * u**2)),
    E(f(x + pair)) + E(fs[i].grad(pair))[0],
]
BY_QUADRATURE = [
    E(lm.relu(g)) + P(g >= t) + E(abs(u - t)) + E(lm.minimum(X, 1)) + E(lm.mask(lm.relu(g))),
    P(g > 10),
    E(lm.maximum(g, h)) + P(X + Y > t) + P(lm.relu(g) <= 0),
    E(lm.relu(pair[0]) * lm.relu(pair[1])),
    E(many[0] * sigmoid(lm.total(many) + 1)) + P(abs(lm.total(many)) > 1) + E(lm.relu(many)),
    E(lm.log(1 + lm.exp(g + i + h))) + E(lm.sqrt(X) * lm.sin(u + 1)) + P(sigmoid(g) > 0.7),
    P((g - 1) ** 2 >= c) + P(g * g + h * h > c) + E(lm.exp(lm.total(lm.samples(X, m)))),
    E(sigmoid(X - u)) + E(g, given=(g > 0) & (g < 1)) + P(lm.total(lm.samples(u, 3)) > 1),
    lm.grad(E(lm.relu(c * g + 1) ** 2), c),
]


@pytest.mark.parametrize("term", EXACT + BY_QUADRATURE, ids=range(len(EXACT + BY_QUADRATURE)))
def test_a_script_computes_the_mean_that_the_kernel_does(term):
    result = refuted(term == 12345)
    namespace, printed = run(result)
    assert ("quadrature" in printed) == any(term is each for each in BY_QUADRATURE)
    expected = [float(approximate(each)) for each in np.ravel(result.violation.left).tolist()]
    tolerance = 1e-3 if "X - u" in repr(term) else 1e-5
    assert [*map(float, namespace["flat"](namespace["left"]))] == pytest.approx(expected, rel=tolerance, abs=0)


def slips():
    batch = lm.samples(i, m)
    gradient = lm.Sum(0, m - 1, lambda k: fs[batch[k]].grad(x)) / m
    spread = lm.total(lm.variance(fs[i].grad(x)))
    yield "minibatch", lm.total(lm.variance(gradient)) == spread / m**2, []
    descent = E(f(x - t * (f.grad(x) + noise))) <= f(x) - t * (1 - t / 2) * lm.norm(f.grad(x)) ** 2
    yield "sgd", descent, [lm.smooth(f, 1), E(noise) == 0]
    yield "chebyshev", P(abs(Z - E(Z)) >= t) <= lm.variance(Z) * t**2, [t > 0]
    average = lm.total(lm.samples(Z, m)) / m
    yield "hoeffding", P(average - E(Z) >= t) <= lm.exp(-4 * m * t**2), [lm.surely(abs(Z) <= 1), t > 0]
    yield "tail", P(g >= t) <= lm.exp(-(t**2) / 2) / 4, [t > 0, lm.surely(abs(u) <= 1)]
    p, q = lm.gaussian(A, theta), lm.gaussian(lm.eye(n))
    by_the_mean = E(lm.log(lm.density(p, pair)) - lm.log(lm.density(q, pair)))
    slip = lm.log(1 / lm.det(A) - n + lm.trace(A) + theta @ theta) / 2
    yield "kl", lm.kl(p, q) == slip, [lm.pd(A)]
    yield "kl as a mean", by_the_mean == slip, [lm.pd(A)]
    eps, beta = lm.RandomVector("eps", m, lm.gaussian(1)), t / 2
    chain = lm.recurrence(c, m, lambda before, k: lm.sqrt(1 - beta) * before + lm.sqrt(beta) * eps[k - 1])
    yield "diffusion", lm.variance(chain[m]) == lm.sqrt(1 - (1 - beta) ** m), [t > 0, t < 1]
    cdf = lm.normal_cdf(c / t)
    yield "improvement", E(lm.relu(c + t * g)) == c * cdf + t * cdf, [t > 0]
    error = lm.RandomVector("error", n, lm.gaussian(c))
    estimate = lm.inv(A.T @ A) @ A.T @ (A @ theta + error)
    yield "least squares", lm.covariance(estimate) == c * A.T @ A, [c > 0, lm.invertible(A)]
    score = lm.grad(lm.log(lm.softmax(theta)[j]), theta)
    yield "score", lm.grad(E(x[j]), theta) == E(x[j] * score) + c * lm.softmax(theta), []
    yield "wishart", E(G @ G.T @ G @ G.T) == m * (m + n) * lm.eye(n), []


@pytest.mark.parametrize(("then", "given"), [pytest.param(*claim, id=name) for name, *claim in slips()])
def test_a_slip_has_a_script(then, given):
    _, printed = run(refuted(then, given))
    assert printed.count("holds:") >= len(given)
    assert "NOT" not in printed


def test_a_table_may_stand_under_a_mean():
    table = {"points": [[1, 2], [0, 2], [2, 2]], "values": [0, 0.5, 0.5], "gradients": [[0, 0], [-1, 0], [1, 0]]}
    run(refuted(E(f(x + noise)) <= f(x), [lm.convex(f)], f=table | {"lower": 0}))


def test_the_error_of_quadrature_does_not_show_a_true_equality_false():
    source = script(refuted(E(sigmoid(g + c)) == 0.5)).replace("c = sp.S(2)", "c = sp.S(0)")
    with pytest.raises(AssertionError), contextlib.redirect_stdout(io.StringIO()):
        exec(source, {})


def test_a_conditional_mean_with_a_kink_has_no_script():
    with pytest.raises(NoScriptError, match="cannot evaluate expectation"):
        script(refuted(lm.variance(E(lm.relu(g + h), given=g)) == 1))


def test_a_gap_that_quadrature_cannot_see_has_no_script():
    claim = lm.Theorem("far", then=lm.probability(lm.RandomReal("z", lm.gaussian(1)) > 20) == 0)
    result = lm.check(claim, diagnose=False)
    assert "≈2.75362e-89" in result.scope
    with pytest.raises(NoScriptError, match="too close"):
        script(result)
