"""The claims about convex and smooth functions in examples/, and their false neighbours."""

import functools
import runpy
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest

import lemmata as lm
from lemmata import norm

NAMES = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "convex_optimisation.py"))
CLAIMS = {claim.id: claim for claim in NAMES.values() if isinstance(claim, lm.Theorem)}
e = SimpleNamespace(**NAMES)
f, h, F, C, x, y, u, x0, best = e.f, e.h, e.F, e.C, e.x, e.y, e.u, e.x0, e.best
L, mu, eta, G, R, T = e.L, e.mu, e.eta, e.G, e.R, e.T
LESS, MORE = Fraction(99, 100), Fraction(101, 100)
mean = lm.Sum(0, T - 1, lambda t: e.projected[t]) / T

# Each constant is past the tight one, mostly by 1%.
PUSHED = {
    "descent-lemma": f(y) <= f(x) + f.grad(x) @ (y - x) + LESS * L / 2 * norm(y - x) ** 2,
    "sufficient-decrease": f(x - eta * f.grad(x)) <= f(x) - MORE * eta / 2 * norm(f.grad(x)) ** 2,
    "co-coercivity": (f.grad(x) - f.grad(y)) @ (x - y) >= MORE * norm(f.grad(x) - f.grad(y)) ** 2 / L,
    "self-bounding": norm(f.grad(x)) ** 2 <= LESS * 2 * L * (f(x) - f(best)),
    "polyak-lojasiewicz": norm(f.grad(x)) ** 2 >= MORE * 2 * mu * (f(x) - f(lm.argmin(f))),
    "gradient-descent/contraction": norm(x - eta * f.grad(x) - best) <= (1 - MORE * eta * mu) * norm(x - best),
    "projection/nonexpansive": norm(lm.project(x, C) - lm.project(y, C)) <= LESS * norm(x - y),
    "prox/nonexpansive": norm(lm.prox(h, x, eta) - lm.prox(h, y, eta)) <= LESS * norm(x - y),
    "proximal-gradient/step": (f + h)(e.forward_backward) - (f + h)(u)
    <= (LESS * norm(x - u) ** 2 - norm(e.forward_backward - u) ** 2) / (2 * eta),
    "extragradient/step": norm(x - eta * F(e.half) - best) ** 2
    <= norm(x - best) ** 2 - (1 - LESS * eta**2 * L**2) * norm(x - e.half) ** 2,
    "nesterov/potential": e.potential(*e.accelerated([x, e.z], e.t + 1), e.t + 1) <= LESS * e.potential(x, e.z, e.t),
    "gradient-descent/rate": f(e.gd[T]) - f(best) <= L * e.distance**2 / (5 * T),
    "gradient-descent/tight-rate": CLAIMS["gradient-descent/one-percent-better"].then,
    "gradient-descent/linear-rate": f(e.gd[T]) - f(best) <= LESS * (1 - mu / L) ** (2 * T) * (f(x0) - f(best)),
    "gradient-descent/nonconvex": lm.Min(0, T - 1, lambda t: norm(f.grad(e.gd[t])) ** 2)
    <= LESS * 2 * L * (f(x0) - f(best)) / T,
    "nesterov/rate": f(e.states[T][0]) - f(best) <= LESS * L * e.distance**2 / (2 * T * (T + 1)),
    "proximal-gradient/rate": (f + h)(e.ista[T]) - (f + h)(best) <= LESS * L * e.distance**2 / (4 * T),
    "projected-subgradient": f(mean) - f(best) <= LESS * R * G / lm.sqrt(T),
    "online-gradient-descent": lm.Sum(0, T - 1, lambda t: e.losses[t](e.online[t]) - e.losses[t](u))
    <= norm(x0 - u) ** 2 / (2 * eta) + LESS * eta * G**2 * T / 2,
    "softplus": lm.smooth(e.softplus, LESS / 4),
    "least-squares": lm.smooth(e.least_squares, LESS * lm.opnorm(e.A) ** 2),
}
# The position of the hypothesis of convexity or monotonicity.
CONVEXITY = [
    ("co-coercivity", 0),
    ("polyak-lojasiewicz", 0),
    ("gradient-descent/contraction", 0),
    ("prox/nonexpansive", 0),
    ("proximal-gradient/step", 0),
    ("proximal-gradient/step", 2),
    ("extragradient/step", 0),
    ("nesterov/potential", 0),
    ("gradient-descent/rate", 0),
    ("gradient-descent/tight-rate", 0),
    ("gradient-descent/linear-rate", 0),
    ("nesterov/rate", 0),
    ("projected-subgradient", 0),
    ("jensen", 0),
]

check = functools.partial(lm.check, diagnose=False)


def test_there_are_at_least_25():
    assert len(CLAIMS) >= 25


@pytest.mark.parametrize("name", CLAIMS)
def test_each_is_proved_or_fails_as_expected(name):
    claim = CLAIMS[name]
    assert check(claim).verdict == ("proved" if claim.expect == "holds" else claim.expect)


@pytest.mark.parametrize("name", PUSHED)
def test_a_constant_past_the_tight_one_is_refuted(name):
    assert check(lm.Theorem(name, given=CLAIMS[name].given, then=PUSHED[name])).verdict == "refuted"


def without(name, position):
    given = [hypothesis for k, hypothesis in enumerate(CLAIMS[name].given) if k != position]
    return check(lm.Theorem(name, given=given, then=CLAIMS[name].then)).verdict


@pytest.mark.parametrize(("name", "position"), CONVEXITY)
def test_it_is_refuted_without_convexity(name, position):
    assert without(name, position) == "refuted"


@pytest.mark.parametrize("name", ["proximal-gradient/rate", "online-gradient-descent"])
def test_a_worst_case_that_breaks_a_rate_keeps_it_from_holding(name):
    assert without(name, 0) in ("inconclusive", "refuted")
