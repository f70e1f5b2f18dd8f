"""Confidence intervals that hold at any number of draws. Each is given the chance `level` that it is wrong."""

from __future__ import annotations

import math

import numpy as np

from lemmata.numeric.evaluate.backend import Array


def clopper_pearson(hits: Array, draws: int, level: float) -> tuple[Array, Array]:
    """For the probability of an event."""
    from scipy.special import betainccinv, betaincinv

    low = np.where(hits > 0, betaincinv(np.maximum(hits, 1), draws - hits + 1, level / 2), 0.0)
    return low, np.where(hits < draws, betainccinv(hits + 1, np.maximum(draws - hits, 1), level / 2), 1.0)


def bernstein(variance: Array, span: Array, draws: int, level: float) -> Array:
    """How far the mean of a variable whose range is `span` long can be from that of its draws, with this variance.

    This is the empirical Bernstein bound of Maurer and Pontil (2009, Theorem 4), on both sides.
    """
    nats = math.log(4 / level)
    return np.sqrt(2 * variance * nats / draws) + 7 * span * nats / (3 * (draws - 1))


def concentration(slope: Array, draws: int, level: float) -> Array:
    """The same for a function of standard Gaussians with this Lipschitz constant, by Gaussian concentration."""
    return slope * math.sqrt(2 * math.log(2 / level) / draws)
