"""Lemmas about the structure of matrices."""

from __future__ import annotations

from lemmata.language.vocabulary.logic import invertible, symmetric
from lemmata.language.vocabulary.matrices import inv
from lemmata.symbolic.kernel.lemma import Lemma, S


def lemmas() -> list[Lemma]:
    return [
        Lemma("inverse/symmetric", symmetric(inv(S)), given=[symmetric(S), invertible(S)]),
    ]
