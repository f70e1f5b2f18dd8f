"""What the strategies find that chance alone does not, and what they report."""

import pytest

import lemmata as lm
from lemmata.audit.effort import SEARCHES
from lemmata.numeric.search.findings import Plan
from lemmata.numeric.search.run import search
from lemmata.symbolic.kernel.evaluate.judge import Outcome, judge
from lemmata.symbolic.kernel.trivial import trivial

n, m, k = lm.sizes("n m k")
A, x, a, b = lm.Matrix("A", n, n), lm.Vector("x", n), lm.Real("a"), lm.Real("b")


def stated(then, given=()):
    return lm.Theorem("claim", given=given, then=then).cases[0].statement


def refuted(statement, **plan):
    point = search(statement, Plan(shrink=False, **plan)).refutation
    return point is not None and judge(statement, point).outcome is Outcome.REFUTED


def each_pair(f):
    return lm.forall(0, n - 1, lambda s: lm.forall(0, m - 1, lambda u: f(s, u)))


def best(q):
    return lm.entries(n, lambda s: lm.Max(0, m - 1, lambda u: q[s, u]))


P, r, pi = lm.Array("P", n, m, n), lm.Matrix("r", n, m), lm.Matrix("pi", n, m)
optimal, earned, table = lm.Vector("optimal", n), lm.Vector("earned", n), lm.Matrix("table", n, m)


def backup(values, discount=a):
    return lm.entries(n, m, lambda s, u: r[s, u] + discount * (P[s, u] @ values))


def mean(q):
    return (pi * q) @ lm.ones(m)


PROCESS = [P >= 0, each_pair(lambda s, u: lm.total(P[s, u]) == 1), a > 0, a < 1, pi >= 0, pi @ lm.ones(m) == 1]
BELLMAN = {
    "whole": [optimal == best(backup(optimal))],
    "by state": [lm.forall(0, n - 1, lambda s: lm.Max(0, m - 1, lambda u: backup(optimal)[s, u]) - optimal[s] == 0)],
    "by a table": [table == backup(best(table)), optimal == best(table)],
}
GREEDY = {
    "mean": lambda q: mean(q) == best(q),
    "no better action": lambda q: each_pair(lambda s, u: mean(q)[s] >= q[s, u]),
    "support": lambda q: each_pair(lambda s, u: lm.implies(pi[s, u] > 0, q[s, u] == best(q)[s])),
    "slackness": lambda q: each_pair(lambda s, u: pi[s, u] * (best(q)[s] - q[s, u]) == 0),
}
SPELLINGS = [("whole", "mean"), ("by state", "no better action"), ("by a table", "support"), ("whole", "slackness")]


def greedy_loss(bellman, greedy, discount):
    """A policy that is greedy for x loses little, if it discounts x as the process does."""
    given = [*PROCESS, *BELLMAN[bellman], earned == mean(backup(earned)), GREEDY[greedy](backup(x, discount))]
    loss, error = (lm.norm(values - optimal, float("inf")) for values in (earned, x))
    return stated(loss <= 2 * a / (1 - a) * error, given)


@pytest.mark.parametrize(("seed", "spelling"), list(enumerate(SPELLINGS)))
def test_a_greedy_policy_that_forgets_the_discount_is_refuted(seed, spelling):
    assert refuted(greedy_loss(*spelling, discount=1), seed=seed)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_fixed_points_and_greedy_policies_are_built_exactly(spelling):
    statement = greedy_loss(*spelling, discount=a)
    findings = search(statement, Plan(effort=SEARCHES["quick"]))
    assert not (findings.refutation or findings.doubts or findings.limits)
    assert sum(tally.samples for tally in findings.tallies if not trivial(statement, tally.at)) >= 20
    assert any(not trivial(statement, point.sizes) for point in findings.examples)


def test_a_fixed_point_of_a_relu_layer_is_built():
    given = [abs(A) <= 1 / (2 * n), x == lm.relu(A @ x + lm.Vector("bias", n)), n >= 8]
    assert refuted(stated(x @ x <= lm.Vector("bias", n) @ lm.Vector("bias", n) / 2, given), effort=SEARCHES["quick"])


@pytest.mark.parametrize(
    "then", [lm.rank(A) - lm.rank(A @ A) <= 3, lm.rank(A @ A) - lm.rank(A @ A @ A) <= 2], ids=["of 2", "of 3"]
)
def test_many_jordan_blocks_are_drawn(then):
    assert refuted(stated(then))


@pytest.mark.parametrize(
    "statement",
    [
        stated(n**3 + m**3 != k**3 + 1, [n > 1, m > 1]),
        stated(n * n + m * m != k * k, [n > 100, m > 100]),
        stated(lm.implies(n * n == 61 * m + 3, x @ x == 0), [n > 500]),
        stated(n * n - 2 * m * m != 1, [m > 100]),
    ],
)
def test_an_equation_in_sizes_is_solved(statement):
    assert refuted(statement)


@pytest.mark.parametrize(
    "statement",
    [stated(lm.exp(a) != 2), stated(a * lm.exp(a) != b, [b == 3]), stated(A == 0, [lm.expm(A) == lm.eye(n)])],
)
def test_a_transcendental_witness_is_a_doubt_that_the_kernel_cannot_dismiss(statement):
    [doubt, *_] = search(statement, Plan()).doubts
    assert judge(statement, doubt.point).outcome in (Outcome.MET, Outcome.UNDECIDED)


@pytest.mark.parametrize("then", [lm.exp(a) != 0, lm.exp(a) != a + 1 - 1e-20, a * a + 1e-30 != 0])
def test_a_near_root_is_no_doubt(then):
    findings = search(stated(then), Plan())
    assert not (findings.refutation or findings.doubts)


def test_an_overflow_is_counted_and_followed():
    findings = search(
        stated(abs(lm.recurrence(a, 30, lambda v, t: v - v**3 / 8)[30]) <= abs(a)), Plan(effort=SEARCHES["quick"])
    )
    assert findings.tallies[0].overflowed > 0
    assert findings.refutation or findings.doubts


def test_a_point_without_a_value_is_not_an_overflow():
    [tally] = search(stated(a / a == 1), Plan(effort=SEARCHES["quick"])).tallies
    assert tally.undecided > 0 == tally.overflowed


def test_a_long_vector_does_not_starve_the_search():
    long = lm.Vector("long", 200_000)
    assert refuted(stated(long[0] <= long[1]))


def test_a_limit_at_sizes_that_the_search_chose_is_not_reported():
    assert not search(stated(lm.total(lm.Array("T", n, n, n) ** 2) >= 0), Plan()).limits


def test_suspects_get_every_method():
    statement = stated(lm.total(x) ** 2 <= n * (x @ x))
    [tally] = (each for each in search(statement, Plan(suspects=({"n": 19},))).tallies if each.at == {"n": 19})
    assert {"sampling", "exact", "optimisation"} <= set(tally.method.split(", "))


def test_a_claim_about_integers_is_tried_at_every_small_choice():
    p, q, r = map(lm.Integer, "pqr")
    result = lm.check(lm.Theorem("t", given=q > 0, then=(p + r) // q == p // q + r // q), diagnose=False)
    assert (result.verdict, result.witness["sizes"]) == ("refuted", {"p": 1, "q": 2, "r": 1})


def test_a_law_without_skew_need_not_be_symmetric():
    moment = [lm.expectation(lm.RandomReal("X") ** k) == 0 for k in (1, 3, 5)]
    assert lm.check(lm.Theorem("t", given=moment[:2], then=moment[2]), diagnose=False).verdict == "refuted"
