"""How the extreme eigenvalues bound entries, traces and determinants, and are bounded by sums of rows."""

from __future__ import annotations

import math

from lemmata.language.core.expr import Expr
from lemmata.language.vocabulary.arrays import diag, eye, total
from lemmata.language.vocabulary.logic import invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    expm,
    inv,
    lambda_max,
    norm,
    sigma_max,
    sqrtm,
    trace,
)
from lemmata.symbolic.kernel.lemma import A, Lemma, S, T, by_name, c, n, on, p, u, v, z
from lemmata.symbolic.library.steps import Command, attained, fix, have, only, rewrite, use
from lemmata.symbolic.library.topics.frames import Q, d, dual, framed, i, k, product
from lemmata.symbolic.library.topics.spectra import DIAGONALISE, M, high, largest, low, values


def lemmas() -> list[Lemma]:
    return [*_traces(), *_spectrum(), *_gershgorin()]


def _traces() -> list[Lemma]:
    turned, unit = Q.T @ T @ Q, eye(n)[k]
    b, weighted = diag(turned), total(values * diag(turned))
    on_diagonal = [
        fix(k),
        use("rayleigh", v=unit),
        have(unit @ S @ unit == S[k, k], by=[]),
        have(norm(unit) ** 2 == 1, by=[]),
    ]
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
        by_name(
            "psd/diagonal",
            0 <= diag(S),
            given=[psd(S)],
            steps=[use("psd/eigenvalues"), use("spectrum"), only(0 <= low, low <= diag(S))],
        ),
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
            steps=[
                use("psd/congruence", A=Q.T, S=T),
                use("psd/diagonal", S=Q.T @ T @ Q.T.T),
                have(b == diag(Q.T @ T @ Q.T.T), by=[]),
            ],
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
    root, top = sqrtm(S), largest(abs(d))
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
                only(
                    0 <= top,
                    largest(d * d) == top**2,
                    0 <= sigma_max(M),
                    sigma_max(M) ** 2 == lambda_max(M.T @ M),
                    lambda_max(M.T @ M) == largest(d * d),
                ),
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
                have(
                    abs(c) <= total(abs(S[i])),
                    by=[row, above, below, 0 < abs(z[i])],
                    of_any=[S[i] @ z, total(abs(S[i]))],
                ),
                have(total(abs(S[i])) <= rows, by=[]),
            ],
        ),
        Lemma(
            "gershgorin",
            [high <= rows, -rows <= low],
            given=[symmetric(S)],
            triggers=[on(high, rows)],
            steps=[
                *DIAGONALISE,
                *bounded(0),
                *bounded(n - 1),
                only(abs(values[0]) <= rows, abs(values[n - 1]) <= rows),
            ],
        ),
        Lemma(
            "gershgorin/largest",
            high <= c,
            given=[symmetric(S), rows <= c],
            triggers=[on(high <= c, claim=True, constant=S)],
            steps=[use("gershgorin")],
        ),
    ]
