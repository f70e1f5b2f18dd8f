"""The tactic for sums, products, maxima and minima."""

import math

import numpy as np
import pytest
from facts.sums import (
    FACTS,
    A,
    L,
    P,
    c,
    d,
    discount,
    gamma,
    inner,
    low,
    lse,
    n,
    p,
    prod,
    q,
    r,
    stochastic,
    tau,
    top,
    v,
    weights,
    x,
    y,
)  # fmt: skip

import lemmata as lm
from lemmata import exp, log, mean, norm, ones, softmax, total
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.library import names_in
from lemmata.symbolic.kernel.proof import check, closes, goal_of
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.effort import ProofEffort
from lemmata.symbolic.tactics.folds import points, search
from lemmata.symbolic.tactics.folds.sampling import meeting
from lemmata.symbolic.tactics.folds.tactic import by_folds


def proof_of(theorem):
    return Prover(theorem.cases[0].statement, Attempt()).for_all_sizes()


def goal_from(then, *given):
    statement = lm.Theorem("claim", given=list(given), then=then).cases[0].statement
    return goal_of(statement, statement.then, {})


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_is_proved(name):
    proof = proof_of(FACTS[name])
    assert proof is not None
    assert None not in proof["defined"]


NEAR_MISSES = {
    "no logarithm of the length": [lse(x) <= top(x) + 1],
    "a temperature of either sign": [tau * lse(x / tau) >= top(x), tau != 0],
    "one class": [softmax(x) < 1],
    "weights that add up to more": [lm.kl(p, q) >= 0, *inner(p), q > 0],
    "a divergence that may be 0": [lm.kl(p, q) > 0, *inner(p), *inner(q)],
    "a constant too good for pinsker": [norm(p - q, 1) ** 2 <= lm.kl(p, q), *inner(p), *inner(q)],
    "weights of either sign": [exp(p @ x) <= p @ exp(x), total(p) == 1],
    "jensen reversed": [mean(log(x)) >= log(mean(x)), x > 0],
    "a factor that may be 0": [prod(d) > 0, d >= 0],
    "factors of either sign": [prod(1 + d) >= 1 + total(d), d >= -1],
    "squares of either sign": [top(d * d) == top(d) ** 2],
    "a scale of either sign": [top(c * x) == c * top(x)],
    "min-max below max-min": [lm.Min(0, n - 1, lambda j: top(P[:, j])) <= lm.Max(0, n - 1, lambda i: low(P[i]))],
    "rows for columns": [norm(P @ v, 1) <= norm(v, 1), *stochastic(P)],
    "the other induced norm": [norm(A @ x, math.inf) <= norm(A, 1) * norm(x, math.inf)],
    "no discount": [lm.invertible(lm.eye(n) - gamma * P), *stochastic(P), gamma >= 0, gamma <= 1],
    "no horizon": [v <= L, *stochastic(P), *discount, v == r + gamma * P @ v, r <= L],
    "a length that no point reaches": [total(p * p) >= 1 / lm.constant(6), *weights(p)],
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not_proved(name):
    then, *given = NEAR_MISSES[name]
    assert proof_of(lm.Theorem("miss", given=given, then=then)) is None


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_the_kernel_needs_no_floats_to_refuse_a_near_miss(name, monkeypatch):
    monkeypatch.setattr(points.Points, "allows", lambda self, claim: True)
    attempt = Attempt(limits=ProofEffort(fold_goals=8, fold_expansions=1))
    assert by_folds(goal_from(*NEAR_MISSES[name]), attempt) is None


def test_a_false_goal_is_turned_away_before_any_search(monkeypatch):
    monkeypatch.setattr(search.FoldSearch, "prove", lambda *_: pytest.fail("it was searched"))
    assert by_folds(goal_from(lm.entropy(p) <= log(n) / 2, *weights(p)), Attempt()) is None


@pytest.mark.parametrize(
    "given",
    [
        weights(p),
        [*stochastic(P), ones(n) @ P == 1],
        [*stochastic(P), *discount, v == r + gamma * P @ v, r >= 0],
        [d > 0, c > 0, c < 2 / top(d), top(d) <= L],
    ],
    ids=["weights", "doubly stochastic", "fixed point", "step size"],
)
def test_points_are_found_that_meet_the_facts(given):
    with np.errstate(all="ignore"):
        found = meeting([fact.node for fact in given])
        assert (found.alive & (found.values[n.node] > 1)).sum() >= 10
        assert all(found.allows(fact.node) for fact in given)


def test_gibbs_inequality_with_zeros_rests_on_the_log_sum_inequality():
    goal = goal_from(lm.kl(p, q) >= 0, *weights(p), *inner(q))
    proof = by_folds(goal, Attempt())
    assert check(goal, proof)
    assert "log-sum" in names_in([proof])


def test_a_proof_is_not_accepted_for_other_variables():
    proof = by_folds(goal_from(lse(x) <= top(x) + log(n)), Attempt())
    assert closes(goal_from(lse(x) <= top(x) + log(n)), proof)
    assert not closes(goal_from(lse(x) <= top(y) + log(n)), proof)
