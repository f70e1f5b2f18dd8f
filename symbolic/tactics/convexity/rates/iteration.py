"""Reads a claim as one about an iteration: its horizon, its state, and its terms at any time."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from lemmata.language.core.binding import opened, rebuild, substitute
from lemmata.language.core.construct import FALSE, const, dimension, make
from lemmata.language.core.node import Kind, Node, Op, conjuncts, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import new_integer
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.kernel.proof import closes
from lemmata.symbolic.kernel.rules.logic import fresh_name
from lemmata.symbolic.tactics.convexity.classes import sliced, terms_in
from lemmata.symbolic.tactics.convexity.conditions import is_plain
from lemmata.symbolic.tactics.series.terms import plus

TIME = new_integer("time·")  # what a term has in place of the horizon, until a time is put in


def offset(index: Node, base: Node) -> int | None:
    gap = dimension(make(Op.SUB, index, base))
    return gap.data if gap.op is Op.CONST else None


def horizon_of(claim: Node) -> Node | None:
    """The size at which the claim reads an array of iterates, or ends a sum."""
    terms = terms_in([claim])
    ends = [
        t.args[1]
        for t in terms
        if t.op in (Op.SUM, Op.MAX, Op.PRODUCT) or (t.op is Op.INDEX and not (is_plain(t) and not t.shape))
    ]
    return next((node for node in walk(ends) if node.op is Op.SIZE), None)


def _outside_recurrences(node: Node) -> Sequence[Node]:
    return () if node.op is Op.RECURRENCE else node.args[1:] if node.key and node.args[1:] else node.args


def _slices(array: Node, entry: Node) -> list[Node]:
    """Those that a recurrence takes of its state, taken of this entry."""
    if array.op is not Op.RECURRENCE:
        return []
    (state, _), body = opened(array)
    taken = (node for node in terms_in([body]) if sliced(node) is state)
    return [substitute(node, {state: entry}) for node in taken if node.loose == state.loose]


class Iteration:
    """Time runs from `first` to `last`, and is `last` where the claim has its horizon."""

    def __init__(self, goal: Goal, horizon: Node) -> None:
        self.goal, self.horizon = goal, horizon
        self.nodes = list(walk([goal.claim], _outside_recurrences))
        self.lags = {node: 0 for node in self.nodes if node.op is Op.RECURRENCE and not node.loose}
        self.first = 0
        for array, lag, first in self._updates():
            self.lags[array], self.first = lag, max(self.first, first)
        self.last = self._last()
        self.lead = offset(self.last, horizon) or 0
        for total in (node for node in terms_in([goal.claim]) if node.op is Op.SUM and node.args[0].op is Op.CONST):
            if (end := offset(total.args[1], self.last)) is not None:
                self.first = max(self.first, total.args[0].data - 1 - end)

    def _updates(self) -> Iterator[tuple[Node, int, int]]:
        """Each array whose rows a fact gives by earlier ones, how many rows further back it looks, and from when."""
        for binder in (core for core in map(unwrap, self.goal.facts) if core.op is Op.FORALL):
            [i], equations = binder.bound, [part for part in conjuncts(binder.body) if part.op is Op.EQ]
            for left, right in (part.args for part in equations if part.args[0].op is Op.INDEX):
                reads = [n for n in walk([right], _outside_recurrences) if n.op is Op.INDEX and n.args[0].op is Op.VAR]
                own = [k for n in reads if n.args[0] is left.args[0] and (k := offset(n.args[1], i)) is not None]
                earlier = [k for n in reads if n.shape and (k := offset(n.args[1], i)) is not None]
                new = offset(left.args[1], i)
                if new is not None and binder.args[0].op is Op.CONST and min(earlier, default=new) < new:
                    yield left.args[0], new - 1 - min([*own, new - 1]), binder.args[0].data + new - 1

    def _last(self) -> Node:
        """A sum needs the iterate after its last term, if there is one."""
        reads = [n for n in terms_in([self.goal.claim]) if n.op is Op.INDEX and n.args[0] in self.lags]
        ends = [k for n in reads if (k := offset(n.args[1], self.horizon)) is not None]
        wanted = []
        for binder in (n for n in self.nodes if n.op in (Op.SUM, Op.MAX) and not n.loose):
            inside = (
                n for n in walk([binder.body], _outside_recurrences) if n.op is Op.INDEX and n.args[0] in self.lags
            )
            steps = [k for n in inside if (k := offset(n.args[1], binder.bound[0])) is not None]
            if (end := offset(binder.args[1], self.horizon)) is not None:
                wanted.append(end + min(steps, default=0) + 1)
        most = max([*ends, *wanted], default=0)
        for last in (plus(self.horizon, most - back) for back in range(2)):
            inside = (make(Op.LT, last, array.shape[0]) for array in self.lags)
            if all(closes(self.goal.showing(each), {"rule": "bounds"}) for each in inside):
                return last
        return self.horizon

    def during(self, goal: Goal, first: int) -> tuple[Node, Goal]:
        """A new time, and the goal's facts with that it is one from `first` on that has a next."""
        t = new_integer(fresh_name(goal, "t"))
        return t, goal.assuming(make(Op.LE, const(first), t), make(Op.LT, t, self.last)).showing(FALSE)

    def states(self) -> list[Node]:
        """The vectors or scalars that the next step is made from."""
        found = []
        for array, lag in self.lags.items():
            for entry in (make(Op.INDEX, array, plus(TIME, -back)) for back in range(lag + 1)):
                stacked = len(entry.shape) > min(map(len, self.shapes), default=1) and entry.shape[0].op is Op.CONST
                found += [make(Op.INDEX, entry, const(k)) for k in range(entry.shape[0].data)] if stacked else [entry]
                found += _slices(array, entry)
        return [state for state in found if state.shape in self.shapes and (state.shape or not is_plain(state))]

    @functools.cached_property
    def shapes(self) -> set[tuple[Node, ...]]:
        """Those of the functions' arguments."""
        return {n.shape for n in walk([self.goal.claim, *self.goal.facts]) if n.kind is Kind.FUNCTION}

    def anchor(self) -> Node | None:
        """The point that the iterates are compared with."""
        starts = set(walk(array.args[0] for array in self.lags if array.op is Op.RECURRENCE))
        least = [fact.args[1] for fact in self.goal.facts if fact.key == "minimizes"]
        named = [node for node in self.nodes if node.op in (Op.VAR, Op.ARGMIN) and not node.loose]
        stated = [node for node in terms_in(self.goal.facts) if node.op is Op.VAR]
        taken = {node.args[1] for node in walk([self.goal.claim, *self.goal.facts]) if node.op is Op.CALL}
        options = [*(x for x in least if x in named), *(x for x in named if x.shape or x in taken), *least]
        options += [x for x in stated if x in taken]
        return next((x for x in options if x.shape in self.shapes and x not in starts), None)

    def in_time(self, term: Node) -> Node:
        """The term with the horizon replaced by `TIME`. Arrays keep their lengths, and an extreme its range."""
        moved = plus(TIME, -self.lead)

        def kept(node: Node) -> Node | None:
            if node.op in (Op.SUM, Op.PRODUCT):
                return rebuild(
                    node, [node.args[0], dimension(substitute(node.args[1], {self.horizon: moved})), *node.args[2:]]
                )
            whole = node.op in (Op.RECURRENCE, Op.FUNCTION, Op.VAR, Op.MAX, Op.LAMBDA) or self.horizon in walk(
                node.shape
            )
            return node if whole else None

        stays = {node: same for node in walk([term]) if not node.loose and (same := kept(node))}
        return substitute(term, {self.horizon: moved, **stays})

    def moves(self, term: Node) -> bool:
        return TIME in walk([self.in_time(term)])
