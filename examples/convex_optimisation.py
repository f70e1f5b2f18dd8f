"""Textbook lemmas and rates about any convex or smooth function, and slips in them."""

import lemmata as lm
from lemmata import Sum, convex, minimizes, norm, smooth, strongly_convex

n, T = lm.sizes("n T")
f, h, F = lm.Function("f", n), lm.Function("h", n), lm.Function("F", n, out=n)
C = lm.ConvexSet("C", n)
x, y, z, u, x0, best = (lm.Vector(name, n) for name in ("x", "y", "z", "u", "x_0", "x_*"))
L, mu, eta, G, R = (lm.Real(name) for name in ("L", "mu", "eta", "G", "R"))

# One step

descent = lm.Theorem(
    "descent-lemma",
    given=smooth(f, L),
    then=f(y) <= f(x) + f.grad(x) @ (y - x) + L / 2 * norm(y - x) ** 2,
)
decrease = lm.Theorem(
    "sufficient-decrease",
    given=[smooth(f, L), 0 < eta, eta <= 1 / L],
    then=f(x - eta * f.grad(x)) <= f(x) - eta / 2 * norm(f.grad(x)) ** 2,
)
cocoercivity = lm.Theorem(
    "co-coercivity",
    given=[convex(f), smooth(f, L), L > 0],
    then=(f.grad(x) - f.grad(y)) @ (x - y) >= norm(f.grad(x) - f.grad(y)) ** 2 / L,
)
self_bounding = lm.Theorem(
    "self-bounding",
    given=[smooth(f, L), L > 0, minimizes(best, f)],
    then=norm(f.grad(x)) ** 2 <= 2 * L * (f(x) - f(best)),
)
polyak_lojasiewicz = lm.Theorem(
    "polyak-lojasiewicz",
    given=[strongly_convex(f, mu), mu > 0, lm.differentiable(f)],
    then=norm(f.grad(x)) ** 2 >= 2 * mu * (f(x) - f(lm.argmin(f))),
)
contraction = lm.Theorem(
    "gradient-descent/contraction",
    given=[strongly_convex(f, mu), smooth(f, L), minimizes(best, f), mu > 0, 0 < eta, eta <= 2 / (L + mu)],
    then=norm(x - eta * f.grad(x) - best) <= (1 - eta * mu) * norm(x - best),
)
projection = lm.Theorem("projection/nonexpansive", then=norm(lm.project(x, C) - lm.project(y, C)) <= norm(x - y))
prox = lm.Theorem(
    "prox/nonexpansive",
    given=[convex(h), eta > 0],
    then=norm(lm.prox(h, x, eta) - lm.prox(h, y, eta)) <= norm(x - y),
)

forward_backward = lm.prox(h, x - eta * f.grad(x), eta)
proximal_step = lm.Theorem(
    "proximal-gradient/step",
    given=[convex(f), smooth(f, L), convex(h), 0 < eta, eta <= 1 / L],
    then=(f + h)(forward_backward) - (f + h)(u) <= (norm(x - u) ** 2 - norm(forward_backward - u) ** 2) / (2 * eta),
)

half = x - eta * F(x)
extragradient = lm.Theorem(
    "extragradient/step",
    given=[lm.monotone(F), lm.lipschitz_continuous(F, L), F(best) == 0, eta > 0],
    then=norm(x - eta * F(half) - best) ** 2 <= norm(x - best) ** 2 - (1 - eta**2 * L**2) * norm(x - half) ** 2,
)


def accelerated(state, t):
    """Step t of Nesterov's method, on the iterate and the point that gathers the gradients."""
    x, z = state[0], state[1]
    y = x + 2 / (t + 1) * (z - x)
    return [y - f.grad(y) / L, z - t / (2 * L) * f.grad(y)]


def potential(x, z, t):
    return t * (t + 1) * (f(x) - f(best)) + 2 * L * norm(z - best) ** 2


t = lm.Size("t", min=0)
nesterov_step = lm.Theorem(
    "nesterov/potential",
    given=[convex(f), smooth(f, L), L > 0, minimizes(best, f)],
    then=potential(*accelerated([x, z], t + 1), t + 1) <= potential(x, z, t),
)

# Every horizon

smooth_and_convex = [convex(f), smooth(f, L), L > 0, minimizes(best, f)]
distance = norm(x0 - best)
gd = lm.recurrence(x0, T, lambda x, t: x - f.grad(x) / L)

rate = lm.Theorem(
    "gradient-descent/rate", given=smooth_and_convex, then=f(gd[T]) - f(best) <= L * distance**2 / (2 * T)
)
tight_rate = lm.Theorem(
    "gradient-descent/tight-rate",
    source="Drori and Teboulle (2014)",
    given=smooth_and_convex,
    then=f(gd[T]) - f(best) <= L * distance**2 / (4 * T + 2),
)
linear_rate = lm.Theorem(
    "gradient-descent/linear-rate",
    given=[strongly_convex(f, mu), smooth(f, L), mu > 0, minimizes(best, f)],
    then=f(gd[T]) - f(best) <= (1 - mu / L) ** T * (f(x0) - f(best)),
)
stationarity = lm.Theorem(
    "gradient-descent/nonconvex",
    given=[smooth(f, L), L > 0, minimizes(best, f)],
    then=lm.Min(0, T - 1, lambda t: norm(f.grad(gd[t])) ** 2) <= 2 * L * (f(x0) - f(best)) / T,
)

states = lm.recurrence([x0, x0], T, accelerated)
nesterov_rate = lm.Theorem(
    "nesterov/rate",
    given=smooth_and_convex,
    then=f(states[T][0]) - f(best) <= 2 * L * distance**2 / (T * (T + 1)),
    steps=lm.forall(
        0,
        T - 1,
        lambda t: potential(states[t + 1][0], states[t + 1][1], t + 1) <= potential(states[t][0], states[t][1], t),
    ),
)

ista = lm.recurrence(x0, T, lambda x, t: lm.prox(h, x - f.grad(x) / L, 1 / L))
proximal_rate = lm.Theorem(
    "proximal-gradient/rate",
    given=[convex(f), smooth(f, L), L > 0, convex(h), minimizes(best, f + h)],
    then=(f + h)(ista[T]) - (f + h)(best) <= L * distance**2 / (2 * T),
)


def with_momentum(state, t):
    new = lm.prox(h, state[1] - f.grad(state[1]) / L, 1 / L)
    return [new, new + (t - 1) / (t + 2) * (new - state[0])]


fista = lm.Theorem(
    "fista/rate",
    given=proximal_rate.given,
    then=(f + h)(lm.recurrence([x0, x0], T, with_momentum)[T][0]) - (f + h)(best) <= 2 * L * distance**2 / (T + 1) ** 2,
)

g = lm.Matrix("g", T, n)
projected = lm.recurrence(x0, T, lambda x, t: lm.project(x - R / (G * lm.sqrt(T)) * g[t - 1], C))
subgradient_method = lm.Theorem(
    "projected-subgradient",
    given=[
        convex(f),
        minimizes(best, f, over=C),
        [R > 0, G > 0, distance <= R],
        lm.forall(0, T - 1, lambda t: lm.subgradient(g[t], f, projected[t]) & (norm(g[t]) <= G)),
    ],
    then=f(Sum(0, T - 1, lambda t: projected[t]) / T) - f(best) <= R * G / lm.sqrt(T),
)

losses = lm.Function(r"\ell", n, count=T)
online = lm.recurrence(x0, T, lambda x, t: lm.project(x - eta * losses[t - 1].grad(x), C))
regret = lm.Theorem(
    "online-gradient-descent",
    given=[
        lm.forall(0, T - 1, lambda t: convex(losses[t])),
        lm.forall(0, T - 1, lambda t: lm.differentiable(losses[t]) & lm.lipschitz_continuous(losses[t], G)),
        C.contains(u),
        eta > 0,
    ],
    then=Sum(0, T - 1, lambda t: losses[t](online[t]) - losses[t](u))
    <= norm(x0 - u) ** 2 / (2 * eta) + eta * G**2 * T / 2,
)

w = lm.Vector("w", T)
jensen = lm.Theorem(
    "jensen",
    given=[convex(f), w >= 0, lm.total(w) == 1],
    then=f(Sum(0, T - 1, lambda i: w[i] * g[i])) <= Sum(0, T - 1, lambda i: w[i] * f(g[i])),
)

# Particular functions

s = lm.Real("s")
A, b = lm.Matrix("A", T, n), lm.Vector("b", T)
softplus = lm.function(s, lm.log(1 + lm.exp(s)))
least_squares = lm.function(x, norm(A @ x - b) ** 2 / 2)

softplus_class = lm.Theorem("softplus", then=[convex(softplus), smooth(softplus, 1 / 4)])
least_squares_class = lm.Theorem(
    "least-squares", then=[convex(least_squares), smooth(least_squares, lm.opnorm(A) ** 2)]
)

# Slips

too_tight = lm.Theorem(
    "gradient-descent/one-percent-better",
    given=smooth_and_convex,
    then=f(gd[T]) - f(best) <= 0.99 * L * distance**2 / (4 * T + 2),
    expect="refuted",
)
not_convex = lm.Theorem(
    "co-coercivity/without-convexity",
    given=[smooth(f, L), L > 0],
    then=cocoercivity.then,
    expect="refuted",
)
long_step = lm.Theorem(
    "gradient-descent/contraction-up-to-2-over-L",
    given=[strongly_convex(f, mu), smooth(f, L), minimizes(best, f), mu > 0, 0 < eta, eta <= 2 / L],
    then=contraction.then,
    expect="refuted",
)
no_extra_step = lm.Theorem(
    "extragradient/without-the-extra-step",
    given=extragradient.given,
    then=norm(half - best) <= norm(x - best),
    expect="refuted",
)
no_such_function = lm.Theorem(
    "strongly-convex-and-lipschitz",
    given=[strongly_convex(f, mu), mu > 0, lm.lipschitz_continuous(f, G), minimizes(best, f)],
    then=f(x) - f(best) <= 2 * G**2 / mu,
    expect="vacuous",
)
