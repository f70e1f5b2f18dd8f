"""The encoder-decoder learns to denoise, while its representation and its gradient bounds are watched."""

import lemmata as lm
from lemmata.graph import encoder_decoder
from lemmata.theorems.ye2019.notation import Loss, ye

DEPTH, PIECES, PROBES = 3, 4, 2
NOISE = 0.5
CHANNELS = [1, 4, 8, 16]

n, T = lm.sizes("n T")
lengths = [2 ** (DEPTH - l) * n for l in range(DEPTH + 1)]
m = lengths[0]


def haar(l: int) -> tuple[lm.Expr, lm.Expr]:
    """Pooling takes the mean of two neighbours, and unpooling repeats it."""
    repeat = lm.entries(lengths[l - 1], lengths[l], lambda i, j: lm.cases((i // 2 == j, 1), otherwise=0))
    return repeat / 2, repeat


def signals(suffix: str, count: lm.Expr | int) -> tuple[lm.Expr, lm.Expr, dict[lm.Expr, object]]:
    """Noisy and clean signals as columns, and how they are drawn: parabolas that jump at random places."""
    X, Y = lm.Matrix(f"X{suffix}", m, count), lm.Matrix(f"Y{suffix}", m, count)
    cut, jump, bend = (lm.Matrix(name + suffix, PIECES, count) for name in ("cut", "jump", "bend"))

    def clean(i: lm.Expr, s: lm.Expr) -> lm.Expr:
        def piece(p: lm.Expr) -> lm.Expr:
            past: lm.Expr = i / m - cut[p, s]
            return lm.mask(past) * (jump[p, s] + bend[p, s] * past * (1 - past))

        return lm.Sum(0, PIECES - 1, piece) + 2

    draws = {cut: lm.Uniform(), jump: lm.Uniform(-1, 1), bend: lm.Uniform(-2, 2)}
    return X, Y, {**draws, Y: lm.entries(m, count, clean), X: lm.Normal(Y, NOISE)}


X, Y, batch = signals("", T)
X_probe, Y_probe, probes = signals("_probe", PROBES)


def denoiser(skips: bool) -> lm.Experiment:
    pooling = [haar(l) for l in range(1, DEPTH + 1)]
    net = encoder_decoder(DEPTH, skips=skips, relu=True, m=lengths, q=CHANNELS, r=3, pooling=pooling)
    error, noise = lm.norm(net(X) - Y) ** 2 / (m * T), lm.norm(X - Y) ** 2 / (m * T)

    held_out = Loss(net, X_probe, Y_probe)
    lower, gradient, upper = held_out.lemma_8(1) if skips else held_out.lemma_7(DEPTH - 1)

    x = X_probe[:, 0]
    frame = net.frame(x)
    linear = frame.dual @ frame.basis.T  # the Jacobian, on the region that holds x

    start = {}
    for layer in net.layers:
        start[layer.taps] = lm.Normal(1 / (3 * layer.q_in), 1 / lm.sqrt(3 * layer.q_in) / 2)
        start[layer.dual_taps] = lm.Normal(1 / (6 * layer.q_out), 1 / lm.sqrt(3 * layer.q_out) / 2)

    return lm.Experiment(
        f"ye2019/denoiser/{'skip' if skips else 'plain'}",
        title=f"The encoder-decoder {'with' if skips else 'without'} skips learns to denoise",
        source=ye(f"Theorem 5 and Lemma {8 if skips else 7}"),
        note="Our experiment, not the paper's. On fresh piecewise-smooth signals, the squared error is under half "
        "that of the noisy input. The gradient is in a free matrix, for the cost on two held-out signals"
        + ("." if skips else ", and Lemma 7 is taken as corrected."),
        training=lm.Training(
            title=f"Denoising {'with' if skips else 'without'} skips",
            fixed=probes,
            start=start,
            data=batch,
            loss=error,
            optimiser="adam",
            rate=0.005,
            steps=300,
            sizes={n: 8, T: 16},
            deep={"steps": 1000, "sizes": {n: 32, T: 32}},
            record={
                "loss of the noisy input": noise,
                "upper bound": upper,
                "‖gradient‖²": gradient,
                "lower bound": lower,
                "‖Jacobian‖": lm.opnorm(linear),
                "‖F(x)‖/‖x‖": lm.norm(net(x)) / lm.norm(x),
            },
        ),
        goal=error < noise / 2,
        throughout=[
            lm.named(r"\text{representation}", net(x) == linear @ x),
            lm.named(r"\text{lower bound}", lower <= gradient),
            lm.named(r"\text{upper bound}", gradient <= upper),
        ],
    )


denoisers = [denoiser(skips=False), denoiser(skips=True)]
