"""The module's true function, as its traced operations in float64, and derivatives by autograd."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from lemmata.graph.torch.calls import Call
from lemmata.graph.torch.layers import Floats, Shape, Values
from lemmata.language.core.errors import SpecError

INPUT = "<input>"


@dataclass(eq=False)
class Program:
    """Unlike the module's own code, it has no `detach`, `no_grad` or custom backward pass to mislead autograd."""

    input_shape: Shape
    calls: dict[str, Call] = field(default_factory=dict)  # in the order in which they run
    output: str = INPUT

    def values(self, x: torch.Tensor, wanted: Collection[str]) -> Values:
        values = {INPUT: x.reshape(self.input_shape)}
        last_reader = {each.source: name for name, call in self.calls.items() for each in call.varying}
        with sdpa_kernel(SDPBackend.MATH):  # the fused kernels cannot be differentiated twice
            for name, call in self.calls.items():
                given = [values[each.source] for each in call.varying]
                values[name] = _differentiable(call).evaluate(given)
                for source in {each.source for each in call.varying if last_reader[each.source] == name}:
                    if source not in wanted:
                        del values[source]
        return values

    def jacobian(self, x: Floats) -> Derivative:
        return Derivative(lambda point: self.values(point, [self.output])[self.output], x)


def _differentiable(call: Call) -> Call:
    if call.name == "copy":  # the pure form of an assignment has no derivative
        return Call(
            torch.ops.aten.where.self, {"condition": torch.tensor(False), "self": call["self"], "other": call["src"]}
        )
    return Call(torch.ops.aten.alias.default, call.arguments) if call.name == "detach" else call


class Derivative:
    """The derivative of a function of one tensor, at a point. Arrays hold a flat tensor in each row."""

    def __init__(self, function: Callable[[torch.Tensor], torch.Tensor], at: Floats) -> None:
        self._function, self._at = function, at

    @cached_property
    def _passes(self) -> tuple[torch.Tensor, ...]:
        """The backward pass is linear in what enters it, so its own backward pass is the derivative."""
        with torch.inference_mode(False), torch.enable_grad(), sdpa_kernel(SDPBackend.MATH):
            point = torch.tensor(self._at, requires_grad=True)
            value = self._function(point).flatten()
            entering = torch.zeros_like(value, requires_grad=True)
            return point, value, entering, _gradient(value, point, entering, again=True)

    @property
    def shift(self) -> Floats:
        """The function's value at the point."""
        return self._passes[1].detach().numpy()

    def apply(self, x: Floats) -> Floats:
        return _products(self._ahead, x)

    def adjoint(self, y: Floats) -> Floats:
        return _products(lambda row: _gradient(self._passes[1], self._passes[0], row), y)

    def _ahead(self, row: torch.Tensor) -> torch.Tensor:
        point, _, entering, leaving = self._passes
        try:
            return _gradient(leaving, entering, row.reshape(point.shape))
        except RuntimeError:  # a few backward passes have no derivative, and forward mode is slower
            tangent: torch.Tensor = torch.func.jvp(self._function, (point.detach(),), (row.reshape(point.shape),))[1]
            return tangent


def _products(product: Callable[[torch.Tensor], torch.Tensor], rows: Floats) -> Floats:
    try:
        found = np.array([product(torch.tensor(row)).detach().numpy().ravel() for row in rows])
    except RuntimeError as error:
        raise SpecError(f"PyTorch cannot differentiate the module: {error}") from error
    if np.isfinite(rows).all() and not np.isfinite(found).all():
        raise SpecError("the module has no finite derivative at this input")
    return found


def _gradient(of: torch.Tensor, along: torch.Tensor, weights: torch.Tensor, *, again: bool = False) -> torch.Tensor:
    if not of.requires_grad:
        return torch.zeros_like(along)
    return torch.autograd.grad(of, along, weights, retain_graph=True, create_graph=again, materialize_grads=True)[0]
