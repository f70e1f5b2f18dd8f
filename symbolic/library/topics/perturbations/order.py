"""What the order of matrices, a compression and an entrywise product do to a spectrum."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.language.core.expr import Expr, Prop
from lemmata.language.vocabulary.arrays import diag, eye, total
from lemmata.language.vocabulary.folds import Max, Min
from lemmata.language.vocabulary.logic import forall, pd, psd, symmetric
from lemmata.language.vocabulary.matrices import (
    eigenvalues,
    lambda_max,
    lambda_min,
    norm,
    sigma_max,
    sqrtm,
    trace,
)
from lemmata.language.vocabulary.variables import Vector
from lemmata.symbolic.kernel.lemma import A, B, Lemma, S, T, by_name, c, n, on, p, v, w, z
from lemmata.symbolic.library.steps import (
    ARITHMETIC,
    Command,
    fix,
    have,
    obtain,
    only,
    rewrite,
    use,
)
from lemmata.symbolic.library.topics.frames import Q, dual
from lemmata.symbolic.library.topics.spectra import high, low, values


def consequences() -> list[Lemma]:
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


def compressions() -> list[Lemma]:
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
