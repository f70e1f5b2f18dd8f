"""Lemmas that the kernel proves from the axioms, and the matcher that finds where a lemma applies."""
