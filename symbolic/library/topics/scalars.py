"""Inequalities between a few real numbers. Each is tried where it is the claim, which spares the search."""

from __future__ import annotations

from lemmata.language.core.expr import Prop
from lemmata.language.vocabulary.entrywise import exp, log, relu, sigmoid, softplus, sqrt, tanh
from lemmata.language.vocabulary.variables import Real
from lemmata.symbolic.kernel.lemma import Lemma, on

x, y, a, b, r, t = map(Real, "xyabrt")


def _as_claim(name: str, then: Prop, *given: Prop) -> Lemma:
    return Lemma(name, then, given=given, triggers=[on(then, claim=True)])


def _logarithms() -> list[Lemma]:
    entropy = -a * log(a) - (1 - a) * log(1 - a)
    divergence = a * log(a / b) + (1 - a) * log((1 - a) / (1 - b))
    mixed, summed = log(t * a + (1 - t) * b), (a + b) * log((a + b) / (x + y))
    return [
        _as_claim("log/above-ratio", x / (1 + x) <= log(1 + x), x > -1),
        _as_claim("log/above-parabola", x - x**2 / 2 <= log(1 + x), x >= 0),
        _as_claim("log/below-root", log(x) <= sqrt(x), x > 0),
        _as_claim("log/tangent", log(a) <= a / b + log(b) - 1, a > 0, b > 0),
        _as_claim("log/concave", t * log(a) + (1 - t) * log(b) <= mixed, a > 0, b > 0, t >= 0, t <= 1),
        _as_claim("log/sum-of-two", summed <= a * log(a / x) + b * log(b / y), a > 0, b > 0, x > 0, y > 0),
        _as_claim("binary/entropy", entropy <= log(2), a > 0, a < 1),
        _as_claim("binary/pinsker", 2 * (a - b) ** 2 <= divergence, a > 0, a < 1, b > 0, b < 1),
    ]


def _exponentials() -> list[Lemma]:
    return [
        _as_claim("exp/below-parabola", exp(x) <= 1 + x + x**2, x <= 1),
        _as_claim("exp/above-parabola", 1 + x + x**2 / 2 <= exp(x), x >= 0),
        _as_claim("exp/convex", exp(t * x + (1 - t) * y) <= t * exp(x) + (1 - t) * exp(y), t >= 0, t <= 1),
        _as_claim("exp/cosh", (exp(x) + exp(-x)) / 2 <= exp(x**2 / 2)),
        _as_claim("exp/bernoulli-variable", log(1 - t + t * exp(x)) <= t * x + x**2 / 8, t >= 0, t <= 1),
    ]


def _powers() -> list[Lemma]:
    return [
        _as_claim("power/young", x * y <= x**a / a + y**b / b, x >= 0, y >= 0, a > 1, b > 1, 1 / a + 1 / b == 1),
        _as_claim("power/bernoulli", 1 + r * x <= (1 + x) ** r, x >= -1, r >= 1),
        _as_claim("power/means", a**t * b ** (1 - t) <= t * a + (1 - t) * b, a > 0, b > 0, t >= 0, t <= 1),
        _as_claim("power/subadditive", (a + b) ** r <= a**r + b**r, a >= 0, b >= 0, r > 0, r <= 1),
        _as_claim("power/of-sum", (a + b) ** r <= 2 ** (r - 1) * (a**r + b**r), a >= 0, b >= 0, r >= 1),
    ]


def _activations() -> list[Lemma]:
    return [
        _as_claim("sigmoid/lipschitz", abs(sigmoid(x) - sigmoid(y)) <= abs(x - y) / 4),
        _as_claim("tanh/lipschitz", abs(tanh(x) - tanh(y)) <= abs(x - y)),
        _as_claim("tanh/below-abs", abs(tanh(x)) <= abs(x)),
        _as_claim("softplus/lipschitz", abs(softplus(x) - softplus(y)) <= abs(x - y)),
        _as_claim("softplus/near-relu", softplus(x) <= relu(x) + log(2)),
        _as_claim("softplus/smooth", softplus(y) <= softplus(x) + sigmoid(x) * (y - x) + (y - x) ** 2 / 8),
    ]


def lemmas() -> list[Lemma]:
    return [*_logarithms(), *_exponentials(), *_powers(), *_activations()]
