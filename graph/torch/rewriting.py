"""Operations that are written in others while the module is exported, so that they need no rules of their own."""

from __future__ import annotations

from typing import Any

import torch
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode


def _glu(input: torch.Tensor, dim: int = -1) -> torch.Tensor:
    values, gates = input.chunk(2, dim)
    return values * gates.sigmoid()


def _softshrink(input: torch.Tensor, lambd: float = 0.5) -> torch.Tensor:
    return input - input.clamp(-lambd, lambd)


def _hardshrink(input: torch.Tensor, lambd: float = 0.5) -> torch.Tensor:
    return torch.threshold(input, max(lambd, 0), 0) - torch.threshold(-input, max(lambd, 0), 0)


def _product_plus(c: torch.Tensor, a: torch.Tensor, b: torch.Tensor, beta: float = 1, alpha: float = 1) -> torch.Tensor:
    return torch.add(alpha * (a @ b), c, alpha=beta) if beta else alpha * (a @ b)


def _var_mean(x: torch.Tensor, dim: Any = None, unbiased: bool = True, keepdim: bool = False) -> Any:
    return x.var(dim, unbiased, keepdim), x.mean(dim, keepdim)


_REWRITTEN: dict[Any, Any] = {F.glu: _glu, F.softshrink: _softshrink}
_REWRITTEN |= dict.fromkeys((torch.hardshrink, torch.Tensor.hardshrink), _hardshrink)


DECOMPOSED: dict[Any, Any] = {
    torch.ops.aten.var_mean.dim: _var_mean,
    torch.ops.aten.var_mean.correction: lambda x, dim=None, **how: (
        x.var(dim, **how),
        x.mean(dim, how.get("keepdim", False)),
    ),
    torch.ops.aten.einsum.default: torch.export.default_decompositions()[torch.ops.aten.einsum.default],
    torch.ops.aten.addcmul.default: lambda c, a, b, value=1: torch.add(c, a * b, alpha=value),
    torch.ops.aten.addmm.default: _product_plus,
    torch.ops.aten.baddbmm.default: _product_plus,
}


class Rewriting(TorchFunctionMode):
    """Writes a few activations in others, before export turns them into comparisons."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return _REWRITTEN.get(function, function)(*args, **kwargs or {})
