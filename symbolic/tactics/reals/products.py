"""Norms and inner products of combinations of a few vectors, as polynomials in those of the vectors themselves."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable

from lemmata.language.core.construct import ONE, const
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, bare, walk
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.library.matcher import operands

Combination = dict[Node, Expr]  # the coefficient of each vector


def factors(node: Node) -> tuple[Node, Node] | None:
    """The two vectors of an inner product. A norm has the same one twice, and so has its square."""
    if node.loose or node.shape:
        return None
    pair = None
    if node.key == "norm" or (node.key == "norm_power" and node.args[2] is const(2)):
        pair = node.args[1], node.args[1]
    elif node.op is Op.MATMUL:
        pair = node.args[0], node.args[1]
    elif node.key == "total" and (summand := bare(node.args[1])).op is Op.MUL:
        pair = summand.args[0], summand.args[1]
    elif node.key == "total" and summand.op is Op.POW and summand.args[1] is const(2):
        pair = summand.args[0], summand.args[0]
    return pair if pair and all(len(x.shape) == 1 for x in pair) else None


@functools.lru_cache(maxsize=1024)
def combination(vector: Node) -> Combination:
    node = bare(vector)
    op, args = node.op, node.args
    if op is Op.NEG:
        return {x: -c for x, c in combination(args[0]).items()}
    if op in (Op.ADD, Op.SUB) and all(arg.shape for arg in args):
        found = dict(combination(args[0]))
        for x, c in combination(args[1]).items():
            c = c if op is Op.ADD else -c
            found[x] = found[x] + c if x in found else c
        return found
    if op is Op.DIV and not args[1].shape:
        return {x: c / Expr(args[1]) for x, c in combination(args[0]).items()}
    if op is Op.MUL and not all(arg.shape for arg in args):
        scale, scaled = args[::-1] if args[0].shape else args
        return {x: Expr(scale) * c for x, c in combination(scaled).items()}
    return {node: Expr(ONE)}


def products_in(roots: Iterable[Node]) -> list[Node]:
    """The norms and inner products, with those in the coefficients of their vectors."""

    def inside(node: Node) -> list[Node]:
        if pair := factors(node):
            return [c.node for vector in pair for c in combination(vector).values()]
        defined = node.key.startswith("user:") or node.key == "norm_power"
        return [] if node.shape else [*(node.args[:1] if defined else operands(node))]

    return [node for node in walk(roots, inside) if factors(node)]


def vectors_in(products: Iterable[Node]) -> list[Node]:
    return [*dict.fromkeys(x for each in products for vector in factors(each) or () for x in combination(vector))]


def inner(x: Node, y: Node) -> Expr:
    """One spelling for each entry of the Gram matrix."""
    first, second = sorted((x, y), key=repr)
    return norm(Expr(x)) ** 2 if x is y else Expr(first) @ Expr(second)


def expansion(left: Node, right: Node) -> Expr:
    pairs = itertools.product(combination(left).items(), combination(right).items())
    first, *others = (a * (b * inner(x, y)) for (x, a), (y, b) in pairs)
    return sum(others, first)
