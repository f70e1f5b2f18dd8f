"""Columns and compiled bodies give what the plain interpreter does."""

import functools
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, fmpq

import lemmata as lm
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.interpreter import Interpreter
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point, read

x = lm.Vector("x", 5)
POINT = Point({}, {"x": read([Fraction(1, 3), -2, 0, 7, 2**70])})
NUMBERS = [0, 1, 2, -3, 5, 2**31 - 1, -(2**31), 2**40]


class Plain(Exact):
    terms, entries = Interpreter.terms, Interpreter.entries


def term(rng, indices, depth):
    def part():
        return term(rng, indices, depth - 1)

    def guard():
        a, b = part(), part()
        return rng.choice([a < b, a == b, ~(a <= b), (a < b) | (part() == 0), (a != b) & (part() >= 0)])

    if not depth:
        return rng.choice(indices) * rng.choice([1, 1, *NUMBERS]) + rng.choice(NUMBERS)
    i = rng.choice(indices)
    ways = [
        lambda: part() + part(),
        lambda: part() - part(),
        lambda: part() * part(),
        lambda: part() // part(),
        lambda: part() % part(),
        lambda: lm.maximum(part(), part()),
        lambda: lm.cases((guard(), part()), otherwise=part()),
        lambda: lm.cases((i % 2 == 0, i), (guard(), part()), otherwise=2**35),
        lambda: lm.Sum(i - 1, 2, lambda k: term(rng, [*indices, k], depth - 1)),
    ]
    return rng.choice(ways)()


@pytest.mark.parametrize("rows", [1, 4], ids=["compiled", "columns"])
def test_a_matrix_of_entries_has_the_same_value_or_lacks_one_alike(rows):
    rng, valued = random.Random(rows), 0

    def entry(i, j):
        whole, other = term(rng, [i, j], rng.randrange(1, 4)), term(rng, [i, j], 1)
        return rng.choice([whole, whole * x[other % 5] - x[j], x[other] + whole, whole / 2])

    for _ in range(150):
        node = lm.entries(rows, 5, entry).node
        ours, plain = (kind(POINT).value(node) for kind in (Exact, Plain))
        if isinstance(plain, Missing):
            assert (type(ours), ours.reason) == (type(plain), plain.reason), node
            continue
        assert ours.tolist() == plain.tolist(), node
        assert {type(each) for each in np.ravel(ours)} <= {int, fmpq}, node
        valued += 1
    assert valued > 60


@pytest.mark.parametrize("count", [1, 6], ids=["compiled", "columns"])
def test_a_long_chain_of_products_under_a_binder_stays_short(count):
    def squared(i):
        return functools.reduce(lambda y, _: y * y, range(18), x[0 * i])

    assert isinstance(Exact(POINT).value(lm.Sum(1, count, squared).node), arb)
