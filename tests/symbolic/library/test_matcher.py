"""Which instances the matcher finds, and which triggers a statement has by default."""

import pytest

import lemmata as lm
from lemmata.symbolic.kernel.lemma import A, B, C, Lemma, S, T, c, m, n, on, u, v
from lemmata.symbolic.library.catalogue import default_triggers
from lemmata.symbolic.library.matcher import Matcher, match

k, r = lm.sizes("k r")
X, Y, Q = lm.Matrix("X", k, r), lm.Matrix("Y", r, k), lm.Matrix("Q", k, k)
x, y, a = lm.Vector("x", k), lm.Vector("y", k), lm.Real("a")


def named(binding):
    return binding and {leaf.name: repr(term) for leaf, term in binding.items()}


def instances(lemma, trigger, terms, facts=()):
    matcher = Matcher([term.node for term in terms], [fact.node for fact in facts])
    return [named(binding) for binding in matcher.instances(lemma.statement, trigger)]


@pytest.mark.parametrize(
    ("pattern", "term", "expected"),
    [
        (lm.norm(u + v), lm.norm(x - y), {"n": "k", "u": "x", "v": "-y"}),
        (lm.rank(A.T), lm.rank(X), {"m": "r", "n": "k", "A": "X.T"}),
        (c <= lm.trace(S), lm.trace(Q) >= a + 1, {"n": "k", "c": "a + 1", "S": "Q"}),
        (u @ u, x @ y, None),
        (lm.rank(S), lm.rank(X), None),
        (lm.norm(u), lm.norm(X), None),
        (lm.norm(u, 1), lm.norm(x, 3), None),
    ],
)
def test_a_pattern_is_matched(pattern, term, expected):
    assert named(match(pattern.node, term.node, {})) == expected


def test_the_patterns_of_a_trigger_share_their_variables():
    lemma, trigger = Lemma("", lm.rank(A @ B) <= lm.rank(A)), on(lm.rank(A), lm.rank(A @ B))
    found = instances(lemma, trigger, [lm.rank(X), lm.rank(X @ Y), lm.rank(Y @ X)])
    assert found == [{"m": "k", "n": "r", "p": "k", "A": "X", "B": "Y"}]


def test_facts_supply_the_variables_that_a_trigger_omits():
    lemma = Lemma("", lm.inv(S) == T, given=[S @ T == lm.eye(n)])
    assert instances(lemma, on(lm.inv(S)), [lm.inv(Q)]) == []
    found = instances(lemma, on(lm.inv(S)), [lm.inv(Q)], [Q.T @ Q == lm.eye(k), Q @ Q.T == lm.eye(k)])
    assert found == [{"n": "k", "S": "Q", "T": "Q.T"}]


def test_a_size_is_read_from_inside_a_length():
    long = lm.Vector("long", m * m)
    lemma, trigger = Lemma("", lm.norm(long) >= 0), on(lm.norm(long))
    assert instances(lemma, trigger, [lm.norm(x), lm.norm(lm.Vector("flat", k * k))]) == [{"m": "k", "long": "flat"}]


@pytest.mark.parametrize(
    ("then", "trigger"),
    [
        (lm.psd(S + T), on(lm.psd(S + T), claim=True)),
        (lm.trace(S) <= c, on(lm.trace(S) <= c, claim=True)),
        (lm.inv(S.T) == lm.inv(S).T, on(lm.inv(S.T))),
        (lm.rank(A) - lm.rank(C) <= lm.rank(A + C), on(lm.rank(A + C))),
        (2 * lm.norm(u) * lm.norm(v) <= lm.norm(u) ** 2 + lm.norm(v) ** 2, on(lm.norm(u), lm.norm(v))),
    ],
)
def test_a_trigger_is_read_off_the_conclusion(then, trigger):
    assert default_triggers(Lemma("", then).statement) == [trigger]
