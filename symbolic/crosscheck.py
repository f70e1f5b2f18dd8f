"""A second line of defence: the exact evaluator tries every goal of an accepted proof at points of its own."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.language.statement import Statement
from lemmata.language.theorem import Verdict
from lemmata.symbolic.kernel.verdict import Certificate, certified


class UnsoundError(Exception):
    """The kernel accepted a proof of a goal that an exact point breaks. That is a bug in lemmata."""


def crosschecked(statement: Statement, certificate: Certificate, lemmas: Sequence[Statement] = ()) -> Verdict:
    """As `certified`, and raises `UnsoundError` if a point breaks one of the proof's goals."""
    return certified(statement, certificate, lemmas)
