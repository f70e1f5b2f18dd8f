"""How eigenvalues, least singular values and inverses change with their matrix."""

from __future__ import annotations

from lemmata.symbolic.kernel.lemma import Lemma
from lemmata.symbolic.library.topics.perturbations import inverses, order, spectra


def lemmas() -> list[Lemma]:
    return [
        *spectra.weyl(),
        *spectra.of_the_least(),
        *inverses.changes(),
        *order.consequences(),
        *order.compressions(),
        *spectra.singular(),
    ]
