"""One training step of the encoder-decoder, against the same network in eager torch on the CPU."""

from __future__ import annotations

import importlib.util
import itertools
import time
from collections.abc import Callable

from rows import Row

import lemmata as lm
from lemmata.graph import encoder_decoder

LENGTH, TAPS, CHANNELS, SAMPLES = 256, 3, (1, 4, 8, 16), 32
STEPS, RATE = 200, 1e-6


def ours() -> float:
    """A whole experiment is timed."""
    net = encoder_decoder(len(CHANNELS) - 1, relu=True, m=LENGTH, q=CHANNELS, r=TAPS, pooling=False)
    X, Y = (lm.Matrix(name, LENGTH, SAMPLES) for name in "XY")
    training = lm.Training(
        fixed={X: lm.Normal(), Y: lm.Normal()},
        start={taps: lm.Normal(0, 0.2) for layer in net.layers for taps in (layer.taps, layer.dual_taps)},
        loss=lm.norm(net(X) - Y) ** 2 / 2,
        rate=RATE,
        steps=STEPS,
        checkpoints=1,
    )
    experiment = lm.Experiment("benchmark", training=training, goal=training.loss >= 0)
    results = [lm.check(experiment) for _ in range(3)]
    assert all(result.verdict == "tested" for result in results), results
    return min(result.seconds for result in results) / STEPS


def eager() -> Callable[[], object]:
    import torch
    from torch.nn.functional import conv1d, pad

    def drawn(*shape: int) -> torch.Tensor:
        return torch.randn(*shape, dtype=torch.float64)

    def layer(x: torch.Tensor, taps: torch.Tensor) -> torch.Tensor:
        return conv1d(pad(x, (0, TAPS - 1), mode="circular"), taps)

    pairs = list(itertools.pairwise(CHANNELS))
    encoders = [(0.2 * drawn(after, before, TAPS)).requires_grad_() for before, after in pairs]
    decoders = [(0.2 * drawn(before, after, TAPS)).requires_grad_() for before, after in pairs]
    X, Y = drawn(2, SAMPLES, 1, LENGTH)
    optimiser = torch.optim.SGD([*encoders, *decoders], lr=RATE)

    def steps() -> None:
        for _ in range(STEPS):
            y = X
            for taps in encoders:
                y = layer(y, taps).relu()
            for taps in reversed(decoders):
                y = layer(y, taps).relu()
            optimiser.zero_grad()
            ((y - Y).square().sum() / 2).backward()
            optimiser.step()

    return steps


def seconds_a_step(steps: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        steps()
        return (time.process_time() - start) / STEPS

    return min(once() for _ in range(3))


def run() -> list[Row]:
    baseline = seconds_a_step(eager()) if importlib.util.find_spec("torch") else None
    workload = f"a training step; m={LENGTH}, r={TAPS}, q={CHANNELS}, {SAMPLES} samples, against torch eager"
    return [Row(workload, ours(), baseline, "s", "no slower")]
