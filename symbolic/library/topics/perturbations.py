"""How eigenvalues, least singular values and inverses change with their matrix."""

from __future__ import annotations

from lemmata.language.vocabulary.arrays import eye, outer
from lemmata.language.vocabulary.logic import forall, invertible, pd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    inv,
    lambda_max,
    lambda_min,
    norm,
    sigma_max,
    sigma_min,
)
from lemmata.language.vocabulary.variables import Vector
from lemmata.symbolic.kernel.lemma import A, B, C, Lemma, S, T, c, m, n, on, p, v, z
from lemmata.symbolic.library.steps import (
    ARITHMETIC,
    at,
    case,
    fix,
    have,
    obtain,
    rewrite,
    use,
)
from lemmata.symbolic.library.topics.frames import Q, by_name
from lemmata.symbolic.library.topics.spectra import high, low, values


def lemmas() -> list[Lemma]:
    return [*_weyl(), *_least(), *_inverses()]


def _weyl() -> list[Lemma]:
    gap = T - S
    below, above = (1 * S + extreme(gap) * eye(n) for extreme in (lambda_min, lambda_max))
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
                use("eigenvalues/affine", T=below, c=1, b=lambda_min(gap)),
                use("eigenvalues/affine", T=above, c=1, b=lambda_max(gap)),
                use("psd/scaled", T=T - below, S=gap - lambda_min(gap) * eye(n), c=1),
                use("psd/scaled", T=above - T, S=lambda_max(gap) * eye(n) - gap, c=1),
                use("eigenvalues/monotone", S=below),
                use("eigenvalues/monotone", S=T, T=above),
            ],
        ),
        Lemma(
            "weyl/norm",
            [abs(lambda_min(T) - low) <= sigma_max(gap), abs(lambda_max(T) - high) <= sigma_max(gap)],
            given=both,
            triggers=[on(of(S), of(T), norm(gap)) for of in (lambda_max, lambda_min)],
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
        by_name(
            "singular-values/least-sum-tall",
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
                    have(
                        (bottom - sigma_max(C)) * norm(z) <= norm(A @ z + C @ z),
                        by=[
                            bottom * norm(z) <= norm(A @ z),
                            norm(C @ z) <= sigma_max(C) * norm(z),
                            abs(norm(A @ z) - norm(C @ z)) <= norm(A @ z + C @ z),
                        ],
                        of_any=[bottom, sigma_max(C), norm(z), norm(A @ z), norm(C @ z), norm(A @ z + C @ z)],
                    ),
                ),
                use("singular-values/least", A=A + C, c=bottom - sigma_max(C)),
            ],
        ),
        Lemma(
            "singular-values/least-sum",
            bottom - sigma_max(C) <= sigma_min(A + C),
            steps=[
                case(n <= m, use("singular-values/least-sum-tall")),
                use("singular-values/least-sum-tall", A=A.T, C=C.T),
                *(use("singular-values/transpose", A=x) for x in (A, C, A + C)),
                have(sigma_min(A.T + C.T) == sigma_min((A + C).T), rewrite(A.T + C.T == (A + C).T)),
                ARITHMETIC,
            ],
        ),
        Lemma(
            "singular-values/least-difference",
            bottom - sigma_max(C) <= sigma_min(A - C),
            steps=[
                use("singular-values/least-sum", C=-C),
                use("singular-values/negative", A=C),
                rewrite(A - C == A + -C),
            ],
        ),
        Lemma(
            "singular-values/invertible",
            invertible(S),
            given=[0 < sigma_min(S)],
            triggers=(),
            steps=[
                use("singular-values/least-gram", A=S),
                use("pd/least", S=S.T @ S),
                use("spectrum/pd", S=S.T @ S),
                det(S.T @ S) == det(S) * det(S),
            ],
        ),
    ]


def _inverses() -> list[Lemma]:
    change, before = inv(S) @ (T - S) @ inv(T), v @ inv(S) @ v
    return [
        Lemma(
            "inverse/norm",
            [0 < sigma_min(S), sigma_max(inv(S)) * sigma_min(S) == 1],
            given=[invertible(S)],
            triggers=[on(sigma_max(inv(S)))],
        ),
        Lemma(
            "inverse/vector",
            norm(v) <= sigma_max(inv(S)) * norm(S @ v),
            given=[invertible(S)],
            triggers=[on(sigma_max(inv(S)), norm(S @ v))],
            steps=[use("singular-values/vector", A=inv(S), v=S @ v), norm(inv(S) @ (S @ v)) == norm(v)],
        ),
        by_name(
            "invertible/definite-part",
            invertible(T),
            given=[pd(S), T + T.T == 2 * S],
            steps=[
                use("spectrum/pd"),
                use("spectrum/pd", S=inv(S)),
                use("psd/product", T=(T - S).T @ inv(S) @ (T - S), W=inv(S), A=T - S, c=1),
                use("pd/sum", T=(T - S).T @ inv(S) @ (T - S)),
                use("pd/scaled", T=T.T @ inv(S) @ T, S=S + (T - S).T @ inv(S) @ (T - S), c=1),
                use("spectrum/pd", S=T.T @ inv(S) @ T),
                det(T.T @ inv(S) @ T) == det(T) * det(T) * det(inv(S)),
                ARITHMETIC,
            ],
        ),
        Lemma(
            "inverse/leverage",
            [0 <= before, (v @ inv(S + outer(v, v)) @ v) * (1 + before) == before],
            given=[pd(S)],
            triggers=[on(inv(S + outer(v, v)))],
            chains=False,
            steps=[
                use("spectrum/pd"),
                use("spectrum/pd", S=inv(S)),
                use("psd/form", S=inv(S)),
                invertible(S + outer(v, v)),
            ],
        ),
        Lemma(
            "inverse/perturbed",
            invertible(S + T),
            given=[sigma_max(T) < sigma_min(S)],
            steps=[use("singular-values/least-sum", A=S, C=T), use("singular-values/invertible", S=S + T)],
        ),
        Lemma(
            "inverse/perturbed-difference",
            invertible(S - T),
            given=[sigma_max(T) < sigma_min(S)],
            steps=[use("singular-values/least-difference", A=S, C=T), use("singular-values/invertible", S=S - T)],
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
                have(
                    sigma_max(change) <= sigma_max(inv(S)) * sigma_max(inv(T)) * sigma_max(S - T),
                    by=[
                        sigma_max(change) <= sigma_max(inv(S) @ (T - S)) * sigma_max(inv(T)),
                        sigma_max(inv(S) @ (T - S)) <= sigma_max(inv(S)) * sigma_max(T - S),
                        sigma_max(T - S) == sigma_max(S - T),
                        0 <= sigma_max(inv(T)),
                    ],
                    of_any=[sigma_max(x) for x in (change, inv(S), inv(T), S - T, T - S, inv(S) @ (T - S))],
                ),
            ],
        ),
    ]
