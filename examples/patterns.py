"""Patterns that hold at first sight and then fail. The notes give background, and are no citations."""

import lemmata as lm

n = lm.Size("n")
x = lm.Vector("x", n)

shapiro = lm.Theorem(
    "shapiro",
    note="Shapiro's cyclic inequality.",
    given=[n >= 3, x > 0],
    then=lm.Sum(0, n - 1, lambda i: x[i] / (x[(i + 1) % n] + x[(i + 2) % n])) >= n / 2,
    expect="refuted",
)

a = lm.entries(n, lambda k: 1 / (2 * k + 1), start=1)


def term(s):
    b = 1 + s @ a
    return lm.Product(0, n - 1, lambda k: s[k]) * b**n * lm.sign(b)


borwein = lm.Theorem(
    "borwein",
    note="The Borwein integrals all equal pi/2, in finite form.",
    then=lm.sum_over_signs(n, term) / (2**n * lm.factorial(n) * lm.Product(0, n - 1, lambda k: a[k])) == 1,
    expect="refuted",
)

W, b = lm.Matrix("W", n, 2), lm.Vector("b", n)

zaslavsky_equality = lm.Theorem(
    "zaslavsky_equality",
    note="Zaslavsky's count of regions, without general position.",
    given=lm.forall(0, n - 1, lambda i: W[i] != 0),
    then=lm.regions(W, b) == 1 + n + lm.binomial(n, 2),
    expect="refuted",
)

Phi = lm.kron(lm.eye(n), lm.ones(2, 1)) / lm.sqrt(2)  # average pooling
frame = lm.block([[lm.eye(2 * n)], [Phi.T]])  # the skip, above the pooled path
gram = frame.T @ frame

unet_frame = lm.Theorem(
    "unet_frame",
    note="A U-Net layer would be a tight frame. If its Gram matrix is c I, then c is its first entry.",
    then=gram == gram[0, 0] * lm.eye(2 * n),
    expect="refuted",
)
