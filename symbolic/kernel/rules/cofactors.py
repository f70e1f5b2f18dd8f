"""The rule `cofactors`: an equation of matrices is a combination of equations that are known.

The known ones are numbered: first those of the goal's letters and facts, and then one for each of the step's `lines`.
  ["transpose", k] and ["trace", k]
  ["same", x, y, k, ...]: two letters are one function of operands whose differences are these equations
  ["sum", rows, columns, [[scale, left, k, right], ...]] is Σ scale · left · (equation k) · right
The last line must be the claim's difference, or 1 if the claim is false. A dimension is given by its number.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from flint import fmpq

from lemmata.language.core.construct import FALSE, ONE, ZERO, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, unwrap
from lemmata.language.vocabulary.arrays import kron
from lemmata.language.vocabulary.matrices import inv
from lemmata.symbolic.kernel.algebra.facts import equations_by, invertible_by, unequal_by
from lemmata.symbolic.kernel.algebra.matrices import Reader
from lemmata.symbolic.kernel.algebra.words import Letter, Poly, plus, scalar
from lemmata.symbolic.kernel.evaluate.numbers import Number
from lemmata.symbolic.kernel.goals import Goal, Rejected, Step
from lemmata.symbolic.kernel.rules.logic import fresh_name

MOST_PRODUCTS = 2_000_000  # of words


class Problem(Reader):
    """A goal in letters. It holds if `target` is 0."""

    def __init__(self, goal: Goal, work: int = MOST_PRODUCTS) -> None:
        super().__init__(goal, work)
        self.goal, claim = goal, unwrap(goal.claim)
        if claim is not FALSE and (claim.op not in (Op.EQ, Op.LE) or any(x.shape[2:] for x in claim.args)):
            raise Rejected("the claim is no equation of matrices")
        self.target = self.settled(scalar(1) if claim is FALSE else self.difference(*claim.args))

    def settled(self, p: Poly) -> Poly:
        """The polynomial in the light of the blocks that were met after it was read."""
        return self.combine(p.rows, p.columns, p.terms.items())

    def known(self) -> list[Poly]:
        """The equations of the letters and the facts."""
        equal = [pair for fact in self.goal.facts for pair in self.stated_by(fact)]
        for left, right in equal:
            self.equate(left, right)
        regular = {p.key for p, _ in self.invertible}
        for node in list(self.krons):
            if all(x.shape[1:] and self.read(x).key in regular for x in node.args[1:]):
                self.note_inverses(self.read(node), self.read(kron(*map(inv, map(Expr, node.args[1:]))).node))
        if self.determinants:
            det = functools.partial(self.determinant, loose=frozenset(i.data.level for i in self.full))
            for left, right in equal:
                if left.rows is left.columns:
                    self.equate(det(left), det(right))
            for matrix, inverse in self.invertible:
                self.equate(self.times(det(matrix), det(inverse)), scalar(1))
        shaped: list[Letter | Poly] = [*self.letters.values(), *self.equations.values(), self.target]
        self.dimensions = list(dict.fromkeys([ONE, *(n for each in shaped for n in (each.rows, each.columns))]))
        for n in self.dimensions:
            self.number(n)  # so that no line adds a letter
        self.target = self.settled(self.target)
        return [self.settled(zero) for zero in self.equations.values()]

    def stated_by(self, fact: Node) -> list[tuple[Poly, Poly]]:
        """The equations in a fact. What it shows to be invertible, or not 0, is noted on the way."""
        if matrix := invertible_by(fact):
            self.inverse(matrix)
        if (sides := unequal_by(fact)) and (self.determinants or not matrix):
            self.ring.note_nonzero(self.difference(*sides).terms.get((), 0))
        pairs = (p.args for p in equations_by(fact) if p.op is Op.EQ and not any(side.shape[2:] for side in p.args))
        return [(self.spread_to(left, right), self.spread_to(right, left)) for left, right in pairs]

    def line(self, written: Sequence[Any], known: Sequence[Poly]) -> Poly:
        """The polynomial that a line shows to be 0."""
        match written:
            case ["transpose", k]:
                return self.transpose(known[k])
            case ["trace", k] if known[k].rows is known[k].columns:
                return self.trace(known[k])
            case ["same", x, y, *equal]:
                (f, left), (g, right) = self.applications[x], self.applications[y]
                gaps = (plus(plus(p, q, -1), known[k], -1) for p, q, k in zip(left, right, equal, strict=True))
                fit = f == g and all(known[k][:2] == p[:2] for p, k in zip(left, equal, strict=True))
                if fit and not any(self.settled(gap).terms for gap in gaps):
                    return plus(self.poly([x]), self.poly([y]), -1)
            case ["sum", rows, columns, terms]:
                total = Poly(self.dimensions[rows], self.dimensions[columns], {})
                for scale, left, k, right in terms:
                    self.check_fit(total, left, known[k], right)
                    products = (((*left, *word, *right), c) for word, c in known[k].terms.items())
                    total = plus(total, self.combine(total.rows, total.columns, products), self.scale(*scale))
                return total
        raise Rejected("a line is malformed")

    def check_fit(self, total: Poly, left: Sequence[int], zero: Poly, right: Sequence[int]) -> None:
        if any(x < 0 and self.letters[x].diagonal for x in [*left, *right]):
            raise Rejected("a diagonal letter is its own transpose")
        middle = [] if zero.is_scalar else [zero[:2]]
        shapes = [*(self.letters[x][:2] for x in left), *middle, *(self.letters[x][:2] for x in right)]
        ends = [total.rows, *(n for shape in shapes for n in shape), total.columns]
        if any(a is not b for a, b in zip(ends[::2], ends[1::2], strict=True)):
            raise Rejected("the factors of a line do not fit")

    def scale(self, top: Sequence[Any], bottom: Sequence[Any]) -> Number:
        """A quotient of polynomials. Each is a list of terms: a rational, and the words whose traces multiply it."""
        above, below = (
            sum(math.prod((self.ring.symbol(tuple(word)) for word in words), start=fmpq(c)) for c, *words in terms)
            for terms in (top, bottom)
        )
        return above * self.ring.inverse(below)


def cofactors(goal: Goal, step: Step) -> list[Goal]:
    problem = Problem(goal)
    known = problem.known() if step.get("lines") else [problem.target._replace(terms={})]
    for written in step.get("lines") or ():
        known.append(problem.line(written, known))
    if known[-1][:2] != problem.target[:2] or plus(problem.target, known[-1], -1).terms:
        raise Rejected("the two sides differ as polynomials in matrices")
    return []


def injective(goal: Goal, step: Step) -> list[Goal]:
    """A singular X has a square Z that is not 0 with X Z = 0, and on the other `side` one with Z X = 0."""
    claim = unwrap(goal.claim)
    equation = unwrap(claim.args[0]) if claim.op is Op.NOT else FALSE
    if equation.op is not Op.EQ or equation.args[0].op is not Op.DET or equation.args[1] is not ZERO:
        raise Rejected("the claim is not that a matrix is invertible")
    x = equation.args[0].args[0]
    z = make(Op.VAR, *x.shape, data=fresh_name(goal, "Z"))
    product = make(Op.MATMUL, z, x) if step.get("side") else make(Op.MATMUL, x, z)
    return [goal.assuming(make(Op.EQ, product, ZERO)).showing(make(Op.EQ, z, ZERO))]
