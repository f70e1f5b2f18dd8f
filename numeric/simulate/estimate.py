"""Confidence intervals for the means of a claim, at a batch of points of one size. All points share the draws."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from lemmata.language.core.binding import substitute
from lemmata.language.core.construct import ONE, ZERO, make
from lemmata.language.core.errors import LimitError
from lemmata.language.core.laws import CONTINUOUS, family_of
from lemmata.language.core.node import Kind, Node, Op, dependents, unwrap, walk
from lemmata.numeric.evaluate.backend import Array, Backend
from lemmata.numeric.evaluate.chance import TOO_MANY
from lemmata.numeric.evaluate.context import TooWideError
from lemmata.numeric.evaluate.means import Law, unconverged
from lemmata.numeric.evaluate.routines import ROUTINES
from lemmata.numeric.evaluate.values import Value, widen
from lemmata.numeric.sample.constraints import dependence, subformulas
from lemmata.numeric.sample.cost import in_reach, length, means_in
from lemmata.numeric.sample.layout import Layout, Rows
from lemmata.numeric.simulate import confidence
from lemmata.numeric.simulate.envelope import Envelope, Truncation, truncation
from lemmata.numeric.simulate.level import LEVEL
from lemmata.numeric.simulate.ranges import Enclosure, Range

_AT_ONCE = 1 << 17  # entries, which then stay in the cache
_PILOT = 256  # draws, which choose where to clip an integrand that its form does not bound


def chain_of(mean: Node) -> list[Node]:
    """It and the means directly inside it, whose variables are drawn together."""
    return [mean, *chain_of(mean.body)] if mean.body.op is Op.EXPECTATION and mean.body.loose else [mean]


def to_simulate(root: Node, layout: Layout) -> list[Node]:
    """The means that floats cannot add up, the inner ones first. Raises `LimitError` if one cannot be simulated."""
    found = [mean for mean in means_in(root) if not mean.loose and not in_reach(mean, layout.sizes, layout.atoms)]
    if not all(in_reach(_without(part, found), layout.sizes, layout.atoms) for part in (root, *map(_integrand, found))):
        raise LimitError(f"{TOO_MANY}, and cannot be simulated since it varies with an index or with another draw")
    return found


def _integrand(mean: Node) -> Node:
    return chain_of(mean)[-1].body


def _without(root: Node, means: Sequence[Node]) -> Node:
    return substitute(root, {mean: make(Op.VAR, *mean.shape, data="mean") for mean in means}) if means else root


def draw_cost(mean: Node, layout: Layout, rows: int) -> float:
    """The work of one draw. What depends on no unknown is evaluated once for all the rows."""
    inner = [each for each in means_in(_integrand(mean)) if not each.loose]
    body, laws = _without(_integrand(mean), inner), [each.args[0] for each in chain_of(mean)]
    entries = sum(math.prod(length(n, layout.sizes) for n in law.shape) for law in laws)
    whole = layout.cost(body).sample + 10 * (1 + 12 * bool(inner)) * math.prod(
        length(n, layout.sizes) for n in mean.shape
    )
    if any(dependence(law).used for law in laws):
        return rows * (whole + 20 * entries)
    parts = walk([body], lambda node: node.unbound if dependence(node).used else ())
    shared = max((layout.cost(part).sample for part in parts if not dependence(part).used), default=0)
    return 10 * entries + shared * 2 / 3 + rows * (whole - shared) / 4


def _event_of(body: Node) -> Node | None:
    return node.args[0] if (node := unwrap(body)).op is Op.CASES and node.args[1:] == (ONE, ZERO) else None


class Simulation:
    """The intervals so far. Each holds, with all its entries, but for the chance `LEVEL`."""

    def __init__(self, layout: Layout, rows: Rows, backend: Backend, rng: np.random.Generator) -> None:
        self.layout, self.rows, self.backend, self.rng = layout, rows, backend, rng
        self.means: dict[Node, Range] = {}
        self.sizes: dict[Node, Array] = {}  # the root mean square of each integrand that is no indicator
        self.frequencies: dict[Node, Array] = {}  # how often each event came about
        self.valueless = np.zeros(len(rows), dtype=bool)
        self.one_sided = False  # the form of some integrand leaves its mean unbounded

    def enclosure(self, root: Node) -> Enclosure:
        batch = self.layout.batch(self.rows, self.backend)
        return Enclosure(batch, self.means, dependents([root], self.means))

    def estimate(self, mean: Node, draws: int) -> None:
        """Any mean inside it that floats cannot add up must have been estimated, from other draws."""
        batch = self.layout.batch(self.rows, self.backend)
        if (shape := batch.shape(mean)) is None:
            raise LimitError("a mean has no shape at these sizes")
        if (missing := unconverged(batch, mean)) is not None:
            self.valueless |= self.backend.to_numpy(missing) > 0
        if event := _event_of(_integrand(mean)):
            least = most = np.zeros(len(self.rows))
            for found in self._draws(mean, event, draws):
                hits = np.count_nonzero(found.low, axis=0)
                least, most = least + hits, most + (hits if found.high is found.low else found.high.sum(axis=0))
            self.frequencies[mean] = (least + most) / 2 / draws
            ends = (confidence.clopper_pearson(hits, draws, LEVEL) for hits in (least, most))
            result = Range(*(pair[k] for k, pair in enumerate(ends)))
        else:
            result = self._of_numbers(mean, shape, draws)
        self.means[mean] = result.known_where(widen(~self.valueless, len(shape)))

    def _of_numbers(self, mean: Node, shape: tuple[int, ...], draws: int) -> Range:
        """Where two intervals meet, which share the level: Bernstein's on clipped draws, and Gaussian concentration."""
        level, rank, body = LEVEL / 2 / max(math.prod(shape), 1), len(shape), _integrand(mean)
        cut, slope = self._limits(mean, draws, level)
        floor, ceiling, raises, lowers, slope = (widen(x, rank) for x in (*cut.entries, *cut[1:], slope))
        sums, centre = np.zeros((2, 3, len(self.rows), *shape)), None
        for found in self._draws(mean, body, draws):
            for k, values in enumerate(found[: 1 if found.low is found.high else 2]):
                clipped = values.clip(floor, ceiling)
                centre = clipped.mean(axis=0) if centre is None else centre  # so that the variance keeps its digits
                clipped -= centre
                parts = values.sum(axis=0), clipped.sum(axis=0), np.einsum("i...,i...->...", clipped, clipped)
                sums[slice(None) if found.low is found.high else k] += np.broadcast_arrays(*parts, sums[0, 0])[:3]
        plain, offset, square = np.moveaxis(sums, 1, 0) / draws
        variance = np.maximum(square - offset**2, 0) * draws / (draws - 1)
        near, far = (
            confidence.bernstein(variance, ceiling - floor, draws, level),
            confidence.concentration(slope, draws, level),
        )
        low = np.fmax(centre + offset[0] - near[0] - raises, plain[0] - far)
        high = np.fmin(centre + offset[1] + near[1] + lowers, plain[1] + far)
        self.one_sided |= not np.isfinite(high - low).all()
        self.sizes[mean] = np.sqrt(variance[0] + plain[0] ** 2)
        return Range(
            np.where(raises == 0, np.fmax(low, floor), low), np.where(lowers == 0, np.fmin(high, ceiling), high)
        )

    def _limits(self, mean: Node, draws: int, level: float) -> tuple[Truncation, Array]:
        """Where to clip the integrand, and its Lipschitz constant."""
        enclosure, body = self.enclosure(mean), _integrand(mean)
        laws = {
            each.bound[0]: Law.of(enclosure.batch, each.args[0]) for each in chain_of(mean) if not each.args[0].loose
        }
        envelope = Envelope(enclosure, {x: law for x, law in laws.items() if law})
        bound = envelope.of(body)
        cut = truncation(bound.entries, envelope.unbounded, float(confidence.bernstein(0, 1, draws, level)))
        if not np.isfinite(cut.entries).all():
            pilot = [found.magnitude.reshape(*found.low.shape[:2], -1) for found in self._draws(mean, body, _PILOT)]
            cap = 2 * np.nan_to_num(np.concatenate(pilot), posinf=0).max(axis=(0, 2), initial=0)
            low, high = cut.entries
            low, high = (
                np.where(low > -np.inf, low, np.minimum(-cap, high)),
                np.where(high < np.inf, high, np.maximum(cap, low)),
            )
            cut = cut._replace(entries=Range(low, high))
        return cut, np.atleast_2d(bound.slope).max(axis=0)

    def _draws(self, mean: Node, root: Node, draws: int) -> Iterator[Range]:
        """The root at so many draws, which lie along a first axis, a part at a time."""
        chain, batch = chain_of(mean), self.layout.batch(self.rows, self.backend)
        batch.scaled = not all(family_of(each.args[0]) in CONTINUOUS for each in chain)  # to tell a tie at an atom
        uncertain = dependents([root], self.means)
        if root.kind is Kind.TRUTH and not batch.scaled:
            uncertain |= set(filter(_is_plain, subformulas(root)))  # an enclosure compares faster, having no slack
        entries = max(math.prod(batch.shape(each.args[0]) or ()) for each in chain)
        width = max(_AT_ONCE // max(entries, len(self.rows)), 1)
        while draws:
            count, enclosure = min(width, draws), Enclosure(batch, self.means, uncertain)
            batch.renew()
            try:
                for each in chain:
                    batch.assign(each.bound[0], self._drawn(Law.of(batch, each.args[0]), count), 2)
                found = enclosure.of(root)
            except TooWideError as wide:
                if count == 1:
                    raise LimitError("one draw is too large to hold in floats") from None
                width = max(int(count / min(wide.factor, count)), 1)
                continue
            if found.low is not found.high:  # a part without a value does not matter where the others decide
                self.valueless |= enclosure.valueless & (found.low != found.high).any()
            draws -= count
            shape = np.broadcast_shapes(found.low.shape, found.high.shape, (count, 1, *[1] * len(root.shape)))
            low = np.broadcast_to(found.low, shape)
            yield Range(low, low if found.high is found.low else np.broadcast_to(found.high, shape))

    def _drawn(self, law: Law | None, count: int) -> Value:
        """The numbers come from the host, so that every backend sees the same ones."""
        finite = law.atoms() if law and law.family not in CONTINUOUS else None
        if not law or not (finite or law.family in CONTINUOUS):
            raise LimitError("a law has no value at these sizes")
        if law.missing is not None:
            missing = self.backend.to_numpy(law.missing)
            self.valueless |= missing.reshape(-1, missing.shape[-1]).any(axis=0)
        makers = {"normal": self.rng.standard_normal, "exponential": self.rng.standard_exponential}
        numbers = makers.get(law.family, self.rng.random)((count, 1, law.draws))
        return law.variable(
            law.picked(*finite, numbers) if finite else Value(self.backend, self.backend.asarray(numbers), 1)
        )


def _is_plain(proposition: Node) -> bool:
    return proposition.op in (Op.LE, Op.LT, Op.NOT, Op.AND, Op.OR, Op.NAMED) and proposition.key not in ROUTINES
