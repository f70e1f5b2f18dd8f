"""The laws that a spec can name, and their densities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, Prop, expr, fitting, operation, value
from lemmata.language.core.laws import UNKNOWN
from lemmata.language.core.node import Node, Op, bare
from lemmata.language.printing.laws import PARAMETERS, law_text
from lemmata.language.vocabulary.arrays import eye, ones, total
from lemmata.language.vocabulary.entrywise import exp, log
from lemmata.language.vocabulary.folds import cases
from lemmata.language.vocabulary.logic import pd
from lemmata.language.vocabulary.matrices import det, inv
from lemmata.language.vocabulary.variables import pi

_OUTSIDE = "the logarithm of a density that is 0"


@dataclass(frozen=True, repr=False)
class Law:
    """A distribution, or a family of them over which the claim ranges."""

    family: str
    parameters: tuple[Node, ...] = ()

    @property
    def terms(self) -> list[Expr]:
        return [*map(Expr, self.parameters)]

    def __repr__(self) -> str:
        return law_text(self.family, [*map(repr, self.parameters)])


def gaussian(cov: Like, mean: Like = 0) -> Law:
    """The normal law with this covariance, which may be singular. A scalar `cov` is the variance of each entry."""
    return Law("gaussian", (value(cov), value(mean)))


def bernoulli(p: Like) -> Law:
    """1 with probability p, and else 0."""
    if value(p).shape:
        raise SpecError(f"bernoulli takes one probability, and {p!r} is an array")
    return Law("bernoulli", (value(p),))


def rademacher() -> Law:
    """1 or -1, with equal probability."""
    return Law("rademacher")


def uniform(lo: Like, hi: Like) -> Law:
    """Uniform on the reals from lo to hi."""
    return Law("uniform", (value(lo), value(hi)))


def exponential(rate: Like) -> Law:
    """The exponential law with mean 1 / rate."""
    return Law("exponential", (value(rate),))


def any_symmetric() -> Law:
    """Every law under which x and -x are alike, and which has the moments that the claim uses."""
    return Law("symmetric")


def any_law() -> Law:
    """Every law that has the moments that the claim uses."""
    return Law("any")


def as_law(law: Any, named_for: str = "") -> Law:
    """A law, or one of a training's draws as a law. `named_for` is a function that cannot take an unknown one."""
    law = getattr(law, "law", law)
    if not isinstance(law, Law):
        raise SpecError(f"expected a law, such as lm.gaussian(cov), lm.bernoulli(p) or lm.any_law(), and got {law!r}")
    if named_for and law.family in UNKNOWN:
        raise SpecError(f"{named_for} takes a named law, such as lm.gaussian(cov), and not {law!r}")
    return law


def needing(result: Expr, condition: Prop, reason: str) -> Expr:
    return Expr(make(Op.NEEDS, result.node, condition.node, data=reason))


def by_family(
    word: str, families: tuple[str, ...], define: Callable[..., Expr]
) -> tuple[tuple[str, ...], Callable[..., Expr]]:
    """The operation that applies `define` to laws of these families, and then to any further operands."""

    def on_parameters(*operands: Expr) -> Expr:
        laws, rest = [], [operand.node for operand in operands]
        for family in families:
            count = PARAMETERS[family]
            laws.append(Law(family, tuple(rest[:count])))
            rest = rest[count:]
        return define(*laws, *map(Expr, rest))

    return families, operation(total=False, key=":".join([word, *families]))(on_parameters)


class Gaussian(NamedTuple):
    """A Gaussian law on ℝⁿ. Where its covariance is written as diagonal, the formulas need no inverse."""

    cov: Expr
    mean: Expr
    variances: Expr | None

    @staticmethod
    def of(law: Law, n: Expr) -> Gaussian:
        cov, mean = law.terms
        cov = cov if cov.ndim else cov * eye(n)
        return Gaussian(cov, mean if mean.ndim else mean * ones(n), diagonal_of(cov.node))

    @property
    def log_det(self) -> Expr:
        return log(det(self.cov)) if self.variances is None else total(log(self.variances))

    def distance(self, x: Expr) -> Expr:
        """The square of Mahalanobis's, from the mean."""
        gap = x - self.mean
        return gap @ inv(self.cov) @ gap if self.variances is None else total(gap * gap / self.variances)


def diagonal_of(matrix: Node) -> Expr | None:
    """The diagonal of a matrix that is written as a diagonal one."""
    node = bare(matrix)
    if node.key in ("eye", "diag"):
        return ones(Expr(node.shape[0])) if node.key == "eye" else Expr(node.args[1])
    if node.op in (Op.MUL, Op.DIV) and not node.args[1].shape and (found := diagonal_of(node.args[0])) is not None:
        return Expr(make(node.op, found.node, node.args[1]))
    if node.op is Op.MUL and not node.args[0].shape and (found := diagonal_of(node.args[1])) is not None:
        return Expr(node.args[0]) * found
    return None


def with_density(result: Expr, law: Law) -> Expr:
    """`result`, which has no value unless the law has a density, or masses."""
    match law.family, law.terms:
        case "gaussian", [cov, mean]:
            if cov.ndim and mean.ndim:
                result = fitting(result, cov.shape[0] == mean.shape[0], "the mean and the covariance differ in length")
            variances = diagonal_of(cov.node) if cov.ndim else cov
            return needing(result, pd(cov) if variances is None else 0 < variances, "a Gaussian without a density")
        case "uniform", [lo, hi]:
            return needing(result, lo < hi, "a uniform law without a density")
        case "exponential", [rate]:
            return needing(result, 0 < rate, "a rate that is not positive")
        case "bernoulli", [p]:
            return needing(result, (0 <= p) & (p <= 1), "a probability outside [0, 1]")
    return result


def is_of_vectors(law: Law, what: str) -> bool:
    """Only a Gaussian has a law of its own in several dimensions."""
    if law.family != "gaussian" and any(parameter.shape for parameter in law.parameters):
        raise SpecError(f"{what} takes {law.family} with numbers as parameters, and not {law!r}")
    if law.family == "gaussian" and (law.terms[0].ndim not in (0, 2) or law.terms[1].ndim > 1):
        raise SpecError(
            f"{what} takes a variance or a covariance matrix, and a number or a vector as the mean: {law!r}"
        )
    return any(parameter.shape for parameter in law.parameters)


def _log_density(law: Law, x: Expr) -> Expr:
    match law.family, law.terms:
        case "gaussian", _ if x.ndim:
            normal = Gaussian.of(law, x.shape[0])
            result = -(x.shape[0] * log(2 * pi) + normal.log_det + normal.distance(x)) / 2
        case "gaussian", [variance, mean]:
            result = -(log(2 * pi * variance) + (x - mean) ** 2 / variance) / 2
        case "uniform", [lo, hi]:
            result = needing(-log(hi - lo), (lo <= x) & (x <= hi), _OUTSIDE)
        case _, [rate]:
            result = needing(log(rate) - rate * x, 0 <= x, _OUTSIDE)
    return with_density(result, law)


def _density(law: Law, x: Expr) -> Expr:
    match law.family, law.terms:
        case "gaussian", _ if x.ndim:
            return exp(_log_density(law, x))
        case "gaussian", [variance, mean]:
            result = exp(-((x - mean) ** 2) / (2 * variance)) / (2 * pi * variance) ** 0.5
        case "uniform", [lo, hi]:
            result = cases(((lo <= x) & (x <= hi), 1 / (hi - lo)), otherwise=0)
        case "exponential", [rate]:
            result = cases((0 <= x, rate * exp(-rate * x)), otherwise=0)
        case "bernoulli", [p]:
            result = cases((x == 1, p), (x == 0, 1 - p), otherwise=0)
        case _:
            result = cases(((x == 1) | (x == -1), 0.5), otherwise=0)
    return with_density(result, law)


# `log` finds these by their keys.
_LOG_DENSITIES = [by_family("log_density", (each,), _log_density) for each in ("gaussian", "uniform", "exponential")]
_DENSITIES = dict(by_family("density", (family,), _density) for family in PARAMETERS)


def density(law: Law, x: Like) -> Expr:
    """The density at x. For `bernoulli` and `rademacher`, the probability of x."""
    law = as_law(law, "density")
    if expr(x).ndim != is_of_vectors(law, "density"):
        raise SpecError(
            "density takes a number for a law of numbers, and a vector for one such as lm.gaussian(lm.eye(n)); "
            f"it got {x!r} for {law!r}"
        )
    return _DENSITIES[law.family,](*law.terms, x)
