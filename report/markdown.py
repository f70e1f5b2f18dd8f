"""The report as Markdown, for a review or a pull request. Formulas are code, which every renderer shows alike."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from lemmata.audit.results import Report, Result
from lemmata.language.theorem import Verdict
from lemmata.reader.claims import Paper
from lemmata.report import wording
from lemmata.report.outline import Code, Line, Part, Section, headline, outline, titled
from lemmata.report.paper import outline as paper_outline
from lemmata.report.values import Formula, Tabular


def escape(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", re.sub(r"\s+", " ", text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _code(text: str) -> str:
    text = re.sub(r"\s+", " ", text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _part(part: Part) -> str:
    if isinstance(part, Code | Formula):
        return _code(part.text)
    return f"**{part}**" if isinstance(part, Verdict) else escape(part)


def _line(line: Line) -> str:
    # What starts like a list must not start one.
    return re.sub(r"^(\d+)([.)])|^([-+])", lambda m: rf"{m[1] or ''}\{m[2] or m[3]}", "".join(map(_part, line)).strip())


def _item(line: Line) -> list[str]:
    if isinstance(table := line[0], Tabular):  # it holds only numbers, and belongs to the item before it
        return [f"    {row}" for row in ("```", *table.text.splitlines(), "```")]
    return [f"  - {_line(line)}"]


def _sections(sections: Sequence[Section]) -> list[str]:
    lines = []
    for title, body in sections:
        if len(body) == 1:
            lines.append(f"- **{title}:** {_line(body[0])}")
        else:
            lines += [f"- **{title}:**", *(row for line in body for row in _item(line))]
    return lines


def _claim(result: Result) -> list[str]:
    heading = f"### {escape(result.id)}" + (f": {escape(result.claim.title)}" if result.claim.title else "")
    return [heading, "", *_sections(outline(result)), ""]


def _paper(paper: Paper, report: Report) -> str:
    lines = [f"# Audit report: {escape(paper.title or paper.root)}", ""]
    lines += [f"{paper_outline.counts(paper, report)} {wording.conditions(report)}", "", paper_outline.CAVEAT, ""]
    for heading, entries in paper_outline.groups(paper, report).items():
        lines += [f"## {heading}", ""]
        for entry in entries:
            lines.append("- " + _line([Code(entry.place), ": ", *entry.headline] if entry.place else entry.headline))
            lines += [f"  {line}" for line in _sections(entry.sections)]
        lines.append("")
    return "\n".join(lines)


def render(report: Report) -> str:
    specs = replace(report, results=paper_outline.other_results(report))
    papers = [_paper(paper, report) for paper in report.papers]
    return "\n".join(papers if papers and not specs.results else [*papers, _specs(specs)])


def _specs(report: Report) -> str:
    lines = ["# Audit report", "", f"{wording.tally(report.results)} {wording.conditions(report)}", ""]
    lines += [wording.CAVEAT, ""]
    for heading, results in wording.groups(report).items():
        lines += [f"## {heading}", ""]
        for result in results:
            source = f" ({result.claim.source})" if result.claim.source else ""
            lines.append(
                "- "
                + _line([Code(result.id), titled(result.claim), source, ": ", result.verdict, ". ", *headline(result)])
            )
        lines.append("")
    lines += ["## All claims", "", "| claim | verdict | source | scope |", "|---|---|---|---|"]
    for result in report.results:
        verdict = result.verdict + ("" if result.as_expected else f" (expected: {result.claim.expect})")
        cells = (result.id, verdict, result.claim.source, wording.scope(result))
        lines.append(f"| {' | '.join(map(escape, cells))} |")
    lines += ["", "## Details", "", *(line for result in report.results for line in _claim(result))]
    return "\n".join(lines)
