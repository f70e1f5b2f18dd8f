"""The worst case of a claim at one choice of sizes and parameters."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.node import Op, dependents
from lemmata.language.statement import Statement
from lemmata.numeric.functions.estimation import classes
from lemmata.numeric.functions.estimation.failures import Case, Failures
from lemmata.numeric.functions.estimation.program import NOISE, Optimum, Program
from lemmata.numeric.functions.estimation.roles import Roles
from lemmata.numeric.functions.estimation.rounding import PLAIN, rounded
from lemmata.numeric.functions.estimation.witness import Witness
from lemmata.numeric.search.findings import Doubt
from lemmata.symbolic.kernel.evaluate.judge import Outcome, allows, judge
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

STEEPEST = (4, 64, 4096)
MOST_VECTORS = 48
ROUNDINGS = 4  # for the kernel to judge, from one program


@dataclass
class Trial:
    """Neither `holds` nor a `refutation` nor a `doubt` means that the program says nothing of the claim."""

    parameters: Point
    holds: bool = False
    sides: tuple[float, float] | None = None  # of the conclusion in the worst case: the one claimed to be smaller first
    refutation: Point | None = None
    doubt: Doubt | None = None
    work: float = 0.001  # in nominal seconds

    @property
    def vanishes(self) -> bool:
        """Whether both sides are 0, as they are for many claims where all points coincide."""
        return self.sides is not None and max(map(abs, self.sides)) < 1e-5

    @property
    def excess(self) -> float:
        """By how much the conclusion fails, from −1 to 1."""
        small, large = self.sides or (-1, 1)
        return (small - large) / (abs(small) + abs(large) + 1e-5)


def trial(statement: Statement, roles: Roles, parameters: Point, *, certify: bool = True) -> Trial:
    return _Solver(statement, roles, parameters).run(certify)


def worst_ratio(statement: Statement, roles: Roles, parameters: Point) -> float | None:
    """The least factor on the larger side of the conclusion that makes it true, if the program shows one."""
    solver, ratios = _Solver(statement, roles, parameters), []
    try:
        for program, worst in map(solver.solved, solver.failures.ways if solver.faithful else ()):
            if worst and (extreme := program.sharpest(worst)):
                ratios.append(operator.truediv(*program.compared(extreme)))
            elif worst and program.fails_at(worst):
                return None
    except (Missing, LimitError):
        return None
    return max(ratios, default=None)


def _has_interior(program: Program) -> bool:
    found = program.widest(np.ones(len(program.rows)))
    return found is not None and found.margin > 10 * NOISE


class _Solver:
    """Solves the program of each case, and seeks a witness where one of them shows a failure."""

    def __init__(self, statement: Statement, roles: Roles, parameters: Point) -> None:
        self.statement, self.roles, self.result = statement, roles, Trial(parameters)
        self.programs: list[Program] = []

    @functools.cached_property
    def failures(self) -> Failures:
        return Failures(self.statement, self.roles, self.result.parameters)

    @property
    def faithful(self) -> bool:
        """Whether the program has what each hypothesis says of the points that the claim mentions."""
        empty = any(map(classes.is_empty, self.failures.model.oracles.values()))
        return not self.failures.relaxed and self.failures.complete and not empty

    def run(self, certify: bool) -> Trial:
        result = self.result
        try:
            result.work += 3e-5 * (self.failures.budget.total - self.failures.budget.left)
            if any(map(classes.is_empty, self.failures.model.oracles.values())):
                return result
            margin, failing = -math.inf, False
            for case in self.failures.ways:
                program, worst = self.solved(case)
                if worst and worst.margin > margin:
                    margin, result.sides = worst.margin, program.compared(worst)
                if worst and program.fails_at(worst):
                    failing = True
                    if not certify or self.certified(case, program, worst):
                        break
            if self.failures.relaxed:  # nothing shows that its hypotheses can be met
                result.sides = None
            result.holds = result.sides is not None and not failing and any(map(self.can_be_met, self.failures.ways))
        except (Missing, LimitError):
            result.holds = False
        result.work += sum(program.work for program in self.programs)
        return result

    def solved(self, case: Case, steepest: int = 0) -> tuple[Program, Optimum | None]:
        self.programs.append(program := Program(self.failures.model, case, steepest))
        if len(program.vectors) > MOST_VECTORS:
            raise LimitError("a program has too many vectors")
        return program, program.worst()

    def can_be_met(self, case: Case) -> bool:
        """Whether the strict hypotheses can. The solver has found points that meet the others."""
        given = tuple(each for each in case if not each.violated)
        if not any(each.strict for each in given):
            return True
        found = self.solved(given)[1]
        return found is not None and found.margin > PLAIN

    def certified(self, case: Case, program: Program, worst: Optimum) -> bool:
        """Whether a witness was found. Failing that, it records any doubt."""
        result = self.result
        rounded_off = dependents(self.statement.nodes, self.failures.irrational)
        irrational = any(node.op is Op.CALL for node in rounded_off)
        reason, shown = "its iterates are irrational, and a table must be rational" * irrational, result.parameters
        for point in () if irrational else self.candidates(case, program, worst):
            try:
                judgement = judge(self.statement, point)
            except SpecError:  # rounding broke an inequality that had no margin
                continue
            if judgement.outcome is Outcome.REFUTED:
                result.refutation, result.doubt = point, None
                return True
            if judgement.outcome in (Outcome.MET, Outcome.UNDECIDED):
                reason, shown = judgement.reason, point
                break
        in_doubt = self.faithful and (shown.functions or self.roles.any_dimension)
        if in_doubt and (worst.margin > PLAIN or _has_interior(program)):
            said = "a semidefinite program finds a worst case that breaks it"
            result.doubt = Doubt(shown, f"{said}, but {reason or 'no exact data were found for that'}")
        return False

    def candidates(self, case: Case, program: Program, worst: Optimum) -> Iterator[Point]:
        oracles = [f for f in self.failures.model.oracles.values() if not f.is_set]
        for steepest in STEEPEST:
            curvatures = [[classes.tabulated(f, steepest)] for f in oracles]
            narrower, found = program, worst
            if curvatures != [*map(classes.stated, oracles)]:
                narrower, found = self.solved(case, steepest)  # type: ignore[assignment]
            if found and narrower.fails_at(found):
                yield from itertools.islice(self.points(narrower, found), ROUNDINGS)
            if curvatures == [[classes.tabulated(f, 2 * steepest)] for f in oracles]:
                return

    def points(self, program: Program, worst: Optimum) -> Iterator[Point]:
        sizes, n = self.result.parameters.sizes, self.roles.dimension
        choices = {self.failures.model.dimension: sizes}
        if n and n.op is Op.SIZE:
            # Where the claim uses the dimension as a number, the data are for this one.
            least = 1 if self.roles.any_dimension else sizes[n.name]
            others = ({**sizes, n.name: k} for k in range(least, len(program.vectors) + 1))
            choices |= {at[n.name]: at for at in others if allows(self.statement, at)}
        for factor, scalars in rounded(program, worst, max(choices)):
            k = min(k for k in choices if k >= factor.shape[1])
            yield Witness(self.failures, program, factor, scalars, k).point(self.statement, choices[k])
