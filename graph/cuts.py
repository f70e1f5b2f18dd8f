"""Cuts: sets of nodes and edges that every path from the source to the sink meets exactly once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from lemmata.graph.dag import Dag, Edge, route
from lemmata.language.core.errors import SpecError


class Cut(NamedTuple):
    members: tuple[Hashable, ...]  # in order: nodes, and edges as `Edge`
    nodes: set[Hashable]
    edges: set[Edge]
    before: set[Hashable]  # the nodes that no member precedes, the cut's own nodes among them


def default_cut(dag: Dag) -> list[Hashable]:
    """The cut that the graph declares, or else the bottleneck and the edges that bypass it, innermost first."""
    if "cut" in dag.graph.graph:
        return list(dag.graph.graph["cut"])

    # Sets of edges are the bits of an integer. An edge bypasses a node if it starts before it and does not lead to it.
    bit = {edge: 1 << k for k, edge in enumerate(dag.edges)}
    leaving = {node: sum(bit[edge] for edge in dag.out_of[node]) for node in dag.order}
    started, arrived, depth, height = (dict.fromkeys(dag.order, 0) for _ in range(4))
    for node in dag.order:
        for edge in dag.into[node]:
            started[node] |= started[edge.tail] | leaving[edge.tail]
            arrived[node] |= arrived[edge.tail] | bit[edge]
            depth[node] = max(depth[node], depth[edge.tail] + 1)
    for node in reversed(dag.order):
        height[node] = max((height[edge.head] + 1 for edge in dag.out_of[node]), default=0)

    def preference(node: Hashable) -> tuple[int, int, int]:
        # Among equals, the middle of the longest path.
        bypassing = (started[node] & ~arrived[node]).bit_count()
        return bypassing, depth[node] + height[node], min(depth[node], height[node])

    bottleneck = max(dag.order, key=preference)
    skips = started[bottleneck] & ~arrived[bottleneck]
    return [bottleneck, *(edge for node in reversed(dag.order) for edge in dag.out_of[node] if bit[edge] & skips)]


def checked_cut(dag: Dag, listed: Iterable[Hashable]) -> Cut:
    """The cut with these members. A set that is no cut is refused, naming a path that shows it."""
    if isinstance(listed, str):
        raise SpecError(f"a cut is a list of nodes and edges; write cut=[{listed!r}]")
    nodes: set[Hashable] = set()
    edges: set[Edge] = set()
    members: list[Hashable] = []
    for member in listed:
        if member in dag.graph and not isinstance(member, Edge):
            nodes.add(member)
        else:
            edges.add(member := _edge(dag, member))
        members.append(member)
        if len(members) > len(nodes) + len(edges):
            raise SpecError(f"the cut lists {_shown(member)} twice")

    # For each node: how many members a path up to it can have met (0, 1, or 2 for more), and that path's last step.
    met: dict[Hashable, dict[int, tuple[Edge, int] | None]] = {node: {} for node in dag.order}
    met[dag.source][int(dag.source in nodes)] = None
    for node in dag.order:
        for edge in dag.into[node]:
            for count in met[edge.tail]:
                met[node].setdefault(min(count + (edge in edges) + (node in nodes), 2), (edge, count))

    for count in met[dag.sink].keys() - {1}:
        path: list[Edge] = []
        step = met[dag.sink][count]
        while step:
            path.append(step[0])
            step = met[step[0].tail][step[1]]
        visited = [dag.source, *(edge.head for edge in reversed(path))]
        crossed = [*(node for node in visited if node in nodes), *(edge for edge in reversed(path) if edge in edges)]
        found = " and ".join(map(_shown, crossed)) or "none of it"
        raise SpecError(f"every path must meet the cut exactly once, and the path {route(visited)} meets {found}")
    return Cut(tuple(members), nodes, edges, nodes | {node for node in dag.order if 0 in met[node]})


def _edge(dag: Dag, member: object) -> Edge:
    if isinstance(member, tuple | list) and len(member) in (2, 3) and member[0] in dag.graph:
        matches = [edge for edge in dag.out_of[member[0]] if edge[: len(member)] == tuple(member)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            keys = ", ".join(repr(edge.key) for edge in matches)
            raise SpecError(f"several edges run {route(member)}; write (tail, head, key), with a key among {keys}")
    raise SpecError(f"the cut lists {member!r}, which is neither a node nor an edge of the network")


def _shown(member: Hashable) -> str:
    return f"the edge {member}" if isinstance(member, Edge) else repr(member)
