"""Whole commands, as a user runs them. Times are wall-clock seconds, with Python's bytecode already compiled."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

import psutil
from rows import Row

PAPERS = ("ye2019", "goel2018")
ONE = 'import lemmata as lm\nn = lm.Size("n")\nA, B = lm.Matrix("A", n, n), lm.Matrix("B", n, n)\n'
CLAIMS = ONE + 'claims = [lm.Theorem(f"c{{k}}", then=lm.trace(k * A @ B) == k * lm.trace(B @ A)) for k in range(1, {})]'
HYPOTHESES = """import lemmata as lm
x = [lm.Real(f"x{{k}}") for k in range({})]
claim = lm.Theorem("sum", given=[each >= 0 for each in x], then=sum(x) >= 0)
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the most that one worker held
    progress: list[float]  # when each line came on standard error


def timed(folder: Path, *arguments: str, **variables: str) -> Timing:
    """It runs in this folder, which is its cache too, and with these `variables` in its environment."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"LEMMATA_CACHE": str(folder), **variables}
    command, started, peak = [sys.executable, "-m", "lemmata", *arguments], time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    with process, ThreadPoolExecutor(1) as reader:
        progress = reader.submit(lambda: [time.perf_counter() - started for _ in process.stderr])
        while wait([progress], 0.5).not_done:
            peak = max([peak, *(_held(worker) for worker in process.children())])
        assert process.wait() == 0, f"{' '.join(command)} failed"
    return Timing(time.perf_counter() - started, peak / 2**20, progress.result())


def _held(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.NoSuchProcess:
        return 0


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def best(*arguments: str) -> float:
            return min(timed(folder, *arguments).seconds for _ in range(3))

        def audited(spec: str) -> Timing:
            (folder / "spec.py").write_text(spec)
            return timed(folder, "audit", "spec.py", "--no-cache")

        one = min(audited(CLAIMS.format(2)).seconds for _ in range(3))
        hundred, thousand = (audited(CLAIMS.format(count + 1)) for count in (100, 1000))
        few, many = (audited(HYPOTHESES.format(count)).seconds for count in (20, 100))
        timed(folder, "audit")
        return [
            Row("all shipped claims, nothing changed", best("audit"), None, "s", "2 s"),
            Row("one small new claim, from the shell", one, None, "s", "3 s"),
            Row("`lemmata --help`", best("--help"), None, "s", "0.3 s"),
            Row("1,000 claims, beside ten times 100", thousand.seconds, 10 * hundred.seconds, "s", "1×"),
            Row("a worker's memory for 1,000 claims, beside 100", thousand.megabytes, hundred.megabytes, "MB", "1×"),
            Row("a claim with 100 hypotheses, each dropped, beside five times 20", many, 5 * few, "s", "1×"),
        ]
