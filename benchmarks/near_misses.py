"""Counts the verdicts on seeded claims whose truth another judge has given."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rows import Row

Outcome = dict[str, Any]  # id, true, verdict, wrong, seconds


def tallied(outcome: Callable[[int], Outcome], count: int, log: Path | None = None) -> Iterator[Row]:
    """A run goes on from where its log ends."""
    found = [*map(json.loads, log.read_text("utf-8").splitlines())][:count] if log and log.exists() else []
    for seed in range(len(found), count):
        found.append(outcome(seed))
        if log:
            with log.open("a", encoding="utf-8") as file:
                print(json.dumps(found[-1]), file=file)
    for (true, verdict), many in sorted(Counter((each["true"], each["verdict"]) for each in found).items()):
        total = sum(each["true"] == true for each in found)
        yield Row(f"{'true' if true else 'false'} near misses that are {verdict}", many, None, f"of {total:,}", "")
    wrong = [each["id"] for each in found if each["wrong"]]
    yield Row(": ".join(["wrong verdicts on near misses", *wrong]), len(wrong), None, f"of {count:,}", "0")
    yield Row("mean time of a near miss", sum(each["seconds"] for each in found) / count, None, "s", "")
