"""What a table says about an operation on values: how to compute it, its rounding error, and its cost.

A scale says how large the terms were that cancelled in a result, so that `a - b == 0` is judged as `a == b` is. Scales
are estimates. A bound would compound along a chain of products, until everything looked equal.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lemmata.language.core.node import Node, Op
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.values import ROUNDING, TINY, Shape, Value


def per_entry(node: Node, shape: Shape, operands: Sequence[Value]) -> tuple[Shape, int]:
    return shape, 1


def per_entry_read(node: Node, shape: Shape, operands: Sequence[Value]) -> tuple[Shape, int]:
    return max([shape, *(operand.shape for operand in operands)], key=math.prod), 1


def factorisation(node: Node, shape: Shape, operands: Sequence[Value]) -> tuple[Shape, int]:
    return operands[0].shape, 1 + 8 * min(operands[0].shape)


def inner_products(node: Node, shape: Shape, operands: Sequence[Value]) -> tuple[Shape, int]:
    *made, inner = sorted(operands[1].shape) if operands[2:] else [*shape, operands[0].shape[-1]]
    return tuple(made), 1 + inner // 8


class Rule(NamedTuple):
    """An operation that has a value only where all its operands have one."""

    compute: Callable[..., Value | None]  # from the node, its shape and the operands' values
    scale: Callable[..., Array] | None = None  # from the node, the result and the operands; None for the result's size
    # The shape of the largest array, and the flops for each of its entries. None if an operand is only handed on.
    cost: Callable[..., tuple[Shape, int]] | None = per_entry
    # An operand's overflow shows in each entry that it bears on. It does not in 1/inf or relu(-inf), so unless this is
    # set, the operands are checked first.
    shows_overflow: bool = False


def entrywise(
    function: Callable[..., Array], *, undefined: Callable[[Array], Array] | None = None, **rest: Array
) -> Rule:
    """The rule for `function(xp, *arrays)`, which has no value where its first array is `undefined`."""

    def compute(node: Node, shape: Shape, x: Value, *others: Value) -> Value:
        rank = len(shape)
        data = function(x.xp, x.widened(rank), *[other.widened(rank) for other in others])
        return x.like(data, rank, x.flag(undefined(x.data)) if undefined else None)

    return Rule(compute, **rest)


def kept(node: Node, result: Value, x: Value, *_: Value) -> Array:
    """The scale of a result whose entries are those of `x`, moved or clipped."""
    return x.cancelled


def summed(node: Node, result: Value, *terms: Value) -> Array:
    """The scale of a sum is that of its largest term."""
    return functools.reduce(result.xp.maximum, [term.scale for term in terms])


def picked(node: Node, result: Value, array: Value, *_: Value) -> Array:
    """The scale of one entry is that of its array, unless the array was given and not computed."""
    return None if node.args[0].op is Op.VAR else array.scale


def absolute(node: Node, result: Value, x: Value) -> Array:
    """The scale of a function whose slope is at most 1, and which may be 0 where `x` is not."""
    return result.size + x.scale


def relative(node: Node, result: Value, *factors: Value) -> Array:
    """The scale of a result that is, relative to its size, as uncertain as the worst of its operands."""
    ratios = [x.cancelled / (x.size + ROUNDING**2 * x.cancelled + TINY) for x in factors if x.cancelled is not None]
    return result.size * functools.reduce(result.xp.maximum, ratios) if ratios else None


def of_power(node: Node, result: Value, base: Value, exponent: Value) -> Array:
    return relative(node, result, base) if node.args[1].op is Op.CONST and node.args[1].data > 0 else None


def of_products(node: Node, result: Value, *factors: Value) -> Array:
    """The scale of a sum of products."""
    terms, inherited = math.prod(factor.size for factor in factors), relative(node, result, *factors)
    return terms if inherited is None else result.xp.maximum(terms, inherited)
