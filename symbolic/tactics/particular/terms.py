"""How a term depends on one variable: as a polynomial of low degree, or through one scalar."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import NamedTuple

from lemmata.language.chain_rule import zeros_like
from lemmata.language.core.binding import bind, fresh_index, opened, rebuild, substitute
from lemmata.language.core.construct import ONE, ZERO, const, make
from lemmata.language.core.expr import Expr, Like, expr
from lemmata.language.core.node import COMPARISONS, Node, Op, bare, peel, walk
from lemmata.language.vocabulary.arrays import ones, total
from lemmata.language.vocabulary.folds import entries
from lemmata.language.vocabulary.matrices import norm
from lemmata.symbolic.kernel.algebra.unfold import WRAPPERS, primitive, unfolded
from lemmata.symbolic.tactics.convexity.classes import summands
from lemmata.symbolic.tactics.hints import from_zero

NORMS = ("norm", "max_norm", "sigma_max")
_ON_SCALARS = (*COMPARISONS, Op.CASES, Op.NOT, Op.AND, Op.OR)


def put(term: Expr, variable: Expr, point: Expr) -> Expr:
    return Expr(substitute(term.node, {variable.node: point.node}))


def mentions(term: Node, variable: Node) -> bool:
    return variable in walk([term])


def plus(a: Expr, b: Expr) -> Expr:
    return b if a.node is ZERO else a if b.node is ZERO else a + b


def times(a: Like, b: Expr) -> Expr:
    a = expr(a)
    return expr(0) if ZERO in (a.node, b.node) else b if a.node is ONE else a if b.node is ONE else a * b


def over(binder: Node, i: Node, term: Expr) -> Expr:
    """The sum, or the maximum, of a term in i over the binder's range."""
    j = fresh_index()
    return term if term.node is ZERO else Expr(bind(binder.op, binder.unbound, [j], substitute(term.node, {i: j})))


def stacked(length: Node, i: Node, term: Expr) -> Expr:
    array, at = term.node.args if term.node.op is Op.INDEX else (ZERO, ZERO)
    if at is i and array.shape == (length,) and not mentions(array, i):
        return Expr(array)
    return entries(Expr(length), lambda j: put(term, Expr(i), j))


class Leading(NamedTuple):
    """A polynomial's degree as it is written, and its terms of that degree."""

    degree: int
    part: Expr


@functools.lru_cache(maxsize=1024)
def leading(term: Node, x: Node) -> Leading | None:
    """None unless the term is written as a polynomial in x of degree at most 2."""
    if term is x or not mentions(term, x):
        return Leading(int(term is x), Expr(term))
    op, args = term.op, term.args
    if op in (Op.SUM, Op.ENTRIES):
        variables, body = opened(term)
        found = leading(body, x)
        return found and Leading(found.degree, Expr(bind(op, term.unbound, variables, found.part.node)))
    if term.key == "total" or (term.key == "norm_power" and args[2] is const(2)):
        found, power = leading(args[1], x), 1 if term.key == "total" else 2
        whole = found and Leading(found.degree * power, total(found.part) if power == 1 else norm(found.part) ** 2)
        return whole if whole and whole.degree <= 2 else None
    if op is Op.MATMUL and len(term.shape) == 1 and "diag" in (args[0].key, args[1].key):
        return leading(make(Op.MUL, *(arg.args[1] if arg.key == "diag" else arg for arg in args)), x)
    if op in WRAPPERS:
        return leading(args[0], x)
    added = op in (Op.ADD, Op.SUB, Op.NEG, Op.STACK, Op.TRANSPOSE, Op.INDEX, Op.CASES)
    if not added and op not in (Op.MUL, Op.MATMUL, Op.DIV, Op.POW):
        return None
    parts = [found for arg in args if (found := leading(arg, x))]
    degrees = [found.degree for found in parts]
    if len(parts) < len(args) or (op in (Op.DIV, Op.POW) and degrees[1]):
        return None
    if op is Op.POW and args[1] not in (ONE, const(2)):
        return None
    degree = max(degrees) if added else degrees[0] * args[1].data if op is Op.POW else sum(degrees)
    if op in (Op.ADD, Op.SUB) and degrees[0] != degrees[1]:
        part = parts[0].part if degrees[0] == degree else parts[1].part if op is Op.ADD else -parts[1].part
        return Leading(degree, part if part.ndim or not term.shape else part * ones(*Expr(term).shape))
    lower = [op in (Op.STACK, Op.CASES) and k < degree and a.kind.is_number for k, a in zip(degrees, args, strict=True)]
    kept = (zeros_like(found.part.node) if low else found.part for found, low in zip(parts, lower, strict=True))
    return Leading(degree, Expr(make(op, *(part.node for part in kept)))) if degree <= 2 else None


def linear_part(term: Expr, x: Expr) -> Expr | None:
    """None unless the term is affine in x, and not constant."""
    found = leading(term.node, x.node)
    return found.part if found and found.degree == 1 else None


def scaled(term: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """A scalar that does not depend on x, and what it multiplies."""
    node = term.node
    if node.op is Op.NEG:
        return expr(-1), Expr(node.args[0])
    pairs = [node.args, node.args[::-1]] if node.op is Op.MUL else [node.args[::-1]] if node.op is Op.DIV else []
    for factor, rest in pairs:
        if not factor.shape and not mentions(factor, x.node):
            return Expr(factor) if node.op is Op.MUL else 1 / Expr(factor), Expr(rest)
    return None


def squared(node: Node) -> Node | None:
    """The array whose squared norm this is."""
    if node.key == "norm_power" and node.args[2] is const(2):
        return node.args[1]
    return node.args[0] if node.op is Op.MATMUL and not node.shape and node.args[0] is node.args[1] else None


def in_scalars(term: Expr, x: Expr) -> Expr:
    """The same scalar, with names and indices taken inside as far as a sum, a product of arrays, a norm or a call."""

    @functools.cache
    def spell(node: Node) -> Node:
        node = bare(node)
        if node.key in NORMS or not mentions(node, x.node):
            return node
        if (array := squared(node)) and not leading(array, x.node):
            return spell(unfolded(node))
        if node.key == "norm_power" or squared(node):
            power = node.args[2] if node.key else const(2)
            return make(Op.POW, norm(Expr(squared(node) or node.args[1])).node, power)
        if (peel(node)[0].op is not Op.MATMUL or not leading(node, x.node)) and (inner := unfolded(node)) is not node:
            return spell(inner)
        on_scalars = (node.op.entrywise or node.op in _ON_SCALARS) and not any(arg.shape for arg in node.args)
        return rebuild(node, [*map(spell, node.args)]) if on_scalars else node

    return Expr(spell(term.node))


def compositions(term: Expr, x: Expr, s: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each way to write a term as an entrywise formula in s, at an inner term. The largest affine one is first."""

    def parts(node: Node) -> tuple[Node, ...]:
        entrywise = node.op.entrywise or node.op in _ON_SCALARS
        return node.args if entrywise else node.args[:1] if node.op is Op.NAMED and node.shape else ()

    inside = [node for node in walk([term.node], parts) if node.kind.is_number and mentions(node, x.node)][:-1]
    pairs = [(put(term, Expr(node), s), Expr(node)) for node in inside if node.shape == term.node.shape]
    pairs = [
        (outer, inner) for outer, inner in pairs if not mentions(outer.node, x.node) and linear_part(outer, s) is None
    ]
    affine = [pair for pair in pairs if linear_part(pair[1], x) is not None]
    yield from [*affine[-1:], *pairs[len(affine) :]]


def exponents_of(term: Expr) -> Expr | None:
    """The vector v, if a term `in_scalars` is log Σ exp(v)."""
    if term.node.op is not Op.LOG:
        return None
    [inside] = term.node.args
    if inside.op is Op.SUM:
        length, i, summand = from_zero(inside)
        power = primitive(summand)
        return stacked(length, i, Expr(power.args[0])) if power.op is Op.EXP else None
    parts = summands(inside)
    exponents = [Expr(ZERO if part is ONE else part.args[0]) for part in parts if part is ONE or part.op is Op.EXP]
    return expr(exponents) if len(exponents) == len(parts) and len({*parts} - {ONE}) > 1 else None
