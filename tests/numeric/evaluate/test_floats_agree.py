"""The exact, ball and float evaluators agree on random expressions, also on where there is no value."""

import dataclasses
import functools

import numpy as np
import pytest
from flint import arb, ctx
from random_expressions import Expressions, beyond_floats, draw, exact_point

from lemmata.language.core.node import Kind, Op, walk
from lemmata.numeric.evaluate import backend, context, floats
from lemmata.numeric.evaluate.routines import ROUTINES
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.exact import Exact
from lemmata.symbolic.kernel.evaluate.interpreter import entrywise
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Undecided

SEEDS = range(600)


@functools.cache
def example(seed):
    node = Expressions(seed).term(1 + seed % 3).node
    return node, draw(node, seed)


def as_floats(value):
    """NaN for no value, and None where the kernel cannot tell."""
    if isinstance(value, NoValue | Undecided):
        return np.nan if isinstance(value, NoValue) else None
    return np.array(entrywise(lambda x: float(numbers.ball(int(x) if isinstance(x, bool) else x)), value), dtype=float)


@functools.cache
def exact_values(seed):
    node, batch = example(seed)
    return [as_floats(Evaluator(exact_point(*batch, k))(node)) for k in range(3)]


def assert_same(found, expected, node):
    if np.size(found) or np.size(expected) == 0:  # floats cannot show that an empty array has no value
        assert np.ndim(expected) == 0 or np.shape(found) == np.shape(expected), node
        scale = np.max(np.abs(np.nan_to_num(expected)), initial=1)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-7 * scale, err_msg=repr(node))


def check_floats(seed, on):
    node, batch = example(seed)
    found = on.to_numpy(floats.Batch(*batch, backend=on).value(node))
    for k, expected in enumerate(exact_values(seed)):
        if expected is not None:
            assert_same(found[k % len(found)], expected, (seed, k, node))


def check_balls(seed):
    node, batch = example(seed)
    point = exact_point(*batch, 0)
    with ctx.workprec(128):
        balls = {name: entrywise(lambda x: arb(x, 2**-100), value) for name, value in point.values.items()}
        found = as_floats(Exact(dataclasses.replace(point, values=balls)).value(node))
    if decided := found is not None and exact_values(seed)[0] is not None:
        assert np.ndim(found) == np.ndim(exact_values(seed)[0]), (seed, node)
        assert_same(found, exact_values(seed)[0], (seed, node))
    return decided


def test_the_examples_cover_every_primitive_and_routine():
    nodes = list(walk([*(example(seed)[0] for seed in SEEDS), *(term.node for term in beyond_floats())]))
    assert {node.op for node in nodes} >= set(Op) - {Op.RANDOM, Op.MISFIT}  # no statement holds those
    assert {node.key.partition(":")[0] for node in nodes} >= set(ROUTINES) - {"taps_gradient"}


def test_the_examples_often_have_a_value_and_often_have_none():
    values = [value for seed in SEEDS for value in exact_values(seed)]
    assert sum(value is None for value in values) < 0.03 * len(values)
    assert 0.1 < np.mean([np.isnan(value).any() for value in values if value is not None]) < 0.5


@pytest.mark.parametrize("name", ["numpy", "torch"])
def test_floats_agree_with_exact_arithmetic(name):
    pytest.importorskip(name)
    for seed in SEEDS:
        check_floats(seed, backend.get(name))


def test_floats_agree_when_binders_take_few_terms_at_a_time(monkeypatch):
    monkeypatch.setattr(context, "MOST_AT_ONCE", 8)
    for seed in SEEDS:
        check_floats(seed, backend.NUMPY)


def test_balls_agree_with_exact_arithmetic():
    assert np.mean([check_balls(seed) for seed in SEEDS]) > 0.6


def test_routines_agree_with_their_definitions():
    for seed in SEEDS:
        root, batch = example(seed)
        evaluate = floats.Batch(*batch).value
        for node in walk([root]):
            operands = map(evaluate, node.args[1:])
            if (
                node.key.partition(":")[0] in ROUTINES
                and not node.loose
                and all(x.size and np.isfinite(x).all() for x in operands)
            ):
                assert_same(*np.broadcast_arrays(evaluate(node), evaluate(node.args[0])), node)


def test_the_sign_of_the_slack_is_the_truth():
    for node, batch in map(example, SEEDS):
        if node.kind is Kind.TRUTH:
            truth, slack = floats.Batch(*batch).truth(node), floats.Batch(*batch).slack(node)
            assert (np.isnan(truth) == np.isnan(slack)).all(), node
            assert (slack[truth == 1] >= -1e-9).all() and (slack[truth == 0] <= 1e-9).all(), node


@pytest.mark.parametrize("term", beyond_floats(), ids=repr)
def test_what_only_the_kernel_can_do_is_unsupported_and_never_gets_a_value(term):
    assert not floats.supports(term.node)
    assert np.isnan(floats.Batch(*draw(term.node, 0)).value(term.node)).all()
