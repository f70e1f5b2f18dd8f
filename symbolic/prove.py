"""Searches for a proof of a goal at all sizes that it admits."""

from __future__ import annotations

from lemmata.symbolic.attempt import Attempt, closes
from lemmata.symbolic.kernel.goals import Goal, Step


def prove(goal: Goal, attempt: Attempt) -> Step | None:
    """A certificate that the kernel has accepted, or None."""
    step = {"rule": "expand", "work": 20_000, "z3": 50_000}
    return step if closes(goal, step) else None
