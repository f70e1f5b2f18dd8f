"""Reads the expressions that a certificate brings along. Nothing in them is taken on trust."""

from __future__ import annotations

import math
from typing import Any

from lemmata.language.conditions import to_fit, to_have_value
from lemmata.language.core import flat
from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import DEFINED, Expr, Prop
from lemmata.language.core.node import BINDS, Kind, Node, Op, walk
from lemmata.language.core.operator import OPERATORS
from lemmata.language.statement import check_names
from lemmata.symbolic.kernel.goals import Goal, Rejected


def read(goal: Goal, written: Any, *, laws: bool = False) -> list[Node]:
    """Well-formed expressions without loose indices, from their flat form. With `laws`, some may be laws.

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
    if not laws and any(done[root].kind is Kind.LAW for root in roots):
        raise Rejected("a law is no value")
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
    if op is Op.MISFIT or not OPERATORS[op].admits(args):
        return False
    if op is Op.SIZE:
        ends = [end for end in node.data[1:] if end is not None]
        return all(type(end) is int for end in ends) and ends == sorted(ends)
    if op is Op.TABLE:
        return len(node.data.rationals()) == math.prod(node.data.shape) and min(node.data.shape) >= 0
    if op is Op.BOUND:
        return type(node.data.level) is int and node.data.level > 0 and not (node.data.integer and args)
    if op is Op.LAW:
        return len(args) == {"gaussian": 2, "symmetric": 1, "any": 1}[node.data.family]
    if op is Op.NAMED:
        return bool(node.key) or len(args) == 1
    if op in (Op.EXPECTATION, Op.RECURRENCE) and node.bound[0].shape != args[0].shape:
        return False
    return op not in BINDS or _binds_properly(node)


def _binds_properly(binder: Node) -> bool:
    """No inner binder shadows its variables, and nothing else bears their levels."""
    own = {variable.data.level: variable for variable in binder.bound}
    return (
        len(own) == len(binder.bound)
        and min(own) > binder.body.height
        and all(own.keys().isdisjoint(arg.loose) for arg in binder.unbound)
        and all(own.get(n.data.level, n) is n for n in walk([binder.body]) if n.op is Op.BOUND)
    )
