"""The conditions that the proof rules rely on say what the exact evaluator does."""

import numpy as np
import partial_terms
import pytest
from hypothesis import given, settings
from partial_terms import points, strategy

import lemmata as lm
from lemmata.language.conditions import to_fit, to_have_value
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing, NoValue

quick = settings(max_examples=250, deadline=None, derandomize=True, database=None)
anything = strategy(partial_terms.term) | strategy(partial_terms.proposition)


@quick
@given(anything, points)
def test_a_term_that_breaks_no_condition_has_a_value(term, point):
    evaluate = Evaluator(point)
    if all(evaluate(c.proposition) is not False for c in (*to_fit(term.node), *to_have_value(term.node))):
        assert not isinstance(evaluate(term.node), NoValue)


@quick
@given(anything, points)
def test_a_value_implies_its_needed_conditions_and_its_shape(term, point):
    evaluate = Evaluator(point)
    if not isinstance(value := evaluate(term.node), Missing):
        assert all(evaluate(c.proposition) is True for c in to_have_value(term.node, needed=True))
        assert np.shape(value) == tuple(map(evaluate, term.node.shape))


n, m = lm.sizes("n m")
k = lm.Size("k", min=0)
a, x, v, y = lm.Real("a"), lm.Real("x"), lm.Vector("v", n), lm.Vector("y", m)
commutes = v + y == y + v


@lm.define
def alike(u, w, c):
    return (u.shape[0] == w.shape[0]) & (c > 0)


@pytest.mark.parametrize(
    "claim",
    [
        lm.implies((n == m) & (a > 0), commutes),
        lm.implies((v @ y > 0) & (n == m), commutes),
        lm.implies(((n == m) & (a > 0)) | ((m == n) & (a < -1)), commutes),
        lm.implies(~((n != m) | (a <= 0)), commutes),
        commutes | ~((n == m) & (v @ y > 0)),
        lm.implies(alike(v, y, a), commutes),
        (lm.Vector("part", n // m) + v == v + lm.Vector("part", n // m)) | (n // m != n),
        lm.implies(lm.forall(0, 1, lambda i: (n == m) & (a > i)), commutes),
        lm.cases(((a > 0) & (n == m), v @ y - y @ v), otherwise=0) == 0,
    ],
    ids=repr,
)
def test_a_guard_protects_shapes_by_what_it_says_of_sizes(claim):
    assert lm.check(lm.Theorem("guarded", then=claim), diagnose=False).verdict.holds


@pytest.mark.parametrize("guard", [a > 0, (n == m) | (a > 0), ~((n != m) & (a > 0)), (n <= m) & (a > 0)], ids=repr)
def test_a_guard_that_lets_the_sizes_differ_does_not(guard):
    assert lm.check(lm.Theorem("unguarded", then=lm.implies(guard, commutes)), diagnose=False).verdict == "ill-formed"


@pytest.mark.parametrize(
    ("claim", "at", "verdict"),
    [
        (lm.Sum(1, k, lambda i: lm.ones(n // k)) >= 0, {"n": 1, "k": 0}, "undefined"),
        (lm.entries(k, n // k, lambda i, j: 1) >= 0, {"n": 1, "k": 0}, "undefined"),
        (lm.cases((k > 0, lm.ones(k // k)), otherwise=lm.ones(1)) == 1, {"k": 0}, "undefined"),
        (lm.trace(lm.Product(1, 0, lambda i: lm.eye(1000 - n))) == 1000 - n, {"n": 1001}, "ill-formed"),
        (lm.total(lm.entries(0, 7 - n, lambda i, j: 1)) == 0, {"n": 8}, "ill-formed"),
    ],
    ids=repr,
)
def test_a_shape_must_be_one_even_where_nothing_is_evaluated(claim, at, verdict):
    theorem = lm.Theorem("shape", then=claim)
    assert lm.check_at(theorem, **at).verdict == lm.check(theorem, diagnose=False).verdict == verdict


def test_a_step_cannot_bring_in_a_divisor_of_its_shape():
    hidden = lm.total(lm.Sum(1, 0, lambda i: lm.ones(1 / (n - 1000))) + 1)
    result = lm.check(
        lm.Theorem("t", given=(n - 1000) * x == 0, then=x == 0, steps=hidden == hidden * 1), diagnose=False
    )
    assert (result.verdict, result.witness["sizes"]) == ("refuted", {"n": 1000})
