"""Rewrites of expressions that hold at any size. Above all: an entry of an array, as an expression in scalars."""

from __future__ import annotations

import functools
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Sequence

from lemmata.language.core.binding import bind, fresh_index, index_range, instantiate, opened, rebuild
from lemmata.language.core.construct import ONE, ZERO, const, dimension, make
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import BINDS, COMPARISONS, Kind, Node, Op, SizeInfo, Table, peel, walk

WRAPPERS = (Op.NAMED, Op.NEEDS, Op.FIT)
MOST_LISTED = 64  # entries of a literal array that are written out as cases
MOST_SPELT = 3_000  # scalars in an expression that is spelt out


def is_integer(node: Node) -> bool:
    return node.kind is Kind.INTEGER and not node.shape


def is_index(node: Node) -> bool:
    """Whether it is an integer that depends on sizes and indices alone."""
    return is_integer(node) and node.static


def pick(array: Node, at: Sequence[Node]) -> Node:
    """`array[at]`. A scalar broadcasts."""
    return functools.reduce(lambda part, i: make(Op.INDEX, part, i), at, array) if array.shape else array


def last_index(length: Node) -> Node:
    return dimension(make(Op.SUB, length, ONE))


def count(binder: Node) -> Node:
    """How many values a binder's index takes, unless this is negative."""
    lo, hi = index_range(binder)
    return dimension(make(Op.ADD, make(Op.SUB, hi, lo), ONE))


def by_mask(a: Node, b: Node) -> Node:
    """The larger of the two, as b + mask(a - b) (a - b)."""
    a, b = (b, a) if a is ZERO else (a, b)
    gap = a if b is ZERO else make(Op.SUB, a, b)
    return make(Op.ADD, make(Op.MUL, make(Op.STEP, gap), gap), b)


@functools.lru_cache(maxsize=4096)
def template(node: Node) -> tuple[str, list[Node]]:
    """The node as a function of what is bound outside it: a name for the function, and its inputs.

    An input is a real variable, or an integer that is as large a part as it can be. So f(i) and f(j + 1) share a name.
    """
    inputs: list[Node] = []

    @functools.cache
    def name(part: Node) -> str:
        if node.loose.isdisjoint(part.loose):
            return part.digest
        if part.loose <= node.loose and (part.op is Op.BOUND or (part is not node and is_index(part))):
            inputs.append(part)
            return f"{part.kind} {len(inputs)}"
        return hashlib.sha256(repr((str(part.op), part.data, *map(name, part.args))).encode()).hexdigest()

    return name(node), inputs


def between(lo: Node, i: Node, hi: Node) -> Node:
    return make(Op.AND, make(Op.LE, lo, i), make(Op.LE, i, hi))


@functools.lru_cache(maxsize=1 << 14)
def unfolded(scalar: Node) -> Node:
    """The scalar with its outermost name or array operation spelt out, or itself if there is none to spell out.

    Wherever the scalar has a value, the result has the same.
    """
    array, at = peel(scalar)
    op, args = array.op, array.args
    if op in WRAPPERS:
        return pick(args[0], at)
    if op is Op.MATMUL:
        rows, l = len(args[0].shape) - 1, fresh_index()
        term = make(Op.MUL, pick(args[0], [*at[:rows], l]), pick(args[1], [l, *at[rows:]]))
        return bind(Op.SUM, [ZERO, last_index(args[1].shape[0])], [l], term)
    if not at:
        return scalar
    if op.entrywise:
        return rebuild(array, [pick(arg, at) for arg in args])
    if op is Op.CASES:
        parts = [pick(arg, at) if k % 2 else arg for k, arg in enumerate(args[:-1])]
        return make(op, *parts, pick(args[-1], at))
    if op is Op.TRANSPOSE:
        return pick(args[0], at[::-1])
    if op is Op.ENTRIES:
        return pick(instantiate(array, at[0]), at[1:])
    if op in (Op.SUM, Op.MAX, Op.EXPECTATION):
        variables, body = opened(array)
        return bind(op, args[:-2], variables, pick(body, at))
    items = [pick(item, at[1:]) for item in listed(array)]
    if not items:
        return scalar
    branches = (part for k, item in enumerate(items[:-1]) for part in (make(Op.EQ, at[0], const(k)), item))
    return make(Op.CASES, *branches, items[-1]) if items[1:] else items[0]


def listed(array: Node) -> Sequence[Node]:
    """The items of an array that is written as a short list."""
    if array.op is Op.STACK:
        return array.args
    if array.op is not Op.TABLE or not 0 < len(array.data.entries) <= MOST_LISTED:
        return ()
    (rows, *rest), entries = array.data.shape, array.data.rationals()
    if not rest:
        return [const(entry) for entry in entries]
    width = len(entries) // rows
    return [make(Op.TABLE, data=Table(tuple(rest), entries[k * width : (k + 1) * width])) for k in range(rows)]


def primitive(scalar: Node) -> Node:
    """The scalar, unfolded until its outermost operation acts on scalars or cannot be spelt out."""
    while (inner := unfolded(scalar)) is not scalar:
        scalar = inner
    return scalar


@functools.lru_cache(maxsize=1024)
def spelt(root: Node) -> Node:
    """A scalar or a proposition with every scalar outside a binder made `primitive`."""
    budget = Budget(MOST_SPELT, "the expression is too large to spell out")

    @functools.cache
    def spell(node: Node) -> Node:
        core = primitive(node)
        budget.spend()
        on_scalars = core.op.entrywise or core.op in (*COMPARISONS, Op.CASES, Op.NOT, Op.AND, Op.OR)
        return rebuild(core, [*map(spell, core.args)]) if on_scalars and not ranges(core) else core

    return spell(root)


def outermost(root: Node, op: Op) -> list[Node]:
    """The scalar binders of one kind that no other binder encloses."""
    outside = walk([root], lambda node: () if node.op in BINDS else node.args)
    return [node for node in outside if node.op is op and not node.shape]


def ranges(proposition: Node) -> list[tuple[Node, Node]]:
    """The first and last value of each index over which a `forall`, or a comparison of arrays, ranges."""
    if proposition.op is Op.FORALL:
        return [(proposition.args[0], proposition.args[1])]
    if proposition.op not in COMPARISONS:
        return []
    return [(ZERO, last_index(n)) for n in proposition.args[0].shape or proposition.args[1].shape]


def instance(proposition: Node, at: Sequence[Node]) -> Node:
    """What a proposition with `ranges` says at some indices within them."""
    if proposition.op is Op.FORALL:
        return instantiate(proposition, *at)
    return make(proposition.op, *[pick(side, at) for side in proposition.args])


def new_integers(roots: Iterable[Node]) -> Iterator[Node]:
    """Integers whose names nothing under the roots bears."""
    taken = {node.name for node in walk(roots) if node.op in (Op.SIZE, Op.VAR, Op.LAW)}
    return (new_integer(name) for k in itertools.count() if (name := f"ι{k}") not in taken)


def new_integer(name: str) -> Node:
    """An integer without bounds, as a proof introduces them."""
    return make(Op.SIZE, data=SizeInfo(name, None, None))
