"""The cold audit of two papers, beside the same command at an earlier commit. Times are wall-clock seconds."""

from __future__ import annotations

import compileall
import importlib.util
import io
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from rows import Row
from shell import PAPERS, timed

BASELINE, CLAIMS = "88507f1", 80
PACKAGES = ("audit", "graph", "language", "numeric", "report", "symbolic", "theorems")


def unpack_baseline(folder: Path) -> str:
    """Lay that commit out so that Python finds it in this folder. Returns why it cannot, or an empty string."""
    if not importlib.util.find_spec("pebble"):
        return "it needs the package pebble, which `make extras` installs"
    command = ["git", "-C", str(Path(__file__).parent.parent), "archive", BASELINE, "interface", *PACKAGES]
    try:
        archive = subprocess.run(command, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return "this checkout's git history lacks it; in a shallow clone, run `git fetch --unshallow`"
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    (folder / "interface").rename(folder / "lemmata")
    for package in PACKAGES:
        (folder / package).rename(folder / "lemmata" / package)
    (metadata := folder / "lemmata-0.1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: lemmata\nVersion: 0.1.0\n")
    entries = "".join(f"{paper} = lemmata.theorems.{paper}\n" for paper in PAPERS)
    (metadata / "entry_points.txt").write_text(f"[lemmata.theorems]\n{entries}")
    compileall.compile_dir(folder, quiet=1)
    return ""


def run() -> list[Row]:
    command = ("audit", *PAPERS, "--jobs", "2")
    with tempfile.TemporaryDirectory() as earlier, tempfile.TemporaryDirectory() as folder:
        if missing := unpack_baseline(Path(earlier)):
            print(f"Commit {BASELINE} is not measured: {missing}.", file=sys.stderr)
        before = None if missing else timed(Path(earlier), *command, PYTHONPATH=earlier).seconds
        now = timed(Path(folder), *command)
        assert len(now.progress) >= CLAIMS, "not every verdict was listed"
        verdicts = now.progress[CLAIMS - 1]
        return [
            Row(f"the 80 claims of two papers, cold, 2 cores; beside {BASELINE}", now.seconds, before, "s", "2×"),
            Row("until their last verdict is listed; beside that commit's audit", verdicts, before, "s", "4×"),
            Row("a worker's memory in that audit", now.megabytes, None, "MB", "1 GB"),
        ]
