"""Training runs as data: what is trained, on which draws, and what an experiment should achieve."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from lemmata.language.chance.laws import Law, gaussian, uniform
from lemmata.language.core.construct import describe
from lemmata.language.core.errors import SpecError
from lemmata.language.core.expr import Expr, Like, Prop, Term, expr
from lemmata.language.core.laws import UNKNOWN
from lemmata.language.core.node import Node, Op, walk
from lemmata.language.statement import check_names
from lemmata.language.theorem import Claim, propositions
from lemmata.language.vocabulary.entrywise import sqrt

OPTIMISERS = ("gradient descent", "adam")


@dataclass(frozen=True, eq=False)
class Normal:
    """Independent normal entries."""

    mean: Like = 0
    deviation: Like = 1

    @property
    def law(self) -> Law:
        return gaussian(expr(self.deviation) ** 2, self.mean)


@dataclass(frozen=True, eq=False)
class Uniform:
    """Independent entries, uniform between two bounds."""

    low: Like = 0
    high: Like = 1

    @property
    def law(self) -> Law:
        return uniform(self.low, self.high)


def _as_draw(source: Any) -> Any:
    """A law in a draw's place."""
    if not isinstance(source, Law):
        return source
    if source.family == "uniform":
        return Uniform(*source.terms)
    if source.family != "gaussian" or source.parameters[0].shape:
        raise SpecError(f"a training draws from lm.Normal or lm.Uniform, and {source!r} is neither; transform a draw")
    return Normal(source.terms[1], sqrt(source.terms[0]))


# Each variable with where its value comes from: a draw, or an expression in the variables listed before it.
Sources = Mapping[Expr, Normal | Uniform | Any]


def parameters_of(source: Normal | Uniform | Expr) -> list[Node]:
    return [source.node] if isinstance(source, Expr) else [expr(getattr(source, f.name)).node for f in fields(source)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Training:
    """Moves the variables in `start` against the gradient of `loss`, or else along the directions in `update`."""

    start: Sources
    steps: int
    rate: float
    loss: Expr | None = None
    update: Mapping[Expr, Expr] = field(default_factory=dict)
    fixed: Sources = field(default_factory=dict)  # drawn once a run, before `start`
    data: Sources = field(default_factory=dict)  # drawn afresh for every step and every checkpoint
    sizes: Mapping[Expr, int] = field(default_factory=dict)
    optimiser: str = "gradient descent"
    runs: int = 1
    checkpoints: int = 10  # evenly spaced, beside the one before the first step
    record: Mapping[str, Expr] = field(default_factory=dict)  # scalars to keep at each checkpoint, by name
    title: str = ""
    deep: Mapping[str, Any] = field(default_factory=dict)  # the fields that differ at the effort "deep"

    def __post_init__(self) -> None:
        for name in ("fixed", "start", "data", "update", "sizes"):
            op, what = (Op.SIZE, "size") if name == "sizes" else (Op.VAR, "variable")
            given = getattr(self, name)
            if not isinstance(given, Mapping) or not all(isinstance(k, Expr) and k.node.op is op for k in given):
                raise SpecError(f"`{name}` is a dict whose keys are {what}s, and not {given!r}")
            drawn = Normal | Uniform if name != "update" else ()
            given = {k: _as_draw(v) for k, v in given.items()}
            kept = {k: v if name == "sizes" or isinstance(v, drawn) else expr(v) for k, v in given.items()}
            object.__setattr__(self, name, kept)
        object.__setattr__(self, "record", {str(name): expr(scalar) for name, scalar in self.record.items()})
        object.__setattr__(self, "loss", None if self.loss is None else expr(self.loss))
        self._check_numbers()
        self._check_sources()
        if unknown := set(self.deep) - {f.name for f in fields(self) if f.name != "deep"}:
            raise SpecError(f"`deep` replaces fields of the training, and {', '.join(sorted(unknown))} is none")
        self.at("deep")

    def _check_numbers(self) -> None:
        counts = [(name, getattr(self, name), 1) for name in ("steps", "runs", "checkpoints")]
        for name, n, least in counts + [(size.node.name, n, size.node.data.min) for size, n in self.sizes.items()]:
            if not isinstance(n, Integral) or int(n) < least:
                raise SpecError(f"{name} is a whole number from {least}, and not {n!r}")
        if not isinstance(self.rate, Real) or not 0 < float(self.rate) < math.inf:
            raise SpecError(f"the rate is a positive number, and not {self.rate!r}")
        if self.optimiser not in OPTIMISERS:
            raise SpecError(f"the optimiser is {' or '.join(map(repr, OPTIMISERS))}, and not {self.optimiser!r}")

    def _check_sources(self) -> None:
        if (self.loss is None) == (not self.update) or not self.start:
            raise SpecError("a training needs variables in `start`, and either a `loss` or an `update` for them")
        if self.update and {w.node for w in self.update} != {w.node for w in self.start}:
            raise SpecError("`update` gives a direction for each variable in `start`, and for no other")
        scalars = {"the loss": self.loss, **self.record}
        for name, scalar in scalars.items():
            if scalar is not None and scalar.ndim:
                raise SpecError(f"{name} must be a scalar, and is {describe(scalar.node.shape)}")
        known = {size.node.name for size in self.sizes}
        for variable, source in self.sources:
            if variable.node.name in known:
                raise SpecError(f"{variable!r} is given a value twice")
            _check_known([*variable.node.shape, *parameters_of(source)], known, f"the source of {variable!r}")
            known.add(variable.node.name)
        trained = {variable.node for variable in self.start}
        if not trained.isdisjoint(walk(node for source in self.data.values() for node in parameters_of(source))):
            raise SpecError("`data` cannot depend on a trained variable; put that part into the loss or the update")
        self.check_covers([each.node for each in (*scalars.values(), *self.update.values()) if each is not None])

    def check_covers(self, roots: Sequence[Node]) -> None:
        """Refuse expressions with a size or a variable to which this training gives no value."""
        leaves = [*(size.node for size in self.sizes), *(variable.node for variable, _ in self.sources)]
        _check_known(roots, {leaf.name for leaf in leaves}, "the training")
        check_names(walk([*leaves, *roots]))

    @property
    def sources(self) -> list[tuple[Expr, Any]]:
        return [*self.fixed.items(), *self.start.items(), *self.data.items()]

    def at(self, effort: str) -> Training:
        return replace(self, **self.deep, deep={}) if effort == "deep" and self.deep else self

    @property
    def digest(self) -> str:
        """A hash of what is run, the same in every process."""
        variants = [
            {f.name: getattr(t, f.name) for f in fields(t) if f.name != "deep"} for t in (self, self.at("deep"))
        ]
        return _digest(variants)


def _check_known(roots: Sequence[Node], known: set[str], what: str) -> None:
    for node in walk(roots):
        if node.op is Op.MISFIT:
            raise SpecError(f"shapes do not fit in {what}: {node.data}")
        if node.op is Op.LAW and node.data.family in UNKNOWN:
            raise SpecError(f"{what} cannot choose a law for {node.name}; draw samples in `data` instead")
        if node.op in (Op.SIZE, Op.VAR) and node.name not in known:
            place = "`sizes`" if node.op is Op.SIZE else "`fixed`, `start` or `data`, before it is used"
            raise SpecError(f"{what} needs a value for {node.name}; give it one in {place}")


def _digest(content: object) -> str:
    def plain(part: Any) -> Any:
        if isinstance(part, Normal | Uniform):
            return [type(part).__name__, *(node.digest for node in parameters_of(part))]
        if isinstance(part, Mapping | list | tuple):
            return [plain(item) for item in (part.items() if isinstance(part, Mapping) else part)]
        return part.node.digest if isinstance(part, Term) else str(part)

    return hashlib.blake2b(repr(plain(content)).encode(), digest_size=16).hexdigest()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Experiment(Claim):
    """What a training achieves. Its data is drawn from the seed and never searched, so it is never refuted."""

    training: Training
    goal: Prop | Sequence[Prop]  # true at the end of every run, on fresh data
    throughout: Prop | Sequence[Prop] = ()  # true at every checkpoint at which it has a value

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.training, Training):
            raise SpecError(f"an experiment's training is an lm.Training, and not {self.training!r}")
        for name in ("goal", "throughout"):
            self._set(name, propositions(getattr(self, name)))
        if not propositions(self.goal):
            raise SpecError(f"{self.id} claims nothing: its `goal` is empty")
        for training in (self.training, self.training.at("deep")):
            training.check_covers([each.node for each in (*propositions(self.goal), *propositions(self.throughout))])

    @property
    def digest(self) -> str:
        return _digest([self.training.digest, self.goal, self.throughout])
