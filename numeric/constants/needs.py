"""The ratio at a point: the least L such that the claim holds there with each constant at L, or at 1 / L."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Mapping

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, all_of, make
from lemmata.language.core.node import Kind, Node, Op, dependents, walk
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate import backend
from lemmata.numeric.evaluate.floats import Batch
from lemmata.numeric.sample import draws, profiles
from lemmata.numeric.sample.cost import SECOND
from lemmata.numeric.sample.layout import Layout, Rows
from lemmata.numeric.sample.sampler import Context, Sampler
from lemmata.numeric.search.findings import Plan
from lemmata.symbolic.kernel.constants import free_hypotheses

LEAST, MOST = 1e-12, 1e40  # a ratio below the one counts as 0, and one above the other as infinite
_HALVINGS = 19  # of that range's logarithm, which leaves an error of 0.02%
_CLEARLY = 1e-7  # the relative slack from which a failure is no rounding
FAINTLY = 1e-13  # the same at a plain point, where little is rounded and a Taylor remainder may be all that is left
_MOST_ROWS = 300


def _plainest(layout: Layout) -> Rows:
    """All ones; identities beside ones; and a single 1 in each variable."""
    rows = np.ones((3, layout.width))
    for leaf, span in layout.spans.items():
        rows[2, span.start + 1 : span.stop] = 0
        if len(shape := layout.shapes[leaf]) == 2 and leaf.op is Op.VAR:
            rows[1, span] = np.eye(shape[0], shape[1]).ravel()
    return rows


class Needs:
    """`small` has the constants that make the claim weaker as they shrink."""

    def __init__(self, statement: Statement, plan: Plan) -> None:
        self.statement, self.small = statement, frozenset[Node]()
        moving = dependents([*statement.given, statement.then], statement.constants)
        self.failure = all_of([*(h for h in statement.hypotheses if h in moving), make(Op.NOT, statement.then)])
        moving = dependents([self.failure], statement.constants)
        at_one = substitute(self.failure, dict.fromkeys(statement.constants, ONE))
        on = backend.get(plan.backend, plan.device)
        self.context = Context(Statement(free_hypotheses(statement), at_one, statement.hints), (plan.seed, 0), 0, on)
        self.sampler = functools.cache(lambda *sizes: Sampler(self.context, dict(sizes)))

        def is_part(node: Node) -> bool:
            return node not in moving and not node.loose and node.kind is not Kind.TRUTH

        # What has no constant in it is evaluated once, and bisection repeats only the rest.
        outermost = walk([self.failure], lambda node: () if is_part(node) else node.args)
        parts = [node for node in outermost if is_part(node) and node.kind is Kind.REAL and node.args]
        self.parts = {node: make(Op.VAR, *node.shape, data=f"part′{k}") for k, node in enumerate(parts)}
        self.rest = substitute(self.failure, self.parts)

    def drawn(self, sampler: Sampler, seconds: float) -> Rows:
        """Rows that meet the hypotheses. The plainest are always tried, so that each size has the same extremes."""
        context, layout = self.context, sampler.layout
        builders = [sampler.builder(each) for each in context.analysis.constructions if not each.aimed][:3]
        plain, found = np.concatenate([_plainest(layout), profiles.alike(layout)]), []
        for builder in builders if layout.width else ():
            count = min(int(seconds * SECOND / len(builders) / (2 * sampler.cost.sample + builder.cost)), _MOST_ROWS)
            raw = draws.mixed(layout, context.rng, count + 1, context.constants)
            found.append(builder.build(np.concatenate([plain, draws.gaussian(context.rng, 1, layout.width), raw])))
        rows = np.concatenate([plain if layout.width else plain[:1], *found])
        return rows[self.met(sampler, rows)]

    def met(self, sampler: Sampler, rows: Rows) -> Rows:
        return sampler.read(rows, all_of([])).met

    def evaluated(self, sampler: Sampler, rows: Rows) -> Rows:
        """Whether floats give the claim a value at each row. Where they do not, a ratio of 0 shows nothing."""
        batch = sampler.layout.batch(rows, self.context.backend)
        return np.broadcast_to(batch.backend.to_numpy(batch.status(self.context.statement.then)) == 0, len(rows))

    def orient(self, sampler: Sampler, rows: Rows) -> None:
        """Take the directions in which the fewest of these rows fail."""
        constants = self.statement.constants
        choices = (frozenset(each) for k in range(len(constants) + 1) for each in itertools.combinations(constants, k))
        batch = sampler.layout.batch(rows, self.context.backend)

        def failures(small: frozenset[Node]) -> int:
            return sum(self._fails(batch, {}, np.full(len(rows), ratio), small).sum() for ratio in (1e2, 1e6))

        self.small = min(itertools.islice(choices, 16), key=failures)

    def ratios(self, sampler: Sampler, rows: Rows, slack: float = _CLEARLY) -> Rows:
        batch, to_numpy = sampler.layout.batch(rows, self.context.backend), self.context.backend.to_numpy
        parts = {name.name: to_numpy(batch.value(part)) for part, name in self.parts.items()}
        low, high = (np.full(len(rows), math.log(end)) for end in (LEAST, MOST))
        for _ in range(_HALVINGS):
            fails = self._fails(batch, parts, np.exp(middle := (low + high) / 2), self.small)
            low, high = np.where(fails, middle, low), np.where(fails, high, middle)
        real = self._fails(batch, {}, np.exp(low) / 1.01, self.small, slack) & (low > math.log(LEAST))
        return np.where(real, np.where(high < math.log(MOST), np.exp(low), math.inf), 0)

    def _fails(
        self, batch: Batch, parts: Mapping[str, Rows], ratios: Rows, small: frozenset[Node], slack: float = _CLEARLY
    ) -> Rows:
        """Without `parts`, the whole claim is evaluated, and shows whether a failure is only rounding."""
        constants = {c.args[0].name: 1 / ratios if c in small else ratios for c in self.statement.constants}
        there = Batch(batch.sizes, {**batch.values, **parts, **constants}, batch.laws, batch.backend)
        fails = there.truth(self.rest) == 1 if parts else there.slack(self.failure) > slack
        return np.broadcast_to(batch.backend.to_numpy(fails), ratios.shape)
