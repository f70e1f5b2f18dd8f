"""Appendices A and D, and Theorem 4: Hankel matrices, circulants and cascaded filters."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import lemmata as lm
from lemmata.graph import encoder_decoder
from lemmata.theorems.ye2019.notation import product, ye

n, m, r, p, q = lm.sizes("n m r p q")
x, psi = lm.Vector("x", n), lm.Vector("psi", r)


def flipped(taps: lm.Expr) -> lm.Expr:
    """A filter padded to the signal's length, and then flipped."""
    return lm.flip(lm.pad(taps, n))


eq_37 = lm.Theorem(
    "ye2019/eq-37",
    title="Convolution is a Hankel product",
    source=ye("equation (37)"),
    label="eq:37",
    note="The filter is padded to the signal's length before it is flipped.",
    given=[r <= n],
    then=lm.conv(x, flipped(psi)) == lm.hankel(x, r) @ psi,
)

eq_39 = lm.Theorem(
    "ye2019/eq-39",
    title="Convolution is a Hankel product with the flipped filter",
    source=ye("equation (39)"),
    label="eq:39",
    fault="The filter must be padded to the signal's length before it is flipped.",
    note="The Hankel matrix has r columns, so the filter can only be flipped within its own r taps.",
    given=[r <= n],
    then=lm.conv(x, psi) == lm.hankel(x, r) @ lm.flip(psi),
    expect="refuted",
)

eq_39_corrected = lm.Theorem(
    "ye2019/eq-39/corrected",
    title="Convolution is a square Hankel product, and commutes",
    source=ye("equation (39)"),
    label="eq:39",
    note="The Hankel matrix has n columns, and the filter is padded before it is flipped.",
    corrects=eq_39,
    given=[r <= n],
    then=[
        lm.conv(x, psi) == lm.hankel(x, n) @ flipped(psi),
        lm.conv(x, psi) == lm.hankel(lm.pad(psi, n), n) @ lm.flip(x),
        lm.conv(x, psi) == lm.conv(psi, x),
    ],
)

Z, bank = lm.Matrix("Z", n, p), lm.Array("psi", p, q, r)
Y = lm.named("Y", lm.entries(q, lambda i: lm.Sum(0, p - 1, lambda j: lm.conv(Z[:, j], flipped(bank[j, i])))).T)
extended = lm.named(r"\mathbb{H}_{r|p}(Z)", lm.entries(n, p * r, lambda a, b: lm.hankel(Z[:, b // r], r)[a, b % r]))
Psi = lm.named(r"\Psi", lm.entries(p * r, q, lambda a, i: bank[a // r, i, a % r]))

eq_40 = lm.Theorem(
    "ye2019/eq-40",
    title="Convolution of many channels is an extended Hankel product",
    source=ye("equations (40) and (41)"),
    label="eq:40",
    note="Each filter is padded to the signal's length before it is flipped.",
    given=[r <= n],
    then=[Y == lm.Sum(0, p - 1, lambda j: lm.hankel(Z[:, j], r) @ bank[j].T), Y == extended @ Psi],
)


def hankel_form(v: lm.Expr) -> list[lm.Prop]:
    """Equation (42)."""
    f, u = lm.Vector("f", n), lm.Vector("u", n)
    form = u @ lm.hankel(f, r) @ v
    return [form == u @ lm.conv(f, flipped(v)), form == f @ lm.conv(u, v)]


lemma_10 = lm.Theorem(
    "ye2019/lemma-10",
    title="A Hankel form is an inner product with a convolution",
    source=ye("Lemma 10"),
    label="lem:10",
    fault="The shapes do not fit: v has length n, and the Hankel matrix has r columns.",
    note="As printed, v has length n, and the Hankel matrix has r columns.",
    given=[r <= n],
    then=hankel_form(lm.Vector("v", n)),
    expect="ill-formed",
)

lemma_10_corrected = lm.Theorem(
    "ye2019/lemma-10/corrected",
    title="A Hankel form is an inner product with a convolution, for v of length r",
    source=ye("Lemma 10"),
    label="lem:10",
    note="v is padded to length n before it is flipped.",
    corrects=lemma_10,
    given=[r <= n],
    then=hankel_form(lm.Vector("v", r)),
)

v, w = lm.Vector("v", m), lm.Vector("w", m)
lemma_11 = lm.Theorem(
    "ye2019/lemma-11",
    title="Circulants multiply by convolution",
    source=ye("Lemma 11"),
    label="lem:11",
    note="The identity with each column convolved with v is the circulant of v, as the proof displays it.",
    then=lm.circulant(v) @ lm.circulant(w) == lm.circulant(lm.conv(w, v)),
)


def cascade(banks: Sequence[lm.Expr], s: lm.Expr | int, t: lm.Expr | int, *before: lm.Expr) -> lm.Expr:
    """The convolution of one filter from each bank, summed over the routes from channel s to channel t."""
    taps, *later = banks
    if later:
        return lm.Sum(0, taps.shape[1] - 1, lambda j: cascade(later, j, t, *before, lm.pad(taps[s, j], m)))
    return functools.reduce(lm.conv, [*before, lm.pad(taps[s, t], m)])


def block(matrix: lm.Expr, s: lm.Expr | int, t: lm.Expr) -> lm.Expr:
    return matrix[s * m : (s + 1) * m, t * m : (t + 1) * m]


two = encoder_decoder(2, pooling=False)
outer, inner = two.layers


def product_block(s: lm.Expr, t: lm.Expr) -> lm.Prop:
    return block(outer.E @ inner.E, s, t) == lm.circulant(cascade([outer.taps, inner.taps], s, t))


lemma_12 = lm.Theorem(
    "ye2019/lemma-12",
    title="Block circulants multiply by convolution",
    source=ye("Lemma 12"),
    label="lem:12",
    note="There is no pooling. Both filters are padded to length m first: it fails if they wrap around at r.",
    uses=[lemma_11],
    given=two.filters_fit,
    then=lm.forall(0, outer.q_in - 1, lambda s: lm.forall(0, inner.q_out - 1, lambda t: product_block(s, t))),
)


def cascaded(depth: int, channel: Callable[[lm.Expr], lm.Expr | int]) -> list[lm.Prop]:
    """Block t of each product of Theorem 4 is the circulant of the filters that end in `channel(t)`."""
    layers = encoder_decoder(depth, pooling=False, q=[1, *[None] * depth]).layers
    *early, last = layers

    def blocks(matrices: list[lm.Expr], banks: list[lm.Expr]) -> lm.Prop:
        whole = product(matrices)
        return lm.forall(0, last.q_out - 1, lambda t: block(whole, 0, t) == lm.circulant(cascade(banks, 0, channel(t))))

    E, D = [layer.E for layer in early], [layer.D for layer in early]
    return [
        blocks([*E, last.E], [layer.taps for layer in layers]),
        blocks([*D, last.D], [layer.dual_taps for layer in layers]),
        product([*E, last.E]) == product([*E, last.S]),
        product([*D, last.D]) == product([*D, last.S_tilde]),
    ]


@lm.each(depth=range(2, 4))
def theorem_4(depth: int) -> lm.Theorem:
    return lm.Theorem(
        "ye2019/theorem-4",
        title="Every block of the frame is the same cascade of filters",
        source=ye("Theorem 4"),
        label="thm:4",
        fault="The right side lacks the block's index t, which is likely a slip of the extraction.",
        note="No pooling, and one input channel. The indices are read as in Appendix D, except that the right side has "
        "no t, as printed: its last filter ends in the first channel. The slip is likely the extraction's.",
        given=[r <= m],
        then=cascaded(depth, lambda _: 0),
        expect="refuted",
    )


@lm.each(depth=range(1, 4))
def theorem_4_corrected(depth: int) -> lm.Theorem:
    return lm.Theorem(
        "ye2019/theorem-4/corrected",
        title="Block t of the frame is the cascade of the filters that end in channel t",
        source=ye("Theorem 4 and Appendix D"),
        label="thm:4",
        note="No pooling, and one input channel. The indices are those of Appendix D, reversed for the decoder.",
        corrects=theorem_4,
        uses=[lemma_11, lemma_12],
        given=[r <= m],
        then=cascaded(depth, lambda t: t),
    )
