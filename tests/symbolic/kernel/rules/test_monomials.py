"""Sums and means are multiplied out to one normal form, which tells apart those that differ."""

import pytest
from near_identities import stated

import lemmata as lm
from lemmata.symbolic.kernel.proof import closes, goal_of

n, k = lm.Size("n"), lm.Size("k", min=0)
a, x, y = lm.Real("a"), lm.Vector("x", n), lm.Vector("y", n)
A, B = lm.Matrix("A", n, n), lm.Matrix("B", n, n)
u, v, E = lm.RandomVector("u", n), lm.RandomVector("v", n), lm.expectation


def over(f):
    return lm.Sum(0, n - 1, f)


EQUAL = {
    "order of indices": lm.trace(A @ A @ B @ A.T) == lm.trace(B @ A.T @ A @ A),
    "shifted range": lm.Sum(1, n, lambda i: x[i - 1] * y[i - 1]) == x @ y,
    "shift inside a function": lm.Sum(1, n, lambda i: lm.det(i * A)) == over(lambda i: lm.det((i + 1) * A)),
    "delta": x @ (A + a * lm.eye(n)) @ x == x @ A @ x + a * (x @ x),
    "count": lm.Sum(1, k, lambda _: a) == k * a,
    "divisor": lm.total(x / a) == lm.total(x) / a,
    "single entry": (lm.outer(x, y) @ y)[n - 1] == x[n - 1] * (y @ y),
    "constant in a mean": E(a + x @ u) == a + x @ E(u),
    "independent laws": E(u @ v) == E(u) @ E(v),
    "function under two binders": E(lm.relu(x @ u) * lm.total(y)) == over(lambda i: y[i] * E(lm.relu(x @ u))),
}
UNEQUAL = {
    "order of factors": lm.trace(A @ A @ B @ B) == lm.trace(A @ B @ A @ B),
    "transpose": lm.trace(A @ B) == lm.trace(A @ B.T),
    "shorter range": lm.Sum(1, n - 1, lambda i: x[i]) == lm.total(x),
    "shifted function": lm.Sum(1, n, lambda i: lm.det(i * A)) == over(lambda i: lm.det(i * A)),
    "swapped inputs": over(lambda i: over(lambda j: A[i, j] * lm.det(i * A + j * B)))
    == over(lambda i: over(lambda j: A[i, j] * lm.det(j * A + i * B))),
    "negative count": lm.Sum(2, k, lambda _: a) == (k - 1) * a,
    "sign of a quotient": lm.Sum(1, n, lambda i: 1 / (i - 1000)) + 0 * over(lambda _: 1 / n) >= 0,
    "odd power": lm.total(x**3) >= 0,
    "squares at two indices": x @ lm.flip(x) >= 0,
    "one draw for two": E(u @ u) == E(u) @ E(u),
    "one law for two": E(u @ u) == E(v @ v),
    "inner mean": E(lm.relu(u @ E(u))) == E(lm.relu(u @ u)),
}


def closed(claim):
    statement = stated([a != 0], claim)
    return closes(goal_of(statement, statement.then, {}), {"rule": "monomials", "facts": [0]})


@pytest.mark.parametrize("name", EQUAL)
def test_equal_sums_meet(name):
    assert closed(EQUAL[name])


@pytest.mark.parametrize("name", UNEQUAL)
def test_different_sums_stay_apart(name):
    assert not closed(UNEQUAL[name])
