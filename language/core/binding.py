"""Bound variables and substitution.

A body is built on a fresh variable. `bind` then renames it to a level above every level bound inside, so that
expressions that differ only in their bound variables are one node, and an inner binder never shadows an outer.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence

from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.node import BINDS, COMPLEX, BoundInfo, Node, Op, dependents, is_unknown_function, walk
from lemmata.language.core.operator import OPERATORS

_fresh_levels = itertools.count(-1, -1)


def fresh_index() -> Node:
    return make(Op.BOUND, data=BoundInfo(next(_fresh_levels), True, ""))


def fresh_value(shape: Sequence[Node], name: str = "") -> Node:
    return make(Op.BOUND, *shape, data=BoundInfo(next(_fresh_levels), False, name))


def rebuild(node: Node, args: Sequence[Node]) -> Node:
    """The same operation on other arguments. A binder's bound variables must be kept as they are."""
    site = node.site
    built = make(node.op, *args, data=node.data)
    if site and built.requires:
        built.site = site
    reduces = OPERATORS[built.op].reduces
    if reduces and any(
        is_unknown_function(a) and not is_unknown_function(b) for a, b in zip(node.args, args, strict=True)
    ):
        return reduces(built)
    return built


def bind(op: Op, operands: Sequence[Node], variables: Sequence[Node], body: Node) -> Node:
    """A binder over fresh variables, or over those of a binder whose body has been changed."""
    level = max([body.height, *(variable.height for variable in variables)])
    renamed: dict[Node, Node] = {}
    levels = {variable.data.level for variable in variables}
    taken = body.loose.union(*(part.loose for part in (*operands, *variables))) - levels  # by binders further out
    for variable in variables:
        level = next(free for free in itertools.count(level + 1) if free not in taken)
        renamed[variable] = make(Op.BOUND, *variable.args, data=variable.data._replace(level=level))

    def affected(nodes: Sequence[Node]) -> list[Node]:
        return [node for node in nodes if not levels.isdisjoint(node.loose)]

    moved = any(old is not new for old, new in renamed.items())
    for node in walk(affected([body] * moved), lambda node: affected(node.args)):
        if node not in renamed:
            renamed[node] = rebuild(node, [renamed.get(arg, arg) for arg in node.args])
    return make(op, *operands, *[renamed[variable] for variable in variables], renamed.get(body, body))


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """Replace variables or subexpressions, all at once. No bound variable is captured."""
    if all(old.op is Op.BOUND for old in replacements):
        levels = {old.data.level for old in replacements}
        return _replace(root, replacements, lambda node: not levels.isdisjoint(node.loose))
    return _replace(root, replacements, dependents([root], replacements).__contains__)


def _replace(root: Node, replacements: Mapping[Node, Node], affected: Callable[[Node], bool]) -> Node:
    done = dict(replacements)
    for node in walk([root], lambda n: () if n in done else [arg for arg in n.unbound if affected(arg)]):
        if node in done:
            continue
        operands = [done.get(arg, arg) for arg in node.unbound]
        if node.op not in BINDS:
            done[node] = rebuild(node, operands)
            continue
        fresh = {old: _refreshed(old, [_replace(n, done, affected) for n in old.args]) for old in node.bound}
        levels = frozenset(old.data.level for old in node.bound)
        # What is already done holds inside too, unless this binder gives one of its variables a new meaning.
        inner = {old: new for old, new in done.items() if levels.isdisjoint(old.loose)} | fresh
        body = _replace(node.body, inner, lambda n, levels=levels: affected(n) or not levels.isdisjoint(n.loose))  # type: ignore[misc]
        done[node] = bind(node.op, operands, list(fresh.values()), body)
    return done[root]


def _refreshed(variable: Node, shape: Sequence[Node]) -> Node:
    return fresh_index() if variable.data.integer else fresh_value(shape, variable.name)


@functools.lru_cache(maxsize=4096)
def instantiate(binder: Node, *values: Node) -> Node:
    """A binder's body at the given values of its bound variables."""
    return substitute(binder.body, dict(zip(binder.bound, values, strict=True)))


def opened(binder: Node) -> tuple[list[Node], Node]:
    """Fresh variables and the body on them, ready to be changed and handed to `bind`."""
    variables = [_refreshed(variable, variable.args) for variable in binder.bound]
    return variables, instantiate(binder, *variables)


def mapped(root: Node, change: Callable[[Node], Node], marks: Callable[[Node], bool]) -> Node:
    """Apply a change from the top down, until it changes no more. It opens the binders that hold a marked node."""

    @functools.cache
    def visit(node: Node) -> Node:
        if (changed := change(node)) is not node:
            return visit(changed)
        if node.op not in BINDS:
            args = tuple(map(visit, node.args))
            return node if args == node.args else rebuild(node, args)
        if not any(map(marks, walk([node]))):
            return node
        variables, body = opened(node)
        return bind(node.op, [*map(visit, node.unbound)], variables, visit(body))

    return visit(root)


def in_reals(root: Node) -> Node:
    """A real term or a proposition, with its definition in place of each operation on complex terms."""

    def on_complex(node: Node) -> bool:
        return node.key.startswith(COMPLEX)

    return mapped(root, lambda node: node.args[0] if on_complex(node) else node, on_complex)


def index_range(binder: Node) -> tuple[Node, Node]:
    """The first and last value of a binder's index."""
    if binder.op is Op.ENTRIES:
        return ZERO, make(Op.SUB, binder.args[0], ONE)
    return (ONE if binder.op is Op.RECURRENCE else binder.args[0]), binder.args[1]
