"""The bare shape of a network: its nodes in order and its edges, with one source and one sink."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import networkx as nx

from lemmata.language.core.errors import SpecError

Graph: TypeAlias = "nx.DiGraph[Any]"


class Edge(NamedTuple):
    tail: Hashable
    head: Hashable
    key: Hashable = 0  # tells parallel edges apart

    def __str__(self) -> str:
        return f"{self.tail!r} → {self.head!r}" + (f" (key {self.key!r})" if self.key != 0 else "")


def route(nodes: Iterable[Hashable]) -> str:
    return " → ".join(map(repr, nodes))


class Dag:
    """A checked copy of a networkx graph. `order` is topological, and `edges` holds each edge's attributes."""

    def __init__(self, graph: Graph) -> None:
        if not isinstance(graph, nx.DiGraph):
            raise SpecError(f"a network is a networkx DiGraph or MultiDiGraph, and not a {type(graph).__name__}")
        if not graph:
            raise SpecError("a network needs at least one node, and this graph is empty")
        self.graph = graph = graph.copy()
        try:
            self.order: list[Hashable] = list(nx.topological_sort(graph))
        except nx.NetworkXUnfeasible:
            cycle = [tail for tail, *_ in nx.find_cycle(graph)]
            raise SpecError(f"a network has no cycle, and this graph has {route([*cycle, cycle[0]])}") from None

        self.edges: dict[Edge, Mapping[str, Any]] = {}
        self.into: dict[Hashable, list[Edge]] = {node: [] for node in self.order}
        self.out_of: dict[Hashable, list[Edge]] = {node: [] for node in self.order}
        keyed = graph.edges(keys=True, data=True) if isinstance(graph, nx.MultiDiGraph) else graph.edges(data=True)
        for *ends, attributes in keyed:
            edge = Edge(*ends)
            self.edges[edge] = attributes
            self.into[edge.head].append(edge)
            self.out_of[edge.tail].append(edge)

        self.source = _only_end(self.into, "source", "enters")
        self.sink = _only_end(self.out_of, "sink", "leaves")


def _only_end(edges: Mapping[Hashable, list[Edge]], word: str, verb: str) -> Hashable:
    ends = [node for node, touching in edges.items() if not touching]
    if len(ends) > 1:
        raise SpecError(f"a network has one {word}, and no edge {verb} any of {', '.join(map(repr, ends))}")
    return ends[0]
