"""Lemmas about the structure of matrices."""

from __future__ import annotations

import math

from lemmata.language.vocabulary.arrays import concat, diag, eye, ones, total, zeros
from lemmata.language.vocabulary.folds import Max
from lemmata.language.vocabulary.logic import forall, invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import det, inv, lambda_max, norm, pinv, rank, trace
from lemmata.language.vocabulary.variables import Matrix
from lemmata.symbolic.kernel.lemma import A, Lemma, S, T, m, n, on, p, v
from lemmata.symbolic.library.steps import ARITHMETIC, attained, fix, have, rewrite, use
from lemmata.symbolic.library.topics.frames import by_name, i


def lemmas() -> list[Lemma]:
    return [
        Lemma("inverse/symmetric", symmetric(inv(S)), given=[symmetric(S), invertible(S)]),
        Lemma("rank/gram", invertible(A.T @ A), given=[rank(A) == n], steps=[rank(A.T @ A) == n]),
        by_name("psd/trace", 0 <= trace(S), given=[psd(S)]),
        _dominant(),
        *_joined(),
        *_projections(),
        *_posterior(),
    ]


def _dominant() -> Lemma:
    """Gershgorin's bound on c I − S, for a c above the diagonal."""
    top, rows = Max(0, n - 1, lambda k: S[k, k]), forall(0, n - 1, lambda k: total(abs(S[k])) <= 2 * S[k, k])
    rest = top * eye(n) - S
    change = abs(top - S[i, i]) - abs(S[i, i])
    return by_name(
        "psd/dominant",
        psd(S),
        given=[symmetric(S), rows],
        steps=[
            have(above := forall(0, n - 1, lambda k: S[k, k] <= top), fix(i), by=[]),
            have(signs := forall(0, n - 1, lambda k: 0 <= S[k, k]), fix(i), 0 <= total(abs(S[i])), by=[rows]),
            have(
                norm(rest, math.inf) <= top,
                attained(i, norm(rest, math.inf)),
                S[i, i] <= top,
                0 <= S[i, i],
                total(abs(S[i])) <= 2 * S[i, i],
                have(
                    total(abs(rest[i])) == total(abs(S[i])) + change,
                    rewrite(abs(rest[i]) == abs(S[i]) + change * eye(n)[i]),
                    by=[],
                ),
                ARITHMETIC,
                by=[above, signs, rows],
                of_any=[top],
            ),
            use("gershgorin/largest", S=rest, c=top),
            have(psd(S), by=[symmetric(S), lambda_max(rest) <= top], of_any=[top]),
        ],
    )


def _joined() -> list[Lemma]:
    R, E = Matrix("R", m, p), Matrix("E", p, n)
    first, second = concat(eye(n), zeros(n, p), axis=1), concat(zeros(p, n), eye(p), axis=1)
    upper, lower = concat(eye(m), zeros(p, m)), concat(zeros(m, p), eye(p))
    return [
        Lemma(
            name,
            rank(whole) <= rank(A) + rank(other),
            steps=[
                *(use("rank/product", A=left, B=right) for left, right in pairs),
                use("rank/sum", A=pairs[0][0] @ pairs[0][1], C=pairs[1][0] @ pairs[1][1]),
                rank(whole) == rank(pairs[0][0] @ pairs[0][1] + pairs[1][0] @ pairs[1][1]),
                ARITHMETIC,
            ],
        )
        for name, whole, other, pairs in [
            ("rank/beside", concat(A, R, axis=1), R, [(A, first), (R, second)]),
            ("rank/below", concat(A, E), E, [(upper, A), (lower, E)]),
        ]
    ]


def _projections() -> list[Lemma]:
    left, right, rest = A @ pinv(A), pinv(A) @ A, eye(n) - S
    return [
        Lemma(
            "rank/idempotent",
            rank(S) + rank(rest) == n,
            given=[S @ S == S],
            triggers=[on(rank(rest))],
            steps=[
                use("rank/product", A=S, B=rest),
                use("rank/sum", A=S, C=rest),
                use("rank/identity"),
                rank(S + rest) == rank(eye(n)),
                use("rank/diagonal", v=0 * ones(n)),
                have(norm(0 * ones(n), 0) == 0, by=[]),
                have(rank(S @ rest) == rank(diag(0 * ones(n))), rewrite(S @ rest == diag(0 * ones(n)))),
                ARITHMETIC,
            ],
        ),
        Lemma(
            "pinv/rank",
            [trace(left) == rank(A), trace(right) == rank(A)],
            triggers=[on(pinv(A), rank(A))],
            steps=[
                trace(left) == rank(left),
                use("rank/product", B=pinv(A)),
                use("rank/product", A=left, B=A),
                rank(left @ A) == rank(A),
                trace(right) == trace(left),
                ARITHMETIC,
            ],
        ),
        Lemma(
            "pinv/least-norm",
            norm(pinv(A) @ (A @ v)) <= norm(v),
            steps=[
                have(norm(right @ v) <= norm(v), by=[symmetric(right), right @ right == right], of_any=[right]),
                norm(pinv(A) @ (A @ v)) == norm(right @ v),
                ARITHMETIC,
            ],
        ),
    ]


def _posterior() -> list[Lemma]:
    """The covariance of a Gaussian with covariance S, once A times it is seen with noise of covariance R."""
    R, G = Matrix("R", m, m), Matrix("G", m, m)
    given = [pd(R), G == A @ S @ A.T + R, T == S - S @ A.T @ inv(G) @ A @ S]
    gain = S @ A.T @ inv(G)
    kept, inner = eye(n) - gain @ A, eye(m) + A @ S @ inv(S) @ -gain
    seen = [
        use("psd/product", T=A @ S @ A.T, W=S, A=A.T, c=1),
        use("pd/sum", S=R, T=A @ S @ A.T),
        use("pd/scaled", T=G, S=R + A @ S @ A.T, c=1),
        use("spectrum/pd", S=G),
        use("spectrum/pd", S=R),
    ]
    return [
        by_name(
            "psd/posterior",
            psd(T),
            given=[psd(S), *given],
            steps=[
                *seen,
                use("psd/product", T=kept @ S @ kept.T, W=S, A=kept.T, c=1),
                use("psd/product", T=gain @ R @ gain.T, W=R, A=gain.T, c=1),
                use("psd/sum", S=kept @ S @ kept.T, T=gain @ R @ gain.T),
                use("psd/scaled", S=kept @ S @ kept.T + gain @ R @ gain.T, c=1),
            ],
        ),
        by_name(
            "det/posterior",
            det(T) == det(S) * det(R) / det(G),
            given=[pd(S), *given],
            steps=[
                use("spectrum/pd"),
                *seen,
                use("det/update", D=-gain, A=A @ S),
                have(det(inner) == det(R @ inv(G)), rewrite(inner == R @ inv(G))),
                det(R @ inv(G)) * det(G) == det(R),
                ARITHMETIC,
            ],
        ),
        by_name(
            "pd/posterior",
            pd(T),
            given=[pd(S), *given],
            steps=[
                use("spectrum/pd"),
                *seen,
                use("psd/posterior"),
                use("det/posterior"),
                have(0 < det(T), ARITHMETIC),
                use("pd/invertible", S=T),
            ],
        ),
    ]
