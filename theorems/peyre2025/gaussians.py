"""Section 2.7: Gaussian measures and the Bures metric."""

from __future__ import annotations

from itertools import pairwise

import lemmata as lm
from lemmata.theorems.peyre2025.notation import I, d, peyre

E = lm.expectation
SMALL = {d: range(1, 4)}

Sigma, Lambda, Gamma = (lm.Matrix(name, d, d) for name in ("Sigma", "Lambda", "Gamma"))
m_alpha, m_beta = lm.Vector("m_alpha", d), lm.Vector("m_beta", d)
X = lm.RandomVector("X", d, lm.gaussian(Sigma, m_alpha))
Y = lm.RandomVector("Y", d, lm.gaussian(Lambda, m_beta))
semidefinite, definite = [lm.psd(Sigma), lm.psd(Lambda)], [lm.pd(Sigma), lm.pd(Lambda)]
root = lm.sqrtm(Sigma)


def middle(S: lm.Expr, L: lm.Expr) -> lm.Expr:
    return lm.sqrtm(lm.sqrtm(S) @ L @ lm.sqrtm(S))


@lm.define
def bures_squared(S: lm.Expr, L: lm.Expr) -> lm.Expr:
    """Definition 2.45."""
    return lm.trace(S + L - 2 * middle(S, L))


def bures(S: lm.Expr, L: lm.Expr) -> lm.Expr:
    return lm.sqrt(bures_squared(S, L))


def affine(matrix: lm.Expr) -> lm.Expr:
    """T(X), for the affine map with this linear part that takes one mean to the other."""
    return m_beta + matrix @ (X - m_alpha)


m0, m1, s0, s1 = (lm.Real(name) for name in ("m_0", "m_1", "sigma_0", "sigma_1"))

divergence = lm.Theorem(
    "peyre2025/remark-2.43/divergence",
    title="Part: the Kullback–Leibler divergence between Gaussians on the line",
    source=peyre("Remark 2.43"),
    label="rem-fisher-rao-gaussian-mean",
    given=[s0 > 0, s1 > 0],
    then=lm.kl(lm.gaussian(s0**2, m0), lm.gaussian(s1**2, m1))
    == lm.log(s1 / s0) + (s0**2 + (m0 - m1) ** 2) / (2 * s1**2) - 1 / 2,
)

A, xi = lm.Matrix("A", d, d), lm.Vector("xi", d)


def spread(Z: lm.Expr) -> lm.Expr:
    return E(lm.outer(Z - m_beta, Z - m_beta))


proposition_2_44 = lm.Theorem(
    "peyre2025/proposition-2.44",
    title="An affine map pushes one Gaussian to another exactly when it matches the covariances",
    source=peyre("Proposition 2.44"),
    label="prop-gaussian-affine-push-forward",
    note="If the matrices match, T(X) and Y have the same Laplace transform, and so the same law. If they do not, "
    "the covariances differ by as much, and so the laws differ.",
    given=semidefinite,
    then=[
        lm.implies(A @ Sigma @ A.T == Lambda, E(lm.exp(xi @ affine(A))) == E(lm.exp(xi @ Y))),
        spread(affine(A)) - spread(Y) == A @ Sigma @ A.T - Lambda,
    ],
    steps=[E(affine(A)) == m_beta, spread(affine(A)) == A @ Sigma @ A.T],
)

proposition_2_46 = lm.Cited(
    "peyre2025/proposition-2.46",
    title="The optimal map between Gaussians is affine, and its cost is that of the means plus Bures's",
    source=peyre("Proposition 2.46"),
    label="prop-gaussian-w2-bures",
    note="The language has no infimum over the couplings of two given laws.",
)

optimal = lm.named("A^*", lm.inv(root) @ middle(Sigma, Lambda) @ lm.inv(root))

solution = lm.Theorem(
    "peyre2025/proposition-2.46/map",
    title="Part: the printed matrix is a positive definite solution of AΣA = Λ",
    source=peyre("Proposition 2.46"),
    label="prop-gaussian-w2-bures",
    given=definite,
    then=[lm.pd(optimal), optimal @ Sigma @ optimal == Lambda],
)

uniqueness = lm.Theorem(
    "peyre2025/proposition-2.46/unique",
    title="Part: AΣA = Λ has no other positive definite solution",
    source=peyre("Proposition 2.46"),
    label="prop-gaussian-w2-bures",
    given=[*definite, lm.pd(A), A @ Sigma @ A == Lambda],
    then=A == optimal,
    steps=[(root @ A @ root) @ (root @ A @ root) == root @ Lambda @ root, root @ A @ root == middle(Sigma, Lambda)],
    sizes=SMALL,
)

shift = lm.norm(m_alpha - m_beta) ** 2
chain = [
    E(lm.norm(X - affine(optimal)) ** 2),
    shift + E(lm.norm((I - optimal) @ (X - m_alpha)) ** 2),
    shift + lm.trace((I - optimal) @ Sigma @ (I - optimal).T),
    shift + lm.trace(Sigma) + lm.trace(optimal @ Sigma @ optimal) - 2 * lm.trace(optimal @ Sigma),
    shift + bures_squared(Sigma, Lambda),
]

cost = lm.Theorem(
    "peyre2025/proposition-2.46/cost",
    title="Part: the cost of the printed map",
    source=peyre("proof of Proposition 2.46"),
    label="prop-gaussian-w2-bures",
    given=definite,
    then=chain[0] == chain[-1],
    steps=[before == after for before, after in pairwise(chain)],
)

pair = lm.RandomMatrix("W", 2, d)
u, v = pair[0], pair[1]
Phi_u, Phi_v, K = E(lm.outer(u, u)), E(lm.outer(v, v)), E(lm.outer(u, v))
transport_cost = E(lm.norm(u - v) ** 2)
best = lm.named("K^*", root @ lm.pinv(middle(Sigma, Lambda)) @ root @ Lambda)

proposition_2_47 = lm.Theorem(
    "peyre2025/proposition-2.47",
    title="The Bures metric is the least Wasserstein distance between laws with given second moments",
    source=peyre("Proposition 2.47"),
    label="prop-bures-second-moment-lift",
    note="Two laws with a coupling are one law of a pair (u, v), the rows of W. No pair costs less than the bound. "
    "The centred Gaussian pair with the cross moment K* exists and attains it. The formula for K* is ours.",
    given=semidefinite,
    then=[
        transport_cost >= bures_squared(Phi_u, Phi_v),
        lm.psd(lm.block([[Sigma, best], [best.T, Lambda]])),
        lm.trace(Sigma) + lm.trace(Lambda) - 2 * lm.trace(best) == bures_squared(Sigma, Lambda),
    ],
    steps=[transport_cost == lm.trace(Phi_u) + lm.trace(Phi_v) - 2 * lm.trace(K)],
    sizes=SMALL,
)

nuclear = lm.Theorem(
    "peyre2025/proposition-2.47/nuclear",
    title="Part: the cross term of the Bures metric is a nuclear norm",
    source=peyre("proof of Proposition 2.47"),
    label="prop-bures-second-moment-lift",
    given=semidefinite,
    then=lm.norm(lm.sqrtm(Lambda) @ root, "nuc") == lm.trace(middle(Sigma, Lambda)),
    uses=["nuclear/square"],
)

t = lm.Real("t")
in_unit_interval = (0 <= t) & (t <= 1)


def ratio(L: lm.Expr) -> lm.Expr:
    return lm.inv(root) @ L @ lm.inv(root)


def fisher_rao_squared(L: lm.Expr) -> lm.Expr:
    """The squared distance from Σ."""
    return lm.norm(lm.logm(ratio(L))) ** 2 / 2


fisher_rao = lm.Theorem(
    "peyre2025/remark-2.49/geodesic",
    title="Part: the Fisher–Rao path leaves Σ at a constant speed",
    source=peyre("Remark 2.49"),
    label="rem-fisher-rao-bures-gaussian",
    printed=False,
    note="The text calls the path a geodesic for this distance. The equation is a consequence, and is not printed.",
    given=[*definite, in_unit_interval],
    then=fisher_rao_squared(root @ lm.matrix_power(ratio(Lambda), t) @ root) == t**2 * fisher_rao_squared(Lambda),
    sizes=SMALL,
)

Sigma_1, Lambda_1 = lm.Matrix("Sigma_1", d, d), lm.Matrix("Lambda_1", d, d)

proposition_2_50 = lm.Theorem(
    "peyre2025/proposition-2.50",
    title="The Bures metric is a distance, and its square is jointly convex",
    source=peyre("Proposition 2.50"),
    label="prop-bures-metric-convex",
    note="Σ and Λ also stand for Σ₀ and Λ₀.",
    given=[*semidefinite, lm.psd(Gamma), lm.psd(Sigma_1), lm.psd(Lambda_1), in_unit_interval],
    then=[
        bures(Sigma, Sigma) == 0,
        (Sigma == Lambda) | (bures(Sigma, Lambda) > 0),
        bures(Sigma, Lambda) == bures(Lambda, Sigma),
        bures(Sigma, Gamma) <= bures(Sigma, Lambda) + bures(Lambda, Gamma),
        bures_squared((1 - t) * Sigma + t * Sigma_1, (1 - t) * Lambda + t * Lambda_1)
        <= (1 - t) * bures_squared(Sigma, Lambda) + t * bures_squared(Sigma_1, Lambda_1),
    ],
    sizes=SMALL,
)

Q1, Q2 = lm.Matrix("Q_1", d, d), lm.Matrix("Q_2", d, d)


def procrustes(S: lm.Expr, L: lm.Expr, Q: lm.Expr) -> lm.Expr:
    return lm.norm(lm.sqrtm(S) - lm.sqrtm(L) @ Q)


rotations = lm.Theorem(
    "peyre2025/proposition-2.50/rotations",
    title="Part: the triangle inequality between rotated roots",
    source=peyre("proof of Proposition 2.50"),
    label="prop-bures-metric-convex",
    given=[*semidefinite, lm.psd(Gamma), lm.orthogonal(Q1), lm.orthogonal(Q2)],
    then=procrustes(Sigma, Gamma, Q2 @ Q1) <= procrustes(Sigma, Lambda, Q1) + procrustes(Lambda, Gamma, Q2),
    steps=[
        procrustes(Sigma, Lambda, Q1) ** 2
        == lm.trace(Sigma) + lm.trace(Lambda) - 2 * lm.trace(root @ Q1.T @ lm.sqrtm(Lambda))
    ],
)

U0, U1, V0, V1 = (lm.Matrix(name, d, d) for name in ("U_0", "U_1", "V_0", "V_1"))
U_t = lm.block([[lm.sqrt(1 - t) * U0, lm.sqrt(t) * U1]])
V_t = lm.block([[lm.sqrt(1 - t) * V0, lm.sqrt(t) * V1]])

factors = lm.Theorem(
    "peyre2025/proposition-2.50/factors",
    title="Part: factors set side by side mix both the covariances and the costs",
    source=peyre("proof of Proposition 2.50"),
    label="prop-bures-metric-convex",
    given=in_unit_interval,
    then=[
        U_t @ U_t.T == (1 - t) * U0 @ U0.T + t * U1 @ U1.T,
        lm.norm(U_t - V_t) ** 2 == (1 - t) * lm.norm(U0 - V0) ** 2 + t * lm.norm(U1 - V1) ** 2,
    ],
)

r, s = lm.Vector("r", d), lm.Vector("s", d)

hellinger = lm.Theorem(
    "peyre2025/remark-2.51",
    title="Between diagonal matrices, the Bures metric is Hellinger's",
    source=peyre("Remark 2.51"),
    given=[r >= 0, s >= 0],
    then=bures(lm.diag(r), lm.diag(s)) == lm.norm(lm.sqrt(r) - lm.sqrt(s)),
)
