"""One level of a U-Net as a frame, after Han & Ye, "Framing U-Net via deep convolutional framelets" (2018).

The skip keeps the whole signal and the pooled path keeps its low band again, so the low band counts twice.
"""

import networkx as nx

import lemmata as lm
from lemmata.graph import Network

SOURCE = "Han & Ye 2018"
n = lm.Size("n")
x = lm.Vector("x", 2 * n)
Phi = lm.named(r"\Phi", lm.kron(lm.eye(n), [[1], [1]]) / lm.sqrt(2))  # average pooling, with unit columns


def level(dual_frame):
    graph = nx.DiGraph(cut=["skip", "pooled"])
    graph.add_edge("input", "skip")
    graph.add_edge("skip", "output")
    graph.add_edge("input", "pooled", map=Phi.T)
    if dual_frame:  # unpool half of what the pooled path adds to the pooled skip
        graph.add_edge("pooled", "residual")
        graph.add_edge("skip", "residual", map=-Phi.T)
        graph.add_edge("residual", "output", map=Phi / 2)
    else:
        graph.add_edge("pooled", "output", map=Phi)
    return Network(graph)


plain, repaired = level(dual_frame=False), level(dual_frame=True)
B = plain.frame().basis  # both levels have this basis
S = lm.named("S", B @ B.T)  # the frame operator

tight = lm.Theorem(
    "unet/tight-frame",
    title="A plain U-Net level is a tight frame",
    source=SOURCE,
    note="If S is a multiple of the identity, the factor is the mean of its diagonal.",
    then=S == lm.trace(S) / (2 * n) * lm.eye(2 * n),
    expect="refuted",
)

low_band = lm.Theorem(
    "unet/low-band-twice",
    title="A plain U-Net level adds the low band to its input",
    source=SOURCE,
    then=plain(x) == x + Phi @ Phi.T @ x,
)

reconstructs = lm.Theorem(
    "unet/dual-frame",
    title="The dual-frame U-Net level reconstructs its input",
    source=SOURCE,
    then=repaired(x) == x,
)

canonical = lm.Theorem(
    "unet/canonical-dual",
    title="Its decoder is the canonical dual frame, S⁻¹B",
    source=SOURCE,
    then=S @ repaired.frame().dual == B,
)
