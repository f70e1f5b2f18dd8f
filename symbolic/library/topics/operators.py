"""The spectral and nuclear norms of products, powers and perturbations, and Weyl's inequalities."""

from __future__ import annotations

import math

from lemmata.language.core.expr import Expr, Like
from lemmata.language.vocabulary.folds import Product
from lemmata.language.vocabulary.arrays import diag, eye, ones, outer, total
from lemmata.language.vocabulary.entrywise import mask, sqrt
from lemmata.language.vocabulary.logic import forall, implies, invertible, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    inv,
    lambda_max,
    lambda_min,
    matrix_power,
    norm,
    rank,
    sigma_max,
    sigma_min,
    singular_values,
    trace, sqrtm,
)
from lemmata.language.vocabulary.variables import Matrix, Real, Vector
from lemmata.symbolic.kernel.lemma import A, B, C, Lemma, S, T, c, m, n, on, p, u, v, w, z
from lemmata.symbolic.library.steps import at, case, fix, have, induct, obtain, only, rewrite, rule, use
from lemmata.symbolic.library.topics.frames import Q, by_name, d, dual, framed, i, j, k
from lemmata.symbolic.library.topics.spectra import DIAGONALISE, high, largest, low, values

top, ARITHMETIC = sigma_max(A), rule("arithmetic", relaxed=True)


def lemmas() -> list[Lemma]:
    return [*_invariance(), *_bounds(), *_weyl(), *_least(), *_inverses(), *_traces()]


def _invariance() -> list[Lemma]:
    same = eigenvalues(C.T @ C) == eigenvalues(A.T @ A)
    R = Matrix("R", n, n)
    return [
        by_name(
            "eigenvalues/rotated",
            [eigenvalues(T) == values, lambda_max(T) == high, lambda_min(T) == low],
            given=[dual(R, R), symmetric(S), T == R @ S @ R.T],
            steps=[*DIAGONALISE, use("eigenvalues/ascending"), use("eigenvalues/unique", S=T, Q=R @ Q, d=values), only(eigenvalues(T) == values)],
        ),
        by_name(
            "singular-values/same",
            [singular_values(C) == singular_values(A), sigma_max(C) == top, sigma_min(C) == sigma_min(A)],
            given=[same],
        ),
        by_name(
            "singular-values/isometry",
            [top == 1, n <= m],
            given=[dual(A, A)],
            steps=[use("rank/right-inverse", A=A.T, D=A, c=1)],
        ),
    ]


def _bounds() -> list[Lemma]:
    form, both = w @ A @ v, outer(w, v)

    def power(t: Like) -> Expr:
        return Product(1, t, lambda _: S)

    return [
        Lemma(
            "singular-values/grams",
            [lambda_max(A.T @ A) == top**2, lambda_max(A @ A.T) == top**2],
            triggers=[on(lambda_max(A.T @ A), other) for other in (top, lambda_max(A @ A.T))] + [on(lambda_max(A @ A.T), top)],
            chains=False,
            steps=[use("singular-values/gram"), use("singular-values/cogram")],
        ),
        Lemma(
            "singular-values/bilinear",
            abs(form) <= top * norm(w) * norm(v),
            triggers=[on(top, form, norm(w), norm(v))],
            steps=[
                use("cauchy-schwarz", u=w, v=A @ v),
                use("singular-values/vector"),
                rewrite(form == w @ (A @ v)),
                have(abs(w @ (A @ v)) <= top * norm(w) * norm(v), by=[abs(w @ (A @ v)) <= norm(w) * norm(A @ v), norm(A @ v) <= top * norm(v), 0 <= norm(w)], of_any=[w @ (A @ v), top, norm(w), norm(v), norm(A @ v)]),
            ],
        ),
        Lemma(
            "singular-values/entries",
            abs(A) <= top,
            triggers=[on(top, A[i]), on(top, abs(A))],
            steps=[
                fix(i, j),
                use("singular-values/bilinear", w=(row := eye(m)[i]), v=(column := eye(n)[j])),
                have(row @ A @ column == A[i, j], by=[]),
                have(norm(row) ** 2 == 1, by=[]),
                have(norm(column) ** 2 == 1, by=[]),
                ARITHMETIC,
            ],
        ),
        Lemma(
            "singular-values/outer",
            sigma_max(both) == norm(w) * norm(v),
            steps=[
                use("singular-values", A=both),
                use("rank/outer"),
                norm(both) ** 2 == norm(w) ** 2 * norm(v) ** 2,
                have(sigma_max(both) == norm(w) * norm(v), ARITHMETIC, by=[norm(both) ** 2 == norm(w) ** 2 * norm(v) ** 2, rank(both) <= 1, sigma_max(both) <= norm(both), norm(both) ** 2 <= rank(both) * sigma_max(both) ** 2]),
            ],
        ),
        Lemma(
            "singular-values/negated",
            sigma_max(C - A) == sigma_max(A - C),
            triggers=[on(sigma_max(C - A), sigma_max(A - C))],
            pair=(A, C),
            steps=[use("singular-values/same-gram", C=C - A, A=A - C)],
        ),
        Lemma(
            "singular-values/identity",
            [sigma_max(eye(n)) == 1, sigma_min(eye(n)) == 1],
            triggers=[on(sigma_max(eye(n))), on(sigma_min(eye(n)))],
            steps=[use("spectrum/identity", S=eye(n).T @ eye(n))],
        ),
        Lemma(
            "singular-values/power",
            sigma_max(matrix_power(S, k)) <= sigma_max(S) ** k,
            steps=[
                have(
                    every := forall(0, k, lambda t: sigma_max(power(t)) <= sigma_max(S) ** t),
                    induct(j, rewrite(power(0) == eye(n)), use("singular-values/identity")),
                    rule("unroll", size="t′1"),
                ),
                at(every, k),
                rewrite(matrix_power(S, k) == power(k)),
            ],
        ),
    ]


def _weyl() -> list[Lemma]:
    gap, far = T - S, sigma_max(T - S)
    shifted = lambda by: 1 * S + by * eye(n)
    both = [symmetric(S), symmetric(T)]
    within = [values + lambda_min(gap) <= eigenvalues(T), eigenvalues(T) <= values + lambda_max(gap)]
    return [
        Lemma(
            "eigenvalues/norm",
            [-sigma_max(S) <= low, high <= sigma_max(S), low <= values, values <= high],
            given=[symmetric(S)],
            triggers=[on(sigma_max(S), x) for x in (low, high, values)],
            chains=False,
            steps=[use("eigenvalues/between")],
        ),
        Lemma(
            "weyl",
            within,
            given=both,
            triggers=[on(of(S), of(T), gap) for of in (lambda_max, lambda_min, eigenvalues)],
            steps=[
                step
                for by, small, large in [(lambda_min(gap), None, T), (lambda_max(gap), T, None)]
                for step in (
                    use("eigenvalues/affine", T=shifted(by), c=1, b=by),
                    use("psd/product", T=(T - shifted(by) if large is not None else shifted(by) - T), W=(gap - by * eye(n) if large is not None else by * eye(n) - gap), A=eye(n), c=1),
                    use("eigenvalues/monotone", S=shifted(by) if small is None else small, T=shifted(by) if large is None else large),
                )
            ],
        ),
        Lemma(
            "weyl/sum",
            [values + lambda_min(T) <= eigenvalues(S + T), eigenvalues(S + T) <= values + lambda_max(T)],
            given=both,
            triggers=[on(of(S + T), of(S)) for of in (lambda_max, lambda_min, eigenvalues)],
            steps=[use("weyl", T=S + T), eigenvalues(S + T - S) == eigenvalues(T)],
        ),
    ]


def _least() -> list[Lemma]:
    bottom, below = sigma_min(A), forall(z, c * norm(z) <= norm(A @ z))
    gram = A.T @ A
    q = Q @ eye(n)[0]
    return [
        by_name(
            "singular-values/least",
            c <= bottom,
            given=[n <= m, below],
            steps=[
                use("singular-values/least-gram"),
                use("spectral-theorem", S=gram),
                obtain(Q),
                use("frames/eigenvector", M=gram, d=eigenvalues(gram), k=0),
                at(below, q),
                norm(A @ q) ** 2 == q @ gram @ q,
                (image := norm(A @ q) ** 2 == bottom**2),
                have(c <= bottom, ARITHMETIC, by=[image, norm(q) ** 2 == 1, c * norm(q) <= norm(A @ q)]),
            ],
        ),
        Lemma(
            "singular-values/least-product",
            bottom * sigma_min(B) <= sigma_min(A @ B),
            given=[n <= m, p <= n],
            steps=[
                have(
                    forall(x := Vector("z", p), bottom * sigma_min(B) * norm(x) <= norm(A @ B @ x)),
                    fix(x),
                    use("singular-values/least-vector", v=B @ x),
                    use("singular-values/least-vector", A=B, v=x),
                    rewrite(A @ B @ x == A @ (B @ x)),
                ),
                use("singular-values/least", A=A @ B, c=bottom * sigma_min(B)),
            ],
        ),
        Lemma(
            "singular-values/least-sum",
            bottom - sigma_max(C) <= sigma_min(A + C),
            given=[n <= m],
            steps=[
                have(
                    forall(z, (bottom - sigma_max(C)) * norm(z) <= norm((A + C) @ z)),
                    fix(z),
                    use("singular-values/least-vector", v=z),
                    use("singular-values/vector", A=C, v=z),
                    use("triangle", u=A @ z, v=C @ z),
                    rewrite((A + C) @ z == A @ z + C @ z),
                    have((bottom - sigma_max(C)) * norm(z) <= norm(A @ z + C @ z), by=[bottom * norm(z) <= norm(A @ z), norm(C @ z) <= sigma_max(C) * norm(z), abs(norm(A @ z) - norm(C @ z)) <= norm(A @ z + C @ z)], of_any=[bottom, sigma_max(C), norm(z), norm(A @ z), norm(C @ z), norm(A @ z + C @ z)]),
                ),
                use("singular-values/least", A=A + C, c=bottom - sigma_max(C)),
            ],
        ),
        Lemma(
            "singular-values/invertible",
            invertible(S),
            given=[0 < sigma_min(S)],
            triggers=(),
            steps=[use("singular-values/least-gram", A=S), use("pd/least", S=S.T @ S), use("spectrum/pd", S=S.T @ S), det(S.T @ S) == det(S) * det(S)],
        ),
    ]


def _inverses() -> list[Lemma]:
    room, change = sigma_min(S) - sigma_max(T), inv(S) @ (T - S) @ inv(T)
    return [
        Lemma(
            "inverse/norm",
            [0 < sigma_min(S), sigma_max(inv(S)) * sigma_min(S) == 1],
            given=[invertible(S)],
            triggers=[on(sigma_max(inv(S)))],
        ),
        Lemma(
            "inverse/perturbed",
            invertible(S + T),
            given=[sigma_max(T) < sigma_min(S)],
            steps=[use("singular-values/least-sum", A=S, C=T), use("singular-values/invertible", S=S + T)],
        ),
        Lemma(
            "inverse/difference",
            sigma_max(inv(S) - inv(T)) <= sigma_max(inv(S)) * sigma_max(inv(T)) * sigma_max(S - T),
            given=[invertible(S), invertible(T)],
            triggers=[on(sigma_max(inv(S) - inv(T)))],
            steps=[
                use("singular-values/product", A=inv(S) @ (T - S), B=inv(T)),
                use("singular-values/product", A=inv(S), B=T - S),
                use("singular-values/negated", C=T, A=S),
                rewrite(inv(S) - inv(T) == change),
                have(sigma_max(change) <= sigma_max(inv(S)) * sigma_max(inv(T)) * sigma_max(S - T), by=[sigma_max(change) <= sigma_max(inv(S) @ (T - S)) * sigma_max(inv(T)), sigma_max(inv(S) @ (T - S)) <= sigma_max(inv(S)) * sigma_max(T - S), sigma_max(T - S) == sigma_max(S - T), 0 <= sigma_max(inv(T))], of_any=[sigma_max(x) for x in (change, inv(S), inv(T), S - T, T - S, inv(S) @ (T - S))]),
            ],
        ),
    ]


def _traces() -> list[Lemma]:
    W, s, unit = Matrix("W", m, n), Vector("s", n), eye(n)[i]
    pairs, nuclear = (A @ Q).T @ W, norm(C, "nuc")
    inner = trace(A.T @ C)
    weights = mask(s) / (s + 1 - mask(s))
    isometry = framed(W, weights, Q)

    def by_root(matrix: Expr) -> list[object]:
        return [use("singular-values/nuclear", A=matrix), norm(matrix, "nuc") == trace(sqrtm(matrix.T @ matrix))]

    return [
        by_name(
            "nuclear/frames",
            nuclear == total(s),
            given=[dual(Q, Q), 0 <= s, W.T @ W == diag(s * s), C == framed(W, ones(n), Q)],
            steps=[
                use("singular-values/nuclear", A=C),
                C.T @ C == framed(Q, s * s, Q),
                use("frames/root", S=C.T @ C, d=s * s),
                use("frames/trace", M=sqrtm(C.T @ C), d=sqrt(s * s), J=Q, K=Q),
                have(total(sqrt(s * s)) == total(s), by=[0 <= s]),
                ARITHMETIC,
            ],
        ),
        Lemma(
            "nuclear/duality",
            abs(inner) <= top * nuclear,
            triggers=[on(top, nuclear)],
            steps=[
                use("decomposition/singular", A=C),
                obtain(Q),
                obtain(W),
                obtain(s),
                use("nuclear/frames"),
                have(
                    each := abs(diag(pairs)) <= top * s,
                    fix(i),
                    have(unit @ unit == 1, by=[]),
                    have(unit @ diag(s * s) @ unit == s[i] ** 2, by=[]),
                    (one := norm(Q @ unit) ** 2 == 1),
                    (length := norm(W @ unit) ** 2 == s[i] ** 2),
                    have(unit @ pairs @ unit == pairs[i, i], by=[], of_any=[pairs]),
                    (entry := (W @ unit) @ A @ (Q @ unit) == pairs[i, i]),
                    use("singular-values/bilinear", w=W @ unit, v=Q @ unit),
                    only(one, length, entry, 0 <= s[i], abs((W @ unit) @ A @ (Q @ unit)) <= top * norm(W @ unit) * norm(Q @ unit)),
                    ARITHMETIC,
                ),
                have(abs(trace(pairs)) <= top * total(s), by=[each], of_any=[pairs, top]),
                rewrite(inner == trace(pairs), nuclear == total(s)),
            ],
        ),
        Lemma(
            "nuclear/triangle",
            norm(A + C, "nuc") <= norm(A, "nuc") + nuclear,
            steps=[
                use("decomposition/singular", A=A + C),
                obtain(Q),
                obtain(W),
                obtain(s),
                use("nuclear/frames", C=A + C),
                use("frames/unit"),
                have(0 < s + 1 - mask(s), by=[0 <= s]),
                use("frames/spectral-weighted", M=isometry, L=W, d=weights, K=Q, g=s, h=ones(n)),
                have(largest(abs(s * ones(n) * weights)) <= 1, by=[0 <= s]),
                have(trace(diag(weights) @ diag(s * s)) == total(s), rewrite(trace(diag(weights) @ diag(s * s)) == total(weights * s * s)), by=[0 <= s]),
                trace(isometry.T @ A) + trace(isometry.T @ C) == trace(diag(weights) @ diag(s * s)),
                use("nuclear/duality", A=isometry, C=A),
                use("nuclear/duality", A=isometry),
                ARITHMETIC,
            ],
        ),
        # The singular values of a square matrix are written otherwise than these lemmas have them.
        Lemma(
            "nuclear/duality-square",
            abs(trace(S.T @ T)) <= sigma_max(S) * norm(T, "nuc"),
            triggers=[on(sigma_max(S), norm(T, "nuc"))],
            steps=[use("nuclear/duality", A=S, C=T), *by_root(T), ARITHMETIC],
        ),
        Lemma(
            "nuclear/triangle-square",
            norm(S + T, "nuc") <= norm(S, "nuc") + norm(T, "nuc"),
            steps=[use("nuclear/triangle", A=S, C=T), *by_root(S), *by_root(T), *by_root(S + T), ARITHMETIC],
        ),
        Lemma(
            "trace/spectral",
            abs(trace(S @ T)) <= sigma_max(S) * trace(T),
            given=[psd(T)],
            triggers=[on(sigma_max(S), trace(T), psd(T))],
            steps=[
                use("nuclear/duality-square", S=S.T),
                use("singular-values/transpose", A=S),
                norm(T, "nuc") == trace(T),
                rewrite(trace(S @ T) == trace(S.T.T @ T), sigma_max(S) == sigma_max(S.T), trace(T) == norm(T, "nuc")),
            ],
        ),
    ]
