"""True facts of matrix calculus and matrix algebra that papers use without proof, in many spellings."""

import lemmata as lm
from lemmata import Sum, det, diag, exp, eye, grad, inv, jacobian, kron, log, logdet, norm, ones, outer, pinv, total
from lemmata import matrix_power as power
from lemmata import trace as tr

n, m, p, q, k, l = lm.sizes("n m p q k l")
A, B, S, P = (lm.Matrix(name, n, n) for name in "ABSP")
X, Z = lm.Matrix("X", m, n), lm.Matrix("Z", m, n)
W, Y, U, V = lm.Matrix("W", n, p), lm.Matrix("Y", m, p), lm.Matrix("U", n, p), lm.Matrix("V", p, n)
C, D = lm.Matrix("C", p, p), lm.Matrix("D", m, m)
x, u, v, w, mu = (lm.Vector(name, n) for name in ("x", "u", "v", "w", "mu"))
y, b, z = lm.Vector("y", m), lm.Vector("b", m), lm.Vector("z", p)
c, t = lm.Real("c"), lm.Real("t")
I = eye(n)
FACTS: dict[str, lm.Theorem] = {}


def fact(name: str, then: lm.Prop, *given: lm.Prop) -> None:
    FACTS[name] = lm.Theorem(name, given=given, then=then)


def hessian(f: lm.Expr, at: lm.Expr) -> lm.Expr:
    return jacobian(grad(f, at), at)


def rows(f):
    return Sum(0, m - 1, f)


# Powers.
fact("power/two", power(A, 2) == A @ A)
fact("power/zero", power(A, 0) == I)
fact("power/minus-two", power(A, -2) == inv(A @ A), lm.invertible(A))
fact("power/gradient", grad(tr(power(A, 2) @ B), A) == (A @ B + B @ A).T)
fact("power/gradient-cube", grad(tr(power(A, 3)), A) == 3 * power(A, 2).T)
fact("power/gradient-any", grad(tr(power(A, k)), A) == k * power(A, k - 1).T)
fact("power/left", power(A, k + 1) == A @ power(A, k))
fact("power/right", power(A, k + 1) == power(A, k) @ A)
fact("power/sum", power(A, k) @ power(A, l) == power(A, k + l))
fact("power/twice", power(A @ A, k) == power(A, 2 * k))
fact("power/transpose", power(A, k).T == power(A.T, k))
fact("power/inverse", inv(power(A, k)) == power(inv(A), k), lm.invertible(A))
fact("power/similar", power(P @ A @ inv(P), k) == P @ power(A, k) @ inv(P), lm.invertible(P))
fact("power/orthogonal", power(P @ A @ P.T, k) == P @ power(A, k) @ P.T, lm.orthogonal(P))
fact("power/scaled", power(c * A, k) == c**k * power(A, k))
fact("power/diagonal", power(diag(v), k) == diag(v**k))
fact("power/eigenvector", power(A, k) @ v == c**k * v, A @ v == c * v)
fact("power/idempotent", power(P, k) == P, P @ P == P)
fact("power/commuting", power(A @ B, k) == power(A, k) @ power(B, k), A @ B == B @ A)
fact("power/neumann", (I - A) @ Sum(0, k - 1, lambda i: power(A, i)) == I - power(A, k))
fact("power/neumann-inverse", Sum(0, k, lambda i: power(A, i)) == inv(I - A) @ (I - power(A, k + 1)), det(I - A) != 0)

# Spellings.
fact("spelling/norm", norm(x) ** 2 == x @ x)
fact("spelling/root", norm(x) == lm.sqrt(total(x**2)))
fact("spelling/frobenius", norm(X) == lm.sqrt(tr(X.T @ X)))
fact("spelling/columns", norm(X) ** 2 == Sum(0, n - 1, lambda j: norm(X[:, j]) ** 2))
fact("spelling/rows", rows(lambda i: X[i]) == X.T @ ones(m))
fact("spelling/mean", lm.mean(X, axis=0) == ones(m) @ X / m)
fact("spelling/mean-rows", lm.mean(X, axis=1) == X @ ones(n) / n)
fact("spelling/outer", rows(lambda i: outer(X[i], X[i])) == X.T @ X)
fact("spelling/weighted", rows(lambda i: y[i] * outer(X[i], X[i])) == X.T @ diag(y) @ X)
fact("spelling/residuals", rows(lambda i: (X[i] @ w - y[i]) ** 2) == norm(X @ w - y) ** 2)
fact("spelling/hadamard", diag(u) @ A @ diag(v) == A * outer(u, v))
fact("spelling/hadamard-form", u @ (A * B) @ v == tr(diag(u) @ A @ diag(v) @ B.T))
fact("spelling/diagonal", diag(X @ Z.T) == (X * Z) @ ones(n))
fact("spelling/vec", lm.vec(X @ A @ W) == kron(W.T, X) @ lm.vec(A))
fact("spelling/vec-inner", lm.vec(X) @ lm.vec(Z) == tr(X.T @ Z))
fact("spelling/vec-norm", norm(lm.vec(X)) == norm(X))
fact("spelling/vec-outer", lm.vec(outer(u, y)) == kron(y, u))
fact("spelling/kron", kron(X, V) @ kron(A, W) == kron(X @ A, V @ W))
fact("spelling/kron-trace", tr(kron(A, C)) == tr(A) * tr(C))
fact("spelling/kron-norm", norm(kron(X, W)) == norm(X) * norm(W))
fact("spelling/kron-inverse", inv(kron(A, C)) == kron(inv(A), inv(C)), lm.invertible(A), lm.invertible(C))
fact("spelling/outer-norm", norm(outer(u, y)) == norm(u) * norm(y))
fact("spelling/rotation", norm(P @ x) == norm(x), lm.orthogonal(P))
fact("spelling/unit", norm(x / norm(x)) == 1, norm(x) > 0)
fact("spelling/scaled", norm(c * x) == abs(c) * norm(x))
fact("spelling/leverage", rows(lambda i: X[i] @ inv(X.T @ X) @ X[i]) == n, lm.invertible(X.T @ X))

# Gradients of polynomials, inverses and determinants.
fact("gradient/trace", grad(tr(A @ S @ B @ S.T), S) == A.T @ S @ B.T + A @ S @ B)
fact("gradient/form", grad(x @ A @ x, x) == (A + A.T) @ x)
fact("gradient/ridge", grad(norm(X @ w - y) ** 2 + c * norm(w) ** 2, w) == 2 * X.T @ (X @ w - y) + 2 * c * w)
fact("gradient/mean-square", grad(lm.mean((X @ w - y) ** 2), w) == 2 / m * X.T @ (X @ w - y))
fact("gradient/by-samples", grad(rows(lambda i: (X[i] @ w - y[i]) ** 2) / 2, w) == X.T @ (X @ w - y))
fact("gradient/factors", grad(norm(A - U @ V) ** 2, U) == -2 * (A - U @ V) @ V.T)
fact("gradient/masked", grad(norm(B * (U @ V - A)) ** 2 / 2, U) == (B * B * (U @ V - A)) @ V.T)
fact("gradient/orthogonality", grad(norm(W.T @ W - eye(p)) ** 2, W) == 4 * W @ (W.T @ W - eye(p)))
fact("gradient/inverse", grad(tr(inv(S) @ A), S) == -(inv(S) @ A @ inv(S)).T, lm.invertible(S))
fact("gradient/inverse-form", grad(u @ inv(S) @ v, S) == -inv(S).T @ outer(u, v) @ inv(S).T, lm.invertible(S))
fact("gradient/inverse-path", jacobian(inv(A + t * B), t) == -inv(A + t * B) @ B @ inv(A + t * B), det(A + t * B) != 0)
fact("gradient/det", grad(det(S), S) == det(S) * inv(S).T, lm.invertible(S))
fact("gradient/logdet", grad(logdet(S), S) == inv(S), lm.pd(S))
fact("gradient/log-abs-det", grad(log(abs(det(S))), S) == inv(S).T, lm.invertible(S))
fact("gradient/logdet-gram", grad(logdet(X.T @ X), X) == 2 * X @ inv(X.T @ X), lm.pd(X.T @ X))
fact("gradient/logdet-path", grad(logdet(A + t * B), t) == tr(inv(A + t * B) @ B), det(A + t * B) > 0)
gaussian = -logdet(S) / 2 - (x - mu) @ inv(S) @ (x - mu) / 2
fact("gradient/gaussian-mean", grad(gaussian, mu) == inv(S) @ (x - mu), lm.pd(S))
fact(
    "gradient/gaussian-covariance",
    grad(gaussian, S) == (inv(S) @ outer(x - mu, x - mu) @ inv(S) - inv(S)) / 2,
    lm.pd(S),
)
fact("gradient/precision", grad(logdet(P) - tr(S @ P), P) == inv(P) - S, lm.pd(P), lm.symmetric(S))
sample = rows(lambda i: (X[i] - mu) @ inv(S) @ (X[i] - mu))
fact("gradient/sample-mean", grad(sample, mu) == -2 * inv(S) @ rows(lambda i: X[i] - mu), lm.pd(S))
fact("gradient/norm", grad(norm(x), x) == x / norm(x), norm(x) > 0)
fact("gradient/norm-nonzero", grad(norm(X @ x - y), x) == X.T @ (X @ x - y) / norm(X @ x - y), X @ x != y)
fact("gradient/norm-cubed", grad(norm(x) ** 3, x) == 3 * norm(x) * x, norm(x) > 0)
fact("gradient/direction", jacobian(x / norm(x), x) == (I - outer(x, x) / norm(x) ** 2) / norm(x), norm(x) > 0)
cosine = x @ u / (norm(x) * norm(u))
fact(
    "gradient/cosine", grad(cosine, x) == u / (norm(x) * norm(u)) - cosine * x / norm(x) ** 2, norm(x) > 0, norm(u) > 0
)
rayleigh = x @ S @ x / (x @ x)
fact("gradient/rayleigh", grad(rayleigh, x) == 2 * (S @ x - rayleigh * x) / (x @ x), lm.symmetric(S), x @ x > 0)
fact("gradient/one-norm", grad(norm(x, 1), x) == lm.sign(x), abs(x) > 0)
kernel = exp(-(norm(x - u) ** 2) / (2 * c**2))
fact("gradient/kernel", grad(kernel, x) == -(x - u) / c**2 * kernel, c > 0)

# Gradients through entrywise functions.
s, h, soft = lm.sigmoid(X @ w), X @ x + b, lm.softmax(x)
fact("entrywise/sigmoid", jacobian(lm.sigmoid(x), x) == diag(lm.sigmoid(x) * (1 - lm.sigmoid(x))))
fact("entrywise/tanh", jacobian(lm.tanh(h), x) == diag(1 - lm.tanh(h) ** 2) @ X)
fact("entrywise/logistic", grad(-total(y * log(s) + (1 - y) * log(1 - s)), w) == X.T @ (s - y))
fact("entrywise/softplus", grad(total(lm.softplus(X @ w)) - y @ X @ w, w) == X.T @ (s - y))
fact("entrywise/margin", grad(log(1 + exp(-c * (w @ x))), w) == -c * lm.sigmoid(-c * (w @ x)) * x)
margins = rows(lambda i: log(1 + exp(-y[i] * (X[i] @ w))))
fact("entrywise/margins", grad(margins, w) == -rows(lambda i: y[i] * lm.sigmoid(-y[i] * (X[i] @ w)) * X[i]))
fact("entrywise/poisson", grad(total(exp(X @ w)) - y @ (X @ w), w) == X.T @ (exp(X @ w) - y))
fact("entrywise/entropy", grad(-total(x * log(x)), x) == -log(x) - 1, x > 0)
fact("entrywise/barrier", grad(-total(log(b - X @ x)), x) == X.T @ (1 / (b - X @ x)), X @ x < b)
for name, f, slope, given in [
    ("relu", lm.relu, lm.mask, lambda a: [lm.off_kinks(lm.relu(a))]),
    ("tanh", lm.tanh, lambda a: 1 - lm.tanh(a) ** 2, lambda a: []),
    ("sigmoid", lm.sigmoid, lambda a: lm.sigmoid(a) * (1 - lm.sigmoid(a)), lambda a: []),
]:
    error = Y.T @ f(h) - z
    fact(f"backprop/{name}", grad(norm(error) ** 2 / 2, X) == outer((Y @ error) * slope(h), x), *given(h))
    error = f(X @ A) @ W - Y
    fact(f"backprop/{name}-batch", grad(norm(error) ** 2 / 2, A) == X.T @ (error @ W.T * slope(X @ A)), *given(X @ A))
fact("softmax/logsumexp", grad(lm.logsumexp(x), x) == soft)
fact("softmax/jacobian", jacobian(soft, x) == diag(soft) - outer(soft, soft))
fact("softmax/log", jacobian(log(soft), x) == I - outer(ones(n), soft))
fact("softmax/cross-entropy", grad(-total(u * log(soft)), x) == soft - u, total(u) == 1)
fact("softmax/layer", grad(-y @ log(lm.softmax(X @ x)), X) == outer(lm.softmax(X @ x) - y, x), total(y) == 1)
fact("softmax/affine", grad(lm.logsumexp(h), x) == X.T @ lm.softmax(h))
fact("softmax/policy", grad(soft @ u, x) == soft * (u - soft @ u))

# Hessians.
fact("hessian/form", hessian(x @ A @ x / 2 + u @ x, x) == (A + A.T) / 2)
fact("hessian/ridge", hessian(norm(X @ w - y) ** 2 + c * w @ w, w) == 2 * (X.T @ X + c * I))
fact("hessian/logistic", hessian(total(lm.softplus(X @ w)) - y @ X @ w, w) == X.T @ diag(s * (1 - s)) @ X)
fact("hessian/cross-entropy", hessian(-total(y * log(s) + (1 - y) * log(1 - s)), w) == X.T @ diag(s * (1 - s)) @ X)
fact("hessian/logsumexp", hessian(lm.logsumexp(x), x) == diag(soft) - outer(soft, soft))
fact("hessian/norm", hessian(norm(x), x) == I / norm(x) - outer(x, x) / norm(x) ** 3, norm(x) > 0)
fact("hessian/entropy", hessian(total(x * log(x)), x) == diag(1 / x), x > 0)
path = inv(A + t * B) @ B
fact("hessian/logdet", grad(grad(logdet(A + t * B), t), t) == -tr(path @ path), det(A + t * B) > 0)

# Inverses.
core, regular = inv(C) + V @ inv(A) @ U, [lm.invertible(A), lm.invertible(C)]
woodbury = inv(A) - inv(A) @ U @ inv(core) @ V @ inv(A)
fact("inverse/woodbury", inv(A + U @ C @ V) == woodbury, *regular, lm.invertible(core))
pivot = 1 + v @ inv(A) @ u
morrison = inv(A) - inv(A) @ outer(u, v) @ inv(A) / pivot
fact("inverse/sherman-morrison", inv(A + outer(u, v)) == morrison, lm.invertible(A), pivot != 0)
fact("inverse/push-through", inv(I + U @ V) @ U == U @ inv(eye(p) + V @ U), lm.invertible(I + U @ V))
fact("inverse/kernel-ridge", inv(X.T @ X + c * I) @ X.T == X.T @ inv(X @ X.T + c * eye(m)), c > 0)
fact("inverse/resolvent", inv(A) - inv(B) == inv(A) @ (B - A) @ inv(B), lm.invertible(A), lm.invertible(B))
fact("inverse/parallel", inv(inv(A) + inv(B)) == A @ inv(A + B) @ B, det(A) != 0, det(B) != 0, det(A + B) != 0)
fact("inverse/diagonal", inv(diag(v)) == diag(1 / v), v > 0)
fact("inverse/scaled", inv(c * A) == inv(A) / c, c != 0, lm.invertible(A))
schur = inv(C - V @ inv(A) @ U)
blocks = [[inv(A) + inv(A) @ U @ schur @ V @ inv(A), -inv(A) @ U @ schur], [-schur @ V @ inv(A), schur]]
fact("inverse/schur", inv(lm.block([[A, U], [V, C]])) == lm.block(blocks), det(A) != 0, det(C - V @ inv(A) @ U) != 0)
gain = S @ X.T @ inv(X @ S @ X.T + D)
fact("inverse/kalman", inv(inv(S) + X.T @ inv(D) @ X) == (I - gain @ X) @ S, lm.pd(S), lm.pd(D))

# Projections and reflections.
hat, centring, mirror = X @ inv(X.T @ X) @ X.T, eye(m) - ones(m, m) / m, I - 2 * outer(v, v) / (v @ v)
fact("projection/hat", (hat @ hat == hat) & (hat.T == hat), lm.rank(X) == n)
fact("projection/trace", tr(eye(m) - hat) == m - n, lm.invertible(X.T @ X))
fact("projection/pythagoras", norm(y) ** 2 == norm(hat @ y) ** 2 + norm(y - hat @ y) ** 2, lm.invertible(X.T @ X))
fact("projection/pinv-tall", pinv(X) == inv(X.T @ X) @ X.T, lm.invertible(X.T @ X))
fact("projection/pinv-square", pinv(A) == inv(A), lm.invertible(A))
fact("projection/pinv-transpose", pinv(X.T) == pinv(X).T)
fact("projection/pinv-twice", pinv(pinv(X)) == X)
fact("projection/pinv-gram", pinv(X) == pinv(X.T @ X) @ X.T)
fact("projection/pinv-normal", X.T @ (X @ pinv(X) @ y - y) == 0)
fact("projection/centring", centring @ centring == centring)
fact("projection/centred", centring @ y == y - lm.mean(y))
deviations = X - outer(ones(m), lm.mean(X, axis=0))
fact("projection/scatter", X.T @ centring @ X == rows(lambda i: outer(X[i] - lm.mean(X, axis=0), deviations[i])))
fact("projection/householder", lm.orthogonal(mirror), v @ v > 0)
fact("projection/householder-norm", norm(mirror @ x) == norm(x), v != 0)
fact("projection/householder-unit", (I - 2 * outer(v, v)) @ v == -v, norm(v) == 1)

# Whole models, and other spellings.
g, E = lm.Vector("g", n), lm.Matrix("E", n, n)
a, i0, inputs = lm.Real("a"), lm.Size("i0", min=0), lm.Matrix("inputs", k, n)
sg, sm, relu, tanh, op = lm.sigmoid, lm.softmax, lm.relu, lm.tanh, lm.opnorm


def entry(f):
    return Sum(0, n - 1, f)


centred = x - lm.mean(x)
spread = lm.sqrt(lm.mean(centred**2) + c)
normed = centred / spread
fact("layer-norm/jacobian", jacobian(normed, x) == (I - ones(n, n) / n - outer(normed, normed) / n) / spread, c > 0)
fact("layer-norm/backward", grad(g @ normed, x) == (g - lm.mean(g) - normed * lm.mean(g * normed)) / spread, c > 0)
fact("layer-norm/mean", total(normed) == 0, c > 0)
rms = lm.sqrt(lm.mean(x**2))
fact("layer-norm/rms", jacobian(x / rms, x) == (I - outer(x, x) / norm(x) ** 2) / rms, x != 0)
fact("layer-norm/variance", grad(lm.mean(centred**2), x) == 2 * centred / n)
fact("weight-norm/orthogonal", v @ grad(u @ (c * v / norm(v)), v) == 0, v != 0)
fact("softmax/temperature", jacobian(sm(x / c), x) == (diag(sm(x / c)) - outer(sm(x / c), sm(x / c))) / c, c > 0)
fact("softmax/entry", grad(-log(sm(x)[0]), x) == sm(x) - I[0])
fact("softmax/null", jacobian(sm(x), x) @ ones(n) == 0)
fact("softmax/entropy", grad(-total(sm(x) * log(sm(x))), x) == -sm(x) * (log(sm(x)) - total(sm(x) * log(sm(x)))))
fact("softmax/distillation", grad(total(u * log(u / sm(x))), x) == sm(x) - u, u > 0, total(u) == 1)
scores = sm(X @ W, axis=1)
fact("softmax/batch", grad(-total(Y * log(scores)), W) == X.T @ (scores - Y), Y @ ones(p) == 1)
fact("softmax/batch-logsumexp", grad(total(lm.logsumexp(X @ W, axis=1)), W) == X.T @ scores)
fact("softmax/attention", jacobian(Z.T @ sm(X @ x), x) == Z.T @ (diag(sm(X @ x)) - outer(sm(X @ x), sm(X @ x))) @ X)
fact("softmax/hessian", hessian(lm.logsumexp(X @ x), x) == X.T @ (diag(sm(X @ x)) - outer(sm(X @ x), sm(X @ x))) @ X)
fact("softmax/beta", grad(lm.logsumexp(t * x), t) == sm(t * x) @ x)
fact("softmax/beta-twice", grad(grad(lm.logsumexp(t * x), t), t) == sm(t * x) @ x**2 - (sm(t * x) @ x) ** 2)
fact("entrywise/swish", jacobian(x * sg(x), x) == diag(sg(x) + x * sg(x) * (1 - sg(x))))
fact("entrywise/mean-logistic", grad(lm.mean(log(1 + exp(-y * (X @ w)))), w) == -X.T @ (y * sg(-y * (X @ w))) / m)
fact(
    "entrywise/logistic-samples",
    grad(-rows(lambda i: y[i] * log(sg(X[i] @ w)) + (1 - y[i]) * log(1 - sg(X[i] @ w))), w)
    == rows(lambda i: (sg(w @ X[i]) - y[i]) * X[i]),
)
fact("entrywise/log-cosh", grad(total(log(exp(X @ x) + exp(-X @ x))), x) == X.T @ lm.tanh(X @ x))
fact(
    "entrywise/squared-hinge",
    grad(total(lm.relu(1 - y * (X @ w)) ** 2), w) == -2 * X.T @ (y * lm.relu(1 - y * (X @ w))),
    lm.off_kinks(lm.relu(1 - y * (X @ w))),
)
fact("entrywise/pseudo-huber", grad(total(lm.sqrt(1 + x**2)), x) == x / lm.sqrt(1 + x**2))
fact(
    "entrywise/barrier-hessian",
    hessian(-total(log(b - X @ x)), x) == X.T @ diag(1 / (b - X @ x) ** 2) @ X,
    b - X @ x > 0,
)
fact("entrywise/nmf", grad(total(U @ V - A * log(U @ V)), V) == U.T @ (1 - A / (U @ V)), U > 0, V > 0)
fact("entrywise/kl-gaussian", grad(total(mu**2 + exp(v) - v - 1) / 2, v) == (exp(v) - 1) / 2)
state = lm.tanh(A @ x + u)
fact(
    "backprop/recurrent",
    jacobian(lm.tanh(A @ state + v), x) == diag(1 - lm.tanh(A @ state + v) ** 2) @ A @ diag(1 - state**2) @ A,
)
fact(
    "backprop/recurrent-weight",
    grad(norm(B @ state - v) ** 2 / 2, A) == outer(B.T @ (B @ state - v) * (1 - state**2), x),
)
fact("backprop/residual", jacobian(x + B @ lm.relu(A @ x), x) == I + B @ diag(lm.mask(A @ x)) @ A, abs(A @ x) > 0)
hid = sg(A @ x)
out = sg(B @ hid)
fact(
    "backprop/two-sigmoids",
    grad(norm(out - v) ** 2 / 2, A) == outer(B.T @ ((out - v) * out * (1 - out)) * hid * (1 - hid), x),
)
hid = lm.tanh(A @ S)
fact("backprop/square-batch", grad(norm(B @ hid - P) ** 2 / 2, A) == (B.T @ (B @ hid - P) * (1 - hid**2)) @ S.T)
hid = lm.relu(X @ x + b)
fact(
    "backprop/classifier",
    grad(-z @ log(sm(Y.T @ hid)), b) == (Y @ (sm(Y.T @ hid) - z)) * lm.mask(X @ x + b),
    total(z) == 1,
    lm.off_kinks(hid),
)
fact(
    "backprop/bias",
    grad(norm(X @ W + outer(ones(m), z) - Y) ** 2 / 2, z) == rows(lambda i: (X @ W + outer(ones(m), z) - Y)[i]),
)
fact("backprop/balance", A.T @ grad(norm(A @ B - S) ** 2, A) == grad(norm(A @ B - S) ** 2, B) @ B.T)
fact("backprop/euler", grad(y @ lm.relu(X @ x), x) @ x == y @ lm.relu(X @ x), lm.off_kinks(lm.relu(X @ x)))
fact("gradient/log-form", grad(log(x @ S @ x), x) == 2 * S @ x / (x @ S @ x), lm.pd(S), x != 0)
fact("gradient/mahalanobis", grad(lm.sqrt(x @ S @ x), x) == S @ x / lm.sqrt(x @ S @ x), lm.pd(S), norm(x) > 0)
fact("gradient/frobenius", grad(norm(X), X) == X / norm(X), X != 0)
fact("gradient/logdet-shift", grad(logdet(S + c * I), c) == tr(inv(S + c * I)), lm.psd(S), c > 0)
fact("gradient/logdet-factor", grad(logdet(I + U @ U.T), U) == 2 * inv(I + U @ U.T) @ U)
fact(
    "gradient/logdet-congruence",
    grad(logdet(U.T @ S @ U), U) == 2 * S @ U @ inv(U.T @ S @ U),
    lm.symmetric(S),
    det(U.T @ S @ U) > 0,
)
K = S + t * B
fact(
    "gradient/marginal",
    grad(-x @ inv(K) @ x / 2 - logdet(K) / 2, t) == tr((outer(inv(K) @ x, inv(K) @ x) - inv(K)) @ B) / 2,
    lm.pd(S),
    lm.psd(B),
    t > 0,
)
fact(
    "gradient/ridge-path",
    jacobian(inv(X.T @ X + c * I) @ X.T @ y, c) == -power(inv(X.T @ X + c * I), 2) @ X.T @ y,
    c > 0,
)
fact("gradient/det-path", grad(det(I + t * A), t) == det(I + t * A) * tr(inv(I + t * A) @ A), lm.invertible(I + t * A))
fact(
    "gradient/det-product", grad(det(A @ S @ B), S) == det(A @ S @ B) * inv(S).T, det(A) != 0, det(S) != 0, det(B) != 0
)
fact(
    "gradient/trace-ratio",
    grad(tr(inv(U.T @ A @ U) @ U.T @ B @ U), U)
    == 2 * B @ U @ inv(U.T @ A @ U) - 2 * A @ U @ inv(U.T @ A @ U) @ U.T @ B @ U @ inv(U.T @ A @ U),
    lm.symmetric(A),
    lm.symmetric(B),
    lm.invertible(U.T @ A @ U),
)
fact(
    "gradient/scatter",
    grad(-m * logdet(S) / 2 - rows(lambda i: (X[i] - mu) @ inv(S) @ (X[i] - mu)) / 2, S)
    == -m * inv(S) / 2 + inv(S) @ rows(lambda i: outer(X[i] - mu, X[i] - mu)) @ inv(S) / 2,
    lm.pd(S),
)
fact(
    "gradient/laplacian",
    grad(entry(lambda i: entry(lambda j: A[i, j] * (x[i] - x[j]) ** 2)) / 2, x) == 2 * (diag(A @ ones(n)) - A) @ x,
    lm.symmetric(A),
)
fact("gradient/p-norm", grad(total(x**4), x) == 4 * x**3)
fact("gradient/power-path", jacobian(power(A + t * B, 2), t) == A @ B + B @ A + 2 * t * B @ B)
fact("gradient/power-norm", grad(norm(power(A, 2) - B) ** 2, A) == 2 * ((A @ A - B) @ A.T + A.T @ (A @ A - B)))
fact("gradient/diagonal", grad(tr(A @ diag(v) @ B), v) == diag(B @ A))
fact("gradient/kron", grad(tr(kron(A, C)), A) == tr(C) * I)
fact(
    "gradient/stationary",
    w == inv(X.T @ X + c * I) @ X.T @ y,
    c > 0,
    grad(norm(X @ w - y) ** 2 + c * norm(w) ** 2, w) == 0,
)
fact("gradient/logdet-diagonal", grad(logdet(diag(v)), v) == 1 / v, v > 0)
fact(
    "gradient/gaussian-scale",
    grad(-n * log(c) - norm(x - mu) ** 2 / (2 * c**2), c) == -n / c + norm(x - mu) ** 2 / c**3,
    c > 0,
)
fact("power/unrolled", lm.recurrence(x, k, lambda a, _: A @ a)[k] == power(A, k) @ x)
fact(
    "power/affine",
    lm.recurrence(x, k, lambda a, _: A @ a + u)[k] == power(A, k) @ x + Sum(0, k - 1, lambda i: power(A, i) @ u),
)
fact("power/push", power(U @ V, k) @ U == U @ power(V @ U, k))
fact("power/symmetric", lm.symmetric(power(S, k)), lm.symmetric(S))
fact("power/stochastic", power(P, k) @ ones(n) == ones(n), P @ ones(n) == ones(n))
fact("power/discounted", (I - c * P) @ Sum(0, k - 1, lambda i: c**i * power(P, i)) == I - c**k * power(P, k))
fact("power/rank-one", power(outer(u, v), k + 1) == (v @ u) ** k * outer(u, v))
fact("power/isometry", norm(power(P, k) @ x) == norm(x), lm.orthogonal(P))
fact(
    "spelling/distances",
    rows(lambda i: rows(lambda j: norm(X[i] - X[j]) ** 2))
    == 2 * m * rows(lambda i: norm(X[i] - lm.mean(X, axis=0)) ** 2),
)
fact(
    "spelling/distance-matrix",
    lm.entries(m, m, lambda i, j: norm(X[i] - X[j]) ** 2)
    == outer(diag(X @ X.T), ones(m)) + outer(ones(m), diag(X @ X.T)) - 2 * X @ X.T,
)
fact("spelling/kron-vec", lm.vec(A @ S + S @ B) == (kron(I, A) + kron(B.T, I)) @ lm.vec(S))
fact("spelling/kron-form", lm.vec(S) @ kron(B, A) @ lm.vec(S) == tr(S.T @ A @ S @ B.T))
fact(
    "spelling/kron-solve",
    inv(kron(B, A)) @ lm.vec(S) == lm.vec(inv(A) @ S @ inv(B).T),
    lm.invertible(A),
    lm.invertible(B),
)
fact("spelling/kron-orthogonal", lm.orthogonal(kron(A, C)), lm.orthogonal(A), lm.orthogonal(C))
fact(
    "spelling/normalised-laplacian",
    diag(1 / lm.sqrt(v)) @ (diag(v) - A) @ diag(1 / lm.sqrt(v)) == I - diag(v**-0.5) @ A @ diag(v**-0.5),
    v > 0,
)
fact("spelling/row-normalised", inv(diag(A @ ones(n))) @ A @ ones(n) == ones(n), A > 0)
fact("spelling/cosine", norm(x / norm(x) - u / norm(u)) ** 2 == 2 - 2 * x @ u / (norm(x) * norm(u)), x != 0, u != 0)
fact("spelling/sphere", norm(x - u) ** 2 == 2 - 2 * x @ u, norm(x) == 1, norm(u) == 1)
fact("spelling/concat", norm(lm.concat(x, y)) == lm.sqrt(norm(x) ** 2 + norm(y) ** 2))
fact("spelling/whitening", inv(lm.sqrtm(S)) @ S @ inv(lm.sqrtm(S)) == I, lm.pd(S))
fact("inverse/equicorrelated", inv(I + c * ones(n, n)) == I - c / (1 + c * n) * ones(n, n), c > 0)
fact(
    "inverse/triangular",
    inv(lm.block([[A, U], [lm.zeros(p, n), C]]))
    == lm.block([[inv(A), -inv(A) @ U @ inv(C)], [lm.zeros(p, n), inv(C)]]),
    det(A) != 0,
    det(C) != 0,
)
fact("inverse/ridge-woodbury", inv(c * eye(m) + X @ X.T) == (eye(m) - X @ inv(c * I + X.T @ X) @ X.T) / c, c > 0)
fact("inverse/leave-one-out", x @ inv(S + outer(x, x)) @ x == x @ inv(S) @ x / (1 + x @ inv(S) @ x), lm.pd(S))
fact(
    "inverse/bfgs",
    ((I - outer(u, v) / (u @ v)) @ S @ (I - outer(v, u) / (u @ v)) + outer(u, u) / (u @ v)) @ v == u,
    u @ v > 0,
)
fact("inverse/square", x @ S @ x - 2 * u @ x == (x - inv(S) @ u) @ S @ (x - inv(S) @ u) - u @ inv(S) @ u, lm.pd(S))
fact("projection/pinv-vector", pinv(outer(u, y)) == outer(y, u) / (norm(u) ** 2 * norm(y) ** 2), u != 0, y != 0)
fact("projection/pinv-wide", X @ pinv(X) == eye(m), lm.rank(X) == m)
fact("projection/pinv-orthonormal", pinv(U) == U.T, U.T @ U == eye(p))
fact("projection/pinv-scaled", pinv(c * X) == pinv(X) / c, c != 0)
fact("projection/pinv-rotated", pinv(X @ P) == P.T @ pinv(X), lm.orthogonal(P))
fact("projection/pca", norm(X - X @ U @ U.T) ** 2 == norm(X) ** 2 - tr(U.T @ X.T @ X @ U), U.T @ U == eye(p))
fact("projection/reflects", (I - 2 * outer(x - u, x - u) / norm(x - u) ** 2) @ x == u, norm(x) == norm(u), x != u)
fact("gradient/lora", grad(norm((A + U @ V) @ x - u) ** 2, V) == 2 * outer(U.T @ ((A + U @ V) @ x - u), x))
fact("gradient/procrustes", grad(norm(X @ A - Z, "fro") ** 2, A) == 2 * X.T @ (X @ A - Z))
fact("gradient/weighted", grad((X @ w - y) @ diag(b) @ (X @ w - y), w) == 2 * X.T @ (b * (X @ w - y)))
fact("gradient/coordinate", grad(norm(X @ w - y) ** 2 / 2, w)[i0] == X[:, i0] @ (X @ w - y), i0 < n)
fact(
    "gradient/one-based",
    grad(Sum(1, m, lambda i: (y[i - 1] - w @ X[i - 1]) ** 2) / (2 * m), w) == X.T @ (X @ w - y) / m,
)
fact(
    "gradient/phase", grad(rows(lambda i: ((X[i] @ x) ** 2 - y[i]) ** 2) / 4, x) == X.T @ (((X @ x) ** 2 - y) * (X @ x))
)
fact("gradient/rank-one", grad(norm(outer(x, x) - S) ** 2 / 4, x) == norm(x) ** 2 * x - S @ x, lm.symmetric(S))
fact(
    "hessian/rank-one",
    hessian(norm(outer(x, x) - S) ** 2 / 4, x) == norm(x) ** 2 * I + 2 * outer(x, x) - S,
    lm.symmetric(S),
)
fact("hessian/cubic", hessian(norm(x) ** 3 / 3, x) == norm(x) * I + outer(x, x) / norm(x), x != 0)
fact(
    "hessian/vector-product",
    grad(grad(total(lm.softplus(X @ w)), w) @ v, w) == X.T @ (sg(X @ w) * sg(-X @ w) * (X @ v)),
)
fact(
    "hessian/gaussian-trace", tr(hessian(exp(-(norm(x) ** 2) / 2), x)) == (norm(x) ** 2 - n) * exp(-(norm(x) ** 2) / 2)
)
fact(
    "hessian/margins",
    hessian(rows(lambda i: log(1 + exp(-y[i] * X[i] @ w))), w)
    == rows(lambda i: y[i] ** 2 * sg(y[i] * X[i] @ w) * (1 - sg(y[i] * X[i] @ w)) * outer(X[i], X[i])),
)
fact(
    "hessian/signs",
    hessian(total(lm.softplus(-y * (X @ w))), w) == X.T @ diag(sg(y * (X @ w)) * sg(-y * (X @ w))) @ X,
    y * y == 1,
)
fact("hessian/softmax-loss", hessian(-u @ log(sm(x)), x) == diag(sm(x)) - outer(sm(x), sm(x)), total(u) == 1)
fact("hessian/psd", lm.psd(hessian(norm(X @ w - y) ** 2, w)))
fact("hessian/symmetric", lm.symmetric(hessian(total(lm.softplus(X @ w)), w)))
fact("hessian/logistic-psd", v @ hessian(total(lm.softplus(X @ w)), w) @ v >= 0)
fact("gradient/bounded", norm(grad(log(1 + exp(-w @ x)), w)) <= norm(x))
fact("gradient/lipschitz-bound", norm(grad(norm(X @ w) ** 2 / 2, w)) <= lm.opnorm(X) ** 2 * norm(w))
fact("gradient/unit-norm", norm(grad(norm(x), x)) == 1, x != 0)
fact("gradient/softmax-sum", total(grad(lm.logsumexp(x), x)) == 1)
fact(
    "gradient/score",
    grad(log(exp(-(x - mu) @ inv(S) @ (x - mu) / 2) / lm.sqrt(det(S))), x) == -inv(S) @ (x - mu),
    lm.pd(S),
)
fact("gradient/kl-gaussians", grad((tr(inv(A) @ S) - logdet(S)) / 2, S) == (inv(A) - inv(S)) / 2, lm.pd(A), lm.pd(S))
fact("gradient/logdet-inverse", grad(logdet(inv(S)), S) == -inv(S), lm.pd(S))
fact("gradient/cholesky", grad(logdet(A @ A.T), A) == 2 * inv(A).T, lm.invertible(A))
fact(
    "gradient/design",
    grad(logdet(X.T @ diag(y) @ X), y) == diag(X @ inv(X.T @ diag(y) @ X) @ X.T),
    lm.pd(X.T @ diag(y) @ X),
)
fact(
    "gradient/ica", grad(log(abs(det(A))) - total(lm.softplus(A @ x)), A) == inv(A.T) - outer(sg(A @ x), x), det(A) != 0
)
fact(
    "gradient/ica-tanh",
    grad(log(abs(det(A))) - total(log(exp(A @ x) + exp(-(A @ x)))), A) == inv(A).T - outer(tanh(A @ x), x),
    det(A) != 0,
)
fact("gradient/solve", grad(u @ inv(A) @ x, A) == -outer(inv(A.T) @ u, inv(A) @ x), lm.invertible(A))
fact("gradient/inverse-norm", grad(norm(inv(A)) ** 2, A) == -2 * inv(A).T @ inv(A) @ inv(A).T, lm.invertible(A))
fact("gradient/dpo", grad(-log(sg(c * (w @ u - w @ v))), w) == -c * sg(c * (w @ v - w @ u)) * (u - v))
fact(
    "gradient/contrastive",
    grad(-log(exp(x @ u / c) / total(exp(X @ x / c))), x) == (X.T @ sm(X @ x / c) - u) / c,
    c > 0,
)
fact(
    "gradient/mixture",
    grad(log(rows(lambda i: exp(-(norm(x - X[i]) ** 2) / 2))), x)
    == rows(lambda i: exp(-(norm(x - X[i]) ** 2) / 2) * (X[i] - x)) / rows(lambda i: exp(-(norm(x - X[i]) ** 2) / 2)),
)
fact("gradient/student", grad(log(1 + norm(x - u) ** 2), x) == 2 * (x - u) / (1 + norm(x - u) ** 2))
fact(
    "gradient/leaky",
    jacobian(lm.leaky_relu(X @ x, a), x) == diag(a + (1 - a) * lm.mask(X @ x)) @ X,
    lm.off_kinks(relu(X @ x)),
)
fact("gradient/gelu", grad(t * lm.normal_cdf(t), t) == lm.normal_cdf(t) + t * exp(-(t**2) / 2) / lm.sqrt(2 * lm.pi))
fact(
    "gradient/lasso",
    grad(norm(X @ w - y) ** 2 / 2 + c * norm(w, 1), w) == X.T @ (X @ w - y) + c * lm.sign(w),
    lm.forall(0, n - 1, lambda i: w[i] != 0),
)
fact(
    "gradient/group",
    grad(rows(lambda i: norm(X[i])), X) == lm.entries(m, lambda i: X[i] / norm(X[i])),
    lm.forall(0, m - 1, lambda i: norm(X[i]) > 0),
)
fact("gradient/attention-values", grad(total(Y * (sm(D, axis=1) @ X @ W)), W) == X.T @ sm(D, axis=1).T @ Y)
fact(
    "gradient/attention-scores",
    grad(total(A * sm(S, axis=1)), S) == sm(S, axis=1) * (A - outer((A * sm(S, axis=1)) @ ones(n), ones(n))),
)
gate = sg(A @ x)
fact("gradient/gate", jacobian(gate * (B @ x), x) == diag(gate) @ B + diag(gate * (1 - gate) * (B @ x)) @ A)
h1 = tanh(A @ x)
h2 = tanh(B @ h1)
h3 = tanh(S @ h2)
fact("backprop/three", grad(u @ h3, A) == outer((1 - h1**2) * (B.T @ ((1 - h2**2) * (S.T @ ((1 - h3**2) * u)))), x))
h1 = relu(X @ A)
h2 = relu(h1 @ B)
fact(
    "backprop/three-relu",
    grad(norm(h2 @ W - Y) ** 2 / 2, A) == X.T @ ((((h2 @ W - Y) @ W.T * lm.mask(h1 @ B)) @ B.T) * lm.mask(X @ A)),
    lm.off_kinks(h2),
)
h1 = sg(X @ A)
fact(
    "backprop/batch-logistic",
    grad(-total(y * log(sg(h1 @ w)) + (1 - y) * log(1 - sg(h1 @ w))), A)
    == X.T @ (outer(sg(h1 @ w) - y, w) * h1 * (1 - h1)),
)
fact(
    "backprop/tied",
    grad(norm(V.T @ sg(V @ x) - x) ** 2 / 2, V)
    == outer(sg(V @ x), V.T @ sg(V @ x) - x) + outer(V @ (V.T @ sg(V @ x) - x) * sg(V @ x) * (1 - sg(V @ x)), x),
)
fact(
    "backprop/tangent-kernel",
    total(grad(y @ relu(X @ x), X) * grad(y @ relu(X @ u), X))
    == (x @ u) * total(y**2 * lm.mask(X @ x) * lm.mask(X @ u)),
    lm.off_kinks(relu(X @ x), relu(X @ u)),
)
fact("backprop/deep-linear", grad(norm(A @ B @ S - E) ** 2 / 2, B) == A.T @ (A @ B @ S - E) @ S.T)
fact(
    "backprop/intermediate",
    grad(norm(B @ tanh(A @ x) - u) ** 2, A) == outer(grad(norm(B @ tanh(A @ x) - u) ** 2, A @ x), x),
)
fact("jacobian/affine-flow", logdet(jacobian(x * exp(v) + u, x)) == total(v))
fact("jacobian/vec", jacobian(lm.vec(A @ outer(x, u)), x) == kron(lm.reshape(u, n, 1), A))
fact("jacobian/concat", jacobian(lm.concat(X @ x, x), x) == lm.concat(X, I))
fact("jacobian/centring", jacobian(x - lm.mean(x), x) == I - outer(ones(n), ones(n)) / n)
fact("identity/ols-residual", X.T @ (y - X @ inv(X.T @ X) @ X.T @ y) == 0, lm.rank(X) == n)
fact("identity/ridge-bias", inv(X.T @ X + c * I) @ X.T @ X @ w - w == -c * inv(X.T @ X + c * I) @ w, c > 0)
fact("identity/freedom", tr(X @ inv(X.T @ X + c * I) @ X.T) == n - c * tr(inv(X.T @ X + c * I)), c > 0)
G = S @ X.T @ inv(X @ S @ X.T + D)
fact("identity/joseph", (I - G @ X) @ S @ (I - G @ X).T + G @ D @ G.T == S - G @ X @ S, lm.pd(S), lm.pd(D))
fact(
    "identity/rls",
    inv(c * S + outer(x, x)) == (inv(S) - outer(inv(S) @ x, inv(S) @ x) / (c + x @ inv(S) @ x)) / c,
    lm.pd(S),
    c > 0,
)
fact("identity/posterior", inv(inv(A) + inv(B)) == A - A @ inv(A + B) @ A, lm.pd(A), lm.pd(B))
fact(
    "identity/pinv-projector",
    lm.symmetric(I - pinv(X) @ X) & ((I - pinv(X) @ X) @ (I - pinv(X) @ X) == I - pinv(X) @ X),
)
fact("identity/pinv-left", pinv(X) @ X == I, lm.rank(X) == n)
fact("identity/pinv-diagonal", pinv(diag(v)) == diag(1 / v), v > 0)
fact("identity/pinv-projection", pinv(P) == P, P @ P == P, P.T == P)
fact("identity/pinv-product", pinv(X @ X.T) == pinv(X).T @ pinv(X))
fact("identity/natural", inv(A.T @ S @ A) @ A.T @ u == inv(A) @ inv(S) @ u, lm.invertible(A), lm.invertible(S))
fact("identity/value", v == inv(I - c * P) @ u, v == u + c * P @ v, lm.invertible(I - c * P))
H = eye(m) - ones(m, m) / m
fact("identity/mds", -H @ lm.entries(m, m, lambda i, j: norm(X[i] - X[j]) ** 2) @ H / 2 == H @ X @ X.T @ H)
fact("identity/hsic", tr(X @ X.T @ H @ Y @ Y.T @ H) == norm(X.T @ H @ Y) ** 2)
fact(
    "identity/covariance",
    (X - outer(ones(m), lm.mean(X, axis=0))).T @ (X - outer(ones(m), lm.mean(X, axis=0))) / m
    == X.T @ X / m - outer(lm.mean(X, axis=0), lm.mean(X, axis=0)),
)
fact("identity/hadamard-gram", outer(u, u) * outer(v, v) == outer(u * v, u * v))
fact("identity/polynomial-kernel", kron(x, x) @ kron(u, u) == (x @ u) ** 2)
fact("identity/linear-attention", (X @ Z.T) @ Y == lm.entries(m, lambda i: rows(lambda j: (X[i] @ Z[j]) * Y[j])))
fact("identity/permuted", sm(X @ A @ X.T, axis=1) @ ones(m) == ones(m))
fact("identity/kron-power", power(kron(A, C), 2) == kron(power(A, 2), power(C, 2)))
fact("identity/kron-commute", kron(A, eye(p)) @ kron(I, C) == kron(A, C))
fact("identity/svd", X @ X.T @ Y == Y @ diag(z**2), X == Y @ diag(z) @ U.T, U.T @ U == eye(p), Y.T @ Y == eye(p))
fact(
    "identity/eigen-inverse",
    inv(P @ diag(v) @ P.T + c * I) == P @ diag(1 / (v + c)) @ P.T,
    lm.orthogonal(P),
    v >= 0,
    c > 0,
)
fact("identity/newton-schulz", I - A @ (B @ (2 * I - A @ B)) == power(I - A @ B, 2))
fact("identity/relu-scaling", B @ diag(1 / v) @ relu(diag(v) @ A @ x) == B @ relu(A @ x), v > 0)
fact("identity/relu-split", relu(X @ x) - relu(-X @ x) == X @ x)
fact(
    "identity/block-form",
    lm.concat(x, z) @ lm.block([[A, U], [U.T, C]]) @ lm.concat(x, z)
    == (x + inv(A) @ U @ z) @ A @ (x + inv(A) @ U @ z) + z @ (C - U.T @ inv(A) @ U) @ z,
    lm.pd(A),
)

# Linear recurrences.
states = lm.recurrence(lm.zeros(n), k, lambda h, s: A @ h + B @ inputs[s - 1])
fact("recurrence/state-space", states[k] == Sum(1, k, lambda s: power(A, k - s) @ B @ inputs[s - 1]))
states = lm.recurrence(x, k, lambda h, s: A @ h + inputs[s - 1])
fact("recurrence/inputs", states[k] == power(A, k) @ x + Sum(0, k - 1, lambda s: power(A, k - 1 - s) @ inputs[s]))
fact(
    "recurrence/descent", lm.recurrence(x, k, lambda h, _: h - c * A @ (h - u))[k] - u == power(I - c * A, k) @ (x - u)
)

# Bounds on derivatives.
curvature = hessian(total(lm.softplus(X @ w)), w)
fact("bound/logistic", lm.psd(curvature))
fact("bound/weighted-squares", v @ (X.T @ diag(s * (1 - s)) @ X) @ v >= 0)
fact("bound/ridge", lm.pd(hessian(norm(X @ w - y) ** 2 + c * norm(w) ** 2, w)), c > 0)
fact("bound/least-squares", lm.lambda_max(hessian(norm(X @ w - y) ** 2 / 2, w)) == op(X) ** 2)
fact("bound/tanh", op(jacobian(tanh(X @ x), x)) <= op(X))
fact("bound/sigmoid", op(jacobian(sg(X @ x), x)) <= op(X) / 4)
fact("bound/relu", op(jacobian(A @ relu(B @ x), x)) <= op(A) * op(B), lm.off_kinks(relu(B @ x)))
fact("bound/masks", op(A @ diag(lm.mask(B @ x)) @ B @ diag(lm.mask(S @ x)) @ S) <= op(A) * op(B) * op(S))
fact("bound/backward", norm(lm.mask(x) * (A.T @ u)) <= op(A) * norm(u))
fact("bound/vanishing", norm(A.T @ diag(v) @ u) <= c * t * norm(u), abs(v) <= c, op(A) <= t)
fact("bound/masked", norm(diag(lm.mask(x)) @ A) ** 2 <= norm(A) ** 2)

# A batch with a sample in each row, whose masks differ.
error, masks = relu(X @ A) @ W - Y, lm.mask(X @ A)
slope, kinks = grad(norm(error) ** 2 / 2, A), lm.off_kinks(relu(X @ A))


def backward(i):
    return diag(masks[i]) @ W


strongest = lm.Max(0, m - 1, lambda i: op(backward(i)))
weakest = lm.Min(0, m - 1, lambda i: lm.sigma_min(backward(i)) ** 2)
each_bounded = lm.forall(0, m - 1, lambda i: op(backward(i)) <= c)
each_injective = lm.forall(0, m - 1, lambda i: lm.rank(backward(i)) == p)
fact("batch/upper", norm(slope) <= op(X) * strongest * norm(error), kinks)
fact("batch/stated", norm(slope) ** 2 <= op(X) ** 2 * c**2 * norm(error) ** 2, kinks, each_bounded)
fact("batch/lower", norm(slope) ** 2 >= lm.sigma_min(X) ** 2 * weakest * norm(error) ** 2, kinks, m <= n, p <= n)
fact("batch/stationary", error == 0, kinks, lm.rank(X) == m, each_injective, slope == 0)
