"""The network of a PyTorch module: expressions for claims, and operators for real sizes."""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import torch

from lemmata.graph.cuts import checked_cut, default_cut
from lemmata.graph.dag import Dag, Edge
from lemmata.graph.labels import function_of, subscript
from lemmata.graph.network import Network
from lemmata.graph.torch.activations import Piecewise
from lemmata.graph.torch.layers import Floats, Selection, Shape, bias_vector
from lemmata.graph.torch.operators import FrozenNetwork, OperatorFrame, frozen_nodes
from lemmata.graph.torch.reference import reference_for
from lemmata.graph.torch.trace import Trace
from lemmata.graph.widths import Affine, Refused
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like
from lemmata.language.vocabulary.arrays import named


class TorchNetwork(Network):
    """Nodes are named after the module's layers, and each holds a tensor, flat and in row-major order."""

    def __init__(self, module: Any, example: object) -> None:
        trace = Trace(reference := reference_for(module, example))
        self.module_output, self._program = reference.output, trace.program
        self.example: Floats = reference.example.double().numpy().ravel()
        self.input_shape: Shape = tuple(reference.example.shape)
        self.output_shape = trace.output_shape
        self.epsilon: float = trace.epsilon

        graph = trace.graph
        self.frozen = frozen_nodes(graph)  # the nodes that are affine only with something frozen, and what that is
        for name, node in graph.nodes(data=True):
            bias = None if (array := node["bias_array"]) is None else named("b" + subscript(name), bias_vector(array))
            node.update(bias=bias, width=math.prod(node["shape"]))
            node.update(relu=node["slope"] is not None, slope=node["slope"] or None)
        for tail, head, key, edge in graph.edges(keys=True, data=True):
            label = "W" + subscript(head if graph.in_degree(head) == 1 else f"{head},{tail}" + "'" * key)
            if self.frozen:  # on every edge, so that no other `Network` of this graph takes claims either
                edge.update(map=self._refusal)
            elif isinstance(step := edge["step"], Selection):
                edge.update(label=label, map=functools.partial(_selection, label, step))
            elif step is not None:
                edge.update(map=named(label, step.matrix()))
        graph.graph["cut"] = _cut(Dag(graph))
        super().__init__(graph)

        self._compare(self.example, "the example")
        self._compare(np.random.default_rng(0).standard_normal(self.example.size), "a random input")
        if any(map(_trains_differently, module.modules())):
            warnings.warn("a batch norm or a dropout is in training mode; it is imported as in eval mode", stacklevel=3)

    @functools.cached_property
    def _refusal(self) -> Refused:
        node, kind = next(iter(self.frozen.items()))
        return Refused(
            f"claims about this module are refused: {node!r} is imported with its {kind} frozen at one input, which is "
            "not its true function. `lemmata inspect` and `net.operators()` give the frame in that sense"
        )

    def mask(self, node: Hashable, x: Like) -> Expr:
        if any(isinstance(self.dag.edges[edge]["step"], Piecewise) for edge in self.dag.into[self._known(node)]):
            raise SpecError(
                f"{node!r} is a {self.graph.nodes[node]['operation']}, whose pieces no one mask tells apart"
            )
        return super().mask(node, x)

    def shape(self, node: Hashable) -> Shape:
        """The shape of the tensor that a node holds."""
        return tuple(self.graph.nodes[self._known(node)]["shape"])

    def operators(self, x: Any = None, cut: Iterable[Hashable] | None = None) -> OperatorFrame:
        """The frame at an array or a tensor, by default the example, as SciPy `LinearOperator`s."""
        x = self.example if x is None else x.detach().cpu().double() if isinstance(x, torch.Tensor) else x
        flat = np.asarray(x, dtype=float).ravel()
        if flat.size != self.example.size:
            raise SpecError(f"the network takes inputs of shape {self.input_shape}, and gets {np.shape(x)}")
        members = self.cut if cut is None else checked_cut(self.dag, cut).members
        return FrozenNetwork(self.dag, self._program, flat).frame(members)

    def _apply_edge(self, edge: Edge, value: Expr) -> Expr:
        if isinstance(step := self.dag.edges[edge]["step"], Selection) and value.ndim == 1 and not self.frozen:
            return step.value(value)
        return super()._apply_edge(edge, value)

    def _compare(self, x: Floats, where: str) -> None:
        """Check the import against the module: tracing misses state, and any arithmetic done outside PyTorch."""
        expected, found = self.module_output(x), FrozenNetwork(self.dag, self._program, x).output
        if not np.isfinite(expected).all():
            if self.frozen and x is not self.example:  # a gate may have a root or a logarithm
                return
            raise SpecError(f"the module's output at {where} is not finite")
        gap = np.abs(found - expected).max() if found.shape == expected.shape else math.inf
        # An output may be small by cancellation, so rounding is judged against the input too.
        if not gap <= self.epsilon ** (1 / 2) * np.abs(expected).max() + 16 * self.epsilon * np.abs(x).max():
            raise SpecError(
                f"the import differs from the module's own output by {gap:.3g} at {where}; "
                "does its forward keep state, compute outside PyTorch, or unpool windows that overlap?"
            )


def _selection(label: str, step: Selection, value: Expr) -> Expr | Affine:
    piece = step.matrix(value)
    if isinstance(piece, Affine):
        return piece._replace(matrix=function_of(value, label, piece.matrix))
    return function_of(value, label, piece)


def _trains_differently(part: torch.nn.Module) -> bool:
    return part.training and any(word in type(part).__name__ for word in ("BatchNorm", "Dropout"))


def _cut(dag: Dag) -> list[Hashable]:
    """The default cut, with its bottleneck moved to a better choice among the layers that the same edges bypass."""
    bottleneck, *skips = default_cut(dag)
    chain = [bottleneck]
    while len(dag.into[chain[0]]) == 1 and len(dag.out_of[previous := dag.into[chain[0]][0].tail]) == 1:
        chain.insert(0, previous)
    while len(dag.out_of[chain[-1]]) == 1 and len(dag.into[following := dag.out_of[chain[-1]][0].head]) == 1:
        chain.append(following)

    def preference(node: Hashable) -> tuple[bool, bool, int, bool]:
        # With skips, an activation's output is the natural feature. Without, the narrowest layer is.
        relu, width = dag.graph.nodes[node]["activated"], dag.graph.nodes[node]["width"]
        return node not in (dag.source, dag.sink), relu and bool(skips), -width, relu

    return [max(reversed(chain), key=preference), *skips]
