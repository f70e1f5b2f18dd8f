"""False claims that the algebraic rules must not prove, each with a point that breaks it."""

import pytest

import lemmata as lm
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.proof import closes, goal_of
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.rewriting import by_atoms

n, m = lm.sizes("n m")
c, d = lm.Real("c"), lm.Real("d")
u, w = lm.Vector("u", 1), lm.Vector("w", m)
ONES = {"m": 1, "u": [1], "w": [1]}

ONE_BY_HYPOTHESIS = {
    "a product in a divisor": ([c > 0, u @ w > 0], 1 / (u @ w + c) == 1 / c, {"c": 1}),
    "a sum in a divisor": ([u[0] > 0, w[0] > 0], 1 / (u + w)[0] == 1 / u[0], {}),
    "a factor that may be 0": ([u @ w + c > 0, c * d == 0], d == 0, {"c": 0, "d": 1}),
}


@pytest.mark.parametrize("name", ONE_BY_HYPOTHESIS)
def test_a_dimension_that_is_one_by_hypothesis_loses_no_term(name):
    given, then, values = ONE_BY_HYPOTHESIS[name]
    theorem = lm.Theorem("claim", given=[m == 1, *given], then=then)
    assert lm.check_at(theorem, **ONES, **values).verdict == "refuted"
    assert Prover(theorem.cases[0].statement, Attempt("quick")).for_all_sizes() is None


def test_a_product_that_is_a_scalar_by_hypothesis_scales_a_matrix():
    then = lm.trace((u @ w) * lm.eye(n)) == n * (u @ w)
    statement = lm.Theorem("claim", given=[m == 1], then=then).cases[0].statement
    goal = goal_of(statement, statement.then, {})
    assert closes(goal, by_atoms(goal, Attempt()))
