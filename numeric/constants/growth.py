"""How the largest ratio found changes as each size doubles, and which factor would keep it bounded."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lemmata.language.core.binding import instantiate
from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.core.expr import Expr
from lemmata.language.core.node import BINDS, Node, Op
from lemmata.language.statement import Statement
from lemmata.language.vocabulary.entrywise import exp, log
from lemmata.language.vocabulary.folds import Sum
from lemmata.language.vocabulary.limits import integral
from lemmata.numeric.constants.factors import Factor
from lemmata.numeric.constants.needs import Needs
from lemmata.numeric.functions.search import without_functions
from lemmata.numeric.sample.admissible import Admissible
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.layout import Rows
from lemmata.numeric.sample.sampler import Sampler
from lemmata.numeric.sample.sizes import smallest
from lemmata.numeric.search.findings import Plan
from lemmata.symbolic.kernel.evaluate.judge import allows
from lemmata.symbolic.kernel.evaluate.numbers import Missing

LARGE = 1e4  # a ratio past this comes of values of extreme scale, and is likely to have no bound
_DOUBLINGS = 14
_HEAD = 64  # terms of a sum that are added up, before an integral stands for the rest
_FAR = range(20, 53, 8)  # doublings, at which terms of lower order no longer hide a slow growth
_FARTHEST = (25, 50, 100, 200, 400)  # at which even log log T gains as much each time
_SECONDS = 0.01  # for the rows of one choice of sizes
_SECONDS_A_ROW = 0.004
_ENOUGH_POINTS = 4  # on a curve, to tell whether it levels off
_STEADY = 4  # doublings in a row, whose like gains are no luck however small they are
_MOST_FACTORS = 4000


class Curve(NamedTuple):
    along: str  # the size that grows, or several that grow together
    at: Sequence[int]
    ratios: Sequence[float]
    sampled: bool = False  # if so, a small gain may be luck

    @property
    def grows(self) -> bool:
        """Whether the gains of the last doublings do not die away. That of a logarithm is always the same."""
        exact = len(self.at) and (not self.sampled or self.at[-1] > 2**_DOUBLINGS)  # so a fall is no bad luck
        most = np.maximum.accumulate(self.ratios[int(np.argmin(self.ratios)) if exact and min(self.ratios) else 0 :])
        if len(most) < 3 or not np.isfinite(self.ratios).all():
            return not np.isfinite(self.ratios).all()
        gains = np.diff(self.ratios)[-_STEADY:]
        if self.at[-1] == 2 ** _FARTHEST[-1]:
            return bool(gains[-1] > max(0.002 * self.ratios[-1], 0.9 * gains[-2]))
        if len(gains) == _STEADY and gains.min() > max(0.002 * self.ratios[-1], 0.85 * gains.max()):
            return True
        by = 2 if len(most) > _ENOUGH_POINTS else 1  # two doublings at a time, to even out the luck of the draw
        first, middle, last = most[-1 - 2 * by :: by]
        return bool(last > (1.08 if self.sampled else 1.01) * middle and last - middle > 0.8**by * (middle - first))


class Sample:
    """The ratios at some points of one choice of sizes."""

    def __init__(self, sampler: Sampler, rows: Rows, ratios: Rows) -> None:
        self.sizes, self.ratios = sampler.sizes, ratios
        self.value = functools.cache(lambda node: sampler.layout.value(node, rows))

    def of(self, factor: Factor) -> Rows:
        return functools.reduce(np.multiply, (self.value(x) ** float(p) for x, p in factor), np.ones(len(self.ratios)))


def _with_integrals(statement: Statement) -> Statement | None:
    """A claim about scalars, with each long sum as the midpoint rule has it. That shows how it grows."""

    def smoothed(total: Node) -> Node:
        first, last = map(Expr, total.unbound)

        def by_logarithm(u: Expr) -> Expr:
            return exp(u) * Expr(instantiate(total, exp(u).node))

        head = Sum(first, first + _HEAD - 1, lambda i: Expr(instantiate(total, i.node)))
        return (head + integral(log(first + _HEAD - 0.5), log(last + 0.5), by_logarithm)).node

    binders = [node for node in statement.nodes if node.op in BINDS]
    if any(x.shape for x in statement.nodes) or any(x.op is not Op.SUM or x.loose for x in binders):
        return None
    with contextlib.suppress(SpecError):
        return statement.having({total: smoothed(total) for total in binders if total.args[1].op is not Op.CONST})
    return None


class Survey:
    """Ratios at small sizes, and along each size. It has none if floats cannot evaluate the claim."""

    def __init__(self, statement: Statement, plan: Plan) -> None:
        every = (Needs(each, plan) for each in without_functions(statement, 3) if each.constants == statement.constants)
        self.needs = [each for each in every if each.context.in_floats]
        self.samples: list[Sample] = []
        self.sweeps: dict[tuple[str, ...], dict[int, list[Sample]]] = {}
        self.plan, self.small = plan, frozenset[Node]()
        for needs in self.needs:
            self._measure(needs)

    def _measure(self, needs: Needs) -> None:
        free = needs.context.statement
        starts = smallest(free, 2, nontrivial=True)
        few = [each for sizes in [*starts, *smallest(free, 3)] for each in self._drawn(needs, sizes)]
        if few and not self.samples:
            needs.orient(*max(few, key=lambda each: len(each[1])))
            self.small = needs.small
        needs.small = self.small
        self.samples += [Sample(sampler, rows, needs.ratios(sampler, rows)) for sampler, rows in few]
        space = Admissible(free, hinted=False)
        smooth = _with_integrals(needs.statement)
        for names in dict.fromkeys([*((name,) for name in space.names), (*space.names,)] if space.names else []):
            for k in range(1, _DOUBLINGS + 1):
                sizes = space.near({**next(iter(starts), {}), **dict.fromkeys(names, 2**k)})
                if sizes is None or (sizes[names[0]] in self.sweeps.get(names, {}) and needs is self.needs[0]):
                    continue
                found = [each for each in self._drawn(needs, sizes) if needs.evaluated(*each).any()]
                if not found and k > _ENOUGH_POINTS:
                    break
                for sampler, rows in found:
                    self.samples.append(sample := Sample(sampler, rows, needs.ratios(sampler, rows)))
                    self.sweeps.setdefault(names, {}).setdefault(sizes[names[0]], []).append(sample)
            if smooth and 2**_DOUBLINGS in self.sweeps.get(names, {}):
                self._look_far(Needs(smooth, self.plan), names, next(iter(starts), {}))

    def _look_far(self, needs: Needs, names: tuple[str, ...], start: Mapping[str, int]) -> None:
        """A claim without long sums costs no more at huge sizes. They are kept only if the ratio grows there."""
        needs.small = self.small

        def at(doublings: Sequence[int]) -> dict[int, list[Sample]]:
            found = {}
            for k in doublings:
                sizes = {**start, **dict.fromkeys(names, 2**k)}
                for sampler, rows in self._drawn(needs, sizes) if allows(needs.context.statement, sizes) else ():
                    found[2**k] = [Sample(sampler, rows, needs.ratios(sampler, rows))]
                if 2**k not in found:
                    return {}
            return found

        def curve(far: dict[int, list[Sample]]) -> Curve:
            return Curve("", [*far], [self.largest((), each) for each in far.values()], sampled=True)

        if (far := at(_FAR)) and curve(far).grows:
            self.sweeps[names] |= far
        elif far and not needs.context.statement.variables and (far := at(_FARTHEST)):
            farthest = curve(far)
            self.sweeps[names] |= far if max(farthest.ratios) < LARGE and farthest.grows else {}

    def _drawn(self, needs: Needs, sizes: Mapping[str, int]) -> Iterator[tuple[Sampler, Rows]]:
        with contextlib.suppress(LimitError, Missing):
            sampler = needs.sampler(*sizes.items())
            affordable = sampler.cost.of(1) + sampler.cost.once < _SECONDS_A_ROW * SECOND * (1 if self.samples else 20)
            if affordable and len(rows := needs.drawn(sampler, _SECONDS)):
                yield sampler, rows

    def largest(self, factor: Factor = (), among: Sequence[Sample] | None = None) -> float:
        """Of the ratio over the factor."""
        return max((float((each.ratios / each.of(factor)).max()) for each in among or self.samples), default=0)

    def curves(self, factor: Factor = ()) -> list[Curve]:
        sampled = any(len(each.ratios) > 1 for each in self.samples)
        return [
            Curve(" = ".join(names), sorted(sweep), [self.largest(factor, sweep[n]) for n in sorted(sweep)], sampled)
            for names, sweep in self.sweeps.items()
        ]

    def is_bounded(self, factor: Factor = ()) -> bool:
        return self.largest(factor) < LARGE and not any(curve.grows for curve in self.curves(factor))

    def reaches(self, size: Node) -> bool:
        """Whether a size was followed far enough to see the ratio level off, or has an end."""
        followed = any(size.name in names and len(sweep) >= _ENOUGH_POINTS for names, sweep in self.sweeps.items())
        return followed or size.data.max is not None

    def bounding(self, factors: Iterator[Factor]) -> list[Factor]:
        """Those over which the ratio is bounded: the shortest first, and among those the tightest."""
        known = [{*each.statement.leaves} for each in self.needs]

        @functools.cache
        def is_positive(x: Node) -> bool:
            usable = all(leaves >= {*Statement((), x).leaves} for leaves in known)
            return usable and all((0 < each.value(x)).all() for each in self.samples)

        def looseness(factor: Factor) -> tuple[float, float]:
            """The size of the bound that it gives, at the extremes and on average."""
            most = self.largest(factor)
            logs = [np.log(most * each.of(factor)[each.ratios > 0]) for each in self.samples if each.ratios.any()]
            return round(float(np.mean([*map(np.max, logs)])), 1), float(np.mean([*map(np.mean, logs)]))

        usable = (each for each in factors if self.samples and all(is_positive(x) for x, _ in each))
        for _, group in itertools.groupby(itertools.islice(usable, _MOST_FACTORS), len):
            if found := sorted(filter(self.is_bounded, group), key=looseness):
                return found
        return []
