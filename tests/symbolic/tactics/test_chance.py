"""The provers for means, with no search for counterexamples to hide a wrong proof."""

import pytest

import lemmata as lm
from lemmata import exp, log, norm, relu, sqrt, surely, total
from lemmata import expectation as E
from lemmata import probability as P
from lemmata import variance as Var
from lemmata.language.core.flat import dump
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.goals import Goal, Rejected
from lemmata.symbolic.kernel.proof import closes, left_by
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics.attempt import Attempt

d, m, n = lm.sizes("d m n")
k = lm.Size("k", min=0)
a, b, s, t, delta = map(lm.Real, ["a", "b", "s", "t", "delta"])
x, w, p, q = lm.Vector("x", d), lm.Vector("w", d), lm.Vector("p", n), lm.Vector("q", n)
S, f = lm.Matrix("S", d, d), lm.Function("f", d)
X, Y, Z = lm.RandomReal("X"), lm.RandomReal("Y"), lm.RandomVector("Z", d)
Xs, I = lm.samples(X, m), lm.RandomIndex("I", n, p)
mean = total(Xs) / m
g, h = lm.RandomReal("g", lm.gaussian(1)), lm.RandomReal("h", lm.gaussian(s**2, a))
u, v = (lm.RandomReal(name, lm.uniform(0, 1)) for name in "uv")
e, z = lm.RandomReal("e", lm.exponential(1)), lm.RandomVector("z", d, lm.gaussian(S))
signs, G = lm.RandomVector("r", d, lm.rademacher()), lm.RandomMatrix("G", n, d, lm.rademacher())
unit, weights = surely((0 <= X) & (X <= 1)), [p >= 0, total(p) == 1]
eps = lm.RandomVector("eps", m, lm.gaussian(lm.eye(m)))
walk = lm.recurrence(a, m, lambda x, i: b * x + eps[i - 1])[m]
stuck = lm.recurrence(a, m, lambda x, i: b * x + eps[0])[m]
pair, y = lm.RandomVector("pair", 2, lm.gaussian(1)), lm.Vector("y", k)
shares = lm.Sum(0, k - 1, lambda i: (y[i] + 1) / (k * y[i] + k))
each_drawn = lm.Sum(0, k - 1, lambda _: E(y[lm.RandomIndex("J", k)] ** 2 + 1))
masked = lm.det(S + lm.mask(g - S))


def one_if(event):
    return lm.cases((event, 1), otherwise=0)


# Hypotheses, a true claim, and a false neighbour.
PAIRS = {
    "tower": ([], E(E(exp(X * Y), given=X)) == E(exp(X * Y)), E(E(X * Y, given=X) ** 2) == E((X * Y) ** 2)),
    "independence": ([d >= 2], P((X > a) & (Y > b)) == P(X > a) * P(Y > b), E(Z[0] * Z[1]) == E(Z[0]) * E(Z[1])),
    "third moment": ([], E((mean - E(X)) ** 3) == E((X - E(X)) ** 3) / m**2, E(mean**3) == E(X**3) / m**2),
    "indices that may coincide": ([m >= 2], E(Xs[0] * Xs[1]) == E(X) ** 2, E(Xs[1] * Xs[m - 1]) == E(X) ** 2),
    "largest sample": ([], P(lm.Max(0, m - 1, lambda i: Xs[i]) <= t) == P(X <= t) ** m, P(Xs <= t) == P(X < t) ** m),
    "signs": ([], E(G @ G.T @ G @ G.T) == d * (d + n - 1) * lm.eye(n), E((w @ signs) ** 4) == 3 * norm(w) ** 4),
    "wick": ([lm.psd(S)], Var(z @ z) == 2 * lm.trace(S @ S), Var(z @ z) == 2 * lm.trace(S) ** 2),
    "projection": ([lm.psd(S)], E(exp(w @ z)) == exp(w @ S @ w / 2), E(relu(w @ z) ** 2) == w @ S @ w),
    "scale of either sign": ([], E(abs(h - a)) == abs(s) * sqrt(2 / lm.pi), E(abs(h - a)) == s * sqrt(2 / lm.pi)),
    "tie at variance 0": ([], P(g > 0) == 0.5, P(h > a) == 0.5),
    "two uniforms": ([], E(abs(u - v)) == 1 / 3, P(u <= t) == t),
    "exponential": ([t < 1], E(exp(t * e)) == 1 / (1 - t), P(e > t) == exp(-t)),
    "weight 0": (weights, E(-log(p[I])) == lm.entropy(p), E(1 / p[I]) == n),
    "random weights": ([], E(u * one_if(v < u)) == 1 / 3, E(u * one_if(v < u)) == 1 / 4),
    "empty sum": ([], lm.Sum(1, k, lambda i: exp(a)) == k * exp(a), lm.Sum(1, k, lambda i: exp(a) / k) == exp(a)),
    "null event": ([P(X > 0) > 0], E(1, given=X > 0) == 1, E(lm.cases((X < 0, 1 / P(X < 0)), otherwise=0)) == 1),
    "a piece of probability 0": (
        [a >= 0, a <= 1],
        E(lm.cases((u < a, 2), otherwise=0)) == 2 * a,
        E(lm.cases((u < a, 1 / a), otherwise=0)) == 1,
    ),
    "a divisor on such a piece": ([a >= 0, a <= 1], P(u > a) == 1 - a, E(1 / (lm.mask(u - a) + a)) == 2 / (1 + a)),
    "a mask of a matrix": ([], P(g > S[0, 0]) <= 1, E((masked - lm.det(S + 1)) * (masked - lm.det(S + 0))) == 0),
    "logarithms": ([a * b > 0], log(a * b) == log(abs(a)) + log(abs(b)), exp(log(a * a) / 2) == a),
    "roots": ([], sqrt(exp(a) * b**2) == exp(a / 2) * abs(b), sqrt(exp(a) * b**2) == exp(a / 2) * b),
    "a root of a product": ([a >= 0, a * b >= 0], sqrt(a * b) ** 2 == a * b, abs(sqrt(a * b) + b) == sqrt(a * b) + b),
    "an index that is drawn": ([], E(pair[1]) == 0, E(pair[one_if(pair[0] < pair[1])]) == 0),
    "a factor of a divisor": ([k * y + k > 0], exp(shares) > 0, exp(shares) == exp(1)),
    "an index with no values": ([], each_drawn >= 0, each_drawn >= 1),
    "a derivative in a variance": ([s > 0], lm.grad(E(h**2), s**2) == 1, lm.grad(E(h**2), s**2) == 0),
    "markov": ([t > 0], P(norm(Z) >= t) <= E(norm(Z) ** 2) / t**2, P(X >= t) <= E(X) / t),
    "support": ([unit], Var(X) <= 1 / 4, Var(X + Y) <= 1 / 4),
    "jensen": ([surely(X > 0)], 1 / E(X) <= E(1 / X), log(E(X)) <= E(log(X))),
    "convexity": ([lm.convex(f)], f(E(Z)) <= E(f(Z)), E(f(Z)) <= f(E(Z))),
    "union": (
        [],
        P(lm.exists(0, d - 1, lambda i: Z[i] > t)) <= lm.Sum(0, d - 1, lambda i: P(Z[i] > t)),
        P(Z > t) == P(Z[0] > t) ** d,
    ),
    "confidence": (
        [unit, t > 0, delta > 0, m >= log(2 / delta) / (2 * t**2)],
        P(abs(mean - E(X)) > t) <= delta,
        P(abs(Xs[0] - E(X)) > t) <= delta,
    ),
    "hoeffding's lemma": ([unit], E(exp(t * (X - E(X)))) <= exp(t**2 / 8), E(exp(t * (Y - E(Y)))) <= exp(t**2 / 8)),
    "noise at each step": ([], Var(walk) * (1 - b**2) == 1 - (b**2) ** m, Var(stuck) * (1 - b**2) == 1 - (b**2) ** m),
    "smoothing": ([lm.smooth(f, a), lm.psd(S)], E(f(x + z)) <= f(x) + a * lm.trace(S) / 2, E(f(x + z)) >= f(x)),
    "a hypothesis on some entries": (
        [d >= 2, lm.forall(1, d - 1, lambda i: E(Z[i]) == 0)],
        E(Z[d - 1] * X) == 0,
        E(total(Z) * X) == 0,
    ),
    "score": ([s > 0], E(lm.grad(log(lm.density(lm.gaussian(s**2, a), h)), a) ** 2) == 1 / s**2, lm.grad(E(h), a) == 0),
}


def proof(given, then):
    return Prover(lm.Theorem("claim", given=given, then=then).cases[0].statement, Attempt()).for_all_sizes()


@pytest.mark.parametrize("name", PAIRS)
def test_the_claim_is_proved_and_its_neighbour_is_not(name):
    given, true, false = PAIRS[name]
    assert None not in proof(given, true)["defined"]
    assert proof(given, false) is None


def test_a_mean_that_may_diverge_is_not_shown_to_have_a_value():
    for claim in (E(exp(t * e)) > 0, E(exp(g**2)) > 0, E(exp(u * e)) > 0, E(f(z) ** 2) >= 0):
        assert None in proof([lm.psd(S)], claim)["defined"]


def test_one_copy_is_set_apart_only_where_no_other_read_may_be_it():
    both = E(Xs[0] * lm.Sum(0, m - 1, lambda i: Xs[i]))
    sides = left_by(Goal((), (both == 0).node), {"rule": "condition", "terms": dump([both.node, lm.constant(0).node])})
    assert not all(closes(side, {"rule": "arithmetic"}) for side in sides[:-1])
    whole = E(Xs[0] * (Xs @ Xs))
    with pytest.raises(Rejected, match="all at once"):
        left_by(Goal((), (whole == 0).node), {"rule": "condition", "terms": dump([whole.node, lm.constant(0).node])})


def test_a_lemma_about_all_tails_is_not_used_of_a_named_law():
    lemma = lm.Theorem("tail", then=lm.exists(a, lm.forall(t, t**2 * P(abs(X) >= t) <= a))).cases[0].statement
    step = {"rule": "lemma", "lemma": lemma.digest, "terms": dump([E(exp(2 * e / 3)).node])}
    with pytest.raises(Rejected, match="infinitely many means"):
        left_by(Goal((), (a == 0).node, (lemma,)), step)


def test_weights_that_may_leave_the_simplex_have_no_derivative():
    given = [p > 0, total(p) == 1]
    assert proof(given, lm.grad(E(1 + 0 * q[I]), p) == lm.ones(n)) is None
    assert proof([], lm.grad(E(1 + 0 * q[lm.RandomIndex("J", n, lm.softmax(p))]), p) == 0)


@pytest.mark.parametrize("claim", [P(e > log(2)) == 0.5, P(u < 1 / sqrt(2)) == 1 / sqrt(2)], ids=repr)
def test_a_threshold_may_be_irrational(claim):
    assert lm.check(lm.Theorem("claim", then=claim), diagnose=False).verdict == "proved"


@pytest.mark.parametrize(
    ("term", "covered"), [(E(g).node.args[0], True), (E(u).node.args[0], False), (E(g).node, False)]
)
def test_a_lemma_about_symmetric_laws_is_used_only_of_one(term, covered):
    lemma = lm.Theorem("odd", then=E(lm.RandomReal("y", lm.any_symmetric())) == 0).cases[0].statement
    goal, step = Goal((), (a == 0).node, (lemma,)), {"rule": "lemma", "lemma": lemma.digest, "terms": dump([term])}
    if covered:
        assert left_by(goal, step)
    else:
        with pytest.raises(Rejected, match="does not cover"):
            left_by(goal, step)


def test_a_normal_form_that_is_too_large_is_given_up_in_a_fact_too():
    large = E(lm.Sum(0, d - 1, lambda i: relu(S[i] @ Z + w[i]) * Z[i] + x[i]) ** 6)
    attempt = Attempt()
    goal = Goal((), (E(X**2) >= a).node).assuming((large == a).node)
    assert prove(goal, attempt) is None
    assert attempt.overflows
