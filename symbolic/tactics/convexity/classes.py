"""Reads what the facts say of a function, and finds the terms that a goal mentions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.node import BINDS, Kind, Node, Op, unwrap, walk

SMOOTHNESS = ("smooth", "differentiable")


def written(node: Node) -> Sequence[Node]:
    """The terms that a node was written with, outside any binder."""
    if (whole := sliced(node)) is not None:
        return [whole]
    if node.op is Op.NAMED and node.key and node.args[1:] and not node.key.startswith("user:"):
        return node.args[1:]
    return () if node.op in BINDS else node.args[:1] if node.op in (Op.NEEDS, Op.FIT) else node.args


def terms_in(roots: Iterable[Node]) -> list[Node]:
    return list(walk(roots, written))


def sliced(node: Node) -> Node | None:
    """The array that this is a slice of. A certificate keeps no name for a slice, so its definition is read."""
    core = unwrap(node)
    if core.op is not Op.ENTRIES or core.body.op is not Op.INDEX:
        return None
    whole = core.body.args[0]
    return None if core.bound[0].data.level in whole.loose else whole


def mentions_functions(roots: Iterable[Node]) -> bool:
    return any(node.kind is Kind.FUNCTION for node in walk(roots))


def constants(facts: Iterable[Node], key: str, f: Node) -> list[Node]:
    """The constants with which the facts put a function in the class of this name."""
    return [fact.args[2] for fact in facts if fact.key == key and fact.args[1] is f]


def curvatures(facts: Sequence[Node], f: Node) -> list[Node]:
    """Each mu for which `strongly_convex(f, mu)` is a fact or a part of one, the likeliest to be largest first."""
    convex = [ZERO for fact in facts if fact.key == "convex" and fact.args[1] is f]
    return [*constants(facts, "strongly_convex", f), *convex, *(make(Op.NEG, L) for L in constants(facts, "smooth", f))]


def has_gradients(facts: Iterable[Node], f: Node) -> bool:
    return any(fact.key in SMOOTHNESS and fact.args[1] is f for fact in facts)


def summands(scalar: Node) -> list[Node]:
    """Terms that add up to it."""
    if scalar.op is Op.NAMED and not scalar.key:
        return summands(scalar.args[0])
    if scalar.op in (Op.ADD, Op.SUB):
        left, right = map(summands, scalar.args)
        return left + (right if scalar.op is Op.ADD else [make(Op.NEG, each) for each in right])
    return [scalar]
