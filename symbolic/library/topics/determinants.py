"""Determinants of blocks, of updates of low rank, and of definite matrices."""

from __future__ import annotations

from lemmata.language.core.expr import Expr
from lemmata.language.vocabulary.arrays import block, diag, eye, ones, outer, total, zeros
from lemmata.language.vocabulary.entrywise import log, sqrt
from lemmata.language.vocabulary.folds import Sum
from lemmata.language.vocabulary.logic import forall, invertible, pd, psd
from lemmata.language.vocabulary.matrices import det, inv, logdet, matrix_power, trace
from lemmata.symbolic.kernel.lemma import A, B, D, Lemma, S, T, by_name, c, m, n, on, p, u, v
from lemmata.symbolic.library.steps import ARITHMETIC, Command, case, have, only, rewrite, rule, use
from lemmata.symbolic.library.topics.definite import BLOCKS, PARTS, WHOLE, E, U
from lemmata.symbolic.library.topics.frames import along_diagonal, k, product


def lemmas() -> list[Lemma]:
    return [*_triangular(), *_blocks(), *_updates(), *_definite()]


def _triangular() -> list[Lemma]:
    lower = forall(0, n - 1, lambda i: forall(0, i - 1, lambda j: S[j, i] == 0))
    return [
        Lemma("det/identity", det(eye(n)) == 1, triggers=[on(det(eye(n)))], steps=[rule("cofactors")]),
        by_name("det/product", det(S @ T) == det(S) * det(T)),
        by_name(
            "det/triangular-lower",
            det(S) == along_diagonal(S),
            given=[lower],
            steps=[
                use("det/triangular", S=S.T),
                det(S.T) == det(S),
                have(along_diagonal(S.T) == along_diagonal(S), rule("normalise")),
            ],
        ),
        by_name(
            "det/scaled",
            det(c * S) == c**n * det(S),
            steps=[
                use("det/diagonal", d=c * ones(n)),
                have(product(c * ones(n)) == c**n, rule("normalise")),
                det(c * S) == det(diag(c * ones(n)) @ S),
                use("det/product", S=diag(c * ones(n)), T=S),
                ARITHMETIC,
            ],
        ),
        by_name("power/nonzero", c**k != 0, given=[c != 0], steps=[0 < abs(c) ** k, abs(c**k) == abs(c) ** k]),
        by_name("det/power", det(matrix_power(S, k)) == det(S) ** k),
    ]


def _blocks() -> list[Lemma]:
    lower, upper = block([[S, zeros(n, p)], [E, U]]), block([[S.T, E.T], [zeros(p, n), U.T]])
    complement, other = U - E @ inv(S) @ B, S - B @ inv(U) @ E
    clear, cleared = block([[eye(n), zeros(n, p)], [E @ inv(S), eye(p)]]), block([[S, B], [zeros(p, n), complement]])
    clear_up, cleared_up = block([[eye(n), B @ inv(U)], [zeros(p, n), eye(p)]]), block([[other, zeros(n, p)], [E, U]])
    twins, shear = block([[S, T], [T, S]]), block([[eye(n), zeros(n, n)], [eye(n), eye(n)]])
    split = block([[S + T, T], [zeros(n, n), S - T]])

    def factored(unit: Expr, rest: Expr) -> list[Command]:
        """The blocks are a product, whose first factor has identities on its diagonal."""
        identities = [use("det/identity"), use("det/identity", n=p)]
        return [use("det/product", S=unit, T=rest), rewrite(BLOCKS == unit @ rest), *identities, ARITHMETIC]

    return [
        by_name(
            "det/blocks-lower",
            det(lower) == det(S) * det(U),
            steps=[use("det/blocks", S=S.T, B=E.T, U=U.T), det(lower) == det(upper)],
        ),
        by_name(
            "det/schur",
            det(BLOCKS) == det(S) * det(complement),
            given=[invertible(S)],
            steps=[
                use("det/blocks-lower", S=eye(n), E=E @ inv(S), U=eye(p)),
                use("det/blocks", U=complement),
                *factored(clear, cleared),
            ],
        ),
        by_name(
            "det/schur-lower",
            det(BLOCKS) == det(U) * det(other),
            given=[invertible(U)],
            steps=[
                use("det/blocks", S=eye(n), B=B @ inv(U), U=eye(p)),
                use("det/blocks-lower", S=other),
                *factored(clear_up, cleared_up),
            ],
        ),
        by_name(
            "det/twins",
            det(twins) == det(S + T) * det(S - T),
            steps=[
                twins @ shear == shear @ split,
                use("inverse", S=shear, T=block([[eye(n), zeros(n, n)], [-eye(n), eye(n)]])),
                det(split) == det(S + T) * det(S - T),
                use("det/product", S=twins, T=shear),
                use("det/product", S=shear, T=split),
                have(det(twins @ shear) == det(shear @ split), rewrite(twins @ shear == shear @ split)),
                ARITHMETIC,
            ],
        ),
        by_name(
            "pd/by-complement",
            pd(WHOLE),
            given=[PARTS, pd(S), E == B.T, pd(complement)],
            steps=[
                use("spectrum/pd"),
                use("spectrum/pd", S=complement),
                use("psd/by-complement"),
                use("det/schur"),
                det(WHOLE) == det(BLOCKS),
                use("pd/invertible", S=WHOLE),
            ],
        ),
        by_name(
            "pd/by-complement-lower",
            pd(WHOLE),
            given=[PARTS, pd(U), E == B.T, pd(other)],
            steps=[
                use("spectrum/pd", S=U),
                use("spectrum/pd", S=other),
                use("psd/by-complement-lower"),
                use("det/schur-lower"),
                det(WHOLE) == det(BLOCKS),
                use("pd/invertible", S=WHOLE),
            ],
        ),
    ]


def _updates() -> list[Lemma]:
    corners = {"S": S, "B": D, "E": -A, "U": eye(m)}
    inner = eye(m) + A @ inv(S) @ D
    column, row = outer(u, ones(1)), outer(ones(1), v)
    return [
        by_name(
            "det/update",
            det(T) == det(S) * det(inner),
            given=[invertible(S), T == S + D @ A],
            steps=[
                use("det/schur", **corners),
                use("det/schur-lower", **corners),
                use("det/identity", n=m),
                det(eye(m) - -A @ inv(S) @ D) == det(inner),
                det(S - D @ inv(eye(m)) @ -A) == det(T),
                ARITHMETIC,
            ],
        ),
        by_name(
            "det/rank-one",
            det(T) == det(S) * (1 + v @ inv(S) @ u),
            given=[invertible(S), T == S + outer(u, v)],
            steps=[use("det/update", D=column, A=row)],
        ),
    ]


def _definite() -> list[Lemma]:
    scale = diag(weights := 1 / sqrt(diag(S)))
    unit = scale @ S @ scale
    return [
        Lemma(
            "det/monotone",
            det(S) <= det(T),
            given=[psd(S), psd(T - S)],
            triggers=[on(det(S), det(T), psd(T - S))],
            steps=[
                case(invertible(S), use("pd/invertible")),
                use("psd/sum", T=T - S),
                use("spectrum/psd", S=S + (T - S)),
                det(S + (T - S)) == det(T),
            ],
        ),
        Lemma(
            "det/reduced",
            det(S - T) <= det(S),
            given=[psd(T), psd(S - T)],
            triggers=[on(det(S - T), det(S))],
            steps=[use("psd/scaled", S=T, T=S - (S - T), c=1), use("det/monotone", S=S - T, T=S)],
        ),
        Lemma(
            "det/increased",
            [0 < det(S), det(S) <= det(S + T), logdet(S) <= logdet(S + T)],
            given=[pd(S), psd(T)],
            triggers=[on(det(S), det(S + T))],
            chains=False,
        ),
        Lemma(
            "det/superadditive",
            det(S) + det(T) <= det(S + T),
            given=[psd(S), psd(T)],
            triggers=[on(det(S + T), psd(S), psd(T))],
            steps=[
                case(invertible(S), use("pd/invertible")),
                use("pd/identity"),
                use("psd/product", T=S + T - T, W=S, A=eye(n), c=1),
                use("det/monotone", S=T, T=S + T),
            ],
        ),
        Lemma(
            "det/hadamard",
            det(S) <= along_diagonal(S),
            given=[psd(S)],
            triggers=[on(det(S), along_diagonal(S))],
            steps=[
                use("psd/diagonal"),
                case(det(S) == 0, have(0 <= along_diagonal(S), by=[0 <= diag(S)])),
                use("pd/invertible"),
                use("pd/diagonal"),
                use("pd/identity"),
                use("psd/product", T=unit, W=S, A=scale, c=1),
                have(trace(unit) == total(weights * weights * diag(S)), by=[], of_any=[weights]),
                have(total(weights * weights * diag(S)) == n, by=[0 < diag(S)]),
                have(det(unit) <= 1, by=[psd(unit), trace(unit) == n], of_any=[unit]),
                use("det/diagonal", d=weights),
                (factored := det(unit) == det(S) * product(weights) ** 2),
                have(whole := product(weights) ** 2 * along_diagonal(S) == 1, by=[0 < diag(S)]),
                have(0 < along_diagonal(S), by=[0 < diag(S)]),
                have(
                    det(S) <= along_diagonal(S),
                    by=[factored, whole, det(unit) <= 1, 0 < along_diagonal(S)],
                    of_any=[det(unit), det(S), product(weights), along_diagonal(S)],
                ),
            ],
        ),
        Lemma(
            "det/hadamard-logarithm",
            logdet(S) <= (logarithms := Sum(0, n - 1, lambda t: log(S[t, t]))),
            given=[pd(S)],
            triggers=[on(det(S), logarithms)],
            chains=False,
            defined=[use("pd/diagonal")],
            steps=[
                use("spectrum/pd"),
                use("det/hadamard"),
                use("pd/diagonal"),
                have(same := log(along_diagonal(S)) == logarithms, by=[0 < diag(S)]),
                have(
                    log(det(S)) <= log(along_diagonal(S)),
                    by=[0 < det(S), det(S) <= along_diagonal(S)],
                    of_any=[det(S), along_diagonal(S)],
                ),
                only(same, log(det(S)) <= log(along_diagonal(S))),
            ],
        ),
    ]
