"""Where floats are computed: NumPy, or torch on a device. Both follow the array API standard."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any


class BackendError(ValueError):
    """The backend or the device that was asked for is not there. The message says what to do."""


@dataclass(frozen=True, eq=False)
class Backend:
    """`xp` is the array library, and `to_numpy` brings one of its arrays to the host."""

    device: str
    xp: Any
    to_numpy: Callable[[Array], Array]

    def asarray(self, numbers: Any) -> Array:
        """Doubles on the device. An array that is there already is not copied."""
        if self.xp is not np and isinstance(numbers, np.ndarray):
            numbers = np.require(numbers, requirements=["C", "W"])  # torch takes no reversed or read-only view
        return self.xp.asarray(numbers, dtype=self.xp.float64, device=self.device)

    @functools.cached_property
    def zero(self) -> Array:
        return self.full((), 0.0)

    @functools.cached_property
    def everywhere(self) -> Array:
        """A flag that is set for every sample."""
        return self.full((1,), 0.0) == 0

    def eye(self, n: int) -> Array:
        return self.xp.eye(n, dtype=self.xp.float64, device=self.device)

    def full(self, shape: tuple[int, ...], number: float) -> Array:
        return self.xp.full(shape, number, dtype=self.xp.float64, device=self.device)

    def arange(self, n: int) -> Array:
        """The integers 0..n-1, for use as indices."""
        return self.xp.arange(n, device=self.device)


NUMPY = Backend("cpu", np, np.asarray)


@functools.cache
def get(name: str = "numpy", device: str = "cpu") -> Backend:
    if name not in ("numpy", "torch") or device not in ("cpu", "cuda"):
        raise BackendError(f"the backend is numpy or torch, on the device cpu or cuda; not {name!r} on {device!r}")
    if name == "numpy":
        if device != "cpu":
            raise BackendError(f"the device {device} needs the torch backend: add --backend torch")
        return NUMPY
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        raise BackendError("the torch backend needs torch: in lemmata's checkout, run pip install '.[torch]'") from None
    if device == "cuda" and not torch.cuda.is_available():
        raise BackendError(f"torch {torch.__version__} finds no CUDA GPU here; use --device cpu")
    return Backend(device, importlib.import_module("array_api_compat.torch"), lambda array: array.cpu().numpy())
