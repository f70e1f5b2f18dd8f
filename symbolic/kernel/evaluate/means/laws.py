"""The outcomes of finite laws, and the moments of continuous ones."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from flint import fmpq

from lemmata.language.core.laws import base_of
from lemmata.language.core.node import Node
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import Interpreter, Value, whole
from lemmata.symbolic.kernel.evaluate.linalg import Array, array, flat
from lemmata.symbolic.kernel.evaluate.numbers import NoValue, Number

Outcome = tuple[Value, Number]  # a value, and its probability
NOT_PSD = "a covariance that is not PSD"


def draws_in(interpreter: Interpreter, law: Node) -> int:
    """How many independent draws of its base a law stacks."""
    return math.prod(interpreter.shape(law)[: len(law.shape) - len(base_of(law).shape)])


def of_index(interpreter: Interpreter, law: Node) -> list[Outcome]:
    """Those whose weight is certainly 0 are left out."""
    n, *weights = map(interpreter.known, law.args)
    if (n := whole(n)) < 1:
        raise NoValue("an index with no values")
    interpreter.budget.spend(n)
    return [(i, p) for i, p in enumerate(weights[0] if weights else [fmpq(1, n)] * n) if not numbers.same(p, 0)]


def outcomes(interpreter: Interpreter, law: Node, of_base: Sequence[Outcome]) -> Iterator[Outcome]:
    shape, count = interpreter.shape(law), draws_in(interpreter, law)
    interpreter.budget.spend(len(of_base) ** min(count, 64) * count)
    for chosen in itertools.product(of_base, repeat=count):
        yield array((entry for x, _ in chosen for entry in flat(x)), shape)[()], math.prod(p for _, p in chosen)


def moment(family: str, k: int) -> Number:
    """The mean of x**k under a standard scalar law."""
    if family == "normal":
        return 0 if k % 2 else math.prod(range(1, k, 2))
    return fmpq(1, k + 1) if family == "uniform" else math.factorial(k)


def independent_parts(covariance: Array, rank: int = -1) -> Iterator[tuple[Number, Array]]:
    """Positive d and vectors v such that a symmetric matrix is the sum of the d v vᵀ. `rank` may bound its rank."""
    rest = covariance.copy()
    for k in range(len(rest)):
        if not rank:
            return
        if (side := numbers.sign(pivot := rest[k, k])) > 0:
            v = array([*[0] * k, 1, *(numbers.divide(x, pivot) for x in rest[k, k + 1 :])], [len(rest)])
            for i, j in itertools.combinations_with_replacement(range(k + 1, len(rest)), 2):
                rest[i, j] = rest[i, j] - v[i] * rest[k, j]
            rank -= 1
            yield pivot, v
        elif side < 0 or any(map(numbers.sign, rest[k, k:])):
            raise NoValue(NOT_PSD)
