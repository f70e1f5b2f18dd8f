"""Makes nodes, shares equal ones, and keeps dimensions in a normal form."""

from __future__ import annotations

import functools
import operator
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from lemmata.language.core.errors import MisfitError, user_site
from lemmata.language.core.limits import MOST_BITS, bits_in
from lemmata.language.core.node import BINDS, COMPLEX, MULTIPLYING, Kind, Node, Op, walk
from lemmata.language.core.operator import OPERATORS, Shape

# A polynomial in sizes and other integers: sorted factors -> coefficient.
Polynomial = Mapping[tuple[Node, ...], int]

_shared: WeakValueDictionary[tuple[Op, tuple[Node, ...], Any], Node] = WeakValueDictionary()
_kind, _doubtful = operator.attrgetter("kind"), operator.attrgetter("doubtful")
_sharing = threading.Lock()  # two threads may make the same node at once
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_sharing.acquire, after_in_parent=_sharing.release, after_in_child=_sharing.release)
_CLOSED: frozenset[int] = frozenset()
_UNKNOWN = frozenset({Op.VAR, Op.LAW, Op.FUNCTION})
# What `make` gives in place of an operation on complex terms, or None for that node. `language/complex/` supplies it.
ON_COMPLEX: list[Callable[[Op, tuple[Node, ...], Any], Node | None]] = []
RING: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.NEG: operator.neg,
}


def make(op: Op, *args: Node, data: Any = None) -> Node:
    """The one node for this operation. Nothing is simplified, except that constants are added and multiplied."""
    if op in RING and args[0].op is Op.CONST and args[-1].op is Op.CONST:
        value = RING[op](*[arg.data for arg in args])
        if bits_in(value) <= MOST_BITS:  # or else a loop of squarings would never end
            return const(value)
    node = _shared.get((op, args, data))
    if node is None:
        for arg in args:
            if arg.op is Op.MISFIT:
                return arg
        if op is not Op.NAMED and has_complex(args) and (other := ON_COMPLEX[0](op, args, data)):
            return other
        try:
            node = _typed(_create(op, args, data))
        except MisfitError as error:
            return misfit(str(error))
        with _sharing:
            node = _shared.setdefault((op, args, data), node)
    if node.requires:
        node.site = user_site()
    return node


def has_complex(nodes: Iterable[Node]) -> bool:
    return Kind.COMPLEX in map(_kind, nodes)


def const(value: int | Fraction) -> Node:
    return make(Op.CONST, data=int(value) if value.denominator == 1 else value)


def misfit(reason: str) -> Node:
    return make(Op.MISFIT, data=reason)


def all_of(parts: Iterable[Node]) -> Node:
    """The conjunction of the distinct parts."""
    distinct = dict.fromkeys(part for part in parts if part is not TRUE)
    return next(iter(distinct)) if len(distinct) == 1 else make(Op.AND, *distinct)


def _create(op: Op, args: tuple[Node, ...], data: Any) -> Node:
    node = Node()
    node.op, node.args, node.data, node.site, node._digest = op, args, data, "", ""
    node.key = COMPLEX * has_complex(args) + str(data.key) if op is Op.NAMED and data.key else ""
    loose, height, products, static = _CLOSED, 0, 0, op not in _UNKNOWN
    for arg in args:
        if arg.loose:
            loose = loose | arg.loose if loose else arg.loose
        if arg.height > height:
            height = arg.height
        if arg.products > products:
            products = arg.products
        static = static and arg.static
    node.products = products + (op in MULTIPLYING)
    if op is Op.BOUND:
        loose, static = loose | {data.level}, data.integer
    elif op in BINDS:
        levels = [variable.data.level for variable in node.bound]
        loose, height = loose.difference(levels), max(height, *levels)
    node.loose, node.scope, node.height, node.static = loose, min(loose) if loose else 0, height, static
    node.shape, node.requires, node.doubtful = (), (), False
    return node


def _typed(node: Node) -> Node:
    """The node with the shape and the sort that its record gives it."""
    record = OPERATORS[node.op]
    node.shape = record.shape(node)
    node.kind = record.sort if isinstance(record.sort, Kind) else record.sort(node)
    if node.op is not Op.NAMED and has_complex(node.args):
        node.kind = Kind.COMPLEX
    node.doubtful = bool(node.requires) or any(map(_doubtful, node.args))
    return node


def _literal(op: Op, kind: Kind, data: Any = None) -> Node:
    """A scalar with no arguments, made before the records are, since they use it."""
    node = _shared[op, (), data] = _create(op, (), data)
    node.kind = kind
    return node


ZERO, ONE = _literal(Op.CONST, Kind.INTEGER, 0), _literal(Op.CONST, Kind.INTEGER, 1)
TRUE, FALSE = _literal(Op.AND, Kind.TRUTH), _literal(Op.OR, Kind.TRUTH)


def describe(shape: Shape) -> str:
    """A shape in words."""
    if len(shape) < 2:
        return f"a vector of length {shape[0]!r}" if shape else "a scalar"
    return " × ".join(f"({d!r})" if d.op in (Op.ADD, Op.SUB) else repr(d) for d in shape)


def plainly_positive(number: Node) -> bool:
    """Whether it is made of positive numbers and sizes by adding and multiplying."""

    def positive(n: Node) -> bool:
        least = n.data if n.op is Op.CONST else n.data.min if n.op is Op.SIZE else None
        return n.op in (Op.ADD, Op.MUL) if least is None else least > 0

    return all(map(positive, walk([number])))


@functools.lru_cache(maxsize=4096)
def nonnegative(number: Node) -> bool:
    """Whether every entry is at least 0 by the way it is written, wherever it has a value."""

    def parts(node: Node) -> tuple[Node, ...]:
        if node.op in (Op.ADD, Op.MUL, Op.DIV, Op.FLOORDIV, Op.MAXIMUM):
            return node.args
        if node.op in (Op.POW, Op.NAMED, Op.NEEDS, Op.FIT, Op.INDEX, Op.TRANSPOSE):
            return node.args[:1]
        return node.args[-1:] if node.op in (Op.MOD, Op.ENTRIES, Op.SUM, Op.PRODUCT, Op.MAX, Op.EXPECTATION) else ()

    def evident(node: Node) -> bool:
        match node.op:
            case Op.CONST:
                return bool(node.data >= 0)
            case Op.SIZE:
                return node.data.min is not None and node.data.min >= 0
            case Op.MUL:
                return node.args[0] is node.args[1]
            case Op.POW:
                return node.args[1].op is Op.CONST and node.args[1].data % 2 != 1
        return OPERATORS[node.op].bounds[0] >= 0 or node.key == "abs"

    known: dict[Node, bool] = {}
    for node in walk([number], lambda node: () if evident(node) else parts(node)):
        combine = any if node.op is Op.MAXIMUM else all
        known[node] = evident(node) or (bool(parts(node)) and combine(known[part] for part in parts(node)))
    return known[number]


def _order(factor: Node) -> tuple[str, str, int]:
    if factor.op is Op.BOUND:
        return factor.op, "", abs(factor.data.level)
    return factor.op, factor.name if factor.op is Op.SIZE else factor.digest, 0


@functools.lru_cache(maxsize=4096)
def polynomial(integer: Node) -> Polynomial:
    """An integer multiplied out. Whatever is not a sum or a product is a factor."""

    def parts(node: Node) -> tuple[Node, ...]:
        return node.args if node.op in RING else node.args[:1] if node.op is Op.NAMED and not node.key else ()

    found: dict[Node, Polynomial] = {}
    for node in walk([integer], parts):
        operands = [found[part] for part in parts(node)]
        terms: list[tuple[tuple[Node, ...], int]]
        if node.op is Op.MUL:
            left, right = (operand.items() for operand in operands)
            terms = [(tuple(sorted(m + n, key=_order)), a * b) for m, a in left for n, b in right]
        elif operands:
            signs = {Op.SUB: (1, -1), Op.NEG: (-1,)}.get(node.op, (1, 1))
            terms = [(m, sign * a) for sign, each in zip(signs, operands, strict=False) for m, a in each.items()]
        else:
            terms = [((), node.data)] if node.op is Op.CONST else [((node,), 1)]
        total: dict[tuple[Node, ...], int] = {}
        for monomial, coefficient in terms:
            total[monomial] = total.get(monomial, 0) + coefficient
        found[node] = {monomial: coefficient for monomial, coefficient in total.items() if coefficient}
    return found[integer]


# None stands for the key itself, which as a value would keep it alive.
_normal: WeakKeyDictionary[Node, Node | None] = WeakKeyDictionary()


def dimension(integer: Node) -> Node:
    """The normal form of an integer, so that `m*q` and `q*m`, or `(i+1)*r - i*r` and `r`, are one node."""
    if integer.op not in RING and integer.op is not Op.NAMED:
        return integer
    if integer not in _normal:
        total = ZERO
        terms = polynomial(integer).items()
        for factors, c in sorted(terms, key=lambda t: (t[1] < 0, -len(t[0]), [_order(f) for f in t[0]])):
            term, *rest = factors if abs(c) == 1 and factors else (const(abs(c)), *factors)
            for factor in rest:
                term = make(Op.MUL, term, factor)
            total = term if total is ZERO and c > 0 else make(Op.ADD if c > 0 else Op.SUB, total, term)
        _normal[integer] = None if total is integer else total
    return _normal[integer] or integer
