"""Lemmas about norms of vectors and matrices."""

from __future__ import annotations

import math

from lemmata.language.vocabulary.entrywise import relu
from lemmata.language.vocabulary.matrices import norm, sigma_max, sigma_min
from lemmata.symbolic.kernel.lemma import A, B, C, Lemma, n, on, p, u, v, w
from lemmata.symbolic.library.topics.singular_values import at_least, at_most


def lemmas() -> list[Lemma]:
    one, top, apart = norm(u, 1), norm(v, math.inf), norm(relu(u) - relu(v))
    return [
        Lemma("norms/relu", [apart <= norm(u - v), apart**2 <= norm(u - v) ** 2]),
        Lemma("norms/hoelder", abs(u @ v) <= one * top, triggers=[on(one, top, product=u @ v)]),
        Lemma(
            "singular-values/covector",
            at_most(norm(A.T @ w), sigma_max(A), norm(w)),
            triggers=[on(sigma_max(A), norm(w), product=A.T @ w)],
            steps=[sigma_max(A.T) == sigma_max(A), *at_most(norm(A.T @ w), sigma_max(A.T), norm(w))],
        ),
        Lemma(
            "singular-values/right",
            at_most(norm(A @ B), sigma_max(B), norm(A)),
            triggers=[on(sigma_max(B), norm(A @ B)), on(sigma_max(B), norm(A), product=A @ B)],
            steps=[sigma_max(B.T) == sigma_max(B), norm(B.T @ A.T) <= sigma_max(B.T) * norm(A.T)],
        ),
        Lemma(
            "singular-values/least-right",
            at_least(norm(A @ B), sigma_min(B), norm(A)),
            given=[n <= p],
            triggers=[on(sigma_min(B), norm(A), product=A @ B)],
            steps=[sigma_min(B.T) == sigma_min(B), *at_least(norm(B.T @ A.T), sigma_min(B.T), norm(A.T))],
        ),
        Lemma(
            "norms/image",
            at_most(norm(A @ v), norm(A), norm(v)),
            triggers=[on(norm(A), norm(v), product=A @ v)],
            steps=[sigma_max(A) <= norm(A), *at_most(norm(A @ v), sigma_max(A), norm(v))],
        ),
        Lemma(
            "norms/product",
            at_most(norm(A @ B), norm(A), norm(B)),
            triggers=[on(norm(A), norm(B), product=A @ B)],
            steps=[sigma_max(A) <= norm(A), *at_most(norm(A @ B), sigma_max(A), norm(B))],
        ),
        Lemma("singular-values/product", sigma_max(A @ B) <= sigma_max(A) * sigma_max(B)),
        Lemma("triangle", [norm(u + v) <= norm(u) + norm(v), abs(norm(u) - norm(v)) <= norm(u + v)], late=True),
        Lemma(
            "triangle/matrices", [norm(A + C) <= norm(A) + norm(C), abs(norm(A) - norm(C)) <= norm(A + C)], late=True
        ),
        Lemma("triangle/spectral", sigma_max(A + C) <= sigma_max(A) + sigma_max(C), late=True),
    ]
