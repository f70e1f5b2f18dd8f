"""Matrix inequalities, and their tempting extensions. The notes give background, and are no citations."""

import lemmata as lm

n = lm.Size("n")
A, B, C, D, E = (lm.Matrix(name, n, n) for name in "ABCDE")

weyl = lm.Theorem(
    "weyl",
    given=[lm.symmetric(A), lm.symmetric(E)],
    then=abs(lm.eigenvalues(A + E) - lm.eigenvalues(A)) <= lm.opnorm(E),
)

hadamard_det = lm.Theorem(
    "hadamard_det",
    given=lm.psd(A),
    then=lm.det(A) <= lm.Product(0, n - 1, lambda i: A[i, i]),
)

golden_thompson = lm.Theorem(
    "golden_thompson",
    given=[lm.symmetric(A), lm.symmetric(B)],
    then=lm.trace(lm.expm(A + B)) <= lm.trace(lm.expm(A) @ lm.expm(B)),
)

golden_thompson_3 = lm.Theorem(
    "golden_thompson_3",
    note="The same with three matrices.",
    given=[lm.symmetric(A), lm.symmetric(B), lm.symmetric(C)],
    then=lm.trace(lm.expm(A + B + C)) <= lm.trace(lm.expm(A) @ lm.expm(B) @ lm.expm(C)),
    expect="refuted",
)

square_monotone = lm.Theorem(
    "square_monotone",
    note="Squaring would preserve the order of PSD matrices.",
    given=[lm.psd(B), lm.psd(D)],
    then=lm.psd((B + D) @ (B + D) - B @ B),
    expect="refuted",
)

sylvester_psd = lm.Theorem(
    "sylvester_psd",
    note="Sylvester's criterion with >= for >, as a computer algebra system once had it.",
    given=[lm.symmetric(A), lm.forall(1, n, lambda k: lm.det(A[:k, :k]) >= 0)],
    then=lm.psd(A),
    expect="refuted",
)
