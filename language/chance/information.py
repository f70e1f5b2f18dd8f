"""Entropy and the Kullback-Leibler divergence, in natural logarithms. Those of named laws are in closed form."""

from __future__ import annotations

import itertools

from lemmata.language.chance.laws import Gaussian, Law, as_law, by_family, is_of_vectors, needing, with_density
from lemmata.language.core.construct import ZERO
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, expr, fitting, operation
from lemmata.language.printing.laws import PARAMETERS
from lemmata.language.vocabulary.arrays import diag, total
from lemmata.language.vocabulary.entrywise import log
from lemmata.language.vocabulary.folds import Sum, cases
from lemmata.language.vocabulary.matrices import inv, trace
from lemmata.language.vocabulary.variables import pi

_DISCRETE = ("bernoulli", "rademacher")


def _weighted(p: Expr, term: Expr) -> Expr:
    return cases((p == 0, 0), otherwise=p * term)


@operation(1, total=False)
def _entropy(p: Expr) -> Expr:
    return -Sum(0, p.shape[0] - 1, lambda i: _weighted(p[i], log(p[i])))


@operation(1, 1, total=False)
def _kl(p: Expr, q: Expr) -> Expr:
    divergence = Sum(0, p.shape[0] - 1, lambda i: _weighted(p[i], log(p[i]) - log(q[i])))
    return fitting(divergence, p.shape[0] == q.shape[0], "kl needs two vectors of one length")


def _masses(law: Law) -> list[Expr]:
    """Those of -1, 0 and 1."""
    return [*map(expr, [0, 1 - law.terms[0], law.terms[0]] if law.family == "bernoulli" else [0.5, 0, 0.5])]


def _on_atoms(p: Law, *others: Law) -> Expr:
    """The sum of p log p, less that of p log q for another law q."""
    rows = zip(*map(_masses, (p, *others)), strict=True)
    terms = [_weighted(a, log(a) - log(rest[0]) if rest else log(a)) for a, *rest in rows if a.node is not ZERO]
    return sum(terms[1:], terms[0])


def _length(*laws: Law) -> Expr:
    return next(term.shape[0] for law in laws for term in law.terms if term.ndim)


def _entropy_of(law: Law) -> Expr:
    match law.family, law.terms:
        case "gaussian", _ if is_of_vectors(law, "entropy"):
            n = _length(law)
            result = (n * (1 + log(2 * pi)) + Gaussian.of(law, n).log_det) / 2
        case "gaussian", [variance, _]:
            result = (1 + log(2 * pi * variance)) / 2
        case "uniform", [lo, hi]:
            result = log(hi - lo)
        case "exponential", [rate]:
            result = 1 - log(rate)
        case _:
            result = -_on_atoms(law)
    return with_density(result, law)


def _moments(law: Law) -> tuple[Expr, Expr]:
    """The mean and the variance of a law of numbers that has a density."""
    match law.family, law.terms:
        case "uniform", [lo, hi]:
            return (lo + hi) / 2, (hi - lo) ** 2 / 12
        case "exponential", [rate]:
            return 1 / rate, 1 / rate**2
    return law.terms[1], law.terms[0]


def _cross_entropy(p: Law, q: Law) -> Expr:
    """The mean of -log q under p. It has no value where p has mass that q has not."""
    mean, variance = _moments(p)
    if q.family == "gaussian":
        return (log(2 * pi * q.terms[0]) + (variance + (mean - q.terms[1]) ** 2) / q.terms[0]) / 2
    never = expr(1) <= 0
    if q.family == "uniform":
        lo, hi = q.terms
        result, within = log(hi - lo), (lo <= p.terms[0]) & (p.terms[1] <= hi) if p.family == "uniform" else never
    else:
        [rate] = q.terms
        result, within = rate * mean - log(rate), never if p.family == "gaussian" else 0 <= p.terms[0]
    return needing(result, within, "an infinite divergence")


def _kl_of(p: Law, q: Law) -> Expr:
    if p.family in _DISCRETE:
        result = _on_atoms(p, q)
    elif p.family != "gaussian" or q.family != "gaussian":
        result = _cross_entropy(p, q) - _entropy_of(p)
    elif is_of_vectors(p, "kl") or is_of_vectors(q, "kl"):
        n = _length(p, q)
        first, second = Gaussian.of(p, n), Gaussian.of(q, n)
        ratio = trace(inv(second.cov) @ first.cov)
        ratio = ratio if second.variances is None else total(diag(first.cov) / second.variances)
        result = (second.log_det - first.log_det - n + ratio + second.distance(first.mean)) / 2
    else:
        (s, a), (t, b) = p.terms, q.terms
        result = (log(t) - log(s) - 1 + (s + (b - a) ** 2) / t) / 2
    return with_density(with_density(result, p), q)


_ENTROPIES = dict(by_family("entropy", (family,), _entropy_of) for family in PARAMETERS)
_DIVERGENCES = dict(
    by_family("kl", (p, q), _kl_of)
    for p, q in itertools.product(PARAMETERS, repeat=2)
    if (p in _DISCRETE) == (q in _DISCRETE)
)


def _is_law(thing: object) -> bool:
    return isinstance(getattr(thing, "law", thing), Law)


def entropy(p: Law | Like) -> Expr:
    """Of a named law, or of a vector of weights, with 0 log 0 = 0. That of a law with a density is differential."""
    if not _is_law(p):
        return _entropy(p)
    law = as_law(p, "entropy")
    is_of_vectors(law, "entropy")
    return _ENTROPIES[law.family,](*law.terms)


def kl(p: Law | Like, q: Law | Like) -> Expr:
    """KL(p ‖ q) of two named laws, or of two vectors of weights, with 0 log 0 = 0. An infinite one has no value."""
    if not _is_law(p) and not _is_law(q):
        return _kl(p, q)
    first, second = as_law(p, "kl"), as_law(q, "kl")
    families = first.family, second.family
    of_vectors = [is_of_vectors(law, "kl") for law in (first, second)]
    if families not in _DIVERGENCES or (any(of_vectors) and families != ("gaussian", "gaussian")):
        raise SpecError(f"kl takes two laws of one kind of outcome, and {first!r} and {second!r} are not")
    return _DIVERGENCES[families](*first.terms, *second.terms)
