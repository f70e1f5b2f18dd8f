"""Reads the expressions that a certificate brings along. Nothing in them is taken on trust."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from lemmata.language.conditions import to_fit, to_have_value
from lemmata.language.core import flat
from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import DEFINED, Expr, Prop
from lemmata.language.core.node import BINDS, OVER_A_RANGE, Kind, Node, Op, walk
from lemmata.language.statement import check_names
from lemmata.symbolic.kernel.goals import Goal, Rejected

_ARITY = {
    **dict.fromkeys([Op.CONST, Op.PI, Op.TABLE, Op.SIZE], 0),
    **dict.fromkeys([Op.NEG, Op.STEP, Op.EXP, Op.LOG, Op.TRANSPOSE, Op.DET, Op.INV, Op.PINV, Op.RANK, Op.NOT], 1),
    **dict.fromkeys([Op.EXPM, Op.SQRTM, Op.EIGENVALUES], 1),
    **dict.fromkeys([Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.POW, Op.FLOORDIV, Op.MOD, Op.MAXIMUM, Op.INDEX, Op.MATMUL], 2),
    **dict.fromkeys([Op.PERMUTATION, Op.FIT, Op.EQ, Op.LE, Op.LT, Op.FORALL_REAL], 2),
    **dict.fromkeys([Op.LIPSCHITZ, Op.GAIN, Op.LINEAR_MAPS, Op.REGION_MAX], 2),
    **dict.fromkeys([Op.ENTRIES, Op.EXPECTATION], 3),
    **dict.fromkeys(OVER_A_RANGE, 4),
    Op.RECURRENCE: 5,
}


def read(goal: Goal, written: Any) -> list[Node]:
    """Well-formed expressions without loose indices, from their flat form.

    Rules rely on what a name such as `eye` means, so each defined operation is built again from its operands.
    A name that is not known gives way to the definition that came with it.
    """
    known = dict.fromkeys(walk([*goal.facts, goal.claim]))
    try:
        roots = flat.load(written)
        done: dict[Node, Node] = {}
        for node in walk(roots, lambda node: () if node in known else node.args):
            done[node] = (
                node if node in known else _confirmed(make(node.op, *map(done.__getitem__, node.args), data=node.data))
            )
        check_names([*known, *done.values()])
    except (SpecError, AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError) as error:
        raise Rejected(f"an expression in the certificate is malformed: {error}") from None
    if any(root.loose for root in roots):
        raise Rejected("an expression in the certificate uses an index that nothing binds")
    return [done[root] for root in roots]


def proposition(goal: Goal, written: Any) -> Node:
    roots = read(goal, written)
    if len(roots) != 1 or roots[0].kind is not Kind.TRUTH:
        raise Rejected("expected one proposition")
    return roots[0]


def meaningful(*nodes: Node) -> list[Node]:
    """Conditions such that, if none is false, the expressions fit in shape and have values."""
    conditions = (c.proposition for collect in (to_fit, to_have_value) for node in nodes for c in collect(node))
    return list(dict.fromkeys(conditions))


def _confirmed(node: Node) -> Node:
    if not _well_formed(node):
        raise ValueError(f"{node.op} cannot take these arguments")
    if node.op is not Op.NAMED or ((not node.key or node.key.startswith("user:")) and not node.data.total):
        return node
    define = DEFINED.get(node.key)
    operands = [Prop(arg) if arg.kind is Kind.TRUTH else Expr(arg) for arg in node.args[1:]]
    genuine: Node = define(*operands).node if define else node.args[0]
    return genuine


def _well_formed(node: Node) -> bool:
    op, args = node.op, node.args
    if op is Op.MISFIT or len(args) != _ARITY.get(op, len(args)):
        return False
    if op is Op.SIZE:
        ends = [end for end in node.data[1:] if end is not None]
        return all(type(end) is int for end in ends) and ends == sorted(ends)
    if op is Op.TABLE:
        return len(node.data.rationals()) == math.prod(node.data.shape) and min(node.data.shape) >= 0
    if op is Op.BOUND:
        return type(node.data.level) is int and node.data.level > 0 and not (node.data.integer and args)
    if [k for k, arg in enumerate(args) if arg.op is Op.LAW] != [0] * (op is Op.EXPECTATION):
        return False
    if op is Op.LAW and len(args) != {"gaussian": 2, "symmetric": 1, "any": 1}[node.data.family]:
        return False
    if op in (Op.EXPECTATION, Op.RECURRENCE) and node.bound[0].shape != args[0].shape:
        return False
    if op in BINDS and not _binds_properly(node):
        return False
    if op is Op.NAMED and not node.key:
        return len(args) == 1
    if op in (Op.NAMED, Op.NEEDS, Op.UNKNOWN):
        return op is Op.NAMED or args[0].kind is not Kind.TRUTH
    integers = args[:2] if op in OVER_A_RANGE else args[1:] if op in (Op.INDEX, Op.PERMUTATION) else ()
    if any(n.kind is not Kind.INTEGER or n.shape for n in integers) or (op is Op.CASES and len(args) % 2 == 0):
        return False
    return [k for k, arg in enumerate(args) if arg.kind is Kind.TRUTH] == list(_truths(node))


def _truths(node: Node) -> Sequence[int]:
    """The positions of the arguments that are propositions."""
    count = len(node.args)
    if node.op in (Op.NOT, Op.AND, Op.OR):
        return range(count)
    if node.op is Op.CASES:
        return range(0, count - 1, 2)
    return [count - 1] if node.op in (Op.FORALL, Op.FORALL_REAL, Op.FIT) else []


def _binds_properly(binder: Node) -> bool:
    """Its variables are of the right kind, no inner binder shadows them, and nothing else bears their levels."""
    integer = binder.op in OVER_A_RANGE or binder.op in (Op.ENTRIES, Op.RECURRENCE)
    kinds = [False, True] if binder.op is Op.RECURRENCE else [integer]
    if [v.op is Op.BOUND and v.data.integer for v in binder.bound] != kinds:
        return False
    own = {variable.data.level: variable for variable in binder.bound}
    outside = binder.args[: -1 - BINDS[binder.op]]
    return (
        len(own) == len(kinds)
        and min(own) > binder.body.height
        and all(own.keys().isdisjoint(arg.loose) for arg in outside)
        and all(own.get(n.data.level, n) is n for n in walk([binder.body]) if n.op is Op.BOUND)
    )
