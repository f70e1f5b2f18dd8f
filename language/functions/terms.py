"""`Function` and `ConvexSet`: the objects that a spec works with."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeVar

from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError, checked_name
from lemmata.language.core.expr import DEFINED, Expr, Like, Prop, Term, name_as, value, whole
from lemmata.language.core.node import FunctionInfo, Kind, Node, Op
from lemmata.language.core.operator import Shape
from lemmata.language.functions.application import abstraction, called, member, output_shape, point
from lemmata.language.vocabulary.arrays import ones
from lemmata.language.vocabulary.logic import over_variable

T = TypeVar("T", bound=Term)

# The particular sets by key: the proposition that x is in one, given x and the set's operands.
MEMBERSHIP: dict[str, Callable[..., Prop]] = {}


def _lengths(*lengths: Like | None) -> list[Node]:
    return [whole(value(n)) for n in lengths if n is not None]


class Mapping(Term):
    """A term that stands for no number."""

    __slots__ = ()

    @classmethod
    def of(cls, node: Node) -> Self:
        made = cls.__new__(cls)
        made.node = node
        return made

    def __eq__(self, other: object) -> NoReturn:
        raise SpecError("functions and sets are not compared with ==; write lm.forall(x, f(x) == g(x))")

    __hash__ = Term.__hash__


def _pointwise(combine: Callable[[Any, Any], Expr], *, reflected: bool = False) -> Callable[[Function, Any], Function]:
    def method(self: Function, other: Function | Like) -> Function:
        def body(x: Expr) -> Expr:
            operands = [self(x), other(x) if isinstance(other, Function) else other]
            return combine(*operands[:: -1 if reflected else 1])

        return Function.of(abstraction(self.node.shape, body))

    return method


class Function(Mapping):
    """Any function from ℝⁿ, or from ℝ without `n`, to ℝ, or to ℝ^out. With `count`, a family: `fs[i]` is a function."""

    __slots__ = ()

    def __init__(self, name: str, n: Like | None = None, out: Like | None = None, count: Like | None = None) -> None:
        info = FunctionInfo(checked_name(name), False, int(count is not None), int(n is not None))
        self.node = make(Op.FUNCTION, *_lengths(count, n, out), data=info)

    def __call__(self, x: Like, *more: Like) -> Expr:
        if more:
            raise SpecError("a function takes one argument; join several with lm.concat")
        return Expr(called(single(self), point(x, self.node.shape).node))

    @property
    def grad(self) -> Function:
        """The gradient, or the Jacobian if the values are vectors. It has a value where the function has one."""
        return _Derivative(single(self), 1)

    @property
    def hessian(self) -> Function:
        return _Derivative(single(self), 2)

    def __getitem__(self, i: Like) -> Function:
        if not is_family(self.node):
            raise SpecError(f"{self!r} is one function; for a family, write lm.Function(name, n, count=m)")
        return Function.of(member(self.node, whole(value(i))))

    __add__, __radd__ = _pointwise(operator.add), _pointwise(operator.add, reflected=True)
    __sub__, __rsub__ = _pointwise(operator.sub), _pointwise(operator.sub, reflected=True)
    __mul__, __rmul__ = _pointwise(operator.mul), _pointwise(operator.mul, reflected=True)
    __truediv__ = _pointwise(operator.truediv)

    def __neg__(self) -> Function:
        return Function.of(abstraction(self.node.shape, lambda x: -self(x)))


class _Derivative(Function):
    """A function in its own right, so that `monotone(f.grad)` can be said."""

    __slots__ = ("order", "source")

    def __init__(self, source: Node, order: int) -> None:
        self.source, self.order = source, order

    @property
    def node(self) -> Node:  # type: ignore[override]
        return abstraction(self.source.shape, self)

    def __call__(self, x: Like, *more: Like) -> Expr:
        return (
            super().__call__(x, *more)
            if more
            else Expr(called(self.source, point(x, self.source.shape).node, order=self.order))
        )


def function(variable: Expr, expression: Like) -> Function:
    """The particular function that takes the variable to the expression."""
    if not isinstance(variable, Expr) or variable.node.op not in (Op.VAR, Op.MISFIT):
        raise SpecError(f"function takes a real variable and then an expression in it, and {variable!r} is not one")
    return Function.of(over_variable(Op.LAMBDA, variable, value(expression)))


def is_family(node: Node) -> bool:
    return node.op is Op.FUNCTION and bool(node.data.counted)


def single(f: object) -> Node:
    """The node of one function."""
    if not isinstance(f, Function):
        raise SpecError(f'expected a function, such as lm.Function("f", n) or lm.function(x, x @ x), and got {f!r}')
    if is_family(node := f.node):
        raise SpecError(f"{f!r} is a family; write {f!r}[i], as in lm.forall(0, m - 1, lambda i: lm.convex({f!r}[i]))")
    return node


class ConvexSet(Mapping):
    """Any closed convex set in ℝⁿ, or in ℝ without `n`, that is not empty."""

    __slots__ = ()

    def __init__(self, name: str, n: Like | None = None) -> None:
        # As a term, a set is its projection.
        self.node = make(
            Op.FUNCTION, *_lengths(n, n), data=FunctionInfo(checked_name(name), True, 0, int(n is not None))
        )

    def contains(self, x: Like) -> Prop:
        return Prop(containing(self.for_shape(value(x).shape).node, point(x, self.node.shape).node))

    def for_shape(self, shape: Shape) -> ConvexSet:
        """The set for points of this shape: an interval stands for a cube, and any other set for itself."""
        if self.node.key != "box" or self.node.shape or not shape:
            return self
        _, low, high = map(Expr, self.node.args)
        return DEFINED["box"](low * ones(*map(Expr, shape)), high)  # type: ignore[no-any-return]

    def __contains__(self, item: object) -> NoReturn:
        raise SpecError("`in` cannot be used on a set; write C.contains(x)")


def is_set(node: Node) -> bool:
    return node.key in MEMBERSHIP or (node.op is Op.FUNCTION and node.data.is_set)


def containing(convex_set: Node, x: Node) -> Node:
    proposition = make(Op.CONTAINS, convex_set, x)
    if proposition.op is Op.MISFIT or convex_set.key not in MEMBERSHIP:
        return proposition
    for condition, reason in proposition.requires:
        x = make(Op.FIT, x, condition, data=reason)
    return MEMBERSHIP[convex_set.key](Expr(x), *map(Expr, convex_set.args[1:])).node


def one_set(convex_set: object, shape: Shape = ()) -> Node:
    if not isinstance(convex_set, ConvexSet):
        raise SpecError(f'expected a set, such as lm.ConvexSet("C", n) or lm.ball(n, 1), and got {convex_set!r}')
    return convex_set.for_shape(shape).node


def as_term(node: Node) -> Term:
    """A node as a spec holds it."""
    if node.kind is Kind.FUNCTION:
        return (ConvexSet if is_set(node) else Function).of(node)
    return Prop(node) if node.kind is Kind.TRUTH else Expr(node)


def redefined(named: Node) -> Node:
    """A defined operation, built again from its operands. One that the library lacks gives way to its definition."""
    define = DEFINED.get(named.key)
    genuine: Node = define(*map(as_term, named.args[1:])).node if define else named.args[0]
    return genuine


def defined_on(*roles: Callable[[Any], Node], total: bool = True) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """As `operation`, where some operands are functions or sets. Each role reads one operand."""

    def decorate(define: Callable[..., T]) -> Callable[..., T]:
        key = define.__name__.lstrip("_")

        @functools.lru_cache(maxsize=512)
        def build(*nodes: Node) -> Node:
            misfits = (node for node in nodes if node.op is Op.MISFIT)
            return next(misfits, None) or name_as(key, define(*map(as_term, nodes)).node, *nodes, total=total)

        def apply(*operands: Any) -> T:
            node = build(*[role(operand) for role, operand in zip(roles, operands, strict=True)])
            wrap: Any = Prop if define.__annotations__["return"] == "Prop" else Expr
            return wrap(node)  # type: ignore[no-any-return]

        DEFINED[key] = apply
        return apply

    return decorate


def real_valued(f: object) -> Node:
    if (node := single(f)).op is not Op.MISFIT and output_shape(node):
        raise SpecError(f"expected a function whose values are numbers, and those of {f!r} are arrays")
    return node
