"""What a report needs to draw the networks in a statement, each beside its derived blocks."""

from __future__ import annotations

import json
import math
from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx

from lemmata.graph.dag import Edge
from lemmata.graph.network import Network
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.printing.latex import definitions, latex
from lemmata.language.vocabulary.arrays import named
from lemmata.language.vocabulary.variables import Matrix, Size, Vector


def networks_in(nodes: Iterable[Node], most_layers: float = math.inf) -> list[dict[str, Any]]:
    """Each distinct network and cut under the nodes, as JSON data. All but a node's `name` is LaTeX or a position.

    - `nodes`, in topological order: `name`, `label`, and `mask`, which is empty without a ReLU.
    - `edges`: `tail` and `head`, as positions in `nodes`, and `label`, which is empty for the identity.
    - `cut`: `{"node": position}` or `{"edge": position}`.
    - `blocks`, one for each member of the cut: `basis` and `dual`.
    - `where`: the definitions of the partial sums that the blocks name.
    """
    abouts = dict.fromkeys(node.data.about for node in walk(nodes) if node.op is Op.NAMED and node.data.about)
    described = [json.loads(about)["network"] for about in abouts if about.startswith('{"network":')]
    return [network | _blocks(network) for network in described if len(network["nodes"]) <= most_layers]


def _blocks(network: dict[str, Any]) -> dict[str, Any]:
    """Derive the frame of the same graph with a bare symbol on each edge, so that specs need not pay for it."""
    n = Size("n")
    graph: nx.MultiDiGraph[Any] = nx.MultiDiGraph()
    names = [node["name"] for node in network["nodes"]]
    if len(set(names)) < len(names):  # as with the nodes 1 and "1"
        names = list(range(len(names)))
    for position, node in enumerate(network["nodes"]):
        graph.add_node(names[position], relu=bool(node["mask"]), mask_label=node["mask"], width=n)
    edges = [Edge(names[edge["tail"]], names[edge["head"]], key) for key, edge in enumerate(network["edges"])]
    for edge, described in zip(edges, network["edges"], strict=True):
        graph.add_edge(*edge, map=_stand_in(described["label"], Matrix("W", n, n)))
    cut: list[Hashable] = [edges[m["edge"]] if "edge" in m else names[m["node"]] for m in network["cut"]]

    blocks = Network(graph).frame(Vector("x", n), cut).blocks
    sides = [(block.basis.node.args[0], block.dual.node.args[0]) for block in blocks]
    where = definitions(side for pair in sides for side in pair)
    return {
        "blocks": [{"basis": latex(basis), "dual": latex(dual)} for basis, dual in sides],
        "where": [line for line in where if line.startswith(("U_", r"\tilde{U}_"))],
    }


def _stand_in(label: str, matrix: Expr) -> Expr | None:
    if label.startswith("{") and label.endswith(r"}^{\top}"):
        return named(label.removeprefix("{").removesuffix(r"}^{\top}"), matrix).T
    return named(label, matrix) if label else None
