"""An imported network's frame at one input, in float64 and without matrices."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator

from lemmata.graph.dag import Dag, Edge, Graph
from lemmata.graph.frame import Block
from lemmata.graph.torch.layers import Floats, Frozen, Linear, Selection
from lemmata.graph.torch.program import Program

Operator: TypeAlias = "LinearOperator[np.float64]"


@dataclass(frozen=True, eq=False)
class OperatorFrame:
    """Laid out as a `Frame`, so that the output at x is `dual @ (basis.T @ x) + offset`."""

    blocks: tuple[Block[Operator], ...]
    basis: Operator
    dual: Operator
    offset: Floats
    jacobian: Operator  # the module's true one, which is `dual @ basis.T` only if nothing is frozen
    frozen: Mapping[Hashable, str]  # the nodes that are affine only with something held at its value for x, and what


@dataclass(frozen=True, eq=False)
class _Mask:
    """A ReLU, as the linear map that it is at one input."""

    passed: NDArray[np.bool_]
    slope: float

    def apply(self, rows: Floats) -> Floats:
        return np.where(self.passed, rows, self.slope * rows) if self.slope else rows * self.passed

    adjoint = apply


class FrozenNetwork:
    """A network with the masks, pooling choices and frozen values that one input gives it.

    It is a graph of linear maps between places: each node, after its mask; each edge, after its map; and the sum
    `(node,)` that enters each node. Arrays hold a vector in each row.
    """

    def __init__(self, dag: Dag, program: Program, x: Floats) -> None:
        self.dag, nodes = dag, dag.graph.nodes
        self._true_jacobian, self._frozen = program.jacobian(x), frozen_nodes(dag.graph)
        steps = [edge["step"] for edge in dag.edges.values()]
        wanted = {name for step in steps if isinstance(step, Frozen) for name in step.reads}
        with torch.inference_mode(False):  # autograd will use them
            held = program.values(torch.tensor(x), wanted) if wanted else {}
        self._shifts: dict[Hashable, Floats] = {}  # what the edges add to each node's bias
        # For each place, in topological order: where it leads, and by which map. None is the identity.
        self._after: dict[Hashable, dict[Hashable, Linear | None]] = {}
        values: dict[Hashable, Floats] = {(dag.source,): x[None]}
        for node in dag.order:
            total = values.pop((node,)) + self._bias(node)
            mask = _Mask(total > 0, float(nodes[node]["slope"] or 0)) if nodes[node]["relu"] else None
            self._after[node,], self._after[node], value = {node: mask}, {}, mask.apply(total) if mask else total
            for edge in dag.out_of[node]:
                step = dag.edges[edge]["step"]
                if isinstance(step, Selection | Frozen) and (step := step.at(value[0], held)).shift is not None:
                    _accumulate(self._shifts, edge.head, step.shift)
                self._after[node][edge], self._after[edge] = step, {(edge.head,): None}
                _accumulate(values, (edge.head,), step.apply(value) if step else value)
        self.output: Floats = value[0]
        self._before: dict[Hashable, dict[Hashable, Linear | None]] = {at: {} for at in reversed(self._after)}
        for place, onward in self._after.items():
            for following, step in onward.items():
                self._before[following][place] = step

    def width(self, member: Hashable) -> int:
        return int(self.dag.graph.nodes[member.head if isinstance(member, Edge) else member]["width"])

    def _bias(self, node: Hashable) -> Floats:
        bias = self.dag.graph.nodes[node]["bias_array"]
        own = np.zeros((1, self.width(node))) if bias is None else bias.reshape(1, -1)
        return own + self._shifts[node] if node in self._shifts else own

    def _sweep(self, fed: Mapping[Hashable, Floats], read: Sequence[Hashable], transposed: bool = False) -> Floats:
        """Feed vectors in at some places, and read them off, side by side, at others, which no path joins."""
        values = dict(fed)
        for place, steps in (self._before if transposed else self._after).items():
            if place in values and place not in read:
                rows = values.pop(place)
                for other, step in steps.items():
                    _accumulate(values, other, (step.adjoint if transposed else step.apply)(rows) if step else rows)
        return np.hstack([values[place] for place in read])

    def _multiply(self, fed: Sequence[Hashable], read: Sequence[Hashable], transposed: bool, rows: Floats) -> Floats:
        parts = np.split(rows, list(itertools.accumulate(map(self.width, fed[:-1]))), axis=1)
        return self._sweep(dict(zip(fed, parts, strict=True)), read, transposed)

    def between(self, starts: Sequence[Hashable], ends: Sequence[Hashable]) -> Operator:
        """The linear map from some members of a cut, side by side, to others."""
        ahead, back = (functools.partial(self._multiply, *way) for way in ((starts, ends, False), (ends, starts, True)))
        return _operator((sum(map(self.width, ends)), sum(map(self.width, starts))), ahead, back)

    def frame(self, cut: Sequence[Hashable]) -> OperatorFrame:
        source, sink, between = [self.dag.source], [self.dag.sink], self.between
        blocks = tuple(Block(member, between(source, [member]).T, between([member], sink)) for member in cut)
        [offset] = self._sweep({(node,): self._bias(node) for node in self.dag.order}, sink)
        jacobian, true = between(source, sink), self._true_jacobian
        jacobian = _operator(jacobian.shape, true.apply, true.adjoint) if self._frozen else jacobian
        return OperatorFrame(blocks, between(source, cut).T, between(cut, sink), offset, jacobian, self._frozen)


def frozen_nodes(graph: Graph) -> dict[Hashable, str]:
    kinds = {head: e["step"].kind for _, head, e in graph.edges(data=True) if isinstance(e["step"], Frozen)}
    return {node: kinds[node] for node in graph if node in kinds}


def _operator(shape: tuple[int, int], *maps: Callable[[Floats], Floats]) -> Operator:
    """From a map of rows and its adjoint."""

    def on_columns(on_rows: Callable[[Floats], Floats], columns: Floats) -> Floats:
        return on_rows(np.asarray(columns, dtype=float).reshape(len(columns), -1).T).T

    ahead, back = (functools.partial(on_columns, each) for each in maps)
    return LinearOperator(shape, matvec=ahead, matmat=ahead, rmatvec=back, rmatmat=back, dtype=np.float64)


def _accumulate(sums: dict[Hashable, Floats], key: Hashable, rows: Floats) -> None:
    sums[key] = sums[key] + rows if key in sums else rows
