"""What the records use to infer a node's shape. A condition that the sizes must meet is added to its `requires`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lemmata.language.core.construct import ONE, ZERO, describe, dimension, make, nonnegative, polynomial
from lemmata.language.core.errors import MisfitError, SpecError
from lemmata.language.core.node import Kind, Node, Op, Requirement
from lemmata.language.core.operator import Shape

_WORDS = {
    Op.ADD: "+", Op.SUB: "-", Op.MUL: "*", Op.DIV: "/", Op.POW: "**", Op.FLOORDIV: "//", Op.MOD: "%",
    Op.EQ: "==", Op.LE: "an inequality", Op.LT: "an inequality", Op.STACK: "a list",
}  # fmt: skip


def require(node: Node, condition: Node, reason: str) -> None:
    node.requires += (Requirement(condition, reason),)


def scalar(node: Node) -> Shape:
    return ()


def like_first(node: Node) -> Shape:
    return node.args[0].shape


def sort_of_first(node: Node) -> Kind:
    return node.args[0].kind


def joint_sort(node: Node) -> Kind:
    """Integer, unless an argument is real."""
    return Kind.REAL if Kind.REAL in [arg.kind for arg in node.args] else Kind.INTEGER


def lengths(node: Node, integers: Iterable[Node]) -> Shape:
    """The integers as dimensions, in normal form. Each must be whole, and not negative."""
    shape = []
    for n in integers:
        if n.shape or n.kind is not Kind.INTEGER or not n.static:
            raise SpecError(f"a dimension must be an integer built from sizes and indices, not {n!r}")
        shape.append(normal := dimension(n))
        for factor in dict.fromkeys(factor for factors in polynomial(normal) for factor in factors):
            if factor.key == "whole":
                whole = make(Op.EQ, make(Op.FLOORDIV, factor.args[1], ONE), factor.args[1])
                require(node, whole, "a dimension is not a whole number")
        if not nonnegative(normal):
            require(node, make(Op.LE, ZERO, normal), "a dimension is negative")
    return tuple(shape)


def equal(node: Node, left: Shape, right: Shape, reason: str) -> None:
    if len(left) != len(right):
        raise MisfitError(reason)
    for a, b in zip(left, right, strict=True):
        if a is not b:
            require(node, make(Op.EQ, a, b), reason)


def agree(node: Node, left: Shape, right: Shape, what: str) -> Shape:
    if left != right:
        equal(node, left, right, f"{what} must agree in shape: {describe(left)} against {describe(right)}")
    return left


def common(node: Node, values: Sequence[Node]) -> Shape:
    for value in values[1:]:
        agree(node, values[0].shape, value.shape, f"the operands of {_WORDS.get(node.op, node.op)}")
    return values[0].shape


def broadcast(node: Node) -> Shape:
    arrays = [arg for arg in node.args if arg.shape]
    return common(node, arrays) if arrays else ()


def matrix(node: Node) -> Shape:
    """The shape of the last argument, which must be a matrix."""
    if len(node.body.shape) != 2:
        raise MisfitError(f"{node.op} needs a matrix, and gets {describe(node.body.shape)}")
    return node.body.shape


def square(node: Node) -> Shape:
    rows, columns = matrix(node)
    if rows is not columns:
        equal(node, (rows,), (columns,), f"{node.op} needs a square matrix, and gets {describe(node.body.shape)}")
    return rows, rows
