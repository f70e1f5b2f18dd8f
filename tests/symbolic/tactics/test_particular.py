"""Classes and minimisers of particular functions are proved in every dimension, and their false neighbours are not."""

import json
import math

import pytest

import lemmata as lm
from lemmata import convex, lipschitz_continuous, monotone, norm, opnorm, smooth, strongly_convex
from lemmata.language.core.construct import FALSE
from lemmata.language.statement import Statement
from lemmata.symbolic.certify import Prover
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.proof import closes, goal_of
from lemmata.symbolic.prove import TACTICS, prove
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.composition import by_lemmas
from lemmata.symbolic.tactics.particular.tactic import by_function_classes

n, m = lm.sizes("n m")
x, z, a = (lm.Vector(name, n) for name in "xza")
b, y, A, S = lm.Vector("b", m), lm.Vector("y", m), lm.Matrix("A", m, n), lm.Matrix("S", n, n)
s, r, L, M, mu, c = map(lm.Real, ["s", "r", "L", "M", "mu", "c"])
f, g, h, k = lm.Function("f", n), lm.Function("g", n), lm.Function("h"), lm.Function("k", m)
fs, F, C = lm.Function("fs", n, count=m), lm.Function("F", n, out=n), lm.ConvexSet("C", n)


def of_x(formula):
    return lm.function(x, formula)


def of_s(formula):
    return lm.function(s, formula)


def each(proposition):
    return lm.forall(0, m - 1, proposition)


def mean(term):
    return lm.Sum(0, m - 1, term) / m


def any_two(proposition):
    return lm.forall(x, lm.forall(z, proposition))


def softplus(u):
    return lm.log(1 + lm.exp(u))


huber = lm.cases((abs(s) <= c, s**2 / 2), otherwise=c * (abs(s) - c / 2))
logistic = of_x(mean(lambda i: softplus(-y[i] * (A[i] @ x))))
labels = each(lambda i: y[i] ** 2 == 1)
log_sum_exp = of_x(lm.log(lm.total(lm.exp(x))))
ridge = of_x(norm(A @ x - b) ** 2 / 2 + c / 2 * norm(x) ** 2)
rising = lm.forall(s, lm.forall(r, lm.implies(s <= r, h(s) <= h(r))))
H, change = f.hessian(x), f.grad(x) - f.grad(z)

# Each has hypotheses, and a conclusion that is true at e = 0 and false at e = 1/10.
TIGHT = {
    "sum": ([smooth(f, L), smooth(g, M)], lambda e: smooth(f - g, L + M - e)),
    "multiple": ([smooth(f, L)], lambda e: smooth(f * c, (1 - e) * abs(c) * L)),
    "mean": ([each(lambda i: smooth(fs[i], L))], lambda e: smooth(of_x(mean(lambda i: fs[i](x))), (1 - e) * L)),
    "affine": ([smooth(k, L)], lambda e: smooth(of_x(k(A @ x + b)), (1 - e) * L * opnorm(A) ** 2)),
    "maximum": (
        [strongly_convex(f, mu), strongly_convex(g, M)],
        lambda e: strongly_convex(of_x(lm.maximum(f(x), g(x))), lm.minimum(mu, M) + e),
    ),
    "largest": ([], lambda e: strongly_convex(of_x(lm.Max(0, m - 1, lambda i: A[i] @ x + b[i])), e)),
    "shifted": ([strongly_convex(f, mu)], lambda e: convex(of_x(f(x) - (mu + e) / 2 * norm(x) ** 2))),
    "softplus": ([], lambda e: smooth(of_s(softplus(s)), (1 - e) / 4)),
    "huber": ([c > 0], lambda e: smooth(of_s(huber), 1 - e)),
    "radial": ([], lambda e: smooth(of_x(lm.sqrt(1 + norm(x) ** 2)), 1 - e)),
    "norms": ([], lambda e: strongly_convex(of_x(norm(A @ x - b) + norm(x, 1) + norm(x, math.inf)), e)),
    "differences": ([], lambda e: strongly_convex(of_x(lm.Sum(1, n - 1, lambda i: abs(x[i] - x[i - 1]))), e)),
    "quadratic": ([lm.psd(S)], lambda e: strongly_convex(of_x(x @ S @ x / 2 + a @ x), lm.lambda_min(S) + e)),
    "ridge": ([c > 0], lambda e: smooth(ridge, lm.lambda_max(A.T @ A) + (1 - e) * c)),
    "logistic": ([labels], lambda e: smooth(logistic, (1 - e) * opnorm(A) ** 2 / (4 * m))),
    "hinge": (
        [labels, each(lambda i: norm(A[i]) <= L)],
        lambda e: lipschitz_continuous(of_x(mean(lambda i: lm.relu(1 - y[i] * (A[i] @ x)))), (1 - e) * L),
    ),
    "one-norm": ([], lambda e: lipschitz_continuous(of_x(norm(x, 1)), (1 - e) * lm.sqrt(n))),
    "network": (
        [],
        lambda e: lipschitz_continuous(of_x(y @ lm.relu(A @ x + b)), (1 - e) * norm(y) * opnorm(A)),
    ),
    "step": ([smooth(f, L), c > 0], lambda e: lipschitz_continuous(of_x(x - c * f.grad(x)), 1 + (1 - e) * c * L)),
    "operator": ([monotone(F, mu), lm.psd(S)], lambda e: monotone(of_x(F(x) + S @ x), mu + e)),
    "cocoercive": ([lm.psd(S), 0 < L, lm.lambda_max(S) <= L], lambda e: lm.cocoercive(of_x(S @ x), (1 + e) / L)),
    "tangents": (
        [any_two(f(z) >= f(x) + f.grad(x) @ (z - x) + mu / 2 * norm(z - x) ** 2)],
        lambda e: strongly_convex(f, mu + e),
    ),
    "gradients": ([any_two(norm(change) <= L * norm(x - z))], lambda e: smooth(f, (1 - e) * L)),
    "from a Hessian": ([lm.forall(x, lm.psd(H - mu * lm.eye(n)))], lambda e: strongly_convex(f, mu + e)),
    "to a Hessian": ([smooth(f, L), H == S], lambda e: opnorm(H) <= (1 - e) * L),
    "argmin": ([lm.pd(S)], lambda e: lm.argmin(of_x(x @ S @ x / 2 - a @ x)) == (1 + e) * lm.inv(S) @ a),
    "prox": ([c > 0], lambda e: lm.prox(of_s(abs(s)), r, c) == lm.sign(r) * lm.relu(abs(r) - (1 + e) * c)),
    "projection": ([], lambda e: lm.argmin(of_x(norm(x - z) ** 2), over=C) == lm.project((1 + e) * z, C)),
}
# Each is false without its last hypothesis.
NEEDED = {
    "weights": ([each(lambda i: convex(fs[i])), y >= 0], convex(of_x(mean(lambda i: y[i] * fs[i](x))))),
    "exponential": ([convex(f)], convex(of_x(lm.exp(f(x))))),
    "rising": ([convex(f), convex(h), rising], convex(of_x(h(f(x))))),
    "square": ([convex(f), lm.forall(x, f(x) >= 0)], convex(of_x(f(x) ** 2))),
    "log-sum-exp": (
        [each(lambda i: convex(fs[i]))],
        convex(of_x(lm.log(lm.Sum(0, m - 1, lambda i: lm.exp(fs[i](x)))))),
    ),
    "stationary": (
        [f.grad(z) + c * z == 0, c > 0, convex(f)],
        lm.minimizes(z, of_x(f(x) + c / 2 * norm(x) ** 2)),
    ),
    "kink": ([c > 0], lm.differentiable(of_s(huber))),
}
# Each can be met without its last hypothesis.
VACUOUS = {
    "lipschitz": [strongly_convex(f, mu), lipschitz_continuous(f, L), mu > 0],
    "gradient": [strongly_convex(f, mu), lm.forall(x, norm(f.grad(x)) <= L), mu > 0],
    "values": [strongly_convex(h, mu), lm.forall(s, h(s) <= M), mu > 0],
    "constants": [strongly_convex(f, mu), smooth(f, L), mu > L],
    "operator": [monotone(F, mu), lm.forall(x, norm(F(x)) <= L), mu > 0],
    "regularised": [convex(f), lipschitz_continuous(of_x(f(x) + c * norm(x) ** 2), L), c > 0],
}


def statement_of(given, then):
    return Statement(tuple(hypothesis.node for hypothesis in given), then)


def is_proved(given, then, lemmas=()):
    """By all tactics, with a certificate that still checks once it is stored."""
    statement = statement_of(given, then)
    goal = goal_of(statement, then, {}, lemmas)
    proof = prove(goal, Attempt())
    return proof is not None and closes(goal, json.loads(json.dumps(proof)))


def is_proposed(given, then):
    """By this tactic, whether or not the kernel would accept it. The goals that it leaves get the cheap tactics."""
    attempt = Attempt(search=lambda goal: next(filter(None, (tactic(goal, attempt) for tactic in TACTICS[:2])), None))
    try:
        return by_function_classes(goal_of(statement_of(given, then), then, {}), attempt) is not None
    except Rejected:
        return False


@pytest.mark.parametrize("name", TIGHT)
def test_a_claim_is_proved_with_its_tight_constant_and_no_better(name):
    given, then = TIGHT[name]
    assert is_proved(given, then(0).node)
    assert not is_proposed(given, then(0.1).node)


@pytest.mark.parametrize("name", NEEDED)
def test_a_claim_is_proved_only_with_its_hypotheses(name):
    given, then = NEEDED[name]
    assert is_proved(given, then.node)
    assert not is_proposed(given[:-1], then.node)


@pytest.mark.parametrize("name", VACUOUS)
def test_hypotheses_that_no_function_meets_are_absurd(name):
    assert is_proved(VACUOUS[name], FALSE)
    assert not is_proposed(VACUOUS[name][:-1], FALSE)


def test_log_sum_exp_is_smooth_and_so_its_gradient_is_cocoercive():
    assert is_proved([], lm.cocoercive(log_sum_exp.grad, 1).node)
    assert not is_proposed([], lm.cocoercive(log_sum_exp.grad, 3).node)


def test_a_closed_form_has_a_value():
    then = lm.argmin(ridge) == lm.inv(A.T @ A + c * lm.eye(n)) @ A.T @ b
    assert None not in Prover(statement_of([c > 0], then.node), Attempt()).for_all_sizes()["defined"]


def descent(function, constant, u, v):
    return function(v) <= function(u) + function.grad(u) @ (v - u) + constant / 2 * norm(v - u) ** 2


@pytest.mark.parametrize(("given", "function", "constant"), [([], log_sum_exp, 1), ([smooth(g, M)], g, M)])
def test_a_lemma_about_any_function_applies_to_another(given, function, constant):
    lemma = statement_of([smooth(f, L)], descent(f, L, x, z).node)
    statement = statement_of(given, descent(function, constant, z, a).node)
    attempt = Attempt()
    prove(goal_of(statement, (0 <= n).node, {}), attempt)  # it sets up the search
    assert lemma.digest in json.dumps(by_lemmas(goal_of(statement, statement.then, {}, [lemma]), attempt))
