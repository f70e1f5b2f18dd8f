"""Eigenvalues, quadratic forms and definiteness, from the spectral theorem."""

from __future__ import annotations

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import diag, eye, total
from lemmata.language.vocabulary.folds import Max, Min
from lemmata.language.vocabulary.logic import forall, implies, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    eigenvalues,
    lambda_max,
    lambda_min,
    norm,
)
from lemmata.language.vocabulary.variables import Matrix, Real, Vector
from lemmata.symbolic.kernel.lemma import A, Lemma, S, T, by_name, c, m, n, on, v, z
from lemmata.symbolic.library.steps import Command, at, attained, fix, have, obtain, rewrite, use
from lemmata.symbolic.library.topics.frames import Q, d, dual, framed, i, k

low, high, values = lambda_min(S), lambda_max(S), eigenvalues(S)
M = Matrix("M", n, n)
DIAGONALISE = [use("spectral-theorem"), obtain(Q)]


def largest(vector: Expr) -> Expr:
    return Max(0, vector.shape[0] - 1, lambda i: vector[i])


def least(vector: Expr) -> Expr:
    return Min(0, vector.shape[0] - 1, lambda i: vector[i])


def lemmas() -> list[Lemma]:
    return [*_values(), *_rayleigh(), *_definite(), *_of_frames()]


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
    between = use("eigenvalues/between")
    nonnegative, positive = forall(z, 0 <= form), forall(z, implies(0 < norm(z) ** 2, 0 < form))
    return [
        by_name(
            "psd/eigenvalues",
            [symmetric(S), 0 <= values, 0 <= low],
            given=[psd(S)],
            steps=[symmetric(S), doubled, 0 <= values],
        ),
        by_name(
            "pd/eigenvalues",
            [symmetric(S), 0 < values, 0 < low],
            given=[pd(S)],
            steps=[symmetric(S), doubled, 0 < values],
        ),
        by_name(
            "psd/least",
            psd(S),
            given=[symmetric(S), 0 <= low],
            steps=[doubled, between, 0 <= values, 0 <= eigenvalues(S + S.T)],
        ),
        by_name(
            "pd/least",
            pd(S),
            given=[symmetric(S), 0 < low],
            steps=[doubled, between, 0 < values, 0 < eigenvalues(S + S.T)],
        ),
        Lemma(
            "rayleigh/psd",
            psd(S),
            given=[symmetric(S), nonnegative],
            steps=[*_extreme(0, nonnegative), use("psd/least")],
        ),
        Lemma("rayleigh/pd", pd(S), given=[symmetric(S), positive], steps=[*_extreme(0, positive), use("pd/least")]),
        by_name("psd/form", 0 <= v @ S @ v, given=[psd(S)], steps=[use("psd/eigenvalues"), use("rayleigh")]),
        by_name(
            "pd/form", 0 < v @ S @ v, given=[pd(S), 0 < norm(v) ** 2], steps=[use("pd/eigenvalues"), use("rayleigh")]
        ),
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
    q = Q @ eye(n)[i]
    reached = [use("frames/eigenvector", k=i), use("rayleigh", S=M, v=q)]
    known = [norm(q) ** 2 == 1, q @ M @ q == d[i]]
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
                *reached,
                have(d[i] <= lambda_max(M), by=[*known, q @ M @ q <= lambda_max(M) * norm(q) ** 2], of_any=[q]),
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
                *reached,
                have(lambda_min(M) <= d[i], by=[*known, lambda_min(M) * norm(q) ** 2 <= q @ M @ q], of_any=[q]),
            ],
        ),
        by_name(
            "frames/psd",
            psd(X),
            given=[form, 0 <= d],
            steps=[
                have(
                    forall(w, 0 <= w @ X @ w),
                    fix(w),
                    use("frames/form", w=w),
                    have(0 <= total(d * t * t), by=[0 <= d], of_any=[t]),
                ),
                use("rayleigh/psd", S=X),
            ],
        ),
        by_name(
            "frames/nonnegative",
            0 <= d,
            given=[form, dual(L, R), psd(X)],
            steps=[
                fix(k),
                use("frames/entry", k=k),
                use("psd/form", S=X, v=column),
                have(0 <= d[k], by=[0 <= column @ X @ column, column @ X @ column == d[k]], of_any=[column]),
            ],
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
                have(
                    0 < norm(r) ** 2, use("cauchy-schwarz", u=square @ unit, v=r), by=[one], of_any=[r, square @ unit]
                ),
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
                    have(
                        0 < norm(s) ** 2,
                        use("cauchy-schwarz", u=s, v=opposite.T @ z),
                        by=[inner, 0 < norm(z) ** 2],
                        of_any=[s, opposite.T @ z],
                    ),
                    have(least(d) * norm(s) ** 2 <= total(d * s * s), by=[least(d) <= d], of_any=[s, least(d)]),
                    have(
                        0 < total(d * s * s),
                        by=[0 < least(d), 0 < norm(s) ** 2, least(d) * norm(s) ** 2 <= total(d * s * s)],
                        of_any=[s, least(d)],
                    ),
                ),
                use("rayleigh/pd", S=M),
            ],
        ),
    ]
