"""Shows the sign of a polynomial in exponentials, logarithms and sines: by its factors, by balls, or by its slope."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.flat import dump
from lemmata.language.core.node import Node, Op
from lemmata.symbolic.kernel.algebra.ratios import Ratio
from lemmata.symbolic.kernel.goals import Goal, Step
from lemmata.symbolic.kernel.proof import left_by
from lemmata.symbolic.tactics.attempt import Search
from lemmata.symbolic.tactics.forwards.chain import Chain, by_step
from lemmata.symbolic.tactics.reals.anchors import Path, Plan, Planner
from lemmata.symbolic.tactics.reals.logarithms import by_exponentials, by_logarithms, out_of_a_logarithm
from lemmata.symbolic.tactics.reals.problem import Problem, closed, signed
from lemmata.symbolic.tactics.reals.tails import by_tails
from lemmata.symbolic.tactics.reals.terms import has_transcendental, parts, size, unknowns

MOST_PLANS, MOST_CUTS = 2, 2  # that are tried for one goal


def hard_factors(problem: Problem) -> list[Ratio]:
    """The transcendental factors whose signs the claim needs, and that are not evident."""
    formulas = problem.formulas

    def is_needed(p: Ratio, e: int) -> bool:
        signs = formulas.field.evident(p)
        return (e % 2 == 1 and signs >= {1, -1}) or (problem.strict and e > 0 and 0 in signs)

    return [p for p, e in problem.ratio.factors[1] if formulas.transcendentals(p) and is_needed(p, e)]


def by_factors(problem: Problem) -> Iterator[Step | None]:
    """Settle each transcendental factor by itself. z3 does the others."""
    formulas, hard = problem.formulas, sorted(hard_factors(problem), key=problem.formulas.cost)
    mixed = [p for p, e in problem.ratio.factors[1] if (e % 2 or p in hard) and len(problem.signs_of(p)) == 2]
    if hard and mixed:
        linear = [x for p in mixed for x in _zeros(problem, p)]
        yield problem.cases(min([*linear, *(signed(formulas.written(p), 1, False) for p in mixed)], key=size))
    elif hard and (signs := problem.signs_of(hard[0])):
        if hard[1:]:
            yield problem.having(signed(formulas.written(hard[0]), min(signs), problem.strict))
        else:
            yield from _of_polynomial(problem, hard[0] * Ratio(min(signs)))


def through_a_bound(problem: Problem) -> Iterator[Step | None]:
    """For an algebraic claim: put in an unknown's place the transcendental term that bounds it."""
    if len(signs := problem.signs_of(p := Ratio(problem.ratio.top))) == 1:
        plans = Planner(problem, p * Ratio(signs.pop()), bounds_only=True).plans()
        yield from (_following(problem, plan) for plan in itertools.islice(plans, MOST_PLANS))


def _zeros(problem: Problem, p: Ratio) -> Iterator[Node]:
    """Comparisons of an unknown with 0 or another, on either side of which the polynomial keeps its sign."""
    written = problem.formulas.written(p)
    sign, xs = problem.samples.sign(written), unknowns(written)
    for gap in [*xs, *(make(Op.SUB, x, y) for x, y in itertools.combinations(xs, 2))]:
        product = sign * problem.samples.sign(gap)
        if product.any() and (product.min() >= 0 or product.max() <= 0):
            yield signed(gap, 1, False)


def _of_polynomial(problem: Problem, p: Ratio) -> Iterator[Step | None]:
    """For a polynomial that is not negative, and from which the claim follows."""
    planner = Planner(problem, p)
    yield by_exponentials(problem, p)
    for c in [c for c in problem.like_terms(p) if -1 in problem.formulas.field.evident(c)][:1]:
        yield problem.having(signed(problem.formulas.written(c), 1, problem.strict))
    if found := planner.enclosure():
        chain, that = Chain(problem.goal, problem.side), signed(found[0], 1, True)
        if chain.cut(that, lambda left: by_step(left, found[1], problem.side)):
            yield chain.closed(closed(chain.goal, using=[that]))
    yield from map(problem.cases, planner.halves())
    yield out_of_a_logarithm(problem, p)
    yield from by_tails(problem, p, problem.prover.library)
    plans = itertools.islice(planner.plans(), MOST_PLANS)
    if planner.forms and not planner.forms[0].cost and (plan := next(plans, None)):
        yield from by_logarithms(problem, p) if plan.form.cost else ()
        yield _following(problem, plan)
        yield from () if plan.form.cost else by_logarithms(problem, p)
    else:
        yield from by_logarithms(problem, p)
    yield from (_following(problem, plan) for plan in plans)
    tried: list[Node] = []
    for that in (that for that in planner.cuts() if that not in tried and that not in problem.goal.facts):
        tried.append(that)
        yield problem.cases(that)
        if len(tried) == MOST_CUTS:
            return


def _following(problem: Problem, plan: Plan) -> Step | None:
    """Where the plan divides by what may be 0, that case is taken apart first."""
    formulas, (start, _) = problem.formulas, plan.paths[0].ends
    divisors = [
        formulas.written(p) for p, e in plan.form.value.factors[1] if e < 0 and not formulas.moving(p, plan.form.x)
    ]
    for divisor in [*divisors, *(node.args[1] for node in parts(start) if node.op is Op.DIV)]:
        if not formulas.field.follows(formulas.field.value(divisor), {1, -1}) and not has_transcendental(divisor):
            return problem.cases(make(Op.EQ, divisor, ZERO))
    return _along(problem, problem.goal, plan.paths)


def _along(problem: Problem, goal: Goal, paths: Sequence[Path]) -> Step | None:
    """Use the rule `monotone`, on each side of the start if there are two paths."""
    if paths[1:]:
        step = {"rule": "either", "that": dump([make(Op.LE, *paths[0].ends)])}
        return by_step(goal, step, problem.side, *(functools.partial(_along, problem, paths=[path]) for path in paths))
    [path], prover = paths, problem.prover
    *conditions, slope, start, last = left_by(goal, path.step)

    def side(left: Goal) -> Step | None:
        # That the end is beyond a root is often the claim in another form.
        circular = path.is_root and {*left.claim.args} == {*path.ends} and has_transcendental(path.ends[0])
        return closed(left) if circular else prover.side(left)

    searches: list[tuple[Search, Goal]] = [
        (problem.prove, start),
        *((side, each) for each in conditions),
        (functools.partial(prover.prove, near=path.samples), slope),
    ]
    proofs = [*itertools.takewhile(bool, (search(each) for search, each in searches))]
    if len(proofs) < len(searches):
        return None
    ending = closed(last, using=last.facts[len(goal.facts) :][:1]) or problem.prove(last)
    return ending and {**path.step, "then": [*proofs[1:], proofs[0], ending]}
