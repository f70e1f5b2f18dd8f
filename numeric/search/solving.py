"""The strategies that solve for a point, where chance would never hit one."""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Iterable

from lemmata.language.conditions import to_have_value
from lemmata.language.core.construct import all_of, make
from lemmata.language.core.node import IMPROPER, Op, conjuncts, unwrap, walk
from lemmata.numeric.sample import projection, sizes, solver
from lemmata.numeric.sample.admissible import is_plain, static_value
from lemmata.numeric.sample.constraints import read, subformulas
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.points import solve_hypotheses
from lemmata.numeric.sample.sampler import Sampler
from lemmata.numeric.search.sampling import affordable
from lemmata.numeric.search.state import Search
from lemmata.symbolic.kernel.evaluate.judge import Outcome

_FAR = 6  # the scale of the starts that reach the second period of a periodic function
_GRID = 2500  # choices of sizes that are gone through in plain arithmetic


def _for_newton(search: Search, count: int) -> list[Sampler]:
    small = [each for each in search.visited if 0 < each.layout.width <= projection.MOST_UNKNOWNS and count]
    return search.with_suspects([*small[: count // 2], *[*filter(search.nontrivial, small)][:count]], small)


def hard_hypotheses(search: Search) -> None:
    """Project onto equations that no construction solves, and solve for a point where none has met the hypotheses."""
    count, starts = search.effort.solver_sizes, search.effort.newton_starts
    if search.analysis.unsolved:
        search.each(_for_newton(search, count), lambda each: projection.project(each, starts), search.verify)
    unmet = [each for each in search.visited if not each.candidates and "projection" not in each.methods and count]
    search.each(search.with_suspects([] if search.confirmed else unmet[:count], unmet), solve_hypotheses, search.verify)


def size_equations(search: Search) -> None:
    """Sizes that solve an equation of the claim's, such as n² + m² = k², which none of those visited does."""
    statement = search.statement
    written = walk([*statement.given, statement.then], lambda n: n.args[1:] if n.key and n.args[1:] else n.args)
    equations = (node for node in written if node.op is Op.EQ and node.static and not node.loose)
    costly = (Op.SIN, Op.COS, *IMPROPER)  # as arrays are; and balls never show that such an equation is met
    equations = (each for each in equations if not any(part.shape or part.op in costly for part in walk([each])))
    for equation in equations if search.effort.solver_sizes else ():
        if not any(static_value(equation, each.sizes) for each in search.visited):
            _visit_a_few(search, sizes.solutions(statement, equation, _GRID))


def size_conclusions(search: Search) -> None:
    """What the conclusion says of sizes alone is tried at every small choice, since few may break it."""
    parts = [part for part in conjuncts(search.statement.then) if is_plain(part) and search.effort.solver_sizes]
    choices = itertools.islice(sizes.ascending(search.space), _GRID if parts else 0)
    _visit_a_few(search, (each for each in choices if not all(static_value(part, each) for part in parts)))


def _visit_a_few(search: Search, choices: Iterable[dict[str, int]]) -> None:
    found = search.unvisited(itertools.islice(choices, 6))
    search.each(affordable(search, found, 0.5), lambda each: search.visit(each, 4e6, 3, 4))


def z3(search: Search) -> None:
    """Ask z3 for a point that breaks the conclusion, or leaves it without a value."""
    then, count = search.statement.then, search.effort.solver_sizes
    if not count or not solver.suits(search.statement):
        return
    conditions = [c.proposition for c in to_have_value(then) if not c.proposition.static]
    claims = [then, all_of(conditions)] if conditions and Outcome.UNDEFINED not in search.checker.found else [then]
    small = [each for each in search.visited if 0 < each.layout.width <= solver.MOST_UNKNOWNS]
    for claim in claims:
        search.each(search.with_suspects(small[: count - 1], small), functools.partial(solver.solve, claim=claim))


def roots(search: Search) -> None:
    """Newton's method from far starts: on transcendental equations, and on what a conclusion says is unequal."""
    then, starts = search.statement.then, 3 * search.effort.newton_starts
    work = search.effort.sampling * SECOND / 10  # for one of the twenty or so steps
    samplers = _for_newton(search, search.effort.solver_sizes // 2)
    samplers = [each for each in samplers if each in search.suspects or each.cost.of(starts * each.layout.width) < work]
    if search.analysis.unsolved and not solver.suits(search.statement):
        search.each(samplers, lambda each: projection.project(each, starts, _FAR))
    if not any(node.op is Op.NOT and unwrap(node.args[0]).op is Op.EQ for node in subformulas(then)):
        return

    def solve(sampler: Sampler) -> None:
        rng = random.Random(0)
        readings = (read([make(Op.NOT, then)], rng) for _ in range(4))
        for zeros in dict.fromkeys(tuple(c.subject for c in each if c.kind == "zero") for each in readings):
            found = projection.solutions(sampler, starts, _FAR / 2, zeros) if zeros else []
            seen = ((each, sampler.read(each.builder.build(each.raw[None]))) for each in found)
            for each in itertools.islice((each for each, row in seen if row.met[0] and row.slack[0] < 1e-6), 2):
                if not search.checker.finished:
                    sampler.submit(each, violation=True)

    search.each(samplers, solve)
