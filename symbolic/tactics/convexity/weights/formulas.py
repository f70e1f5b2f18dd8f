"""Guesses a formula for a weight from the intervals that it must lie in: a number times a product of known factors."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq

from lemmata.language.core.node import Kind
from lemmata.symbolic.kernel.algebra.forms import Forms
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.evaluate.polynomials import Ratio, divide
from lemmata.symbolic.tactics.convexity.weights.program import Samples, evaluated, unknowns_of
from lemmata.symbolic.tactics.semidefinite import Floats

MOST_FACTORS, MOST_PRODUCTS, HIGHEST_DEGREE = 16, 120_000, 8
PRECISION = 2e-6  # to which the ends of an interval are known
LARGEST_DENOMINATOR = 2000


def irreducible(forms: Forms, numbers: Iterable[Number]) -> list[Number]:
    """The distinct factors of the numerators and denominators."""
    found = {}
    for x in {str(x): x for x in numbers if isinstance(x, Ratio)}.values():
        for p, _ in (*x.top.factor()[1], *x.bottom.factor()[1]):
            found[str(p)] = forms.ring.ratio(p, forms.ring.one)
    return list(found.values())


def factors_of(forms: Forms, numbers: Iterable[Number], samples: Samples) -> list[Number]:
    """The simplest of those factors that have one sign in the samples, made positive, and the squares of the others."""
    found = [x for x in irreducible(forms, numbers) if unknowns_of(x) <= samples.keys()]
    whole = [x for x in found if len(x.top) == 1 and forms.nodes[x.position].kind is Kind.INTEGER]
    found = [*found, *(y for x in whole for y in (x + 1, x + 2, 2 * x + 1))]
    signed = {}
    for x in sorted(found, key=lambda x: (len(x.top), x.top.total_degree())):
        values = evaluated(x, samples)
        if (values.min() >= 0 or values.max() <= 0) and np.ptp(values) > 1e-9:
            signed[str(x)] = x if values.max() > 0 else -x
        elif len(x.top) == 1 and np.ptp(values) > 1e-9:
            signed[str(x)] = x * x
    return list(signed.values())[:MOST_FACTORS]


@functools.cache
def _exponents(factors: int, degree: int) -> Floats:
    """Every list of so many integers whose absolute values add up to the degree."""
    if not factors:
        return np.zeros((int(not degree), 0))
    rests = ((first, _exponents(factors - 1, degree - abs(first))) for first in range(-degree, degree + 1))
    return np.vstack([np.insert(rest, 0, first, axis=1) for first, rest in rests])


def simplest(low: float, high: float) -> Fraction:
    """The fraction with the least denominator between two positive numbers."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


def formulas(intervals: Floats, factors: Sequence[Number], samples: Samples) -> Iterator[Number]:
    """The simplest first. `intervals` has the two ends for each sample."""
    sign = 1 if intervals.sum() > 0 else -1
    low, high = np.sort(sign * intervals, axis=1).T
    room = PRECISION * np.maximum(abs(high), abs(high).max() / 100)
    values = np.array([evaluated(x, samples) for x in factors]).reshape(len(factors), len(low))
    if (high + room <= 0).any():
        return
    with np.errstate(divide="ignore"):
        low, high = np.log(np.maximum(low - room, 0)), np.log(high + room)
    logs = np.log(np.maximum(values, 1e-12))  # at a factor's 0, a weight that vanishes with it is near 0 too
    for degree in range(HIGHEST_DEGREE + 1):
        exponents = _exponents(len(factors), degree)
        products = exponents @ logs
        least, most = (low - products).max(axis=1, initial=-np.inf), (high - products).min(axis=1, initial=np.inf)
        fitting = np.flatnonzero((least <= most) & (abs(most) < 14))
        poles = (exponents[fitting] < 0) @ np.arange(1, len(factors) + 1)
        for k in fitting[np.lexsort((poles, np.maximum(least - most, -0.5)[fitting]))][:2]:
            start, end = math.exp(max(least[k], -14)), math.exp(most[k])
            c = simplest(start, end)
            if c.denominator <= LARGEST_DENOMINATOR:
                top, bottom = (
                    math.prod(
                        x for x, power in zip(factors, side * exponents[k], strict=True) for _ in range(int(power))
                    )
                    for side in (1, -1)
                )
                yield divide(top * fmpq(sign * c.numerator, c.denominator), bottom)
        if len(exponents) * len(factors) * 2 > MOST_PRODUCTS * (degree + 1):
            return
