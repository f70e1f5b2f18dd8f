"""The tactics for spectra, determinants and definiteness."""

import pytest
from facts import determinants, is_proved, spectra
from facts.spectra import A, B, G, I, Q, U, X, Y, a, b, hi, k, lo, m, n, ridge, t, x, y

import lemmata as lm
from lemmata import det, inv, lambda_max, logdet, norm, opnorm, pd, psd, sigma_min, sqrtm, symmetric, trace

FACTS = spectra.FACTS | {f"det: {name}": fact for name, fact in determinants.FACTS.items()}
BLOCKS = lm.block([[A, X.T], [X, U]])


@pytest.mark.parametrize("name", FACTS)
def test_a_fact_is_proved(name):
    assert is_proved(FACTS[name])


NEAR_MISSES = {
    "a step too long": [opnorm(I - a * A) < 1, pd(A), a > 0, a <= 2 / hi],
    "an inverse that is not definite": [lambda_max(inv(A)) == 1 / lo, symmetric(A), lm.invertible(A)],
    "a square of negative eigenvalues": [lambda_max(A @ A) == hi**2, symmetric(A)],
    "a root of a square of any sign": [sqrtm(A @ A) == A, symmetric(A)],
    "eigenvalues in reverse": [lm.eigenvalues(-A) == -lm.eigenvalues(A), symmetric(A)],
    "a ridge of weight 0": [pd(ridge), t >= 0],
    "a wide matrix": [sigma_min(X) ** 2 == lm.lambda_min(G)],
    "the other Gram matrix": [lm.invertible(X @ X.T), lm.rank(X) == n],
    "squares keep no order": [psd(B @ B - A @ A), pd(A), psd(B - A)],
    "a product that is not symmetric": [psd(A @ B), pd(A), pd(B)],
    "a determinant of either sign": [det(Q) == 1, lm.orthogonal(Q)],
    "a projection on the left": [opnorm(X.T @ Y) == opnorm(Y), G == I],
    "exponents swapped": [det(lm.kron(A, U)) == det(A) ** n * det(U) ** m],
    "no power of the scale": [det(t * A) == t * det(A)],
    "blocks taken for numbers": [det(BLOCKS) == det(A) * det(U) - det(G)],
    "a complement without its inverse": [psd(U - X @ A @ X.T), pd(BLOCKS)],
    "a downdate": [pd(A - lm.outer(x, x)), pd(A)],
    "a logarithm of 0": [logdet(A) <= trace(A) - n, psd(A)],
    "a power that may be the zeroth": [opnorm(lm.matrix_power(A, k - 1)) < 1, opnorm(A) < 1],
    "two forms without the inverse": [(x @ y) ** 2 <= (x @ A @ x) * (y @ A @ y), pd(A)],
    "weights of either sign": [psd(X.T @ lm.diag(b) @ X)],
    "an update that shrinks too far": [psd(A - 2 * spectra.gain @ X @ A), pd(A), pd(U)],
    "a trace with an indefinite weight": [trace(X.T @ U @ X) <= opnorm(X) ** 2 * trace(U), symmetric(U)],
    "a symmetric part that may be singular": [lm.invertible(I + A), symmetric(A)],
    "a nuclear norm below frobenius": [norm(X, "nuc") <= norm(X)],
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_near_miss_is_not_proved(name):
    then, *given = NEAR_MISSES[name]
    assert not is_proved(lm.Theorem(name, given=given, then=then))


def test_a_proof_names_its_lemmas_and_the_axioms_behind_them():
    result = lm.check(FACTS["largest of the inverse"])
    assert result.verdict == "proved"
    assert {"decomposition/spectral", "frames/largest"} <= set(result.rules)
    assert "spectral-theorem" in result.axioms
    assert "frames/largest" not in result.axioms
