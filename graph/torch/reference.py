"""A private copy of the user's module: running it, and exporting its operations.

Export rewrites in-place operations and views as pure functions, so the graph needs no notion of aliasing.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import io
import traceback
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.fx.node import map_aggregate
from torch.overrides import TorchFunctionMode

from lemmata.graph.torch.layers import Floats
from lemmata.graph.torch.rewriting import DECOMPOSED, Rewriting
from lemmata.language.core.errors import SpecError

MOST_OPERATIONS = 10_000  # export takes milliseconds and tens of kilobytes for each
INNER = "module"  # the path of the user's module within a `Reference`


class Reference(torch.nn.Module):
    """The copy, in eval mode and on the CPU, as a function from one tensor to one tensor."""

    def __init__(
        self, module: torch.nn.Module, example: torch.Tensor, others: Sequence[Any], dtype: torch.dtype
    ) -> None:
        super().__init__()
        self.module, self.example, self.own_dtype = _copied(module, dtype), example.to(dtype), example.dtype
        self.others = [map_aggregate(other, functools.partial(_converted, dtype)) for other in others]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        found: list[Any] = []
        with _OwnEpsilon(self.own_dtype), Rewriting() if torch.compiler.is_compiling() else contextlib.nullcontext():
            map_aggregate(self.module(x, *self.others), found.append)
        found = [item for item in found if item is not None] or found
        if len(found) != 1 or not isinstance(found[0], torch.Tensor):
            kinds = ", ".join(type(item).__name__ for item in found)
            raise SpecError(f"a network has one output tensor, and the module returns: {kinds}; wrap it to pick one")
        return found[0]

    def output(self, x: Floats) -> Floats:
        """The module's own output, flat."""
        with running_in(self.example.dtype):
            output = self(torch.tensor(x, dtype=self.example.dtype).reshape(self.example.shape))
        return np.asarray(output.detach().double().numpy()).flatten()


class _OwnEpsilon(TorchFunctionMode):
    """An RMS norm's default epsilon depends on the precision, and the copy must keep the user's."""

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self.eps = torch.finfo(torch.promote_types(dtype, torch.float32)).eps

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        def rms_norm(input: Any, normalized_shape: Any, weight: Any = None, eps: float | None = None) -> Any:
            return function(input, normalized_shape, weight, self.eps if eps is None else eps)

        return (rms_norm if function in (torch.rms_norm, torch.nn.functional.rms_norm) else function)(
            *args, **kwargs or {}
        )


class _Counting(TorchFunctionMode):
    """Stops a module that runs too many operations, before export spends minutes on it."""

    count = 0

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **kwargs or {})
        self.count += isinstance(result, torch.Tensor)
        if self.count > MOST_OPERATIONS:
            raise SpecError(f"the module runs more than {MOST_OPERATIONS:,} operations, the most that can be imported")
        return result


@contextlib.contextmanager
def running_in(dtype: torch.dtype) -> Iterator[None]:
    default, fused = torch.get_default_dtype(), torch.backends.mha.get_fastpath_enabled()
    torch.set_default_dtype(dtype)
    torch.backends.mha.set_fastpath_enabled(False)  # it makes a whole transformer layer one operation
    try:
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_default_dtype(default)
        torch.backends.mha.set_fastpath_enabled(fused)


def reference_for(module: object, example: object) -> Reference:
    """The copy in float64 or, if the module's code insists on it, in the example's own precision."""
    if not isinstance(module, torch.nn.Module):
        raise SpecError(f"the module must be a torch.nn.Module, and is a {type(module).__name__}")
    if any(map(torch.nn.parameter.is_lazy, module.parameters())):
        raise SpecError("the module has lazy layers without weights; call it once first")
    arguments: Sequence[Any] = example if isinstance(example, tuple | list) and example else [example]
    first, *others = arguments
    tensor = _one_tensor(first)
    for dtype in (torch.float64, tensor.dtype if tensor.dtype.itemsize < 8 else torch.float32):
        try:
            reference = Reference(module, tensor, others, dtype)
            with _Counting():
                output = reference.output(tensor.double().numpy())
        except SpecError:
            raise
        except Exception as error:
            failure = error
        else:
            if dtype is not tensor.dtype:
                _compare_precisions(module, tensor, others, output)
            return reference
    raise SpecError(f"the module fails on the example{_raised_at(failure)}: {_summary(failure)}") from failure


def _compare_precisions(module: torch.nn.Module, example: torch.Tensor, others: Sequence[Any], output: Floats) -> None:
    """Code that asks for its type, as `torch.finfo(x.dtype)` does, is another function in float64."""
    try:
        own = Reference(module, example, others, example.dtype).output(example.double().numpy())
    except RuntimeError:  # the CPU lacks some operations in half precision
        return
    if (gap := abs(own - output).max(initial=0)) > torch.finfo(example.dtype).eps ** 0.5 * abs(output).max(initial=0):
        warnings.warn(
            f"in {example.dtype} the module's output differs by {gap:.3g} from that of the imported float64 copy",
            stacklevel=5,
        )


def _one_tensor(example: object) -> torch.Tensor:
    if isinstance(example, np.ndarray):
        example = torch.tensor(example.copy())
    if not isinstance(example, torch.Tensor):
        raise SpecError(
            f"the example must be a tensor, or a tuple that starts with one, and has a {type(example).__name__}"
        )
    if not example.is_floating_point() or not example.numel() or not example.isfinite().all():
        shown = f"{example.dtype} of shape {tuple(example.shape)}"
        raise SpecError(f"the example must hold finite floating-point numbers, and this {shown} does not")
    return example.detach().cpu().contiguous().clone()


def _converted(dtype: torch.dtype, item: Any) -> Any:
    if not isinstance(item, torch.Tensor):
        return item
    return item.detach().to("cpu", dtype if item.is_floating_point() else item.dtype, copy=True)


def _copied(module: torch.nn.Module, dtype: torch.dtype) -> torch.nn.Module:
    # `to` misses tensors that are plain attributes, and `deepcopy` refuses those that autograd computed.
    plain = [item for part in module.modules() for item in vars(part).values() if isinstance(item, torch.Tensor)]
    return copy.deepcopy(module, {id(item): _converted(dtype, item) for item in plain}).to("cpu", dtype).eval()


def _summary(error: Exception) -> str:
    return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')}"


def own_line(frames: Sequence[tuple[str, Any]]) -> str:
    """The last of the frames that is in the user's code."""
    libraries = (str(Path(torch.__file__).parent), str(Path(__file__).parent), contextlib.__file__, copy.__file__, "<")
    return next((f" at {file}:{line}" for file, line in reversed(frames) if not file.startswith(libraries)), "")


def _raised_at(error: Exception) -> str:
    return own_line([(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)])


def exported(reference: Reference) -> Any:
    # On a failure, export prints the graph so far.
    with running_in(reference.example.dtype), warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
        warnings.simplefilter("ignore")
        try:
            program = torch.export.export(reference, (reference.example.clone(),), strict=False)
            return program.run_decompositions(DECOMPOSED)
        except Exception as error:
            branches = "DataDependent" in type(error).__name__
            cause = "its control flow depends on the input's values" if branches else _summary(error)
            raise SpecError(f"torch.export cannot trace the module{_raised_at(error)}: {cause}") from error
