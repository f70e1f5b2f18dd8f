"""Networks with other patterns of skips than the encoder-decoder's. Every map is a free matrix."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Mapping

import networkx as nx

from lemmata.graph.dag import Graph
from lemmata.graph.network import Network
from lemmata.graph.widths import levels, size, sizes_by_level
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like
from lemmata.language.vocabulary.arrays import concat, eye, zeros
from lemmata.language.vocabulary.variables import Matrix, Vector


def concatenate(graph: Graph, head: Hashable, widths: Mapping[Hashable, Like]) -> None:
    """Add the edges that make `head` the given nodes' values, one under another. `widths` has each one's width."""
    if not isinstance(widths, Mapping) or not widths:
        raise SpecError(f'concatenate takes each node with its width, as in {{"skip": n, "up": m}}, and not {widths!r}')
    for tail, width in widths.items():
        parts = [eye(width) if other == tail else zeros(rows, width) for other, rows in widths.items()]
        graph.add_edge(tail, head, map=concat(parts))


def residual(
    depth: int, *, width: Like | None = None, hidden: Like | None = None, relu: bool = True, bias: bool = False
) -> Network:
    """A ResNet: the node `state l` is `state l-1 + V_l @ branch l`, and `branch l` is `relu(W_l @ state l-1 + b_l)`.

    The source is `state 0`. States have the `width` n, and branches the `hidden` width k.
    """
    n, k = size("n", width), size("k", hidden)
    graph: Graph = nx.DiGraph()
    for l in levels(depth):
        before, branch, after = f"state {l - 1}", f"branch {l}", f"state {l}"
        graph.add_node(branch, relu=relu, bias=Vector(f"b_{l}", k) if bias else None)
        graph.add_edge(before, branch, map=Matrix(f"W_{l}", k, n))
        graph.add_edge(branch, after, map=Matrix(f"V_{l}", n, k))
        graph.add_edge(before, after)
    return Network(graph)


def dense(
    depth: int, *, width: Like | None = None, growth: Like | None = None, relu: bool = True, bias: bool = False
) -> Network:
    """A DenseNet block: the node `layer l` is `relu(Σ W_l_j @ layer j + b_l)`, over all j below l.

    The source `layer 0` has the `width` n, and every other layer the `growth` k. The sink `output` concatenates all.
    """
    k = size("k", growth)
    widths: dict[Hashable, Expr] = {"layer 0": size("n", width)}
    graph: Graph = nx.DiGraph()
    for l in levels(depth):
        graph.add_node(f"layer {l}", relu=relu, bias=Vector(f"b_{l}", k) if bias else None)
        for j, (earlier, columns) in enumerate(widths.items()):
            graph.add_edge(earlier, f"layer {l}", map=Matrix(f"W_{l}_{j}", k, columns))
        widths[f"layer {l}"] = k
    concatenate(graph, "output", widths)
    graph.graph["cut"] = [(layer, "output") for layer in reversed(widths)]
    return Network(graph)


def nested_skips(depth: int, *, widths: Like | None = None, relu: bool = True, bias: bool = False) -> Network:
    """UNet++, with a node `level i, step j` for each i + j <= depth. Level i has the width `widths[i]`, or d_i.

    Step 0 is the encoder, by the matrices `E_i`. A later step reads the level below at step j - 1 by `D_i_j`, and each
    earlier step t of its own level by `S_i_j_t`. The source and the sink are the first and last steps of level 0.
    """
    steps = [0, *levels(depth)]
    d = sizes_by_level("d", widths, depth)
    node = "level {}, step {}".format
    graph: Graph = nx.DiGraph()
    for j, i in itertools.product(steps, repeat=2):
        if not 0 < i + j <= depth:
            continue
        graph.add_node(node(i, j), relu=relu, bias=Vector(f"b_{i}_{j}", d[i]) if bias else None)
        if j == 0:
            graph.add_edge(node(i - 1, 0), node(i, 0), map=Matrix(f"E_{i}", d[i], d[i - 1]))
        else:
            graph.add_edge(node(i + 1, j - 1), node(i, j), map=Matrix(f"D_{i}_{j}", d[i], d[i + 1]))
        for t in range(j):
            graph.add_edge(node(i, t), node(i, j), map=Matrix(f"S_{i}_{j}_{t}", d[i], d[i]))
    # The deepest node and the edges that leave the encoder. More edges bypass later nodes, which are no bottleneck.
    skips = [edge for i in reversed(range(depth)) for edge in graph.out_edges(node(i, 0)) if edge[1] != node(i + 1, 0)]
    graph.graph["cut"] = [node(depth, 0), *skips]
    return Network(graph)
