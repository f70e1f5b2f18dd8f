import numpy as np
import pytest

import lemmata as lm
from lemmata.symbolic.kernel.evaluate.judge import Evaluator, misfit
from lemmata.symbolic.kernel.evaluate.point import Point

U, V = np.random.default_rng(0).integers(-9, 10, (2, 4, 6))


def evaluated(expression):
    return np.vectorize(float)(Evaluator(Point({}))(expression.node))


def by_fourier(u, v, shape):
    return np.fft.ifft2(np.fft.fft2(u, shape) * np.fft.fft2(v, shape)).real.round()


@pytest.mark.parametrize(("u", "v"), [(U, V), (U[:2, :3], V), (U, V[:1, :2]), (U[:2], V[:, :3])])
def test_convolution_is_the_product_of_fourier_transforms(u, v):
    assert np.array_equal(evaluated(lm.conv2d(u, v)), by_fourier(u, v, (4, 6)))


def test_the_circulant_convolves_images_read_row_by_row():
    assert np.array_equal(evaluated(lm.circulant2d(V)) @ U.ravel(), by_fourier(U, V, (4, 6)).ravel())


def test_flipping_transposes_the_circulant():
    assert np.array_equal(evaluated(lm.circulant2d(lm.flip2d(V))), evaluated(lm.circulant2d(V)).T)


def test_padding_pooling_and_upsampling():
    squares = U.reshape(2, 2, 3, 2)
    assert np.array_equal(evaluated(lm.pad2d(U, 5, 8)), np.pad(U, [(0, 1), (0, 2)]))
    assert np.array_equal(evaluated(lm.avg_pool2d(U, 2)), squares.mean(axis=(1, 3)))
    assert np.array_equal(evaluated(lm.max_pool2d(U, 2)), squares.max(axis=(1, 3)))
    assert np.array_equal(evaluated(lm.upsample2d(U, 2)), np.kron(U, np.ones((2, 2))))


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        (lm.pad2d(U, 4, 5), "cannot pad"),
        (lm.pad2d(U, 3, 6), "cannot pad"),
        (lm.avg_pool2d(U, 4), "do not tile"),
        (lm.max_pool2d(U, 0), "do not tile"),
        (lm.conv2d(U[0], V), "needs a matrix"),
    ],
)
def test_shapes_that_do_not_fit(expression, reason):
    assert reason in misfit([expression.node], {}).reason
