"""Section 3.2 and Appendix C: without ReLUs, the frame conditions give perfect reconstruction."""

from __future__ import annotations

import lemmata as lm
from lemmata.graph import EncoderDecoder
from lemmata.theorems.ye2019.notation import network, product, ye

DEPTHS = range(1, 7)
IN_2D = "Images are square, filters are r × r, and r² takes the place of r. The paper only asserts this extension."
alpha = lm.Real("alpha")


def frame_conditions(net: EncoderDecoder, gain: lm.Expr) -> list[lm.Prop]:
    """Equation (13) with the gain α, and (17) with α + 1, at every layer."""
    conditions = net.filters_fit
    for layer in net.layers:
        taps = layer.r if layer.dims == 1 else layer.r * layer.r
        conditions += [
            layer.unpooling @ layer.pooling.T == alpha * lm.eye(layer.pooling.shape[0]),
            layer.Psi @ layer.Psi_tilde.T == lm.eye(taps * layer.q_in) / (taps * gain),
        ]
    return conditions


def one_layer(id: str, *, skips: bool, dims: int = 1) -> lm.Theorem:
    net = network(1, skips=skips, dims=dims)
    [layer] = net.layers
    pooled = layer.D @ layer.E.T
    return lm.Theorem(
        id,
        title=f"One layer reconstructs, {'with' if skips else 'without'} its skip" + ", in 2-D" * (dims == 2),
        source=ye("equation (43)" if skips else "Appendix C"),
        label="eq:43" if skips else "thm:3",
        note=IN_2D if dims == 2 else f"For all filters and pooling that meet ({17 if skips else 13}), and every α.",
        given=frame_conditions(net, alpha + 1 if skips else alpha),
        then=(pooled + layer.S_tilde @ layer.S.T if skips else pooled) == lm.eye(layer.d_in),
    )


eq_43 = one_layer("ye2019/eq-43", skips=True)
eq_43_plain = one_layer("ye2019/eq-43/plain", skips=False)
eq_43_2d = one_layer("ye2019/eq-43/2d", skips=True, dims=2)
eq_43_plain_2d = one_layer("ye2019/eq-43/plain/2d", skips=False, dims=2)


def reconstruction(id: str, lemma: lm.Theorem, *, skips: bool, dims: int = 1) -> lm.Theorem:
    @lm.each(depth=DEPTHS if dims == 1 else range(1, 4))
    def theorem(depth: int) -> lm.Theorem:
        net = network(depth, skips=skips, dims=dims)
        frame = net.frame()
        return lm.Theorem(
            id,
            title=f"The frame reconstructs, {'with' if skips else 'without'} skips" + ", in 2-D" * (dims == 2),
            source=ye(f"Theorem 3, part {2 if skips else 1}"),
            label="thm:3",
            note=IN_2D if dims == 2 else "Equation (14) for every x, with the blocks derived from the network's graph.",
            uses=[lemma],
            given=frame_conditions(net, alpha + 1 if skips else alpha),
            then=frame.dual @ frame.basis.T == lm.eye(net.layers[0].d_in),
        )

    return theorem


theorem_3 = [
    reconstruction("ye2019/theorem-3/plain", eq_43_plain, skips=False),
    reconstruction("ye2019/theorem-3/skip", eq_43, skips=True),
    reconstruction("ye2019/theorem-3/plain/2d", eq_43_plain_2d, skips=False, dims=2),
    reconstruction("ye2019/theorem-3/skip/2d", eq_43_2d, skips=True, dims=2),
]


@lm.each(depth=DEPTHS)
def eq_15(depth: int) -> lm.Theorem:
    net = network(depth)
    frame = net.frame()
    return lm.Theorem(
        "ye2019/eq-15",
        title="The frame without skips is the product of the layers",
        source=ye("equations (15) and (16)"),
        label="eq:15",
        note="The left sides are derived from the network's graph, and the right sides are as printed.",
        then=[
            frame.basis == product(layer.E for layer in net.layers),
            frame.dual == product(layer.D for layer in net.layers),
        ],
    )


@lm.each(depth=DEPTHS)
def eq_18(depth: int) -> lm.Theorem:
    net = network(depth, skips=True)
    frame = net.frame()
    E, D = [layer.E for layer in net.layers], [layer.D for layer in net.layers]
    inside_out = list(enumerate(net.layers))[::-1]
    return lm.Theorem(
        "ye2019/eq-18",
        title="The frame with skips has one block for the bottleneck and one for each skip",
        source=ye("equations (18) and (19)"),
        label="eq:18",
        note="The left sides are derived from the network's graph, and the right sides are as printed.",
        then=[
            frame.basis == lm.block([product(E), *(product([*E[:k], layer.S]) for k, layer in inside_out)]),
            frame.dual == lm.block([product(D), *(product([*D[:k], layer.S_tilde]) for k, layer in inside_out)]),
        ],
    )


plain = network(1)
[first] = plain.layers

channel_growth = lm.Theorem(
    "ye2019/channel-growth",
    title="The frame condition multiplies the channels by r at every layer",
    source=ye("section 3.3"),
    label="eq:13",
    note="Under (13). Condition (17) differs only in its constant.",
    given=frame_conditions(plain, alpha),
    then=first.q_out >= first.r * first.q_in,
)

no_downsampling = lm.Theorem(
    "ye2019/channel-growth/no-downsampling",
    title="The frame condition forbids down-sampling",
    source=ye("a consequence of equation (13) that is not printed"),
    label="eq:13",
    printed=False,
    note="(13) divides by α, so its pooling matrices have full row rank: Theorem 3 covers no real down-sampling.",
    given=frame_conditions(plain, alpha),
    then=first.m_out >= first.m_in,
)
