"""What the importer's rules read and return: an operation with its arguments, and the edges that it becomes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.fx.node import map_aggregate

from lemmata.graph.torch.layers import Floats, Shape, Step
from lemmata.language.core.errors import SpecError
from lemmata.language.core.literals import exact


class NotImportableError(Exception):
    """This use of an operation has no place in a network. The message says why."""


class Role(IntEnum):
    """What last made a tensor. Of two factors, that with the later role is the one to freeze."""

    LINEAR = 0
    ACTIVATED = 1
    SQUASHED = 2  # into a bounded range, as by a sigmoid or a comparison
    WEIGHTS = 3  # by a softmax
    ATTENDED = 4  # attention over constant values, which is constant once its weights are frozen


@dataclass(frozen=True)
class Varying:
    """A tensor that depends on the input."""

    shape: Shape
    source: str = field(compare=False)  # its name in the `Program`
    role: Role = field(compare=False)

    @property
    def width(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Signal(Varying):
    """A node's value under some shape."""

    node: str

    def positions(self) -> Any:
        return np.arange(self.width).reshape(self.shape)


@dataclass(frozen=True)
class Coefficient(Varying):
    """A tensor that is no node, such as a variance. A frame can only have it as a frozen coefficient."""

    refusal: SpecError  # of any other use


class Inflow(NamedTuple):
    """What one operation adds to the graph: the edges into its node, each with its map.

    A tail that is itself an `Inflow` is a further node, of the same shape.
    """

    edges: Sequence[tuple[Signal | Inflow, Step | None]]
    slope: Fraction | None = None  # of its ReLU, if it has one


@dataclass(frozen=True)
class Call:
    """One of PyTorch's operations, with its arguments by name."""

    op: Any
    arguments: Mapping[str, Any]
    output: int | None = None  # which one, if it has several

    def __getitem__(self, name: str) -> Any:
        return self.arguments.get(name)

    @property
    def name(self) -> str:
        return str(self.op.overloadpacket.__name__)

    @cached_property
    def varying(self) -> list[Varying]:
        """In the order of the arguments, with repeats."""
        found: list[Any] = []
        map_aggregate(list(self.arguments.values()), found.append)
        return [item for item in found if isinstance(item, Varying)]

    @cached_property
    def signals(self) -> list[Signal]:
        return list(dict.fromkeys(item for item in self.varying if isinstance(item, Signal)))

    def evaluate(self, tensors: Sequence[torch.Tensor]) -> Any:
        """PyTorch's result in float64, with one tensor for each of `varying`."""
        # A view needs the strides that it was traced with, and another kernel may have left others.
        given = (tensor.contiguous() if "view" in self.name else tensor for tensor in tensors)

        def filled(item: Any) -> Any:
            if isinstance(item, torch.dtype) and item.is_floating_point:
                return torch.float64
            return next(given) if isinstance(item, Varying) else item

        result = self.op(**{name: map_aggregate(item, filled) for name, item in self.arguments.items()})
        return result if self.output is None else result[self.output]

    def run(self, values: Mapping[Varying, Any]) -> Floats:
        """The result with these values for some signals, and zeros for the others."""
        arrays = (values[x] if x in values else np.zeros(x.shape) for x in self.varying)
        return np.asarray(self.evaluate([torch.tensor(x, dtype=torch.float64) for x in arrays]).double().numpy())

    @cached_property
    def bias(self) -> Floats:
        bias = self.run({})
        if not np.isfinite(bias).all():
            raise NotImportableError("it has a weight or a constant that is not finite")
        return bias

    @property
    def shape(self) -> Shape:
        return self.bias.shape

    def operand(self) -> Signal:
        """The first argument, which must be the only one that depends on the input."""
        first, *_ = self.arguments.values()
        if not isinstance(first, Signal) or self.varying[1:]:
            raise NotImportableError("its weights depend on the input")
        return first

    def sides(self, name: str, count: int) -> list[int]:
        """An argument that is given for each side of an image, or once for all."""
        return np.broadcast_to(self[name], count).tolist()  # type: ignore[no-any-return]


Rule = Callable[[Call], Inflow]


class Rules(dict[str, Rule]):
    """By the name of the operation."""

    def add(self, names: str) -> Callable[[Rule], None]:
        return lambda rule: self.update(dict.fromkeys(names.split(), rule))


def written(number: float) -> Fraction:
    """A number in the module's code, read as a spec would read it: 0.1 is a tenth."""
    if not math.isfinite(number):
        raise NotImportableError("it has a constant that is not finite")
    try:
        return Fraction(exact(number))
    except SpecError:
        return Fraction(number)
