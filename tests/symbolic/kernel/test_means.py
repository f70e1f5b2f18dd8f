"""Means at exact points: finite laws, moments, closed forms and quadrature. An enclosure must hold the true value."""

import random
from fractions import Fraction
from types import SimpleNamespace

import mpmath
import numpy as np
import pytest
from flint import arb
from scipy import special

import lemmata as lm
from lemmata.language.core.errors import LimitError
from lemmata.symbolic.crosscheck import Crosscheck, UnsoundError
from lemmata.symbolic.kernel.evaluate.judge import Evaluator
from lemmata.symbolic.kernel.evaluate.numbers import Missing, NoValue, Undecided, ball
from lemmata.symbolic.kernel.evaluate.point import FiniteLaw, Point, read, write
from lemmata.symbolic.kernel.goals import Goal, Rejected
from lemmata.symbolic.kernel.rules.expand import expand

E, P = lm.expectation, lm.probability
g, h, k = (lm.RandomReal(name, lm.gaussian(1)) for name in "ghk")
X, Y = (lm.RandomReal(name, lm.exponential(2)) for name in "XY")
u, v, w = (lm.RandomReal(name, lm.uniform(-1, 1)) for name in "uvw")
pair = lm.RandomVector("pair", 2, lm.gaussian(lm.constant([[1, 0.5], [0.5, 1]])))
z, G = lm.RandomVector("z", 6, lm.gaussian(2)), lm.RandomMatrix("G", 2, 3, lm.gaussian(1))
a, b, M = lm.RandomReal("a"), lm.RandomReal("b"), lm.RandomMatrix("M", 2, 2)
sym, signs = lm.RandomReal("sym", lm.any_symmetric()), lm.RandomVector("signs", 3, lm.rademacher())
theta, p, c = lm.Vector("theta", 2), lm.Vector("p", 2), lm.Real("c")
soft, weighted = lm.RandomIndex("i", 2, lm.softmax(theta)), lm.RandomIndex("j", 2, p)
POINT = Point(
    {},
    {"theta": read([1, 2]), "p": read([1, 0]), "c": read({"poly": ["-2", "0", "1"], "interval": ["1", "2"]})},
    {
        "a": FiniteLaw(read([1, 3]), read(["1/4", "3/4"])),
        "M": FiniteLaw(read([[[1, 2], [3, 4]], [[0, 0], [0, 0]]]), read(["1/2", "1/2"])),
    },
)


def at(term):
    return Evaluator(POINT)(term.node)


def sigmoid(x):
    return 1 / (1 + lm.exp(-x))


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (lm.variance(lm.total(lm.samples(a, 3))), "9/4"),
        (E(M @ M), [["7/2", "5"], ["15/2", "11"]]),
        (E(lm.trace(lm.samples(M, 2)[0] @ lm.samples(M, 2)[1])), "29/4"),
        (E(1 / p[weighted]), "1"),
        (P(theta[soft] > 0), "1"),
        (E(lm.total(signs) ** 4), "21"),
        (E(G @ G.T @ G @ G.T), [["18", "0"], ["0", "18"]]),
        (E((a * g + X * u) ** 2), "43/6"),
        (lm.variance(lm.total(lm.samples(X, 30))), "15/2"),
        (E(lm.det(G @ G.T)), "6"),
        (E(lm.relu(g) ** 2), "1/2"),
        (P(u + v + w > 1), "1/6"),
        (P(abs(u) <= 1), "1"),
        (P(g == 0), "0"),
        (E(lm.exp(lm.total(lm.samples(X, 5)))), "32"),
        (E(lm.RandomVector("flat", 2, lm.gaussian(lm.ones(2, 2)))[1] ** 4), "3"),
    ],
)
def test_exact_means(term, expected):
    assert write(at(term)) == expected


def test_irrational_coefficients_and_covariances():
    x = lm.RandomVector("x", 2, lm.gaussian(lm.diag([c, 1]) + 1))
    assert at(E(x[0] ** 2 * x[1] ** 2) == 2 * c + 4) is True
    assert at(E((c * g + lm.log(3)) ** 2) == 3) is False


Phi, pi = mpmath.ncdf, mpmath.pi


@pytest.mark.parametrize(
    ("term", "truth", "within"),
    [
        (E(lm.relu(g)), lambda: 1 / mpmath.sqrt(2 * pi), 1e-30),
        (E(lm.maximum(g, h)), lambda: 1 / mpmath.sqrt(pi), 1e-30),
        (P(g > 10), lambda: Phi(-10), 1e-35),
        (P(X + Y > 1), lambda: 3 * mpmath.exp(-2), 1e-30),
        (P(abs(lm.total(z)) > 1), lambda: 2 * Phi(-1 / mpmath.sqrt(12)), 1e-30),
        (E(theta[soft]), lambda: 1 + 1 / (1 + mpmath.exp(-1)), 1e-30),
        (E(lm.relu(pair[0]) * lm.relu(pair[1])), lambda: (mpmath.sqrt(3) / 2 + pi / 3) / (2 * pi), 1e-10),
        (P((pair[0] > 0) & (pair[1] > 0)), lambda: 1 / mpmath.mpf(3), 1e-10),
        (E(lm.maximum(g, h, k)), lambda: 1.5 / mpmath.sqrt(pi), 1e-10),
        (P(g * g + h * h > 2), lambda: mpmath.exp(-1), 1e-9),
        (E(lm.exp(g * g / 4)), lambda: mpmath.sqrt(2), 1e-10),
        (E(lm.sin(1 + g)), lambda: mpmath.sin(1) * mpmath.exp(-0.5), 1e-10),
        (E(lm.normal_cdf(1 + g)), lambda: Phi(1 / mpmath.sqrt(2)), 1e-10),
        (E(lm.sqrt(X)), lambda: mpmath.sqrt(pi / 8), 1e-9),
        (E(sigmoid(lm.total(z))), lambda: 0.5, 1e-10),
        (E(sigmoid(X - Y)), lambda: 0.5, 1e-3),
        (E(E(lm.relu(g + h), given=g) * g), lambda: 0.5, 1e-9),
    ],
)
def test_enclosures_hold_closed_forms(term, truth, within):
    with mpmath.workdps(80):
        found, expected = ball(at(term)), mpmath.mpf(truth())
        assert abs(mpmath.mpf(found.mid()) - expected) <= mpmath.mpf(found.rad()) + mpmath.mpf(10) ** -75
    assert found.rad() < within


@pytest.mark.parametrize(
    "term",
    [
        E(lm.exp(2 * X)),
        E(lm.exp(3 * X) / (1 + X)),
        E(lm.exp(g * g / 2)),
        E(1 / (a - 1)),
        E(1 / soft),
        E(g / (c * c - 2)),
        E(lm.RandomIndex("q", 2, theta)),
        E(lm.RandomIndex("q", 2, [2, -1])),
        E(lm.RandomVector("x", 2, lm.gaussian(lm.constant([[0, 1], [1, 0]])))),
        E(lm.RandomVector("x", 2, lm.gaussian(lm.constant([[1, 0], [0.5, 1]])))),
        E(lm.RandomVector("x", 2, lm.gaussian(lm.diag([1, 1 - c])))),
    ],
)
def test_means_without_a_value(term):
    assert isinstance(at(term), NoValue)


def both(function):
    x = lm.RandomVector("x", 2, lm.gaussian(1))
    return E(function(x[0], x[1]))


@pytest.mark.parametrize(
    "term",
    [
        E(1 / g),
        E(1 / u**2),
        E(g * lm.exp(g**4)),
        E(lm.log(g) - lm.log(g)),
        E(0 * lm.sqrt(u)),
        E(1 / lm.relu(g)),
        E(lm.relu(g) / lm.relu(g)),
        E(lm.exp(lm.exp(g))),
        E(lm.sin(X) * lm.exp(2 * X)),
        E(lm.RandomReal("r", lm.exponential(g))),
        E(lm.RandomIndex("q", 2, [u, 1 - u])),
        both(lambda x, y: y * lm.exp(x * x)),
        both(lambda x, y: y * lm.mask(y + x) * lm.exp(x * x / 2)),
        both(lambda x, y: lm.exp(x * y)),
    ],
)
def test_no_value_is_given_to_a_mean_that_lacks_one(term):
    assert isinstance(at(term), Missing)


def test_a_mean_that_converges_is_not_said_to_diverge():
    for term in E(lm.exp(2 * X) / (1 + X) ** 2), E(lm.exp(2 * X) * lm.mask(1 - X)), E(lm.exp(g * g) - lm.exp(g**2)):
        assert not isinstance(at(term), NoValue)


def test_enumeration_counts_against_the_budget():
    with pytest.raises(LimitError):
        at(E(lm.total(lm.samples(a, 200))))


def test_one_claim_may_need_both_algebraic_numbers_and_quadrature():
    assert at(P(abs(lm.total(z)) > 1) + E(sigmoid(g)) == 1) is False
    assert at(E(sigmoid(lm.total(z)) * sigmoid(-lm.total(z))) == 1) is False


def test_a_true_equality_is_integrated_once():
    evaluate = Evaluator(POINT)
    assert isinstance(evaluate((E(sigmoid(X - Y)) == 0.5).node), Undecided)
    first, *later = (exact.budget.total - exact.budget.left for _, exact in evaluate.rungs)
    assert sum(later) < first / 5


# The same random formula is built with each of these.
EXACT = SimpleNamespace(
    number=Fraction, exp=lm.exp, log=lm.log, sin=lm.sin, sqrt=lm.sqrt, cdf=lm.normal_cdf, max=lm.maximum,
    where=lambda x, a, b: lm.cases((x >= 0, a), otherwise=b),
)  # fmt: skip
GRID = SimpleNamespace(
    number=lambda p, q: p / q, exp=np.exp, log=np.log, sin=np.sin, sqrt=np.sqrt, cdf=special.ndtr, max=np.maximum,
    where=lambda x, a, b: np.where(x >= 0, a, b),
)  # fmt: skip
DIGITS = SimpleNamespace(
    number=lambda p, q: mpmath.mpf(p) / q, exp=mpmath.exp, log=mpmath.log, sin=mpmath.sin, sqrt=mpmath.sqrt, cdf=Phi,
    max=max, where=lambda x, a, b: a if x >= 0 else b,
)  # fmt: skip


def formula(seed, m, xs, nested_kinks):
    """Without nested kinks, and for one variable, every kink is at a multiple of 1/4 between -2 and 2."""
    rng = random.Random(seed)

    def affine():
        terms = (x * m.number(rng.choice([-2, -1, 1, 2]), 2) for x in rng.sample(xs, rng.randint(1, len(xs))))
        return sum(terms) + m.number(rng.randint(-4, 4), 4)

    def term(depth):
        if not depth:
            return affine()
        x, kink = term(depth - 1), term(depth - 1) if nested_kinks else affine()
        return rng.choice([
            lambda: x + term(depth - 1), lambda: x * term(depth - 1), lambda: x * m.max(kink, 0), lambda: abs(kink) - x,
            lambda: m.where(kink, x, affine()), lambda: x * m.exp(affine() / 4), lambda: m.log(1 + m.exp(affine())) + x,
            lambda: x / (1 + m.exp(affine())), lambda: m.sin(affine()) * x, lambda: m.sqrt(abs(affine())) + x,
            lambda: m.cdf(x), lambda: x / (1 + affine() ** 2), lambda: m.max(x, kink) if nested_kinks else -x,
        ])()  # fmt: skip

    return term(2)


# Each with its density and a range outside which that is negligible.
LAWS = [
    (lambda: lm.gaussian(2, 1), lambda m, x: m.exp(-((x - 1) ** 2) / 4) / m.sqrt(4 * m.pi), (-15, 17)),
    (lambda: lm.uniform(-1, 2), lambda m, x: m.number(1, 3) + 0 * x, (-1, 2)),
    (lambda: lm.exponential(2), lambda m, x: 2 * m.exp(-2 * x), (0, 40)),
]
GRID.pi, DIGITS.pi = np.pi, pi


def check_against_mpmath(seed):
    law, density, (low, high) = LAWS[seed % 3]
    found = at(E(formula(seed, EXACT, [lm.RandomReal("x", law())], False)))
    cuts = sorted({low, high, *(t for t in [*np.arange(-2, 2.1, 0.25).tolist(), -6, 6, 15] if low < t < high)})
    with mpmath.workdps(16):
        truth = mpmath.quad(lambda x: formula(seed, DIGITS, [x], False) * density(DIGITS, x), cuts, maxdegree=6)
    assert ball(found).overlaps(arb(float(truth), 1e-12 * (1 + abs(float(truth))))), (seed, found, truth)
    assert ball(found).rad() < 1e-7


def check_against_a_grid(seed, count):
    """Whether the enclosure is narrow."""
    laws, n = [LAWS[seed // 3**k % 3] for k in range(count)], 600 if count == 2 else 100_000
    found = at(E(formula(seed, EXACT, [lm.RandomReal(f"x{k}", law()) for k, (law, _, _) in enumerate(laws)], True)))
    if isinstance(found, Undecided):
        return False
    ends = [(max(low, -8), min(high, 10)) for _, _, (low, high) in laws]
    xs = np.ix_(*(low + (np.arange(n + k) + 0.5) * (high - low) / (n + k) for k, (low, high) in enumerate(ends)))
    terms = formula(seed, GRID, list(xs), True)
    for x, (_, density, _) in zip(xs, laws, strict=True):
        terms = terms * density(GRID, x) * (x.flat[1] - x.flat[0])
    error = (0.02 if count == 2 else 5e-4) * (np.abs(terms).sum() + 0.1)
    assert ball(found).overlaps(arb(terms.sum(), error)), (seed, found, terms.sum())
    return ball(found).rad() < 1e-3


@pytest.mark.parametrize("seed", range(12))
def test_enclosures_hold_what_mpmath_finds(seed):
    check_against_mpmath(seed)


@pytest.mark.parametrize(("count", "seeds", "least"), [(1, 40, 36), (2, 12, 7)])
def test_enclosures_with_nested_kinks_hold_a_riemann_sum(count, seeds, least):
    assert sum(check_against_a_grid(seed, count) for seed in range(seeds)) >= least


def expands(claim, *facts):
    try:
        return expand(Goal(tuple(fact.node for fact in facts), claim.node), {"rule": "expand", "z3": 100_000}) == []
    except Rejected:
        return False


As, Syms = lm.samples(a, 3), lm.samples(sym, 2)


@pytest.mark.parametrize(
    "claim",
    [
        lm.variance(lm.total(As)) == 3 * lm.variance(a),
        E(As[0] * As[1] * b) == E(a) ** 2 * E(b),
        E(Syms[0] * Syms[1] ** 3) == 0,
        E((c * u + X) ** 2) == c**2 / 3 + 0.5,
        E(G @ G.T @ G @ G.T) == 18 * lm.eye(2),
        E(theta[weighted]) == p @ theta,
        E((signs[0] + c * signs[1]) ** 2) == 1 + c**2,
        E(M.T) == E(M).T,
    ],
)
def test_expand_proves(claim):
    assert expands(claim)
    Crosscheck(Point({})).check(Goal((), claim.node))


@pytest.mark.parametrize(
    "claim",
    [
        E(a**3) == 0,
        E(X) == 0,
        E(lm.RandomReal("unit", lm.uniform(0, 1)) ** 3) == 0,
        E(a) == E(b),
        E(As[0] * As[1]) == E(a**2),
        E(As[0] * As[0]) == E(a) ** 2,
        E(M[0, 0] * M[1, 1]) == E(M[0, 0]) * E(M[1, 1]),
        E(M[0, 1]) == E(M[1, 0]),
        E(lm.relu(As[0]) * lm.relu(As[1])) == E(lm.relu(a) ** 2),
        E(lm.relu(Syms[0] * Syms[1])) == 0,
        E(lm.relu(g)) == E(lm.relu(lm.RandomReal("unit", lm.uniform(0, 1)))),
    ],
)
def test_expand_does_not_prove_and_the_crosscheck_refutes(claim):
    assert not expands(claim)
    with pytest.raises(UnsoundError):
        Crosscheck(Point({})).check(Goal((), claim.node))


def test_a_weight_that_may_be_zero_does_not_cancel_a_divisor():
    claim = E(1 / p[weighted]) == 2
    assert at(claim) is False
    assert not expands(claim, p >= 0, lm.total(p) == 1)
    assert expands(claim, p > 0)


def test_a_law_of_matrices_must_be_symmetric_if_it_is_said_to_be():
    claim = lm.Theorem("t", then=E(lm.RandomMatrix("S", 1, 2, lm.any_symmetric()))[0, 0] == 0)
    with pytest.raises(lm.SpecError, match="must be symmetric"):
        lm.check_at(claim, S={"points": [[[1, 2]], [[-1, 2]]], "weights": [0.5, 0.5]})
