"""The normal form of a random term has its value, at points with zeros and empty sums among them."""

import random

import pytest

import lemmata as lm
from lemmata.language.core.construct import FALSE
from lemmata.language.core.errors import LimitError
from lemmata.symbolic.kernel.algebra.powers import written
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing, ball
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.rules.means import Normaliser, plain

n = lm.Size("n", min=0)
a, b, x, p = lm.Real("a"), lm.Real("b"), lm.Vector("x", n), lm.Vector("p", 2)
X, I = lm.RandomReal("X"), lm.RandomIndex("I", 2, p)
ARRAYS = [x, lm.samples(X, n), lm.RandomVector("r", n, lm.rademacher())]
CONTINUOUS = [lm.RandomReal("c", law) for law in (lm.gaussian(a**2, b), lm.uniform(-1, 2), lm.exponential(3))]
UNARY = [lm.exp, lm.log, lm.sqrt, abs, lm.relu, lm.normal_cdf, lambda u: 1 / u, lambda u: u**2, lambda u: u * u * u]


def term(draw, depth, leaves):
    if not depth:
        return draw.choice(leaves)
    left, right = (term(draw, draw.randrange(depth), leaves) for _ in range(2))

    def body(i):
        return term(draw, depth - 1, [*leaves[-2:], *(array[i] for array in ARRAYS), n])

    forms = [
        lambda: left + right,
        lambda: left - right,
        lambda: left * right,
        lambda: left / right * right,
        lambda: draw.choice(UNARY)(term(draw, depth - 1, leaves)),
        lambda: lm.cases((draw.choice([left < right, left <= right, left == right]), left), otherwise=1 / right),
        lambda: draw.choice([lm.Sum, lm.Sum, lm.Product])(0, n - 1, body),
        lambda: lm.expectation(term(draw, depth - 1, leaves) * left),
    ]
    return draw.choice(forms)()


def point(draw):
    size, numbers = draw.randrange(3), ["0", "1", "-1", "2", "1/2"]
    values = {"a": draw.choice(numbers), "b": draw.choice(numbers), "x": draw.choices(numbers, k=size)}
    values["p"] = draw.choice([[0, 1], ["1/3", "2/3"]])
    law = FiniteLaw(read(draw.sample(numbers, 2)), read(["1/4", "3/4"]))
    return Point({"n": size}, {name: read(value) for name, value in values.items()}, {"X": law})


def compared(seed):
    """How many points gave both the term and its normal form a value."""
    draw = random.Random(seed)
    leaves = [lm.constant(2), a, b, X, p[I], draw.choice(CONTINUOUS)][: draw.choice([5, 6])]
    node, count = lm.expectation(term(draw, 3, leaves)).node, 0
    try:
        normal = written(Normaliser(Goal((), FALSE), []).normal(plain(node)))
        for evaluate in (Evaluator(point(draw), steps=20_000) for _ in range(3)):
            if not any(isinstance(evaluate(each), Missing) for each in (node, normal)):
                assert ball(evaluate(node)).overlaps(ball(evaluate(normal))), (seed, node, normal, evaluate.point)
                count += 1
    except LimitError:
        pass
    return count


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_a_normal_form_has_the_value_of_its_term(first):
    assert sum(map(compared, range(first, first + 100))) > 120
