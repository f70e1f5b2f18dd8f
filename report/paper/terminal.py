"""A paper's findings on a terminal. Each starts with `file:line:` and is never wrapped, so that editors follow it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from rich.text import Text

from lemmata.audit.results import Report, Result
from lemmata.reader.claims import Paper
from lemmata.report import terminal
from lemmata.report.paper import outline

_STYLES = {"error": "bold red", "doubt": "bold yellow", "undecided": "yellow", "note": "cyan", "holds": "green"}


def path_of(paper: Paper, file: str) -> str:
    """As an editor would open it from the current folder."""
    if paper.folder is None:
        return file
    return str(Path(paper.folder, file).absolute()).removeprefix(os.getcwd() + os.sep)


def _one_line(text: Text) -> Text:
    """A line end in a paper's text must not start what looks like another finding."""
    text.plain = text.plain.replace("\n", " ").replace("\t", " ")
    return text


def _lines(entry: outline.Entry) -> Iterator[Text]:
    place = terminal.plain_text(f"{entry.place}: " * bool(entry.place), style="bold")
    kind = f"{entry.kind}: ", _STYLES.get(entry.kind, "dim")
    yield _one_line(Text.assemble(place, kind, terminal.plain_text(*entry.headline)))
    width = max((len(section.title) for section in entry.sections), default=0)
    for title, lines in entry.sections:
        for k, line in enumerate(terminal.styled(lines)):
            yield Text.assemble((f"    {'' if k else title:{width}}  ", "dim"), _one_line(line))
    if entry.sections:
        yield Text()


def print_paper(paper: Paper, report: Report, stream: TextIO, *, verbose: bool = False) -> None:
    groups = outline.groups(paper, report, lambda file: path_of(paper, file), verbose=verbose)
    entries = [entry for group in groups.values() for entry in group if verbose or entry.kind != "holds"]
    name = f"{path_of(paper, paper.root)}: " * (len(report.papers) > 1)
    style = "bold red" if "Errors" in groups else "green"
    counts = _one_line(terminal.plain_text(name, outline.counts(paper, report), style=style))
    terminal.emit(stream, *(line for entry in entries for line in _lines(entry)), counts, wrap=False)


def plain(paper: Paper, result: Result) -> str:
    """One link's finding, without colour."""
    groups = outline.groups(paper, Report((result,)), lambda file: path_of(paper, file), verbose=True)
    entries = (entry for group in groups.values() for entry in group if entry.kind == outline.kind_of(result))
    return "\n".join(line.plain for entry in entries for line in _lines(entry))
