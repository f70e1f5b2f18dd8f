"""Guesses what follows from a hypothesis about each step of a sequence. Induction then checks the guess."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lemmata.language.core.binding import instantiate, substitute
from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap
from lemmata.symbolic.kernel.algebra.elementary import UNIT
from lemmata.symbolic.kernel.algebra.ratios import Ratio
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.tactics.reals.formulas import by_powers, formal, positions
from lemmata.symbolic.tactics.reals.terms import plain, unknowns
from lemmata.symbolic.tactics.series.terms import advanced, at, has, plus


class Difference:
    """A scalar that depends on the index s. Its part `ahead` has the entries that stand in it a step earlier too."""

    def __init__(self, scalar: Node, s: Node, sums: Sequence[Node] = ()) -> None:
        self.s, self.terms, later = s, [plain(instantiate(total, s)) for total in sums], advanced(scalar, s)
        self.formulas = formal(scalar, *self.terms)
        self.field, self.written = self.formulas.field, self.formulas.written
        self.value = self.field.value(scalar)
        chosen = [k for k in positions(self.value) if any(x in later for x in unknowns(self.field.nodes[k]))]
        self.ahead = self.value - by_powers(self.value, chosen).get(UNIT, Ratio(0))

    def moving(self, r: Ratio) -> list[int]:
        return [k for k in positions(r) if has(self.field.nodes[k], self.s)]

    def shifted(self, r: Ratio, value: Node) -> Expr:
        return Expr(at(self.written(r), self.s, value))

    def multiple(self, r: Ratio, term: Node) -> Ratio | None:
        """The multiple of a term that the ratio has, going by the term's highest part that depends on s."""
        f = self.field.value(term)
        scale = Ratio(r.bottom) * Ratio(f.bottom)
        whole, part = (by_powers(x * scale, self.moving(r * scale) + self.moving(f * scale)) for x in (r, f))
        unknown = [m for m in part if any(x.op is not Op.SIZE for x in unknowns(self.written(m)))]
        return next((whole[m] / part[m] for m in [*unknown, *part] if m in whole and m != UNIT), None)

    def summed(self, sums: Sequence[Node]) -> Expr | None:
        """Its sum as far as s, if it is a difference, plus multiples of the sums' terms, plus a constant."""
        lo, before = sums[0].args[0], self.field.value(self.shifted(self.ahead, plus(self.s, -1)).node)
        rest, total = self.value - self.ahead + before, Expr(self.written(self.ahead)) - self.shifted(before, lo)
        for each, term in zip(sums, self.terms, strict=True):
            if rest and (c := self.multiple(rest, term)):
                rest -= c * self.field.value(term)
                total += Expr(self.written(c)) * Expr(make(Op.SUM, lo, self.s, *each.args[2:]))
        return None if self.moving(rest) else total + Expr(self.written(rest)) * (Expr(self.s) - Expr(lo) + 1)


def gap(comparison: Node) -> Node:
    return plain(make(Op.SUB, *unwrap(comparison).args[::-1]))


def telescoped(step: Node, s: Node, sums: Sequence[Node]) -> Iterator[Node]:
    """The sum of what each step says, as far as s."""
    if unwrap(step).op in COMPARISONS and advanced(step, s):
        total = Difference(gap(step), s, sums).summed(sums)
        yield from [] if total is None else [make(unwrap(step).op, ZERO, total.node)]


def with_potential(goal: Goal, total: Node, s: Node, step: Node | None) -> Iterator[Node]:
    """The claim, with a sum that has what the next term would take away again."""
    term = plain(instantiate(total, s))
    if not advanced(step or term, s) or (step and unwrap(step).op not in COMPARISONS):
        return
    difference = Difference(gap(step) if step else term, s, [total])
    if c := difference.multiple(difference.value, term) if step else -UNIT:
        potential = difference.shifted(difference.ahead / c, total.args[1])
        yield substitute(plain(goal.claim), {total: (Expr(total) + potential).node})


def solved(step: Node, s: Node, lo: Node) -> Iterator[tuple[Node, Node]]:
    """For linear steps from `lo` on: the entry after step s, and its comparison with a closed form."""
    if (core := unwrap(step)).op not in (Op.LE, Op.EQ) or not advanced(step, s):
        return
    difference = Difference(gap(step), s)
    powers = by_powers(difference.value, difference.moving(difference.value))
    entries = sorted((m for m in powers if m != UNIT), key=lambda m: m * powers[m] != difference.ahead)
    if len(entries) != 2 or difference.moving(Ratio(difference.value.bottom)):
        return
    after, before = entries
    if difference.field.value(difference.shifted(after, plus(s, -1)).node) != before:
        return
    rate, drift = -powers[before] / powers[after], -powers.get(UNIT, Ratio(0)) / powers[after]
    first, count = difference.shifted(before, lo), Expr(plus(make(Op.SUB, s, lo), 1))
    if rate == UNIT:
        formula = first + count * Expr(difference.written(drift))
    else:
        limit = Expr(difference.written(drift / (UNIT - rate)))
        formula = limit + Expr(difference.written(rate)) ** count * (first - limit)
    sides = (entry := difference.written(after), formula.node)
    yield from ((entry, make(core.op, *sides[::order])) for order in (1, -1)[: 1 + (core.op is Op.LE)])
