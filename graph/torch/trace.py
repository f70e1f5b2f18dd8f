"""From the exported operations of a PyTorch module to a graph of layers."""

from __future__ import annotations

import operator
import re
from collections import Counter
from dataclasses import replace
from typing import Any

import networkx as nx
import torch
from torch.export.graph_signature import InputKind, OutputKind
from torch.fx.node import map_aggregate, map_arg

from lemmata.graph.torch import activations, frozen, rules
from lemmata.graph.torch.calls import Call, Coefficient, Inflow, NotImportableError, Role, Signal
from lemmata.graph.torch.layers import Floats, Frozen, Shape, repeating
from lemmata.graph.torch.program import INPUT, Program
from lemmata.graph.torch.reference import INNER, Reference, exported, own_line, running_in
from lemmata.language.core.errors import SpecError

# Of these, only the shape of the argument matters.
_SHAPE_ONLY = ("empty_like", "full_like", "new_empty", "new_full", "new_ones", "new_zeros", "ones_like", "zeros_like")
_NOT_COVERED = "it is not among the layers that the importer covers, and its result is not just a gate or a weight"


def _owner(operation: torch.fx.Node) -> tuple[str, str]:
    """The path and the class of the innermost module that runs an operation."""
    path, kind = next(reversed(operation.meta.get("nn_module_stack", {}).values()), ("", ""))
    return path.partition("@")[0].removeprefix(INNER).removeprefix("."), kind if path else ""


def _refusal(operation: torch.fx.Node, name: str, reason: object) -> SpecError:
    path, kind = _owner(operation)
    place = (repr(path) if path else "the module") + f" ({kind.rpartition('.')[2]})" * bool(kind)
    line = own_line(re.findall(r'File "(.*)", line (\d+)', operation.meta.get("stack_trace") or ""))
    return SpecError(f"cannot import {name.strip('_')} in {place}{line}: {reason}")


def _in_float64(item: Any) -> Any:
    return item.detach().double() if isinstance(item, torch.Tensor) and item.is_floating_point() else item


def _is_random(call: Call) -> bool:
    switched_off = call["dropout_p"] == 0 or False in (call["training"], call["train"])
    return torch.Tag.nondeterministic_seeded in call.op.tags and not switched_off


def _inflow(call: Call) -> Inflow:
    """By the first rule that takes the call. Only the rules that freeze can take a `Coefficient`."""
    exact = [rules.RULES, activations.RULES] if all(isinstance(x, Signal) for x in call.varying) else []
    failure = NotImportableError(_NOT_COVERED)
    for rule in (table[call.name] for table in (*exact, frozen.RULES) if call.name in table):
        try:
            return rule(call)
        except NotImportableError as reason:
            failure = reason
    raise failure


def _is_activation(inflow: Inflow) -> bool:
    steps = (step for _, step in inflow.edges)
    return inflow.slope is not None or any(
        step.kind == frozen.GATES if isinstance(step, Frozen) else isinstance(step, activations.Piecewise)
        for step in steps
    )


class Trace:
    """A module's graph. A node has `shape`, `operation`, `slope`, `activated` and `bias_array`, an edge its `step`."""

    def __init__(self, reference: Reference) -> None:
        self.graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self.program = Program(shape := tuple(reference.example.shape))
        self.epsilon = torch.finfo(reference.example.dtype).eps  # of the coarsest type that the module computes in
        self._values: dict[torch.fx.Node, Any] = {}  # a constant, a `Varying`, or a Call with several outputs
        self._uses = Counter[str]()  # of each name

        export = exported(reference)
        signature, stored = export.graph_signature, export.state_dict | export.constants
        for spec, given in zip(signature.input_specs, export.graph.find_nodes(op="placeholder"), strict=True):
            if spec.kind is InputKind.USER_INPUT:
                self._values[given] = Signal(shape, INPUT, Role.LINEAR, self._add("input", "input", shape, Inflow([])))
            else:
                self._values[given] = stored[str(spec.target)].detach()

        [returned] = export.graph.find_nodes(op="output")
        kinds = [spec.kind for spec in signature.output_specs]
        result = returned.args[0][kinds.index(OutputKind.USER_OUTPUT)]
        needed = {result}
        for operation in reversed(export.graph.nodes):
            if operation in needed:
                needed.update(operation.all_input_nodes)
        with running_in(reference.example.dtype):
            for operation in export.graph.nodes:
                if operation in needed and operation.op != "placeholder":
                    self._values[operation] = self._follow(operation)

        output = self._values[result]
        if isinstance(output, Coefficient):
            raise output.refusal
        if not isinstance(output, Signal):
            raise SpecError("the module's output does not depend on its input")
        self.output_shape, self.program.output = output.shape, output.source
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

        if _is_random(call):
            raise _refusal(operation, call.name, "it is random, even in eval mode")
        if not call.varying:
            return call.op(**call.arguments)  # in the module's own precision, as a time step's embedding may be
        call = replace(call, arguments={name: map_aggregate(x, _in_float64) for name, x in call.arguments.items()})
        result = operation.meta["val"]
        if isinstance(result, tuple | list):
            return call
        if not isinstance(result, torch.Tensor) or not all(isinstance(n, int) for n in result.shape):
            raise _refusal(operation, call.name, "it makes a size or a Python number from the input's values")
        if call.name in _SHAPE_ONLY:
            return torch.tensor(call.run({}), dtype=result.dtype)
        return self._apply(call, operation, result)

    def _apply(self, call: Call, operation: torch.fx.Node, result: torch.Tensor) -> Any:
        source, shape = operation.name, tuple(result.shape)
        self.program.calls[source] = replace(call)  # without the bias that the rules will cache
        role = frozen.role_of(call) if result.dtype is not torch.bool else Role.SQUASHED
        try:
            if not result.is_floating_point():
                raise NotImportableError(f"its result is used as {result.dtype}, and a network carries real numbers")
            self.epsilon = max(self.epsilon, torch.finfo(result.dtype).eps)
            inflow = _inflow(call) if result.numel() else Inflow([])
            own_shift = any(isinstance(step, Frozen | activations.Piecewise) for _, step in inflow.edges)
            bias = None if own_shift or not call.bias.any() else repeating(call.bias)
        except NotImportableError as reason:
            # It is refused only if it reaches the output other than as a frozen coefficient.
            gates_last = sorted(call.varying, key=lambda x: x.role is Role.SQUASHED)
            causes = (x.refusal for x in gates_last if isinstance(x, Coefficient) and x.role is not Role.ATTENDED)
            covered = any(call.name in each.RULES for each in (rules, activations, frozen))
            cause = next(causes, None) if covered or not call.signals else None
            role = role if role >= Role.SQUASHED else Role.LINEAR
            return Coefficient(shape, source, role, cause or _refusal(operation, call.name, reason))

        if not inflow.edges:
            return torch.tensor(call.bias, dtype=result.dtype)
        (tail, step), *others = inflow.edges
        if isinstance(tail, Signal) and step is None and not others and inflow.slope is None and bias is None:
            return Signal(shape, source, role, tail.node)
        word = "batch_norm" if "batch_norm" in call.name else call.name.strip("_")
        node = self._add(_name(operation, word), word, shape, inflow, bias)
        return Signal(shape, source, max(role, Role.ACTIVATED) if _is_activation(inflow) else role, node)

    def _add(self, name: str, word: str, shape: Shape, inflow: Inflow, bias: Floats | None = None) -> str:
        tails = [x.node if isinstance(x, Signal) else self._add(name, word, shape, x) for x, _ in inflow.edges]
        node = name
        while node in self.graph:
            self._uses[name] += 1
            node = f"{name}#{self._uses[name] + 1}"
        activated = _is_activation(inflow)
        self.graph.add_node(node, shape=shape, operation=word, slope=inflow.slope, activated=activated, bias_array=bias)
        self.graph.add_edges_from((x, node, {"step": step}) for x, (_, step) in zip(tails, inflow.edges, strict=True))
        return node


def _name(operation: torch.fx.Node, word: str) -> str:
    """The path of a layer such as `nn.Conv2d`; for other operations, the path and the operation."""
    path, kind = _owner(operation)
    composite = "Attention" in kind or "Transformer" in kind or (word == "pad" and "Conv" in kind)
    return path if path and kind.startswith("torch.nn.") and not composite else f"{path}.{word}".removeprefix(".")
