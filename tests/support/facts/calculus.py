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
fact("gradient/gaussian-covariance", grad(gaussian, S) == (inv(S) @ outer(x - mu, x - mu) @ inv(S) - inv(S)) / 2, lm.pd(S))
fact("gradient/precision", grad(logdet(P) - tr(S @ P), P) == inv(P) - S, lm.pd(P), lm.symmetric(S))
sample = rows(lambda i: (X[i] - mu) @ inv(S) @ (X[i] - mu))
fact("gradient/sample-mean", grad(sample, mu) == -2 * inv(S) @ rows(lambda i: X[i] - mu), lm.pd(S))
fact("gradient/norm", grad(norm(x), x) == x / norm(x), norm(x) > 0)
fact("gradient/norm-nonzero", grad(norm(X @ x - y), x) == X.T @ (X @ x - y) / norm(X @ x - y), X @ x != y)
fact("gradient/norm-cubed", grad(norm(x) ** 3, x) == 3 * norm(x) * x, norm(x) > 0)
fact("gradient/direction", jacobian(x / norm(x), x) == (I - outer(x, x) / norm(x) ** 2) / norm(x), norm(x) > 0)
cosine = x @ u / (norm(x) * norm(u))
fact("gradient/cosine", grad(cosine, x) == u / (norm(x) * norm(u)) - cosine * x / norm(x) ** 2, norm(x) > 0, norm(u) > 0)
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
deviation = lambda i: X[i] - lm.mean(X, axis=0)  # noqa: E731
fact("projection/scatter", X.T @ centring @ X == rows(lambda i: outer(deviation(i), deviation(i))))
fact("projection/householder", lm.orthogonal(mirror), v @ v > 0)
fact("projection/householder-norm", norm(mirror @ x) == norm(x), v != 0)
fact("projection/householder-unit", (I - 2 * outer(v, v)) @ v == -v, norm(v) == 1)
