"""Runs each workload beside its baseline and prints the ratios: `python benchmarks/run.py [NAME ...]`."""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path

from rows import Row


def line(row: Row) -> str:
    def amount(value: float) -> str:
        return f"{value:,.0f} {row.unit}" if value >= 100 else f"{value:.3g} {row.unit}"

    baseline = ratio = ""
    if row.baseline is not None:
        better, worse = (row.baseline, row.ours) if row.unit in ("s", "ms", "MB") else (row.ours, row.baseline)
        baseline, ratio = (
            amount(row.baseline),
            f"{better / worse:,.{1 if better > 3 * worse else 2}f}×" if worse else "",
        )
    return f"| {row.workload} | {amount(row.ours)} | {baseline} | {ratio} | {row.target} |"


def main(names: list[str]) -> int:
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    known = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef run(" in path.read_text("utf-8"))
    if unknown := [name for name in names if name not in known]:
        print(f"no benchmark is called {', '.join(unknown)}; there are {', '.join(known)}", file=sys.stderr)
        return 2
    print("| workload | lemmata | baseline | ratio | target |\n|---|---|---|---|---|")
    for name in names or known:
        for row in importlib.import_module(name).run():
            print(line(row), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
