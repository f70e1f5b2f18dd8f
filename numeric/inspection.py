"""What `lemmata inspect` measures of an imported network, at its example."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.linalg import eigh_tridiagonal, norm

from lemmata.graph.dag import Edge
from lemmata.graph.frame import Block

if TYPE_CHECKING:
    from lemmata.graph.torch.layers import Floats, Shape
    from lemmata.graph.torch.network import TorchNetwork
    from lemmata.graph.torch.operators import Operator

# The Lanczos steps allowed are this over the count of the network's activations, within the two bounds.
ACTIVATION_STEPS, FEWEST_STEPS, MOST_STEPS = 500_000_000, 60, 3000
LARGE = 500_000  # activations, from which the Jacobian's norm is settled to 5 digits rather than 8


class Stage(NamedTuple):
    """Layers that follow one another without a fork, up to an activation or a cut. It bears the name of the last."""

    name: str
    operations: list[str]
    shape: Shape
    reads: list[int]  # positions of earlier stages
    blocks: dict[int, int | None]  # the blocks cut here, each with the stage that its edge comes from
    frozen: list[str]  # what is frozen in these layers


class Atom(NamedTuple):
    """One column of a block's basis, and the same column of its dual."""

    position: Shape  # in the block's tensor
    coefficient: float
    basis: Floats
    dual: Floats


class Part(NamedTuple):
    """What one block, or the offset, adds to the output."""

    name: str
    kind: str  # "bottleneck", "skip" or "offset"
    shape: Shape
    output: Floats
    share: float | None  # its component along the output, over the output's length; all add up to 1
    atoms: list[Atom]


class Inspection(NamedTuple):
    """A network's frame at its example, and the figures that sum it up."""

    example: Floats
    output: Floats
    stages: list[Stage]
    blocks: list[Part]
    offset: Part
    reconstruction_error: float
    jacobian_norm: float
    jacobian_converged: bool  # if not, the norm is a lower bound
    gain: float | None  # ‖F(x)‖/‖x‖
    frozen: dict[str, str]  # the nodes that are affine only with something frozen, and what that is


def _silent(doing: str) -> None:
    pass


def inspect(net: TorchNetwork, atoms: int = 0, progress: Callable[[str], None] = _silent) -> Inspection:
    """`atoms` is how many basis functions to keep of each block. `progress` is told what is being computed."""
    progress("the frame")
    x, frame = net.example, net.operators()
    output, coefficients = net.module_output(x), frame.basis.T @ x
    length, input_length = float(norm(output)), float(norm(x))

    def part(name: str, kind: str, shape: Shape, added: Floats, found: list[Atom]) -> Part:
        share = float(added @ (output / length)) / length if length else None
        return Part(name, kind, shape, added.reshape(net.output_shape), share, found)

    blocks: list[Part] = []
    ends = np.cumsum([block.dual.shape[1] for block in frame.blocks])
    for block, own in zip(frame.blocks, np.split(coefficients, ends[:-1]), strict=True):
        progress(f"block {len(blocks) + 1} of {len(frame.blocks)}")
        if isinstance(member := block.member, Edge):
            name, kind, shape = f"{member.tail} → {member.head}", "skip", net.shape(member.head)
        else:
            name, kind, shape = str(member), "bottleneck", net.shape(member)
        blocks.append(part(name, kind, shape, block.dual @ own, _atoms(net, block, own.reshape(shape), atoms)))

    error = float(norm(frame.dual @ coefficients + frame.offset - output))
    activations = sum(node["width"] for node in net.graph.nodes.values())
    steps = min(max(ACTIVATION_STEPS // activations, FEWEST_STEPS), MOST_STEPS)
    return Inspection(
        x.reshape(net.input_shape),
        output.reshape(net.output_shape),
        _stages(net),
        blocks,
        part("offset", "offset", net.output_shape, frame.offset, []),
        error / (length or 1),
        *spectral_norm(frame.jacobian, steps, 1e-8 if activations < LARGE else 1e-5, progress),
        length / input_length if input_length else None,
        {str(node): kind for node, kind in net.frozen.items()},
    )


def spectral_norm(
    operator: Operator, steps: int, tolerance: float, progress: Callable[[str], None] = _silent
) -> tuple[float, bool]:
    """The largest singular value by Lanczos iteration, and whether its relative residual fell below the tolerance.

    ARPACK would give no estimate at all when its steps run out, as they do on a wide convolution's dense spectrum.
    """
    vector = np.random.default_rng(0).standard_normal(operator.shape[1])
    vector, previous = vector / np.linalg.norm(vector), np.zeros_like(vector)
    diagonal, beside, unit = [], [0.0], float(abs(operator @ vector).max()) or 1  # or else its square may overflow
    for step in range(steps):
        progress(f"the Jacobian's norm, step {step + 1} of at most {steps}")
        image = operator.T @ (operator @ vector / unit) / unit - beside[-1] * previous
        diagonal.append(image @ vector)
        image -= diagonal[-1] * vector
        beside.append(float(np.linalg.norm(image)))
        scale = max(diagonal) or 1
        [largest], ritz = eigh_tridiagonal(
            np.array(diagonal) / scale, np.array(beside[1:-1]) / scale, select="i", select_range=(step, step)
        )
        if converged := bool(beside[-1] * abs(ritz[-1, 0]) <= tolerance * largest * scale):
            break
        vector, previous = image / beside[-1], vector
    return unit * float(np.sqrt(largest * scale)), converged


def _atoms(net: TorchNetwork, block: Block[Operator], coefficients: Floats, count: int) -> list[Atom]:
    """Those with the largest coefficients, one a channel."""
    channels = abs(coefficients).reshape(np.prod(coefficients.shape[:2], dtype=int), -1)
    peaks = channels.max(axis=1)
    atoms = []
    for channel in np.argsort(-peaks, kind="stable")[: min(count, np.count_nonzero(peaks))]:
        unit = np.zeros(coefficients.size)
        unit[column := channel * channels.shape[1] + channels[channel].argmax()] = 1
        position = tuple(map(int, np.unravel_index(column, coefficients.shape)))
        basis, dual = (block.basis @ unit).reshape(net.input_shape), (block.dual @ unit).reshape(net.output_shape)
        atoms.append(Atom(position, float(coefficients[position]), basis, dual))
    return atoms


def _stages(net: TorchNetwork) -> list[Stage]:
    dag, nodes = net.dag, net.graph.nodes
    # A block has the shape of the node where it is cut, so that node is listed.
    ends = {dag.source, *(member.head if isinstance(member, Edge) else member for member in net.cut)}

    def continues(node: Hashable) -> bool:
        single = len(dag.out_of[node]) == 1 and len(dag.into[dag.out_of[node][0].head]) == 1
        return single and not nodes[node]["activated"] and node not in ends

    stages: list[Stage] = []
    position: dict[Hashable, int] = {}
    for node in nodes:  # in the order in which the module runs them
        if not continues(node):
            run = [node]
            while len(dag.into[run[0]]) == 1 and continues(dag.into[run[0]][0].tail):
                run.insert(0, dag.into[run[0]][0].tail)
            position.update(dict.fromkeys(run, len(stages)))
            reads = [position[edge.tail] for edge in dag.into[run[0]]]
            operations = [nodes[each]["operation"] for each in run]
            frozen = dict.fromkeys(net.frozen[each] for each in run if each in net.frozen)
            stages.append(Stage(str(node), operations, net.shape(node), reads, {}, list(frozen)))
    for number, member in enumerate(net.cut, start=1):
        head, tail = (member.head, position[member.tail]) if isinstance(member, Edge) else (member, None)
        stages[position[head]].blocks[number] = tail
    return stages
