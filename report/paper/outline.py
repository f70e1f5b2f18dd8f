"""What a report says about a paper, as groups of entries. Each format only decides how an entry looks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from lemmata.audit.results import FAILING, Report, Result
from lemmata.audit.wording import holds_if
from lemmata.language.core.node import Op
from lemmata.language.theorem import Verdict
from lemmata.reader.claims import Link, Paper, Relation
from lemmata.report import outline, wording
from lemmata.report.card import sentences
from lemmata.report.card.parts import Code, Line, Section, with_code, with_latex
from lemmata.report.card.statement import restated, statement
from lemmata.report.values import Formula

CAVEAT = "Each verdict is about a line as it was read here. Where that is not what the line means, it says nothing."
MOST_PLACES = 4  # named in a short list of what is unread
LONGEST_QUOTE = 70


class Entry(NamedTuple):
    place: str  # `file:line`, or empty if it is about several
    kind: str  # "error", "doubt", "undecided", "note", "unread", "definition" or "holds"
    headline: Line
    sections: Sequence[Section] = ()


def kind_of(result: Result) -> str:
    if result.verdict in FAILING:
        return "error"
    return "holds" if result.verdict.holds else "doubt" if result.as_read else "undecided"


def audited(paper: Paper, report: Report) -> dict[Link, Result]:
    """The results for the paper's links, in the order of the text."""
    results = {result.claim: result for result in report.results}
    return {link: results[link] for link in paper.links if link in results}


def other_results(report: Report) -> tuple[Result, ...]:
    """Those of the claims that came from specs."""
    links = {link for paper in report.papers for link in paper.links}
    return tuple(result for result in report.results if result.claim not in links)


def headline(link: Link, result: Result) -> Line:
    if result.verdict is Verdict.ILL_FORMED:
        return [f"the shapes do not fit: {result.scope}"]
    if result.verdict in FAILING:
        return ["this line is false. ", *sentences.failure(result)]
    if result.holds_if:
        return with_latex(holds_if(result.holds_if))
    if result.as_read:
        return with_latex(f"fails as read; {link.partial}") if link.partial else [result.scope]
    return [result.verdict, f": {result.scope}"] if result.verdict.holds else [result.scope]


def as_sentence(line: Line) -> Line:
    """A headline, for where it does not follow `file:line: error:`."""
    return [wording.capitalised(line[0]), *line[1:]] if type(line[0]) is str else line


def mark(relation: Relation, results: Mapping[Link, Result]) -> str:
    """What became of it, in a word."""
    if relation.link is None or relation.link not in results:
        return "not audited" if relation.link else relation.kind
    return "doubt" if results[relation.link].as_read else results[relation.link].verdict


def marks(report: Report) -> list[str]:
    """Those that occur."""
    found = ((paper.relations, audited(paper, report)) for paper in report.papers)
    return sorted({mark(relation, results) for relations, results in found for relation in relations})


def sections(link: Link, result: Result) -> list[Section]:
    """The line as written and as read, its context and the evidence."""
    stated = {section.title: section.lines for section in statement(result)}
    about, read = outline.about(link), Section("Read as", stated.pop("Then"))
    whole = (
        result.violation and [[restated(result, Formula(result.violation.latex, result.violation.text))]] == read.lines
    )
    hidden = ("Wrong entries", "Standard rules", "Axioms", *["Fails"] * bool(whole))
    evidence = [each for each in outline.evidence(result) if each.title not in hidden]
    read_as = [] if link.cases[0].statement.then.op is Op.MISFIT else [read]  # the headline has all of that
    return [*about[:1], *read_as, *map(Section._make, stated.items()), *about[1:], *evidence]


def _briefly(link: Link, result: Result) -> Line:
    """The headline with the line's own words, its first edit and the lines of its context."""
    edit = [part for each in result.edits[:1] for part in ("; it would hold if you ", *with_code(each.text))]
    places = ", ".join(dict.fromkeys(outline.near(cue.location, link) for cue in link.context))
    quote: Line = ["“", _quoted(link.written), "” " if result.as_read else "”: "]
    return [*quote, *headline(link, result), *edit, f" (context: {places})" * bool(places)]


def _quoted(source: str) -> Code:
    words = " ".join(source.split())
    return Code(words if len(words) <= LONGEST_QUOTE else words[: LONGEST_QUOTE - 1] + "…")


def groups(
    paper: Paper, report: Report, path: Callable[[str], str] = str, *, verbose: bool = False
) -> dict[str, list[Entry]]:
    """What a reader should see, the gravest first. `path` says how to name one of the paper's files."""
    results = audited(paper, report)

    def entries(kind: str, *, full: bool, rescued: bool = False) -> Iterable[Entry]:
        for link, result in results.items():
            if kind_of(result) == kind and bool(result.rescues) == rescued:
                said = (headline(link, result), sections(link, result)) if full else (_briefly(link, result), ())
                yield Entry(f"{path(link.location.file)}:{link.line}", kind, *said)

    found = {
        "Errors": entries("error", full=True),
        "Lines that need a hypothesis": entries("doubt", full=True, rescued=True),
        "Lines that may rest on missing context": entries("doubt", full=True) if verbose else _doubts(results, path),
        "Undecided": entries("undecided", full=verbose),
        "Notes": (Entry(f"{path(at.file)}:{at.first}", "note", [text]) for at, text in paper.notes),
        "Unread": _unread(paper, path, verbose),
        "Definitions and conditions": (
            Entry(f"{path(each.location.file)}:{each.location.first}", "definition", [_quoted(each.written)])
            for each in paper.relations
            if verbose and each.kind == "definition"
        ),
        "Lines that hold": entries("holds", full=verbose),
    }
    return {title: members for title, each in found.items() if (members := list(each))}


def _doubts(results: Mapping[Link, Result], path: Callable[[str], str]) -> Iterable[Entry]:
    """A paper has dozens of true lines that lean on what we cannot read, so those with no edit share one entry."""
    doubts = {link: result for link, result in results.items() if kind_of(result) == "doubt" and not result.rescues}
    plain = [link for link, result in doubts.items() if not result.edits]
    shared = plain if len(plain) > MOST_PLACES else []
    for link in (link for link in doubts if link not in shared):
        yield Entry(f"{path(link.location.file)}:{link.line}", "doubt", _briefly(link, doubts[link]))
    for file in dict.fromkeys(link.location.file for link in shared):
        first, *rest = dict.fromkeys(link.line for link in shared if link.location.file == file)
        also = f", and so {'do lines' if rest[1:] else 'does line'} {', '.join(map(str, rest))}" * bool(rest)
        yield Entry(f"{path(file)}:{first}", "doubt", [f"fails as read{also}; the text may state more than was found"])


def _unread(paper: Paper, path: Callable[[str], str], verbose: bool) -> Iterable[Entry]:
    by_reason: dict[str, list[Relation]] = {}
    for relation in (each for each in paper.relations if each.kind == "unread"):
        by_reason.setdefault(relation.reason, []).append(relation)
    for reason, relations in sorted(by_reason.items(), key=lambda item: -len(item[1])):
        places = [f"{path(each.location.file)}:{each.location.first}" for each in relations]
        details: list[Line] = [[" (", _quoted(each.detail), ")"] if each.detail else [] for each in relations]
        if verbose:
            for place, each, detail in zip(places, relations, details, strict=True):
                yield Entry(place, "unread", [_quoted(each.written), f": {reason}", *detail])
            continue
        named = [
            part
            for place, detail in zip(places[:MOST_PLACES], details, strict=False)
            for part in (", ", place, *detail)
        ]
        rest = f" and {len(places) - MOST_PLACES} more" * (len(places) > MOST_PLACES)
        yield Entry("", "unread", [f"{reason} ({len(places)}): ", *named[1:], rest])


def counts(paper: Paper, report: Report) -> str:
    """What became of the paper's relations, in one line."""
    results = audited(paper, report).values()
    kinds = Counter([*map(kind_of, results), *(relation.kind for relation in paper.relations)])
    verdicts = ", ".join(f"{n} {verdict}" for verdict, n in wording.counts([*results]).items() if verdict.holds)
    holding = f"{wording.counted(kinds['holds'], 'link')} hold{'s' * (kinds['holds'] == 1)}"
    rare = {"undecided": kinds["undecided"], "not audited": kinds["link"] - len(results), "skipped": kinds["skipped"]}
    parts = [wording.counted(kinds["error"], "error"), wording.counted(kinds["doubt"], "doubt")]
    parts += [holding + f" ({verdicts})" * bool(verdicts), wording.counted(kinds["definition"], "definition")]
    return (
        ", ".join([*parts, f"{kinds['unread']:,} unread", *(f"{n:,} {words}" for words, n in rare.items() if n)]) + "."
    )
