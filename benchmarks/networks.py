"""`lemmata inspect` on a textbook U-Net, and how its time grows with the depth of a ResNet."""

from __future__ import annotations

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rows import Row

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
    from lemmata.graph import from_torch
    from lemmata.numeric.inspection import inspect

    def seconds(blocks: int) -> float:
        module, example = build(blocks)
        start = time.process_time()
        inspect(from_torch(module, example))
        return time.process_time() - start

    build = runpy.run_path(str(MODELS))["resnet"]
    seconds(1)  # loads torch.export
    return [
        Row(f"inspect a ResNet of {n} blocks, for each block", 1000 * seconds(n) / n, None, "ms", "flat in the depth")
        for n in (25, 50, 100)
    ]


def run() -> list[Row]:
    return unet() + resnets()
