"""Lemmas about sums and products of the entries of vectors. The tactic for folds uses them by name."""

from __future__ import annotations

from lemmata.symbolic.kernel.lemma import Lemma
from lemmata.symbolic.library.topics.sums import averages, information, products, stochastic


def lemmas() -> list[Lemma]:
    return [
        *averages.signs(),
        *averages.means(),
        *averages.hoelder(),
        information.pinsker(),
        *products.bounds(),
        *stochastic.matrices(),
        *information.divergences(),
        *information.of_softmax(),
        *stochastic.resolvents(),
    ]
