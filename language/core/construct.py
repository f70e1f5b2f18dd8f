"""Makes nodes: sharing, shapes, and the normal form of dimensions."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, assert_never
from weakref import WeakKeyDictionary, WeakValueDictionary

from lemmata.language.core.errors import SpecError, user_site
from lemmata.language.core.node import BINDS, Kind, Node, Op, Requirement, walk

Shape = tuple[Node, ...]
# A polynomial in sizes and other integers: sorted factors -> coefficient.
Polynomial = dict[tuple[Node, ...], int]

_shared: WeakValueDictionary[tuple[Op, tuple[Node, ...], Any], Node] = WeakValueDictionary()
_CLOSED: frozenset[int] = frozenset()
RING: dict[Op, Callable[..., Any]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.NEG: operator.neg,
}
_WORDS = {
    Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.DIV: "/", Op.POW: "**", Op.FLOORDIV: "//", Op.MOD: "%",
    Op.EQ: "==", Op.LE: "an inequality", Op.LT: "an inequality", Op.STACK: "a list",
}  # fmt: skip


class _MisfitError(Exception):
    """The shapes of an operation's arguments fit at no size."""


def make(op: Op, *args: Node, data: Any = None) -> Node:
    """The one node for this operation. Nothing is simplified, except that constants are added and multiplied."""
    if op in RING and args[0].op is Op.CONST and args[-1].op is Op.CONST:
        return const(RING[op](*[arg.data for arg in args]))
    node = _shared.get((op, args, data))
    if node is None:
        for arg in args:
            if arg.op is Op.MISFIT:
                return arg
        try:
            node = _shared[op, args, data] = _create(op, args, data)
        except _MisfitError as error:
            return misfit(str(error))
    if node.requires:
        node.site = user_site()
    return node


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
    node.key = str(data.key) if op is Op.NAMED else ""
    loose, height, static = _CLOSED, 0, op is not Op.VAR and op is not Op.LAW
    for arg in args:
        if arg.loose:
            loose = loose | arg.loose
        if arg.height > height:
            height = arg.height
        static = static and arg.static
    if op is Op.BOUND:
        loose, static = loose | {data.level}, data.integer
    elif op in BINDS:
        levels = [variable.data.level for variable in node.bound]
        loose, height = loose.difference(levels), max(height, *levels)
    node.loose, node.scope, node.height, node.static = loose, min(loose, default=0), height, static
    shaping = _Shaping(node)
    node.shape, node.kind = shaping.infer()
    node.requires = tuple(shaping.requires)
    node.doubtful = bool(node.requires) or any(arg.doubtful for arg in args)
    return node


def describe(shape: Shape) -> str:
    """A shape in words."""
    if len(shape) < 2:
        return f"a vector of length {shape[0]!r}" if shape else "a scalar"
    return " × ".join(f"({d!r})" if d.op in (Op.ADD, Op.SUB) else repr(d) for d in shape)


class _Shaping:
    """Infers one node's shape and kind, and collects what its sizes must meet."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.word = _WORDS.get(node.op, node.op.value)
        self.requires: list[Requirement] = []

    def infer(self) -> tuple[Shape, Kind]:
        node, args = self.node, self.node.args
        match node.op:
            case Op.CONST:
                return (), Kind.INTEGER if isinstance(node.data, int) else Kind.REAL
            case Op.PI:
                return (), Kind.REAL
            case Op.TABLE:
                whole = not isinstance(node.data.entries, bytes) and all(isinstance(x, int) for x in node.data.entries)
                return tuple(const(n) for n in node.data.shape), Kind.INTEGER if whole else Kind.REAL
            case Op.SIZE:
                return (), Kind.INTEGER
            case Op.VAR:
                return tuple(self.length(n) for n in args), Kind.REAL
            case Op.BOUND:
                return tuple(self.length(n) for n in args), Kind.INTEGER if node.data.integer else Kind.REAL
            case Op.LAW:
                n = self.length(args[0])
                for covariance in args[1:]:
                    self.agree((n, n), covariance.shape, "the covariance")
                return (n,), Kind.REAL
            case Op.ADD | Op.SUB | Op.MUL | Op.MAXIMUM | Op.MOD:
                return self.broadcast(), _kind_of(args)
            case Op.DIV:
                return self.broadcast(), Kind.REAL
            case Op.POW:
                return self.broadcast(), _kind_of(args) if nonnegative(args[1]) else Kind.REAL
            case Op.FLOORDIV:
                return self.broadcast(), Kind.INTEGER
            case Op.STEP:
                return args[0].shape, Kind.INTEGER
            case Op.EXP | Op.LOG | Op.RANDOM | Op.UNKNOWN:
                return args[0].shape, Kind.REAL
            case Op.NEG | Op.NEEDS | Op.NAMED:
                return args[0].shape, args[0].kind
            case Op.FIT:
                self.requires.append(Requirement(args[1], node.data))
                return args[0].shape, args[0].kind
            case Op.MISFIT:
                self.requires.append(Requirement(FALSE, node.data))
                return (), Kind.REAL
            case Op.STACK:
                return (const(len(args)), *self.common(args)), _kind_of(args)
            case Op.CASES:
                values = (*args[1::2], args[-1])
                return self.common(values), _kind_of(values)
            case Op.INDEX:
                if not args[0].shape or args[1].shape:
                    raise _MisfitError("an index must be a scalar" if args[1].shape else "too many indices")
                return args[0].shape[1:], args[0].kind
            case Op.TRANSPOSE:
                return self.matrix(args[0])[::-1], args[0].kind
            case Op.MATMUL:
                return self.product(args[0].shape, args[1].shape), _kind_of(args)
            case Op.PERMUTATION:
                return (self.length(args[0]),), Kind.INTEGER
            case Op.DET:
                self.square(args[0])
                return (), Kind.REAL
            case Op.INV | Op.EXPM | Op.SQRTM:
                return self.square(args[0]), Kind.REAL
            case Op.EIGENVALUES:
                return self.square(args[0])[:1], Kind.REAL
            case Op.PINV:
                return self.matrix(args[0])[::-1], Kind.REAL
            case Op.RANK:
                self.matrix(args[0])
                return (), Kind.INTEGER
            case Op.ENTRIES:
                return (self.length(args[0]), *self.even()), node.body.kind
            case Op.SUM | Op.MAX:
                return self.even(), node.body.kind
            case Op.PRODUCT:
                if len(self.even()) > 1:
                    self.square(node.body)
                return node.body.shape, node.body.kind
            case Op.RECURRENCE:
                self.agree(args[0].shape, self.even(), "the first entry of a recurrence and its step")
                return (dimension(make(Op.ADD, self.length(args[1]), ONE)), *args[0].shape), Kind.REAL
            case Op.EXPECTATION:
                return node.body.shape, Kind.REAL
            case Op.LIPSCHITZ | Op.GAIN | Op.LINEAR_MAPS:
                return (), Kind.INTEGER if node.op is Op.LINEAR_MAPS else Kind.REAL
            case Op.REGION_MAX:
                self.agree((), node.body.shape, "region_max takes a scalar, and the shapes")
                return (), Kind.REAL
            case Op.EQ:
                if Op.CONST not in (args[0].op, args[1].op):
                    self.common(args)
                return (), Kind.TRUTH
            case Op.LE | Op.LT:
                self.broadcast()
                return (), Kind.TRUTH
            case Op.NOT | Op.AND | Op.OR | Op.FORALL | Op.FORALL_REAL:
                return (), Kind.TRUTH
            case _:
                assert_never(node.op)

    def length(self, n: Node) -> Node:
        if n.shape or n.kind is not Kind.INTEGER or not n.static:
            raise SpecError(f"a dimension must be an integer built from sizes and indices, not {n!r}")
        normal = dimension(n)
        for factor in dict.fromkeys(factor for factors in polynomial(normal) for factor in factors):
            if factor.key == "whole":
                condition = make(Op.EQ, make(Op.FLOORDIV, factor.args[1], ONE), factor.args[1])
                self.requires.append(Requirement(condition, "a dimension is not a whole number"))
        if not nonnegative(normal):
            self.requires.append(Requirement(make(Op.LE, ZERO, normal), "a dimension is negative"))
        return normal

    def agree(self, left: Shape, right: Shape, what: str) -> None:
        if left != right:
            self.equal(left, right, f"{what} must agree in shape: {describe(left)} against {describe(right)}")

    def equal(self, left: Shape, right: Shape, reason: str) -> None:
        if len(left) != len(right):
            raise _MisfitError(reason)
        for a, b in zip(left, right, strict=True):
            if a is not b:
                self.requires.append(Requirement(make(Op.EQ, a, b), reason))

    def common(self, values: Sequence[Node]) -> Shape:
        for value in values[1:]:
            self.agree(values[0].shape, value.shape, f"the operands of {self.word}")
        return values[0].shape

    def broadcast(self) -> Shape:
        left, right = self.node.args
        return self.common([left, right]) if left.shape and right.shape else left.shape or right.shape

    def matrix(self, value: Node) -> Shape:
        if len(value.shape) != 2:
            raise _MisfitError(f"{self.word} needs a matrix, and gets {describe(value.shape)}")
        return value.shape

    def square(self, value: Node) -> Shape:
        rows, columns = self.matrix(value)
        if rows is not columns:
            self.equal((rows,), (columns,), f"{self.word} needs a square matrix, and gets {describe(value.shape)}")
        return rows, rows

    def product(self, left: Shape, right: Shape) -> Shape:
        if not (0 < len(left) <= 2 and 0 < len(right) <= 2):
            raise _MisfitError(f"@ multiplies vectors and matrices, not {describe(left)} and {describe(right)}")
        if left[-1] is not right[0]:
            self.equal(left[-1:], right[:1], f"@ cannot multiply {describe(left)} by {describe(right)}")
        return left[:-1] + right[1:]

    def even(self) -> Shape:
        """The shape of a binder's body, which must not change with the index."""
        shape = self.node.body.shape
        if any(variable.data.level in n.loose for n in shape for variable in self.node.bound):
            raise _MisfitError(f"the terms of {self.word} change shape with the index: {describe(shape)}")
        return shape


def _kind_of(values: Iterable[Node]) -> Kind:
    return Kind.INTEGER if all(value.kind is Kind.INTEGER for value in values) else Kind.REAL


@functools.lru_cache(maxsize=4096)
def nonnegative(number: Node) -> bool:
    """Whether every entry is at least 0 on its face, wherever it has a value."""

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
        return node.op in (Op.PI, Op.EXP, Op.STEP, Op.RANK) or node.key == "abs"

    known: dict[Node, bool] = {}
    for node in walk([number], lambda node: () if evident(node) else parts(node)):
        combine = any if node.op is Op.MAXIMUM else all
        known[node] = evident(node) or (bool(parts(node)) and combine(known[part] for part in parts(node)))
    return known[number]


def _order(factor: Node) -> tuple[str, str, int]:
    if factor.op is Op.BOUND:
        return factor.op, "", abs(factor.data.level)
    return factor.op, factor.name if factor.op is Op.SIZE else factor.digest, 0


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
        total: Polynomial = {}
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


ZERO, ONE = const(0), const(1)
TRUE, FALSE = make(Op.AND), make(Op.OR)
