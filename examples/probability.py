"""Softmax, divergences and Gaussians. The notes give background, and are no citations."""

import lemmata as lm

n, m = lm.sizes("n m")
x, y, p, q = (lm.Vector(name, n) for name in "xypq")
s = lm.softmax(x)

softmax_half = lm.Theorem("softmax_half", then=lm.norm(lm.softmax(x) - lm.softmax(y)) <= lm.norm(x - y) / 2)

softmax_strict = lm.Theorem(
    "softmax_strict",
    note="An abstract on the Lipschitz constant of softmax, read literally.",
    then=lm.opnorm(lm.diag(s) - lm.outer(s, s)) < 1 / 2,
    expect="refuted",
)

KL = lm.named(r"\mathrm{KL}", lm.total(p * lm.log(p / q)))

pinsker = lm.Theorem(
    "pinsker",
    note="True, though floats fail it where p is close to q.",
    given=[p > 0, q > 0, lm.total(p) == 1, lm.total(q) == 1],
    then=lm.norm(p - q, 1) / 2 <= lm.sqrt(KL / 2),
)

G = lm.Matrix("G", n, m)
C = lm.named("C", G @ G.T)

fid_self = lm.Theorem(
    "fid_self",
    note="The Fréchet distance of a Gaussian from itself, which floats have reported as negative.",
    then=lm.trace(C + C - 2 * lm.sqrtm(C @ C)) == 0,
)

A, L = lm.Matrix("A", n, n), lm.Matrix("L", n, n)
Sigma = lm.named(r"\Sigma", L @ L.T)
z = lm.RandomVector("z", n, law=lm.gaussian(Sigma))

isserlis = lm.Theorem(
    "isserlis",
    note="True, though Monte Carlo noise fails it.",
    given=lm.symmetric(A),
    then=lm.expectation((z @ A @ z) ** 2) == lm.trace(A @ Sigma) ** 2 + 2 * lm.trace(A @ Sigma @ A @ Sigma),
)
