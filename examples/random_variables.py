"""Samples, tail bounds, Gaussians, random matrices and stochastic gradients. Each claim is proved for all sizes."""

import lemmata as lm
from lemmata import expectation as E
from lemmata import probability as P
from lemmata import variance as Var

d, m, n, N, T = lm.sizes("d m n N T")
a, b, t, mu, sigma = map(lm.Real, ["a", "b", "t", "mu", "sigma"])
x, w = lm.Vector("x", d), lm.Vector("w", d)

# Any law, and independent samples of it.
X, Y = lm.RandomReal("X"), lm.RandomReal("Y")
Xs = lm.samples(X, m)
average = lm.named(r"\bar X", lm.total(Xs) / m)

total_variance = lm.Theorem("total-variance", then=Var(X * Y) == E(Var(X * Y, given=X)) + Var(E(X * Y, given=X)))
sample_mean = lm.Theorem("sample-mean", then=Var(average) == Var(X) / m)
bessel = lm.Theorem("sample-variance", given=m >= 2, then=E(lm.total((Xs - average) ** 2)) / (m - 1) == Var(X))
fourth_moment = lm.Theorem(
    "fourth-moment", given=E(X) == 0, then=E(lm.total(Xs) ** 4) == m * E(X**4) + 3 * m * (m - 1) * E(X**2) ** 2
)

# Tails.
markov = lm.Theorem("markov", given=[lm.surely(X >= 0), t > 0], then=P(X >= t) <= E(X) / t)
chebyshev = lm.Theorem("chebyshev", given=t > 0, then=P(abs(X - E(X)) >= t) <= Var(X) / t**2)
cantelli = lm.Theorem("cantelli", given=t > 0, then=P(X - E(X) >= t) <= Var(X) / (Var(X) + t**2))
weak_law = lm.Theorem("weak-law", given=t > 0, then=P(abs(average - E(X)) >= t) <= Var(X) / (m * t**2))
hoeffding = lm.Theorem(
    "hoeffding",
    given=[lm.surely((a <= X) & (X <= b)), a < b, t > 0],
    then=P(average - E(X) >= t) <= lm.exp(-2 * m * t**2 / (b - a) ** 2),
)

losses = lm.RandomVector("loss", N)
empirical_risk = lm.Sum(0, m - 1, lambda i: lm.samples(losses, m)[i]) / m

finite_class = lm.Theorem(
    "finite-class",
    note="The losses of N hypotheses on one example may depend on each other.",
    given=[lm.surely((0 <= losses) & (losses <= 1)), t > 0],
    then=P(lm.exists(0, N - 1, lambda h: E(losses)[h] - empirical_risk[h] >= t)) <= N * lm.exp(-2 * m * t**2),
)

signs = lm.RandomVector("s", d, lm.rademacher())

random_signs = lm.Theorem(
    "random-signs", given=[t > 0, lm.norm(w) > 0], then=P(w @ signs >= t) <= lm.exp(-(t**2) / (2 * lm.norm(w) ** 2))
)

# Stochastic gradients.
f, fs = lm.Function("f", d), lm.Function("fs", d, count=N)
L, eta = lm.Real("L"), lm.Real("eta")
noise, i = lm.RandomVector("xi", d), lm.RandomIndex("i", N)
batch = lm.samples(i, m)
gradients = lm.Matrix("G", N, d)
full = lm.named(r"\bar g", lm.Sum(0, N - 1, lambda j: gradients[j]) / N)

jensen = lm.Theorem("jensen", given=lm.convex(f), then=f(E(noise)) <= E(f(noise)))

minibatch = lm.Theorem(
    "minibatch-variance",
    note="Row j of G is the gradient of example j. The batch is drawn with replacement.",
    then=E(lm.norm(lm.Sum(0, m - 1, lambda k: gradients[batch[k]]) / m - full) ** 2)
    == lm.Sum(0, N - 1, lambda j: lm.norm(gradients[j] - full) ** 2) / (N * m),
)

sgd_step = lm.Theorem(
    "sgd-step",
    given=[lm.smooth(f, L), 0 < eta, eta * L <= 1, E(noise) == 0, E(lm.norm(noise) ** 2) <= sigma**2],
    then=E(f(x - eta * (f.grad(x) + noise))) <= f(x) - eta / 2 * lm.norm(f.grad(x)) ** 2 + L * eta**2 * sigma**2 / 2,
)

risk = lm.function(w, lm.Sum(0, N - 1, lambda j: fs[j](w)) / N)

sgd_finite_sum = lm.Theorem(
    "sgd-finite-sum",
    given=lm.forall(0, N - 1, lambda j: lm.smooth(fs[j], L)),
    then=E(risk(x - eta * fs[i].grad(x)))
    <= risk(x) - eta * lm.norm(risk.grad(x)) ** 2 + L * eta**2 / 2 * E(lm.norm(fs[i].grad(x)) ** 2),
)

theta, reward = lm.Vector("theta", n), lm.Vector("r", n)
policy = lm.softmax(theta)
action = lm.RandomIndex("A", n, policy)

score_function = lm.Theorem(
    "score-function",
    note="The baseline b changes no mean.",
    then=lm.grad(E(reward[action]), theta) == E((reward[action] - b) * lm.grad(lm.log(policy[action]), theta)),
)

p = lm.Real("p")

dropout = lm.Theorem(
    "dropout",
    given=[0 < p, p <= 1],
    then=E(lm.norm(lm.RandomVector("keep", d, lm.bernoulli(p)) * x / p - x) ** 2) == (1 - p) / p * lm.norm(x) ** 2,
)

# Gaussians.
outcome = lm.RandomReal("y", lm.gaussian(sigma**2, mean=mu))
z = lm.named("z", (mu - b) / sigma)

expected_improvement = lm.Theorem(
    "expected-improvement",
    given=sigma > 0,
    then=E(lm.relu(outcome - b)) == (mu - b) * lm.normal_cdf(z) + sigma * lm.density(lm.gaussian(1), z),
)
lognormal = lm.Theorem("lognormal", then=E(lm.exp(t * outcome)) == lm.exp(mu * t + sigma**2 * t**2 / 2))

S1, S2 = lm.Matrix("S1", d, d), lm.Matrix("S2", d, d)
m1, m2 = lm.Vector("m1", d), lm.Vector("m2", d)
first, second = lm.gaussian(S1, mean=m1), lm.gaussian(S2, mean=m2)
draw = lm.RandomVector("u", d, first)

gaussian_kl = lm.Theorem(
    "gaussian-kl",
    given=[lm.pd(S1), lm.pd(S2)],
    then=[
        E(lm.log(lm.density(first, draw)) - lm.log(lm.density(second, draw))) == lm.kl(first, second),
        2 * lm.kl(first, second)
        == lm.log(lm.det(S2) / lm.det(S1)) - d + lm.trace(lm.inv(S2) @ S1) + (m2 - m1) @ lm.inv(S2) @ (m2 - m1),
    ],
)
autoencoder = lm.Theorem(
    "kl-to-standard-normal",
    given=w > 0,
    then=lm.kl(lm.gaussian(lm.diag(w), mean=x), lm.gaussian(lm.eye(d))) == lm.total(w + x * x - 1 - lm.log(w)) / 2,
)

beta = lm.Vector("beta", T)
eps = lm.samples(lm.RandomVector("epsilon", d, lm.gaussian(1)), T)
noised = lm.recurrence(x, T, lambda x, k: lm.sqrt(1 - beta[k - 1]) * x + lm.sqrt(beta[k - 1]) * eps[k - 1])
alpha_bar = lm.named(r"\bar\alpha", lm.Product(0, T - 1, lambda k: 1 - beta[k]))

diffusion = lm.Theorem(
    "diffusion-marginal",
    given=[beta > 0, beta < 1],
    then=[E(noised[T]) == lm.sqrt(alpha_bar) * x, lm.covariance(noised[T]) == (1 - alpha_bar) * lm.eye(d)],
)

# Linear models and random matrices.
design, errors = lm.Matrix("D", n, d), lm.RandomVector("e", n)
estimate = lm.named(r"\hat w", lm.inv(design.T @ design) @ design.T @ (design @ w + errors))

least_squares = lm.Theorem(
    "least-squares",
    given=[lm.invertible(design.T @ design), E(errors) == 0, lm.covariance(errors) == sigma**2 * lm.eye(n)],
    then=[E(estimate) == w, lm.covariance(estimate) == sigma**2 * lm.inv(design.T @ design)],
)

G = lm.RandomMatrix("G", n, d, lm.gaussian(1))

wishart = lm.Theorem("wishart", then=E(G @ G.T @ G @ G.T) == d * (d + n + 1) * lm.eye(n))
random_projection = lm.Theorem("random-projection", then=Var(lm.norm(G @ x) ** 2 / n) == 2 * lm.norm(x) ** 4 / n)
relu_layer = lm.Theorem("relu-initialisation", then=E(lm.norm(lm.relu(lm.sqrt(2 / n) * G @ x)) ** 2) == lm.norm(x) ** 2)
hutchinson = lm.Theorem(
    "trace-estimator",
    given=lm.symmetric(S1),
    then=[
        E(signs @ S1 @ signs) == lm.trace(S1),
        Var(signs @ S1 @ signs) == 2 * (lm.norm(S1) ** 2 - lm.norm(lm.diag(S1)) ** 2),
    ],
)

waiting = lm.RandomReal("W", lm.exponential(mu))

memoryless = lm.Theorem(
    "memoryless", given=[mu > 0, a > 0, t > 0], then=P(waiting > a + t, given=waiting > a) == P(waiting > t)
)
