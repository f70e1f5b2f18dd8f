"""Section 2.6: transport on the line, and one coordinate at a time."""

from __future__ import annotations

import lemmata as lm
from lemmata.theorems.peyre2025.notation import d, indicator, n, peyre

proposition_2_36 = lm.Cited(
    "peyre2025/proposition-2.36",
    title="The quantile function pushes the uniform law to the measure",
    source=peyre("Proposition 2.36"),
    label="prop-quantile-pushforward",
    note="The language has no quantile function of an unknown law.",
)

rate, point, level = lm.Real("lambda"), lm.Real("x"), lm.Real("r")
X = lm.RandomReal("X", lm.exponential(rate))
F = 1 - lm.exp(-rate * point)
quantile = -lm.log(1 - level) / rate

exponential = lm.Theorem(
    "peyre2025/proposition-2.36/exponential",
    title="Part, for an exponential law: F⁻¹(r) ≤ x exactly when r ≤ F(x)",
    source=peyre("proof of Proposition 2.36"),
    label="prop-quantile-pushforward",
    printed=False,
    note="So the levels r whose quantile is at most x have the length F(x).",
    given=[rate > 0, point >= 0, 0 < level, level < 1],
    then=[lm.probability(X <= point) == F, lm.iff(quantile <= point, level <= F)],
)

proposition_2_37 = lm.Cited(
    "peyre2025/proposition-2.37",
    title="On the line, it is optimal to match equal quantiles",
    source=peyre("Proposition 2.37"),
    label="prop-1d-quantile-map",
    note="The language has no quantile function of an unknown law.",
)

x, y, P, p = lm.Vector("x", n), lm.Vector("y", n), lm.Matrix("P", n, n), lm.Real("p")
quantile_gaps = abs(lm.sort(x) - lm.sort(y))

sorting = lm.Theorem(
    "peyre2025/proposition-2.37/empirical",
    title="Special case: between two sets of n points, no coupling beats sorting",
    source=peyre("Proposition 2.37"),
    label="prop-1d-quantile-map",
    printed=False,
    note="Both measures are uniform on their points, and the coupling is P/n.",
    given=[p >= 1, P >= 0, P @ lm.ones(n) == 1, P.T @ lm.ones(n) == 1],
    then=lm.total(quantile_gaps**p) <= lm.total(P * lm.entries(n, n, lambda i, j: abs(x[i] - y[j]) ** p)),
)

proposition_2_40 = lm.Cited(
    "peyre2025/proposition-2.40",
    title="On the line, Wasserstein distances are norms of quantile or cumulative functions",
    source=peyre("Proposition 2.40"),
    label="prop-wass-quantile-1d",
    note="The language has no infimum over couplings.",
)


def cumulative(points: lm.Expr, at: lm.Expr) -> lm.Expr:
    return lm.Sum(0, n - 1, lambda i: indicator(points[i] <= at)) / n


layer_cake = lm.Theorem(
    "peyre2025/proposition-2.40/empirical",
    title="Special case: the two formulas for W₁ agree on sets of n points",
    source=peyre("Proposition 2.40"),
    label="prop-wass-quantile-1d",
    printed=False,
    note="Both measures are uniform on their points, so the integral over quantiles is a mean.",
    then=lm.mean(quantile_gaps) == lm.integral(-lm.inf, lm.inf, lambda t: abs(cumulative(x, t) - cumulative(y, t))),
)

proposition_2_41 = lm.Cited(
    "peyre2025/proposition-2.41",
    title="Knothe–Rosenblatt: some transport map is triangular and increasing",
    source=peyre("Proposition 2.41"),
    label="prop-knothe-rosenblatt",
    note="The language cannot say that a measurable map exists.",
)

L, M = lm.Matrix("L", d, d), lm.Matrix("M", d, d)
T = lm.named("T", M @ lm.inv(L))


def increasing_triangle(A: lm.Expr) -> lm.Prop:
    """Entry k of Ax depends on x up to entry k only, and grows with that one."""
    return lm.forall(0, d - 1, lambda k: (A[k, k] > 0) & lm.forall(k + 1, d - 1, lambda j: A[k, j] == 0))


cholesky = lm.Theorem(
    "peyre2025/proposition-2.41/gaussian",
    title="Special case: the triangular map between centred Gaussians",
    source=peyre("Proposition 2.41"),
    label="prop-knothe-rosenblatt",
    printed=False,
    note="L and M are the Cholesky factors of the covariances. The map is ours, and Proposition 2.44 gives its image.",
    given=[increasing_triangle(L), increasing_triangle(M)],
    then=[increasing_triangle(T), T @ (L @ L.T) @ T.T == M @ M.T],
)

proposition_2_42 = lm.Cited(
    "peyre2025/proposition-2.42",
    title="As the cost grows anisotropic, optimal maps tend to the triangular one",
    source=peyre("Proposition 2.42"),
    label="prop-knothe-limit-anisotropic-brenier",
    note="The language has no optimal map between unknown measures.",
)
