"""Takes logarithms of the two sides of a comparison, or exponentials."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.node import Op
from lemmata.symbolic.kernel.algebra.elementary import UNIT
from lemmata.symbolic.kernel.algebra.ratios import Ratio
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.reals.formulas import by_powers, positions
from lemmata.symbolic.tactics.reals.problem import Problem, closed, signed
from lemmata.symbolic.tactics.reals.terms import parts

LARGEST_WEIGHT = 12  # of a logarithm that becomes a power


def by_logarithms(problem: Problem, p: Ratio) -> Iterator[Step | None]:
    """For 0 <= p, where p has two terms in the exponentials that a derivative would not make simpler."""
    formulas, field = problem.formulas, problem.formulas.field
    exponents = {
        k: field.exponents[g]
        for k in formulas.transcendentals(p)
        if (g := field.generators[field.nodes[k]]) in field.exponents
    }
    curved = [
        k
        for k, u in exponents.items()
        if u.top.total_degree() > 1 or not u.bottom.is_one() or formulas.transcendentals(u)
    ]
    for chosen in ([*exponents], curved) if curved or len(p.top) == 2 else ():
        if len(powers := by_powers(p, chosen)) == 2:
            yield _of_two_terms(problem, *powers.items())
            return


def _of_two_terms(problem: Problem, first: tuple[Ratio, Ratio], second: tuple[Ratio, Ratio]) -> Step | None:
    written, field = problem.formulas.written, problem.formulas.field
    for _, c in (first, second):
        if len(signs := problem.signs_of(c)) != 1:
            return problem.cases(signed(written(c), 1, True))
        if not field.follows(c, signs):
            if field.follows(c, {0, *signs}):
                return problem.cases(make(Op.EQ, written(c), ZERO))
            return problem.having(signed(written(c), min(signs), True)) or problem.cases(
                signed(written(c), min(signs), True)
            )
    if (sign := min(problem.signs_of(first[1]))) in problem.signs_of(second[1]):
        return None
    large, small = (m * c for m, c in (first, second)[::sign])
    that = make(Op.LT if problem.strict else Op.LE, make(Op.LOG, written(-small)), make(Op.LOG, written(large)))
    return problem.having(that, lambda left: closed(left, using=[that], exp=that))


def by_exponentials(problem: Problem, p: Ratio) -> Step | None:
    """For 0 <= p, where p is a sum of logarithms with small numbers for weights, and of exponents that the goal has."""
    formulas, field = problem.formulas, problem.formulas.field
    logs = [k for k in positions(p) if field.nodes[k].op is Op.LOG]
    weights = [c for m, c in by_powers(p, logs).items() if m != UNIT]
    if not logs or not {*formulas.transcendentals(p)} <= {*logs} or len(signs := problem.signs_of(weights[0])) != 1:
        return None
    u = p / weights[0] * Ratio(signs.pop())
    exponents = {UNIT, *(piece for exponent in field.exponents.values() for _, piece in exponent.pieces())}
    for c, piece in u.pieces():
        if piece not in exponents and (
            piece not in field.logarithms or abs(c.numerator) * c.denominator > LARGEST_WEIGHT
        ):
            return None
    that, chain = signed(formulas.written(u), 1, problem.strict), Chain(problem.goal, problem.side)
    if that is problem.goal.claim:
        return closed(problem.goal, exp=that)
    return (
        chain.closed(closed(chain.goal, using=[that]))
        if chain.cut(that, lambda left: closed(left, exp=left.claim))
        else None
    )


def out_of_a_logarithm(problem: Problem, p: Ratio) -> Step | None:
    """For 0 <= p, where p has one logarithm of a sum of real powers: compare that sum with an exponential."""
    formulas, nodes = problem.formulas, problem.formulas.field.nodes

    def has_power(k: int) -> bool:
        return any(x.op is Op.EXP and any(y.op is Op.LOG for y in parts(x)) for x in parts(nodes[k]))

    nested = [k for k in positions(p) if has_power(k)]
    if len(nested) != 1 or nodes[nested[0]].op is not Op.LOG or p.top.degrees()[nested[0]] != 1:
        return None
    weight = next(iter(by_powers(p, nested).values()))
    if len(signs := problem.signs_of(weight)) != 1:
        return None
    u = formulas.written(p / weight * Ratio(signs.pop()))
    that, above = signed(u, 1, problem.strict), signed(make(Op.SUB, make(Op.EXP, u), ONE), 1, problem.strict)

    def finish(left: Goal) -> Step | None:
        chain = Chain(left, problem.side)
        if chain.cut(that, lambda each: closed(each, using=[above], exp=each.claim)):
            return chain.closed(closed(chain.goal, using=[that]))
        return None

    return problem.having(above, finish)
