"""Runs a `Training`: all its runs side by side, as one batch."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

import numpy as np

from lemmata.language.core.construct import describe
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr
from lemmata.language.core.limits import check_entries
from lemmata.language.core.node import Kind, Node, dependents, walk
from lemmata.language.training import Normal, Sources, Training, parameters_of
from lemmata.numeric.evaluate.backend import Array, Backend
from lemmata.numeric.evaluate.evaluator import inputs
from lemmata.numeric.evaluate.floats import Batch, Loop, supports
from lemmata.numeric.evaluate.values import widen
from lemmata.numeric.training.gradient import gradients
from lemmata.symbolic.kernel.evaluate.judge import misfit

DIVERGED = 1e12  # a run has diverged once an entry is this large, or has no value
BLOCK = 1 << 16  # about how many entries of data are drawn at a time
ADAM = 0.9, 0.999, 1e-8  # the decay of each moment, and the floor under the root


class Trainer:
    """The variables of every run, and the steps that move them."""

    def __init__(self, training: Training, seed: int, backend: Backend) -> None:
        self.training, self.seed, self.backend, self.xp = training, seed, backend, backend.xp
        self.sizes = {size.node.name: int(n) for size, n in training.sizes.items()}
        self.step = 0
        self.diverged: dict[int, int] = {}  # by run, the step at which it was noticed
        self._streams: dict[tuple[str, str], np.random.Generator] = {}
        trained = [variable.node for variable in training.start]
        if training.loss is None:
            update = {variable.node: direction.node for variable, direction in training.update.items()}
            directions, self._rate = [update[variable] for variable in trained], float(training.rate)
        else:
            self.check_fit([training.loss.node])
            directions, self._rate = gradients(training.loss.node, trained), -float(training.rate)
        if not all(map(supports, directions)):
            raise SpecError("this training cannot run: its loss or update has a part that floats cannot evaluate")
        self._directions = {variable.name: direction for variable, direction in zip(trained, directions, strict=True)}
        self.check_fit([variable.node for variable, _ in training.sources])
        for variable, source in [*training.sources, *training.update.items()]:
            for node in parameters_of(source):
                self._check_shape(variable.node, node)
        self.values = self.draw({**training.fixed, **training.start}, {}, "start")
        self._moments = dict.fromkeys(self._directions, (0.0, 0.0))
        # What the data alone decides is evaluated for a block of steps at once.
        moving = dependents(directions, trained)
        below = walk(directions, lambda node: inputs(node) if node in moving else ())
        self._of_data = [n for n in below if not (n in moving or n.static or n.kind is Kind.TRUTH)]
        entries = sum(math.prod(self.shape(node)) for node in [*self._of_data, *(x.node for x in training.data)])
        self._block = min(max(BLOCK // max(entries * training.runs, 1), 1), 100)
        self._loop = Loop(self.sizes, self.values, backend)

    @property
    def alive(self) -> Array:
        """For each run, whether it has not diverged."""
        return np.array([k not in self.diverged for k in range(self.training.runs)])

    def check_fit(self, roots: list[Node]) -> None:
        if broken := misfit(roots, self.sizes):
            raise SpecError(f"shapes do not fit at the training's sizes: {broken.reason}")

    def _check_shape(self, variable: Node, value: Node) -> None:
        self.check_fit([value])
        if value.shape and self.shape(value) != self.shape(variable):
            raise SpecError(f"{variable.name} is {describe(variable.shape)}, and is given {describe(value.shape)}")

    def shape(self, node: Node) -> tuple[int, ...]:
        return tuple(int(Batch(self.sizes, {}).value(n)[0]) for n in node.shape)

    def draw(self, sources: Sources, known: Mapping[str, Array], purpose: str, steps: int = 1) -> dict[str, Array]:
        """The known values and new ones, for each step and run. Every variable has a stream of its own."""
        xp, count = self.xp, steps * self.training.runs
        values = {name: xp.tile(x, (steps, *[1] * (x.ndim - 1))) if steps > 1 else x for name, x in known.items()}
        for variable, source in sources.items():
            name, nodes, shape = variable.node.name, parameters_of(source), (count, *self.shape(variable.node))
            if (purpose, name) not in self._streams:
                check_entries(shape)
                self._streams[purpose, name] = np.random.default_rng([*f"{self.seed} {purpose} {name}".encode()])
            batch, stream = Batch(self.sizes, values, backend=self.backend), self._streams[purpose, name]
            first, *rest = (widen(batch.value(node), 0 if node.shape else len(shape) - 1) for node in nodes)
            if isinstance(source, Expr):
                values[name] = xp.broadcast_to(first, shape)
            elif isinstance(source, Normal):
                values[name] = first + rest[0] * self.backend.asarray(stream.standard_normal(shape))
            else:
                values[name] = first + (rest[0] - first) * self.backend.asarray(stream.random(shape))
        return values

    def checkpoints(self) -> Iterator[Batch]:
        """Train, and stop at each checkpoint with the runs' values and fresh data."""
        training = self.training
        for last in sorted({k * training.steps // training.checkpoints for k in range(training.checkpoints + 1)}):
            while self.step < last and self.alive.any():
                self.advance(min(self._block, last - self.step))
            yield Batch(self.sizes, self.draw(training.data, self.values, "checkpoint"), backend=self.backend)
            if not self.alive.any():
                return

    def advance(self, steps: int) -> None:
        runs, data = self.training.runs, [variable.node.name for variable in self.training.data]
        fixed = {name: x for name, x in self.values.items() if name not in self._directions}
        drawn = self.draw(self.training.data, fixed, "step", steps)
        roots = [*self._directions.values()]
        block = Batch(self.sizes, drawn, backend=self.backend)
        of_data = {node: block.value(node) for node in self._of_data}
        with np.errstate(all="ignore"):
            for first in range(0, steps * runs, runs):
                rows = slice(first, first + runs)
                known = {node: x[rows] if len(x) > 1 else x for node, x in of_data.items()}
                found = self._loop.run(roots, self.values | {name: drawn[name][rows] for name in data}, known)
                self.step += 1
                for name, direction in zip(self._directions, found, strict=True):
                    if self.step == 1 and self.xp.isnan(direction).all():
                        raise SpecError(f"the first step in {name} has no value; start where the loss has a derivative")
                    self.values[name] = self._moved(name, direction)
        for name in self._directions:
            bounded = self.backend.to_numpy(self.xp.all(abs(self.values[name].reshape(runs, -1)) < DIVERGED, axis=1))
            self.diverged = dict.fromkeys(np.flatnonzero(~bounded).tolist(), self.step) | self.diverged

    def _moved(self, name: str, direction: Array) -> Array:
        weights = self.values[name]
        direction = widen(direction, weights.ndim - direction.ndim)
        if self.training.optimiser == "adam":
            (first, second), (a, b, floor) = self._moments[name], ADAM
            first, second = self._moments[name] = a * first + (1 - a) * direction, b * second + (1 - b) * direction**2
            direction = first / (1 - a**self.step) / ((second / (1 - b**self.step)) ** 0.5 + floor)
        return weights + self._rate * direction
