"""The tactic for a sum over a row of Pascal's triangle, as in the moments of a binomial law."""

from __future__ import annotations

import functools
import operator

from lemmata.language.core.binding import bind, opened
from lemmata.language.core.construct import ONE, ZERO, dimension, make
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import COMPARISONS, Node, Op, unwrap, walk
from lemmata.language.vocabulary.folds import binomial
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.forwards.generalising import lemma_at
from lemmata.symbolic.tactics.inequalities import by_z3

LEMMA = "binomial/moments"


def by_binomials(goal: Goal, attempt: Attempt) -> Step | None:
    """It writes the term as a weight times C(n, i) aⁱ bⁿ⁻ⁱ. The lemma knows the sum if the weight is quadratic."""
    sums = (x for x in walk([goal.claim]) if x.op is Op.SUM and x.args[0] is ZERO and not (x.loose or x.shape))
    total = next((x for x in sums if any(y.key == "binomial" for y in walk([x]))), None)
    if total is None or unwrap(goal.claim).op not in COMPARISONS or LEMMA not in attempt.library:
        return None
    ([i], term), n = opened(total), total.args[1]
    parts, coefficient = _factors(term), binomial(Expr(n), Expr(i))
    rising, falling = ([x for x in parts if _is_power(x, e)] for e in (i, make(Op.SUB, n, i)))
    rest = [x for x in parts if x not in (*rising, *falling) and repr(x) != repr(coefficient.node)]
    if len(rest) + len(rising) + len(falling) != len(parts) - 1:
        return None
    a, b = (_product([x.args[0] for x in powers]) for powers in (rising, falling))
    weighted = _product(rest) * (coefficient * a ** Expr(i) * b ** Expr(make(Op.SUB, n, i)))
    same, chain = make(Op.EQ, total, bind(Op.SUM, total.args[:2], [i], weighted.node)), Chain(goal, attempt.search)
    step, _ = lemma_at(LEMMA, attempt.library[LEMMA].statement, {"a": a.node, "b": b.node, "k": n})
    termwise = functools.partial(by_step, step={"rule": "pointwise", "which": 0}, side=attempt.search)
    if not chain.cut(same, termwise) or not chain.take(step):
        return None
    return chain.closed(by_z3(chain.goal, chain.goal.facts, (True, False)))


def _factors(term: Node) -> list[Node]:
    if term.op is Op.DIV:
        return [*_factors(term.args[0]), make(Op.DIV, ONE, term.args[1])]
    return [x for arg in term.args for x in _factors(arg)] if term.op is Op.MUL else [term]


def _is_power(factor: Node, exponent: Node) -> bool:
    return factor.op is Op.POW and not factor.args[0].loose and dimension(factor.args[1]) is dimension(exponent)


def _product(factors: list[Node]) -> Expr:
    return functools.reduce(operator.mul, map(Expr, factors or [ONE]))
