"""Inequalities between a few real numbers. Each is tried where it is the claim, which spares the search."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.chance.laws import gaussian
from lemmata.language.chance.means import probability
from lemmata.language.chance.variables import RandomReal
from lemmata.language.core.construct import make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Op
from lemmata.language.operators.functions import normal_cdf
from lemmata.language.vocabulary.entrywise import exp, log, relu, sigmoid, softplus, sqrt, tanh
from lemmata.language.vocabulary.variables import Real
from lemmata.symbolic.kernel.lemma import Lemma, on
from lemmata.symbolic.library.steps import Command, case, have, use

x, y, a, b, r, t = map(Real, "xyabrt")


def as_claim(name: str, then: Prop, *given: Prop) -> Lemma:
    return Lemma(name, then, given=given, triggers=[on(then, claim=True)])


def _logarithms() -> list[Lemma]:
    entropy = -a * log(a) - (1 - a) * log(1 - a)
    divergence = a * log(a / b) + (1 - a) * log((1 - a) / (1 - b))
    mixed, summed = log(t * a + (1 - t) * b), (a + b) * log((a + b) / (x + y))
    return [
        as_claim("log/above-ratio", x / (1 + x) <= log(1 + x), x > -1),
        as_claim("log/above-parabola", x - x**2 / 2 <= log(1 + x), x >= 0),
        as_claim("log/below-root", log(x) <= sqrt(x), x > 0),
        as_claim("log/tangent", log(a) <= a / b + log(b) - 1, a > 0, b > 0),
        as_claim("log/concave", t * log(a) + (1 - t) * log(b) <= mixed, a > 0, b > 0, t >= 0, t <= 1),
        as_claim("log/sum-of-two", summed <= a * log(a / x) + b * log(b / y), a > 0, b > 0, x > 0, y > 0),
        as_claim("binary/entropy", entropy <= log(2), a > 0, a < 1),
        as_claim("binary/pinsker", 2 * (a - b) ** 2 <= divergence, a > 0, a < 1, b > 0, b < 1),
    ]


def _exponentials() -> list[Lemma]:
    return [
        as_claim("exp/below-parabola", exp(x) <= 1 + x + x**2, x <= 1),
        as_claim("exp/above-parabola", 1 + x + x**2 / 2 <= exp(x), x >= 0),
        as_claim("exp/convex", exp(t * x + (1 - t) * y) <= t * exp(x) + (1 - t) * exp(y), t >= 0, t <= 1),
        as_claim("exp/cosh", (exp(x) + exp(-x)) / 2 <= exp(x**2 / 2)),
        as_claim("exp/bernoulli-variable", log(1 - t + t * exp(x)) <= t * x + x**2 / 8, t >= 0, t <= 1),
    ]


def _powers() -> list[Lemma]:
    return [
        as_claim("power/young", x * y <= x**a / a + y**b / b, x >= 0, y >= 0, a > 1, b > 1, 1 / a + 1 / b == 1),
        as_claim("power/bernoulli", 1 + r * x <= (1 + x) ** r, x >= -1, r >= 1),
        as_claim("power/means", a**t * b ** (1 - t) <= t * a + (1 - t) * b, a > 0, b > 0, t >= 0, t <= 1),
        as_claim("power/subadditive", (a + b) ** r <= a**r + b**r, a >= 0, b >= 0, r > 0, r <= 1),
        Lemma("power/root-of-gap", abs(sqrt(a) - sqrt(b)) <= sqrt(abs(a - b)), given=[a >= 0, b >= 0], triggers=()),
        as_claim("power/of-sum", (a + b) ** r <= 2 ** (r - 1) * (a**r + b**r), a >= 0, b >= 0, r >= 1),
    ]


def _activations() -> list[Lemma]:
    return [
        as_claim("sigmoid/lipschitz", abs(sigmoid(x) - sigmoid(y)) <= abs(x - y) / 4),
        as_claim("tanh/lipschitz", abs(tanh(x) - tanh(y)) <= abs(x - y)),
        as_claim("tanh/below-abs", abs(tanh(x)) <= abs(x)),
        as_claim("softplus/lipschitz", abs(softplus(x) - softplus(y)) <= abs(x - y)),
        as_claim("softplus/near-relu", softplus(x) <= relu(x) + log(2)),
        as_claim("softplus/smooth", softplus(y) <= softplus(x) + sigmoid(x) * (y - x) + (y - x) ** 2 / 8),
    ]


def _normal_tails() -> list[Lemma]:
    """A gap that only falls, and is below 0 at x, would be below -1 / y at a far point y."""
    above = probability(RandomReal("Z", gaussian(1)) > x)

    def tail(x: Expr) -> Expr:
        return 1 - normal_cdf(x)

    def density(x: Expr) -> Expr:
        return exp(-(x**2) / 2) / sqrt(2 * Expr(make(Op.PI)))

    def at_infinity(gap: Callable[[Expr], Expr], first: Callable[[Expr], list[Prop | Command]]) -> list[Command]:
        far = x + 1 / -gap(x)
        falls, small = gap(far) <= gap(x), -1 / far <= gap(far)
        return [
            case(0 <= gap(x)),
            have(x < far, by=[x > 0, gap(x) < 0], of_any=[gap(x)]),
            have(falls, by=[x > 0, x < far], of_any=[far]),
            have(small, *first(far), by=[far > 0], of_any=[far]),
            have(0 <= gap(x), by=[x > 0, gap(x) < 0, falls, small], of_any=[gap(x), gap(far)]),
        ]

    upper, lower = density(x) / x, x * density(x) / (1 + x**2)
    half = tail(x) <= exp(-(x**2) / 2) / 2
    return [
        Lemma(
            "normal/chernoff",
            tail(x) <= exp(-(x**2) / 2),
            given=[x > 0],
            triggers=(),
            steps=[above <= exp(-(x**2) / 2), above == tail(x)],
        ),
        Lemma(
            "normal/mills",
            tail(x) <= upper,
            given=[x > 0],
            triggers=(),
            steps=at_infinity(
                lambda x: density(x) / x - tail(x), lambda y: [use("normal/chernoff", x=y), exp(-(y**2) / 2) <= 1 / y]
            ),
        ),
        Lemma(
            "normal/mills-below",
            lower <= tail(x),
            given=[x > 0],
            triggers=(),
            steps=at_infinity(
                lambda x: tail(x) - x * density(x) / (1 + x**2), lambda y: [y * density(y) / (1 + y**2) <= 1 / y]
            ),
        ),
        Lemma("normal/tail", half, given=[x >= 0], triggers=(), steps=[case(x >= sqrt(2 / Expr(make(Op.PI))))]),
    ]


def lemmas() -> list[Lemma]:
    return [*_logarithms(), *_exponentials(), *_powers(), *_activations(), *_normal_tails()]
