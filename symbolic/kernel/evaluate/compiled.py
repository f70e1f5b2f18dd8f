"""Compiles the scalar arithmetic in a binder's body, which is evaluated over and over, to nested Python functions.

Each takes a short way where its operands are plain numbers, and else asks the interpreter. Both ways give the same
value, remember it alike, and count one step.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.language.core.construct import RING
from lemmata.language.core.node import Kind, Node, Op
from lemmata.symbolic.kernel.evaluate.interpreter import Interpreter, Value, ends_long_chain

Compiled = Callable[[Interpreter], Value]
DEEPEST = 12  # calls on Python's stack

ON_INTS: dict[Op, Callable[..., Any]] = RING | {
    Op.FLOORDIV: operator.floordiv, Op.MOD: operator.mod, Op.MAXIMUM: max,
    Op.EQ: operator.eq, Op.LE: operator.le, Op.LT: operator.lt,
}  # fmt: skip
_PLAIN = frozenset({int, fmpq})


@functools.lru_cache(maxsize=1 << 13)
def compiled(node: Node, depth: int = DEEPEST) -> Compiled:
    """What `interpreter.value(node)` gives."""
    scope = node.scope
    usable = depth and node.loose and not node.requires and node.kind is not Kind.COMPLEX and not ends_long_chain(node)
    short_way = _short_way(node, depth - 1) if usable else None

    def value(interpreter: Interpreter) -> Value:
        memo = interpreter.memos[scope]
        if node in memo:
            return memo[node]
        if short_way is None or (result := short_way(interpreter)) is None:
            return interpreter.value(node)
        interpreter.budget.spend(1)
        interpreter.memos[scope][node] = result
        return result

    return value


def _short_way(node: Node, depth: int) -> Compiled | None:
    """It gives None where it does not apply."""
    op, args = node.op, node.args
    if op is Op.CASES and len(args) == 3 and not node.shape:
        guard, chosen, otherwise = (compiled(arg, depth) for arg in args)

        def choice(interpreter: Interpreter) -> Value:
            truth = guard(interpreter)
            return (chosen if truth else otherwise)(interpreter) if type(truth) is bool else None

        return choice
    if len(args) != 2 or not (op is Op.INDEX or (op in ON_INTS and not args[0].shape and not args[1].shape)):
        return None
    left, right = (compiled(arg, depth) for arg in args)
    function, divides, in_ring = ON_INTS.get(op, operator.getitem), op in (Op.FLOORDIV, Op.MOD), op in RING

    def entry(interpreter: Interpreter) -> Value:
        array, i = left(interpreter), right(interpreter)
        return array[i] if type(array) is np.ndarray and type(i) is int and 0 <= i < len(array) else None

    def arithmetic(interpreter: Interpreter) -> Value:
        x, y = left(interpreter), right(interpreter)
        if type(x) is int and type(y) is int:
            return function(x, y) if y or not divides else None
        return function(x, y) if in_ring and type(x) in _PLAIN and type(y) in _PLAIN else None

    return entry if op is Op.INDEX else arithmetic
