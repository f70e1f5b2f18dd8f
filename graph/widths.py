"""How wide each node is: from the arguments of a builder, and from the matrices around it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NoReturn, TypeAlias

import networkx as nx

from lemmata.graph.dag import Dag, Edge
from lemmata.language.core.construct import describe, dimension
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, expr, fitting, value, whole
from lemmata.language.core.node import Op
from lemmata.language.vocabulary.variables import Size, Vector


class Affine(NamedTuple):
    """The piece of a piecewise-linear map at one value: `matrix @ value + shift`."""

    matrix: Expr
    shift: Expr | None = None


@dataclass(frozen=True)
class Refused:
    """The map of an edge that no expression describes."""

    reason: str

    def __call__(self, value: Expr) -> NoReturn:
        raise SpecError(self.reason)


# A matrix, a function from the tail's value to a matrix or a piece, or None for the identity.
Map: TypeAlias = Expr | Callable[[Expr], "Like | Affine"] | None


def piece(select: Callable[[Expr], Like | Affine], value: Expr) -> Affine:
    chosen = select(value)
    return chosen if isinstance(chosen, Affine) else Affine(expr(chosen))


def levels(depth: int) -> range:
    """1 to `depth`."""
    if not isinstance(depth, int) or depth < 1:
        raise SpecError(f"depth is a whole number from 1, and not {depth!r}; vary it with @lm.each(depth=range(1, 5))")
    return range(1, depth + 1)


def size(name: str, given: Like | None) -> Expr:
    """The given size, or else a symbolic one of this name."""
    if isinstance(given, int) and given < 1:
        raise SpecError(f"{name} must be at least 1, and is {given}")
    return Size(name) if given is None else Expr(dimension(whole(value(given))))


def sizes_by_level(letter: str, given: Like | None, depth: int) -> list[Expr]:
    """A size for each level from 0 to `depth`, from one for all or from a list."""
    values = given if isinstance(given, Sequence) else [given] * (depth + 1)
    if len(values) != depth + 1:
        raise SpecError(f"{letter} lists {len(values)} values, and levels 0 to {depth} need {depth + 1}")
    return [size(f"{letter}_{l}", each) for l, each in enumerate(values)]


class Widths:
    """The width of each node. Two that can never agree are refused at once; symbolic ones are left to the claim."""

    def __init__(self, dag: Dag, maps: Mapping[Edge, Map], biases: Mapping[Hashable, Expr]) -> None:
        self._alike = nx.utils.UnionFind(dag.order)  # nodes that identity edges join
        self._known: dict[Hashable, tuple[Expr, str]] = {}
        self._unsure: list[tuple[Expr, Expr, str]] = []  # widths that agree only at some sizes, and the complaint
        for edge in dag.edges:
            if maps[edge] is None:
                self._alike.union(edge.tail, edge.head)

        for node in dag.order:
            if (width := dag.graph.nodes[node].get("width")) is not None:
                self._learn(node, Expr(dimension(expr(width).node)), f"the width given to {node!r}")
            for edge in dag.into[node]:
                if isinstance(matrix := maps[edge], Expr):
                    self._learn_from(edge, matrix)
            if (bias := biases.get(node)) is not None:
                if bias.ndim != 1:
                    raise SpecError(f"the bias of {node!r} must be a vector, and is {describe(bias.node.shape)}")
                self._learn(node, bias.shape[0], f"the bias of {node!r}")
        for node in dag.order:
            for edge in dag.into[node]:
                if callable(select := maps[edge]) and not isinstance(select, Refused):
                    self._learn_from(edge, piece(select, Vector("h", self[edge.tail])).matrix)

    def __contains__(self, node: Hashable) -> bool:
        return self._alike[node] in self._known

    def __getitem__(self, node: Hashable) -> Expr:
        if node not in self:
            raise SpecError(f"no matrix tells how wide the node {node!r} is; give it the attribute width")
        return self._known[self._alike[node]][0]

    def guarded(self, term: Expr) -> Expr:
        """`term`, ill-formed at sizes where two widths disagree."""
        for first, second, reason in self._unsure:
            term = fitting(term, first == second, reason)
        return term

    def _learn_from(self, edge: Edge, matrix: Expr) -> None:
        if matrix.ndim != 2:
            found = matrix.node.data if matrix.node.op is Op.MISFIT else f"it is {describe(matrix.node.shape)}"
            raise SpecError(f"the map of the edge {edge} must be a matrix, head × tail: {found}")
        self._learn(edge.tail, matrix.shape[1], f"the columns of the map on {edge}")
        self._learn(edge.head, matrix.shape[0], f"the rows of the map on {edge}")

    def _learn(self, node: Hashable, width: Expr, origin: str) -> None:
        known, first_origin = self._known.setdefault(self._alike[node], (width, origin))
        if known.node is not width.node:
            reason = f"shapes do not fit at the node {node!r}: {known} from {first_origin}, but {width} from {origin}"
            if dimension((known - width).node).op is Op.CONST:
                raise SpecError(reason)
            self._unsure.append((known, width, reason))
