"""The folds in a term, and the ways to write them. A fold is a sum, a product or a maximum over a range."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence

from lemmata.language.core.binding import bind, fresh_index, instantiate, mapped, rebuild, substitute
from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.node import BINDS, Node, Op, count_nodes, walk
from lemmata.symbolic.kernel.algebra import unfold

Range = tuple[Node, Node]  # the first and the last index
FOLDS = (Op.SUM, Op.PRODUCT, Op.MAX)

primitive = functools.lru_cache(maxsize=1 << 14)(unfold.primitive)


@functools.lru_cache(maxsize=4096)
def has_fold(term: Node) -> bool:
    return any(node.op in FOLDS or node.op is Op.MATMUL for node in walk([term]))


@functools.lru_cache(maxsize=1024)
def in_scalars(root: Node) -> Node:
    """The same, with every scalar made primitive, under binders too."""
    return mapped(root, lambda node: primitive(node) if node.kind.is_number and not node.shape else node, bool)


def outside(term: Node) -> list[Node]:
    """The scalars in a term that no binder encloses, inner ones first."""
    found = walk([term], lambda node: () if node.op in BINDS or node.op is Op.INDEX else node.args)
    return [node for node in found if node.kind.is_number and not node.shape]


def replaced(term: Node, new: Mapping[Node, Node]) -> Node:
    """With other terms in place of some, except under a binder."""
    done = dict(new)
    for node in walk([term], lambda node: () if node in new or node.op in BINDS else node.args):
        if node not in done and node.op not in BINDS and any(arg in done for arg in node.args):
            args = [done.get(arg, arg) for arg in node.args]
            done[node] = rebuild(node, args)
    return done.get(term, term)


def closed(roots: Iterable[Node], op: Op) -> list[Node]:
    """The scalar folds of one kind that depend on no bound index, wherever they stand."""
    return [node for node in walk(roots) if node.op is op and not (node.shape or node.loose or node.static)]


def range_of(fold: Node) -> Range:
    return dimension(fold.args[0]), dimension(fold.args[1])


def length(span: Range) -> Node:
    return dimension(make(Op.ADD, make(Op.SUB, span[1], span[0]), ONE))


def at(term: Node, i: Node, j: Node) -> Node:
    return substitute(term, {i: j})


def over(op: Op, span: Range, i: Node, term: Node) -> Node:
    """The fold, or the `forall`, of a term in i."""
    j = fresh_index()
    return bind(op, span, [j], at(term, i, j))


def vector(span: Range, i: Node, term: Node) -> Node:
    """The values of a term in i."""
    j = fresh_index()
    return bind(Op.ENTRIES, [length(span)], [j], at(term, i, j if span[0] is ZERO else make(Op.ADD, span[0], j)))


def from_zero(fold: Node) -> Node:
    """The same fold, with an index that counts from 0."""
    if (lo := dimension(fold.args[0])) is ZERO:
        return fold
    i = fresh_index()
    last = dimension(make(Op.SUB, fold.args[1], lo))
    return bind(fold.op, [ZERO, last], [i], instantiate(fold, make(Op.ADD, lo, i)))


def depends(term: Node, i: Node) -> bool:
    return i.data.level in term.loose


def for_all(that: Node, indices: Sequence[tuple[Node, Range]]) -> Node:
    for i, span in reversed(indices):
        that = over(Op.FORALL, span, i, that)
    return that


def size(term: Node) -> tuple[int, int]:
    """Of two claims, the one with fewer folds is tried first."""
    return sum(node.op in FOLDS for node in walk([term])), count_nodes(term)
