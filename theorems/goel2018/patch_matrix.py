"""The patch matrix P, its inverse in Lemmas A and B, and the inverse's largest eigenvalue. Entries count from 1."""

from __future__ import annotations

import math
from collections.abc import Callable

import lemmata as lm
from lemmata.theorems.goel2018 import model
from lemmata.theorems.goel2018.model import PAPER, d, long_signal, n, patch, r

k = lm.Size("k")
p = lm.named("p", (r - 1) // d)  # r = pd + q with 1 ≤ q ≤ d
q = lm.named("q", r - p * d)
enough_patches = k >= p + 1  # † it follows from n ≥ 2r − 1
short_stride = 3 * d < r
middle_stride = (r <= 3 * d) & (2 * d < r)

READING = "Reconstructed: P = Σ_ij P_i P_jᵀ, here in closed form."
WITH_BOUND = f"{READING} So is k ≥ p + 1, which follows from n ≥ 2r − 1."


def closed_form(patches: lm.Expr, stride: lm.Expr | int) -> lm.Expr:
    def entry(i: lm.Expr, j: lm.Expr) -> lm.Expr:
        return lm.cases((abs(i - j) % stride == 0, lm.maximum(patches - abs(i - j) // stride, 0)), otherwise=0)

    return lm.named("P", lm.entries(r, r, entry, start=1))


P, identity = closed_form(k, d), lm.eye(r)

patch_matrix = lm.Theorem(
    "goel2018/patch-matrix",
    title="P has max(k − a, 0) where |i − j| = ad, and 0 elsewhere",
    source=PAPER.at("section 2"),
    note="Reconstructed: P = Σ_ij P_i P_jᵀ, k = ⌊(n−r)/d⌋ + 1 and n ≥ 2r − 1. The proofs imply this form.",
    given=long_signal,
    then=lm.Sum(1, model.k, lambda i: lm.Sum(1, model.k, lambda j: patch(i) @ patch(j).T)) == closed_form(model.k, d),
)


def within(i: lm.Expr, first: lm.Expr | int, last: lm.Expr) -> lm.Prop:
    return (first <= i) & (i <= last)


def inverse(
    alpha_0: lm.Expr,
    alpha_1: lm.Expr,
    off_diagonal: Callable[[lm.Expr, lm.Expr], list[tuple[lm.Prop, lm.Expr | float]]],
    *,
    mended: bool,
) -> lm.Expr:
    """P⁻¹ with the diagonal that both lemmas share. Mended, the set {r−d+1, r−q} is read as a range."""

    def entry(i: lm.Expr, j: lm.Expr) -> lm.Expr:
        late = within(i, r - d + 1, r - q) if mended else (i == r - d + 1) | (i == r - q)
        return lm.cases(
            ((i == j) & (within(i, 1, q) | within(i, r - q + 1, r)), alpha_0),
            ((i == j) & (within(i, q + 1, d) | late), alpha_1),
            ((i == j) & within(i, d + 1, r - d), 1),
            *off_diagonal(i, j),
            otherwise=0,
        )

    return lm.named("P^{-1}", lm.entries(r, r, entry, start=1))


def apart(i: lm.Expr, j: lm.Expr, offset: lm.Expr, *, mended: bool) -> lm.Prop:
    """Every printed offset is one too large."""
    return abs(i - j) == (offset if mended else offset + 1)


beta = 0.5 / (2 * k - p)
printed_phi = 0.5 / (2 * k - p - 1)
phi = 0.5 / (2 * k - p + 1)


def inverse_a(phi: lm.Expr, *, mended: bool) -> lm.Expr:
    def off_diagonal(i: lm.Expr, j: lm.Expr) -> list[tuple[lm.Prop, lm.Expr | float]]:
        return [
            (apart(i, j, d, mended=mended), -0.5),
            (apart(i, j, (p - 1) * d, mended=mended) & (within(i, q + 1, d) | within(j, q + 1, d)), phi),
            (apart(i, j, p * d, mended=mended), beta),
        ]

    return inverse(beta + 0.5, phi + 0.5, off_diagonal, mended=mended)


def inverse_b(*, mended: bool) -> lm.Expr:
    beta = 0.5 / (2 * k - 2)

    def off_diagonal(i: lm.Expr, j: lm.Expr) -> list[tuple[lm.Prop, lm.Expr | float]]:
        return [
            (apart(i, j, d, mended=mended) & (within(i, d + 1, r - d) | within(j, d + 1, r - d)), -0.5),
            (apart(i, j, d, mended=mended) & (within(i, q + 1, d) | within(j, q + 1, d)), -(k - 1) / (2 * k - 1)),
            (apart(i, j, 2 * d, mended=mended), beta),
        ]

    return inverse(beta + 0.5, k / (2 * k - 1), off_diagonal, mended=mended)


lemma_a = lm.Theorem(
    "goel2018/lemma-a",
    title="The inverse of P for d < r/3",
    source=PAPER.at("Lemma A"),
    label="lem:A",
    fault="The printed inverse is wrong in its offsets and in φ, which should be 0.5/(2k − p + 1). It also needs k ≥ "
    "p.",
    note=f"As printed. {WITH_BOUND}",
    given=[short_stride, enough_patches],
    then=P @ inverse_a(printed_phi, mended=False) == identity,
    uses=[patch_matrix],
    expect="refuted",
)

offsets_mended = lm.Theorem(
    "goel2018/lemma-a/offsets-mended",
    title="Lemma A with the offsets that its proof uses",
    source=PAPER.at("Lemma A"),
    printed=False,
    fault="Mending the offsets is not enough: φ is wrong too.",
    note=f"The offsets are d, (p−1)d and pd, and {{r−d+1, r−q}} is read as a range. φ is as printed. {WITH_BOUND}",
    given=[short_stride, enough_patches],
    then=P @ inverse_a(printed_phi, mended=True) == identity,
    uses=[patch_matrix],
    expect="refuted",
)

A = P @ inverse_a(phi, mended=True)


def at(matrix: lm.Expr, i: lm.Expr, j: lm.Expr) -> lm.Expr:
    return matrix[i - 1, j - 1]


def on_diagonal(first: lm.Expr | int, last: lm.Expr, value: lm.Expr) -> lm.Prop:
    """A bullet of the proof. It is tied to A itself, so that two slips cannot cancel."""
    return lm.forall(first, last, lambda i: (at(A, i, i) == value) & (value == 1))


def in_columns(first: lm.Expr | int, last: lm.Expr, value: Callable[[lm.Expr, lm.Expr], lm.Expr]) -> lm.Prop:
    def entry(i: lm.Expr, j: lm.Expr) -> lm.Prop:
        return lm.implies(i != j, (at(A, i, j) == value(i, j)) & (value(i, j) == 0))

    return lm.forall(first, last, lambda j: lm.forall(1, r, lambda i: entry(i, j)))


lemma_a_corrected = lm.Theorem(
    "goel2018/lemma-a/corrected",
    title="Lemma A with its offsets mended, and φ = 0.5/(2k − p + 1)",
    source=PAPER.at("Lemma A"),
    note=f"{READING} The formula needs k ≥ p. The steps are the proof's bullets, with their ranges and terms mended.",
    given=[short_stride, k >= p],
    then=A == identity,
    corrects=lemma_a,
    uses=[patch_matrix],
    steps=[
        on_diagonal(d + 1, r - d, -0.5 * (k - 1) + k - 0.5 * (k - 1)),
        on_diagonal(1, q, (beta + 0.5) * k - 0.5 * (k - 1) + beta * (k - p)),
        on_diagonal(q + 1, d, (phi + 0.5) * k - 0.5 * (k - 1) + phi * (k - p + 1)),
        in_columns(d + 1, r - d, lambda i, j: -0.5 * at(P, i, j - d) + at(P, i, j) - 0.5 * at(P, i, j + d)),
        in_columns(1, q, lambda i, j: (beta + 0.5) * at(P, i, j) - 0.5 * at(P, i, j + d) + beta * at(P, i, j + p * d)),
        in_columns(
            q + 1, d, lambda i, j: (phi + 0.5) * at(P, i, j) - 0.5 * at(P, i, j + d) + phi * at(P, i, j + (p - 1) * d)
        ),
    ],
)

any_k = lm.Theorem(
    "goel2018/lemma-a/any-k",
    title="The corrected formula with no bound on k",
    source=PAPER.at("Lemma A"),
    printed=False,
    fault="The corrected formula fails without a bound on k.",
    note=f"{READING} The text audited states no bound on k, and this shows that one is needed.",
    given=short_stride,
    then=A == identity,
    uses=[patch_matrix],
    expect="refuted",
)

a = lm.Size("a")

off_diagonal = lm.Theorem(
    "goel2018/lemma-a/off-diagonal",
    title="The last bullet of the proof of Lemma A",
    source=PAPER.at("proof of Lemma A"),
    fault="With the printed φ, the entry that should vanish does not.",
    note="With the printed φ, and only where the bullet applies: q < d and 1 ≤ a < p. k ≥ p + 1 is reconstructed.",
    given=[short_stride, enough_patches, q < d, a < p],
    then=(printed_phi + 0.5) * (k - a) - 0.5 * (k - a + 1) + printed_phi * (k - p + a + 1) == 0,
    expect="refuted",
)

lemma_b = lm.Theorem(
    "goel2018/lemma-b",
    title="The inverse of P for r/3 ≤ d < r/2",
    source=PAPER.at("Lemma B"),
    label="lem:B",
    fault="The offsets of the printed inverse are one too large, and one range is printed as a pair. The constants "
    "are right.",
    note=f"As printed. {WITH_BOUND}",
    given=[middle_stride, enough_patches],
    then=P @ inverse_b(mended=False) == identity,
    uses=[patch_matrix],
    expect="refuted",
)

lemma_b_corrected = lm.Theorem(
    "goel2018/lemma-b/corrected",
    title="Lemma B with the offsets that its proof uses",
    source=PAPER.at("Lemma B"),
    note=f"The offsets are d and 2d, and {{r−d+1, r−q}} is read as a range. The constants are as printed. {WITH_BOUND}",
    given=[middle_stride, enough_patches],
    then=P @ inverse_b(mended=True) == identity,
    corrects=lemma_b,
    uses=[patch_matrix],
)

# With d = 1 there are n − r + 1 patches, and p = r − 1.
dense, corner = closed_form(n - r + 1, 1), 0.5 / (2 * n - 3 * r + 3)
drawn = lm.entries(
    r,
    r,
    lambda i, j: lm.cases(
        ((i == j) & ((i == 1) | (i == r)), corner + 0.5),
        (i == j, 1),
        (abs(i - j) == 1, -0.5),
        (abs(i - j) == r - 1, corner),
        otherwise=0,
    ),
    start=1,
)

figure_1 = lm.Theorem(
    "goel2018/figure-1",
    title="The corner of P⁻¹ for d = 1",
    source=PAPER.at("Figure 1"),
    label="fig:1",
    note=f"{READING} So are k = n − r + 1, n ≥ 2r − 1 and the matrix drawn, which has a corner apart only if r ≥ 3.",
    given=long_signal,
    then=[0.5 / (2 * (n - r + 1) - (r - 1)) == corner, lm.implies(r >= 3, lm.inv(dense)[0, r - 1] == corner)],
    uses=[patch_matrix],
    steps=lm.implies(r >= 3, dense @ drawn == identity),
)

either_inverse = lm.cases((short_stride, inverse_a(phi, mended=True)), otherwise=inverse_b(mended=True))
largest, row_sum = lm.lambda_max(lm.inv(P)), lm.norm(lm.inv(P), math.inf)

printed_row_sum = lm.Theorem(
    "goel2018/row-sum",
    title="λmax(P⁻¹) equals the largest absolute row sum",
    source=PAPER.at("proof of Lemma A"),
    fault="The largest eigenvalue of P⁻¹ is at most the largest absolute row sum, not equal to it. The proof needs no "
    "more.",
    note=f"For the true inverse. Gershgorin's theorem gives only ≤, which is all that the proof needs. {WITH_BOUND}",
    given=[short_stride, enough_patches],
    then=largest == row_sum,
    expect="refuted",
)

row_sum_corrected = lm.Theorem(
    "goel2018/row-sum/corrected",
    title="λmax(P⁻¹) is at most the largest absolute row sum",
    source=PAPER.at("proof of Lemma A"),
    note=f"For the true inverse. {WITH_BOUND}",
    given=[short_stride, enough_patches],
    then=largest <= row_sum,
    corrects=printed_row_sum,
    uses=[lemma_a_corrected],
    steps=A == identity,
)

eigenvalue_bound = lm.Theorem(
    "goel2018/eigenvalue-bound",
    title="λmax(P⁻¹) ≤ 2",
    source=PAPER.at("Lemmas A and B"),
    note=f"For the true inverse, and the strides of both lemmas. {READING} The bound needs k ≥ p.",
    given=[2 * d < r, k >= p],
    then=largest <= 2,
    uses=[lemma_a_corrected, lemma_b_corrected, row_sum_corrected],
    steps=[P @ either_inverse == identity, lm.norm(either_inverse, math.inf) <= 2],
)
