"""Quantities of a piecewise-linear function. Each binds the variable `x`."""

from __future__ import annotations

from lemmata.language.core.binding import bind, fresh_value
from lemmata.language.core.expr import Expr, Like, operation, value
from lemmata.language.core.node import Op
from lemmata.language.vocabulary.entrywise import relu
from lemmata.language.vocabulary.logic import over_variable


def lipschitz(y: Like, x: Expr) -> Expr:
    """The least K with ‖y(x) − y(x′)‖ ≤ K ‖x − x′‖."""
    return Expr(over_variable(Op.LIPSCHITZ, x, value(y)))


def gain(y: Like, x: Expr) -> Expr:
    """The supremum of ‖y‖ / ‖x‖."""
    return Expr(over_variable(Op.GAIN, x, value(y)))


def linear_maps(y: Like, x: Expr) -> Expr:
    """How many distinct affine maps `y` is on open regions."""
    return Expr(over_variable(Op.LINEAR_MAPS, x, value(y)))


def region_max(scalar: Like, x: Expr) -> Expr:
    """The largest value that a function of the masks takes on an open region."""
    return Expr(over_variable(Op.REGION_MAX, x, value(scalar)))


@operation(2, 1)
def regions(normals: Expr, offsets: Expr) -> Expr:
    """Into how many regions the hyperplanes `normals[i] @ x + offsets[i] == 0` cut the space."""
    x = fresh_value(normals.node.shape[1:], "x")
    return Expr(bind(Op.LINEAR_MAPS, [], [x], relu(normals @ Expr(x) + offsets).node))
