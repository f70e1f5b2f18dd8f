"""How eigenvalues, least singular values and inverses change with their matrix."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import diag, eye, outer, total
from lemmata.language.vocabulary.entrywise import relu, sqrt
from lemmata.language.vocabulary.folds import Max, Min
from lemmata.language.vocabulary.logic import forall, invertible, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    det,
    eigenvalues,
    inv,
    lambda_max,
    lambda_min,
    norm,
    sigma_max,
    sigma_min,
    singular_values,
    sqrtm,
    trace,
)
from lemmata.language.vocabulary.variables import Vector
from lemmata.symbolic.kernel.lemma import A, B, C, Lemma, S, T, c, m, n, on, p, v, w, z
from lemmata.symbolic.library.steps import (
    ARITHMETIC,
    Command,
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
from lemmata.symbolic.library.topics.frames import Q, by_name, dual, i
from lemmata.symbolic.library.topics.spectra import high, low, values


def lemmas() -> list[Lemma]:
    return [*_weyl(), *_least(), *_inverses(), *_order(), *_compressions(), *_singular()]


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
            triggers=[on(of(S + T), of(S)) for of in (lambda_max, lambda_min, eigenvalues)]
            + [on(of(S + T), sigma_max(T)) for of in (lambda_max, lambda_min)],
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
            "inverse/extremes",
            [0 < low, low <= high, lambda_max(inv(S)) * low == 1, lambda_min(inv(S)) * high == 1],
            given=[pd(S)],
            triggers=[on(lambda_max(inv(S)), low), on(lambda_min(inv(S)), high)],
            chains=False,
        ),
        Lemma(
            "inverse/vector",
            norm(v) <= sigma_max(inv(S)) * norm(S @ v),
            given=[invertible(S)],
            triggers=[on(sigma_max(inv(S)), norm(S @ v))],
            steps=[use("singular-values/vector", A=inv(S), v=S @ v), norm(inv(S) @ (S @ v)) == norm(v)],
        ),
        Lemma(
            "inverse/nonzero",
            0 < norm(S @ v) ** 2,
            given=[invertible(S), 0 < norm(v) ** 2],
            triggers=[on(invertible(S), norm(S @ v))],
            chains=False,
            steps=[
                use("inverse/vector"),
                have(
                    0 < norm(S @ v) ** 2,
                    by=[0 < norm(v) ** 2, norm(v) <= sigma_max(inv(S)) * norm(S @ v)],
                    of_any=[S @ v, sigma_max(inv(S))],
                ),
            ],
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


def _order() -> list[Lemma]:
    below, gap, q = [psd(S), psd(T - S)], T - S, Q @ eye(n)[0]
    least = lambda_min(gap)
    return [
        by_name("psd/above", psd(T), given=below, steps=[use("psd/sum", T=gap), use("psd/scaled", S=S + gap, c=1)]),
        by_name(
            "pd/above", pd(T), given=[pd(S), psd(gap)], steps=[use("pd/sum", T=gap), use("pd/scaled", S=S + gap, c=1)]
        ),
        Lemma(
            "order/least",
            c <= low,
            given=[psd(S - c * eye(n))],
            triggers=[on(x, psd(S - c * eye(n))) for x in (low, values)],
        ),
        Lemma(
            "order/largest",
            high <= c,
            given=[psd(c * eye(n) - S)],
            triggers=[on(x, psd(c * eye(n) - S)) for x in (high, values)],
        ),
        *(
            Lemma(f"order/diagonal-{name}", then, given=[given], triggers=[on(of(diag(v)))], chains=False)
            for name, of, then, given in [
                ("least", lambda_min, c <= lambda_min(diag(v)), c <= v),
                ("largest", lambda_max, lambda_max(diag(v)) <= c, v <= c),
            ]
        ),
        Lemma(
            "order/trace",
            trace(S @ Q) <= trace(T @ Q),
            given=[psd(gap), psd(Q)],
            triggers=[on(psd(gap), trace(S @ Q), trace(T @ Q)), on(psd(gap), trace(Q @ S), trace(Q @ T))],
            chains=False,
            steps=[have(0 <= trace(gap @ Q), by=[psd(gap), psd(Q)], of_any=[gap])],
        ),
        Lemma(
            "order/spectral",
            sigma_max(S) <= sigma_max(T),
            given=below,
            triggers=[on(sigma_max(S), sigma_max(T), psd(gap))],
            steps=[use("psd/above"), use("spectrum/psd"), use("spectrum/psd", S=T), high <= lambda_max(T), ARITHMETIC],
        ),
        Lemma(
            "order/frobenius",
            [norm(S) ** 2 <= norm(T) ** 2, norm(S) <= norm(T)],
            given=below,
            triggers=[on(norm(S), norm(T), psd(gap))],
            steps=[
                use("psd/above"),
                use("psd/sum"),
                have(0 <= trace(gap @ (S + T)), by=[psd(gap), psd(S + T)], of_any=[gap, S + T]),
                trace(gap @ (S + T)) == norm(T) ** 2 - norm(S) ** 2,
                have(norm(S) ** 2 <= norm(T) ** 2, ARITHMETIC),
            ],
        ),
        by_name(
            "order/squares",
            psd(gap),
            given=[psd(S), psd(T), psd(T @ T - S @ S)],
            steps=[
                use("spectral-theorem", S=gap),
                obtain(Q),
                use("frames/eigenvector", M=gap, d=eigenvalues(gap), k=0),
                have(
                    0 <= least,
                    use("psd/form", v=q),
                    use("psd/form", S=T, v=q),
                    use("psd/form", S=T @ T - S @ S, v=q),
                    q @ (T @ T - S @ S) @ q == least * (q @ S @ q + q @ T @ q),
                    least == q @ T @ q - q @ S @ q,
                    ARITHMETIC,
                    by=[psd(S), psd(T), psd(T @ T - S @ S), gap @ q == least * q, q @ gap @ q == least],
                    of_any=[q, least],
                ),
                use("psd/least", S=gap),
            ],
        ),
        Lemma(
            "order/roots",
            psd(sqrtm(T) - sqrtm(S)),
            given=below,
            defined=[use("psd/above")],
            steps=[
                use("psd/above"),
                use("psd/scaled", S=gap, T=sqrtm(T) @ sqrtm(T) - sqrtm(S) @ sqrtm(S), c=1),
                use("order/squares", S=sqrtm(S), T=sqrtm(T)),
            ],
        ),
    ]


def _compressions() -> list[Lemma]:
    seen, x, gram = B.T @ S @ B, Vector("z", p), B.T @ B
    each: list[Prop | Command] = [
        fix(x),
        use("rayleigh", v=B @ x),
        use("rayleigh", S=gram, v=x),
        x @ seen @ x == (B @ x) @ S @ (B @ x),
        norm(B @ x) ** 2 == x @ gram @ x,
    ]

    def between(small: Expr, large: Expr, *more: Prop) -> list[Command]:
        return [
            have(forall(x, small * norm(x) ** 2 <= x @ seen @ x), *each, *more, ARITHMETIC),
            use("rayleigh/least", S=seen, c=small),
            have(forall(x, x @ seen @ x <= large * norm(x) ** 2), *each, *more, ARITHMETIC),
            use("rayleigh/largest", S=seen, c=large),
        ]

    lower, upper = low * lambda_min(gram), high * lambda_max(gram)
    return [
        Lemma(
            "compression",
            [low <= lambda_min(seen), lambda_max(seen) <= high, p * low <= trace(seen), trace(seen) <= p * high],
            given=[dual(B, B), symmetric(S)],
            triggers=[on(of(seen), extreme) for of in (lambda_min, lambda_max, trace) for extreme in (low, high)],
            chains=False,
            steps=[*between(low, high, x @ gram @ x == norm(x) ** 2), use("spectrum", S=seen)],
        ),
        Lemma(
            "compression/trace",
            trace(seen) <= trace(S),
            given=[dual(B, B), psd(S)],
            triggers=[on(trace(seen), trace(S))],
            steps=[use("singular-values/isometry", A=B), trace(seen) <= sigma_max(B) ** 2 * trace(S), ARITHMETIC],
        ),
        Lemma(
            "congruence",
            [lower <= lambda_min(seen), lambda_max(seen) <= upper],
            given=[psd(S)],
            triggers=[on(lambda_min(seen), low), on(lambda_max(seen), high)]
            + [on(of(B.T @ diag(v) @ B), values={S: diag(v)}) for of in (lambda_min, lambda_max)],
            steps=[use("spectrum/psd"), 0 <= high, *between(lower, upper)],
        ),
        *(
            Lemma(
                name,
                lambda_min(square) * norm(y) ** 2 <= norm(M @ y) ** 2,
                triggers=[on(lambda_min(square), norm(y), product=M @ y)],
                chains=False,
                steps=[use("rayleigh", S=square, v=y), rewrite(norm(M @ y) ** 2 == y @ square @ y)],
            )
            for name, M, square, y in [
                ("rayleigh/least-gram", A, A.T @ A, v),
                ("rayleigh/least-cogram", A.T, A @ A.T, w),
            ]
        ),
        *(_entrywise(*each) for each in [("least", lambda_min, Min, 1), ("largest", lambda_max, Max, -1)]),
    ]


def _entrywise(name: str, extreme: Callable[[Expr], Expr], fold: Callable[..., Expr], sign: int) -> Lemma:
    """Schur's bounds on the eigenvalues of an entrywise product."""

    def within(small: Expr, large: Expr) -> Prop:
        return small <= large if sign > 0 else large <= small

    own, entry = extreme(S), fold(0, n - 1, lambda k: T[k, k])
    rest, weighted = S - own * eye(n) if sign > 0 else own * eye(n) - S, total(diag(T) * z * z)
    return Lemma(
        f"entrywise/{name}",
        within(own * entry, extreme(S * T)),
        given=[psd(S), psd(T)],
        triggers=[on(extreme(S * T), own)],
        chains=False,
        defined=[use("psd/entrywise"), use("psd/eigenvalues", S=S * T)],
        steps=[
            use("spectrum/psd"),
            use("psd/entrywise"),
            use("psd/entrywise", S=rest),
            have(entries := within(entry, diag(T)), by=[]),
            have(
                forall(z, within(own * entry * norm(z) ** 2, z @ (S * T) @ z)),
                fix(z),
                use("psd/form", S=rest * T, v=z),
                have(split := z @ (rest * T) @ z == sign * (z @ (S * T) @ z - own * weighted), by=[], of_any=[own]),
                have(bounded := within(entry * norm(z) ** 2, weighted), by=[entries], of_any=[entry]),
                only(split, bounded, 0 <= own, 0 <= z @ (rest * T) @ z),
                ARITHMETIC,
            ),
            use(f"rayleigh/{name}", S=S * T, c=own * entry),
        ],
    )


def _singular() -> list[Lemma]:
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
