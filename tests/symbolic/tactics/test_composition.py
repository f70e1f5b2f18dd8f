"""Shipped claims are proved at all sizes with the lemmas that they use, and deep ones without expanding entries."""

import pytest

from lemmata.symbolic.certify import Prover
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.theorems.goel2018 import patch_matrix
from lemmata.theorems.ye2019 import convolutions, expressiveness, frames, landscape, layers, lipschitz

CLAIMS = [
    layers.eq_10,
    convolutions.eq_37,
    convolutions.lemma_10_corrected,
    convolutions.lemma_11,
    convolutions.theorem_4_corrected,
    frames.eq_18,
    frames.eq_43,
    frames.eq_43_plain_2d,
    *frames.theorem_3,
    *expressiveness.theorem_5[:2],
    lipschitz.lemma_14,
    landscape.lemma_15,
    patch_matrix.patch_matrix,
]


@pytest.mark.parametrize("theorem", CLAIMS, ids=lambda theorem: theorem.id)
def test_the_deepest_case_is_proved(theorem):
    case = theorem.cases[-1]
    lemmas = [each.statement for used in case.uses for each in used.cases]
    proof = Prover(case.statement, Attempt(steps=case.steps), lemmas).for_all_sizes()
    assert proof is not None
    assert None not in proof["defined"]
