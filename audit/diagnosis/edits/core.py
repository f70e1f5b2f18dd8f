"""An edit of a statement: where it may go, and how the terms around it are built again."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from lemmata.audit.diagnosis.edits import complexes, limits
from lemmata.audit.diagnosis.edits.complexes import operation_of
from lemmata.audit.results import Json
from lemmata.language.core.binding import bind, rebuild, substitute
from lemmata.language.core.construct import make
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import DEFINED, Expr
from lemmata.language.core.laws import is_draw
from lemmata.language.core.names import CONSTANT
from lemmata.language.core.node import (
    BINDS,
    COMPARISONS,
    IMPROPER,
    OVER_A_RANGE,
    Kind,
    Node,
    Op,
    walk,
)
from lemmata.language.functions.terms import as_term
from lemmata.language.printing.declarations import variables_of
from lemmata.language.printing.text import shown
from lemmata.language.statement import Statement

# A derivative is edited as a whole, since its definition was worked out from its operands.
_SEALED = frozenset({"grad", "jacobian", "off_kinks", "whole", "signs"})
# The operands of these are machinery that no spec wrote.
_SEALED |= {"unbounded", "indices", "from_above", "from_below", "falling"}
MOST_PLACES = 400

Within = tuple[Node, int] | None  # the one part of one operation that an edit is confined to
Variant = tuple[float, Callable[[], Node]]  # a likelihood, and what builds a term that may have been meant
Variants = Callable[[Node, list[Node]], Iterable[Variant]]  # of an operation, given the statement's names


class Edit(NamedTuple):
    old: Node
    new: Node
    likelihood: float  # 0 for the commonest slips
    within: Within = None
    in_conclusion: bool = True
    in_hypotheses: bool = False
    solved: Json | None = None  # the factor or term that was solved for


@functools.lru_cache(maxsize=1 << 14)
def written(node: Node) -> Sequence[Node]:
    sealed = operation_of(node) in _SEALED or node.key.startswith(CONSTANT) or is_draw(node)
    return () if sealed or node.op in (Op.NEEDS, Op.FIT, Op.COMPLEX) else limits.written_parts(node) or shown(node)


def with_parts(node: Node, parts: Sequence[Node]) -> Node:
    """The operation applied afresh, so that a defined one gets the definition that goes with its new operands."""
    if limits.written_parts(node):
        return limits.with_written_parts(node, parts)
    integers = parts[:2] if node.op in OVER_A_RANGE else parts[1:] if node.op in (Op.INDEX, Op.MEMBER) else ()
    if any(part.kind is not Kind.INTEGER for part in integers):
        raise SpecError("an index must stay an integer")
    if node.op in BINDS:
        return bind(node.op, parts[: -1 - BINDS[node.op]], node.bound, parts[-1])
    if node.key in ("Min", "exists") and _outline(parts[0]) != _outline(node.args[0]):
        raise SpecError("the two negations in its definition are no part of what was written")
    if node.op is not Op.NAMED or len(node.args) == 1:
        return rebuild(node, parts)
    terms: list[Any] = [*map(as_term, parts)]
    if (key := operation_of(node)).startswith("slice:"):
        bounds = iter(terms[1:])
        keys = [next(bounds) if letter == "i" else slice(*itertools.islice(bounds, 3)) for letter in key[6:]]
        return Expr(parts[0])[tuple(keys)].node
    if key != node.key and parts[0].kind is not Kind.COMPLEX and key in complexes.OF_COMPLEX_ONLY:
        if key != "as_real":
            raise SpecError(f"{key} is idle on a real term")
        return parts[0]
    if apply := DEFINED.get(key):
        result: Node = apply(*terms).node
        return result
    changed = {old: new for old, new in zip(node.args[1:], parts, strict=True) if old is not new}
    if any(old.static or old.shape != new.shape or node.args[1:].count(old) > 1 for old, new in changed.items()):
        raise SpecError("the definition of a user's operation cannot be worked out again")
    return rebuild(node, [substitute(node.args[0], changed), *parts])


def _outline(negation: Node) -> list[tuple[Op, Op, Op]]:
    return [(negation.op, binder.op, binder.body.op) for binder in negation.args if binder.op in BINDS]


def widened(edit: Edit) -> Edit:
    """The same edit, as one of the operation that it is confined to."""
    if edit.within is None:
        return edit
    parent, k = edit.within
    parts = list(inside(parent))
    parts[k] = rewritten(parts[k], {edit.old: edit.new})
    return edit._replace(old=parent, new=with_parts(parent, parts), within=None)


def applied(claim: Node, edit: Edit) -> Node | None:
    """The edited claim, or None if it makes no sense."""
    moves_an_index = bool(edit.new.loose or edit.new.height)
    try:
        edit = widened(edit)
        result = rewritten(claim, {edit.old: edit.new})
    except SpecError:
        return None
    if result is claim or result.loose or result.kind is not Kind.TRUTH:
        return None
    return None if moves_an_index and _free(result) else result


@functools.lru_cache(maxsize=1 << 14)
def _free(node: Node) -> frozenset[Node]:
    """Its bound variables that no binder of it binds. `loose` takes one for another binder's of the same level."""
    inner = frozenset().union(*(_free(arg) for arg in node.args if arg.loose or arg.height))
    return inner | {node} if node.op is Op.BOUND else inner.difference(node.bound if node.op in BINDS else ())


def edited(statement: Statement, edit: Edit) -> Statement | None:
    """None unless each part that the edit is for changes, and still makes sense."""
    given = applied(make(Op.AND, *statement.given), edit) if edit.in_hypotheses else None
    then = applied(statement.then, edit) if edit.in_conclusion else statement.then
    if then is None or (edit.in_hypotheses and given is None):
        return None
    return replace(statement, given=given.args if given else statement.given, then=then)


def inside(node: Node) -> Sequence[Node]:
    """`written`, and what a display name stands for."""
    derived = node.op is Op.NAMED and node.data.about  # from a network's graph, so that no slip can be inside
    return () if derived else node.args if node.op is Op.NAMED and not node.key else written(node)


def rewritten(root: Node, changes: Mapping[Node, Node]) -> Node:
    """With all these subexpressions replaced at once."""
    done = dict(changes)
    for node, parts in _bottom_up(root):
        if node not in done and not done.keys().isdisjoint(parts):
            done[node] = with_parts(node, [done.get(part, part) for part in parts])
    return done.get(root, root)


@functools.lru_cache(maxsize=256)
def _bottom_up(root: Node) -> list[tuple[Node, Sequence[Node]]]:
    return [(node, inside(node)) for node in walk([root], inside)]


def extent(claim: Node) -> int:
    """How many operations an edit may have to build again."""
    return len(_bottom_up(claim))


def is_comparison(node: Node) -> bool:
    return node.op in COMPARISONS or operation_of(node) in (">=", ">", "==")


def is_number(node: Node) -> bool:
    return node.kind.is_number or node.kind is Kind.COMPLEX


def slots(node: Node) -> list[int]:
    """The positions of the parts that are numbers and may be changed."""
    parts = inside(node)
    outside = len(parts) - 1 - BINDS[node.op] if node.op in BINDS else len(parts)
    free = (k for k, part in enumerate(parts) if is_number(part) and not outside <= k < len(parts) - 1)
    return [] if limits.is_wrapper(node) else list(free)


def with_part(node: Node, k: int, new: Node) -> Node:
    parts = inside(node)
    return with_parts(node, [*parts[:k], new, *parts[k + 1 :]])


def names_of(statement: Statement) -> list[Node]:
    """The sizes, variables and displayed names, any of which may have been written for another."""
    own = {*statement.sizes, *variables_of(statement)} - {constant.args[0] for constant in statement.constants}
    everything = (n for n in statement.nodes if n in own or (n.op is Op.NAMED and n.data.latex))
    return [node for node in everything if not node.loose and is_number(node)]


def places(root: Node) -> dict[Node, list[Within]]:
    """Each subexpression from the top down, with the operations to which an edit of it may be confined."""
    around: defaultdict[Node, list[Within]] = defaultdict(list)
    uses: defaultdict[Node, list[tuple[Node, int]]] = defaultdict(list)
    apart: dict[Node, Sequence[Within]] = {root: []}
    found: dict[Node, list[Within]] = {}
    for node in list(walk([root], inside))[: -MOST_PLACES - 1 : -1]:
        for k, part in enumerate(inside(node)):
            uses[part].append((node, k))
            # An edit is shown with the whole series, integral or limit, which gives its variable a meaning.
            if limits.is_wrapper(node) or part.loose:
                own_place: list[Within] = [(node, k)] * (node.op in IMPROPER or limits.is_wrapper(node))
                around[part] = [*dict.fromkeys(around[part] + (around[node] or own_place))]
        # A slip can make two subexpressions one, and then only one of their places is to be mended.
        if len(uses[node]) == 1:
            apart[node] = apart[uses[node][0][0]]
        else:
            apart[node] = uses[node] if len(uses[node]) <= 3 and not node.static else []
        if len(around[node]) == 1:
            found[node] = [*around[node], *(apart[node] if len(uses[node]) > 1 else ())]
        else:
            found[node] = [None, *around[node], *apart[node]]
    return found


def edits_by(variants: Variants, where: Mapping[Node, list[Within]], names: list[Node]) -> Iterator[Edit]:
    """The likeliest first, and among those the nearest to the top. Each is built when it is asked for."""
    found = [(likelihood, node, build) for node in where for likelihood, build in variants(node, names)]
    seen: set[tuple[Node, Node]] = set()
    for likelihood, node, build in sorted(found, key=lambda each: each[0]):
        try:
            new = build()
        except SpecError:
            continue
        if new is not node and new.op is not Op.MISFIT and (node, new) not in seen:
            seen.add((node, new))
            yield from (Edit(node, new, likelihood, within) for within in where[node])
