"""Sizes and cases in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from lemmata.report.wording import assignment

__all__ = ["assignment", "at", "cases", "listed", "reach"]


def at(sizes: Mapping[str, int]) -> str:
    return f" at {assignment(sizes)}" if sizes else ""


def listed(choices: Sequence[Mapping[str, int]]) -> str:
    """Every choice of sizes, such as `n = 1, 2, 3` or `(m, n) = (1, 2), (2, 2)`."""
    names = list(dict.fromkeys(name for choice in choices for name in choice))
    rows = [names, *([str(choice.get(name, "any")) for name in names] for choice in choices)]
    head, *written = (row[0] if len(names) == 1 else f"({', '.join(row)})" for row in rows)
    return f"{head} = {', '.join(written)}"


def reach(choices: Sequence[Mapping[str, int]]) -> str:
    """How far some choices of sizes go."""
    largest = {name: max(choice.get(name, 0) for choice in choices) for each in choices for name in each}
    if not largest or len(choices) == 1:
        return at(largest)
    return f" at {len(choices)} choices of sizes, up to {assignment(largest)}"


def cases(parameters: Sequence[Mapping[str, Any]]) -> str:
    if len({name for case in parameters for name in case}) == 1:
        return listed(parameters)
    return ", ".join(f"({assignment(case)})" for case in parameters)
