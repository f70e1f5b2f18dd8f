"""Identities from textbooks, cookbooks and their errata. The notes give background, and are no citations."""

import lemmata as lm

n, m = lm.sizes("n m")
A, B, P = (lm.Matrix(name, n, n) for name in "ABP")
I = lm.eye(n)

C, U, V = lm.Matrix("C", m, m), lm.Matrix("U", n, m), lm.Matrix("V", m, n)
S = lm.named("S", lm.inv(C) + V @ lm.inv(A) @ U)

woodbury = lm.Theorem(
    "woodbury",
    note="True, though floats fail it on ill-conditioned matrices.",
    given=[lm.invertible(A), lm.invertible(C), lm.invertible(S)],
    then=lm.inv(A + U @ C @ V) == lm.inv(A) - lm.inv(A) @ U @ lm.inv(S) @ V @ lm.inv(A),
)

W = lm.Matrix("W", m, n)

kron_vec = lm.Theorem("kron_vec", then=lm.vec(V @ U @ W) == lm.kron(W.T, V) @ lm.vec(U))

grad_logdet = lm.Theorem(
    "grad_logdet",
    given=lm.invertible(A),
    then=lm.grad(lm.log(abs(lm.det(A))), A) == lm.inv(A).T,
)

idempotent_rank = lm.Theorem("idempotent_rank", given=P @ P == P, then=lm.trace(P) == lm.rank(P))

expm_commuting = lm.Theorem(
    "expm_commuting",
    note="Random matrices commute only at n = 1.",
    given=A @ B == B @ A,
    then=lm.expm(A + B) == lm.expm(A) @ lm.expm(B),
)

prml_det_orthogonal = lm.Theorem(
    "prml_det_orthogonal",
    note="From the errata of a textbook.",
    given=lm.orthogonal(A),
    then=lm.det(A) == 1,
    expect="refuted",
)

trace_powers_rank_one = lm.Theorem(
    "trace_powers_rank_one",
    note="Proposed to a formalisation project. Its hypotheses are n polynomial equations.",
    given=[P > 0, lm.forall(1, n, lambda k: lm.trace(lm.matrix_power(P, k)) == 1)],
    then=lm.rank(P) == 1,
    expect="refuted",
)

commutator_identity = lm.Theorem(
    "commutator_identity",
    note="A commutator has trace 0, so no matrices meet the hypothesis.",
    given=A @ B - B @ A == I,
    then=A @ B @ B - B @ B @ A == 2 * B,
    expect="vacuous",
)

t = lm.Real("t")

jacobi_transposed = lm.Theorem(
    "jacobi_transposed",
    note="A reader's fix to Jacobi's formula. NumPy would broadcast the comparison without a word.",
    given=[lm.invertible(A), t == 0],
    then=lm.grad(lm.det(A + t * B), t) == lm.det(A) * (lm.inv(A) @ B).T,
    expect="ill-formed",
)

cookbook_487 = lm.Theorem(
    "cookbook_487",
    note="The geometric series, with no word on when A - I is invertible.",
    then=(lm.matrix_power(A, m) - I) @ lm.inv(A - I) == lm.Sum(0, m - 1, lambda k: lm.matrix_power(A, k)),
    expect="undefined",
)
