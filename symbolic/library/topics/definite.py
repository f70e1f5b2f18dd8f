"""Ways to build positive definite and semidefinite matrices, and their blocks."""

from __future__ import annotations

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import block, concat, diag, eye, kron, outer, zeros
from lemmata.language.vocabulary.logic import forall, implies, invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import inv, norm, rank, sqrtm, trace
from lemmata.language.vocabulary.variables import Matrix
from lemmata.symbolic.kernel.lemma import A, B, Lemma, S, T, by_name, c, m, n, on, p, v, z
from lemmata.symbolic.library.steps import ARITHMETIC, Command, fix, have, rewrite, use
from lemmata.symbolic.library.topics.frames import Q, i, j, k
from lemmata.symbolic.library.topics.spectra import DIAGONALISE, values

U, E = Matrix("U", p, p), Matrix("E", p, n)
BLOCKS = block([[S, B], [E, U]])
# A variable, since the definition of a block matrix is written otherwise where its sizes are others.
WHOLE = Matrix("M", n + p, n + p)
PARTS = WHOLE == BLOCKS


def lemmas() -> list[Lemma]:
    return [*_sums_and_products(), *_entries(), *_blocks()]


def _sums_and_products() -> list[Lemma]:
    W, positive = Matrix("W", m, m), 0 < norm(z) ** 2
    product = T == c * (A.T @ W @ A)
    form, half = [have(z @ T @ z == c * ((A @ z) @ W @ (A @ z)))], kron(sqrtm(S), sqrtm(U))
    return [
        by_name("pd/identity", pd(eye(n)), steps=[use("spectrum/identity", S=eye(n)), use("pd/least", S=eye(n))]),
        by_name(
            "pd/invertible",
            pd(S),
            given=[psd(S), invertible(S)],
            steps=[
                use("psd/eigenvalues"),
                *DIAGONALISE,
                use("frames/nonzero", M=S, d=values, L=Q, K=Q, R=Q, J=Q),
                have(0 < values, by=[0 <= values, 0 < abs(values)], of_any=[values]),
                use("frames/pd", M=S, d=values, L=Q, R=Q),
            ],
        ),
        by_name(
            "pd/root",
            [pd(sqrtm(S)), invertible(sqrtm(S))],
            given=[pd(S)],
        ),
        by_name(
            "psd/sum",
            psd(S + T),
            given=[psd(S), psd(T)],
            steps=[
                have(forall(z, 0 <= z @ (S + T) @ z), fix(z), use("psd/form", v=z), use("psd/form", S=T, v=z)),
                use("rayleigh/psd", S=S + T),
            ],
        ),
        by_name(
            "pd/sum",
            [pd(S + T), pd(T + S)],
            given=[pd(S), psd(T)],
            steps=[
                step
                for whole in (S + T, T + S)
                for step in (
                    have(
                        forall(z, implies(positive, 0 < z @ whole @ z)),
                        fix(z),
                        use("pd/form", v=z),
                        use("psd/form", S=T, v=z),
                    ),
                    use("rayleigh/pd", S=whole),
                )
            ],
        ),
        by_name(
            "psd/product",
            psd(T),
            given=[psd(W), 0 <= c, product],
            steps=[
                have(forall(z, 0 <= z @ T @ z), fix(z), use("psd/form", S=W, v=A @ z), *form),
                use("rayleigh/psd", S=T),
            ],
        ),
        by_name(
            "pd/product",
            pd(T),
            given=[pd(W), 0 < c, product, rank(A) == n],
            steps=[
                use("rank/definite"),
                have(
                    forall(z, implies(positive, 0 < z @ T @ z)),
                    fix(z),
                    use("pd/form", S=A.T @ A, v=z),
                    norm(A @ z) ** 2 == z @ (A.T @ A) @ z,
                    use("pd/form", S=W, v=A @ z),
                    *form,
                ),
                use("rayleigh/pd", S=T),
            ],
        ),
        by_name("psd/scaled", psd(T), given=[psd(S), 0 <= c, T == c * S], steps=[use("psd/product", W=S, A=eye(n))]),
        by_name(
            "pd/scaled",
            pd(T),
            given=[pd(S), 0 < c, T == c * S],
            steps=[use("rank/identity"), use("pd/product", W=S, A=eye(n))],
        ),
        by_name("psd/outer", psd(outer(v, v))),
        by_name(
            "psd/kronecker",
            psd(kron(S, U)),
            given=[psd(S), psd(U)],
            steps=[
                use("psd/gram", A=half),
                have(
                    kron(S, U) == half.T @ half,
                    by=[S == sqrtm(S).T @ sqrtm(S), U == sqrtm(U).T @ sqrtm(U)],
                    of_any=[sqrtm(S), sqrtm(U)],
                ),
                rewrite(kron(S, U) == half.T @ half),
                use("psd/product", T=half.T @ half, W=eye(n * p), A=half, c=1),
            ],
        ),
        by_name(
            "pd/kronecker",
            pd(kron(S, U)),
            given=[pd(S), pd(U)],
            steps=[
                use("spectrum/pd"),
                use("spectrum/pd", S=U),
                use("psd/kronecker"),
                use("det/kronecker"),
                use("pd/invertible", S=kron(S, U)),
            ],
        ),
        by_name(
            "psd/entrywise",
            psd(S * T),
            given=[psd(S), psd(T)],
            steps=[
                symmetric(S),
                symmetric(T),
                have(symmetric(S * T), by=[symmetric(S), symmetric(T)]),
                have(
                    forall(z, 0 <= z @ (S * T) @ z),
                    fix(z),
                    use("psd/product", T=(scaled := diag(z) @ S @ diag(z)), W=S, A=diag(z), c=1),
                    use("psd/eigenvalues", S=T),
                    use("spectrum/psd", S=scaled),
                    use("rayleigh/trace", S=T, T=scaled),
                    have(z @ (S * T) @ z == trace(T @ scaled), by=[symmetric(T)]),
                    ARITHMETIC,
                ),
                use("rayleigh/psd", S=S * T),
            ],
        ),
    ]


def _entries() -> list[Lemma]:
    first, second = eye(n)[i], eye(n)[j]
    picked = [have(eye(n)[a] @ S @ eye(n)[b] == S[a, b], by=[]) for a, b in [(i, j), (i, i), (j, j)]]
    return [
        Lemma(
            "psd/entries",
            [S[i, j] ** 2 <= S[i, i] * S[j, j], 0 <= S[i, i], 0 <= S[j, j]],
            given=[psd(S), i < n, j < n],
            triggers=[on(psd(S), S[i, j])],
            chains=False,
            steps=[use("cauchy-schwarz/forms", u=first, v=second), use("psd/diagonal"), *picked],
        ),
        Lemma(
            "pd/diagonal",
            0 < diag(S),
            given=[pd(S)],
            triggers=[on(pd(S), x) for x in (diag(S), S[k])],
            steps=[use("pd/eigenvalues"), use("spectrum")],
        ),
    ]


def _blocks() -> list[Lemma]:
    top, bottom = concat(eye(n), zeros(p, n)), concat(zeros(n, p), eye(p))
    X = Matrix("X", p, p)
    sides = [
        ("", S, U - E @ inv(S) @ B, X, concat(-(inv(S) @ B), eye(p)), bottom, block([eye(n), inv(S) @ B]), bottom.T),
        ("-lower", U, S - B @ inv(U) @ E, T, concat(eye(n), -(inv(U) @ E)), top, block([inv(U) @ E, eye(p)]), top.T),
    ]
    found = []
    for kind in (psd, pd):
        name = kind.__name__

        def within(part: Expr, through: Expr, back: Expr, name: str = name) -> list[Prop | Command]:
            ranked = [use("rank/right-inverse", A=back.T, D=through, c=1)] * (name == "pd")
            return [*ranked, use(f"{name}/product", T=part, W=WHOLE, A=through, c=1)]

        found.append(
            Lemma(
                f"{name}/blocks",
                [kind(S), kind(U), E == B.T],
                given=[PARTS, kind(WHOLE)],
                triggers=(),
                steps=[E == B.T, *within(S, top, top), *within(U, bottom, bottom)],
            )
        )
        for form, corner, complement, same, through, back, _, _ in sides:
            found.append(
                by_name(
                    f"{name}/complement{form}",
                    kind(same),
                    given=[PARTS, kind(WHOLE), invertible(corner), same == complement],
                    steps=[E == B.T, symmetric(corner), *within(same, through, back)],
                )
            )
    for form, corner, other, larger, near, far in [
        ("", S, U, T, B, E),
        ("-lower", U, S, X, E, B),
    ]:
        step, rest = inv(larger) @ near, Matrix("R", *other.shape)
        through = concat(*[-step, eye(other.shape[0])][:: -1 if form else 1])
        parts = [through.T @ WHOLE @ through, step.T @ (larger - corner) @ step]
        found.append(
            by_name(
                f"psd/complement-above{form}",
                psd(rest),
                given=[PARTS, psd(WHOLE), pd(larger), psd(larger - corner), rest == other - far @ inv(larger) @ near],
                steps=[
                    E == B.T,
                    use("spectrum/pd", S=larger),
                    use("psd/product", T=parts[0], W=WHOLE, A=through, c=1),
                    use("psd/product", T=parts[1], W=larger - corner, A=step, c=1),
                    use("psd/sum", S=parts[0], T=parts[1]),
                    use("psd/scaled", T=rest, S=parts[0] + parts[1], c=1),
                ],
            )
        )
    for form, corner, complement, _, _, _, first, second in sides:
        parts = [first.T @ corner @ first, second.T @ complement @ second]
        found.append(
            by_name(
                f"psd/by-complement{form}",
                psd(WHOLE),
                given=[PARTS, pd(corner), E == B.T, psd(complement)],
                steps=[
                    use("spectrum/pd", S=corner),
                    use("psd/product", T=parts[0], W=corner, A=first, c=1),
                    use("psd/product", T=parts[1], W=complement, A=second, c=1),
                    use("psd/sum", S=parts[0], T=parts[1]),
                    use("psd/product", T=WHOLE, W=parts[0] + parts[1], A=eye(n + p), c=1),
                ],
            )
        )
    return found
