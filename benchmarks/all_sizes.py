"""Proofs for all sizes of identities between matrices that are defined by cases: the search, and the kernel's check."""

from __future__ import annotations

import time

from rows import Row

from lemmata.symbolic.certify import Prover
from lemmata.symbolic.tactics.attempt import Attempt
from lemmata.theorems.goel2018.patch_matrix import lemma_a_corrected, lemma_b_corrected


def run() -> list[Row]:
    rows = []
    for name, theorem in (("A", lemma_a_corrected), ("B", lemma_b_corrected)):
        start = time.process_time()
        proof = Prover(theorem.cases[0].statement, Attempt()).for_all_sizes()
        seconds = time.process_time() - start
        if proof is None or not all(proof["defined"]):
            raise RuntimeError(f"{theorem.id} is not proved")
        rows.append(Row(f"Prove corrected Lemma {name} for all r, d and k", seconds, None, "s", "under 10 s"))
    return rows
