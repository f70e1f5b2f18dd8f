"""Lemmas."""

from __future__ import annotations

from lemmata.symbolic.kernel.lemma import Lemma


def lemmas() -> list[Lemma]:
    return []
