"""Weyl's inequalities, for eigenvalues and singular values."""

from __future__ import annotations

from lemmata.language.vocabulary.arrays import eye
from lemmata.language.vocabulary.entrywise import relu, sqrt
from lemmata.language.vocabulary.logic import forall, invertible, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    lambda_max,
    lambda_min,
    norm,
    sigma_max,
    sigma_min,
    singular_values,
)
from lemmata.language.vocabulary.variables import Vector
from lemmata.symbolic.kernel.lemma import A, B, C, Lemma, S, T, by_name, c, m, n, on, p, z
from lemmata.symbolic.library.steps import (
    ARITHMETIC,
    at,
    case,
    fix,
    have,
    obtain,
    only,
    rewrite,
    rule,
    use,
)
from lemmata.symbolic.library.topics.frames import Q, i
from lemmata.symbolic.library.topics.spectra import high, low, values


def weyl() -> list[Lemma]:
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
            triggers=[on(of(S + T), of(S)) for of in (lambda_max, lambda_min, eigenvalues)]
            + [on(of(S + T), sigma_max(T)) for of in (lambda_max, lambda_min)],
            steps=[use("weyl", T=S + T), eigenvalues(S + T - S) == eigenvalues(T)],
        ),
    ]


def of_the_least() -> list[Lemma]:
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


def singular() -> list[Lemma]:
    gap = sigma_max(A - C)
    own, other = eigenvalues(A.T @ A), eigenvalues(C.T @ C)
    above = (1 + c) * (A.T @ A) + (1 + 1 / c) * gap**2 * eye(n)
    rest, cross = gap**2 * eye(n) - (A - C).T @ (A - C), c * A + (A - C)
    root, before = sqrt(relu(other[i])), sqrt(relu(own[i]))
    apart = before + gap < root
    slack = (root - before - gap) / 3
    a, b = before + slack, gap + slack  # a little larger, so that neither is 0
    room = [0 < a, 0 < b, own[i] <= a**2, gap**2 <= b**2]
    return [
        Lemma(
            "weyl/least-singular",
            abs(sigma_min(A) - sigma_min(C)) <= gap,
            triggers=[on(sigma_min(A), sigma_min(C), of(A - C)) for of in (sigma_max, norm)],
            steps=[
                use("singular-values/least-difference", C=A - C),
                use("singular-values/least-sum", A=C, C=A - C),
                have(sigma_min(A - (A - C)) == sigma_min(C), rewrite(A - (A - C) == C)),
                have(sigma_min(C + (A - C)) == sigma_min(A), rewrite(C + (A - C) == A)),
                ARITHMETIC,
            ],
        ),
        by_name(
            "weyl/grams",
            other <= (1 + c) * own + (1 + 1 / c) * gap**2,
            given=[0 < c],
            steps=[
                have(psd(rest), by=[], of_any=[A - C]),
                use("psd/scaled", S=rest, T=(1 + 1 / c) * rest, c=1 + 1 / c),
                psd(1 / c * (cross.T @ cross)),
                use("psd/sum", S=(1 + 1 / c) * rest, T=1 / c * (cross.T @ cross)),
                use("psd/scaled", S=(1 + 1 / c) * rest + 1 / c * (cross.T @ cross), T=above - C.T @ C, c=1),
                use("eigenvalues/monotone", S=C.T @ C, T=above),
                use("eigenvalues/affine", S=A.T @ A, T=above, c=1 + c, b=(1 + 1 / c) * gap**2),
                only(other <= eigenvalues(above), eigenvalues(above) == (1 + c) * own + (1 + 1 / c) * gap**2),
            ],
        ),
        by_name(
            "weyl/roots",
            sqrt(relu(other)) <= sqrt(relu(own)) + gap,
            steps=[
                fix(i),
                case(root <= before + gap, ARITHMETIC),
                apart,
                *(
                    have(
                        that,
                        ARITHMETIC,
                        by=[apart, 0 <= gap, 0 <= before, own[i] <= before**2],
                        of_any=[root, before, gap, own[i]],
                    )
                    for that in room
                ),
                have(0 < b / a, by=room[:2], of_any=[a, b]),
                use("weyl/grams", c=b / a),
                have(
                    step := other[i] <= (1 + b / a) * own[i] + (1 + 1 / (b / a)) * gap**2,
                    by=[other <= (1 + b / a) * own + (1 + 1 / (b / a)) * gap**2, *room[:2]],
                    of_any=[a, b, gap, own, other],
                ),
                have(
                    near := other[i] <= (a + b) ** 2,
                    (1 + b / a) * own[i] <= (a + b) * a,
                    (1 + 1 / (b / a)) * gap**2 <= (a + b) * b,
                    ARITHMETIC,
                    by=[step, *room],
                    of_any=[a, b, gap, own[i], other[i]],
                ),
                have(square := root**2 == other[i], by=[apart, 0 <= gap]),
                have(
                    root <= before + gap,
                    ARITHMETIC,
                    by=[near, square, apart, 0 <= gap, 0 <= before],
                    of_any=[root, before, gap, other[i]],
                ),
            ],
        ),
        Lemma(
            "weyl/singular",
            abs(singular_values(A) - singular_values(C)) <= gap,
            triggers=[on(singular_values(A), singular_values(C), of(A - C)) for of in (sigma_max, norm)],
            steps=[
                use("weyl/roots"),
                use("weyl/roots", A=C, C=A),
                use("singular-values/negated"),
                fix(i),
                rule("arithmetic"),
            ],
        ),
    ]
