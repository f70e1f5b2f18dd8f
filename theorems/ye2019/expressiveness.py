"""Section 3.3: with ReLUs the frame depends on the input, and how many frames there are."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import lemmata as lm
from lemmata.graph import Layer
from lemmata.theorems.ye2019.notation import NARROW, Masked, narrow_network, network, signal, small_sizes, total, ye

shallow = network(1, skips=False, relu=True)
[only], x = shallow.layers, signal(shallow)

eq_20 = lm.Theorem(
    "ye2019/eq-20",
    title="A two-layer network is its frame with one mask",
    source=ye("equation (20)"),
    label="eq:20",
    fault="It omits the last ReLU.",
    note="The network is that of section 2, whose last layer has a ReLU too. Theorem 5 includes that mask.",
    given=shallow.filters_fit,
    then=shallow(x) == only.D @ Masked(shallow, x).Lambda(1) @ only.E.T @ x,
    expect="refuted",
)

d0, d1 = lm.sizes("d_0 d_1")
B, B_tilde = lm.Matrix("B", d0, d1), lm.Matrix("B_tilde", d0, d1)
sigma = lm.named(r"\sigma(x)", lm.mask(B.T @ lm.Vector("x", d0)))

eq_21 = lm.Theorem(
    "ye2019/eq-21",
    title="A masked frame is a sum of masked outer products",
    source=ye("equation (21)"),
    label="eq:21",
    note="For any two matrices, convolutional or not.",
    then=B_tilde @ lm.diag(sigma) @ B.T == lm.Sum(0, d1 - 1, lambda i: sigma[i] * lm.outer(B_tilde[:, i], B[:, i])),
)


def representation(id: str, *, skips: bool, dims: int = 1) -> lm.Theorem:
    @lm.each(depth=range(1, 7) if dims == 1 else range(1, 4))
    def theorem(depth: int) -> lm.Theorem:
        net = network(depth, skips=skips, relu=True, dims=dims)
        x = signal(net)
        frame, at = net.frame(x), Masked(net, x)
        basis, dual = at.Upsilon(depth), at.Upsilon_tilde(depth)
        if skips:
            levels = range(depth, 0, -1)
            basis = lm.block([basis, *(at.Upsilon(l - 1) @ at.M(l) for l in levels)])
            dual = lm.block([dual, *(at.Upsilon_tilde(l - 1) @ at.M_tilde(l) for l in levels)])
        return lm.Theorem(
            id,
            title=f"A ReLU network is its masked frame, {'with' if skips else 'without'} skips"
            + ", in 2-D" * (dims == 2),
            source=ye("Theorem 5, equations " + ("(29) to (31)" if skips else "(26) and (27)")),
            label="thm:5",
            note="The frame is derived from the network's graph, and is compared with the printed one."
            + " The paper only asserts the extension to images." * (dims == 2),
            then=[net(x) == frame.dual @ frame.basis.T @ x, frame.basis == basis, frame.dual == dual],
        )

    return theorem


theorem_5 = [
    representation("ye2019/theorem-5/plain", skips=False),
    representation("ye2019/theorem-5/skip", skips=True),
    representation("ye2019/theorem-5/plain/2d", skips=False, dims=2),
    representation("ye2019/theorem-5/skip/2d", skips=True, dims=2),
]


def printed(layers: Sequence[Layer]) -> lm.Expr:
    """Σ d_l − d_κ."""
    return total(layer.d_out for layer in layers) - layers[-1].d_out


def doubled(layers: Sequence[Layer]) -> lm.Expr:
    """2 Σ d_l − d_κ."""
    return 2 * total(layer.d_out for layer in layers) - layers[-1].d_out


def every_relu(layers: Sequence[Layer]) -> lm.Expr:
    """d_0 + 2 Σ d_l − d_κ."""
    return layers[0].d_in + doubled(layers)


def count(
    id: str, exponent: Callable[[Sequence[Layer]], lm.Expr], *, skips: bool, note: str, **fields: Any
) -> lm.Theorem:
    """The network is at most 2 ** exponent linear maps, times 2 ** Σ s_l with skips."""

    @lm.each(depth=(1, 2))
    def theorem(depth: int) -> lm.Theorem:
        net = narrow_network(depth, skips=skips)
        x, bound = signal(net), 2 ** exponent(net.layers)
        return lm.Theorem(
            id,
            source=ye(f"Theorem 5, equation ({32 if skips else 28})"),
            label="eq:32" if skips else "eq:28",
            note=f"{note} {NARROW}",
            given=net.filters_fit,
            then=lm.linear_maps(net(x), x) <= (bound * 2 ** total(layer.s for layer in net.layers) if skips else bound),
            sizes=small_sizes(net),
            **fields,
        )

    return theorem


UPPER_BOUND = "Read as an upper bound on the distinct linear maps, on open regions."

eq_28 = count(
    "ye2019/eq-28",
    printed,
    skips=False,
    title="The number of linear representations, without skips",
    fault="The network can have more linear maps than the stated count.",
    note=UPPER_BOUND,
    expect="refuted",
)
eq_28_doubled = count(
    "ye2019/eq-28/doubled",
    doubled,
    skips=False,
    title="The same with the sum doubled",
    printed=False,
    fault="The count is still too small with the sum doubled.",
    note="Appendix F subtracts d_κ because the bottleneck has one ReLU, which suggests that a factor 2 was lost.",
    expect="refuted",
)
eq_32 = count(
    "ye2019/eq-32",
    printed,
    skips=True,
    title="The number of linear representations, with skips",
    fault="The network with skips can have more linear maps than the stated count.",
    note=UPPER_BOUND,
    expect="refuted",
)
eq_28_corrected = count(
    "ye2019/eq-28/corrected",
    every_relu,
    skips=False,
    title="At most two choices for each ReLU, without skips",
    note="The exponent counts every ReLU of the encoder and the decoder.",
    corrects=eq_28,
)
eq_32_corrected = count(
    "ye2019/eq-32/corrected",
    every_relu,
    skips=True,
    title="At most two choices for each ReLU, with skips",
    note="The exponent counts every ReLU of the encoder, the decoder and the skips.",
    corrects=eq_32,
)
