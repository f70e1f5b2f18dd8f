"""False claims that the algebraic rules must not prove, each with a point that breaks it."""

import pytest
from near_identities import stated

import lemmata as lm
from lemmata.audit.effort import EFFORTS
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.algebra.integers import lone
from lemmata.symbolic.kernel.proof import closes, goal_of
from lemmata.symbolic.kernel.rules.sums import Difference
from lemmata.symbolic.prove import prove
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
    assert Prover(theorem.cases[0].statement, Attempt(EFFORTS["quick"].provers)).for_all_sizes() is None


def test_a_product_that_is_a_scalar_by_hypothesis_scales_a_matrix():
    then = lm.trace((u @ w) * lm.eye(n)) == n * (u @ w)
    statement = lm.Theorem("claim", given=[m == 1], then=then).cases[0].statement
    goal = goal_of(statement, statement.then, {})
    assert closes(goal, by_atoms(goal, Attempt()))


@pytest.mark.parametrize(("given", "holds"), [([], False), ([c >= 0], False), ([c != 0], True)])
def test_an_equation_of_one_term_is_used_only_if_its_coefficient_is_not_zero(given, holds):
    statement = stated([c * lm.total(w) == 0, *given], lm.total(w) == 0)
    goal = goal_of(statement, statement.then, {})
    [term] = Difference(goal).terms
    use = [0, "use", 0, 0, 0, *map(lone, term.variables)]
    assert closes(goal, {"rule": "sums", "moves": [use]}) == holds


k, A = lm.Size("k", min=0), lm.Matrix("A", n, n)
# Each has a value where its part has none.
SHELTERS = {
    "empty sum": lambda part: lm.Sum(1, k, lambda _: part) == 0,
    "empty product": lambda part: lm.Product(1, k, lambda _: part) == 1,
    "empty array": lambda part: lm.entries(k, lambda _: part) == 0,
    "empty forall": lambda part: lm.forall(1, k, lambda _: part == part),
    "branch not chosen": lambda part: lm.cases((k >= 1, part), otherwise=0) == 0,
    "disjunction": lambda part: (k == 0) | (part == 0),
    "false conjunction": lambda part: ~((k >= 1) & (part == 0)),
}
# A part, and a claim that holds where that has a value.
PARTS = {
    "divisor": (1 / c, lm.implies(c * d == 0, d == 0)),
    "negative power": (c**-1, c != 0),
    "logarithm": (lm.log(c), c > 0),
    "root": (lm.sqrt(c), c >= 0),
    "inverse": (lm.trace(lm.inv(c * A)), lm.invertible(c * A)),
    "index": (A[0, 1], n >= 2),
}


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("shelter", SHELTERS)
def test_nothing_is_learnt_from_a_part_that_need_have_no_value(shelter, part):
    term, then = PARTS[part]
    theorem = lm.Theorem("claim", given=[SHELTERS[shelter](term)], then=then)
    statement = theorem.cases[0].statement
    point = {"n": 1, "k": 0, "A": [[1]], "c": -(part == "root"), "d": 1}
    names = {leaf.name for leaf in (*statement.sizes, *statement.variables)}
    assert lm.check_at(theorem, **{name: point[name] for name in names}).verdict == "refuted"
    assert prove(goal_of(statement, statement.then, {}), Attempt(EFFORTS["quick"].provers)) is None


FUNCTIONS = {
    "equal scalars": ([c == d], lm.sin(c) == lm.sin(d), "arithmetic", True),
    "other scalars": ([], lm.sin(c) == lm.sin(d), "arithmetic", False),
    "another function": ([], lm.sin(c) == lm.cos(c), "arithmetic", False),
    "bounds": ([], abs(lm.cos(w)) <= 1, "arithmetic", True),
    "a bound that is attained": ([], lm.cos(c) < 1, "arithmetic", False),
    "equal matrices": ([], lm.sin((A @ A).T) == lm.sin(A.T @ A.T), "cofactors", True),
    "other matrices": ([], lm.sin(A) == lm.sin(A.T), "cofactors", False),
    "equal entries": ([], lm.sin(A).T == lm.sin(A.T), "sums", True),
    "no linearity": ([], lm.sin(2 * A) == 2 * lm.sin(A), "sums", False),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_that_no_rule_names_is_still_a_function(name):
    given, then, rule, holds = FUNCTIONS[name]
    statement = stated(given, then)
    assert closes(goal_of(statement, statement.then, {}), {"rule": rule}) == holds
