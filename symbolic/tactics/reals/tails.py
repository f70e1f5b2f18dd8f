"""Puts a bound from the library in place of a tail of the normal law, which no derivative reaches at infinity."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, make
from lemmata.language.core.node import Op, unwrap
from lemmata.symbolic.kernel.algebra.ratios import Ratio
from lemmata.symbolic.kernel.goals import Step
from lemmata.symbolic.library.catalogue import Library
from lemmata.symbolic.tactics.forwards.chain import Chain
from lemmata.symbolic.tactics.forwards.generalising import lemma_at
from lemmata.symbolic.tactics.reals.formulas import positions
from lemmata.symbolic.tactics.reals.problem import Problem, closed, signed

# Each compares 1 - normal_cdf(x) with a formula. The number is the side on which the formula stands.
BOUNDS = {"normal/tail": 1, "normal/mills": 1, "normal/mills-below": 0}


def by_tails(problem: Problem, p: Ratio, library: Library) -> Iterator[Step | None]:
    """For 0 <= p."""
    formulas = problem.formulas
    tails = [node for k in positions(p) if (node := formulas.field.nodes[k]).op is Op.NORMAL_CDF]
    if len(tails) != 1 or len(signs := problem.samples.signs(tails[0].args[0])) != 1:
        return
    [cdf], upper = tails, signs == {1}
    for name in (name for name in BOUNDS if name in library):
        step, [bound] = lemma_at(
            name, library[name].statement, {"x": cdf.args[0] if upper else make(Op.NEG, cdf.args[0])}
        )
        tail = unwrap(bound).args[BOUNDS[name]]
        lesser = substitute(formulas.written(p), {cdf: make(Op.SUB, ONE, tail) if upper else tail})
        if -1 in problem.samples.signs(lesser) | problem.samples.signs(make(Op.SUB, formulas.written(p), lesser)):
            continue
        chain, that = Chain(problem.goal, problem.side), signed(lesser, 1, problem.strict)
        if chain.take(step) and chain.cut(that, problem.prove):
            yield chain.closed(closed(chain.goal, using=[bound, that]))
