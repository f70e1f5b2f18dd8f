"""The points at which candidates for a repair are tried before any is audited."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from lemmata.audit.diagnosis.samples import Samples
from lemmata.audit.explain.faults import sides, wrong_entries
from lemmata.audit.results import Json
from lemmata.audit.searches import distinct, proper_sizes
from lemmata.audit.tasks import Problem
from lemmata.language.core.construct import TRUE, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import Node, Op, conjuncts, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.matrices import inv
from lemmata.numeric.functions.search import example
from lemmata.numeric.sample.layout import Rows
from lemmata.numeric.sample.sizes import smallest
from lemmata.symbolic.kernel.evaluate import numbers
from lemmata.symbolic.kernel.evaluate.interpreter import Value
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, allows, misfit
from lemmata.symbolic.kernel.evaluate.linalg import flat
from lemmata.symbolic.kernel.evaluate.numbers import Missing, NoValue
from lemmata.symbolic.kernel.evaluate.point import Point

GENERIC = 5  # points, from which a factor is recognised
MOST_POINTS = 40


class Points:
    """The witness, other exact points that meet the hypotheses, earlier counterexamples, and samples in floats."""

    def __init__(self, problem: Problem, witness: Json, counterexamples: Sequence[Json]) -> None:
        assert problem.effort.repairs
        self.statement, self.seed, self.limits = problem.statement, problem.settings.seed, problem.effort.repairs
        self.witness = Point.from_json(witness)
        self.given_misfits = misfit(self.statement.given, self.witness.sizes) is not None
        kinds = self.statement.unknowns.items()
        known = map(Point.from_json, [witness, *counterexamples])
        whole = [p for p in known if all({x.name for x in leaves} <= p.kinds[kind].keys() for kind, leaves in kinds)]
        self.points = [] if self.given_misfits else [*whole[:1], *self.sample(), *whole[1:]]
        self.renew()

    def renew(self) -> None:
        """A fresh budget of steps at each point."""
        self.evaluators = [Evaluator(point, self.limits.steps) for point in self.points]

    def sample(self) -> Iterator[Point]:
        """Other points that meet the hypotheses, at and just beyond the witness's sizes."""
        statement, sizes = self.statement.in_reals, dict(self.witness.sizes)
        larger = [{**sizes, name: n + 1} for name, n in sizes.items()]
        many = self.limits.rounds
        choices = [sizes, *proper_sizes(statement, 1), *larger[: 2 * many], *smallest(statement, 1), sizes]
        if many > 1:  # the smallest sizes leave some cases of a formula empty, so take some whose least size is larger
            by_least = sorted(smallest(statement, 200), key=lambda choice: min(choice.values(), default=0))
            groups = itertools.groupby(by_least, key=lambda choice: min(choice.values(), default=0))
            choices += [choice for _, group in itertools.islice(groups, 3) for choice in itertools.islice(group, 3)]
        if statement.leaves == statement.sizes:
            choices = [choice for k, choice in enumerate(choices) if choice != sizes and choice not in choices[:k]]
        for k, choice in enumerate(choices):
            if allows(statement, choice) and (point := example(statement, choice, self.seed + k + 1)):
                yield point

    @cached_property
    def varied_sizes(self) -> list[dict[str, int]]:
        """Small choices that are not trivial, in which each size takes several values and differs from the others."""
        choices, seen = proper_sizes(self.statement.in_reals, 24), set[tuple[str, int]]()
        chosen: list[dict[str, int]] = []
        while choices and len(chosen) < GENERIC - 1:
            chosen.append(best := max(choices, key=lambda at: (len(at.items() - seen), len({*at.values()}))))
            choices.remove(best)
            seen |= best.items()
        return chosen

    @cached_property
    def samples(self) -> Samples:
        return self.samples_of(self.statement)

    def samples_of(self, statement: Statement, *, none: bool = False) -> Samples:
        return Samples(statement, [] if none else distinct([self.witness.sizes, *self.varied_sizes[:2]]), self.seed)

    @cached_property
    def generic(self) -> list[Evaluator]:
        """At points where both sides of each comparison have values."""
        both = [side for part in conjuncts(self.statement.then) for side in (sides(part) or ())[1:]]
        points = Samples(self.statement, self.varied_sizes or [self.witness.sizes], self.seed).generic()
        evaluators = (Evaluator(point, self.limits.steps // 4) for point in itertools.islice(points, 2 * GENERIC))
        valued = (each for each in evaluators if not any(isinstance(each(side), Missing) for side in both))
        with contextlib.suppress(LimitError):
            return list(itertools.islice(valued, GENERIC))
        return []

    def at_generic(self, term: Node) -> list[Rows] | None:
        """Its value at each of those points, or None if it lacks one."""
        values = (each(term) for each in self.generic if not misfit([term], each.point.sizes))
        with contextlib.suppress(LimitError):
            found = [_floats(x) for x in itertools.takewhile(lambda x: not isinstance(x, Missing), values)]
            return found if len(found) == len(self.generic) > 2 else None
        return None

    def values(self, term: Node) -> list[Rows]:
        """In floats, with an axis for the points: at the samples, or failing that at the exact points."""
        return self.samples.values(term) or self.exact_values(term)

    def exact_values(self, term: Node) -> list[Rows]:
        return [_floats(evaluate(term))[None] for evaluate in self.evaluators]

    def survives(self, claim: Node, given: Node = TRUE) -> bool:
        """Whether it is false, or without value, at none of the points that meet these further hypotheses."""
        try:
            if any(_fails(evaluate, claim, given) for evaluate in self.evaluators):
                return False
            roots = [claim, given]
            if any(root.doubtful for root in roots) and any(misfit(roots, at) for at in self.all_sizes()):
                return False
            for point in self.samples.counterexamples(
                claim if given is TRUE else make(Op.OR, make(Op.NOT, given), claim)
            ):
                if _fails(evaluate := Evaluator(point, self.limits.steps), claim, given):
                    self.points += [point] * (room := len(self.points) < MOST_POINTS)
                    self.evaluators += [evaluate] * room
                    return False
        except LimitError:
            return False
        return True

    def all_sizes(self) -> list[dict[str, int]]:
        return distinct([self.witness.sizes, *(point.sizes for point in self.points)])

    def empties_a_range(self, claim: Node) -> bool:
        """Whether a quantifier or a fold that the statement lacks has nothing to range over at any point."""
        ranging = (x for x in walk([claim]) if x.op in (Op.FORALL, Op.SUM, Op.PRODUCT) and not x.loose)
        fresh = (x for x in ranging if x not in self.statement.nodes)
        return any(all(each(make(Op.LE, *x.args[:2])) is False for each in self.evaluators) for x in fresh)

    def wrongness(self, claim: Node, factor: int | None, bound: float) -> float:
        """How many entries are wrong at all the points, with equations solved for a factor. It stops at the bound."""
        count, parts = 0, [_solved(part, factor) for part in conjuncts(claim)]
        try:
            for evaluate in self.evaluators:
                for part in parts:
                    truth, compared = evaluate(part), sides(part)
                    if isinstance(truth, NoValue) or count >= bound:
                        return math.inf
                    if truth is False:
                        count += len(wrong_entries(compared[0], *map(evaluate, compared[1:]))) if compared else 1
        except LimitError:
            return math.inf
        return count


def _fails(evaluate: Evaluator, claim: Node, given: Node) -> bool:
    return ((truth := evaluate(claim)) is False or isinstance(truth, NoValue)) and evaluate(given) is True


def _floats(value: Value) -> Rows:
    if isinstance(value, Missing):
        return np.array(np.nan)
    return np.array([float(numbers.ball(x)) for x in flat(value)]).reshape(np.shape(value))


def _solved(part: Node, factor: int | None) -> Node:
    """`A @ B == C` as `A == C @ inv(B)` for factor 0, and as `B == inv(A) @ C` for factor 1. Anything else stays."""
    for product, other in itertools.permutations(part.args if part.op is Op.EQ and factor is not None else (), 2):
        if (core := unwrap(product)).op is Op.MATMUL and len(core.shape) == len(other.shape) == 2:
            (A, B), C = map(Expr, core.args), Expr(other)
            return (B == inv(A) @ C if factor else A == C @ inv(B)).node
    return part
