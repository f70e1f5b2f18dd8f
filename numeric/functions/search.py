"""The search and the example for any statement. One with functions or sets is searched through the gallery."""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np

from lemmata.language.conditions import is_partial
from lemmata.language.core.errors import LimitError
from lemmata.language.core.node import Op, walk
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate.floats import supports
from lemmata.numeric.functions import gallery
from lemmata.numeric.functions.surrogate import Surrogate
from lemmata.numeric.functions.templates import NO_FORMULA
from lemmata.numeric.functions.witness import centred, lifted, near
from lemmata.numeric.sample import descent, points
from lemmata.numeric.sample.checker import MOST_DOUBTS
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search import optimise, run, sampling, solving
from lemmata.numeric.search.effort import SearchEffort
from lemmata.numeric.search.findings import FAULTS, Doubt, Findings, Plan
from lemmata.numeric.search.shrink import shrink
from lemmata.numeric.search.state import Search
from lemmata.symbolic.kernel.evaluate.judge import Judgement, Outcome, judge, misfits_by_sizes
from lemmata.symbolic.kernel.evaluate.numbers import Missing
from lemmata.symbolic.kernel.evaluate.point import Point

_FOR_AN_EXAMPLE = 4  # choices from the gallery
_MOST_CHOICES = 40
_NOT_IN_FLOATS = 'floats cannot search a claim with this minimiser or "there is"'
_PARTIAL = "a function in it seems to lack a value at some points"
_HORIZONS = (8, 32)
_FOR_A_FORMULA = SearchEffort(small_sizes=1, thorough_sizes=1, wide_sizes=0, solver_sizes=0, gallery=1)
_OPEN = (Outcome.MET, Outcome.UNDECIDED)


@functools.lru_cache(maxsize=64)
def _surrogate(statement: Statement, hints: str, choice: Any) -> Surrogate:
    """`hints` only keeps apart statements that are otherwise equal."""
    return Surrogate(statement, dict(choice))


def _surrogates(statement: Statement, choices: Iterable[gallery.Choice]) -> Iterator[Surrogate]:
    """The first, and those in which floats can find each minimiser."""
    keys: Iterator[Any] = (tuple(each.items()) for each in choices)
    made = (_surrogate(statement, repr(statement.hints), key) for key in keys)
    return (each for k, each in enumerate(itertools.islice(made, _MOST_CHOICES)) if not k or each.closed_forms)


def _in_floats(surrogate: Surrogate) -> bool:
    """Otherwise only the few points that the kernel has time for are tried."""
    return surrogate.closed_forms and supports(surrogate.statement.then)


def without_functions(statement: Statement, count: int) -> list[Statement]:
    """The statement about the gallery's first particular functions, in so many ways that floats can evaluate."""
    if not statement.has_functions:
        return [statement]
    usable = filter(_in_floats, _surrogates(statement, gallery.choices(statement)))
    return [each.statement for each in itertools.islice(usable, count)]


def _judged(surrogate: Surrogate, point: Point, *, conclusion: bool = True) -> tuple[Point, Judgement]:
    """The point of the original statement, and what the kernel says of it."""
    try:
        point = lifted(surrogate, point)
    except (Missing, LimitError) as error:
        return point, Judgement(Outcome.UNDECIDED, str(error))
    return point, judge(surrogate.original, point, conclusion=conclusion)


def example(statement: Statement, sizes: Mapping[str, int] | None = None, seed: int = 0) -> Point | None:
    """A point at which the kernel finds every hypothesis true, at these sizes or else at some small ones."""
    if not statement.has_functions:
        return points.example(statement, sizes, seed)
    first, *others = itertools.islice(gallery.choices(statement), _FOR_AN_EXAMPLE)
    choices = [first, *[gallery.constant(first)] * (gallery.constant(first) != first), *others]
    for at in [*smallest(statement, 1), *smallest(statement, 1, nontrivial=True)] if sizes is None else [sizes]:
        for surrogate in _surrogates(statement, choices):
            with contextlib.suppress(LimitError):
                if found := points.example(surrogate.statement, at, seed):
                    point, judgement = _judged(surrogate, found, conclusion=False)
                    if judgement.met:
                        return point
    return None


def _descend(_: Surrogate, search: Search, *, nontrivial: bool = False) -> None:
    """At the smallest sizes, where a witness is short and z3 can decide its classes."""
    able = (each for each in search.visited if each.candidates and 0 < each.layout.width <= descent.MOST_UNKNOWNS)
    able = (each for each in able if search.nontrivial(each) or not nontrivial)
    chosen = sorted(able, key=lambda each: each.layout.width)[:1]
    parts, work = search.inequalities[:3], search.effort.optimising * SECOND / 5
    methods = (functools.partial(optimise.minimise, part=part, work=work / len(parts), iterations=14) for part in parts)
    search.each(chosen if work else [], *methods)


def _long_horizons(surrogate: Surrogate, search: Search) -> None:
    """Functions of as few variables as the claim allows, and all other sizes large."""
    dimensions = {n.name for leaf in surrogate.choice for n in walk(leaf.shape) if n.op is Op.SIZE}
    targets = ({name: T for name in search.space.names if name not in dimensions} for T in _HORIZONS)
    samplers = search.unvisited(filter(None, map(search.space.near, targets)))
    work = search.effort.sampling * SECOND / 2
    if search.effort.wide_sizes and search.visited:
        search.each(sampling.affordable(search, samplers, 0.3), lambda each: search.visit(each, work, 2, 20))


_SAMPLING = (sampling.suspects, sampling.small_sizes, sampling.exact_points, solving.hard_hypotheses)
# Each round gives every choice from the gallery a turn, until this share of the work is spent.
_ROUNDS: list[tuple[Callable[[Surrogate, Search], None], float]] = [
    (_descend, 0.8),
    (_long_horizons, 0.9),
    (lambda _, search: sampling.wide_sizes(search), 1),
    (functools.partial(_descend, nontrivial=True), 1.1),
    (lambda _, search: optimise.inequalities(search), 0.5),
]


def _share(effort: SearchEffort, *, first: bool) -> SearchEffort:
    """For one choice from the gallery."""
    return replace(
        effort,
        small_sizes=min(effort.small_sizes, 5),
        thorough_sizes=min(effort.thorough_sizes, 2),
        wide_sizes=effort.wide_sizes // 4,
        solver_sizes=effort.solver_sizes // 2,
        sampling=min(effort.sampling, max(effort.sampling / 3, 0.01)),
        exact=effort.exact / 3,
        exact_only=min(effort.exact_only, max(effort.exact_only / 3, 0.3)) / (1 if first else 4),
        rechecks=effort.rechecks / 2,
        shrinking=max(effort.shrinking / 2, 0.5),  # z3 needs short numbers, even if nobody reads them
    )


class _GallerySearch:
    """The searches of one statement's surrogates, and what the kernel has made of the points that they propose."""

    def __init__(self, statement: Statement, plan: Plan) -> None:
        self.statement, self.plan = statement, replace(plan, suspects=plan.suspects[:2])
        self.searches: dict[Surrogate, Search] = {}
        self.faults: dict[str, Point] = {}
        self.doubts: list[Doubt] = []

    @property
    def spent(self) -> float:
        """As a share of the work for the gallery."""
        work = sum(each.budget.total - each.budget.left for each in self.searches.values())
        return work / (self.plan.effort.gallery * SECOND)

    @property
    def finished(self) -> bool:
        return not self.faults.keys() <= {"undefined"}

    def sample(self) -> Self:
        """A search that also optimises is thorough, and takes longer rather than leave an exhibit out."""
        effort, shown = self.plan.effort, set[object]()
        for surrogate in _surrogates(self.statement, gallery.choices(self.statement)):
            share = 1 if not effort.optimising else 0.5 if shown.issuperset(surrogate.choice.items()) else 2
            if self.finished or self.spent > share:
                break
            own = effort if surrogate.closed_forms and not surrogate.choice else _share(effort, first=not shown)
            self.searches[surrogate] = Search(surrogate.statement, replace(self.plan, effort=own))
            self.turn(surrogate, *_SAMPLING if surrogate.choice else run.STRATEGIES)
            shown.update(surrogate.choice.items())
        return self

    def go_deeper(self) -> Self:
        overrun = max(self.spent - 0.5, 0)
        for (strategy, share), surrogate in itertools.product(_ROUNDS, self.searches):
            if surrogate.choice and not self.finished and self.spent - overrun <= share:
                self.turn(surrogate, functools.partial(strategy, surrogate))
        return self

    def findings(self) -> Findings:
        found = [*map(run.findings, self.searches.values())]
        faults: dict[str, Any] = self.faults
        tallies = tuple(tally for each in found for tally in each.tallies)
        weakness = "" if any(map(_in_floats, self.searches)) else _NOT_IN_FLOATS
        if any(tally.undecided for tally in tallies) and any(map(is_partial, walk([self.statement.then]))):
            weakness = _PARTIAL
        weakness = next((each.weakness for each in found if each.weakness), weakness)
        unchecked = max(each.unchecked for each in found)
        return Findings(
            tallies=tallies,
            doubts=tuple(self.doubts),
            limits=found[0].limits,
            weakness=weakness,
            unchecked=unchecked,
            **faults,
        )

    def turn(self, surrogate: Surrogate, *strategies: Callable[[Search], None]) -> None:
        search = self.searches[surrogate]
        found, doubts = search.checker.found, search.checker.doubts
        known, doubted = {*found, *[Outcome.UNDEFINED] * ("undefined" in self.faults)}, len(doubts)
        run.in_turn(strategies, search)
        if Outcome.MISFIT in found and misfits_by_sizes(self.statement, found[Outcome.MISFIT].sizes):
            self.faults["misfit"] = Point(found[Outcome.MISFIT].sizes)
        elif new := next((outcome for outcome in FAULTS if outcome in found.keys() - known), None):
            shrink(search)
            moved = centred(surrogate, found[new])
            self.submit(surrogate, moved if moved and judge(search.statement, moved).outcome is new else found[new])
        for point, _ in doubts[doubted:]:
            self.submit(surrogate, point)

    def submit(self, surrogate: Surrogate, proposal: Point) -> None:
        point, judgement = _judged(surrogate, proposal)
        if judgement.outcome in FAULTS:
            self.faults.setdefault(FAULTS[judgement.outcome], point)
        elif judgement.outcome in _OPEN and judge(surrogate.statement, proposal).reason != NO_FORMULA:
            self.doubts.append(Doubt(point, judgement.reason))


@np.errstate(all="ignore")
def search(statement: Statement, plan: Plan) -> Findings:
    """The gallery's samples, then the worst case, and then the gallery's slower strategies."""
    if not statement.has_functions:
        return run.search(statement, plan)
    exhibits, worst = _GallerySearch(statement, plan).sample(), Findings()
    if statement.functions and not exhibits.finished:
        from lemmata.numeric.functions.worst_case import worst_case  # it loads SciPy

        worst = worst_case(statement, plan)
    found = (exhibits if worst.refutation else exhibits.go_deeper()).findings()
    refutation = found.refutation or (worst.refutation and _with_formulas(statement, plan, worst.refutation))
    doubts = () if refutation else (*worst.doubts, *found.doubts)[:MOST_DOUBTS]
    tallies, weakness = (*found.tallies, *worst.tallies), "" if worst.tallies else found.weakness
    return replace(found, refutation=refutation, tallies=tallies, doubts=doubts, weakness=weakness)


def _with_formulas(statement: Statement, plan: Plan, tabulated: Point) -> Point:
    """A formula with short numbers is easier to read than a table, so the gallery has a turn near the same point."""
    if not plan.shrink:
        return tabulated
    plan = replace(plan, effort=_FOR_A_FORMULA, suspects=())
    found = _GallerySearch(near(statement, tabulated), plan).sample().go_deeper().faults.get("refutation")
    return tabulated if not found or re.search(r"\d{6}", repr(found.functions)) else found
