"""Replays the proofs of the stored lemmas that a certificate applies."""

from __future__ import annotations

import lzma

from lemmata.language.core.errors import LimitError
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.library import names_in
from lemmata.symbolic.kernel.proof import check_lemma
from lemmata.symbolic.kernel.verdict import Certificate
from lemmata.symbolic.library.usage import roots_of


def check_stored_proofs(certificate: Certificate) -> None:
    """The kernel takes a stored lemma as proved, so replay the proofs of those that it applies. Raises `Rejected`."""
    for name in names_in(roots_of(certificate)):
        try:
            check_lemma(name)
        except (Rejected, LimitError, OSError, lzma.LZMAError, LookupError, TypeError, ValueError) as reason:
            raise Rejected(f"it applies the lemma {name}, whose stored proof does not check: {reason}") from reason
