"""A statement at one choice of sizes: draws points, evaluates them in floats, and hands the kernel the suspects."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lemmata.language.core.construct import TRUE, all_of
from lemmata.language.core.node import Kind, Node, Op, conjuncts, walk
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate import backend, floats
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.admissible import constants
from lemmata.numeric.sample.charts import Chart
from lemmata.numeric.sample.cost import SECOND, STEP, Cost, Meter
from lemmata.numeric.sample.demands import dependence
from lemmata.numeric.sample.layout import Layout, Rows
from lemmata.numeric.sample.margins import margin
from lemmata.numeric.sample.probes import probed
from lemmata.numeric.sample.recipes import Recipe, cookbook
from lemmata.numeric.sample.referee import Referee
from lemmata.numeric.sample.slots import Slot
from lemmata.numeric.search.findings import Plan, Tally
from lemmata.symbolic.kernel.evaluate.judge import Judgement, Outcome
from lemmata.symbolic.kernel.evaluate.point import Point

NOISE = 1e-9  # a relative violation below this is as likely to be rounding
_MOST_ENTRIES = 1 << 19  # in one batch
_KEPT = 8


def is_inequality(proposition: Node) -> bool:
    def parts(node: Node) -> Iterable[Node]:
        return [arg for arg in node.args if arg.kind is Kind.TRUTH and not arg.static]

    return not proposition.static and any(node.op in (Op.LE, Op.LT) for node in walk([proposition], parts))


def room_in(batch: floats.Batch, inequality: Node) -> Rows:
    return batch.value(own) if (own := margin(inequality)) else batch.slack(inequality)


class Inquest:
    """What the sites of one search share. Without `conclusion`, it only looks for a point that meets the hypotheses."""

    def __init__(self, statement: Statement, plan: Plan, *, conclusion: bool = True, appeals: float = 0.1) -> None:
        self.statement, self.meter = statement, Meter()
        self.book = cookbook(statement, conclusion)
        self.referee = Referee(statement, self.meter, conclusion=conclusion)
        self.rng = np.random.default_rng([plan.seed % 2**63, plan.shard])
        self.backend = backend.get(plan.backend, plan.device)
        given = [each for each in statement.hypotheses if not each.static]
        then = conjuncts(statement.then) if conclusion else []
        # What floats cannot evaluate is probed or left out here, and then only the kernel's points count as samples.
        self.given, self.then = (all_of(filter(floats.supports, map(probed, parts))) for parts in (given, then))
        self.in_floats = all(map(floats.supports, [*given, *then]))
        self.inequalities = [each for each in conjuncts(self.then) if is_inequality(each)]
        quoted = [float(c) for c in constants(statement) if 1e-100 < c < 1e100]
        self.constants = np.ravel([(c, c, -c, 1 / c, c + 1, 2 * c, c / 2, c * 1.001, c * 0.999) for c in quoted])
        self.appeals = appeals * SECOND  # the work left for points that are probably rounding
        self.steps = int(max(appeals * 16 * SECOND / STEP, 20_000))  # for one point that is probably not
        self.success = dict.fromkeys(self.book.recipes, 1.0)  # how often each recipe has lately met the hypotheses
        self.patience = 3 * self.appeals  # and for those that are probably not, once floats have misled
        self.dearness = 1.0  # how much more an exact point last cost than was guessed
        self.misled = False  # the kernel has dismissed a violation that looked real, so floats fail on this claim
        self._turn = 0

    def recipes(self, count: int) -> list[Recipe]:
        """The one that has worked best, and the others in turn."""
        best = max((recipe for recipe in self.success if not recipe.aimed), key=lambda r: round(self.success[r], 1))
        others = [recipe for recipe, rate in self.success.items() if recipe is not best and (rate > 0.02 or count > 4)]
        self._turn += count - 1
        if count == 2 and self._turn % 2 and self.success[best] > 0.5:
            return [best]
        return [
            best,
            *(others[(self._turn // (1 + (count == 2)) + k) % len(others)] for k in range(min(count - 1, len(others)))),
        ]


class Readings(NamedTuple):
    """For each row: whether it meets the hypotheses, and if so the conclusion's truth and slack, NaN for no value."""

    met: Rows
    truth: Rows
    slack: Rows
    room: Rows  # the slack of the inequalities alone


@dataclass(frozen=True)
class Lead:
    """A row before construction, with its chart."""

    chart: Chart
    raw: Rows
    room: float = math.nan
    recovery: Callable[[Rows], Iterable[Rows]] | None = None  # for a row that a projection made


class Site:
    """Raises as `Layout` does."""

    def __init__(self, inquest: Inquest, sizes: Mapping[str, int]) -> None:
        self.inquest, self.sizes = inquest, sizes
        self.layout = Layout(inquest.book.leaves, sizes, inquest.meter)
        both = self.layout.cost(all_of([inquest.given, inquest.then]))
        self.cost = Cost(both.batch + 2e5, both.sample + 200 + 80 * self.layout.width, both.once)
        self.charts: dict[Recipe, Chart] = {}
        self._slots: dict[tuple[Node, ...], Slot | None] = {}
        self.leads: list[Lead] = []  # some rows that met the hypotheses
        self.witness: Lead | None = None
        self.methods: dict[str, None] = {}
        self.samples = self.exact_samples = 0
        self.slack: float | None = None
        self.confirmed = self.refused = False  # the kernel agreed, or did not, that a row meets the hypotheses
        self._guess = 60 * (both.sample + both.once / 4) + both.batch / 4
        self._measured = 0.0

    @property
    def exact_cost(self) -> float:
        """Of one point: as last measured here, or else guessed from floats and from the sizes before."""
        return self._measured or self._guess * self.inquest.dearness

    def chart(self, recipe: Recipe) -> Chart:
        if recipe not in self.charts:
            self.charts[recipe] = Chart(self.layout, recipe, self._slots)
        return self.charts[recipe]

    def plainest(self) -> list[Lead]:
        """What the first recipe makes of all zeros and of all ones. They stay short in exact arithmetic."""
        chart = self.chart(self.inquest.book.recipes[0])
        return [Lead(chart, np.full(self.layout.width, entry)) for entry in (0.0, 1.0)]

    def point(self, row: Rows) -> Point:
        """Without the variables that only a user's structure has."""
        whole, variables = self.layout.point(row), self.inquest.statement.variables
        return Point(whole.sizes, {v.name: whole.values[v.name] for v in variables}, whole.laws)

    def tally(self, trusted: bool) -> Tally:
        counted = self.confirmed or (trusted and not self.refused)
        samples = self.exact_samples + self.samples * counted
        return Tally(self.sizes, ", ".join(self.methods), samples, self.slack if samples else None)

    def read(self, rows: Rows, part: Node | None = None, *, given: bool = True) -> Readings:
        """`part` stands in for the conclusion, and then the room is its margin."""
        inquest, count = self.inquest, len(rows)
        inquest.meter.spent += self.cost.of(count) - 80 * count * self.layout.width

        def of(values: Rows) -> Rows:
            values = inquest.backend.to_numpy(values)
            return values if len(values) == count else np.repeat(values, count)

        batch, met = self.layout.batch(rows, inquest.backend), np.isfinite(rows).all(axis=1)
        if given and inquest.given is not TRUE:
            met &= (of(batch.truth(inquest.given)) == 1) & (of(batch.slack(inquest.given)) > -1e-11)
        if (then := part or inquest.then) is TRUE or not met.any():
            return Readings(met, *np.ones((3, count)))
        slack = of(batch.slack(then))
        parts = [of(room_in(batch, part))] if part else [of(batch.slack(each)) for each in inquest.inequalities]
        return Readings(met, of(batch.truth(then)), slack, np.minimum.reduce(parts) if parts else slack)

    def sample(self, work: float, recipes: int) -> None:
        """Spend about this much work on random rows."""
        inquest, layout = self.inquest, self.layout
        self.methods["sampling" if layout.width else "floats"] = None
        charts = [self.chart(recipe) for recipe in inquest.recipes(recipes if layout.width else 1)]
        charts = [chart for chart in charts if chart.weight < 2 * work + 3e6] or [min(charts, key=lambda c: c.weight)]
        most = max(int(_MOST_ENTRIES / (layout.width + self.cost.sample / 200)), 1) if layout.width else 1
        shares = [(1.0 if chart is charts[0] else 0.6) / (0.4 + 0.6 * len(charts)) for chart in charts]
        wanted = [max(work * s / (self.cost.sample + c.weight), 1) for c, s in zip(charts, shares, strict=True)]
        rounds = math.ceil(sum(wanted) / most) if layout.width else 1
        for first in [True] + [False] * (rounds - 1):
            counts = [math.ceil(n / rounds) if layout.width else 1 for n in wanted]
            raws = np.split(draws.mixed(layout, inquest.rng, sum(counts), inquest.constants), np.cumsum(counts)[:-1])
            raws[0][: 1 + counts[0] // 8] = draws.gaussian(inquest.rng, 1 + counts[0] // 8, layout.width)
            for chart, raw in zip(charts, raws, strict=True):
                if chart.recipe.basis:  # the equations that they meet have roots such as 0 and ±1
                    raw[len(raw) // 4 :] = draws.small_integers(inquest.rng, len(raw) - len(raw) // 4, layout.width, 3)
            if first and not self.samples and layout.width:
                raws = [np.concatenate([raw, draws.every_sign(layout.width, 2 * len(raw))]) for raw in raws]
            raws = [self._sifted(chart, raw) for chart, raw in zip(charts, raws, strict=True)]
            built = [chart.build(raw) for chart, raw in zip(charts, raws, strict=True)]
            owners = np.repeat(np.arange(len(charts)), [len(raw) for raw in raws])
            raw = np.concatenate(raws)
            met = self.assess(np.concatenate(built), lambda k: Lead(charts[owners[k]], raw[k].copy()))  # noqa: B023
            for k, chart in enumerate(charts):
                inquest.success[chart.recipe] = 0.4 * inquest.success[chart.recipe] + 0.6 * met[owners == k].mean()
            if inquest.referee.finished:
                return

    def _sifted(self, chart: Chart, raw: Rows) -> Rows:
        """As many rows, but such as meet the hypotheses on which a dear last step has no bearing."""
        inquest, solved = self.inquest, set(chart.solved)
        settled = [each for each in conjuncts(inquest.given) if solved and solved.isdisjoint(dependence(each)[0])]
        if not settled or inquest.success[chart.recipe] > 0.5:
            return raw
        given, count = all_of(settled), int(min(len(raw) * chart.weight / self.cost.sample, 2e5 / self.layout.width))
        pool = np.concatenate([raw, draws.mixed(self.layout, inquest.rng, count, inquest.constants)])
        return pool[np.argsort(self.layout.value(given, chart.unsolved(pool)) != 1, kind="stable")[: len(raw)]]

    def assess(self, rows: Rows, lead: Callable[[int], Lead]) -> Rows:
        """Count the rows that bear the claim out, and look into those that do not. Returns which met the hypotheses."""
        inquest, (met, truth, slack, room) = self.inquest, self.read(rows)
        wanted = met & ((slack < -NOISE) | (np.arange(len(rows)) < 200))
        tame = np.zeros(len(rows), dtype=bool)
        tame[wanted] = _tame(rows[wanted])
        if inquest.book.equations:  # beside huge terms, anything looks like 0
            met = met & (abs(rows).max(axis=1, initial=0) < 1e4) | met & (slack < -NOISE)
        good = met & ((truth == 1) | ((slack < 0) & (slack > -1e-12)))
        if inquest.in_floats:
            self.samples += int(good.sum())
        if inquest.inequalities and good.any():
            self.slack = max(min(float(room[good].min()), math.inf if self.slack is None else self.slack), 0.0)
        if inquest.then is not TRUE:
            self._appeal(rows, lead, np.flatnonzero(met & (slack < -NOISE)), slack, tame)
            for odd in (met & ~good & (slack >= -NOISE), met & np.isnan(slack)):
                if Outcome.UNDEFINED not in inquest.referee.found or not np.isnan(slack[odd]).any():
                    self._second_opinion(map(lead, self._simplest(rows, np.flatnonzero(odd), 2)))
        self._keep(rows, lead, Readings(met, truth, slack, room), tame)
        return met

    def _keep(self, rows: Rows, lead: Callable[[int], Lead], readings: Readings, tame: Rows) -> None:
        """Leads for the kernel: generic rows first, then tight ones, then any.

        Where floats see only part of the claim, simple rows and those that break that part come last, to be popped.
        """
        (met, _, slack, room), shuffled = readings, self.inquest.rng.permutation
        kept = np.flatnonzero(met & (slack >= -NOISE))
        calm = kept[tame[kept]] if tame[kept].any() else kept
        chosen = [*calm[:2], *shuffled(kept[room[kept] < NOISE])[:3], *shuffled(calm)[:_KEPT]]
        if not self.inquest.in_floats:
            simple, failing = (
                self._simplest(rows, each, 2 * _KEPT) for each in (kept, np.flatnonzero(met & (slack < -NOISE)))
            )
            chosen = [*chosen[:2], *shuffled([*chosen[-4:], *shuffled(simple)[:4]]), *shuffled(failing)[:6]]

        self.leads = [
            *(replace(lead(k), room=float(room[k])) for k in dict.fromkeys(map(int, chosen))),
            *self.leads[:_KEPT],
        ]

    def _simplest(self, rows: Rows, among: Rows, count: int) -> list[int]:
        among = among[: max(20_000 // max(self.layout.width, 1), count)]
        self.inquest.meter.spent += 150 * len(among) * self.layout.width
        return list(among[np.argsort(draws.height(rows[among]), kind="stable")[:count]]) if len(among) else []

    def _second_opinion(self, leads: Iterable[Lead]) -> None:
        """Have the kernel look at rows that are probably nothing, while there is work to spare."""
        inquest = self.inquest
        for lead in leads:
            if self.exact_cost < inquest.appeals / 4 and not inquest.referee.finished:
                before = inquest.meter.spent
                self.submit(lead, int(inquest.appeals / STEP))
                inquest.appeals -= inquest.meter.spent - before

    def _appeal(self, rows: Rows, lead: Callable[[int], Lead], failing: Rows, slack: Rows, tame: Rows) -> None:
        """Rounding moves when a point is nudged, and a real violation does not. One that stays must be settled."""
        inquest = self.inquest
        self._second_opinion(map(lead, self._simplest(rows, failing, 1)))
        if inquest.referee.finished or not len(failing):
            return
        order = failing[np.lexsort((slack[failing], ~tame[failing]))]
        mild = failing[tame[failing]]
        mildest = mild[np.argsort(abs(rows[mild]).max(axis=1, initial=0), kind="stable")[:4]]
        simplest = self._simplest(rows, mild, 4)
        order = list(dict.fromkeys([*simplest[:1], *mildest, *simplest, *order[:10], *order[-6:]]))
        leads = [lead(k) for k in order]
        stays = np.ones(len(order), dtype=bool)
        if self.layout.width:
            for chart in dict.fromkeys(each.chart for each in leads):
                own = [k for k, each in enumerate(leads) if each.chart is chart]
                raw = np.array([leads[k].raw for k in own])
                again = self.read(chart.build(raw * (1 + 1e-13 * inquest.rng.uniform(-1, 1, raw.shape))), given=False)
                stays[own] = abs(again.slack / slack[order][own] - 1) < 1e-3
        serious = [each for k, each, s in zip(order, leads, stays, strict=True) if s and tame[k] and slack[k] < -1e-7]
        for each in serious[: 2 if self.exact_cost < 1e7 else 1]:
            if inquest.misled and inquest.patience < self.exact_cost:
                break
            inquest.patience -= self.exact_cost
            if not inquest.referee.finished and len(inquest.referee.doubts) < 3:
                self.submit(each, inquest.steps, serious=True)
        rest = sorted(range(len(leads)), key=lambda k: not stays[k])
        self._second_opinion([leads[k] for k in rest if all(leads[k] is not each for each in serious)][:2])

    def submit(self, lead: Lead, steps: int, *, serious: bool = False, keep: bool = False) -> Judgement:
        """Make the row exact and have it judged. A `serious` violation that is not settled becomes a doubt."""
        inquest, referee = self.inquest, self.inquest.referee
        before, was_finished = inquest.meter.spent, referee.finished
        seen = Judgement(Outcome.UNDECIDED, "no exact point was found near it")
        exact = lead.chart.exact(lead.raw)
        if exact is None:
            seen = Judgement(Outcome.UNMET)
        for row in () if exact is None else lead.recovery(lead.raw) if lead.recovery else [exact]:
            judgement = referee.submit(self.point(row), steps, keep=keep)
            seen = seen if lead.recovery and judgement.outcome is Outcome.UNMET else judgement
            if seen.outcome is Outcome.REFUTED or seen.limited or (seen.met and not serious):
                break
        if seen.outcome is not Outcome.UNMET:
            self._measured = max(inquest.meter.spent - before, 3 * steps * STEP * seen.limited)
            inquest.dearness = self._measured / self._guess
        self.confirmed |= seen.met
        self.refused |= seen.outcome is Outcome.UNMET
        if seen.outcome is Outcome.HOLDS:
            self.exact_samples += not inquest.in_floats or not self.samples
            self.methods["exact"] = None
        if seen.limited and "steps" not in seen.reason:
            referee.limits[seen.reason] = None
        if referee.finished and not was_finished:
            self.witness = lead
        elif serious and seen.outcome is Outcome.HOLDS:
            inquest.misled = True
        elif serious and exact is not None and seen.outcome in (Outcome.MET, Outcome.UNDECIDED) and not inquest.misled:
            referee.doubt(self.point(exact), seen.reason, far_too=seen.limited or lead.recovery is not None)
        return seen


def _tame(rows: Rows) -> Rows:
    """Whether a row's entries are of such sizes that rounding is unlikely to have swallowed any."""
    size = abs(rows)
    most, least = size.max(axis=1, initial=0), np.where(size > 0, size, np.inf).min(axis=1, initial=np.inf)
    typical = np.sort(size, axis=1)[:, rows.shape[1] // 2] if rows.shape[1] > 16 else least
    return (most < 1e3) & (np.maximum(least, typical) > 1e-3 * np.maximum(most, 1))
