"""Results on a terminal. Users' text goes in as `Text`, so that none of it is read as markup."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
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
from lemmata.report import outline, summary, wording
from lemmata.report.card import marks, sentences
from lemmata.report.card.parts import DIFF, Line, Part, Section, as_text
from lemmata.report.card.related import Related
from lemmata.report.card.statement import statement

FEW = 5  # claims, whose evidence is all printed unasked
MANY = 20  # claims, past which each takes one line
_PIPE_WIDTH = 120
_DIFF_STYLES = dict(zip(DIFF, ("red", "green"), strict=True))
_STYLES = dict.fromkeys(FAILING, "bold red") | dict.fromkeys(wording.UNSETTLED, "bold yellow")
_STYLES |= {Verdict.PROVED: "bold green", Verdict.PROVED_SMALL: "green", Verdict.TESTED: "cyan", Verdict.CITED: "dim"}


def harmless(text: str) -> str:
    """Text with the characters that would steer a terminal spelled out."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], text)


def plain_text(*parts: Part, style: str = "") -> Text:
    runs = ((harmless(as_text(p)), _STYLES[p] if isinstance(p, Verdict) else "") for p in parts)
    return Text.assemble(*runs, style=style, overflow="fold")


def styled(lines: Sequence[Line]) -> Iterator[Text]:
    """The lines of a section. In those of a change, what differs is underlined."""
    for line, other in zip(lines, marks.counterparts(lines), strict=True):
        if other is None:
            yield plain_text(*line, style=_DIFF_STYLES.get(str(line[0]), ""))
        else:
            runs = marks.marked(as_text(line[1]), as_text(other))
            texts = (plain_text(text, style="bold underline" * changed) for text, changed in runs)
            yield Text.assemble(str(line[0]), *texts, style=_DIFF_STYLES[str(line[0])], overflow="fold")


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


def _details(result: Result, sections: Sequence[Section]) -> list[Text | Padding]:
    grid = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for title, lines in sections:
        grid.add_row(title, Text("\n").join(styled(lines)))
    heading = Text.assemble(
        plain_text(result.id, style="bold"), plain_text(f": {result.claim.title}" * bool(result.claim.title))
    )
    return [heading, Padding(grid, (0, 0, 1, 2), expand=False)]


def print_result(result: Result, stream: TextIO) -> None:
    emit(stream, *_details(result, outline.outline(result)))


def _with_scopes(results: Sequence[Result], related: Related, *, summed_up: bool) -> Table:
    """A claim that fails says how, in place of its scope. If no summary follows, it says what mends it too."""
    table = new_table("claim", "verdict", "scope")
    for result in results:
        surprise = "" if result.as_expected else f"expected: {result.claim.expect}. "
        step = result.first_faulty_step
        said: Line = [
            wording.scope(result),
            "" if step is None else f"; step {step + 1} of its proof is {result.steps[step].verdict}",
        ]
        if result.verdict in FAILING:
            remarks = re.search(r" \((an estimate|no diagnosis) .*", result.scope) if result.violation else None
            said = sentences.failure(result) if summed_up else sentences.finding(result, related)
            said = [*said, remarks[0] if remarks else ""]
        scope = Text.assemble((surprise, "bold"), plain_text(*said), overflow="fold")
        table.add_row(plain_text(result.id), plain_text(result.verdict, " !" * (not result.as_expected)), scope)
    return table


def _one_line_each(results: Sequence[Result], id_width: int) -> Padding:
    rows = []
    for result in results:
        row = plain_text(f"{result.id:{id_width}}  ", result.verdict, " !" * (not result.as_expected))
        title = " ".join(result.claim.title.split())
        rows.append(row + plain_text(" " * (id_width + 18 - len(row)), title, style="dim"))
    return Padding(Text("\n", no_wrap=True, overflow="ellipsis").join(rows), 0)  # alone, a text would wrap


def _summary(paper: summary.Summary, related: Related) -> Iterator[Text | Padding]:
    if paper.title:
        yield plain_text(paper.title, style="bold") + plain_text(f" ({paper.cite})" * bool(paper.cite))
    for printed, counts in ((True, paper.counts), (False, paper.set_apart)):
        grid = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
        for result in (result for group in paper.groups(printed=printed).values() for result in group):
            said = sentences.headline(result) if result.claim.fault else summary.said(result, related)
            grid.add_row(plain_text(result.id, style=_STYLES[result.verdict]), plain_text(*said))
        yield from [plain_text(counts)] * bool(counts)
        yield from [Padding(grid, (0, 0, 0, 2), expand=False)] * bool(grid.rows)
    yield from [plain_text(paper.caveat, style="dim")] * bool(paper.caveat)
    yield Text()


def print_report(report: Report, stream: TextIO, *, verbose: bool = False) -> None:
    """A table, the evidence, and last what each paper comes to."""
    results, related = report.results, Related(report.results)
    id_width = max(len(result.id) for result in results)
    summed_up = len(results) > FEW or any(result.claim.paper for result in results)
    brief = len(results) > MANY and not verbose
    table = _one_line_each(results, id_width) if brief else _with_scopes(results, related, summed_up=summed_up)
    emit(stream, table, Text(), width=id_width + 48)

    for result in (result for result in results if verbose or len(results) <= FEW or not result.as_expected):
        evidence = outline.evidence(result, related)
        has_formulas = any(section.title in ("Values", "Fails", "Steps") for section in evidence)
        names = [section for section in statement(result) if section.title == "Where"] if has_formulas else []
        if sections := [*[outline.verdict(result, explained=False)] * brief, *evidence, *names]:
            emit(stream, *_details(result, sections))
    if summed_up:
        blocks = (block for paper in summary.summaries(results) for block in _summary(paper, related))
        emit(stream, *blocks, width=id_width + 48)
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
        self.held, self.working = list[Text](), False  # an audit that is all in the cache lists nothing
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        self.bar = Bar(*columns, console=self.console, transient=True, disable=not self.console.is_terminal)
        self.task = self.bar.add_task("auditing", total=len(claims))
        self.bar.start()

    def decided(self, result: Result) -> None:
        line = plain_text(result.id.ljust(self.width), "  ", result.verdict, " !" * (not result.as_expected))
        self.working |= not result.cached
        if result.claim in self.listed and (not result.cached or result.verdict is Verdict.CITED):
            self.held.append(line)
        while self.working and self.held:
            self.console.print(self.held.pop(0), soft_wrap=True)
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
