"""Lemmas about the structure of matrices."""

from __future__ import annotations

from lemmata.language.vocabulary.logic import invertible, symmetric
from lemmata.language.vocabulary.matrices import inv, rank
from lemmata.symbolic.kernel.lemma import A, Lemma, S, n


def lemmas() -> list[Lemma]:
    return [
        Lemma("inverse/symmetric", symmetric(inv(S)), given=[symmetric(S), invertible(S)]),
        Lemma("rank/gram", invertible(A.T @ A), given=[rank(A) == n], steps=[rank(A.T @ A) == n]),
    ]
