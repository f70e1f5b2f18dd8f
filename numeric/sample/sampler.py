"""Draws points at one choice of sizes, evaluates them in floats, and hands the kernel those that matter."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lemmata.language.core.construct import TRUE, all_of
from lemmata.language.core.errors import LimitError
from lemmata.language.core.limits import Budget
from lemmata.language.core.node import Node, Op, conjuncts, has_limits, unwrap, walk
from lemmata.language.statement import Statement
from lemmata.numeric.evaluate import floats
from lemmata.numeric.evaluate.backend import NUMPY, Backend
from lemmata.numeric.evaluate.chance import TOO_MANY
from lemmata.numeric.sample import draws
from lemmata.numeric.sample.admissible import constants, index_vectors
from lemmata.numeric.sample.builder import Builder
from lemmata.numeric.sample.checker import IRRATIONAL, MOST_DOUBTS, Checker
from lemmata.numeric.sample.constraints import dependence, probed, subformulas
from lemmata.numeric.sample.constructions import Construction, analyse
from lemmata.numeric.sample.cost import SECOND, STEP, Cost, affordable_atoms, has_integrals, in_reach, length
from lemmata.numeric.sample.layout import Layout, Rows, exactly
from lemmata.symbolic.kernel.evaluate.judge import Judgement, Outcome, judge
from lemmata.symbolic.kernel.evaluate.means.tails import TOO_FAST
from lemmata.symbolic.kernel.evaluate.point import Point

NOISE = 1e-9  # a relative violation below this is as likely to be rounding
_QUADRATURE_NOISE = 1e-4  # one below this may be a kink that a quadrature missed, and never becomes a doubt
_BLUR = 1e-3  # how far off a multiple root in floats may be
_MOST_ENTRIES = 1 << 19  # in one batch
_KEPT = 8
_KEPT_UNSETTLED = 24
# What floats may say of a limit that they give no value, the likeliest to diverge first.
UNSETTLED = (floats.Status.UNBOUNDED, floats.Status.NO_VALUE, floats.Status.UNSETTLED, floats.Status.SLOW)

# Once it has freed a block this large, glibc keeps a batch's memory for the next, which can double the speed.
np.empty(6 * _MOST_ENTRIES)


class Context:
    """What the samplers of one statement share. `rechecks` is the work for points that floats probably misjudge."""

    def __init__(
        self, statement: Statement, seed: Sequence[int], rechecks: float, on: Backend = NUMPY, conclusion: bool = True
    ) -> None:
        self.statement, self.backend, self.analysis = statement, on, analyse(statement, conclusion)
        self.budget = Budget(10**6 * SECOND, "the search is past its limit on work")  # each method takes a share
        self.checker = Checker(statement, self.budget, conclusion=conclusion)
        self.rng = np.random.default_rng([part % 2**63 for part in seed])
        given = [each for each in statement.hypotheses if not each.static]
        then = conjuncts(statement.then) if conclusion else []
        # What floats cannot evaluate is probed or left out here, and then only the kernel's points count as samples.
        self.given, self.then = (all_of(filter(floats.supports, map(probed, parts))) for parts in (given, then))
        self.in_floats = all(map(floats.supports, [*given, *then]))
        self.integrates = has_integrals(all_of([self.given, self.then]))
        self.periodic = any(node.op in (Op.SIN, Op.COS) for node in walk(self.analysis.equations))
        self.has_limits = has_limits(all_of([self.given, self.then]))
        # Of the rows that floats left unsettled: those at which the kernel found values, and those where it could not.
        self.settled, self.left_open = Counter[floats.Status](), Counter[floats.Status]()
        self.divergent = False  # at a row that meets the hypotheses, a mean is not shown to converge
        self.inequalities = [p for p in conjuncts(self.then) if any(n.op in (Op.LE, Op.LT) for n in subformulas(p))]
        quoted = [float(c) for c in constants(statement) if 1e-100 < c < 1e100]
        self.constants = np.ravel([(c, c, -c, 1 / c, c + 1, 2 * c, c / 2, c * 1.001, c * 0.999) for c in quoted])
        self.steps = int(max(rechecks * 16 / STEP, 20_000))  # the kernel's, for one violation that looks real
        self.rechecks = rechecks
        self.unreliable = False  # the kernel has dismissed a violation that looked real
        self.false_alarms = 3 * rechecks  # the work left for such violations, which counts once floats are unreliable
        self.exact_ratio = 1.0  # what the last exact point cost, over what was guessed
        self.success = dict.fromkeys(self.analysis.constructions, 1.0)  # how often each has lately met the hypotheses
        self._turn = 0

    def constructions(self, count: int) -> list[Construction]:
        """The one that has worked best, and the others in turn."""
        best = max((each for each in self.success if not each.aimed), key=lambda each: round(self.success[each], 1))
        others = [each for each, rate in self.success.items() if each is not best and (rate > 0.02 or count > 4)]
        self._turn += count - 1
        if count == 2 and self._turn % 2 and self.success[best] > 0.5:
            return [best]
        start = self._turn // (1 + (count == 2))
        return [best, *(others[(start + k) % len(others)] for k in range(min(count - 1, len(others))))]


class Readings(NamedTuple):
    """What floats say of each row. NaN stands for no value."""

    met: Rows  # whether it meets the hypotheses
    status: Rows  # a `floats.Status`: of the conclusion if it does, and of the hypotheses if not
    truth: Rows  # of the conclusion
    slack: Rows  # of the conclusion
    room: Rows  # the slack of its inequalities alone


@dataclass(frozen=True)
class Candidate:
    """A point that the kernel could judge: a row of floats, and the builder that makes the point from it."""

    builder: Builder
    raw: Rows
    room: float = math.nan
    # For a float solution of equations: gives exact rows near it, and with True an irrational one too.
    recovery: Callable[[bool], Iterable[Rows]] | None = None
    overflows: bool = False


class Sampler:
    """The points of one statement at one choice of sizes, and what has been seen of them."""

    def __init__(self, context: Context, sizes: Mapping[str, int]) -> None:
        self.context, self.sizes = context, sizes
        claim = all_of([context.given, context.then])
        atoms = affordable_atoms(claim, context.statement.laws, sizes)
        if not in_reach(claim, sizes, atoms):
            raise LimitError(TOO_MANY)
        self.layout = Layout(context.analysis.leaves, sizes, context.budget, atoms)
        self.layout.choices = {x: max(length(n, sizes), 1) for x, n in index_vectors(context.statement).items()}
        both = self.layout.cost(claim)
        self.cost = Cost(both.batch + 200_000, both.sample + 200 + 80 * self.layout.width, both.once)
        self.builder = functools.cache(lambda construction: Builder(self.layout, construction))
        self.candidates: list[Candidate] = []  # some rows that met the hypotheses
        self.overflows: list[Candidate] = []  # some of them, at which the conclusion overflowed
        self.lacking = Counter[floats.Status]()  # the rows that met them, and at which floats settled no limit
        # The simplest of those, and of the rows with a hypothesis unsettled: heights, and whether of ordinary scale.
        self.unsettled: dict[floats.Status, list[tuple[float, Candidate, bool]]] = {kind: [] for kind in UNSETTLED}
        self.witness: Candidate | None = None
        self.methods: dict[str, None] = {}
        self.samples = self.exact_samples = self.overflowed = self.undecided = 0
        self.slack, self.limit = math.inf, ""  # the least room seen, and the limit that stopped the kernel
        self.confirmed = self.refused = False  # the kernel agreed, or did not, that a row meets the hypotheses
        self.unchecked = False  # a violation that looked real was too large to make exact
        self._guess, self._measured = 60 * both.sample + 15 * both.once + both.batch / 4, 0

    @property
    def exact_cost(self) -> float:
        """Of one point: as last measured here, or else guessed from floats and from the sizes before."""
        return self._measured or self._guess * self.context.exact_ratio

    def plainest(self) -> list[Candidate]:
        """What the first construction makes of all 0, all 1 and all -1. They stay short in exact arithmetic."""
        builder = self.builder(self.context.analysis.constructions[0])
        return [Candidate(builder, np.full(self.layout.width, entry)) for entry in (0.0, 1.0, -1.0)]

    def point(self, row: Rows) -> Point:
        """Without the variables that only a user's structure has."""
        whole, variables = self.layout.point(row), self.context.statement.variables
        return Point(whole.sizes, {v.name: whole.values[v.name] for v in variables}, whole.laws)

    def read(self, rows: Rows, then: Node | None = None, *, given: bool = True, margin: Node | None = None) -> Readings:
        """`then` stands in for the conclusion, and `margin` for the room. Without `given`, every row counts as met."""
        context, count = self.context, len(rows)
        context.budget.spend(self.cost.of(count) - 80 * count * self.layout.width)

        def of(values: Rows) -> Rows:
            values = context.backend.to_numpy(values)
            return values if len(values) == count else np.repeat(values, count)

        batch, met = self.layout.batch(rows, context.backend), np.isfinite(rows).all(axis=1)
        status, parts = np.zeros(count), [] if then else context.inequalities
        if given and context.given is not TRUE:
            status = np.where(met, of(batch.status(context.given)), 0)
            met &= (of(batch.truth(context.given)) == 1) & (of(batch.slack(context.given)) > -1e-11)
        if (then := then or context.then) is TRUE or not met.any():
            return Readings(met, status, *np.ones((3, count)))
        status = np.where(met, of(batch.status(then)), status)
        slack, rooms = of(batch.slack(then)), [batch.value(margin)] if margin else map(batch.slack, parts)
        return Readings(met, status, of(batch.truth(then)), slack, np.minimum.reduce([*map(of, rooms)] or [slack]))

    def sample(self, work: float, constructions: int) -> None:
        """Spend about this much work on random rows, shared among so many constructions."""
        context, width = self.context, self.layout.width
        self.methods["sampling" if width else "floats"] = None
        builders = [self.builder(each) for each in context.constructions(constructions if width else 1)]
        builders = [each for each in builders if each.cost < 2 * work + 3e6] or [min(builders, key=lambda b: b.cost)]
        shares = np.array([1] + [0.6] * (len(builders) - 1)) / (0.4 + 0.6 * len(builders)) * bool(width)
        wanted = np.maximum(work * shares / [float(self.cost.sample + each.cost) for each in builders], 1)
        rounds = math.ceil(wanted.sum() / max(int(_MOST_ENTRIES / (width + self.cost.sample / 200)), 1))
        for k in range(rounds):
            if not context.checker.finished:
                self._batch(builders, np.ceil(wanted / rounds).astype(int).tolist(), first=not k and not self.samples)

    def _batch(self, builders: list[Builder], counts: list[int], first: bool) -> None:
        context, rng, width = self.context, self.context.rng, self.layout.width
        raws = np.split(draws.mixed(self.layout, rng, sum(counts), context.constants), np.cumsum(counts)[:-1])
        raws[0][: 1 + counts[0] // 8] = draws.gaussian(rng, 1 + counts[0] // 8, width)
        for k, (builder, raw) in enumerate(zip(builders, raws, strict=True)):
            if builder.construction.basis:  # the equations that they meet have roots such as 0 and ±1
                raw[len(raw) // 4 :] = draws.small_integers(rng, len(raw) - len(raw) // 4, width, 3)
            signs = draws.every_sign(width, 2 * len(raw)) if first and width else raw[:0]
            raws[k] = self._sifted(builder, np.concatenate([raw, signs]))
        rows = np.concatenate([builder.build(raw) for builder, raw in zip(builders, raws, strict=True)])
        owners, raw = np.repeat(np.arange(len(raws)), list(map(len, raws))), np.concatenate(raws)
        met = self.assess(rows, lambda k: Candidate(builders[owners[k]], raw[k].copy()))
        for k, each in enumerate(builder.construction for builder in builders):
            context.success[each] = 0.4 * context.success[each] + 0.6 * met[owners == k].mean()

    def _sifted(self, builder: Builder, raw: Rows) -> Rows:
        """Before a costly last step, swap out the rows that already break a hypothesis which that step cannot mend."""
        context, solved = self.context, set(builder.solved.get(builder.steps[-1], ()) if builder.steps else ())
        decided = [each for each in conjuncts(context.given) if solved and solved.isdisjoint(dependence(each).used)]
        if not decided or context.success[builder.construction] > 0.5:
            return raw
        count = int(min(len(raw) * builder.cost / self.cost.sample, 2e5 / self.layout.width))
        pool = np.concatenate([raw, draws.mixed(self.layout, context.rng, count, context.constants)])
        broken = self.layout.value(all_of(decided), builder.build(pool, stop=-1)) != 1
        return pool[np.argsort(broken, kind="stable")[: len(raw)]]

    def assess(self, rows: Rows, candidate: Callable[[int], Candidate]) -> Rows:
        """Count the rows that bear the claim out, and look into those that do not. Returns which met the hypotheses."""
        context, (met, status, truth, slack, room) = self.context, self.read(rows)
        failing, scaled = met & (slack < -NOISE), np.zeros(len(rows), dtype=bool)
        wanted = failing | (met & (np.arange(len(rows)) < 200))
        scaled[wanted] = _well_scaled(rows[wanted])
        if context.analysis.equations:  # beside huge terms, anything looks like 0
            met = met & (abs(rows).max(axis=1, initial=0) < 1e4) | failing
        good = met & ((truth == 1) | ((slack < 0) & (slack > (-NOISE if context.integrates else -1e-12))))
        if context.has_limits:  # comparisons allow for the error, so a strict one that ties is no sample
            good &= truth == 1
            self._keep_unsettled(rows, candidate, met, status)
        lacking = [floats.Status.DIVERGENT, *[floats.Status.NO_VALUE] * context.integrates]
        context.divergent |= bool((met & np.isin(status, lacking)).any())
        overflowed = status == floats.Status.OVERFLOW
        self.overflowed += int(overflowed.sum())
        if context.in_floats:
            self.samples += int(good.sum())
            self.undecided += int((met & ~good & ~overflowed).sum())
        if context.inequalities:
            self.slack = max(float(room[good].min(initial=self.slack)), 0.0)
        if context.then is not TRUE:
            self._violations(rows, candidate, np.flatnonzero(failing), slack, scaled)
            undefined = met & np.isnan(slack) & ~overflowed & (Outcome.UNDEFINED not in context.checker.found)
            for odd in (met & ~good & (slack >= -NOISE), undefined):
                self._recheck(map(candidate, self._simplest(rows, np.flatnonzero(odd), 2)))
            simplest = self._simplest(rows, np.flatnonzero(met & overflowed), 4 + 200 // (1 + self.layout.width))
            if found := [*{rows[k].tobytes(): k for k in simplest}.values()][:4]:  # simple rows are drawn many times
                self.overflows = [*self.overflows[:4], *(replace(candidate(k), overflows=True) for k in found)]
        # Generic rows come first, then tight ones, then any.
        kept, shuffled = np.flatnonzero(met & (slack >= -NOISE)), context.rng.permutation
        generic = kept[scaled[kept]] if scaled[kept].any() else kept
        chosen = [*generic[:2], *shuffled(kept[room[kept] < NOISE])[:3], *shuffled(generic)[:_KEPT]]
        if not context.in_floats:  # the kernel takes them from the end: simple rows, and those that break a part
            simple, broken = (self._simplest(rows, each, 2 * _KEPT) for each in (kept, np.flatnonzero(failing)))
            chosen = [*chosen[:2], *shuffled([*chosen[-4:], *shuffled(simple)[:4]]), *shuffled(broken)[:6]]
        self.candidates[_KEPT:] = []
        self.candidates[:0] = [replace(candidate(k), room=float(room[k])) for k in dict.fromkeys(map(int, chosen))]
        return met

    def _keep_unsettled(self, rows: Rows, candidate: Callable[[int], Candidate], met: Rows, status: Rows) -> None:
        # Just beside a short number, or across nine orders of magnitude, floats cannot tell slow from divergent.
        size, off = abs(rows), abs(rows - np.round(rows, 3))
        extreme = (size > 1e9) | ((size > 0) & (size < 1e-9 * size.max(axis=1, keepdims=True, initial=0)))
        beside = (((off > 1e-15 * size) & (off < 1e-7)) | extreme).any(axis=1)
        status = np.where(beside & np.isin(status, UNSETTLED), floats.Status.SLOW, status)
        for kind, kept in self.unsettled.items():
            own = (status == kind) & (met | (kind is not floats.Status.NO_VALUE))
            self.lacking += Counter({kind: int((own & met).sum())})
            among = np.flatnonzero(own)
            distinct = among[np.unique(rows[among], axis=0, return_index=True)[1]] if self.layout.width else among[:1]
            for k in self._simplest(rows, distinct, _KEPT_UNSETTLED):
                each = candidate(k)
                ordinary = met[k] and _well_scaled(np.stack([rows[k], each.raw])).all()
                kept.append((float(draws.height(rows[k][None])[0]), each, bool(ordinary)))
            kept[:] = sorted(kept, key=lambda item: item[0])[:_KEPT_UNSETTLED]

    def _simplest(self, rows: Rows, among: Rows, count: int) -> list[int]:
        among = among[: max(20_000 // max(self.layout.width, 1), count)]
        self.context.budget.spend(150 * len(among) * self.layout.width)
        return list(among[np.argsort(draws.height(rows[among]), kind="stable")[:count]]) if len(among) else []

    def _recheck(self, candidates: Iterable[Candidate]) -> None:
        """Have the kernel look at rows that are probably rounding, while there is work to spare."""
        context = self.context
        for candidate in candidates:
            if self.exact_cost < context.rechecks / 4 and not context.checker.finished:
                before = context.budget.left
                self.submit(candidate, int(context.rechecks / STEP))
                context.rechecks -= before - context.budget.left

    def _violations(
        self, rows: Rows, candidate: Callable[[int], Candidate], failing: Rows, slack: Rows, scaled: Rows
    ) -> None:
        """Rounding moves when a point is nudged, and a real violation does not. One that stays must be decided."""
        context = self.context
        self._recheck(map(candidate, self._simplest(rows, failing, 1)))
        if context.checker.finished or not len(failing):
            return
        worst, plausible = failing[np.lexsort((slack[failing], ~scaled[failing]))], failing[scaled[failing]]
        smallest = plausible[np.argsort(abs(rows[plausible]).max(axis=1, initial=0), kind="stable")[:4]]
        simplest = self._simplest(rows, plausible, 4)
        picked = {k: candidate(k) for k in (*simplest[:1], *smallest, *simplest, *worst[:10], *worst[-6:])}
        stays = np.ones(len(rows), dtype=bool)
        for builder in dict.fromkeys(each.builder for each in picked.values() if self.layout.width):
            own = [k for k, each in picked.items() if each.builder is builder]
            raw = np.array([picked[k].raw for k in own])
            nudged = self.read(builder.build(raw * (1 + 1e-13 * context.rng.uniform(-1, 1, raw.shape))), given=False)
            stays[own] = abs(nudged.slack / slack[own] - 1) < 1e-3
        clear = _QUADRATURE_NOISE if context.integrates else 1e-7
        real = [k for k in picked if stays[k] and scaled[k] and slack[k] < -clear]
        for k in real[: 2 if self.exact_cost < 1e7 else 1]:
            if context.unreliable and context.false_alarms < self.exact_cost:
                break
            context.false_alarms -= self.exact_cost
            if not context.checker.finished and len(context.checker.doubts) < MOST_DOUBTS:
                seen = self.submit(replace(picked[k], room=float(slack[k])), violation=True)
                context.unreliable |= seen.outcome is Outcome.HOLDS
        self._recheck(picked[k] for k in sorted((k for k in picked if k not in real), key=lambda k: not stays[k])[:2])

    def submit(
        self, candidate: Candidate, steps: int | None = None, *, violation: bool = False, keep: bool = False
    ) -> Judgement:
        """Make the row exact and have it judged. A `violation` that the kernel leaves open becomes a doubt."""
        context, checker = self.context, self.context.checker
        steps = max(context.steps, 3 * self.layout.width * violation) if steps is None else steps
        before, was_finished = context.budget.left, checker.finished
        try:
            candidate.builder.check(candidate.raw)
        except LimitError as limit:
            self.limit = str(limit)
            self.unchecked |= violation and not context.unreliable
            return Judgement(Outcome.UNDECIDED, self.limit, limited=True)
        exact, seen, point = candidate.builder.exact(candidate.raw), Judgement(Outcome.UNMET), None
        for row in () if exact is None else candidate.recovery(violation) if candidate.recovery else [exact]:
            judgement = checker.submit(tried := self.point(row), steps, keep=keep, in_balls=candidate.overflows)
            if judgement.outcome is not Outcome.UNMET:
                seen, point = judgement, tried
            if seen.outcome is Outcome.REFUTED or seen.limited or (seen.met and not violation):
                break
        if point or candidate.recovery:
            self._measured = max(before - context.budget.left, 3 * steps * STEP * seen.limited)
            context.exact_ratio = self._measured / self._guess
        self.confirmed |= seen.met
        context.divergent |= seen.outcome is Outcome.MET and seen.reason == TOO_FAST
        self.refused |= not point and not candidate.recovery
        if seen.outcome is Outcome.HOLDS:
            self.exact_samples += not context.in_floats or not self.samples
            self.methods["exact"] = None
        undecided = seen.outcome in (Outcome.MET, Outcome.UNDECIDED)
        self.undecided += undecided and not context.in_floats
        if seen.limited and ("steps" not in seen.reason or (keep and not self.samples)):
            self.limit = seen.reason
        if checker.finished and not was_finished:
            self.witness = candidate
        elif violation and point and undecided and not context.unreliable:
            if 0 < 100 * checker.blur < min(-candidate.room, 1):  # the balls are wide, yet rule out so gross a fault
                return seen
            if seen.limited and checker.doubts:  # one such doubt is enough, and the next line would be costly
                return seen
            # The estimate gives up on a hypothesis sooner than the kernel does.
            unmet = not seen.met and judge(context.statement, point, conclusion=False).outcome is Outcome.UNMET
            if not unmet:
                checker.doubt(point, seen.reason, seen.limited or candidate.recovery is not None)
        elif violation and context.periodic and candidate.recovery and not point and self._fails_around(candidate):
            # Nothing exact is recovered at a double root, such as that of cos a = 1 at 2π.
            checker.doubt(self.point(exactly(candidate.builder.build(candidate.raw[None])[0])), IRRATIONAL, True)
        return seen

    def _fails_around(self, candidate: Candidate) -> bool:
        """Whether a violation is gross on all sides of a root, and well within the hypotheses that are no equations."""
        context, shifts = self.context, np.linspace(-_BLUR, _BLUR, 8)[:, None]
        rows = candidate.builder.build(candidate.raw[None]) + shifts * context.rng.uniform(0, 2, (8, self.layout.width))
        others = all_of(each for each in conjuncts(context.given) if unwrap(each).op is not Op.EQ)
        return bool((self.layout.value(others, rows) == 1).all() and (self.read(rows, given=False).slack < -0.1).all())


def _well_scaled(rows: Rows) -> Rows:
    """Whether a row's entries are of such sizes that rounding is unlikely to have swallowed any."""
    size = abs(rows)
    most, least = size.max(axis=1, initial=0), np.where(size > 0, size, np.inf).min(axis=1, initial=np.inf)
    typical = np.sort(size, axis=1)[:, rows.shape[1] // 2] if rows.shape[1] > 16 else least
    return (most < 1e3) & (np.maximum(least, typical) > 1e-3 * np.maximum(most, 1))
