"""Section 2: the layers' matrices act as the convolutions that define the network."""

from __future__ import annotations

import lemmata as lm
from lemmata.theorems.ye2019.notation import network, ye

net = network(1, skips=True)
[layer] = net.layers
r, m0, m1, q0, q1 = layer.r, layer.m_in, layer.m_out, layer.q_in, layer.q_out
Phi, Phi_tilde = layer.pooling, layer.unpooling

# One row a channel.
xi, xi_tilde, chi = lm.Matrix("xi", q0, m0), lm.Matrix("xi_tilde", q1, m1), lm.Matrix("chi", q1, m0)


def stacked(channels: lm.Expr) -> lm.Expr:
    return lm.reshape(channels, channels.shape[0] * channels.shape[1])


def filtered(j: lm.Expr) -> lm.Expr:
    """Channel j of the encoder, before pooling."""
    return lm.Sum(0, q0 - 1, lambda k: lm.conv(xi[k], lm.flip(lm.pad(layer.taps[k, j], m0))))


def synthesised(channels: lm.Expr) -> lm.Expr:
    """The decoder's filters, applied to channels that are already unpooled."""

    def channel(j: lm.Expr) -> lm.Expr:
        return lm.Sum(0, q1 - 1, lambda k: lm.conv(channels[k], lm.pad(layer.dual_taps[j, k], m0)))

    return stacked(lm.entries(q0, channel))


decoded = synthesised(lm.entries(q1, lambda k: Phi_tilde @ xi_tilde[k]))
BEFORE_RELU = "Both sides are taken before the ReLU. The filter is padded to the signal's length"

eq_2 = lm.Theorem(
    "ye2019/eq-2",
    title="The encoder's matrix filters, then pools",
    source=ye("equations (1) and (2)"),
    label="eq:2",
    note=f"{BEFORE_RELU}, and then flipped.",
    given=net.filters_fit,
    then=layer.E.T @ stacked(xi) == stacked(lm.entries(q1, lambda j: Phi.T @ filtered(j))),
)

eq_5 = lm.Theorem(
    "ye2019/eq-5",
    title="The decoder's matrix unpools, then filters",
    source=ye("equations (4) and (5)"),
    label="eq:5",
    note=f"{BEFORE_RELU}. D has the shape that its blocks give it.",
    given=net.filters_fit,
    then=layer.D @ stacked(xi_tilde) == decoded,
)

eq_8 = lm.Theorem(
    "ye2019/eq-8",
    title="The skipped branch filters without pooling",
    source=ye("equations (6) and (8)"),
    label="eq:8",
    note=f"{BEFORE_RELU}, and then flipped.",
    given=net.filters_fit,
    then=layer.S.T @ stacked(xi) == stacked(lm.entries(q1, filtered)),
)

eq_10 = lm.Theorem(
    "ye2019/eq-10",
    title="The decoder merges the skipped branch before it filters",
    source=ye("equations (9) and (10)"),
    label="eq:10",
    note=f"{BEFORE_RELU}.",
    given=net.filters_fit,
    then=layer.D @ stacked(xi_tilde) + layer.S_tilde @ stacked(chi)
    == synthesised(lm.entries(q1, lambda k: Phi_tilde @ xi_tilde[k] + chi[k])),
)

D = lm.Matrix("D", layer.d_out, layer.d_in)
decoder_shape = lm.Theorem(
    "ye2019/decoder-shape",
    title="The decoder's matrix is d_l × d_(l−1)",
    source=ye("section 2.1.1, before equation (5)"),
    label="eq:5",
    fault="The printed shape of D is transposed: it must be d_(l−1) × d_l.",
    note="The blocks of (5), and the product with a feature of length d_l, both make it d_(l−1) × d_l.",
    given=[*net.filters_fit, D == layer.D],
    then=D @ stacked(xi_tilde) == decoded,
    expect="ill-formed",
)

alpha, Psi, Psi_tilde = lm.Real("alpha"), lm.Matrix("Psi", r * q0, q1), lm.Matrix("Psi_tilde", r * q1, q0)
dual_filter_shape = lm.Theorem(
    "ye2019/dual-filter-shape",
    title="The decoder's filter matrix is r q_l × q_(l−1)",
    source=ye("section 3.2 and equation (13)"),
    label="eq:13",
    fault="The printed shape of Ψ̃ does not fit (13): it must be r q_(l−1) × q_l.",
    note="The frame condition (13), with the printed shapes. Its blocks make the matrix r q_(l−1) × q_l.",
    then=Psi @ Psi_tilde.T == lm.eye(r * q0) / (r * alpha),
    expect="ill-formed",
)

images = network(1, dims=2)
[layer_2d] = images.layers
planes = lm.Array("xi", q0, m0, m0)


def filtered_image(j: lm.Expr) -> lm.Expr:
    return lm.Sum(0, q0 - 1, lambda k: lm.conv2d(planes[k], lm.flip2d(lm.pad2d(layer_2d.taps[k, j], m0, m0))))


eq_2_2d = lm.Theorem(
    "ye2019/eq-2/2d",
    title="The encoder's matrix filters, then pools, in 2-D",
    source=ye("section 2, which says that the extension is straightforward"),
    label="eq:2",
    note="Images are square and read row by row, and filters are r × r. Pooling is any matrix on the pixels.",
    given=images.filters_fit,
    then=layer_2d.E.T @ lm.reshape(planes, layer_2d.d_in)
    == stacked(lm.entries(q1, lambda j: layer_2d.pooling.T @ stacked(filtered_image(j)))),
)
