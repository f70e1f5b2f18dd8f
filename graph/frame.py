"""A network as a frame: the matrices that carry the input to a cut, and the cut to the output."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from lemmata.graph.cuts import Cut
from lemmata.graph.dag import Dag, Edge
from lemmata.graph.labels import function_of, subscript
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Op
from lemmata.language.vocabulary.arrays import eye

M = TypeVar("M")  # a matrix: an expression, or a SciPy operator


@dataclass(frozen=True, eq=False)
class Block(Generic[M]):
    """What passes through one member of the cut: `dual @ basis.T @ x`."""

    member: Hashable
    basis: M  # source × width, with a node's own mask, or an edge's own map
    dual: M  # sink × width


@dataclass(frozen=True, eq=False)
class Frame:
    """The blocks side by side, so that `net(x) == dual @ basis.T @ x + offset`."""

    blocks: tuple[Block[Expr], ...]
    basis: Expr
    dual: Expr
    offset: Expr  # what the biases add; zero without them


@dataclass(frozen=True, eq=False)
class Linearised:
    """A network with its masks and pooling choices held fixed. None stands for an identity matrix."""

    dag: Dag
    maps: Mapping[Edge, Expr | None]
    masks: Mapping[Hashable, Expr]  # the diagonal matrix of each ReLU
    biases: Mapping[Hashable, Expr]
    width: Callable[[Hashable], Expr]
    x: Expr | None  # the input, unless nothing depends on it

    def blocks(self, cut: Cut) -> list[Block[Expr]]:
        """One pass from the source to the cut, and one from the sink back to it."""
        dag = self.dag
        # The value of a node or an edge is basis.T @ x, and it reaches the output as dual @ value.
        basis, dual, edge_basis, edge_dual = (dict[Hashable, Expr | None]() for _ in range(4))
        for node in (node for node in dag.order if node in cut.before):
            basis[node] = _times(self._sum([edge_basis[e] for e in dag.into[node]], node, "U"), self.masks.get(node))
            edge_basis |= {edge: _times(basis[node], _transposed(self.maps[edge])) for edge in dag.out_of[node]}
        for node in (node for node in reversed(dag.order) if node not in cut.before or node in cut.nodes):
            dual[node] = self._sum([_times(edge_dual[e], self.maps[e]) for e in dag.out_of[node]], node, r"\tilde{U}")
            edge_dual |= dict.fromkeys(dag.into[node], _times(dual[node], self.masks.get(node)))
        sides = {False: (basis, dual), True: (edge_basis, edge_dual)}
        return [Block(at, *(self._written(side[at], at) for side in sides[isinstance(at, Edge)])) for at in cut.members]

    def offset(self) -> Expr | None:
        """The output at the input 0, or None if there is no bias."""
        offsets: dict[Hashable, Expr] = {}
        for node in self.dag.order:
            terms = [_apply(self.maps[e], offsets[e.tail]) for e in self.dag.into[node] if e.tail in offsets]
            terms += [self.biases[node]] if node in self.biases else []
            if terms:
                offsets[node] = _apply(self.masks.get(node), functools.reduce(operator.add, terms))
        return offsets.get(self.dag.sink)

    def _sum(self, terms: list[Expr | None], node: Hashable, letter: str) -> Expr | None:
        """A sum where paths meet has a name, so that a block is written in space linear in the graph."""
        if len(terms) < 2:
            return terms[0] if terms else None
        total = functools.reduce(operator.add, [self._written(term, node) for term in terms])
        return function_of(self.x, letter + subscript(node), total)

    def _written(self, matrix: Expr | None, at: Hashable) -> Expr:
        return eye(self.width(at.head if isinstance(at, Edge) else at)) if matrix is None else matrix


def _transposed(matrix: Expr | None) -> Expr | None:
    return None if matrix is None else Expr(matrix.node.args[0]) if matrix.node.op is Op.TRANSPOSE else matrix.T


def _times(left: Expr | None, right: Expr | None) -> Expr | None:
    return left if right is None else _apply(left, right)


def _apply(matrix: Expr | None, operand: Expr) -> Expr:
    return operand if matrix is None else matrix @ operand
