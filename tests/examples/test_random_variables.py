"""The claims about means and probabilities in examples/, and a slip in each of the main ones."""

import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import lemmata as lm
from lemmata import expectation as E
from lemmata import probability as P
from lemmata import variance as Var
from lemmata.report.script import script

NAMES = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "random_variables.py"))
CLAIMS = {claim.id: claim for claim in NAMES.values() if isinstance(claim, lm.Theorem)}
e = SimpleNamespace(**NAMES)
X, f, x, t, m, n, d, N, eta, sigma = e.X, e.f, e.x, e.t, e.m, e.n, e.d, e.N, e.eta, e.sigma


def changed(name, then=None, without=None):
    claim = CLAIMS[name]
    given = [each for k, each in enumerate(claim.given) if k != without]
    return pytest.param(given, claim.then if then is None else then, id=name)


repeated = lm.Sum(0, m - 1, lambda k: e.gradients[e.batch[0]]) / m
SLIPS = [
    changed("minibatch-variance", E(lm.norm(repeated - e.full) ** 2) == E(lm.norm(e.gradients[e.i] - e.full) ** 2) / m),
    changed("sgd-step", without=3),
    changed("chebyshev", P(abs(X - E(X)) >= t) <= Var(X) / t),
    changed("hoeffding", P(e.average - E(X) >= t) <= lm.exp(-3 * m * t**2 / (e.b - e.a) ** 2)),
    changed(
        "gaussian-kl", lm.kl(e.first, e.second) == E(lm.log(lm.density(e.second, e.draw) / lm.density(e.first, e.draw)))
    ),
    changed("diffusion-marginal", Var(e.noised[e.T][0]) == lm.sqrt(1 - e.alpha_bar)),
    changed("expected-improvement", E(lm.relu(e.outcome - e.b)) == (e.mu - e.b + sigma) * lm.normal_cdf(e.z)),
    changed("least-squares", lm.covariance(e.estimate) == sigma * lm.inv(e.design.T @ e.design)),
    changed(
        "score-function",
        lm.grad(E(e.reward[e.action]), e.theta) == E(e.reward[e.action] * lm.grad(e.policy[e.action], e.theta)),
    ),
    changed("wishart", E(e.G @ e.G.T @ e.G @ e.G.T) == d * (d + n) * lm.eye(n)),
]


@pytest.mark.parametrize("name", CLAIMS)
def test_it_is_proved(name):
    assert lm.check(CLAIMS[name], diagnose=False).verdict == "proved"


@pytest.mark.parametrize(("given", "then"), SLIPS)
def test_a_slip_is_refuted_and_its_script_agrees(given, then):
    result = lm.check(lm.Theorem("slip", given=given, then=then), diagnose=False)
    assert result.verdict == "refuted"
    run = subprocess.run([sys.executable, "-c", script(result)], capture_output=True, text=True, check=True)
    assert "The claim is false at this point." in run.stdout


def test_the_scope_names_the_laws_and_the_rules_name_hoeffdings_lemma():
    result = lm.check(CLAIMS["hoeffding"], diagnose=False)
    assert result.scope == "for all laws of X and all real values at all sizes"
    assert result.rules == ("hoeffding",)
