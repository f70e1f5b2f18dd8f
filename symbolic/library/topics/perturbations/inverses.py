"""How an inverse changes with its matrix."""

from __future__ import annotations

from lemmata.language.vocabulary.arrays import outer
from lemmata.language.vocabulary.logic import invertible, pd
from lemmata.language.vocabulary.matrices import (
    det,
    inv,
    lambda_max,
    lambda_min,
    norm,
    sigma_max,
    sigma_min,
)
from lemmata.symbolic.kernel.lemma import Lemma, S, T, by_name, on, v
from lemmata.symbolic.library.steps import (
    ARITHMETIC,
    have,
    rewrite,
    use,
)
from lemmata.symbolic.library.topics.spectra import high, low


def changes() -> list[Lemma]:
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
