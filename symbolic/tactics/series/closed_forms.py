"""Guesses what a sum of known terms is equal to, or is bounded by. Induction then checks the guess."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterator, Set
from fractions import Fraction
from typing import Any

from lemmata.language.core.binding import bind, fresh_index, instantiate, substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op
from lemmata.language.vocabulary.entrywise import log
from lemmata.symbolic.kernel.algebra.elementary import UNIT
from lemmata.symbolic.kernel.algebra.ratios import Ratio
from lemmata.symbolic.kernel.goals import Goal
from lemmata.symbolic.tactics.reals.formulas import Formulas, formal, positions
from lemmata.symbolic.tactics.reals.terms import has_transcendental, parts, plain, unknowns
from lemmata.symbolic.tactics.series.terms import at, entry_facts, folds, has, plus, shorter, unrolled

HALF = Fraction(1, 2)
HIGHEST_DEGREE = 4  # of the ratio of two terms, for Gosper's algorithm
WIDEST_SHIFT = 16  # between two of its roots, which the formula has as its degree


def _gosper(formulas: Formulas, growth: Ratio, s: Node) -> Node | None:
    """A rational R such that f R has the differences f, where f(s + 1) / f(s) is the `growth`."""
    if not formulas.moving(growth, s):
        return formulas.written(UNIT / (growth - UNIT)) if growth != UNIT else None
    if [formulas.field.nodes[k] for k in formulas.moving(growth, s)] != [
        s
    ] or growth.top.total_degree() > HIGHEST_DEGREE:
        return None
    import sympy
    from sympy.concrete.gosper import gosper_normal

    symbols = {k: sympy.Symbol(f"g{k}") for k in positions(growth)}
    n = symbols[formulas.moving(growth, s)[0]]

    def converted(p: Ratio) -> Any:
        return sum(sympy.Rational(c) * sympy.prod(symbols[k] ** e for k, e in powers.items()) for c, powers in p.terms)

    top, bottom = converted(Ratio(growth.top)), converted(Ratio(growth.bottom))
    if sympy.Poly(top, n).dispersion(sympy.Poly(bottom, n)) > WIDEST_SHIFT:
        return None
    a, b, c = gosper_normal(top, bottom, n, polys=False)
    weights = sympy.symbols(f"w:{sympy.degree(c, n) + 2}")
    x, b = sympy.Add(*(w * n**k for k, w in enumerate(weights))), b.subs(n, n - 1)
    equations = sympy.Poly(sympy.together(a * x.subs(n, n + 1) - b * x - c).as_numer_denom()[0], n).coeffs()
    for solution in sympy.linsolve(equations, weights):
        found = (b * x / c).subs(dict(zip(weights, solution, strict=True))).subs(dict.fromkeys(weights, 0))
        leaves = {symbol: formulas.field.generators[formulas.field.nodes[k]] for k, symbol in symbols.items()}
        return formulas.written(_from_sympy(found, leaves))
    return None


def _from_sympy(e: Any, leaves: dict[Any, Ratio]) -> Ratio:
    if e.is_Add or e.is_Mul:
        return functools.reduce(operator.add if e.is_Add else operator.mul, (_from_sympy(x, leaves) for x in e.args))
    if e.is_Pow:
        return _from_sympy(e.base, leaves) ** int(e.exp)
    return Ratio(Fraction(e.p, e.q)) if e.is_Rational else leaves[e]


class Series:
    """The sum of a known term, from `lo` as far as the index s."""

    def __init__(self, term: Node, s: Node, lo: Node) -> None:
        self.term, self.s, self.lo = term, s, lo

    def at(self, formula: Expr, value: Expr) -> Expr:
        return Expr(substitute(formula.node, {self.s: value.node}))

    def closed_form(self) -> Expr | None:
        f, lo, following = Expr(self.term), Expr(self.lo), plain(at(self.term, self.s, plus(self.s, 1)))
        following = unrolled(following, [x for x in folds([following]) if has(x, self.s)])
        formulas = formal(self.term, following)
        value = formulas.field.value(self.term)
        if not value or not (r := _gosper(formulas, formulas.field.value(following) / value, self.s)):
            return None
        try:
            ends = (self.at(Expr(r), lo), Expr(r) + 1)
            first, last = (Expr(formulas.written(formulas.field.value(each.node))) for each in ends)
        except ZeroDivisionError:  # the first term is 0
            return self.at(f * Expr(r), Expr(self.s) + 1) - self.at(f * Expr(r), lo + 1) + self.at(f, lo)
        return f * last - self.at(f, lo) * first

    def antiderivative(self) -> Expr | None:
        """Of a power of a linear function."""
        if any(x is not self.s and has(x, self.s) for x in unknowns(self.term)):
            return None
        formulas = formal(self.term)
        if not (slope := formulas.derivative(f := formulas.field.value(self.term), self.s)):
            return None
        rate = formulas.derivative(linear := formulas.field.reduced(f / slope), self.s)
        if not rate or formulas.moving(rate, self.s):
            return None
        if rate == -UNIT:
            return Expr(formulas.written(-f * linear)) * log(Expr(formulas.written(-linear)))
        if has_transcendental(self.term):
            return Expr(self.term) * Expr(formulas.written(linear / (UNIT + rate)))
        return Expr(formulas.written(formulas.field.reduced(f * linear / (UNIT + rate))))

    def estimates(self) -> Iterator[tuple[Expr, Set[int]]]:
        """Formulas, each with the signs that it may have less the sum: a closed form, or else bounds.

        Those are by the integral, from either side and at the midpoints.
        """
        f, s, lo = Expr(self.term), Expr(self.s), Expr(self.lo)
        if not has(self.term, self.s) or any(
            has(x, self.s) and x.op not in (Op.SIZE, Op.PRODUCT) for x in unknowns(self.term)
        ):
            return
        if (area := self.antiderivative()) is not None:
            yield self.at(f, lo) + area - self.at(area, lo), {1, -1}
            yield self.at(area, s + 1) - self.at(area, lo), {1, -1}
            yield self.at(f, lo) + self.at(area, s + HALF) - self.at(area, lo + HALF), {1, -1}
        elif (formula := self.closed_form()) is not None:
            yield formula, {0}


def estimated(goal: Goal, total: Node, s: Node) -> Iterator[Node]:
    """Comparisons of a sum as far as s with formulas. A root gives way to its square, and an entry to its bound."""
    term, partial = plain(instantiate(total, s)), Expr(make(Op.SUM, total.args[0], s, *total.args[2:]))
    for formula, signs in Series(term, s, total.args[0]).estimates():
        yield from (
            {0: partial == formula, 1: partial <= formula, -1: formula <= partial}[k].node for k in sorted(signs)[::-1]
        )
    for root in (x for x in parts(term) if x.op is Op.POW and x.args[1].data == HALF and has(x, s)):
        if (larger := Series(substitute(term, {root: root.args[0]}), s, total.args[0]).closed_form()) is not None:
            yield (partial <= larger).node
    for small, large in (plain(fact).args for fact in entry_facts(goal, s) if plain(fact).op in (Op.LE, Op.LT)):
        absolute = small.op is Op.MAXIMUM and small not in parts(term) and small.args[1] is make(Op.NEG, small.args[0])
        for part, bound, sign in ((small.args[0] if absolute else small, large, 1), (large, small, -1)):
            if part in parts(term) and any(x.op is not Op.SIZE and has(x, s) for x in unknowns(part)):
                for formula, signs in Series(substitute(term, {part: bound}), s, total.args[0]).estimates():
                    if signs & {0, sign}:
                        yield (
                            formula <= partial if sign < 0 else (abs(partial) if absolute else partial) <= formula
                        ).node


def without_a_factor(total: Node, s: Node, op: Op) -> Iterator[tuple[Node, Node]]:
    """A factor of a sum's term that is a logarithm or a power, at an end of the range, and the sum of the rest."""
    term, i = plain(instantiate(total, s)), fresh_index()
    for part in (x for x in parts(term) if x.op is op and has(x, s)):
        factor, rest = _factor_with(term, part), substitute(term, {part: ONE})
        if has(rest, s) and not has(substitute(factor, {part: ONE}), s):
            others = bind(Op.SUM, total.args[:2], [i], substitute(rest, {s: i}))
            yield from ((at(factor, s, end), others) for end in total.args[1::-1])


def _factor_with(term: Node, part: Node) -> Node:
    """The term with 1 in place of the factors that lack the part."""
    if part not in parts(term):
        return ONE
    if term.op is Op.POW and term.args[1].op is Op.CONST:
        return make(Op.POW, _factor_with(term.args[0], part), term.args[1])
    return make(term.op, *(_factor_with(x, part) for x in term.args)) if term.op in (Op.MUL, Op.DIV) else term


def tails(total: Node, s: Node) -> Iterator[Node]:
    """Guesses at what a sum as far as s has yet to gain: multiples of its last term, or a product in that."""
    term = plain(instantiate(total, s))
    products = [x for x in folds([term]) if x.op is Op.PRODUCT and has(x.args[1], s) and not has(x.args[0], s)]
    inner = (plain(instantiate(x, x.args[0])) for x in folds([term]) if x.op is Op.SUM)
    for ratio in (x.args[0] for each in inner for x in parts(each) if x.op is Op.POW and has(x.args[1], s)):
        yield (Expr(term) * Expr(ratio) / (1 - Expr(ratio))).node  # a moving average goes on to decay
    if all(x.op is Op.SIZE or x in products or not has(x, s) for x in unknowns(term)):
        f = Expr(term)
        yield from (tail.node for tail in (f, 2 * f, Expr(s) * f, 2 * Expr(s) * f) if has(term, s))
    else:
        yield from (shorter(x, -1) for x in products)
