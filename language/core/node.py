"""The expression graph that every engine interprets.

Nodes are immutable and shared: equal expressions are the same object, so `is` compares them and dicts key on
them. Build them with `construct.make`. Users never see a node, only the `Expr` and `Prop` that wrap it.
"""

from __future__ import annotations

import functools
import hashlib
import struct
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple

from lemmata.language.core.digits import long_repr


class _NamesAsAttributes(type):
    """Lets the modules that the records import name a primitive before it is declared."""

    def __getattr__(cls, name: str) -> Op:
        if not name.isupper():
            raise AttributeError(name)
        setattr(cls, name, Op(name.lower()))
        return Op(name.lower())


class Op(str, metaclass=_NamesAsAttributes):
    """The name of a primitive, whose record is in `language/operators/`. `Op.ADD` is `Op("add")`, and is one object."""

    _by_name: ClassVar[dict[str, Op]] = {}
    entrywise = False  # its record sets this

    def __new__(cls, name: str) -> Op:
        return cls._by_name.setdefault(str(name), super().__new__(cls, name))

    def __reduce__(self) -> tuple[Any, ...]:
        return Op, (str(self),)


def end_early_names() -> None:
    """From now on, only a declared primitive has a name. That also makes `Op.ADD` five times as fast to look up."""
    del _NamesAsAttributes.__getattr__


COMPARISONS = frozenset({Op.EQ, Op.LE, Op.LT})
OVER_REGIONS = frozenset({Op.LIPSCHITZ, Op.GAIN, Op.LINEAR_MAPS, Op.REGION_MAX})
LIMITS = frozenset({Op.LIMIT, Op.LIMIT_REAL})
IMPROPER = LIMITS | {Op.INTEGRAL}  # each has a value only where it converges
MULTIPLYING = frozenset({Op.MUL, Op.DIV, Op.POW, Op.MATMUL, Op.PRODUCT, Op.DET, Op.INV, Op.PINV})
_WITH_NUMBERS = frozenset({Op.CONST, Op.TABLE, Op.SIZE})
COMPLEX = (
    "complex:"  # begins the key of a defined operation on complex terms, so that no rule takes it for the real one
)
# The records fill in these two. A binder's arguments end with its bound variables and then its body.
BINDS: dict[Op, int] = {}  # how many variables each binder binds
OVER_A_RANGE: set[Op] = set()  # the binders whose first two arguments are the first and last value of an index
# "text" and "latex", which `language/printing/` supplies.
PRINTERS: dict[str, Callable[[Node], str]] = {}


class Kind(Enum):
    """The sort of a term: what it stands for. A number of either sort may be an array."""

    REAL = auto()
    INTEGER = auto()
    TRUTH = auto()
    LAW = auto()
    FUNCTION = auto()  # or a convex set. Its shape is that of its argument
    COMPLEX = auto()  # only shown, as an operand of a defined operation whose definition is real

    @property
    def is_number(self) -> bool:
        return self is Kind.REAL or self is Kind.INTEGER


class SizeInfo(NamedTuple):
    name: str
    min: int | None  # None for a signed integer, and for one that a proof introduces
    max: int | None


class LawInfo(NamedTuple):
    name: str
    family: str  # one of those in `laws.py`, or "copies"


class FunctionInfo(NamedTuple):
    name: str
    is_set: bool
    counted: int  # 1 for a family, and else 0
    axes: int  # of its argument


class BoundInfo(NamedTuple):
    level: int  # above every level bound inside its binder; negative while the body is being built
    integer: bool
    name: str  # for display; empty for an index


class Name(NamedTuple):
    key: str  # which defined operation this is; empty for a name that is only displayed
    latex: str = ""
    total: bool = False  # it has a value wherever its operands have one and their shapes fit
    about: str = ""  # JSON that helps a search or a report, and never bears on the value


class Table(NamedTuple):
    """A constant array in row-major order: exact rationals, or little-endian doubles taken at face value."""

    shape: tuple[int, ...]
    entries: tuple[int | Fraction, ...] | bytes

    def rationals(self) -> tuple[int | Fraction, ...]:
        if isinstance(self.entries, bytes):
            return tuple(Fraction(x) for (x,) in struct.iter_unpack("<d", self.entries))
        return self.entries


class Requirement(NamedTuple):
    """A condition on sizes under which one operation's shapes fit."""

    condition: Node
    reason: str


class Node:
    """One operation, with what can be told about it without evaluating it."""

    __slots__ = ("__weakref__", "_digest", "args", "data", "doubtful", "height", "key", "kind", "loose", "op",
                 "products", "requires", "scope", "shape", "site", "static")  # fmt: skip

    op: Op
    args: tuple[Node, ...]
    data: Any
    key: str  # the defined operation that this node is, or an empty string
    shape: tuple[Node, ...]  # each in the normal form of `construct.dimension`
    kind: Kind
    static: bool  # it depends on sizes and indices alone
    loose: frozenset[int]  # the levels of the bound variables that it uses and does not bind
    scope: int  # the innermost of those, or 0
    height: int  # the highest level that it binds
    products: int  # the most of `MULTIPLYING` on a path down from it. Each may double the length of an exact number
    requires: tuple[Requirement, ...]  # those that the shapes do not meet on their face
    doubtful: bool  # its shapes may not fit: it, or a node under it, has such a requirement
    site: str  # where it was last written, kept only if its shapes may not fit
    _digest: str

    @property
    def body(self) -> Node:
        return self.args[-1]

    @property
    def bound(self) -> tuple[Node, ...]:
        return self.args[-1 - BINDS[self.op] : -1]

    @property
    def unbound(self) -> tuple[Node, ...]:
        """The arguments but for a binder's variables and body."""
        return self.args[: -1 - BINDS[self.op]] if self.op in BINDS else self.args

    @property
    def operands(self) -> list[Node]:
        """The numbers and functions that a defined operation is applied to, or that a NEEDS node needs."""
        needed = () if self.key.startswith(COMPLEX) else self.args[1:]
        return [arg for arg in needed if arg.kind.is_number or arg.kind is Kind.FUNCTION]

    @property
    def name(self) -> str:
        """The name of a size, a variable, a law or a function."""
        return str(self.data if self.op is Op.VAR else self.data.name)

    @property
    def digest(self) -> str:
        """A hash of the expression, the same in every process."""
        if not self._digest:
            for node in walk([self], lambda n: [a for a in n.args if not a._digest]):
                data = long_repr(node.data) if node.op in _WITH_NUMBERS else repr(node.data)
                content = f"{node.op}({','.join([a._digest for a in node.args])}){data}"
                node._digest = hashlib.blake2b(content.encode(), digest_size=16).hexdigest()
        return self._digest

    def __repr__(self) -> str:
        return PRINTERS["text"](self)


def walk(roots: Iterable[Node], children: Callable[[Node], Iterable[Node]] | None = None) -> Iterator[Node]:
    """Each node under the roots once, children first, without recursion."""
    seen: set[Node] = set()
    stack: list[tuple[Node, Iterator[Node]]] = []  # each with the siblings that follow it
    pending = iter(roots)
    while True:
        for node in pending:
            if node not in seen:
                seen.add(node)
                if below := node.args if children is None else children(node):
                    stack.append((node, pending))
                    pending = iter(below)
                    break
                yield node
        else:
            if not stack:
                return
            node, pending = stack.pop()
            yield node


@functools.lru_cache(maxsize=1024)
def count_nodes(root: Node) -> int:
    return sum(1 for _ in walk([root]))


@functools.lru_cache(maxsize=1024)
def has_limits(root: Node) -> bool:
    """Whether a limit, a series or an integral stands in it."""
    return any(node.op in IMPROPER for node in walk([root]))


def unwrap(node: Node) -> Node:
    """The primitive under any names."""
    while node.op is Op.NAMED:
        node = node.args[0]
    return node


def bare(node: Node) -> Node:
    """The node under any names that are only displayed."""
    while node.op is Op.NAMED and not node.key:
        node = node.args[0]
    return node


def is_unknown_function(node: Node) -> bool:
    return node.op is Op.FUNCTION or node.op is Op.MEMBER


def peel(node: Node) -> tuple[Node, list[Node]]:
    """The array and the indices of `array[i, j, ...]`. Anything else is its own array, with no index."""
    at: list[Node] = []
    while node.op is Op.INDEX:
        node, at = node.args[0], [node.args[1], *at]
    return node, at


def conjuncts(proposition: Node) -> list[Node]:
    """The parts of a conjunction, however nested. A defined proposition such as `psd` stays whole."""

    def parts(node: Node) -> tuple[Node, ...]:
        if node.op is Op.NAMED and not node.key:
            return node.args[:1]
        return node.args if node.op is Op.AND else ()

    if not parts(proposition):
        return [] if proposition.op is Op.AND else [proposition]
    return [node for node in walk([proposition], parts) if node.op is not Op.AND and not parts(node)]


def dependents(roots: Iterable[Node], leaves: Iterable[Node]) -> set[Node]:
    """The leaves, and the nodes under the roots that are built on any of them."""
    found = set(leaves)
    for node in walk(roots):
        if not found.isdisjoint(node.args):
            found.add(node)
    return found


def may_depend(root: Node, leaves: Iterable[Node]) -> set[Node]:
    """As `dependents`, counting the previous entry of each recurrence, which may carry a leaf along."""
    return dependents([root], [*leaves, *(node.bound[0] for node in walk([root]) if node.op is Op.RECURRENCE)])
