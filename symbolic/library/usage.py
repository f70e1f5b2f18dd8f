"""Checks what is taken from the library: the stored lemmas that a certificate applies, and the names in `uses`."""

from __future__ import annotations

import difflib
import lzma
from collections.abc import Iterable

from lemmata.language.core.errors import LimitError, SpecError
from lemmata.language.theorem import is_claim_id
from lemmata.symbolic.kernel.goals import Rejected
from lemmata.symbolic.kernel.library import names_in
from lemmata.symbolic.kernel.proof import check_lemma
from lemmata.symbolic.kernel.verdict import Certificate
from lemmata.symbolic.library.ancestry import roots_of
from lemmata.symbolic.library.catalogue import library


def check_stored_proofs(certificate: Certificate) -> None:
    """The kernel takes a stored lemma as proved, so replay the proofs of those that it applies. Raises `Rejected`."""
    for name in names_in(roots_of(certificate)):
        try:
            check_lemma(name)
        except (Rejected, LimitError, OSError, lzma.LZMAError, LookupError, TypeError, ValueError) as reason:
            raise Rejected(f"it applies the lemma {name}, whose stored proof does not check: {reason}") from reason


def check_in_library(names: Iterable[str]) -> None:
    """Raise `SpecError` for a string in `uses` that names no lemma or axiom."""
    for name in names:
        if name in library():
            continue
        wanted = name.lower()
        close = [each for each in library() if wanted in each.split("/")] or difflib.get_close_matches(
            wanted, library()
        )
        if is_claim_id(name):
            advice = "that is the id of a claim, so write the theorem itself, without quotes"
        elif close:
            advice = f"did you mean {' or '.join(map(repr, close[:3]))}?"
        else:
            advice = "search it with `lemmata list --library WORD`, or for a claim of your own write the theorem itself"
        raise SpecError(f"`uses` names {name!r}, and the library has no such lemma; {advice}")
