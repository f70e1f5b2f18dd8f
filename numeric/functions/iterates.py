"""Solves for arrays of iterates that hypotheses define row by row, as in `forall(0, T, lambda t: x[t + 1] == ...)`."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core.binding import bind, opened, substitute
from lemmata.language.core.construct import all_of, dimension, make
from lemmata.language.core.expr import Expr, Prop
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.language.vocabulary.folds import cases, entries, recurrence
from lemmata.numeric.functions.templates import checked


class Update(NamedTuple):
    """Row t + shift of the array is `row`, for t from `first` to `last`."""

    array: Node
    t: Node
    shift: Expr
    first: Expr
    last: Expr
    row: Node

    def applied(self, start: Expr) -> Node:
        """All those rows at once, and the others as in `start`."""

        def row(i: Expr) -> Expr:
            t = Expr(dimension((i - self.shift).node))
            updated = Expr(substitute(self.row, {self.t: t.node}))
            return cases(((self.first <= t) & (t <= self.last), updated), otherwise=start[i])

        return entries(start.shape[0], row).node

    def is_read_by(self, other: Update) -> bool:
        """Whether the other uses a row that this one sets in the same step, or later."""
        rows = (node.args[1] for node in walk([other.row]) if node.op is Op.INDEX and node.args[0] is self.array)
        leads = (dimension((Expr(i) - Expr(other.t) - self.shift).node) for i in rows)
        return any(lead.op is Op.CONST and lead.data >= 0 for lead in leads)

    def leaves_free(self, i: Node) -> bool:
        lead = dimension((Expr(i) - self.shift - self.first).node)
        return bool(lead.op is Op.CONST and lead.data < 0)


def _update(equation: Node, t: Node, quantifier: Node) -> Update | None:
    for target, row in (equation.args, equation.args[::-1]) if equation.op is Op.EQ else ():
        is_row = target.op is Op.INDEX and target.args[0].op is Op.VAR and row.shape == target.shape
        if is_row and not (shift := dimension(make(Op.SUB, target.args[1], t))).loose:
            return Update(target.args[0], t, Expr(shift), Expr(quantifier.args[0]), Expr(quantifier.args[1]), row)
    return None


def _without_updates(hypotheses: Sequence[Node], updates: dict[Node, Update]) -> Iterator[Node]:
    """The hypotheses, once the first update of each array is moved to `updates`."""
    for node in conjuncts(all_of(hypotheses)):
        if node.op is not Op.FORALL:
            yield node
            continue
        [t], body = opened(node)
        for part in conjuncts(body):
            update = _update(unwrap(part), t, node)
            if update and updates.setdefault(update.array, update) is update:
                part = checked(Prop(part)).node
            yield bind(Op.FORALL, node.unbound, [t], part)


def solved(hypotheses: Sequence[Node], then: Node) -> tuple[list[Node], Node, dict[Node, Node]]:
    """The hypotheses and the conclusion with a term for each array, and those terms.

    In them, an array stands for its rows that no update sets. An implicit method is left to the sampler.
    """
    updates: dict[Node, Update] = {}
    roots = [*_without_updates(hypotheses, updates), then]
    reads = {array: [x for x in updates if updates[x].is_read_by(own)] for array, own in updates.items()}
    try:
        graphlib.TopologicalSorter(reads).prepare()
    except graphlib.CycleError:
        updates = {}
    if not updates:
        return [*hypotheses], then, {}
    free = {array: make(Op.VAR, *array.args, data=f"free rows of {array.name}") for array in updates}
    terms = {array: update.applied(Expr(free[array])) for array, update in updates.items()}
    # An array that does not use itself goes first. Each sweep over one that does settles one more row.
    while pending := [array for array in updates if array in walk(terms.values())]:
        array = min(pending, key=lambda each: each in walk([terms[each]]))
        if array in walk([terms[array]]):
            terms[array] = _swept(terms[array], array, Expr(free[array]))
        terms = {other: substitute(term, {array: terms[array]}) for other, term in terms.items()}
    rows = (node for node in walk(roots) if node.op is Op.INDEX and node.args[0] in updates and not node.loose)
    starts = {x: make(Op.INDEX, free[x.args[0]], x.args[1]) for x in rows if updates[x.args[0]].leaves_free(x.args[1])}
    *given, then = (substitute(root, starts | terms) for root in roots)
    return given, then, terms


def _swept(term: Node, array: Node, start: Expr) -> Node:
    rows = start.shape[0]
    return recurrence(start, rows, lambda old, _: Expr(substitute(term, {array: old.node})))[rows].node
