"""Claims from convergence proofs. The notes give background, and are no citations."""

import lemmata as lm

n = lm.Size("n")
g = lm.Vector("g", n)  # the gradient at step t is g[t - 1]
beta1, beta2 = lm.Real("beta1"), lm.Real("beta2")

m = lm.recurrence(0, n, lambda previous, t: beta1 * previous + (1 - beta1) * g[t - 1])
v = lm.recurrence(0, n, lambda previous, t: beta2 * previous + (1 - beta2) * g[t - 1] ** 2)
gamma = beta1**2 / lm.sqrt(beta2)


def m_hat(t):
    return m[t] / (1 - beta1**t)


def v_hat(t):
    return v[t] / (1 - beta2**t)


adam_bock = lm.Theorem(
    "adam_bock",
    note="Lemma 10.4 of the Adam paper with a constant beta1, known as Bock's conjecture.",
    given=[g[0] != 0, 0 < beta1, beta1 < 1, 0 < beta2, beta2 < 1, gamma < 1],
    then=lm.Sum(1, n, lambda t: m_hat(t) ** 2 / lm.sqrt(t * v_hat(t)))
    <= 2 * lm.norm(g) / ((1 - gamma) * lm.sqrt(1 - beta2)),
    expect="refuted",
)

adam_monotone_step = lm.Theorem(
    "adam_monotone_step",
    note="Adam's convergence proof takes it that the inverse step size never falls.",
    given=[n >= 2, 0 < beta2, beta2 < 1],
    then=lm.forall(1, n - 1, lambda t: (t + 1) * v_hat(t + 1) >= t * v_hat(t)),
    expect="refuted",
)

factors = lm.Array("A", n, n, n)

recht_re = lm.Theorem(
    "recht_re",
    note="The Recht-Ré conjecture: sampling without replacement does no worse than sampling with it.",
    given=lm.forall(0, n - 1, lambda k: lm.psd(factors[k])),
    then=lm.opnorm(
        lm.sum_over_permutations(n, lambda s: lm.Product(0, n - 1, lambda k: factors[s[k]])) / lm.factorial(n)
    )
    <= lm.opnorm(lm.Sum(0, n - 1, lambda k: factors[k]) / n) ** n,
    expect="refuted",
)

A, G = lm.Matrix("A", n, n), lm.Real("G")
x, z = lm.Vector("x", n), lm.Vector("z", n)


def f(point):
    return point @ A @ point / 2


bounded_grad_strongly_convex = lm.Theorem(
    "bounded_grad_strongly_convex",
    note="Two usual assumptions on SGD, strong convexity and bounded gradients, cannot both hold.",
    given=[lm.pd(A), G > 0, lm.forall(z, lm.norm(lm.grad(f(z), z)) <= G)],
    then=f(x) <= G**2 / (2 * lm.lambda_min(A)),
    expect="vacuous",
)
