"""Section 3.4 and Appendix G: the Jacobian and the Lipschitz constant."""

from __future__ import annotations

import functools

import lemmata as lm
from lemmata.graph import EncoderDecoder, encoder_decoder
from lemmata.theorems.ye2019.notation import NARROW, Masked, narrow_network, network, signal, small_sizes, total, ye

OFF_KINKS = "Derivatives are taken off the kinks."


@functools.cache
def derivative(net: EncoderDecoder, node: str) -> lm.Expr:
    """The Jacobian of a node's value in the input."""
    return lm.jacobian(net.value(node, signal(net)), signal(net))


def through_skips(at: Masked, k: int) -> lm.Expr:
    """The sum in (48): what the first k skips add to the Jacobian."""
    return total(at.Upsilon_tilde(l - 1) @ at.M_tilde(l) @ at.M(l).T @ at.Upsilon(l - 1).T for l in range(1, k + 1))


even = encoder_decoder(1, skips=True, relu=True, m=lm.Size("m"), q=lm.Size("q"))
lemma_13 = lm.Theorem(
    "ye2019/lemma-13",
    title="The encoder's chain rule, with the decoder's masks",
    source=ye("Lemma 13"),
    label="lem:13",
    fault="It has the decoder's mask where the encoder's belongs, which is likely a slip of the extraction.",
    note=f"{OFF_KINKS} Both levels have the same width, so that the printed mask fits. Its tilde is likely a slip of "
    "the extraction.",
    given=[*even.filters_fit, lm.off_kinks(even(signal(even)))],
    then=derivative(even, even.encoder(1))
    == Masked(even, signal(even)).Lambda_tilde(1) @ even.layers[0].E.T @ derivative(even, even.encoder(0)),
    expect="refuted",
)


@lm.each(depth=(1, 2))
def lemma_13_corrected(depth: int) -> lm.Theorem:
    net = network(depth, skips=True, relu=True)
    at = Masked(net, signal(net))
    rules = []
    for l, layer in enumerate(net.layers, start=1):
        xi, before = derivative(net, net.encoder(l)), derivative(net, net.encoder(l - 1))
        xi_tilde, after = derivative(net, net.decoder(l)), derivative(net, net.decoder(l - 1))
        chi = derivative(net, net.skip(l))
        rules += [
            after == at.Lambda_tilde(l) @ layer.D @ xi_tilde + at.Lambda_tilde(l) @ layer.S_tilde @ chi,
            xi == at.Lambda(l) @ layer.E.T @ before,
            chi == at.Lambda_S(l) @ layer.S.T @ before,
        ]
    return lm.Theorem(
        "ye2019/lemma-13/corrected",
        title="The chain rule at every layer, each with its own mask",
        source=ye("Lemma 13 and equation (47)"),
        label="lem:13",
        note=OFF_KINKS,
        corrects=lemma_13,
        given=[lm.off_kinks(net(signal(net)))],
        then=rules,
    )


@lm.each(depth=(1, 2))
def lemma_14(depth: int) -> lm.Theorem:
    net = network(depth, skips=True, relu=True)
    at = Masked(net, signal(net))
    return lm.Theorem(
        "ye2019/lemma-14",
        title="The Jacobian, unrolled through k layers",
        source=ye("Lemma 14"),
        label="lem:14",
        note=OFF_KINKS,
        uses=[lemma_13_corrected],
        given=[lm.off_kinks(net(signal(net)))],
        then=[
            derivative(net, net.decoder(0))
            == at.Upsilon_tilde(k) @ derivative(net, net.decoder(k)) + through_skips(at, k)
            for k in range(1, depth + 1)
        ],
    )


@functools.cache
def constants(net: EncoderDecoder) -> tuple[lm.Expr, lm.Expr, lm.Expr]:
    """The Lipschitz constant, the largest norm of the frame operator on a region, and sup ‖F(x)‖ / ‖x‖."""
    x = signal(net)
    frame = net.frame(x)
    return lm.lipschitz(net(x), x), lm.region_max(lm.opnorm(frame.dual @ frame.basis.T), x), lm.gain(net(x), x)


def lipschitz_is_gain(id: str, *, skips: bool) -> lm.Theorem:
    @lm.each(depth=(1, 2))
    def theorem(depth: int) -> lm.Theorem:
        net = narrow_network(depth, skips=skips)
        x = signal(net)
        frame, at = net.frame(x), Masked(net, x)
        K, largest_norm, gain = constants(net)
        unrolled = at.Upsilon_tilde(depth) @ at.Upsilon(depth).T
        if skips:
            unrolled += through_skips(at, depth)
        return lm.Theorem(
            id,
            title=f"The Lipschitz constant is sup ‖F(x)‖/‖x‖, {'with' if skips else 'without'} skips",
            source=ye(f"Theorem 6, equations ({35 if skips else 34}) and (36)"),
            label="thm:6",
            fault="The Lipschitz constant can be larger than sup ‖F(x)‖/‖x‖.",
            note="x ranges over the whole space, and K is the least constant, as in (33). By "
            "Theorem 5 the printed numerator is ‖F(x)‖. The steps are those of Appendix G.1, with a transpose restored "
            f"in its second line. {NARROW}",
            uses=[lemma_14],
            given=net.filters_fit,
            then=K == gain,
            steps=[
                lm.implies(lm.off_kinks(net(x)), lm.jacobian(net(x), x) == unrolled),
                unrolled == frame.dual @ frame.basis.T,
                K == largest_norm,
                largest_norm == gain,
            ],
            sizes=small_sizes(net),
            expect="refuted",
        )

    return theorem


theorem_6_plain = lipschitz_is_gain("ye2019/theorem-6/plain", skips=False)
theorem_6_skip = lipschitz_is_gain("ye2019/theorem-6/skip", skips=True)


@lm.each(depth=(1, 2), skips=(False, True))
def theorem_6_corrected(depth: int, skips: bool) -> lm.Theorem:
    net = narrow_network(depth, skips=skips)
    K, largest_norm, gain = constants(net)
    return lm.Theorem(
        "ye2019/theorem-6/corrected",
        title="The Lipschitz constant is the largest norm of the frame operator, and at least sup ‖F(x)‖/‖x‖",
        source=ye("Theorem 6 and equation (33)"),
        label="thm:6",
        note="The largest over the full-dimensional regions of constant mask, those on which a ReLU's input is "
        f"identically 0 included. A supremum that took in the regions' boundaries would be too large. {NARROW}",
        corrects=[theorem_6_plain, theorem_6_skip],
        given=net.filters_fit,
        then=[K == largest_norm, K >= gain],
        sizes=small_sizes(net),
    )
