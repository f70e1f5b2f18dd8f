"""`lemmata audit` on a generated paper. No two pages share a link, so no cache hides the cost of a page."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rows import Row

PREAMBLE = r"""\documentclass{article}
\newcommand{\T}{^\top} \newcommand{\norm}[1]{\left\| #1 \right\|} \DeclareMathOperator{\tr}{tr}
\begin{document}
"""
PROSE = "The argument is the usual one, and we give it for completeness, with $x_{@}$ and $A_{@}$ as above. " * 22
# A dense page: seven links that hold, one that rests on missing context, one that is unread, and a definition.
PAGE = r"""
\section{Step @}
Let $A_{@} \in \mathbb{R}^{n \times n}$ be symmetric, let $\eta > 0$, and define $r_{@} = A_{@} x_{@} - b$. Then
\begin{align}
  \norm{x_{@} - \eta r_{@}}^2 &= \norm{x_{@}}^2 SIGN 2\eta x_{@}\T r_{@} + \eta^2 r_{@}\T r_{@} \\
    &= \norm{x_{@}}^2 - 2\eta x_{@}\T A_{@} x_{@} + 2\eta b\T x_{@} + \eta^2 \norm{r_{@}}^2 \\
    &\le 2\norm{x_{@}}^2 + 2\eta^2 \norm{r_{@}}^2 \le C_{@} \norm{x_{@}}^2 .
\end{align}
PROSE
For the second term we get
\begin{align}
  \tr\left( (A_{@} + \eta I)^{-1} A_{@} \right) &= \tr(I) - \eta \tr\left( (A_{@} + \eta I)^{-1} \right), \\
  (A_{@} + u v\T)^{-1} &= A_{@}^{-1} - \frac{A_{@}^{-1} u v\T A_{@}^{-1}}{1 + v\T A_{@}^{-1} u}, \\
  \sum_{j=1}^d \frac{\lambda_j}{\lambda_j + @\eta} &= d - \sum_{j=1}^d \frac{@\eta}{\lambda_j + @\eta}, \\
  u\T A_{@} v + v\T A_{@} u &= 2 u\T A_{@} v, \qquad \mathbb{E}[r_{@}] = O(\eta).
\end{align}
"""


def paper(pages: int, slip: int = 0) -> str:
    """Every tenth page has a wrong sign, and so has page `slip`."""
    signs = {page: "+" if page % 10 == 0 or page == slip else "-" for page in range(1, pages + 1)}
    filled = PAGE.replace("PROSE", PROSE)
    return PREAMBLE + "".join(filled.replace("SIGN", signs[k]).replace("@", str(k)) for k in signs) + r"\end{document}"


def started(folder: Path, *arguments: str) -> subprocess.Popen[str]:
    command = [str(Path(sys.executable).with_name("lemmata")), "audit", "paper.tex", "--jobs", "2", *arguments]
    environment = os.environ | {"LEMMATA_CACHE": str(folder), "PYTHONUNBUFFERED": "1"}
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def seconds_to_count(process: subprocess.Popen[str], errors: int) -> float:
    start = time.perf_counter()
    counts = next(line for line in process.stdout if " unread" in line and " doubts, " in line)
    assert counts.startswith(f"{errors} errors"), counts
    return time.perf_counter() - start


def audited(folder: Path, pages: int, slip: int = 0) -> float:
    (folder / "paper.tex").write_text(paper(pages, slip))
    with started(folder) as process:
        return seconds_to_count(process, pages // 10 + bool(slip))


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        folder = Path(first)
        cold, again = audited(folder, 30), audited(folder, 30, slip=7)
        with started(folder, "--watch") as process:
            try:
                seconds_to_count(process, 4)
                (folder / "paper.tex").write_text(paper(30, slip=13))
                watched = seconds_to_count(process, 4)
            finally:
                process.terminate()
        return [
            Row("a paper of 30 pages, cold, 2 cores", cold, None, "s", "30 s"),
            Row("a saved edit, with `--watch`", watched, None, "s", "2 s"),
            Row("the same edit, in a new process", again, None, "s", ""),
            Row("300 pages, beside ten times 30", audited(Path(second), 300), 10 * cold, "s", "about 1×"),
        ]
