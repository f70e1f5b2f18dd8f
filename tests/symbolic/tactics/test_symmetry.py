"""The matrices whose eigenvalues a paper takes are shown to be symmetric from the other hypotheses."""

import pytest

import lemmata as lm
from lemmata import expectation, inv, outer, pd, psd, symmetric
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.prove import prove
from lemmata.symbolic.tactics.attempt import Attempt

n, m = lm.sizes("n m")
c, x, w, r = lm.Real("c"), lm.Vector("x", n), lm.Vector("w", m), lm.RandomVector("r", n)
B, S, T, X = lm.Matrix("B", n, n), lm.Matrix("S", n, n), lm.Matrix("T", n, n), lm.Matrix("X", m, n)


def hessian(f):
    return lm.jacobian(lm.grad(f, x), x)


def is_proved_symmetric(given, matrix):
    return prove(Goal((), symmetric(matrix).node).assuming(*(fact.node for fact in given)), Attempt()) is not None


SYMMETRIC = {
    "symmetric part": ([], (B + B.T) / 2),
    "ridge": ([], X.T @ X + c * lm.eye(n)),
    "hat matrix": ([], X @ inv(X.T @ X) @ X.T),
    "inverse": ([symmetric(S)], inv(S)),
    "congruence": ([psd(S)], X @ S @ X.T),
    "schur complement": ([symmetric(S), pd(T)], S - B @ inv(T) @ B.T),
    "blocks": ([symmetric(S), symmetric(T)], lm.block([[S, B], [B.T, T]])),
    "defined": ([S == X.T @ X], S),
    "outer products": ([], lm.Sum(0, m - 1, lambda i: w[i] * outer(X[i], X[i]))),
    "hessian of a form": ([], hessian(x @ B @ x)),
    "hessian of log-sum-exp": ([], hessian(lm.log(lm.total(lm.exp(x))))),
    "covariance": ([], expectation(outer(r, r)) - outer(expectation(r), expectation(r))),
    "centred covariance": ([], expectation(outer(r - expectation(r), r - expectation(r)))),
    "gaussian kernel": ([], lm.entries(m, m, lambda i, j: lm.exp(-(lm.norm(X[i] - X[j]) ** 2)))),
    "exponential": ([], lm.expm(-c * (B + B.T))),
}
NOT_SYMMETRIC = {
    "product": ([symmetric(S), symmetric(T)], S @ T),
    "exponential": ([], lm.expm(B)),
    "cross moment": ([], expectation(outer(B @ r, r))),
    "skew kernel": ([], lm.entries(m, m, lambda i, j: lm.exp(-(lm.norm(X[i] - 2 * X[j]) ** 2)))),
}


@pytest.mark.parametrize("name", SYMMETRIC)
def test_a_symmetric_matrix_is_proved_so(name):
    assert is_proved_symmetric(*SYMMETRIC[name])


@pytest.mark.parametrize("name", NOT_SYMMETRIC)
def test_another_is_not(name):
    assert not is_proved_symmetric(*NOT_SYMMETRIC[name])
