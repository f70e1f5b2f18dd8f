"""Results on a terminal. Users' text goes in as `Text`, so that none of it is read as markup."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import TextIO

from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.table import Column, Table
from rich.text import Text

from lemmata.audit.results import FAILING, Report, Result
from lemmata.language.theorem import Claim, Verdict
from lemmata.reader.claims import Link
from lemmata.report import outline, wording

FEW = 5  # claims, whose evidence is all printed unasked
_PIPE_WIDTH = 120
_STYLES = dict.fromkeys(FAILING, "bold red") | dict.fromkeys(wording.UNSETTLED, "bold yellow")
_STYLES |= {Verdict.PROVED: "bold green", Verdict.PROVED_SMALL: "green", Verdict.TESTED: "cyan", Verdict.CITED: "dim"}


def harmless(text: str) -> str:
    """Text with the characters that would steer a terminal spelled out."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def plain_text(*parts: outline.Part, style: str = "") -> Text:
    styled = ((harmless(outline.as_text(p)), _STYLES[p] if isinstance(p, Verdict) else "") for p in parts)
    return Text.assemble(*styled, style=style, overflow="fold")


def emit(stream: TextIO, *blocks: Text | Table | Padding, width: int = 0, wrap: bool = True) -> None:
    """`width` is the least that the blocks need. No line is padded to the right."""
    console = Console(file=stream, highlight=False)
    console.width = max(console.width if console.is_terminal else _PIPE_WIDTH, width)
    with console.capture() as capture:
        for block in blocks:
            console.print(block, soft_wrap=not wrap)
    stream.write(re.sub(r" +\n", "\n", capture.get()))
    stream.flush()


def start_afresh(stream: TextIO) -> None:
    """Clear a terminal. Elsewhere, leave a blank line."""
    console = Console(file=stream)
    console.clear() if console.is_terminal else console.line()


def new_table(*headings: str) -> Table:
    """The last column wraps, and the others stay whole."""
    columns = [Column(heading, no_wrap=True) for heading in headings[:-1]]
    return Table(*columns, Column(headings[-1], overflow="fold"), box=None, pad_edge=False, header_style="bold dim")


def _details(result: Result, sections: Sequence[outline.Section]) -> list[Text | Padding]:
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for title, lines in sections:
        grid.add_row(title, Text("\n").join(plain_text(*line) for line in lines))
    heading = Text.assemble(
        plain_text(result.id, style="bold"), plain_text(f": {result.claim.title}" * bool(result.claim.title))
    )
    return [heading, Padding(grid, (0, 0, 1, 2), expand=False)]


def print_result(result: Result, stream: TextIO) -> None:
    emit(stream, *_details(result, outline.outline(result)))


def print_report(report: Report, stream: TextIO, *, verbose: bool = False) -> None:
    results = report.results
    table = new_table("claim", "verdict", "scope")
    for result in results:
        surprise = "" if result.as_expected else f"expected: {result.claim.expect}. "
        step = result.first_faulty_step
        faulty = "" if step is None else f"; step {step + 1} of its proof is {result.steps[step].verdict}"
        scope = Text.assemble((surprise, "bold"), plain_text(wording.scope(result), faulty), overflow="fold")
        table.add_row(plain_text(result.id), plain_text(result.verdict, " !" * (not result.as_expected)), scope)
    emit(stream, table, Text(), width=max(len(result.id) for result in results) + 48)

    for result in results:
        if (verbose or len(results) <= FEW or not result.as_expected) and (sections := outline.evidence(result)):
            emit(stream, *_details(result, sections))
    unexpected = sum(not result.as_expected for result in results)
    ending = (
        f"{unexpected} not as expected." if unexpected else "As expected." if len(results) == 1 else "All as expected."
    )
    emit(
        stream,
        plain_text(wording.tally(results), " ") + plain_text(ending, style="bold red" if unexpected else "green"),
    )


def print_claims(claims: Sequence[Claim], stream: TextIO) -> None:
    table = new_table("claim", "expects", "what it says")
    for claim in claims:
        title = claim.written if isinstance(claim, Link) else claim.title
        source = f"({claim.source})" if title and claim.source else claim.source
        table.add_row(plain_text(claim.id), plain_text(claim.expect), plain_text(" ".join(f"{title} {source}".split())))
    if claims:
        emit(stream, table, width=max(len(claim.id) for claim in claims) + 48)


class Progress:
    """On standard error: a line for each new verdict if the claims are many, and in a terminal a bar below."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self.console = Console(file=sys.stderr, highlight=False)
        own = [claim for claim in claims if not isinstance(claim, Link)]  # a paper's links come in hundreds
        self.listed = set(own if len(own) > FEW else ())
        self.width = max((len(claim.id) for claim in own), default=0)
        self.undecided, self.complete = len(claims), 0
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self.bar = Bar(*columns, console=self.console, transient=True, disable=not self.console.is_terminal)
        self.task = self.bar.add_task("auditing", total=len(claims))
        self.bar.start()

    def decided(self, result: Result) -> None:
        line = plain_text(result.id.ljust(self.width), "  ", result.verdict, " !" * (not result.as_expected))
        if result.claim in self.listed and not result.cached:
            self.console.print(line, soft_wrap=True)
        self.undecided -= 1
        last = harmless(f"{result.id}: {result.verdict}")
        if self.undecided:
            self.bar.update(self.task, description=last, advance=1)
        else:  # the bar starts again
            self.bar.update(self.task, description=f"{last}; diagnosing", completed=self.complete)

    def finished(self) -> None:
        self.complete += 1
        if not self.undecided:
            self.bar.update(self.task, completed=self.complete)

    def close(self) -> None:
        self.bar.stop()
