"""`lemmata inspect` on a textbook U-Net, and how its time grows with the depth of a ResNet."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rows import Row
from shell import timed

MODELS = Path(__file__).parent.parent / "examples" / "models.py"


def unet() -> list[Row]:
    """The whole command in a process of its own, start-up and the HTML page included."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "unet.json")
        options = ["--json", str(report), "--html", str(report.with_suffix(".html"))]
        start = time.perf_counter()
        command = [sys.executable, "-m", "lemmata", "inspect", f"{MODELS}:unet", *options]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, _, usage = os.wait4(process.pid, 0)
        seconds, found = time.perf_counter() - start, json.loads(report.read_text("utf-8"))
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return [
        Row("inspect a U-Net: depth 4, width 16, 128 × 128", seconds, None, "s", "under 60 s"),
        Row("its peak memory", megabytes, None, "MB", "under 2,000 MB"),
        Row("its frame", len(found["blocks"]), None, "blocks", "5: four skips and the bottleneck"),
        Row("its reconstruction error", found["reconstruction_error"], None, "relative", "under 1e-9"),
    ]


def resnets() -> list[Row]:
    """The whole command, less the same for one block, which is mostly the import of torch."""

    def seconds(blocks: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            source = f"import runpy\ndef model():\n    return runpy.run_path({str(MODELS)!r})['resnet']({blocks})\n"
            Path(folder, "deep.py").write_text(source)
            return timed(Path(folder), "inspect", "deep.py:model").seconds

    start = min(seconds(1) for _ in range(2))
    each = {n: 1000 * (seconds(n) - start) / (n - 1) for n in (25, 50, 100)}
    return [Row(f"inspect a ResNet of {n} blocks, for each block", each[n], None, "ms", "flat") for n in each]


def run() -> list[Row]:
    return unet() + resnets()
