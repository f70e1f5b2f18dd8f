"""The spectral and nuclear norms: what leaves them unchanged, and how they bound forms, entries, powers and traces."""

from __future__ import annotations

import math

from lemmata.language.core.expr import Expr, Like, Prop, expr
from lemmata.language.vocabulary.arrays import diag, eye, ones, outer, total
from lemmata.language.vocabulary.entrywise import mask, relu, sqrt
from lemmata.language.vocabulary.folds import Product, entries
from lemmata.language.vocabulary.logic import exists, forall, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    eigenvalues,
    lambda_max,
    lambda_min,
    matrix_power,
    norm,
    rank,
    sigma_max,
    sigma_min,
    singular_values,
    sqrtm,
    trace,
)
from lemmata.language.vocabulary.variables import Matrix, Vector
from lemmata.symbolic.kernel.lemma import A, B, C, D, Lemma, S, T, by_name, c, m, n, on, p, v, w
from lemmata.symbolic.library.steps import (
    ARITHMETIC,
    Command,
    at,
    fix,
    have,
    induct,
    obtain,
    only,
    rewrite,
    rule,
    use,
    witness,
)
from lemmata.symbolic.library.topics.frames import Q, dual, framed, i, j, k
from lemmata.symbolic.library.topics.norms import a, linear_bounds, product_bound, transposed_bound
from lemmata.symbolic.library.topics.spectra import DIAGONALISE, high, largest, low, values

top = sigma_max(A)
# The partial isometry of a singular value decomposition, and the steps that bound its norm and give its trace.
W, s = Matrix("W", m, n), Vector("s", n)
weights = mask(s) / (s + 1 - mask(s))
isometry = framed(W, weights, Q)
OF_THE_ISOMETRY = [
    use("frames/unit"),
    have(0 < s + 1 - mask(s), by=[0 <= s]),
    use("frames/spectral-weighted", M=isometry, L=W, d=weights, K=Q, g=s, h=ones(n)),
    have(largest(abs(s * ones(n) * weights)) <= 1, by=[0 <= s]),
    have(
        trace(diag(weights) @ diag(s * s)) == total(s),
        rewrite(trace(diag(weights) @ diag(s * s)) == total(weights * s * s)),
        by=[0 <= s],
    ),
]


def lemmas() -> list[Lemma]:
    return [*_invariance(), *_bounds(), *_traces(), *_nuclear()]


def _invariance() -> list[Lemma]:
    same = eigenvalues(C.T @ C) == eigenvalues(A.T @ A)
    R = Matrix("R", n, n)
    return [
        by_name(
            "eigenvalues/rotated",
            [eigenvalues(T) == values, lambda_max(T) == high, lambda_min(T) == low],
            given=[dual(R, R), symmetric(S), T == R @ S @ R.T],
            steps=[
                *DIAGONALISE,
                use("eigenvalues/ascending"),
                use("eigenvalues/unique", S=T, Q=R @ Q, d=values),
                only(eigenvalues(T) == values),
            ],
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
            triggers=[on(lambda_max(A.T @ A), other) for other in (top, lambda_max(A @ A.T))]
            + [on(lambda_max(A @ A.T), top)],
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
                have(
                    abs(w @ (A @ v)) <= top * norm(w) * norm(v),
                    by=[abs(w @ (A @ v)) <= norm(w) * norm(A @ v), norm(A @ v) <= top * norm(v), 0 <= norm(w)],
                    of_any=[w @ (A @ v), top, norm(w), norm(v), norm(A @ v)],
                ),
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
                have(
                    sigma_max(both) == norm(w) * norm(v),
                    ARITHMETIC,
                    by=[
                        norm(both) ** 2 == norm(w) ** 2 * norm(v) ** 2,
                        rank(both) <= 1,
                        sigma_max(both) <= norm(both),
                        norm(both) ** 2 <= rank(both) * sigma_max(both) ** 2,
                    ],
                ),
            ],
        ),
        Lemma(
            "singular-values/negated",
            sigma_max(C - A) == sigma_max(A - C),
            triggers=[on(sigma_max(C - A), sigma_max(A - C))],
            pair=(A, C),
            steps=[use("singular-values/same-gram", C=C - A, A=A - C)],
        ),
        Lemma("singular-values/negative", sigma_max(-A) == top, steps=[use("singular-values/same-gram", C=-A)]),
        Lemma(
            "triangle/spectral-difference",
            [
                sigma_max(A - C) <= top + sigma_max(C),
                top - sigma_max(C) <= sigma_max(A - C),
                sigma_max(C) - top <= sigma_max(A - C),
            ],
            late=True,
            steps=[
                use("triangle/spectral", C=-C),
                use("singular-values/negative", A=C),
                use("singular-values/same-gram", A=A + -C, C=A - C),
                use("triangle/spectral", A=A - C),
                use("singular-values/same-gram", C=A - C + C),
                use("triangle/spectral", A=C - A, C=A),
                use("singular-values/same-gram", A=C, C=C - A + A),
                use("singular-values/negated"),
            ],
        ),
        Lemma(
            "singular-values/frobenius",
            total(singular_values(A) ** 2) == norm(A) ** 2,
            triggers=[on(singular_values(A), norm(A)), on(singular_values(A), trace(A.T @ A))],
            chains=False,
            steps=[
                use("singular-values/squares"),
                use("psd/gram"),
                use("psd/eigenvalues", S=A.T @ A),
                total(own := eigenvalues(A.T @ A)) == trace(A.T @ A),
                have(
                    total(entries(n, lambda t: sqrt(relu(own[t])) * sqrt(relu(own[t])))) == total(own),
                    by=[0 <= own],
                    of_any=[own],
                ),
            ],
        ),
        Lemma(
            "singular-values/rows",
            top**2 <= norm(A, 1) * norm(A, math.inf),
            triggers=[on(top, norm(A, 1), norm(A, math.inf))],
            steps=[
                use("singular-values/gram"),
                use("gershgorin", S=A.T @ A),
                have(norm(A.T @ A, math.inf) <= norm(A, 1) * norm(A, math.inf), by=[]),
                ARITHMETIC,
            ],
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


def _traces() -> list[Lemma]:
    unit = eye(n)[i]
    pairs, nuclear = (A @ Q).T @ W, norm(C, "nuc")
    inner = trace(A.T @ C)

    def by_root(matrix: Expr) -> list[Prop | Command]:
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
                    only(
                        one,
                        length,
                        entry,
                        0 <= s[i],
                        abs((W @ unit) @ A @ (Q @ unit)) <= top * norm(W @ unit) * norm(Q @ unit),
                    ),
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
                *OF_THE_ISOMETRY,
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


def rooted(matrix: Expr) -> Expr:
    """The nuclear norm, in a spelling that is the same for square matrices and others."""
    return trace(sqrtm(matrix.T @ matrix))


def _nuclear() -> list[Lemma]:
    """The nuclear norm is an inner product with a contraction, and the rest follows from that."""
    square, roots, between = Matrix("A", n, n), sqrtm(T) @ sqrtm(S), sqrtm(sqrtm(S) @ T @ sqrtm(S))
    Z, Y = Matrix("Z", m, n), Matrix("Y", m, p)

    def attained(matrix: Expr, name: Expr) -> list[Command]:
        return [use("nuclear/attained", C=matrix), obtain(name)]

    def paired(
        name: str, small: Expr, large: Expr, dual: Expr, by: Expr, other: Expr, most: Expr, *steps: Prop | Command
    ) -> Lemma:
        """`small` is the inner product of `by` with `other`, and ‖by‖ is at most `most` times ‖dual‖."""
        inner, sizes = trace(by.T @ other), [sigma_max(by), sigma_max(dual), most, rooted(other)]
        known = [rooted(small) == inner, abs(inner) <= sizes[0] * sizes[3], sizes[0] <= most * sizes[1], sizes[1] <= 1]
        then = rooted(small) <= large
        ending = have(
            then,
            ARITHMETIC,
            by=[*known, 0 <= most, 0 <= sizes[3]],
            of_any=[rooted(small), inner, *(x for x in sizes if not x.node.static)],
        )
        return by_name(name, then, steps=[*attained(small, dual), use("nuclear/inner", A=by, C=other), *steps, ending])

    return [
        by_name("nuclear/square", norm(S, "nuc") == rooted(S), steps=[use("singular-values/nuclear", A=S)]),
        by_name(
            "nuclear/inner",
            [abs(trace(A.T @ C)) <= top * rooted(C), 0 <= rooted(C)],
            steps=[use("nuclear/duality"), use("singular-values/nuclear", A=C)],
        ),
        by_name(
            "nuclear/attained",
            exists(Z, (sigma_max(Z) <= 1) & (rooted(C) == trace(Z.T @ C))),
            steps=[
                use("decomposition/singular", A=C),
                obtain(Q),
                obtain(W),
                obtain(s),
                use("nuclear/frames"),
                use("singular-values/nuclear", A=C),
                *OF_THE_ISOMETRY,
                trace(isometry.T @ C) == trace(diag(weights) @ diag(s * s)),
                have(sigma_max(isometry) <= 1, ARITHMETIC),
                have(rooted(C) == trace(isometry.T @ C), ARITHMETIC),
                witness(isometry),
            ],
        ),
        paired("nuclear/transpose", A.T, rooted(A), D, D.T, A, expr(1)),
        paired("nuclear/left", A @ B, top * rooted(B), Y, A.T @ Y, B, top),
        paired("nuclear/right", A @ B, rooted(A) * sigma_max(B), Y, Y @ B.T, A, sigma_max(B)),
        by_name(
            "nuclear/factors",
            rooted(A @ B) <= norm(A) * norm(B),
            steps=[
                *attained(A @ B, Y),
                (inner := rooted(A @ B) == trace((A.T @ Y).T @ B)),
                have(below := trace((A.T @ Y).T @ B) <= norm(A.T @ Y) * norm(B), by=[], of_any=[A.T @ Y]),
                (shrunk := norm(A.T @ Y) <= norm(A)),
                have(
                    rooted(A @ B) <= norm(A) * norm(B),
                    by=[inner, below, shrunk, 0 <= norm(B)],
                    of_any=[rooted(A @ B), trace((A.T @ Y).T @ B), norm(A.T @ Y), norm(A), norm(B)],
                ),
            ],
        ),
        Lemma(
            "nuclear/trace",
            abs(trace(S)) <= norm(S, "nuc"),
            triggers=[on(trace(S), norm(S, "nuc"))],
            steps=[
                use("nuclear/duality-square", S=eye(n), T=S),
                use("singular-values/identity"),
                trace(eye(n).T @ S) == trace(S),
                ARITHMETIC,
            ],
        ),
        by_name(
            "bound/trace",
            abs(c) <= a,
            given=[rooted(square) <= a, c == trace(square)],
            steps=[use("nuclear/trace", S=square), use("nuclear/square", S=square), ARITHMETIC],
        ),
        by_name(
            "bound/spectral-power",
            sigma_max(matrix_power(square, k)) <= a**k,
            given=[sigma_max(square) <= a],
            steps=[
                use("singular-values/power", S=square),
                have(
                    sigma_max(square) ** k <= a**k,
                    by=[0 <= sigma_max(square), sigma_max(square) <= a],
                    of_any=[sigma_max(square)],
                ),
                ARITHMETIC,
            ],
        ),
        Lemma(
            "nuclear/fidelity",
            [trace(roots) <= trace(between), norm(sqrtm(S) - sqrtm(T)) ** 2 == trace(S) + trace(T) - 2 * trace(roots)],
            given=[psd(S), psd(T)],
            triggers=[on(between)],
            chains=False,
            steps=[
                use("nuclear/trace", S=roots),
                use("nuclear/square", S=roots),
                have(rooted(roots) == trace(between), rewrite(roots.T @ roots == sqrtm(S) @ T @ sqrtm(S))),
                have(trace(roots) <= trace(between), ARITHMETIC),
            ],
        ),
        *linear_bounds(
            "nuclear",
            rooted,
            A,
            C,
            Matrix("X", m, n),
            use("nuclear/triangle"),
            *(use("singular-values/nuclear", A=x) for x in (A, C, A + C)),
        ),
        product_bound("nuclear-spectral-nuclear", rooted, sigma_max, rooted, A, B, use("nuclear/left")),
        product_bound("nuclear-nuclear-spectral", rooted, rooted, sigma_max, A, B, use("nuclear/right")),
        product_bound("nuclear-frobenius-frobenius", rooted, norm, norm, A, B, use("nuclear/factors")),
        transposed_bound("nuclear", rooted, use("nuclear/transpose")),
    ]
