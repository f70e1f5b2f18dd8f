"""A network of layers on any DAG, as expressions."""

from __future__ import annotations

import functools
import json
import operator
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from lemmata.graph.cuts import Cut, checked_cut, default_cut
from lemmata.graph.dag import Dag, Edge, Graph
from lemmata.graph.frame import Block, Frame, Linearised
from lemmata.graph.labels import function_of, subscript, symbol
from lemmata.graph.widths import Map, Refused, Widths, piece
from lemmata.language.core.construct import describe, misfit
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, expr, fitting
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.arrays import concat, diag, ones, outer, zeros
from lemmata.language.vocabulary.entrywise import leaky_relu, mask, relu
from lemmata.language.vocabulary.folds import entries


class _Signal(NamedTuple):
    total: Expr  # the sum that enters a node, its bias included
    value: Expr


class Network:
    """A networkx `DiGraph` or `MultiDiGraph` with one source and one sink, read as a function.

    An edge's `map` is a matrix, head × tail; a function from the tail's value to such a matrix; or absent for the
    identity. A node's value is the sum over its incoming edges plus its `bias`, followed by a ReLU if it has
    `relu=True`, or by a leaky one if it has a `slope`.
    """

    def __init__(self, graph: Graph) -> None:
        self.dag = dag = Dag(graph)
        self.graph, self.source, self.sink = dag.graph, dag.source, dag.sink
        _refuse_ignored(dag)
        self._maps = {edge: _map_of(edge, attributes) for edge, attributes in dag.edges.items()}
        self._biases = self._attribute("bias")
        self._slopes = self._attribute("slope")
        self._rectified = dict.fromkeys(n for n in dag.order if n in self._slopes or self.graph.nodes[n].get("relu"))
        self._widths = Widths(dag, self._maps, self._biases)
        self._default_cut = checked_cut(dag, default_cut(dag))
        self._passes: dict[Node, dict[Hashable, _Signal]] = {}  # the forward pass of each input so far

    def __repr__(self) -> str:
        return f"<Network of {len(self.dag.order)} nodes and {len(self._maps)} edges, {self.source!r} to {self.sink!r}>"

    @property
    def cut(self) -> tuple[Hashable, ...]:
        """The default cut: the graph's own attribute `cut`, or else the bottleneck and the edges that bypass it."""
        return self._default_cut.members

    def width(self, node: Hashable) -> Expr:
        """The length of a node's value."""
        return self._widths[self._known(node)]

    def __call__(self, x: Like) -> Expr:
        """The output at a vector, or at each column of a matrix."""
        return function_of(expr(x), "F", self.value(self.sink, x), self._about(self._default_cut))

    def value(self, node: Hashable, x: Like) -> Expr:
        """What a node hands on, after its ReLU."""
        return self._forward(expr(x))[self._known(node)].value

    def mask(self, node: Hashable, x: Like) -> Expr:
        """Shaped as the node's value: 1 where the input of its ReLU is positive, else 0. Without a ReLU, all ones."""
        total = self._forward(expr(x))[self._known(node)].total
        return mask(total) if node in self._rectified else ones(*total.shape)

    def frame(self, x: Like | None = None, cut: Iterable[Hashable] | None = None) -> Frame:
        """One block for each member of the cut, with the masks at the vector `x`."""
        members = self._default_cut if cut is None else checked_cut(self.dag, cut)
        at = None if x is None or self._depends_on_x() is None else expr(x)
        linear, about = self._linearised(at), self._about(members)

        def shown(label: str, *side_by_side: Expr) -> Expr:
            matrix = concat(side_by_side, axis=1) if side_by_side[1:] else side_by_side[0]
            return function_of(at, label, self._widths.guarded(matrix), about)

        blocks = tuple(
            Block(block.member, shown(f"B_{{{k}}}", block.basis), shown(rf"\tilde{{B}}_{{{k}}}", block.dual))
            for k, block in enumerate(linear.blocks(members), start=1)
        )
        offset = linear.offset()
        return Frame(
            blocks,
            shown("B", *(block.basis for block in blocks)),
            shown(r"\tilde{B}", *(block.dual for block in blocks)),
            zeros(self.width(self.sink)) if offset is None else function_of(at, "c", offset),
        )

    def _attribute(self, name: str) -> dict[Hashable, Expr]:
        found = {node: self.graph.nodes[node].get(name) for node in self.dag.order}
        return {node: _read(given, f"the {name} of {node!r}") for node, given in found.items() if given is not None}

    def _known(self, node: Hashable) -> Hashable:
        if node not in self.graph:
            raise SpecError(f"the network has no node {node!r}")
        return node

    def _label(self, node: Hashable, attribute: str, letter: str) -> str:
        return str(self.graph.nodes[node].get(attribute) or letter + subscript(node))

    def _forward(self, x: Expr) -> dict[Hashable, _Signal]:
        if x.node not in self._passes:
            signals: dict[Hashable, _Signal] = {}
            for node in self.dag.order:
                terms = [self._apply_edge(edge, signals[edge.tail].value) for edge in self.dag.into[node]]
                total = functools.reduce(operator.add, terms) if terms else self._checked_input(x)
                if (bias := self._biases.get(node)) is not None:
                    total += outer(bias, ones(x.shape[1])) if x.ndim == 2 else bias
                signals[node] = _Signal(total, self._shown(node, self._activate(node, total), x))
            self._passes[x.node] = signals
        return self._passes[x.node]

    def _checked_input(self, x: Expr) -> Expr:
        """The input, ill-formed where it or the layers do not fit."""
        found = describe(x.node.shape)
        if x.ndim not in (1, 2) and x.node.op is not Op.MISFIT:
            return Expr(misfit(f"a network takes a vector, or a matrix whose columns are samples, and gets {found}"))
        if x.ndim and self.source in self._widths:
            width = self.width(self.source)
            x = fitting(x, x.shape[0] == width, f"the source {self.source!r} has width {width}, and gets {found}")
        return self._widths.guarded(x)

    def _apply_edge(self, edge: Edge, value: Expr) -> Expr:
        map_ = self._maps[edge]
        if not callable(map_):
            return value if map_ is None else map_ @ value
        if value.ndim == 2:
            return entries(value.shape[1], lambda t: self._apply_edge(edge, value.T[t])).T
        matrix, shift = piece(map_, value)
        return matrix @ value if shift is None else matrix @ value + shift

    def _activate(self, node: Hashable, total: Expr) -> Expr:
        if node in self._slopes:
            return leaky_relu(total, self._slopes[node])
        return relu(total) if node in self._rectified else total

    def _shown(self, node: Hashable, value: Expr, x: Expr) -> Expr:
        if x.ndim == 2 and (label := self.graph.nodes[node].get("matrix_label")):
            return function_of(x, label, value)
        return value if value is x else function_of(x, self._label(node, "label", "h"), value)

    def _depends_on_x(self) -> str | None:
        """What makes the frame depend on the input, if anything does."""
        if self._rectified:
            return f"the ReLU of {next(iter(self._rectified))!r}"
        return next((f"the map of the edge {edge}" for edge, map_ in self._maps.items() if callable(map_)), None)

    def _linearised(self, x: Expr | None) -> Linearised:
        if refused := next((map_ for map_ in self._maps.values() if isinstance(map_, Refused)), None):
            raise SpecError(refused.reason)
        if x is None and (cause := self._depends_on_x()):
            raise SpecError(f"this frame depends on the input, through {cause}; write net.frame(x)")
        if x is not None and x.ndim != 1:
            raise SpecError(f"a frame is taken at one vector, and gets {describe(x.node.shape)}; write X[:, i]")

        def mask_matrix(node: Hashable) -> Expr:
            passed, slope = mask(signals[node].total), self._slopes.get(node)
            matrix = diag(passed if slope is None else slope + (1 - slope) * passed)
            return function_of(x, self._label(node, "mask_label", r"\Lambda"), matrix)

        signals = {} if x is None else self._forward(x)
        maps, biases = dict[Edge, Expr | None](), dict(self._biases)
        for edge, map_ in self._maps.items():
            maps[edge], shift = piece(map_, signals[edge.tail].value) if callable(map_) else (map_, None)
            if shift is not None:
                biases[edge.head] = biases[edge.head] + shift if edge.head in biases else shift
        masks = {node: mask_matrix(node) for node in self._rectified}
        return Linearised(self.dag, maps, masks, biases, self.width, x)

    def _about(self, cut: Cut) -> str:
        """The graph and the cut as JSON, from which `drawing.networks_in` tells a report what to draw."""
        nodes = {node: k for k, node in enumerate(self.dag.order)}
        edges = {edge: k for k, edge in enumerate(self._maps)}

        def node_entry(node: Hashable) -> dict[str, Any]:
            label = self._label(node, "mask_label", r"\Lambda") if node in self._rectified else ""
            return {"name": str(node), "label": self._label(node, "label", "h"), "mask": label}

        def edge_entry(edge: Edge) -> dict[str, Any]:
            map_ = self._maps[edge]
            label = self.dag.edges[edge].get("label") or (symbol(map_) if isinstance(map_, Expr) else "")
            label = "" if map_ is None else str(label) or f"W_{{{edges[edge] + 1}}}"
            return {"tail": nodes[edge.tail], "head": nodes[edge.head], "label": label}

        members = [{"edge": edges[m]} if isinstance(m, Edge) else {"node": nodes[m]} for m in cut.members]
        network = {"nodes": [*map(node_entry, nodes)], "edges": [*map(edge_entry, edges)], "cut": members}
        return json.dumps({"network": network})


def _refuse_ignored(dag: Dag) -> None:
    """Refuse a misplaced attribute. If it were ignored, verdicts would be about another network than was meant."""

    def holds_numbers(item: object) -> bool:
        nested = isinstance(item, list) and any(isinstance(row, list) for row in item)
        return nested or isinstance(item, Expr) or getattr(item, "ndim", 0) == 2

    for edge, attributes in dag.edges.items():
        for name, item in attributes.items():
            if name in ("relu", "slope", "bias", "activation"):
                raise SpecError(f"the edge {edge} has {name}=; give relu=True, slope= or bias= to a node")
            if "map" not in attributes and (name == "weight" or holds_numbers(item)):
                raise SpecError(f"the edge {edge} has {name}=; write map= for a matrix, or map=None for the identity")
    for node, attributes in dag.graph.nodes.items():
        for name, item in attributes.items():
            if name in ("map", "activation") or (isinstance(item, Expr) and name not in ("slope", "bias", "width")):
                raise SpecError(f"the node {node!r} has {name}=; a node takes relu=True, slope=, bias= and width=")


def _map_of(edge: Edge, attributes: Mapping[str, Any]) -> Map:
    given = attributes.get("map")
    return given if given is None or callable(given) else _read(given, f"the map of the edge {edge}")


def _read(given: Like, what: str) -> Expr:
    try:
        return expr(given)
    except SpecError as error:
        raise SpecError(f"{what}: {error}") from None
