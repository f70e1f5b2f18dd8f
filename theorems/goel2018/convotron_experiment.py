"""Convotron learns a planted filter from Gaussian inputs."""

import lemmata as lm
from lemmata.theorems.goel2018.model import PAPER

n, r, d = 16, 7, 2
k = (n - r) // d + 1

x = lm.Vector("x", n)
w, w_star, direction = lm.Vector("w", r), lm.Vector("w_star", r), lm.Vector("v", r)
patches = lm.entries(k, r, lambda i, j: x[i * d + j])


def f(weights: lm.Expr) -> lm.Expr:
    return lm.total(lm.relu(patches @ weights)) / k


distance = lm.norm(w - w_star) ** 2

recovers = lm.Experiment(
    "goel2018/convotron/recovers",
    title="Convotron recovers a planted filter",
    source=PAPER.at("the Convotron algorithm"),
    note="The supplement does not print the update, which is reconstructed as η (y − f_w(x)) Σ P_i x. "
    "One instance: the plain ReLU, (n, r, d) = (16, 7, 2), η = 0.01, standard normal inputs and no noise.",
    training=lm.Training(
        title="Convotron",
        fixed={direction: lm.Normal(), w_star: direction / lm.norm(direction)},
        start={w: 0},
        data={x: lm.Normal()},
        update={w: (f(w_star) - f(w)) * lm.Sum(0, k - 1, lambda i: patches[i])},
        rate=0.01,
        steps=20_000,
        runs=4,
        checkpoints=40,
        record={"‖w − w*‖²": distance},
    ),
    goal=distance < 1e-6,
)
