"""Makes a goal smooth: solves its equations, and takes cases on its kinks."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator

from lemmata.language.core.construct import ZERO, make
from lemmata.language.core.node import Node, Op, unwrap, walk
from lemmata.symbolic.kernel.algebra.unfold import is_index
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.reals.problem import Problem, closed, is_equation, signed
from lemmata.symbolic.tactics.reals.terms import parts, size, unknowns

Method = Callable[[], Step | None]
MOST_SOLUTIONS = 2  # that are tried


def _solutions(problem: Problem) -> Iterator[tuple[tuple[int, ...], Node, Node, Node]]:
    """A rank, an unknown, its value and the equation that gives it. An unknown that nothing bounds is the best."""
    formulas = problem.formulas
    bounded = {x for fact in problem.facts if not is_equation(fact) for x in unknowns(fact)}
    for fact, r in problem.equations:
        factors = [p for p, e in r.factors[1] if e > 0 and 0 in formulas.field.evident(p)]
        for x in unknowns(fact) if len(factors) == 1 else ():
            if len(roots := formulas.roots(factors[0], x)) == 1 and (x.op is Op.VAR or is_index(roots[0])):
                doubts = sum(node.op in (Op.DIV, Op.LOG, Op.POW) for node in parts(roots[0]))
                yield (x not in unwrap(fact).args, x in bounded, doubts, size(roots[0])), x, roots[0], fact


def elimination(problem: Problem) -> Method | None:
    """A way to go on with one unknown fewer."""
    for _, x, root, fact in sorted(_solutions(problem), key=lambda each: each[0])[:MOST_SOLUTIONS]:
        chain, sides = Chain(problem.goal, problem.side), unwrap(fact).args
        solved = fact if x in sides and x not in walk([sides[sides[0] is x]]) else make(Op.EQ, x, root)
        if not chain.cut(solved, lambda left: closed(left) or closed(left, exp=left.claim)):
            continue
        step = {
            "rule": "eliminate",
            "fact": chain.goal.facts.index(solved),
            "side": int(unwrap(solved).args[0] is not x),
        }
        return functools.partial(chain.ended, step, problem.prover.prove)
    return None


def _by_sign(problem: Problem, scalar: Node, strict: bool = False) -> Step | None:
    if len(signs := problem.samples.signs(scalar)) != 1:
        return problem.cases(signed(scalar, 1, strict))
    if strict and signs == {1} and not closed(problem.goal.showing(signed(scalar, 1, True))):
        return problem.cases(signed(scalar, 1, True))
    return problem.having(signed(scalar, min(signs), strict and signs == {1}))


def kinks(problem: Problem) -> Iterator[Method]:
    """Ways to be rid of a choice, an absolute value, a step, or a power whose base may be 0. Small ones come first."""
    nodes = [*walk([problem.formulas.written(problem.ratio)])]
    stated = (problem.formulas.written(problem.formulas.field.value(gap)) for gap, _ in problem.stated)
    for node in (node for node in [*nodes, *walk(stated)] if node.op is Op.CASES):
        yield functools.partial(problem.cases, make(Op.NOT, node.args[0]))
    for node in sorted((node for node in nodes if node.key == "abs" or node.op is Op.STEP), key=size):
        yield functools.partial(_by_sign, problem, node.args[-1], node.op is Op.STEP)
    field = problem.formulas.field
    for node in (node for node in nodes if node.op is Op.POW and node in field.generators):
        base, exponent = node.args
        if field.generators[node] in field.bases:
            continue
        if -1 in problem.samples.signs(base):
            yield lambda: None
        elif closed(problem.goal.showing(signed(base, 1, False))):
            yield functools.partial(problem.cases, make(Op.EQ, exponent if base is ZERO else base, ZERO))
        else:
            yield functools.partial(_by_sign, problem, base)
