"""The gradient that training follows. It has a value on a kink too, and never writes out a layer's matrix."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from lemmata.language.calculus import pull
from lemmata.language.core.binding import bind, opened
from lemmata.language.core.expr import Expr, expr, name_as
from lemmata.language.core.node import Node, Op, dependents, walk
from lemmata.language.vocabulary.arrays import eye, reshape, zeros
from lemmata.language.vocabulary.folds import Sum
from lemmata.language.vocabulary.images import conv_matrix_2d
from lemmata.language.vocabulary.signals import conv_matrix
from lemmata.numeric.evaluate.products import LAYERS, layer_operands


def gradients(loss: Node, variables: Sequence[Node]) -> list[Node]:
    """The gradient of the loss in each variable. On a kink, a ReLU's slope is its mask."""
    sources = list(variables)
    moving = dependents([loss], sources)
    layers = [node for node in walk([loss]) if node.key in LAYERS and node in moving and not node.loose]
    shares: dict[Node, list[Expr]] = {variable: [] for variable in sources}
    for stop, adjoint in pull(loss, expr(1), sources, {*sources, *layers}).items():
        operands = {stop: adjoint} if stop in shares else _through_layer(stop, adjoint.node, moving)
        for operand, share in operands.items():
            for variable, part in pull(operand, share, sources, {*sources}).items():
                shares[variable].append(part)
    return [
        (functools.reduce(Expr.__add__, parts) if parts else zeros(*Expr(variable).shape)).node
        for variable, parts in shares.items()
    ]


def _through_layer(layer: Node, adjoint: Node, moving: set[Node]) -> dict[Node, Expr]:
    """The gradient in a layer's taps and pooling, from the gradient in its matrix."""
    taps, pooling = layer.args[1:3]
    rules = [(taps, _in_taps), (pooling, _in_pooling)]
    return {
        operand: _by_factors(adjoint, functools.partial(rule, layer)) for operand, rule in rules if operand in moving
    }


def _by_factors(matrix: Node, linear: functools.partial[Expr], transposed: bool = False) -> Expr:
    """A linear function of a matrix, from `linear(left, right)`: its value at `left @ right.T`."""
    if matrix.op is Op.ADD:
        return _by_factors(matrix.args[0], linear, transposed) + _by_factors(matrix.args[1], linear, transposed)
    if matrix.op is Op.TRANSPOSE:
        return _by_factors(matrix.args[0], linear, not transposed)
    if matrix.op is Op.SUM:
        variables, body = opened(matrix)
        return Expr(bind(Op.SUM, matrix.args[:2], variables, _by_factors(body, linear, transposed).node))
    if matrix.op is Op.MATMUL:
        factors = [Expr(matrix.args[0]), Expr(matrix.args[1]).T]
    elif matrix.key == "outer":
        factors = [reshape(Expr(vector), *Expr(vector).shape, 1) for vector in matrix.args[1:]]
    else:
        factors = [Expr(matrix), eye(Expr(matrix).shape[1])]
    return linear(*(reversed(factors) if transposed else factors))


def _in_taps(layer: Node, left: Expr, right: Expr) -> Expr:
    taps, *others = layer_operands(layer)
    definition = pull(layer, left @ right.T, [taps], {taps})[taps]
    return Expr(name_as("taps_gradient", definition.node, left.node, right.node, *others))


def _in_pooling(layer: Node, left: Expr, right: Expr) -> Expr:
    taps, pooling, *grid = map(Expr, layer.args[1:])
    unpooled = (conv_matrix_2d if grid else conv_matrix)(taps, eye(pooling.shape[0]), *grid)
    pairs = zip((unpooled.T @ left, right), pooling.shape, strict=True)
    filtered, pooled = (reshape(x, taps.shape[1], length, left.shape[1]) for x, length in pairs)
    return Sum(0, taps.shape[1] - 1, lambda j: filtered[j] @ pooled[j].T)
