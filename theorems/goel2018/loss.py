"""Lemmas 1 to 3, which bound the loss, and the mean of Convotron's update."""

from __future__ import annotations

from itertools import pairwise

import lemmata as lm
from lemmata.theorems.goel2018.model import (
    PAPER,
    RECONSTRUCTED,
    alpha,
    f,
    k,
    long_signal,
    n,
    patch,
    r,
    sigma,
    slope_in_range,
)

E = lm.expectation
x = lm.RandomVector("x", n, law=lm.any_symmetric())
Sigma = lm.named(r"\Sigma", E(lm.outer(x, x)))

a, b, c = lm.Vector("a", n), lm.Vector("b", n), lm.Real("c")
T1 = E(sigma(a @ x) * (b @ x))
T2 = E((a @ x) * (b @ x))

odd_part = lm.Theorem(
    "goel2018/lemma-1/odd-part",
    title="The odd part of a leaky ReLU is linear",
    source=PAPER.at("proof of Lemma 1"),
    note="σ is reconstructed as the leaky ReLU. Its slope α may be any real number.",
    then=sigma(c) - sigma(-c) == (1 + alpha) * c,
)

doubling = lm.Theorem(
    "goel2018/lemma-1/doubling",
    title="The line for 2T₁",
    source=PAPER.at("proof of Lemma 1"),
    fault="The line has σ(−aᵀx) twice, and the first should be σ(aᵀx). The lemma itself is true.",
    note="As printed, with σ(−aᵀx) twice. The first should be σ(aᵀx), and the lemma stands.",
    given=slope_in_range,
    then=2 * T1 == E((sigma(-a @ x) - sigma(-a @ x)) * (b @ x)),
    expect="refuted",
)

lemma_1 = lm.Theorem(
    "goel2018/lemma-1",
    title="Under a symmetric law, the activation only scales a correlation",
    source=PAPER.at("Lemma 1"),
    label="lem:1",
    note="σ is reconstructed as the leaky ReLU. Its slope α may be any real number. The line for 2T₁ is mended.",
    then=T1 == (1 + alpha) / 2 * T2,
    uses=[odd_part],
    steps=[
        T1 == E(sigma(-a @ x) * (-b @ x)),
        2 * T1 == E((sigma(a @ x) - sigma(-a @ x)) * (b @ x)),
        2 * T1 == (1 + alpha) * T2,
    ],
)

w, w_star = lm.Vector("w", r), lm.Vector("w_star", r)
error = w_star - w
loss = lm.named("L(w)", E((f(w_star, x) - f(w, x)) ** 2))


def gap(i: lm.Expr, signal: lm.Expr) -> lm.Expr:
    """How far the two filters' activations are apart on patch i."""
    return sigma(w_star @ patch(i) @ signal) - sigma(w @ patch(i) @ signal)


def stretch(i: lm.Expr) -> lm.Expr:
    return lm.lambda_max(patch(i) @ patch(i).T)


correlation = lm.Sum(1, k, lambda i: E(gap(i, x) * (error @ patch(i) @ x))) / k
scale = (1 + alpha) / (2 * k)
energy = scale * lm.Sum(1, k, lambda i: E((error @ patch(i) @ x) ** 2))
quadratic = scale * (error @ lm.Sum(1, k, lambda i: patch(i) @ Sigma @ patch(i).T) @ error)
spectral = scale * lm.lambda_max(Sigma) * lm.Sum(1, k, stretch) * lm.norm(error) ** 2
bound = (1 + alpha) / 2 * lm.lambda_max(Sigma) * lm.norm(error) ** 2
mean_square = lm.Sum(1, k, lambda i: E(gap(i, x) ** 2)) / k
square_of_mean = E((lm.Sum(1, k, lambda i: gap(i, x)) / k) ** 2)

lemma_2 = lm.Theorem(
    "goel2018/lemma-2",
    title="The loss is bounded by the error in the filter",
    source=PAPER.at("Lemma 2"),
    label="lem:2",
    note=f"{RECONSTRUCTED} The step put down to monotonicity also needs σ to be 1-Lipschitz. w_t is read as w.",
    given=[long_signal, slope_in_range],
    then=loss <= bound,
    uses=[lemma_1],
    steps=[
        correlation == energy,
        energy == quadratic,
        quadratic <= spectral,
        spectral == bound,
        correlation >= mean_square,
        mean_square >= square_of_mean,
        square_of_mean == loss,
    ],
)

signal = lm.Vector("x", n)
chain = [
    (lm.Sum(1, k, lambda i: gap(i, signal)) / k) ** 2,
    lm.Sum(1, k, lambda i: gap(i, signal) ** 2) / k,
    lm.Sum(1, k, lambda i: (w_star @ patch(i) @ signal - w @ patch(i) @ signal) ** 2) / k,
    lm.Sum(1, k, lambda i: lm.norm(error) ** 2 * stretch(i) * lm.norm(signal) ** 2) / k,
    lm.norm(error) ** 2 * lm.norm(signal) ** 2,
]
squared_gap = (f(w_star, signal) - f(w, signal)) ** 2

lemma_3 = lm.Theorem(
    "goel2018/lemma-3",
    title="The squared gap at one signal is bounded by the error in the filter",
    source=PAPER.at("Lemma 3"),
    label="lem:3",
    note=f"{RECONSTRUCTED} The proof needs |α| ≤ 1. w_t is read as w.",
    given=[long_signal, slope_in_range],
    then=squared_gap <= chain[-1],
    steps=[squared_gap == chain[0], *(smaller <= larger for smaller, larger in pairwise(chain))],
)

eta = lm.Real("eta")
update = eta * (f(w_star, x) - f(w, x)) * lm.Sum(1, k, lambda i: patch(i) @ x)  # †
patch_covariance = lm.Sum(1, k, lambda i: lm.Sum(1, k, lambda j: patch(i) @ Sigma @ patch(j).T))

mean_step = lm.Theorem(
    "goel2018/convotron/mean-step",
    title="Convotron's mean update is linear in the error",
    source=PAPER.at("a consequence of Lemma 1"),
    printed=False,
    note=f"{RECONSTRUCTED} So is the update, η (y − f_w(x)) Σ_i P_i x, with labels y = f_w*(x).",
    given=[long_signal, slope_in_range],
    then=E(update) == eta * scale * (patch_covariance @ error),
    uses=[lemma_1],
)
