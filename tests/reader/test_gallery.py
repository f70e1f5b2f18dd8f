"""The functions and sets that the reader draws meet the classes that they are drawn for."""

import numpy as np
import pytest

from lemmata.reader.meaning.gallery import Bounds, Function, Set, drawn

COUNT = 300
x, y = np.random.default_rng(0).normal(size=(2, COUNT, 3, 1)) * 2


def constant(value):
    return np.full((COUNT, 1), float(value))


def function(bounds, operator=False):
    return Function.of(drawn("f", COUNT, 3, False, True)).fitted(bounds, operator)


def inner(u, v):
    return (u * v).sum(axis=(1, 2))


def test_curvatures_fill_their_range():
    f = function(Bounds(low=constant(1), high=constant(4)))
    curvature = 2 * ((f.value(y) - f.value(x)).ravel() - inner(f.gradient(x), y - x)) / inner(y - x, y - x)
    assert (curvature.min(), curvature.max()) == pytest.approx((1, 4))


def test_slopes_reach_the_lipschitz_constant():
    slope = function(Bounds(low=constant(0), slope=constant(2))).gradient(x)
    assert inner(slope, slope).max() == pytest.approx(4)


def test_a_function_that_is_not_convex_is_least_at_its_centre():
    f = function(Bounds(high=constant(3), has_minimum=True))
    assert (f.value(x) >= f.value(f.centre[..., None])).all()
    assert inner(f.gradient(x) - f.gradient(y), x - y).min() < 0


def test_an_operator_is_monotone_and_lipschitz():
    F = function(Bounds(low=constant(0), high=constant(2)), operator=True)
    change = F.gradient(x) - F.gradient(y)
    assert inner(change, x - y).min() == pytest.approx(0, abs=1e-9)
    assert (inner(change, change) / inner(x - y, x - y)).max() == pytest.approx(4)


def test_a_proximal_point_meets_its_optimality_condition():
    f = function(Bounds(low=constant(0)))
    p = f.prox(x, constant(0.5)[..., None])
    assert ((f.value(y) - f.value(p)).ravel() >= 2 * inner(x - p, y - p) - 1e-9).all()


def test_a_projection_makes_an_obtuse_angle_with_its_set():
    C = Set.of(drawn("C", COUNT, 3, True, True))
    assert inner(x - C.project(x), C.project(y) - C.project(x)).max() < 1e-9
