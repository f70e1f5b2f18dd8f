"""Sections 2.1 to 2.3: total variation, push-forwards and the Monge problem."""

from __future__ import annotations

import math
from collections.abc import Callable

import lemmata as lm
from lemmata.theorems.peyre2025.notation import d, indicator, n, peyre

proposition_2_7 = lm.Cited(
    "peyre2025/proposition-2.7",
    title="The dual norm of a signed measure is its total mass in absolute value",
    source=peyre("Proposition 2.7"),
    label="prop-tv-dual-measure",
    note="The language has no signed measures on a compact space.",
)

a, f = lm.Vector("a", n), lm.Vector("f", n)

total_variation = lm.Theorem(
    "peyre2025/proposition-2.7/finite",
    title="Special case: total variation on a finite space",
    source=peyre("Proposition 2.7"),
    label="prop-tv-dual-measure",
    printed=False,
    note="The measure has the weights a. No test function f beats Σ|aᵢ|, and the sign of a reaches it.",
    given=lm.norm(f, math.inf) <= 1,
    then=[f @ a <= lm.total(abs(a)), lm.sign(a) @ a == lm.total(abs(a))],
    steps=[abs(f @ a) <= abs(f) @ abs(a), abs(f) @ abs(a) <= lm.norm(f, math.inf) * lm.total(abs(a))],
)

proposition_2_10 = lm.Cited(
    "peyre2025/proposition-2.10",
    title="A diffeomorphism divides a density by its Jacobian determinant",
    source=peyre("Proposition 2.10"),
    label="prop-push-forward-densities",
    note="The language has no law with an unknown density.",
)

A, Sigma = lm.Matrix("A", d, d), lm.Matrix("Sigma", d, d)
x, b, mean = lm.Vector("x", d), lm.Vector("b", d), lm.Vector("m", d)
alpha, beta = lm.gaussian(Sigma, mean), lm.gaussian(A @ Sigma @ A.T, A @ mean + b)

affine_density = lm.Theorem(
    "peyre2025/proposition-2.10/gaussian",
    title="Special case: the density of a Gaussian under an affine map",
    source=peyre("Proposition 2.10"),
    label="prop-push-forward-densities",
    printed=False,
    note="T(x) = Ax + b, so T′(x) = A. The image law is that of Proposition 2.44.",
    given=[lm.pd(Sigma), lm.invertible(A)],
    then=lm.density(alpha, x) == abs(lm.det(A)) * lm.density(beta, A @ x + b),
    sizes={d: range(1, 3)},
)

m = lm.Size("m")
T, y, c = lm.Indices("T", n, m), lm.Indices("y", n, m), lm.Matrix("c", n, m)


def count(points: lm.Expr, z: lm.Expr) -> lm.Expr:
    return lm.Sum(0, n - 1, lambda i: indicator(points[i] == z))


def empirical(points: lm.Expr) -> lm.Expr:
    """The mass that (1/n) Σ δ_{points[i]} gives to each of the m points."""
    return lm.entries(m, lambda z: count(points, z) / n)


def matches(sigma: lm.Expr) -> lm.Prop:
    """T is the permutation σ, and has its cost."""
    cost, matched = lm.Sum(0, n - 1, lambda i: c[i, T[i]]), lm.Sum(0, n - 1, lambda i: c[i, y[sigma[i]]])
    return lm.forall(0, n - 1, lambda i: T[i] == y[sigma[i]]) & (cost / n == matched / n)


feasible = empirical(T) == empirical(y)
distinct = lm.forall(0, n - 1, lambda j: count(y, y[j]) == 1)

proposition_2_12 = lm.Theorem(
    "peyre2025/proposition-2.12",
    title="Monge maps between empirical measures are assignments",
    source=peyre("Proposition 2.12"),
    label="prop-empirical-monge-matching",
    note="Only finitely many points of the target space occur, so they are numbered from 0 to m − 1. Source atom i "
    "goes to the point T[i], target atom j is the point y[j], and c[i, z] is the cost.",
    then=[
        lm.iff(feasible, lm.forall(0, n - 1, lambda j: count(T, y[j]) == n * empirical(y)[y[j]])),
        lm.implies(feasible & distinct, lm.sum_over_permutations(n, lambda sigma: indicator(matches(sigma))) >= 1),
    ],
    sizes={n: range(1, 5), m: range(1, 5)},
)

proposition_2_13 = lm.Cited(
    "peyre2025/proposition-2.13",
    title="A measure without atoms can be pushed to any other",
    source=peyre("Proposition 2.13"),
    label="prop-existence-transport-map-atomless",
    note="The language cannot say that a measurable map exists.",
)


def shifting_cost(image: Callable[[lm.Expr], lm.Expr]) -> lm.Expr:
    """∫ |T(x) − x| dα, where α is uniform on [0, 2]."""
    return lm.integral(0, 2, lambda book: abs(image(book) - book) / 2)


books = lm.Theorem(
    "peyre2025/example-2.17/costs",
    title="Part: moving every book by 1 costs as much as moving half of them by 2",
    source=peyre("Example 2.17"),
    label="ex-monge-book-shifting-w1",
    then=[
        shifting_cost(lambda book: book + 1) == 1,
        shifting_cost(lambda book: lm.cases((book <= 1, book + 2), otherwise=book)) == 1,
    ],
)

proposition_2_18 = lm.Cited(
    "peyre2025/proposition-2.18",
    title="The Monge value is a directed distance",
    source=peyre("Proposition 2.18"),
    label="prop-directed-monge-distance",
    note="The language has no metric spaces, and no infimum over maps.",
)
