"""Section 3.5 and Appendix H: bounds on the gradient of the loss, and when it vanishes."""

from __future__ import annotations

import functools

import lemmata as lm
from lemmata.theorems.ye2019.notation import Loss, Masked, network, signal, ye

FREE = "The gradient is taken off the kinks, in a dense matrix, as the proofs take it."
SQUARED = f"{FREE} Both sides are squared."
TALL = "Every matrix whose σ_min is taken is tall, as the text defines it."


@functools.cache
def loss_of(depth: int, *, skips: bool) -> Loss:
    return Loss(network(depth, skips=skips, relu=True))


def printed_bound(side: str) -> lm.Theorem:
    @lm.each(depth=(1, 2))
    def theorem(depth: int) -> lm.Theorem:
        loss = loss_of(depth, skips=False)
        first, last = loss.net.layers[0], loss.net.layers[-1]
        lower, gradient, upper = loss.lemma_7(level=depth)
        tall = [loss.T <= last.d_in, loss.T <= last.d_out, last.d_out >= first.d_in]
        return lm.Theorem(
            f"ye2019/lemma-7/{side}",
            title=f"The {side} bound on the gradient in the last encoder layer",
            source=ye("Lemma 7, after Nguyen & Hein 2018"),
            label="lem:7",
            fault=f"The {side} bound takes the features that leave the layer, and needs those that enter it.",
            note=f"{SQUARED} {TALL} The features are those that leave the layer, as printed.",
            given=[*loss.net.filters_fit, *tall, loss.off_kinks],
            then=gradient >= lower if side == "lower" else gradient <= upper,
            expect="refuted",
        )

    return theorem


lemma_7_lower, lemma_7_upper = printed_bound("lower"), printed_bound("upper")

n, m, p = lm.sizes("n m p")
A, B = lm.Matrix("A", n, m), lm.Matrix("B", m, p)

lemma_16 = lm.Theorem(
    "ye2019/lemma-16",
    title="The extreme singular values bound the norm of a product",
    source=ye("Lemma 16, after Nguyen & Hein 2018"),
    label="lem:16",
    note="Only the lower bound needs n ≥ m.",
    given=[n >= m],
    then=[lm.sigma_min(A) * lm.norm(B) <= lm.norm(A @ B), lm.norm(A @ B) <= lm.sigma_max(A) * lm.norm(B)],
)


@lm.each(depth=(1, 2))
def lemma_7_corrected(depth: int) -> lm.Theorem:
    loss = loss_of(depth, skips=False)
    first, last = loss.net.layers[0], loss.net.layers[-1]
    lower, gradient, upper = loss.lemma_7(level=depth - 1)
    return lm.Theorem(
        "ye2019/lemma-7/corrected",
        title="Both bounds, with the features that enter the last encoder layer",
        source=ye("Lemma 7"),
        label="lem:7",
        note=f"{SQUARED} The lower bound needs its matrices to be tall.",
        corrects=[lemma_7_upper, lemma_7_lower],
        uses=[lemma_16],
        given=[*loss.net.filters_fit, loss.off_kinks],
        then=[gradient <= upper, lm.implies((loss.T <= last.d_in) & (last.d_out >= first.d_in), gradient >= lower)],
    )


plain = loss_of(1, skips=False)
zero_loss = lm.Theorem(
    "ye2019/lemma-7/zero-loss",
    title="With features of full rank, a zero gradient means zero loss",
    source=ye("the remark after Lemma 7"),
    label="lem:7",
    fault="A zero gradient does not force a zero loss, even with features of full rank.",
    note=f"{FREE} One layer, and the direction that needs the ranks.",
    uses=[lemma_7_lower],
    given=[
        *plain.net.filters_fit,
        plain.off_kinks,
        lm.rank(plain.Xi(1)) == plain.T,
        lm.forall(0, plain.T - 1, lambda i: lm.rank(plain.after_bottleneck(i)) == plain.X.shape[0]),
        lm.grad(plain.C, plain.net.layers[0].E) == 0,
    ],
    then=plain.C == 0,
    expect="refuted",
)


@lm.each(depth=(1, 2), l=(1, 2))
def lemma_15(depth: int, l: int) -> lm.Theorem | None:
    if l > depth:
        return None
    net = network(depth, skips=True, relu=True)
    x, layer = signal(net), net.layers[l - 1]
    at, jacobian = Masked(net, x), lm.jacobian(net(x), layer.S_tilde)
    return lm.Theorem(
        "ye2019/lemma-15",
        title="The output's derivative in the matrix that merges a skip",
        source=ye("Lemma 15"),
        label="lem:15",
        note="The derivative is taken off the kinks, in the stacked columns of a dense matrix, as the proof takes it.",
        given=[lm.off_kinks(net(x))],
        then=lm.entries(x.shape[0], lambda i: lm.vec(jacobian[i]))
        == at.Upsilon_tilde(l - 1) @ at.Lambda_tilde(l) @ lm.kron(net.value(net.skip(l), x), lm.eye(layer.d_in)),
    )


@lm.each(depth=(1, 2), l=(1, 2))
def lemma_8_upper(depth: int, l: int) -> lm.Theorem | None:
    if l > depth:
        return None
    loss = loss_of(depth, skips=True)
    _, gradient, upper = loss.lemma_8(l)
    return lm.Theorem(
        "ye2019/lemma-8/upper",
        title="The upper bound on the gradient in the matrix that merges a skip",
        source=ye("Lemma 8"),
        label="lem:8",
        note=SQUARED,
        uses=[lemma_15, lemma_16],
        given=[*loss.net.filters_fit, loss.off_kinks],
        then=gradient <= upper,
    )


@lm.each(depth=(1, 2), l=(1, 2))
def lemma_8_lower(depth: int, l: int) -> lm.Theorem | None:
    if l > depth:
        return None
    loss = loss_of(depth, skips=True)
    first, layer = loss.net.layers[0], loss.net.layers[l - 1]
    lower, gradient, _ = loss.lemma_8(l)
    return lm.Theorem(
        "ye2019/lemma-8/lower",
        title="The lower bound on the gradient in the matrix that merges a skip",
        source=ye("Lemma 8"),
        label="lem:8",
        note=f"{SQUARED} It needs T ≤ s_l and d_(l−1) ≥ d_0, which only the proof states.",
        uses=[lemma_15, lemma_16],
        given=[*loss.net.filters_fit, loss.off_kinks, loss.T <= layer.s, *[layer.d_in >= first.d_in] * (l > 1)],
        then=gradient >= lower,
    )


def full_ranks(loss: Loss, l: int) -> list[lm.Prop]:
    """The hypotheses of Theorem 9 at layer l."""
    return [
        *loss.net.filters_fit,
        loss.off_kinks,
        lm.rank(loss.Gamma(l)) == loss.T,
        lm.forall(0, loss.T - 1, lambda i: lm.rank(loss.after_skip(l, i)) == loss.X.shape[0]),
    ]


@lm.each(depth=(1, 2), l=(1, 2))
def theorem_9(depth: int, l: int) -> lm.Theorem | None:
    if l > depth:
        return None
    loss = loss_of(depth, skips=True)
    return lm.Theorem(
        "ye2019/theorem-9",
        title="With independent skipped features, the gradient is zero exactly at zero loss",
        source=ye("Theorem 9"),
        label="thm:9",
        note=FREE,
        uses=[lemma_8_lower, lemma_8_upper],
        given=full_ranks(loss, l),
        then=lm.iff(lm.grad(loss.C, loss.net.layers[l - 1].S_tilde) == 0, loss.C == 0),
    )


skipped = loss_of(1, skips=True)
theorem_9_tied = lm.Theorem(
    "ye2019/theorem-9/tied",
    title="The same for the filter taps, the network's real parameters",
    source=ye("Theorem 9, in a stronger reading"),
    label="thm:9",
    printed=False,
    fault="Theorem 9 holds for a free matrix, but a zero gradient in the filter taps does not force a zero loss.",
    note="Stronger than what the text proves: the gradient is taken in the taps of the encoder and the decoder, off "
    "the kinks. One layer, and the direction that needs the ranks.",
    given=[
        *full_ranks(skipped, 1),
        lm.grad(skipped.C, skipped.net.layers[0].taps) == 0,
        lm.grad(skipped.C, skipped.net.layers[0].dual_taps) == 0,
    ],
    then=skipped.C == 0,
    expect="refuted",
)
