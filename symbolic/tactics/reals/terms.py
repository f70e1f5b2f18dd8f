"""Scalars as elementary functions of unknowns, which may be any other scalar terms."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Sequence

from lemmata.language.core.binding import rebuild
from lemmata.language.core.construct import RING
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import COMPARISONS, Kind, Node, Op, count_nodes, walk
from lemmata.symbolic.kernel.algebra.elementary import as_sign, tidied
from lemmata.symbolic.kernel.algebra.unfold import primitive, ranges
from lemmata.symbolic.tactics.logic import TRANSCENDENTAL

MOST_NODES = 400  # in one proposition, outside its unknowns
_CONNECTIVES = frozenset({Op.NOT, Op.AND, Op.OR})
_ELEMENTARY = TRANSCENDENTAL | _CONNECTIVES | COMPARISONS | {*RING, Op.DIV, Op.POW, Op.MAXIMUM, Op.STEP, Op.CASES}


def arguments(node: Node) -> Sequence[Node]:
    return node.args if node.op in _ELEMENTARY and not ranges(node) else ()


@functools.lru_cache(maxsize=4096)
def plain(node: Node) -> Node:
    """The scalar or proposition without names, and with one spelling for each of its unknowns."""
    core = primitive(node)
    return rebuild(core, [*map(plain, core.args)]) if arguments(core) else tidied(core)


@functools.lru_cache(maxsize=4096)
def parts(root: Node) -> tuple[Node, ...]:
    """The nodes of the plain form as far as its unknowns, inner ones first."""
    if len([*itertools.islice(walk([root], lambda node: arguments(primitive(node))), MOST_NODES)]) == MOST_NODES:
        raise LimitError("the expression is too large for calculus")
    return tuple(walk([plain(root)], arguments))


@functools.lru_cache(maxsize=4096)
def unknowns(root: Node) -> tuple[Node, ...]:
    return tuple(x for x in parts(root) if x.op not in _ELEMENTARY and x.op not in (Op.CONST, Op.PI))


def is_transcendental(node: Node) -> bool:
    """Whether its outermost operation is."""
    return node.op in TRANSCENDENTAL or (node.op is Op.POW and not is_small_number(node.args[1]))


def is_small_number(node: Node) -> bool:
    return node.op is Op.CONST and node.data.denominator <= 12


def has_transcendental(root: Node) -> bool:
    return any(map(is_transcendental, parts(root)))


@functools.lru_cache(maxsize=4096)
def is_scalar(proposition: Node) -> bool:
    """Whether it is made of small comparisons of scalars, and says more than that a real power has a value."""
    try:
        nodes = parts(proposition)
    except LimitError:
        return False
    stated = (node for node in nodes if node.kind is Kind.TRUTH)
    if any(node.op not in _ELEMENTARY or ranges(node) for node in stated):
        return False
    return bool(as_sign(proposition)) or not any(node.op is Op.FLOORDIV for node in nodes)


def connected(claim: Node, facts: Iterable[Node]) -> list[Node]:
    """The facts about scalars that share unknowns with the claim, directly or through others. Small ones come first."""
    known, pending, found = set(unknowns(claim)), [fact for fact in facts if is_scalar(fact)], list[Node]()
    while new := [fact for fact in pending if not known.isdisjoint(unknowns(fact)) or not unknowns(fact)]:
        found, pending = found + new, [fact for fact in pending if fact not in new]
        known.update(x for fact in new for x in unknowns(fact))
    return sorted(found, key=size)


@functools.lru_cache(maxsize=4096)
def size(node: Node) -> int:
    return len(parts(node)) + sum(count_nodes(x) for x in unknowns(node)) // 8
