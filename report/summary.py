"""The opening of a report: each paper with its own counts, and what is wrong with its claims."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote

from lemmata.audit.results import FAILING, Result, is_printed
from lemmata.language.source import Source
from lemmata.language.theorem import Claim, Verdict
from lemmata.language.training import Experiment
from lemmata.report import wording
from lemmata.report.card import sentences
from lemmata.report.card.parts import Code, Line
from lemmata.report.card.related import Related

MOST_PAPERS = 5  # that only ids name. More first parts than that are topics, and no papers


class Summary(NamedTuple):
    source: Source | None
    name: str  # what its claims' ids start with, or its citation; empty for the claims of no paper
    results: Sequence[Result]

    @property
    def key(self) -> str:
        """For an address. A paper that was read as LaTeX has a number there."""
        return quote(self.name if self.name and not self.name.isdigit() else f"claims{self.name}", errors="replace")

    @property
    def title(self) -> str:
        return (self.source.title or self.source.cite) if self.source else self.name

    @property
    def cite(self) -> str:
        """Where the title is not that already."""
        return self.source.cite if self.source and self.source.title else ""

    @property
    def caveat(self) -> str:
        return self.source.caveat if self.source else ""

    @property
    def printed(self) -> list[Result]:
        return [result for result in self.results if is_printed(result.claim)]

    @property
    def counts(self) -> str:
        """Only the claims that the paper makes count for it or against it."""
        printed = self.printed
        failing, holding = sum(r.verdict in FAILING for r in printed), sum(r.verdict.holds for r in printed)
        errors = sum(r.verdict is Verdict.ERROR for r in printed)
        parts = {
            "fails as stated" if failing == 1 else "fail as stated": failing,
            "is proved or passes its tests" if holding == 1 else "are proved or pass their tests": holding,
            "cannot be decided here": len(printed) - failing - holding - errors,
            "ended in an error": errors,
        }
        found = _listed([f"{n} {words}" for words, n in parts.items() if n])
        own = " of the text" * (len(printed) < len(self.results) or self.source is not None)
        return f"Of {wording.counted(len(printed), 'claim')}{own}, {found}." if printed else ""

    @property
    def set_apart(self) -> str:
        """The counts of the claims that the audit added."""
        added = [result for result in self.results if not is_printed(result.claim)]
        kinds = _listed([wording.counted(n, kind) for kind, n in Counter(role(r.claim) for r in added).items()])
        verdicts = ", ".join(f"{n} {verdict}" for verdict, n in wording.counts(added).items())
        return f"Set apart, since the text does not claim them: {kinds} ({verdicts})." if added else ""

    def groups(self, *, printed: bool) -> dict[str, list[Result]]:
        """The results that a reader should see first, under their headings."""
        results = [result for result in self.results if is_printed(result.claim) == printed]
        found = {
            "What fails": [r for r in results if r.verdict in FAILING],
            "Faulty steps": [r for r in results if r.verdict.holds and r.first_faulty_step is not None],
            "Not settled": [r for r in results if r.verdict in wording.UNSETTLED],
        }
        ending = "" if printed else " among those set apart"
        return {heading + ending: members for heading, members in found.items() if members}


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def role(claim: Claim) -> str:
    """What kind of addition it is, or nothing for a claim of the paper."""
    if is_printed(claim):
        return ""
    return "correction" if claim.corrects else "experiment" if isinstance(claim, Experiment) else "variant"


def place(claim: Claim) -> str:
    """Its source, for where the paper is named already."""
    return claim.source.removeprefix(f"{claim.paper.cite}, ") if claim.paper else claim.source


def heading(claim: Claim) -> str:
    """For a reader who has the paper, and not the spec."""
    name = ": ".join(filter(None, (place(claim), claim.title))) or claim.id
    return wording.capitalised(name) + f" (our {role(claim)}, not a claim of the text)" * bool(role(claim))


def said(result: Result, related: Related) -> Line:
    """Of a claim in one of the groups."""
    return sentences.finding(result, related) or sentences.headline(result)


def entry(result: Result, related: Related) -> Line:
    """The same after its name, for a list."""
    claim = result.claim
    title, where = f", “{claim.title}”" * bool(claim.title), f" ({place(claim)})" * bool(claim.source)
    return [Code(result.id), title, where, ": ", result.verdict, ". ", *said(result, related)]


def summaries(results: Sequence[Result]) -> list[Summary]:
    """A claim belongs to the paper that its source names, or else to the one that its id starts with."""
    ids = {result.id for result in results}
    starts = {r.id: start if (start := r.id.partition("/")[0]) not in ids else "" for r in results}
    sources = {starts[r.id]: r.claim.paper for r in reversed(results) if r.claim.paper and starts[r.id]}
    few = len(set(starts.values()) - {"", *sources}) <= MOST_PAPERS
    members: dict[Source | str, list[Result]] = {}
    for result in results:
        start = starts[result.id]
        members.setdefault(result.claim.paper or sources.get(start) or start * few, []).append(result)
    found = []
    for paper, own in members.items():
        if isinstance(paper, str):
            found.append(Summary(None, paper, own))
        else:
            names = [start for start, source in sources.items() if source == paper and start not in members]
            found.append(Summary(paper, names[0] if names else paper.cite, own))
    return found
