"""Eigenvalues, quadratic forms and definiteness, from the spectral theorem."""

from __future__ import annotations

import math

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import diag, eye, ones, total
from lemmata.language.vocabulary.entrywise import exp, sqrt
from lemmata.language.vocabulary.folds import Max, Min
from lemmata.language.vocabulary.logic import forall, implies, invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    expm,
    inv,
    lambda_max,
    lambda_min,
    norm,
    sigma_max,
    sqrtm,
    trace,
)
from lemmata.language.vocabulary.variables import Matrix, Real, Vector
from lemmata.symbolic.kernel.lemma import A, Lemma, S, T, c, m, n, on, p, u, v, z
from lemmata.symbolic.library.steps import Command, at, attained, case, fix, have, obtain, only, rewrite, rule, use
from lemmata.symbolic.library.topics.frames import Q, by_name, d, dual, framed, i, k, product, x, y

low, high, values = lambda_min(S), lambda_max(S), eigenvalues(S)
M = Matrix("M", n, n)
BASIS = [dual(Q, Q), S == framed(Q, values, Q)]
DIAGONALISE = [use("spectral-theorem"), obtain(Q)]


def largest(vector: Expr) -> Expr:
    return Max(0, vector.shape[0] - 1, lambda i: vector[i])


def least(vector: Expr) -> Expr:
    return Min(0, vector.shape[0] - 1, lambda i: vector[i])


def lemmas() -> list[Lemma]:
    return [*_values(), *_rayleigh(), *_definite(), *_of_frames(), *_traces(), *_spectrum(), *_gershgorin()]


def _values() -> list[Lemma]:
    b, moved, unit = Real("b"), c * values + Real("b"), eye(n)[k]
    L, R, X = Matrix("L", m, n), Matrix("R", m, n), Matrix("M", m, m)
    picks = [have(diag(d) @ unit == d[k] * unit, by=[]), have(unit @ unit == 1, by=[])]
    return [
        by_name(
            "eigenvalues/between",
            [low <= values, values <= high],
            given=[symmetric(S)],
            steps=[use("eigenvalues/ascending")],
        ),
        by_name(
            "eigenvalues/affine",
            eigenvalues(T) == moved,
            given=[symmetric(S), 0 <= c, T == c * S + b * eye(n)],
            steps=[
                *DIAGONALISE,
                use("eigenvalues/ascending"),
                use("frames/identity", L=Q, K=Q),
                T == framed(Q, moved, Q),
                use("eigenvalues/unique", S=T, d=moved),
            ],
        ),
        by_name(
            "frames/entry",
            (R @ unit) @ X @ (R @ unit) == d[k],
            given=[X == framed(L, d, L), dual(L, R), k < n],
            steps=picks,
        ),
        by_name(
            "frames/eigenvector",
            [norm(Q @ unit) ** 2 == 1, M @ (Q @ unit) == d[k] * (Q @ unit), (Q @ unit) @ M @ (Q @ unit) == d[k]],
            given=[dual(Q, Q), M == framed(Q, d, Q), k < n],
            steps=picks,
        ),
        by_name(
            "frames/form",
            Vector("w", m) @ X @ Vector("w", m) == total(d * (L.T @ Vector("w", m)) * (L.T @ Vector("w", m))),
            given=[X == framed(L, d, L)],
        ),
        by_name(
            "frames/bounds",
            [b * norm(v) ** 2 <= v @ M @ v, v @ M @ v <= c * norm(v) ** 2],
            given=[dual(Q, Q), M == framed(Q, d, Q), b <= d, d <= c],
            steps=[
                use("frames/identity", L=Q, K=Q),
                (form := v @ M @ v == total(d * (Q.T @ v) * (Q.T @ v))),
                (length := norm(v) ** 2 == total((Q.T @ v) * (Q.T @ v))),
                rewrite(form, length),
                have(b * total((t := Q.T @ v) * t) <= total(d * t * t), by=[b <= d], of_any=[t]),
                have(total(d * t * t) <= c * total(t * t), by=[d <= c], of_any=[t]),
            ],
        ),
    ]


def _extreme(index: Expr | int, universal: Prop) -> list[Command]:
    """Use a fact about all vectors at a unit eigenvector."""
    q = Q @ eye(n)[index]
    known = [norm(q) ** 2 == 1, q @ S @ q == values[index]]
    return [*DIAGONALISE, use("frames/eigenvector", M=S, d=values, k=index), at(universal, q)]


def _rayleigh() -> list[Lemma]:
    form = z @ S @ z
    above, below = forall(z, form <= c * norm(z) ** 2), forall(z, c * norm(z) ** 2 <= form)
    return [
        Lemma(
            "rayleigh",
            [low * norm(v) ** 2 <= v @ S @ v, v @ S @ v <= high * norm(v) ** 2],
            given=[symmetric(S)],
            triggers=[on(x, v @ S @ v) for x in (high, low, psd(S))]
            + [on(x, norm(v), product=S @ v) for x in (high, low)],
            steps=[*DIAGONALISE, use("eigenvalues/between"), use("frames/bounds", M=S, d=values, b=low, c=high)],
        ),
        Lemma("rayleigh/largest", high <= c, given=[symmetric(S), above], steps=_extreme(n - 1, above)),
        Lemma("rayleigh/least", c <= low, given=[symmetric(S), below], steps=_extreme(0, below)),
    ]


def _definite() -> list[Lemma]:
    form, doubled = z @ S @ z, use("eigenvalues/affine", T=S + S.T, c=2, b=0)
    between, same = use("eigenvalues/between"), eigenvalues(S + S.T) == 2 * values + 0
    nonnegative, positive = forall(z, 0 <= form), forall(z, implies(0 < norm(z) ** 2, 0 < form))
    return [
        by_name("psd/eigenvalues", [symmetric(S), 0 <= values, 0 <= low], given=[psd(S)], steps=[symmetric(S), doubled, 0 <= values]),
        by_name("pd/eigenvalues", [symmetric(S), 0 < values, 0 < low], given=[pd(S)], steps=[symmetric(S), doubled, 0 < values]),
        by_name("psd/least", psd(S), given=[symmetric(S), 0 <= low], steps=[doubled, between, 0 <= values, 0 <= eigenvalues(S + S.T)]),
        by_name("pd/least", pd(S), given=[symmetric(S), 0 < low], steps=[doubled, between, 0 < values, 0 < eigenvalues(S + S.T)]),
        Lemma("rayleigh/psd", psd(S), given=[symmetric(S), nonnegative], steps=[*_extreme(0, nonnegative), use("psd/least")]),
        Lemma("rayleigh/pd", pd(S), given=[symmetric(S), positive], steps=[*_extreme(0, positive), use("pd/least")]),
        by_name("psd/form", 0 <= v @ S @ v, given=[psd(S)], steps=[use("psd/eigenvalues"), use("rayleigh")]),
        by_name("pd/form", 0 < v @ S @ v, given=[pd(S), 0 < norm(v) ** 2], steps=[use("pd/eigenvalues"), use("rayleigh")]),
        Lemma("psd/gram", [psd(A.T @ A), psd(A @ A.T)], triggers=[on(psd(x), claim=True) for x in (A.T @ A, A @ A.T)]),
        Lemma(
            "psd/congruence",
            psd(A @ S @ A.T),
            given=[psd(S)],
            steps=[
                have(forall(w := Vector("z", m), 0 <= w @ (A @ S @ A.T) @ w), fix(w), use("psd/form", v=A.T @ w)),
                use("rayleigh/psd", S=A @ S @ A.T),
            ],
        ),
    ]


def _of_frames() -> list[Lemma]:
    L, R, X, w = Matrix("L", m, n), Matrix("R", m, n), Matrix("M", m, m), Vector("z", m)
    square, opposite = Matrix("L", n, n), Matrix("R", n, n)
    basis, form, t = [dual(Q, Q), M == framed(Q, d, Q)], X == framed(L, d, L), L.T @ w
    congruent, s, column = [M == framed(square, d, square), dual(square, opposite)], square.T @ z, R @ eye(n)[k]
    bounded = [use("frames/symmetric", L=Q), have(least(d) <= d, by=[]), have(d <= largest(d), by=[])]
    bounds = use("frames/bounds", v=z, b=least(d), c=largest(d))
    return [
        by_name(
            "frames/largest",
            lambda_max(M) == largest(d),
            given=basis,
            steps=[
                *bounded,
                have(forall(z, z @ M @ z <= largest(d) * norm(z) ** 2), fix(z), bounds),
                use("rayleigh/largest", S=M, c=largest(d)),
                attained(i, largest(d)),
                use("frames/eigenvector", k=i),
                use("rayleigh", S=M, v=(q := Q @ eye(n)[i])),
                have(d[i] <= lambda_max(M), by=(known := [norm(q) ** 2 == 1, q @ M @ q == d[i]]) + [q @ M @ q <= lambda_max(M) * norm(q) ** 2], of_any=[q]),
            ],
        ),
        by_name(
            "frames/least",
            lambda_min(M) == least(d),
            given=basis,
            steps=[
                *bounded,
                have(forall(z, least(d) * norm(z) ** 2 <= z @ M @ z), fix(z), bounds),
                use("rayleigh/least", S=M, c=least(d)),
                attained(i, least(d)),
                use("frames/eigenvector", k=i),
                use("rayleigh", S=M, v=q),
                have(lambda_min(M) <= d[i], by=[*known, lambda_min(M) * norm(q) ** 2 <= q @ M @ q], of_any=[q]),
            ],
        ),
        by_name(
            "frames/psd",
            psd(X),
            given=[form, 0 <= d],
            steps=[
                have(forall(w, 0 <= w @ X @ w), fix(w), use("frames/form", w=w), have(0 <= total(d * t * t), by=[0 <= d], of_any=[t])),
                use("rayleigh/psd", S=X),
            ],
        ),
        by_name(
            "frames/nonnegative",
            0 <= d,
            given=[form, dual(L, R), psd(X)],
            steps=[fix(k), use("frames/entry", k=k), use("psd/form", S=X, v=column), have(0 <= d[k], by=[0 <= column @ X @ column, column @ X @ column == d[k]], of_any=[column])],
        ),
        by_name(
            "frames/positive",
            0 < d,
            given=[*congruent, pd(M)],
            steps=[
                fix(k),
                use("frames/entry", k=k),
                have((unit := eye(n)[k]) @ unit == 1, by=[]),
                (one := (square @ unit) @ (r := opposite @ unit) == 1),
                have(0 < norm(r) ** 2, use("cauchy-schwarz", u=square @ unit, v=r), by=[one], of_any=[r, square @ unit]),
                use("pd/form", S=M, v=r),
                have(0 < d[k], by=[0 < r @ M @ r, r @ M @ r == d[k]], of_any=[r]),
            ],
        ),
        by_name(
            "frames/pd",
            pd(M),
            given=[*congruent, 0 < d],
            steps=[
                use("frames/identity", L=opposite, K=square),
                have(0 < least(d), by=[0 < d]),
                have(least(d) <= d, by=[]),
                have(
                    forall(z, implies(0 < norm(z) ** 2, 0 < z @ M @ z)),
                    fix(z),
                    use("frames/form", w=z),
                    (inner := s @ (opposite.T @ z) == norm(z) ** 2),
                    have(0 < norm(s) ** 2, use("cauchy-schwarz", u=s, v=opposite.T @ z), by=[inner, 0 < norm(z) ** 2], of_any=[s, opposite.T @ z]),
                    have(least(d) * norm(s) ** 2 <= total(d * s * s), by=[least(d) <= d], of_any=[s, least(d)]),
                    have(0 < total(d * s * s), by=[0 < least(d), 0 < norm(s) ** 2, least(d) * norm(s) ** 2 <= total(d * s * s)], of_any=[s, least(d)]),
                ),
                use("rayleigh/pd", S=M),
            ],
        ),
    ]


def _traces() -> list[Lemma]:
    turned, unit = Q.T @ T @ Q, eye(n)[k]
    b, weighted = diag(turned), total(values * diag(turned))
    on_diagonal = [fix(k), use("rayleigh", v=unit), have(unit @ S @ unit == S[k, k], by=[]), have(norm(unit) ** 2 == 1, by=[])]
    return [
        Lemma(
            "spectrum",
            [low <= diag(S), diag(S) <= high, n * low <= trace(S), trace(S) <= n * high],
            given=[symmetric(S)],
            triggers=[on(extreme, other) for extreme in (high, low) for other in (trace(S), S[p])],
            chains=False,
            steps=[
                have(low <= diag(S), *on_diagonal),
                have(diag(S) <= high, *on_diagonal),
                have(n * low <= trace(S), by=[low <= diag(S)], of_any=[low]),
                have(trace(S) <= n * high, by=[diag(S) <= high], of_any=[high]),
            ],
        ),
        by_name("psd/diagonal", 0 <= diag(S), given=[psd(S)], steps=[use("psd/eigenvalues"), use("spectrum"), only(0 <= low, low <= diag(S))]),
        by_name(
            "frames/trace-product",
            [trace(M @ T) == total(d * b), trace(T @ M) == total(d * b), trace(T) == total(b)],
            given=[dual(Q, Q), M == framed(Q, d, Q)],
            steps=[
                use("frames/identity", L=Q, K=Q),
                have(trace(diag(d) @ turned) == total(d * b), by=[], of_any=[turned]),
                have(trace(turned) == total(b), by=[], of_any=[turned]),
            ],
        ),
        by_name(
            "frames/psd-diagonal",
            0 <= b,
            given=[psd(T)],
            steps=[use("psd/congruence", A=Q.T, S=T), use("psd/diagonal", S=Q.T @ T @ Q.T.T), have(b == diag(Q.T @ T @ Q.T.T), by=[])],
        ),
        Lemma(
            "rayleigh/trace",
            [low * trace(T) <= trace(S @ T), trace(S @ T) <= high * trace(T)],
            given=[symmetric(S), psd(T)],
            triggers=[on(psd(T), trace(S @ T)), on(psd(T), trace(T @ S))],
            steps=[
                *DIAGONALISE,
                use("eigenvalues/between"),
                use("frames/trace-product", M=S, d=values),
                use("frames/psd-diagonal"),
                have(low * total(b) <= weighted, by=[low <= values, 0 <= b], of_any=[b, low, values]),
                have(weighted <= high * total(b), by=[values <= high, 0 <= b], of_any=[b, high, values]),
                rewrite(trace(S @ T) == weighted, trace(T) == total(b)),
            ],
        ),
    ]


def _spectrum() -> list[Lemma]:
    root, squares, top = sqrtm(S), values * values, largest(abs(d))
    sums = [use("frames/trace", M=S, d=values, J=Q, K=Q), use("frames/det", M=S, d=values, L=Q, K=Q)]
    return [
        by_name(
            "singular-values/gram",
            [sigma_max(A) ** 2 == lambda_max(A.T @ A), 0 <= sigma_max(A), 0 <= lambda_max(A.T @ A)],
            steps=[use("psd/gram"), use("psd/eigenvalues", S=A.T @ A), only(0 <= eigenvalues(A.T @ A))],
        ),
        by_name(
            "frames/spectral",
            sigma_max(M) == top,
            given=[dual(Q, Q), M == framed(Q, d, Q)],
            steps=[
                M.T @ M == framed(Q, d * d, Q),
                use("frames/largest", M=M.T @ M, d=d * d),
                use("singular-values/gram", A=M),
                have(0 <= top, by=[]),
                have(largest(d * d) == top**2, attained(i, top), attained(k, largest(d * d)), by=[]),
                only(0 <= top, largest(d * d) == top**2, 0 <= sigma_max(M), sigma_max(M) ** 2 == lambda_max(M.T @ M), lambda_max(M.T @ M) == largest(d * d)),
            ],
        ),
        Lemma(
            "spectrum/psd",
            [0 <= low, low <= high, high <= trace(S), high == sigma_max(S), 0 <= det(S), 0 <= diag(S)],
            given=[psd(S)],
            triggers=[on(high), on(low), *(on(psd(S), x) for x in (trace(S), det(S), sigma_max(S), diag(S), S[p]))],
            chains=False,
            steps=[
                use("psd/eigenvalues"),
                use("psd/diagonal"),
                use("eigenvalues/between"),
                *DIAGONALISE,
                *sums,
                use("frames/spectral", M=S, d=values),
                use("monotone-sums", v=values),
                have(0 <= product(values), by=[0 <= values], of_any=[values]),
                have(largest(abs(values)) == high, attained(i, largest(abs(values))), by=[0 <= values, values <= high]),
                have(high <= total(values), by=[values <= total(values)]),
                have(low <= high, by=[values <= high]),
            ],
        ),
        Lemma(
            "spectrum/pd",
            [psd(S), 0 < low, 0 < det(S), pd(inv(S))],
            given=[pd(S)],
            triggers=[on(pd(S), product=S), *(on(x, claim=True) for x in (pd(inv(S)), psd(inv(S)), invertible(S)))],
            steps=[
                use("pd/eigenvalues"),
                use("psd/least"),
                *DIAGONALISE,
                *sums,
                have(0 < product(values), by=[0 < values], of_any=[values]),
                use("frames/invertible", M=S, d=values, L=Q, K=Q, J=Q, R=Q),
                use("frames/pd", M=inv(S), d=1 / values, L=Q, R=Q),
            ],
        ),
        Lemma(
            "spectrum/identity",
            [low == 1, high == 1],
            given=[S == eye(n)],
            triggers=[on(high), on(low)],
            steps=[use("eigenvalues/affine", T=S, c=0, b=1), only(values == 0 * values + 1)],
        ),
        Lemma(
            "exponential/symmetric",
            symmetric(expm(S)),
            given=[symmetric(S)],
            steps=[*DIAGONALISE, use("frames/exponential", d=values)],
        ),
        Lemma(
            "cauchy-schwarz/forms",
            (u @ S @ v) ** 2 <= (u @ S @ u) * (v @ S @ v),
            given=[psd(S)],
            triggers=[on(psd(S), u @ S @ u, v @ S @ v, product=u @ S @ v)],
            chains=False,
            pair=(u, v),
            steps=[
                use("cauchy-schwarz", u=root @ u, v=root @ v),
                rewrite(u @ S @ v == (root @ u) @ (root @ v), *(t @ S @ t == norm(root @ t) ** 2 for t in (u, v))),
            ],
        ),
    ]


def _gershgorin() -> list[Lemma]:
    rows, top = norm(S, math.inf), largest(abs(z))
    eigenpair = [norm(z) ** 2 == 1, S @ z == c * z]

    def bounded(index: Expr | int) -> list[Command]:
        eigenvector = use("frames/eigenvector", M=S, d=values, k=index)
        return [eigenvector, use("gershgorin/eigenvalue", z=Q @ eye(n)[index], c=values[index])]

    return [
        by_name(
            "gershgorin/eigenvalue",
            abs(c) <= rows,
            given=eigenpair,
            steps=[
                attained(i, top),
                (peak := abs(z) <= abs(z[i])),
                have(norm(z) ** 2 <= n * z[i] ** 2, by=[peak]),
                have(0 < abs(z[i]), by=[norm(z) ** 2 == 1, norm(z) ** 2 <= n * z[i] ** 2]),
                (row := S[i] @ z == c * z[i]),
                have(above := S[i] @ z <= abs(z[i]) * total(abs(S[i])), by=[peak]),
                have(below := -(S[i] @ z) <= abs(z[i]) * total(abs(S[i])), by=[peak]),
                have(abs(c) <= total(abs(S[i])), by=[row, above, below, 0 < abs(z[i])], of_any=[S[i] @ z, total(abs(S[i]))]),
                have(total(abs(S[i])) <= rows, by=[]),
            ],
        ),
        Lemma(
            "gershgorin",
            [high <= rows, -rows <= low],
            given=[symmetric(S)],
            triggers=[on(high, rows)],
            steps=[*DIAGONALISE, *bounded(0), *bounded(n - 1), only(abs(values[0]) <= rows, abs(values[n - 1]) <= rows)],
        ),
        Lemma(
            "gershgorin/largest",
            high <= c,
            given=[symmetric(S), rows <= c],
            triggers=[on(high <= c, claim=True, constant=S)],
            steps=[use("gershgorin")],
        ),
    ]
