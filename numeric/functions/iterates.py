"""Builds arrays of iterates that hypotheses define row by row, as in `forall(0, T, lambda t: x[t + 1] == ...)`."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.language.core.binding import opened, substitute
from lemmata.language.core.construct import all_of, dimension, make
from lemmata.language.core.expr import Expr, name_as
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.language.vocabulary.folds import cases, entries, recurrence
from lemmata.numeric.sample.constraints import dependence


class Update(NamedTuple):
    """Row t + shift of the array is `row`, for t from `first` to `last`."""

    array: Node
    t: Node
    shift: Expr
    first: Expr
    last: Expr
    row: Node

    def applied(self, start: Expr) -> Expr:
        """All those rows at once, and the others as in `start`."""

        def row(i: Expr) -> Expr:
            t = i - self.shift
            updated = Expr(substitute(self.row, {self.t: dimension(t.node)}))
            return cases(((self.first <= t) & (t <= self.last), updated), otherwise=start[i])

        return entries(start.shape[0], row)


def _updates(hypotheses: Sequence[Node]) -> Iterator[Update]:
    for node in (each for hypothesis in hypotheses for each in conjuncts(hypothesis) if each.op is Op.FORALL):
        [t], body = opened(node)
        for equation in (each for each in map(unwrap, conjuncts(body)) if each.op is Op.EQ):
            for target, row in (equation.args, equation.args[::-1]):
                if target.op is Op.INDEX and target.args[0].op is Op.VAR and row.shape == target.shape:
                    shift = dimension(make(Op.SUB, target.args[1], t))
                    if not shift.loose:
                        yield Update(target.args[0], t, Expr(shift), *map(Expr, node.args[:2]), row)  # type: ignore[call-arg]
                        break


def advice(hypotheses: Sequence[Node]) -> list[Node]:
    """Hypotheses that are always true, and tell the sampler how to build each array. Linear equations need none."""
    updates = {update.array: update for update in reversed([*_updates(hypotheses)])}
    arrays = tuple(updates)
    if not any(arrays[0] in dependence(update.row, arrays).nonlinear for update in updates.values()):
        return []
    free = {array: Expr(make(Op.VAR, *array.args, data=f"free rows of {array.name}")) for array in arrays}
    built = {array: update.applied(free[array]).node for array, update in updates.items()}
    starts = _starts(hypotheses, free)
    built = {array: substitute(node, starts) for array, node in built.items()}
    # Arrays that do not use themselves go first. Each sweep of the others then settles one more row.
    while pending := [array for array in arrays if any(array in walk([node]) for node in built.values())]:
        array = min(pending, key=lambda each: each in walk([built[each]]))
        if array in walk([whole := built[array]]):
            rows = Expr(array).shape[0]
            sweeps = recurrence(free[array], rows, lambda old, _: Expr(substitute(whole, {array: old.node})))  # noqa: B023
            built[array] = sweeps[rows].node
        built = {other: substitute(node, {array: built[array]}) for other, node in built.items()}
    return [name_as("", make(Op.LE, array, array), about=json.dumps({"structure": dump([array, node])}))
            for array, node in built.items()]  # fmt: skip


def _starts(hypotheses: Sequence[Node], free: dict[Node, Expr]) -> dict[Node, Node]:
    """The free rows, with any that an equation such as `x[0] == y` fixes."""
    found = dict(free)
    for equation in (unwrap(each) for each in conjuncts(all_of(hypotheses)) if unwrap(each).op is Op.EQ):
        for target, row in (equation.args, equation.args[::-1]):
            if target.op is Op.INDEX and (array := target.args[0]) in free and row.shape in ((), target.shape):
                at, rest = Expr(target.args[1]), found[array]
                fixed = Expr(substitute(row, {each: rows.node for each, rows in free.items()})) + 0 * rest[at]
                found[array] = entries(rest.shape[0], lambda i: cases((i == at, fixed), otherwise=rest[i]))  # noqa: B023
                break
    return {free[array].node: rows.node for array, rows in found.items()}
