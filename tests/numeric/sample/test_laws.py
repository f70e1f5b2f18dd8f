"""The sampler constructs laws that meet the hypotheses which papers state."""

import numpy as np
import pytest

import lemmata as lm
from lemmata import covariance, surely, variance
from lemmata import expectation as E
from lemmata.numeric.functions.search import example
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.sampler import Context, Sampler
from lemmata.symbolic.kernel.evaluate.judge import judge

n, a, b, s = lm.Size("n"), lm.Real("a"), lm.Real("b"), lm.Real("s")
X, V, R, W = (
    lm.RandomReal("X"),
    lm.RandomVector("V", n),
    lm.RandomMatrix("R", n, 2),
    lm.RandomReal("W", lm.any_symmetric()),
)
HYPOTHESES = {
    "bounded": [surely((a <= X) & (X <= b)), a < b],
    "bounded and centred": [surely(abs(X) <= b), E(X) == 0],
    "positive with a mean": [surely(X > 0), E(X) == 1],
    "mean and variance": [E(X) == a, variance(X) == s**2],
    "variance at most": [variance(X) <= s**2],
    "Bernstein's": [surely(abs(X) <= 3), E(X) == 0, variance(X) == 1],
    "two values": [surely((X == 0) | (X == 1))],
    "in a ball": [surely(lm.norm(V) <= b), b > 0, E(V) == 0],
    "on a sphere": [surely(lm.norm(V) == 1)],
    "white": [E(V) == 0, covariance(V) == s**2 * lm.eye(n)],
    "correlated": [covariance(V) == lm.eye(n) + lm.ones(n, n)],
    "power": [E(V) == 0, E(lm.norm(V) ** 2) == s**2],
    "unbiased matrix": [E(R) == lm.Matrix("M", n, 2), E(lm.norm(R) ** 2) <= 30],
    "symmetric": [E(W**2) == 3],
}


@pytest.mark.parametrize("name", HYPOTHESES)
def test_varied_laws_meet_them_exactly(name):
    statement = lm.Theorem("claim", given=HYPOTHESES[name], then=n >= 1).cases[0].statement
    assert example(statement) is not None
    context = Context(statement, (0, 0), 0, conclusion=False)
    sampler = Sampler(context, {"n": 3})
    builder, raw = (
        sampler.builder(context.analysis.constructions[0]),
        draws.small_integers(context.rng, 60, sampler.layout.width),
    )
    with np.errstate(all="ignore"):
        points = [sampler.point(builder.exact(row)) for row in raw[sampler.read(builder.build(raw)).met][:16]]
    met = [point for point in points if judge(statement, point, conclusion=False).met]
    assert len(met) >= max(len(points) - 2, 8)
    assert len({repr(point) for point in met if all(len(law.weights) > 1 for law in point.laws.values())}) >= 3


def test_a_family_of_functions_has_an_unbiased_gradient():
    m, x = lm.Size("m"), lm.Vector("x", n)
    f, fs, i = lm.Function("f", n), lm.Function("fs", n, count=m), lm.RandomIndex("i", m)
    given = [E(fs[i].grad(x)) == f.grad(x), surely(lm.norm(fs[i].grad(x)) <= b), lm.smooth(f, 1)]
    statement = lm.Theorem("claim", given=given, then=f(x) <= b).cases[0].statement
    assert judge(statement, example(statement, {"m": 3, "n": 2}), conclusion=False).met
