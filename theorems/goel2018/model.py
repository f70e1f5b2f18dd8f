"""One convolutional layer: k patches of length r, a stride d apart, in a signal of length n.

The supplement omits its definitions. Those marked † are reconstructed, and the others are implied by its proofs.
"""

from __future__ import annotations

import lemmata as lm

PAPER = lm.Source(
    "Goel, Klivans & Meka 2018, supplement",
    title="Learning One Convolutional Layer with Overlapping Patches",
    caveat="The text audited is the supplement alone, whose definitions had to be reconstructed. It was extracted by "
    "machine, so a slip may be the extraction's, and a later version may have mended it. The readings are "
    "model-labelled.",
)
RECONSTRUCTED = "Reconstructed: k = ⌊(n−r)/d⌋ + 1, n ≥ 2r − 1, and σ is the leaky ReLU with a slope α in [0, 1]."

n, r, d = lm.sizes("n r d")
k = lm.named("k", (n - r) // d + 1)  # †
long_signal = n >= 2 * r - 1  # †

alpha = lm.Real("alpha")
slope_in_range = (0 <= alpha) & (alpha <= 1)  # †


def sigma(c: lm.Expr) -> lm.Expr:
    """The activation. †"""
    return lm.leaky_relu(c, alpha)


@lm.define
def patch(i: lm.Expr) -> lm.Expr:
    """P_i, which picks the coordinates (i−1)d + 1, ..., (i−1)d + r."""
    return lm.entries(r, n, lambda row, column: lm.cases((column == (i - 1) * d + row, 1), otherwise=0))


def f(w: lm.Expr, x: lm.Expr) -> lm.Expr:
    """The network with filter w: the mean activation of the patches."""
    return lm.Sum(1, k, lambda i: sigma(w @ patch(i) @ x)) / k
