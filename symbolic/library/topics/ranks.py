"""Ranks, and what they say about inverses and sizes."""

from __future__ import annotations

from lemmata.language.vocabulary.arrays import diag, eye, ones, outer, total
from lemmata.language.vocabulary.folds import cases, entries
from lemmata.language.vocabulary.logic import iff, implies, invertible, pd
from lemmata.language.vocabulary.matrices import det, eigenvalues, inv, norm, rank
from lemmata.language.vocabulary.variables import Matrix, Size
from lemmata.symbolic.kernel.lemma import A, B, D, Lemma, S, by_name, c, m, n, on, p, v, w
from lemmata.symbolic.library.steps import fix, have, obtain, only, rule, use
from lemmata.symbolic.library.topics.frames import Q, d, dual, framed, i


def lemmas() -> list[Lemma]:
    r, product, gram = rank(A), A @ D, A.T @ A
    L, R, K, J = Matrix("L", m, n), Matrix("R", m, n), Matrix("K", p, n), Matrix("J", p, n)
    E, M = Matrix("E", p, Size("q")), Matrix("M", m, p)
    values, vanishes = eigenvalues(gram), entries(n, lambda j: cases((d[j] == 0, 1), otherwise=0))
    column = outer(w, ones(1))
    return [
        Lemma(
            "rank/identity",
            rank(eye(n)) == n,
            steps=[
                use("rank/diagonal", v=ones(n)),
                have(rank(eye(n)) == rank(diag(ones(n))), rule("cofactors")),
                have(norm(ones(n), 0) == n, by=[]),
            ],
        ),
        by_name(
            "rank/factors",
            rank(A @ B @ E) <= rank(B),
            steps=[use("rank/product"), use("rank/product", A=A @ B, B=E)],
        ),
        Lemma(
            "rank/right-inverse",
            [m <= n, r == m, rank(D) == m],
            given=[product == c * eye(m), c != 0],
            triggers=[on(product == x, values={c: k}) for x, k in [(eye(m), 1), (c * eye(m), c), (eye(m) / c, 1 / c)]],
            steps=[
                use("rank/factors", A=eye(m) / c, B=product, E=eye(m)),
                rank(eye(m) / c @ product @ eye(m)) == rank(eye(m)),
                use("rank/identity", n=m),
                use("rank/product", B=D),
                use("rank"),
                use("rank", A=D),
                have(m <= rank(product)),
                have(r == m),
                have(m <= n, rule("arithmetic")),
            ],
        ),
        by_name(
            "frames/rank",
            rank(M) == norm(d, 0),
            given=[M == framed(L, d, K), dual(L, R), dual(K, J)],
            steps=[
                use("rank/factors", A=L, B=diag(d), E=K.T),
                use("rank/factors", A=R.T, B=M, E=J),
                rank(M) == rank(framed(L, d, K)),
                rank(R.T @ M @ J) == rank(diag(d)),
                use("rank/diagonal", v=d),
            ],
        ),
        by_name(
            "rank/nonzero",
            0 < abs(d),
            given=[norm(d, 0) == n],
            steps=[
                have(total(vanishes) + norm(d, 0) == n, by=[]),
                use("monotone-sums", v=vanishes),
                have(vanishes <= 0, fix(i), rule("arithmetic")),
                only(vanishes <= 0),
            ],
        ),
        Lemma(
            "rank/definite",
            pd(gram),
            given=[r == n],
            triggers=[on(pd(gram), claim=True)],
            steps=[
                use("psd/gram"),
                use("psd/eigenvalues", S=gram),
                use("spectral-theorem", S=gram),
                obtain(Q),
                use("frames/rank", M=gram, d=values, L=Q, K=Q, R=Q, J=Q),
                use("rank"),
                use("rank/nonzero", d=values),
                have(0 < values, by=[0 <= values, 0 < abs(values)], of_any=[values]),
                use("frames/pd", M=gram, d=values, L=Q, R=Q),
            ],
        ),
        Lemma(
            "rank/square",
            iff(invertible(S), rank(S) == n),
            triggers=[on(rank(S), invertible(S))],
            steps=[
                have(implies(invertible(S), rank(S) == n), fix(), use("rank/right-inverse", A=S, D=inv(S), c=1)),
                have(
                    implies(rank(S) == n, invertible(S)),
                    fix(),
                    use("rank/definite", A=S),
                    use("spectrum/pd", S=S.T @ S),
                    det(S.T @ S) == det(S) * det(S),
                ),
            ],
        ),
        Lemma(
            "rank/invertible",
            [rank(S @ B) == rank(B)],
            given=[invertible(S)],
            steps=[use("rank/square"), use("rank/product", A=S), use("rank", A=B)],
        ),
        Lemma(
            "rank/invertible-right",
            [rank(A @ S) == r],
            given=[invertible(S)],
            steps=[use("rank/square"), use("rank/product", B=S)],
        ),
        Lemma(
            "rank/full",
            rank(S) == n,
            given=[invertible(S)],
            triggers=[on(rank(S) == n, claim=True)],
            steps=[use("rank/square")],
        ),
        Lemma(
            "rank/outer",
            rank(outer(w, v)) <= 1,
            steps=[
                have(outer(w, v) == column @ outer(ones(1), v), by=[]),
                rank(outer(w, v)) == rank(column @ outer(ones(1), v)),
                use("rank/product", A=column, B=outer(ones(1), v)),
                use("rank", A=column),
            ],
        ),
    ]
