"""An imported network's frame at one input, in float64 and without matrices."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse.linalg import LinearOperator

from lemmata.graph.dag import Dag, Edge
from lemmata.graph.torch.layers import Floats, Linear, MaxPool

Operator: TypeAlias = "LinearOperator[np.float64]"


@dataclass(frozen=True, eq=False)
class OperatorBlock:
    """What passes through one member of the cut, laid out as a `Block`."""

    member: Hashable
    basis: Operator
    dual: Operator


@dataclass(frozen=True, eq=False)
class OperatorFrame:
    """Laid out as a `Frame`, so that the output at x is `dual @ (basis.T @ x) + offset`."""

    blocks: tuple[OperatorBlock, ...]
    basis: Operator
    dual: Operator
    offset: Floats
    jacobian: Operator  # `dual @ basis.T`, in one pass


class Frozen:
    """A network with the masks and selections that one input gives it. Arrays hold a vector in each row."""

    def __init__(self, dag: Dag, x: Floats) -> None:
        self.dag = dag
        self.steps: dict[Edge, Linear | None] = {}
        self.passed: dict[Hashable, Floats] = {}  # at each ReLU, where its input is positive
        values: dict[Hashable, Floats] = {}
        unread = {node: len(edges) for node, edges in dag.out_of.items()}
        for node in dag.order:
            total = x[None] if node == dag.source else self._shift(node)
            for edge in dag.into[node]:
                step, value = dag.edges[edge]["step"], values[edge.tail]
                self.steps[edge] = step.at(value[0]) if isinstance(step, MaxPool) else step
                total = total + self._carry(edge, value)
                unread[edge.tail] -= 1
                if not unread[edge.tail]:
                    del values[edge.tail]
            if dag.graph.nodes[node]["relu"]:
                self.passed[node] = total[0] > 0
            values[node] = self._gate(node, total)
        self.output = values[dag.sink][0]

    def width(self, member: Hashable) -> int:
        return int(self.dag.graph.nodes[member.head if isinstance(member, Edge) else member]["width"])

    def _shift(self, node: Hashable) -> Floats:
        shift = self.dag.graph.nodes[node]["shift"]
        return np.zeros((1, self.width(node))) if shift is None else shift.reshape(1, -1)

    def _carry(self, edge: Edge, rows: Floats, *, backwards: bool = False) -> Floats:
        step = self.steps[edge]
        return rows if step is None else step.adjoint(rows) if backwards else step.apply(rows)

    def _gate(self, node: Hashable, rows: Floats) -> Floats:
        if node not in self.passed:
            return rows
        slope = self.dag.graph.nodes[node]["slope"]
        return np.where(self.passed[node], rows, float(slope) * rows) if slope else rows * self.passed[node]

    def push(self, fed: Mapping[Hashable, Floats], read: Sequence[Hashable], *, biased: bool = False) -> list[Floats]:
        """Feed vectors in at some members and read them off at others, which no path joins to one another.

        A member is a node, after its mask, or an edge, after its map.
        """
        found: dict[Hashable, Floats] = {}
        entering: dict[Hashable, Floats] = {m: rows for m, rows in fed.items() if not isinstance(m, Edge)}
        for node in self.dag.order:
            if biased:
                _accumulate(entering, node, self._shift(node))
            value = entering.pop(node, None)
            if value is not None and node not in fed:
                value = self._gate(node, value)
            if value is not None and node in read:
                found[node] = value
                continue
            for edge in self.dag.out_of[node]:
                if (rows := fed.get(edge) if value is None else self._carry(edge, value)) is None:
                    continue
                _accumulate(*((found, edge) if edge in read else (entering, edge.head)), rows)
        return [found[member] for member in read]

    def pull(self, fed: Mapping[Hashable, Floats], read: Sequence[Hashable]) -> list[Floats]:
        """The transpose of `push`."""
        found: dict[Hashable, Floats] = {}
        leaving: dict[Hashable, Floats] = {m: rows for m, rows in fed.items() if not isinstance(m, Edge)}
        for node in reversed(self.dag.order):
            value = leaving.pop(node, None)
            if value is not None and node in read:
                found[node] = value
                continue
            value = None if value is None else self._gate(node, value)
            for edge in self.dag.into[node]:
                if (rows := fed.get(edge, value)) is None:
                    continue
                if edge in read:
                    found[edge] = rows
                else:
                    _accumulate(leaving, edge.tail, self._carry(edge, rows, backwards=True))
        return [found[member] for member in read]

    def between(self, starts: Sequence[Hashable], ends: Sequence[Hashable]) -> Operator:
        """The linear map from some members, side by side, to others."""

        def run(
            sweep: Callable[..., list[Floats]], fed: Sequence[Hashable], read: Sequence[Hashable]
        ) -> Callable[[Floats], Floats]:
            def multiply(columns: Floats) -> Floats:
                rows = np.asarray(columns, dtype=float).reshape(len(columns), -1).T
                parts = np.split(rows, list(itertools.accumulate(map(self.width, fed[:-1]))), axis=1)
                return np.hstack(sweep(dict(zip(fed, parts, strict=True)), read)).T

            return multiply

        forwards, backwards = run(self.push, starts, ends), run(self.pull, ends, starts)
        shape = (sum(map(self.width, ends)), sum(map(self.width, starts)))
        return LinearOperator(
            shape, matvec=forwards, matmat=forwards, rmatvec=backwards, rmatmat=backwards, dtype=np.float64
        )

    def frame(self, cut: Sequence[Hashable]) -> OperatorFrame:
        source, sink = [self.dag.source], [self.dag.sink]
        blocks = tuple(OperatorBlock(m, self.between(source, [m]).T, self.between([m], sink)) for m in cut)
        [[offset]] = self.push({}, sink, biased=True)
        return OperatorFrame(
            blocks, self.between(source, cut).T, self.between(cut, sink), offset, self.between(source, sink)
        )


def _accumulate(sums: dict[Hashable, Floats], key: Hashable, rows: Floats) -> None:
    sums[key] = sums[key] + rows if key in sums else rows
