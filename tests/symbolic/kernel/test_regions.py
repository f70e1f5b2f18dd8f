"""Linear regions, against z3's count of the sign patterns that are open."""

import itertools

import numpy as np
import pytest
import z3

import lemmata as lm
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.point import Point


def open_patterns(weights, biases):
    x, solver = z3.RealVector("x", weights.shape[1]), z3.Solver()
    sums = [z3.Sum([a * entry for a, entry in zip(row, x, strict=True)]) + b
            for row, b in zip(weights.tolist(), biases.tolist(), strict=True) if any(row)]  # fmt: skip
    patterns = itertools.product((1, -1), repeat=len(sums))
    return sum(solver.check(*[sign * s > 0 for sign, s in zip(p, sums, strict=True)]) == z3.sat for p in patterns)


@pytest.mark.parametrize("seed", range(24))
def test_parallel_repeated_and_concurrent_walls(seed):
    rng, width = np.random.default_rng(seed), 1 + seed % 4
    weights, biases = rng.integers(-1, 3, (6, width)), rng.integers(-1, 2, 6) * (seed % 3)
    x = lm.Vector("x", width)
    count = lm.linear_maps(lm.relu(weights @ x + biases), x)
    assert Evaluator(Point({}))(count.node) == open_patterns(weights, biases)
