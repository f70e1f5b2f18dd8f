"""From a PyTorch module to a graph of layers, through `torch.export`.

Export rewrites in-place operations and views as pure functions, so the graph needs no notion of aliasing.
"""

from __future__ import annotations

import contextlib
import copy
import io
import math
import operator
import re
import traceback
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx.node import map_aggregate, map_arg

from lemmata.graph.torch.layers import Floats, Shape
from lemmata.graph.torch.rules import BATCH_STATISTICS, RULES, SHAPE_ONLY, Call, Inflow, NotImportableError, Signal
from lemmata.language.core.errors import SpecError


@dataclass(frozen=True, eq=False)
class Reference:
    """A private copy of the user's module, in eval mode and on the CPU."""

    module: torch.nn.Module
    example: torch.Tensor

    def __call__(self, x: Floats) -> Floats:
        """The module's own output, flat."""
        with _running_in(self.example.dtype):
            output = self.module(torch.tensor(x, dtype=self.example.dtype).reshape(self.example.shape))
        found: list[Any] = []
        map_aggregate(output, found.append)
        if len(found) != 1 or not isinstance(found[0], torch.Tensor):
            kinds = ", ".join(type(item).__name__ for item in found)
            raise SpecError(f"a network has one output tensor, and the module returns: {kinds}; wrap it to pick one")
        return np.asarray(found[0].detach().double().numpy()).flatten()


@contextlib.contextmanager
def _running_in(dtype: torch.dtype) -> Iterator[None]:
    default = torch.get_default_dtype()
    torch.set_default_dtype(dtype)
    try:
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_default_dtype(default)


def reference_for(module: object, example: object) -> Reference:
    """The copy in float64 or, if the module's code insists on it, in the example's own precision."""
    if not isinstance(module, torch.nn.Module):
        raise SpecError(f"the module must be a torch.nn.Module, and is a {type(module).__name__}")
    if any(map(torch.nn.parameter.is_lazy, module.parameters())):
        raise SpecError("the module has lazy layers without weights; call it once first")
    tensor = _one_tensor(example)
    for dtype in (torch.float64, tensor.dtype if tensor.dtype.itemsize < 8 else torch.float32):
        try:
            reference = Reference(_copied(module, dtype), tensor.to(dtype))
            reference(tensor.double().numpy())
        except SpecError:
            raise
        except Exception as error:
            failure = error
        else:
            return reference
    raise SpecError(f"the module fails on the example{_raised_at(failure)}: {_summary(failure)}") from failure


def _one_tensor(example: object) -> torch.Tensor:
    if isinstance(example, tuple | list) and len(example) == 1:
        [example] = example
    if isinstance(example, np.ndarray):
        example = torch.tensor(example.copy())
    if not isinstance(example, torch.Tensor):
        raise SpecError(f"the example must be one tensor, and is a {type(example).__name__}")
    if not example.is_floating_point() or not example.numel() or not example.isfinite().all():
        shown = f"{example.dtype} of shape {tuple(example.shape)}"
        raise SpecError(f"the example must hold finite floating-point numbers, and this {shown} does not")
    return example.detach().cpu().contiguous().clone()


def _copied(module: torch.nn.Module, dtype: torch.dtype) -> torch.nn.Module:
    # `to` misses tensors that are plain attributes, and `deepcopy` refuses those that autograd computed.
    plain = [item for part in module.modules() for item in vars(part).values() if isinstance(item, torch.Tensor)]
    memo = {id(t): t.detach().to("cpu", dtype if t.is_floating_point() else t.dtype, copy=True) for t in plain}
    return copy.deepcopy(module, memo).to("cpu", dtype).eval()


def _summary(error: Exception) -> str:
    return f"{type(error).__name__}: {next(iter(str(error).strip().splitlines()), '')}"


def _own_line(frames: Sequence[tuple[str, Any]]) -> str:
    """The last of the frames that is in the user's code."""
    libraries = (str(Path(torch.__file__).parent), __file__, contextlib.__file__, copy.__file__, "<")
    return next((f" at {file}:{line}" for file, line in reversed(frames) if not file.startswith(libraries)), "")


def _raised_at(error: Exception) -> str:
    return _own_line([(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)])


def _exported(reference: Reference) -> Any:
    # On a failure, export prints the graph so far.
    with _running_in(reference.example.dtype), warnings.catch_warnings(), contextlib.redirect_stderr(io.StringIO()):
        warnings.simplefilter("ignore")
        try:
            program = torch.export.export(reference.module, (reference.example.clone(),), strict=False)
            return program.run_decompositions({})
        except Exception as error:
            branches = "DataDependent" in type(error).__name__
            cause = "its control flow depends on the input's values" if branches else _summary(error)
            raise SpecError(f"torch.export cannot trace the module{_raised_at(error)}: {cause}") from error


def _owner(operation: torch.fx.Node) -> tuple[str, str]:
    """The path and the class of the innermost module that runs an operation."""
    path, kind = next(reversed(operation.meta.get("nn_module_stack", {}).values()), ("", ""))
    return path.partition("@")[0], kind


def _refusal(operation: torch.fx.Node, name: str, reason: object) -> SpecError:
    path, kind = _owner(operation)
    place = (repr(path) if path else "the module") + f" ({kind.rpartition('.')[2]})" * bool(kind)
    line = _own_line(re.findall(r'File "(.*)", line (\d+)', operation.meta.get("stack_trace") or ""))
    return SpecError(f"cannot import {name} in {place}{line}: {reason}")


def _repeating(bias: Floats) -> Floats:
    """A tensor as outer × middle × inner, with only the middle stored."""
    varying = [k for k in range(bias.ndim) if np.any(bias != bias.take([0], k))]
    first, beyond = (varying[0], varying[-1] + 1) if varying else (0, 0)
    folded = bias.reshape(math.prod(bias.shape[:first]), -1, math.prod(bias.shape[beyond:]))
    return np.broadcast_to(folded[:1, :, :1].copy(), folded.shape)


def _in_float64(item: Any) -> Any:
    return item.detach().double() if isinstance(item, torch.Tensor) and item.is_floating_point() else item


class Trace:
    """A module's graph. A node has `shape`, `operation`, `slope` and `bias_array`, and an edge its `step`."""

    def __init__(self, reference: Reference) -> None:
        self.graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self.epsilon = torch.finfo(reference.example.dtype).eps  # of the coarsest type that the module computes in
        self._values: dict[torch.fx.Node, Any] = {}  # a constant, a Signal, or a Call with several outputs

        program = _exported(reference)
        signature, stored = program.graph_signature, program.state_dict | program.constants
        for spec, given in zip(signature.input_specs, program.graph.find_nodes(op="placeholder"), strict=True):
            if spec.kind is InputKind.USER_INPUT:
                self._values[given] = self._add("input", "input", tuple(reference.example.shape), Inflow([]), None)
            else:
                self._values[given] = _in_float64(stored[str(spec.target)])

        [returned] = program.graph.find_nodes(op="output")
        kinds = [spec.kind for spec in signature.output_specs]
        result = returned.args[0][kinds.index(OutputKind.USER_OUTPUT)]
        needed = {result}
        for operation in reversed(program.graph.nodes):
            if operation in needed:
                needed.update(operation.all_input_nodes)
        with _running_in(reference.example.dtype):
            for operation in program.graph.nodes:
                if operation in needed and operation.op != "placeholder":
                    self._values[operation] = self._follow(operation)

        output = self._values[result]
        if not isinstance(output, Signal):
            raise SpecError("the module's output does not depend on its input")
        self.output_shape = output.shape
        self.graph.remove_nodes_from(set(self.graph) - nx.ancestors(self.graph, output.node) - {output.node})

    def _follow(self, operation: torch.fx.Node) -> Any:
        given: tuple[Any, Any] = operation.args, operation.kwargs
        args, kwargs = map_arg(given, self._values.__getitem__)
        if operation.target is operator.getitem:
            if not isinstance(args[0], Call):
                return args[0][args[1]]
            call = replace(args[0], output=args[1])
        elif schema := getattr(operation.target, "_schema", None):
            defaults = {a.name: a.default_value for a in schema.arguments}
            call = Call(operation.target, defaults | dict(zip(defaults, args, strict=False)) | dict(kwargs))
        else:
            raise _refusal(operation, "control flow", "a network has one fixed graph")
        try:
            return self._apply(call, operation)
        except NotImportableError as reason:
            raise _refusal(operation, call.name.strip("_"), reason) from None

    def _apply(self, call: Call, operation: torch.fx.Node) -> Any:
        if torch.Tag.nondeterministic_seeded in call.op.tags:
            raise NotImportableError("it is random, even in eval mode")
        if not call.signals:
            return map_aggregate(call.op(**call.arguments), _in_float64)
        if call.name in SHAPE_ONLY:
            return torch.tensor(call.run({}))
        if call.name not in RULES:
            covered = "it is not among the linear layers, ReLUs and max poolings that the importer covers"
            raise NotImportableError(BATCH_STATISTICS if "batch_norm" in call.name else covered)
        result = operation.meta["val"]
        if not isinstance(result, torch.Tensor):
            return call
        if not result.is_floating_point():
            raise NotImportableError(f"its result is used as {result.dtype}, and a network carries real numbers")
        self.epsilon = max(self.epsilon, torch.finfo(result.dtype).eps)

        inflow = RULES[call.name](call) if result.numel() else Inflow([])
        if not inflow.edges:
            return torch.tensor(call.bias)
        bias = _repeating(call.bias) if call.bias.any() else None
        if len(inflow.edges) == 1 and inflow.edges[0][1] is None and inflow.slope is None and bias is None:
            return Signal(inflow.edges[0][0].node, call.shape)
        word = "batch_norm" if "batch_norm" in call.name else call.name.strip("_")
        return self._add(self._fresh_name(operation, word), word, call.shape, inflow, bias)

    def _fresh_name(self, operation: torch.fx.Node, word: str) -> str:
        """The path of a layer such as `nn.Conv2d`; for other operations, the path and the operation."""
        path, kind = _owner(operation)
        is_layer = path and kind.startswith("torch.nn.") and not (word == "pad" and "Conv" in kind)
        name = path if is_layer else f"{path}.{word}".removeprefix(".")
        names = (f"{name}#{k}" if k > 1 else name for k in range(1, len(self.graph) + 2))
        return next(candidate for candidate in names if candidate not in self.graph)

    def _add(self, name: str, word: str, shape: Shape, inflow: Inflow, bias: Floats | None) -> Signal:
        self.graph.add_node(name, shape=shape, operation=word, slope=inflow.slope, bias_array=bias)
        self.graph.add_edges_from((tail.node, name, {"step": step}) for tail, step in inflow.edges)
        return Signal(name, shape)
