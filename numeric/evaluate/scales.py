"""How large the terms were that cancelled in a result, so that `a - b == 0` is judged as `a == b` is.

These are estimates and no bounds. A bound would compound along a chain of products, until everything looked equal.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

from lemmata.language.core.node import Node, Op
from lemmata.numeric.evaluate.backend import Array
from lemmata.numeric.evaluate.values import ROUNDING, TINY, Value

# Operations that pick, move or clip the entries of their first operand.
_KEEPING = frozenset({
    Op.NEG, Op.TRANSPOSE, "abs", "relu", "leaky_relu", "diag", "diagonal", "reshape", "slice", "pad", "flip", "hankel",
    "circulant",
})  # fmt: skip


def cancelled(node: Node, result: Value, operands: Sequence[Value]) -> Array | None:
    """The scale of a result, or None if that is its own size."""
    maximum = result.xp.maximum
    match node.key.partition(":")[0] or node.op:
        case Op.ADD | Op.SUB | Op.STACK | Op.MAXIMUM:
            return functools.reduce(maximum, [operand.scale for operand in operands])
        case "concat":
            return functools.reduce(maximum, [part.scale for part in operands[1:]])
        case Op.MUL | Op.DIV | "outer" | "kron" | "norm" | "norm_power":
            return _inherited(result, operands)
        case Op.POW if node.args[1].op is Op.CONST and node.args[1].data > 0:
            return _inherited(result, operands[:1])
        case Op.MATMUL | "conv":
            terms, doubt = math.prod(operand.size for operand in operands), _inherited(result, operands)
            return terms if doubt is None else maximum(terms, doubt)
        case Op.INDEX:
            return None if node.args[0].op is Op.VAR else operands[0].scale
        case "total" | "trace":
            return operands[0].scale
        case Op.LOG:
            return result.size + 1
        case other:
            return operands[0].cancelled if other in _KEEPING else None


def _inherited(result: Value, operands: Sequence[Value]) -> Array | None:
    """The scale of a result that is, relative to its size, as uncertain as the worst of its operands."""
    factors = [x.cancelled / (x.size + ROUNDING**2 * x.cancelled + TINY) for x in operands if x.cancelled is not None]
    return result.size * functools.reduce(result.xp.maximum, factors) if factors else None
