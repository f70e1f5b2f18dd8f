"""Reads the expressions that a certificate brings along. Nothing in them is taken on trust."""

from __future__ import annotations

from typing import Any

from lemmata.language.conditions import to_fit, to_have_value
from lemmata.language.core.errors import SpecError
from lemmata.language.core.node import Kind, Node, walk
from lemmata.language.validation import validated
from lemmata.symbolic.kernel.goals import Goal, Rejected


def read(goal: Goal, written: Any, *, any_sort: bool = False) -> list[Node]:
    """Numbers and propositions from their flat form. With `any_sort`, some may be laws or functions."""
    try:
        roots = validated(written, dict.fromkeys(walk([*goal.facts, goal.claim])))
    except SpecError as error:
        raise Rejected(f"an expression in the certificate {error}") from None
    if not any_sort and any(root.kind in (Kind.LAW, Kind.FUNCTION) for root in roots):
        raise Rejected("a law is no value, and nor is a function")
    return roots


def proposition(goal: Goal, written: Any) -> Node:
    roots = read(goal, written)
    if len(roots) != 1 or roots[0].kind is not Kind.TRUTH:
        raise Rejected("expected one proposition")
    return roots[0]


def meaningful(*nodes: Node) -> list[Node]:
    """Conditions such that, if none is false, the expressions fit in shape and have values."""
    conditions = (c.proposition for collect in (to_fit, to_have_value) for node in nodes for c in collect(node))
    return list(dict.fromkeys(conditions))
