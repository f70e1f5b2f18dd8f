"""Lemmas about the structure of matrices."""

from __future__ import annotations

import math

from lemmata.language.vocabulary.arrays import concat, diag, eye, ones, outer, total, zeros
from lemmata.language.vocabulary.folds import Max
from lemmata.language.vocabulary.logic import forall, invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import det, inv, lambda_max, lambda_min, norm, pinv, rank, sigma_max, trace
from lemmata.language.vocabulary.variables import Matrix
from lemmata.symbolic.kernel.lemma import A, C, Lemma, S, T, by_name, c, m, n, on, p, u, v, w, z
from lemmata.symbolic.library.steps import ARITHMETIC, at, attained, case, fix, have, rewrite, rule, use
from lemmata.symbolic.library.topics.frames import i


def lemmas() -> list[Lemma]:
    return [
        Lemma("inverse/symmetric", symmetric(inv(S)), given=[symmetric(S), invertible(S)]),
        Lemma("rank/gram", invertible(A.T @ A), given=[rank(A) == n], steps=[rank(A.T @ A) == n]),
        by_name("psd/trace", 0 <= trace(S), given=[psd(S)]),
        _dominant(),
        *_graphs(),
        *_joined(),
        *_deficient(),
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


def _graphs() -> list[Lemma]:
    """Laplacians, normalised adjacency matrices, and the covariance of a one-hot vector."""
    degrees, x = S @ ones(n), u * z
    sides = [diag(degrees) - S, diag(degrees) + S]
    jacobian = diag(v) - outer(v, v)
    return [
        Lemma(
            "laplacian/least",
            lambda_min(diag(v) - S) <= 0,
            given=[symmetric(S), S @ ones(n) == v],
            chains=False,
            triggers=[on(lambda_min(diag(v) - S))],
            steps=[use("rayleigh", S=diag(v) - S, v=ones(n)), ones(n) @ (diag(v) - S) @ ones(n) == 0],
        ),
        by_name("laplacian", [*map(psd, sides)], given=[symmetric(S), 0 <= S]),
        Lemma(
            "laplacian/largest",
            lambda_max(sides[0]) <= 2 * c,
            given=[symmetric(S), 0 <= S, degrees <= c],
            chains=False,
            steps=[
                use("laplacian"),
                have(
                    forall(z, z @ sides[0] @ z <= 2 * c * norm(z) ** 2),
                    fix(z),
                    use("psd/form", S=sides[1], v=z),
                    have(z @ diag(degrees) @ z <= c * norm(z) ** 2, by=[degrees <= c], of_any=[degrees]),
                    have(z @ sides[0] @ z + z @ sides[1] @ z == 2 * (z @ diag(degrees) @ z), by=[]),
                    ARITHMETIC,
                ),
                use("rayleigh/largest", S=sides[0], c=2 * c),
            ],
            triggers=[
                on(lambda_max(sides[0]) <= 2 * c),
                on(lambda_max(sides[0]), values={c: Max(0, n - 1, lambda k: degrees[k])}),
            ],
        ),
        Lemma(
            "psd/bounded-diagonal",
            [lambda_max(S) <= n * c, sigma_max(S) <= n * c],
            given=[psd(S), forall(0, n - 1, lambda k: S[k, k] <= c)],
            triggers=[on(psd(S), of(S)) for of in (lambda_max, sigma_max)]
            + [on(psd(S), of(S), diag(S) == c) for of in (lambda_max, sigma_max)],
            chains=False,
            steps=[use("spectrum/psd"), trace(S) <= n * c, ARITHMETIC],
        ),
        by_name(
            "laplacian/normalised",
            [symmetric(T), -1 <= lambda_min(T), lambda_max(T) <= 1],
            given=[symmetric(S), 0 <= S, u * u * degrees <= 1, T == diag(u) @ S @ diag(u)],
            steps=[
                symmetric(T),
                use("laplacian"),
                have(
                    both := forall(z, abs(z @ T @ z) <= norm(z) ** 2),
                    fix(z),
                    *(use("psd/form", S=side, v=x) for side in sides),
                    have(x == diag(u) @ z, by=[]),
                    z @ T @ z == x @ S @ x,
                    have(x @ diag(degrees) @ x <= norm(z) ** 2, by=[u * u * degrees <= 1], of_any=[degrees]),
                    *(
                        have(x @ side @ x == x @ diag(degrees) @ x + k * (x @ S @ x), by=[])
                        for side, k in zip(sides, (-1, 1), strict=True)
                    ),
                    ARITHMETIC,
                ),
                have(forall(z, z @ T @ z <= 1 * norm(z) ** 2), fix(z), at(both, z), ARITHMETIC),
                have(forall(z, -1 * norm(z) ** 2 <= z @ T @ z), fix(z), at(both, z), ARITHMETIC),
                use("rayleigh/largest", S=T, c=1),
                use("rayleigh/least", S=T, c=-1),
            ],
        ),
        by_name(
            "simplex/covariance",
            [symmetric(T), 0 <= lambda_min(T), 2 * lambda_max(T) <= 1],
            given=[0 <= v, total(v) == 1, T == jacobian],
            steps=[
                symmetric(T),
                use("monotone-sums"),
                have(v <= 1, by=[v <= total(v), total(v) == 1]),
                have(
                    rows := forall(0, n - 1, lambda k: total(abs(jacobian[k])) == 2 * v[k] * (1 - v[k])),
                    fix(i),
                    rewrite(abs(jacobian[i]) == v[i] * v + (v[i] - 2 * v[i] ** 2) * eye(n)[i]),
                    by=[0 <= v, v <= 1, total(v) == 1],
                ),
                have(
                    forall(0, n - 1, lambda k: total(abs(jacobian[k])) <= 2 * jacobian[k, k]),
                    fix(i),
                    at(rows, i),
                    ARITHMETIC,
                ),
                use("psd/dominant", S=jacobian),
                use("psd/scaled", S=jacobian, c=1),
                use("psd/eigenvalues", S=T),
                have(
                    2 * norm(jacobian, math.inf) <= 1,
                    attained(i, norm(jacobian, math.inf)),
                    at(rows, i),
                    ARITHMETIC,
                    by=[rows],
                ),
                use("gershgorin", S=jacobian),
                have(lambda_max(T) == lambda_max(jacobian), rewrite(T == jacobian)),
                have(2 * lambda_max(T) <= 1, ARITHMETIC),
            ],
        ),
    ]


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


def _deficient() -> list[Lemma]:
    """Ranks that cannot be full."""
    gram, centring, centred = A.T @ A, eye(n) - T, A - outer(ones(m), v)
    return [
        by_name(
            "rank/multiple",
            rank(C) <= rank(A),
            given=[C == c * A],
            steps=[use("rank/product", B=c * eye(n)), rank(C) == rank(A @ (c * eye(n)))],
        ),
        Lemma("rank/scaled", rank(c * A) <= rank(A), steps=[use("rank/multiple", C=c * A)]),
        Lemma(
            "rank/divided",
            rank(A / c) == rank(A),
            given=[c != 0],
            steps=[use("rank/multiple", C=A / c, c=1 / c), use("rank/multiple", C=A, A=A / c)],
        ),
        Lemma(
            "rank/difference",
            rank(A - C) <= rank(A) + rank(C),
            triggers=[on(rank(A - C)), on(norm(A - C), rank(A), rank(C))],
            steps=[
                use("rank/sum", C=-C),
                use("rank/multiple", C=-C, A=C, c=-1),
                rank(A - C) == rank(A + -C),
                ARITHMETIC,
            ],
        ),
        by_name(
            "rank/dependent",
            rank(A) <= m - 1,
            given=[w @ A == 0, 0 < norm(w) ** 2],
            steps=[
                use("rank"),
                case(rank(A) <= m - 1),
                have(rank(A.T) == m, rule("arithmetic")),
                use("rank/definite", A=A.T),
                use("pd/form", S=A.T.T @ A.T, v=w),
                w @ (A.T.T @ A.T) @ w == 0,
                ARITHMETIC,
            ],
        ),
        Lemma(
            "rank/centred",
            rank(centred) <= m - 1,
            given=[ones(m) @ centred == 0],
            steps=[use("rank/dependent", A=centred, w=ones(m))],
        ),
        Lemma(
            "rank/projection",
            rank(centring) == n - trace(T),
            given=[T @ T == T, symmetric(T)],
            steps=[
                centring @ centring == centring,
                have(
                    rank(centring) == trace(centring),
                    by=[symmetric(centring), centring @ centring == centring],
                    of_any=[centring],
                ),
            ],
        ),
        Lemma(
            "rank/isometry",
            rank(A @ A.T) == n,
            given=[gram == eye(n)],
            steps=[use("rank/right-inverse", A=A.T, D=A, c=1), use("rank")],
        ),
        Lemma(
            "rank/wide",
            [det(gram) == 0, lambda_min(gram) == 0],
            given=[m < n],
            triggers=[on(det(gram)), on(lambda_min(gram))],
            chains=False,
            steps=[
                use("rank"),
                use("rank/square", S=gram),
                have(det(gram) == 0, rule("arithmetic")),
                use("psd/gram"),
                use("psd/eigenvalues", S=gram),
                case(lambda_min(gram) <= 0, ARITHMETIC),
                use("pd/least", S=gram),
                use("spectrum/pd", S=gram),
                ARITHMETIC,
            ],
        ),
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
