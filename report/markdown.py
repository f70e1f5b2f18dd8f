"""The report as Markdown, for a review or a pull request. Formulas are code, which every renderer shows alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lemmata.audit.results import Report, Result
from lemmata.language.theorem import Verdict
from lemmata.reader.claims import Paper
from lemmata.report import summary, wording
from lemmata.report.card.parts import DIFF, Code, Line, Part, Section
from lemmata.report.card.related import Related
from lemmata.report.outline import outline
from lemmata.report.paper import outline as paper_outline
from lemmata.report.values import Formula, Tabular

Typeset = Callable[[Formula], str]


def escape(text: str) -> str:
    """Only what could be markup, since a review may be read as plain text."""
    escaped = re.sub(r"[\\`*_|~$#]|\](?=[(\[:]|$)|!(?=\[|$)", r"\\\g<0>", re.sub(r"\s+", " ", text))
    return re.sub("<(?! )", "&lt;", re.sub("&(?! )", "&amp;", escaped))


def _code(text: str) -> str:
    text = re.sub(r"\s+", " ", text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _as_code(formula: Formula) -> str:
    return _code(formula.text)


def _as_latex(formula: Formula) -> str:
    """A space keeps a name from being read as a tag or a link, where dollars mean nothing."""
    return "$" + re.sub(r"(<|\](?=\())(?! )", r"\1 ", " ".join(formula.latex.split())) + "$"


def _part(part: Part, typeset: Typeset) -> str:
    if isinstance(part, Code | Formula):
        return _code(part.text) if isinstance(part, Code) else typeset(part)
    return f"**{part}**" if isinstance(part, Verdict) else escape(part)


def _line(line: Line, typeset: Typeset = _as_code) -> str:
    text = "".join(_part(part, typeset) for part in line).strip()
    # What starts like a list or a quotation must not start one.
    return re.sub(r"^(\d+)([.)])|^([-+>])", lambda m: rf"{m[1] or ''}\{m[2] or m[3]}", text)


def _item(line: Line, typeset: Typeset) -> list[str]:
    if isinstance(table := line[0], Tabular):  # it holds only numbers, and belongs to the item before it
        return [f"    {row}" for row in ("```", *table.text.splitlines(), "```")]
    return [f"  - {_line(line, typeset)}"]


def _sections(sections: Sequence[Section], typeset: Typeset = _as_code) -> list[str]:
    lines = []
    for title, body in sections:
        if len(body) == 1:
            lines.append(f"- **{title}:** {_line(body[0], typeset)}")
        else:
            lines += [f"- **{title}:**", *(row for line in body for row in _item(line, typeset))]
    return lines


def comment(heading: str, opening: Line, sections: Sequence[Section], caveat: str) -> str:
    """One claim as a comment for a review, with its formulas in LaTeX."""
    lines = dict(sections)
    unsaid = {"Standard rules", "Axioms", "Uses", "Wrong entries"}
    unsaid |= {"Repairs"} if "Correction" in lines else set()
    unsaid |= {"Fails"} if [[*filter(None, line)] for line in lines.get("Fails", ())] == lines.get("Then") else set()
    signs: dict[Part, str] = dict(zip(DIFF, ("old: ", "new: "), strict=True))
    said = (Section(title, [[signs.get(line[0], line[0]), *line[1:]] for line in lines[title]]) for title in lines)
    body = _sections([section for section in said if section.title not in unsaid], _as_latex)
    first = f"**{escape(heading).strip()}.** {_line(opening, _as_latex)}".strip()
    return "\n".join([first, "", *body, "", escape(caveat).strip(), ""])


def _claim(result: Result, related: Related) -> list[str]:
    heading = f"### {escape(result.id)}" + (f": {escape(result.claim.title)}" if result.claim.title else "")
    return [heading, "", *_sections(outline(result, related)), ""]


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


def _summary(paper: summary.Summary, related: Related) -> Iterator[str]:
    """Its paragraphs."""
    yield f"## {escape(paper.title or 'Summary')}"
    yield from (_line([words]) for words in (paper.cite, paper.caveat) if words)
    for printed, counts in ((True, paper.counts), (False, paper.set_apart)):
        yield from [counts] * bool(counts)
        for heading, results in paper.groups(printed=printed).items():
            yield f"### {heading}"
            yield "\n".join(f"- {_line(summary.entry(result, related))}" for result in results)


def _specs(report: Report) -> str:
    related = Related(report.results)
    lines = ["# Audit report", "", f"{wording.CAVEAT} {wording.conditions(report)}", ""]
    lines += [f"{each}\n" for paper in summary.summaries(report.results) for each in _summary(paper, related)]
    lines += [
        "## All claims",
        "",
        wording.tally(report.results),
        "",
        "| claim | verdict | source | scope |",
        "|---|---|---|---|",
    ]
    for result in report.results:
        verdict = result.verdict + ("" if result.as_expected else f" (expected: {result.claim.expect})")
        cells = (result.id, verdict, result.claim.source, wording.scope(result))
        lines.append(f"| {' | '.join(map(escape, cells))} |")
    lines += ["", "## Details", "", *(line for result in report.results for line in _claim(result, related))]
    return "\n".join(lines)
